//! Seeded self-play. Each attempted game depends only on the seed, the part and its own number.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lockstep::{LOCKSTEP_GAMES, LiveGame, play_in_lockstep};
use super::play::play_out;
use super::targets::Targets;
use crate::error::{Error, Result};
use crate::game::{Line, Rules};
use crate::kernel::{BATCH, GameBatch, Kernel};
use crate::player::{Player, SimplePlayer};
use crate::progress::Progress;
use crate::record::GameRecord;
use crate::rng::Rng;
use crate::text::count;

/// Self-play gives up where fewer than one game in this many is kept.
const MAX_ATTEMPTS_PER_GAME: usize = 10_000;

/// Which games to keep, by their result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Keep {
    #[default]
    All,
    BlackWins,
    WhiteWins,
    Decisive,
}

#[derive(Clone, Copy, Default)]
pub struct GameFilter {
    pub keep: Keep,
    /// The number of moves that a game must have, if it must fill the board.
    pub length: Option<usize>,
}

impl GameFilter {
    fn keeps(self, game: &GameRecord) -> bool {
        self.accepts(game.result, game.moves.len())
    }

    pub fn accepts(self, result: Option<i8>, moves: usize) -> bool {
        let wanted = match self.keep {
            Keep::All => true,
            Keep::BlackWins => matches!(result, Some(1..)),
            Keep::WhiteWins => matches!(result, Some(..0)),
            Keep::Decisive => result.is_some_and(|margin| margin != 0),
        };
        wanted && self.length.is_none_or(|length| length == moves)
    }
}

pub struct SelfPlay {
    pub rules: Rules,
    /// Black's, then White's.
    pub players: [Arc<dyn Player>; 2],
    /// The same two players, where both are simple enough for the kernel and keep their colours.
    pub simple_players: Option<[SimplePlayer; 2]>,
    /// Whether the players change colours in every other attempt.
    pub alternate: bool,
    pub filter: GameFilter,
    pub seed: u64,
}

/// How games are played. All strategies give the same games.
#[derive(Clone, Copy)]
pub(super) enum Strategy {
    Lanes(Kernel, [SimplePlayer; 2]),
    Lockstep,
    OneByOne,
}

impl SelfPlay {
    /// Self-play of one player against itself, without a filter.
    pub fn of(player: Arc<dyn Player>, rules: Rules, seed: u64) -> Self {
        Self {
            rules,
            players: [player.clone(), player],
            simple_players: None,
            alternate: false,
            filter: GameFilter::default(),
            seed,
        }
    }

    /// The first `wanted` games of a part that pass the filter, and the attempts that they took.
    pub fn part(
        &self,
        part: usize,
        wanted: usize,
        progress: &Progress,
    ) -> Result<(Vec<GameRecord>, usize)> {
        let strategy = self.strategy()?;
        let play = |attempts| self.attempts(attempts, strategy, progress);
        self.collect(part, wanted, strategy, progress, play)
    }

    /// The games of [`part`](Self::part), each with the targets from its tree searches.
    pub fn part_with_targets(
        &self,
        part: usize,
        wanted: usize,
        progress: &Progress,
    ) -> Result<Vec<(GameRecord, Targets)>> {
        let play = |attempts: Range<u64>| {
            let start = |nth| LiveGame { targets: Some(Targets::default()), ..self.start(nth) };
            let mut games = Vec::from_iter(attempts.clone().map(start));
            let records = play_in_lockstep(&mut games, self.players(), &progress.silent())?;
            let games = records.into_iter().zip(games.into_iter().filter_map(|game| game.targets));
            Ok(attempts.zip(games).filter(|(_, (game, _))| self.filter.keeps(game)).collect())
        };
        Ok(self.collect(part, wanted, Strategy::Lockstep, progress, play)?.0)
    }

