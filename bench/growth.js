// Judges each shape of shapes.txt at several sizes up to 1 MiB, and prints its time, memory and growth. Linux only.
// Usage: node bench/growth.js [PATTERN]

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { enterWorkspace } from './workspace.js';

const CLI = fileURLToPath(new URL('../dist/dsh-guard', import.meta.url));
const LARGEST = 1 << 20;
/** Few enough repeats to pass under the limit on nesting, where work may double with each. */
const FEW = 30;
const HANG_MS = 10_000;

/** @type {(template: string, repeats: number) => string} */
const grow = (template, repeats) =>
  template
    .replaceAll('⏎', '\n')
    .replace(/«([^»]*)»/g, (_, part) => Array.from({ length: repeats }, (_, i) => part.replaceAll('№', i)).join(''));

/**
 * The most repeats with which the text surely fits the limit on size.
 * @param {string} template
 */
function mostRepeats(template) {
  const bytes = (/** @type {number} */ repeats) => Buffer.byteLength(grow(template.replaceAll('№', '000000'), repeats));
  return Math.floor((LARGEST - bytes(0)) / (bytes(1) - bytes(0)));
}

/**
 * @param {string} shape
 * @param {number} repeats
 * @param {string} cwd
 */
async function measure(shape, repeats, cwd) {
  const [tool, command, file, content] = grow(shape, repeats).split(' ¦ ');
  if (file) writeFileSync(join(cwd, file), content);
  const child = spawn(CLI, ['judge', '--batch'], { cwd, timeout: HANG_MS, stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  /** @param {string} command */
  const ask = async (command) => {
    child.stdin.write(`${JSON.stringify({ tool, command })}\n`);
    return (await answers.next()).value;
  };
  await ask('ls');
  const start = performance.now();
  const answer = await ask(command);
  const ms = performance.now() - start;
  const peak = answer && /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1];
  child.stdin.end();
  const [, signal] = await closed;
  if (file) rmSync(join(cwd, file));
  if (!answer) process.exitCode = 1;
  const { action, unparsed } = JSON.parse(answer ?? '{}');
  return { ms, mb: Number(peak ?? 0) / 1024, outcome: signal ?? (unparsed ? 'unparsed' : action) };
}

const wanted = new RegExp(process.argv[2] ?? '');
const lines = readFileSync(new URL('shapes.txt', import.meta.url), 'utf8').split('\n');
const cwd = enterWorkspace();
console.log(`${FEW} repeats, 10 KiB, 100 KiB, 1 MiB (ms)\tlast tenfold\tpeak MB\tanswers\tshape`);
for (const shape of lines.filter((line) => /^\w/.test(line) && wanted.test(line))) {
  const most = Math.min(...shape.split(' ¦ ').map(mostRepeats));
  const runs = [];
  for (const repeats of [FEW, most / 100, most / 10, most]) runs.push(await measure(shape, Math.floor(repeats), cwd));
  const times = runs.map(({ ms }) => ms.toFixed(0).padStart(6)).join('');
  const peak = Math.max(...runs.map(({ mb }) => mb)).toFixed(0);
  const answers = [...new Set(runs.map(({ outcome }) => outcome))].join();
  console.log([times, (runs[3].ms / runs[2].ms).toFixed(1), peak, answers, shape].join('\t'));
}
