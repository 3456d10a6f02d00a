//! How long work tells its caller what it is doing. The library itself never prints.

use std::sync::Arc;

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

/// Passes events to a listener, from any thread.
#[derive(Clone, Default)]
pub(crate) struct Progress(Option<Arc<dyn Fn(Event) + Send + Sync>>);

impl Progress {
    pub(crate) fn new(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn send(&self, event: Event) {
        if let Some(listener) = &self.0 {
            listener(event);
        }
    }

    pub(crate) fn stage(&self, name: &str, steps: usize) {
        self.send(Event::Stage(name.to_owned(), steps as u64));
    }

    pub(crate) fn advance(&self, steps: usize) {
        self.send(Event::Advance(steps as u64));
    }

    pub(crate) fn detail(&self, text: String) {
        self.send(Event::Detail(text));
    }

    pub(crate) fn warn(&self, text: String) {
        self.send(Event::Warning(text));
    }
}
