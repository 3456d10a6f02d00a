// The history: filtered, sorted and ticked as the address says, and kept up with the lab.

import { Field } from './field.js';
import { follow } from './lab.js';
import { byId, fill, hasWords, onClick, queryOf, refresh, setAddress } from './page.js';

const filter = byId('filter', HTMLInputElement);
/** @type {Field<HTMLSelectElement>} */
const order = new Field('order', HTMLSelectElement, (by) => update({ order: by }));
const compare = byId('compare', HTMLButtonElement);
const limit = Number(compare.dataset.limit);

const query = new URLSearchParams(location.search);
const orders = [...order.element.options].map(({ value }) => value);
const state = {
  filter: query.get('filter') ?? '',
  order: orders.find((by) => by === query.get('order')) ?? orders[0],
  /** The names of the runs that are ticked. */
  ticked: query.getAll('run'),
  /** Whether the lab has other runs than those that are listed. */
  isStale: false,
};

/** @param {string} by */
function sortedRows(by) {
  const rows = [...byId('history', HTMLElement).querySelectorAll('tr')];
  const runs = rows.filter((row) => row.dataset.run);
  return runs.sort((a, b) => Number(a.dataset[by]) - Number(b.dataset[by]));
}

/** The ticked runs that still exist, from the oldest. */
function tickedRuns() {
  const names = sortedRows('date').map((row) => row.dataset.run ?? '');
  return names.filter((name) => state.ticked.includes(name)).reverse();
}

/** @param {number} ticks */
function drawRows(ticks) {
  const [body, rows] = [document.getElementById('runs'), sortedRows(state.order)];
  if (!body) return;
  if (rows.some((row, nth) => row !== body.children[nth])) body.append(...rows);

  for (const row of rows) {
    const [box] = row.getElementsByTagName('input');
    row.hidden = !hasWords(row.dataset.words ?? '', state.filter);
    box.checked = state.ticked.includes(row.dataset.run ?? '');
    box.disabled = !box.checked && ticks >= limit;
  }
  byId('none', HTMLElement).hidden = rows.some((row) => !row.hidden);
}

function draw() {
  const ticks = tickedRuns().length;
  if (filter.value !== state.filter) filter.value = state.filter;
  order.show(state.order);
  drawRows(ticks);

  compare.disabled = ticks < 2;
  compare.textContent = ticks < 2 ? 'Compare' : `Compare ${ticks}`;
  const hint = `Tick 2 to ${limit} runs to compare them.`;
  fill('ticks', ticks < limit ? hint : `That is the limit of ${limit} runs.`);
  byId('untick', HTMLElement).hidden = ticks === 0 || state.isStale;
  byId('update', HTMLElement).hidden = !state.isStale;
}

/** @param {Partial<typeof state>} changes */
function update(changes) {
  Object.assign(state, changes);
  const by = state.order === orders[0] ? '' : state.order;
  setAddress(queryOf({ filter: state.filter, order: by, run: state.ticked }));
  draw();
}

async function refreshList() {
  await refresh('history');
  update({ isStale: false });
}

filter.addEventListener('input', () => update({ filter: filter.value }));
addEventListener('change', ({ target }) => {
  const run = target instanceof Element ? target.closest('tr')?.dataset.run : undefined;
  if (!run) return;
  const others = state.ticked.filter((name) => name !== run);
  update({ ticked: state.ticked.includes(run) ? others : [...others, run] });
});
onClick('untick', () => update({ ticked: [] }));
onClick('update', refreshList);
onClick('compare', () => location.assign(`/compare?${queryOf({ run: tickedRuns() })}`));

follow((lab) => {
  if (!lab || lab.history === byId('history', HTMLElement).dataset.version) return;
  // Rows do not move while someone is working on them.
  const isInUse = document.querySelector('#runs:hover, #runs :focus-visible');
  return isInUse ? update({ isStale: true }) : refreshList();
});
draw();
