// The config in the editor: where it comes from, whether it would run, and its run.

import { clearError, showError } from './alert.js';
import { allDrafts, keepDraft, listDrafts, readDraft } from './drafts.js';
import { drawLines, goTo, retype } from './editor.js';
import { drawJob, startJob } from './job.js';
import { follow, isBusy } from './lab.js';
import {
  ask,
  byId,
  download,
  fill,
  isAbort,
  make,
  messageOf,
  onClick,
  prose,
  queryOf,
  refresh,
  setAddress,
} from './page.js';
import { Reference } from './reference.js';

/**
 * @typedef {import('./lab.js').LabStatus} LabStatus
 *
 * @typedef {object} Check The server's verdict on a draft.
 * @property {string[] | null} [variants] None if the text is not TOML.
 * @property {{ all: number, cached: number, name: string, plan: string }} [fits]
 * @property {import('./page.js').Failure} [failure]
 */

/** Milliseconds without a keystroke before the text is checked. */
const PAUSE = 350;

const name = byId('name', HTMLInputElement);
const text = byId('text', HTMLTextAreaElement);
const reference = new Reference(update, enqueue);

const query = new URLSearchParams(location.search);
const state = {
  /** Where the text is from. Once it is edited, that is a draft. */
  origin: /** @type {{ draft?: string, from?: string, run?: string }} */ ({}),
  draft: { name: '', text: '' },
  /** The last check, and whether it is of the draft as it is now. */
  check: /** @type {Check | undefined} */ (undefined),
  isChecked: false,
  variants: /** @type {string[]} */ ([]),
  /** The variant that a click adds to; empty for all. */
  variant: query.get('variant') ?? '',
  /** The words that the reference is searched for. */
  find: query.get('find') ?? '',
  /** What the last click did. */
  added: '',
  lab: /** @type {LabStatus | undefined} */ (undefined),
  isStarting: false,
  /** Whether the job has ended since the last edit. */
  isJobNews: false,
};

let timer = 0;
let checking = new AbortController();
/** The clicks on the reference, each of which waits for the one before. */
let clicks = Promise.resolve();

const chosenVariant = () => (state.variants.includes(state.variant) ? state.variant : '');
const canRun = () => state.lab !== undefined && !isBusy(state.lab) && !state.isStarting;

/** Whether the lab's job is a run of the very plan that the text gives. */
const isOwnJob = () => state.lab?.plan === state.check?.fits?.plan;

/** A job that has ended is shown if it is about this experiment, and a failure while it holds. */
function isJobShown() {
  const { lab, draft, isJobNews } = state;
  if (!lab || isBusy(lab)) return true;
  const hasSameName = lab.name === draft.name.trim() && lab.state !== 'failed';
  return !lab.isConfirmation && (isJobNews || isOwnJob() || hasSameName);
}

/** @returns {Node[]} */
function verdict() {
  const { check, isChecked, lab } = state;
  if (check?.failure) {
    const { message, place } = check.failure;
    const className = `message ${isChecked ? 'below' : 'faint'}`;
    const jump = place ? [make('button', { type: 'button' }, `Line ${place[0]}`)] : [];
    return [...jump, make('p', { className }, ...prose(message))];
  }
  if (!check?.fits || !isChecked) return [make('p', { className: 'faint' }, 'Checking…')];
  if (!lab) return [];
  if (lab.state === 'failed' && isOwnJob()) return [];

  const { all, cached, name } = check.fits;
  const ofWhich = cached ? `, of which ${cached} cached` : '';
  const named = name === state.draft.name.trim() ? '' : ` The text names it \`${name}\`.`;
  const ready = `Ready: ${all} ${all === 1 ? 'fit' : 'fits'}${ofWhich}.${named}`;
  return [make('p', { className: 'above' }, ...prose(ready))];
}

function draw() {
  const { lab, check } = state;
  drawLines(check?.failure?.place?.[0]);
  fill('verdict', ...verdict());
  reference.draw({ ...state, variant: chosenVariant() });

  drawJob(isJobShown() ? lab : undefined);
  byId('run', HTMLElement).ariaDisabled = String(!canRun());
}

/** @param {Partial<typeof state>} changes */
function update(changes) {
  Object.assign(state, changes);
  setAddress(queryOf({ ...state.origin, variant: state.variant, find: state.find }));
  draw();
}

