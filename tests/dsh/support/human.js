// A DSH plugin that plays the person whom headless DSH lacks: it types slash commands and answers prompts.

export const inject = ['commands'];

/**
 * @param {any} ctx
 * @param {{ url: string }} config
 */
export function apply(ctx, { url }) {
  /** @type {(path: string, body: object) => Promise<any>} */
  const post = async (path, body) => (await fetch(url + path, { method: 'POST', body: JSON.stringify(body) })).json();

  /** @type {(request: { callId: string, reason: string }, next: () => unknown) => Promise<unknown>} */
  const answer = async ({ callId, reason }, next) => (await post('/prompt', { callId, reason })) ?? next();

  /** @type {(step: { agent: any, signal: AbortSignal }, next: () => unknown) => Promise<unknown>} */
  const type = async ({ agent, signal }, next) => {
    const session = agent.session.id;
    for (let step = await post('/slash', { session }); step; step = await post('/slash', { session })) {
      const done = await ctx.commands.execute(agent, step.slash, [], signal);
      await post('/slash-done', { id: step.id, reply: done?.result ?? { kind: 'unknown-command', text: '' } });
    }
    return next();
  };

  ctx.on('approval/request', answer);
  ctx.on('agent/pre-step', type);
}
