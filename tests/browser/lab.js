// A lab in an empty folder, its server, and a headless Chromium to look at it.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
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
    const lab = new Lab();
    const words = ['serve', '--port', '0', '--dir', lab.dir, ...flags];
    const env = { ...process.env, XDG_DATA_HOME: join(lab.dir, '.private') };
    lab.server = spawn(PROGRAM, words, { stdio: ['ignore', 'pipe', 'inherit'], env });
    process.on('exit', () => lab.server.kill());
    [lab.entry] = await once(createInterface(lab.server.stdout), 'line');
    lab.url = new URL(lab.entry).origin;
    lab.browser = await chromium.launch({
      executablePath: CHROMIUM,
      chromiumSandbox: process.getuid() !== 0,
    });
    return lab;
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
    const page = await (await this.browser.newContext(options)).newPage();
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on('console', (message) => {
      const isFault = message.type() === 'error' && !message.text().startsWith('Failed to load');
      if (isFault) this.faults.push(message.text());
    });
    await page.request.get(this.entry);
    await page.goto(this.url + path);
    return page;
  }

  async stop() {
    await this.browser.close();
    this.server.kill();
    await once(this.server, 'exit');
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

export const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' };
