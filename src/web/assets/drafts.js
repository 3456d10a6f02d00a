// The texts that someone has edited. The browser keeps each under a key of its own, for all tabs.

import { byId, make, queryOf } from './page.js';

/** @typedef {{ name: string, text: string, time?: number }} Draft */

/** The version of a stored draft. Those of release 0.2 have none, and no time. */
const FORMAT = 1;

/**
 * @param {string} key
 * @returns {Draft | undefined}
 */
export function readDraft(key) {
  const stored = localStorage.getItem(key);
  const draft = stored?.startsWith('{"name":') ? JSON.parse(stored) : undefined;
  return typeof draft?.text === 'string' ? draft : undefined;
}

/** Each draft with its key, from the latest. */
export function allDrafts() {
  const drafts = Object.keys(localStorage).flatMap((key) => {
    const draft = readDraft(key);
    return draft ? [{ key, time: 0, ...draft }] : [];
  });
  return drafts.sort((a, b) => b.time - a.time);
}

/**
 * Stores the next version of a draft, and returns its key. That is a new one if another tab has
 * begun the draft or changed it, so that no tab can take a text from another.
 * @param {string} key Empty for a text that is no draft yet.
 * @param {Draft} before
 * @param {Draft} after
 */
export function keepDraft(key, before, { name, text }) {
  const stored = readDraft(key);
  const isUnchanged = stored?.text === before.text && stored.name === before.name;
  const isOwn = isUnchanged && sessionStorage.getItem(key) === 'own';
  const place = isOwn ? key : `draft-${crypto.randomUUID().slice(0, 8)}`;
  localStorage.setItem(place, JSON.stringify({ name, text, time: Date.now(), format: FORMAT }));
  sessionStorage.setItem(place, 'own');
  return place;
}

/** @param {string} current The key of the draft in the editor, which cannot be deleted. */
export function listDrafts(current) {
  const items = allDrafts().map(({ key, name, text, time }) => {
    const link = make('a', { href: `/experiment?${queryOf({ draft: key })}` }, name || 'unnamed');
    const date = time ? `${new Date(time).toLocaleString()}, ` : '';
    const lines = text.trimEnd().split('\n').length;
    const facts = `${date}${lines} ${lines === 1 ? 'line' : 'lines'}`;

    const remove = make('button', { type: 'button', disabled: key === current }, 'Delete');
    remove.addEventListener('click', () => {
      if (!confirm(`Delete the draft “${name}”? That cannot be undone.`)) return;
      localStorage.removeItem(key);
      listDrafts(current);
    });
    return make('li', {}, link, make('span', { className: 'faint', title: text }, facts), remove);
  });
  byId('drafts', HTMLElement).replaceChildren(...items);
}
