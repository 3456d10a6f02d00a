// A game as the server describes it, and its address.

import { ask } from './page.js';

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
 * @property {number} age The number of moves played.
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
 * Whether a player is the file of a saved model. Only those are taken from an address, since
 * otherwise any link could start a program.
 * @param {string} player
 */
export function isModel(player) {
  return player.startsWith('reports/') && !player.includes('=');
}

/**
 * @param {Game} game
 * @param {number} turn The position that is shown.
 * @param {string} judge
 */
export function addressOf(game, turn, judge) {
  const parts = {
    ...positionAt(game, game.moves.length),
    at: turn < game.moves.length ? turn : '',
    model: isModel(judge) ? judge : '',
  };
  const given = Object.entries(parts).filter(([, value]) => (value ?? '') !== '');
  return `/board?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** @param {URLSearchParams} query */
export function readAddress(query) {
  /** @param {string} key */
  const number = (key) => {
    const text = query.get(key);
    if (text !== null && !/^\d{1,9}$/.test(text)) throw new Error(`\`${key}\` must be a number`);
    return text === null ? undefined : Number(text);
  };

  const [game, start] = [query.get('game') ?? 'othello', query.get('start') ?? undefined];
  const model = query.get('model') ?? '';
  return {
    setup: { game, pile: number('pile'), take: number('take'), start },
    moves: query.get('moves') ?? '',
    turn: number('at'),
    model: isModel(model) ? model : undefined,
  };
}
