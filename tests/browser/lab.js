// A lab in an empty folder, its server, and a headless Chromium to look at it.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { chromium } from 'playwright-core';

const PROGRAM = fileURLToPath(new URL('../../target/release/fliplab', import.meta.url));
const CHROMIUM = process.env.CHROMIUM ?? '/usr/bin/chromium';

export class Lab {
  dir = mkdtempSync(join(tmpdir(), 'fliplab-'));
  /** What pages have thrown or logged as an error, but for the requests that were refused. */
  faults = [];

  /** @param {string[]} flags */
  static async start(...flags) {
    const lab = await Lab.withoutBrowser(...flags);
    lab.browser = await chromium.launch({
      executablePath: CHROMIUM,
      chromiumSandbox: process.getuid() !== 0,
    });
    return lab;
  }

  /** @param {string[]} flags */
  static async withoutBrowser(...flags) {
    const lab = Object.assign(new Lab(), { flags });
    process.on('exit', () => lab.server.kill());
    await lab.startServer();
    return lab;
  }

  /** After the first time it has the same port. */
  async startServer() {
    const port = this.url ? new URL(this.url).port : '0';
    const words = ['serve', '--port', port, '--dir', this.dir, ...this.flags];
    const env = { ...process.env, XDG_DATA_HOME: join(this.dir, '.private') };
    this.server = spawn(PROGRAM, words, { stdio: ['ignore', 'pipe', 'inherit'], env });
    [this.entry] = await once(createInterface(this.server.stdout), 'line');
    this.url = new URL(this.entry).origin;
  }

  async stopServer() {
    this.server.kill();
    await once(this.server, 'exit');
  }

  /**
   * Writes a file in the lab's folder.
   * @param {string} name
   * @param {string} text
   */
  write(name, text) {
    writeFileSync(join(this.dir, name), text);
  }

  /**
   * What a command gives with `--json`.
   * @param {string[]} words
   */
  command(...words) {
    const options = { cwd: this.dir, maxBuffer: 1 << 28 };
    return JSON.parse(String(execFileSync(PROGRAM, [...words, '--json', '--quiet'], options)));
  }

  /**
   * A page in a profile of its own.
   * @param {string} path
   * @param {import('playwright-core').BrowserContextOptions} options
   */
  async open(path, options = {}) {
    const profile = await this.browser.newContext(options);
    profile.setDefaultTimeout(15_000);
    await profile.request.get(this.entry);
    return this.openIn(profile, path);
  }

  /**
   * Another tab.
   * @param {import('playwright-core').BrowserContext} profile
   * @param {string} path
   */
  async openIn(profile, path) {
    const page = await profile.newPage();
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on('console', (message) => {
      const isFault = message.type() === 'error' && !message.text().startsWith('Failed to load');
      if (isFault) this.faults.push(message.text());
    });
    await page.goto(this.url + path);
    return page;
  }

  /** Closes every page, so that none goes on polling the lab. */
  async closePages() {
    for (const profile of this.browser.contexts()) await profile.close();
  }

  async stop() {
    await this.browser?.close();
    await this.stopServer();
    rmSync(this.dir, { recursive: true });
    assert.deepEqual(this.faults, []);
  }
}

/** Waits until what a `selector` finds shows a `text`. */
export function shows(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

export async function assertFitsItsWidth(page) {
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(excess <= 0, `${page.url()} scrolls sideways by ${excess} pixels`);
}

/** The name and the text of the file that a click on a `link` saves. */
export async function saved(page, link) {
  const [download] = await Promise.all([page.waitForEvent('download'), link.click()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), 'utf8') };
}

/** Where each of these elements is on the page. */
export function places(page, selector) {
  return page.locator(selector).evaluateAll((all) =>
    all.map((element) => {
      const { x, y } = element.getBoundingClientRect();
      return [x + scrollX, y + scrollY].map(Math.round);
    }),
  );
}

export const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' };
