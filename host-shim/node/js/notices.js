// Telling the user things, through the conversation.

/** @import { Agent, Notice } from './types.js' */
import { noticeSource } from './versions.js';

/** As long as DSH's own. */
const SUMMARY_CHARACTERS = 120;

/** @type {Map<string, { text: string, told: WeakSet<Agent> }>} */
const warnings = new Map();

/**
 * @param {Agent} agent
 * @param {Notice} notice
 */
export function notify(agent, { summary, text }) {
  attempt(() => {
    const source = { ...noticeSource(agent.session), form: 'notice', summary: summary.slice(0, SUMMARY_CHARACTERS) };
    agent.inject({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source });
  });
}

/**
 * A warning stands until its topic is reported again, and every session is told of it once.
 * @param {string} topic
 * @param {string | null} text
 */
export function setWarning(topic, text) {
  if (text === null) {
    warnings.delete(topic);
  } else if (text !== warnings.get(topic)?.text) {
    warnings.set(topic, { text, told: new WeakSet() });
    console.error(text);
  }
}

/** @param {Agent} agent */
export function tellWarnings(agent) {
  for (const { text, told } of warnings.values()) {
    if (!told.has(agent)) notify(agent, { summary: text, text });
    told.add(agent);
  }
}

/**
 * For work whose failure must neither change a verdict nor, as an uncaught exception would, end DSH.
 * @param {() => void} work
 */
export function attempt(work) {
  try {
    work();
  } catch (error) {
    console.error(`dsh-guard: ${error}`);
  }
}
