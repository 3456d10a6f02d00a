//! Othello with one board in each lane of a vector: self-play of `random` and `topN`, and replays.
//! Every kernel plays exactly the games of [`play_out`](super::play::play_out).

mod dispatch;
mod playout;
mod replay;
mod vector;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "vector instructions")]
mod x86;

pub(super) use dispatch::Kernel;
pub(super) use playout::{BATCH, GameBatch};
pub(super) use replay::{REPLAY_LANES, ReplayBatch};
