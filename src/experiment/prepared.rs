//! An experiment's data, split and ready for all of its models.

use super::setup::Experiment;
use crate::dataset::{Data, Fold, Role, Split};
use crate::error::Result;
use crate::feature::Catalog;
use crate::model::Task;

pub(super) struct Prepared {
    pub(super) data: Data,
    pub(super) task: Task,
    /// What the saved model is fitted on: the one split, or with folds everything.
    pub(super) main: Fold,
    pub(super) folds: Vec<Fold>,
    /// All that gives the answer away.
    pub(super) leaks: Vec<String>,
}

impl Prepared {
    pub(super) fn new(experiment: &Experiment, catalog: &Catalog) -> Result<Self> {
        let data = experiment.load(catalog)?;
        let mut splits = experiment.config().split.splits(&data, experiment.seed)?;
        let main = if splits.len() == 1 {
            splits.remove(0)
        } else {
            Split::whole(data.len(), Role::Train)
        };

        Ok(Self {
            task: experiment.task.on(&data),
            main: Fold::new(main),
            folds: splits.into_iter().map(Fold::new).collect(),
            leaks: experiment.leaks(&data),
            data,
        })
    }
}
