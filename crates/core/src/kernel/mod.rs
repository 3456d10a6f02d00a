//! Othello with one board in each lane of a vector: self-play of `random` and `topN`, and replays.
//! Every kernel plays exactly the games of [`play_out`](crate::arena::play_out).

mod dispatch;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
mod intrinsics;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
#[allow(unsafe_code, reason = "vector instructions")]
mod neon;
mod playout;
mod replay;
mod vector;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "vector instructions")]
mod x86;

pub(crate) use dispatch::Kernel;
pub use playout::SimplePlayer;
pub(crate) use playout::{BATCH, GameBatch};
pub(crate) use replay::{REPLAY_LANES, ReplayBatch};
