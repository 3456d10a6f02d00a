//! Expands a config into its experiments, and checks all of them before any work starts.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::config::Config;
use super::overrides::{self, Setting};
use super::resolve::resolve;
use super::setup::Experiment;
use super::source::Source;
use super::{Request, Workspace, rerun};
use crate::disk;
use crate::error::{Error, ErrorKind, Result, ResultExt, bail, within};
use crate::learn::BASELINE;
use crate::text::count;
use crate::typed::typed;

/// The limits on variants times sweep points, and on those times seeds.
const MOST_EXPERIMENTS: usize = 1000;
const MOST_RUNS: usize = 10_000;

pub(crate) struct Plan {
    pub(super) name: String,
    pub(super) about: Option<String>,
    /// Seed by seed within each point of each variant.
    pub(super) experiments: Vec<Experiment>,
    /// Each variant's resolved settings with its sweep; the name is none in a file without variants.
    pub(super) variants: Vec<(Option<String>, Value)>,
    source: Arc<Source>,
}

impl Plan {
    /// Points at the line of a setting that has turned out to be wrong only in the course of the work.
    pub(super) fn locate(&self, error: Error) -> Error {
        if error.key_path().is_empty() { error } else { self.source.locate(error, None) }
    }
}

struct Planner<'a> {
    workspace: &'a Workspace,
    request: &'a Request,
    source: Arc<Source>,
    /// What the command line changes.
    settings: Vec<Setting>,
}

impl Workspace {
    pub(crate) fn plan(&self, request: &Request) -> Result<Plan> {
        let settings = request.settings()?;
        let source = Arc::new(Source::open(&request.experiment)?);
        for path in rerun::changed_inputs(&source.text) {
            self.progress.warn(format!("{path} has changed since the report was made, so the results may differ"));
        }
        Planner { workspace: self, request, source, settings }.plan()
    }
}

