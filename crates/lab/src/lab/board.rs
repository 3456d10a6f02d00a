//! A game and a position in it, for programs to look at and play on.

use std::fmt;

use fliplab_core::error::{Error, Result, bail, excerpt};
use fliplab_core::game::{
    Diagram, GameName, Grid, Line, Move, Moves, Position, PositionText, Rules, Side, Stones,
};
use fliplab_core::record::typed_position;
use fliplab_core::settings::parse_settings;

use crate::report;

/// One of the games that a lab knows, with its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Game(#[doc(hidden)] pub Rules);

impl Game {
    /// Othello on 8 by 8 squares.
    pub const OTHELLO: Self = Self(Rules::Othello);
    /// Tic-tac-toe.
    pub const TICTACTOE: Self = Self(Rules::Tictactoe);

    /// The stone game: a turn takes up to `take` stones of a `pile`, and the last stone loses.
    pub fn stones(pile: usize, take: usize) -> Result<Self> {
        Rules::new(GameName::Stones, Some(pile), Some(take)).map(Self)
    }

    /// The game that a config names by `game`, `pile` and `take`.
    pub fn named(name: &str, pile: Option<usize>, take: Option<usize>) -> Result<Self> {
        Rules::new(parse_settings(&name.into())?, pile, take).map(Self)
    }

    /// `othello`, `tictactoe` or `stones`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The settings of the stone game; `None` for other games.
    #[doc(hidden)]
    pub fn pile_and_take(self) -> Option<(usize, usize)> {
        let Rules::Stones(Stones { pile, take }) = self.0 else { return None };
        Some((pile.into(), take.into()))
    }

    pub(super) fn grid(self) -> Result<Grid> {
        self.0.grid().ok_or_else(|| Error::new("the stone game has no squares"))
    }
}

/// What the numbers of a board's [squares](Board::squares) stand for. All others are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// 1 for Black's discs, and -1 for White's.
    Black,
    /// 1 for the mover's discs, and -1 for the opponent's.
    Mover,
    /// 1 for each legal move.
    Legal,
}

impl View {
    pub(super) fn write(self, position: &Position, squares: &mut [i8]) {
        let (plus, minus) = match self {
            Self::Black => position.discs(Side::Black),
            Self::Mover => (position.own, position.opp),
            Self::Legal => (position.legal.0, 0),
        };
        for (nth, square) in squares.iter_mut().enumerate() {
            *square = (plus >> nth & 1) as i8 - (minus >> nth & 1) as i8;
        }
    }
}

/// A position, with the moves that led to it. A side without a move is skipped, so a pass is never
/// played.
///
/// ```
/// # use fliplab_lab::lab::Board;
/// # use fliplab_core::Side;
/// let mut board: Board = "f5d6".parse()?;
/// board.play(board.parse_move("c3")?)?;
/// assert_eq!(board.to_move(), Some(Side::White));
/// assert_eq!(board.discs(Side::Black).count_ones(), 5);
/// # Ok::<(), fliplab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Board(#[doc(hidden)] pub Line);

impl Board {
    /// The start of a game.
    pub fn new(game: Game) -> Self {
        Self(Line::new(game.0))
    }

    /// The position after the moves of a [`transcript`](Self::transcript). In Othello the text may
    /// also be a board with its side to move, as files of positions have it, and any moves from
    /// there.
    pub fn from_transcript(game: Game, transcript: &str) -> Result<Self> {
        if game == Game::OTHELLO
            && let Some(line) = typed_position(transcript)?
        {
            return Ok(Self(line));
        }
        PositionText { start: None, moves: transcript.to_owned() }.line(game.0).map(Self)
    }

    /// The position with these [`squares`](Self::squares), in the view of Black. Their number says
    /// whether it is Othello or tic-tac-toe, which gets moves that lead there.
    #[doc(hidden)]
    pub fn from_squares(squares: &[i8], to_move: Side) -> Result<Self> {
        if !matches!(squares.len(), 9 | 64)
            || squares.iter().any(|square| !(-1..=1).contains(square))
        {
            bail!("a board has 8 × 8 or 3 × 3 squares: 1 for Black, -1 for White and 0 for none");
        }
        let discs =
            |mark| squares.iter().rfold(0, |discs, &square| discs << 1 | u64::from(square == mark));
        let (own, opp) = (discs(to_move.sign()), discs(-to_move.sign()));

        if squares.len() == 64 {
            let side = if to_move == Side::Black { 'X' } else { 'O' };
            let marks = Diagram { own: discs(1), opp: discs(-1), side: None }.marks(Grid::OTHELLO);
            return Self::from_transcript(Game::OTHELLO, &format!("{marks} {side}"));
        }
        let mut line = Line::new(Rules::Tictactoe);
        if !fill(&mut line, own, opp, to_move) {
            bail!("no game of tic-tac-toe reaches this board with {to_move} to move");
        }
        Ok(Self(line))
    }

    /// The board that its moves begin at, with the side to move; none for the start of a game.
    pub fn start(&self) -> Option<String> {
        PositionText::from(self.0.history()).start
    }

