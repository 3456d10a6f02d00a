//! `fliplab run`

use fliplab_core::error::{Result, bail};
use fliplab_core::text::{bytes, plural};
use fliplab_lab::config::Request;
use fliplab_lab::experiment::{Plan, PlannedFit, ShardResults};
use fliplab_lab::lab::Lab;
use fliplab_lab::report::Table;
use fliplab_learn::dataset::Shard;
use serde_json::json;

use super::console::{Console, open_in_browser};
use super::options::Changes;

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
    /// Do share I of N of the fits, from 0; the same command without this flag writes the report
    #[arg(long, value_name = "I/N", conflicts_with_all = ["force", "open"])]
    shard: Option<Shard>,
    /// List what would run, what is cached and the memory needed, and stop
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
    pub(super) fn run(self, lab: &Lab, console: &Console) -> Result<()> {
        let plan = |experiment: &String| {
            let request = self.models.iter().fold(self.changes.request(experiment), Request::model);
            lab.plan(&if self.predictions { request.predictions() } else { request })
        };
        let plans: Vec<_> = self.experiments.iter().map(plan).collect::<Result<_>>()?;
        if self.dry_run {
            let fits: Vec<PlannedFit> =
                plans.iter().flat_map(|plan| lab.dry_run(plan, self.shard)).collect();
            let peaks = plans.iter().map(Plan::peak).collect::<Result<Option<Vec<_>>>>()?;
            let memory = peaks.map(|peaks| peaks.into_iter().fold(0.0, f64::max) as u64);
            let fields = json!({ "fits": fits, "memory": memory });
            return console.result(&fields, || describe_dry_run(&fits, memory));
        }

        if let Some(shard) = self.shard {
            return run_shard(&plans, shard, lab, console);
        }

        let all = plans.iter().map(|plan| lab.run_plan(plan)).collect::<Result<Vec<_>>>()?;
        let texts = all.iter().map(|run| run.to_text(lab.dir.join(&run.report)));
        let text = || Vec::from_iter(texts).join("\n");
        match &all[..] {
            [only] => console.result(only, text)?,
            _ => console.result(&all, text)?,
        }

        for results in all.iter().filter(|_| self.open) {
            open_in_browser(lab.dir.join(&results.report).join("report.html"), lab);
        }
        let failed: usize = all.iter().map(|results| results.failures.len()).sum();
        if failed > 0 {
            bail!("{} failed; the others are in the report", plural(failed, "fit"));
        }
        Ok(())
    }
}

fn run_shard(plans: &[Plan], shard: Shard, lab: &Lab, console: &Console) -> Result<()> {
    let mut all = ShardResults::default();
    for plan in plans {
        let ShardResults { fits, failures } = lab.run_shard(plan, shard)?;
        all.fits.extend(fits);
        all.failures.extend(failures);
    }

    console.result(&all, || {
        let cached = all.fits.iter().filter(|fit| fit.cached).count();
        format!(
            "This shard ran {}, and found {cached} cached. When all shards are done, run the same \
             command\nwithout --shard.\n",
            plural(all.fits.len() - cached, "fit")
        )
    })?;
    if !all.failures.is_empty() {
        bail!("{} failed", plural(all.failures.len(), "fit"));
    }
    Ok(())
}

fn describe_dry_run(fits: &[PlannedFit], memory: Option<u64>) -> String {
    let mut table = Table::new(4, ["experiment", "model", "seed", "state"]);
    for PlannedFit { experiment, model, seed, cached } in fits {
        let state = if *cached { "cached" } else { "to run" };
        table.row([experiment.as_str(), model, &seed.to_string(), state]);
    }

    let cached = fits.iter().filter(|fit| fit.cached).count();
    let needed = memory.map(|peak| format!(" It needs about {} of memory.", bytes(peak as f64)));
    let (to_run, needed) = (plural(fits.len() - cached, "fit"), needed.unwrap_or_default());
    format!("{}\n{to_run} to run, {cached} cached.{needed}\n", table.text())
}
