//! Matches between two players, and round robins among more.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fliplab_core::arena::{Match, Openings, Standing};
use fliplab_core::error::{Error, Result, check_range};
use fliplab_core::game::Rules;
use fliplab_core::player::{Player, PlayerSpec};
use fliplab_core::record::{GameWriter, TaggedGame};
use fliplab_core::text::escape_controls;
use fliplab_core::{disk, inputs, memory, stats};
use serde::Serialize;

use super::board::Game;
use super::player::GameChoice;
use super::state::Lab;
use crate::experiment::openings;

const MAX_PLAYERS: usize = 64;

/// The bytes of a game that waits to be saved, with its players' names.
const SAVED_GAME_BYTES: f64 = 300.0;

/// The settings of a round robin, which is played in colour-swapped pairs of games.
#[derive(Clone, Debug)]
pub struct Tournament {
    #[doc(hidden)]
    pub players: Vec<String>,
    #[doc(hidden)]
    pub games: usize,
    #[doc(hidden)]
    pub until_clear: bool,
    #[doc(hidden)]
    pub game: GameChoice,
    #[doc(hidden)]
    pub seed: u64,
    #[doc(hidden)]
    pub random_plies: Option<usize>,
    #[doc(hidden)]
    pub openings: Option<PathBuf>,
    #[doc(hidden)]
    pub save: Option<PathBuf>,
    /// Whether the user typed the players, which allows them to start engines.
    #[doc(hidden)]
    pub trusted: bool,
}

impl Tournament {
    /// Two or more players, such as `search:4` and `model:FILE`. By default each match has 1,000
    /// games with the seed 1, and the game is a model's or else Othello.
    pub fn new(players: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            players: players.into_iter().map(Into::into).collect(),
            games: 1000,
            until_clear: false,
            game: GameChoice::default(),
            seed: 1,
            random_plies: None,
            openings: None,
            save: None,
            trusted: false,
        }
    }

    /// The number of games in each match, rounded up to whole pairs.
    #[must_use]
    pub fn games(self, games: usize) -> Self {
        Self { games, ..self }
    }

    /// Stops a match of two players once one is surely the better, or else after its
    /// [`games`](Self::games). The interval is wider, so that it holds wherever the match stops.
    #[must_use]
    pub fn until_clear(self) -> Self {
        Self { until_clear: true, ..self }
    }

    /// The game to play.
    #[must_use]
    pub fn game(self, game: Game) -> Self {
        Self { game: game.into(), ..self }
    }

    /// The seed of the openings and of the players' random choices.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Opens each pair with `plies` random moves. The default in Othello is 8, or none if a player
    /// is stochastic.
    #[must_use]
    pub fn random_plies(self, plies: usize) -> Self {
        Self { random_plies: Some(plies), ..self }
    }

    /// Opens each pair with one of the games or boards of this file.
    #[must_use]
    pub fn openings(self, file: impl Into<PathBuf>) -> Self {
        Self { openings: Some(file.into()), ..self }
    }

    /// Writes the games to this file, in the format that its name implies.
    #[must_use]
    pub fn save(self, file: impl Into<PathBuf>) -> Self {
        Self { save: Some(file.into()), ..self }
    }
}

/// How a tournament ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Standings {
    /// The players, in the order in which they were given.
    pub players: Vec<String>,
    /// The Elo rating of each, with a mean of 0.
    pub ratings: Vec<f64>,
    /// The low end of each rating's 95% interval.
    pub ratings_low: Vec<f64>,
    /// The high end of each rating's 95% interval.
    pub ratings_high: Vec<f64>,
    /// The first player's matches, then the second's against the later ones, and so on.
    pub matches: Vec<Pairing>,
    /// Each player's score against each.
    #[serde(skip)]
    #[doc(hidden)]
    pub scores: Vec<Vec<f64>>,
}

/// The match of two players.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pairing {
    /// The first player.
    pub a: String,
    /// The second player.
    pub b: String,
    /// Whether the seed reproduces these games, which an outside engine does not guarantee.
    pub repeatable: bool,
    /// The player who is surely the better, if the interval leaves out an even score.
    pub winner: Option<String>,
    /// The match, from the side of `a`.
    #[serde(flatten)]
    pub standing: Standing,
}

struct Entrant {
    name: String,
    is_stochastic: bool,
    player: Arc<dyn Player>,
}

