// dsh-guard beside cc-safety-net, on the same commands in one run. The commands are judged, never run.
// Usage: npm run bench -- [FILE], where each line of FILE is {"tool", "command"}.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cliPath } from '../host-shim/node/js/dist.js';
import { npmTools, root } from '../scripts/run.js';
import { enterWorkspace } from './workspace.js';

/** A short file is repeated up to this many commands, so that start-up does not dominate. */
const LEAST_CALLS = 5000;
const HOOK_CALLS = 100;
/** Our runs are over in a second, so one alone is at the mercy of the machine. Each is a new process. */
const RUNS = 5;
const GNU_TIME = '/usr/bin/time';

/** @typedef {{ tool: string, command: string }} Call */

/**
 * @param {string} file
 * @returns {Call[]}
 */
function readCalls(file) {
  const lines = readFileSync(file, 'utf8').split('\n');
  const calls = lines.flatMap((line, index) => {
    if (!line.trim()) return [];
    try {
      const { tool = 'bash', command } = JSON.parse(line.trim());
      if (typeof command !== 'string') throw new Error('"command" is not a string');
      return [{ tool, command }];
    } catch (error) {
      throw new Error(`${file}, line ${index + 1}: ${/** @type {Error} */ (error).message}`);
    }
  });
  if (!calls.length) throw new Error(`${file} holds no commands`);
  return Array.from({ length: Math.max(calls.length, LEAST_CALLS) }, (_, n) => calls[n % calls.length]);
}

/**
 * @param {number[]} samples
 * @param {number} share
 */
function quantile(samples, share) {
  return samples.toSorted((a, b) => a - b)[Math.floor((samples.length - 1) * share)];
}

/**
 * @param {() => unknown} work
 * @returns {number} microseconds
 */
function time(work) {
  const started = performance.now();
  work();
  return (performance.now() - started) * 1000;
}

/**
 * @param {Call[]} calls
 * @param {string} cwd
 * @returns {(until: 'verdict' | 'whole', share: number) => number} a quantile in microseconds, the median of the runs
 */
function timeEntry(calls, cwd) {
  const options = { input: JSON.stringify(calls), cwd, maxBuffer: 1 << 30 };
  const run = () => JSON.parse(execFileSync(process.execPath, [join(root, 'bench', 'entry.js')], options).toString());
  const runs = Array.from({ length: RUNS }, run);
  return (until, share) => {
    const ofEach = runs.map((times) => quantile(times[until], share));
    return quantile(ofEach, 0.5);
  };
}

/**
 * Starts one process for each payload, from a shell loop: Node's own cost of spawning would swamp a fast hook.
 * @param {string[]} hook
 * @param {string} payloads the folder that holds them
 * @returns {{ micros: number, kilobytes: number }} for one call; memory is NaN without GNU time
 */
function timeHook(hook, payloads) {
  /** @param {string[]} command */
  const loop = (command) =>
    execFileSync('sh', ['-c', 'for p in "$0"/*; do "$@" <"$p" >/dev/null; done 2>&1', payloads, ...command], {
      encoding: 'utf8',
    });
  const hasTime = process.platform === 'linux' && existsSync(GNU_TIME);
  const peaks = loop(hasTime ? [GNU_TIME, '-f', 'peak %M', ...hook] : hook).match(/(?<=^peak )\d+/gm) ?? [Number.NaN];
  return { micros: time(() => loop(hook)) / HOOK_CALLS, kilobytes: quantile(peaks.map(Number), 0.5) };
}

/**
 * @param {Call[]} calls
 * @param {string} cwd
 * @returns {string} the folder of payloads
 */
function writePayloads(calls, cwd) {
  const folder = join(cwd, '..', 'payloads');
  mkdirSync(folder);
  for (const [n, { tool, command }] of calls.slice(0, HOOK_CALLS).entries()) {
    const call = { tool_name: tool === 'pwsh' ? 'PowerShell' : 'Bash', tool_input: { command }, tool_use_id: `t${n}` };
    const session = { session_id: 'bench', cwd, permission_mode: 'default', hook_event_name: 'PreToolUse' };
    writeFileSync(join(folder, `${n}.json`), JSON.stringify({ ...session, ...call }));
  }
  return folder;
}

async function compare() {
  const named = process.argv[2] && resolve(process.env.INIT_CWD ?? '.', process.argv[2]);
  const calls = readCalls(named ?? join(root, 'bench', 'commands.jsonl'));
  const peer = join(npmTools('peer', ['cc-safety-net@2.4.5']), 'cc-safety-net', 'dist');
  const cwd = enterWorkspace();

  const input = calls.map((call) => `${JSON.stringify({ ...call, cwd })}\n`).join('');
  const batch = () => execFileSync(cliPath, ['judge', '--batch'], { input, cwd, maxBuffer: 1 << 30 });
  const batchMicros = quantile(
    Array.from({ length: RUNS }, () => time(batch)),
    0.5,
  );
  const entry = timeEntry(calls, cwd);

  const { checkCommand } = await import(pathToFileURL(join(peer, 'api.js')).href);
  // It refuses a blank command, which has no cost to compare.
  const peerCalls = calls.map(({ command }) => time(() => command.trim() && checkCommand({ command, cwd })));

  const payloads = writePayloads(calls, cwd);
  const ourHook = timeHook([cliPath, 'hook', 'claude'], payloads);
  const peerHook = timeHook(
    [process.execPath, join(peer, 'bin', 'cc-safety-net.js'), 'hook', '--coding-cli'],
    payloads,
  );

  /** @type {[string, number, number][]} */
  const rows = [
    ['judge --batch, µs a command', batchMicros / calls.length, peerCalls.reduce((a, b) => a + b) / calls.length],
    ['JS entry, p50 µs', entry('verdict', 0.5), quantile(peerCalls, 0.5)],
    ['JS entry, p99 µs', entry('verdict', 0.99), quantile(peerCalls, 0.99)],
    ['JS entry and the result, p50 µs', entry('whole', 0.5), quantile(peerCalls, 0.5)],
    ['hook claude, ms', ourHook.micros / 1000, peerHook.micros / 1000],
    ['hook claude, peak MB', ourHook.kilobytes / 1000, peerHook.kilobytes / 1000],
  ];
  const round = (/** @type {number} */ value) => Number(value.toFixed(1));
  console.log(`${calls.length} commands, and the first ${HOOK_CALLS} through each hook`);
  console.table(
    Object.fromEntries(
      rows.map(([name, ours, theirs]) => [
        name,
        { 'dsh-guard': round(ours), 'cc-safety-net': round(theirs), ratio: round(theirs / ours) },
      ]),
    ),
  );
}

await compare().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
