//! What a model was asked to learn. A saved model carries it, so it needs no config.

use serde::{Deserialize, Serialize};

use crate::dataset::{Data, RowSpec, TableSpec};
use crate::error::{Error, Result};
use crate::feature::{Definitions, Label};
use crate::game::Rules;

/// A table's label with more values than this is a quantity, not a class.
pub(super) const MOST_CLASSES: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) game: Rules,
    pub(crate) rows: RowSpec,
    /// The user's own definitions.
    pub(crate) features: Definitions,
    /// How the table was laid out, for a model that was fitted on one.
    pub(crate) table: Option<TableSpec>,
    pub(crate) columns: Vec<String>,
    /// None for a quantity.
    pub(crate) classes: Vec<String>,
    /// The features that give the answer away.
    pub(crate) leaks: Vec<String>,
    /// The hash of what a library user's features measured.
    pub(crate) probe: Option<String>,
}

impl Task {
    /// A task on games, of which nothing but the rows is known yet.
    pub(crate) fn new(game: Rules, rows: &RowSpec) -> Self {
        Self {
            game,
            rows: rows.clone(),
            features: Definitions::new(),
            table: None,
            columns: Vec::new(),
            classes: Vec::new(),
            leaks: Vec::new(),
            probe: None,
        }
    }

    /// The task, with the columns and classes that `data` turned out to have.
    pub(crate) fn on(&self, data: &Data) -> Self {
        let classes = if data.classes.len() > MOST_CLASSES { Vec::new() } else { data.classes.clone() };
        Self { columns: data.columns.clone(), classes, ..self.clone() }
    }

    /// The task as a learner sees it that looks at no feature.
    pub(crate) fn without_features(&self) -> Self {
        let rows = RowSpec { features: Vec::new(), ..self.rows.clone() };
        Self { rows, features: Definitions::new(), columns: Vec::new(), leaks: Vec::new(), probe: None, ..self.clone() }
    }

    /// A table's label is a plain column, whatever its name.
    pub(crate) fn label(&self) -> Option<Label> {
        Label::parse(&self.rows.label).ok().filter(|_| self.table.is_none())
    }

    /// The number of scores that a model gives for a row.
    pub(super) fn outputs(&self) -> usize {
        self.classes.len().max(1)
    }

    pub(super) fn ensure_two_classes(&self, counts: &[f64]) -> Result<()> {
        match self.classes.iter().zip(counts).filter(|(_, count)| **count > 0.0).collect::<Vec<_>>()[..] {
            [] => Err(super::empty_training_set()),
            [(only, _)] => {
                Err(Error::new(format!("the training set has only one class: every `{}` is `{only}`", self.rows.label))
                    .help("use more games, or other players, `keep` or `rows.side`"))
            }
            _ => Ok(()),
        }
    }
}
