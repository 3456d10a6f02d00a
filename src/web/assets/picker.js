// Chooses a player: a built-in one, a saved model, or any other by its name.

import { byId, make } from './page.js';

/**
 * @typedef {object} Offer The players of one game.
 * @property {string[]} named A program's own players, and then the built-in ones.
 * @property {{ run: string, models: { label: string, file: string }[] }[]} runs
 * @property {string} opponent The default opponent.
 * @property {string} judge
 */

export class Picker {
  #list;
  #field;

  /** The player's spec, as it is sent to the server. */
  value = '';

  /**
   * @param {string} id
   * @param {() => void} onChange
   */
  constructor(id, onChange) {
    this.#list = byId(id, HTMLSelectElement);
    this.#field = byId(`${id}-name`, HTMLInputElement);

    const change = () => {
      const chosen = this.#list.value || this.#field.value.trim();
      this.#field.hidden = this.#list.value !== '';
      if (!chosen || chosen === this.value) return;
      this.value = chosen;
      onChange();
    };
    this.#list.addEventListener('change', change);
    this.#field.addEventListener('change', change);
  }

  /** @param {Offer} offer */
  offer({ named, runs }) {
    const group = (/** @type {Offer['runs'][0]} */ { run, models }) =>
      make('optgroup', { label: run }, ...models.map(({ label, file }) => new Option(label, file)));
    this.#list.replaceChildren(
      ...named.map((name) => new Option(name, name)),
      ...runs.map(group),
      new Option('Another…', ''),
    );
  }

  /** @param {string} player */
  choose(player) {
    const isListed = [...this.#list.options].some(({ value }) => value === player);
    this.value = player;
    this.#list.value = isListed ? player : '';
    this.#field.value = isListed ? '' : player;
    this.#field.hidden = isListed;
  }

  get label() {
    return this.#list.value ? this.#list.selectedOptions[0].text : this.value.split('/').pop();
  }
}
