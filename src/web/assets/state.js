// The state of the board's page, and what follows from each change of it.

import { writeAddress } from './address.js';
import { clearError } from './alert.js';
import { Analyst } from './analyst.js';
import { addToBook, bookName } from './book.js';
import { positionAt, replay, rulesOf, transcript } from './game.js';
import { marksOf } from './mistake.js';
import { ask, isAbort, playerFailure } from './page.js';
import { playerIn } from './picker.js';
import { isYours, mustReply } from './view.js';

/**
 * @typedef {import('./game.js').Setup} Setup
 * @typedef {import('./picker.js').Choice} Choice
 * @typedef {{ you?: string, opponent?: Choice, judge?: Choice, learns?: boolean, book?: string }}
 *   Choices What the person has chosen, which outlasts a game.
 *
 * @typedef {object} State
 * @property {import('./game.js').Game} game
 * @property {string} gameId Unique to each new game, even if its moves repeat an earlier one.
 * @property {string} rules
 * @property {import('./picker.js').Offer} offer
 * @property {number} turn The position that is shown.
 * @property {string} you `Black`, `White` or `both`.
 * @property {Choices} choices
 * @property {import('./mistake.js').Mistake} [mistake]
 * @property {import('./importer.js').Source} [source] The file that the game is from.
 * @property {boolean} showsValues
 * @property {Analyst} analyst
 * @property {boolean} isWaiting Whether a request is about to change the game.
 * @property {import('./page.js').PlayerFailure} [failure] Why the opponent has not moved.
 * @property {string} notice
 *
 * @typedef {(signal: AbortSignal) => Promise<Partial<State>>} Change
 */

/** The address gives the rest, before anything is drawn. */
export const state = /** @type {State} */ ({
  showsValues: localStorage.getItem('advises') !== 'false',
  analyst: new Analyst('', truthAt, () => {}),
});

/** The request that will change the game. A newer one aborts it. */
let pending = new AbortController();
let draw = () => {};

export const isAtEnd = () => state.turn === state.game.moves.length;

/**
 * The move that was right in a report's mistake, if the truth is a move.
 * @param {number} turn
 * @returns {string | undefined}
 */
function truthAt(turn) {
  const { truth } = marksOf(state.mistake, turn);
  return state.game.positions[turn].legal.find((move) => move === truth);
}

/** @param {() => void} drawPage Called after each change, and as the judge works. */
export function onChange(drawPage) {
  draw = drawPage;
}

/**
 * Every change goes through here. It is drawn and addressed, and sets the players to work.
 * @param {Partial<State>} changes
 */
export function update(changes) {
  Object.assign(state, changes);
  if (!state.isWaiting) writeAddress(state);

  const judge = playerIn(state, 'judge').name;
  if (state.analyst.judge !== judge) {
    state.analyst.cancel();
    state.analyst = new Analyst(judge, truthAt, draw);
  }
  const canReply = !state.isWaiting && !state.failure && playerIn(state, 'opponent').name;
  if (mustReply(state) && canReply) reply();
  draw();

  // A position that the opponent is about to leave is judged once its move is known.
  const { game, turn, showsValues } = state;
  const isLasting = (/** @type {number} */ at) => at < game.moves.length || isYours(state, at);
  const turns = [turn, ...game.positions.map((_, at) => at).reverse()].filter(isLasting);
  state.analyst.analyse(game, showsValues && judge ? turns : []);
}

/**
 * Applies what `load` gives, unless a newer change has begun by then.
 * @param {Change} load
 * @param {boolean} keepsOld Whether Back is to lead to the game as it was.
 */
export async function change(load, keepsOld = false) {
  pending.abort();
  pending = new AbortController();
  const { signal } = pending;
  state.isWaiting = true;
  try {
    const changes = await load(signal);
    signal.throwIfAborted();
    if (state.game) clearError();
    const isWorthKeeping = keepsOld && (state.game.moves.length > 0 || state.game.setup.start);
    if (isWorthKeeping) history.pushState(history.state, '');
    update({ isWaiting: false, failure: undefined, notice: '', ...changes });
  } catch (error) {
    if (state.game && !signal.aborted) update({ isWaiting: false });
    throw error;
  }
}

/**
 * A game with the players that it can have.
 * @param {Setup} setup
 * @param {string} moves
 * @param {AbortSignal} signal
 */
export async function load(setup, moves, signal) {
  const rules = rulesOf(setup);
  const [game, offer] = await Promise.all([
    replay(setup, moves, signal),
    rules === state.rules ? state.offer : ask('/api/players', setup, signal),
  ]);
  return { game, rules, offer, turn: game.moves.length };
}

/**
 * The game after a move. If that ends it, any book learns it.
 * @param {string[]} moves
 * @param {boolean} isBranch Whether the move replaces later ones.
 * @param {AbortSignal} signal
 */
export async function playOut(moves, isBranch, signal) {
  const { setup } = state.game;
  const game = await replay(setup, transcript(setup, moves), signal);
  const isForBook = game.result !== null && state.choices.learns && state.you !== 'both';
  const notice = isForBook ? await addToBook(state, game) : '';
  // Someone who has stepped back meanwhile stays there.
  return { game, notice, turn: isBranch || isAtEnd() ? moves.length : state.turn };
}

export function reply() {
  const { game, choices } = state;
  const question = {
    ...positionAt(game, game.moves.length),
    player: playerIn(state, 'opponent').name,
    book: choices.learns ? bookName(state) : undefined,
    seed: crypto.getRandomValues(new Uint32Array(1))[0],
  };
  return change(async (signal) => {
    try {
      const move = await ask('/api/reply', question, signal);
      return await playOut([...game.moves, move], false, signal);
    } catch (error) {
      if (isAbort(error)) throw error;
      return { failure: playerFailure(error) };
    }
  });
}

/** @param {Choices} changed */
export function choose(changed) {
  // An opponent that is thinking is asked no more.
  const isReplaced = mustReply(state) && Object.keys(changed).some((key) => key !== 'judge');
  if (isReplaced) pending.abort();
  const choices = { ...state.choices, ...changed };
  update(isReplaced ? { choices, isWaiting: false, failure: undefined } : { choices });
}
