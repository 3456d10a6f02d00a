//! A player as users write it: a table, or the shorthand `KIND[:ARGUMENT][,key=value…]`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::gtp::Gtp;
use super::perfect::Perfect;
use super::search::{Heuristic, Search};
use super::{Evaluator, Picker, Player, Venue, Weighted, exploring};
use crate::disk;
use crate::error::{Context, Error, Result, bail, within};
use crate::feature::SquareWeights;
use crate::game::{Grid, Rules};

/// Each player's shorthand and description.
pub(crate) const PLAYERS: [(&str, &str); 7] = [
    ("random", "Any legal move."),
    ("top3", "Any of the 3 moves that flip most discs; any other number works too."),
    ("weights:swh", "The largest lead in square weights: `swh`, `custom`, or a file of 64 numbers."),
    ("search:4", "Alpha-beta to that depth. `eval` is a `weights` or `model` player; `exact=12` solves the end."),
    ("perfect", "Never errs, in tic-tac-toe and the stone game."),
    ("model:FILE", "A saved model."),
    ("gtp:COMMAND", "An outside engine. In a file it needs --allow-exec."),
];

const DEPTH: usize = 4;
const EXACT: usize = 12;
const TIMEOUT: f64 = 30.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlayerSpec {
    kind: Kind,
    pub(crate) epsilon: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
enum Kind {
    Random {},
    Top { n: usize },
    Weights { name: Option<Named>, file: Option<PathBuf> },
    Search { depth: Option<usize>, exact: Option<usize>, eval: Option<Box<PlayerSpec>> },
    Perfect {},
    Model { file: PathBuf },
    Gtp { command: String, timeout: Option<f64> },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Named {
    Swh,
    Custom,
}

impl PlayerSpec {
    pub(crate) const RANDOM: Self = Self { kind: Kind::Random {}, epsilon: 0.0 };

    pub(crate) fn parse(text: &str) -> Result<Self> {
        Self::read(text.into()).map_err(|message| Error::from_serde(&message))
    }

    /// Errors are in serde's wording, which [`Error::from_serde`] turns into a suggestion.
    fn read(value: Value) -> Result<Self, String> {
        let mut table = match value {
            Value::Object(table) => table,
            Value::String(text) if text.starts_with('{') => text
                .parse::<toml::Value>()
                .ok()
                .and_then(|table| disk::json(&table).as_object().cloned())
                .ok_or("this is not a TOML table")?,
            Value::String(text) => expand(text.trim())?,
            _ => return Err("a player is a text such as \"top3\", or a table with a `kind`".into()),
        };
        let epsilon = table
            .remove("epsilon")
            .map_or(Some(0.0), |value| value.as_f64())
            .ok_or("`epsilon` is a number from 0 to 1")?;
        let kind = table.get("kind").and_then(Value::as_str).ok_or("a player's table needs a `kind`")?.to_owned();
        if let Some(n) = kind.strip_prefix("top").and_then(|n| n.parse::<u64>().ok()) {
            table.extend([("kind".into(), json!("top")), ("n".into(), json!(n))]);
        } else if kind != "top" && !PLAYERS.iter().any(|(example, _)| example.split(':').next() == Some(&kind)) {
            let known = PLAYERS.map(|(example, _)| example.split(':').next().unwrap_or_default());
            return Err(format!("unknown player `{kind}`, expected {}", crate::error::quoted(&known)));
        }
        let kind = Kind::deserialize(Value::Object(table)).map_err(|error| error.to_string())?;
        let spec = Self { kind, epsilon };
        spec.check().map_err(|error| error.cause().to_owned())?;
        Ok(spec)
    }

    fn check(&self) -> Result<()> {
        within("epsilon", self.epsilon, 0.0..=1.0)?;
        match &self.kind {
            Kind::Top { n } => within("the N of topN", *n, 1..=64),
            Kind::Weights { name: Some(_), file: Some(_) } => bail!("weights have a `name` or a `file`, not both"),
            Kind::Weights { file: Some(file), .. } | Kind::Model { file } if file.as_os_str().is_empty() => {
                bail!("the player's file has no name")
            }
            Kind::Search { depth, exact, eval } => {
                if eval.as_ref().is_some_and(|eval| !matches!(eval.kind, Kind::Weights { .. } | Kind::Model { .. })) {
                    bail!("`eval` must be a `weights` or a `model` player");
                }
                within("depth", depth.unwrap_or(DEPTH), 1..=12)?;
                within("exact", exact.unwrap_or(EXACT), 0..=22)
            }
            Kind::Gtp { timeout, .. } => within("timeout", timeout.unwrap_or(TIMEOUT), 0.01..=86_400.0),
            _ => Ok(()),
        }
    }

    pub(crate) fn build(&self, venue: Venue) -> Result<Arc<dyn Player>> {
        let rules = venue.rules;
        let player: Arc<dyn Player> = match &self.kind {
            Kind::Random {} => Arc::new(Picker::Random),
            Kind::Model { file } => venue.models.player(file, venue)?,
            Kind::Perfect {} if rules == Rules::Othello => bail!("Othello is too large for `perfect`; try `search:6`"),
            Kind::Perfect {} => Arc::new(Perfect::new(rules)),
            _ if rules != Rules::Othello => bail!("`{self}` plays Othello, not {rules}"),
            Kind::Top { n } => Arc::new(Picker::Top(*n)),
            Kind::Weights { name, file } => Arc::new(weighted(*name, file.as_deref())?),
            Kind::Search { depth, exact, eval } => {
                let evaluator: Arc<dyn Evaluator> = match eval.as_ref().map(|eval| &eval.kind) {
                    Some(Kind::Weights { name, file }) => Arc::new(weighted(*name, file.as_deref()).key("eval")?),
                    Some(Kind::Model { file }) => venue.models.evaluator(file, venue).key("eval")?,
                    _ => Arc::new(Heuristic::default()),
                };
                Arc::new(Search { depth: depth.unwrap_or(DEPTH), exact: exact.unwrap_or(EXACT), evaluator })
            }
            Kind::Gtp { command, .. } if !venue.allow_exec => {
                return Err(Error::new(format!("this would run the program `{command}`"))
                    .help("if you trust it, pass --allow-exec"));
            }
            Kind::Gtp { command, timeout } => Arc::new(Gtp::new(command, timeout.unwrap_or(TIMEOUT))),
        };
        Ok(exploring(player, self.epsilon))
    }

    pub(crate) fn picker(&self) -> Option<Picker> {
        match self.kind {
            Kind::Random {} if self.epsilon == 0.0 => Some(Picker::Random),
            Kind::Top { n } if self.epsilon == 0.0 => Some(Picker::Top(n)),
            _ => None,
        }
    }

    /// Whether it brings enough chance of its own to make every game different.
    pub(crate) fn varies(&self) -> bool {
        self.epsilon > 0.0 || matches!(self.kind, Kind::Random {} | Kind::Top { n: 2.. })
    }

    /// Whether it is an outside engine, whose games no seed can repeat.
    pub(crate) fn is_engine(&self) -> bool {
        matches!(self.kind, Kind::Gtp { .. })
    }

    pub(crate) fn model_file(&self) -> Option<&Path> {
        if let Kind::Model { file } = &self.kind { Some(file) } else { None }
    }

    fn table(&self) -> Map<String, Value> {
        let mut table = disk::json(&self.kind).as_object().cloned().unwrap_or_default();
        table.retain(|_, value| !value.is_null());
        if self.epsilon > 0.0 {
            table.insert("epsilon".into(), self.epsilon.into());
        }
        table
    }
}

fn weighted(name: Option<Named>, file: Option<&Path>) -> Result<Weighted> {
    Ok(Weighted(match (file, name) {
        (Some(file), _) => SquareWeights::read(Grid::OTHELLO, file)?,
        (_, Some(Named::Custom)) => SquareWeights::by_class(Grid::OTHELLO, &SquareWeights::CUSTOM),
        _ => SquareWeights::by_class(Grid::OTHELLO, &SquareWeights::SWH),
    }))
}

/// The table that a shorthand stands for.
fn expand(text: &str) -> Result<Map<String, Value>, String> {
    if let Some(command) = text.strip_prefix("gtp:") {
        return Ok(Map::from_iter([("kind".into(), json!("gtp")), ("command".into(), json!(command))]));
    }
    let typed = |text: &str| text.parse::<serde_json::Number>().map_or_else(|_| json!(text), Value::Number);
    let mut parts = text.split(',').map(str::trim);
    let head = parts.next().unwrap_or_default();
    let (kind, argument) = head.split_once(':').map_or((head, None), |(kind, argument)| (kind, Some(argument)));
    let mut table = Map::from_iter([("kind".into(), json!(kind))]);
    match (kind, argument) {
        (_, None) => None,
        ("weights", Some(name @ ("swh" | "SWH" | "custom"))) => table.insert("name".into(), json!(name.to_lowercase())),
        ("search", Some(depth)) => table.insert("depth".into(), typed(depth)),
        ("top", Some(n)) => table.insert("n".into(), typed(n)),
        _ if matches!(kind, "random" | "perfect") || kind.starts_with("top") => {
            return Err(format!("`{kind}` takes no argument"));
        }
        (_, Some(file)) => table.insert("file".into(), json!(file)),
    };
    for part in parts {
        let (key, value) = part.split_once('=').ok_or(format!("`{part}` is not of the form key=value"))?;
        table.insert(key.trim().into(), typed(value.trim()));
    }
    Ok(table)
}

/// The shorthand, in which a file goes by its name alone.
impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Random {} => write!(f, "random"),
            Kind::Top { n } => write!(f, "top{n}"),
            Kind::Weights { file: Some(file), .. } => write!(f, "weights:{}", disk::name_of(file)),
            Kind::Weights { name: Some(Named::Custom), .. } => write!(f, "weights:custom"),
            Kind::Weights { .. } => write!(f, "weights:swh"),
            Kind::Search { depth, exact, eval } => {
                write!(f, "search:{}", depth.unwrap_or(DEPTH))?;
                if let Some(exact) = exact {
                    write!(f, ",exact={exact}")?;
                }
                if let Some(eval) = eval { write!(f, ",eval={eval}") } else { Ok(()) }
            }
            Kind::Perfect {} => write!(f, "perfect"),
            Kind::Model { file } => write!(f, "model:{}", disk::name_of(file)),
            Kind::Gtp { command, .. } => write!(f, "gtp:{command}"),
        }?;
        if self.epsilon > 0.0 { write!(f, ",epsilon={}", self.epsilon) } else { Ok(()) }
    }
}

