// Draws the board's page as the game stands. It changes nothing of the game.

import { explain, say } from './analysis.js';
import { transcript } from './game.js';
import { drawGraph } from './graph.js';
import { byId } from './page.js';
import { draw } from './squares.js';

/**
 * @typedef {object} State
 * @property {import('./game.js').Game} game
 * @property {number} turn The position that is shown.
 * @property {string} you `Black`, `White` or `both`.
 * @property {string} [opponent] The opponent's name.
 * @property {boolean} mustReply Whether the opponent is to move here.
 * @property {boolean} isWaiting Whether a request is about to change the game.
 * @property {boolean} canUndo
 * @property {import('./analyst.js').Analyst} [analyst] None while values are hidden.
 */

/** @param {State} state */
function situation({ game, turn, you, opponent, mustReply, isWaiting }) {
  const { side, passed } = game.positions[turn];
  if (!side) {
    if (game.result === 0) return 'It is a draw.';
    const winner = Number(game.result) > 0 ? 'Black' : 'White';
    if (you === 'both') return `${winner} wins.`;
    return winner === you ? 'You win.' : 'You lose.';
  }

  const pass = passed ? `${side === 'Black' ? 'White' : 'Black'} has no move and passes. ` : '';
  if (mustReply) return `${pass}${opponent} ${isWaiting ? 'is thinking…' : 'has not moved.'}`;
  return pass + (side === you && turn === game.moves.length ? 'Your move.' : `${side} to move.`);
}

/** @param {State} state */
function tally({ game, turn }) {
  const { cells, left, age } = game.positions[turn];
  const count = (/** @type {string} */ mark) =>
    [...(cells ?? '')].filter((own) => own === mark).length;
  const state = { othello: `Black ${count('X')}, White ${count('O')}`, stones: `${left} left` };
  const whole = turn === game.moves.length ? '' : ` of ${age - turn + game.moves.length}`;
  const place = age > 0 ? `after move ${age}${whole}` : 'at the start';
  return [Object(state)[game.setup.game], place].filter(Boolean).join(' · ');
}

/** @param {State} state */
export function show(state) {
  const { game, turn, you, mustReply, isWaiting, canUndo, analyst } = state;
  const analyses = game.positions.map((_, at) => analyst?.analysis(game, at));
  const analysis = analyses[turn];
  draw(game, turn, !mustReply, analysis);
  drawGraph(game, analyses, turn);

  const status = byId('status', HTMLElement);
  if (status.textContent !== situation(state)) status.textContent = situation(state);
  byId('tally', HTMLElement).textContent = tally(state);
  byId('transcript', HTMLElement).textContent = transcript(game.setup, game.moves);
  byId('course', HTMLElement).hidden = game.moves.length === 0 || !analyst;
  byId('rivalry', HTMLElement).hidden = you === 'both';
  byId('retry', HTMLElement).hidden = !mustReply || isWaiting;

  const [isFirst, isLast] = [turn === 0, turn === game.moves.length];
  const idle = { first: isFirst, back: isFirst, forward: isLast, last: isLast, undo: !canUndo };
  for (const [id, isIdle] of Object.entries(idle))
    byId(id, HTMLElement).ariaDisabled = String(isIdle);

  if (analysis) explain(analysis);
  else if (!analyst) say('Values are hidden.');
  else if (analyst.failure) say(analyst.failure, 'message below');
  else if (mustReply) say('Waiting for the opponent.');
  else if (game.positions[turn].side) say('Thinking…');
  else say('The game is over. Step back to see each move judged.');
}
