// A report: its sections are open as the address says, and its run can be confirmed.

import { drawJob, startJob } from './job.js';
import { follow, isBusy } from './lab.js';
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

/** Whether this page has started or seen the confirmation that is the lab's job. */
let isWatching = false;

byId('confirm-form', HTMLFormElement).addEventListener('submit', async (event) => {
  event.preventDefault();
  if (confirm.ariaDisabled === 'true') return;
  [confirm.ariaDisabled, isWatching] = ['true', true];
  const files = document.getElementById('files');
  await startJob('/api/confirm', {
    run,
    file: files instanceof HTMLInputElement ? files.value : '',
  });
});

follow((lab) => {
  const isOwn = Boolean(lab?.isConfirmation && lab.name === run);
  // Another job is shown while it keeps this run from being confirmed.
  drawJob(isOwn || isBusy(lab) ? lab : undefined, lab?.state !== 'finished');
  confirm.ariaDisabled = String(!lab || isBusy(lab));

  const hasEnded = isOwn && isWatching && !isBusy(lab);
  if (isOwn) isWatching = isBusy(lab);
  return hasEnded && refresh('confirmation');
});
