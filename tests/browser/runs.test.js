import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';

import { Lab, PHONE, assertFitsItsWidth, shows } from './lab.js';

const lab = await Lab.start();
after(() => lab.stop());

const run = (...words) => lab.command('run', ...words);
const names = (page) => page.locator('#runs tr:visible td:nth-child(2) a').allTextContents();

test('an empty lab leads to a first experiment', async () => {
  const page = await lab.open('/');
  await page.getByRole('link', { name: 'Open the flip study' }).click();
  await shows(page, '#verdict', 'Ready: 72 fits');
});

test('the history sorts, filters, and compares the runs that are ticked', async () => {
  const small = (games) =>
    run('winning-moves', '--set', `games.count=${games}`, '--models', 'tree');
  const [first, stones, last] = [small(300), run('stones-ga'), small(400)].map(({ report }) =>
    basename(report),
  );

  const page = await lab.open('/');
  assert.deepEqual(await names(page), [last, stones, first]);
  await shows(page, '#runs tr:first-child', 'games.count 300 → 400');
  await page.getByLabel('Order').selectOption('Best first');
  assert.equal((await names(page))[0], stones);

  await page.getByLabel('Filter').fill('GUESS tree');
  assert.deepEqual((await names(page)).sort(), [first, last].sort());
  for (const name of [first, last]) await page.getByLabel(`Compare ${name}`).check();
  await page.getByRole('button', { name: 'Compare 2' }).click();
  await shows(page, 'table', /games\.count(300400|400300)/);
});

test('a mistake of a renamed report opens on the board, judged by its model', async () => {
  const results = run('winning-moves', '--set', 'games.count=2000', '--models', 'logistic');
  const [mistake] = results.results[1].mistakes;
  renameSync(join(lab.dir, results.report), join(lab.dir, 'reports/handed in'));

  const page = await lab.open('/');
  await page.getByRole('link', { name: 'handed in' }).click();
  await page.getByRole('link', { name: 'Mistake 1' }).click();
  await shows(page, '#analysis', `It likes ${mistake.predicted} best`);
  await shows(page, '#analysis h3', `Why ${mistake.predicted} and not`);
  assert.equal(await page.locator('#transcript').textContent(), mistake.moves);
});

test("users' text stays text, and every page fits a phone", async () => {
  const attack = '<img src=x onerror=alert(1)>';
  const config = `name = "${attack}"\nabout = "${attack}"\ngames.count = 200
    rows.features = ["turn"]\nmodels."${attack}".kind = "tree"
    [variants."${attack}"]\n[variants.b]`;
  writeFileSync(join(lab.dir, 'c.toml'), config);
  const { report } = run('c.toml');
  const name = basename(report);

  const paths = ['/', `/run?run=${name}`, `/compare?run=${name}&run=${name}`];
  for (const path of [...paths, `/experiment?run=${name}`, `/run?run=${attack}`, '/board']) {
    const page = await lab.open(path, PHONE);
    await page.waitForLoadState('networkidle');
    assert.equal(await page.locator('main img').count(), 0, path);
    if (paths.includes(path)) await shows(page, 'main', attack);
    await assertFitsItsWidth(page);
  }

  const page = await lab.open(paths[1]);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'results.csv' }).click();
  const [got, stored] = [await (await download).path(), join(lab.dir, report, 'results.csv')];
  assert.deepEqual(readFileSync(got), readFileSync(stored));
});
