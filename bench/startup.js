// What the bundle adds to the start of real DSH. As a script it starts DSH; as a plugin it loads the bundle and times that.

import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const RUNS = 9;

export const inject = ['tools'];

/**
 * It loads with `require`, which is synchronous, so that the work of DSH's other plugins is not counted.
 * @param {object} ctx
 */
export function apply(ctx) {
  const [started, resident] = [performance.now(), process.memoryUsage.rss()];
  createRequire(import.meta.url)('../host-shim/node/js/index.js').apply(ctx);
  console.error(`added ${performance.now() - started} ms and ${(process.memoryUsage.rss() - resident) / 1e6} MB`);
}

async function measure() {
  const { Sandbox } = await import('../tests/dsh/support/sandbox.js');
  const box = new Sandbox();
  box.configure({}, { disabled: true });
  /** @type {string[][]} */
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const { stderr } = await box.play([], { plugins: [new URL(import.meta.url)] });
    runs.push(stderr.match(/^added (\S+) ms and (\S+) MB$/m) ?? []);
  }
  box.remove();
  const [ms, mb] = [1, 2].map((group) => runs.map((run) => Number(run[group])).sort((a, b) => a - b)[RUNS >> 1]);
  console.log(`Added to DSH's start, median of ${RUNS}: ${ms.toFixed(1)} ms, ${mb.toFixed(1)} MB`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await measure();
