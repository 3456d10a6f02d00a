// Reads a game that is pasted, or those in a file, and lists them.

import { Field } from './field.js';
import {
  NO_ANSWER,
  ask,
  byId,
  fill,
  hasStatus,
  messageOf,
  onClick,
  prose,
  queryOf,
} from './page.js';

/**
 * @typedef {{ start?: string, moves: string }} Transcript
 * @typedef {{ id: string, games: { title: string, position: Transcript }[] }} GameFile
 * @typedef {{ file: string, number: number }} Source A file's id, and a game's number from 1.
 */

const pasted = byId('pasted', HTMLTextAreaElement);
const chooser = byId('file', HTMLInputElement);

/** @param {string} message */
const showProblem = (message) => fill('unread', ...prose(message));

export class Importer {
  /** The last file that was opened. No address could hold it, so the tab keeps it. */
  #file = /** @type {GameFile | null} */ (JSON.parse(sessionStorage.getItem('file') ?? 'null'));
  #listed = '';
  #list;
  #open;

  /**
   * @param {() => import('./game.js').Setup} setup The game that is being played.
   * @param {(position: Transcript, source?: Source) => unknown} open
   */
  constructor(setup, open) {
    this.#open = open;
    this.#list = new Field('games', HTMLSelectElement, (number) => this.#choose(Number(number)));

    onClick('paste', () => this.#read(new Blob([pasted.value]), setup()));
    onClick('browse', () => chooser.click());
    pasted.value = sessionStorage.getItem('pasted') ?? '';
    pasted.addEventListener('input', () => {
      showProblem('');
      sessionStorage.setItem('pasted', pasted.value);
    });
    chooser.addEventListener('change', async () => {
      for (const file of chooser.files ?? []) await this.#read(file, setup());
      // Otherwise choosing the same file again would fire no event.
      chooser.value = '';
    });
  }

  /**
   * @param {Blob} content
   * @param {import('./game.js').Setup} setup
   */
  async #read(content, { game, pile, take }) {
    showProblem('');
    /** @type {GameFile['games']} */
    let games;
    try {
      games = await ask(`/api/games?${queryOf({ game, pile, take })}`, content);
    } catch (error) {
      if (hasStatus(error, NO_ANSWER)) throw error;
      return showProblem(messageOf(error));
    }
    if (games.length === 1) return this.#open(games[0].position);

    this.#file = { id: crypto.randomUUID().slice(0, 8), games };
    try {
      sessionStorage.setItem('file', JSON.stringify(this.#file));
    } catch {
      // A list that is too long to keep lasts until the page is loaded again.
    }
    return this.#choose(1);
  }

  /** @param {number} number */
  #choose(number) {
    const file = this.#file;
    return file && this.#open(file.games[number - 1].position, { file: file.id, number });
  }

  /** @param {Source | undefined} source Where the game on the board is from. */
  draw(source) {
    const file = this.#file;
    this.#list.element.hidden = !file || file.id !== source?.file;
    if (!file || !source) return;

    if (file.id !== this.#listed) {
      // Each is appended alone, as there may be more than a call can take.
      const options = new DocumentFragment();
      file.games.forEach(({ title }, nth) => options.append(new Option(title, String(nth + 1))));
      this.#list.setOptions(options);
    }
    this.#listed = file.id;
    this.#list.show(String(source.number));
  }
}
