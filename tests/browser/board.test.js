import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, test } from 'node:test';

import { Lab, PHONE, assertFitsItsWidth, places, saved, shows } from './lab.js';

const lab = await Lab.start('--allow-exec');
after(() => lab.stop());
afterEach(() => lab.closePages());

/** The shortest game there is: Black takes all 13 discs. */
const WIPEOUT = 'e6f4e3f6g5d6e7f5c5';
/** After these moves Black has none. */
const PASS = 'd3c3b3b2f5a3a1c1';

const transcript = (page) => page.locator('#transcript').textContent();
const square = (page, name) => page.locator(`#board button[value="${name}"]`);
const legal = (page) =>
  page.locator('#board .legal').evaluateAll((all) => all.map((own) => own.value));

const list = (page, name) => page.getByRole('combobox', { name, exact: true });
const button = (page, name) => page.getByRole('button', { name, exact: true });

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
  // A move is drawn at once, and enters the address when the server has answered.
  await page.waitForURL(/at=7/);
  await shows(await open(page.url().slice(lab.url.length)), '#tally', 'after move 7 of 8');
});

test('perfect play wins the small games, on a phone', async () => {
  const page = await open('/board', PHONE);
  await list(page, 'Game').selectOption('Tic-tac-toe');
  await page.locator('#board.tictactoe').waitFor();
  assert.equal(await playOut(page), 'You lose.');

  // Whoever is to take from 21 stones, three at most, loses.
  await list(page, 'Game').selectOption('Stones');
  await shows(page, '#tally', '21 left');
  assert.equal(await playOut(page), 'You lose.');
  await assertFitsItsWidth(page);
});

test('a book gets each finished game once, in a file that the terminal reads', async () => {
  const page = await open('/board');
  await list(page, 'Opponent').selectOption('random');
  await page.getByLabel('It learns from these games').check();
  await playOut(page);
  await shows(page, '#notice', 'This is game 1 in book-othello.txt.');
  await page.reload();
  await shows(page, '#status', /win|lose|draw/);

  // The opponent is made to answer as it did, so that the game is the same once more.
  const [whole, book] = [
    await transcript(page),
    readFileSync(join(lab.dir, 'book-othello.txt'), 'utf8'),
  ];
  await page.route('**/api/reply', (route) =>
    route.fulfill({ json: whole.substr(route.request().postDataJSON().moves.length, 2) }),
  );
  await page.keyboard.press('U');
  await shows(page, '#status', 'Your move');
  await square(page, whole.substr((await transcript(page)).length, 2)).click();
  await shows(page, '#notice', 'This game is in book-othello.txt already.');

  assert.ok(book.startsWith(whole));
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
  assert.match((await saved(page, button(page, 'Save as SVG'))).text, /^<svg[^]*value for Black/);
});

test('the list of a file follows Back and a reload, and goes with a new game', async () => {
  const page = await open('/board');
  const buffer = Buffer.from(`\ufeff${WIPEOUT}\r\n${PASS}\r\nf5d6\r\n`, 'utf16le');
  await page.locator('#file').setInputFiles({ name: 'games.txt', mimeType: 'text/plain', buffer });
  const games = page.getByLabel('The games of the file');
  for (const [title, moves] of [
    ['Game 2', PASS],
    ['Game 3', /^f5d6$/],
  ]) {
    await games.selectOption(title);
    await shows(page, '#transcript', moves);
  }

  await page.reload();
  await shows(page, '#transcript', /^f5d6$/);
  await page.goBack();
  await shows(page, '#transcript', PASS);
  assert.equal(await games.locator(':checked').textContent(), 'Game 2');

  await button(page, 'New game').click();
  await games.waitFor({ state: 'hidden' });
  await shows(page, '#status', 'Your move.');
});

test('bad input is told of until it is changed, and a board of eight lines opens', async () => {
  const page = await open('/board?moves=f5f5');
  await shows(page, '#alert', 'move 2, f5, is illegal for White');
  await page.getByLabel('A game or a position').fill('f5d6f5');
  await button(page, 'Open it').click();
  await shows(page, '#unread', 'f5');

  const empty = '--------\n'.repeat(3);
  const board = `${empty}---OX---\n---XXX--\n${empty}`;
  for (const [side, status] of [
    ['X', 'Black to move.'],
    ['', 'White to move.'],
  ]) {
    await page.getByLabel('A game or a position').fill(board + side);
    assert.equal(await page.locator('#unread').textContent(), '');
    await button(page, 'Open it').click();
    await shows(page, '#tally', 'Black 4, White 1');
    await shows(page, '#status', status);
  }
  assert.deepEqual(await page.locator('#games option').allTextContents(), [
    'White to move',
    'Black to move',
  ]);
  assert.ok(await page.locator('#alert').isHidden());
});

for (const [size, options] of Object.entries({
  laptop: { viewport: { width: 1280, height: 720 } },
  phone: PHONE,
})) {
  test(`stepping through a pass moves nothing under the pointer, on a ${size}`, async () => {
    const page = await open(`/board?moves=${PASS}f6f7&at=5`, options);
    const parts = '#board, #forward, #graph, #worst, #paste';
    const before = await places(page, parts);
    const { x, y } = await button(page, 'One move on').boundingBox();

    for (let turn = 6; turn <= 10; turn++) {
      await page.mouse.click(x + 5, y + 5);
      await shows(page, '#tally', `after move ${turn}`);
      await shows(page, '#analysis', 'It likes');
      assert.deepEqual(await places(page, parts), before, `after move ${turn}`);
      const status = page.locator('#status');
      assert.equal((await status.textContent()).includes('passes'), turn === 8);
      assert.ok(await status.evaluate((own) => own.scrollHeight <= own.clientHeight + 1));
    }
    assert.equal(await transcript(page), `${PASS}f6f7`);
  });
}

