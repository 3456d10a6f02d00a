// The course of a game: a graph of its value, and its worst moves.

import { byId, make } from './page.js';

/** @typedef {import('./analyst.js').Analysis | undefined} MaybeAnalysis */

const WORST = 3;

const graph = byId('graph', SVGSVGElement);
const worst = byId('worst', HTMLElement);

let last = 1;

/** @param {(turn: number) => void} goTo Called with each turn that is clicked. */
export function onTurn(goTo) {
  graph.addEventListener('click', ({ clientX }) => {
    const { left, width } = graph.getBoundingClientRect();
    goTo(Math.round(((clientX - left) / width) * last));
  });
  worst.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLButtonElement) goTo(Number(target.value));
  });
}

/**
 * The graph's x is the turn, and its y runs from -1 at the top to 1.
 * @param {MaybeAnalysis[]} analyses
 * @param {number} turn
 */
function drawValue(analyses, turn) {
  const leads = analyses.flatMap((own, at) => (own?.lead == null ? [] : [[at, own.lead]]));
  const largest = Math.max(...leads.map(([, lead]) => Math.abs(lead)));
  const points = leads.map(([at, lead]) => `${at},${-lead / (largest || 1)}`);
  const ends = leads.length ? [`${leads[leads.length - 1][0]},0`, `${leads[0][0]},0`] : [];

  last = Math.max(analyses.length - 1, 1);
  graph.setAttribute('viewBox', `0 -1.1 ${last} 2.2`);
  byId('area', SVGElement).setAttribute('points', [...points, ...ends].join(' '));
  byId('curve', SVGElement).setAttribute('points', points.join(' '));
  byId('cursor', SVGElement).setAttribute('d', `M0 0H${last}M${turn} -2V2`);

  const hasNoValues = leads.length === 0 && analyses.some(Boolean);
  byId('plot', HTMLElement).hidden = hasNoValues;
  byId('reach', HTMLElement).textContent = hasNoValues
    ? 'This judge rates moves and not positions, so it has no graph.'
    : `The value for Black, move by move${largest > 0 ? `, within ±${+largest.toFixed(2)}` : ''}.`;
}

/**
 * @param {import('./game.js').Game} game
 * @param {MaybeAnalysis[]} analyses
 */
function listWorst({ positions }, analyses) {
  const losses = analyses.flatMap((own, turn) =>
    own?.loss ? [{ ...own, loss: own.loss, turn }] : [],
  );
  const buttons = losses
    .sort((a, b) => b.loss - a.loss)
    .slice(0, WORST)
    .map((own) => {
      const { age, side } = positions[own.turn];
      const fault = `${own.lossText} worse than ${own.moves[0].move}`;
      const text = `${age + 1}. ${side} ${own.played}: ${fault}`;
      return make('button', { type: 'button', value: String(own.turn) }, text);
    });

  // Keep unchanged buttons, so that they keep the focus.
  if (worst.textContent === buttons.map((button) => button.textContent).join('')) return;
  worst.replaceChildren(...buttons);
  byId('worst-title', HTMLElement).hidden = buttons.length === 0;
}

/**
 * @param {import('./game.js').Game} game
 * @param {MaybeAnalysis[]} analyses One for each position.
 * @param {number} turn
 */
export function drawGraph(game, analyses, turn) {
  drawValue(analyses, turn);
  listWorst(game, analyses);
}
