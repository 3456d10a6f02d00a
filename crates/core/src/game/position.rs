//! The small values that every game shares.

/// A player's colour. Black moves first in every game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The first player.
    Black,
    /// The second player.
    White,
}

impl Side {
    /// The opponent.
    #[must_use]
    pub fn other(self) -> Self {
        if self == Self::Black { Self::White } else { Self::Black }
    }

    /// 1 for Black and -1 for White: the factor that turns Black's result into this side's.
    pub fn sign(self) -> i8 {
        if self == Self::Black { 1 } else { -1 }
    }
}

impl std::fmt::Display for Side {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

/// A square, counted along the rows from a1, or the number of stones taken. Always below 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(pub(crate) u8);

impl Move {
    #[doc(hidden)]
    pub fn bit(self) -> u64 {
        1 << self.0
    }

    /// For an index that is known to be below 64.
    #[doc(hidden)]
    pub fn new(index: u8) -> Self {
        Self(index)
    }

    /// The move with this [`index`](Self::index), or `None` unless it is below 64.
    pub fn from_index(index: usize) -> Option<Self> {
        (index < 64).then_some(Self(index as u8))
    }

    /// The square from 0 for a1, or the number of stones.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of moves as a bitboard: bit `i` is the move whose [`Move::index`] is `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Moves(pub u64);

impl Moves {
    /// The number of moves in the set.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set has no moves.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `mv` is in the set.
    pub fn contains(self, mv: Move) -> bool {
        self.0 & mv.bit() != 0
    }

    /// How many moves are lower than `mv`, which is its position in [`Self::iter`].
    #[inline]
    pub(crate) fn count_below(self, mv: Move) -> usize {
        Self(self.0 & (mv.bit() - 1)).len()
    }

    /// The move with the lowest index, or `None` if the set is empty.
    pub fn first(self) -> Option<Move> {
        (self.0 != 0).then(|| Move(self.0.trailing_zeros() as u8))
    }

    /// The moves, in ascending order of index.
    pub fn iter(mut self) -> impl Iterator<Item = Move> {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }

    /// The moves of the highest value. Values that differ only by rounding are equal.
    #[doc(hidden)]
    pub fn best_by(self, mut value: impl FnMut(Move) -> f64) -> Self {
        let (mut best, mut top) = (0, f64::NEG_INFINITY);
        for mv in self.iter() {
            let value = value(mv);
            if best == 0 || value > top + 1e-9 {
                (best, top) = (mv.bit(), value);
            } else if value >= top - 1e-9 {
                best |= mv.bit();
            }
        }
        Self(best)
    }
}

impl FromIterator<Move> for Moves {
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> Self {
        Self(moves.into_iter().fold(0, |set, mv| set | mv.bit()))
    }
}

impl From<Move> for Moves {
    fn from(mv: Move) -> Self {
        Self(mv.bit())
    }
}

/// A position, seen from the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The mover's discs, with a1 as bit 0. In the stone game, the number of stones taken so far.
    pub own: u64,
    /// The opponent's discs. In the stone game, 0.
    pub opp: u64,
    /// The mover's legal moves.
    pub legal: Moves,
    /// The side to move.
    pub side: Side,
}

impl Position {
    /// Whether there is no legal move. Play skips a side that must pass, so this ends the game.
    pub fn is_over(&self) -> bool {
        self.legal.is_empty()
    }

    /// The discs of `side`, and those of its opponent.
    pub fn discs(&self, side: Side) -> (u64, u64) {
        if side == self.side { (self.own, self.opp) } else { (self.opp, self.own) }
    }
}
