// The course of a game: a graph of its value, and its worst moves.

import { ask, byId, download, fill, make } from './page.js';

/**
 * @typedef {import('./game.js').Game} Game
 * @typedef {import('./analyst.js').Analysis} Analysis
 * @typedef {(Analysis | undefined)[]} Analyses One for each position.
 */

const WORST = 3;

const graph = byId('graph', SVGSVGElement);

/** The worst moves, as they were when the judge had last seen them all. */
let worst = /** @type {{ turn: number, analysis: Analysis }[]} */ ([]);

/** @param {(turn: number) => void} goTo Called with each turn that is clicked. */
export function onTurn(goTo) {
  graph.addEventListener('click', ({ clientX }) => {
    const { left, width } = graph.getBoundingClientRect();
    goTo(Math.round(((clientX - left) / width) * graph.viewBox.baseVal.width));
  });
  byId('worst', HTMLElement).addEventListener('click', ({ target }) => {
    if (target instanceof HTMLButtonElement) goTo(Number(target.value));
  });
}

/**
 * Each turn that has a value for Black, with that value.
 * @param {Analyses} analyses
 */
function leadsOf(analyses) {
  return analyses.flatMap((own, turn) => (own?.lead == null ? [] : [[turn, own.lead]]));
}

/**
 * The graph's x is the turn, and its y runs from -1 at the top to 1.
 * @param {Analyses} analyses
 * @param {number} turn
 */
function drawValue(analyses, turn) {
  const leads = leadsOf(analyses);
  const largest = Math.max(0, ...leads.map(([, lead]) => Math.abs(lead)));
  const points = leads.map(([at, lead]) => `${at},${-lead / (largest || 1)}`);
  const ends = leads.length ? [`${leads[leads.length - 1][0]},0`, `${leads[0][0]},0`] : [];

  const last = Math.max(analyses.length - 1, 1);
  graph.setAttribute('viewBox', `0 -1.1 ${last} 2.2`);
  byId('area', SVGElement).setAttribute('points', [...points, ...ends].join(' '));
  byId('curve', SVGElement).setAttribute('points', points.join(' '));
  byId('cursor', SVGElement).setAttribute('d', `M0 0H${last}M${turn} -2V2`);

  const hasNoValues = leads.length === 0 && analyses.some(Boolean);
  const reach = largest > 0 ? `, within ±${+largest.toFixed(2)}` : '';
  fill('reach', hasNoValues ? 'This judge rates moves, not positions.' : `Black's lead${reach}`);
  byId('save-graph', HTMLButtonElement).disabled = leads.length < 3;
}

/**
 * While the judge works, its progress is shown, and the list stays as it was.
 * @param {Game} game
 * @param {Analyses} analyses
 * @param {boolean} isJudging
 */
function listWorst({ positions, moves }, analyses, isJudging) {
  const judged = moves.flatMap((_, turn) =>
    analyses[turn] ? [{ turn, analysis: analyses[turn] }] : [],
  );
  if (judged.length === moves.length) {
    const losing = judged.filter(({ analysis }) => analysis.loss);
    worst = losing
      .sort((a, b) => Number(b.analysis.loss) - Number(a.analysis.loss))
      .slice(0, WORST);
  } else if (worst.some(({ turn, analysis }) => analyses[turn] !== analysis)) {
    worst = [];
  }

  const buttons = worst.map(({ turn, analysis: { played, lossText, moves } }) => {
    const { ply, side } = positions[turn];
    const text = `${ply + 1}. ${side} ${played}: ${lossText} worse than ${moves[0].move}`;
    return make('button', { type: 'button', value: String(turn) }, text);
  });
  fill('worst', ...buttons);

  const isAtWork = isJudging && judged.length < moves.length;
  fill('judged', isAtWork ? `Judging: ${judged.length} of ${moves.length} moves` : '');
}

/**
 * @param {Game} game
 * @param {Analyses} analyses
 * @param {number} turn
 * @param {boolean} isJudging
 */
export function drawGraph(game, analyses, turn, isJudging) {
  drawValue(analyses, turn);
  listWorst(game, analyses, isJudging);
}

/**
 * @param {Game} game
 * @param {Analyses} analyses
 * @param {string} judge
 */
export async function saveGraph({ positions }, analyses, judge) {
  const points = leadsOf(analyses).map(([turn, lead]) => [positions[turn].ply, lead]);
  download('game.svg', await ask('/api/graph', { judge, points }), 'image/svg+xml');
}
