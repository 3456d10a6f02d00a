//! The grid of a `[sweep]` table.

use fliplab_core::error::{Result, ResultExt, bail};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::overrides::Override;

/// A sweep over this key is a learning curve.
pub(crate) const CURVE_KEY: &str = "games.count";

/// One swept key.
pub(super) struct SweepAxis {
    /// As it was written, with dots.
    pub(super) key: String,
    /// The keys that lead to its list within `[sweep]`, of which any may have dots.
    pub(super) written: Vec<String>,
    pub(super) values: Vec<Override>,
}

impl SweepAxis {
    pub(super) fn path(&self) -> &[String] {
        &self.values[0].path
    }
}

/// The axes of a sweep, whose keys may be dotted or nested. If a key repeats, the last one wins.
pub(super) fn axes(sweep: &Value) -> Result<Vec<SweepAxis>> {
    let mut found = IndexMap::new();
    collect(sweep, &[], &mut found)?;
    Ok(found.into_values().collect())
}

fn collect(sweep: &Value, keys: &[String], found: &mut IndexMap<String, SweepAxis>) -> Result<()> {
    match sweep {
        Value::Array(values) if !values.is_empty() && !keys.is_empty() => {
            let key = keys.join(".");
            let changes = values.iter().map(|value| Override::new(&key, value.clone()));
            let values = changes.collect::<Result<_>>()?;
            found.insert(key.clone(), SweepAxis { key, written: keys.to_owned(), values });
        }
        Value::Object(table) => {
            for (key, value) in table {
                collect(value, &[keys, std::slice::from_ref(key)].concat(), found).key(key)?;
            }
        }
        _ => bail!("a sweep gives each of its keys a list of one or more values"),
    }
    Ok(())
}

/// The largest count of games, if the grid is a learning curve.
pub(super) fn most_games(axes: &[SweepAxis]) -> Option<usize> {
    let counts =
        axes.iter().flat_map(|axis| &axis.values).filter(|change| change.key() == CURVE_KEY);
    counts.filter_map(|change| usize::deserialize(&change.value).ok()).max()
}

/// The number of points in the grid.
pub(super) fn size(axes: &[SweepAxis]) -> usize {
    axes.iter().fold(1, |points, axis| points.saturating_mul(axis.values.len()))
}

/// Every combination of the axes' values, the last axis changing fastest.
pub(super) fn grid(axes: &[SweepAxis]) -> Vec<Vec<Override>> {
    let mut points = vec![Vec::new()];
    for axis in axes {
        let extended = |point: Vec<Override>| {
            axis.values.iter().map(move |value| [&point, std::slice::from_ref(value)].concat())
        };
        points = points.into_iter().flat_map(extended).collect();
    }
    points
}

/// One swept value, as it reads in an experiment's name.
pub(super) fn describe(change: &Override) -> String {
    fn plain(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("+"),
            other => other.to_string(),
        }
    }
    format!("{}={}", change.key(), plain(&change.value))
}