function cancelCheck() {
  clearTimeout(timer);
  checking.abort();
  checking = new AbortController();
}

async function check() {
  cancelCheck();
  /** @type {Check} */
  const check = await ask('/api/check', state.draft, checking.signal).catch((error) => {
    if (isAbort(error)) throw error;
    return { failure: { message: `Not checked. ${messageOf(error)}` } };
  });
  // A file that the text names has changed, so a failure may have gone with it.
  const isSamePlan = check.fits?.plan === state.check?.fits?.plan;
  const [variants, isJobNews] = [check.variants ?? state.variants, state.isJobNews && isSamePlan];
  update({ check, isChecked: true, variants, isJobNews });
}

function edited() {
  clearError();
  cancelCheck();
  timer = setTimeout(check, PAUSE);

  const [before, draft] = [state.draft, { name: name.value, text: text.value }];
  update({ draft, isChecked: false, isJobNews: false, added: '' });
  try {
    update({ origin: { draft: keepDraft(state.origin.draft ?? '', before, draft) } });
  } catch {
    showError('The browser has no room to keep this text. Download it, or delete some drafts.');
  }
}

/** @param {import('./reference.js').Addition} addition */
async function add(addition) {
  const click = { text: text.value, addition, variant: chosenVariant() || null };
  const { text: changed, message } = await ask('/api/add', click);
  // Whatever was typed meanwhile must not be overwritten.
  if (text.value !== click.text) return add(addition);
  retype(changed);
  update({ added: message });
}

/** @param {import('./reference.js').Addition} addition */
function enqueue(addition) {
  clicks = clicks.then(() => add(addition)).catch(showError);
}

async function run() {
  if (!canRun()) return;
  update({ isStarting: true });
  try {
    await check();
    const failure = state.check?.failure;
    if (failure) return failure.place && goTo(failure.place);
    await startJob('/api/job', state.draft);
    update({ isJobNews: true });
  } finally {
    update({ isStarting: false });
  }
}

/** The text that the address names. Without one that is the latest draft, or else the starter. */
async function load() {
  const [from, run] = [query.get('from') ?? undefined, query.get('run') ?? undefined];
  if (from || run) return { origin: { from, run }, draft: await ask(`/api/config?${query}`) };

  const key = query.get('draft') ?? allDrafts()[0]?.key;
  if (!key) return loadStarter();
  const draft = readDraft(key);
  if (!draft) throw new Error('This browser has no such draft, so here is the starter.');
  return { origin: { draft: key }, draft };
}

async function loadStarter() {
  return { origin: { from: 'starter' }, draft: await ask('/api/config') };
}

/** @type {import('./lab.js').Listener} */
function labChanged(lab, before) {
  const hasEnded = isBusy(before) && !isBusy(lab);
  update({ lab, isJobNews: state.isJobNews || hasEnded });

  // What a check said may be untrue by now: a missing file has come, or fits have been cached.
  const isDoubtful = hasEnded || lab?.server !== before?.server || lab?.history !== before?.history;
  const isWatched = state.isChecked && (state.check?.failure || lab?.state === 'failed');
  const isDue = lab && !state.isStarting && (isDoubtful || (isWatched && !isBusy(lab)));
  return isDue && check();
}

const { origin, draft } = await load().catch((error) => {
  showError(error);
  return loadStarter();
});
for (const [field, value] of [
  [name, draft.name],
  [text, draft.text],
]) {
  Object.assign(field, { value, readOnly: false }).addEventListener('input', edited);
}
update({ origin, draft: { name: name.value, text: text.value } });

onClick('run', run);
onClick('save', () => download(`${name.value}.toml`, text.value, 'application/toml'));
onClick('open', async () => {
  listDrafts(state.origin.draft ?? '');
  await refresh('past-runs').catch(showError);
  byId('origins', HTMLDialogElement).showModal();
});
byId('verdict', HTMLElement).addEventListener('click', ({ target }) => {
  const place = state.check?.failure?.place;
  if (place && target instanceof HTMLButtonElement) goTo(place);
});
addEventListener('keydown', (event) => {
  // On a link these keys open a new tab.
  const isOnLink = event.target instanceof HTMLAnchorElement;
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !isOnLink) run();
});
addEventListener('focus', () => state.isChecked && !state.isStarting && check());
follow(labChanged);
