//! What a learner is given, and what it gives back.

use fliplab_core::disk::CacheFile;
use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::feature::Target;
use fliplab_core::inputs::Visitor;
use fliplab_core::player::Context;
use fliplab_core::record::GameRecord;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::learned::Learned;
use super::output::Output;
use super::task::Task;
use crate::dataset::{Data, Example, Fold, PairEncoding, Role, Samples, Size};

/// The `fitted_by` of a model that no other crate fitted.
pub const FLIPLAB: &str = "fliplab";

/// What a learner learns from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    /// Only the labels, wherever they come from.
    Labels,
    /// Dense rows in memory.
    Rows,
    /// Rows, dense or sparse, one decision at a time.
    Stream,
    /// The training games themselves.
    Games,
    /// Nothing but the rules.
    Rules,
    /// The rules, and features that an engine can look up.
    Patterns,
}

impl Needs {
    /// Whether the model depends on more of the data than how common each class is.
    pub fn learns_from_data(self) -> bool {
        !matches!(self, Self::Labels | Self::Rules | Self::Patterns)
    }
}

/// A built-in learner's parameters, which know how to fit a model.
pub trait Trainer:
    Clone + Default + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static
{
    const KIND: &'static str;
    const ABOUT: &'static str;
    const NEEDS: Needs = Needs::Rows;
    /// Whether the label may be a number.
    const REGRESSES: bool = false;
    /// What its models' scores mean.
    const OUTPUT: Output = Output::Logits;
    /// How a pair of moves is encoded, if it learns a choice among moves from dense rows.
    const PAIR_ENCODING: PairEncoding = PairEncoding::WithValues;
    /// Aliases of its parameters, each with the canonical name.
    const ALIASES: &'static [(&'static str, &'static str)] = &[];
    type Model: DeserializeOwned + Into<Learned>;

    /// Refuses bad parameters before any work is done.
    fn check(&self, _context: Context) -> Result<()> {
        Ok(())
    }

    /// Refuses a numeric label. Override it where that depends on the parameters.
    fn check_numbers(&self) -> Result<()> {
        if Self::REGRESSES { Ok(()) } else { Err(only_classes()) }
    }

    /// Visits the parameters that can name a file or a player.
    fn inputs(&mut self, _visitor: &mut Visitor) -> Result<()> {
        Ok(())
    }

    /// The memory that the model takes while it is fitted and saved, on data of this `size`.
    fn bytes(&self, _size: Size) -> f64 {
        0.0
    }

    fn fit(&self, training: &Training) -> Result<Trained<Self::Model>>;
}

/// A model, and the crate that fitted it.
pub struct Trained<M> {
    pub(crate) model: M,
    pub(crate) by: String,
}

impl<M> Trained<M> {
    pub(crate) fn by(by: &str, model: M) -> Self {
        Self { model, by: by.to_owned() }
    }
}

/// Everything that a learner might want to learn from.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub task: &'a Task,
    pub data: &'a Data,
    pub fold: &'a Fold,
    pub seed: u64,
    pub context: Context<'a>,
    /// Where a long fit may save its state, to resume after an interruption.
    pub checkpoint: Option<&'a CacheFile>,
}

impl<'a> Training<'a> {
    /// The training rows, of which there is at least one.
    pub(crate) fn rows(&self) -> Result<&'a Samples> {
        let samples = self.fold.samples(self.data);
        if samples.order.is_empty() { Err(empty_training_set()) } else { Ok(samples) }
    }

    /// The training rows, which must have at least two classes unless the label is a number.
    pub(crate) fn varied_rows(&self) -> Result<&'a Samples> {
        let samples = self.rows()?;
        if self.task.target != Target::Number {
            self.ensure_two_classes(&samples.class_counts())?;
        }
        Ok(samples)
    }

    /// `counts` has the number of training rows in each class.
    pub(crate) fn ensure_two_classes(&self, counts: &[f64]) -> Result<()> {
        let present: Vec<usize> = (0..counts.len()).filter(|&class| counts[class] > 0.0).collect();
        match present[..] {
            [] => Err(empty_training_set()),
            [only] => {
                let label = self.task.rows.label.name();
                let class = &self.task.target.class_names()[only];
                let cause =
                    format!("the training set has only one class: every `{label}` is `{class}`");
                Err(Error::of(ErrorKind::Fit, cause)
                    .help("use more games, or other players, `keep` or `rows.side`"))
            }
            _ => Ok(()),
        }
    }

    /// The indices of the training games.
    pub(crate) fn games(&self) -> Vec<usize> {
        self.fold.split.games(Role::Train).collect()
    }

    /// Passes the training decisions of `games` to `visit`.
    pub(crate) fn walk<'g>(
        &self,
        games: impl IntoIterator<Item = &'g usize>,
        visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<()> {
        self.fold.split.walk(self.data, Role::Train, games.into_iter().copied(), visit)
    }

    /// The training games themselves.
    pub fn records(&self) -> impl Iterator<Item = &'a GameRecord> {
        self.fold.split.games(Role::Train).filter_map(|game| self.data.records().get(game))
    }

    /// Reports progress, and fails if the fit has been cancelled.
    pub fn report(&self, detail: String) -> Result<()> {
        self.context.progress.detail(detail);
        self.context.progress.check()
    }
}

pub fn empty_training_set() -> Error {
    Error::of(ErrorKind::Fit, "the training set is empty")
        .help("use more games or rows, or a smaller `split.test`")
}

/// The error for a classifier with a numeric label. The caller adds the model's name as subject.
pub fn only_classes() -> Error {
    Error::new("tells classes apart, and the label is a number").help(
        "use a regressor, such as `linear`, `ridge`, `tree`, `forest`, `knn`, `mlp` or `sgd`;",
    )
}
