//! How well a model answers: metrics, predictions, importance and verdicts.

mod cases;
mod importance;
mod known;
mod leak;
mod mistakes;
mod player;
mod predictions;
mod same_game;
mod scorer;
mod tally;
mod teacher_leak;
mod verdict;
mod walk;

pub(crate) use importance::{Importance, importance};
pub(crate) use known::{KnownShare, UnseenDecisions};
pub(crate) use leak::{Leak, find_leaks};
pub(crate) use mistakes::{Mistake, NamedAnswer};
pub(crate) use player::{agreement, errors, move_loss};
pub use tally::Metric;
pub(crate) use tally::{Score, Tally};
pub use verdict::Verdict;
pub(crate) use verdict::{BaselineTest, Overlap, SeedScores, against_baseline, verdicts, winners};
pub(crate) use walk::{ScoredRows, Tallies, tally};
