//! Turns the names in one config into players, features and learners.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::Workspace;
use super::config::Config;
use super::overrides::Setting;
use super::strength::Opposition;
use crate::dataset::{self, By, Data, Dataset, Extractor, Recipe, TableSpec};
use crate::disk;
use crate::error::{Context, Error, Result, bail, typed};
use crate::feature::{Definition, Definitions, Expression, Label};
use crate::game::Rules;
use crate::inputs;
use crate::learn::{ModelSpec, Needs, Registry, Task};

/// One experiment with one seed, checked and ready to run.
pub(super) struct Experiment {
    pub(super) name: String,
    pub(super) variant: Option<String>,
    /// Its place in a sweep.
    pub(super) point: Vec<Setting>,
    pub(super) seed: u64,
    pub(super) config: Config,
    /// Without the columns and classes, which only the data knows.
    pub(super) task: Task,
    pub(super) input: Input,
    pub(super) models: Vec<ModelSpec>,
    pub(super) opposition: Option<Opposition>,
    /// The hash of the games or the table, and of how they are split.
    pub(super) split_id: String,
    /// That, and all that decides the rows.
    pub(super) rows_id: String,
}

pub(super) enum Input {
    Games(Box<(Dataset, Extractor)>),
    Table(TableSpec),
}

/// Fills in every default and replaces each path by absolute ones. `anchor` says what a path is relative to.
pub(super) fn resolve(mut config: Config, registry: &Registry, anchor: &dyn Fn(&str) -> PathBuf) -> Result<Config> {
    for (name, settings) in &mut config.models {
        *settings = registry.spec(name, settings).key(name).key("models")?.settings();
    }
    config.split.check().key("split")?;
    match (&mut config.games, &config.table) {
        (Some(_), Some(_)) => {
            return Err(Error::new("an experiment has `[games]` or a `[table]`, not both").key("table"));
        }
        (None, None) => {
            return Err(Error::new("the experiment has neither `[games]` nor a `[table]`")
                .help("`fliplab new NAME` writes a config to start from"));
        }
        (None, Some(_)) if config.rows.label.is_empty() => {
            return Err(Error::new("`rows.label` must name a column of the table").key("rows"));
        }
        (None, Some(table)) => table.check().key("table")?,
        (Some(games), None) => {
            games.settle().key("games")?;
            if config.rows.label.is_empty() {
                config.rows.label =
                    if games.rules()? == Rules::Othello { Label::Rank } else { Label::Move }.name().into();
            }
        }
    }
    let absolute = |path: &str| {
        if path == "-" || path.is_empty() {
            bail!("a config needs a file here, whose content it can hash");
        }
        let path = std::path::absolute(anchor(path))?;
        Ok(path.canonicalize().unwrap_or(path).to_string_lossy().into_owned())
    };
    let mut settings = disk::json(&config);
    inputs::rewrite(&mut settings, &mut { absolute })?;
    let mut config: Config = typed(&settings)?;
    config.split.test_files = dataset::expand(&config.split.test_files).key("test_files").key("split")?;
    let files = config.games.as_ref().map_or(&[][..], |games| &games.files);
    if files.is_empty() && !config.split.test_files.is_empty() {
        return Err(Error::new("`test_files` needs `games.files` to train on").key("test_files").key("split"));
    }
    if let Some(games) = config.games.as_mut().filter(|games| !games.files.is_empty()) {
        let held_out: Vec<PathBuf> =
            config.split.test_files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        games.files = dataset::expand(&games.files).key("files").key("games")?;
        games.files.retain(|file| !file.canonicalize().is_ok_and(|file| held_out.contains(&file)));
        if games.files.is_empty() {
            return Err(Error::new("every file is held out, so the training set is empty")
                .key("test_files")
                .key("split"));
        }
    }
    inputs::rewrite(&mut disk::json(&config), &mut |path| {
        if Path::new(path).exists() { Ok(String::new()) } else { bail!("there is no file at {path}") }
    })?;
    Ok(config)
}

