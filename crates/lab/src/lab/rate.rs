//! Rates players on the fixed ladder.

use fliplab_core::arena::{Ladder, Rating};
use fliplab_core::error::{Result, check_range};
use fliplab_core::game::Rules;
use fliplab_core::player::PlayerSpec;
use fliplab_core::text::escape_controls;

use super::player::GameChoice;
use super::state::Lab;
use crate::report::Ratings;

const MAX_PLAYERS: usize = 1000;

/// Who is to be rated, and how precisely.
#[derive(Clone, Debug)]
pub struct RatingRequest {
    #[doc(hidden)]
    pub players: Vec<String>,
    /// Names for the players, in place of how they are written.
    #[doc(hidden)]
    pub names: Option<Vec<String>>,
    #[doc(hidden)]
    pub ladder: Ladder,
    /// Whether the user typed the players, which allows them to start engines.
    #[doc(hidden)]
    pub trusted: bool,
}

impl RatingRequest {
    /// One or more players of Othello, such as `search:4` and `model:FILE`. By default each is
    /// rated to within 30 Elo, with the seed 1.
    pub fn new(players: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let players = players.into_iter().map(Into::into).collect();
        let ladder = Ladder { within: Ladder::WITHIN, seed: 1 };
        Self { players, names: None, ladder, trusted: false }
    }

    /// Plays until the 95% interval reaches no farther than this from the rating: 5 to 400 Elo.
    #[must_use]
    pub fn within(self, within: f64) -> Self {
        Self { ladder: Ladder { within, ..self.ladder }, ..self }
    }

    /// The seed of the openings and of the players' random choices.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { ladder: Ladder { seed, ..self.ladder }, ..self }
    }
}

impl Lab {
    pub fn rate(&self, request: &RatingRequest) -> Result<Ratings> {
        let RatingRequest { players, names, ladder, trusted } = request;
        check_range("the number of players", players.len(), 1..=MAX_PLAYERS)?;
        let games = ladder.usual_games()?;

        let specs = players.iter().map(|text| self.registry.player_spec(text));
        let specs: Vec<PlayerSpec> = specs.collect::<Result<_>>()?;
        let names = names.clone().unwrap_or_else(|| PlayerSpec::names(&specs));

        // Each player is built once as a check, so that errors come before any game. It is then
        // dropped and built again, because many checkpoints might not fit in memory together.
        let build = |spec: &PlayerSpec| -> Result<_> {
            Ladder::ensure_game(self.rules_for(GameChoice::default(), std::slice::from_ref(spec))?)
                .map_err(|error| error.context(format!("cannot rate `{spec}`")))?;
            Ok(self.build_player(spec, Rules::Othello, *trusted)?.inner)
        };
        specs.iter().skip(1).try_for_each(|spec| build(spec).map(drop))?;
        self.warn_unless_repeatable(&specs, Rules::Othello, "rating");

        let rate = |(spec, name): (&PlayerSpec, &String)| -> Result<Rating> {
            let (player, name) = (build(spec)?, escape_controls(name));
            self.progress.stage(&format!("Rating {name}"), games);
            let rating = ladder.rate(&name, &*player, &self.progress)?;
            if let Some(misfit) = rating.misfit() {
                self.progress.warn(format!("`{name}` {misfit}"));
            }
            Ok(rating)
        };
        Ok(Ratings { ratings: specs.iter().zip(&names).map(rate).collect::<Result<_>>()? })
    }
}
