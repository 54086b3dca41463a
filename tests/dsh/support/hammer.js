// A DSH plugin that calls bash without pause, and counts what gets past the guard.

import { setImmediate as nextTurn } from 'node:timers/promises';

export const inject = ['tools'];

/** @param {any} ctx */
export function apply(ctx) {
  const [{ tools }, stop] = [ctx, new AbortController()];
  const call = { name: 'bash', arguments: { command: 'touch hammered', description: 'Hammer' }, signal: stop.signal };
  let [calls, passed] = [0, 0];
  const hammer = async () => {
    while (!stop.signal.aborted) {
      const { error } = await tools.execute({ ...call, callId: `hammer-${calls++}` });
      if (!error?.message.startsWith('dsh-guard')) passed++;
      await nextTurn();
    }
  };
  ctx.on('agent/session-start', () => void hammer());
  ctx.effect(() => () => {
    stop.abort();
    console.error(`hammered ${calls} times, ${passed} passed`);
  });
}
