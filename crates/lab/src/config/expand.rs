//! Expands a config and the command line into variants, and each variant into its sweep points.

use std::sync::Arc;

use fliplab_core::error::{Error, Result, ResultExt, bail, check_range};
use fliplab_core::progress::Progress;
use fliplab_core::settings::parse_settings;
use fliplab_core::text::count;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::ignored::IgnoredKeys;
use super::layered::LayeredConfig;
use super::overrides::{Override, is_same_key, prune};
use super::published::asks_another_question;
use super::registry::Registry;
use super::request::Request;
use super::resolve::Settings;
use super::study::{Study, SweepPoint, Variant};
use super::sweep::SweepAxis;
use super::{input_hashes, sweep};

/// The limits on the points of all variants, and on points times seeds.
const MAX_POINTS: usize = 1000;
const MAX_RUNS: usize = 10_000;

/// A variant's name, unless the file has no variants, and its merged document.
type Merged = (Option<String>, LayeredConfig);

pub(crate) fn expand(request: &Request, registry: &Registry, progress: &Progress) -> Result<Study> {
    let changes = request.changes()?;
    let mut source = request.source(registry)?;
    source.moved =
        input_hashes::current_paths(&source.text, &source.folder, &registry.sandbox, progress);
    let source = Arc::new(source);
    let top = LayeredConfig::parse(source.clone())?;

    let text_of = |key: &str| {
        let set = changes.iter().rfind(|change| change.path == [key]);
        set.map_or(&top.value[key], |change| &change.value).as_str().map(str::to_owned)
    };
    let name = text_of("name").unwrap_or_else(|| source.name.clone());
    let (points, variants, warnings) = Default::default();
    let mut study = Study { name, about: text_of("about"), points, variants, warnings };

    let ignored = IgnoredKeys::default();
    let mut expansion = Expansion { request, registry, changes: &changes, file: &top, ignored };
    let variants =
        expansion.variants(top.clone(), &source.name).map_err(|error| top.origins.locate(error))?;
    for (name, document) in variants {
        expansion.add_variant(&mut study, name, document)?;
    }

    let warning =
        |name| format!("`[published]` has figures for `{name}`, but there is no such model");
    let unmatched = expansion.unmatched_published(&study).into_iter().map(warning);
    study.warnings = unmatched.chain(expansion.ignored.warnings()).collect();
    study.warnings.iter().for_each(|warning| progress.warn(warning.clone()));
    Ok(study)
}

struct Expansion<'a> {
    request: &'a Request,
    registry: &'a Registry,
    /// The overrides from the command line.
    changes: &'a [Override],
    /// The config as it was written.
    file: &'a LayeredConfig,
    ignored: IgnoredKeys,
}