impl Planner<'_> {
    fn plan(&self) -> Result<Plan> {
        let variants = self.variants().map_err(|error| self.locate(error, None, &[]))?;
        let top = |key: &str| {
            let set = self.settings.iter().rfind(|setting| setting.path == [key]);
            set.map_or(&self.source.document[key], |setting| &setting.value).as_str().map(str::to_owned)
        };
        let mut plan = Plan {
            name: top("name").unwrap_or_else(|| self.source.name.clone()),
            about: top("about"),
            experiments: Vec::new(),
            variants: Vec::new(),
            source: self.source.clone(),
        };
        let mut names = HashSet::new();
        for (variant, mut document) in variants {
            let axes = self
                .axes(&mut document, names.len())
                .map_err(|error| self.locate(error.key("sweep"), variant.as_deref(), &[]))?;
            let first = plan.experiments.len();
            for point in overrides::grid(&axes)? {
                let values = point.iter().map(|setting| format!("{}={}", setting.key(), plain(&setting.value)));
                let base = variant.clone().or_else(|| point.is_empty().then(|| plan.name.clone()));
                let name = base.into_iter().chain(values).collect::<Vec<_>>().join(" ");
                let mut document = document.clone();
                overrides::apply(&point, &mut document);
                if names.insert(name.clone()) {
                    let added = self.add(&mut plan, name, variant.as_deref(), &point, document);
                    added.map_err(|error| self.locate(error, variant.as_deref(), &point))?;
                }
            }
            let resolved = self
                .resolve(document)
                .map_or_else(|_| plan.experiments[first].settings(), |config| disk::json(&config));
            plan.variants.push((variant, rerun::with_sweep(resolved, axes, &plan.experiments[first..])));
        }
        self.warn_of_stray_figures(&plan);
        Ok(plan)
    }

    /// The chosen variants, each merged with the top level and the command line.
    fn variants(&self) -> Result<Vec<(Option<String>, Value)>> {
        let mut top = self.source.document.clone();
        let (of_variants, of_all): (Vec<&Setting>, _) =
            self.settings.iter().partition(|setting| setting.path[0] == "variants");
        overrides::apply(of_variants, &mut top);
        overrides::prune(&mut top);
        let listed = top.as_object_mut().and_then(|top| top.shift_remove("variants")).unwrap_or(json!({}));
        let listed: IndexMap<String, Map<String, Value>> = typed(&listed).key("variants")?;
        within("the number of variants", listed.len(), 0..=MOST_EXPERIMENTS)?;
        // A file without variants is one experiment, of its own name.
        let exists = |name: &String| listed.contains_key(name) || listed.is_empty() && *name == self.source.name;
        if let Some(name) = self.request.only.iter().find(|name| !exists(name)) {
            return Err(Error::unknown("variant", name, listed.keys()).at("--only"));
        }
        let mut variants: Vec<_> = listed.into_iter().map(|(name, changes)| (Some(name), changes)).collect();
        if variants.is_empty() {
            variants.push((None, Map::new()));
        }
        let mut known: Vec<String> = Vec::new();
        let mut documents = Vec::new();
        for (name, changes) in variants {
            if changes.contains_key("variants") {
                let name = name.unwrap_or_default();
                return Err(Error::new("variants do not nest").under(["variants", &name, "variants"]));
            }
            let mut document = top.clone();
            overrides::merge(&mut document, &changes.into());
            known.extend(document["models"].as_object().into_iter().flat_map(Map::keys).cloned());
            overrides::apply(of_all.iter().copied(), &mut document);
            documents.push((name, document));
        }
        self.choose_models(&mut documents, &known)?;
        documents.retain(|(name, _)| {
            self.request.only.is_empty() || name.as_ref().is_none_or(|name| self.request.only.contains(name))
        });
        Ok(documents)
    }

    /// Applies `--models`, which may also name a kind that the config does not have.
    fn choose_models(&self, documents: &mut [(Option<String>, Value)], in_file: &[String]) -> Result<()> {
        let kinds = || self.workspace.registry.kinds.iter().map(|kind| kind.name);
        let changed = self.settings.iter().filter(|setting| setting.path[0] == "models" && setting.path.len() > 1);
        let (removed, added): (Vec<&Setting>, Vec<_>) =
            changed.partition(|setting| setting.path.len() == 2 && setting.value == false);
        let known: Vec<&str> =
            in_file.iter().chain(added.iter().map(|setting| &setting.path[1])).map(String::as_str).collect();
        for name in self.request.models.iter().chain(removed.iter().map(|setting| &setting.path[1])) {
            if !known.contains(&name.as_str()) && !kinds().any(|kind| kind == name) {
                return Err(Error::unknown("model", name, known.into_iter().chain(kinds())).at("on the command line"));
            }
        }
        if self.request.models.is_empty() {
            return Ok(());
        }
        for (_, document) in documents {
            let chosen = self.request.models.iter().map(|name| {
                let absent = if known.contains(&name.as_str()) { json!(false) } else { json!({}) };
                (name.clone(), document["models"].get(name).cloned().unwrap_or(absent))
            });
            document["models"] = chosen.collect();
        }
        Ok(())
    }

    /// Takes the sweep out of `document`.
    fn axes(&self, document: &mut Value, so_far: usize) -> Result<Map<String, Value>> {
        let unpruned = document.clone();
        overrides::prune(document);
        let mut axes = Map::new();
        if let Some(sweep) = document.as_object_mut().and_then(|top| top.shift_remove("sweep")) {
            overrides::axes(&sweep, "", &mut axes)?;
        }
        axes.retain(|key, _| Setting::new(key, Value::Null).map_or(true, |axis| self.is_open(&axis, &unpruned)));
        let points =
            axes.values().fold(1usize, |points, values| points.saturating_mul(values.as_array().map_or(1, Vec::len)));
        let total = points.saturating_add(so_far);
        if total > MOST_EXPERIMENTS {
            bail!("the grid has {} experiments, past the limit of {}", count(total), count(MOST_EXPERIMENTS));
        }
        Ok(axes)
    }

    /// Whether a key is left to its sweep: the command line has not set it, and its table is not taken out.
    fn is_open(&self, axis: &Setting, document: &Value) -> bool {
        let (models, path) = (&self.request.models, &axis.path[..]);
        let unchosen =
            matches!(path, [table, model, ..] if table == "models" && !models.is_empty() && !models.contains(model));
        let removed =
            (1..path.len()).any(|depth| path[..depth].iter().fold(document, |table, key| &table[key]) == false);
        !unchosen && !removed && !self.settings.iter().any(|setting| setting.path == path)
    }

    /// Figures under a misspelt name would never be shown.
    fn warn_of_stray_figures(&self, plan: &Plan) {
        let configs = || plan.experiments.iter().map(|experiment| &experiment.config);
        let published: IndexSet<&String> = configs().flat_map(|config| config.published.keys()).collect();
        for name in published {
            let is_kind = self.workspace.registry.kinds.iter().any(|kind| kind.name == name);
            if !is_kind && self.request.models.is_empty() && !configs().any(|config| config.models.contains_key(name)) {
                self.workspace
                    .progress
                    .warn(format!("`[published]` has figures for `{name}`, but there is no such model"));
            }
        }
    }

    fn add(
        &self,
        plan: &mut Plan,
        name: String,
        variant: Option<&str>,
        point: &[Setting],
        document: Value,
    ) -> Result<()> {
        let config = self.resolve(document)?;
        if plan.experiments.len() + config.seeds > MOST_RUNS {
            let cause = format!("experiments times seeds are past the limit of {}", count(MOST_RUNS));
            return Err(Error::new(cause).key("seeds"));
        }
        for seed in (config.seed..).take(config.seeds) {
            let experiment = Experiment::new(self.workspace, config.clone(), seed)?;
            plan.experiments.push(Experiment {
                name: name.clone(),
                variant: variant.map(str::to_owned),
                point: point.to_vec(),
                ..experiment
            });
        }
        Ok(())
    }

    /// Reads the keys, fills in their defaults, and makes the paths absolute.
    fn resolve(&self, mut document: Value) -> Result<Config> {
        overrides::prune(&mut document);
        let mut config: Config = typed(&document)?;
        within("seed", config.seed, 0..=i64::MAX as u64)?;
        within("seeds", config.seeds, 1..=1000)?;
        within("models", config.models.len(), 0..=100).map_err(|error| error.during("too many models"))?;
        let own_baseline =
            config.models.get(BASELINE).is_some_and(|model| model.get("kind").is_some_and(|kind| kind != BASELINE));
        if own_baseline {
            let cause = format!("the name `{BASELINE}` is kept for the baseline");
            return Err(Error::new(cause).under(["models", BASELINE]));
        }
        config.models.shift_insert(0, BASELINE.into(), config.models.get(BASELINE).cloned().unwrap_or(json!({})));
        // A path on the command line is relative to the shell's folder, and one in a file to that file.
        let typed_in = |path: &str| {
            self.settings
                .iter()
                .any(|setting| setting.value.to_string().contains(json!(path).to_string().trim_matches('"')))
        };
        let anchor =
            |path: &str| if typed_in(path) { Path::new(path).to_owned() } else { self.source.folder.join(path) };
        let fetch = config.fetch.clone();
        let missing = |error: Error| match &fetch {
            Some(how) if error.kind() == ErrorKind::NotFound => error.help(how.trim()),
            _ => error,
        };
        resolve(config, &self.workspace.registry, &anchor).map_err(missing)
    }

    fn locate(&self, error: Error, variant: Option<&str>, point: &[Setting]) -> Error {
        let path = error.key_path();
        let causes = |setting: &&Setting| {
            path.starts_with(&setting.path)
                || path.len() > 1 && setting.path.starts_with(path)
                || matches!(error.kind(), ErrorKind::UnknownKey | ErrorKind::UnknownName)
                    && !path.is_empty()
                    && setting.path.starts_with(path)
        };
        let place = match (point.iter().rfind(causes), self.settings.iter().rfind(causes)) {
            (Some(swept), _) => format!("in the sweep over `{}`", swept.key()),
            (_, Some(set)) => format!("in `{}`, set on the command line", set.key()),
            _ => return self.source.locate(error, variant),
        };
        error.at(place)
    }
}

/// A value as it reads in an experiment's name.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("+"),
        other => other.to_string(),
    }
}
