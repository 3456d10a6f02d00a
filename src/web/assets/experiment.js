// The config in the editor: where it comes from, where it is kept, and whether it would run.

import { fit, goTo, markLine } from './editor.js';
import { follow, start } from './job.js';
import { ask, byId, make, prose } from './page.js';

/** @typedef {{ name: string, text: string }} Draft */

/** Milliseconds without a key before the text is checked. */
const PAUSE = 350;

const name = byId('name', HTMLInputElement);
const text = byId('text', HTMLTextAreaElement);
const origin = byId('origin', HTMLSelectElement);
const restore = byId('restore', HTMLButtonElement);
const verdict = byId('verdict', HTMLElement);

let timer = 0;
let checking = new AbortController();

/** @returns {Draft} */
const draft = () => ({ name: name.value, text: text.value });

/**
 * A tab's own text comes before that of the tab that wrote last.
 * @param {'draft' | 'earlier'} key
 * @returns {Draft | null}
 */
const kept = (key) =>
  JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? 'null');

/** @param {'draft' | 'earlier'} key */
function keep(key) {
  for (const storage of [sessionStorage, localStorage])
    storage.setItem(key, JSON.stringify(draft()));
}

async function check() {
  checking = new AbortController();
  /** @type {{ failure?: import('./page.js').Failure, fits: { all: number, cached: number } }} */
  const { failure, fits } = await ask('/api/check', draft(), checking.signal);
  markLine(failure?.place?.[0]);

  if (!failure) {
    const cached = fits.cached ? `, of which ${fits.cached} cached` : '';
    const ready = `Ready: ${fits.all} ${fits.all === 1 ? 'fit' : 'fits'}${cached}.`;
    verdict.replaceChildren(make('p', { className: 'above' }, ready));
    return;
  }

  const { message, place } = failure;
  const jump = place ? [make('button', { onclick: () => goTo(place) }, `Line ${place[0]}`)] : [];
  verdict.replaceChildren(...jump, make('p', { className: 'message below' }, ...prose(message)));
}

/** @param {number} delay */
function changed(delay) {
  fit();
  checking.abort();
  clearTimeout(timer);
  timer = setTimeout(check, delay);
  keep('draft');
}

/**
 * The text that it takes the place of can be had back.
 * @param {Draft} next
 */
function replace(next) {
  if (text.value && text.value !== next.text) keep('earlier');
  [name.value, text.value] = [next.name, next.text];
  restore.hidden = !kept('earlier');
  changed(0);
}

/** @param {URLSearchParams} query */
async function open(query) {
  replace(await ask(`/api/config?${query}`));
}

function download() {
  const href = URL.createObjectURL(new Blob([text.value], { type: 'application/toml' }));
  make('a', { href, download: `${name.value}.toml` }).click();
}

for (const field of [name, text]) field.addEventListener('input', () => changed(PAUSE));
byId('save', HTMLElement).addEventListener('click', download);
byId('run', HTMLElement).addEventListener('click', () => start(draft()));
restore.addEventListener('click', () => replace(kept('earlier') ?? draft()));

origin.addEventListener('change', () => {
  const key = origin.selectedOptions[0].dataset.key;
  return origin.value && open(new URLSearchParams(key ? { [key]: origin.value } : {}));
});

addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) start(draft());
});

follow();
const [asked, last] = [new URLSearchParams(location.search), kept('draft')];
// A reload must not open the config of a link again.
history.replaceState(null, '', location.pathname);
if (last) replace(last);
if (asked.size > 0 || !last) open(asked);
