import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Lab, PHONE, assertFitsItsWidth, shows } from './lab.js';

const lab = await Lab.start('--allow-exec');
after(() => lab.stop());

/** The shortest game there is: Black takes all 13 discs. */
const WIPEOUT = 'e6f4e3f6g5d6e7f5c5';
/** After these moves Black has none. */
const PASS = 'd3c3b3b2f5a3a1c1';

const transcript = (page) => page.locator('#transcript').textContent();
const square = (page, name) => page.locator(`#board button[value="${name}"]`);
const legal = (page) =>
  page.locator('#board .legal').evaluateAll((all) => all.map((own) => own.value));

async function open(path, options) {
  const page = await lab.open(path, options);
  await shows(page, '#status', /./);
  return page;
}

/** Plays the first legal move until the game is over, and returns the verdict. */
async function playOut(page) {
  for (;;) {
    await shows(page, '#status', /Your move|win|lose|draw/);
    const [before, status] = [await transcript(page), await page.locator('#status').textContent()];
    if (!status.includes('Your move')) return status;
    await page.locator('#board .legal').first().click();
    await page
      .locator('#transcript')
      .filter({ hasNotText: RegExp(`^${before}$`) })
      .waitFor();
  }
}

test('a move is answered, survives a reload, and can be taken back', async () => {
  const page = await open('/board');
  assert.deepEqual(await legal(page), ['d3', 'c4', 'f5', 'e6']);
  await square(page, 'f5').click();
  await shows(page, '#transcript', /^f5(d6|f6|f4)$/);

  await page.reload();
  await shows(page, '#status', 'Your move');
  await page.getByRole('button', { name: 'Undo' }).click();
  await shows(page, '#tally', 'Black 2, White 2');

  await page.getByLabel('You play').selectOption('White');
  await shows(page, '#transcript', /^(d3|c4|f5|e6)$/);
});

test('the keyboard alone plays and steps, and a pass is announced', async () => {
  const page = await open(`/board?moves=${PASS.slice(0, -2)}`);
  await square(page, 'a1').focus();
  for (const key of ['ArrowRight', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
  await shows(page, '#status', 'Black has no move and passes. White to move.');

  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowLeft');
  await shows(page, '#tally', 'after move 7 of 8');
  await shows(await open(page.url().slice(lab.url.length)), '#tally', 'after move 7 of 8');
});

test('perfect play wins the small games, on a phone', async () => {
  const page = await open('/board', PHONE);
  await page.getByRole('combobox', { name: 'Game', exact: true }).selectOption('Tic-tac-toe');
  await page.locator('#board.tictactoe').waitFor();
  assert.equal(await playOut(page), 'You lose.');

  // Whoever is to take from 21 stones, three at most, loses.
  await page.getByRole('combobox', { name: 'Game', exact: true }).selectOption('Stones');
  await shows(page, '#tally', '21 left');
  assert.equal(await playOut(page), 'You lose.');
  await assertFitsItsWidth(page);
});

test('a book gets each finished game once, in a file that the terminal reads', async () => {
  const page = await open('/board');
  await page.getByRole('combobox', { name: 'Opponent', exact: true }).selectOption('random');
  await page.getByLabel('It learns from these games').check();
  await playOut(page);
  await shows(page, '#notice', 'This is game 1 in book-othello.txt.');
  await page.reload();
  await shows(page, '#status', /win|lose|draw/);

  const book = readFileSync(join(lab.dir, 'book-othello.txt'), 'utf8');
  assert.ok(book.startsWith(await transcript(page)));
  assert.equal(lab.command('inspect', 'book-othello.txt').games, 1);
});

test('a pasted game has the worst moves that `analyse` finds, and a graph', async () => {
  const page = await open('/board');
  await page.getByLabel('A game or a position').fill(WIPEOUT.toUpperCase());
  await page.getByRole('button', { name: 'Open it' }).click();
  await shows(page, '#status', 'Black wins.');
  await page.waitForFunction(() => document.getElementById('curve').points.length === 9);

  const { positions, worst } = lab.command('analyse', WIPEOUT);
  const listed = await page.locator('#worst button').allTextContents();
  const numbers = listed.map((text) => parseInt(text));
  assert.deepEqual(
    numbers,
    worst.map((at) => positions[at].turn + 1),
  );

  await page.locator('#worst button').first().click();
  await shows(page, '#analysis', `${positions[worst[0]].played} was played`);
});

test('a file of games is chosen from, and bad input is told of on the page', async () => {
  const page = await open('/board');
  const buffer = Buffer.from(`\ufeff${WIPEOUT}\r\n${PASS}\r\n`, 'utf16le');
  await page.locator('#file').setInputFiles({ name: 'games.txt', mimeType: 'text/plain', buffer });
  await page.getByLabel('The games of the file').selectOption('Game 2');
  await shows(page, '#transcript', PASS);

  await page.getByLabel('A game or a position').fill('f5d6f5');
  await page.getByRole('button', { name: 'Open it' }).click();
  await shows(page, '#alert', 'f5');
  await shows(await open('/board?moves=f5f5'), '#alert', 'move 2, f5, is illegal for White');
});

test('a link starts no program, even where programs are allowed', async () => {
  const program = encodeURIComponent('gtp:touch started');
  const page = await open(`/board?moves=f5&model=${program}&opponent=${program}&judge=${program}`);
  await shows(page, '#analysis', 'It likes');
  assert.ok(!existsSync(join(lab.dir, 'started')));

  await page.getByRole('combobox', { name: 'Judge', exact: true }).selectOption('Another…');
  await page.getByLabel("The judge's name").fill('gtp:touch started');
  await page.keyboard.press('Enter');
  await page.locator('#analysis .below').waitFor();
  assert.ok(existsSync(join(lab.dir, 'started')), 'a person who types it does start it');
});

test('a reply that comes while someone looks back leaves them where they are', async () => {
  const page = await open('/board');
  const request = new Promise((resolve) => page.route('**/api/reply', resolve));
  await square(page, 'f5').click();
  const held = await request;

  await page.getByRole('button', { name: 'One move back' }).click();
  await held.continue();
  await shows(page, '#transcript', /^f5..$/);
  assert.match(await page.locator('#tally').textContent(), /at the start/);
});
