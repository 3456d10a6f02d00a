//! A config's text, and the way back from a key to its line.

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::BUNDLED;
use crate::error::{Error, ErrorKind, Result, ResultExt, bail};
use crate::text;

pub(super) struct Source {
    pub(super) name: String,
    /// What its paths are relative to.
    pub(super) folder: PathBuf,
    pub(super) document: Value,
    shown: String,
    pub(super) text: String,
}

impl Source {
    /// Opens a config file, a report's folder, or a bundled experiment.
    pub(super) fn open(experiment: &str) -> Result<Self> {
        let path = Path::new(experiment);
        let files = [path.to_owned(), path.join("config.toml"), PathBuf::from(format!("{experiment}.toml"))];
        let file = files.iter().find(|file| file.exists() && !file.is_dir());
        let (name, shown, text, folder) = match (file, BUNDLED.iter().find(|(name, _)| *name == experiment)) {
            (Some(file), _) => {
                let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                (name, file.display().to_string(), text::read_small(file)?, file.parent().unwrap_or(file).to_owned())
            }
            (None, Some(&(name, text))) => {
                (name.to_owned(), format!("{name} (bundled)"), text.to_owned(), PathBuf::new())
            }
            (None, None) if path.extension().is_some() || path.components().count() > 1 => {
                bail!("there is no config file at {experiment}")
            }
            (None, None) => {
                let error = Error::unknown("experiment", experiment, BUNDLED.iter().map(|(name, _)| name));
                return Err(error.help("`fliplab list experiments` shows the bundled ones"));
            }
        };
        let mut source = Self { name, folder, document: Value::Null, shown, text };
        let table: toml::Value = toml::from_str(&source.text).map_err(|error: toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            let error =
                Error::new(format!("this is not valid TOML: {}", error.message().trim())).at(source.place(start));
            if source.text[start..].starts_with(['“', '‘']) { error.help("use straight quotes") } else { error }
        })?;
        source.document = from_toml(&table).map_err(|error| source.locate(error, None))?;
        Ok(source)
    }

    fn place(&self, offset: usize) -> String {
        let before = self.text.get(..offset).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
        format!("{}:{}:{}", self.shown, before.matches('\n').count() + 1, column + 1)
    }

    /// Points an error at the line of its key: in the variant if that has the key, else at the top.
    pub(super) fn locate(&self, error: Error, variant: Option<&str>) -> Error {
        let root = DeTable::parse(&self.text).map(|root| DeValue::Table(root.into_inner()));
        let on_key = error.kind() == ErrorKind::UnknownKey;
        let follow = |prefix: &[&str]| {
            let (mut value, mut found) = (root.as_ref().ok()?, None);
            for (depth, step) in
                (1usize..).zip(prefix.iter().copied().chain(error.key_path().iter().map(String::as_str)))
            {
                let next = match value {
                    DeValue::Table(table) => table.iter().find(|(key, _)| key.get_ref() == step).map(|(key, item)| {
                        (if on_key || item.get_ref().is_table() { key.span() } else { item.span() }, item)
                    }),
                    DeValue::Array(items) => {
                        step.parse().ok().and_then(|index: usize| items.get(index)).map(|item| (item.span(), item))
                    }
                    _ => None,
                };
                let Some((span, item)) = next else { break };
                (value, found) = (item.get_ref(), Some((depth.saturating_sub(prefix.len()), span.start)));
            }
            found
        };
        let found = [follow(&[]), variant.and_then(|name| follow(&["variants", name]))]
            .into_iter()
            .flatten()
            .max_by_key(|(depth, _)| *depth);
        error.at(found.map_or_else(|| self.shown.clone(), |(_, offset)| self.place(offset)))
    }
}

/// TOML as JSON, which has no dates and no numbers that are not finite.
pub(super) fn from_toml(value: &toml::Value) -> Result<Value> {
    Ok(match value {
        toml::Value::Float(number) if !number.is_finite() => bail!("`{number}` is not a finite number"),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| from_toml(item).key(index)).collect::<Result<_>>()?
        }
        toml::Value::Table(table) => {
            table.iter().map(|(key, item)| Ok((key.clone(), from_toml(item).key(key)?))).collect::<Result<_>>()?
        }
        plain => crate::disk::json(plain),
    })
}
