//! Normalises the ways of writing a player to one form: its kind, and a table of the other fields.

use serde_json::{Map, Value};

use crate::disk;
use crate::error::{Result, bail};

type PlayerFields = Map<String, Value>;

/// `written` is a table, a string with an inline TOML table, or a shorthand.
pub(super) fn expand(written: Value) -> Result<(String, PlayerFields)> {
    let mut fields = match written {
        Value::Object(table) => table,
        Value::String(text) if text.starts_with('{') => inline_table(&text)?,
        Value::String(text) => shorthand(text.trim())?,
        _ => bail!("a player is a text such as \"top3\", or a table with a `kind`"),
    };
    let Some(Value::String(kind)) = fields.shift_remove("kind") else {
        bail!("a player's table needs a `kind`")
    };

    if let Some(n) = top_n(&kind) {
        fields.insert("n".into(), n.into());
        return Ok(("top".into(), fields));
    }
    Ok((kind, fields))
}

fn top_n(kind: &str) -> Option<u64> {
    kind.strip_prefix("top")?.parse().ok()
}

fn inline_table(text: &str) -> Result<PlayerFields> {
    match text.parse::<toml::Value>().map(|table| disk::json(&table)) {
        Ok(Value::Object(table)) => Ok(table),
        _ => bail!("this is not a TOML table"),
    }
}

fn shorthand(text: &str) -> Result<PlayerFields> {
    if let Some(command) = text.strip_prefix("gtp:") {
        return Ok(Map::from_iter([field("kind", "gtp"), field("command", command)]));
    }
    if let Some(rest) = text.strip_prefix("nboard:") {
        return Ok(nboard(rest));
    }

    let mut parts = text.split(',').map(str::trim);
    let head = parts.next().unwrap_or_default();
    let mut fields = match head.split_once(':') {
        Some((kind, text)) => Map::from_iter([field("kind", kind), argument(kind, text)?]),
        None => Map::from_iter([field("kind", head)]),
    };

    for part in parts {
        let Some((key, value)) = part.split_once('=') else {
            bail!("`{part}` is not of the form key=value")
        };
        fields.insert(key.trim().into(), number_or_text(value.trim()));
    }
    Ok(fields)
}

/// The field that the `text` after a kind's colon stands for.
fn argument(kind: &str, text: &str) -> Result<(String, Value)> {
    Ok(match (kind, text) {
        ("weights", "swh" | "SWH" | "custom") => field("name", text.to_lowercase()),
        ("search" | "engine", _) => field("depth", number_or_text(text)),
        ("mcts", _) => field("simulations", number_or_text(text)),
        ("top", _) => field("n", number_or_text(text)),
        _ if matches!(kind, "random" | "perfect") || top_n(kind).is_some() => {
            bail!("`{kind}` takes no argument")
        }
        _ => field("file", text),
    })
}

/// A command may contain commas, so only known keys are split off its end.
fn nboard(mut command: &str) -> PlayerFields {
    let mut fields = Map::from_iter([field("kind", "nboard")]);
    while let Some((rest, last)) = command.rsplit_once(',')
        && let Some((key, value)) = last.trim().split_once('=')
        && ["depth", "dir", "timeout", "epsilon"].contains(&key)
    {
        fields.insert(key.into(), if key == "dir" { value.into() } else { number_or_text(value) });
        command = rest;
    }
    fields.insert("command".into(), command.into());
    fields
}

fn field(key: &str, value: impl Into<Value>) -> (String, Value) {
    (key.to_owned(), value.into())
}

fn number_or_text(text: &str) -> Value {
    text.parse().map_or_else(|_| text.into(), Value::Number)
}
