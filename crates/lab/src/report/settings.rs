//! The settings in which runs differ.

use fliplab_core::disk;
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::views::plain;
use crate::experiment::{ExperimentInfo, Results};

/// Each key whose values differ, with its value in each run.
pub(crate) type SettingDifferences = IndexMap<String, Vec<Value>>;

/// Settings by their dotted keys.
pub(super) type FlatSettings = IndexMap<String, Value, foldhash::fast::FixedState>;

fn flatten(value: Value, key: String, into: &mut FlatSettings) {
    match value {
        Value::Object(table) => {
            for (name, item) in table {
                flatten(item, if key.is_empty() { name } else { [&*key, &name].join(".") }, into);
            }
        }
        Value::Null => {}
        _ => _ = into.insert(key, value),
    }
}

/// Those of an experiment's settings that can shape a result.
pub(super) fn flat_settings(ExperimentInfo { settings, .. }: &ExperimentInfo) -> FlatSettings {
    const WORDING: [&str; 5] = ["name", "about", "fetch", "headline", "published"];

    let mut flat = FlatSettings::default();
    flatten(disk::json(settings), String::new(), &mut flat);
    flat.retain(|key, _| !WORDING.contains(&key.split('.').next().unwrap_or_default()));
    flat.extend(settings.ceiling.map(|_| ("ceiling".into(), true.into())));
    flat
}

/// The settings of one run that can shape a result, variant by variant.
struct VariantSettings<'a>(IndexMap<&'a str, FlatSettings>);

impl<'a> VariantSettings<'a> {
    fn of(run: &'a Results) -> Self {
        let settings = |points: &'a [ExperimentInfo]| {
            let mut flat = flat_settings(&points[0]);
            for key in points[0].sweep.keys() {
                let values: IndexSet<&Value> =
                    points.iter().filter_map(|point| point.sweep.get(key)).collect();
                flat.insert(key.clone(), values.into_iter().cloned().collect());
            }
            (points[0].variant.as_deref().unwrap_or(&run.name), flat)
        };
        Self(run.experiments.chunk_by(|a, b| a.variant == b.variant).map(settings).collect())
    }

    fn value(&self, variant: &str, key: &str) -> Option<&Value> {
        Some(self.0.get(variant)?.get(key).unwrap_or(&Value::Null))
    }

    /// The value of `key`, if all variants agree on it.
    fn common(&self, key: &str) -> Option<&Value> {
        let mut values = self.0.keys().filter_map(|variant| self.value(variant, key));
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    }
}

/// Splits `models.MODEL.SETTING in VARIANT` into the model, the setting and any ` in VARIANT`.
fn model_key(key: &str) -> Option<(&str, &str, &str)> {
    let (path, variant) = key.split_at(key.find(" in ").unwrap_or(key.len()));
    let (model, setting) = path.strip_prefix("models.")?.split_once('.')?;
    Some((model, setting, variant))
}

/// If `key` is a model's kind: the model's name, with any ` in VARIANT`.
pub(super) fn model_of_kind(key: &str) -> Option<String> {
    let (model, setting, variant) = model_key(key)?;
    (setting == "kind").then(|| format!("{model}{variant}"))
}

/// Whether `key` differs only because some runs lack its model. `values` gives a key's value in
/// each run.
pub(super) fn differs_by_absence(key: &str, values: impl Fn(&str) -> Vec<Value>) -> bool {
    let Some((model, _, variant)) = model_key(key) else { return false };
    let kinds = values(&format!("models.{model}.kind{variant}"));
    let with_model = values(key).into_iter().zip(kinds).filter(|(_, kind)| !kind.is_null());
    IndexSet::<_>::from_iter(with_model.map(|(value, _)| value)).len() == 1
}

/// The differences to show to a reader, for whom its `kind` stands for a model that some runs lack.
pub(super) fn worth_showing(
    differences: &SettingDifferences,
) -> impl Iterator<Item = (&String, &Vec<Value>)> {
    let values = |key: &str| differences.get(key).cloned().unwrap_or_default();
    let is_shown = move |key| model_of_kind(key).is_some() || !differs_by_absence(key, values);
    differences.iter().filter(move |(key, _)| is_shown(key))
}

