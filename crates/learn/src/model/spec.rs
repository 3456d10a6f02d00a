//! One model with typed parameters: which tasks it accepts, and how it is fitted.

use std::borrow::Cow;

use fliplab_core::error::{Error, ErrorKind, Result, bail, catch_panic, quoted};
use fliplab_core::feature::{Feature, Label, Reads, Target};
use fliplab_core::game::Rules;
use fliplab_core::inputs::{Inputs, Visitor};
use fliplab_core::player::Context;

use super::fingerprints::TrainingFingerprints;
use super::fitted::FittedModel;
use super::kind::{ModelKind, ModelSettings, Parameters};
use super::output::Output;
use super::scaler::Scaler;
use super::task::Task;
use super::training::{Needs, Training};
use crate::dataset::{Fold, PairEncoding, Samples, Size, SplitBy};

#[derive(Clone)]
pub struct ModelSpec {
    pub name: String,
    pub kind: ModelKind,
    standardize: bool,
    augment: bool,
    parameters: Box<dyn Parameters>,
}

impl Inputs for ModelSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.parameters.inputs(visitor)
    }
}

impl ModelSpec {
    pub(super) fn new(name: &str, settings: &ModelSettings, kind: &ModelKind) -> Result<Self> {
        // The learner's own suggestions cover only canonical names.
        let aliases = || kind.aliases.iter().map(|&(alias, _)| alias);
        let is_unknown = |key: &&String| kind.defaults.get(kind.canonical_name(key)).is_none();
        for key in settings.parameters.keys().filter(is_unknown) {
            let is_near = |other: &&str| strsim::normalized_damerau_levenshtein(key, other) > 0.7;
            if let Some(meant) = aliases().chain(["standardize", "tune"]).find(is_near) {
                let error = Error::unknown("key", key, [meant]).with_kind(ErrorKind::UnknownKey);
                return Err(error.key(key));
            }
        }

        Ok(Self {
            name: name.to_owned(),
            kind: kind.clone(),
            standardize: settings.standardize,
            augment: settings.augment,
            parameters: (kind.parse)(&settings.parameters.clone().into())?,
        })
    }

    /// The settings, with every default filled in.
    pub fn settings(&self) -> ModelSettings {
        ModelSettings {
            kind: Some(self.kind.name.clone()),
            parameters: self.parameters.json().as_object().cloned().unwrap_or_default(),
            standardize: self.standardize,
            augment: self.augment,
            ..ModelSettings::default()
        }
    }

    /// Refuses, before any work, a task that the model cannot learn. A table has no `features`.
    pub fn check(
        &self,
        task: &Task,
        features: &[Feature],
        by: SplitBy,
        context: Context,
    ) -> Result<()> {
        let cause = self.incompatibility(task, features, by);
        if let Some(cause) = cause.or_else(|| self.augment_incompatibility(task, features)) {
            return Err(self.refusal(Error::new(cause)));
        }
        self.check_target(task)?;
        self.check_parameters(context)
    }

    /// A table's target may be known only once it has been read.
    fn check_target(&self, task: &Task) -> Result<()> {
        if task.target != Target::Number {
            return Ok(());
        }
        self.parameters.check_numbers().map_err(|why| self.refusal(why))
    }

    fn refusal(&self, why: Error) -> Error {
        why.with_subject(ModelKind::subject(&self.kind.name))
            .cli_help(format!("setting `models.{}=false` leaves it out", self.name))
    }

    pub fn check_parameters(&self, context: Context) -> Result<()> {
        self.parameters.check(context)
    }

    /// Whether it gives each class a probability.
    pub fn has_probabilities(&self, task: &Task) -> Result<bool> {
        Ok(task.target != Target::Number && self.parameters.output()? == Output::Logits)
    }

    fn incompatibility(&self, task: &Task, features: &[Feature], by: SplitBy) -> Option<String> {
        let (mut sparse, mut non_terms) = (Vec::new(), Vec::new());
        for feature in features {
            let is_term = !feature.terms.is_empty() && feature.reads == Reads::Position;
            sparse.extend(feature.is_sparse().then_some(&feature.name));
            non_terms.extend((!is_term).then_some(&feature.name));
        }

        Some(match self.kind.needs {
            Needs::Games | Needs::Rules | Needs::Patterns if task.table.is_some() => {
                "needs games, and a `[table]` has none".into()
            }
            Needs::Games if by == SplitBy::Row => {
                "learns from whole games, which a split by row would leak into the test set".into()
            }
            Needs::Games | Needs::Rules if task.label().is_some_and(|label| !label.is_move()) => {
                format!("chooses moves, so it cannot predict the `{}`", task.rows.label.name())
            }
            Needs::Patterns if task.game != Rules::Othello => "plays only Othello".into(),
            Needs::Patterns if task.target != Target::Number => {
                "judges positions in discs, so the label must be `value` or `margin`".into()
            }
            Needs::Patterns if !non_terms.is_empty() => format!(
                "takes only patterns, `mobilities` and `disc_counts`, all before the move, and \
                 not {}",
                quoted(&non_terms)
            ),
            Needs::Rows | Needs::Stream | Needs::Patterns if task.rows.features.is_empty() => {
                "needs at least one feature in `rows.features`".into()
            }
            Needs::Rows if !sparse.is_empty() => {
                format!("cannot take the sparse {}; `sgd` can", quoted(&sparse))
            }
            _ => return None,
        })
    }