/// As shorthand where that says it all; else as a table, in which any file can be found by its key.
impl Serialize for PlayerSpec {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.kind {
            Kind::Weights { file: Some(_), .. }
            | Kind::Search { eval: Some(_), .. }
            | Kind::Model { .. }
            | Kind::Gtp { .. } => self.table().serialize(serializer),
            _ => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for PlayerSpec {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl schemars::JsonSchema for PlayerSpec {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Player".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["string", "object"], "examples": PLAYERS.map(|(example, _)| example) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shorthand_and_table_are_the_same_player_and_survive_saving() {
        for (short, table) in [
            ("top3,epsilon=0.1", "{ kind = 'top', n = 3, epsilon = 0.1 }"),
            (
                "search:4, eval=model:a/b.json",
                "{ kind = 'search', depth = 4, eval = { kind = 'model', file = 'a/b.json' } }",
            ),
            ("weights:w.wpc", "{ kind = 'weights', file = 'w.wpc' }"),
            ("gtp:engine -x a,b=c", "{ kind = 'gtp', command = 'engine -x a,b=c' }"),
        ] {
            let spec = PlayerSpec::parse(short).unwrap();
            assert_eq!(spec, PlayerSpec::parse(table).unwrap());
            assert_eq!(spec, PlayerSpec::deserialize(disk::json(&spec)).unwrap());
        }
    }
}
