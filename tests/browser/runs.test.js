import assert from 'node:assert/strict';
import { cpSync, readFileSync, readdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, afterEach, test } from 'node:test';

import { Lab, PHONE, assertFitsItsWidth, saved, shows } from './lab.js';

const lab = await Lab.start();
after(() => lab.stop());
afterEach(() => lab.closePages());

const run = (...words) => lab.command('run', ...words);
const names = (page) => page.locator('#runs tr:visible td:nth-child(2) a').allTextContents();

test('an empty lab leads to a first experiment', async () => {
  const page = await lab.open('/');
  await page.getByRole('link', { name: 'Open the flip study' }).click();
  await shows(page, '#verdict', 'Ready: 72 fits');
});

test('the history keeps its order, filter and ticks through Back and a reload', async () => {
  const small = (games) =>
    run('winning-moves', '--set', `games.count=${games}`, '--models', 'tree');
  const [first, stones, last] = [small(300), run('stones-ga'), small(400)].map(({ report }) =>
    basename(report),
  );

  const page = await lab.open('/');
  assert.deepEqual(await names(page), [last, stones, first]);
  await shows(page, '#runs tr:first-child', 'games.count 300 → 400');
  await page.getByLabel('Order').selectOption('Best first');
  const sorted = await names(page);
  assert.equal(sorted[0], stones);

  await page.getByLabel('Filter').fill('GUESS tree');
  for (const name of [last, first]) await page.getByLabel(`Compare ${name}`).check();
  await page.getByRole('button', { name: 'Compare 2' }).click();
  await shows(page, 'table', /games\.count300400/);
  await shows(page, 'table', /tree[-+]\.\d+.* to .*(chance|above|below)/);

  for (const comeBack of [() => page.goBack(), () => page.reload()]) {
    await comeBack();
    await page.getByRole('button', { name: 'Compare 2' }).waitFor();
    assert.deepEqual(await names(page), sorted.slice(1));
    const ticked = await page.locator('#runs tr:has(:checked) td:nth-child(2) a').allTextContents();
    assert.deepEqual(ticked, sorted.slice(1));
  }
});

test('a new run is listed without a reload, but not from under the pointer', async () => {
  const page = await lab.open('/');
  const first = basename(run('stones-ga', '--seed', '2').report);
  await shows(page, '#runs tr:first-child', first);

  await page.locator('#runs tr').first().hover();
  const second = basename(run('stones-ga', '--seed', '3').report);
  await page.getByRole('button', { name: 'Show the new runs' }).waitFor();
  assert.equal((await names(page))[0], first);
  await page.mouse.move(0, 0);
  await shows(page, '#runs tr:first-child', second);
});

test('a mistake of a renamed report opens on the board, judged by its model', async () => {
  const results = run('winning-moves', '--set', 'games.count=2000', '--models', 'logistic');
  const [mistake] = results.results[1].mistakes;
  renameSync(join(lab.dir, results.report), join(lab.dir, 'reports/handed in'));

  const page = await lab.open('/');
  await page.getByRole('link', { name: 'handed in' }).click();
  const figure = page.getByRole('link', { name: 'Mistake 1' });
  const circles = figure.locator('circle');
  const colours = await circles.evaluateAll((all) => all.map((own) => getComputedStyle(own).fill));
  await figure.click();
  await shows(page, '#analysis', `It likes ${mistake.predicted} best`);
  await shows(page, '#analysis h3', `Why ${mistake.predicted} and not ${mistake.truth}`);
  assert.equal(await page.locator('#transcript').textContent(), mistake.moves);

  const marks = await page
    .locator('#board :is(.truth, .answer)')
    .evaluateAll((all) =>
      all.map((own) => [own.value, getComputedStyle(own.lastChild).backgroundColor]),
    );
  assert.deepEqual(Object.fromEntries(marks), {
    [mistake.truth]: colours[0],
    [mistake.predicted]: colours[1],
  });
});

test('a mistake says whose values are shown, and Back finds the report as it was', async () => {
  const { report } = run('who-wins', '--set', 'games.count=1000', '--models', 'logistic');
  const page = await lab.open(`/run?run=${basename(report)}`);
  const section = page.locator('details', { hasText: 'Inside corners' });
  await section.locator('summary').click();
  const figure = section.getByRole('link', { name: 'Mistake 2' });
  const answers = (await figure.locator('text').allTextContents()).slice(-2);
  await figure.click();

  await shows(page, '#mistake', "those of engine:6, and not this model's");
  await page.keyboard.press('ArrowLeft');
  await page.reload();
  await shows(page, '#truth', /Truth: (win|loss)/);
  assert.deepEqual(await page.locator('#truth, #answer').allTextContents(), answers);

  await page.goBack();
  await figure.waitFor();
  assert.ok(await figure.evaluate((own) => own.getBoundingClientRect().top < innerHeight));
});

