// The conversation with the native plugin. Module state survives a reload, and so do the plugin's sessions.

/** @import { Addon, Agent, Context, Description, Reply, Report } from './types.js' */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { cliPath, startAddon } from './dist.js';
import { notify, setWarning } from './notices.js';
import { toJson } from './translate.js';

/** @type {Addon | undefined} */
let started;
/** @type {unknown} */
let startFailure;
let lastTicket = 0;

/**
 * Called when the plugin may declare other tools and commands than before.
 * @type {Set<() => void>}
 */
export const swapListeners = new Set();

/**
 * Starts the plugin, or gives the running one a new config.
 * @param {unknown} config
 */
export function configure(config) {
  const dshHome = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : join('~', '.dsh');
  const settings = toJson({
    config,
    dshHome: resolve(dshHome.replace(/^~(?=$|[\\/])/, homedir)),
    environment: process.env,
    cliPath,
    hasCredentials: true,
  });
  if (started) return onReport(started.configure(settings));
  try {
    started = startAddon(settings, onReport);
  } catch (error) {
    startFailure = error;
    throw error;
  }
  process.once('exit', () => addon().shutDown());
}

function addon() {
  if (!started) throw startFailure;
  return started;
}

/** @returns {Description} */
export function describe() {
  return JSON.parse(addon().describe() ?? '{"tools":[],"commands":[]}');
}

/**
 * @param {string} fields the event's members, as JSON without the braces
 * @param {Agent | undefined} agent
 * @returns {Reply}
 */
export function answerNow(fields, agent) {
  return received(addon().answerNow(`{${fields}}`), agent);
}

/**
 * Most replies come at once, and are returned without a promise.
 * @param {Context} ctx
 * @param {string} fields the event's members, as JSON without the braces
 * @param {{ agent?: Agent, signal?: AbortSignal }} caller
 * @returns {Reply | Promise<Reply>}
 */
export function answerLater(ctx, fields, caller) {
  /** @type {(reply: Reply) => Reply | Promise<Reply>} */
  const complete = (reply) => (reply.wantsCredential ? sendWithCredential(reply.wantsCredential) : reply);
  /** @type {(name: string) => Promise<Reply>} */
  const sendWithCredential = async (name) => send(`${fields},"credential":${await credential(ctx, name)}`, caller);
  const reply = send(fields, caller);
  return reply instanceof Promise ? reply.then(complete) : complete(reply);
}

/**
 * @param {string} fields
 * @param {{ agent?: Agent, signal?: AbortSignal }} caller
 * @returns {Reply | Promise<Reply>}
 */
function send(fields, { agent, signal }) {
  const ticket = ++lastTicket;
  const reply = addon().answerLater(ticket, `{${fields}}`);
  if (typeof reply === 'string') return received(reply, agent);
  const cancel = () => addon().cancel(ticket);
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  return reply.then((text) => {
    signal?.removeEventListener('abort', cancel);
    return received(text, agent);
  });
}

/**
 * A credential that DSH cannot resolve is one that it does not have: the plugin has other places to look.
 * @param {Context} ctx
 * @param {string} name
 */
async function credential(ctx, name) {
  try {
    return toJson((await ctx.get('credentials')?.resolve(name)) ?? {});
  } catch {
    return '{}';
  }
}

/**
 * @param {string} text
 * @param {Agent | undefined} agent
 */
function received(text, agent) {
  /** @type {Reply} */
  const reply = JSON.parse(text);
  if (agent && reply.notices) for (const notice of reply.notices) notify(agent, notice);
  return reply;
}

/** @param {string} text */
function onReport(text) {
  /** @type {Report} */
  const { topic, warning } = JSON.parse(text);
  setWarning(topic, warning);
  if (topic === 'version') for (const listener of swapListeners) listener();
}
