//! Where the features that ask a player get its values: from what was stored with a dataset, or
//! else from the player, once for each position. Those that are measured in bulk get theirs here
//! too.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::batch::{BatchFeature, BoardKey, Prefetched};
use crate::error::{Error, Result};
use crate::game::History;
use crate::player::{Context, Player, PlayerSpec, WeightsPlayer};

/// A value for each legal move, from the lowest move.
pub(crate) type LegalMoveValues = SmallVec<[f32; 16]>;

/// Those of every decision of a game, one after another.
pub type GameValues = Box<[f32]>;

/// A player that some feature asks.
#[derive(Clone)]
pub struct FeaturePlayer {
    pub spec: PlayerSpec,
    player: Arc<dyn Player>,
    /// What it has said of some games already: the number of the first, and the values of each.
    pub known: Option<(usize, Arc<[GameValues]>)>,
}

impl FeaturePlayer {
    /// Its values at the end of `history`. A move that it does not know counts as even.
    fn values(&self, history: History) -> Result<LegalMoveValues> {
        let moves = self.player.move_values(history)?.moves;
        Ok(moves.iter().map(|judged| judged.value.unwrap_or_default() as f32).collect())
    }

    /// The same, where that may be a part of a `game` that it has been asked about.
    pub fn values_in(&self, game: Option<usize>, history: History) -> Result<LegalMoveValues> {
        game.and_then(|game| self.stored_values(game, history))
            .map_or_else(|| self.values(history), Ok)
    }

    pub fn values_of_game(&self, game: History) -> Result<GameValues> {
        let mut all = Vec::new();
        for turn in 0..game.turn() {
            all.extend(self.values(game.at(turn))?);
        }
        Ok(all.into())
    }

    fn stored_values(&self, game: usize, history: History) -> Option<LegalMoveValues> {
        let (first, games) = self.known.as_ref()?;
        let earlier = history.positions[..history.turn()].iter().map(|then| then.legal.len());
        let values = games.get(game.checked_sub(*first)?)?.get(earlier.sum::<usize>()..)?;
        values.get(..history.position().legal.len()).map(LegalMoveValues::from_slice)
    }
}

/// All the players that a question asks, and what has been measured for it beforehand.
#[derive(Clone, Default)]
pub struct FeatureContext {
    pub players: Vec<FeaturePlayer>,
    prefetched: Option<Arc<Prefetched>>,
}

impl FeatureContext {
    /// Adds the player of a `spec`, unless it has it already.
    pub(super) fn add_player(&mut self, spec: &PlayerSpec, context: Context) -> Result<()> {
        if self.players.iter().all(|feature_player| feature_player.spec != *spec) {
            let player = spec.build(context)?;
            self.players.push(FeaturePlayer { spec: spec.clone(), player, known: None });
        }
        Ok(())
    }

    /// One that takes no time, and gives about as many different values as these `players`.
    pub fn with_stubs<'a>(players: impl Iterator<Item = &'a PlayerSpec>) -> Self {
        let player = Arc::new(WeightsPlayer::standard());
        let quick = |spec: &PlayerSpec| FeaturePlayer {
            spec: spec.clone(),
            player: player.clone(),
            known: None,
        };
        Self { players: players.map(quick).collect(), prefetched: None }
    }

    /// This panel, knowing the values of all that `note` looks at.
    pub fn prefetch(&self, note: impl FnOnce(&GameContext) -> Result<()>) -> Result<Self> {
        let (nobody, wanted) = (Self::default(), RefCell::default());
        note(&GameContext { requests: Some(&wanted), ..nobody.for_game(None) })?;
        Ok(Self { prefetched: Some(Arc::new(wanted.into_inner().measure()?)), ..self.clone() })
    }

    /// For the decisions of one line of play, which may be a `game` that the advisers know.
    #[inline]
    pub fn for_game(&self, game: Option<usize>) -> GameContext<'_> {
        let (said, failure) = Default::default();
        GameContext { context: self, game, cache: said, requests: None, failure }
    }
}

pub struct GameContext<'a> {
    context: &'a FeatureContext,
    game: Option<usize>,
    /// By adviser and turn.
    cache: RefCell<Vec<((usize, usize), LegalMoveValues)>>,
    /// If boards are only being noted: the list of them.
    requests: Option<&'a RefCell<Prefetched>>,
    failure: RefCell<Option<Error>>,
}

impl GameContext<'_> {
    /// None if the player fails. A feature cannot tell why, so [`Self::check`] does.
    pub(super) fn values(&self, spec: &PlayerSpec, history: History) -> Option<LegalMoveValues> {
        let nth =
            self.context.players.iter().position(|feature_player| feature_player.spec == *spec)?;
        let (key, mut said) = ((nth, history.turn()), self.cache.borrow_mut());
        if let Some((_, values)) = said.iter().rfind(|(known, _)| *known == key) {
            return Some(values.clone());
        }
        if history.position().is_over() || self.failure.borrow().is_some() {
            return None;
        }

        let values = self.context.players[nth].values_in(self.game, history);
        let values = values.map_err(|error| self.failure.replace(Some(error))).ok()?;
        said.push((key, values.clone()));
        Some(values)
    }

    /// Those of a feature that is measured in bulk. None if one is missing, or if it fails.
    pub(super) fn batch_values(
        &self,
        feature: &Arc<BatchFeature>,
        board: BoardKey,
    ) -> Option<Cow<'_, [f64]>> {
        if let Some(wanted) = self.requests {
            wanted.borrow_mut().request(feature, board);
            return None;
        }

        let values =
            match self.context.prefetched.as_ref().and_then(|known| known.get(feature, board)) {
                Some(known) => Cow::Borrowed(known),
                None if self.failure.borrow().is_some() => return None,
                None => {
                    let values = feature.values([board].iter());
                    Cow::Owned(values.map_err(|error| self.failure.replace(Some(error))).ok()?)
                }
            };
        Some(values).filter(|values| !values.iter().any(|value| value.is_nan()))
    }

    /// Fails if a player or a feature has. Whoever has measured anything must ask.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
