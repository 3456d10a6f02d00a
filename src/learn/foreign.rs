//! The way in for the learners of another language.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::dataset::Size;
use crate::error::{Error, Result};
use crate::feature::Target;
use crate::inputs::Visitor;
use crate::model::{
    Footprint, ForeignModel, Kind, Learned, Output, Parameters, Scores, Trained, Training,
    only_classes,
};
use crate::player::Context;

/// Classifiers and regressors that are slow to call and quick on many rows, as those of another
/// language are. Register them with [`Lab::with_foreign`](crate::Lab::with_foreign).
///
/// The cache knows a fit by its `parameters`, which are its keys under `[models]`. So all that
/// shapes it must be among them, if only as a hash.
pub trait ForeignLearner: Send + Sync + 'static {
    /// Refuses bad parameters before any work is done. Otherwise it says what the model will give,
    /// where the label `is_number` or else has classes.
    fn check(&self, parameters: &Map<String, Value>, is_number: bool) -> Result<Scores>;

    /// Fits a model. Equal arguments must give equal models.
    fn fit(
        &self,
        parameters: &Map<String, Value>,
        examples: Examples,
        seed: u64,
    ) -> Result<Box<dyn ForeignModel>>;

    /// Opens what a model has [saved](ForeignModel::save). A run that is refused its cached model
    /// fits it again, if it needs more of it than the scores.
    fn open(&self, saved: Value) -> Result<Box<dyn ForeignModel>>;
}

/// All the training rows, in the order of the data. For the label `move` they are pairs of moves,
/// as for a [`Learner`](crate::Learner).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Examples {
    /// The values of one row after another.
    pub values: Vec<f64>,
    /// The number of values in a row.
    pub columns: usize,
    /// Each row's class, or its number if the model is to give [one](Scores::Number).
    pub labels: Vec<f64>,
    /// The classes of the label, which are numbered from 0; none if it is a number.
    pub classes: usize,
}

impl Kind {
    pub(crate) fn of_foreign(name: &str, about: &str, learner: impl ForeignLearner) -> Self {
        let learner: Arc<dyn ForeignLearner> = Arc::new(learner);
        let opener = learner.clone();
        let parse = move |table: &Value| {
            let table = table.as_object().cloned().unwrap_or_default();
            Ok(Box::new(Foreign { learner: learner.clone(), table }) as Box<dyn Parameters>)
        };
        let load = move |text: &str| opener.open(Kind::read(text)?).map(Learned::Foreign);

        Self::registered(name, about, Arc::new(parse), Arc::new(load))
    }
}

#[derive(Clone)]
struct Foreign {
    learner: Arc<dyn ForeignLearner>,
    table: Map<String, Value>,
}

impl Parameters for Foreign {
    fn json(&self) -> Value {
        self.table.clone().into()
    }

    fn check(&self, _: Context) -> Result<()> {
        self.output().map(drop)
    }

    fn check_numbers(&self) -> Result<()> {
        if self.learner.check(&self.table, true)? == Scores::Number {
            return Ok(());
        }
        Err(only_classes().without_help().help("use a regressor;"))
    }

    fn output(&self) -> Result<Output> {
        self.learner.check(&self.table, false).map(Into::into)
    }

    fn inputs(&mut self, _: &mut Visitor) -> Result<()> {
        Ok(())
    }

    fn memory(&self, size: Size) -> Footprint {
        // It gets every row as floats, and most learners copy them once.
        Footprint::of_work(2.0 * Size { cases: size.rows, ..size.as_floats() }.matrix())
    }

    fn fit(&self, training: &Training) -> Result<Trained<Learned>> {
        let target = &training.task.target;
        let regresses = *target == Target::Number || self.output()? == Output::Value;
        if regresses && *target == Target::Choice {
            return Err(
                Error::new("it predicts a number, and `move` is a choice").help("use a classifier")
            );
        }
        if regresses {
            target.ensure_numbers()?;
        }

        let samples = if regresses { training.rows()? } else { training.varied_rows()? };
        let cases = || samples.order.iter().map(|&case| case as usize);
        let label = |label: f64| if regresses { target.number(label) } else { label };
        let examples = Examples {
            values: samples.values.floats(cases()).into_raw_vec_and_offset().0,
            columns: samples.columns(),
            labels: cases().map(|case| label(samples.labels[case])).collect(),
            classes: target.class_names().len(),
        };

        let model = self.learner.fit(&self.table, examples, training.seed)?;
        Ok(Trained { by: model.fitted_by(), model: Learned::Foreign(model) })
    }
}
