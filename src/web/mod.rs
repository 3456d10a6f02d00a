//! The lab in a browser: pages and JSON over a [`Lab`](crate::Lab), on this machine only.

mod assets;
mod board;
mod comparison;
mod editor;
mod experiment;
mod failure;
mod guard;
mod history;
mod job;
mod layout;
mod offer;
mod players;
mod report;
mod server;
mod site;
mod token;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use server::Server;

/// A request or a job that panics while it holds a lock must not fail all later ones.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
