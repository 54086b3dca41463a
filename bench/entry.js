// The time that a call spends in the JS entry, the addon and the plugin, with the log and the chain on.
// DSH is played by a stub, so none of its own time is counted, and no command runs.
// Usage: node bench/entry.js FILE, where each line of FILE is {"tool", "command"}.

import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { apply } from '../host-shim/node/js/index.js';

const CALLS_PER_SESSION = 100;
const RAN = { isError: false, value: { kind: 'foreground', exitCode: 0, timedOut: false } };

/**
 * Call it once in a process: it moves HOME.
 * @param {{ tool?: string, command: string }[]} calls
 * @returns {Promise<{ verdict: number[], whole: number[] }>} microseconds for each call: until its verdict, and until
 *   the plugin has also taken in its result
 */
export async function timeEntry(calls) {
  const home = mkdtempSync(join(tmpdir(), 'dsh-guard-bench-'));
  const cwd = join(home, 'workspace');
  mkdirSync(cwd);
  for (const name of Object.keys(process.env)) if (/^(DSH|TYPESAFE)_/.test(name)) delete process.env[name];
  Object.assign(process.env, { HOME: home, USERPROFILE: home });
  const hooks = applyToStub();
  process.once('exit', () => rmSync(home, { recursive: true }));

  const { signal } = new AbortController();
  const times = { verdict: /** @type {number[]} */ ([]), whole: /** @type {number[]} */ ([]) };
  let agent;
  for (const [n, { tool = 'bash', command }] of calls.entries()) {
    if (n % CALLS_PER_SESSION === 0) {
      agent = { id: `s${n}`, session: { header: { id: `s${n}`, cwd }, events: [] }, inject() {} };
      hooks['agent/session-start']({ agent, source: 'startup' });
    }
    const exec = { name: tool, callId: `call_${n}`, arguments: { command, description: 'Step' }, agent, signal };
    const started = performance.now();
    const message = (await hooks['tools/pre-execute'](exec, () => ({}))).reason ?? hooks.guard(exec);
    const judged = performance.now();
    await hooks['tools/result'](exec, message ? { isError: true, error: { message } } : RAN);
    times.verdict.push((judged - started) * 1000);
    times.whole.push((performance.now() - started) * 1000);
  }
  return times;
}

/** @returns {Record<string, Function>} the hooks that the entry registered */
function applyToStub() {
  /** @type {Record<string, Function>} */
  const hooks = {};
  /** @type {(name: string, hook: Function) => void} */
  const on = (name, hook) => void Object.assign(hooks, { [name]: hook });
  const bash = { parameters: { properties: { workdir: {} } } };
  const tools = { get: () => bash, guard: on.bind(null, 'guard'), register() {} };
  /** @type {Record<string, object>} */
  const services = {
    tools,
    approval: { config: { policy: 'never' }, overrideOf() {} },
    permissionPresets: { current: () => 'danger-full-access' },
  };
  /** @type {any} */
  const ctx = { tools, on, get: (/** @type {string} */ name) => services[name], effect() {}, inject() {} };
  apply({ ...ctx, root: ctx });
  return hooks;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const lines = readFileSync(process.argv[2], 'utf8').split('\n');
  const times = await timeEntry(lines.filter((line) => line.trim()).map((line) => JSON.parse(line)));
  for (const [name, micros] of Object.entries(times)) {
    micros.sort((a, b) => a - b);
    const at = (/** @type {number} */ share) => micros[Math.floor((micros.length - 1) * share)].toFixed(0);
    console.log(`${name}: p50 ${at(0.5)} µs, p99 ${at(0.99)} µs, over ${micros.length} calls`);
  }
}
