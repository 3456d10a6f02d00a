//! Completes a typed config: every default filled in, and every path absolute and known to exist.

use std::path::Path;

use fliplab_core::disk::{self, Sandbox};
use fliplab_core::error::{Error, ErrorKind, Result, ResultExt, bail, check_range};
use fliplab_core::feature::{Definition, Expression, Label, LabelSpec};
use fliplab_core::game::GameName;
use fliplab_core::inputs::{self, Input, InputFile, Inputs, Visitor};
use fliplab_core::player::{PlayerRegistry, program_identity};
use fliplab_learn::dataset;
use fliplab_learn::model::{BASELINE, ModelGrid, ModelSettings};
use indexmap::{IndexMap, IndexSet};

use super::keys::{CeilingSpec, Config, PlaySpec, TuningSpec};
use super::layered::{LayeredConfig, Origins};
use super::registry::Registry;

const MAX_MODELS: usize = 100;
const MAX_BREAKDOWNS: usize = 10;

/// A config, with its models' parameters parsed.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) config: Config,
    /// The baseline is the first.
    pub(crate) models: Vec<ModelGrid>,
}

impl Inputs for Settings {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        struct Models<'a>(&'a mut [ModelGrid]);
        impl Inputs for Models<'_> {
            fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
                let visit = |grid: &mut ModelGrid| visitor.field(grid.first.name.clone(), grid);
                self.0.iter_mut().try_for_each(visit)
            }
        }

        self.config.visit(visitor)?;
        visitor.field("models", &mut Models(&mut self.models))
    }
}

impl Settings {
    pub(crate) fn new(config: Config, registry: &Registry) -> Result<Self> {
        let model = |(name, settings): (&String, _)| {
            ModelGrid::new(name, settings, &registry.kinds).key(name)
        };
        let models = config.models.iter().map(model).collect::<Result<_>>().key("models")?;
        Ok(Self { config, models })
    }

    /// Checks and completes the `config` parsed from a `document`.
    pub(super) fn resolve(
        mut config: Config,
        document: &LayeredConfig,
        registry: &Registry,
    ) -> Result<Self> {
        check_range("seed", config.seed, 0..=i64::MAX as u64)?;
        check_range("seeds", config.seeds, 1..=1000)?;
        check_breakdown(&mut config.breakdown)?;
        config.play.iter_mut().for_each(PlaySpec::drop_repeated_opponents);
        add_baseline(&mut config.models)?;
        expand_chains(&mut config)?;

        let mut settings = Self::new(config, registry)?;
        settings.identify_players(registry)?;
        settings.config.split.check().key("split")?;
        settings.config.tuning.as_ref().map(TuningSpec::check).transpose().key("tuning")?;
        settings.config.ceiling.as_ref().map(CeilingSpec::check).transpose().key("ceiling")?;
        normalize_source(&mut settings.config, document.value["rows"].get("label").is_some())?;

        let fetch = settings.config.fetch.clone();
        settings.find_files(&document.origins, &registry.sandbox).map_err(|error| match fetch {
            Some(how) if error.kind() == ErrorKind::NotFound => error.help(how.trim()),
            _ => error,
        })?;

        let recorded =
            settings.models.iter().map(|model| (model.first.name.clone(), model.settings()));
        settings.config.models = recorded.collect();
        Ok(settings)
    }

    /// Records the current identity of each registered player and outside engine, so that every
    /// hash covers it.
    fn identify_players(&mut self, registry: &Registry) -> Result<()> {
        inputs::each(self, &mut |input, _| {
            match input {
                Input::File(_) => {}
                Input::Player { name, identity } => {
                    *identity = Some(registry.registered(name)?.identity.clone());
                }
                Input::Program { command, dir, identity } => {
                    *identity = Some(program_identity(command, dir));
                }
            }
            Ok(())
        })
    }

    fn find_files(&mut self, origins: &Origins, sandbox: &Sandbox) -> Result<()> {
        inputs::rewrite(self, |path, keys| {
            if path == Path::new("-") || path.as_os_str().is_empty() {
                bail!("a config needs a file here, whose content it can hash");
            }
            let path = std::path::absolute(origins.file(path, keys))?;
            sandbox.check(&path)?;
            Ok(disk::real_path(&path).unwrap_or(path))
        })?;

        expand_files(&mut self.config)?;
        inputs::rewrite(self, |path, _| {
            sandbox.check(path)?;
            if path.exists() { Ok(path.to_owned()) } else { Err(Error::no_file(path)) }
        })
    }
}

