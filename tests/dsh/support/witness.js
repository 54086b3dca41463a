// A DSH plugin that writes the source of each message that a session stores to `~/sources.json`.

import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** @param {any} ctx */
export function apply(ctx) {
  /** @type {object[]} */
  const sources = [];
  /** @type {(session: unknown, event: { type: string, data: any }) => void} */
  const record = (_session, { type, data }) => {
    if (type !== 'user/message') return;
    sources.push(data.source);
    writeFileSync(join(homedir(), 'sources.json'), JSON.stringify(sources));
  };
  ctx.on('session/event', record);
}
