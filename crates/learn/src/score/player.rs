//! Scores any player against the moves of games, or against the scores of positions.

use fliplab_core::error::Result;
use fliplab_core::game::othello::position;
use fliplab_core::game::{Diagram, History, Line, Rules, Side};
use fliplab_core::player::{Evaluator, Player};
use fliplab_core::progress::Progress;
use fliplab_core::record::{AnnotatedPosition, GameRecord};
use fliplab_core::stats;
use rayon::prelude::*;

use super::predictions::{AnswerValue, Prediction};
use super::tally::{Metric, Tally};

/// The games or positions that are tallied in parallel, before they are merged in order.
const CHUNK: usize = 4096;

fn tally_each<T: Sync>(
    items: &[T],
    progress: &Progress,
    add: impl Fn(usize, &T, &mut Tally) -> Result<()> + Sync,
) -> Result<Tally> {
    let mut total = Tally::default();
    for (first, chunk) in (0..).step_by(CHUNK).zip(items.chunks(CHUNK)) {
        let of_item = |(nth, item)| {
            let mut tally = Tally::default();
            progress.check().and_then(|()| add(first + nth, item, &mut tally))?;
            progress.advance(1);
            Ok(tally)
        };
        let tallies = chunk.par_iter().enumerate().with_max_len(1).map(of_item);
        tallies.collect::<Result<Vec<_>>>()?.into_iter().for_each(|tally| total.merge(tally));
    }
    Ok(total)
}

/// How often `player` would make the moves of `games`. Equally good moves share the credit.
pub fn agreement(
    player: &dyn Player,
    games: &[GameRecord],
    rules: Rules,
    lists_predictions: bool,
    progress: &Progress,
) -> Result<Tally> {
    tally_each(games, progress, |game, record, tally| {
        let (line, unit) = (Line::replay(rules, &record.moves)?, record.canonical_hash(rules));
        for (turn, &played) in record.moves.iter().enumerate() {
            let history = line.history().at(turn);
            let choice = player.choose(history, history.position().legal)?;
            let credit = choice.probability(played);
            tally.add_credit(history.position().legal.len(), credit);
            tally.add_test(unit, turn, credit);

            let answers = [played, choice.best.first().unwrap_or(played)].map(AnswerValue::Move);
            let prediction =
                Prediction { credit: Some(credit), ..Prediction::new(game, turn, answers) };
            tally.predictions.all.extend(lists_predictions.then_some(prediction));
        }
        Ok(())
    })
}

/// The errors of `evaluator` on the `positions` that have a score and are not finished.
pub fn value_errors(
    evaluator: &dyn Evaluator,
    positions: &[AnnotatedPosition],
    progress: &Progress,
) -> Result<Tally> {
    tally_each(positions, progress, |game, AnnotatedPosition { scored, .. }, tally| {
        let Diagram { own, opp, side } = scored.diagram;
        let side = side.unwrap_or(Side::Black);
        let positions = &[position(own, opp, side)];
        let Some(truth) = scored.score.filter(|_| !positions[0].is_over()) else { return Ok(()) };

        // The side to move may have had to pass.
        let history = History { rules: Rules::Othello, positions, moves: &[] };
        let guess = evaluator.value(history)? * f64::from(side.sign() * positions[0].side.sign());
        tally.add_error(Metric::Mae, truth, guess);
        let turn = history.moves_played();
        tally.add_test(scored.diagram.canonical_hash(), turn, (truth - guess).abs());

        let answers = [truth, guess].map(AnswerValue::Number);
        tally.predictions.all.push(Prediction::new(game, turn, answers));
        Ok(())
    })
}

/// The mean discs that the player's move loses, over the `positions` that have a score for every
/// move, and their number. None unless one of them offers a choice.
pub fn move_loss(
    player: &dyn Player,
    positions: &[AnnotatedPosition],
    progress: &Progress,
) -> Result<Option<(f64, usize)>> {
    let loss = |AnnotatedPosition { scored, moves, .. }: &AnnotatedPosition| {
        progress.check()?;
        let positions = scored.diagram.position();
        let history =
            History { rules: Rules::Othello, positions: positions.as_slice(), moves: &[] };
        let choice = player.choose(history, history.position().legal)?;

        let expected: f64 = moves.iter().map(|&(mv, score)| choice.probability(mv) * score).sum();
        Ok(scored.score.unwrap_or_default() - expected)
    };

    let fully_scored = Vec::from_iter(positions.iter().filter(|at| at.scores_every_move()));
    if fully_scored.iter().all(|annotated| annotated.moves.len() == 1) {
        return Ok(None);
    }
    let losses: Vec<f64> = fully_scored.into_par_iter().map(loss).collect::<Result<_>>()?;
    Ok(Some((stats::mean(&losses).max(0.0), losses.len())))
}
