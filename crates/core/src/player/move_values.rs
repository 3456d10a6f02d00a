//! A player's value for each legal move of a position.

use serde::Serialize;

use super::evaluator::PerMove;
use crate::game::{Move, Moves};

/// What move values measure. Higher is always better for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// The expected final margin.
    Discs,
    /// A score on a scale of the player's own.
    Points,
    /// The probability that the move is played.
    Probability,
    /// The probability of winning after the move.
    WinProbability,
    /// 1 for a win, 0 for a draw and -1 for a loss.
    Result,
    /// The sum of the results of the games with this move.
    Sum,
}

impl Unit {
    /// Completes the sentence "Values are …".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Discs => "final margins in discs, for the side to move",
            Self::Points => "points on the player's own scale, for the side to move",
            Self::Probability => "the chances that a move is played",
            Self::WinProbability => "the chances that the side to move wins",
            Self::Result => "+1 for a win, ±0 for a draw and -1 for a loss of the side to move",
            Self::Sum => {
                "the wins less the losses of the side to move, in the games that went this way"
            }
        }
    }

    /// The unit of the contributions to a linear model's value.
    pub fn contribution_unit(self) -> &'static str {
        match self {
            Self::Probability | Self::WinProbability => "log odds",
            Self::Discs => "discs",
            _ => "points",
        }
    }
}

#[derive(Clone, Debug)]
pub struct MoveValues {
    pub unit: Unit,
    /// Whether the values are those of perfect play.
    pub is_exact: bool,
    /// Every legal move, in ascending order.
    pub moves: Vec<MoveValue>,
}

#[derive(Clone, Copy, Debug)]
pub struct MoveValue {
    pub mv: Move,
    /// A book has none for a move that it has never seen.
    pub value: Option<f64>,
    /// The number of games behind a book's value.
    pub games: Option<u32>,
}

impl MoveValues {
    /// `values` has one value for each of the `legal` moves, in ascending order of move.
    pub fn new(unit: Unit, legal: Moves, values: impl IntoIterator<Item = f64>) -> Self {
        // Adding 0 turns -0 into 0.
        let entry = |(mv, value)| MoveValue { mv, value: Some(value + 0.0), games: None };
        Self { unit, is_exact: false, moves: legal.iter().zip(values).map(entry).collect() }
    }

    pub fn value_of(&self, mv: Move) -> Option<f64> {
        self.moves.iter().find(|entry| entry.mv == mv)?.value
    }

    /// A logit for each move, as the prior of a search. A value that is no probability is divided
    /// by a gap that makes one move clearly better than another.
    pub fn logits(&self) -> PerMove {
        /// A prior leaves every move a chance to be searched.
        const LEAST: f64 = 1e-3;
        let logit = |entry: &MoveValue| match (self.unit, entry.value.unwrap_or_default()) {
            (Unit::Probability, chance) => libm::log(chance.max(LEAST)),
            (Unit::WinProbability, chance) => chance / 0.125,
            (Unit::Discs, margin) => margin / 4.0,
            (Unit::Points | Unit::Result | Unit::Sum, points) => points.clamp(-1e9, 1e9),
        };
        self.moves.iter().map(|entry| logit(entry) as f32).collect()
    }

    /// The moves, best first. Ties stay in ascending order, and moves without a value come last.
    pub fn ranked(&self) -> Vec<MoveValue> {
        let value = |entry: &MoveValue| entry.value.unwrap_or(f64::NEG_INFINITY);
        let mut moves = self.moves.clone();
        moves.sort_by(|a, b| value(b).total_cmp(&value(a)));
        moves
    }
}

/// How a player's value of a move comes about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Explanation {
    /// The player cannot tell.
    Opaque,
    /// The value is the sum of these named terms. All moves of a position have the same names.
    Terms(Vec<(String, f64)>),
    /// A sentence on why the player's model was not asked about this move.
    NotEvaluated(String),
}
