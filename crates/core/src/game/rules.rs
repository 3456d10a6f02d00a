//! One of the games, with its settings: the value that the rest of the crate passes around.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::interface::GameRules;
use super::othello::Othello;
use super::position::{Move, Position};
use super::stones::Stones;
use super::tictactoe::Tictactoe;
use crate::error::{Result, bail, check_range};

/// The name of a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GameName {
    #[default]
    Othello,
    Tictactoe,
    Stones,
}

impl GameName {
    pub const ALL: [(&str, Self); 3] =
        [("othello", Self::Othello), ("tictactoe", Self::Tictactoe), ("stones", Self::Stones)];
}

/// A game with its settings. It dereferences to [`GameRules`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rules {
    /// Othello on 8 by 8 squares. In the final score, empty squares go to the winner.
    Othello,
    /// Tic-tac-toe, on the squares a1 to c3.
    Tictactoe,
    /// Each turn takes a few stones from a pile, and whoever takes the last one loses.
    #[doc(hidden)]
    Stones(Stones),
}

impl std::ops::Deref for Rules {
    type Target = dyn GameRules;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Othello => &Othello,
            Self::Tictactoe => &Tictactoe,
            Self::Stones(stones) => stones,
        }
    }
}

impl Rules {
    #[doc(hidden)]
    pub fn new(name: GameName, pile: Option<usize>, take: Option<usize>) -> Result<Self> {
        match name {
            GameName::Stones => {
                let (pile, take) = (pile.unwrap_or(21), take.unwrap_or(3));
                check_range("pile", pile, 2..=127)?;
                check_range("take", take, 2..=63)?;
                Ok(Self::Stones(Stones { pile: pile as u8, take: take as u8 }))
            }
            _ if pile.or(take).is_some() => bail!("`pile` and `take` belong to the game `stones`"),
            GameName::Othello => Ok(Self::Othello),
            GameName::Tictactoe => Ok(Self::Tictactoe),
        }
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Othello => "othello",
            Self::Tictactoe => "tictactoe",
            Self::Stones(_) => "stones",
        }
    }

    /// One more than the largest move.
    #[doc(hidden)]
    pub fn action_count(self) -> usize {
        match self {
            Self::Stones(stones) => usize::from(stones.take) + 1,
            _ => self.grid().map_or(0, Grid::len),
        }
    }

    /// In the stone game, the stones that are still to be taken.
    #[doc(hidden)]
    pub fn stones_left(self, position: &Position) -> usize {
        self.max_moves() - position.own as usize
    }

    /// The name of a move: a square such as `f5`, or a number of stones.
    pub fn move_name(self, mv: Move) -> String {
        self.grid()
            .map_or_else(|| mv.0.to_string(), |grid| grid.name(mv).map(char::from).iter().collect())
    }

    /// Parses a [move's name](Self::move_name), in either case. Legality is not checked.
    pub fn parse_move(self, text: &str) -> Option<Move> {
        match self.grid() {
            Some(grid) => grid.parse(text.as_bytes()),
            None => text.parse().ok().filter(|&take| take < 64).map(Move),
        }
    }

    /// Moves as one line of text: `f5d6c3` on a board, else `1 3 2`.
    pub fn transcript(self, moves: &[Move]) -> String {
        let Some(grid) = self.grid() else {
            return moves.iter().map(|&mv| self.move_name(mv)).collect::<Vec<_>>().join(" ");
        };
        let names: Vec<[u8; 2]> = moves.iter().map(|&mv| grid.name(mv)).collect();
        String::from_utf8(names.into_flattened()).unwrap_or_default()
    }

    /// Parses a [transcript](Self::transcript), or returns `None`. Legality is not checked.
    pub fn parse_transcript<C: FromIterator<Move>>(self, text: &str) -> Option<C> {
        match self.grid() {
            Some(grid) => text.as_bytes().chunks(2).map(|name| grid.parse(name)).collect(),
            None => text.split_whitespace().map(|word| self.parse_move(word)).collect(),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stones(Stones { pile, take }) => write!(f, "stones (pile {pile}, take {take})"),
            _ => f.write_str(self.name()),
        }
    }
}
