// The conversations that DSH has stored in a sandbox.

/** @import { Sandbox } from './sandbox.js' */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installDsh } from './fixture.js';
import { succeeded } from './sandbox.js';

/** Prints a file's zstd frames one after another, with the zstd of the Node that runs DSH. */
const DECOMPRESS = `
  let rest = fs.readFileSync(process.argv[1]);
  while (rest.length) {
    const { buffer, engine } = zlib.zstdDecompressSync(rest, { info: true });
    process.stdout.write(buffer);
    rest = rest.subarray(engine.bytesWritten);
  }`;

/** @param {string} folder */
export function sessionFiles(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => /session\.jsonl(\.zstd)?$/.test(path)).map((path) => join(folder, path));
}

/**
 * @param {Sandbox} box
 * @param {string} file
 */
export async function textOf(box, file) {
  if (!file.includes('.zstd')) return readFileSync(file, 'utf8');
  return succeeded('zstd', await box.run(installDsh().node, ['-e', DECOMPRESS, file]));
}

/**
 * The `source` of each of the guard's notices, in a sandbox that has one session.
 * @param {Sandbox} box
 */
export async function noticeSources(box) {
  const [file] = sessionFiles(join(box.dshHome, 'sessions'));
  const events = (await textOf(box, file)).trim().split('\n');
  const messages = events.map((line) => JSON.parse(line)).filter(({ type }) => type === 'user/message');
  return messages
    .map(({ data }) => data.source)
    .filter(({ kind, plugin }) => `${kind} ${plugin}`.includes('jev-guard'));
}
