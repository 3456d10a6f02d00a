// The list of features, models and players beside the editor.

import { Field } from './field.js';
import { byId, fill, hasWords, prose } from './page.js';

/** @typedef {{ kind: string, name: string }} Addition */

const lookup = byId('lookup', HTMLInputElement);

export class Reference {
  #variant;
  #variants = '';

  /**
   * @param {(variant: string) => void} onVariant
   * @param {(addition: Addition) => void} onAdd
   */
  constructor(onVariant, onAdd) {
    this.#variant = new Field('variant', HTMLSelectElement, onVariant);
    lookup.addEventListener('input', sift);
    byId('topics', HTMLElement).addEventListener('click', ({ target }) => {
      if (target instanceof HTMLButtonElement) onAdd({ kind: target.name, name: target.value });
    });
  }

  /**
   * @param {string[]} variants
   * @param {string} chosen Empty for all of them.
   * @param {string} message What the last click did.
   */
  draw(variants, chosen, message) {
    if (JSON.stringify(variants) !== this.#variants) {
      this.#variants = JSON.stringify(variants);
      const all = new Option(variants.length > 0 ? 'every variant' : 'the experiment', '');
      this.#variant.setOptions(all, ...variants.map((name) => new Option(name, name)));
    }
    this.#variant.show(chosen);
    this.#variant.element.disabled = variants.length === 0;
    fill('added', ...prose(message));
  }
}

function sift() {
  const topics = [...byId('topics', HTMLElement).querySelectorAll('details')];
  for (const topic of topics) {
    const items = [...topic.querySelectorAll('li')];
    for (const item of items) item.hidden = !hasWords(item.textContent, lookup.value);
    topic.hidden = items.every((item) => item.hidden);
    topic.open = true;
  }
  byId('unknown', HTMLElement).hidden = topics.some((topic) => !topic.hidden);
}
