//! A player as users write it: a table, or the shorthand `KIND[:ARGUMENT][,key=value…]`.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use self::PlayerKind::*;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::mcts::MAX_SIMULATIONS;
use super::shorthand;
use crate::disk;
use crate::error::{Result, bail, check_range};
use crate::inputs::{Input, InputFile, Inputs, Visitor};
use crate::kernel::SimplePlayer;
use crate::settings::{SettingDeserializer, parse_settings};

/// Each player's shorthand and description.
pub const PLAYERS: [(&str, &str); 10] = [
    ("random", "Any legal move."),
    ("top3", "Any of the 3 moves that flip most discs; any other number works too."),
    (
        "weights:swh",
        "The largest lead in square weights: `swh`, `custom`, or a file of 64 numbers.",
    ),
    (
        "search:4",
        "Alpha-beta to that depth. `eval` is a `weights` or `model` player; `exact=12` solves the \
         end.",
    ),
    (
        "engine:6",
        "The strongest: a quick search on self-taught patterns, with values in discs. `eval` and \
         `exact` are as for `search`.",
    ),
    (
        "mcts:1000",
        "Tree search with so many simulations: on random playouts, or on the models `eval` and \
         `prior`.",
    ),
    ("perfect", "Never errs, in tic-tac-toe and the stone game."),
    ("model:FILE", "A saved model."),
    ("gtp:COMMAND", "An outside engine that speaks GTP."),
    (
        "nboard:COMMAND",
        "One that speaks NBoard, and gives values too. It takes `depth`, and a `dir` to start in.",
    ),
];

pub(super) const DEFAULT_DEPTH: usize = 4;
pub(super) const DEFAULT_EXACT: usize = 12;
pub(super) const DEFAULT_SIMULATIONS: usize = 1000;
pub(super) const DEFAULT_TIMEOUT: f64 = 30.0;

