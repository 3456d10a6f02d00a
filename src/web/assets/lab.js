// Keeps a page in touch with the lab: its job, its runs, and whether it is there at all.

import { setAlert } from './alert.js';
import { ask, messageOf } from './page.js';

/**
 * @typedef {object} LabStatus The job that runs, or else the last, and what else may change.
 * @property {string} server Changes with each restart.
 * @property {string} history Changes whenever a report is added, removed or rewritten.
 * @property {'none' | 'running' | 'cancelled' | 'failed' | 'finished'} state
 * @property {string} name
 * @property {boolean} isConfirmation
 * @property {boolean} isStopping
 * @property {string | null} plan What was run, as a check of the same text would name it.
 * @property {string} stage
 * @property {string} detail
 * @property {number} steps
 * @property {number} done
 * @property {number} seconds
 * @property {string[]} notes
 * @property {import('./page.js').Failure} failure If it has failed.
 * @property {string} run The name of its report, if it has finished.
 * @property {string} answer
 *
 * @typedef {(now: LabStatus | undefined, before: LabStatus | undefined) => unknown} Listener
 *   A status is undefined while the lab does not answer, and before it first has.
 */

/** Milliseconds between polls while a job runs, and while none does. */
const BUSY_PAUSE = 250;
const IDLE_PAUSE = 2000;

/** @type {Listener[]} */
const listeners = [];
/** @type {LabStatus | undefined} */
let status;
let timer = 0;
let polls = 0;

/** @param {LabStatus | undefined} job */
export function isBusy(job) {
  return job?.state === 'running';
}

/** @param {Listener} listener Called with what is known, and then after every poll. */
export function follow(listener) {
  listeners.push(listener);
  if (status) listener(status, undefined);
}

/**
 * The tab keeps what it last saw, so that a reload hides no restart that has ended a job.
 * @param {LabStatus} now
 */
function noticeRestart(now) {
  /** @type {LabStatus | undefined} */
  const last = JSON.parse(sessionStorage.getItem('lab') ?? 'null') ?? undefined;
  const { server, history, state, name } = now;
  sessionStorage.setItem('lab', JSON.stringify({ server, history, state, name }));

  if (!last || last.server === server) {
    if (isBusy(now)) setAlert('restart', '');
  } else if (isBusy(last) && last.history === history) {
    // A job that has finished since would have left a report.
    const again = 'Run it again, and it goes on from what it had finished.';
    setAlert('restart', `The lab was restarted, which stopped \`${last.name}\`. ${again}`);
  } else if (polls > 1) {
    setAlert('restart', 'The lab was restarted, and answers again.');
  }
}

/** Asks the lab now, and again after a pause. */
export async function poll() {
  clearTimeout(timer);
  const [number, before] = [++polls, status];
  /** @type {[LabStatus | undefined, string]} */
  const [now, trouble] = await ask('/api/job').then(
    (answer) => [answer, ''],
    (error) => [undefined, messageOf(error)],
  );
  if (number !== polls) return;

  status = now;
  timer = setTimeout(poll, isBusy(now) ? BUSY_PAUSE : IDLE_PAUSE);
  setAlert('contact', trouble);
  if (now) noticeRestart(now);
  await Promise.all(listeners.map((listener) => listener(now, before)));
}

addEventListener('focus', poll);
poll();
