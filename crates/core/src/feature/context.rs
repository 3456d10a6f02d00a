//! Supplies the values of player features and batch features. A player's values come from those
//! stored with a dataset, or else from the player, once for each position.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use super::batch::{BatchFeature, BoardKey, Prefetched};
use crate::error::{Error, Result};
use crate::game::History;
use crate::player::{Context, PerMove, Player, PlayerSpec, WeightsPlayer};
use crate::record::{GameRecord, TagNumbers};

/// The move values of every decision of a game, concatenated.
pub type GameValues = Box<[f32]>;

/// A player whose move values a feature uses.
#[derive(Clone)]
pub struct FeaturePlayer {
    pub spec: PlayerSpec,
    player: Arc<dyn Player>,
    /// Stored values of consecutive games: the number of the first game, and each game's values.
    pub stored: Option<(usize, Arc<[GameValues]>)>,
}

impl FeaturePlayer {
    /// The move values at the end of `history`. A move without a value counts as 0.
    fn values(&self, history: History) -> Result<PerMove> {
        let moves = self.player.move_values(history)?.moves;
        Ok(moves.iter().map(|entry| entry.value.unwrap_or_default() as f32).collect())
    }

    /// The move values at the end of `history`, from the stored values of `game` if there are any.
    pub fn values_in(&self, game: Option<usize>, history: History) -> Result<PerMove> {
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

    fn stored_values(&self, game: usize, history: History) -> Option<PerMove> {
        let (first, games) = self.stored.as_ref()?;
        let earlier = history.positions[..history.turn()].iter().map(|then| then.legal.len());
        let values = games.get(game.checked_sub(*first)?)?.get(earlier.sum::<usize>()..)?;
        values.get(..history.position().legal.len()).map(PerMove::from_slice)
    }
}

/// An encoder's feature players, and the prefetched values of its batch features.
#[derive(Clone, Default)]
pub struct FeatureContext {
    pub players: Vec<FeaturePlayer>,
    prefetched: Option<Arc<Prefetched>>,
}

impl FeatureContext {
    /// Builds and adds the player of `spec`, unless it is already there.
    pub(super) fn add_player(&mut self, spec: &PlayerSpec, context: Context) -> Result<()> {
        if self.players.iter().all(|player| player.spec != *spec) {
            let player = spec.build(context)?;
            self.players.push(FeaturePlayer { spec: spec.clone(), player, stored: None });
        }
        Ok(())
    }

    /// A context with a fast stub for each of `players`, which gives about as many distinct values.
    pub fn with_stubs<'a>(players: impl Iterator<Item = &'a PlayerSpec>) -> Self {
        let stub = |spec: &PlayerSpec| {
            let player = Arc::new(WeightsPlayer::standard());
            FeaturePlayer { spec: spec.clone(), player, stored: None }
        };
        Self { players: players.map(stub).collect(), prefetched: None }
    }

    /// A copy of this context, with the values of all boards that `request` asks for prefetched.
    pub fn prefetch(&self, request: impl FnOnce(&GameContext) -> Result<()>) -> Result<Self> {
        let (empty, requests) = (Self::default(), RefCell::default());
        request(&GameContext { requests: Some(&requests), ..empty.for_game(None) })?;
        Ok(Self { prefetched: Some(Arc::new(requests.into_inner().measure()?)), ..self.clone() })
    }

    /// The context of one line of play. `game` is its number among the stored values, if any.
    #[inline]
    pub fn for_game(&self, game: Option<usize>) -> GameContext<'_> {
        let (cache, failure) = Default::default();
        GameContext { context: self, game, numbers: None, cache, requests: None, failure }
    }
}

pub struct GameContext<'a> {
    context: &'a FeatureContext,
    game: Option<usize>,
    pub(super) numbers: Option<&'a TagNumbers>,
    /// Move values, keyed by the player's index and the turn.
    cache: RefCell<Vec<((usize, usize), PerMove)>>,
    /// During a prefetch, boards are collected here instead of being measured.
    requests: Option<&'a RefCell<Prefetched>>,
    failure: RefCell<Option<Error>>,
}

impl<'a> GameContext<'a> {
    /// The context, with the year and the ratings of a `game`.
    #[inline]
    pub fn with_tags(self, game: &'a GameRecord) -> Self {
        Self { numbers: game.numbers.as_deref(), ..self }
    }

    /// None if the player fails. Features cannot return errors, so [`Self::check`] reports it.
    pub(super) fn values(&self, spec: &PlayerSpec, history: History) -> Option<PerMove> {
        let nth = self.context.players.iter().position(|player| player.spec == *spec)?;
        let (key, mut cache) = ((nth, history.turn()), self.cache.borrow_mut());
        if let Some((_, values)) = cache.iter().rfind(|(known, _)| *known == key) {
            return Some(values.clone());
        }
        if history.position().is_over() || self.failure.borrow().is_some() {
            return None;
        }

        let values = self.context.players[nth].values_in(self.game, history);
        let values = values.map_err(|error| self.failure.replace(Some(error))).ok()?;
        cache.push((key, values.clone()));
        Some(values)
    }

    /// A batch feature's values for `board`. None if a value is missing or the feature fails.
    pub(super) fn batch_values(
        &self,
        feature: &Arc<BatchFeature>,
        board: BoardKey,
    ) -> Option<Cow<'_, [f64]>> {
        if let Some(requests) = self.requests {
            requests.borrow_mut().request(feature, board);
            return None;
        }

        let prefetched = self.context.prefetched.as_ref();
        let values = match prefetched.and_then(|known| known.get(feature, board)) {
            Some(known) => Cow::Borrowed(known),
            None if self.failure.borrow().is_some() => return None,
            None => {
                let values = feature.values([board].iter());
                Cow::Owned(values.map_err(|error| self.failure.replace(Some(error))).ok()?)
            }
        };
        Some(values).filter(|values| !values.iter().any(|value| value.is_nan()))
    }

    /// Returns the error of any player or batch feature that failed. Call this after encoding.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