impl Expansion<'_> {
    /// The chosen variants, each merged with the top level and the command line.
    fn variants(&self, mut top: LayeredConfig, file_name: &str) -> Result<Vec<Merged>> {
        let (of_variants, of_all): (Vec<&Override>, _) =
            self.changes.iter().partition(|change| change.path[0] == "variants");
        of_variants.into_iter().for_each(|change| top.set(change));
        prune(&mut top.value);

        let listed: IndexMap<String, Map<String, Value>> =
            parse_settings(&top.take("variants").unwrap_or(json!({}))).key("variants")?;
        check_range("the number of variants", listed.len(), 0..=MAX_POINTS)?;
        // A file without variants is one experiment, of its own name.
        let exists =
            |name: &String| listed.contains_key(name) || listed.is_empty() && name == file_name;
        if let Some(name) = self.request.only.iter().find(|name| !exists(name)) {
            return Err(Error::unknown("variant", name, listed.keys()).at("among those to run"));
        }

        let mut variants = Vec::from_iter(listed.is_empty().then(|| (None, top.clone())));
        for (name, changes) in listed {
            if changes.contains_key("variants") {
                let error = Error::new("variants do not nest");
                return Err(error.under(["variants", &name, "variants"]));
            }
            variants.push((Some(name.clone()), top.with_variant(&name, &changes.into())));
        }

        let known = self.known_models(&variants)?;
        let only = &self.request.only;
        variants.retain(|(name, _)| {
            only.is_empty() || name.as_ref().is_none_or(|name| only.contains(name))
        });
        for (_, document) in &mut variants {
            of_all.iter().for_each(|change| document.set(change));
            self.choose_models(&mut document.value, &known);
        }
        Ok(variants)
    }

    /// The models that any variant or `--set` defines. Refuses a name on the command line that is
    /// neither such a model nor a kind.
    fn known_models(&self, variants: &[Merged]) -> Result<IndexSet<String>> {
        let in_file =
            variants.iter().filter_map(|(_, document)| document.value["models"].as_object());
        let mut known: IndexSet<String> = in_file.flat_map(Map::keys).cloned().collect();

        let mut named: Vec<&String> = self.request.models.iter().collect();
        for change in self.changes {
            match &change.path[..] {
                [table, name] if table == "models" && change.value == false => named.push(name),
                [table, name, ..] if table == "models" => _ = known.insert(name.clone()),
                _ => {}
            }
        }

        let is_unknown = |name: &&String| !known.contains(*name) && !self.registry.has_kind(name);
        if let Some(name) = named.into_iter().find(is_unknown) {
            let names = known.iter().chain(self.registry.kinds.iter().map(|kind| &kind.name));
            return Err(Error::unknown("model", name, names).at("on the command line"));
        }
        Ok(known)
    }

    /// Applies `--models`, which may also name a kind that the config does not have.
    fn choose_models(&self, document: &mut Value, known: &IndexSet<String>) {
        let chosen = |name: &String| {
            let absent = if known.contains(name) { json!(false) } else { json!({}) };
            (name.clone(), document["models"].get(name).cloned().unwrap_or(absent))
        };
        if !self.request.models.is_empty() {
            document["models"] = self.request.models.iter().map(chosen).collect();
        }
    }

    fn add_variant(
        &mut self,
        study: &mut Study,
        variant: Option<String>,
        mut document: LayeredConfig,
    ) -> Result<()> {
        self.drop_unrelated_scores(variant.as_deref(), &mut document);
        let axes = self.take_axes(&mut document, study.points.len());
        let axes = axes.map_err(|error| document.origins.locate(error.key("sweep")))?;

        let (most_games, mut first) = (sweep::most_games(&axes), None);
        for changes in sweep::grid(&axes) {
            let base = variant.clone().or_else(|| changes.is_empty().then(|| study.name.clone()));
            let values = changes.iter().map(sweep::describe);
            let name = Vec::from_iter(base.into_iter().chain(values)).join(" ");
            let swept = self.swept(&document, &axes, &changes);
            let point = self.point(name, variant.clone(), changes, most_games, swept)?;
            first.get_or_insert_with(|| point.settings.config.clone());

            let runs: usize = study.points.iter().map(|point| point.settings.config.seeds).sum();
            if runs + point.settings.config.seeds > MAX_RUNS {
                let cause =
                    format!("experiments times seeds are past the limit of {}", count(MAX_RUNS));
                return Err(point.locate(Error::new(cause).key("seeds")));
            }
            if study.points.iter().all(|earlier| earlier.name != point.name) {
                study.points.push(Arc::new(point));
            }
        }

        // Without its sweep a variant may lack a key, and then its first point stands for it.
        let resolve = || Settings::resolve(document.config().ok()?, &document, self.registry).ok();
        let unswept = if axes.is_empty() { None } else { resolve() };
        let config = unswept.map(|settings| settings.config).or(first).unwrap_or_default();
        study.variants.push(Variant { name: variant, config, axes });
        Ok(())
    }

    /// The `document` at one point of the grid, which has a change for each of the `axes`.
    fn swept(
        &self,
        document: &LayeredConfig,
        axes: &[SweepAxis],
        changes: &[Override],
    ) -> LayeredConfig {
        let mut document = document.clone();
        for (axis, change) in axes.iter().zip(changes) {
            let sweeps_it =
                |given: &Override| given.key().ends_with(&format!("sweep.{}", change.key()));
            document.sweep(axis, change, self.changes.iter().any(sweeps_it));
        }
        document
    }

    fn point(
        &mut self,
        name: String,
        variant: Option<String>,
        sweep: Vec<Override>,
        most_games: Option<usize>,
        mut document: LayeredConfig,
    ) -> Result<SweepPoint> {
        self.drop_unrelated_scores(variant.as_deref(), &mut document);

        let locate = |error| document.origins.locate(error);
        let config = document.config().map_err(locate)?;
        self.ignored.note(&config);
        let settings = Settings::resolve(config, &document, self.registry).map_err(locate)?;
        Ok(SweepPoint { name, variant, sweep, most_games, settings, origins: document.origins })
    }

    /// Removes `[published]` from a variant's `document` if the scores no longer apply to it.
    fn drop_unrelated_scores(&self, variant: Option<&str>, document: &mut LayeredConfig) {
        if document.value.get("published").is_none() {
            return;
        }
        let mut written = self.file.clone();
        let variants = written.take("variants").unwrap_or_default();
        if let Some((name, changes)) = variant.and_then(|name| Some((name, variants.get(name)?))) {
            written = written.with_variant(name, changes);
        }
        if asks_another_question(&written, document) {
            document.take("published");
        }
    }

    /// Takes the sweep out of `document`, without the axes that have nothing to act on. The limit
    /// on points includes the `earlier` ones of other variants.
    fn take_axes(&self, document: &mut LayeredConfig, earlier: usize) -> Result<Vec<SweepAxis>> {
        let unpruned = document.value.clone();
        prune(&mut document.value);

        let mut axes = sweep::axes(&document.take("sweep").unwrap_or(json!({})))?;
        axes.retain(|axis| self.is_swept(axis.path(), &unpruned));

        let total = sweep::size(&axes).saturating_add(earlier);
        if total > MAX_POINTS {
            let (total, limit) = (count(total), count(MAX_POINTS));
            bail!("the grid has {total} experiments, past the limit of {limit}");
        }
        Ok(axes)
    }

    /// Whether a sweep applies to a key: the command line has not set it, nor removed its table.
    fn is_swept(&self, path: &[String], document: &Value) -> bool {
        let chosen = &self.request.models;
        let omits = |model| !chosen.is_empty() && !chosen.contains(model);
        let is_omitted = matches!(path, [table, model, ..] if table == "models" && omits(model));

        let at = |depth: usize| path[..depth].iter().fold(document, |table, key| &table[key]);
        let is_removed = (1..path.len()).any(|depth| at(depth) == false);
        let is_set = self.changes.iter().any(|change| is_same_key(document, &change.path, path));
        !is_omitted && !is_removed && !is_set
    }

    /// The names in `[published]` that match no model, so that their scores would never be shown.
    fn unmatched_published<'a>(&self, study: &'a Study) -> IndexSet<&'a String> {
        let configs = || study.points.iter().map(|point| &point.settings.config);
        let is_known = |name: &String| {
            self.registry.has_kind(name) || configs().any(|config| config.models.contains_key(name))
        };

        let published = configs().flat_map(|config| config.published.keys());
        published.filter(|name| self.request.models.is_empty() && !is_known(name)).collect()
    }
}
