// A game as the server describes it, and its address.

import { ask } from './page.js';

/** The stones game of an address that names no pile and no take. */
export const DEFAULT_PILE = 21;
export const DEFAULT_TAKE = 3;

/**
 * @typedef {object} Setup What a game is, before its moves.
 * @property {string} game
 * @property {number} [pile]
 * @property {number} [take]
 * @property {string} [start] A board that it begins at.
 *
 * @typedef {object} Position
 * @property {string | null} cells `X` for Black, `O` for White, or `-`.
 * @property {number | null} left The stones, in the game that has no cells.
 * @property {number} ply The number of moves played.
 * @property {'Black' | 'White' | null} side Who is to move.
 * @property {string[]} legal
 * @property {boolean} passed Whether the other side has just had to pass.
 *
 * @typedef {object} Game
 * @property {Setup} setup
 * @property {string[]} moves
 * @property {Position[]} positions One more than there are moves.
 * @property {Record<string, Position>} next Where each move leads from the last of them.
 * @property {number | null} result Black's lead, once it is over.
 */

/**
 * @param {Setup} setup
 * @param {string[]} moves
 */
export function transcript(setup, moves) {
  return moves.join(setup.game === 'stones' ? ' ' : '');
}

/**
 * How a request names the position after `turn` moves of a game.
 * @param {Game} game
 * @param {number} turn
 */
export function positionAt({ setup, moves }, turn) {
  return { ...setup, moves: transcript(setup, moves.slice(0, turn)) };
}

/**
 * @param {Setup} setup
 * @param {string} moves
 * @param {AbortSignal} [signal]
 * @returns {Promise<Game>}
 */
export async function replay(setup, moves, signal) {
  return { setup, ...(await ask('/api/line', { ...setup, moves }, signal)) };
}

/**
 * Equal for two games that the same players can play.
 * @param {Setup} setup
 */
export function rulesOf({ game, pile = DEFAULT_PILE, take = DEFAULT_TAKE }) {
  return game === 'stones' ? `${game}-${pile}-${take}` : game;
}
