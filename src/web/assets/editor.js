// The config's text: its line numbers, the mark on a line at fault, and what it can name.

import { byId } from './page.js';

const text = byId('text', HTMLTextAreaElement);
const fault = byId('fault', HTMLElement);

/** Makes the field as tall as its text, so that the numbers stay beside their lines. */
export function fit() {
  text.rows = Math.max(text.value.split('\n').length + 1, 16);
  const numbers = Array.from({ length: text.rows }, (_, nth) => nth + 1);
  byId('numbers', HTMLElement).textContent = numbers.join('\n');
}

/** @param {number} [line] From 1. Without one the mark goes. */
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

/** @param {string} snippet */
function insert(snippet) {
  const followsItem = /["']\s*$/.test(
    text.value.slice(0, text.selectionStart).split('\n').pop() ?? '',
  );
  text.focus();
  // Unlike a change of the value, this can be undone.
  document.execCommand('insertText', false, (followsItem ? ', ' : '') + snippet);
}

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
  button.addEventListener('click', () => insert(button.getAttribute('data-snippet') ?? ''));
}
