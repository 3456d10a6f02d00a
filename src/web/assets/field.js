// A list or an input whose value counts only once it is chosen.

import { byId } from './page.js';

/** A change within so many milliseconds of a key is that key's doing. */
const KEY_DELAY = 100;

/**
 * A browser reports a change for each arrow or letter with which someone goes through a closed
 * list. Such a value is chosen by Enter or Tab, and taken back by Escape or a click elsewhere.
 * What is typed into an input counts however it is left.
 * @template {HTMLSelectElement | HTMLInputElement} T
 */
export class Field {
  /** The value that was last shown or chosen. */
  #settled = '';

  /**
   * @param {string} id
   * @param {new () => T} kind
   * @param {(value: string) => unknown} onChosen
   */
  constructor(id, kind, onChosen) {
    const element = byId(id, kind);
    this.element = element;
    let keyTime = -Infinity;

    const choose = () => {
      if (element.value === this.#settled || !element.reportValidity()) return;
      this.#settled = element.value;
      onChosen(element.value);
    };
    element.addEventListener('keydown', (event) => {
      const { key } = /** @type {KeyboardEvent} */ (event);
      keyTime = key === 'Enter' ? -Infinity : event.timeStamp;
      if (key === 'Enter' || key === 'Tab') choose();
      if (key === 'Escape') element.value = this.#settled;
    });
    element.addEventListener('change', ({ timeStamp }) => {
      if (timeStamp - keyTime > KEY_DELAY) choose();
    });
    element.addEventListener('blur', () => {
      if (element instanceof HTMLSelectElement) element.value = this.#settled;
      // Going to another window is no choice.
      else if (document.hasFocus()) choose();
    });
  }

  /**
   * Shows a new value. Until there is one, whoever is typing or choosing is left alone.
   * @param {string} value
   */
  show(value) {
    if (value !== this.#settled) this.element.value = this.#settled = value;
  }

  /** @param {...Node} options Those of a list, which has to be shown its value again. */
  setOptions(...options) {
    this.element.replaceChildren(...options);
    this.#settled = this.element.value;
  }
}
