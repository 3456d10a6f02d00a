// What the judge thinks of the position that is shown, and why.

import { fill, make, prose } from './page.js';

/** @typedef {import('./analyst.js').Analysis} Analysis */

/**
 * @param {string} text
 * @param {string} className
 */
export function say(text, className = 'note') {
  fill('analysis', make('p', { className }, ...prose(text)));
}

/**
 * @param {Analysis} analysis
 * @param {string} role What the move is that it sets against the best.
 */
function verdict({ moves, line, exact, played, loss, lossText }, role) {
  const [best] = moves;
  if (best.value === null) return 'It has not seen this position.';

  const equals = moves.filter(({ value }) => value === best.value).length - 1;
  const others =
    equals > 0 ? ` ${equals} other ${equals > 1 ? 'moves are' : 'move is'} as good.` : '';
  const value = exact ? `exactly ${best.text}` : best.text;
  const then = line.length > 1 ? `, expecting ${line.join(' ')}` : '';
  const choice = `It likes \`${best.move}\` best, at ${value}${then}.${others}`;
  if (!played) return choice;

  if (loss === null) return `${choice} It has not seen \`${played}\`, which ${role}.`;
  const worth = loss > 0 ? `${lossText} worse` : 'as good as any';
  return `${choice} \`${played}\` ${role}, and is ${worth}.`;
}

/** @param {Analysis} analysis */
function reasons({ moves, rival, reasons, note, scale, line, exact }) {
  if (!rival) {
    const isSilent = !exact && line.length < 2 && moves.length > 1;
    const why = note ?? (isSilent && 'Only a linear model can tell what each feature adds.');
    return why ? [make('p', { className: 'note' }, ...prose(why))] : [];
  }

  const largest = Math.max(...reasons.map(({ difference }) => Math.abs(difference)));
  const rows = reasons.flatMap(({ feature, difference, text }) => {
    const bar = make('span', { className: `bar ${difference > 0 ? 'above' : 'below'}` });
    bar.style.setProperty('--share', String(Math.abs(difference) / largest));
    return [make('span', {}, feature), bar, make('span', { className: 'amount' }, text)];
  });
  const title = make('h3', {}, `Why ${moves[0].move} and not ${rival}, in ${scale}`);
  return [title, make('div', { className: 'reasons' }, ...rows)];
}

/**
 * @param {Analysis} analysis
 * @param {boolean} isPlayed Whether its `played` is a move of the game, and not a mistake's truth.
 */
export function explain(analysis, isPlayed) {
  const chip = (/** @type {Analysis['moves'][0]} */ { move, text }) =>
    make('li', {}, make('code', {}, move), ` ${text}`);
  fill(
    'analysis',
    make('p', {}, ...prose(verdict(analysis, isPlayed ? 'was played' : 'is the truth'))),
    make('ul', { className: 'chips' }, ...analysis.moves.map(chip)),
    make('p', { className: 'note' }, `Values are ${analysis.meaning}.`),
    ...reasons(analysis),
  );
}
