//! `[play]`: how well a model really plays.

use std::path::Path;
use std::sync::Arc;

use fliplab_core::arena::{ExactScore, Ladder, Match, Openings, Rating, Standing};
use fliplab_core::error::{Error, Result, ResultExt, check_range};
use fliplab_core::game::{Line, Rules};
use fliplab_core::player::{Context, Player, PlayerSpec, epsilon_greedy};
use fliplab_core::progress::Progress;
use fliplab_core::record::{GameReader, GameRecord, ScoredPosition};
use fliplab_learn::dataset;
use serde::{Deserialize, Serialize};

use crate::config::PlaySpec;

/// A model's match against one opponent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strength {
    /// The opponent, as a player is written.
    pub opponent: String,
    /// Whether the seed reproduces these games, which an outside engine does not guarantee.
    pub repeatable: bool,
    /// The match, from the model's side.
    #[serde(flatten)]
    pub standing: Standing,
}

/// The matches that each model of an experiment plays.
pub(super) struct Gauntlet {
    rules: Rules,
    /// `None` if the model uses each opponent's epsilon.
    epsilon: Option<f64>,
    opponents: Vec<Opponent>,
    ladder: Option<Ladder>,
}

struct Opponent {
    name: String,
    spec: PlayerSpec,
    player: Arc<dyn Player>,
    series: Match,
    is_repeatable: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct MatchResults {
    pub(super) strengths: Vec<Strength>,
    pub(super) exact: Option<ExactScore>,
    pub(super) rating: Option<Rating>,
    /// Why the model cannot play.
    pub(super) refusal: Option<String>,
}

/// The games or the boards of a file, as openings.
pub(crate) fn openings(file: &Path, rules: Rules, progress: &Progress) -> Result<Openings> {
    let mut reader = GameReader { positions: Some(Vec::new()), ..GameReader::default() };
    let games = dataset::collect_games(&mut reader, &dataset::expand_paths(&[file])?, rules)?;
    reader.skipped.warn(progress);

    // A copy has no room to spare, which counts where there are many.
    let of_game = |game: &GameRecord| Ok(Line::replay(rules, &game.moves)?.history().into());
    let of_board = |board: &ScoredPosition| Ok(Line::from_diagram(board.diagram));
    let lines = games.iter().map(of_game).chain(reader.positions.iter().flatten().map(of_board));
    let lines: Vec<Line> = lines.collect::<Result<_>>()?;
    if lines.is_empty() {
        return Err(Error::new("the file holds no opening").at(file.display()));
    }
    Ok(Openings::Listed(lines))
}

impl Gauntlet {
    pub(super) fn new(play: &PlaySpec, context: Context, seed: u64) -> Result<Self> {
        check_range("games", play.games, 2..=Match::MAX_GAMES)?;
        check_range("epsilon", play.epsilon, 0.0..=1.0)?;
        let listed =
            play.openings.as_ref().map(|file| openings(file, context.rules, context.progress));
        let listed = listed.transpose().key("openings")?;

        let (epsilon, mut opponents) = ((!play.league).then_some(play.epsilon), Vec::new());
        let names = PlayerSpec::names(&play.opponents);
        for (index, (opponent, name)) in play.opponents.iter().zip(names).enumerate() {
            let varied = opponent.is_stochastic() || epsilon.is_some_and(|epsilon| epsilon > 0.0);
            let random = || Openings::random(play.random_plies, context.rules, varied);
            let openings = listed.clone().map_or_else(random, Ok)?;
            let player = opponent.build(context).key(index).key("opponents")?;
            opponents.push(Opponent {
                name,
                spec: opponent.clone(),
                player,
                series: Match { rules: context.rules, games: play.games, seed, openings },
                is_repeatable: !opponent.needs_engine(context),
            });
        }

        let ladder = play.rating.then_some(Ladder { within: Ladder::WITHIN, seed });
        ladder.map(|_| Ladder::ensure_game(context.rules)).transpose().key("rating")?;
        Ok(Self { rules: context.rules, epsilon, opponents, ladder })
    }

    pub(super) fn play(&self, model: Arc<dyn Player>, progress: &Progress) -> Result<MatchResults> {
        let against = |opponent: &PlayerSpec| {
            epsilon_greedy(model.clone(), self.epsilon.unwrap_or(opponent.epsilon))
        };
        let strength = |Opponent { name, spec, player, series, is_repeatable }: &Opponent| {
            let (standing, _) = series.play(&*against(spec), &**player, &progress.silent())?;
            Ok(Strength { opponent: name.clone(), repeatable: *is_repeatable, standing })
        };

        Ok(MatchResults {
            strengths: self.opponents.iter().map(strength).collect::<Result<_>>()?,
            exact: ExactScore::of(&*against(&PlayerSpec::RANDOM), self.rules)?,
            ..MatchResults::default()
        })
    }

    /// The matches of [`play`](Self::play), and any rating, which has no player's name yet.
    pub(super) fn play_and_rate(
        &self,
        model: Arc<dyn Player>,
        progress: &Progress,
    ) -> Result<MatchResults> {
        let rating = self.ladder.map(|ladder| ladder.rate("", &*model, &progress.silent()));
        Ok(MatchResults { rating: rating.transpose()?, ..self.play(model, progress)? })
    }
}
