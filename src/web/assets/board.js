// Who plays what on the board, and what follows each click.

import { Analyst } from './analyst.js';
import { addressOf, isModel, positionAt, readAddress, replay, transcript } from './game.js';
import { onTurn } from './graph.js';
import { onImport } from './importer.js';
import { ask, byId, dismiss, isAbort, showError } from './page.js';
import { Picker } from './picker.js';
import { onMove } from './squares.js';
import { show } from './view.js';

/** @typedef {import('./game.js').Setup} Setup */

const kind = byId('kind', HTMLSelectElement);
const pile = byId('pile', HTMLInputElement);
const take = byId('take', HTMLInputElement);
const you = byId('you', HTMLSelectElement);
const learns = byId('learns', HTMLInputElement);
const book = byId('book', HTMLInputElement);
const advises = byId('advises', HTMLInputElement);
const notice = byId('notice', HTMLElement);
const opponent = new Picker('opponent', changeOpponent);
const judge = new Picker('judge', settle);

/** @type {import('./game.js').Game} */
let game;
/** The position that is shown. */
let turn = 0;
let analyst = new Analyst('', render);
/** The pending request that will change the game. A newer one aborts it. */
let pending = new AbortController();
let isWaiting = false;
/** The game whose players are on offer. */
let offered = '';
/** The last game added to the book, so that undoing and replaying a move does not add it twice. */
let taught = '';

/** @param {number} at */
const isYours = (at) => you.value === 'both' || game.positions[at].side === you.value;
const isAtEnd = () => turn === game.moves.length;
const mustReply = () => isAtEnd() && game.result === null && !isYours(turn);

/** The turn that an undo leads back to, or -1. */
const lastOwnTurn = () => game.moves.slice(0, turn).findLastIndex((_, at) => isYours(at));

function render() {
  book.hidden = !learns.checked;
  show({
    game,
    turn,
    you: you.value,
    opponent: opponent.label,
    mustReply: mustReply(),
    isWaiting,
    canUndo: lastOwnTurn() >= 0,
    analyst: advises.checked ? analyst : undefined,
  });
}

function showSetup() {
  const { setup } = game;
  [kind.value, pile.value, take.value] = [setup.game, `${setup.pile ?? 21}`, `${setup.take ?? 3}`];
  byId('stones', HTMLElement).hidden = setup.game !== 'stones';
}

/** Saves the game in the address and the choices in the tab's history, so a reload resumes it. */
function remember() {
  const choices = {
    you: you.value,
    opponent: opponent.value,
    judge: judge.value,
    learns: learns.checked,
    book: book.value,
  };
  history.replaceState(choices, '', addressOf(game, turn, judge.value));
}

/** Runs after any change: redraws, and starts the analysis and the opponent's reply. */
function settle() {
  if (analyst.judge !== judge.value) {
    analyst.dismiss();
    analyst = new Analyst(judge.value, render);
  }
  if (mustReply() && !isWaiting) reply();
  remember();
  render();

  // A position that the opponent is about to leave is judged once its move is known.
  const isLasting = (/** @type {number} */ at) => at < game.moves.length || isYours(at);
  const turns = [turn, ...game.positions.map((_, at) => at).reverse()].filter(isLasting);
  analyst.study(game, advises.checked ? turns : []);
}

/**
 * Puts the game that `next` gives on the board, unless a newer change aborts it.
 * @param {(signal: AbortSignal) => Promise<typeof game>} next
 * @param {number} [at] The position to show, if not the last.
 */
async function change(next, at = Infinity) {
  pending.abort();
  pending = new AbortController();
  const { signal } = pending;
  const wasAtEnd = game && isAtEnd();
  isWaiting = true;
  try {
    const changed = await next(signal);
    signal.throwIfAborted();
    // Someone who has stepped back meanwhile stays there.
    if (wasAtEnd && !isAtEnd()) at = Math.min(at, turn);
    game = changed;
  } catch (error) {
    if (!isAbort(error)) isWaiting = false;
    if (game && !isWaiting) showSetup();
    if (game) render();
    throw error;
  }
  [turn, isWaiting] = [Math.min(at, game.moves.length), false];
  showSetup();
  settle();
}

/**
 * @param {string[]} moves
 * @param {AbortSignal} signal
 */
async function playOut(moves, signal) {
  const next = await replay(game.setup, transcript(game.setup, moves), signal);
  const isLesson = next.result !== null && learns.checked && you.value !== 'both';
  if (isLesson && taught !== moves.join()) {
    const finished = { ...positionAt(next, moves.length), book: book.value };
    const games = await ask('/api/learn', finished).catch(showError);
    if (games)
      [taught, notice.textContent] = [moves.join(), `This is game ${games} in ${book.value}.`];
  }
  return next;
}

function reply() {
  const question = {
    ...positionAt(game, turn),
    player: opponent.value,
    book: learns.checked ? book.value : undefined,
    seed: crypto.getRandomValues(new Uint32Array(1))[0],
  };
  const moves = game.moves;
  return change(async (signal) =>
    playOut([...moves, await ask('/api/reply', question, signal)], signal),
  );
}

