//! Where the features that ask a player get its values: from what was stored with a dataset, or
//! else from the player, once for each position.

use std::cell::RefCell;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::game::History;
use crate::player::{Context, Player, PlayerSpec, Weighted};

/// A value for each legal move, from the lowest move.
pub(super) type Values = SmallVec<[f32; 16]>;

/// Those of every decision of a game, one after another.
pub(crate) type GameValues = Box<[f32]>;

/// A player that some feature asks.
#[derive(Clone)]
pub(crate) struct Adviser {
    pub(crate) spec: PlayerSpec,
    player: Arc<dyn Player>,
    /// What it has said of some games already: the number of the first, and the values of each.
    pub(crate) known: Option<(usize, Arc<[GameValues]>)>,
}

impl Adviser {
    /// Its values at the end of `history`. A move that it does not know counts as even.
    fn values(&self, history: History) -> Result<Values> {
        let moves = self.player.opinion(history)?.moves;
        Ok(moves.iter().map(|judged| judged.value.unwrap_or_default() as f32).collect())
    }

    pub(crate) fn values_of_game(&self, game: History) -> Result<GameValues> {
        let mut all = Vec::new();
        for turn in 0..game.turn() {
            all.extend(self.values(game.at(turn))?);
        }
        Ok(all.into())
    }

    fn recalled(&self, game: usize, history: History) -> Option<Values> {
        let (first, games) = self.known.as_ref()?;
        let earlier = history.positions[..history.turn()].iter().map(|then| then.legal.len());
        let values = games.get(game.checked_sub(*first)?)?.get(earlier.sum::<usize>()..)?;
        values.get(..history.position().legal.len()).map(Values::from_slice)
    }
}

/// All the players that a question asks.
#[derive(Clone, Default)]
pub(crate) struct Panel(pub(crate) Vec<Adviser>);

impl Panel {
    /// Adds the player of a `spec`, unless it has it already.
    pub(super) fn seat(&mut self, spec: &PlayerSpec, context: Context) -> Result<()> {
        if self.0.iter().all(|adviser| adviser.spec != *spec) {
            self.0.push(Adviser { spec: spec.clone(), player: spec.build(context)?, known: None });
        }
        Ok(())
    }

    /// One that takes no time, and gives about as many different values as these `players`.
    pub(crate) fn standing_in_for<'a>(players: impl Iterator<Item = &'a PlayerSpec>) -> Self {
        let player = Arc::new(Weighted::standard());
        let quick =
            |spec: &PlayerSpec| Adviser { spec: spec.clone(), player: player.clone(), known: None };
        Self(players.map(quick).collect())
    }

    /// For the decisions of one line of play, which may be a `game` that the advisers know.
    #[inline]
    pub(crate) fn opinions(&self, game: Option<usize>) -> Opinions<'_> {
        Opinions { advisers: &self.0, game, said: RefCell::default(), failure: RefCell::default() }
    }
}

pub(crate) struct Opinions<'a> {
    advisers: &'a [Adviser],
    game: Option<usize>,
    /// By adviser and turn.
    said: RefCell<Vec<((usize, usize), Values)>>,
    failure: RefCell<Option<Error>>,
}

impl Opinions<'_> {
    /// None if the player fails. A feature cannot tell why, so [`Self::check`] does.
    pub(super) fn values(&self, spec: &PlayerSpec, history: History) -> Option<Values> {
        let nth = self.advisers.iter().position(|adviser| adviser.spec == *spec)?;
        let (key, mut said) = ((nth, history.turn()), self.said.borrow_mut());
        if let Some((_, values)) = said.iter().rfind(|(known, _)| *known == key) {
            return Some(values.clone());
        }
        if history.position().is_over() || self.failure.borrow().is_some() {
            return None;
        }

        let adviser = &self.advisers[nth];
        let recalled = self.game.and_then(|game| adviser.recalled(game, history));
        let values = recalled.map_or_else(|| adviser.values(history), Ok);
        let values = values.map_err(|error| self.failure.replace(Some(error))).ok()?;
        said.push((key, values.clone()));
        Some(values)
    }

    /// Fails if a player has. Whoever has measured anything must ask.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
