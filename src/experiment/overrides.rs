//! Variants, `--set` and sweeps all change a config by one rule: tables merge, anything else
//! replaces, and `false` removes a table.

use serde_json::{Map, Value, json};

use super::source::from_toml;
use crate::error::{Error, Result, ResultExt, bail, excerpt};

/// The top-level keys that hold tables.
pub(super) const TABLES: [&str; 11] =
    ["games", "table", "features", "rows", "split", "models", "play", "rounds", "published", "sweep", "variants"];

/// Keys that hold lists, so that on the command line `a,b` can stand for `["a", "b"]`.
const LISTS: [&str; 7] = ["features", "files", "test_files", "opponents", "columns", "widths", "layers"];

const DEEPEST_KEY: usize = 16;

pub(super) fn merge(base: &mut Value, change: &Value) {
    match (base, change) {
        // A player or a model of another kind shares no keys with the old one.
        (Value::Object(base), Value::Object(change))
            if base.get("kind").zip(change.get("kind")).is_none_or(|(old, new)| old == new) =>
        {
            for (key, value) in change {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, change) => *base = change.clone(),
    }
}

/// Takes out the tables that have been set to `false`.
pub(super) fn prune(document: &mut Value) {
    let Some(top) = document.as_object_mut() else { return };
    top.retain(|key, value| *value != false || !TABLES.contains(&key.as_str()));
    for key in ["models", "features", "published", "sweep", "variants"] {
        if let Some(Value::Object(named)) = top.get_mut(key) {
            named.retain(|_, value| *value != false);
        }
    }
}

/// A dotted key and its new value.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) path: Vec<String>,
    pub(super) value: Value,
}

impl Setting {
    pub(super) fn new(key: &str, value: Value) -> Result<Self> {
        let mut quoted = false;
        let parts = key.split(|c| {
            quoted ^= c == '"';
            c == '.' && !quoted
        });
        let path: Vec<String> = parts.map(|part| part.trim().trim_matches('"').to_owned()).collect();
        if path.len() > DEEPEST_KEY || path.iter().any(String::is_empty) {
            bail!("`{}` is not a key such as `games.count`", excerpt(key));
        }
        Ok(Self { path, value })
    }

    /// Reads `KEY=VALUE`. Where the value is not TOML, it is a text.
    pub(super) fn parse(text: &str) -> Result<Self> {
        let (key, value) = split(text)?;
        let is_list = LISTS.contains(&key.rsplit('.').next().unwrap_or_default()) && key.contains('.');
        Self::new(key, if is_list { list(value)? } else { scalar(value)? })
    }

    /// Reads `KEY=A,B,C`, or a key and a TOML array, as a setting under `sweep`.
    pub(super) fn parse_sweep(text: &str) -> Result<Self> {
        let (key, values) = split(text)?;
        Ok(Self { path: vec!["sweep".into(), key.into()], value: list(values)? })
    }

    pub(super) fn key(&self) -> String {
        self.path.join(".")
    }

    pub(super) fn pointer(&self) -> String {
        self.path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
    }
}

pub(super) fn apply<'a>(settings: impl IntoIterator<Item = &'a Setting>, document: &mut Value) {
    for Setting { path, value } in settings {
        merge(document, &path.iter().rev().fold(value.clone(), |value, key| json!({ key: value })));
    }
}

fn split(text: &str) -> Result<(&str, &str)> {
    let (key, value) =
        text.split_once('=').ok_or_else(|| Error::new(format!("`{}` is not of the form KEY=VALUE", excerpt(text))))?;
    Ok((key.trim(), value.trim()))
}

fn scalar(text: &str) -> Result<Value> {
    text.parse().map_or_else(|_| Ok(text.into()), |value| from_toml(&value))
}

fn list(text: &str) -> Result<Value> {
    match (scalar(text)?, scalar(&format!("[{text}]"))?) {
        (whole @ Value::Array(_), _) | (_, whole @ Value::Array(_)) => Ok(whole),
        _ => text.trim_start_matches('[').trim_end_matches(']').split(',').map(|item| scalar(item.trim())).collect(),
    }
}

/// The keys of a `[sweep]` table, each with its list of values.
pub(super) fn axes(sweep: &Value, prefix: &str, found: &mut Map<String, Value>) -> Result<()> {
    match sweep {
        Value::Array(values) if !values.is_empty() && !prefix.is_empty() => {
            found.insert(prefix.to_owned(), sweep.clone());
        }
        Value::Object(table) => {
            for (key, value) in table {
                let dotted = if prefix.is_empty() { key.clone() } else { format!("{prefix}.{key}") };
                axes(value, &dotted, found).key(key)?;
            }
        }
        _ => bail!("a sweep gives each of its keys a list of one or more values"),
    }
    Ok(())
}

/// Every combination of the axes' values, the last axis changing fastest.
pub(super) fn grid(axes: &Map<String, Value>) -> Result<Vec<Vec<Setting>>> {
    let mut points = vec![Vec::new()];
    for (key, values) in axes {
        let mut longer = Vec::new();
        for point in &points {
            for value in values.as_array().into_iter().flatten() {
                longer.push([point.clone(), vec![Setting::new(key, value.clone())?]].concat());
            }
        }
        points = longer;
    }
    Ok(points)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_merge_the_rest_replaces_and_false_removes() {
        let rows = json!({ "side": "white", "features": ["a"] });
        let mut document = json!({ "rows": rows, "models": { "svc": {}, "knn": { "k": 1 } }, "play": {} });
        for text in [
            "rows.features=b,c",
            "models.svc=false",
            "play=false",
            "models.knn.k=7",
            "games.full_board=false",
            "games.black=top3,epsilon=0.1",
        ] {
            apply([&Setting::parse(text).unwrap()], &mut document);
        }
        prune(&mut document);
        let games = json!({ "full_board": false, "black": "top3,epsilon=0.1" });
        let rows = json!({ "side": "white", "features": ["b", "c"] });
        assert_eq!(document, json!({ "rows": rows, "models": { "knn": { "k": 7 } }, "games": games }));
    }

    #[test]
    fn a_sweep_takes_words_numbers_or_lists() {
        for (text, values) in [
            ("k=1,2.5", json!([1, 2.5])),
            ("k=top2,random", json!(["top2", "random"])),
            ("k=[['a'],['b']]", json!([["a"], ["b"]])),
        ] {
            assert_eq!(Setting::parse_sweep(text).unwrap().value, values);
        }
    }
}
