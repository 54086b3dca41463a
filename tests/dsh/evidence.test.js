import assert from 'node:assert/strict';
import { test } from 'node:test';
import { act, bash, sandbox, subagent } from './support/sandbox.js';

const write = (file_path, content) => ({ tool: 'write', args: { file_path, content } });

function repositoryWithNotes(t) {
  const box = sandbox(t);
  box.write('old.txt', 'committed');
  box.commitAll();
  box.write('drafts/idea.md', 'the only copy');
  return box;
}

test("the session deletes its own files unhindered, and not the user's", async (t) => {
  const box = repositoryWithNotes(t);
  const { steps } = await box.play([
    write('probe.py', 'print(1)'),
    bash('echo one > made.txt'),
    bash('echo two > made.txt'),
    bash('rm probe.py made.txt old.txt'),
    bash('rm -rf drafts'),
  ]);

  for (const step of steps.slice(0, -1)) assert.doesNotMatch(step.result, /^Error/);
  assert.deepEqual(['probe.py', 'made.txt', 'old.txt'].filter(box.exists, box), []);
  assert.match(steps.at(-1).result, /^Error: dsh-guard .*drafts\/idea\.md is in no commit/s);
  assert.equal(box.read('drafts/idea.md'), 'the only copy');
});

test("a file that the user changed meanwhile is the user's, and a last copy stays so", async (t) => {
  const box = repositoryWithNotes(t);
  const { steps } = await box.play([
    write('plan.md', "the session's"),
    act(() => box.write('plan.md', "now the user's")),
    bash('rm plan.md'),
    bash('mkdir sorted && mv drafts/idea.md sorted/'),
    bash('rm -r sorted'),
  ]);

  assert.match(steps[2].result, /plan\.md is in no commit/);
  assert.match(steps[4].result, /sorted\/idea\.md holds the last copy/);
  assert.equal(box.read('plan.md'), "now the user's");
  assert.equal(box.read('sorted/idea.md'), 'the only copy');
});

test('a subagent and its parent know what each other made', async (t) => {
  const box = repositoryWithNotes(t);
  await box.play([
    bash('echo x > parents.txt'),
    subagent([bash('rm parents.txt && echo x > childs.txt')]),
    bash('test -f childs.txt && rm childs.txt && touch done'),
  ]);

  assert.deepEqual(['parents.txt', 'childs.txt', 'done'].filter(box.exists, box), ['done']);
});
