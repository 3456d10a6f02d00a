import assert from 'node:assert/strict';
import { after, afterEach, test } from 'node:test';

import { Lab, places, shows } from './lab.js';

const lab = await Lab.start();
after(() => lab.stop());
afterEach(() => lab.closePages());

const SMALL = 'games.count = 200\nmodels.tree = {}\nrows.features = ["turn"]\n';
const ENDLESS = 'games = { count = 100000, black = "search:6" }\n';

const config = (page) => page.getByLabel('Config');
const button = (page, name) => page.getByRole('button', { name, exact: true });

async function ready(opening) {
  const page = await opening;
  await shows(page, '#verdict', 'Ready');
  return page;
}

async function startFrom(page, name) {
  await button(page, 'Start from…').click();
  await page.getByRole('link', { name, exact: true }).click();
  await page.waitForFunction((own) => document.getElementById('name').value === own, name);
}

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
  await button(page, 'own_mobility').click();
  await shows(page, '#added', 'Added own_mobility.');
  assert.equal(await text.inputValue(), SMALL.replace('turn', 'own_mobility'));
  await shows(page, '#verdict', 'Ready: 2 fits.');

  await page.keyboard.press('Control+Enter');
  await page.getByRole('link', { name: 'Open the report' }).click();
  await shows(page, 'h1', 'my-idea');
  await page.getByRole('link', { name: 'Edit and run again' }).click();
  await shows(page, '#verdict', 'Ready: 2 fits, of which 2 cached.');
  await page.getByLabel('Name', { exact: true }).fill('renamed');
  await page.getByRole('button', { name: 'Run', exact: true }).dblclick();
  await page.locator('#job a[href*="run=renamed-"]').waitFor();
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

test('quick clicks all land, each once, in the chosen variant, and can be undone', async () => {
  const page = await ready(lab.open('/experiment'));
  const starter = await config(page).inputValue();
  await page.getByLabel('Find a feature').fill(' ');
  for (const name of ['logistic', 'top3']) {
    await button(page, name).click();
    await shows(page, '#added', `${name} is already there.`);
  }
  assert.equal(await config(page).inputValue(), starter);

  await button(page, 'knn').dblclick();
  await shows(page, '#added', 'knn is already there.');
  await shows(page, '#verdict', 'Ready: 8 fits');
  const withKnn = await config(page).inputValue();
  assert.equal(withKnn, starter.replace('\n\n[play]', '\nknn = {}\n\n[play]'));

  await page.getByLabel('A click adds it to').selectOption('mobility');
  await button(page, 'parity').scrollIntoViewIfNeeded();
  const before = await places(page, '#topics button');
  await button(page, 'parity').click();
  await shows(page, '#added', 'Added parity to the variant mobility.');
  assert.deepEqual(await places(page, '#topics button'), before);
  assert.equal(
    await config(page).inputValue(),
    withKnn.replace('"freedom"]', '"freedom", "parity"]'),
  );

  await config(page).press('Control+z');
  assert.equal(await config(page).inputValue(), withKnn);
});

test('a text outlasts its tab, whatever a second tab does', async () => {
  const first = await ready(lab.open('/experiment'));
  const profile = first.context();
  const second = await ready(lab.openIn(profile, '/experiment'));
  await config(first).fill(SMALL);
  await first.close();
  await second.reload();
  await ready(second);

  const third = await ready(lab.openIn(profile, '/experiment'));
  assert.equal(await config(third).inputValue(), SMALL);

  // Two tabs now change the same draft.
  const fourth = await ready(lab.openIn(profile, '/experiment'));
  await config(third).fill(`${SMALL}seed = 3`);
  await config(fourth).fill(`${SMALL}seed = 4`);
  // A fifth opens what the fourth has typed.
  await config(await ready(lab.openIn(profile, '/experiment'))).fill('seed = 5');
  for (const [page, seed] of [
    [third, 3],
    [fourth, 4],
  ]) {
    await page.reload();
    assert.equal(await config(await ready(page)).inputValue(), `${SMALL}seed = ${seed}`);
  }
});

