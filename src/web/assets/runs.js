// Sorts and filters the history, and counts the runs that are ticked.

import { byId } from './page.js';

/** @param {HTMLFormElement} form */
function setUpHistory(form) {
  const filter = byId('filter', HTMLInputElement);
  const order = byId('order', HTMLSelectElement);
  const compare = byId('compare', HTMLButtonElement);
  const body = byId('runs', HTMLTableSectionElement);
  const rows = [...body.rows];

  function sift() {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of rows) row.hidden = !words.every((word) => row.dataset.words?.includes(word));
    byId('none', HTMLElement).hidden = rows.some((row) => !row.hidden);
  }

  function sort() {
    rows.sort((a, b) => Number(a.dataset[order.value]) - Number(b.dataset[order.value]));
    body.append(...rows);
  }

  function count() {
    const ticked = new FormData(form).getAll('run').length;
    compare.disabled = ticked < 2;
    compare.textContent = ticked < 2 ? 'Compare' : `Compare ${ticked}`;
  }

  filter.addEventListener('input', sift);
  order.addEventListener('change', sort);
  body.addEventListener('change', count);
  // A browser fills the form in again when someone comes back to it.
  addEventListener('pageshow', () => {
    sift();
    count();
    if (order.selectedIndex > 0) sort();
  });
}

const history = document.getElementById('history');
if (history instanceof HTMLFormElement) setUpHistory(history);
