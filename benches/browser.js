// Times the pages of `fliplab serve` in headless Chromium. After a release build and `npm ci`:
// node benches/browser.js

import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

import { Lab } from '../tests/browser/lab.js';

const RUNS = 500;
/** Milliseconds between two clicks, as of a very quick player. */
const PAUSE = 200;
const LONG_JOB = 'games = { count = 1000000, black = "search:4" }';

/**
 * @param {string} what
 * @param {number[]} times In milliseconds.
 */
function print(what, times) {
  const sorted = times.toSorted((a, b) => a - b).map((time) => time.toFixed(0));
  console.log(`${what}: median ${sorted[times.length >> 1]} ms, slowest ${sorted.at(-1)} ms`);
}

/** In the page: the time since it was requested, once a frame has been drawn. */
async function timeOfNextFrame() {
  await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}

/**
 * From the request to the frame after loading, with so many copies of an experiment's results. The
 * first load finds no index, and the last two come after a restart.
 * @param {string} experiment
 */
async function history(experiment) {
  const lab = await Lab.start();
  // Signing in visits the history, so it comes before there is any run to index.
  const page = await lab.open('/assets/icon.svg');
  const { report } = lab.command('run', experiment);
  for (let copy = 1; copy < RUNS; copy++) {
    const folder = join(lab.dir, `${report}-${copy}`);
    mkdirSync(folder);
    copyFileSync(join(lab.dir, report, 'results.json'), join(folder, 'results.json'));
  }
  // Or the disk would still be busy with the copies.
  execFileSync('sync');

  const times = /** @type {number[]} */ ([]);
  for (let round = 0; round < 10; round++) {
    if (round === 8) await lab.stopServer().then(() => lab.startServer());
    await page.goto(lab.url);
    times.push(await page.evaluate(timeOfNextFrame));
  }
  const what = `History of ${await page.locator('#runs tr').count()} runs of ${experiment}`;
  print(`${what}, the first load`, times.slice(0, 1));
  print(`${what}, later loads`, times.slice(1));
  await lab.stop();
}

/** In the page: from a click on a legal square to the frame after its disc is placed. */
async function click() {
  const square = /** @type {HTMLElement} */ (document.querySelector('#board .legal'));
  const start = performance.now();
  square.click();
  do await new Promise(requestAnimationFrame);
  while (!square.dataset.disc);
  return performance.now() - start;
}

/**
 * Plays a game for both sides, while the judge weighs each position.
 * @param {boolean} withJob
 */
async function clicks(withJob) {
  const lab = await Lab.start();
  const [page, times] = [await lab.open('/board?moves=f5'), /** @type {number[]} */ ([])];
  const data = { name: 'long', text: LONG_JOB };
  if (withJob) await page.request.post(`${lab.url}/api/job`, { data });

  await page.locator('#board .legal').first().waitFor();
  while ((await page.locator('#board .legal').count()) > 0) {
    times.push(await page.evaluate(click));
    await page.waitForTimeout(PAUSE);
  }
  const { state } = await (await page.request.get(`${lab.url}/api/job`)).json();
  print(`${times.length} clicks, with a job's state ${state}`, times);
  await lab.stop();
}

await history('flip-study');
await clicks(false);
await clicks(true);
