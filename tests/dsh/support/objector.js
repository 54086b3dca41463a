// A DSH plugin that refuses every call that reaches its listener.

export const inject = ['tools'];

/** @param {any} ctx */
export function apply(ctx) {
  ctx.on('tools/pre-execute', () => ({ kind: 'deny', reason: 'another plugin objects' }));
}
