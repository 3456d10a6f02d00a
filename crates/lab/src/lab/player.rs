//! Players by name, and a program's own.

use std::sync::Arc;

use fliplab_core::error::{Error, Result, bail};
use fliplab_core::game::{GameName, History, Move, Moves, Rules, Stones};
use fliplab_core::player::{
    self as inner, Choice, Context, CustomPlayer, Network, PlayerDefinition, PlayerSpec, Tensor,
};
use fliplab_core::rng::Rng;

use super::board::{Board, Game};
use super::state::Lab;

/// Someone who can move: a built-in player, an engine, a saved model, or one of your own.
#[derive(Clone)]
pub struct Player {
    pub(super) rules: Rules,
    pub(super) inner: Arc<dyn inner::Player>,
}

impl Player {
    /// The moves that it rates best, ignoring its `epsilon`.
    pub fn best_moves(&self, board: &Board) -> Result<Vec<Move>> {
        Ok(self.choice(board)?.best.iter().collect())
    }

    /// Chooses one move. The `seed` and the turn decide any random choice.
    pub fn choose(&self, board: &Board, seed: u64) -> Result<Move> {
        Ok(self.choice(board)?.pick(Rng::new(seed, board.moves().len() as u64).draw()))
    }

    #[doc(hidden)]
    pub fn choice(&self, board: &Board) -> Result<Choice> {
        let history = self.unfinished(board)?;
        self.inner.choose(history, history.position().legal)
    }

    /// The history of a board, which must be of the player's game and not over.
    pub(super) fn unfinished<'a>(&self, board: &'a Board) -> Result<History<'a>> {
        let history = board.0.history();
        if history.rules != self.rules {
            bail!("this player plays {}, not {}", self.rules, history.rules);
        }
        if history.position().is_over() {
            bail!("the game is over");
        }
        Ok(history)
    }
}

/// The settings of a game, as far as the user has given them.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameChoice {
    pub name: Option<GameName>,
    pub pile: Option<usize>,
    pub take: Option<usize>,
}

impl From<Game> for GameChoice {
    fn from(Game(rules): Game) -> Self {
        let named = |name| Self { name: Some(name), ..Self::default() };
        match rules {
            Rules::Othello => named(GameName::Othello),
            Rules::Tictactoe => named(GameName::Tictactoe),
            Rules::Stones(Stones { pile, take }) => {
                Self { pile: Some(pile.into()), take: Some(take.into()), ..named(GameName::Stones) }
            }
        }
    }
}

/// A player that a program has registered.
struct ClosurePlayer<F> {
    name: String,
    best_moves: F,
}

impl<F: Fn(&Board, &[Move]) -> Result<Vec<Move>> + Send + Sync> inner::Player for ClosurePlayer<F> {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        let locate =
            |error: Error| error.context(format!("player `{}`", self.name)).at(history.place());
        let best = (self.best_moves)(&Board(history.into()), &Vec::from_iter(allowed.iter()));
        let best: Moves = best.map_err(locate)?.into_iter().collect();

        if best.is_empty() || !best.iter().all(|mv| allowed.contains(mv)) {
            let names =
                |moves: Moves| Vec::from_iter(moves.iter().map(|mv| history.rules.move_name(mv)));
            let (allowed, named) = (names(allowed).join(" "), names(best).join(" "));
            let cause = format!("it must name one or more of the moves [{allowed}], not [{named}]");
            return Err(locate(Error::new(cause)));
        }
        Ok(best.into())
    }
}

impl Lab {
    #[must_use]
    pub fn with_player(
        self,
        name: &str,
        identity: &str,
        best_moves: impl Fn(&Board, &[Move]) -> Result<Vec<Move>> + Send + Sync + 'static,
    ) -> Self {
        let player = Arc::new(ClosurePlayer { name: name.to_owned(), best_moves });
        self.register(name, identity, PlayerDefinition::Built(player), None)
    }

    #[must_use]
    pub fn with_named_player(self, name: &str, identity: &str, player: Player) -> Self {
        self.register(name, identity, PlayerDefinition::Built(player.inner), Some(player.rules))
    }