#[derive(Clone, Debug, PartialEq)]
pub struct PlayerSpec {
    pub(super) kind: PlayerKind,
    pub epsilon: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum PlayerKind {
    Random {},
    Top {
        n: usize,
    },
    Weights {
        name: Option<NamedWeights>,
        file: Option<InputFile>,
    },
    Search {
        depth: Option<usize>,
        exact: Option<usize>,
        eval: Option<Box<PlayerSpec>>,
    },
    Engine {
        depth: Option<usize>,
        exact: Option<usize>,
        eval: Option<Box<PlayerSpec>>,
    },
    Mcts {
        simulations: Option<usize>,
        temperature: Option<f64>,
        eval: Option<Box<PlayerSpec>>,
        prior: Option<Box<PlayerSpec>>,
    },
    Perfect {},
    Model {
        file: InputFile,
    },
    Gtp {
        command: String,
        timeout: Option<f64>,
        identity: Option<String>,
    },
    Nboard {
        command: String,
        depth: Option<usize>,
        dir: Option<PathBuf>,
        timeout: Option<f64>,
        identity: Option<String>,
    },
    /// Any other name, which a `PlayerRegistry` looks up when the player is built.
    #[serde(skip)]
    Registered {
        name: String,
        identity: Option<String>,
        has_options: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum NamedWeights {
    Swh,
    Custom,
}

impl PlayerSpec {
    pub const RANDOM: Self = Self { kind: Random {}, epsilon: 0.0 };

    pub fn parse(text: &str) -> Result<Self> {
        parse_settings(&text.into())
    }

    pub fn of_model(file: &Path) -> Self {
        Self { kind: Model { file: InputFile(file.to_owned()) }, epsilon: 0.0 }
    }

    /// A display name for each player. Players whose names would clash show their files' paths.
    pub fn names(players: &[Self]) -> Vec<String> {
        let name = |spec: &Self| {
            let clashes = |other: &Self| other != spec && other.to_string() == spec.to_string();
            if players.iter().any(clashes) { format!("{spec:#}") } else { spec.to_string() }
        };
        players.iter().map(name).collect()
    }

    /// The names of the built-in kinds.
    pub fn kinds() -> impl Iterator<Item = &'static str> {
        PLAYERS.iter().filter_map(|(example, _)| example.split(':').next())
    }

    pub fn as_simple(&self) -> Option<SimplePlayer> {
        match self.kind {
            Random {} if self.epsilon == 0.0 => Some(SimplePlayer::Random),
            Top { n } if self.epsilon == 0.0 => Some(SimplePlayer::Top(n)),
            _ => None,
        }
    }

    /// Whether the player is random enough to make every game different.
    pub fn is_stochastic(&self) -> bool {
        let explores = matches!(self.kind, Mcts { temperature, .. } if temperature > Some(0.0));
        self.epsilon > 0.0 || explores || matches!(self.kind, Random {} | Top { n: 2.. })
    }

    /// Whether it is `search:N` on the default evaluation, whose values are points, not discs.
    pub fn counts_points(&self) -> bool {
        matches!(self.kind, Search { eval: None, .. })
    }

    pub fn equals_but_for_epsilon(&self, other: &Self) -> bool {
        self.kind == other.kind
    }

    /// Whether it is an outside engine, whose games no seed can repeat.
    pub fn is_external(&self) -> bool {
        matches!(self.kind, Gtp { .. } | Nboard { .. })
    }

    /// Whether it is `engine:N` on the evaluation that comes with fliplab.
    pub fn is_bundled_engine(&self) -> bool {
        matches!(self.kind, Engine { eval: None, .. })
    }

    pub fn model_file(&self) -> Option<&Path> {
        if let Model { file } = &self.kind { Some(file) } else { None }
    }

    /// The player itself, and then its `eval` and its `prior`.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.guides().map(|(_, guide)| guide))
    }

    /// The players that guide its search, each with its key.
    fn guides(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        let (eval, prior) = match &self.kind {
            Search { eval, .. } | Engine { eval, .. } => (eval, &None),
            Mcts { eval, prior, .. } => (eval, prior),
            _ => (&None, &None),
        };
        let guides = [("eval", eval), ("prior", prior)].into_iter();
        guides.filter_map(|(key, guide)| Some((key, guide.as_deref()?)))
    }

    /// The name by which a program may have registered it.
    pub fn registered_name(&self) -> Option<&str> {
        if let Registered { name, .. } = &self.kind { Some(name) } else { None }
    }

    fn check(&self) -> Result<()> {
        check_range("epsilon", self.epsilon, 0.0..=1.0)?;
        for (key, guide) in self.guides() {
            match (key, &guide.kind) {
                (_, Model { .. } | Registered { .. }) | ("eval", Weights { .. }) => {}
                ("eval", _) => bail!("`eval` must be a `weights` or a `model` player"),
                _ => bail!("`prior` must be a `model` player"),
            }
        }

        match &self.kind {
            Top { n } => check_range("the N of topN", *n, 1..=64),
            Weights { name: Some(_), file: Some(_) } => {
                bail!("weights have a `name` or a `file`, not both")
            }
            Weights { file: Some(file), .. } | Model { file } if file.as_os_str().is_empty() => {
                bail!("the player's file has no name")
            }
            Mcts { simulations, temperature, .. } => {
                let simulations = simulations.unwrap_or(DEFAULT_SIMULATIONS);
                check_range("simulations", simulations, 1..=MAX_SIMULATIONS)?;
                check_range("temperature", temperature.unwrap_or(0.0), 0.0..=10.0)
            }
            Search { depth, exact, .. } | Engine { depth, exact, .. } => {
                check_range("depth", depth.unwrap_or(DEFAULT_DEPTH), 1..=12)?;
                check_range("exact", exact.unwrap_or(DEFAULT_EXACT), 0..=22)
            }
            Gtp { timeout, .. } => check_timeout(*timeout),
            Nboard { depth, timeout, .. } => {
                check_range("depth", depth.unwrap_or(DEFAULT_DEPTH), 1..=60)?;
                check_timeout(*timeout)
            }
            _ => Ok(()),
        }
    }

    fn table(&self) -> Map<String, Value> {
        let tagged = match &self.kind {
            Registered { name, identity, .. } => {
                json!({ name: { "identity": identity } })
            }
            built_in => disk::json(built_in),
        };

        let mut table = Map::new();
        for (kind, fields) in tagged.as_object().into_iter().flatten() {
            table.insert("kind".into(), kind.as_str().into());
            table.extend(fields.as_object().cloned().unwrap_or_default());
        }
        table.retain(|_, value| !value.is_null());
        if self.epsilon > 0.0 {
            table.insert("epsilon".into(), self.epsilon.into());
        }
        table
    }
}

fn check_timeout(seconds: Option<f64>) -> Result<()> {
    check_range("timeout", seconds.unwrap_or(DEFAULT_TIMEOUT), 0.01..=86_400.0)
}

impl Inputs for PlayerSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        match &mut self.kind {
            Weights { file, .. } => visitor.field("file", file),
            Model { file } => visitor.field("file", file),
            Search { eval, .. } | Engine { eval, .. } => visitor.field("eval", eval),
            Mcts { eval, prior, .. } => {
                visitor.field("eval", eval)?;
                visitor.field("prior", prior)
            }
            Gtp { command, identity, .. } => {
                visitor.input(Input::Program { command, dir: None, identity })
            }
            Nboard { command, dir, identity, .. } => {
                visitor.input(Input::Program { command, dir: dir.as_deref(), identity })
            }
            Registered { name, identity, .. } => visitor.input(Input::Player { name, identity }),
            _ => Ok(()),
        }
    }
}

