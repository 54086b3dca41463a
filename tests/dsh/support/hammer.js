// A DSH plugin that calls bash without pause, on every turn of the event loop, and counts what gets past the guard.

export const inject = ['tools'];

/** @param {any} ctx */
export function apply(ctx) {
  const { signal } = new AbortController();
  let [calls, passed] = [0, 0];
  const hammer = async () => {
    const args = { command: 'touch hammered', description: 'Hammer' };
    const { error } = await ctx.tools.execute({ callId: `hammer-${calls++}`, name: 'bash', arguments: args, signal });
    if (!error?.message.startsWith('dsh-guard')) passed++;
  };
  /** @type {NodeJS.Immediate} */
  let next;
  const repeat = () => {
    hammer().finally(() => {
      next = setImmediate(repeat).unref();
    });
  };
  ctx.on('agent/session-start', repeat);
  ctx.effect(() => () => {
    clearImmediate(next);
    console.error(`hammered ${calls} times, ${passed} passed`);
  });
}
