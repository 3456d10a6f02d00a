//! Summary statistics of a collection of games or of positions.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::game_record::GameRecord;
use super::positions::ScoredPosition;
use crate::game::{Diagram, Grid, Move, Rules};
use crate::stats;

const OPENING_MOVES: usize = 4;

const F5: Move = Move(37);

#[derive(Default)]
pub struct GameCounter {
    counts: GameStats,
    seen: HashSet<u64>,
    openings: BTreeMap<Vec<Move>, usize>,
}

#[derive(Default, Serialize)]
pub struct GameStats {
    pub games: usize,
    pub unfinished: usize,
    pub black_wins: usize,
    pub white_wins: usize,
    pub draws: usize,
    pub moves: usize,
    /// Games that repeat an earlier one, up to symmetry.
    pub duplicates: usize,
    /// The number of games of each length.
    pub lengths: BTreeMap<usize, usize>,
    /// The most common openings, each transformed to begin with f5.
    pub openings: Vec<Opening>,
}

#[derive(Serialize)]
pub struct Opening {
    pub moves: String,
    pub games: usize,
}

impl GameCounter {
    pub fn add(&mut self, game: &GameRecord) {
        let counts = &mut self.counts;
        counts.games += 1;
        counts.moves += game.moves.len();
        *counts.lengths.entry(game.moves.len()).or_default() += 1;
        counts.duplicates += usize::from(!self.seen.insert(game.canonical_hash(Rules::Othello)));

        match game.result.filter(|_| game.is_finished(Rules::Othello)) {
            None => counts.unfinished += 1,
            Some(0) => counts.draws += 1,
            Some(1..) => counts.black_wins += 1,
            Some(_) => counts.white_wins += 1,
        }

        let Some(opening) = game.moves.get(..OPENING_MOVES) else { return };
        // These four symmetries leave the start as it is.
        for symmetry in [0, 3, 4, 7] {
            let moves =
                Vec::from_iter(opening.iter().map(|&mv| Grid::OTHELLO.transform(mv, symmetry)));
            if moves[0] == F5 {
                *self.openings.entry(moves).or_default() += 1;
            }
        }
    }

    pub fn finish(self) -> GameStats {
        let mut openings = Vec::new();
        for (moves, games) in self.openings {
            openings.push(Opening { moves: Rules::Othello.transcript(&moves), games });
        }
        openings.sort_by_key(|opening| std::cmp::Reverse(opening.games));
        openings.truncate(5);
        GameStats { openings, ..self.counts }
    }
}

#[derive(Serialize)]
pub struct PositionStats {
    pub positions: usize,
    /// Positions that have a score.
    pub scored: usize,
    /// Positions in which neither side can move.
    pub finished: usize,
    /// Positions that repeat an earlier one, up to symmetry.
    pub duplicates: usize,
    /// The number of positions with each number of empty squares.
    pub empties: BTreeMap<usize, usize>,
    pub least_score: Option<f64>,
    pub greatest_score: Option<f64>,
    pub mean_score: Option<f64>,
}

impl PositionStats {
    pub fn of(positions: &[ScoredPosition]) -> Self {
        let diagrams = || positions.iter().map(|position| position.diagram);
        let scores = Vec::from_iter(positions.iter().filter_map(|position| position.score));
        let distinct: HashSet<u64> = diagrams().map(Diagram::canonical_hash).collect();
        let mut empties = BTreeMap::new();
        diagrams().for_each(|diagram| *empties.entry(diagram.empties()).or_default() += 1);

        Self {
            positions: positions.len(),
            scored: scores.len(),
            finished: diagrams().filter(|diagram| diagram.position().is_none()).count(),
            duplicates: positions.len() - distinct.len(),
            empties,
            least_score: scores.iter().copied().reduce(f64::min),
            greatest_score: scores.iter().copied().reduce(f64::max),
            mean_score: (!scores.is_empty()).then(|| stats::mean(&scores)),
        }
    }
}
