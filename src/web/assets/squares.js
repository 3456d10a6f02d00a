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
  board.addEventListener('click', ({ target }) => {
    const button = target instanceof Element ? target.closest('button') : null;
    if (button?.classList.contains('legal')) play(button.value);
  });
}

/** The board is one stop of the tab key, and the arrows move within it. */
board.addEventListener('keydown', (event) => {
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
  const parts = () => ['disc', 'value'].map((className) => make('span', { className }));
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
 * @param {import('./analyst.js').Analysis} [analysis]
 */
export function draw({ setup, positions, moves }, turn, isOpen, analysis) {
  const position = positions[turn];
  build(setup, position);
  const stones = Array.from({ length: position.left ?? 0 }, () => make('span'));
  board.querySelector('.pile')?.replaceChildren(...stones);

  buttons.forEach((button, nth) => {
    const [name, disc] = [button.value, DISCS[position.cells?.[nth] ?? '']];
    const isLegal = isOpen && position.legal.includes(name);
    const valued = analysis?.moves.find(({ move }) => move === name);

    button.dataset.disc = disc ?? '';
    button.classList.toggle('legal', isLegal);
    button.classList.toggle('last', name === moves[turn - 1]);
    button.classList.toggle('next', name === moves[turn]);
    button.classList.toggle(
      'best',
      valued?.value != null && valued.value === analysis?.moves[0].value,
    );
    button.children[1].textContent = valued?.text.replace(/ of .*/, '') ?? '';

    const state = disc ?? (isLegal ? 'legal' : '');
    button.ariaLabel = [position.cells ? name : `take ${name}`, state, valued?.text]
      .filter(Boolean)
      .join(', ');
    button.ariaDisabled = String(!isLegal);
  });

  if (!board.contains(document.activeElement)) {
    const entry = buttons.find((button) => button.classList.contains('legal')) ?? buttons[0];
    for (const button of buttons) button.tabIndex = button === entry ? 0 : -1;
  }
}
