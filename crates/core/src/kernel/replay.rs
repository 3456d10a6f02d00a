//! Replays Othello games in lockstep, and ranks the moves of every position by their flips.

use super::vector::{PASS, Vector, flips};
use crate::game::othello::{FlipRanking, bits};
use crate::game::{Move, Moves, Position, Rules, Side};

/// The number of games replayed at once: few enough for all their positions to fit the L1 cache.
pub(crate) const REPLAY_LANES: usize = 8;

/// One position of each game.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct LanePositions {
    own: [u64; REPLAY_LANES],
    opp: [u64; REPLAY_LANES],
    legal: [u64; REPLAY_LANES],
    /// 1 where White is to move.
    side: [u64; REPLAY_LANES],
    counts: [[u64; REPLAY_LANES]; 5],
}

pub(crate) struct ReplayBatch {
    /// The moves, a byte each and eight to a word.
    moves: [[u64; REPLAY_LANES]; 8],
    longest: usize,
    turns: [LanePositions; 61],
    /// The squares that were played against the rules.
    illegal: [u64; REPLAY_LANES],
}

impl ReplayBatch {
    pub(crate) fn new() -> Self {
        Self {
            moves: Default::default(),
            longest: 0,
            turns: [LanePositions::default(); 61],
            illegal: [0; REPLAY_LANES],
        }
    }

    /// Takes at most [`REPLAY_LANES`] games, of at most 60 moves.
    pub(crate) fn load<'a>(&mut self, games: impl Iterator<Item = &'a [Move]>) {
        self.longest = 0;
        for (lane, moves) in games.enumerate() {
            let mut bytes = [PASS; 64];
            bytes.iter_mut().zip(moves).for_each(|(byte, mv)| *byte = mv.0);
            for (words, &bytes) in self.moves.iter_mut().zip(bytes.as_chunks().0) {
                words[lane] = u64::from_le_bytes(bytes);
            }
            self.longest = self.longest.max(moves.len());
        }
    }

    pub(crate) fn is_legal(&self, lane: usize) -> bool {
        self.illegal[lane] == 0
    }

    /// A legal game's positions from the start. Those after its last move are garbage.
    pub(crate) fn positions(&self, lane: usize) -> impl Iterator<Item = Position> {
        self.turns.iter().map(move |turn| Position {
            own: turn.own[lane],
            opp: turn.opp[lane],
            legal: Moves(turn.legal[lane]),
            side: if turn.side[lane] == 0 { Side::Black } else { Side::White },
        })
    }

    #[inline]
    pub(crate) fn ranking(&self, lane: usize, turn: usize) -> FlipRanking {
        let LanePositions { counts, legal, .. } = &self.turns[turn];
        let counts = std::array::from_fn(|plane| counts[plane][lane]);
        FlipRanking::from_counts(counts, Moves(legal[lane]))
    }
}

/// Replays the games as `N` vectors.
#[inline(always)]
#[allow(
    clippy::needless_range_loop,
    reason = "a closure would be compiled without the vector instructions"
)]
pub(super) fn replay<V: Vector, const N: usize>(games: &mut ReplayBatch) {
    let (start, none, one) = (Rules::Othello.start(), V::splat(0), V::splat(1));
    for first in (0..REPLAY_LANES).step_by(REPLAY_LANES / N) {
        let (mut own, mut opp, mut side, mut illegal) =
            (V::splat(start.own), V::splat(start.opp), none, none);
        for (number, turn) in games.turns[..=games.longest].iter_mut().enumerate() {
            let mut counts = bits::flip_counts(own, opp);
            let mut legal = bits::legal_from_counts(counts, own, opp);
            if !legal.if_zero(!(own | opp), none).is_zero() {
                // As in `othello::position`, a side passes only if the other can move.
                let replies = legal.if_zero(bits::legal(opp, own), none);
                (own, opp) = (replies.if_zero(own, opp), replies.if_zero(opp, own));
                (side, legal) = (replies.if_zero(side, side ^ one), legal | replies);
                counts = bits::flip_counts(own, opp);
            }

            own.store(&mut turn.own[first..]);
            opp.store(&mut turn.opp[first..]);
            legal.store(&mut turn.legal[first..]);
            side.store(&mut turn.side[first..]);
            for plane in 0..5 {
                counts[plane].store(&mut turn.counts[plane][first..]);
            }

            let at = V::load(&games.moves[number / 8][first..]) >> (number % 8 * 8) as u32
                & V::splat(0xff);
            let (square, flips) = (one.shl_by(at), flips(own, opp, at));
            (own, opp, side, illegal) =
                (opp ^ flips, own | flips | square, side ^ one, illegal | square & !legal);
        }
        illegal.store(&mut games.illegal[first..]);
    }
}
