import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { dist } from '../../host-shim/node/js/dist.js';
import { artefacts, libraryName, profile } from '../../scripts/run.js';
import { act, bash, sandbox, slash, succeeded } from './support/sandbox.js';

const testPlugin = (name) => join(artefacts, 'examples', libraryName(name));
const [next, faulty] = ['next_version', 'faulty'].map(testPlugin);
const thirdParty = join(artefacts, 'deps', libraryName('example_plugin'));
const bundled = JSON.parse(readFileSync(join(dist, 'bundle.json'), 'utf8'));
const label = (version, file) =>
  `${version} (${createHash('sha256').update(readFileSync(file)).digest('hex').slice(0, 8)})`;
const bundledLabel = label(bundled.version, join(dist, bundled.library));

const plugin = async (box, ...args) => succeeded('dsh-guard plugin', await box.cli(['plugin', '--yes', ...args]));
const list = async (box) => plugin(box, 'list');
const storeOf = (box) => join(box.dshHome, 'dsh-guard', 'plugins');

/** Changes the version, and gives DSH the second in which it promises to follow. A debug build hashes far slower. */
async function change(box, ...args) {
  await plugin(box, ...args);
  await sleep(profile === 'release' ? 1000 : 6000);
}

function swapsLogged(box) {
  const rows = box.read(join(box.state, 'guard.log')).trim().split('\n').map(JSON.parse);
  return rows.filter(({ event }) => event === 'swap').map(({ from, to }) => [from, to]);
}

test('a swap and a rollback change the verdict, and the window and the retry budget carry on', async (t) => {
  const box = sandbox(t);
  box.write('draft.txt', 'the only copy');
  const turn = () => ({ probe: bash('echo outdated'), loss: bash('rm draft.txt'), status: slash('/guard status') });
  const [first, second, third] = [turn(), turn(), turn()];
  const threat = slash('/threat');
  await box.play([
    ...Object.values(first),
    act(() => change(box, 'install', next)),
    ...Object.values(second),
    act(() => change(box, 'rollback')),
    ...Object.values(third),
    threat,
  ]);

  const nextLabel = label('99.0.0', next);
  assert.deepEqual(
    [first, second, third].map(({ probe }) => probe.result.trim()),
    ['outdated', 'Error: refused since 99.0.0', 'outdated'],
  );
  assert.deepEqual(
    [first, second, third].map(({ loss }) => loss.result.match(/\((block|escalate)\)/)[1]),
    ['block', 'block', 'escalate'],
  );
  assert.ok(first.status.result.includes(bundledLabel) && third.status.result.includes(bundledLabel));
  assert.ok(second.status.result.includes(nextLabel));
  assert.match(threat.result, /(bash.*){6}/);
  assert.deepEqual(swapsLogged(box), [
    [bundledLabel, nextLabel],
    [nextLabel, bundledLabel],
  ]);
  const chains = join(box.dshHome, 'entropy-guard');
  const [chain] = readdirSync(chains).map((name) => join(chains, name));
  assert.match(succeeded('verify', await box.cli(['chain', 'verify', chain])), /verified/);
  succeeded('replay', await box.cli(['chain', 'replay', chain]));
});

test('a call that waits for the human finishes across a swap', async (t) => {
  const box = sandbox(t);
  box.write('draft.txt', 'the only copy');
  const answer = () => change(box, 'install', next).then(() => 'allowed-once');
  const { steps } = await box.play([bash('rm draft.txt', { answer }), bash('echo outdated')], { approval: 'ask' });

  assert.equal(steps[0].prompts.length, 1);
  assert.equal(box.exists('draft.txt'), false);
  assert.equal(steps[1].result, 'Error: refused since 99.0.0');
});

test('a third-party plugin brings its own slash command, and ours return with the rollback', async (t) => {
  const box = sandbox(t);
  const [ration, gone, back] = [slash('/ration'), slash('/threat'), slash('/threat')];
  await box.play([
    act(() => change(box, 'install', thirdParty)),
    bash('true'),
    ration,
    gone,
    act(() => change(box, 'rollback')),
    back,
  ]);
  assert.deepEqual([ration.result, gone.kind, back.kind], ['99 left', 'unknown-command', 'success']);
});

test('the retired version leaves no thread and no open file', { skip: process.platform !== 'linux' }, async (t) => {
  const box = sandbox(t);
  const held = () => bash('cat /proc/$PPID/task/*/comm; readlink /proc/$PPID/fd/*; true');
  const [before, after] = [held(), held()];
  await box.play([bash('touch made'), before, act(() => change(box, 'install', thirdParty)), after]);

  const ours = ({ result }) => result.match(/^dsh-guard(?!-watch).*|.*\/(\.jev-guard|entropy-guard)\/.*/gm);
  assert.notEqual(ours(before), null);
  assert.equal(ours(after), null);
});

