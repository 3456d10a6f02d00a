// The board itself, or the pile of stones: what is drawn, and how it is worked by keyboard.

import { byId, make } from './page.js';

/** @typedef {import('./game.js').Position} Position */

const board = byId('board', HTMLElement);

/** @type {Record<string, string>} */
const DISCS = { X: 'Black', O: 'White' };

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {HTMLButtonElement[]} */
let buttons = [];
let width = 0;
let shape = '';

/** @param {(move: string) => void} play Called with each legal move that is clicked. */
export function onMove(play) {
  board.addEventListener('click', ({ target, detail }) => {
    const button = target instanceof Element ? target.closest('button') : null;
    // The reply can come between the halves of a double click, which would then play two turns.
    if (detail < 2 && button?.classList.contains('legal')) play(button.value);
  });
}

/** The board is one stop of the tab key, and the arrows move within it. */
board.addEventListener('keydown', (event) => {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
  const from = buttons.findIndex((button) => button === event.target);
  if (from < 0 || event.altKey || !(event.key in STEPS)) return;
  event.preventDefault();
  event.stopPropagation();

  const [across, down] = STEPS[event.key];
  const column = (from % width) + across;
  if (column >= 0 && column < width) buttons[from + across + down * width]?.focus();
});

board.addEventListener('focusin', ({ target }) => {
  for (const button of buttons) button.tabIndex = button === target ? 0 : -1;
});

/**
 * Rebuilds the buttons only for another game, so that the focus stays and discs can turn.
 * @param {import('./game.js').Setup} setup
 * @param {Position} position
 */
function build({ game, take = 3 }, { cells }) {
  if (shape === `${game} ${take}`) return;
  shape = `${game} ${take}`;
  width = cells ? Math.sqrt(cells.length) : take;

  const letters = Array.from({ length: width }, (_, nth) => String.fromCharCode(97 + nth));
  const numbers = letters.map((_, nth) => String(nth + 1));
  const names = cells ? numbers.flatMap((row) => letters.map((column) => column + row)) : numbers;
  const parts = () => ['disc', 'value', 'mark'].map((className) => make('span', { className }));
  buttons = names.map((value) =>
    make('button', { value, type: 'button', tabIndex: -1 }, ...parts()),
  );

  /** @type {(className: string, labels: string[]) => HTMLElement} */
  const ruler = (className, labels) =>
    make('div', { className, ariaHidden: 'true' }, ...labels.map((own) => make('span', {}, own)));
  const around = cells
    ? [ruler('letters', letters), ruler('numbers', numbers)]
    : [ruler('pile', [])];

  board.className = game;
  board.style.setProperty('--width', String(width));
  board.replaceChildren(...around, make('div', { className: 'squares' }, ...buttons));
}

/**
 * @param {import('./game.js').Game} game
 * @param {number} turn
 * @param {boolean} isOpen Whether a click may make a move.
 * @param {import('./analyst.js').Analysis | undefined} analysis
 * @param {import('./mistake.js').Marks} marks
 */
export function drawBoard({ setup, positions, moves }, turn, isOpen, analysis, marks) {
  const position = positions[turn];
  build(setup, position);
  // Stones that are taken keep their places, so that the buttons below keep theirs.
  const stones = Array.from({ length: positions[0].left ?? 0 }, (_, nth) =>
    make('span', { className: nth < (position.left ?? 0) ? '' : 'taken' }),
  );
  board.querySelector('.pile')?.replaceChildren(...stones);

  buttons.forEach((button, nth) => {
    const [name, disc] = [button.value, DISCS[position.cells?.[nth] ?? '']];
    const isLegal = isOpen && position.legal.includes(name);
    const valued = analysis?.moves.find(({ move }) => move === name);

    button.dataset.disc = disc ?? '';
    button.classList.toggle('legal', isLegal);
    button.classList.toggle('last', name === moves[turn - 1]);
    button.classList.toggle('next', name === (moves[turn] ?? marks.played));
    button.classList.toggle('truth', name === marks.truth);
    button.classList.toggle('answer', name === marks.answer);
    button.classList.toggle(
      'best',
      valued?.value != null && valued.value === analysis?.moves[0].value,
    );
    button.children[1].textContent = valued?.text.replace(/ of .*/, '') ?? '';

    const state = disc ?? (isLegal ? 'legal' : '');
    const mark =
      (name === marks.truth && 'the truth') || (name === marks.answer && "the model's answer");
    button.ariaLabel = [position.cells ? name : `take ${name}`, state, valued?.text, mark]
      .filter(Boolean)
      .join(', ');
    button.ariaDisabled = String(!isLegal);
  });

  if (!board.contains(document.activeElement)) {
    const entry = buttons.find((button) => button.classList.contains('legal')) ?? buttons[0];
    for (const button of buttons) button.tabIndex = button === entry ? 0 : -1;
  }
}
