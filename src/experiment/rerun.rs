//! Writes a plan back as a config that gives the same results from any folder.

use std::path::Path;

use serde_json::{Map, Value};

use super::plan::Plan;
use super::setup::Experiment;
use crate::disk;
use crate::error::{Error, Result};
use crate::learn::BASELINE;
use crate::text::printable;

/// How the comment on each input file begins. The hash and the path follow.
const INPUT_NOTE: &str = "# input, with its BLAKE3 hash: ";

/// The files that a report's config notes, and that are no longer what they were.
pub(super) fn changed_inputs(config: &str) -> impl Iterator<Item = &str> {
    let notes = config.lines().filter_map(|line| line.strip_prefix(INPUT_NOTE)?.split_once(' '));
    notes.filter(|(hash, path)| disk::digest_file(Path::new(path)).is_ok_and(|now| now != *hash)).map(|(_, path)| path)
}

/// Adds a variant's sweep to its resolved settings. A value that names files is taken from the
/// experiment that has it, where the paths are absolute.
pub(super) fn with_sweep(mut settings: Value, mut axes: Map<String, Value>, experiments: &[Experiment]) -> Value {
    for (axis, values) in axes.values_mut().enumerate() {
        for value in values.as_array_mut().into_iter().flatten() {
            let Some(experiment) = experiments.iter().find(|experiment| experiment.point[axis].value == *value) else {
                continue;
            };
            let setting = &experiment.point[axis];
            let resolved = experiment.settings().pointer(&setting.pointer()).cloned().unwrap_or_default();
            let key = setting.path.last().cloned().unwrap_or_default();
            if !crate::paths::paths(&Map::from_iter([(key, resolved.clone())])).is_empty() {
                *value = resolved;
            }
        }
    }
    settings["sweep"] = axes.into();
    settings
}

/// Leaves out what TOML cannot say and what goes without saying.
fn tidy(value: &mut Value, depth: usize) {
    match value {
        Value::Object(table) => {
            table.values_mut().for_each(|item| tidy(item, depth + 1));
            table.retain(|_, item| !(item.is_null() || depth == 0 && item.as_object().is_some_and(Map::is_empty)));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(item, depth + 1)),
        _ => {}
    }
}

impl Plan {
    pub(super) fn config(&self) -> Result<String> {
        let mut variants = self.variants.clone();
        for (_, settings) in &mut variants {
            if let Value::Object(models) = &mut settings["models"] {
                models.shift_remove(BASELINE);
            }
            settings["name"] = self.name.as_str().into();
            tidy(settings, 0);
        }
        let mut top = variants[0].1.as_object().cloned().unwrap_or_default();
        top.retain(|key, value| variants.iter().all(|(_, settings)| settings[key] == *value));
        if let Some(about) = &self.about {
            top.insert("about".into(), about.as_str().into());
        }
        let own = |(name, settings): (Option<String>, Value)| {
            let changes = settings.as_object()?.clone().into_iter().filter(|(key, value)| top.get(key) != Some(value));
            Some((name?, changes.collect::<Value>()))
        };
        let variants: Map<String, Value> = variants.into_iter().filter_map(own).collect();
        if !variants.is_empty() {
            top.insert("variants".into(), variants.into());
        }
        let mut files = std::collections::BTreeMap::new();
        for experiment in self.experiments.iter().filter(|experiment| experiment.seed == experiment.config.seed) {
            files.extend(crate::paths::hashes(&experiment.config)?);
        }
        let notes: String =
            files.iter().map(|(path, hash)| format!("{INPUT_NOTE}{hash} {}\n", printable(path))).collect();
        Ok(format!(
            "# Written by fliplab {}, with every default filled in.\n{notes}\n{}",
            env!("CARGO_PKG_VERSION"),
            toml::to_string(&top).map_err(Error::new)?
        ))
    }
}
