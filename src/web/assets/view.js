// Draws the board's page from its state. It changes nothing.

import { explain, say } from './analysis.js';
import { transcript } from './game.js';
import { drawGraph } from './graph.js';
import { drawMistake, marksOf } from './mistake.js';
import { byId, fill, prose } from './page.js';
import { playerIn } from './picker.js';
import { drawBoard } from './squares.js';

/** @typedef {import('./state.js').State} State */

/**
 * Whether it is for the person to move in a position.
 * @param {State} state
 * @param {number} turn
 */
export function isYours({ you, game }, turn) {
  return you === 'both' || game.positions[turn].side === you;
}

/** @param {State} state */
export function mustReply(state) {
  const { game, turn } = state;
  return turn === game.moves.length && game.result === null && !isYours(state, turn);
}

/**
 * The turn that an undo leads back to, or -1.
 * @param {State} state
 */
export function lastOwnTurn(state) {
  return state.game.moves.slice(0, state.turn).findLastIndex((_, at) => isYours(state, at));
}

/** @param {State} state */
export function analysesOf({ game, analyst, showsValues }) {
  return game.positions.map((_, at) => (showsValues ? analyst.analysis(game, at) : undefined));
}

/**
 * A pass of yours is shown until your next move, because the opponent's reply may come at once.
 * @param {State} state
 */
function pass(state) {
  const { side, passed } = state.game.positions[state.turn];
  const before = state.game.positions[state.turn - 1];
  if (passed && side) {
    const passer = side === 'Black' ? 'White' : 'Black';
    return passer === state.you
      ? 'You have no move and pass. '
      : `${passer} has no move and passes. `;
  }
  return before?.passed && !isYours(state, state.turn - 1) ? 'You had no move and passed. ' : '';
}

/** @param {State} state */
function situation(state) {
  const { game, turn, you, isWaiting } = state;
  const { side } = game.positions[turn];
  if (!side) {
    if (game.result === 0) return 'It is a draw.';
    const winner = Number(game.result) > 0 ? 'Black' : 'White';
    if (you === 'both') return `${winner} wins.`;
    return winner === you ? 'You win.' : 'You lose.';
  }

  if (!mustReply(state)) {
    return side === you && turn === game.moves.length ? 'Your move.' : `${side} to move.`;
  }
  const { label } = playerIn(state, 'opponent');
  return label ? `${label} ${isWaiting ? 'is thinking…' : 'has not moved.'}` : 'Name an opponent.';
}

/** @param {State} state */
function tally({ game, turn }) {
  const { cells, left, ply } = game.positions[turn];
  const count = (/** @type {string} */ mark) =>
    [...(cells ?? '')].filter((own) => own === mark).length;
  const state = { othello: `Black ${count('X')}, White ${count('O')}`, stones: `${left} left` };
  const whole = turn === game.moves.length ? '' : ` of ${ply - turn + game.moves.length}`;
  const place = ply > 0 ? `after move ${ply}${whole}` : 'at the start';
  return [Object(state)[game.setup.game], place].filter(Boolean).join(' · ');
}

/** @param {State} state */
function drawSteps(state) {
  const [isFirst, isLast] = [state.turn === 0, state.turn === state.game.moves.length];
  const cannotUndo = lastOwnTurn(state) < 0;
  const idle = { first: isFirst, back: isFirst, forward: isLast, last: isLast, undo: cannotUndo };
  for (const [id, isIdle] of Object.entries(idle))
    byId(id, HTMLElement).ariaDisabled = String(isIdle);
}

/**
 * @param {State} state
 * @param {import('./analyst.js').Analysis | undefined} analysis
 */
function drawAnalysis(state, analysis) {
  const { analyst, showsValues, game, turn } = state;
  // The panel's height depends on the judge alone, so that the graph below stays where it is.
  byId('analysis', HTMLElement).classList.toggle('tall', analyst.judge.endsWith('.json'));

  if (!showsValues) say('Values are hidden.');
  else if (!analyst.judge) say('Name a judge.');
  else if (analysis) explain(analysis, turn < game.moves.length);
  else if (analyst.failure) say(analyst.failure.message, 'message below');
  else if (mustReply(state)) say('Waiting for the opponent.');
  else if (game.positions[turn].side) say('Thinking…');
  else say('The game is over. Step back to see each move judged.');
}

/** @param {State} state */
export function drawGame(state) {
  const { game, turn, analyst, failure } = state;
  const analyses = analysesOf(state);
  const isJudging = state.showsValues && Boolean(analyst.judge) && !analyst.failure;

  drawBoard(game, turn, !mustReply(state), analyses[turn], marksOf(state.mistake, turn));
  drawGraph(game, analyses, turn, isJudging);
  drawMistake(state, playerIn(state, 'judge'));
  drawAnalysis(state, analyses[turn]);
  drawSteps(state);

  fill('status', pass(state) + situation(state));
  fill('tally', tally(state));
  fill('transcript', transcript(game.setup, game.moves));
  fill('notice', ...prose(failure?.message ?? state.notice));
  byId('notice', HTMLElement).classList.toggle('below', Boolean(failure));
  byId('retry', HTMLElement).hidden = !failure;
}