    /// Its [`start`](Self::start), if any, and its transcript: the text that makes it again.
    #[doc(hidden)]
    pub fn text(&self) -> String {
        self.start().map(|start| start + " ").unwrap_or_default() + &self.transcript()
    }

    /// The game that is played on it.
    pub fn game(&self) -> Game {
        Game(self.0.history().rules)
    }

    /// Whose turn it is; none once the game is over.
    pub fn to_move(&self) -> Option<Side> {
        let position = self.0.position();
        (!position.is_over()).then_some(position.side)
    }

    /// The legal moves, from the lowest.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.0.position().legal.iter().collect()
    }

    /// The squares of one side as bits, counted along the rows from a1. The stone game has none.
    pub fn discs(&self, side: Side) -> u64 {
        self.game().0.grid().map_or(0, |_| self.0.position().discs(side).0)
    }

    /// A number for each square, along the rows from a1. The stone game has none.
    pub fn squares(&self, view: View) -> Result<Vec<i8>> {
        let mut squares = vec![0; self.game().grid()?.len()];
        view.write(self.0.position(), &mut squares);
        Ok(squares)
    }

    /// A picture of the position, with its legal moves and the last one. The stone game has none.
    pub fn to_svg(&self) -> Option<String> {
        Some(report::diagram(self.0.history(), self.game().0.grid()?).into_string())
    }

    /// By how much Black has won, or lost if negative; none before the end. In Othello the empty
    /// squares go to the winner.
    pub fn result(&self) -> Option<i8> {
        self.0.history().result()
    }

    /// The moves so far.
    pub fn moves(&self) -> &[Move] {
        self.0.history().moves
    }

    /// The moves as text: `f5d6c3` on a board, and `1 3 2` in the stone game.
    pub fn transcript(&self) -> String {
        self.0.history().transcript()
    }

    /// Plays a move, unless it is illegal.
    pub fn play(&mut self, mv: Move) -> Result<()> {
        self.0.try_push(mv)
    }

    /// Takes back the last move, and returns it.
    pub fn undo(&mut self) -> Option<Move> {
        let (&last, earlier) = self.moves().split_last()?;
        self.0.rewind(earlier.len());
        Some(last)
    }

    /// Parses a name such as `f5`, whether or not the move is legal.
    pub fn parse_move(&self, name: &str) -> Result<Move> {
        let rules = self.game().0;
        let unknown = || Error::new(format!("`{}` is not a move of {rules}", excerpt(name)));
        rules.parse_move(name).ok_or_else(unknown)
    }

    /// The name of a move in this game.
    pub fn move_name(&self, mv: Move) -> String {
        self.game().0.move_name(mv)
    }

    /// The position as text. `paint` styles each square's mark: `X` or `O` for Black or White, `*`
    /// for a legal move, and `.` for none. Brackets show the last move.
    #[doc(hidden)]
    pub fn draw(&self, paint: impl Fn(char) -> String) -> String {
        let (rules, position) = (self.game().0, self.0.position());
        let Some(grid) = rules.grid() else {
            let left = rules.stones_left(position);
            return format!("{} {left} left\n", "o".repeat(left));
        };

        let (black, white) = position.discs(Side::Black);
        let cell = |&square: &Move| {
            let mark = paint(match square.bit() {
                bit if black & bit != 0 => 'X',
                bit if white & bit != 0 => 'O',
                _ if position.legal.contains(square) => '*',
                _ => '.',
            });
            let is_last = self.moves().last() == Some(&square);
            if is_last { format!("({mark})") } else { format!(" {mark} ") }
        };

        let letters: String =
            (0..grid.0).map(|column| format!("  {}", char::from(b'a' + column))).collect();
        let mut text = format!(" {letters}\n");
        for (number, row) in (1..).zip(Vec::from_iter(grid.squares()).chunks(grid.0.into())) {
            text += &format!("{number} {}\n", row.iter().map(cell).collect::<String>().trim_end());
        }
        if rules == Rules::Othello {
            text +=
                &format!("Black (X) {}, White (O) {}\n", black.count_ones(), white.count_ones());
        }
        text
    }
}

/// Plays on until `side` is to move, with the marks `own` against `opp`. False if no order of the
/// moves leads there.
fn fill(line: &mut Line, own: u64, opp: u64, side: Side) -> bool {
    let (position, turn) = (*line.position(), line.history().turn());
    let marks = if position.side == side { own } else { opp };
    let mut leads_there = |mv| {
        line.rewind(turn);
        line.push(mv);
        fill(line, own, opp, side)
    };
    (position.own, position.opp, position.side) == (own, opp, side)
        || Moves(position.legal.0 & marks).iter().any(&mut leads_there)
}

/// Reads a transcript or a board of Othello.
impl std::str::FromStr for Board {
    type Err = Error;

    fn from_str(transcript: &str) -> Result<Self> {
        Self::from_transcript(Game::OTHELLO, transcript)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.draw(String::from))
    }
}
