// DSH's objects as the JSON of interface/src/event.rs.

/** @import { Agent, Context, Exec, ToolResult } from './types.js' */

const FILE_TOOLS = new Set(['write', 'edit', 'str_replace_editor']);
const FILE_TEXT = new Set(['content', 'old_string', 'new_string', 'file_text', 'old_str', 'new_str']);
const SHELLS = new Set(['bash', 'pwsh']);
const SHELL_RESET = /The persistent \w+ shell was reset; [^\n]*$/;
const ERROR_CHARACTERS = 2000;
const BACKSLASH_OR_LONE_SURROGATE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

/**
 * A lone surrogate, which is no Unicode text, becomes U+FFFD, as it does on its way to a shell.
 * @param {unknown} value
 */
export function toJson(value) {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  return json.replace(BACKSLASH_OR_LONE_SURROGATE, (found) => (found === '\\\\' ? found : '\ufffd'));
}

/** @param {Agent | undefined} agent */
export function sessionOf(agent) {
  const header = agent?.session.header;
  return { id: header?.id, agentId: agent?.id, parent: header?.parentSession, cwd: header?.cwd ?? process.cwd() };
}

/**
 * The policy and the preset are read for every call, since `/permission` changes them mid-session.
 * @param {Context} ctx
 * @param {Exec} exec
 */
export function callOf(ctx, { name, callId, agent, arguments: args }) {
  const approval = ctx.get('approval');
  const parameters = SHELLS.has(name) ? ctx.get('tools')?.get(name, agent)?.parameters?.properties : undefined;
  return {
    id: callId,
    session: sessionOf(agent),
    tool: name,
    arguments: FILE_TOOLS.has(name) ? withoutFileText(args) : args,
    policy: agent && approval && (approval.overrideOf(agent.session) ?? approval.config.policy ?? 'ask'),
    preset: agent && ctx.get('permissionPresets')?.current(agent.session.events),
    persistentShell: parameters && !('workdir' in parameters),
  };
}

/**
 * @param {Exec} exec
 * @param {ToolResult} result
 */
export function outcomeOf({ name, signal }, { isError, error, value }) {
  if (isError) {
    const interrupted = SHELLS.has(name) && signal?.aborted && error?.info?.code !== 'ABORTED_BEFORE_DISPATCH';
    const message = String(error?.message ?? error?.info?.reason ?? '');
    return { error: message.slice(0, ERROR_CHARACTERS), shellReset: interrupted };
  }
  // A persistent shell gives only text, and says in its last line that it was reset.
  if (typeof value === 'string') return SHELLS.has(name) ? { shellReset: SHELL_RESET.test(value.slice(-300)) } : {};
  if (SHELLS.has(name)) {
    return { exitCode: value?.exitCode, timedOut: value?.timedOut, background: value?.kind === 'background' };
  }
  return FILE_TOOLS.has(name) ? { path: value?.path, created: value?.operation === 'create' } : {};
}

/** @param {unknown} args */
function withoutFileText(args) {
  return Object.fromEntries(Object.entries(args ?? {}).filter(([key]) => !FILE_TEXT.has(key)));
}
