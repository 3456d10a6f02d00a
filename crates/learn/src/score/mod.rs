//! How well a model answers: metrics, predictions, importance and verdicts.

mod breakdown;
mod calibration;
mod cases;
mod grouping;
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

pub use breakdown::{GroupScore, TestGroups};
pub use calibration::ReliabilityBin;
pub use importance::{Importance, importance};
pub use known::{KnownShare, UnseenDecisions};
pub use leak::{Leak, find_leaks};
pub use mistakes::{Mistake, NamedAnswer};
pub use player::{agreement, move_loss, value_errors};
pub use tally::{Metric, Score, Tally};
pub use verdict::{BaselineTest, Overlap, SeedScores, Verdict};
pub use verdict::{against_baseline, verdicts, winners};
pub use walk::{Listed, ScoredRows, Tallies, tally};