test('your own pass is still shown once the opponent has moved', async () => {
  const page = await open(`/board?moves=${PASS}&you=Black&opponent=random`);
  await shows(page, '#status', 'You had no move and passed. Your move.');
});

test('a double click takes stones once, and the buttons stay as the pile shrinks', async () => {
  const page = await open('/board?game=stones&pile=41');
  const before = await places(page, '#board button');
  const { x, y } = await square(page, '3').boundingBox();
  for (const clickCount of [1, 2]) {
    await page.mouse.move(x + 5, y + 5);
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await shows(page, '#tally', '37 left');
  }
  await square(page, '1').click();
  await shows(page, '#transcript', /^3 1 1 3$/);
  await playOut(page);
  assert.deepEqual(await places(page, '#board button'), before);
});

test('going through a list with the arrows does nothing until Enter', async () => {
  const page = await open('/board?moves=f5d6&you=Black');
  let requests = 0;
  page.on('request', (request) => (requests += /api\/(line|reply)/.test(request.url())));

  for (const name of ['You play', 'Game']) {
    await list(page, name).focus();
    for (const key of ['ArrowDown', 'ArrowDown', 'Escape']) await page.keyboard.press(key);
  }
  await page.keyboard.press('ArrowDown');
  await page.locator('#tally').click();
  await list(page, 'You play').focus();
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowUp']) await page.keyboard.press(key);
  await page.waitForResponse('**/api/job');
  assert.deepEqual([requests, await transcript(page)], [0, 'f5d6']);

  await page.keyboard.press('Enter');
  await shows(page, '#transcript', /^f5d6..$/);
});

test('after a win the other colour begins a new game, and Back leads to the win', async () => {
  const page = await open(`/board?moves=${WIPEOUT}&you=Black`);
  await shows(page, '#status', 'You win.');
  await list(page, 'You play').selectOption('White');
  await shows(page, '#transcript', /^..$/);
  await page.goBack();
  await shows(page, '#status', 'You win.');
});

test('the opponent and the name of the book outlast another game or pile', async () => {
  const page = await open('/board');
  const book = page.getByLabel('The file of games');
  await list(page, 'Opponent').selectOption('random');
  await page.getByLabel('It learns from these games').check();
  await book.fill('mine.txt');
  await book.press('Enter');

  await list(page, 'Game').selectOption('Stones');
  await page.getByLabel('Pile').fill('9');
  await page.getByLabel('Pile').press('Enter');
  await shows(page, '#tally', '9 left');
  await page.reload();
  await shows(page, '#tally', '9 left');
  assert.deepEqual(
    [await list(page, 'Opponent').inputValue(), await book.inputValue()],
    ['random', 'mine.txt'],
  );
});

test('an empty "Another…" plays nobody, and a long name does not widen a phone', async () => {
  const page = await open('/board', PHONE);
  assert.ok(
    (await page.locator('#opponent option').allTextContents()).includes('engine:2 · 1159 Elo'),
  );
  await list(page, 'Opponent').selectOption('Another…');
  await square(page, 'f5').click();
  await shows(page, '#status', 'Name an opponent.');

  const name = page.getByLabel("The opponent's name");
  await name.fill('x'.repeat(200));
  await name.press('Enter');
  await shows(page, '#notice', 'unknown player');
  await assertFitsItsWidth(page);

  await name.fill('top2');
  await name.press('Enter');
  await shows(page, '#status', 'Your move.');
  assert.equal(await page.locator('#notice').textContent(), '');
});

test('the worst moves wait for the judge, whose progress is shown', async () => {
  const page = await open('/board');
  let release;
  const isReleased = new Promise((resolve) => (release = resolve));
  await page.route('**/api/analysis', async (route) => {
    if (route.request().postDataJSON().moves === 'e6') await isReleased;
    await route.continue();
  });
  await page.getByLabel('A game or a position').fill(WIPEOUT);
  await button(page, 'Open it').click();

  await shows(page, '#judged', 'Judging: 7 of 9 moves');
  assert.equal(await page.locator('#worst button').count(), 0);
  release();
  await page.locator('#worst button').nth(2).waitFor();
  assert.equal(await page.locator('#judged').textContent(), '');
});

test('a judge that lacks its file begins to judge once the file is there', async () => {
  const page = await open('/board');
  await list(page, 'Judge').selectOption('Another…');
  await page.getByLabel("The judge's name").fill('weights:mine');
  await page.keyboard.press('Enter');
  await page.locator('#analysis .below').waitFor();

  lab.write('mine', '1 '.repeat(64));
  await shows(page, '#analysis', 'It likes');
});

test('a new model is offered without a reload, and a game goes on after a restart', async () => {
  const page = await open('/board');
  lab.command('run', 'winning-moves', '--set', 'games.count=300', '--set', 'play.rating=true');
  await shows(page, '#opponent', /logistic · -?\d+ Elo/);

  await lab.stopServer();
  await square(page, 'f5').click();
  await shows(page, '#alert', 'does not answer');
  await lab.startServer();
  await shows(page, '#transcript', /^f5..$/);
  await shows(page, '#analysis', 'It likes');
  await shows(page, '#alert', 'was restarted');
});

test('a link starts no program, even where programs are allowed', async () => {
  const program = encodeURIComponent('gtp:touch started');
  const page = await open(`/board?moves=f5&model=${program}&opponent=${program}&judge=${program}`);
  await shows(page, '#analysis', 'It likes');
  assert.ok(!existsSync(join(lab.dir, 'started')));

  await list(page, 'Judge').selectOption('Another…');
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
