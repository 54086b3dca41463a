// A DSH plugin that moves DSH's own process to DSH_FOLDER once the session has begun, as it stands in the web app.

/** @param {any} ctx */
export function apply(ctx) {
  ctx.on('agent/session-start', () => process.chdir(process.env.DSH_FOLDER ?? '.'));
}
