// The fields that say which game is played, and by whom.

import { bookName } from './book.js';
import { Field } from './field.js';
import { DEFAULT_PILE, DEFAULT_TAKE } from './game.js';
import { byId } from './page.js';
import { Picker, playerIn } from './picker.js';

/**
 * @typedef {object} Actions What follows each choice.
 * @property {(setup: import('./game.js').Setup) => unknown} newGame
 * @property {(you: string) => unknown} takeSide
 * @property {(role: 'opponent' | 'judge', name: string, isTyped: boolean) => void} pick
 * @property {(choices: import('./state.js').Choices) => void} choose
 * @property {(showsValues: boolean) => void} showValues
 */

const learns = byId('learns', HTMLInputElement);
const advises = byId('advises', HTMLInputElement);

export class Controls {
  #kind;
  #pile;
  #take;
  #you;
  #book;
  #opponent;
  #judge;

  /** @param {Actions} actions */
  constructor({ newGame, takeSide, pick, choose, showValues }) {
    const restart = () => newGame(this.setup());
    this.#kind = new Field('kind', HTMLSelectElement, restart);
    this.#pile = new Field('pile', HTMLInputElement, restart);
    this.#take = new Field('take', HTMLInputElement, restart);
    this.#you = new Field('you', HTMLSelectElement, takeSide);
    this.#book = new Field('book', HTMLInputElement, (book) => choose({ book: book.trim() }));
    this.#opponent = new Picker('opponent', (name, isTyped) => pick('opponent', name, isTyped));
    this.#judge = new Picker('judge', (name, isTyped) => pick('judge', name, isTyped));

    learns.addEventListener('change', () => choose({ learns: learns.checked }));
    advises.addEventListener('change', () => showValues(advises.checked));
  }

  /**
   * The game that the fields name.
   * @returns {import('./game.js').Setup}
   */
  setup() {
    const game = this.#kind.element.value;
    const [pile, take] = [this.#pile, this.#take].map(({ element }) => element.valueAsNumber);
    return game === 'stones' ? { game, pile, take } : { game };
  }

  /** @param {import('./state.js').State} state */
  draw(state) {
    const { game, pile = DEFAULT_PILE, take = DEFAULT_TAKE } = state.game.setup;
    this.#kind.show(game);
    this.#pile.show(String(pile));
    this.#take.show(String(take));
    byId('stones', HTMLElement).hidden = game !== 'stones';

    this.#you.show(state.you);
    byId('opponent-fields', HTMLFieldSetElement).disabled = state.you === 'both';
    this.#opponent.draw(state.offer, playerIn(state, 'opponent').name);
    learns.checked = state.choices.learns ?? false;
    this.#book.show(bookName(state));
    this.#book.element.hidden = !learns.checked;

    this.#judge.draw(state.offer, playerIn(state, 'judge').name);
    advises.checked = state.showsValues;
  }
}
