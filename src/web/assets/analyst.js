// Fetches a player's analysis of each position of a game, one request at a time.

import { positionAt } from './game.js';
import { ask, isAbort, playerFailure } from './page.js';

/**
 * @typedef {import('./game.js').Game} Game
 *
 * @typedef {object} Analysis
 * @property {{ move: string, value: number | null, text: string }[]} moves From the best.
 * @property {string} meaning What the values are.
 * @property {boolean} exact
 * @property {string[]} line The best move, and what the judge expects to follow.
 * @property {string | null} rival The move that the reasons compare with the best.
 * @property {{ feature: string, difference: number, text: string }[]} reasons
 * @property {string} [note] Why a model has no reasons here.
 * @property {string} scale The unit of the reasons.
 * @property {string | null} played
 * @property {number | null} loss
 * @property {string} lossText
 * @property {number | null} lead Black's lead. A judge that only rates moves gives none.
 */

export class Analyst {
  /** @type {Map<string, Analysis>} */
  #known = new Map();
  /** @type {{ game: Game, turns: number[] } | undefined} */
  #wanted;
  #stop = new AbortController();
  #isBusy = false;
  #rivalAt;
  #onUpdate;

  /**
   * What stopped the analysis, until a request has succeeded.
   * @type {import('./page.js').PlayerFailure | undefined}
   */
  failure;

  /**
   * @param {string} judge
   * @param {(turn: number) => string | undefined} rivalAt The move to set against the best.
   * @param {() => void} onUpdate
   */
  constructor(judge, rivalAt, onUpdate) {
    this.#rivalAt = rivalAt;
    this.judge = judge;
    this.#onUpdate = onUpdate;
  }

  /**
   * @param {Game} game
   * @param {number} turn
   */
  #request(game, turn) {
    return {
      ...positionAt(game, turn),
      played: game.moves[turn] ?? this.#rivalAt(turn),
      player: this.judge,
    };
  }

  /**
   * @param {Game} game
   * @param {number} turn
   */
  analysis(game, turn) {
    return this.#known.get(JSON.stringify(this.#request(game, turn)));
  }

  /**
   * Analyses these turns, in place of any that were requested before.
   * @param {Game} game
   * @param {number[]} turns From the most urgent.
   */
  async analyse(game, turns) {
    this.#wanted = { game, turns: turns.filter((turn) => game.positions[turn].side) };
    if (this.#isBusy) return;

    this.#isBusy = true;
    try {
      while (await this.#askNext()) this.#onUpdate();
    } catch (error) {
      if (isAbort(error)) return;
      this.failure = playerFailure(error);
      this.#onUpdate();
    } finally {
      this.#isBusy = false;
    }
  }

  async #askNext() {
    const { game, turns } = this.#wanted ?? {};
    const turn = game && turns?.find((own) => !this.analysis(game, own));
    if (!game || turn === undefined) return false;

    const request = this.#request(game, turn);
    this.#known.set(
      JSON.stringify(request),
      await ask('/api/analysis', request, this.#stop.signal),
    );
    this.failure = undefined;
    return true;
  }

  cancel() {
    this.#stop.abort();
  }
}
