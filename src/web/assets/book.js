// The file of games that an opponent learns from.

import { positionAt } from './game.js';
import { ask, messageOf } from './page.js';

/** @typedef {import('./state.js').State} State */

/**
 * Its name, which follows the game until someone types another.
 * @param {State} state
 */
export function bookName({ choices, rules }) {
  return choices.book || `book-${rules}.txt`;
}

/**
 * Adds a finished game to the book, and says what came of that. The tab notes each ending of each
 * game, so that one that is taken back and played again counts once.
 * @param {State} state
 * @param {import('./game.js').Game} game
 */
export async function addToBook(state, game) {
  const entry = { ...positionAt(game, game.moves.length), book: bookName(state) };
  const key = `taught ${state.gameId} ${JSON.stringify(entry)}`;
  if (sessionStorage.getItem(key)) return `This game is in ${entry.book} already.`;

  sessionStorage.setItem(key, 'true');
  try {
    return `This is game ${await ask('/api/learn', entry)} in ${entry.book}.`;
  } catch (error) {
    sessionStorage.removeItem(key);
    return `The game was not learned: ${messageOf(error)}`;
  }
}