    /// Calls `play` on ranges of attempts, until it has returned the `wanted` number of games.
    fn collect<T: Send>(
        &self,
        part: usize,
        wanted: usize,
        strategy: Strategy,
        progress: &Progress,
        play: impl Fn(Range<u64>) -> Result<Vec<(u64, T)>> + Sync,
    ) -> Result<(Vec<T>, usize)> {
        let first = (part as u64) << 40;
        let (mut games, mut tried, mut played) = (Vec::with_capacity(wanted), 0, 0);
        let (stride, largest) = match strategy {
            Strategy::Lanes(..) => (8 * BATCH, 16_384),
            Strategy::Lockstep => (LOCKSTEP_GAMES, 2048),
            Strategy::OneByOne => (1, 2048),
        };

        while games.len() < wanted {
            self.ensure_some_are_kept(games.len(), tried, progress)?;

            // The batch size affects only the speed.
            let missing = wanted - games.len();
            let batch = match tried {
                0 => missing.min(16 * stride),
                _ => missing * tried / games.len().max(1),
            };
            let batch = batch.min(largest);
            // Lanes are played whether or not they are needed.
            let is_in_lanes = matches!(strategy, Strategy::Lanes(..));
            let end = tried + if is_in_lanes { batch.next_multiple_of(stride) } else { batch };

            let play_stride = |start: usize| {
                progress.check()?;
                play(first + start as u64..first + end.min(start + stride) as u64)
            };
            let strides = (tried..end).into_par_iter().step_by(stride);
            let kept: Vec<_> = strides.map(play_stride).collect::<Result<_>>()?;
            tried = end;

            for (attempt, game) in kept.into_iter().flatten().take(missing) {
                games.push(game);
                played = (attempt - first) as usize + 1;
            }
            progress.advance(missing - (wanted - games.len()));
        }
        Ok((games, played))
    }

    /// Gives up where the filter keeps too few games, or can never keep one.
    fn ensure_some_are_kept(&self, kept: usize, tried: usize, progress: &Progress) -> Result<()> {
        let are_rare = tried >= MAX_ATTEMPTS_PER_GAME * (kept + 1);
        if are_rare || tried >= 16 && kept == 0 && self.never_varies(progress)? {
            let cause =
                format!("only {kept} of {} games meet `keep` and `full_board`", count(tried));
            let error = Error::new(cause).help("keep other games, or change the players");
            return Err(error.under(["games", "keep"]));
        }
        Ok(())
    }

    pub(super) fn strategy(&self) -> Result<Strategy> {
        Ok(match self.simple_players {
            Some(players) => Strategy::Lanes(Kernel::chosen()?, players),
            None if self.players.iter().any(|player| player.prefers_batches()) => {
                Strategy::Lockstep
            }
            None => Strategy::OneByOne,
        })
    }

    pub(super) fn players(&self) -> [&dyn Player; 2] {
        self.players.each_ref().map(|player| &**player)
    }

    /// The games among `attempts` that pass the filter, with their numbers.
    fn attempts(
        &self,
        attempts: Range<u64>,
        strategy: Strategy,
        progress: &Progress,
    ) -> Result<Vec<(u64, GameRecord)>> {
        let games = match strategy {
            Strategy::Lanes(kernel, players) => return Ok(self.in_lanes(attempts, kernel, players)),
            Strategy::Lockstep => {
                let mut games = Vec::from_iter(attempts.clone().map(|nth| self.start(nth)));
                play_in_lockstep(&mut games, self.players(), &progress.silent())?
            }
            Strategy::OneByOne => {
                attempts.clone().map(|nth| self.attempt(nth, progress)).collect::<Result<_>>()?
            }
        };
        Ok(attempts.zip(games).filter(|(_, game)| self.filter.keeps(game)).collect())
    }

    fn in_lanes(
        &self,
        attempts: Range<u64>,
        kernel: Kernel,
        players: [SimplePlayer; 2],
    ) -> Vec<(u64, GameRecord)> {
        let mut kept = Vec::with_capacity((attempts.end - attempts.start) as usize);
        for first in attempts.step_by(BATCH) {
            let mut batch = GameBatch::new(players, &self.rules.start(), self.seed, first);
            (kernel.play)(&mut batch);
            for lane in 0..BATCH {
                let (result, moves) = batch.end(lane);
                if self.filter.accepts(Some(result), moves) {
                    kept.push((first + lane as u64, batch.record(lane)));
                }
            }
        }
        kept
    }

    fn start(&self, attempt: u64) -> LiveGame {
        let black = usize::from(self.alternate && attempt % 2 == 1);
        LiveGame::new(Line::new(self.rules), Rng::new(self.seed, attempt), black)
    }

    fn attempt(&self, attempt: u64, progress: &Progress) -> Result<GameRecord> {
        let LiveGame { mut line, mut rng, black, .. } = self.start(attempt);
        let players = self.players();
        play_out(&mut line, [players[black], players[1 - black]], &mut rng, progress)
    }

    /// Whether every attempt gives the same game, so that more attempts are futile.
    fn never_varies(&self, progress: &Progress) -> Result<bool> {
        let line = Line::replay(self.rules, &self.attempt(0, progress)?.moves)?;
        Ok(!self.alternate && self.likelihood(line.history(), 0)? >= 1.0)
    }
}
