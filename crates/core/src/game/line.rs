//! A game in progress, with every position that it has been through.

use super::diagram::Diagram;
use super::grid::Grid;
use super::position::{Move, Position};
use super::rules::Rules;
use crate::error::{Result, bail};
use crate::rng::Rng;

/// A sequence of legal moves, with every position along the way.
#[derive(Clone, Debug)]
pub struct Line {
    rules: Rules,
    positions: Vec<Position>,
    moves: Vec<Move>,
}

/// A borrowed view of a [`Line`] up to some turn.
#[derive(Clone, Copy, Debug)]
pub struct History<'a> {
    /// The game that is being played.
    pub rules: Rules,
    /// The position before each move, and then the current position.
    pub positions: &'a [Position],
    /// The moves so far, without passes.
    pub moves: &'a [Move],
}

impl Line {
    /// A line at the starting position, with no moves.
    pub fn new(rules: Rules) -> Self {
        let mut positions = Vec::with_capacity(rules.max_moves() + 1);
        positions.push(rules.start());
        Self { rules, positions, moves: Vec::with_capacity(rules.max_moves()) }
    }

    /// Plays `moves` from the start. Fails at the first illegal one.
    pub fn replay(rules: Rules, moves: &[Move]) -> Result<Self> {
        let mut line = Self::new(rules);
        moves.iter().try_for_each(|&mv| line.try_push(mv))?;
        Ok(line)
    }

    /// A complete game of uniformly random moves.
    pub fn random(rules: Rules, rng: &mut Rng) -> Self {
        // Saved models hold a hash of such games, so the random draws must never change.
        let mut line = Self::new(rules);
        loop {
            let legal = line.position().legal;
            let Some(mv) = legal.iter().nth(rng.below(legal.len())) else { return line };
            line.push(mv);
        }
    }

    /// Plays a move without checking that it is legal. [`Self::try_push`] checks.
    #[inline]
    pub fn push(&mut self, mv: Move) {
        self.positions.push(self.rules.play(self.position(), mv));
        self.moves.push(mv);
    }

    /// Plays a move. If it is illegal, fails and leaves the line unchanged.
    pub fn try_push(&mut self, mv: Move) -> Result<()> {
        let position = self.position();
        if !position.legal.contains(mv) {
            let (number, name) = (self.moves.len() + 1, self.rules.move_name(mv));
            if position.is_over() {
                bail!("move {number}, {name}, comes after the end of the game");
            }
            bail!("move {number}, {name}, is illegal for {}", position.side);
        }

        self.push(mv);
        Ok(())
    }

    /// Keeps the first `turn` moves, and takes back the rest.
    pub fn rewind(&mut self, turn: usize) {
        self.moves.truncate(turn);
        self.positions.truncate(turn + 1);
    }

    /// Plays a legal move, calls `visit`, and takes the move back.
    #[doc(hidden)]
    pub fn with_move<T>(&mut self, mv: Move, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.push(mv);
        let result = visit(self);
        self.rewind(self.moves.len() - 1);
        result
    }

    /// The current position.
    pub fn position(&self) -> &Position {
        &self.positions[self.moves.len()]
    }

    /// A view of the whole line.
    pub fn history(&self) -> History<'_> {
        History { rules: self.rules, positions: &self.positions, moves: &self.moves }
    }
}

impl From<History<'_>> for Line {
    fn from(History { rules, positions, moves }: History) -> Self {
        Self { rules, positions: positions.to_vec(), moves: moves.to_vec() }
    }
}

impl<'a> History<'a> {
    /// The number of moves made so far. Passes do not count.
    pub fn turn(&self) -> usize {
        self.moves.len()
    }

    /// The number of moves since the start of the game. It equals the [turn](Self::turn), unless
    /// the history begins at a position from a file.
    #[inline]
    #[doc(hidden)]
    pub fn moves_played(&self) -> usize {
        let Position { own, opp, .. } = *self.position();
        match self.rules {
            Rules::Othello => ((own | opp).count_ones() as usize).saturating_sub(4),
            _ => self.turn(),
        }
    }

    /// Whether it begins at the start, and not at a position from a file.
    #[doc(hidden)]
    pub fn is_from_start(&self) -> bool {
        self.positions[0] == self.rules.start()
    }

    /// Fails if the history begins at a position from a file. `who` is the subject of the message.
    #[doc(hidden)]
    pub fn ensure_from_start(&self, who: &str) -> Result<()> {
        if !self.is_from_start() {
            bail!("{who} needs the moves of a game, and a position from a file has none");
        }
        Ok(())
    }

    /// The current position.
    pub fn position(&self) -> &'a Position {
        &self.positions[self.turn()]
    }

    /// The history as it was after `turn` moves. Panics if that is beyond [`Self::turn`].
    #[inline]
    pub fn at(&self, turn: usize) -> Self {
        Self { rules: self.rules, positions: &self.positions[..=turn], moves: &self.moves[..turn] }
    }

    /// The move that was made at an earlier turn, and where it led.
    #[inline]
    #[doc(hidden)]
    pub fn played(&self, turn: usize) -> (Move, Position) {
        (self.moves[turn], self.positions[turn + 1])
    }

    /// The game after each legal move.
    pub(crate) fn children(&self) -> impl Iterator<Item = Line> {
        self.position().legal.iter().map(|mv| {
            let Self { rules, positions, moves } = *self;
            let positions = [positions, &[rules.play(self.position(), mv)]].concat();
            Line { rules, positions, moves: [moves, &[mv]].concat() }
        })
    }

    /// Whether the side to move has its turn because the other had to pass.
    #[doc(hidden)]
    pub fn follows_pass(&self) -> bool {
        matches!(self.positions, [.., before, now] if before.side == now.side && !now.is_over())
    }

    /// The result from Black's side, once the game is over.
    pub fn result(&self) -> Option<i8> {
        self.position().is_over().then(|| self.rules.result(self.position()))
    }

    /// Describes the position, for the error of a player that failed in it.
    #[doc(hidden)]
    pub fn place(&self) -> String {
        match self.turn() {
            _ if !self.is_from_start() => {
                format!("the position: {}", Diagram::from(self.position()).marks(Grid::OTHELLO))
            }
            0 => "the game so far: no move yet".to_owned(),
            _ => format!("the game so far: {}", self.transcript()),
        }
    }

    /// The moves as text: see [`Rules::transcript`].
    pub fn transcript(&self) -> String {
        self.rules.transcript(self.moves)
    }
}
