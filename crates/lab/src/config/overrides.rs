//! Variants, `--set` and sweeps all change a config by one rule: tables merge, anything else
//! replaces, and `false` removes a table.

use fliplab_core::error::{Result, bail, excerpt};
use fliplab_learn::learn;
use fliplab_learn::model::ModelKind;
use serde_json::{Map, Value, json};

use super::source::from_toml;

/// The top-level keys that hold tables.
pub(super) const TABLES: [&str; 14] = [
    "ceiling",
    "games",
    "positions",
    "table",
    "features",
    "rows",
    "split",
    "models",
    "tuning",
    "play",
    "rounds",
    "published",
    "sweep",
    "variants",
];

/// Keys that hold lists, so that on the command line `a,b` can stand for `["a", "b"]`.
const LISTS: [&str; 7] =
    ["features", "files", "test_files", "opponents", "columns", "widths", "layers"];

const MAX_KEY_DEPTH: usize = 16;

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

/// Clears the way for the model keys that `change` sets: each is removed from the model's `tune`,
/// and so is any alias of it.
pub(super) fn supersede(document: &mut Value, change: &Value) {
    for (name, keys) in change["models"].as_object().into_iter().flatten() {
        let kind = kind_of(document, name);
        let is_among = |keys: &Value, old: &str| {
            let mut new = keys.as_object().into_iter().flat_map(Map::keys);
            new.any(|new| canonical_name(&kind, new) == canonical_name(&kind, old))
        };
        let is_renamed = |keys: &Value, old: &str| is_among(keys, old) && keys.get(old).is_none();

        let model = document.get_mut("models").and_then(|models| models.get_mut(name));
        let Some(Value::Object(model)) = model else { continue };
        model.retain(|old, _| !is_renamed(keys, old));
        if let Some(Value::Object(tune)) = model.get_mut("tune") {
            tune.retain(|old, _| !is_among(keys, old) && !is_renamed(&keys["tune"], old));
        }
    }
}

/// Whether two paths name the same key of the `document`, allowing for aliases.
pub(super) fn is_same_key(document: &Value, a: &[String], b: &[String]) -> bool {
    match (a, b) {
        ([table, model, key], [_, _, other]) if table == "models" && a[..2] == b[..2] => {
            let kind = kind_of(document, model);
            canonical_name(&kind, key) == canonical_name(&kind, other)
        }
        _ => a == b,
    }
}

fn kind_of(document: &Value, model: &str) -> Option<ModelKind> {
    let name = document["models"][model]["kind"].as_str().unwrap_or(model);
    learn::built_in().into_iter().find(|kind| kind.name == name)
}

fn canonical_name<'a>(kind: &Option<ModelKind>, key: &'a str) -> &'a str {
    kind.as_ref().map_or(key, |kind| kind.canonical_name(key))
}

/// Removes the tables that are set to `false`. A model or `ceiling` set to `true` gets its
/// defaults.
pub(super) fn prune(document: &mut Value) {
    let Some(top) = document.as_object_mut() else { return };
    top.retain(|key, value| *value != false || !TABLES.contains(&key.as_str()));
    for key in ["models", "features", "published", "sweep", "variants"] {
        if let Some(Value::Object(named)) = top.get_mut(key) {
            named.retain(|_, value| *value != false);
        }
    }

    top.retain(|key, value| key != "breakdown" || *value != false && *value != json!([false]));
    if let Some(ceiling @ Value::Bool(true)) = top.get_mut("ceiling") {
        *ceiling = json!({});
    }
    if let Some(Value::Object(games)) = top.get_mut("games") {
        games.retain(|key, value| key != "where" || *value != false);
    }

    if let Some(Value::Object(models)) = top.get_mut("models") {
        models.values_mut().filter(|model| **model == true).for_each(|model| *model = json!({}));
        for model in models.values_mut().filter_map(Value::as_object_mut) {
            model.retain(|key, value| key != "tune" || *value != false);
        }
    }
}

/// A dotted key and its new value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Override {
    pub(crate) path: Vec<String>,
    pub(crate) value: Value,
}

impl Override {
    pub(super) fn new(key: &str, value: Value) -> Result<Self> {
        let mut quoted = false;
        let parts = key.split(|c| {
            quoted ^= c == '"';
            c == '.' && !quoted
        });

        let path: Vec<String> =
            parts.map(|part| part.trim().trim_matches('"').to_owned()).collect();
        if path.len() > MAX_KEY_DEPTH || path.iter().any(String::is_empty) {
            bail!("`{}` is not a key such as `games.count`", excerpt(key));
        }
        Ok(Self { path, value })
    }

    /// Parses `KEY=VALUE`. A value that is not TOML is taken as a string.
    pub(super) fn parse(text: &str) -> Result<Self> {
        let (key, value) = split(text)?;
        let is_list = match key.split('.').collect::<Vec<_>>()[..] {
            [.., "models", _, "tune", _] => true,
            [.., "breakdown"] => true,
            [_, .., last] => LISTS.contains(&last),
            _ => false,
        };
        Self::new(key, if is_list { list(value)? } else { scalar(value)? })
    }

    /// Reads `KEY=A,B,C`, or a key and a TOML array, as a setting under `sweep`.
    pub(super) fn parse_sweep(text: &str) -> Result<Self> {
        let (key, values) = split(text)?;
        Ok(Self { path: vec!["sweep".into(), key.into()], value: list(values)? })
    }

    pub(crate) fn key(&self) -> String {
        self.path.join(".")
    }

    /// The document that has this key and no other.
    pub(super) fn nested(&self) -> Value {
        self.path.iter().rev().fold(self.value.clone(), |value, key| json!({ key: value }))
    }
}

fn split(text: &str) -> Result<(&str, &str)> {
    let Some((key, value)) = text.split_once('=') else {
        bail!("`{}` is not of the form KEY=VALUE", excerpt(text));
    };
    Ok((key.trim(), value.trim()))
}

fn scalar(text: &str) -> Result<Value> {
    text.parse().map_or_else(|_| Ok(text.into()), |value| from_toml(&value))
}

fn list(text: &str) -> Result<Value> {
    match (scalar(text)?, scalar(&format!("[{text}]"))?) {
        (array @ Value::Array(_), _) | (_, array @ Value::Array(_)) => Ok(array),
        _ => {
            let items = text.trim_start_matches('[').trim_end_matches(']').split(',');
            items.map(|item| scalar(item.trim())).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_merge_the_rest_replaces_and_false_removes() {
        let rows = json!({ "side": "white", "features": ["a"] });
        let mut document =
            json!({ "rows": rows, "models": { "svc": {}, "knn": { "k": 1 } }, "play": {} });
        for text in [
            "rows.features=b,c",
            "models.svc=false",
            "play=false",
            "models.knn.k=7",
            "games.full_board=false",
            "games.black=top3,epsilon=0.1",
        ] {
            merge(&mut document, &Override::parse(text).unwrap().nested());
        }

        prune(&mut document);
        let games = json!({ "full_board": false, "black": "top3,epsilon=0.1" });
        let rows = json!({ "side": "white", "features": ["b", "c"] });
        let models = json!({ "knn": { "k": 7 } });
        assert_eq!(document, json!({ "rows": rows, "models": models, "games": games }));
    }

    #[test]
    fn a_sweep_takes_words_numbers_or_lists() {
        for (text, values) in [
            ("k=1,2.5", json!([1, 2.5])),
            ("k=top2,random", json!(["top2", "random"])),
            ("k=[['a'],['b']]", json!([["a"], ["b"]])),
        ] {
            assert_eq!(Override::parse_sweep(text).unwrap().value, values);
        }
    }
}
