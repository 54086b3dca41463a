import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/run.js';
import { bash, sandbox } from './support/sandbox.js';
import { noticeSources } from './support/session-logs.js';

const later = new URL('support/later.js', import.meta.url);
const elsewhere = new URL('support/elsewhere.js', import.meta.url);

function workspaceWithNotes(t) {
  const box = sandbox(t);
  box.write('notes.md', 'the only copy');
  return box;
}

function playOn(version, box, steps, { env, plugins = [], ...options } = {}) {
  if (version === '0.1.0-rc.8') return box.play(steps, { env, plugins, ...options });
  const patch = [{ id: 'dsh-guard', disabled: true }];
  return box.play(steps, { ...options, patch, plugins: [later, ...plugins], env: { LATER_DSH: version, ...env } });
}

const logOf = (box) => box.read(join(box.state, 'guard.log')).trim().split('\n').map(JSON.parse);

for (const [version, source] of [
  ['0.1.0-rc.8', { kind: 'plugin', plugin: 'jev-guard' }],
  ['0.1.5', { kind: 'plugin', plugin: 'jev-guard' }],
  ['0.1.6', { kind: 'plugin', plugin: 'jev-guard' }],
  ['0.1.7', { kind: 'plugin:jev-guard' }],
  ['0.2.3', { kind: 'plugin:jev-guard' }],
]) {
  test(`on ${version}, work runs, a loss is refused, and notices are stored as the format wants`, async (t) => {
    const box = workspaceWithNotes(t);
    box.write(join(box.state, 'config.json'), '{"retryLimit": "many"}');
    const { steps, opening, stderr } = await playOn(version, box, [
      bash('ls'),
      { tool: 'read', args: { file_path: 'notes.md' } },
      { tool: 'todo_write', args: { todos: [{ content: 'Tidy', status: 'pending' }] } },
      bash('rm notes.md'),
    ]);

    assert.match(steps[0].result, /^notes\.md/);
    assert.match(steps[1].result, /the only copy/);
    assert.doesNotMatch(steps[2].result, /^Error/);
    assert.match(steps[3].result, /^Error: dsh-guard denied.*notes\.md is in no repository/);
    assert.equal(box.read('notes.md'), 'the only copy');
    assert.equal(logOf(box)[0].preset, 'danger-full-access');
    assert.doesNotMatch(stderr, /TypeError|warning: /);

    // Only the event of the session's start can have brought it this early.
    assert.equal(opening.filter((text) => text.includes('retryLimit')).length, 1);
    const stored = await noticeSources(box);
    assert.ok(stored.length >= 1);
    for (const { summary, ...rest } of stored) assert.deepEqual(rest, { ...source, form: 'notice' }, summary);
  });
}

test('no fact that is only recorded can fail a call', async (t) => {
  const box = workspaceWithNotes(t);
  const { steps } = await box.play([bash('ls'), bash('rm notes.md')], {
    plugins: [new URL('support/saboteur.js', import.meta.url)],
  });

  assert.match(steps[0].result, /^notes\.md/);
  assert.match(steps[1].result, /notes\.md is in no repository/);
  assert.equal(logOf(box)[0].preset, undefined);
});

test('where DSH starts without a plugin that fails, no call runs unasked', async (t) => {
  const box = workspaceWithNotes(t);
  const unbuilt = join(box.root, 'unbuilt');
  for (const part of ['package.json', 'host-shim/node/js']) {
    cpSync(join(root, part), join(unbuilt, part), { recursive: true });
  }
  const { steps } = await playOn('0.1.6', box, [bash('rm notes.md')], { env: { LATER_GUARD: unbuilt } });

  assert.match(steps[0].result, /^Error: dsh-guard could not judge this call.*not built/);
  assert.equal(box.read('notes.md'), 'the only copy');
});

test("a session that has moved is judged in its new folder, and later DSH's own tools are read", async (t) => {
  const box = workspaceWithNotes(t);
  box.write('drafts/idea.md', 'the only copy');
  const { steps } = await playOn('0.2.3', box, [
    { tool: 'apply_patch', args: { input: '*** Begin Patch\n*** Delete File: notes.md\n*** End Patch' } },
    { tool: 'apply_patch', args: { input: '*** Begin Patch\n*** Add File: new.md\n+new\n*** End Patch' } },
    { tool: 'plugin_manager', args: { action: 'set_bundle', target: 'dsh-guard', enabled: false } },
    { tool: 'move_session', args: { path: 'drafts' } },
    bash('rm -f idea.md'),
  ]);

  assert.match(steps[0].result, /notes\.md is in no repository/);
  assert.equal(steps[1].result, 'ran');
  assert.match(steps[2].result, /^Error: dsh-guard denied.*only a person may do/);
  assert.match(steps[4].result, /idea\.md is in no repository/);
});

test("a later run_code is judged in the session's folder, and in its own language", async (t) => {
  const box = workspaceWithNotes(t);
  const env = { DSH_TOOLS_MODE: 'code', LATER_CODE: 'python', DSH_FOLDER: box.temp };
  const step = { tool: 'run_code', args: { code: "import os\nos.remove('notes.md')", description: 'Step' } };
  await playOn('0.1.6', box, [step], { env, plugins: [elsewhere] });

  assert.match(step.result, /notes\.md is in no repository/);
});

test('when the tools run over SSH, the session is told what the guard cannot see', async (t) => {
  const { opening } = await playOn('0.1.6', sandbox(t), [bash('true')], { env: { LATER_SSH: '1' } });

  assert.equal(opening.filter((text) => text.includes('another machine')).length, 1);
});
