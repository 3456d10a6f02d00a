//! The keys of one experiment, once variants and overrides have been applied.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::dataset::{GamesSpec, RowSpec, SplitSpec, TableSpec};
use crate::disk;
use crate::feature::Definitions;
use crate::learn::Registry;
use crate::player::PlayerSpec;

/// A fliplab experiment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    /// Names the report; by default the file's name does.
    pub(super) name: Option<String>,
    /// The question that the experiment answers.
    pub(super) about: Option<String>,
    /// How to get the input files; it is shown when one is missing.
    pub(super) fetch: Option<String>,
    /// Decides the games, the split and every model's start.
    pub(super) seed: u64,
    /// Runs this many seeds, counting up from `seed`.
    pub(super) seeds: usize,
    pub(super) games: Option<GamesSpec>,
    pub(super) table: Option<TableSpec>,
    /// Features of your own, by name.
    pub(super) features: Definitions,
    pub(super) rows: RowSpec,
    pub(super) split: SplitSpec,
    /// The models by name. The name is also the kind, unless `kind` says otherwise.
    pub(super) models: IndexMap<String, Value>,
    pub(super) play: Option<PlaySpec>,
    pub(super) rounds: Option<RoundsSpec>,
    /// Figures to show beside ours, by model.
    pub(super) published: IndexMap<String, Published>,
    /// Lists of values by key; several keys make a grid.
    #[serde(skip_serializing)]
    sweep: IndexMap<String, Value>,
    /// Each is an experiment: the rest of the file, with these keys replaced.
    #[serde(skip_serializing)]
    variants: IndexMap<String, Value>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            name: None,
            about: None,
            fetch: None,
            seed: 1,
            seeds: 1,
            games: None,
            table: None,
            features: Definitions::new(),
            rows: RowSpec::default(),
            split: SplitSpec::default(),
            models: IndexMap::new(),
            play: None,
            rounds: None,
            published: IndexMap::new(),
            sweep: IndexMap::new(),
            variants: IndexMap::new(),
        }
    }
}

/// The matches that every model plays.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PlaySpec {
    /// Whom each model meets.
    pub(super) opponents: Vec<PlayerSpec>,
    /// The games of each match, half with each colour.
    pub(super) games: usize,
    /// The chance that the model moves at random; an opponent has an `epsilon` of its own.
    pub(super) epsilon: f64,
    /// Whether the model moves at random as often as its opponent does, in place of `epsilon`.
    pub(super) league: bool,
    /// Random moves that open each pair of games: by default 8, or none if a player has chance of its own.
    pub(super) random_plies: Option<usize>,
    /// A file of openings, in place of random moves.
    pub(super) openings: Option<PathBuf>,
}

impl Default for PlaySpec {
    fn default() -> Self {
        Self {
            opponents: vec![PlayerSpec::RANDOM],
            games: 1000,
            epsilon: 0.0,
            league: false,
            random_plies: None,
            openings: None,
        }
    }
}

/// Rounds of self-play: the model of one round plays the games of the next.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RoundsSpec {
    /// The rounds after the first fit.
    pub(super) count: usize,
    /// The new games of each round.
    pub(super) games: usize,
    /// The chance of a random move in those games.
    pub(super) epsilon: f64,
    /// Learns from the games of only this many of the latest rounds; by default from all.
    pub(super) window: Option<usize>,
    /// A player that opens some of those games for one side, to lead the model into positions unlike its own.
    pub(super) opener: Option<PlayerSpec>,
    /// The share of the games that it opens.
    pub(super) opener_share: f64,
}

impl Default for RoundsSpec {
    fn default() -> Self {
        Self { count: 3, games: 10_000, epsilon: 0.1, window: None, opener: None, opener_share: 0.4 }
    }
}

/// Someone else's scores for a model.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Published {
    pub(crate) train: Option<f64>,
    pub(crate) test: Option<f64>,
}

/// The JSON schema of a config file.
pub(crate) fn schema(registry: &Registry) -> Value {
    let mut generator = schemars::generate::SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    let removable = |table: Value| json!({ "anyOf": [table, { "const": false }] });
    let (mut by_name, mut by_kind) = (serde_json::Map::new(), Vec::new());
    for kind in &registry.kinds {
        let mut model = disk::json(&(kind.schema)(&mut generator));
        model["description"] = kind.about.into();
        model["properties"]["kind"] = json!({ "const": kind.name });
        model["properties"]["standardize"] =
            json!({ "type": "boolean", "description": "Scales each column on the training rows." });
        model["properties"]["augment"] =
            json!({ "type": "boolean", "description": "Adds the training rows' images under symmetry." });
        by_name.insert(kind.name.into(), removable(model.clone()));
        by_kind.push(model);
    }
    by_kind.push(json!({ "const": false }));
    let mut schema = disk::json(&generator.into_root_schema_for::<Config>());
    let keys = &mut schema["properties"];
    keys["models"]["properties"] = by_name.into();
    keys["models"]["additionalProperties"] = json!({ "anyOf": by_kind });
    keys["variants"]["additionalProperties"] = json!({ "$ref": "#" });
    keys["published"]["additionalProperties"] = removable(keys["published"]["additionalProperties"].take());
    // A variant may give a part of a table, so no key of it is required.
    keys["table"]["required"] = json!([]);
    for key in super::overrides::TABLES {
        keys[key] = removable(keys[key].take());
    }
    schema
}