    #[must_use]
    pub fn with_network(
        self,
        name: &str,
        identity: &str,
        predict: impl Fn(Tensor) -> Result<(Tensor, Tensor)> + Send + Sync + 'static,
    ) -> Self {
        let network = Arc::new(Network { name: name.to_owned(), predict });
        self.register(name, identity, PlayerDefinition::Built(network), None)
    }

    pub fn with_alias(self, name: &str, identity: &str, player: &str) -> Result<Self> {
        let spec = self.registry.player_spec(player)?;
        let is_alias = |part: &str| {
            let known = self.registry.players.get(part).map(|known| &known.definition);
            part == name || matches!(known, Some(PlayerDefinition::Alias(_)))
        };
        if spec.parts().filter_map(PlayerSpec::registered_name).any(is_alias) {
            bail!("the search `{name}` cannot be guided by a search");
        }
        let rules = self.game_of(std::slice::from_ref(&spec))?;
        Ok(self.register(name, identity, PlayerDefinition::Alias(spec), rules))
    }

    fn register(
        mut self,
        name: &str,
        identity: &str,
        definition: PlayerDefinition,
        rules: Option<Rules>,
    ) -> Self {
        let player = CustomPlayer { identity: identity.to_owned(), definition, rules };
        self.registry.players.insert(name.to_owned(), player);
        self
    }

    pub fn player(&self, game: Game, player: &str) -> Result<Player> {
        self.build_player(&self.registry.player_spec(player)?, game.0, false)
    }

    /// `trusted` means that the user typed the player, which allows an engine's command to run.
    pub fn build_player(&self, spec: &PlayerSpec, rules: Rules, trusted: bool) -> Result<Player> {
        Ok(Player { rules, inner: spec.build(self.context_for(spec, rules, trusted))? })
    }

    pub(super) fn context_for(
        &self,
        spec: &PlayerSpec,
        rules: Rules,
        trusted: bool,
    ) -> Context<'_> {
        let allow_exec = self.allow_exec || trusted && spec.is_external();
        Context { allow_exec, ..self.environment().context(rules) }
    }

    /// The player that an optional `argument` names, or else the `default` for its game.
    pub(super) fn player_or_default(
        &self,
        argument: Option<&str>,
        choice: GameChoice,
        default: fn(Rules) -> &'static str,
    ) -> Result<(PlayerSpec, Rules)> {
        let named = argument.map(|text| self.registry.player_spec(text)).transpose()?;
        let rules = self.rules_for(choice, named.as_slice())?;
        Ok((named.map_or_else(|| PlayerSpec::parse(default(rules)), Ok)?, rules))
    }

    /// The game of the first model among `players`, or else of a registered player that has one.
    fn game_of(&self, players: &[PlayerSpec]) -> Result<Option<Rules>> {
        let parts = || players.iter().flat_map(PlayerSpec::parts);
        let model = parts().find_map(PlayerSpec::model_file).map(|file| self.registry.load(file));
        let registered =
            |spec: &PlayerSpec| self.registry.players.get(spec.registered_name()?)?.rules;
        let of_model = model.transpose()?.map(|fitted| fitted.task.game);
        Ok(of_model.or_else(|| parts().find_map(registered)))
    }

    /// Completes `choice` from the game of the `players`, or else by default.
    pub(super) fn rules_for(&self, choice: GameChoice, players: &[PlayerSpec]) -> Result<Rules> {
        let GameChoice { name, pile, take } = choice;
        match (name, self.game_of(players)?) {
            (None | Some(GameName::Stones), Some(Rules::Stones(stones))) => {
                let pile = pile.unwrap_or(stones.pile.into());
                let take = take.unwrap_or(stones.take.into());
                Rules::new(GameName::Stones, Some(pile), Some(take))
            }
            (None, Some(rules)) if pile.or(take).is_none() => Ok(rules),
            _ => Rules::new(name.unwrap_or_default(), pile, take),
        }
    }
}