/// An entry that is listed twice counts once.
fn check_breakdown(entries: &mut Vec<String>) -> Result<()> {
    *entries = IndexSet::<_>::from_iter(entries.drain(..)).into_iter().collect();
    check_range("breakdown", entries.len(), 0..=MAX_BREAKDOWNS)
        .map_err(|error| error.context("too many entries"))
}

fn add_baseline(models: &mut IndexMap<String, ModelSettings>) -> Result<()> {
    check_range("models", models.len(), 0..=MAX_MODELS)
        .map_err(|error| error.context("too many models"))?;

    let baseline = models.shift_remove(BASELINE).unwrap_or_default();
    if baseline.kind.as_ref().is_some_and(|kind| kind != BASELINE) {
        let cause = format!("the name `{BASELINE}` is kept for the baseline");
        return Err(Error::new(cause).under(["models", BASELINE]));
    }
    models.shift_insert(0, BASELINE.into(), baseline);
    Ok(())
}

fn expand_chains(Config { features, rows, .. }: &mut Config) -> Result<()> {
    for (name, definition) in features {
        if let Definition::Expression(text) = definition {
            Expression::expand_chains(text).key(name).key("features")?;
        }
    }
    rows.filter.iter_mut().try_for_each(Expression::expand_chains).key("where").key("rows")
}

/// Checks that there is one source of rows, and fills in the defaults that depend on it.
fn normalize_source(config: &mut Config, has_label: bool) -> Result<()> {
    let Config { games, positions, table, rows, .. } = config;
    match (games, positions, table) {
        (Some(games), None, None) => {
            if !has_label && games.game != GameName::Othello {
                rows.label = LabelSpec::Known(Label::Move);
            }
            games.normalize().key("games")
        }
        (None, Some(positions), None) => {
            if !has_label {
                rows.label = LabelSpec::Known(Label::Value);
            }
            if positions.files.is_empty() {
                return Err(Error::new("`positions.files` names no file").key("positions"));
            }
            Ok(())
        }
        (None, None, Some(_)) if !has_label => {
            Err(Error::new("`rows.label` must name a column of the table").key("rows"))
        }
        (None, None, Some(table)) => table.check().key("table"),
        (None, None, None) => {
            let cause = "the experiment has neither `[games]` nor a `[table]`, nor `[positions]`";
            Err(Error::new(cause).cli_help("`fliplab new NAME` writes a config to start from"))
        }
        (Some(_), None, Some(_)) => {
            Err(Error::new("an experiment has `[games]` or a `[table]`, not both").key("table"))
        }
        (_, Some(_), _) => {
            let cause = "`[positions]` take the place of `[games]` or a `[table]`";
            Err(Error::new(cause).key("positions"))
        }
    }
}

/// Expands folders and globs into files, and removes the test files from the training files.
fn expand_files(config: &mut Config) -> Result<()> {
    let expand = |patterns: &[InputFile]| {
        Ok::<_, Error>(dataset::expand_paths(patterns)?.into_iter().map(InputFile).collect())
    };
    let refuse = |cause: &str| Err(Error::new(cause).under(["split", "test_files"]));

    let held_out = &mut config.split.test_files;
    *held_out = expand(held_out).key("test_files").key("split")?;
    let (source, files) = match (&mut config.games, &mut config.positions) {
        (Some(games), _) if !games.files.is_empty() => ("games", &mut games.files),
        (_, Some(positions)) => ("positions", &mut positions.files),
        _ if held_out.is_empty() => return Ok(()),
        _ => return refuse("`test_files` needs `games.files` or `positions.files` to train on"),
    };

    let held_out = Vec::from_iter(held_out.iter().filter_map(|file| file.canonicalize().ok()));
    *files = expand(files).key("files").key(source)?;
    files.retain(|file| !file.canonicalize().is_ok_and(|file| held_out.contains(&file)));
    if files.is_empty() {
        return refuse("every file is held out, so the training set is empty");
    }
    Ok(())
}
