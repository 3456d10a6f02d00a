//! The keys of one experiment, once variants and overrides have been applied.

use fliplab_core::error::{Error, Result, check_range};
use fliplab_core::feature::{Definitions, Label};
use fliplab_core::inputs::{InputFile, Inputs, Visitor};
use fliplab_core::player::PlayerSpec;
use fliplab_learn::dataset::{GamesSpec, Holdout, PositionsSpec, RowSpec, SplitSpec, TableSpec};
use fliplab_learn::model::{MAX_TRIALS, ModelSettings};
use fliplab_learn::score::Overlap;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A fliplab experiment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    /// Names the report; by default the file's name does.
    pub(crate) name: Option<String>,
    /// The question that the experiment answers.
    pub(crate) about: Option<String>,
    /// What the report's first sentence and its ranking are about.
    #[serde(skip_serializing_if = "Headline::is_score")]
    pub(crate) headline: Headline,
    /// How to get the input files; it is shown when one is missing.
    pub(crate) fetch: Option<String>,
    /// Decides the games, the split and every model's start.
    pub(crate) seed: u64,
    /// Runs this many seeds, counting up from `seed`.
    pub(crate) seeds: usize,
    /// Gives the test score for each value of these tags, expressions or columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) breakdown: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ceiling: Option<CeilingSpec>,
    pub(crate) games: Option<GamesSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) positions: Option<PositionsSpec>,
    pub(crate) table: Option<TableSpec>,
    /// Features of your own, by name.
    pub(crate) features: Definitions,
    pub(crate) rows: RowSpec,
    pub(crate) split: SplitSpec,
    /// The models by name. The name is also the kind, unless `kind` says otherwise.
    pub(crate) models: IndexMap<String, ModelSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tuning: Option<TuningSpec>,
    pub(crate) play: Option<PlaySpec>,
    pub(crate) rounds: Option<RoundsSpec>,
    /// Figures to show beside ours, by model.
    pub(crate) published: IndexMap<String, Published>,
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
            headline: Headline::Score,
            fetch: None,
            seed: 1,
            seeds: 1,
            breakdown: Vec::new(),
            ceiling: None,
            games: None,
            positions: None,
            table: None,
            features: Definitions::new(),
            rows: RowSpec::default(),
            split: SplitSpec::default(),
            models: IndexMap::new(),
            tuning: None,
            play: None,
            rounds: None,
            published: IndexMap::new(),
            sweep: IndexMap::new(),
            variants: IndexMap::new(),
        }
    }
}

impl Config {
    /// The games, if fliplab plays them itself.
    pub(crate) fn self_play(&self) -> Option<&GamesSpec> {
        self.games.as_ref().filter(|games| games.files.is_empty())
    }

    /// The number of turns labelled by a random opening move. A teacher's label there is valid.
    pub(crate) fn random_labels(&self) -> usize {
        let Self { games, rows, .. } = self;
        let imitates = rows.label.of_games().is_ok_and(Label::is_move) && rows.teacher.is_none();
        games.as_ref().filter(|_| imitates).map_or(0, |games| games.random_plies)
    }

    /// How training and test rows overlap among the fits in a mean over `seeds` seeds.
    pub(crate) fn overlap(&self, seeds: usize) -> Overlap {
        let split = &self.split;
        let has_one_split = split.seed.is_some() || !split.test_files.is_empty();
        match split.folds {
            Some(folds) => Overlap::Folds(folds),
            None if self.self_play().is_some() || has_one_split => Overlap::None,
            None => Overlap::Seeds(seeds, split.test),
        }
    }
}

/// The models' inputs are known only after parsing, in [`Settings`](super::Settings).
impl Inputs for Config {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("games", &mut self.games)?;
        visitor.field("positions", &mut self.positions)?;
        visitor.field("table", &mut self.table)?;
        visitor.field("features", &mut self.features)?;
        visitor.field("rows", &mut self.rows)?;
        visitor.field("split", &mut self.split)?;
        visitor.field("play", &mut self.play)?;
        visitor.field("rounds", &mut self.rounds)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Headline {
    /// The test scores.
    Score,
    /// The matches of `[play]`.
    Play,
}

impl Headline {
    fn is_score(&self) -> bool {
        *self == Self::Score
    }
}

/// Measures the best score that any model could reach on self-play.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CeilingSpec {
    /// The decisions that are played on: by default 2,000, or at most 400 for slow players.
    pub(crate) decisions: Option<usize>,
    /// The playouts of each move: by default 512, or 32 for slow players.
    pub(crate) playouts: Option<usize>,
}

