// A DSH plugin that makes the headless runner resume the session named in RESUME_SESSION, as the web app would.

export const inject = ['agents'];

/** @param {any} ctx */
export function apply({ agents }) {
  agents.create = (/** @type {any} */ { agentOptions, setup }) =>
    agents.resume({ resumeSessionId: process.env.RESUME_SESSION, agentOptions, setup });
}
