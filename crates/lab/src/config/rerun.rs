//! Writes a study back as a config that gives the same results from any folder.

use std::sync::Arc;

use fliplab_core::disk;
use fliplab_core::error::{Error, Result};
use fliplab_core::inputs::{self, Input};
use fliplab_learn::model::BASELINE;
use serde_json::{Map, Value};

use super::input_hashes;
use super::overrides::Override;
use super::study::{Study, SweepPoint, Variant};
use super::sweep::SweepAxis;

/// Removes nulls, which TOML lacks, and empty top-level tables.
fn tidy(value: &mut Value, depth: usize) {
    match value {
        Value::Object(table) => {
            table.values_mut().for_each(|item| tidy(item, depth + 1));
            table.retain(|_, item| {
                !(item.is_null() || depth == 0 && item.as_object().is_some_and(Map::is_empty))
            });
        }
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(item, depth + 1)),
        _ => {}
    }
}

impl Study {
    /// The text of a report's `config.toml`.
    pub(crate) fn to_toml(&self) -> Result<String> {
        let variants = Vec::from_iter(self.variants.iter().map(|variant| self.written(variant)));

        // What all variants share goes to the top.
        let mut top = variants[0].as_object().cloned().unwrap_or_default();
        top.retain(|key, value| variants.iter().all(|variant| variant[key] == *value));
        if let Some(about) = &self.about {
            top.insert("about".into(), about.as_str().into());
        }

        let overrides = |(variant, written): (&Variant, Value)| {
            let keys = written.as_object()?.clone().into_iter();
            let changes = keys.filter(|(key, value)| top.get(key) != Some(value));
            Some((variant.name.clone()?, changes.collect::<Value>()))
        };
        let variants = Map::from_iter(self.variants.iter().zip(variants).filter_map(overrides));
        if !variants.is_empty() {
            top.insert("variants".into(), variants.into());
        }

        let files = self.points.iter().flat_map(|point| inputs::files(&point.settings));
        Ok(format!(
            "# Written by fliplab {}. `fliplab run` on this file repeats the run.\n{}\n{}",
            env!("CARGO_PKG_VERSION"),
            input_hashes::of(&files.collect())?,
            toml::to_string(&top).map_err(Error::new)?
        ))
    }

    fn written(&self, variant: &Variant) -> Value {
        let mut config = variant.config.clone();
        config.name = Some(self.name.clone());
        config.models.shift_remove(BASELINE);

        let values = |axis: &SweepAxis| {
            Value::from_iter(axis.values.iter().map(|change| self.swept(variant, change)))
        };
        let mut written = disk::json(&config);
        written["sweep"] =
            variant.axes.iter().map(|axis| (axis.key.clone(), values(axis))).collect();
        tidy(&mut written, 0);
        if config.ceiling.is_some() && written["ceiling"].is_null() {
            written["ceiling"] = true.into();
        }
        written
    }

    /// A swept value. If it names files it is taken from a resolved point, whose paths are
    /// absolute.
    fn swept(&self, variant: &Variant, change: &Override) -> Value {
        let has_value = |point: &&Arc<SweepPoint>| {
            point.variant == variant.name && point.sweep.contains(change)
        };
        let Some(point) = self.points.iter().find(has_value) else { return change.value.clone() };

        let mut names_files = false;
        // The callback never fails.
        let _ = inputs::each(&mut point.settings.clone(), &mut |input, keys| {
            names_files |= matches!(input, Input::File(_)) && keys.starts_with(&change.path);
            Ok(())
        });
        if !names_files {
            return change.value.clone();
        }

        let config = disk::json(&point.settings.config);
        change.path.iter().fold(&config, |table, key| &table[key]).clone()
    }
}
