// Opens a game that is pasted, or one of those in a file.

import { ask, byId, dismiss } from './page.js';

/** @typedef {{ start?: string, moves: string }} Address */

const pasted = byId('pasted', HTMLTextAreaElement);
const file = byId('file', HTMLInputElement);
const list = byId('games', HTMLSelectElement);

/**
 * @param {() => import('./game.js').Setup} setup The game that is being played.
 * @param {(address: Address) => Promise<void>} open
 */
export function onImport(setup, open) {
  /** @type {{ title: string, position: Address }[]} */
  let games = [];

  /** @param {Blob} content */
  async function read(content) {
    dismiss();
    const { game, pile, take } = setup();
    const query = `game=${game}${pile ? `&pile=${pile}` : ''}${take ? `&take=${take}` : ''}`;
    games = await ask(`/api/games?${query}`, content);

    list.replaceChildren(...games.map(({ title }) => new Option(title)));
    list.hidden = games.length < 2;
    await open(games[0].position);
  }

  list.addEventListener('change', () => open(games[list.selectedIndex].position));
  byId('paste', HTMLElement).addEventListener('click', () => read(new Blob([pasted.value])));
  byId('browse', HTMLElement).addEventListener('click', () => file.click());
  file.addEventListener('change', () => {
    const [chosen] = file.files ?? [];
    // Clear the input, so that choosing the same file again fires another event.
    return chosen && read(chosen).finally(() => (file.value = ''));
  });
}
