//! A config's text, and the way back from a key to its line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, ErrorKind, Result, ResultExt, bail};
use fliplab_core::text::{self, MAX_SMALL_FILE_BYTES};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::registry::Registry;
use super::syntax::SyntaxError;

/// What `fliplab new` writes.
pub const STARTER: &str = include_str!("starter.toml");

#[derive(Default)]
pub(super) struct ConfigSource {
    pub(super) name: String,
    /// The folder that its paths are relative to.
    pub(super) folder: PathBuf,
    /// How it is named in a message.
    pub(super) display_name: String,
    /// Whether a program wrote the text, so that errors name keys rather than lines.
    pub(super) is_generated: bool,
    pub(super) text: String,
    /// For a report's config, the current path of each input, by its recorded path.
    pub(super) moved: BTreeMap<PathBuf, PathBuf>,
}

impl ConfigSource {
    /// Opens a config file, a report's folder, or a bundled experiment.
    pub(super) fn open(experiment: &str, registry: &Registry) -> Result<Self> {
        let path = Path::new(experiment);
        let files =
            [path.to_owned(), path.join("config.toml"), format!("{experiment}.toml").into()];
        if let Some(file) = files.iter().find(|file| file.exists() && !file.is_dir()) {
            return Ok(Self {
                name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                folder: file.parent().unwrap_or(file).to_owned(),
                display_name: file.display().to_string(),
                text: text::read_small(file)?,
                ..Self::default()
            });
        }

        if path.extension().is_some() || path.components().count() > 1 {
            let cause = format!("there is no config file at {experiment}");
            return Err(Error::of(ErrorKind::NotFound, cause));
        }
        let source = Self::of_text(experiment, registry.experiment(experiment)?)?;
        Ok(Self { display_name: format!("{experiment} (bundled)"), ..source })
    }

    /// A config that is in no file. Its paths are relative to the current folder.
    pub(super) fn of_text(name: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_SMALL_FILE_BYTES {
            return Err(Error::new("the config is larger than the limit of 1 MiB").at(name));
        }
        let (name, text) = (name.to_owned(), text.to_owned());
        Ok(Self { display_name: name.clone(), name, text, ..Self::default() })
    }

    pub(super) fn parse(&self) -> Result<Value> {
        let table = toml::from_str(&self.text).map_err(|error: toml::de::Error| {
            let SyntaxError { offset, error } = SyntaxError::new(&self.text, &error);
            self.point_at(error.context("this is not valid TOML"), offset)
        })?;
        from_toml(&table).map_err(|error| self.locate(error, &[]))
    }

    fn point_at(&self, error: Error, offset: usize) -> Error {
        let before = self.text.get(..offset).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
        error.at_line(&self.display_name, before.matches('\n').count() + 1, column + 1)
    }

    /// Points an error at the deepest part of its key that the text has, in the table at `prefix`.
    pub(super) fn locate(&self, error: Error, prefix: &[String]) -> Error {
        let keys = prefix.iter().chain(error.key_path());
        if self.is_generated && keys.clone().next().is_some() {
            let key = Vec::from_iter(keys.map(String::as_str)).join(".");
            return error.at(format!("in `{key}`"));
        }

        match self.offset(keys, error.kind() == ErrorKind::UnknownKey) {
            Some(offset) => self.point_at(error, offset),
            None => error.at(&self.display_name),
        }
    }

    /// The offset of a key's value, or of the key itself if it is `at_fault` or opens a table.
    fn offset<'a>(&self, keys: impl Iterator<Item = &'a String>, at_fault: bool) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let (mut value, mut offset) = (&root, None);

        for step in keys {
            let found = match value {
                DeValue::Table(table) => table.get_key_value(step.as_str()).map(|(key, item)| {
                    let is_key = at_fault || item.get_ref().is_table();
                    (if is_key { key.span() } else { item.span() }, item)
                }),
                DeValue::Array(items) => {
                    let item = step.parse().ok().and_then(|index: usize| items.get(index));
                    item.map(|item| (item.span(), item))
                }
                _ => None,
            };
            let Some((span, item)) = found else { break };
            (value, offset) = (item.get_ref(), Some(span.start));
        }
        offset
    }
}

/// Converts TOML to JSON, which has no dates, infinities or NaN.
pub(super) fn from_toml(value: &toml::Value) -> Result<Value> {
    Ok(match value {
        toml::Value::Float(number) if !number.is_finite() => {
            bail!("`{number}` is not a finite number")
        }
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => {
            let convert = |(index, item)| from_toml(item).key(index);
            items.iter().enumerate().map(convert).collect::<Result<_>>()?
        }
        toml::Value::Table(table) => {
            let convert = |(key, item): (&String, _)| Ok((key.clone(), from_toml(item).key(key)?));
            table.iter().map(convert).collect::<Result<_>>()?
        }
        plain => fliplab_core::disk::json(plain),
    })
}
