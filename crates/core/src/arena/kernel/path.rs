//! The kernel as one kind of vector gives it.

use super::playout::GameBatch;
use super::replay::ReplayBatch;

/// A path that this processor is known to have.
#[derive(Clone, Copy)]
pub(in crate::arena) struct Kernel {
    pub(super) name: &'static str,
    pub(in crate::arena) play: fn(&mut GameBatch),
    pub(in crate::arena) replay: fn(&mut ReplayBatch),
}
