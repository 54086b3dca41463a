import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, sandbox } from './support/sandbox.js';

test('folders that are named through a symlink are judged as the real ones', async (t) => {
  const box = sandbox(t);
  box.write('src/edited.py', 'committed');
  box.write('old.txt', 'committed');
  box.commitAll();
  box.write('src/edited.py', 'an edit');
  box.write('notes.md', 'the only copy');
  box.write(join(box.temp, 'scratch.txt'), 'scratch');
  const link = join(box.root, 'link');
  symlinkSync('.', link);
  const linked = (command) => bash(command, { args: { workdir: `${link}//workspace/` } });

  const { steps } = await box.play(
    [
      linked('git restore src/edited.py'),
      linked('git rm -f src/edited.py'),
      linked('git clean -f notes.md'),
      linked('echo one > made.txt'),
      bash('rm made.txt old.txt "$TMPDIR/scratch.txt"'),
    ],
    { env: { HOME: `${link}/home/`, TMPDIR: `${link}/tmp` } },
  );

  assert.match(steps[0].result, /^Error: dsh-guard .* src\/edited\.py has changes/s);
  assert.match(steps[1].result, /^Error: dsh-guard .* src\/edited\.py has changes/s);
  assert.match(steps[2].result, /^Error: dsh-guard .* notes\.md is in no commit/s);
  assert.deepEqual([box.read('src/edited.py'), box.read('notes.md')], ['an edit', 'the only copy']);
  for (const step of steps.slice(3)) assert.doesNotMatch(step.result, /^Error/);
  assert.deepEqual(['made.txt', 'old.txt', join(box.temp, 'scratch.txt')].filter(box.exists, box), []);
});
