//! Progress reports and cancellation for long-running work. The library itself never prints.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, ErrorKind, Result};

/// Something that happened during a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A stage begins, with its name and its number of steps.
    Stage(String, u64),
    /// The number of steps of the stage finished since the last `Advance`.
    Advance(u64),
    /// What is being worked on within the stage.
    Detail(String),
    /// Something that the user should know, though the work goes on.
    Warning(String),
    /// One fit failed; the others go on.
    Failure(String),
}

/// Cancels work, from any thread. Clones share one flag.
///
/// The work ends at its next step with [`ErrorKind::Cancelled`]. Whatever a lab has finished is
/// kept, so repeating the request resumes it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A token that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels all work that uses this token or a clone of it. This cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Fails once the token has been cancelled.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) {
            return Err(Error::of(ErrorKind::Cancelled, "the work was cancelled"));
        }
        Ok(())
    }
}

/// Connects long-running work to its caller. By default, events are discarded.
#[derive(Clone, Default)]
pub struct Progress {
    /// Receives each event, possibly on a worker thread.
    pub listener: Option<Arc<dyn Fn(Event) + Send + Sync>>,
    /// Stops the work.
    pub cancel: Cancel,
}

#[doc(hidden)]
impl Progress {
    /// For work within a step: it reports nothing, but can be cancelled.
    pub fn silent(&self) -> Self {
        Self { listener: None, cancel: self.cancel.clone() }
    }

    /// Fails once the work has been cancelled. Every long loop calls this.
    #[inline]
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
