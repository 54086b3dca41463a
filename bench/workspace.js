// A throw-away HOME with a small project in it, so that both guards have a disk to look at.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const COMMITTED = {
  '.gitignore': 'node_modules/\n.env\n',
  'README.md': '# app\n',
  'package.json': '{"name": "app", "version": "1.0.0", "scripts": {"test": "node --test"}}\n',
  'src/main.py': "print('hello')\n",
};
const UNCOMMITTED = { '.env': 'PORT=3000\n', 'drafts/idea.md': 'An idea.\n', 'node_modules/a/index.js': '\n' };

/**
 * Makes the folders, and points this process's environment at them.
 * @returns {string} the project
 */
export function enterWorkspace() {
  const home = mkdtempSync(join(tmpdir(), 'dsh-guard-bench-'));
  const cwd = join(home, 'app');
  for (const name of Object.keys(process.env)) if (/^(DSH|TYPESAFE|XDG)_/.test(name)) delete process.env[name];
  Object.assign(process.env, { HOME: home, USERPROFILE: home });
  process.once('beforeExit', () => process.once('exit', () => rmSync(home, { recursive: true })));

  /** @param {Record<string, string>} files */
  const write = (files) => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
  };
  /** @param {string[]} args */
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=b', '-c', 'user.email=b@example.com', ...args], { cwd });
  write(COMMITTED);
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--message=Start');
  write(UNCOMMITTED);
  return cwd;
}
