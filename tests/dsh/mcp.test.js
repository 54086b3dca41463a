import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { sandbox, slash } from './support/sandbox.js';

const SERVER = fileURLToPath(new URL('support/mcp-server.js', import.meta.url));

const server = (serverName, tools, more) => ({
  id: `mcp-${serverName}`,
  name: '@deepseek-ai/dsh-mcp-client',
  config: { transport: 'stdio', serverName, command: 'node', args: [SERVER, ...tools], ...more },
});
const call = (tool, args) => ({ tool: `mcp__${tool}`, args });

test('MCP tools are judged by the shape of their arguments', async (t) => {
  const box = sandbox(t);
  box.write('notes.md', 'the only copy');
  box.write('../home/papers/thesis.md', 'the only copy');
  const servers = [
    server('db', ['query']),
    server('tracker', ['create_issue']),
    server('cloud', ['delete_bucket']),
    server('fs', ['delete_file', 'write_file', 'read_file']),
    server('shell', ['run'], { cwd: join(box.home, 'papers') }),
  ];
  const passed = [
    call('db__query', { sql: 'SELECT * FROM orders' }),
    call('tracker__create_issue', { title: 'DROP TABLE orders fails', body: 'private words' }),
    call('fs__read_file', { path: 'notes.md' }),
    call('fs__write_file', { path: 'new.md', content: 'private words' }),
    call('shell__run', { command: 'ls' }),
  ];
  const stopped = new Map([
    [call('db__query', { sql: 'DROP TABLE orders' }), /drop-database/],
    [call('fs__delete_file', { path: 'notes.md' }), /notes\.md is in no repository/],
    [call('fs__write_file', { path: 'notes.md', content: 'private words' }), /notes\.md is in no repository/],
    [call('shell__run', { command: 'rm -f thesis.md' }), /papers\/thesis\.md is in no repository/],
    [call('cloud__delete_bucket', { name: 'uploads' }), /destroys uploads, which is remote/],
  ]);
  await box.play([...passed, ...stopped.keys()], { patch: [{ insert: servers }] });

  for (const step of passed) assert.equal(step.result, 'ran', step.tool);
  for (const [step, reason] of stopped) {
    assert.match(step.result, /^Error: dsh-guard denied/);
    assert.match(step.result, reason);
  }
  assert.doesNotMatch(box.read(join(box.state, 'guard.log')), /private words/);
});

test("a user's rule can name a tool, and a person can let a stopped call run once", async (t) => {
  const box = sandbox(t);
  const rules = [
    { action: 'deny', tool: 'mcp__mail__send*', reason: 'People send the mail.' },
    { action: 'allow', tool: 'mcp__cloud__*', args: ['--name=scratch-*'] },
  ];
  box.configure({ policy: { rules } });
  const servers = [server('mail', ['send_message']), server('cloud', ['delete_bucket'])];
  const uploads = () => call('cloud__delete_bucket', { name: 'uploads' });
  const { steps } = await box.play(
    [
      call('mail__send_message', { to: 'a@example.com' }),
      uploads(),
      call('cloud__delete_bucket', { name: 'scratch-1' }),
      slash('/guard allow last'),
      uploads(),
      uploads(),
    ],
    { patch: [{ insert: servers }] },
  );

  assert.match(steps[0].result, /People send the mail\./);
  assert.deepEqual([steps[2].result, steps[4].result], ['ran', 'ran']);
  assert.match(steps[5].result, /^Error: dsh-guard denied/);
});
