// A DSH plugin that adds a notice to the session before each call, spelt as dsh-guard 0.1.0 spelt its own.

export const inject = ['tools'];

/** @param {any} ctx */
export function apply(ctx) {
  ctx.on('tools/pre-execute', (/** @type {any} */ exec, /** @type {() => unknown} */ next) => {
    const text = 'An old notice, of {"kind":"plugin:jev-guard"} 🛡';
    const source = { kind: 'plugin:jev-guard', form: 'notice', summary: text.slice(0, -1) };
    exec.agent.inject({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source });
    return next();
  });
}
