// A short visit to each page in Firefox. Playwright needs a Firefox of its own, so Puppeteer drives
// the system's.

import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { after, test } from 'node:test';

import puppeteer from 'puppeteer-core';

import { Lab } from './lab.js';

const lab = await Lab.withoutBrowser();
const executablePath = process.env.FIREFOX ?? '/usr/bin/firefox-esr';
lab.browser = await puppeteer.launch({ browser: 'firefox', executablePath });
after(() => lab.stop());

const page = await lab.browser.newPage();
page.on('pageerror', (error) => lab.faults.push(error.message));
await page.setViewport({ width: 1280, height: 800 });
await page.goto(lab.entry);

const runs = [2000, 3000].map((games) =>
  basename(lab.command('run', 'winning-moves', '--set', `games.count=${games}`).report),
);

const valueOf = (selector) => page.$eval(selector, (field) => field.value);
const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);

/** Waits until an element shows a text, and checks that no error is shown by then. */
async function shows(selector, text) {
  const has = (own, pattern) => RegExp(pattern).test(document.querySelector(own)?.textContent);
  await page.waitForFunction(has, {}, selector, text);
  assert.equal(await page.$eval('#alert-text', (alert) => alert.textContent), '');
}

test('the history is sorted, ticked and compared, and Back restores it', async () => {
  await page.goto(lab.url);
  await page.select('#order', 'name');
  for (const run of runs) await page.click(`[data-run="${run}"] input`);
  await follow('#compare');
  await shows('main', 'games.count20003000');

  await page.goBack();
  await shows('#compare', 'Compare 2');
  assert.equal(await valueOf('#order'), 'name');
});

test('the editor adds what is clicked, keeps it, and runs it', async () => {
  await page.goto(`${lab.url}/experiment`);
  await shows('#verdict', 'Ready');
  await page.click('button[value="score"]');
  await shows('#added', 'Added score');

  await page.reload();
  await shows('#verdict', 'Ready');
  assert.match(await valueOf('#text'), /"freedom", "score"\][^]*"candidate_squares", "score"\]/);
  await page.click('#run');
  await shows('#job', 'Open the report');
});

test('a report is confirmed, and its mistake opens on the board', async () => {
  const { report } = lab.command('run', 'winning-moves');
  await page.goto(`${lab.url}/run?run=${basename(report)}`);
  await page.click('#confirm');
  await shows('#confirmation', 'fresh games');

  await follow('.boards a');
  await shows('#truth', 'Truth: [a-h][1-8]');
  await shows('#analysis', 'Why');
});

test('the board plays, and an arrow in a list chooses nothing until Enter', async () => {
  await page.goto(`${lab.url}/board`);
  await shows('#status', 'Your move');
  await page.click('#board [value="f5"]');
  await shows('#transcript', '^f5..$');

  await page.focus('#you');
  for (const key of ['ArrowDown', 'ArrowUp', 'ArrowDown']) await page.keyboard.press(key);
  await page.waitForResponse((response) => response.url().endsWith('/api/job'));
  assert.match(page.url(), /moves=f5..&you=Black/);
  await page.keyboard.press('Enter');
  await shows('#transcript', '^f5....$');
});
