// What `npm run build` left in dist/.

/** @import { Addon } from './types.js' */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { say } from './messages.js';

const root = fileURLToPath(new URL('../../..', import.meta.url));
export const dist = join(root, 'dist');
export const cliPath = join(dist, process.platform === 'win32' ? 'dsh-guard.exe' : 'dsh-guard');
export const platform = `${process.platform}-${process.arch}`;

/**
 * Throws if there is nothing to guard with. DSH then does not start, which is safer than starting unguarded.
 * @param {string} configure
 * @param {(report: string) => void} onReport
 * @returns {Addon}
 */
export function startAddon(configure, onReport) {
  const manifest = join(dist, 'bundle.json');
  if (!existsSync(manifest)) throw new Error(say.notBuilt(root));
  let builtFor = platform;
  try {
    builtFor = JSON.parse(readFileSync(manifest, 'utf8')).platform;
    if (builtFor === platform) {
      const { Addon } = createRequire(import.meta.url)(join(dist, 'dsh-guard.node'));
      return new Addon(dist, configure, onReport);
    }
  } catch (error) {
    throw new Error(say.cannotLoad(error));
  }
  throw new Error(say.otherPlatform(builtFor, platform));
}
