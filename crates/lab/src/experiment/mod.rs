//! From typed settings to a plan, from the plan to jobs, and from those to results.

mod cache;
mod cache_keys;
mod ceiling;
mod environment;
mod folder;
mod fresh;
mod job;
mod memory;
mod plan;
mod prepared;
mod results;
mod rounds;
mod run;
mod setup;
mod shard;
mod source;
mod strength;
mod summary;
#[cfg(test)]
mod tests;
mod tuning;
mod unidentified;
mod upgrade;
mod warnings;
mod winners;

pub(crate) use environment::Environment;
pub(crate) use fresh::{FreshGames, tally_held_out};
pub use plan::{Plan, PlannedFit};
pub(crate) use results::{Comparison, ExperimentInfo, FreshTest, Summary};
pub use results::{Entry, Results, Winner};
pub(crate) use setup::Experiment;
pub use shard::ShardResults;
pub use strength::Strength;
pub(crate) use strength::openings;
pub(crate) use summary::{set_verdicts, summary_of};
pub use tuning::Trial;
pub(crate) use winners::{HolmCorrection, TestKey, has_narrow_winner, winners};
