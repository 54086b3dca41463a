// What differs among DSH's versions. None tells a plugin its number, so each difference is found by its own sign.

/** @import { Agent, Context, Dispose, Exec, Session } from './types.js' */
import { existsSync } from 'node:fs';

/**
 * For a fact that a call can do without. Whatever DSH does when asked for it, the call goes on.
 * @param {() => unknown} read
 */
export function textIfAny(read) {
  try {
    const value = read();
    return typeof value === 'string' ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * From 0.2.2, reading `ctx.root` throws.
 * @param {Context} ctx
 * @returns {Context}
 */
export function rootOf(ctx) {
  return Reflect.get(ctx, Symbol.for('cordis.root')) ?? ctx.root;
}

/**
 * 0.1.6 dropped the first event, and gave its `source` to the second.
 * @param {Context} ctx
 * @param {(agent: Agent, source: string) => void} listener
 * @returns {Dispose[]}
 */
export function onSessionStart(ctx, listener) {
  /** @type {(payload: { agent: Agent, source?: string }) => void} */
  const started = ({ agent, source }) => {
    if (source !== undefined) listener(agent, source);
  };
  return [ctx.on('agent/session-start', started), ctx.on('agent/created', started)];
}

/**
 * Up to 0.1.1 the service takes the session's events, and gives a wrong answer for the session. Later it is the other
 * way round, but it throws.
 * @param {Context} ctx
 * @param {Session} session
 */
export function presetOf(ctx, session) {
  return (
    textIfAny(() => session.events && ctx.get('permissionPresets')?.current(session.events)) ??
    textIfAny(() => ctx.get('permissionPresets')?.current(session))
  );
}

/**
 * Each spelling is refused by the other formats, and DSH then cannot open the conversation.
 * @param {Session} session
 */
export function noticeSource({ header }) {
  return (header.version ?? 0) >= 4 ? { kind: 'plugin:jev-guard' } : { kind: 'plugin', plugin: 'jev-guard' };
}

/**
 * From 0.2.1 a session can move, as into a work tree. Once that folder is gone, its tools run in the first one again.
 * @param {Context} ctx
 * @param {Session} session
 */
export function folderOf(ctx, session) {
  const first = session.header.cwd ?? process.cwd();
  const current = ctx.get('workingDirectory')?.get(session) ?? first;
  return current === first || existsSync(current) ? current : first;
}

/**
 * Up to 0.1.5 a program runs in a thread of DSH's, and so in DSH's own folder. Later it is a process in the session's.
 * @param {Context} ctx
 */
export function codeRuntimeOf(ctx) {
  const later = ctx.get('ptcRuntime');
  return {
    folder: later?.isolation === 'process' ? undefined : process.cwd(),
    language: textIfAny(() => (later ?? ctx.get('codeRuntime'))?.language),
  };
}

/**
 * From 0.2.3 the registry does not show the tools that only `run_code` may call, and the call brings its own.
 * @param {Context} ctx
 * @param {Exec} exec
 */
export function parametersOf(ctx, { name, agent, definition, schema }) {
  return (definition ?? schema ?? ctx.get('tools')?.get(name, agent))?.parameters?.properties;
}
