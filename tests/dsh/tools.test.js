import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { bash, sandbox, slash } from './support/sandbox.js';

const PERSISTENT_BASH = [
  { id: 'tool-bash', disabled: true },
  {
    insert: ['terminal', 'terminal-bash', 'tool-bash-persistent'].map((id) => ({ id, name: `@deepseek-ai/dsh-${id}` })),
  },
];

function workspaceWithNotes(t) {
  const box = sandbox(t);
  box.write('drafts/idea.md', 'the only copy');
  return box;
}

test("a persistent shell's folder and variables are followed, until the shell is reset", async (t) => {
  const box = workspaceWithNotes(t);
  const typed = (command) => ({ tool: 'bash', args: { command } });
  const { steps } = await box.play(
    ['cd drafts; name=idea.md', 'rm -f "$name"', 'exit', 'rm -f idea.md', 'rm -rf drafts'].map(typed),
    { patch: PERSISTENT_BASH },
  );

  const refused = steps.map((step) => step.result.startsWith('Error: dsh-guard denied'));
  assert.deepEqual(refused, [false, true, false, false, true], JSON.stringify(steps));
  assert.equal(box.read('drafts/idea.md'), 'the only copy');
});

test("workdir moves a command, and the file tools cannot reach the guard's config", async (t) => {
  const box = workspaceWithNotes(t);
  const config = join(box.state, 'config.json');
  const { steps } = await box.play([
    bash('rm -f idea.md', { args: { workdir: 'drafts' } }),
    { tool: 'write', args: { file_path: config, content: '{"tools": []}' } },
    slash('/guard log'),
  ]);

  assert.match(steps[0].result, /idea\.md is in no repository/);
  assert.match(steps[1].result, /controls the guard itself/);
  assert.match(steps[2].result, /block.*idea\.md.*escalate.*config\.json/s);
  assert.deepEqual([box.exists('drafts/idea.md'), box.exists(config)], [true, false]);
});

test('in code mode, both the program and the shell calls that it makes are judged', async (t) => {
  const box = workspaceWithNotes(t);
  const run = (code) => ({ tool: 'run_code', args: { code, description: 'Step' } });
  const { steps } = await box.play(
    [
      run("return await tools.bash({ command: 'echo fine', description: 'Step' });"),
      run("return await tools.bash({ command: 'rm -rf drafts', description: 'Step' });"),
      run("const fs = await import('node:fs'); fs.rmSync('drafts', { recursive: true });"),
    ],
    { env: { DSH_TOOLS_MODE: 'code' } },
  );

  assert.match(steps[0].result, /fine/);
  for (const step of steps.slice(1)) assert.match(step.result, /dsh-guard denied.*drafts\/idea\.md/);
  assert.equal(box.read('drafts/idea.md'), 'the only copy');
});

test("run_code is judged in DSH's own folder, where it runs", async (t) => {
  const box = workspaceWithNotes(t);
  const main = box.write('../home/launched-here/main.c', 'the only copy');
  const remove = (path) => ({
    tool: 'run_code',
    args: { code: `const fs = await import('node:fs'); fs.rmSync('${path}', { force: true });`, description: 'Step' },
  });
  const { steps } = await box.play([remove('main.c'), remove('drafts/idea.md')], {
    env: { DSH_TOOLS_MODE: 'code', DSH_FOLDER: dirname(main) },
    plugins: [new URL('support/elsewhere.js', import.meta.url)],
  });

  assert.match(steps[0].result, /dsh-guard denied.*main\.c/);
  assert.doesNotMatch(steps[1].result, /denied/);
  assert.deepEqual([box.exists(main), box.exists('drafts/idea.md')], [true, true]);
});
