//! What a feature may look at.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use super::batch::BatchFeature;
use super::context::GameContext;
use crate::game::othello::FlipRanking;
use crate::game::{History, Move, Position};

/// One moment of a game, as the side to move sees it.
///
/// Sets of squares are bitboards: bit 0 is a1, bit 7 is h1 and bit 63 is h8.
pub struct Decision<'a> {
    pub(super) history: History<'a>,
    pub(super) context: &'a GameContext<'a>,
    pub(super) candidates: usize,
    /// The move that is being evaluated, and the position after it.
    pub(super) played: Option<(Move, Position)>,
    /// False for a position from a file that does not give the mover's colour.
    pub(super) has_colour: bool,
    discs: (u64, u64),
    ranking: OnceCell<FlipRanking>,
}

impl<'a> Decision<'a> {
    #[inline]
    pub(super) fn new(
        history: History<'a>,
        context: &'a GameContext<'a>,
        candidates: usize,
        played: Option<(Move, Position)>,
    ) -> Self {
        let discs = (history.position().own, history.position().opp);
        let ranking = OnceCell::new();
        Self { history, context, candidates, played, has_colour: true, discs, ranking }
    }

    /// The number of moves made so far. Passes do not count.
    pub fn turn(&self) -> usize {
        self.history.moves_played()
    }

    /// The mover's discs.
    pub fn own(&self) -> u64 {
        self.discs.0
    }

    /// The opponent's discs.
    pub fn opp(&self) -> u64 {
        self.discs.1
    }

    /// The square that was played `lag` moves ago, by either side, from 0 for a1 to 63 for h8.
    pub fn earlier_move(&self, lag: usize) -> Option<usize> {
        Some(self.history.moves.get(self.history.turn().checked_sub(lag)?)?.index())
    }

    /// Supplies the flip ranking where it is already known, to save computing it.
    #[inline]
    pub(super) fn ranked(self, ranking: Option<FlipRanking>) -> Self {
        Self { ranking: ranking.map_or_else(OnceCell::new, OnceCell::from), ..self }
    }

    #[inline]
    pub(super) fn ranking(&self) -> FlipRanking {
        *self.ranking.get_or_init(|| FlipRanking::of(self.history.position()))
    }

    /// The values of a batch feature, unless one is missing.
    pub(super) fn batch_values(
        &self,
        feature: &Arc<BatchFeature>,
        sees_move: bool,
    ) -> Option<Cow<'a, [f64]>> {
        let mv = if sees_move { Some(self.played?.0) } else { None };
        self.context.batch_values(feature, (self.own(), self.opp(), mv))
    }

    /// The decision of `lag` moves ago, with the move that was made at it.
    pub(super) fn earlier(&self, lag: usize) -> Option<Self> {
        let turn = self.history.turn().checked_sub(lag)?;
        let played = Some(self.history.played(turn));
        Some(Self::new(self.history.at(turn), self.context, self.candidates, played))
    }

    /// This decision as if its candidate of this `number`, from 1, were played.
    pub(super) fn with_candidate(&self, number: usize) -> Option<Self> {
        let mv = self.ranking().iter().nth(number - 1)?;
        let played = Some((mv, self.history.rules.play(self.history.position(), mv)));
        Some(Self { played, ranking: self.ranking.clone(), ..*self })
    }

    /// This decision with the discs as they lie after the move.
    pub(super) fn after(&self) -> Option<Self> {
        let (_, next) = self.played?;
        let discs = next.discs(self.history.position().side);
        Some(Self { discs, ranking: OnceCell::new(), ..*self })
    }
}
