//! An experiment's rows, for a program to learn from in its own way.

use std::path::PathBuf;

use fliplab_core::error::{Result, bail};
use fliplab_core::memory;
use fliplab_learn::dataset::{Data, Role, Split, WHOLE_GAME};

use super::state::Lab;
use crate::config::Request;
use crate::experiment::{Experiment, Plan};

/// The rows of one experiment, split as its models get them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// The names of the values in a row, in order.
    pub columns: Vec<String>,
    /// The name of the label.
    pub label: String,
    /// The names of the label's classes; empty for a numeric label.
    pub classes: Vec<String>,
    /// The leaks: a feature by its name, and any other by the config key that fixes it, such as
    /// `split.by`.
    pub leaks: Vec<String>,
    /// The folder of its Parquet files, relative to the lab's. A table has none.
    pub path: Option<PathBuf>,
    /// The training rows; with `folds`, those of the first fold.
    pub train: Rows,
    /// The test rows.
    pub test: Rows,
}

/// Rows, as parallel lists in the same order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rows {
    /// The values of the columns, one row after another.
    pub values: Vec<f64>,
    /// The index of each row's class, or its numeric label. The label `move` has a row for each
    /// legal move, with 1 for the one played.
    pub labels: Vec<f64>,
    /// Each row's group. Rows of one group, such as those of a game, are not independent.
    pub groups: Vec<u32>,
    /// The number of each row's game. In a table each row counts as one.
    pub games: Vec<u32>,
    /// The moves made before each row's decision; 0 in a table.
    pub turns: Vec<u32>,
    /// The mover's discs and the opponent's before each row's decision, as bitboards from bit 0 for
    /// a1. A table and the stone game have none.
    pub boards: Vec<[u64; 2]>,
}

impl Rows {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// Each row's values, and its label.
    pub fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> {
        let width = self.values.len() / self.len().max(1);
        let row = move |(nth, &label)| (&self.values[nth * width..][..width], label);
        self.labels.iter().enumerate().map(row)
    }

    fn of(data: &Data, split: &Split, role: Role) -> Result<Self> {
        let mut rows = Self::default();
        for game in split.games(role) {
            data.walk_boards(game, |example, board| {
                let has_role = split.role(game, example.nth) == role;
                for (nth, row) in example.rows().enumerate().filter(|_| has_role) {
                    rows.values.extend(row.values);
                    rows.labels.push(example.answer.label(nth));
                    rows.groups.push(data.groups()[game]);
                    rows.games.push(game as u32);
                    rows.turns.push(example.turn as u32);
                    rows.boards.extend(board.map(|board| [board.own, board.opp]));
                }
                Ok(())
            })?;
        }
        Ok(rows)
    }
}

impl Lab {
    pub fn dataset(&self, request: &Request) -> Result<Dataset> {
        let plan = self.plan(request)?;
        let (experiment, data, splits) = self.split_data(&plan, false)?;
        if data.indicators() > 0 {
            bail!("a sparse feature has no columns, so these rows cannot be handed over");
        }

        let mut rows = 0;
        data.walk(0..data.len(), WHOLE_GAME, |example| {
            rows += example.row_count();
            self.progress.check()
        })?;
        memory::ensure(rows as f64 * (data.columns().len() + 5) as f64 * 8.0, "these rows")?;

        Ok(Dataset {
            columns: data.columns(),
            label: experiment.task.rows.label.name().to_owned(),
            classes: data.target().class_names(),
            leaks: experiment.leaks(&data, &splits, &self.progress)?,
            path: experiment.dataset().map(|dataset| self.environment().relative(&dataset.folder)),
            train: Rows::of(&data, &splits[0], Role::Train)?,
            test: Rows::of(&data, &splits[0], Role::Test)?,
        })
    }

    /// The one experiment of a `plan`, its data, and its split or its folds.
    pub(super) fn split_data<'a>(
        &self,
        plan: &'a Plan,
        wants_tags: bool,
    ) -> Result<(&'a Experiment, Data, Vec<Split>)> {
        let experiment = plan.only_experiment()?;
        plan.ensure_memory()?;
        let _lock = self.lock_shared()?;
        plan.make_datasets(None, &self.progress)?;
        let data = experiment.load(self.environment(), wants_tags)?;
        data.notices().iter().for_each(|notice| self.progress.warn(notice.clone()));

        let splits = experiment.splits(&data)?;
        Ok((experiment, data, splits))
    }
}
