//! A game between a person and a player, one move at a time.

use std::path::PathBuf;

use fliplab_core::error::{Result, bail};
use fliplab_core::game::{Move, Rules, Side};
use fliplab_core::player::PlayerSpec;
use fliplab_core::progress::Progress;
use fliplab_core::record::GameLog;
use fliplab_core::rng::Rng;

use super::analyse::{Analysed, default_analyst};
use super::board::{Board, Game};
use super::book::BOOK_WEIGHT;
use super::input::inline_game;
use super::player::{GameChoice, Player};
use super::state::Lab;

/// The settings of a [`Session`]. By default the person is Black, against `search:4` in Othello and
/// `perfect` in the small games, with the seed 1.
#[derive(Clone, Debug)]
pub struct SessionOptions {
    #[doc(hidden)]
    pub opponent: Option<String>,
    #[doc(hidden)]
    pub side: Side,
    /// The transcript of the moves already played, or a board.
    #[doc(hidden)]
    pub opening: String,
    #[doc(hidden)]
    pub game: GameChoice,
    #[doc(hidden)]
    pub seed: u64,
    #[doc(hidden)]
    pub learn: Option<PathBuf>,
    /// The weight of each game in `learn`.
    #[doc(hidden)]
    pub weight: i32,
    /// Whether the user typed the opponent, which allows it to start an engine.
    #[doc(hidden)]
    pub trusted: bool,
}

impl Default for SessionOptions {
    fn default() -> Self {
        Self {
            opponent: None,
            side: Side::Black,
            opening: String::new(),
            game: GameChoice::default(),
            seed: 1,
            learn: None,
            weight: BOOK_WEIGHT,
            trusted: false,
        }
    }
}

impl SessionOptions {
    /// The opponent, such as `search:2` or `model:FILE`.
    #[must_use]
    pub fn against(self, opponent: impl Into<String>) -> Self {
        Self { opponent: Some(opponent.into()), ..self }
    }

    /// The person's colour.
    #[must_use]
    pub fn side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// Begins after the moves of a transcript, which cannot be taken back, or at a board.
    #[must_use]
    pub fn after(self, transcript: impl Into<String>) -> Self {
        Self { opening: transcript.into(), ..self }
    }

    /// The game to play; by default that of a model, or else Othello.
    #[must_use]
    pub fn game(self, game: Game) -> Self {
        Self { game: game.into(), ..self }
    }

    /// The seed of the opponent's random choices.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Lets the opponent learn from the games in this file. [`Session::finish`] adds to it.
    #[must_use]
    pub fn learn(self, file: impl Into<PathBuf>) -> Self {
        Self { learn: Some(file.into()), ..self }
    }
}

/// A game in progress between a person and a player.
pub struct Session {
    board: Board,
    /// The turn at which the session began.
    first_turn: usize,
    side: Side,
    #[doc(hidden)]
    pub opponent_name: String,
    opponent: Player,
    analyst: Player,
    rng: Rng,
    log: Option<GameLog>,
    progress: Progress,
}

pub fn default_opponent(rules: Rules) -> &'static str {
    if rules == Rules::Othello { "search:4" } else { "perfect" }
}

impl Lab {
    pub fn session(&self, options: &SessionOptions) -> Result<Session> {
        let (spec, rules) =
            self.player_or_default(options.opponent.as_deref(), options.game, default_opponent)?;

        let line = inline_game(&options.opening, rules)?;
        if line.position().is_over() {
            bail!("the game is over after these moves");
        }
        if options.learn.is_some() && !line.history().is_from_start() {
            bail!("an opponent learns from whole games, and this one would begin at a board");
        }

        let (opponent, log) = match &options.learn {
            None => (self.build_player(&spec, rules, options.trusted)?, None),
            Some(file) => self
                .book_player(&spec, rules, options.trusted, file, options.weight)
                .map(|(book, log)| (book, Some(log)))?,
        };

        Ok(Session {
            first_turn: line.history().turn(),
            board: Board(line),
            side: options.side,
            opponent_name: spec.to_string(),
            opponent,
            analyst: self.build_player(
                &PlayerSpec::parse(default_analyst(rules))?,
                rules,
                false,
            )?,
            rng: Rng::new(options.seed, 0),
            log,
            progress: self.progress.clone(),
        })
    }
}

impl Session {
    /// The position.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Whether the game waits for the person.
    pub fn is_persons_turn(&self) -> bool {
        self.board.to_move() == Some(self.side)
    }

    /// Plays the person's move.
    pub fn play(&mut self, mv: Move) -> Result<()> {
        if self.board.to_move() == Some(self.side.other()) {
            bail!("it is {}'s turn", self.side.other());
        }
        self.board.play(mv)
    }

    /// Lets the opponent make one move, and returns it; none if it is not the opponent's turn.
    /// Where the person has to pass, the opponent has several turns in a row.
    pub fn reply(&mut self) -> Result<Option<Move>> {
        if self.board.to_move() != Some(self.side.other()) {
            return Ok(None);
        }
        self.progress.check()?;

        let mv = self.opponent.choice(&self.board)?.pick(self.rng.draw());
        self.board.play(mv)?;
        Ok(Some(mv))
    }

    /// Takes back the person's last move and all after it, and returns that move.
    pub fn undo(&mut self) -> Option<Move> {
        let history = self.board.0.history();
        let is_persons = |&turn: &usize| history.positions[turn].side == self.side;
        let turn = (self.first_turn..history.turn()).rfind(is_persons)?;
        let mv = history.moves[turn];
        self.board.0.rewind(turn);
        Some(mv)
    }

    /// A good move for whoever is to move.
    pub fn hint(&self) -> Result<Move> {
        self.progress.check()?;
        Ok(self.analyst.choice(&self.board)?.pick(0))
    }

    /// The value of each move, in a game that is not over.
    #[doc(hidden)]
    pub fn analysis(&self) -> Result<Analysed> {
        self.analyst.analyse(&self.board, None)
    }

    /// Ends the session. A finished game is added to the file that the opponent learns from.
    pub fn finish(self) -> Result<()> {
        match self.log {
            Some(log) if self.board.result().is_some() => log.append(self.board.0.history().into()),
            _ => Ok(()),
        }
    }
}
