//! Turns the names in one point's settings into players, features and learners.

use std::sync::Arc;

use fliplab_core::error::{Error, Result, ResultExt, bail};
use fliplab_core::feature::{Catalog, Encoder};
use fliplab_core::player::Context;
use fliplab_core::progress::Progress;
use fliplab_core::{disk, inputs, rng};
use fliplab_learn::dataset::{Breakdown, Data, Dataset, Extractor, Split, SplitBy};
use fliplab_learn::model::{GridPoint, ModelGrid, ModelSpec, Needs, Task};
use fliplab_learn::score::find_leaks;

use super::environment::Environment;
use super::source::RowSource;
use super::strength::Gauntlet;
use super::unidentified::Unidentified;
use crate::config::{Config, PlaySpec, RoundsSpec, Settings, SweepPoint, TuningGoal, TuningSpec};

/// One point of a study with one seed, checked and ready to run.
pub(crate) struct Experiment {
    pub(crate) point: Arc<SweepPoint>,
    pub(crate) seed: u64,
    pub(crate) task: Task,
    pub(super) source: RowSource,
    pub(super) breakdowns: Vec<Breakdown>,
    pub(super) gauntlet: Option<Gauntlet>,
    /// The matches that choose a model's parameters, where it is tuned by play.
    pub(super) tuning_gauntlet: Option<Gauntlet>,
    /// For each model, the points of its grid that are tried.
    pub(super) trials: Vec<Vec<GridPoint>>,
    /// The settings as they are hashed, with each file by its content.
    pub(super) hashed: Arc<Settings>,
    split_id: String,
    rows_id: String,
}

impl Experiment {
    /// One experiment for each seed of the point.
    pub(super) fn all_of(
        point: &Arc<SweepPoint>,
        environment: Environment,
        unidentified: &Unidentified,
    ) -> Result<Vec<Self>> {
        let hashed = Arc::new(inputs::by_content(&point.settings)?);
        let of_seed = |seed| Self::new(point, &hashed, seed, environment, unidentified);
        point.seeds().map(of_seed).collect()
    }

    fn new(
        point: &Arc<SweepPoint>,
        hashed: &Arc<Settings>,
        seed: u64,
        environment: Environment,
        unidentified: &Unidentified,
    ) -> Result<Self> {
        let (settings, catalog) = (&point.settings, &environment.registry.catalog);
        let (source, task) = RowSource::new(point, seed, environment, unidentified)?;

        let breakdowns = source.breakdowns(&settings.config, environment)?;
        let context = environment.context(task.game);
        let trials = plan_trials(settings, &source, &task, seed, context)?;
        check_rounds(&settings.config, &task, catalog, context).key("rounds")?;
        let gauntlet = settings.config.play.as_ref().map(|play| Gauntlet::new(play, context, seed));
        let gauntlet = gauntlet.transpose().key("play")?;
        let tuning_gauntlet = tuning_gauntlet(settings, &task, seed, catalog, context)?;

        let source_id = match &source {
            RowSource::Games(games) => disk::name_of(&games.dataset.games_folder),
            RowSource::Positions(_) => disk::digest(&hashed.config.positions),
            RowSource::Table(_) => {
                disk::digest(&(&task.table, hashed.config.table.as_ref().map(|table| &table.file)))
            }
        };
        let mut split_id = disk::digest(&(source_id, &hashed.config.split, seed));
        if let Some(count) = point.fewer_games() {
            split_id = disk::digest(&(split_id, count));
        }
        let rows_id = disk::digest(&(
            &split_id,
            &hashed.config.rows,
            disk::digest(&inputs::by_content(&task.features)?),
            source.encoder().and_then(Encoder::identity),
        ));
        Ok(Self {
            point: point.clone(),
            seed,
            task,
            source,
            breakdowns,
            gauntlet,
            tuning_gauntlet,
            trials,
            hashed: hashed.clone(),
            split_id,
            rows_id,
        })
    }

    pub(crate) fn config(&self) -> &Config {
        &self.point.settings.config
    }

    /// The baseline is the first.
    pub(super) fn models(&self) -> &[ModelGrid] {
        &self.point.settings.models
    }

    /// The hash of the games or the table, and of how they are split.
    pub(super) fn split_id(&self) -> String {
        self.with_content(&self.split_id)
    }

    /// The hash of the split and of all the settings that decide the rows.
    pub(super) fn rows_id(&self) -> String {
        self.with_content(&self.rows_id)
    }