/// A value of [`differing_settings`], in words.
pub(super) fn setting_text(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::Array(items) if items.is_empty() => "-".into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(plain)).join(", "),
        _ => plain(value),
    }
}

/// The items that came and went between two lists, if that says it more briefly than the lists do.
pub(super) fn list_changes(then: &Value, now: &Value) -> Option<String> {
    let (then, now) = then.as_array().zip(now.as_array())?;
    let added = now.iter().filter(|item| !then.contains(item));
    let removed = then.iter().filter(|item| !now.contains(item));

    let mut steps = Vec::from_iter(added.map(|item| format!("+{}", setting_text(item))));
    steps.extend(removed.map(|item| format!("−{}", setting_text(item))));
    (1..now.len().max(then.len())).contains(&steps.len()).then(|| steps.join(" "))
}

/// A key whose difference depends on the variant is listed as `KEY in VARIANT`, and the names of
/// the variants as `variants`.
pub(crate) fn differing_settings<'a>(
    runs: impl IntoIterator<Item = &'a Results>,
) -> SettingDifferences {
    let variants = |run: &&Results| {
        let names = run.experiments.iter().filter_map(|experiment| experiment.variant.as_deref());
        Value::from_iter(IndexSet::<_>::from_iter(names))
    };
    let runs = Vec::from_iter(runs);
    let variants = Vec::from_iter(runs.iter().map(variants));

    let mut differing = differing_keys(runs);
    if variants.iter().any(|own| *own != variants[0]) {
        differing.insert("variants".into(), variants);
    }
    differing
}

fn differing_keys(runs: Vec<&Results>) -> SettingDifferences {
    let runs = Vec::from_iter(runs.into_iter().map(VariantSettings::of));
    let all = || runs.iter().flat_map(|run| &run.0);
    let mut keys: IndexSet<&String> = all().flat_map(|(_, flat)| flat.keys()).collect();
    // A shortcut for a run and its rerun, in which most keys are equal.
    if let [before, after] = &runs[..]
        && before.0.keys().eq(after.0.keys())
    {
        let pairs = || before.0.values().zip(after.0.values());
        keys.retain(|&key| pairs().any(|(then, now)| then.get(key) != now.get(key)));
    }

    let mut lines = IndexMap::new();
    for key in keys {
        let compared = compare(&runs, key);
        let mut differing = compared.clone();
        differing.retain(|_, values| {
            let known: IndexSet<&Value> = values.iter().flatten().copied().collect();
            known.len() > 1 || values.iter().flatten().count() == 1
        });

        let shown = |values: &Vec<Option<&Value>>| {
            values.iter().map(|value| value.cloned().unwrap_or_default()).collect()
        };
        match differing.first() {
            Some((_, first)) if compared.values().all(|values| values == first) => {
                lines.insert(key.clone(), shown(first));
            }
            _ => lines.extend(
                differing.iter().map(|(name, values)| (format!("{key} in {name}"), shown(values))),
            ),
        }
    }
    lines
}

/// The values of one key in each run, by variant. A run that shares no variant with another is
/// compared with all of their variants, using the value on which its own variants agree.
fn compare<'a>(
    runs: &'a [VariantSettings],
    key: &str,
) -> IndexMap<&'a str, Vec<Option<&'a Value>>> {
    let is_shared = |name: &str| runs.iter().filter(|run| run.0.contains_key(name)).count() > 1;
    let is_unmatched = |run: &VariantSettings| !run.0.keys().any(|name| is_shared(name));
    let any_unmatched = runs.iter().any(is_unmatched);
    let all_agree = runs.iter().all(|run| run.common(key).is_some());

    let mut compared = IndexMap::new();
    for run in runs {
        // An unmatched run's common value already appears beside the other runs' variants.
        let is_shown = is_unmatched(run) && run.common(key).is_some() && !all_agree;
        for &name in run.0.keys().filter(|name| is_shared(name) || any_unmatched && !is_shown) {
            let value = |run: &'a VariantSettings| {
                run.value(name, key).or_else(|| run.common(key).filter(|_| any_unmatched))
            };
            compared.insert(name, runs.iter().map(value).collect());
        }
    }
    compared
}
