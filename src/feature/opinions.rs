//! Where the features that ask a player get its values: from what was stored with a dataset, or
//! else from the player, once for each position. Those that are measured in bulk get theirs here
//! too.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::bulk::{Board, Bulk, Measurements};
use crate::error::{Error, Result};
use crate::game::History;
use crate::player::{Context, Player, PlayerSpec, Weighted};

/// A value for each legal move, from the lowest move.
pub(crate) type Values = SmallVec<[f32; 16]>;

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

    /// The same, where that may be a part of a `game` that it has been asked about.
    pub(crate) fn values_in(&self, game: Option<usize>, history: History) -> Result<Values> {
        game.and_then(|game| self.recalled(game, history)).map_or_else(|| self.values(history), Ok)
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

/// All the players that a question asks, and what has been measured for it beforehand.
#[derive(Clone, Default)]
pub(crate) struct Panel {
    pub(crate) advisers: Vec<Adviser>,
    measured: Option<Arc<Measurements>>,
}

impl Panel {
    /// Adds the player of a `spec`, unless it has it already.
    pub(super) fn seat(&mut self, spec: &PlayerSpec, context: Context) -> Result<()> {
        if self.advisers.iter().all(|adviser| adviser.spec != *spec) {
            let player = spec.build(context)?;
            self.advisers.push(Adviser { spec: spec.clone(), player, known: None });
        }
        Ok(())
    }

    /// One that takes no time, and gives about as many different values as these `players`.
    pub(crate) fn standing_in_for<'a>(players: impl Iterator<Item = &'a PlayerSpec>) -> Self {
        let player = Arc::new(Weighted::standard());
        let quick =
            |spec: &PlayerSpec| Adviser { spec: spec.clone(), player: player.clone(), known: None };
        Self { advisers: players.map(quick).collect(), measured: None }
    }

    /// This panel, knowing the values of all that `note` looks at.
    pub(crate) fn measuring(&self, note: impl FnOnce(&Opinions) -> Result<()>) -> Result<Self> {
        let (nobody, wanted) = (Self::default(), RefCell::default());
        note(&Opinions { wanted: Some(&wanted), ..nobody.opinions(None) })?;
        Ok(Self { measured: Some(Arc::new(wanted.into_inner().measure()?)), ..self.clone() })
    }

    /// For the decisions of one line of play, which may be a `game` that the advisers know.
    #[inline]
    pub(crate) fn opinions(&self, game: Option<usize>) -> Opinions<'_> {
        let (said, failure) = Default::default();
        Opinions { panel: self, game, said, wanted: None, failure }
    }
}

pub(crate) struct Opinions<'a> {
    panel: &'a Panel,
    game: Option<usize>,
    /// By adviser and turn.
    said: RefCell<Vec<((usize, usize), Values)>>,
    /// If boards are only being noted: the list of them.
    wanted: Option<&'a RefCell<Measurements>>,
    failure: RefCell<Option<Error>>,
}

impl Opinions<'_> {
    /// None if the player fails. A feature cannot tell why, so [`Self::check`] does.
    pub(super) fn values(&self, spec: &PlayerSpec, history: History) -> Option<Values> {
        let nth = self.panel.advisers.iter().position(|adviser| adviser.spec == *spec)?;
        let (key, mut said) = ((nth, history.turn()), self.said.borrow_mut());
        if let Some((_, values)) = said.iter().rfind(|(known, _)| *known == key) {
            return Some(values.clone());
        }
        if history.position().is_over() || self.failure.borrow().is_some() {
            return None;
        }

        let values = self.panel.advisers[nth].values_in(self.game, history);
        let values = values.map_err(|error| self.failure.replace(Some(error))).ok()?;
        said.push((key, values.clone()));
        Some(values)
    }

    /// Those of a feature that is measured in bulk. None if one is missing, or if it fails.
    pub(super) fn measured(&self, bulk: &Arc<Bulk>, board: Board) -> Option<Cow<'_, [f64]>> {
        if let Some(wanted) = self.wanted {
            wanted.borrow_mut().note(bulk, board);
            return None;
        }

        let values = match self.panel.measured.as_ref().and_then(|known| known.get(bulk, board)) {
            Some(known) => Cow::Borrowed(known),
            None if self.failure.borrow().is_some() => return None,
            None => {
                let values = bulk.values([board].iter());
                Cow::Owned(values.map_err(|error| self.failure.replace(Some(error))).ok()?)
            }
        };
        Some(values).filter(|values| !values.iter().any(|value| value.is_nan()))
    }

    /// Fails if a player or a feature has. Whoever has measured anything must ask.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