test('a failed restore is refused aloud, and the old version goes on serving', async (t) => {
  const box = sandbox(t);
  box.write('draft.txt', 'the only copy');
  const loss = bash('rm draft.txt');
  const steps = [bash('true'), act(() => change(box, 'install', faulty)), loss];
  const { stderr } = await box.play(steps, { env: { FAULT: 'panic-on-restore' } });

  const warning = /plugin 66\.0\.0 .* was refused: it failed to take over the sessions.* is serving/;
  assert.match(stderr, warning);
  assert.match(loss.notices.join('\n'), warning);
  assert.match(loss.result, /^Error: dsh-guard denied/);
});

test('a panic in the plugin stops the call unless a human approves it, and DSH goes on', async (t) => {
  const box = sandbox(t);
  await plugin(box, 'install', faulty);
  const steps = [bash('touch refused', { answer: 'rejected' }), bash('touch approved', { answer: 'allowed-once' })];
  await box.play(steps, { approval: 'ask', env: { FAULT: 'panic-on-call' } });

  assert.match(steps[0].result, /^Error: dsh-guard could not judge this call \(the plugin panicked/);
  assert.deepEqual([box.exists('refused'), box.exists('approved')], [false, true]);
});

test('at start-up, an unusable active version falls back to the bundled one, and says so', async (t) => {
  const box = sandbox(t);
  await plugin(box, 'install', faulty);
  const stored = readdirSync(storeOf(box)).find((name) => name.startsWith('66.0.0'));
  for (const [damage, env, cause] of [
    [() => {}, { FAULT: 'panic-on-load' }, /failed to load: the plugin panicked/],
    [() => truncateSync(join(storeOf(box), stored), 4096), {}, /is damaged/],
    [() => box.write(join(storeOf(box), 'active.json'), '{"form'), {}, /active\.json cannot be read/],
  ]) {
    damage();
    const { steps, opening, stderr } = await box.play([slash('/guard status')], { env });
    assert.match(stderr, cause);
    assert.match(opening.join('\n'), cause);
    assert.ok(steps[0].result.includes(bundledLabel));
  }
});

test('install refuses a bad library in one line, and keeps nothing', async (t) => {
  const box = sandbox(t);
  const whole = readFileSync(faulty);
  const cut = (bytes) => box.write(`cut-${bytes}`, whole.subarray(0, bytes));
  const cases = [
    ['absent', /No such file/],
    [box.workspace, /not a regular file/],
    [cut(0), /not a library for this platform/],
    [cut(100), /not a library for this platform/],
    [cut(4096), /crashed when tried/],
    [cut(200_000), /crashed when tried/],
    [join(dist, 'dsh-guard.node'), /not a dsh-guard plugin/],
    [testPlugin('other_major'), /built for interface 2, and this host speaks 1/],
    [testPlugin('other_layout'), /binary interface differs/],
    [faulty, /failed to load: the plugin panicked/, 'panic-on-load'],
    [faulty, /did not load within 5 s/, 'hang-on-load'],
    [faulty, /crashed when tried/, 'crash-on-load'],
    [faulty, /failed to pass its self-test: as told/, 'fail-on-self-test'],
    [faulty, /failed to take over the sessions/, 'panic-on-restore'],
    [faulty, /did not take over the sessions within 2 s/, 'hang-on-restore'],
  ];
  for (const [file, cause, FAULT] of cases) {
    const { code, stderr } = await box.cli(['plugin', 'install', '--yes', file], { env: { FAULT } });
    assert.match(stderr, cause);
    assert.deepEqual([code, stderr.trim().split('\n').length], [1, 1]);
  }
  assert.deepEqual(readdirSync(storeOf(box)), []);
});

test('only a person, or --yes outside an agent shell, changes the version', async (t) => {
  const box = sandbox(t);
  for (const verb of [['install', faulty], ['use', 'bundled'], ['rollback']]) {
    assert.equal((await box.cli(['plugin', ...verb])).code, 3);
    assert.equal((await box.cli(['plugin', '--yes', ...verb], { env: { DSH_SHELL: '1' } })).code, 3);
  }
  assert.equal(await list(box), `* ${bundledLabel}, bundled\n`);
});

test('use pins a version, the bundled one too, and rollback retraces each change', async (t) => {
  const box = sandbox(t);
  const active = async () => (await list(box)).match(/^\* (.*)$/m)[1];
  const faultyLabel = label('66.0.0', faulty);
  for (const [args, expected] of [
    [['install', faulty], faultyLabel],
    [['use', bundled.version], `${bundledLabel}, pinned`],
    [['use', '66.0.0'], `${faultyLabel}, pinned`],
    [['use', 'bundled'], `${bundledLabel}, bundled`],
    [['rollback'], `${faultyLabel}, pinned`],
    [['rollback'], `${bundledLabel}, pinned`],
  ]) {
    await plugin(box, ...args);
    assert.equal(await active(), expected);
  }
  assert.equal((await box.cli(['plugin', 'use', '--yes', '7.7.7'])).code, 2);
});
