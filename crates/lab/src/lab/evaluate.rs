//! Scores a saved model or any player on games, positions or a table.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab_core::error::{Result, bail};
use fliplab_core::feature::{Label, Target};
use fliplab_core::inputs::InputFile;
use fliplab_core::record::{AnnotatedPosition, GameReader};
use fliplab_core::text::{count, plural};
use fliplab_core::{disk, inputs};
use fliplab_learn::dataset::{
    Data, Extractor, Manifest, Positions, Role, Split, TableSpec, collect_games,
    is_rows_export_file,
};
use fliplab_learn::model::{FittedModel, Task};
use fliplab_learn::score::{self, PerDecision, ScoredRows, Tallies};

use super::evaluation::Evaluation;
use super::files::{GameFiles, positions_alone};
use super::player::GameChoice;
use super::state::Lab;

/// Whether a folder's Parquet files are the parts of one table, and not those of a dataset's games.
fn is_folder_of_rows(folder: &Path, task: &Task) -> bool {
    let is_of_games = folder.ends_with("games") || folder.join(Manifest::FILE).exists();
    (task.table.is_some() || folder.ends_with("rows"))
        && !is_of_games
        && disk::parquet_files(folder).is_ok()
}

/// A split that tests only what the model was not trained on, if that is known.
fn without_training(fitted: &FittedModel, data: &Data) -> Option<Split> {
    let seen = fitted.usable_fingerprints(data).filter(|seen| seen.is_complete())?;
    Some(Split::testing(data.len(), |game| !seen.contains(data, game)))
}

impl Lab {
    /// `subject` is a model file or a player. `predictions` is a file to write the predictions to.
    pub fn evaluate(
        &self,
        subject: &Path,
        game: GameChoice,
        input: &GameFiles,
        predictions: Option<&Path>,
    ) -> Result<Evaluation> {
        let spec = self.registry.player_spec(subject)?;
        if let Some(output) = predictions {
            let inputs = input.open()?.1.into_iter().chain(inputs::files(&spec));
            disk::prepare_output(output, Vec::from_iter(inputs), &self.progress)?;
        }

        match spec.model_file().filter(|_| spec.epsilon == 0.0) {
            Some(model) => self.evaluate_model(model, input, predictions),
            None => self.evaluate_player(&spec, game, input, predictions),
        }
    }

    fn evaluate_model(
        &self,
        model: &Path,
        input: &GameFiles,
        predictions: Option<&Path>,
    ) -> Result<Evaluation> {
        let (reader, files) = input.open()?;
        let mut reader = reader.with_annotations();
        let progress = &self.progress;
        progress.stage("Scoring", 0);

        let fitted = self.registry.load(model)?;
        fitted.check_inputs()?;
        let data = match &input.patterns[..] {
            [folder] if is_folder_of_rows(folder, &fitted.task) => {
                self.table_for(&fitted.task, &input.patterns)
            }
            _ => self.data_for(&fitted.task, &files, &mut reader),
        };

        // A model that gives no value in discs still has a move.
        let annotated = reader.annotated.take().unwrap_or_default();
        let scores_moves = annotated.iter().any(AnnotatedPosition::scores_every_move);
        let context = self.environment().context(fitted.task.game);
        let player =
            scores_moves.then(|| fitted.player(&self.registry.catalog, context).ok()).flatten();
        let loss = player.map(|player| score::move_loss(&*player, &annotated, progress));
        let loss = loss.and_then(Result::ok).flatten();
        let data = match data {
            Err(_) if loss.is_some() && predictions.is_none() => {
                reader.skipped.warn(progress);
                return Ok(Evaluation::default().with_move_loss(loss));
            }
            data => data?,
        };
        data.notices().iter().for_each(|notice| progress.warn(notice.clone()));
        reader.skipped.warn(progress);

        let split = Split::uniform(data.len(), Role::Test);
        let rows =
            ScoredRows::AllRows(PerDecision { predictions: predictions.is_some(), credits: false });
        let Tallies { test, dropped, .. } = score::tally(&fitted, &data, &split, rows, progress)?;
        if let Some(path) = predictions {
            test.predictions.write(path, &fitted.task)?;
        }

        let score = test.score();
        if score.rows == 0 {
            return Err(dropped.no_rows_error().context("the files give no row for this model"));
        }
        let trained_on = self.trained_on(&fitted, &data);
        let split = if trained_on > Some(0) { without_training(&fitted, &data) } else { None };
        let tally = |split| score::tally(&fitted, &data, &split, ScoredRows::TestRows, progress);
        let unseen = split.map(tally).transpose()?;
        let unseen = unseen.map(|tallies| Evaluation::of(&tallies.test.score()));
        Ok(Evaluation {
            leaks: fitted.task.leaks.clone(),
            dropped,
            trained_on,
            unseen: unseen.filter(|unseen| unseen.rows > 0).map(Box::new),
            ..Evaluation::of(&score).with_move_loss(loss)
        })
    }

