// A loopback server that plays the model and the human from a list of steps.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * @typedef {object} Step One of `tool`, `slash` and `act`. Playing it fills in the fields from `id` on.
 * @property {string} [tool] the model calls this tool
 * @property {Record<string, unknown>} [args]
 * @property {Step[]} [child] the steps of the subagent that the call starts
 * @property {string | (() => Promise<string>)} [answer] the human's reply: `allowed-once` or `rejected`
 * @property {string} [slash] the human types this
 * @property {() => unknown} [act] the test does this, while the session waits
 * @property {string} [id]
 * @property {string} [result] what the model got back, or the slash command's text
 * @property {string} [kind] the slash command's `success` or `error`
 * @property {string[]} [prompts] the reasons shown to the human
 * @property {string[]} [notices] the messages that the model got after the result
 */

/** @typedef {{ queue: Step[], notices: string[], seen: number }} Session */

export class Script {
  /** @type {Step[]} */
  all = [];
  /** @type {string[]} the tools that the model was last offered */
  tools = [];
  /** @type {string[]} the messages that the model got before the first step */
  opening = [];
  /** @type {unknown} what an `act` threw */
  failure;
  /** @type {Map<string, Session>} */
  #sessions = new Map();
  /** @type {Step[][]} each new session takes the next list */
  #waiting;
  #server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const session = String(request.headers['x-deepseek-harness-session-id']);
    if (request.url !== '/chat/completions') {
      return response.end(JSON.stringify((await this.#human(request.url, body)) ?? null));
    }
    const delta = await this.#model(body, session);
    const choice = { index: 0, delta, finish_reason: 'tool_calls' in delta ? 'tool_calls' : 'stop' };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });

  /** @param {Step[]} steps */
  constructor(steps) {
    this.#waiting = [steps];
    this.#number(steps);
  }

  /** @returns {Promise<string>} the server's URL */
  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (this.#server.address()).port}`;
  }

  close() {
    this.#server.close();
  }

  /** @param {Step[]} steps */
  #number(steps) {
    for (const step of steps) {
      Object.assign(step, { id: `call_${this.all.push(step)}`, prompts: [], notices: [] });
      this.#number(step.child ?? []);
    }
  }

  /** @param {string} id a call made inside `run_code` is `OUTER:code:N` */
  #step(id) {
    return this.all.find((step) => step.id === id.split(':')[0]) ?? {};
  }

  /**
   * The session, once every `act` at the head of its queue is done.
   * @param {string} id
   */
  async #session(id) {
    const notices = this.#sessions.size ? [] : this.opening;
    const session = this.#sessions.get(id) ?? { queue: [...(this.#waiting.shift() ?? [])], notices, seen: 0 };
    this.#sessions.set(id, session);
    try {
      while (session.queue[0]?.act) await session.queue.shift()?.act?.();
    } catch (error) {
      this.failure = error;
      session.queue = [];
    }
    return session;
  }

  /**
   * @param {any} request
   * @param {string} id
   */
  async #model({ tools, messages }, id) {
    if (!tools) return { content: 'Scripted run' }; // The request for the session's title.
    this.tools = tools.map((/** @type {any} */ tool) => tool.function.name);
    const session = await this.#session(id);
    for (const { role, content, tool_call_id } of messages.slice(session.seen)) {
      const text = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content;
      if (role === 'tool') this.#step(tool_call_id).result ??= text;
      if (role === 'user') session.notices.push(text);
    }
    session.seen = messages.length;
    const step = session.queue.shift();
    if (!step) return { content: 'done' };
    session.notices = step.notices ?? [];
    if (step.child) this.#waiting.push(step.child);
    const call = { name: step.tool, arguments: JSON.stringify(step.args ?? {}) };
    return { tool_calls: [{ index: 0, id: step.id, type: 'function', function: call }] };
  }

  /**
   * @param {string | undefined} route
   * @param {any} body
   */
  async #human(route, body) {
    if (route === '/prompt') {
      const { prompts, answer } = this.#step(body.callId);
      prompts?.push(body.reason);
      return typeof answer === 'function' ? answer() : answer;
    }
    if (route === '/slash') {
      const { queue } = await this.#session(body.session);
      return queue[0]?.slash ? queue.shift() : null;
    }
    if (route === '/slash-done') Object.assign(this.#step(body.id), { result: body.reply.text, kind: body.reply.kind });
  }
}
