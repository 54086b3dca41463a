// The pinned DSH, and a Node that can run it.

import { createHash } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, npmTools, root, run } from '../../../scripts/run.js';

const pinned = join(root, 'tests', 'dsh', 'fixture');

/** Installs both under .cache/ on first use. */
export function installDsh() {
  const recipe = createHash('sha256')
    .update(readFileSync(join(pinned, 'pnpm-lock.yaml')))
    .digest('hex');
  const folder = cached('dsh', recipe, (folder) => {
    cpSync(pinned, folder, { recursive: true });
    run('npx', ['--yes', 'pnpm@10.33.0', 'install', '--frozen-lockfile', '--reporter=silent'], folder);
  });
  const modules = join(folder, 'node_modules');
  const recent = Number.parseInt(process.versions.node, 10) >= 24;
  const node = recent ? process.execPath : join(npmTools('node', ['node@24.16.0']), 'node', 'bin', 'node');
  return { node, modules, entry: join(modules, '@deepseek-ai', 'dsh', 'lib', 'bin.js'), bin: join(modules, '.bin') };
}
