//! An experiment's data, split and ready for all of its models.

use fliplab_core::error::Result;
use fliplab_core::memory;
use fliplab_learn::dataset::{Data, Fold, Role, Split};
use fliplab_learn::model::Task;
use fliplab_learn::score::{KnownShare, TestGroups, UnseenDecisions};

use super::environment::Environment;
use super::setup::Experiment;

pub(super) struct PreparedData {
    pub(super) data: Data,
    pub(super) task: Task,
    /// What the saved model is fitted on: the single split, or all the data if there are folds.
    pub(super) main: Fold,
    /// A job gathers the rows of one fold at a time.
    pub(super) folds: Vec<Split>,
    pub(super) leaks: Vec<String>,
    pub(super) known: Option<KnownShare>,
    /// Set if so many test positions occur in training that the rest are scored apart.
    pub(super) unseen: Option<UnseenDecisions>,
    /// The groups of the breakdown.
    pub(super) groups: TestGroups,
}

impl PreparedData {
    pub(super) fn new(
        experiment: &Experiment,
        environment: Environment,
        has_predictions: bool,
    ) -> Result<Self> {
        let data = experiment.load(environment, false)?;
        let task = experiment.task.with_data(&data);
        if experiment.dataset().is_none() {
            let bytes = experiment.peak_bytes(&data, data.len() as f64, has_predictions)?;
            let rows = if data.is_table() { "this table" } else { "these positions" };
            memory::ensure(bytes, &format!("the fits on {rows}"))?;
        }

        let mut splits = experiment.splits(&data)?;
        let leaks = experiment.leaks(&data, &splits, environment.progress)?;
        let (unseen, known) = UnseenDecisions::find(&data, &splits, environment.progress)?.unzip();
        let unseen = unseen.filter(|_| known.is_some_and(|share| share.is_notable()));

        let groups = TestGroups::new(&experiment.breakdowns, &data, &splits, environment.progress)?;

        let main = if splits.len() == 1 {
            splits.remove(0)
        } else {
            experiment.on_curve(Split::uniform(data.len(), Role::Train), &data)
        };

        Ok(Self { data, task, main: Fold::new(main), folds: splits, leaks, known, unseen, groups })
    }
}