    fn augment_incompatibility(&self, task: &Task, features: &[Feature]) -> Option<String> {
        let is_board = |name: &String| name == "squares" || name == "squares_after";
        if !self.augment {
            return None;
        }
        if self.kind.needs != Needs::Rows || !task.rows.features.iter().any(is_board) {
            let cause = "can take `augment` only if it learns from dense rows that have the \
                feature `squares`";
            return Some(cause.into());
        }

        let is_asymmetric = |feature: &&Feature| !feature.symmetric && !is_board(&feature.name);
        let name = &features.iter().find(is_asymmetric)?.name;
        Some(format!("cannot take `augment`, because `{name}` changes as the board turns"))
    }

    pub fn fit(&self, training: Training) -> Result<FittedModel> {
        training.context.progress.check()?;
        self.check_target(training.task)?;
        let (prepared, scaler) = self.prepare(&training)?;
        let training = Training { fold: prepared.as_ref().unwrap_or(training.fold), ..training };

        let broke_down = |why| Error::of(ErrorKind::Fit, format!("the learner broke down: {why}"));
        let trained = catch_panic(|| self.parameters.fit(&training)).map_err(broke_down)??;
        let Training { task, data, fold, .. } = training;
        let pairs = self.pair_encoding(task).filter(|&encoding| encoding != PairEncoding::Linear);
        let fitted = FittedModel::new(self.settings(), task, scaler, pairs, trained)?;

        let learns_from_data = self.kind.needs.learns_from_data();
        let seen = learns_from_data.then(|| TrainingFingerprints::of(data, &fold.split));
        Ok(FittedModel { trained_on: seen, ..fitted })
    }

    /// The memory that a fit takes. `size` counts pairs if the model compares moves.
    pub fn bytes(&self, task: &Task, mut size: Size) -> f64 {
        if self.kind.needs != Needs::Rows {
            return self.parameters.bytes(size);
        }

        // Each way of preparing the rows makes another copy of them.
        let mut copies = if self.pair_encoding(task).is_some() { size.rows_bytes() } else { 0.0 };
        if self.augment {
            (size.rows, size.distinct_rows) = (8.0 * size.rows, 8.0 * size.distinct_rows);
            copies += size.rows_bytes();
        }
        if self.standardize {
            size.value_bytes = 8.0;
            copies += size.rows_bytes();
        }

        // A learner works on about one more copy.
        copies + size.rows_bytes() + self.parameters.bytes(size)
    }

    /// How pairs of moves are encoded, if the model learns a choice among moves from dense rows.
    pub fn pair_encoding(&self, task: &Task) -> Option<PairEncoding> {
        let compares = self.kind.needs == Needs::Rows && task.target == Target::Choice;
        compares.then_some(self.kind.pair_encoding)
    }

    /// The training rows paired, augmented and standardised, if any of that is called for.
    fn prepare(&self, training: &Training) -> Result<(Option<Fold>, Option<Scaler>)> {
        let Training { task, data, fold, .. } = *training;
        let samples = match self.pair_encoding(task) {
            Some(pair_encoding) => Cow::Owned(Samples::of_pairs(data, &fold.split, pair_encoding)?),
            None if self.kind.needs == Needs::Rows && (self.augment || self.standardize) => {
                Cow::Borrowed(training.rows()?)
            }
            None => return Ok((None, None)),
        };

        let mut samples = match task.game.grid() {
            _ if !self.augment => samples.into_owned(),
            None => bail!("`augment` needs a game with a board"),
            Some(grid) => {
                let label_is_square =
                    task.rows.label.is(Label::Square) && samples.classes() == grid.len();
                samples.augmented(grid, &task.columns, label_is_square)?
            }
        };

        let scaler = self.standardize.then(|| Scaler::fit(&samples.values, &samples.weights));
        if let Some(scaler) = &scaler {
            samples = samples.map_values(|row| scaler.apply(row).collect());
        }
        Ok((Some(fold.with_samples(samples)), scaler))
    }
}
