//! Turns the names in one config into players, features and learners.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::Value;

use super::Workspace;
use super::config::Config;
use super::overrides::Setting;
use super::strength::Opposition;
use crate::dataset::{self, By, Data, Dataset, Extractor, Recipe, TableSpec};
use crate::disk;
use crate::error::{Error, Result, ResultExt, bail};
use crate::feature::{Definition, Definitions, Expression, Label};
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
    Games(Box<Dataset>, Extractor),
    Table(TableSpec),
}

impl Experiment {
    pub(super) fn new(workspace: &Workspace, config: Config, seed: u64) -> Result<Self> {
        let spec = |(name, settings): (&String, _)| workspace.registry.spec(name, settings);
        let models: Vec<ModelSpec> = config.models.iter().map(spec).collect::<Result<_>>()?;
        let (input, task, source_id) = match &config.table {
            Some(table) => of_table(workspace, &config, table)?,
            None => of_games(workspace, &config, &models, seed)?,
        };
        let context = workspace.context(task.game);
        let question = if let Input::Games(_, extractor) = &input { Some(&*extractor.question) } else { None };
        for model in &models {
            model.check(&task, question, config.split.by, context).key(&model.name).key("models")?;
        }
        if let Some(rounds) = &config.rounds {
            let check = || {
                rounds.check(context)?;
                if question.is_none() || config.split.by == By::Row || config.split.folds.is_some() {
                    bail!("rounds need `[games]`, and one split by game");
                }
                task.playable(&workspace.registry.catalog, task.game)
                    .map_err(|error| error.during("rounds need a model that can play"))
            };
            check().key("rounds")?;
        }
        let opposition =
            config.play.as_ref().map(|play| Opposition::new(play, context, seed)).transpose().key("play")?;
        let split_id = crate::paths::identity(&(source_id, &config.split, seed))?;
        let rows_id = crate::paths::identity(&(&split_id, &task.rows, disk::digest(&task.features), &task.probe))?;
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
        if let Input::Games(dataset, _) = &self.input { Some(dataset) } else { None }
    }

    pub(super) fn load(&self, registry: &Registry) -> Result<Data> {
        match &self.input {
            Input::Games(dataset, extractor) => Data::load(dataset, extractor),
            Input::Table(table) => table.load(&self.config.rows, &self.config.features, &registry.catalog),
        }
    }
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
        ..Task::new(rules, &config.rows)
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
    let dataset = Dataset::new(recipe, &workspace.datasets(), catalog, workspace.context(rules))?;
    let extractor = Extractor::new(question, &config.rows, workspace.context(rules)).key("rows")?;
    let id = disk::name_of(&dataset.games_folder);
    Ok((Input::Games(Box::new(dataset), extractor), task, id))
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
    let is_label = |name: &String| crate::text::same_name(name, &rows.label);
    if let Some(index) = rows.features.iter().position(|name| made_of(name, &config.features).iter().any(is_label)) {
        let cause = format!("`{}` is the label, so no feature can be made of it", rows.label);
        return Err(Error::new(cause).under(["rows", "features", &index.to_string()]));
    }
    // A column that is named after one of our features is taken to be that feature.
    let sees_answer = |name: &String| {
        let feature = workspace.registry.catalog.resolve(name, &Definitions::new(), rules);
        feature.is_ok_and(|(feature, _)| Label::parse(&rows.label).is_ok_and(|label| feature.leaks(label)))
    };
    let leaks = |name: &&String| made_of(name, &config.features).iter().any(sees_answer);
    let layout = TableSpec { file: PathBuf::new(), ..table.clone() };
    let task = Task {
        table: Some(layout),
        leaks: rows.features.iter().filter(leaks).cloned().collect(),
        features: config.features.clone(),
        ..Task::new(rules, rows)
    };
    let id = disk::digest(&(&task.table, disk::digest_file(&table.file).key("file").key("table")?));
    Ok((Input::Table(table.clone()), task, id))
}

/// A table's feature, and every name that its expression reads, through other expressions too.
fn made_of(feature: &str, own: &Definitions) -> IndexSet<String> {
    let mut names = IndexSet::from([feature.to_owned()]);
    let mut next = 0;
    while let Some(name) = names.get_index(next) {
        if let Some(Definition::Expression(text)) = own.get(name)
            && let Ok(expression) = Expression::parse(text)
        {
            names.extend(expression.inputs().iter().cloned());
        }
        next += 1;
    }
    names
}
