//! The kernel as one kind of vector gives it.

use super::lockstep::Batch;
use super::replay::Replay;

/// A path that this processor is known to have.
#[derive(Clone, Copy)]
pub(in crate::arena) struct Kernel {
    pub(super) name: &'static str,
    pub(in crate::arena) play: fn(&mut Batch),
    pub(in crate::arena) replay: fn(&mut Replay),
}
