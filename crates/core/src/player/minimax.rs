//! `search:N` for an evaluator that is slow to call. Pruning would need one call for each leaf, so
//! this visits every leaf, thousands in a call. The values are the same.

use super::alphabeta::{AlphaBeta, FINAL_DISC_VALUE};
use crate::error::Result;
use crate::game::{History, Line};

/// The number of positions whose children make one batch.
const PARENTS: usize = 1024;

impl AlphaBeta {
    /// For each of these unfinished games, the value of each legal move to the side that plays it.
    pub(super) fn minimax(&self, games: &[History], depth: usize) -> Result<Vec<Vec<f64>>> {
        let mut all = Vec::with_capacity(games.len());
        for parents in games.chunks(PARENTS) {
            self.cancel.check()?;
            let children = Vec::from_iter(parents.iter().flat_map(History::children));
            let mut values = self.values_for_black(&children, depth - 1)?.into_iter();
            for parent in parents.iter().map(History::position) {
                let for_mover = |value| value * f64::from(parent.side.sign());
                all.push(values.by_ref().take(parent.legal.len()).map(for_mover).collect());
            }
        }
        Ok(all)
    }

    fn values_for_black(&self, lines: &[Line], depth: usize) -> Result<Vec<f64>> {
        let unfinished = lines.iter().map(Line::history).filter(|game| game.result().is_none());
        let unfinished = Vec::from_iter(unfinished);
        let values: Vec<f64> = if depth == 0 {
            self.evaluator.evaluate(&unfinished)?.iter().map(|leaf| leaf.value).collect()
        } else {
            let best = |moves: Vec<f64>| moves.into_iter().fold(f64::NEG_INFINITY, f64::max);
            self.minimax(&unfinished, depth)?.into_iter().map(best).collect()
        };

        let mut values = values.into_iter();
        let for_black = |line: &Line| match line.history().result() {
            Some(margin) => Some(FINAL_DISC_VALUE * f64::from(margin)),
            None => Some(values.next()? * f64::from(line.position().side.sign())),
        };
        Ok(lines.iter().filter_map(for_black).collect())
    }
}
