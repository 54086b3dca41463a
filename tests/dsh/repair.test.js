import assert from 'node:assert/strict';
import { readFileSync, truncateSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { act, bash, sandbox, subagent, succeeded } from './support/sandbox.js';
import { sessionFiles, textOf } from './support/session-logs.js';

const oldNotifier = new URL('support/old-notifier.js', import.meta.url);
const resumer = new URL('support/resumer.js', import.meta.url);
const NOTICE = 'An old notice, of {"kind":"plugin:jev-guard"} 🛡';
const OLD = '"source":{"kind":"plugin:jev-guard",';
const NEW = '"source":{"kind":"plugin","plugin":"jev-guard",';

async function doctor(box, name) {
  return JSON.parse((await box.cli(['doctor', '--json'])).stdout).find(({ check }) => check === name);
}

/** How many of the old notices the model is sent when DSH resumes the session. */
async function noticesOnResuming(box, file) {
  const env = { RESUME_SESSION: basename(dirname(file)) };
  const { opening } = await box.play([], { plugins: [resumer], env });
  return opening.filter((text) => text === NOTICE).length;
}

test('doctor finds the old notices, repair mends them, and DSH resumes the session', async (t) => {
  const box = sandbox(t);
  await box.play([bash('true'), subagent([bash('true')])], { plugins: [oldNotifier] });
  const files = sessionFiles(join(box.dshHome, 'sessions'));
  const before = await Promise.all(files.map((file) => textOf(box, file)));

  assert.match((await doctor(box, 'dsh')).detail, /^version 0\.1\.0-rc\.8, on PATH/);
  const found = await doctor(box, 'sessions');
  assert.equal(found.status, 'failed');
  assert.match(found.detail, /: 2$/);
  assert.match(succeeded('repair', await box.cli(['repair'])), /checked: 2; repaired: 2/);
  succeeded('doctor', await box.cli(['doctor']));

  for (const [index, file] of files.entries()) {
    assert.ok(before[index].includes(OLD));
    assert.equal(await textOf(box, file), before[index].replaceAll(OLD, NEW));
    assert.equal(await textOf(box, `${file}.before-repair-1`), before[index]);
  }
  const parent = files[before.findIndex((text) => !text.includes('"origin":"subagent"'))];
  assert.equal(await noticesOnResuming(box, parent), 2);
});

test('a session is repaired while DSH has it open, and again after a crash tore it', async (t) => {
  const box = sandbox(t);
  const repair = async () => {
    // DSH may be flushing its last batch, and then the session is left alone.
    let ran = await box.cli(['repair']);
    if (ran.stdout.includes('DSH is using it')) ran = await box.cli(['repair']);
    assert.match(succeeded('repair', ran), /repaired: 1/);
  };
  await box.play([bash('true'), act(repair), bash('true')], { plugins: [oldNotifier] });
  const [file] = sessionFiles(join(box.dshHome, 'sessions'));
  truncateSync(file, readFileSync(file).length - 9);
  await repair();

  assert.equal(await noticesOnResuming(box, file), 2);
  assert.ok(!(await textOf(box, file)).includes(OLD));
});

test('so is an uncompressed session in a folder that the patch file names', async (t) => {
  const box = sandbox(t);
  const patch =
    "- id: session-persistence-jsonl\n  config:\n    compression: none\n    root: !!js dshHomePath('kept')\n";
  box.write(join(box.dshHome, 'cordis.patch.yml'), patch);
  await box.play([bash('true')], { plugins: [oldNotifier] });
  const [file] = sessionFiles(join(box.dshHome, 'kept'));
  const before = await textOf(box, file);

  assert.match(succeeded('repair', await box.cli(['repair'])), /repaired: 1/);
  assert.equal(await textOf(box, file), before.replaceAll(OLD, NEW));
  assert.equal(await noticesOnResuming(box, file), 1);
});

test('doctor fails on a patch file with only a comment, as DSH does', async (t) => {
  const box = sandbox(t);
  box.write(join(box.dshHome, 'cordis.patch.yml'), '# nothing yet\n');
  await assert.rejects(box.play([]), /must be a top-level YAML array/);
  assert.match((await doctor(box, 'config')).detail, /DSH does not start unless this file is a list/);
});
