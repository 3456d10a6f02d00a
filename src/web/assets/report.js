// A report: its sections are open as the address says, and its run can be confirmed.

import { drawJob, startJob } from './job.js';
import { follow, isBusy, poll } from './lab.js';
import { byId, queryOf, refresh, setAddress } from './page.js';

const run = byId('confirming', HTMLElement).dataset.run;
const confirm = byId('confirm', HTMLElement);

const sections = [...document.querySelectorAll('details')];
const openAtFirst = sections.map((section) => section.open);

for (const nth of new URLSearchParams(location.search).getAll('toggled')) {
  const section = sections[Number(nth)];
  if (section) section.open = !openAtFirst[Number(nth)];
}

for (const section of sections) {
  section.addEventListener('toggle', () => {
    const toggled = sections.flatMap(({ open }, nth) => (open === openAtFirst[nth] ? [] : [nth]));
    setAddress(queryOf({ run, toggled }));
  });
}

/** Whether this page has started or seen the lab's job, and so tells how it has ended. */
let isWatching = false;
let hasAnswer = true;

const form = byId('confirm-form', HTMLFormElement);

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  if (confirm.ariaDisabled === 'true') return;
  [confirm.ariaDisabled, isWatching, hasAnswer] = ['true', true, false];
  await startJob('/api/confirm', { run, file: new FormData(form).get('files') ?? '' });
});

form.addEventListener('input', () => {
  isWatching = false;
  return poll();
});

follow((lab) => {
  const isOwn = Boolean(lab?.isConfirmation && lab.name === run);
  if (isOwn && isBusy(lab)) [isWatching, hasAnswer] = [true, false];

  // Another job is shown while it keeps this run from being confirmed.
  drawJob((isOwn && isWatching) || isBusy(lab) ? lab : undefined, lab?.state !== 'finished');
  confirm.ariaDisabled = String(!lab || isBusy(lab));

  if (!isOwn || isBusy(lab) || hasAnswer) return;
  hasAnswer = true;
  return refresh('confirmation');
});
