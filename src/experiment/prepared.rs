//! An experiment's data, split and ready for all of its models.

use super::environment::Environment;
use super::footprint;
use super::setup::Experiment;
use crate::dataset::{Data, Fold, Role, Split};
use crate::error::Result;
use crate::memory::Room;
use crate::model::Task;

pub(super) struct Prepared {
    pub(super) data: Data,
    pub(super) task: Task,
    /// What the saved model is fitted on: the one split, or with folds everything.
    pub(super) main: Fold,
    /// Each job gathers the rows of one at a time.
    pub(super) folds: Vec<Split>,
    /// All that gives the answer away.
    pub(super) leaks: Vec<String>,
}

impl Prepared {
    pub(super) fn new(
        experiment: &Experiment,
        environment: Environment,
        has_predictions: bool,
    ) -> Result<Self> {
        let data = experiment.load(environment)?;
        let task = experiment.task.on(&data);
        if experiment.dataset().is_none() {
            let room = Room::measure();
            let bytes = footprint::of_loaded(experiment, &data, &task, has_predictions)?;
            let rows = if data.is_table() { "this table" } else { "these positions" };
            room.ensure(bytes, &format!("the fits on {rows}"))?;
        }

        let mut splits = experiment.config().split.splits(&data, experiment.seed)?;
        let main = if splits.len() == 1 {
            splits.remove(0)
        } else {
            Split::whole(data.len(), Role::Train)
        };

        let leaks = experiment.leaks(&data);
        Ok(Self { data, task, main: Fold::new(main), folds: splits, leaks })
    }
}
