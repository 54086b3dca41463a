// Lints and type-checks the JavaScript. With --write it also formats it.

import { join } from 'node:path';
import { npmTools, run } from './run.js';

const tools = npmTools('lint', ['@biomejs/biome@2.6.12', 'typescript@7.1.2', '@types/node@24.19.3']);
run(process.execPath, [
  join(tools, '@biomejs/biome/bin/biome'),
  'check',
  '--error-on-warnings',
  ...process.argv.slice(2),
]);
run(process.execPath, [join(tools, 'typescript/bin/tsc')]);
