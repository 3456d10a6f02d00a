//! The player `search:N`: alpha-beta on any evaluator, exact near the end. Its games never change.

use std::sync::Arc;

use smallvec::SmallVec;

use super::choice::Choice;
use super::evaluator::Evaluator;
use super::interface::{Player, choose_each};
use super::move_values::{MoveValues, Unit};
use super::search::first_best;
use super::weights::SquareWeights;
use crate::error::Result;
use crate::game::othello::{CORNERS, bits, final_margin, stable_edges};
use crate::game::{History, Line, Move, Moves, Position};
use crate::progress::Cancel;

/// What one disc of a finished game is worth: more than any evaluation.
pub const FINAL_DISC_VALUE: f64 = 1e18;

/// Replaces [`FINAL_DISC_VALUE`] in the move values of an unscaled evaluator, to keep them legible.
const FINAL_DISC_POINTS: f64 = 1000.0;

pub(super) struct AlphaBeta {
    pub(super) depth: usize,
    /// With at most `exact` empty squares, the position is solved.
    pub(super) exact: usize,
    pub(super) evaluator: Arc<dyn Evaluator>,
    pub(super) cancel: Cancel,
}

impl Player for AlphaBeta {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let position = history.position();
        if allowed.len() == 1 {
            return Ok(allowed.into());
        }

        if self.solves(position) {
            let best = first_best(position.into(), allowed, &self.cancel)?;
            return Ok(best.map_or(allowed, |(mv, _)| mv.into()).into());
        }
        if self.prefers_batches() {
            return best_of_known(history, allowed, &self.root_values(history)?);
        }
        let mut line = Line::from(history);
        best_of(history, allowed, |mv, alpha| {
            self.move_value(&mut line, mv, self.depth, alpha, f64::INFINITY)
        })
    }

    fn choose_all(&self, games: &[History]) -> Result<Vec<Choice>> {
        let is_batched = |game: &History| {
            let position = game.position();
            self.prefers_batches() && position.legal.len() > 1 && !self.solves(position)
        };
        let (batched, others): (Vec<_>, Vec<_>) = games.iter().copied().partition(is_batched);
        let mut values = self.minimax(&batched, self.depth)?.into_iter();
        let mut others = choose_each(self, &others)?.into_iter();

        let next = |game: &History| match is_batched(game) {
            true => Some(best_of_known(*game, game.position().legal, &values.next()?)),
            false => others.next().map(Ok),
        };
        games.iter().filter_map(next).collect()
    }

    fn prefers_batches(&self) -> bool {
        self.evaluator.is_slow_to_call()
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        let position @ &Position { legal, .. } = history.position();
        if self.solves(position) {
            let solve = |mv: Move| first_best(position.into(), mv.into(), &self.cancel).transpose();
            let solved: Vec<_> = legal.iter().filter_map(solve).collect::<Result<_>>()?;
            let scores = solved.into_iter().map(|(_, score)| score.into());
            let values = MoveValues::new(Unit::Discs, legal, scores);
            return Ok(MoveValues { is_exact: true, ..values });
        }

        let scaled = self.root_values(history)?.into_iter().map(|value| self.scaled(value));
        Ok(MoveValues::new(self.unit(history), legal, scaled))
    }
}

impl Evaluator for AlphaBeta {
    fn value(&self, history: History) -> Result<f64> {
        let position = history.position();
        if self.solves(position)
            && let Some((_, margin)) = first_best(position.into(), position.legal, &self.cancel)?
        {
            return Ok(margin.into());
        }

        let value =
            self.negamax(&mut history.into(), self.depth, f64::NEG_INFINITY, f64::INFINITY)?;
        Ok(self.scaled(value))
    }

    fn scale(&self) -> Option<f64> {
        self.evaluator.scale().and(Some(1.0))
    }

    fn unit(&self, history: History) -> Unit {
        if self.solves(history.position()) { Unit::Discs } else { self.evaluator.unit(history) }
    }
}

impl AlphaBeta {
    fn solves(&self, position: &Position) -> bool {
        (position.own | position.opp).count_zeros() as usize <= self.exact
    }

    /// Scales a search value to the range of a final margin, if the evaluator has a scale.
    fn scaled(&self, value: f64) -> f64 {
        match (value.abs(), self.evaluator.scale()) {
            (FINAL_DISC_VALUE.., Some(_)) => (value / FINAL_DISC_VALUE).round(),
            (FINAL_DISC_VALUE.., None) => (value / FINAL_DISC_VALUE).round() * FINAL_DISC_POINTS,
            (_, Some(scale)) => (value * scale).clamp(-64.0, 64.0),
            (_, None) => value,
        }
    }

    /// The value of each legal move.
    fn root_values(&self, history: History) -> Result<Vec<f64>> {
        if self.prefers_batches() {
            return Ok(self.minimax(&[history], self.depth)?.concat());
        }
        let mut line = Line::from(history);
        let (alpha, beta) = (f64::NEG_INFINITY, f64::INFINITY);
        let search = |mv| self.move_value(&mut line, mv, self.depth, alpha, beta);
        history.position().legal.iter().map(search).collect()
    }

    /// The value of `mv` for the side that plays it.
    fn move_value(
        &self,
        line: &mut Line,
        mv: Move,
        depth: usize,
        alpha: f64,
        beta: f64,
    ) -> Result<f64> {
        let mover = line.position().side;
        line.with_move(mv, |line| {
            if line.position().side == mover {
                self.negamax(line, depth - 1, alpha, beta)
            } else {
                self.negamax(line, depth - 1, -beta, -alpha).map(|value| -value)
            }
        })
    }

