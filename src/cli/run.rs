//! `fliplab run`

use serde_json::json;

use super::Console;
use super::options::Changes;
use crate::error::{Error, Result, bail};
use crate::experiment::{Request, Workspace};
use crate::report::{self, Table};
use crate::text::plural;

/// Make the data, fit and play the models, and write the report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  fliplab run flip-study\n  fliplab run winning-moves --sweep games.count=100,1000 --seeds 3"
)]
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
        let request = |experiment: &String| Request {
            models: self.models.clone(),
            predictions: self.predictions,
            ..self.changes.request(experiment)
        };
        let plans: Vec<_> = self
            .experiments
            .iter()
            .map(request)
            .map(|request| Ok((workspace.plan(&request)?, request)))
            .collect::<Result<_>>()?;
        if self.dry_run {
            let fits: Vec<_> = plans
                .iter()
                .map(|(plan, request)| workspace.dry_run(plan, request))
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect();
            return console.result(&json!({ "fits": fits }), || {
                let mut table = Table::new(4, ["experiment", "model", "seed", "state"]);
                fits.iter().for_each(|fit| {
                    table.row([
                        fit.experiment.as_str(),
                        &fit.model,
                        &fit.seed.to_string(),
                        if fit.cached { "cached" } else { "to run" },
                    ])
                });
                let cached = fits.iter().filter(|fit| fit.cached).count();
                format!("{}\n{} to run, {cached} cached.\n", table.text(), plural(fits.len() - cached, "fit"))
            });
        }
        let all: Vec<_> =
            plans.iter().map(|(plan, request)| workspace.run(plan, request, &report::write)).collect::<Result<_>>()?;
        let text =
            || all.iter().map(|results| report::terminal(results, &workspace.dir)).collect::<Vec<_>>().join("\n");
        match &all[..] {
            [only] => console.result(only, text)?,
            _ => console.result(&all, text)?,
        }
        for page in
            all.iter().filter(|_| self.open).map(|results| workspace.dir.join(&results.report).join("report.html"))
        {
            if let Err(why) = open::that_detached(&page) {
                workspace.progress.warn(Error::from(why).during("cannot start a browser").to_string());
            }
        }
        match all.iter().map(|results| results.failures.len()).sum() {
            0 => Ok(()),
            failed => bail!("{} failed; the others are in the report", plural::<usize>(failed, "fit")),
        }
    }
}