/// The shorthand. A file is shown by its name, or under `{:#}` by its path.
impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_paths = f.alternate();
        let shown = |file: &Path| {
            if has_paths { file.display().to_string() } else { disk::name_of(file).to_string() }
        };

        match &self.kind {
            Random {} => write!(f, "random")?,
            Top { n } => write!(f, "top{n}")?,
            Weights { file: Some(file), .. } => write!(f, "weights:{}", shown(file))?,
            Weights { name: Some(NamedWeights::Custom), .. } => write!(f, "weights:custom")?,
            Weights { .. } => write!(f, "weights:swh")?,
            Search { depth, exact, .. } | Engine { depth, exact, .. } => {
                let name = if let Search { .. } = self.kind { "search" } else { "engine" };
                write!(f, "{name}:{}", depth.unwrap_or(DEFAULT_DEPTH))?;
                if let Some(exact) = exact {
                    write!(f, ",exact={exact}")?;
                }
            }
            Mcts { simulations, temperature, .. } => {
                write!(f, "mcts:{}", simulations.unwrap_or(DEFAULT_SIMULATIONS))?;
                if let Some(temperature) = temperature {
                    write!(f, ",temperature={temperature}")?;
                }
            }
            Perfect {} => write!(f, "perfect")?,
            Model { file } => write!(f, "model:{}", shown(file))?,
            Gtp { command, .. } => write!(f, "gtp:{command}")?,
            Nboard { command, depth, .. } => {
                write!(f, "nboard:{command},depth={}", depth.unwrap_or(DEFAULT_DEPTH))?;
            }
            Registered { name, .. } => write!(f, "{name}")?,
        }
        for (key, guide) in self.guides() {
            write!(f, ",{key}=")?;
            fmt::Display::fmt(guide, f)?;
        }
        if self.epsilon > 0.0 { write!(f, ",epsilon={}", self.epsilon) } else { Ok(()) }
    }
}

/// Writes the shorthand where that loses nothing, and otherwise a table. Datasets are named by the
/// hash of this form, so it never changes.
impl Serialize for PlayerSpec {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.kind {
            _ if self.guides().next().is_some() => self.table().serialize(serializer),
            Weights { file: Some(_), .. }
            | Model { .. }
            | Gtp { .. }
            | Nboard { .. }
            | Registered { .. } => self.table().serialize(serializer),
            _ => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for PlayerSpec {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(deserializer)?;
        let (name, mut fields) = shorthand::expand(written).map_err(D::Error::custom)?;

        let epsilon = fields.shift_remove("epsilon").map_or(Some(0.0), |value| value.as_f64());
        let epsilon =
            epsilon.ok_or_else(|| D::Error::custom("`epsilon` is a number from 0 to 1"))?;

        let kind = if name == "top" || Self::kinds().any(|kind| kind == name) {
            PlayerKind::deserialize(SettingDeserializer::<D::Error>::new(&json!({ name: fields })))?
        } else {
            let identity = fields.shift_remove("identity").unwrap_or_default();
            let identity = Option::deserialize(SettingDeserializer::<D::Error>::new(&identity))?;
            Registered { name, identity, has_options: !fields.is_empty() }
        };

        let spec = Self { kind, epsilon };
        spec.check().map_err(D::Error::custom)?;
        Ok(spec)
    }
}

impl JsonSchema for PlayerSpec {
    fn schema_name() -> Cow<'static, str> {
        "Player".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let examples = PLAYERS.map(|(example, _)| example);
        schemars::json_schema!({ "type": ["string", "object"], "examples": examples })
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
            (
                "mcts:8,prior=model:p.json,temperature=0.5",
                "{ kind = 'mcts', simulations = 8, temperature = 0.5, prior = 'model:p.json' }",
            ),
            ("engine:3,exact=0", "{ kind = 'engine', depth = 3, exact = 0 }"),
            (
                "nboard:./engine -x a,b=c,depth=2,dir=run",
                "{ kind = 'nboard', command = './engine -x a,b=c', depth = 2, dir = 'run' }",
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
