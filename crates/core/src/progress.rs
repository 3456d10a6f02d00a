//! How long work tells its caller what it is doing, and how the caller stops it. The library
//! itself never prints.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, ErrorKind, Result};

/// Something that happened during a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A stage begins, with its name and its number of steps.
    Stage(String, u64),
    /// This many more steps of the stage are done.
    Advance(u64),
    /// What is being worked on within the stage.
    Detail(String),
    /// Something that the user should know, though the work goes on.
    Warning(String),
    /// One fit failed; the others go on.
    Failure(String),
}

/// Stops a lab's work, from any thread. Clones share one switch.
///
/// The work ends at its next step with [`ErrorKind::Cancelled`]. What it had finished is kept, so
/// the same request goes on from there.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A switch that has not been thrown.
    pub fn new() -> Self {
        Self::default()
    }

    /// Throws it, for good.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Fails once it has been thrown.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) {
            return Err(Error::of(ErrorKind::Cancelled, "the work was cancelled"));
        }
        Ok(())
    }
}

/// The caller's end of the work: who listens, and whether it is still wanted.
#[derive(Clone, Default)]
pub struct Progress {
    pub listener: Option<Arc<dyn Fn(Event) + Send + Sync>>,
    pub cancel: Cancel,
}

#[doc(hidden)]
impl Progress {
    /// For work within a step: it reports nothing, but can be cancelled.
    pub fn silent(&self) -> Self {
        Self { listener: None, cancel: self.cancel.clone() }
    }

    /// Fails once the work has been cancelled. Every long loop asks.
    pub fn check(&self) -> Result<()> {
        self.cancel.check()
    }

    pub fn send(&self, event: Event) {
        if let Some(listener) = &self.listener {
            listener(event);
        }
    }

    pub fn stage(&self, name: &str, steps: usize) {
        self.send(Event::Stage(name.to_owned(), steps as u64));
    }

    pub fn advance(&self, steps: usize) {
        self.send(Event::Advance(steps as u64));
    }

    pub fn detail(&self, text: String) {
        self.send(Event::Detail(text));
    }

    pub fn warn(&self, text: String) {
        self.send(Event::Warning(text));
    }
}
