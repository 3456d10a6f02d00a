//! Scores a saved model on other games or another table.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::Workspace;
use crate::dataset::{self, Data, Dropped, Extractor, Role, Split, TableSpec};
use crate::error::{Error, Result, bail};
use crate::feature::Label;
use crate::learn::{Fitted, Metric, Task};
use crate::record::Reader;
use crate::text::folded;

#[derive(Serialize)]
pub(crate) struct Evaluation {
    pub(crate) rows: usize,
    pub(crate) decisions: usize,
    pub(crate) accuracy: Option<f64>,
    pub(crate) low: Option<f64>,
    pub(crate) high: Option<f64>,
    pub(crate) r2: Option<f64>,
    pub(crate) top3: Option<f64>,
    pub(crate) log_loss: Option<f64>,
    pub(crate) leaks: Vec<String>,
    pub(crate) dropped: Dropped,
}

impl Workspace {
    pub(crate) fn evaluate(
        &self,
        model: &Path,
        files: &[PathBuf],
        reader: &mut Reader,
        predictions: Option<&Path>,
    ) -> Result<Evaluation> {
        let fitted = Fitted::load(model, &self.registry)?;
        let task = &fitted.task;
        // The files are first taken for what they seem, or the model was fitted on, and then for the other kind.
        let data = if task.table.is_some() || files.iter().any(|file| file.ends_with("rows.csv")) {
            self.table_for(task, files).or_else(|error| self.games_for(task, files, reader).map_err(|_| error))
        } else {
            self.games_for(task, files, reader).or_else(|error| self.table_for(task, files).map_err(|_| error))
        }?;
        let [walked, test] =
            fitted.tally(&data, &Split::whole(data.groups.len(), Role::Test), predictions.is_some())?;
        if let Some(path) = predictions {
            test.write_predictions(path)?;
        }
        let score = test.score();
        if score.rows == 0 {
            bail!("the files give no row for this model");
        }
        let value = |metric| score.value.filter(|_| score.metric == metric);
        let (low, high) = score.interval().unzip();
        Ok(Evaluation {
            rows: score.rows,
            decisions: score.decisions,
            accuracy: value(Metric::Accuracy),
            low,
            high,
            r2: value(Metric::R2),
            top3: score.top3,
            log_loss: score.log_loss,
            leaks: task.leaks.clone(),
            dropped: if data.rows.is_some() { data.dropped } else { walked.dropped },
        })
    }

    fn games_for(&self, task: &Task, files: &[PathBuf], reader: &mut Reader) -> Result<Data> {
        let question = task.question(&self.registry.catalog, task.game)?;
        if question.classes() != task.classes.len() {
            bail!("the model does not know every class of `{}`", task.rows.label);
        }
        let games = dataset::collect_games(reader, files, task.game)?;
        Data::of_games(games, &Extractor::new(Arc::new(question), &task.rows, self.context(task.game))?, false)
    }

    fn table_for(&self, task: &Task, files: &[PathBuf]) -> Result<Data> {
        let [file] = files else { bail!("a model is scored on one table at a time") };
        if file == Path::new("-") {
            bail!("a table is read from a file, not from standard input");
        }
        if task.label() == Some(Label::Move) {
            bail!("the `move` label is scored on games");
        }
        let layout = task.table.clone().unwrap_or_default();
        let mut data =
            TableSpec { file: file.clone(), ..layout }.load(&task.rows, &task.features, &self.registry.catalog)?;
        if data.columns != task.columns {
            bail!("the table does not have the model's columns");
        }
        if task.classes.is_empty() {
            return Ok(data);
        }
        // The table numbers its classes by itself, and may lack some of the model's.
        let known = |name: &String| task.classes.iter().position(|class| folded(class) == folded(name));
        let unknown = |name| Error::unknown("class", name, &task.classes).at(file.display());
        let renumbered: Vec<usize> =
            data.classes.iter().map(|name| known(name).ok_or_else(|| unknown(name))).collect::<Result<_>>()?;
        data.rows.iter_mut().flat_map(|rows| &mut rows.classes).for_each(|class| *class = renumbered[*class]);
        data.numbers = task.classes.iter().map_while(|name| name.parse().ok()).collect();
        Ok(data)
    }
}
