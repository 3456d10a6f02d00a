// The board's state as an address. `web/layout.rs` writes such addresses too.
//
// Any site can link to one, so it names no player but those on offer and saved models, and no book.
// What else someone has typed is kept beside the address, in the tab's history.

import { positionAt } from './game.js';
import { queryOf, setAddress } from './page.js';
import { isModel, listedAs, playerIn } from './picker.js';

/** @typedef {import('./state.js').State} State */

/**
 * @param {URLSearchParams} query
 * @param {string} key
 */
function numberIn(query, key) {
  const text = query.get(key);
  if (text !== null && !/^\d{1,9}$/.test(text)) throw new Error(`\`${key}\` must be a number`);
  return text === null ? undefined : Number(text);
}

/**
 * @param {URLSearchParams} query
 * @returns {{ setup: import('./game.js').Setup, moves: string }}
 */
export function gameIn(query) {
  const [game, start] = [query.get('game') ?? 'othello', query.get('start') ?? undefined];
  const setup = { game, pile: numberIn(query, 'pile'), take: numberIn(query, 'take'), start };
  return { setup, moves: query.get('moves') ?? '' };
}

/**
 * Whether an address may name this player.
 * @param {State['offer']} offer
 * @param {string} name
 */
function mayBeLinked(offer, name) {
  return isModel(name) || Boolean(listedAs(offer, name));
}

/**
 * All else that an address says, once its game has been replayed.
 * @param {URLSearchParams} query
 * @param {Pick<State, 'game' | 'offer' | 'rules'>} loaded
 * @returns {Pick<State, 'turn' | 'you' | 'choices' | 'mistake' | 'source'>}
 */
export function viewIn(query, { game, offer, rules }) {
  const turnIn = (/** @type {string} */ key) =>
    Math.min(numberIn(query, key) ?? Infinity, game.moves.length);
  const player = (/** @type {string} */ role) => {
    const name = query.get(role) ?? query.get('model') ?? '';
    return mayBeLinked(offer, name) ? { name, rules } : undefined;
  };

  // A position that is opened from a link is for study, so no opponent replies to it.
  const isPosition = game.moves.length > 0 || game.setup.start || query.has('truth');
  const you = ['Black', 'White', 'both'].find((side) => side === query.get('you'));
  const [truth, answer, by, played, file] = ['truth', 'answer', 'by', 'played', 'file'].map(
    (key) => query.get(key) ?? '',
  );
  return {
    turn: turnIn('at'),
    you: you ?? (isPosition ? 'both' : 'Black'),
    choices: history.state?.choices ?? {
      you,
      opponent: player('opponent'),
      judge: player('judge'),
    },
    mistake: truth
      ? { turn: turnIn('mistake'), truth, answer, by, played: played || undefined }
      : undefined,
    source: file ? { file, number: numberIn(query, 'number') ?? 1 } : undefined,
  };
}

/**
 * A role's player, if an address may name it and has to.
 * @param {State} state
 * @param {'opponent' | 'judge'} role
 */
function playerFor(state, role) {
  const { name } = playerIn(state, role);
  return mayBeLinked(state.offer, name) && name !== state.offer[role] ? name : undefined;
}

/**
 * The position with its judge and any mistake: all that is of use to someone else.
 * @param {State} state
 */
function shared(state) {
  const { game, turn, mistake } = state;
  const { turn: mistaken, ...answers } = mistake ?? {};
  return {
    ...positionAt(game, game.moves.length),
    at: turn < game.moves.length ? turn : undefined,
    judge: playerFor(state, 'judge'),
    mistake: mistaken,
    ...answers,
  };
}

/** @param {State} state */
export function linkTo(state) {
  return `${location.origin}/board?${queryOf(shared(state))}`;
}

/** @param {State} state */
export function writeAddress(state) {
  const { you, source, choices, gameId } = state;
  const own = { you, opponent: playerFor(state, 'opponent'), ...source };
  setAddress(queryOf({ ...shared(state), ...own }), { choices, gameId });
}
