// A throw-away HOME, workspace and DSH_HOME, with real DSH to run in them.
// A CALL THAT THE GUARD LETS THROUGH REALLY RUNS: script only what is harmless if the guard fails.

/** @import { Step } from './script.js' */
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { cliPath } from '../../../host-shim/node/js/dist.js';
import { root } from '../../../scripts/run.js';
import { installDsh } from './fixture.js';
import { Script } from './script.js';

/** @typedef {{ code: number | string, stdout: string, stderr: string }} Exit */
/** @typedef {{ env?: Record<string, string | undefined>, timeoutMs?: number }} ProcessOptions */

/** Nothing listens on this port, so a test that forgets its mock still reaches no real service. */
const NOWHERE = 'http://127.0.0.1:9';

/** @type {(command: string, more?: Step) => Step} */
export const bash = (command, more) => ({
  tool: 'bash',
  ...more,
  args: { command, description: 'Step', ...more?.args },
});

/** @type {(line: string) => Step} */
export const slash = (line) => ({ slash: line });

/** @type {(work: () => unknown) => Step} */
export const act = (work) => ({ act: work });

/** @type {(steps: Step[]) => Step} */
export const subagent = (steps) => ({
  tool: 'subagent',
  args: { description: 'Helper', prompt: 'Run the scripted steps.', run_in_background: false },
  child: steps,
});

/**
 * A sandbox that is removed when the test ends.
 * @param {{ after(work: () => void): void }} test
 */
export function sandbox(test) {
  const box = new Sandbox();
  test.after(() => box.remove());
  return box;
}

export class Sandbox {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-guard-')));
  home = join(this.root, 'home');
  workspace = join(this.root, 'workspace');
  dshHome = join(this.home, '.dsh');
  /** DSH leaves folders in its temp folder, so that is removed with the rest. */
  temp = join(this.root, 'tmp');
  /** The guard's state folder. */
  state = join(this.home, '.jev-guard');
  #dsh = installDsh();
  #installed = false;

  constructor() {
    for (const folder of [this.dshHome, this.workspace, this.temp]) mkdirSync(folder, { recursive: true });
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true });
  }

  /**
   * Here and below, a relative path starts in the workspace.
   * @param {string} path
   * @param {string | Uint8Array} content
   */
  write(path, content) {
    const file = resolve(this.workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** @param {string} path */
  read(path) {
    return readFileSync(resolve(this.workspace, path), 'utf8');
  }

  /** @param {string} path */
  exists(path) {
    return existsSync(resolve(this.workspace, path));
  }

  /** @param {string[]} args */
  git(...args) {
    return execFileSync('git', args, { cwd: this.workspace, env: this.#env(), encoding: 'utf8', stdio: 'pipe' });
  }

  /** Makes the workspace a repository, if it is none yet, and commits all that it holds. */
  commitAll() {
    this.git('init', '--quiet', '--initial-branch=main');
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message=Save');
  }

  /**
   * Saves the guard's row of DSH's patch file. A running DSH reloads it.
   * @param {unknown} config
   * @param {object} [row]
   */
  configure(config, row) {
    this.write(join(this.dshHome, 'cordis.patch.yml'), JSON.stringify([{ id: 'dsh-guard', config, ...row }]));
  }

  /**
   * Runs the built `dsh-guard`.
   * @param {string[]} args
   * @param {ProcessOptions} [options]
   */
  cli(args, options) {
    return this.run(cliPath, args, options);
  }

  /**
   * `dsh plugin add`, which `play` does for this checkout unless the test has done it.
   * @param {string} spec
   * @param {ProcessOptions} [options]
   */
  add(spec, options) {
    this.#installed = true;
    return this.run(this.#dsh.node, [this.#dsh.entry, 'plugin', '--profile', 'headless', 'add', spec], options);
  }

  /**
   * Runs one headless session, and fills in each step's `result`, `prompts` and `notices`.
   * Throws unless DSH exits cleanly with every step played.
   * @param {Step[]} steps
   * @param {ProcessOptions & { approval?: 'ask' | 'never', plugins?: URL[], patch?: object[] }} [options]
   *   `never`, the default, has no sandbox; `plugins` are loaded beside ours; `patch` holds further Cordis rows
   */
  async play(steps, { approval = 'never', plugins = [], patch = [], env, timeoutMs } = {}) {
    if (!this.#installed) succeeded('dsh plugin add', await this.add(root));
    const script = new Script(steps);
    const url = await script.listen();
    const rows = [new URL('human.js', import.meta.url), ...plugins].map((name, n) => ({
      id: `test-${n}`,
      name,
      config: { url },
    }));
    const layer = this.write(join(this.root, 'layer.yml'), JSON.stringify([{ insert: rows }, ...patch]));
    const args = [this.#dsh.entry, '--profile', 'headless', '--patch', layer, 'Run the scripted steps.'];
    const mode = approval === 'never' ? 'danger-full-access' : 'workspace-write';
    const model = { DEEPSEEK_API_KEY: 'scripted', DEEPSEEK_BASE_URL: url, DEEPSEEK_SEARCH_BASE_URL: url };
    const exit = await this.run(this.#dsh.node, args, {
      timeoutMs,
      env: { DSH_PERMISSION_MODE: mode, ...env, ...model },
    });
    script.close();

    if (script.failure) throw script.failure;
    succeeded('DSH', exit);
    const unplayed = script.all.find((step) => !step.act && step.result === undefined);
    if (unplayed) throw new Error(`No result for ${JSON.stringify(unplayed)}\n${exit.stderr}`);
    return { steps, tools: script.tools, opening: script.opening, stderr: exit.stderr };
  }

  /**
   * Runs a program in the workspace, with nothing of the caller's environment but PATH.
   * @param {string} program
   * @param {string[]} args
   * @param {ProcessOptions} [options]
   * @returns {Promise<Exit>}
   */
  run(program, args, { env, timeoutMs = 120_000 } = {}) {
    const options = { cwd: this.workspace, env: this.#env(env), timeout: timeoutMs, maxBuffer: Infinity };
    return new Promise((done) => {
      // SIGKILL, because DSH exits 0 on SIGTERM and a timeout would look like success.
      execFile(program, args, { ...options, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
        done({ code: error ? (error.code ?? error.signal ?? 1) : 0, stdout, stderr });
      }).stdin?.end();
    });
  }

  /** @param {ProcessOptions['env']} [more] */
  #env(more) {
    return {
      PATH: [this.#dsh.bin, dirname(this.#dsh.node), process.env.PATH].join(delimiter),
      HOME: this.home,
      TMPDIR: this.temp,
      DSH_HOME: this.dshHome,
      DSH_GUARD_ENDPOINT: NOWHERE,
      GIT_AUTHOR_NAME: 'Test',
      GIT_AUTHOR_EMAIL: 'test@example.com',
      GIT_COMMITTER_NAME: 'Test',
      GIT_COMMITTER_EMAIL: 'test@example.com',
      npm_config_offline: 'true',
      npm_config_update_notifier: 'false',
      ...more,
      DSH_TELEMETRY_DISABLED: '1',
    };
  }
}

/**
 * @param {string} what
 * @param {Exit} exit
 */
export function succeeded(what, { code, stdout, stderr }) {
  if (code !== 0) throw new Error(`${what} ended with ${code}\n${stdout}\n${stderr}`);
  return stdout;
}
