// A mistake of a report: the truth and the model's answer, beside the position that they are about.

import { isModel } from './picker.js';
import { byId, fill, prose } from './page.js';

/**
 * @typedef {object} Mistake
 * @property {number} turn
 * @property {string} by The model's name.
 * @property {string} truth A move such as `f5` or `take 2`, a class, or a number.
 * @property {string} answer The same, perhaps with a probability after a comma.
 * @property {string} [played] The move of the game, if the model was shown it.
 *
 * @typedef {{ truth?: string, answer?: string, played?: string }} Marks The moves to mark.
 */

/**
 * @param {Mistake | undefined} mistake
 * @param {number} turn The position that is shown.
 * @returns {Marks}
 */
export function marksOf(mistake, turn) {
  if (mistake?.turn !== turn) return {};
  const move = (/** @type {string} */ words) => words.match(/^(?:take |(?=[a-h]))(\w+)/)?.[1];
  return { truth: move(mistake.truth), answer: move(mistake.answer), played: mistake.played };
}

/**
 * @param {import('./state.js').State} state
 * @param {{ name: string, label: string }} judge
 */
export function drawMistake({ mistake, game, turn }, judge) {
  byId('mistake', HTMLElement).hidden = !mistake;
  if (!mistake) return;

  const { ply, side } = game.positions[mistake.turn];
  const action = mistake.played ? `plays ${mistake.played}` : 'to play';
  fill(
    'mistake-title',
    ...prose(`A mistake of \`${mistake.by}\`. Move ${ply + 1}: ${side} ${action}.`),
  );
  fill('truth', `Truth: ${mistake.truth}`);
  fill('answer', `Model: ${mistake.answer}`);

  const whose = isModel(judge.name) ? '' : ", and not this model's";
  fill(
    'mistake-judge',
    ...prose(`The values of the moves are those of \`${judge.label}\`${whose}.`),
  );
  byId('to-mistake', HTMLElement).ariaDisabled = String(turn === mistake.turn);
}