test('a report names its run, has a ceiling and ratings, and saves all it shows', async () => {
  const { report } = run('winning-moves', '--set', 'play.rating=true');
  const name = basename(report);
  const page = await lab.open(`/run?run=${name}`);
  await shows(page, 'header', name);
  assert.equal(await page.title(), `${name} · fliplab`);
  await shows(page, 'svg', 'Shaded: ceiling');
  assert.doesNotMatch(await page.locator('main').textContent(), /fliplab (run|serve|analyse)/);
  assert.equal(
    await page.locator('.save').count(),
    await page.locator('figure, details > .scroll').count(),
  );

  const link = (title) => page.getByRole('link', { name: title, exact: true });
  const figure = await saved(page, link('Save Elo in winning-moves as SVG'));
  assert.match(figure.name, RegExp(`^${name}-\\d+-elo-in-winning-moves.svg$`));
  const [file] = readdirSync(join(lab.dir, report, 'figures')).filter((own) => own.includes('elo'));
  assert.equal(figure.text, readFileSync(join(lab.dir, report, 'figures', file), 'utf8'));

  const [table, stored] = [
    await saved(page, link('Save Results as LaTeX')),
    await saved(page, link('table.tex')),
  ];
  assert.deepEqual([stored.name, table.text], [`${name}-table.tex`, stored.text]);
  assert.match((await saved(page, link('Save Results as CSV'))).text, /\n1,logistic,\.3\d\d,/);
});

test('Confirm gives what the command gives, and keeps it through a reload', async () => {
  const { report } = run('winning-moves', '--set', 'games.count=3000');
  const page = await lab.open(`/run?run=${basename(report)}`);
  await page.getByRole('button', { name: 'Confirm' }).click();

  const { games, results } = lab.command('confirm', report);
  const row = RegExp(`logistic▲?\\${results[1].test.toFixed(3).slice(1)}`);
  for (const act of [() => {}, () => page.reload()]) {
    await act();
    await shows(page, '#confirmation', `On ${games.toLocaleString('en')} fresh games`);
    await shows(page, '#confirmation tr', row);
  }
});

test("users' text stays text, and every page fits a phone", async () => {
  const attack = '<img src=x onerror=alert(1)>';
  const config = `name = "${attack}"\nabout = "${attack}"\ngames.count = 200
    rows.features = ["turn"]\nmodels."${attack}".kind = "tree"
    [variants."${attack}"]\n[variants.b]`;
  lab.write('c.toml', config);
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
});

test('a failed fit is marked, and on a phone 20 runs can be ticked and compared', async () => {
  lab.write('f.toml', "games.count = 50\nrows.features = ['turn']\nmodels.knn.k = 100000");
  assert.throws(() => run('f.toml'));
  const [failed] = readdirSync(join(lab.dir, 'reports')).filter((name) => name.startsWith('f-'));
  for (let copy = 0; copy < 20; copy++)
    cpSync(join(lab.dir, 'reports', failed), join(lab.dir, `reports/copy-${copy}`), {
      recursive: true,
    });

  const page = await lab.open('/?filter=failed', PHONE);
  await shows(page, '#runs tr:visible', '1 fit failed');
  const boxes = await page.locator('#runs input:visible').all();
  for (const box of boxes.slice(0, 20)) await box.check();
  assert.ok(await boxes[20].isDisabled());
  assert.ok((await boxes[20].boundingBox()).width >= 24);
  await shows(page, '#ticks', 'the limit of 20 runs');

  const compare = page.getByRole('button', { name: 'Compare 20' });
  assert.ok((await compare.boundingBox()).y >= 0 && (await page.evaluate(() => scrollY)) > 0);
  await compare.click();
  await shows(page, 'h1', '20 runs side by side');
  await assertFitsItsWidth(page);
  const table = await saved(page, page.getByRole('link', { name: 'CSV', exact: true }));
  assert.equal(table.text.trim().split('\n').length, 1 + 20);
});
