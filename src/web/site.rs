//! The state that all requests share, and how slow work is kept from blocking them.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Json;
use axum::extract::State;
use fliplab_core::disk;
use fliplab_core::error::{Result, panic_as_error};
use fliplab_core::progress::Cancel;
use fliplab_lab::lab::{Lab, Player};
use serde::Serialize;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::failure::{Failure, JsonResult};
use super::job::{JobStatus, Jobs};
use super::players::{PlayerPool, PooledPlayer};

/// The most slow requests, such as searches and checks of configs, that run at once.
const MAX_PERMITS: usize = 4;

/// How long a further request waits for a permit.
const PERMIT_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) type Shared = State<Arc<Site>>;

pub(super) struct Site {
    /// Sandboxed to its folder.
    pub(super) lab: Lab,
    pub(super) jobs: Jobs,
    pub(super) players: PlayerPool,
    permits: Arc<Semaphore>,
    started: SystemTime,
}

/// What every page polls.
#[derive(Serialize)]
pub(super) struct LabStatus {
    /// Changes with each restart.
    server: String,
    /// Changes whenever a report is added, removed or rewritten.
    history: String,
    #[serde(flatten)]
    job: JobStatus,
}

pub(super) async fn status(State(site): Shared) -> JsonResult<LabStatus> {
    let status = site.blocking(|site| {
        // The job is asked first, so that the history has the report of one that has finished.
        let job = site.jobs.status();
        let history = site.lab.history_version();
        Ok(LabStatus { server: disk::digest(&site.started), history, job })
    });
    status.await.map(Json)
}

pub(super) async fn cancel(State(site): Shared) -> Json<()> {
    site.jobs.cancel();
    Json(())
}

impl Site {
    pub(super) fn new(lab: Lab, threads: usize) -> Self {
        let permits = Arc::new(Semaphore::new(MAX_PERMITS));
        let (jobs, players) = (Jobs::new(threads), PlayerPool::default());
        Self { lab, jobs, players, permits, started: SystemTime::now() }
    }

    /// Does `work` on a thread of its own, so that no other request waits for it.
    pub(super) async fn blocking<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let done = tokio::task::spawn_blocking(move || panic_as_error(|| work(&self))).await;
        Ok(done.map_err(|_| Failure::busy("the lab is shutting down"))??)
    }

    /// Like `blocking`, for work that may take any time. It holds a permit until the work ends.
    pub(super) async fn throttled<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let permit = timeout(PERMIT_TIMEOUT, self.permits.clone().acquire_owned()).await;
        let Ok(Ok(permit)) = permit else {
            return Err(Failure::busy("the lab is busy with other requests; try again soon"));
        };
        let holding_permit = move |site: &Self| {
            let _permit = permit;
            work(site)
        };
        self.blocking(holding_permit).await
    }

    /// Runs `work` on a pooled player, whose search is cancelled if the request is abandoned.
    pub(super) async fn with_player<T: Send + 'static>(
        self: Arc<Self>,
        mut pooled: PooledPlayer,
        work: impl FnOnce(&Player) -> Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let mut guard = CancelOnDrop(Some(pooled.cancel.clone()));
        let task = self.clone().throttled(|site| Ok((work(pooled.player(&site.lab)?)?, pooled)));
        let (answer, pooled) = task.await?;

        guard.0 = None;
        self.players.give_back(pooled);
        Ok(answer)
    }
}

/// Cancels when the server drops a request's future, as it does when the connection closes.
struct CancelOnDrop(Option<Cancel>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Cancel::cancel);
    }
}
