//! A sparse linear learner of classes, choices and numbers. It takes one decision at a time, so its
//! rows need never be in memory together.
//!
//! Each phase of the game has weights of its own and is trained on its own thread, in a seeded
//! order. That keeps the weights in cache, and the result the same on any number of threads.

mod descent;
mod fit;
mod params;
mod phased;

pub(super) use params::Sgd;
