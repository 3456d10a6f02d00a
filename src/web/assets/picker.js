// Chooses a player: a built-in one, a saved model, or any other by its name.

import { Field } from './field.js';
import { make } from './page.js';

/**
 * @typedef {{ label: string, file: string, rating: string | null }} Model
 *
 * @typedef {object} Offer The players of one game.
 * @property {{ name: string, rating: number | null }[]} named A program's own, then the built-in.
 * @property {{ run: string, models: Model[] }[]} runs
 * @property {string} opponent The default opponent.
 * @property {string} judge
 *
 * @typedef {object} Choice A player that someone has chosen.
 * @property {string} name As it is sent to the server. Empty while "Another…" names nobody.
 * @property {string} [rules] The game that it was picked for. A name that was typed has none.
 */

/**
 * Whether a player is the file of a saved model.
 * @param {string} name
 */
export function isModel(name) {
  return name.startsWith('reports/') && !name.includes('=');
}

/**
 * A player's name in the list, if it is on offer.
 * @param {Offer} offer
 * @param {string} name
 */
export function listedAs({ named, runs }, name) {
  if (named.some((player) => player.name === name)) return name;
  return runs.flatMap(({ models }) => models).find(({ file }) => file === name)?.label;
}

/**
 * Who has a role in the game on the board. A choice stays for as long as it can play.
 * @param {import('./state.js').State} state
 * @param {'opponent' | 'judge'} role
 */
export function playerIn({ choices, offer, rules }, role) {
  const choice = choices[role];
  const holds = choice && ((choice.rules ?? rules) === rules || listedAs(offer, choice.name));
  const name = holds ? choice.name : offer[role];
  return {
    name,
    label: listedAs(offer, name) ?? (isModel(name) ? name.split('/').at(-1) : name) ?? '',
  };
}

export class Picker {
  #list;
  #name;
  /** @type {Offer | undefined} */
  #offer;

  /**
   * @param {'opponent' | 'judge'} role
   * @param {(name: string, isTyped: boolean) => void} onChosen
   */
  constructor(role, onChosen) {
    const typed = () => onChosen(this.#name.element.value.trim(), true);
    this.#name = new Field(`${role}-name`, HTMLInputElement, typed);
    this.#list = new Field(role, HTMLSelectElement, (name) =>
      name ? onChosen(name, false) : typed(),
    );
  }

  /**
   * @param {Offer} offer
   * @param {string} name
   */
  draw(offer, name) {
    if (offer !== this.#offer) this.#list.setOptions(...options(offer));
    this.#offer = offer;

    const isListed = listedAs(offer, name) !== undefined;
    this.#list.show(isListed ? name : '');
    this.#name.show(isListed ? '' : name);
    this.#name.element.hidden = isListed;
  }
}

/** @param {Offer} offer */
function options({ named, runs }) {
  /** @type {(label: string, name: string, rating: number | string | null) => Node} */
  const option = (label, name, rating) =>
    new Option(rating === null ? label : `${label} · ${rating} Elo`, name);
  const groups = runs.map(({ run, models }) =>
    make('optgroup', { label: run }, ...models.map((it) => option(it.label, it.file, it.rating))),
  );
  const players = named.map(({ name, rating }) => option(name, name, rating));
  return [...players, ...groups, new Option('Another…', '')];
}
