//! How well a model answers: metrics, predictions, importance and verdicts.

mod breakdown;
mod by_game;
mod calibration;
mod cases;
mod ceiling;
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
pub use by_game::{read_by_game, write_by_game};
pub use calibration::ReliabilityBin;
pub use ceiling::{Ceiling, CeilingSampler, DecisionBounds};
pub use importance::{Importance, importance};
pub use known::{KnownShare, UnseenDecisions};
pub use leak::{Leak, find_leaks};
pub use mistakes::{Mistake, NamedAnswer};
pub use player::{agreement, move_loss, value_errors};
pub use tally::{Metric, Score, Tally};
pub use verdict::{BaselineTest, Overlap, SeedScores, Verdict, against_baseline, verdicts};
pub use walk::{PerDecision, ScoredRows, Tallies, tally};
