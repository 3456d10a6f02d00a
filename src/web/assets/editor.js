// The field of the config's text: its line numbers, the mark on a line, and changes to it.

import { byId } from './page.js';

const text = byId('text', HTMLTextAreaElement);
const fault = byId('fault', HTMLElement);

/**
 * Makes the field as tall as its text, so that the numbers stay beside their lines.
 * @param {number} [marked] The line to mark, from 1.
 */
export function drawLines(marked) {
  text.rows = text.value.split('\n').length + 1;
  const numbers = Array.from({ length: text.rows }, (_, nth) => nth + 1);
  byId('numbers', HTMLElement).textContent = numbers.join('\n');

  fault.hidden = !marked;
  fault.style.setProperty('--line', String(marked ?? 1));
}

/** @param {number} line From 1. It scrolls the editor, and not the page. */
function reveal(line) {
  const editor = byId('editor', HTMLElement);
  const top = parseFloat(getComputedStyle(text).lineHeight) * line;
  const isInSight = top > editor.scrollTop && top < editor.scrollTop + editor.clientHeight - 16;
  if (!isInSight) editor.scrollTop = top - editor.clientHeight / 2;
}

/** @param {[number, number]} place A line and a column, from 1. */
export function goTo([line, column]) {
  const before = text.value.split('\n').slice(0, line - 1);
  const offset = before.reduce((sum, own) => sum + own.length + 1, column - 1);
  text.focus({ preventScroll: true });
  text.setSelectionRange(offset, offset);
  reveal(line);
}

/**
 * Changes the text as if by typing, so that it can be undone, and shows where.
 * @param {string} changed
 */
export function retype(changed) {
  if (changed === text.value) return;
  const old = text.value;
  let [start, end] = [0, 0];
  while (old[start] === changed[start]) start++;
  const most = Math.min(old.length, changed.length) - start;
  while (end < most && old.at(-1 - end) === changed.at(-1 - end)) end++;

  const [focused, { scrollX, scrollY }] = [document.activeElement, window];
  text.focus({ preventScroll: true });
  text.setSelectionRange(start, old.length - end);
  document.execCommand('insertText', false, changed.slice(start, changed.length - end));

  reveal(changed.slice(0, changed.length - end).split('\n').length);
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  scrollTo(scrollX, scrollY);
}
