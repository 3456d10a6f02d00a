//! The board that a file says a game starts from.

use super::raw_game::RawGame;
use crate::error::{Result, bail};

const EMPTY: &str = "-._";
const BLACK: &str = "X*B";
const WHITE: &str = "OW0";

/// The squares d4, e4, d5 and e5.
const CENTRE: [usize; 4] = [27, 28, 35, 36];

pub(super) struct StartBoard {
    /// From a1, in upper case.
    cells: Vec<char>,
    white_moves: bool,
}

impl StartBoard {
    pub(super) fn new(cells: impl IntoIterator<Item = char>) -> Self {
        Self { cells: cells.into_iter().collect(), white_moves: false }
    }

    /// The 64 cells and the side to move that `text` begins with, and the rest of it.
    pub(super) fn parse(text: &str) -> Option<(Self, &str)> {
        let (mut cells, mut rest) = (Vec::new(), text.chars());
        while cells.len() < 64 {
            let cell = rest.find(|c| !c.is_whitespace())?.to_ascii_uppercase();
            [EMPTY, BLACK, WHITE].iter().find(|marks| marks.contains(cell))?;
            cells.push(cell);
        }

        // A `b` before a digit is a move.
        let rest = rest.as_str().trim_start();
        let after = |marks: &str| {
            let after = rest.strip_prefix(|c: char| marks.contains(c.to_ascii_uppercase()))?;
            Some(after).filter(|after| !after.starts_with(|c: char| c.is_ascii_digit()))
        };
        let start = Self { cells, white_moves: after(WHITE).is_some() };
        Some((start, after(BLACK).or(after(WHITE)).unwrap_or(rest)))
    }

    /// A board in FEN. Programs disagree on which letter is Black, so the disc on d4 is taken to be
    /// White, as in the usual start.
    pub(super) fn of_fen(fen: &str) -> Self {
        let rows = fen.split_whitespace().next().unwrap_or_default().replace('/', "");
        let expand = |c: char| c.to_digit(10).map_or(vec![c], |empty| vec!['-'; empty as usize]);
        let cells: Vec<char> = rows.chars().flat_map(expand).collect();

        let white = cells.get(CENTRE[0]).copied();
        let colour = |&cell: &char| match cell {
            '-' => '-',
            _ if Some(cell) == white => 'O',
            _ => 'X',
        };
        Self::new(cells.iter().map(colour))
    }

    /// Maps a game from this board to the usual start. Fails unless the board is that start or its
    /// mirror image.
    pub(super) fn orient(&self, game: RawGame) -> Result<RawGame> {
        let has = |centre: [&str; 4]| {
            let marks = |at| CENTRE.binary_search(&at).map_or(EMPTY, |nth| centre[nth]);
            let fits = |(at, &cell): (usize, &char)| marks(at).contains(cell);
            !self.white_moves && self.cells.len() == 64 && self.cells.iter().enumerate().all(fits)
        };

        if has([WHITE, BLACK, BLACK, WHITE]) {
            return Ok(game);
        }
        match game.mirrored() {
            mirrored if has([BLACK, WHITE, WHITE, BLACK]) && mirrored.has_legal_opening() => {
                Ok(mirrored)
            }
            _ => bail!("it starts from an unusual position"),
        }
    }
}

/// Refuses a size, such as `10` or `6x6`, that is not Othello's.
pub(super) fn ensure_eight(size: &str) -> Result<()> {
    let mut numbers = size.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
    if numbers.any(|number| !matches!(number, "8" | "64")) {
        bail!("its board is not 8 by 8");
    }
    Ok(())
}
