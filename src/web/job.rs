//! The one run or confirmation that goes on at a time. It belongs to the server, and so outlives
//! any tab.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use fliplab_core::disk;
use fliplab_core::error::{ErrorKind, Result, panic_as_error};
use fliplab_core::progress::{Cancel, Event};
use fliplab_lab::config::Request;
use fliplab_lab::lab::{ConfirmOn, Lab, thread_pool};
use fliplab_lab::report::Confirmation;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::failure::Failure;
use super::lock;

/// The most warnings kept for a job.
const MAX_NOTES: usize = 20;

/// The most confirmations kept for their reports' pages.
const MAX_CONFIRMATIONS: usize = 20;

pub(super) enum JobSpec {
    Run(Request),
    Confirm { results: PathBuf, on: ConfirmOn },
}

/// The running job, or else the last.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct JobStatus {
    /// That of a config, or of the run that is confirmed.
    name: String,
    is_confirmation: bool,
    is_stopping: bool,
    /// The id of a run's plan, by which the editor knows whether its text is the one that ran.
    plan: Option<String>,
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

impl JobStatus {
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

    fn is_running(&self) -> bool {
        matches!(self.state, JobState::Running)
    }

    fn tick(&mut self) {
        if let Some(started) = self.started.filter(|_| self.is_running()) {
            self.seconds = started.elapsed().as_secs();
        }
    }

    fn end(&mut self, outcome: Result<JobState>) {
        self.tick();
        self.state = match outcome {
            Ok(finished) => finished,
            Err(error) if error.kind() == ErrorKind::Cancelled => JobState::Cancelled,
            Err(error) => JobState::Failed { failure: error.into() },
        };
    }
}

#[derive(Clone)]
pub(super) struct Jobs {
    status: Arc<Mutex<JobStatus>>,
    /// By the name of the run, the latest last.
    confirmations: Arc<Mutex<IndexMap<String, Arc<Confirmation>>>>,
    threads: usize,
}

impl Jobs {
    pub(super) fn new(threads: usize) -> Self {
        Self { status: Arc::default(), confirmations: Arc::default(), threads }
    }

    pub(super) fn status(&self) -> JobStatus {
        let mut status = lock(&self.status);
        status.tick();
        status.clone()
    }

    pub(super) fn confirmation(&self, run: &str) -> Option<Arc<Confirmation>> {
        lock(&self.confirmations).get(run).cloned()
    }

    pub(super) fn cancel(&self) {
        let mut status = lock(&self.status);
        status.cancel.cancel();
        status.is_stopping = true;
    }

    pub(super) fn start(&self, lab: &Lab, name: String, spec: JobSpec) -> Result<(), Failure> {
        let mut status = lock(&self.status);
        if status.is_running() {
            return Err(Failure::busy("an experiment is running; wait for it, or cancel it"));
        }

        let pool = thread_pool(self.threads)?;
        // Lower the job's priority, so that clicks stay fast. Only Linux can do so per thread.
        #[cfg(target_os = "linux")]
        pool.broadcast(|_| rustix::process::nice(10).ok());

        *status = JobStatus {
            name: name.clone(),
            is_confirmation: matches!(spec, JobSpec::Confirm { .. }),
            state: JobState::Running,
            stage: "Checking".into(),
            started: Some(Instant::now()),
            ..JobStatus::default()
        };

        let (listening, jobs) = (self.status.clone(), self.clone());
        let lab = lab.clone().with_cancel(status.cancel.clone());
        let lab = lab.on_event(move |event| lock(&listening).apply(event));
        pool.spawn(move || {
            let outcome = panic_as_error(|| jobs.perform(&lab, name, spec));
            lock(&jobs.status).end(outcome);
        });
        Ok(())
    }

    fn perform(&self, lab: &Lab, name: String, spec: JobSpec) -> Result<JobState> {
        match spec {
            JobSpec::Run(request) => {
                let plan = lab.plan(&request)?;
                lock(&self.status).plan = Some(plan.id());
                let run = lab.run_plan(&plan)?;
                Ok(JobState::Finished { run: disk::name_of(&run.report), answer: run.answer() })
            }
            JobSpec::Confirm { results, on } => {
                lock(&self.confirmations).shift_remove(&name);
                let confirmation = lab.confirm(&results, &on)?;
                let answer = confirmation.answer();

                let mut kept = lock(&self.confirmations);
                if kept.len() == MAX_CONFIRMATIONS {
                    kept.shift_remove_index(0);
                }
                kept.insert(name.clone(), Arc::new(confirmation));
                Ok(JobState::Finished { run: name, answer })
            }
        }
    }
}
