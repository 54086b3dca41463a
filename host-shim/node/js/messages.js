// The few words that the native code, which holds the catalogue, is in no position to say.

const REMOVE = '`dsh plugin --profile PROFILE remove dsh-guard`';

/** @typedef {Record<'notBuilt' | 'otherPlatform' | 'cannotLoad' | 'fault' | 'remoteDisk', (...facts: unknown[]) => string>} Messages */

/** @type {Messages} */
const en = {
  notBuilt: (root) =>
    `dsh-guard is not built. Run \`npm run build\` in ${root} (it needs Rust: https://rustup.rs) and start DSH again. To go without it: ${REMOVE}.`,
  otherPlatform: (builtFor, here) =>
    `This dsh-guard package is for ${builtFor}, and this machine is ${here}. Add the ${here} package instead, or install from git to build one. To go without it: ${REMOVE}.`,
  cannotLoad: (cause) =>
    `dsh-guard cannot be loaded (${cause}). Add the package again, or install from git to build one for this machine. To go without it: ${REMOVE}.`,
  fault: (cause) => `dsh-guard could not judge this call (${cause}), so it runs only if a person approves it.`,
  remoteDisk: () =>
    "DSH's tools run on another machine here, and dsh-guard sees only this one's disk. Its rules hold, but it cannot tell which files a command would lose, nor keep copies of them.",
};

/** @type {Messages} */
const zh = {
  notBuilt: (root) =>
    `dsh-guard 尚未构建。请在 ${root} 中运行 \`npm run build\`（需要 Rust：https://rustup.rs），然后重新启动 DSH。如需停用：${REMOVE}。`,
  otherPlatform: (builtFor, here) =>
    `此 dsh-guard 安装包适用于 ${builtFor}，而本机是 ${here}。请改装 ${here} 安装包，或从 git 安装以自行构建。如需停用：${REMOVE}。`,
  cannotLoad: (cause) =>
    `无法加载 dsh-guard（${cause}）。请重新安装，或从 git 安装以便为本机构建。如需停用：${REMOVE}。`,
  fault: (cause) => `dsh-guard 无法判定此调用（${cause}），只有经人批准后才会执行。`,
  remoteDisk: () =>
    'DSH 的工具在另一台机器上运行，而 dsh-guard 只能看到本机磁盘。规则仍然有效，但它无法判断命令会丢失哪些文件，也无法保留副本。',
};

const locale = ['DSH_GUARD_LANG', 'JEV_GUARD_LANG', 'LC_ALL', 'LC_MESSAGES', 'LANG']
  .map((name) => process.env[name] ?? '')
  .find((tag) => /^(en|zh)/i.test(tag));

export const say = /^zh/i.test(locale ?? '') ? zh : en;
