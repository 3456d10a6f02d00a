//! The learners, one to a file. A fitted model scores rows, saves, loads and plays.

mod book;
mod custom;
mod exhibit;
mod fitted;
mod forest;
mod ga;
mod importance;
mod knn;
mod linear;
mod logistic;
mod majority;
mod marker;
mod mlp;
mod newton;
mod playing;
mod registry;
mod samples;
mod score;
mod sgd;
mod split_search;
mod svc;
mod tally;
mod task;
#[cfg(test)]
mod tests;
mod tree;
mod trie;

pub(crate) use book::Book;
pub use custom::{Learner, Predictor};
pub(crate) use exhibit::{Exhibit, Series};
pub(crate) use fitted::Fitted;
pub(crate) use importance::Importance;
pub(crate) use registry::{ModelSpec, Registry};
pub use samples::Samples;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use tally::{Metric, Score, Tally};
pub(crate) use task::Task;

use self::registry::Kind;
use self::task::MOST_CLASSES;
use crate::dataset::{Data, Role, Split};
use crate::error::{Error, Result};
use crate::game::{History, Moves};
use crate::player::{Context, PlayerSpec};
use crate::progress::Progress;
use crate::record::Record;

/// Every built-in learner. A new one is one file and one line here.
fn kinds() -> Vec<Kind> {
    vec![
        Kind::of::<majority::Majority>(),
        Kind::of::<logistic::Logistic>(),
        Kind::of::<tree::TreeParams>(),
        Kind::of::<forest::ForestParams>(),
        Kind::of::<knn::Knn>(),
        Kind::of::<linear::LeastSquares>(),
        Kind::of::<linear::Ridge>(),
        Kind::of::<svc::Svc>(),
        Kind::of::<mlp::Mlp>(),
        Kind::of::<sgd::Sgd>(),
        Kind::of::<trie::TrieParams>(),
        Kind::of::<ga::Ga>(),
    ]
}

/// The model that every other is tested against.
pub(crate) const BASELINE: &str = "majority";

/// What a learner learns from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Needs {
    /// Only the labels, wherever they come from.
    Labels,
    /// Dense rows in memory.
    Rows,
    /// Rows, dense or sparse, made from the games as it goes.
    Stream,
    /// The training games themselves.
    Games,
    /// Nothing but the rules.
    Rules,
}

/// A learner's parameters, which know how to fit a model.
trait Trainer: Default + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const KIND: &'static str;
    const ABOUT: &'static str;
    const NEEDS: Needs = Needs::Rows;
    type Model: Serialize + DeserializeOwned + Into<Model>;

    /// Refuses bad parameters before any work is done.
    fn check(&self, context: Context) -> Result<()>;

    fn fit(&self, training: &Training) -> Result<Self::Model>;
}

/// Everything that a learner might want to learn from.
#[derive(Clone, Copy)]
pub(crate) struct Training<'a> {
    pub(crate) task: &'a Task,
    pub(crate) data: &'a Data,
    pub(crate) split: &'a Split,
    /// The training rows, where the data has rows.
    pub(crate) samples: Option<&'a Samples>,
    pub(crate) seed: u64,
    pub(crate) context: Context<'a>,
    pub(crate) progress: &'a Progress,
}

impl<'a> Training<'a> {
    /// The training rows, for a learner that predicts a number.
    fn rows(&self) -> Result<&'a Samples> {
        self.samples.filter(|samples| !samples.order.is_empty()).ok_or_else(empty_training_set)
    }

    /// The training rows, for a learner that tells classes apart.
    fn classified_rows(&self) -> Result<&'a Samples> {
        let samples = self.rows()?;
        if self.task.classes.is_empty() {
            let cause = format!("the label has more than {MOST_CLASSES} different values, too many for a classifier");
            return Err(Error::new(cause).help("`linear` and `ridge` predict numbers"));
        }
        self.task.ensure_two_classes(&samples.class_counts()).map(|()| samples)
    }

    /// The training games, with their numbers.
    pub(crate) fn games(&self) -> impl Iterator<Item = (usize, &'a Record)> {
        self.data.games.iter().enumerate().filter(|(game, _)| self.split.touches(*game, Role::Train))
    }
}

fn empty_training_set() -> Error {
    Error::new("the training set is empty").help("use more games or rows, or a smaller `split.test`")
}

enum Model {
    Scorer(Box<dyn Scorer>),
    Policy(Box<dyn Policy>),
}

impl<S: Scorer> From<S> for Model {
    fn from(scorer: S) -> Self {
        Self::Scorer(Box::new(scorer))
    }
}

#[derive(Clone, Copy)]
struct Row<'a> {
    values: &'a [f64],
    cells: &'a [u32],
    turn: usize,
}

/// What a scorer's numbers mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Output {
    /// For each class the log of its probability, up to a constant.
    Logits,
    /// For each class a score, of which only the order counts.
    Margins,
    /// One number, in the first place.
    Value,
}

/// A model that answers from features.
trait Scorer: Send + Sync + 'static {
    /// Fills `scores`, which has a place for each class and starts as zeros.
    fn score(&self, row: Row, scores: &mut [f64]);

    fn output(&self) -> Output {
        Output::Logits
    }

    /// Whether it looks at more of a row than its dense values.
    fn streams(&self) -> bool {
        false
    }

    /// What the report shows of the model.
    fn explain(&self, _task: &Task) -> Vec<Exhibit> {
        Vec::new()
    }
}

/// A model that chooses moves from the game itself.
trait Policy: Send + Sync + 'static {
    fn advise(&self, history: History, allowed: Moves) -> Result<Advice>;

    /// Who chooses where the advice is [`Advice::Open`]; chance, by default.
    fn fallback(&self) -> Option<&PlayerSpec> {
        None
    }

    /// What the report shows of the model, given games that it has not seen.
    fn explain(&self, task: &Task, unseen: &[&Record]) -> Vec<Exhibit>;

    /// The course of its training, as CSV.
    fn log(&self) -> Option<String> {
        None
    }

    fn as_trie(&self) -> Option<&trie::Trie> {
        None
    }
}

enum Advice {
    /// These moves are the best.
    Play(Moves),
    /// It has no opinion among these.
    Open(Moves),
}

/// The log of a probability, kept finite as scikit-learn does.
fn log_share(part: f64, whole: f64) -> f64 {
    (part / whole).max(1e-15).ln()
}

/// Turns logits into probabilities, and returns the log of their sum.
fn softmax(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    top + sum.ln()
}
