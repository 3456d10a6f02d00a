//! The kernel as one kind of vector gives it.

use super::lockstep::Batch;
use super::replay::Replay;

/// A path that this processor is known to have.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub(super) name: &'static str,
    pub(crate) play: fn(&mut Batch),
    pub(crate) replay: fn(&mut Replay),
}
