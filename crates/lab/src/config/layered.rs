//! A config that remembers each layer merged into it. Any key can thus be traced to where it was
//! written, which gives an error its place and a relative path its folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab_core::error::{Error, Result};
use fliplab_core::settings::parse_settings;
use serde_json::{Value, json};

use super::keys::Config;
use super::overrides::{Override, merge, prune, supersede};
use super::source::ConfigSource;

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
    /// How a message names the layer; `None` for the config's own text.
    place: Option<String>,
    on_command_line: bool,
}

impl LayeredConfig {
    pub(super) fn parse(source: Arc<ConfigSource>) -> Result<Self> {
        let value = source.parse()?;
        let text = Layer { written: Arc::new(value.clone()), ..Layer::default() };
        Ok(Self { value, origins: Origins { source, layers: vec![text] } })
    }

    pub(super) fn set(&mut self, change: &Override) {
        self.apply(change, format!("in `{}`, set on the command line", change.key()), true);
    }

    pub(super) fn sweep(&mut self, change: &Override, on_command_line: bool) {
        self.apply(change, format!("in the sweep over `{}`", change.key()), on_command_line);
    }

    fn apply(&mut self, change: &Override, place: String, on_command_line: bool) {
        let written = Arc::new(change.nested());
        supersede(&mut self.value, &written);
        merge(&mut self.value, &written);
        let layer = Layer { written, prefix: Vec::new(), place: Some(place), on_command_line };
        self.origins.layers.push(layer);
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
        match self.of(error.key_path()) {
            Layer { place: Some(place), .. } => error.at(place),
            Layer { prefix, .. } => self.source.locate(error, prefix),
        }
    }

    /// Resolves the `path` found under `keys`. It is relative to the current folder if it came from
    /// the command line, and otherwise to the config's folder.
    pub(super) fn file(&self, path: &Path, keys: &[String]) -> PathBuf {
        let ConfigSource { folder, moved, .. } = &*self.source;
        if self.of(keys).on_command_line {
            return path.to_owned();
        }
        moved.get(path).cloned().unwrap_or_else(|| folder.join(path))
    }
}
