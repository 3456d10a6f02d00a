//! Positions with their scores, as text and files hold them.

mod diagram;
mod lines;
mod scores;
mod sides;

pub(super) use lines::{read, recognises};
pub(super) use scores::{ParsedPosition, parse_score};

use crate::game::othello::bits;
use crate::game::{Diagram, Move, Moves};

/// A position, and the final margin that its file expects for the mover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredPosition {
    pub diagram: Diagram,
    pub score: Option<f64>,
}

/// A position with the rest of its line.
pub struct AnnotatedPosition {
    pub scored: ScoredPosition,
    /// The moves that have a score, each once.
    pub moves: Vec<(Move, f64)>,
    /// Its file and line.
    pub place: String,
}

impl AnnotatedPosition {
    pub fn scores_every_move(&self) -> bool {
        let Diagram { own, opp, .. } = self.scored.diagram;
        !self.moves.is_empty() && self.moves.len() == Moves(bits::legal(own, opp)).len()
    }
}

#[cfg(test)]
mod tests;
