//! A config that remembers each layer merged into it. Any key can thus be traced to where it was
//! written, which gives an error its place and a relative path its folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::settings::parse_settings;
use serde_json::{Value, json};

use super::keys::Config;
use super::overrides::{Override, merge, prune, supersede};
use super::source::ConfigSource;
use super::sweep::SweepAxis;

#[derive(Clone)]
pub(super) struct LayeredConfig {
    pub(super) value: Value,
    pub(super) origins: Origins,
}

/// The layers of a document, the earliest first.
#[derive(Clone)]
pub(super) struct Origins {
    source: Arc<ConfigSource>,
    layers: Vec<Layer>,
}

#[derive(Clone, Default)]
struct Layer {
    written: Arc<Value>,
    /// The table within `written` that was merged: a variant's, or the whole.
    prefix: Vec<String>,
    place: Place,
}

/// Where a layer was written.
#[derive(Clone, Default)]
enum Place {
    #[default]
    Text,
    /// In a list of the text's `[sweep]`, which sets a key of so many parts.
    Sweep { list: Vec<String>, index: usize, depth: usize },
    /// With the words by which a message names it.
    CommandLine(String),
}

impl LayeredConfig {
    pub(super) fn parse(source: Arc<ConfigSource>) -> Result<Self> {
        let value = source.parse()?;
        let text = Layer { written: Arc::new(value.clone()), ..Layer::default() };
        Ok(Self { value, origins: Origins { source, layers: vec![text] } })
    }

    pub(super) fn set(&mut self, change: &Override) {
        let words = format!("in `{}`, set on the command line", change.key());
        self.apply(change, Place::CommandLine(words));
    }

    /// Applies one value of a sweep's `axis`.
    pub(super) fn sweep(&mut self, axis: &SweepAxis, change: &Override, on_command_line: bool) {
        let place = if on_command_line {
            Place::CommandLine(format!("in the sweep over `{}`", change.key()))
        } else {
            let list = [&["sweep".to_owned()], &axis.written[..]].concat();
            let index = axis.values.iter().position(|value| value == change).unwrap_or_default();
            Place::Sweep { list, index, depth: change.path.len() }
        };
        self.apply(change, place);
    }

    fn apply(&mut self, change: &Override, place: Place) {
        let written = Arc::new(change.nested());
        supersede(&mut self.value, &written);
        merge(&mut self.value, &written);
        self.origins.layers.push(Layer { written, prefix: Vec::new(), place });
    }

    /// This document with the `changes` of a variant, to which any layer may have contributed.
    pub(super) fn with_variant(&self, name: &str, changes: &Value) -> Self {
        let mut document = self.clone();
        supersede(&mut document.value, changes);
        merge(&mut document.value, changes);

        let prefix = vec!["variants".to_owned(), name.to_owned()];
        let in_variant = |layer: &Layer| Layer { prefix: prefix.clone(), ..layer.clone() };
        document.origins.layers.extend(self.origins.layers.iter().map(in_variant));
        document
    }

    /// Parses the merged keys, without resolving them.
    pub(super) fn config(&self) -> Result<Config> {
        let mut value = self.value.clone();
        prune(&mut value);

        // The flag --skip-invalid sets `games.skip_invalid`, and means the positions too.
        if value["positions"].is_object() && value["games"] == json!({ "skip_invalid": true }) {
            value["positions"]["skip_invalid"] = true.into();
            value["games"] = Value::Null;
        }
        parse_settings(&value)
    }

    /// Removes a top-level table and returns it.
    pub(super) fn take(&mut self, key: &str) -> Option<Value> {
        self.value.as_object_mut()?.shift_remove(key)
    }
}

impl Layer {
    /// How much of the path `keys` the layer sets. A value other than a table sets all below it.
    fn matched_depth(&self, keys: &[String]) -> Option<usize> {
        let mut value = self.prefix.iter().try_fold(&*self.written, |table, key| table.get(key))?;
        for (depth, key) in keys.iter().enumerate() {
            let Value::Object(table) = value else { break };
            let Some(inner) = table.get(key) else { return Some(depth) };
            value = inner;
        }
        Some(keys.len())
    }
}

impl Origins {
    /// The last of the layers that match the most of `keys`, or else the config's text.
    fn of(&self, keys: &[String]) -> &Layer {
        let matching = self.layers.iter().filter(|layer| layer.matched_depth(keys) > Some(0));
        matching.max_by_key(|layer| layer.matched_depth(keys)).unwrap_or(&self.layers[0])
    }

    /// Points an error at where its key was written.
    pub(super) fn locate(&self, error: Error) -> Error {
        let Layer { place, prefix, .. } = self.of(error.key_path());
        match place {
            Place::Text => self.source.locate(error, prefix),
            Place::CommandLine(words) => error.at(words),
            Place::Sweep { list, index, depth } => {
                // An error that is about the swept key, and not its value, points at the key.
                let mut keys = list.clone();
                let within = error.key_path().get(*depth..);
                if let Some(within) = within.filter(|_| error.kind() != ErrorKind::UnknownKey) {
                    keys.extend([&[index.to_string()], within].concat());
                }
                let prefix = &self.of(&keys).prefix;
                self.source.locate(error.with_key_path(keys.iter().map(String::as_str)), prefix)
            }
        }
    }

    /// Resolves the `path` found under `keys`. It is relative to the current folder if it came from
    /// the command line, and otherwise to the config's folder.
    pub(super) fn file(&self, path: &Path, keys: &[String]) -> PathBuf {
        let ConfigSource { folder, moved, .. } = &*self.source;
        if let Place::CommandLine(_) = self.of(keys).place {
            return path.to_owned();
        }
        moved.get(path).cloned().unwrap_or_else(|| folder.join(path))
    }
}
