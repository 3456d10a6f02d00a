import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { Lab, shows } from './lab.js';

const lab = await Lab.start();
after(() => lab.stop());

const SMALL = 'games.count = 200\nmodels.tree = {}\nrows.features = ["turn"]\n';
const ENDLESS = 'games = { count = 100000, black = "search:6" }\n';

test('errors show at their line, features are at hand, and a run leads to its report', async () => {
  const page = await lab.open('/experiment');
  await shows(page, '#verdict', 'Ready');
  const text = page.getByLabel('Config');
  await text.fill(SMALL.replace('turn', 'own_disks'));
  await shows(page, '#verdict', 'did you mean own_discs');

  const [mark, field] = [await page.locator('#fault').boundingBox(), await text.boundingBox()];
  assert.equal(Math.floor((mark.y - field.y) / mark.height), 2, 'the lines above the mark');
  await page.getByRole('button', { name: 'Line 3' }).click();
  for (let letter = 0; letter < '"own_disks"'.length; letter++) await page.keyboard.press('Delete');
  await page.getByLabel('Find a feature').fill('own_mobility');
  await page.getByRole('button', { name: 'own_mobility', exact: true }).click();
  assert.equal(await text.inputValue(), SMALL.replace('turn', 'own_mobility'));
  await shows(page, '#verdict', 'Ready: 2 fits.');

  await page.keyboard.press('Control+Enter');
  await page.getByRole('link', { name: 'Open the report' }).click();
  await shows(page, 'h1', 'my-idea');
  await page.getByRole('link', { name: 'Edit and run again' }).click();
  await shows(page, '#verdict', 'Ready: 2 fits, of which 2 cached.');
  await page.getByLabel('Name').fill('renamed');
  await page.getByRole('button', { name: 'Run', exact: true }).dblclick();
  await page.locator('#outcome a[href*="run=renamed-"]').waitFor();
  assert.ok(await page.locator('#alert').isHidden());
});

test('a reload loses neither the text nor the job, which can then be cancelled', async () => {
  const page = await lab.open('/experiment?from=stones-ga');
  await shows(page, '#verdict', 'Ready');
  await page.getByLabel('Config').fill(ENDLESS);
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await shows(page, '#outcome', /stones-ga: .* \([1-9]\d* s\)/);

  await page.reload();
  await page.locator('#progress').waitFor();
  assert.equal(await page.getByLabel('Config').inputValue(), ENDLESS);
  await page.close();

  const other = await lab.open('/experiment');
  await other.getByRole('button', { name: 'Cancel' }).click();
  await shows(other, '#outcome', 'was cancelled');
});

test('a failed job is told of, and a text that was replaced can be had back', async () => {
  const page = await lab.open('/experiment');
  await shows(page, '#verdict', 'Ready');
  const empty = `${SMALL}rows.where = "turn > 99"\n`;
  await page.getByLabel('Config').fill(empty);
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await shows(page, '#job', 'leaves no rows');

  for (const bundled of ['stones-ga', 'who-wins']) {
    await page.getByLabel('Start from').selectOption(bundled);
    await page.waitForFunction((name) => document.getElementById('name').value === name, bundled);
  }
  const loaded = await page.getByLabel('Config').inputValue();
  await page.getByLabel('Config').press('Control+z');
  assert.equal(await page.getByLabel('Config').inputValue(), loaded);

  await page.getByRole('button', { name: 'Back to my earlier text' }).click();
  assert.equal(await page.getByLabel('Config').inputValue(), empty);
});

test('a click on a feature, a model or a player leaves a config that runs', async () => {
  const page = await lab.open('/experiment');
  await shows(page, '#verdict', 'Ready: 6 fits');
  for (const name of ['parity', 'knn', 'random']) {
    await page.getByLabel('Find a feature').fill(name);
    await page.getByRole('button', { name, exact: true }).click();
  }
  await shows(page, '#verdict', 'Ready: 8 fits');
  assert.match(await page.getByLabel('Config').inputValue(), /"top3", "random"[^]*, "parity"\]/);
});
