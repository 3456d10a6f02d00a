//! The one experiment that runs at a time. It belongs to the server, and so outlives any tab.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use fliplab_core::disk;
use fliplab_core::error::{ErrorKind, Result, panic_as_error};
use fliplab_core::progress::{Cancel, Event};
use fliplab_lab::config::Request;
use fliplab_lab::experiment::Results;
use fliplab_lab::lab::{Lab, thread_pool};
use indexmap::IndexSet;
use serde::Serialize;

use super::failure::Failure;

/// The most warnings kept for a job.
const MAX_NOTES: usize = 20;

/// The running job, or else the last.
#[derive(Clone, Default, Serialize)]
pub(super) struct Status {
    name: String,
    #[serde(flatten)]
    state: JobState,
    stage: String,
    detail: String,
    /// The stage's number of steps; 0 if that is unknown.
    steps: u64,
    done: u64,
    seconds: u64,
    notes: IndexSet<String>,
    #[serde(skip)]
    started: Option<Instant>,
    #[serde(skip)]
    cancel: Cancel,
}

#[derive(Clone, Default, Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
enum JobState {
    #[default]
    None,
    Running,
    Cancelled,
    Failed {
        failure: Failure,
    },
    Finished {
        /// The name of its report.
        run: String,
        answer: String,
    },
}

impl Status {
    fn apply(&mut self, event: Event) {
        match event {
            Event::Stage(stage, steps) => {
                (self.stage, self.steps, self.done) = (stage, steps, 0);
                self.detail.clear();
            }
            Event::Advance(steps) => self.done += steps,
            Event::Detail(detail) => self.detail = detail,
            Event::Warning(note) | Event::Failure(note) if self.notes.len() < MAX_NOTES => {
                self.notes.insert(note);
            }
            _ => {}
        }
    }

    fn tick(&mut self) {
        if let (JobState::Running, Some(started)) = (&self.state, self.started) {
            self.seconds = started.elapsed().as_secs();
        }
    }

    fn end(&mut self, outcome: Result<Results>) {
        self.tick();
        self.state = match outcome {
            Ok(run) => JobState::Finished { run: disk::name_of(&run.report), answer: run.answer() },
            Err(error) if error.kind() == ErrorKind::Cancelled => JobState::Cancelled,
            Err(error) => JobState::Failed { failure: error.into() },
        };
    }
}

#[derive(Clone)]
pub(super) struct Jobs {
    status: Arc<Mutex<Status>>,
    threads: usize,
}

impl Jobs {
    pub(super) fn new(threads: usize) -> Self {
        Self { status: Arc::default(), threads }
    }

    fn lock(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn status(&self) -> Status {
        let mut status = self.lock();
        status.tick();
        status.clone()
    }

    pub(super) fn cancel(&self) {
        self.lock().cancel.cancel();
    }

    pub(super) fn start(&self, lab: &Lab, request: Request) -> Result<(), Failure> {
        let mut status = self.lock();
        if let JobState::Running = status.state {
            return Err(Failure::busy("an experiment is running; wait for it, or cancel it"));
        }

        let pool = thread_pool(self.threads)?;
        // Lower the job's priority, so that clicks stay fast. Only Linux can do so per thread.
        #[cfg(target_os = "linux")]
        pool.broadcast(|_| rustix::process::nice(10).ok());

        *status = Status {
            name: request.experiment.clone(),
            state: JobState::Running,
            stage: "Checking".into(),
            started: Some(Instant::now()),
            ..Status::default()
        };

        let (listening, ending) = (self.clone(), self.clone());
        let lab = lab.clone().with_cancel(status.cancel.clone());
        let lab = lab.on_event(move |event| listening.lock().apply(event));
        pool.spawn(move || {
            let outcome = panic_as_error(|| lab.run(&request));
            ending.lock().end(outcome);
        });
        Ok(())
    }
}