/** Before a game loses moves it gets an entry in the tab's history, so Back leads to it again. */
function bookmark() {
  dismiss();
  notice.textContent = '';
  if (game.moves.length > 0 || game.setup.start) history.pushState(history.state, '');
}

/** @param {string} move */
function play(move) {
  if (move === game.moves[turn]) return goTo(turn + 1);
  // Ignore a move in a position that is about to be replaced, as after a double click.
  if (isWaiting && isAtEnd() && game.next[move]) return;
  if (!isAtEnd()) bookmark();
  dismiss();
  const moves = [...game.moves.slice(0, turn), move];
  const ahead = isAtEnd() ? game.next[move] : undefined;
  const played = change((signal) => playOut(moves, signal));

  // The move shows at once, unless it ends the game: only the server knows the result.
  if (ahead?.side) {
    game = { ...game, moves, positions: [...game.positions, ahead], next: {} };
    turn += 1;
    render();
  }
  return played;
}

/** @param {number} at */
function goTo(at) {
  turn = Math.max(0, Math.min(at, game.moves.length));
  settle();
}

/** @param {number} at */
function cutTo(at) {
  if (at < game.moves.length) bookmark();
  return change((signal) => replay(game.setup, positionAt(game, at).moves, signal));
}

function undo() {
  return lastOwnTurn() >= 0 && cutTo(lastOwnTurn());
}

function changeOpponent() {
  dismiss();
  if (isModel(opponent.value)) judge.choose(opponent.value);
  return mustReply() ? cutTo(turn) : settle();
}

/**
 * Replays a game, and if it is of another kind, offers that kind's players.
 * @param {Setup} setup
 * @param {string} moves
 * @param {AbortSignal} signal
 */
async function begin(setup, moves, signal) {
  const rules = JSON.stringify([setup.game, setup.pile, setup.take]);
  const [next, offer] = await Promise.all([
    replay(setup, moves, signal),
    rules === offered ? null : ask('/api/players', setup, signal),
  ]);
  if (!offer) return next;

  offered = rules;
  for (const picker of [opponent, judge]) picker.offer(offer);
  opponent.choose(offer.opponent);
  judge.choose(offer.judge);

  book.value = `book-${[setup.game, setup.pile, setup.take].filter(Boolean).join('-')}.txt`;
  return next;
}

function newGame() {
  const isStones = kind.value === 'stones';
  if (isStones && !(pile.reportValidity() && take.reportValidity())) return;

  bookmark();
  taught = '';
  const size = isStones ? { pile: pile.valueAsNumber, take: take.valueAsNumber } : {};
  return change((signal) => begin({ game: kind.value, ...size }, '', signal));
}

/** A position opened from a link is for study, so the opponent does not reply to it. */
async function openAddress() {
  const { setup, moves, turn: at, model } = readAddress(new URLSearchParams(location.search));
  const choices = history.state ?? {
    you: moves || setup.start ? 'both' : 'Black',
    opponent: model,
    judge: model,
  };

  await change(async (signal) => {
    const next = await begin(setup, moves, signal);
    opponent.choose(choices.opponent ?? opponent.value);
    judge.choose(choices.judge ?? judge.value);
    you.value = choices.you;
    learns.checked = choices.learns;
    book.value = choices.book ?? book.value;
    return next;
  }, at);
}

/** @param {import('./importer.js').Address} address */
function review({ start, moves }) {
  bookmark();
  you.value = 'both';
  return change((signal) => replay({ ...game.setup, start }, moves, signal));
}

async function share() {
  await navigator.clipboard.writeText(location.href);
  notice.textContent = 'The address of this position is copied.';
}

/** What each button does, and the key that does the same. */
const ACTIONS = [
  { id: 'first', key: 'Home', act: () => goTo(0) },
  { id: 'back', key: 'ArrowLeft', act: () => goTo(turn - 1) },
  { id: 'forward', key: 'ArrowRight', act: () => goTo(turn + 1) },
  { id: 'last', key: 'End', act: () => goTo(Infinity) },
  { id: 'undo', key: 'u', act: undo },
  { id: 'new', key: 'n', act: newGame },
  { id: 'retry', act: () => cutTo(turn) },
  { id: 'share', act: share },
];

function listen() {
  for (const { id, act } of ACTIONS) byId(id, HTMLElement).addEventListener('click', act);
  addEventListener('keydown', (event) => {
    const isTyping =
      event.target instanceof Element && event.target.matches('input, select, textarea');
    const action = ACTIONS.find(({ key }) => key === event.key);
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action.act();
  });

  for (const field of [kind, pile, take]) field.addEventListener('change', newGame);
  for (const field of [learns, book]) field.addEventListener('change', settle);
  you.addEventListener('change', () => cutTo(you.value === 'both' ? game.moves.length : turn));
  advises.addEventListener('change', () => {
    localStorage.setItem('advises', String(advises.checked));
    settle();
  });

  addEventListener('popstate', openAddress);
  onMove(play);
  onTurn(goTo);
  onImport(() => game.setup, review);
}

advises.checked = localStorage.getItem('advises') !== 'false';
await openAddress().catch((error) => {
  showError(error);
  return change((signal) => begin({ game: 'othello' }, '', signal));
});
listen();
