// Renews the README's picture of the board. After a release build and `npm ci`:
// node scripts/board-picture.js

import { Lab, shows } from '../tests/browser/lab.js';

const GAME = 'f5d6c3d3c4f4c5b3c2e6c6b4b5d2e3a6c1b6f3f6g4g3g5h4h3e2f2h6';

const lab = await Lab.start();
const { results } = lab.command('run', 'who-wins', '--only', 'all', '--models', 'logistic');
const query = new URLSearchParams({ moves: GAME, at: '22', model: results[1].model_file });

const page = await lab.open(`/board?${query}`, { viewport: { width: 1120, height: 900 } });
await shows(page, '#opinion', 'Why');
await page.waitForLoadState('networkidle');
await page.screenshot({ path: 'docs/board.png' });
await lab.stop();
