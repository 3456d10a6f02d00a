//! The interface through which every learner that is not built in is registered.

use std::borrow::Cow;
use std::sync::Arc;

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::Target;
use fliplab_core::inputs::Visitor;
use fliplab_core::player::Context;
use serde_json::{Map, Value};

use crate::dataset::{PairEncoding, Samples, Size};
use crate::model::{
    ForeignModel, Learned, ModelKind, Needs, Output, Parameters, Scores, Trained, Training,
    only_classes,
};

/// A classifier or regressor from outside fliplab, in any language, for `Lab::with_foreign`.
///
/// The cache identifies a fit by its `parameters`, which are its keys under `[models]`. So all that
/// shapes a fit must be among them, if only as a hash.
pub trait ForeignLearner: Send + Sync + 'static {
    /// The `parameters` as reports and the cache record them.
    fn with_defaults(&self, parameters: Map<String, Value>) -> Result<Map<String, Value>> {
        Ok(parameters)
    }

    /// Refuses bad parameters before any work is done. Otherwise returns what the model will
    /// predict: for a numeric label if `is_number`, else for classes.
    fn check(&self, parameters: &Map<String, Value>, is_number: bool) -> Result<Scores>;

    /// Fits a model. Equal arguments must give equal models.
    fn fit(
        &self,
        parameters: &Map<String, Value>,
        samples: &Samples,
        seed: u64,
    ) -> Result<Box<dyn ForeignModel>>;

    /// Opens what a model has [saved](ForeignModel::save). If this fails for a cached model, a run
    /// that needs more than its scores fits it again.
    fn open(&self, saved: Value) -> Result<Box<dyn ForeignModel>>;
}

impl ModelKind {
    pub fn of_foreign(name: &str, about: &str, learner: impl ForeignLearner) -> Self {
        let defaults = learner.with_defaults(Map::new()).unwrap_or_default().into();
        let learner: Arc<dyn ForeignLearner> = Arc::new(learner);
        let opener = learner.clone();
        let parse = move |table: &Value| {
            let table = learner.with_defaults(table.as_object().cloned().unwrap_or_default())?;
            Ok(Box::new(Foreign { learner: learner.clone(), table }) as Box<dyn Parameters>)
        };
        let load = move |text: &str| opener.open(ModelKind::read(text)?).map(Learned::Foreign);

        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            needs: Needs::Rows,
            pair_encoding: PairEncoding::WithValues,
            aliases: &[],
            identity: None,
            schema: |_| schemars::json_schema!({ "type": "object" }),
            defaults,
            parse: Arc::new(parse),
            load: Arc::new(load),
        }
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
        let regresses = self.learner.check(&self.table, true)? == Scores::Number;
        if regresses { Ok(()) } else { Err(only_classes()) }
    }

    fn output(&self) -> Result<Output> {
        self.learner.check(&self.table, false).map(Into::into)
    }

    fn inputs(&mut self, _: &mut Visitor) -> Result<()> {
        Ok(())
    }

    fn bytes(&self, size: Size) -> f64 {
        // It may get every row as floats, and most learners copy them once.
        16.0 * size.rows * size.columns
    }

    fn fit(&self, training: &Training) -> Result<Trained<Learned>> {
        let target = &training.task.target;
        let regresses = *target == Target::Number || self.output()? == Output::Value;
        if regresses && *target == Target::Choice {
            let error = Error::new("it predicts a number, and `move` is a choice");
            return Err(error.help("use a classifier"));
        }
        let samples = if regresses {
            target.ensure_numbers()?;
            Cow::Owned(training.rows()?.clone().into_regression(target))
        } else {
            Cow::Borrowed(training.varied_rows()?)
        };
        let model = self.learner.fit(&self.table, &samples, training.seed)?;
        Ok(Trained { by: model.fitted_by(), model: Learned::Foreign(model) })
    }
}
