// The state of the board's page, and what each click makes of it.

import { gameIn, linkTo, viewIn, writeAddress } from './address.js';
import { clearError, showError } from './alert.js';
import { Analyst } from './analyst.js';
import { bookName, teach } from './book.js';
import { Controls } from './controls.js';
import { positionAt, replay, rulesOf, transcript } from './game.js';
import { onTurn, saveGraph } from './graph.js';
import { Importer } from './importer.js';
import { follow } from './lab.js';
import { PROGRAM_FAILED, ask, hasStatus, isAbort, messageOf, onClick } from './page.js';
import { isModel, playerIn } from './picker.js';
import { onMove } from './squares.js';
import { analysesOf, drawGame, isYours, lastOwnTurn, mustReply } from './view.js';

/**
 * @typedef {import('./game.js').Setup} Setup
 * @typedef {import('./picker.js').Choice} Choice
 * @typedef {{ opponent?: Choice, judge?: Choice, learns?: boolean, book?: string }} Choices
 *
 * @typedef {object} State
 * @property {import('./game.js').Game} game
 * @property {string} gameId Another for each new game, though its moves may be the same.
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
 * @property {{ message: string, mayRecover: boolean }} [failure] Why the opponent has not moved.
 * @property {string} notice
 *
 * @typedef {(signal: AbortSignal) => Promise<Partial<State>>} Change
 */

/** The address gives the rest, before anything is drawn. */
const state = /** @type {State} */ ({
  showsValues: localStorage.getItem('advises') !== 'false',
  analyst: new Analyst('', draw),
});

/** The request that will change the game. A newer one aborts it. */
let pending = new AbortController();

const controls = new Controls({ newGame, takeSide, pick, choose, showValues });
const importer = new Importer(() => state.game.setup, review);

const isAtEnd = () => state.turn === state.game.moves.length;

function draw() {
  drawGame(state);
  controls.draw(state);
  importer.draw(state.source);
}

/**
 * Every change goes through here. It is drawn and addressed, and sets the players to work.
 * @param {Partial<State>} changes
 */
function update(changes) {
  Object.assign(state, changes);
  if (!state.isWaiting) writeAddress(state);

  const judge = playerIn(state, 'judge').name;
  if (state.analyst.judge !== judge) {
    state.analyst.dismiss();
    state.analyst = new Analyst(judge, draw);
  }
  const canReply = !state.isWaiting && !state.failure && playerIn(state, 'opponent').name;
  if (mustReply(state) && canReply) reply();
  draw();

  // A position that the opponent is about to leave is judged once its move is known.
  const { game, turn, showsValues } = state;
  const isLasting = (/** @type {number} */ at) => at < game.moves.length || isYours(state, at);
  const turns = [turn, ...game.positions.map((_, at) => at).reverse()].filter(isLasting);
  state.analyst.study(game, showsValues && judge ? turns : []);
}

/**
 * Applies what `load` gives, unless a newer change has begun by then.
 * @param {Change} load
 * @param {boolean} keepsOld Whether Back is to lead to the game as it was.
 */
async function change(load, keepsOld = false) {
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
async function load(setup, moves, signal) {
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
async function playOut(moves, isBranch, signal) {
  const { setup } = state.game;
  const game = await replay(setup, transcript(setup, moves), signal);
  const isLesson = game.result !== null && state.choices.learns && state.you !== 'both';
  const notice = isLesson ? await teach(state, game) : '';
  // Someone who has stepped back meanwhile stays there.
  return { game, notice, turn: isBranch || isAtEnd() ? moves.length : state.turn };
}

function reply() {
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
      return {
        failure: { message: messageOf(error), mayRecover: !hasStatus(error, PROGRAM_FAILED) },
      };
    }
  });
}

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

/** @param {Setup} setup */
function newGame(setup = state.game.setup, you = state.you) {
  return begin({ ...setup, start: undefined }, '', { you });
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
  if (you === 'both') return cutTo(state.game.moves.length, { you });
  const isOver = !state.game.positions[state.turn].side;
  return isOver ? newGame(state.game.setup, you) : cutTo(state.turn, { you });
}

/** @param {Choices} changed */
function choose(changed) {
  // An opponent that is thinking is asked no more.
  const isReplaced = mustReply(state) && Object.keys(changed).some((key) => key !== 'judge');
  if (isReplaced) pending.abort();
  const choices = { ...state.choices, ...changed };
  update(isReplaced ? { choices, isWaiting: false, failure: undefined } : { choices });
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
  if (state.analyst.mayRecover) update({});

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
  { id: 'new', key: 'n', act: () => newGame() },
  { id: 'retry', act: () => update({ turn: state.game.moves.length, failure: undefined }) },
  { id: 'share', act: share },
  { id: 'to-mistake', act: () => goTo(state.mistake?.turn ?? state.turn) },
  {
    id: 'save-graph',
    act: () => saveGraph(state.game, analysesOf(state), playerIn(state, 'judge').label),
  },
];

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