    /// Counts the games or rows of `data` that the model was trained on, and warns of any.
    fn trained_on(&self, fitted: &FittedModel, data: &Data) -> Option<usize> {
        let seen = fitted
            .trained_on
            .as_ref()
            .filter(|_| fitted.task.table.is_some() == data.is_table())?;

        let known = seen.count_in(data);
        if known > 0 {
            self.progress.warn(format!(
                "the model was trained on {}{} of these {}",
                if seen.is_complete() { "" } else { "about " },
                count(known),
                plural(data.len(), data.noun())
            ));
        }
        Some(known)
    }

    /// Tries the files as a table and as games, the likelier first. Keeps the first error.
    pub(super) fn data_for(
        &self,
        task: &Task,
        files: &[PathBuf],
        reader: &mut GameReader,
    ) -> Result<Data> {
        if task.table.is_some()
            || files.iter().any(|file| file.ends_with("rows.csv") || is_rows_export_file(file))
        {
            self.table_for(task, files)
                .or_else(|error| self.games_for(task, files, reader).or(Err(error)))
        } else {
            self.games_for(task, files, reader)
                .or_else(|error| self.table_for(task, files).or(Err(error)))
        }
    }

    fn games_for(&self, task: &Task, files: &[PathBuf], reader: &mut GameReader) -> Result<Data> {
        let mut encoder = task.encoder(&self.registry.catalog, task.game)?;
        if encoder.target().outputs() != task.target.outputs() {
            bail!("the model does not know every class of `{}`", task.rows.label.name());
        }

        let context = self.environment().context(task.game);
        let games = collect_games(reader, files, task.game)?;
        if let Some(positions) = positions_alone(reader, games.len())? {
            if !encoder.label.is_number() {
                let label = encoder.label.name();
                bail!("the model predicts `{label}`, and positions have only a score in discs");
            }
            encoder.ensure_no_history()?;
            let feature_context = encoder.feature_context(context)?;
            let positions =
                Positions::new(positions, encoder.into(), feature_context, task.rows.distinct);
            return Ok(Data::of_positions(positions));
        }

        if encoder.label == Label::Value && task.rows.teacher.is_none() && !games.is_empty() {
            self.progress
                .warn("games have no scores, so the model is held to their final margins".into());
            encoder.label = Label::Margin;
        }
        let extractor = Extractor::new(Arc::new(encoder), &task.rows, context)?;
        Data::of_games(games, &extractor, false)
    }

    fn table_for(&self, task: &Task, files: &[PathBuf]) -> Result<Data> {
        let [file] = files else { bail!("a model is scored on one table at a time") };
        if file == Path::new("-") {
            bail!("a table is read from a file, not from standard input");
        }
        if task.target == Target::Choice {
            bail!("the `move` label is scored on games");
        }

        let table =
            TableSpec { file: InputFile(file.clone()), ..task.table.clone().unwrap_or_default() };
        let data = table.load(
            &task.rows,
            &task.features,
            &self.registry.catalog,
            Some(&task.target),
            &[],
        )?;
        if data.columns() != task.columns {
            bail!("the table does not have the model's columns");
        }
        Ok(data)
    }
}
