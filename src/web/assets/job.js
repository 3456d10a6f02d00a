// Starts, follows and cancels the server's job.

import { ask, byId, dismiss, make, prose } from './page.js';

/**
 * @typedef {object} Status
 * @property {'none' | 'running' | 'cancelled' | 'failed' | 'finished'} state
 * @property {string} name
 * @property {string} stage
 * @property {string} detail
 * @property {number} steps
 * @property {number} done
 * @property {number} seconds
 * @property {string[]} notes
 * @property {import('./page.js').Failure} failure If it has failed.
 * @property {string} run The name of its report, if it has finished.
 * @property {string} answer
 */

/** Milliseconds between polls while a job runs, and while none does: another tab may start one. */
const BUSY = 250;
const IDLE = 3000;

const run = byId('run', HTMLButtonElement);
const cancel = byId('cancel', HTMLButtonElement);
const progress = byId('progress', HTMLProgressElement);

let shown = '';
let timer = 0;
let isLost = false;

/**
 * @param {Status} status
 * @returns {(Node | string)[]}
 */
function outcome({ state, name, stage, detail, seconds, failure, run, answer }) {
  const named = make('code', {}, name);
  switch (state) {
    case 'running':
      return [make('p', {}, named, `: ${stage}${detail && `, ${detail}`} (${seconds} s)`)];
    case 'cancelled':
      return [make('p', {}, named, ' was cancelled. A new run goes on from what it had finished.')];
    case 'failed':
      return [
        make('p', { className: 'message below' }, named, ' failed: ', ...prose(failure.message)),
      ];
    case 'finished': {
      const href = `/run?${new URLSearchParams({ run })}`;
      const link = make('a', { href, className: 'button primary' }, 'Open the report');
      return [make('p', {}, named, ` took ${seconds} s. `, ...prose(answer)), link];
    }
    default:
      return [];
  }
}

/** @param {Status} status */
function show(status) {
  const isRunning = status.state === 'running';
  clearTimeout(timer);
  timer = setTimeout(follow, isRunning ? BUSY : IDLE);

  // Redraw only on a change, so that the focus stays.
  if (JSON.stringify(status) === shown) return;
  shown = JSON.stringify(status);

  if (!isRunning && document.activeElement === cancel) run.focus();
  [run.ariaDisabled, cancel.hidden, progress.hidden] = [String(isRunning), !isRunning, !isRunning];
  if (!isRunning) cancel.textContent = 'Cancel';

  if (status.steps > 0) progress.value = status.done / status.steps;
  else progress.removeAttribute('value');

  const notes = status.notes.map((note) =>
    make('p', { className: 'message leak' }, ...prose(note)),
  );
  byId('notes', HTMLElement).replaceChildren(...notes);
  byId('outcome', HTMLElement).replaceChildren(...outcome(status));
  byId('outcome', HTMLElement).role = isRunning ? null : 'status';
  byId('job', HTMLElement).hidden = status.state === 'none';
}

export async function follow() {
  try {
    show(await ask('/api/job'));
    if (isLost) dismiss();
    isLost = false;
  } catch (error) {
    timer = setTimeout(follow, IDLE);
    if (isLost) return;
    isLost = true;
    throw error;
  }
}

/** @param {object} draft */
export async function start(draft) {
  if (run.ariaDisabled === 'true') return;
  [run.ariaDisabled, shown] = ['true', ''];
  dismiss();
  show(await ask('/api/job', draft));
}

cancel.addEventListener('click', async () => {
  cancel.textContent = 'Stopping…';
  show(await ask('/api/job/cancel', {}));
});
