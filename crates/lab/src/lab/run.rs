//! Runs an experiment, from its config to its report.

use fliplab_core::error::Result;
use fliplab_learn::dataset::Shard;

use super::state::Lab;
use crate::config::Request;
use crate::experiment::{Plan, PlannedFit, Results, ShardResults, has_narrow_winner};
use crate::report::{self, PastRun};

impl Lab {
    pub fn run(&self, request: &Request) -> Result<Results> {
        self.run_plan(&self.plan(request)?)
    }

    /// Checks all that can be checked without any work.
    pub fn plan(&self, request: &Request) -> Result<Plan> {
        Plan::new(request, self.environment())
    }

    pub fn dry_run(&self, plan: &Plan, shard: Option<Shard>) -> Vec<PlannedFit> {
        plan.dry_run(shard, self.environment())
    }

    /// Does a share of the plan's fits, which [`Self::run_plan`] then takes from the cache.
    pub fn run_shard(&self, plan: &Plan, shard: Shard) -> Result<ShardResults> {
        plan.ensure_memory()?;
        let _lock = self.lock_shared()?;
        plan.run_shard(shard, self.environment())
    }

    pub fn run_plan(&self, plan: &Plan) -> Result<Results> {
        plan.ensure_memory()?;
        let _lock = self.lock_shared()?;

        let results = plan.run(self.environment())?;
        report::write(&results, &self.dir)?;
        self.warn_of_reruns(&results);
        Ok(results)
    }

    /// Warns if a narrow winner is not significant among all earlier fits on its test games. The
    /// warning is not stored in the results, which depend on the config and the seed alone.
    fn warn_of_reruns(&self, results: &Results) {
        if !has_narrow_winner(results) || self.progress.listener.is_none() {
            return;
        }
        let quiet = Self { progress: self.progress.silent(), ..self.clone() };
        let runs = quiet.past_runs().unwrap_or_default();
        let own = runs.iter().find(|run| run.report == results.report);
        if let Some(warning) = own.and_then(PastRun::luck_warning) {
            self.progress.warn(warning);
        }
    }
}
