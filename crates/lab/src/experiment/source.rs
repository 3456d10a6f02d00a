//! Where an experiment's rows come from, checked: games, positions or a table.

use std::sync::Arc;

use fliplab_core::disk;
use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::feature::{Catalog, Definitions, Encoder, Formula, Label};
use fliplab_core::game::Rules;
use fliplab_core::inputs::InputFile;
use fliplab_core::record::wthor_name_files;
use fliplab_learn::dataset::{
    Breakdown, Dataset, Extractor, PositionSource, PositionsSpec, Recipe, RowSpec, Sides, SplitBy,
    TableSpec,
};
use fliplab_learn::model::{ModelGrid, Needs, Task};
use indexmap::IndexSet;

use super::environment::Environment;
use super::unidentified::Unidentified;
use crate::config::{Config, Settings, SweepPoint};

pub(super) enum RowSource {
    Games(Box<GameSource>),
    Positions(PositionSource),
    Table(TableSpec),
}

pub(super) struct GameSource {
    pub(super) dataset: Dataset,
    /// The teacher labels, which experiments share if they differ only in features.
    pub(super) teacher_dataset: Option<Dataset>,
    pub(super) extractor: Extractor,
}

impl RowSource {
    /// Returns the source, and the task to learn from it.
    pub(super) fn new(
        point @ SweepPoint { settings, .. }: &SweepPoint,
        seed: u64,
        environment: Environment,
        unidentified: &Unidentified,
    ) -> Result<(Self, Task)> {
        let (config, catalog) = (&settings.config, &environment.registry.catalog);
        if let Some(table) = &config.table {
            return Ok((Self::Table(table.clone()), table_task(table, config, catalog)?));
        }

        if let Some(spec) = &config.positions {
            let positions = position_source(spec, settings, environment)?;
            let task = Task::of_games(&positions.encoder, &config.rows);
            return Ok((Self::Positions(positions), task));
        }

        let games = GameSource::new(point, seed, environment, unidentified)?;
        let task = Task::of_games(&games.extractor.encoder, &config.rows);
        Ok((Self::Games(Box::new(games)), task))
    }

    /// Checks the entries of `breakdown`. A tag or a table's column is looked for once it is read.
    pub(super) fn breakdowns(
        &self,
        config: &Config,
        environment: Environment,
    ) -> Result<Vec<Breakdown>> {
        let has_files = config.games.as_ref().is_some_and(|games| !games.files.is_empty());
        let breakdown = |by: &String| {
            let Some(like) = self.encoder() else { return Ok(Breakdown::of_table(by)) };
            let (catalog, context) =
                (&environment.registry.catalog, environment.context(like.rules));
            let breakdown =
                Breakdown::new(by, like, &config.features, catalog, context, has_files)?;
            if let (Self::Positions(_), Some(encoder)) = (self, breakdown.encoder()) {
                encoder.ensure_no_history().map_err(|error| error.with_key_path([]))?;
            }
            Ok::<_, Error>(breakdown)
        };
        let all = config.breakdown.iter().enumerate().map(|(index, by)| breakdown(by).key(index));
        all.collect::<Result<_>>().key("breakdown")
    }

    /// `None` for a table, which has its own columns.
    pub(super) fn encoder(&self) -> Option<&Encoder> {
        match self {
            Self::Games(games) => Some(&games.extractor.encoder),
            Self::Positions(positions) => Some(&positions.encoder),
            Self::Table(_) => None,
        }
    }
}

