import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { artefacts, profile, root } from '../../scripts/run.js';
import { bash, sandbox, succeeded } from './support/sandbox.js';

const GENERATED = ['.cache', '.git', 'dist', 'node_modules', 'target'];
const BUNDLE_SOURCES = ['package.json', 'cordis.patch.yml', 'host-shim/node/js'];

function copyOfCheckout(box, paths) {
  const folder = join(box.root, 'copy');
  for (const path of paths) cpSync(join(root, path), join(folder, path), { recursive: true });
  return folder;
}

/** The line that a refusal tells the person to paste must name a command that works. */
async function assertGuarded(box) {
  box.write('draft.txt', 'the only copy');
  const { steps } = await box.play([bash('rm draft.txt'), bash('ls')]);
  assert.match(steps[0].result, /^Error: dsh-guard denied.*draft\.txt/);
  assert.match(steps[1].result, /^draft\.txt/);
  const [, cli] = steps[0].result.match(/^'?(\/.*?)'? allow /m);
  assert.ok(cli.startsWith(box.dshHome));
  succeeded(`${cli} doctor`, await box.run(cli, ['doctor']));
}

test('a tarball installs with no toolchain and no approval', async (t) => {
  const box = sandbox(t);
  const packed = await box.run('npm', ['pack', '--ignore-scripts', '--pack-destination', box.root, root]);
  const tarball = join(box.root, succeeded('npm pack', packed).trim().split('\n').at(-1));
  succeeded('dsh plugin add', await box.add(tarball));
  await assertGuarded(box);
});

test('a git URL builds and installs after one approval', async (t) => {
  const box = sandbox(t);
  const sources = readdirSync(root).filter((name) => !GENERATED.includes(name));
  const repository = copyOfCheckout(box, sources);
  for (const args of [['init'], ['add', '--all'], ['commit', '--message=Release']]) box.git('-C', repository, ...args);
  const url = `git+${pathToFileURL(repository)}`;
  // The real toolchain, and this checkout's compiled dependencies.
  const env = {
    CARGO_HOME: join(homedir(), '.cargo'),
    RUSTUP_HOME: join(homedir(), '.rustup'),
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(CARGO|RUST)/.test(name))),
    CARGO_TARGET_DIR: dirname(artefacts),
    DSH_GUARD_PROFILE: profile,
  };

  const unapproved = await box.add(url, { env });
  assert.notEqual(unapproved.code, 0);
  assert.match(unapproved.stdout + unapproved.stderr, /allowBuilds/);

  appendFileSync(join(box.dshHome, 'profiles/headless/pnpm-workspace.yaml'), '\nallowBuilds: { dsh-guard: true }\n');
  succeeded('dsh plugin add', await box.add(url, { env, timeoutMs: 30 * 60_000 }));
  await assertGuarded(box);
});

test('an unbuilt, foreign or damaged package keeps DSH from starting unguarded, and says what to do', async (t) => {
  const box = sandbox(t);
  const folder = copyOfCheckout(box, BUNDLE_SOURCES);
  succeeded('dsh plugin add', await box.add(folder));
  await assert.rejects(box.play([bash('ls')]), new RegExp(`not built\\. Run \`npm run build\` in ${folder}`));

  box.write(join(folder, 'dist/bundle.json'), JSON.stringify({ platform: 'aix-ppc64' }));
  await assert.rejects(box.play([bash('ls')]), /package is for aix-ppc64, and this machine is \w+-\w+\. Add the/);

  copyOfCheckout(box, ['dist']);
  const { library } = JSON.parse(box.read(join(folder, 'dist/bundle.json')));
  box.write(join(folder, 'dist', library), 'cut short');
  await assert.rejects(box.play([bash('ls')]), /is damaged.*Add the package again/);
});