    /// Identifies what the test games or rows are drawn from: the games of self-play, or the files.
    /// Any split of the same files meets some of the same test games.
    pub(super) fn test_source(&self) -> String {
        let Config { games, positions, table, split, .. } = &self.hashed.config;
        match self.dataset().filter(|dataset| dataset.self_play.is_some()) {
            Some(dataset) => disk::name_of(&dataset.games_folder),
            None if !split.test_files.is_empty() => disk::digest(&split.test_files),
            None => disk::digest(&(
                games.as_ref().map(|games| &games.files),
                positions.as_ref().map(|positions| &positions.files),
                table.as_ref().map(|table| &table.file),
            )),
        }
    }

    /// Adds the content of any dataset that its settings do not determine.
    fn with_content(&self, id: &str) -> String {
        let contents = Vec::from_iter(self.datasets().filter_map(Dataset::content_hash));
        if contents.is_empty() { id.to_owned() } else { disk::digest(&(id, contents)) }
    }

    /// Whether an outside engine is involved in the `nth` model's tuning, fit, rounds or moves.
    pub(super) fn fits_with_engine(&self, nth: usize, context: Context) -> bool {
        let (config, grid) = (self.config(), &self.models()[nth]);
        let rounds = rounds_of(config, &grid.first);
        let meets_opponents = rounds.is_some() || grid.is_tuned() && self.tuning_gauntlet.is_some();

        let opponents =
            config.play.iter().filter(|_| meets_opponents).flat_map(|play| &play.opponents);
        let mut players = opponents.chain(rounds.and_then(|rounds| rounds.opener.as_ref()));
        let check =
            |context| grid.check(&self.trials[nth], |model| model.check_parameters(context));
        players.any(|player| player.needs_engine(context)) || context.needs_engine(check)
    }

    pub(crate) fn reads_tags_of_self_play(&self) -> bool {
        self.config().self_play().is_some()
            && self.source.encoder().is_some_and(Encoder::reads_tags)
    }

    /// Fails if every model but the baseline learns from rows with which no move can be chosen.
    pub(crate) fn ensure_a_model_plays(&self, catalog: &Catalog) -> Result<()> {
        let learned = &self.models()[1..];
        if learned.is_empty() || !learned.iter().all(reads_rows) {
            return Ok(());
        }
        self.task.encoder_for_play(catalog, self.task.game).map(drop)
    }

    pub(super) fn tuning(&self) -> TuningSpec {
        self.config().tuning.unwrap_or_default()
    }

    /// The dataset that it learns from. A table and positions have none.
    pub(crate) fn dataset(&self) -> Option<&Dataset> {
        self.extraction().map(|(dataset, _)| dataset)
    }

    /// The dataset, and the extractor that turns its games into this experiment's rows.
    pub(super) fn extraction(&self) -> Option<(&Dataset, &Extractor)> {
        let RowSource::Games(games) = &self.source else { return None };
        Some((&games.dataset, &games.extractor))
    }

    pub(super) fn teacher_dataset(&self) -> Option<&Dataset> {
        let RowSource::Games(games) = &self.source else { return None };
        games.teacher_dataset.as_ref()
    }

    pub(super) fn datasets(&self) -> impl Iterator<Item = &Dataset> {
        self.dataset().into_iter().chain(self.teacher_dataset())
    }

    /// The encoders of the rows and of the breakdown's expressions.
    pub(super) fn encoders(&self) -> impl Iterator<Item = &Encoder> {
        self.source
            .encoder()
            .into_iter()
            .chain(self.breakdowns.iter().filter_map(Breakdown::encoder))
    }

    /// Reads the table, the positions or the datasets, which must have been made already. The
    /// games' tags are read if the config uses them, or if the caller `wants_tags`.
    pub(crate) fn load(&self, environment: Environment, wants_tags: bool) -> Result<Data> {
        let Task { rows, features, .. } = &self.task;
        let data = match &self.source {
            RowSource::Games(games) => {
                let data =
                    Data::load(&games.dataset, games.teacher_dataset.as_ref(), &games.extractor)?;
                let uses_tags = games.extractor.encoder.reads_tags() || !self.breakdowns.is_empty();
                if wants_tags || uses_tags { data.with_tags(&games.dataset)? } else { data }
            }
            RowSource::Positions(positions) => positions.load(environment.progress)?,
            RowSource::Table(table) => table.load(
                rows,
                features,
                &environment.registry.catalog,
                None,
                &self.config().breakdown,
            )?,
        };

        let data = data.without_openings(self.config().random_labels())?;

        if rows.filter.is_some() || self.config().random_labels() > 0 || self.dataset().is_none() {
            data.ensure_rows()?;
        }
        Ok(data)
    }