impl CeilingSpec {
    pub(super) fn check(&self) -> Result<()> {
        check_range("decisions", self.decisions.unwrap_or(10), 10..=1_000_000)?;
        check_range("playouts", self.playouts.unwrap_or(2), 2..=100_000)
    }
}

/// How each model's `tune` is decided, on the training games alone.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TuningSpec {
    /// Cross-validates each point over this many folds of the training games; by default 3.
    pub(super) folds: Option<usize>,
    /// Holds out this share of the training games, in place of `folds`.
    pub(super) validation: Option<f64>,
    /// What the best point is best at.
    pub(crate) by: TuningGoal,
    /// Of a larger grid, tries a seeded sample of this many points.
    pub(crate) trials: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TuningGoal {
    /// The experiment's metric.
    #[default]
    Score,
    /// The lowest log loss.
    LogLoss,
    /// The mean score against the opponents of `[play]`.
    Play,
}

impl TuningSpec {
    const FOLDS: usize = 3;

    pub(super) fn check(&self) -> Result<()> {
        check_range("folds", self.folds.unwrap_or(Self::FOLDS), 2..=100)?;
        check_range("validation", self.validation.unwrap_or(0.5), 0.01..=0.99)?;
        check_range("trials", self.trials.unwrap_or(1), 1..=MAX_TRIALS)?;
        if self.folds.is_some() && self.validation.is_some() {
            let cause = "`folds` and `validation` are two ways to score a trial; choose one";
            return Err(Error::new(cause).key("validation"));
        }
        Ok(())
    }

    pub(crate) fn holdout(&self) -> Holdout {
        self.validation.map_or(Holdout::Folds(self.folds.unwrap_or(Self::FOLDS)), Holdout::Share)
    }
}

/// The matches that every model plays.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlaySpec {
    /// Whom each model meets.
    pub(crate) opponents: Vec<PlayerSpec>,
    /// The games of each match, half with each colour.
    pub(crate) games: usize,
    /// The chance that the model moves at random; an opponent has an `epsilon` of its own.
    pub(crate) epsilon: f64,
    /// Whether the model moves at random as often as its opponent does, in place of `epsilon`.
    pub(crate) league: bool,
    /// Random moves that open each pair of games: by default 8, or none if a player has chance of
    /// its own.
    pub(crate) random_plies: Option<usize>,
    /// A file of openings, as moves or boards, in place of random moves.
    pub(crate) openings: Option<InputFile>,
    /// Whether each model is also rated, as by `fliplab rate`. The other keys play no part in that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rating: bool,
}

impl PlaySpec {
    pub(super) fn drop_repeated_opponents(&mut self) {
        for opponent in std::mem::take(&mut self.opponents) {
            if !self.opponents.contains(&opponent) {
                self.opponents.push(opponent);
            }
        }
    }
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
            rating: false,
        }
    }
}

impl Inputs for PlaySpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("opponents", &mut self.opponents)?;
        visitor.field("openings", &mut self.openings)
    }
}

/// Rounds of self-play: the model of one round plays the games of the next.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RoundsSpec {
    /// The rounds after the first fit.
    pub(crate) count: usize,
    /// The new games of each round.
    pub(crate) games: usize,
    /// The chance of a random move in those games.
    pub(crate) epsilon: f64,
    /// Learns from the games of only this many of the latest rounds; by default from all.
    pub(crate) window: Option<usize>,
    /// A player that opens some of those games for one side, to lead the model into positions
    /// unlike its own.
    pub(crate) opener: Option<PlayerSpec>,
    /// The share of the games that it opens.
    pub(crate) opener_share: f64,
}

impl Default for RoundsSpec {
    fn default() -> Self {
        Self {
            count: 3,
            games: 10_000,
            epsilon: 0.1,
            window: None,
            opener: None,
            opener_share: 0.4,
        }
    }
}

impl Inputs for RoundsSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("opener", &mut self.opener)
    }
}

/// Someone else's scores for a model.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Published {
    pub(crate) train: Option<f64>,
    pub(crate) test: Option<f64>,
}
