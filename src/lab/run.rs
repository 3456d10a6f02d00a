//! Runs an experiment, from its config to its report.

use super::context::Lab;
use crate::config::Request;
use crate::error::Result;
use crate::experiment::{Plan, PlannedFit, Results};
use crate::report;

impl Lab {
    /// Runs an experiment on rayon's current thread pool, and writes its report.
    ///
    /// A fit that fails while others succeed is no error: it is listed in [`Results::failures`].
    pub fn run(&self, request: &Request) -> Result<Results> {
        self.run_plan(&self.plan(request)?)
    }

    /// Checks all that can be checked without any work.
    pub(crate) fn plan(&self, request: &Request) -> Result<Plan> {
        Plan::new(request, self.environment())
    }

    pub(crate) fn dry_run(&self, plan: &Plan) -> Vec<PlannedFit> {
        plan.dry_run(self.environment())
    }

    pub(crate) fn run_plan(&self, plan: &Plan) -> Result<Results> {
        plan.ensure_memory()?;
        let _occupied = self.lock_shared()?;

        let results = plan.run(self.environment())?;
        report::write(&results, &self.dir)?;
        Ok(results)
    }
}