test('every edited text is kept until it is deleted, also one of release 0.2', async () => {
  const page = await ready(lab.open('/experiment'));
  const old = JSON.stringify({ name: 'old', text: `${SMALL}seed = 2`, isEdited: true });
  await page.evaluate((draft) => localStorage.setItem('earlier', draft), old);
  await config(page).fill(SMALL);
  await startFrom(page, 'stones-ga');
  await config(page).press('Space');
  await startFrom(page, 'who-wins');

  for (const [name, text] of [
    ['my-idea', SMALL],
    ['old', `${SMALL}seed = 2`],
  ]) {
    await startFrom(page, name);
    assert.equal(await config(page).inputValue(), text);
  }
  await page.goBack();
  assert.equal(await config(await ready(page)).inputValue(), SMALL);

  await button(page, 'Start from…').click();
  const drafts = page.locator('#drafts a');
  for (const [answer, left] of [
    ['dismiss', ['stones-ga', 'my-idea', 'old']],
    ['accept', ['my-idea', 'old']],
  ]) {
    page.once('dialog', (dialog) => dialog[answer]());
    await button(page, 'Delete').first().click();
    assert.deepEqual(await drafts.allTextContents(), left);
  }
});

test('an error goes when its cause goes', async () => {
  const page = await ready(lab.open('/experiment'));
  await config(page).fill("games.files = ['own.txt']\nrows.label = 'move'\nsplit.test = 0");
  await shows(page, '#verdict', 'own.txt');
  lab.write('own.txt', 'f5f5');
  await shows(page, '#verdict', 'Ready');

  await button(page, 'Run').click();
  await shows(page, '#job', 'failed');
  assert.equal(await page.locator('#verdict').textContent(), '');
  lab.write('own.txt', 'f5d6c3');
  await shows(page, '#verdict', 'Ready');
  assert.equal(await page.locator('#job').textContent(), '');

  await config(page).fill(`${SMALL}rows.where = "turn > 99"`);
  await button(page, 'Run').click();
  await shows(page, '#job', 'leaves no rows');
  await config(page).fill(SMALL);
  await shows(page, '#verdict', 'Ready');
  assert.equal(await page.locator('#job').textContent(), '');
});

test('a run that another tab began is no error, and is listed once it has ended', async () => {
  const [page, other] = [
    await ready(lab.open('/experiment')),
    await ready(lab.open('/experiment')),
  ];
  await config(other).fill(ENDLESS);
  await button(other, 'Run').click();
  await other.locator('#progress').waitFor();
  await config(page).press('Control+Enter');
  await button(page, 'Cancel').click();
  await shows(page, '#outcome', 'was cancelled');
  assert.ok(await page.locator('#alert').isHidden());

  await page.getByLabel('Name', { exact: true }).fill('newest');
  await button(page, 'Run').click();
  await page.getByRole('link', { name: 'Open the report' }).waitFor();
  await button(page, 'Start from…').click();
  await shows(page, '#past-runs li:first-child', 'newest-');
});

test('a restart of the server is noticed, and says which job it has stopped', async () => {
  const page = await ready(lab.open('/experiment?from=stones-ga'));
  await config(page).fill(ENDLESS);
  await button(page, 'Run').click();
  await page.locator('#progress').waitFor();

  await lab.stopServer();
  await shows(page, '#alert', 'does not answer');
  await config(page).fill('games.count = [');
  await shows(page, '#verdict', 'Not checked');

  await lab.startServer();
  await shows(page, '#alert', 'was restarted, which stopped stones-ga');
  await shows(page, '#verdict', 'close the bracket');
  assert.ok(await button(page, 'Cancel').isDisabled());
  assert.ok(await page.locator('#progress').isHidden());

  await config(page).fill(SMALL);
  await button(page, 'Run').click();
  await page.getByRole('link', { name: 'Open the report' }).waitFor();
  assert.ok(await page.locator('#alert').isHidden());
});

test('the line that is being typed stays in sight while a job is shown', async () => {
  const page = await ready(lab.open('/experiment', { viewport: { width: 1280, height: 800 } }));
  await button(page, 'Run').click();
  await page.getByRole('link', { name: 'Open the report' }).waitFor();

  await config(page).press('Control+End');
  await page.keyboard.type(`${'\n'.repeat(20)}oops`);
  await shows(page, '#verdict', 'is missing');
  const [line, editor] = await Promise.all(
    ['#fault', '#editor'].map((id) => page.locator(id).boundingBox()),
  );
  assert.ok(
    line.y > editor.y && line.y + line.height <= Math.min(editor.y + editor.height, 800) + 2,
  );
});
