// The bundle's entry. It translates between DSH and the plugin, and decides nothing.

/** @import { Context, Dispose } from './types.js' */
import { registerDeclared } from './declared.js';
import { registerGate } from './gate.js';
import { configure } from './plugin.js';
import { rootOf } from './versions.js';

export const inject = ['tools'];

/** A reload disposes us and applies us again. Only when this long passes in between have we been turned off. */
const RELOAD_GRACE_MS = 250;

/** @type {Dispose | undefined} */
let removeGate;
/** @type {NodeJS.Timeout | undefined} */
let turningOff;

/**
 * @param {Context} ctx
 * @param {unknown} [config]
 */
export function apply(ctx, config) {
  // The gate hangs on the root context, so that it outlives this one and no call slips through during a reload.
  clearTimeout(turningOff);
  removeGate?.();
  removeGate = registerGate(rootOf(ctx));

  // If this throws, DSH up to 0.1.5 does not start. A later one does, and the gate then lets no call run unasked.
  configure(config);
  ctx.effect(() => () => {
    clearTimeout(turningOff);
    turningOff = setTimeout(turnOff, RELOAD_GRACE_MS).unref();
  });

  registerDeclared(ctx);
}

function turnOff() {
  removeGate?.();
  removeGate = undefined;
}
