//! The tables `[games]` and `[rows]` of a config.

use std::sync::Arc;

use fliplab_core::arena::{GameFilter, Keep, SelfPlay};
use fliplab_core::error::{Error, Result, ResultExt, check_range};
use fliplab_core::feature::{Catalog, Definitions, Encoder, Label, LabelSpec};
use fliplab_core::game::{GameName, Rules};
use fliplab_core::inputs::{InputFile, Inputs, Visitor};
use fliplab_core::player::{Context, Player, PlayerSpec, SimplePlayer, Unit, WithOpener};
use fliplab_core::record::{Format, TagFilter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_GAMES: usize = 1_000_000_000;

/// Whether a key has its default. Such keys are not serialised, so adding one changes no hash.
pub(super) fn unused<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The games to learn from: self-play, or files.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GamesSpec {
    /// The game to play.
    pub game: GameName,
    /// The stones in the pile, in the stone game; 21 by default.
    #[serde(skip_serializing_if = "unused")]
    pub(crate) pile: Option<usize>,
    /// The most stones that a turn takes; 3 by default.
    #[serde(skip_serializing_if = "unused")]
    pub(crate) take: Option<usize>,
    /// The player who moves first; `random` by default.
    #[serde(skip_serializing_if = "unused")]
    pub black: Option<PlayerSpec>,
    /// The player who moves second; `random` by default.
    #[serde(skip_serializing_if = "unused")]
    pub white: Option<PlayerSpec>,
    /// Whether the two players change colours in every other game.
    #[serde(skip_serializing_if = "unused")]
    pub alternate: bool,
    /// Random moves that open each game, before the players take over. Where the label is the move
    /// played, they give no row.
    #[serde(skip_serializing_if = "unused")]
    pub random_plies: usize,
    /// Files, folders or globs of real games. They take the place of the players.
    #[serde(skip_serializing_if = "unused")]
    pub files: Vec<InputFile>,
    /// The format of the files, where their content should not decide.
    #[serde(skip_serializing_if = "unused")]
    pub format: Option<String>,
    /// Whether to go on without the invalid games of a file.
    #[serde(skip_serializing_if = "unused")]
    pub skip_invalid: bool,
    /// Keeps the games whose tags contain these words, as in `{ event = "World" }`. The key
    /// `player` stands for `black` or `white`.
    #[serde(rename = "where", skip_serializing_if = "TagFilter::is_empty")]
    pub(crate) tags: TagFilter,
    /// The number of games kept: by default 1,000 of self-play, or all of the files.
    #[serde(skip_serializing_if = "unused")]
    pub count: Option<usize>,
    /// Which games to keep.
    pub(crate) keep: Keep,
    /// Whether to keep only games that fill the board.
    pub(crate) full_board: bool,
}

impl GamesSpec {
    pub fn rules(&self) -> Result<Rules> {
        Rules::new(self.game, self.pile, self.take)
    }

    /// Checks the keys and fills in the defaults, so that equal settings hash alike.
    pub fn normalize(&mut self) -> Result<()> {
        let rules = self.rules()?;
        check_range("count", self.count.unwrap_or(1), 1..=MAX_GAMES)?;
        check_range("random_plies", self.random_plies, 0..=rules.max_moves())?;
        self.format.as_deref().map(Format::named).transpose().key("format")?;
        if self.full_board && rules.grid().is_none() {
            return Err(Error::new("no game can meet `full_board`: the stone game has no board")
                .key("full_board"));
        }

        self.tags.check().key("where")?;
        if self.files.is_empty() && !self.tags.is_empty() {
            let error =
                Error::new("`games.where` picks games by their tags, and self-play has none");
            return Err(error.help("`rows.where` picks decisions by their features").key("where"));
        }

        if self.files.is_empty() {
            self.black.get_or_insert(PlayerSpec::RANDOM);
            self.white.get_or_insert(PlayerSpec::RANDOM);
            self.count.get_or_insert(1000);
            (self.format, self.skip_invalid) = (None, false);
        } else if rules == Rules::Othello {
            (self.black, self.white) = (None, None);
            (self.alternate, self.random_plies) = (false, 0);
        } else {
            return Err(Error::new("game files hold only Othello").key("files"));
        }
        Ok(())
    }

    /// The two players, if they are simple enough to play in vector lanes.
    pub fn simple_players(&self) -> Option<[SimplePlayer; 2]> {
        let fits_kernel =
            self.game == GameName::Othello && !self.alternate && self.random_plies == 0;
        let players = [self.black.as_ref()?.as_simple()?, self.white.as_ref()?.as_simple()?];
        fits_kernel.then_some(players)
    }

    /// `None` if the games come from files.
    pub fn self_play(&self, seed: u64, context: Context) -> Result<Option<SelfPlay>> {
        let (Some(black), Some(white)) = (&self.black, &self.white) else { return Ok(None) };
        let player = |spec: &PlayerSpec| -> Result<Arc<dyn Player>> {
            let (opener, then) =
                (Arc::new(SimplePlayer::Random), spec.build_for_self_play(context)?);
            Ok(Arc::new(WithOpener { opener, until: self.random_plies, then }))
        };

        Ok(Some(SelfPlay {
            rules: context.rules,
            players: [player(black).key("black")?, player(white).key("white")?],
            simple_players: self.simple_players(),
            alternate: self.alternate,
            filter: self.filter(context.rules),
            seed,
        }))
    }

    pub(super) fn filter(&self, rules: Rules) -> GameFilter {
        GameFilter { keep: self.keep, length: self.full_board.then(|| rules.max_moves()) }
    }
}

impl Inputs for GamesSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("black", &mut self.black)?;
        visitor.field("white", &mut self.white)?;
        visitor.field("files", &mut self.files)
    }
}

