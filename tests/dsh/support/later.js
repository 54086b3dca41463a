// A DSH plugin that makes the pinned DSH treat the guard as the version in LATER_DSH does, by that version's source.
// It loads the guard itself, so that every change is in place first.

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../../../scripts/run.js';

export const inject = ['tools', 'sessions', 'permissionPresets'];

/** The pinned DSH still needs what later ones removed, so some changes show only to the guard's own code. */
const isGuardAsking = () => /host-shim[\\/]node[\\/]js/.test(new Error().stack?.split('\n').slice(3, 6).join() ?? '');

/**
 * @param {any} object
 * @param {string} name
 * @param {(real: any) => unknown} later
 */
function showGuard(object, name, later) {
  const { value } = Object.getOwnPropertyDescriptor(object, name) ?? {};
  const real = () => value ?? Reflect.get(Object.getPrototypeOf(object), name, object);
  Object.defineProperty(object, name, { get: () => (isGuardAsking() ? later(real()) : real()) });
}

/**
 * @param {any} ctx
 * @param {(session: any) => void} change
 */
function changeSessions(ctx, change) {
  for (const session of ctx.sessions.list()) change(session);
  ctx.on('session/created', change);
}

/**
 * @param {any} ctx
 * @param {string} name
 * @param {(args: any) => string} run
 */
function addTool(ctx, name, run) {
  /** @type {(args: unknown, text: string) => object[]} */
  const render = (_args, text) => [{ type: 'text', text }];
  const output = { schema: { type: 'string' }, render };
  ctx.tools.register({ name, description: name, parameters: { type: 'object' }, output, execute: run });
}

/** @type {Record<string, (ctx: any) => void>} each version's changes, oldest first */
const CHANGES = {
  '0.1.5'(ctx) {
    const presets = Object.getPrototypeOf(ctx.permissionPresets);
    const { current } = presets;
    presets.current = function (/** @type {any} */ session) {
      if (!isGuardAsking()) return current.call(this, session);
      if (!session?.header) throw new TypeError('not a session');
      return current.call(this, session.log);
    };
    changeSessions(ctx, (session) => showGuard(session, 'events', () => undefined));
  },

  '0.1.6'(ctx) {
    const events = Object.getPrototypeOf(ctx.events);
    const { on } = events;
    events.on = function (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) {
      const renamed = { 'agent/session-start': 'agent/gone', 'agent/created': 'agent/session-start' }[name];
      return on.call(this, (isGuardAsking() && renamed) || name, ...rest);
    };
    ctx.provide('ptcRuntime', { language: process.env.LATER_CODE ?? 'typescript', isolation: 'process' });
    if (process.env.LATER_SSH) ctx.provide('ssh', {});
  },

  '0.1.7'(ctx) {
    changeSessions(ctx, (session) => showGuard(session, 'header', (header) => ({ ...header, version: 4 })));
  },

  '0.2.3'(ctx) {
    /** @type {string | undefined} */
    let moved;
    ctx.provide('workingDirectory', { get: (/** @type {any} */ session) => moved ?? session.header.cwd });
    addTool(ctx, 'move_session', ({ path }) => {
      moved = resolve(path);
      return moved;
    });
    for (const name of ['apply_patch', 'plugin_manager']) addTool(ctx, name, () => 'ran');

    Object.defineProperty(ctx.root, Symbol.for('cordis.root'), { value: ctx.root });
    showGuard(ctx.root, 'root', () => {
      throw new Error('cannot get property "root" without inject');
    });
  },
};

/** @param {any} ctx */
export async function apply(ctx) {
  const versions = Object.keys(CHANGES);
  for (const version of versions.slice(0, versions.indexOf(process.env.LATER_DSH ?? '') + 1)) CHANGES[version](ctx);

  const guard = await import(
    pathToFileURL(resolve(process.env.LATER_GUARD ?? root, 'host-shim/node/js/index.js')).href
  );
  // From 0.1.6, DSH starts without a plugin that fails.
  const apply = (/** @type {unknown} */ scope) => {
    try {
      guard.apply(scope);
    } catch (error) {
      console.error(`warning: ${error}`);
    }
  };
  await ctx.plugin({ inject: guard.inject, apply });
}
