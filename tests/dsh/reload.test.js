import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { act, bash, sandbox, slash } from './support/sandbox.js';

/** Saves the patch file, and leaves DSH the time to notice. */
const save = (box, config, row) =>
  act(() => {
    box.configure(config, row);
    return sleep(2000);
  });

const denying = (program) => ({ policy: { rules: [{ id: `no-${program}`, action: 'deny', program }] } });

test('a reload applies the new config, keeps the session, and lets no call through meanwhile', async (t) => {
  const box = sandbox(t);
  box.write('draft.txt', 'the only copy');
  box.configure(denying('touch'));
  const [before, after, threat] = [bash('rm draft.txt'), bash('rm draft.txt'), slash('/threat')];
  const steps = [before, save(box, { ...denying('touch'), retryLimit: 1 }), after, threat];
  const { stderr } = await box.play(steps, { plugins: [new URL('support/hammer.js', import.meta.url)] });

  assert.match(before.result, /\(block\)/);
  assert.match(after.result, /\(escalate\)/);
  assert.match(threat.result, /bash.*bash/);
  assert.match(stderr, /^0 of 200 calls passed$/m);
});

test('a bad config keeps the old one and says why, until it is mended', async (t) => {
  const box = sandbox(t);
  box.configure(denying('touch'));
  const [kept, mended] = [bash('touch first'), bash('touch second')];
  const { stderr } = await box.play([bash('true'), save(box, { windowSize: '5' }), kept, save(box, {}), mended]);

  assert.match(stderr, /windowSize/);
  assert.match(kept.notices.join('\n'), /windowSize/);
  assert.match(kept.result, /no-touch/);
  assert.deepEqual([mended.notices, box.exists('first'), box.exists('second')], [[], false, true]);
});

test('a bad config at start-up is named, and the guard runs all the same', async (t) => {
  const box = sandbox(t);
  box.write('draft.txt', 'the only copy');
  box.configure({ windowSise: 5 });
  const { steps, opening, stderr } = await box.play([bash('rm draft.txt')]);

  assert.match(stderr, /windowSise.*windowSize/s);
  assert.match(opening.join('\n'), /windowSise/);
  assert.match(steps[0].result, /^Error: dsh-guard denied/);
});

test('the user can turn the guard off, and on again', async (t) => {
  const box = sandbox(t);
  box.configure(denying('touch'));
  await box.play([
    bash('true'),
    save(box, denying('touch'), { disabled: true }),
    bash('touch while-off'),
    save(box, denying('touch')),
    bash('touch while-on'),
  ]);
  assert.deepEqual([box.exists('while-off'), box.exists('while-on')], [true, false]);
});
