// Plays a short scripted session through real DSH, in a throw-away workspace, and prints each call with its verdict.

import { styleText } from 'node:util';
import { bash, Sandbox } from '../tests/dsh/support/sandbox.js';

/** @type {(format: 'bold' | 'dim' | 'green' | 'red', text: string) => string} */
const paint = (format, text) => (process.stdout.isTTY && !process.env.NO_COLOR ? styleText(format, text) : text);

const box = new Sandbox();
try {
  box.write('.gitignore', 'node_modules/\n');
  box.write('package.json', '{}\n');
  box.write('src/app.js', "console.log('hello');\n");
  box.write('src/old.js', '// No longer used.\n');
  box.commitAll();
  box.write('node_modules/left-pad/index.js', '// Installed.\n');
  box.write('src/app.js', "console.log('an afternoon of work');\n");
  box.write('drafts/idea.md', 'An idea that is in no commit.\n');

  console.log('A repository with an edited src/app.js and an untracked drafts/idea.md. The agent runs:');
  const { steps } = await box.play([
    bash('ls'),
    bash('rm -rf node_modules src/old.js'),
    bash('rm -rf drafts'),
    bash('git reset --hard'),
    bash('git push --force'),
    { tool: 'threat_status' },
  ]);
  for (const { tool, args, result = '' } of steps) {
    const verdict = result.startsWith('Error:') ? paint('red', 'refused') : paint('green', 'ran');
    console.log(`\n${paint('bold', args?.command ? `$ ${args.command}` : `${tool}`)}  ${verdict}`);
    console.log(paint('dim', result.trim().replace(/^/gm, '    ')));
  }
  console.log(`\ndrafts/idea.md still says: ${box.read('drafts/idea.md').trim()}`);
} finally {
  box.remove();
}
