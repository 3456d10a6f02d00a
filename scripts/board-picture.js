// Renews the README's picture of the board. After a release build and `npm ci`:
// node scripts/board-picture.js

import { Lab, shows } from '../tests/browser/lab.js';

const GAME =
  'e6f4d3c2d2c4b3f6e3c1c3a3g3f7c5g4e7e8d1e1b4d6e2f3f1h3b1f2c6c7b5a6d7c8g1b2a1g2a2a4f5g5a5h6';

const lab = await Lab.start();
const features = ['own_mobility', 'opp_mobility', 'own_frontier', 'own_corners', 'own_stable'];
const setting = `rows.features=${JSON.stringify(features.map((name) => `${name}_after`))}`;
const { results } = lab.command('run', 'who-wins', '--only', 'mobility', '--set', setting);
const query = new URLSearchParams({ moves: GAME, at: '26', model: results[1].model_file });

const page = await lab.open(`/board?${query}`, { viewport: { width: 1120, height: 934 } });
await shows(page, '#analysis', 'Why');
await page.locator('#worst button').first().waitFor();
await page.screenshot({ path: 'docs/board.png' });
await lab.stop();