impl Experiment {
    pub(super) fn new(workspace: &Workspace, config: Config, seed: u64) -> Result<Self> {
        let spec = |(name, settings): (&String, _)| workspace.registry.spec(name, settings);
        let models: Vec<ModelSpec> = config.models.iter().map(spec).collect::<Result<_>>()?;
        let (input, task, source_id) = match &config.table {
            Some(table) => of_table(workspace, &config, table)?,
            None => of_games(workspace, &config, &models, seed)?,
        };
        let venue = workspace.venue(task.game);
        let question = if let Input::Games(games) = &input { Some(&*games.1.question) } else { None };
        for model in &models {
            model.check(&task, question, config.split.by, venue).key(&model.name).key("models")?;
        }
        if let Some(rounds) = &config.rounds {
            let check = || {
                rounds.check(venue)?;
                if question.is_none() || config.split.by == By::Row || config.split.folds.is_some() {
                    bail!("rounds need `[games]`, and one split by game");
                }
                task.playable(&workspace.registry.catalog, task.game)
                    .map_err(|error| error.during("rounds need a model that can play"))
            };
            check().key("rounds")?;
        }
        let opposition = config.play.as_ref().map(|play| Opposition::new(play, venue, seed)).transpose().key("play")?;
        let split_id = inputs::identity(&(source_id, &config.split, seed))?;
        let rows_id = inputs::identity(&(&split_id, &task.rows, disk::digest(&task.features), &task.probe))?;
        Ok(Self {
            name: String::new(),
            variant: None,
            point: Vec::new(),
            seed,
            config,
            task,
            input,
            models,
            opposition,
            split_id,
            rows_id,
        })
    }

    pub(super) fn settings(&self) -> Value {
        disk::json(&self.config)
    }

    pub(super) fn dataset(&self) -> Option<&Dataset> {
        if let Input::Games(games) = &self.input { Some(&games.0) } else { None }
    }

    pub(super) fn load(&self, registry: &Registry) -> Result<Data> {
        match &self.input {
            Input::Games(games) => Data::load(&games.0, &games.1),
            Input::Table(table) => table.load(&self.config.rows, &self.config.features, &registry.catalog),
        }
    }
}

fn task(game: Rules, config: &Config) -> Task {
    let (table, columns, classes, leaks, probe) = Default::default();
    Task { game, rows: config.rows.clone(), features: config.features.clone(), table, columns, classes, leaks, probe }
}

fn of_games(workspace: &Workspace, config: &Config, models: &[ModelSpec], seed: u64) -> Result<(Input, Task, String)> {
    let games = config.games.clone().unwrap_or_default();
    let (rules, catalog) = (games.rules()?, &workspace.registry.catalog);
    catalog.check(&config.features, rules).key("features")?;
    let question = Arc::new(config.rows.question(catalog, rules, &config.features).key("rows")?);
    let task = Task {
        features: question.definitions.clone(),
        leaks: question.leaks(),
        probe: question.probe.clone(),
        ..task(rules, config)
    };
    // Rows are stored unless they are sparse, or every model would make its own from the games.
    let needs = |needs| models.iter().any(|model| model.kind.needs == needs);
    let stores_rows = config.split.by == By::Row
        || question.cells == 0 && !question.columns.is_empty() && (needs(Needs::Rows) || !needs(Needs::Stream));
    let recipe = Recipe {
        seed: games.files.is_empty().then_some(seed),
        games,
        test_files: config.split.test_files.clone(),
        rows: stores_rows.then(|| config.rows.clone()),
        features: if stores_rows { task.features.clone() } else { Definitions::new() },
    };
    let dataset = Dataset::new(recipe, &workspace.datasets(), catalog, workspace.venue(rules))?;
    let extractor = Extractor::new(question, &config.rows, workspace.venue(rules)).key("rows")?;
    let id = disk::name_of(&dataset.games_folder);
    Ok((Input::Games(Box::new((dataset, extractor))), task, id))
}

fn of_table(workspace: &Workspace, config: &Config, table: &TableSpec) -> Result<(Input, Task, String)> {
    let (rules, rows) = (table.rules()?, &config.rows);
    for (name, definition) in &config.features {
        let Definition::Expression(text) = definition else { continue };
        Expression::parse(text).key(name).key("features")?;
    }
    if rows.teacher.is_some() || rows.side != dataset::Sides::Both {
        return Err(Error::new("`teacher` and `side` need games, and a `[table]` has none").key("rows"));
    }
    if let Some(index) = rows.features.iter().position(|name| crate::text::same_name(name, &rows.label)) {
        return Err(Error::new(format!("`{}` is the label, so it cannot be a feature too", rows.label))
            .key(index)
            .key("features")
            .key("rows"));
    }
    // A column that is named after one of our features is taken to be that feature.
    let leaks = |name: &&String| {
        let feature = workspace.registry.catalog.resolve(name, &config.features, rules);
        feature.is_ok_and(|(feature, _)| Label::parse(&rows.label).is_ok_and(|label| feature.leaks(label)))
    };
    let layout = TableSpec { file: PathBuf::new(), ..table.clone() };
    let task = Task {
        table: Some(layout),
        leaks: rows.features.iter().filter(leaks).cloned().collect(),
        ..task(rules, config)
    };
    let id = disk::digest(&(&task.table, disk::digest_file(&table.file).key("file").key("table")?));
    Ok((Input::Table(table.clone()), task, id))
}