    fn negamax(&self, line: &mut Line, depth: usize, mut alpha: f64, beta: f64) -> Result<f64> {
        let position = *line.position();
        if position.is_over() {
            return Ok(FINAL_DISC_VALUE * f64::from(final_margin(position.own, position.opp)));
        }
        if depth == 0 {
            return self.evaluator.value(line.history());
        }
        self.cancel.check()?;

        let moves = if depth > 1 {
            ordered(line.history(), position.legal)
        } else {
            position.legal.iter().collect()
        };

        let mut best = f64::NEG_INFINITY;
        for mv in moves {
            best = best.max(self.move_value(line, mv, depth, alpha, beta)?);
            alpha = alpha.max(best);
            if alpha >= beta {
                break;
            }
        }
        Ok(best)
    }
}

/// The best of the `allowed` moves. `value_of` need only be exact above the alpha that it gets.
fn best_of(
    history: History,
    allowed: Moves,
    mut value_of: impl FnMut(Move, f64) -> Result<f64>,
) -> Result<Choice> {
    let (mut best, mut top) = (Moves(0), f64::NEG_INFINITY);
    for mv in ordered(history, allowed) {
        // Alpha is just below the best value so far, so that ties get exact values.
        let floor = top - 1e-9 * (1.0 + top.abs());
        let value = value_of(mv, floor)?;
        if value > floor {
            let ties = value - top <= top - floor && !best.is_empty();
            (best, top) = if ties { (Moves(best.0 | mv.bit()), top) } else { (mv.into(), value) };
        }
    }
    Ok(if best.is_empty() { allowed } else { best }.into())
}

/// [`best_of`], given the value of each legal move.
fn best_of_known(history: History, allowed: Moves, values: &[f64]) -> Result<Choice> {
    best_of(history, allowed, |mv, _| Ok(values[history.position().legal.count_below(mv)]))
}

/// Move ordering: corners and moves that leave few replies give the most cutoffs.
fn ordered(history: History, moves: Moves) -> SmallVec<[Move; 32]> {
    let replies = |mv: Move| {
        history.rules.play(history.position(), mv).legal.len() as i32
            - 4 * i32::from(mv.bit() & CORNERS != 0)
    };
    let mut moves: SmallVec<[(i32, Move); 32]> = moves.iter().map(|mv| (replies(mv), mv)).collect();
    moves.sort_unstable();
    moves.into_iter().map(|(_, mv)| mv).collect()
}

/// The default evaluation: square weights, corners, stable edges and mobility.
pub(super) struct Heuristic(SquareWeights);

impl Default for Heuristic {
    fn default() -> Self {
        Self(SquareWeights::standard())
    }
}

impl Evaluator for Heuristic {
    fn value(&self, history: History) -> Result<f64> {
        let &Position { own, opp, legal, .. } = history.position();
        let diff = |own: u64, opp: u64| f64::from(own.count_ones()) - f64::from(opp.count_ones());
        Ok(self.0.difference(own, opp)
            + 0.5 * diff(own & CORNERS, opp & CORNERS)
            + 0.3 * diff(stable_edges(own), stable_edges(opp))
            + 0.12 * diff(legal.0, bits::legal(opp, own)))
    }

    /// Brings the points near the range of exact scores, though they are not discs. Datasets hold
    /// scaled values, so the factor never changes.
    fn scale(&self) -> Option<f64> {
        Some(5.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;
    use crate::game::tests::random_game;

    /// Minimax without pruning, from Black's side.
    fn minimax(line: &mut Line, depth: usize) -> f64 {
        let position = *line.position();
        let sign = f64::from(position.side.sign());
        match line.history().result() {
            Some(result) => FINAL_DISC_VALUE * f64::from(result),
            None if depth == 0 => sign * Heuristic::default().value(line.history()).unwrap(),
            None => {
                let value = |mv| sign * line.with_move(mv, |line| minimax(line, depth - 1));
                sign * position.legal.iter().map(value).fold(f64::MIN, f64::max)
            }
        }
    }

    /// The default evaluation, for which the search makes batches.
    struct SlowToCall(Heuristic);

    impl Evaluator for SlowToCall {
        fn value(&self, history: History) -> Result<f64> {
            self.0.value(history)
        }

        fn is_slow_to_call(&self) -> bool {
            true
        }
    }

    #[test]
    fn a_search_in_batches_chooses_as_one_with_pruning_does() {
        let search = |evaluator| AlphaBeta { depth: 3, exact: 2, evaluator, cancel: Cancel::new() };
        let pruning = search(Arc::new(Heuristic::default()));
        let batched = search(Arc::new(SlowToCall(Heuristic::default())));

        let lines = [0, 1, 2].map(|seed| random_game(Rules::Othello, seed));
        let games = lines.iter().map(Line::history);
        let games = Vec::from_iter(games.flat_map(|it| (0..it.turn()).map(move |at| it.at(at))));
        for (&game, choice) in games.iter().zip(batched.choose_all(&games).unwrap()) {
            assert_eq!(choice.best, pruning.choose(game, game.position().legal).unwrap().best);
        }
    }

    #[test]
    fn pruning_finds_the_moves_of_plain_minimax() {
        let evaluator = Arc::new(Heuristic::default());
        let search = AlphaBeta { depth: 3, exact: 0, evaluator, cancel: Cancel::new() };
        for seed in 0..5 {
            let mut line = random_game(Rules::Othello, seed);
            for turn in (0..line.history().turn()).rev() {
                line.rewind(turn);
                let Position { legal, side, .. } = *line.position();
                let expected = legal.best_by(|mv| {
                    f64::from(side.sign()) * line.with_move(mv, |line| minimax(line, 2))
                });
                assert_eq!(search.choose(line.history(), legal).unwrap().best, expected);
            }
        }
    }
}
