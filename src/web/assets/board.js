// The board's page: what each click and each key does.

import { gameIn, linkTo, viewIn } from './address.js';
import { clearError, showError } from './alert.js';
import { Controls } from './controls.js';
import { positionAt } from './game.js';
import { onTurn, saveGraph } from './graph.js';
import { Importer } from './importer.js';
import { follow } from './lab.js';
import { ask, onClick } from './page.js';
import { isModel, playerIn } from './picker.js';
import { onMove } from './squares.js';
import { change, choose, isAtEnd, load, onChange, playOut, reply, state, update } from './state.js';
import { analysesOf, drawGame, lastOwnTurn, mustReply } from './view.js';

/**
 * @typedef {import('./game.js').Setup} Setup
 * @typedef {import('./state.js').State} State
 */

/**
 * What no longer holds once the game goes another way from a turn on.
 * @param {number} turn
 */
function leaving(turn) {
  const { mistake, game, source } = state;
  const isWhole = turn === game.moves.length;
  return {
    mistake: mistake && mistake.turn <= turn ? mistake : undefined,
    source: isWhole ? source : undefined,
  };
}

/** @param {string} move */
function play(move) {
  const { game, turn } = state;
  if (move === game.moves[turn]) return goTo(turn + 1);
  // The position is about to be replaced.
  if (state.isWaiting && isAtEnd() && game.next[move]) return;

  const [moves, rest, isBranch] = [[...game.moves.slice(0, turn), move], leaving(turn), !isAtEnd()];
  const ahead = isBranch ? undefined : game.next[move];
  const played = change(
    async (signal) => ({ ...(await playOut(moves, isBranch, signal)), ...rest }),
    isBranch,
  );

  // The move shows at once, unless it ends the game: only the server knows the result.
  if (ahead?.side) {
    const positions = [...game.positions, ahead];
    update({ game: { ...game, moves, positions, next: {} }, turn: turn + 1 });
  }
  return played;
}

/** @param {number} at */
function goTo(at) {
  clearError();
  update({ turn: Math.max(0, Math.min(at, state.game.moves.length)) });
}

/**
 * Drops the moves from a turn on.
 * @param {number} turn
 * @param {Partial<State>} changes
 */
function cutTo(turn, changes = {}) {
  const { game } = state;
  const rest = { ...leaving(turn), ...changes };
  return change(
    async (signal) => ({
      ...(await load(game.setup, positionAt(game, turn).moves, signal)),
      ...rest,
    }),
    turn < game.moves.length,
  );
}

/**
 * @param {Setup} setup
 * @param {string} moves
 * @param {Partial<State>} changes
 */
function begin(setup, moves, changes) {
  const fresh = { gameId: crypto.randomUUID(), mistake: undefined, source: undefined, ...changes };
  return change(async (signal) => ({ ...(await load(setup, moves, signal)), ...fresh }), true);
}

/**
 * After a review, the person has the colour again that they had chosen.
 * @param {Setup} setup
 */
function newGame(setup) {
  return begin(setup, '', { you: state.choices.you ?? 'Black' });
}

/**
 * @param {import('./importer.js').Transcript} position
 * @param {import('./importer.js').Source} [source]
 */
function review({ start, moves }, source) {
  return begin({ ...state.game.setup, start }, moves, { you: 'both', source });
}

/**
 * A colour is played from the position that is shown, or after the end in a new game.
 * @param {string} you
 */
function takeSide(you) {
  update({ choices: { ...state.choices, you } });
  if (you === 'both') return cutTo(state.game.moves.length, { you });
  const isOver = !state.game.positions[state.turn].side;
  return isOver ? newGame(controls.setup()) : cutTo(state.turn, { you });
}

/**
 * A model that becomes the opponent becomes the judge too.
 * @param {'opponent' | 'judge'} role
 * @param {string} name
 * @param {boolean} isTyped
 */
function pick(role, name, isTyped) {
  const choice = { name, rules: isTyped ? undefined : state.rules };
  choose(isModel(name) ? { judge: choice, [role]: choice } : { [role]: choice });
}

/** @param {boolean} showsValues */
function showValues(showsValues) {
  localStorage.setItem('advises', String(showsValues));
  update({ showsValues });
}

/** @param {URLSearchParams} query */
function open(query) {
  return change(async (signal) => {
    const { setup, moves } = gameIn(query);
    const loaded = await load(setup, moves, signal);
    const gameId = history.state?.gameId ?? crypto.randomUUID();
    return { ...loaded, ...viewIn(query, loaded), gameId };
  });
}

async function share() {
  await navigator.clipboard.writeText(linkTo(state));
  update({ notice: 'The address of this position is copied.' });
}

/** @type {import('./lab.js').Listener} */
async function labChanged(lab, before) {
  if (!lab) return;
  if (state.failure?.mayRecover && mustReply(state) && !state.isWaiting) reply();
  if (state.analyst.failure?.mayRecover) update({});

  if (lab.server !== before?.server || lab.history !== before.history) {
    const { rules, game } = state;
    const offer = await ask('/api/players', game.setup);
    const isNew = JSON.stringify(offer) !== JSON.stringify(state.offer);
    if (isNew && rules === state.rules) update({ offer });
  }
}

/** What each button does, and the key that does the same. */
const ACTIONS = [
  { id: 'first', key: 'home', act: () => goTo(0) },
  { id: 'back', key: 'arrowleft', act: () => goTo(state.turn - 1) },
  { id: 'forward', key: 'arrowright', act: () => goTo(state.turn + 1) },
  { id: 'last', key: 'end', act: () => goTo(Infinity) },
  { id: 'undo', key: 'u', act: () => lastOwnTurn(state) >= 0 && cutTo(lastOwnTurn(state)) },
  { id: 'new', key: 'n', act: () => newGame(controls.setup()) },
  { id: 'retry', act: () => update({ turn: state.game.moves.length, failure: undefined }) },
  { id: 'share', act: share },
  { id: 'to-mistake', act: () => goTo(state.mistake?.turn ?? state.turn) },
  {
    id: 'save-graph',
    act: () => saveGraph(state.game, analysesOf(state), playerIn(state, 'judge').label),
  },
];

/** @type {Controls} */
const controls = new Controls({ newGame, takeSide, pick, choose, showValues });
const importer = new Importer(() => state.game.setup, review);
onChange(() => {
  drawGame(state);
  controls.draw(state);
  importer.draw(state.source);
});

await open(new URLSearchParams(location.search)).catch((error) => {
  showError(error);
  return open(new URLSearchParams());
});

for (const { id, act } of ACTIONS) onClick(id, act);
addEventListener('keydown', (event) => {
  const isTyping =
    event.target instanceof Element && event.target.matches('input, select, textarea');
  const action = ACTIONS.find(({ key }) => key === event.key.toLowerCase());
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action.act();
});
addEventListener('popstate', () => open(new URLSearchParams(location.search)));
onMove(play);
onTurn(goTo);
follow(labChanged);
