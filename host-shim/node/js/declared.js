// The tools and slash commands that the plugin declares.

/** @import { Agent, Context, Description, Dispose, Exec } from './types.js' */
import { callJson } from './gate.js';
import { attempt } from './notices.js';
import { answerLater, describe, swapListeners } from './plugin.js';
import { sessionOf, toJson } from './translate.js';

/** @param {Context} ctx */
export function registerDeclared(ctx) {
  keepRegistered(ctx, 'tools', (spec) => ctx.tools.register(tool(ctx, spec)));
  ctx.inject(['commands'], (scope) => {
    keepRegistered(scope, 'commands', (spec) => scope.commands.register(command(ctx, spec)));
  });
}

/**
 * Registers the list again whenever a swap has changed it. A name that is taken, as by a plugin that we replace, costs
 * only that one entry.
 * @template {keyof Description} List
 * @param {Context} ctx
 * @param {List} list
 * @param {(spec: Description[List][number]) => Dispose} register
 */
function keepRegistered(ctx, list, register) {
  let registered = '';
  /** @type {Dispose[]} */
  const disposers = [];
  const update = () => {
    const specs = describe()[list];
    if (toJson(specs) === registered) return;
    registered = toJson(specs);
    for (const dispose of disposers.splice(0)) attempt(dispose);
    for (const spec of specs) attempt(() => disposers.push(register(spec)));
  };
  ctx.effect(() => {
    update();
    swapListeners.add(update);
    return () => swapListeners.delete(update);
  });
}

/**
 * @param {Context} ctx
 * @param {Description['tools'][number]} spec
 */
function tool(ctx, spec) {
  /** @type {(args: unknown, text: string) => object[]} */
  const render = (_args, text) => [{ type: 'text', text }];
  /** @type {(args: unknown, exec: Exec) => Promise<string>} */
  const execute = async (_args, exec) => {
    const { text, error } = await answerLater(ctx, `"event":"tool","call":${callJson(ctx, exec)}`, exec);
    if (text === undefined) throw new Error(error);
    return text;
  };
  return { ...spec, output: { schema: { type: 'string' }, render }, execute };
}

/**
 * @param {Context} ctx
 * @param {Description['commands'][number]} spec
 */
function command(ctx, { name, description, hint }) {
  /** @param {{ agent: Agent, rawInput: string, signal?: AbortSignal }} invocation */
  const handler = async (invocation) => {
    const event = {
      event: 'command',
      session: sessionOf(ctx, invocation.agent),
      name,
      input: invocation.rawInput.trimStart(),
    };
    const { text, error } = await answerLater(ctx, toJson(event).slice(1, -1), invocation);
    return text === undefined ? { kind: 'error', text: error ?? name } : { kind: 'success', text };
  };
  return { name, description, input: hint ? { hint } : undefined, handler };
}
