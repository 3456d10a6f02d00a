// The list of features, models and players beside the editor.

import { Field } from './field.js';
import { byId, fill, hasWords, prose } from './page.js';

/** @typedef {{ kind: string, name: string }} Addition */

const lookup = byId('lookup', HTMLInputElement);

export class Reference {
  #variant;
  #variants = '';
  #found = '';

  /**
   * @param {(changes: { variant?: string, find?: string }) => void} update
   * @param {(addition: Addition) => void} onAdd
   */
  constructor(update, onAdd) {
    this.#variant = new Field('variant', HTMLSelectElement, (variant) => update({ variant }));
    lookup.addEventListener('input', () => update({ find: lookup.value }));
    byId('topics', HTMLElement).addEventListener('click', ({ target }) => {
      if (target instanceof HTMLButtonElement) onAdd({ kind: target.name, name: target.value });
    });
  }

  /** @param {{ variants: string[], variant: string, find: string, added: string }} state */
  draw({ variants, variant, find, added }) {
    if (JSON.stringify(variants) !== this.#variants) {
      this.#variants = JSON.stringify(variants);
      const all = new Option(variants.length > 0 ? 'every variant' : 'the experiment', '');
      this.#variant.setOptions(all, ...variants.map((name) => new Option(name, name)));
    }
    this.#variant.show(variant);
    this.#variant.element.disabled = variants.length === 0;
    fill('added', ...prose(added));

    if (find !== this.#found) filterTopics(find);
    this.#found = find;
  }
}

/** @param {string} words */
function filterTopics(words) {
  if (lookup.value !== words) lookup.value = words;
  const topics = [...byId('topics', HTMLElement).querySelectorAll('details')];
  for (const topic of topics) {
    const items = [...topic.querySelectorAll('li')];
    for (const item of items) item.hidden = !hasWords(item.textContent, words);
    topic.hidden = items.every((item) => item.hidden);
    topic.open = true;
  }
  byId('unknown', HTMLElement).hidden = topics.some((topic) => !topic.hidden);
}
