//! What a model predicts of a decision: the labels, their answers, and why there may be none.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::game::Moves;

/// What a model predicts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Label {
    /// Which of the candidates was played.
    Rank,
    /// Whether the mover won.
    Outcome,
    /// Which move was played, with one row for each legal move.
    Move,
    /// Which square was played.
    Square,
}

impl Label {
    const ALL: [Self; 4] = [Self::Rank, Self::Outcome, Self::Move, Self::Square];

    pub(crate) fn name(self) -> &'static str {
        ["rank", "outcome", "move", "square"][self as usize]
    }

    pub(crate) fn parse(name: &str) -> Result<Self> {
        let label = Self::ALL.into_iter().find(|label| label.name() == name);
        label.ok_or_else(|| Error::unknown("label", name, Self::ALL.map(Self::name)))
    }
}

/// Why a decision gives no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Skip {
    TooFewMoves,
    NotACandidate,
    MissingValue,
    Drawn,
    NoResult,
    Repeated,
    ByRule,
}

impl std::fmt::Display for Skip {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::TooFewMoves => "with too few moves",
            Self::NotACandidate => "where the move was no candidate",
            Self::MissingValue => "with a missing value",
            Self::Drawn => "of drawn games",
            Self::NoResult => "of games without a result",
            Self::Repeated => "as repeats",
            Self::ByRule => "by a skip rule",
        })
    }
}

/// The right answer to one decision, or to one row of a table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Answer {
    pub(crate) turn: u8,
    /// The class; for the `move` label, the number of the row that was played.
    pub(crate) truth: usize,
    /// The legal moves, for the `move` and `square` labels.
    pub(crate) legal: Option<Moves>,
}
