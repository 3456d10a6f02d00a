//! Runs an experiment, from its config to its report.

use fliplab_core::error::Result;

use super::state::Lab;
use crate::config::Request;
use crate::experiment::{Plan, PlannedFit, Results};
use crate::report;

impl Lab {
    pub fn run(&self, request: &Request) -> Result<Results> {
        self.run_plan(&self.plan(request)?)
    }

    /// Checks all that can be checked without any work.
    pub fn plan(&self, request: &Request) -> Result<Plan> {
        Plan::new(request, self.environment())
    }

    pub fn dry_run(&self, plan: &Plan) -> Vec<PlannedFit> {
        plan.dry_run(self.environment())
    }

    pub fn run_plan(&self, plan: &Plan) -> Result<Results> {
        plan.ensure_memory()?;
        let _lock = self.lock_shared()?;

        let results = plan.run(self.environment())?;
        report::write(&results, &self.dir)?;
        Ok(results)
    }
}
