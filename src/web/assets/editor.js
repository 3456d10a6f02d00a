// The config's text: its line numbers, the mark on a line with an error, and the reference list.

import { byId } from './page.js';

const text = byId('text', HTMLTextAreaElement);
const fault = byId('fault', HTMLElement);

/** Makes the field as tall as its text, so that the numbers stay beside their lines. */
export function fit() {
  text.rows = Math.max(text.value.split('\n').length + 1, 16);
  const numbers = Array.from({ length: text.rows }, (_, nth) => nth + 1);
  byId('numbers', HTMLElement).textContent = numbers.join('\n');
}

/** @param {number} [line] From 1. Without one the mark is removed. */
export function markLine(line) {
  fault.hidden = !line;
  fault.style.setProperty('--line', String(line ?? 1));
}

/** @param {[number, number]} place A line and a column, from 1. */
export function goTo([line, column]) {
  const before = text.value.split('\n').slice(0, line - 1);
  const offset = before.reduce((sum, own) => sum + own.length + 1, column - 1);
  text.focus({ preventScroll: true });
  text.setSelectionRange(offset, offset);
  fault.scrollIntoView({ block: 'center' });
}

/** @param {string} config */
export function setText(config) {
  text.value = config;
  // Reinserting the field clears the browser's undo steps, which belong to the old text.
  fault.before(text);
}

/**
 * @param {number} offset
 * @param {string} words
 */
function write(offset, words) {
  text.focus();
  text.setSelectionRange(offset, offset);
  // Unlike a change of the value, this can be undone.
  document.execCommand('insertText', false, words);
}

/**
 * Adds a name to the list of this `key` that is last before the cursor, or else to the first.
 * @param {string} table Where the list goes if there is none.
 * @param {string} key
 * @param {string} name
 */
function addToList(table, key, name) {
  const lists = [...text.value.matchAll(RegExp(`^[^#\\n]*\\b${key} *= *\\[[^\\]]*`, 'gm'))];
  const list = lists.findLast(({ index }) => index <= text.selectionStart) ?? lists[0];
  if (list) {
    const head = list[0].trimEnd();
    return write(list.index + head.length, `${/[[,]$/.test(head) ? '' : ', '}"${name}"`);
  }

  const header = text.value.match(RegExp(`^\\[${table}\\].*`, 'm'));
  if (header) write((header.index ?? 0) + header[0].length, `\n${key} = ["${name}"]`);
  else write(0, `${table}.${key} = ["${name}"]\n`);
}

/** @type {Record<string, (name: string) => void>} */
const ADD = {
  Features: (name) => addToList('rows', 'features', name),
  Players: (name) => addToList('play', 'opponents', name),
  Models: (name) => write(text.value.length, `\n[models.${name}]\n`),
};

const lookup = byId('lookup', HTMLInputElement);
lookup.addEventListener('input', () => {
  const words = lookup.value.toLowerCase().split(/\s+/);
  for (const topic of document.querySelectorAll('details')) {
    const items = [...topic.querySelectorAll('li')];
    for (const item of items) {
      item.hidden = !words.every((word) => item.textContent.toLowerCase().includes(word));
    }
    topic.hidden = items.every((item) => item.hidden);
    topic.open = true;
  }
  byId('unknown', HTMLElement).hidden = document.querySelector('details:not([hidden])') !== null;
});

for (const button of document.querySelectorAll('li button')) {
  const topic = button.closest('details')?.querySelector('h2')?.textContent ?? '';
  button.addEventListener('click', () => ADD[topic](button.textContent));
}