impl GameSource {
    fn new(
        SweepPoint { settings: Settings { config, models }, most_games, .. }: &SweepPoint,
        seed: u64,
        environment: Environment,
        unidentified: &Unidentified,
    ) -> Result<Self> {
        let mut games = config.games.clone().unwrap_or_default();
        games.count = most_games.or(games.count);
        let catalog = &environment.registry.catalog;
        let context = environment.context(games.rules()?);
        catalog.check(&config.features, context.rules).key("features")?;
        let encoder =
            Arc::new(config.rows.encoder(catalog, context.rules, &config.features).key("rows")?);

        let stores_rows = config.split.by == SplitBy::Row && encoder.indicators == 0
            || keeps_rows(&encoder, models);
        let rows = stores_rows.then(|| config.rows.clone());

        let has_player = unidentified.plays_in(&games)
            || unidentified.plays_in(&config.rows)
            || unidentified.plays_in(&encoder.definitions);
        let root = unidentified.scratch(has_player).map_or(environment.datasets(), Into::into);

        let files = games.files.iter().chain(&config.split.test_files);
        let name_files = IndexSet::<_>::from_iter(files.flat_map(|file| wthor_name_files(file)));
        name_files.iter().try_for_each(|file| environment.registry.sandbox.check(file))?;

        let dataset_of = |rows: Option<RowSpec>| {
            let recipe = Recipe {
                seed: games.files.is_empty().then_some(seed),
                games: games.clone(),
                test_files: config.split.test_files.clone(),
                name_files: name_files.iter().cloned().map(InputFile).collect(),
                sample_seed: rows.as_ref().and_then(|rows| rows.per_game).map(|_| seed),
                features: if rows.is_some() { config.features.clone() } else { Definitions::new() },
                rows,
            };
            let mut dataset = Dataset::new(recipe, &root, catalog, context)?;
            let encoder = dataset.extractor.as_ref().map(|extractor| &extractor.encoder);
            let has_feature = encoder.is_some_and(|encoder| unidentified.is_feature_of(encoder));
            if let Some(scratch) = unidentified.scratch(has_feature) {
                dataset.folder = scratch.join(disk::name_of(&dataset.folder));
            }
            Ok::<_, Error>(dataset)
        };
        let mut dataset = dataset_of(rows)?;
        let teacher = config.rows.for_teacher_labels().map(|rows| dataset_of(Some(rows)));
        let teacher = teacher.transpose()?.filter(|teacher| teacher.folder != dataset.folder);
        dataset.teacher_folder = teacher.as_ref().map(|teacher| teacher.folder.clone());

        let extractor = Extractor::new(encoder, &config.rows, context)?.seeded(seed, &games);
        Ok(Self { dataset, teacher_dataset: teacher, extractor })
    }
}

/// Rows are stored unless they are sparse, or every model streams them.
fn keeps_rows(encoder: &Encoder, models: &[ModelGrid]) -> bool {
    let any_needs = |needs| models.iter().any(|model| model.first.kind.needs == needs);
    encoder.is_dense() && (any_needs(Needs::Rows) || !any_needs(Needs::Stream))
}

fn position_source(
    spec: &PositionsSpec,
    Settings { config, models }: &Settings,
    environment: Environment,
) -> Result<PositionSource> {
    let Config { rows, features, split, .. } = config;
    let refuse = |cause: &str, path: [&str; 2]| Err(Error::new(cause).under(path));
    if !rows.label.is(Label::Value) {
        let cause = "the label of `[positions]` is `value`, the score in their files";
        return refuse(cause, ["rows", "label"]);
    } else if rows.teacher.is_some() {
        return refuse("`[positions]` have their scores, and take no teacher", ["rows", "teacher"]);
    } else if rows.side != Sides::Both {
        let cause = "`side` needs games; `where = \"colour == 1\"` keeps Black's positions";
        return refuse(cause, ["rows", "side"]);
    } else if rows.per_game.is_some() {
        return refuse("`per_game` needs games, and `[positions]` have none", ["rows", "per_game"]);
    } else if split.by == SplitBy::Row {
        let cause = "a split by row would part positions that are equal under symmetry";
        return refuse(cause, ["split", "by"]);
    }

    let catalog = &environment.registry.catalog;
    catalog.check(features, Rules::Othello).key("features")?;
    let encoder = rows.encoder(catalog, Rules::Othello, features).key("rows")?;
    encoder.ensure_no_history().key("rows")?;

    Ok(PositionSource {
        spec: spec.clone(),
        test_files: split.test_files.clone(),
        distinct: rows.distinct,
        with_rows: keeps_rows(&encoder, models),
        feature_context: encoder.feature_context(environment.context(Rules::Othello))?,
        encoder: Arc::new(encoder),
    })
}

fn table_task(table: &TableSpec, config: &Config, catalog: &Catalog) -> Result<Task> {
    let Config { rows, features, .. } = config;
    let is_leaf = Formula::over_columns(features, |_| false);
    for name in features.keys() {
        Formula::resolve(name, features, &is_leaf).key(name).key("features")?;
    }
    if let Some(text) = &rows.filter {
        Formula::of_filter(text, features, &is_leaf).key("where").key("rows")?;
    }

    if rows.teacher.is_some() || rows.side != Sides::Both || rows.per_game.is_some() {
        let cause = "`teacher`, `side` and `per_game` need games, and a `[table]` has none";
        return Err(Error::new(cause).key("rows"));
    }
    Task::of_table(table, rows, features, catalog)
}
