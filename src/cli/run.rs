//! `fliplab run`

use serde_json::json;

use super::Console;
use super::options::Changes;
use crate::error::{Error, Result, bail};
use crate::experiment::{Planned, Request, Workspace};
use crate::report::{self, Table};
use crate::text::plural;

/// Make the data, fit and play the models, and write the report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fliplab run flip-study
  fliplab run winning-moves --sweep games.count=100,1000 --seeds 3")]
pub(super) struct Args {
    /// Config files, or names from `fliplab list experiments`
    #[arg(value_name = "EXPERIMENT", required = true)]
    experiments: Vec<String>,
    /// Fit only these models, and the baseline
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Vec<String>,
    #[command(flatten)]
    changes: Changes,
    /// List what would run and what is cached, and stop
    #[arg(long)]
    dry_run: bool,
    /// Write the prediction for each test row into the report
    #[arg(long)]
    predictions: bool,
    /// Open the report in a browser
    #[arg(long)]
    open: bool,
}

impl Args {
    pub(super) fn run(self, workspace: &Workspace, console: &Console) -> Result<()> {
        let mut plans = Vec::new();
        for experiment in &self.experiments {
            let request = self.changes.request(experiment);
            let request = Request { models: self.models.clone(), predictions: self.predictions, ..request };
            plans.push((workspace.plan(&request)?, request));
        }
        if self.dry_run {
            let mut fits = Vec::new();
            for (plan, request) in &plans {
                fits.extend(workspace.dry_run(plan, request)?);
            }
            return console.result(&json!({ "fits": fits }), || describe_dry_run(&fits));
        }
        let all: Vec<_> =
            plans.iter().map(|(plan, request)| workspace.run(plan, request, &report::write)).collect::<Result<_>>()?;
        let text =
            || all.iter().map(|results| report::terminal(results, &workspace.dir)).collect::<Vec<_>>().join("\n");
        match &all[..] {
            [only] => console.result(only, text)?,
            _ => console.result(&all, text)?,
        }
        if self.open {
            for results in &all {
                if let Err(why) = open::that_detached(workspace.dir.join(&results.report).join("report.html")) {
                    workspace.progress.warn(Error::from(why).during("cannot start a browser").to_string());
                }
            }
        }
        match all.iter().map(|results| results.failures.len()).sum() {
            0 => Ok(()),
            failed => bail!("{} failed; the others are in the report", plural::<usize>(failed, "fit")),
        }
    }
}

fn describe_dry_run(fits: &[Planned]) -> String {
    let mut table = Table::new(4, ["experiment", "model", "seed", "state"]);
    for Planned { experiment, model, seed, cached } in fits {
        table.row([experiment.as_str(), model, &seed.to_string(), if *cached { "cached" } else { "to run" }]);
    }
    let cached = fits.iter().filter(|fit| fit.cached).count();
    format!("{}\n{} to run, {cached} cached.\n", table.text(), plural(fits.len() - cached, "fit"))
}