impl Lab {
    pub fn tournament(&self, tournament: &Tournament) -> Result<Standings> {
        let Tournament { games, seed, ref save, .. } = *tournament;
        let (rules, entrants, repeatable) = self.entrants(tournament)?;
        let read = |file| openings(file, rules, &self.progress);
        let listed = tournament.openings.as_deref().map(read).transpose()?;

        if let (Some(Openings::Listed(lines)), Some(file)) = (&listed, save)
            && !lines.iter().all(|line| line.history().is_from_start())
        {
            let cause = "games that open with a board cannot be saved, as a record has every move";
            return Err(Error::new(cause).at(file.display()).help("give the openings as moves"));
        }

        let count = entrants.len();
        let pairings = Vec::from_iter((0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))));
        self.progress.stage("Playing", pairings.len() * games);

        let (mut matches, mut saved) = (Vec::new(), Vec::new());
        let (mut scores, mut errors) =
            (vec![vec![0.5; count]; count], vec![vec![0.0; count]; count]);
        for (first, second) in pairings {
            let (a, b) = (&entrants[first], &entrants[second]);
            let varied = a.is_stochastic || b.is_stochastic;
            let random = || Openings::random(tournament.random_plies, rules, varied);
            let openings = listed.clone().map_or_else(random, Ok)?;
            let series = Match { rules, games, seed, openings };
            let play = if tournament.until_clear { Match::play_until_clear } else { Match::play };
            let (standing, pairs) = play(&series, &*a.player, &*b.player, &self.progress)?;

            if standing.mostly_repeats(rules) {
                let names = format!("{} and {}", a.name, b.name);
                self.progress.warn(format!("{names} mostly repeat their games; vary the openings"));
            }
            for [as_black, as_white] in pairs.into_iter().filter(|_| save.is_some()) {
                saved.push(TaggedGame::between(as_black, &a.name, &b.name));
                saved.push(TaggedGame::between(as_white, &b.name, &a.name));
            }
            (scores[first][second], scores[second][first]) = (standing.score, 1.0 - standing.score);
            [errors[first][second], errors[second][first]] = [standing.standard_error(); 2];

            let (a, b) = (a.name.clone(), b.name.clone());
            let winner = standing.is_clear().then_some(if standing.score > 0.5 { &a } else { &b });
            matches.push(Pairing { winner: winner.cloned(), a, b, repeatable, standing });
        }

        if let Some(file) = save {
            write_games(file, rules, &saved)?;
        }
        let ratings = stats::bradley_terry(&scores, matches[0].standing.games);
        let (ratings_low, ratings_high) = stats::bradley_terry_intervals(&ratings, &errors);
        let players = entrants.into_iter().map(|entrant| entrant.name).collect();
        Ok(Standings { players, ratings, ratings_low, ratings_high, matches, scores })
    }

    /// Checks a tournament. Returns its game, its players, and whether the seed can repeat it.
    fn entrants(&self, tournament: &Tournament) -> Result<(Rules, Vec<Entrant>, bool)> {
        check_range("the number of players", tournament.players.len(), 2..=MAX_PLAYERS)?;
        check_range("games", tournament.games, 1..=Match::MAX_GAMES)?;
        if tournament.until_clear && tournament.players.len() > 2 {
            let cause = "only a match of two players can stop once it is clear";
            return Err(
                Error::new(cause).cli_help("`fliplab rate` spends few games on each of many")
            );
        }
        let matches = tournament.players.len() * (tournament.players.len() - 1) / 2;
        let saved = if tournament.save.is_some() { matches * tournament.games } else { 0 };
        let bytes = Match::bytes(tournament.games) + SAVED_GAME_BYTES * saved as f64;
        memory::ensure(bytes, "the match")?;

        let specs = tournament.players.iter().map(|text| self.registry.player_spec(text));
        let specs: Vec<PlayerSpec> = specs.collect::<Result<_>>()?;
        let rules = self.rules_for(tournament.game, &specs)?;
        let entrant = |(spec, name): (&PlayerSpec, String)| {
            let player = self.build_player(spec, rules, tournament.trusted)?.inner;
            let name = escape_controls(&name);
            Ok(Entrant { name, is_stochastic: spec.is_stochastic(), player })
        };
        let entrants =
            specs.iter().zip(PlayerSpec::names(&specs)).map(entrant).collect::<Result<_>>()?;

        if let Some(output) = &tournament.save {
            let read = inputs::files(&specs).into_iter().chain(tournament.openings.clone());
            disk::prepare_output(output, read, &self.progress)?;
        }
        Ok((rules, entrants, self.warn_unless_repeatable(&specs, rules, "match")))
    }

    /// Returns whether a seed can repeat this `work` of these `players`.
    pub(super) fn warn_unless_repeatable(
        &self,
        players: &[PlayerSpec],
        rules: Rules,
        work: &str,
    ) -> bool {
        let context = self.environment().context(rules);
        let is_repeatable = !players.iter().any(|spec| spec.needs_engine(context));
        if !is_repeatable {
            let why = "an outside engine has dice of its own";
            self.progress.warn(format!("{why}, so the seed may not give this {work} again"));
        }
        is_repeatable
    }
}

fn write_games(path: &Path, rules: Rules, games: &[TaggedGame]) -> Result<()> {
    let writer = GameWriter::for_output(path, rules);
    disk::write_with(path, |out| {
        out.write_all(writer.header.as_bytes())?;
        games.iter().try_for_each(|game| Ok(out.write_all(writer.text(rules, game).as_bytes())?))
    })
}
