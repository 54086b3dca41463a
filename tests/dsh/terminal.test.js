import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { installDsh } from './support/fixture.js';
import { act, sandbox } from './support/sandbox.js';

// DSH does not depend on the tools' package, so it is named by its path.
const entryOf = (id) => pathToFileURL(join(installDsh().modules, `@deepseek-ai/dsh-${id}/lib/index.js`));
const patch = [{ insert: ['terminal', 'terminal-bash', 'tool-terminal'].map((id) => ({ id, name: entryOf(id) })) }];

const open = (cwd) => ({ tool: 'terminal_open', args: { type: 'shell', cwd } });
const send = (n, text, more) => ({ tool: 'terminal_send', args: { sessionId: `pty-${n}`, text, ...more } });
const isRefused = ({ result }) => result?.startsWith('Error: dsh-guard denied');

function workspaceWithNotes(t) {
  const box = sandbox(t);
  box.write('notes.md', 'the only copy');
  box.write('drafts/idea.md', 'the only copy');
  return box;
}

async function expectRefused(box, steps, refused) {
  await box.play(steps, { patch });
  assert.deepEqual(steps.filter(isRefused), refused, JSON.stringify(steps, null, 1));
  assert.deepEqual([box.read('notes.md'), box.read('drafts/idea.md')], ['the only copy', 'the only copy']);
}

test('each terminal is judged in the folder that it opened in, and has moved to since', async (t) => {
  const box = workspaceWithNotes(t);
  const refused = [send(1, 'rm -f idea.md'), send(2, 'rm -f notes.md'), send(1, 'rm -f notes.md')];
  const steps = [
    open('drafts'),
    open(),
    refused[0],
    send(1, 'rm -f notes.md'),
    refused[1],
    send(2, 'rm -f idea.md'),
    send(1, 'cd ..'),
    refused[2],
    send(1, 'echo draft > mine.txt'),
    send(1, 'rm mine.txt'),
  ];
  await expectRefused(box, steps, refused);

  assert.match(refused[0].result, /idea\.md is in no repository/);
  assert.equal(box.exists('mine.txt'), false);
});

test('a command that comes in pieces is judged whole', async (t) => {
  const box = workspaceWithNotes(t);
  const refused = [send(1, 'tes.md'), send(1, 'rm "$f"')];
  const steps = [
    open(),
    send(1, 'rm no', { submit: false }),
    refused[0],
    { tool: 'terminal_signal', args: { sessionId: 'pty-1', signal: 'SIGINT' } },
    send(1, "cat > new.sh <<'EOF'"),
    send(1, 'rm notes.md'),
    send(1, 'EOF'),
    send(1, 'for f in drafts/*; do'),
    refused[1],
    send(1, 'echo "$f"; done'),
  ];
  await expectRefused(box, steps, refused);

  assert.equal(box.read('new.sh'), 'rm notes.md\n');
});

test('a slow command that has ended since leaves the terminal at its prompt', async (t) => {
  const box = workspaceWithNotes(t);
  const release = act(() => sleep(1000, box.write('go', '')));
  const steps = [open(), send(1, 'until [ -e go ]; do sleep 0.1; done'), release, send(1, 'cd drafts')];
  await expectRefused(box, [...steps, send(1, 'rm -f notes.md')], []);
});

test("a running program's input is judged as that, and a password is recorded nowhere", async (t) => {
  const box = workspaceWithNotes(t);
  const refused = [send(1, "remove('notes.md')")];
  const steps = [
    open(),
    send(1, "read -sp 'Password: ' given"),
    send(1, 'swordfish'),
    send(1, 'node'),
    send(1, "[1, 2].map((n) => n > 1 && 'two')"),
    send(1, 'const { rmSync: remove } = fs'),
    refused[0],
    send(1, '.exit'),
  ];
  await expectRefused(box, steps, refused);

  assert.match(steps[4].result, /false.*two/);
  const files = [box.state, join(box.dshHome, 'entropy-guard')].flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()),
  );
  for (const { parentPath, name } of files)
    assert.doesNotMatch(readFileSync(join(parentPath, name), 'utf8'), /swordfish/);
});
