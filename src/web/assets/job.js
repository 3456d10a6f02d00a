// Starts, shows and cancels the server's job.

import { clearError } from './alert.js';
import { isBusy, poll } from './lab.js';
import { BUSY, ask, byId, fill, hasStatus, make, onClick, prose, queryOf } from './page.js';

/** @typedef {import('./lab.js').LabStatus} LabStatus */

/**
 * @param {LabStatus} job
 * @returns {Node[]}
 */
function outcome(job) {
  const { state, stage, detail, seconds, run } = job;
  const subject = job.isConfirmation ? `The confirmation of \`${job.name}\`` : `\`${job.name}\``;
  /** @type {(rest: string, className?: string) => HTMLElement} */
  const sentence = (rest, className = '') =>
    make('p', { id: 'outcome', className }, ...prose(subject + rest));

  switch (state) {
    case 'running': {
      const bar = make('progress', { id: 'progress', ariaLabel: 'Progress' });
      if (job.steps > 0) bar.value = job.done / job.steps;
      const doing = job.isStopping ? 'Stopping' : stage + (detail && `, ${detail}`);
      return [bar, sentence(`: ${doing} (${seconds} s)`)];
    }
    case 'cancelled': {
      const kept = job.isConfirmation ? '' : ' A new run goes on from what it had finished.';
      return [sentence(` was cancelled.${kept}`)];
    }
    case 'failed': {
      const { message, place } = job.failure;
      return [
        sentence(` failed${place ? ` at line ${place[0]}` : ''}: ${message}`, 'message below'),
      ];
    }
    case 'finished': {
      const href = `/run?${queryOf({ run })}`;
      const link = make('a', { href, className: 'button primary' }, 'Open the report');
      return [link, sentence(` took ${seconds} s. ${job.answer}`)];
    }
    default:
      return [];
  }
}

/**
 * @param {LabStatus | undefined} job
 * @param {boolean} hasOutcome Whether to say how a job has ended. Its warnings show either way.
 */
export function drawJob(job, hasOutcome = true) {
  const notes = (job?.notes ?? []).map((note) =>
    make('p', { className: 'message note leak' }, ...prose(note)),
  );
  fill('job', ...(job && hasOutcome ? outcome(job) : []), ...notes);
  // The seconds are not worth reading aloud.
  byId('job', HTMLElement).role = isBusy(job) ? null : 'status';
  byId('cancel', HTMLElement).ariaDisabled = String(!isBusy(job));
}

/**
 * @param {string} path
 * @param {object} task
 */
export async function startJob(path, task) {
  clearError();
  // If another tab was quicker, the page will show that one's job.
  await ask(path, task).catch((error) => {
    if (!hasStatus(error, BUSY)) throw error;
  });
  await poll();
}

onClick('cancel', async () => {
  if (byId('cancel', HTMLElement).ariaDisabled === 'true') return;
  await ask('/api/job/cancel', {});
  await poll();
});