/// Whose decisions become rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sides {
    #[default]
    Both,
    Black,
    White,
    Winner,
}

/// What a table's label holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LabelKind {
    Class,
    Number,
}

/// What is asked of each decision, and what a model may see of it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RowSpec {
    /// Whose decisions become rows.
    pub side: Sides,
    /// `rank` (Othello's default), `outcome`, `move` (the other games'), `square`, or one of the
    /// numbers `margin` and `value`; for a table, any column.
    pub label: LabelSpec,
    /// For a table whose label leaves it in doubt: classes, or a number that is scored by its
    /// error.
    #[serde(skip_serializing_if = "unused")]
    pub target: Option<LabelKind>,
    /// The number of moves, by discs flipped, that `rank` chooses among.
    pub candidates: usize,
    /// What a model sees; `fliplab list features` shows the names.
    pub features: Vec<String>,
    /// A player whose choice is the label, in place of the move played; for `value`, its judge.
    #[serde(skip_serializing_if = "unused")]
    pub teacher: Option<PlayerSpec>,
    // A comment of two lines would put a line break into the schema.
    #[doc = "Whether to keep only the first decision of each position; in a table, the first row \
             of each set of features."]
    #[serde(skip_serializing_if = "unused")]
    pub distinct: bool,
    /// An expression, such as `turn >= 40`. Decisions for which it is 0 are dropped and counted.
    #[serde(rename = "where", skip_serializing_if = "unused")]
    pub filter: Option<String>,
    /// Keeps a seeded sample of so many decisions of each game.
    #[serde(skip_serializing_if = "unused")]
    pub per_game: Option<usize>,
}

impl Default for RowSpec {
    fn default() -> Self {
        Self {
            side: Sides::Both,
            label: LabelSpec::Known(Label::Rank),
            target: None,
            candidates: 3,
            features: Vec::new(),
            teacher: None,
            distinct: false,
            filter: None,
            per_game: None,
        }
    }
}

impl Inputs for RowSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("teacher", &mut self.teacher)
    }
}

impl RowSpec {
    /// The unit of a numeric label.
    pub fn unit(&self) -> Unit {
        let counts_points = self.teacher.as_ref().is_some_and(PlayerSpec::counts_points);
        if counts_points { Unit::Points } else { Unit::Discs }
    }

    pub fn without_features(&self) -> Self {
        Self { features: Vec::new(), ..self.clone() }
    }

    /// The settings of rows that hold only the teacher's labels, if there is a teacher.
    pub fn for_teacher_labels(&self) -> Option<Self> {
        let label = LabelSpec::Known(self.label.of_games().ok()?.for_teacher_labels());
        self.teacher.is_some().then(|| Self { label, ..self.without_features() })
    }

    pub fn encoder(&self, catalog: &Catalog, rules: Rules, own: &Definitions) -> Result<Encoder> {
        let label = self.label.of_games().key("label")?;
        if self.target.is_some_and(|kind| (kind == LabelKind::Number) != label.is_number()) {
            let name = label.name();
            let cause = format!("`target` is for a `[table]`, and cannot change what `{name}` is");
            let help = "`margin` and `value` are the numbers of a game";
            return Err(Error::new(cause).help(help).key("target"));
        }

        check_range("per_game", self.per_game.unwrap_or(1), 1..=1000)?;
        let filter = self.filter.as_deref();
        Encoder::new(catalog, rules, label, self.candidates, &self.features, filter, own)
    }
}
