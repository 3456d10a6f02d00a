// The config in the editor: where it comes from, where it is kept, and whether it would run.

import { fit, goTo, markLine, setText } from './editor.js';
import { follow, start } from './job.js';
import { ask, byId, make, prose } from './page.js';

/** @typedef {{ name: string, text: string, isEdited?: boolean }} Draft */

/** @typedef {{ all: number, cached: number, name: string }} Fits */

/** Milliseconds without a keystroke before the text is checked. */
const PAUSE = 350;

const name = byId('name', HTMLInputElement);
const text = byId('text', HTMLTextAreaElement);
const origin = byId('origin', HTMLSelectElement);
const restore = byId('restore', HTMLButtonElement);
const verdict = byId('verdict', HTMLElement);

let isEdited = false;
let timer = 0;
let checking = new AbortController();

/** @returns {Draft} */
const draft = () => ({ name: name.value, text: text.value, isEdited });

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
  /** @type {{ failure?: import('./page.js').Failure, fits: Fits }} */
  const { failure, fits } = await ask('/api/check', draft(), checking.signal);
  markLine(failure?.place?.[0]);

  if (!failure) {
    const cached = fits.cached ? `, of which ${fits.cached} cached` : '';
    const ready = `Ready: ${fits.all} ${fits.all === 1 ? 'fit' : 'fits'}${cached}.`;
    const named = fits.name === name.value.trim() ? '' : ` The text names it \`${fits.name}\`.`;
    verdict.replaceChildren(make('p', { className: 'above' }, ...prose(ready + named)));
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
 * Replaces the text. If the old one was edited, it can be restored afterwards.
 * @param {Draft} next
 */
function replace(next) {
  if (isEdited && text.value !== next.text) keep('earlier');
  [name.value, isEdited] = [next.name, next.isEdited ?? false];
  setText(next.text);
  restore.hidden = (kept('earlier') ?? next).text === next.text;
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

name.addEventListener('input', () => changed(PAUSE));
text.addEventListener('input', () => {
  isEdited = true;
  changed(PAUSE);
});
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
