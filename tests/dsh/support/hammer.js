// A DSH plugin that calls bash all through the first reload, and counts what gets past the guard.
// A reload can be over within one turn of the event loop, so it starts a call on every microtask.

const CALLS = 200;

export const inject = ['tools'];

/** @param {any} ctx */
export function apply(ctx) {
  const { signal } = new AbortController();
  const call = { name: 'bash', arguments: { command: 'touch hammered', description: 'Hammer' }, signal };
  const hammer = async () => {
    const results = [];
    while (results.length < CALLS) {
      results.push(ctx.tools.execute({ ...call, callId: `hammer-${results.length}` }));
      await null;
    }
    const passed = (await Promise.all(results)).filter(({ error }) => !error?.message.startsWith('dsh-guard'));
    console.error(`${passed.length} of ${CALLS} calls passed`);
  };
  // The first sign of a reload is that our tool is withdrawn.
  ctx.once('tools/result', () => ctx.once('tools/change', () => void hammer()));
}