    /// The single split of `data`, or one for each fold.
    pub(crate) fn splits(&self, data: &Data) -> Result<Vec<Split>> {
        let splits = self.config().split.splits(data, self.seed)?;
        Ok(splits.into_iter().map(|split| self.on_curve(split, data)).collect())
    }

    /// On a learning curve, limits the training games of `split` to this point's share.
    pub(super) fn on_curve(&self, split: Split, data: &Data) -> Split {
        match self.point.fewer_games() {
            Some(count) => split.limit_training_games(count, data),
            None => split,
        }
    }

    pub(crate) fn leaks(
        &self,
        data: &Data,
        splits: &[Split],
        progress: &Progress,
    ) -> Result<Vec<String>> {
        find_leaks(data, &self.task, self.config().games.as_ref(), splits, progress)
    }
}

fn reads_rows(grid: &ModelGrid) -> bool {
    matches!(grid.first.kind.needs, Needs::Rows | Needs::Stream)
}

/// The rounds of a model; none if it does not learn from games.
pub(super) fn rounds_of<'a>(config: &'a Config, spec: &ModelSpec) -> Option<&'a RoundsSpec> {
    config.rounds.as_ref().filter(|_| spec.kind.needs.learns_from_data())
}

/// Checks each model, and returns the points of its grid that are to be tried.
fn plan_trials(
    settings: &Settings,
    source: &RowSource,
    task: &Task,
    seed: u64,
    context: Context,
) -> Result<Vec<Vec<GridPoint>>> {
    let features = source.encoder().map_or(&[][..], |encoder| &encoder.features);
    let Config { tuning, split, .. } = &settings.config;
    let tuning = tuning.unwrap_or_default();
    let by_log_loss = tuning.by == TuningGoal::LogLoss;

    let plan = |grid: &ModelGrid| {
        if by_log_loss && grid.is_tuned() && !grid.first.has_probabilities(task)? {
            let kind = &grid.first.kind.name;
            let cause = format!("`{kind}` gives no probabilities, so it has no log loss");
            return Err(Error::new(cause).help("tune it with `by = \"score\"`").key("tune"));
        }
        let points = grid.points(tuning.trials, rng::derive(seed, "trials"))?;
        grid.check(&points, |model| model.check(task, features, split.by, context))?;
        Ok(points)
    };
    let plans = settings.models.iter().map(|grid| plan(grid).key(&grid.first.name));
    plans.collect::<Result<_>>().key("models")
}

/// The matches that choose among trials, if tuning is by play. They have their own seed and no
/// listed openings, so that they share no game with the reported matches.
fn tuning_gauntlet(
    settings: &Settings,
    task: &Task,
    seed: u64,
    catalog: &Catalog,
    context: Context,
) -> Result<Option<Gauntlet>> {
    let Config { tuning, play, .. } = &settings.config;
    let tuned = || settings.models.iter().filter(|grid| grid.is_tuned());
    if tuning.is_none_or(|tuning| tuning.by != TuningGoal::Play) || tuned().next().is_none() {
        return Ok(None);
    }

    let refuse =
        |error: Error| error.context("cannot tune by play").with_key_path(["tuning", "by"]);
    let Some(play) = play.as_ref().filter(|play| !play.opponents.is_empty()) else {
        return Err(refuse(Error::new("no opponent is named in `[play]`")));
    };
    task.ensure_no_leak().map_err(refuse)?;
    if tuned().any(reads_rows) {
        task.encoder_for_play(catalog, task.game).map_err(refuse)?;
    }

    let play = PlaySpec { openings: None, ..play.clone() };
    Gauntlet::new(&play, context, rng::derive(seed, "sparring")).map(Some).key("play")
}

fn check_rounds(config: &Config, task: &Task, catalog: &Catalog, context: Context) -> Result<()> {
    let Some(rounds) = &config.rounds else { return Ok(()) };
    rounds.check(context)?;
    if config.games.is_none() || config.split.by == SplitBy::Row || config.split.folds.is_some() {
        bail!("rounds need `[games]`, and one split by game");
    }
    let playable = task.encoder_for_play(catalog, task.game);
    playable.map(drop).map_err(|error| error.context("rounds need a model that can play"))
}
