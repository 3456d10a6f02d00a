//! One game a line, as square numbers. The numbering is inferred from which moves are legal.

use super::format::Format;
use super::game_file::GameFile;
use super::raw_game::RawGame;
use crate::error::{Error, Result, bail, excerpt};
use crate::game::{Grid, Move};
use crate::text::to_half_width;

pub(super) const FORMAT: Format = Format {
    name: "numbers",
    about: "One game a line, as square numbers: `37, 43, 18…`.",
    recognises,
    read: |file, sink| {
        let mut numbering = NumberingDetector::default();
        sink.each_line(file, |line| Some(on_line(line)?.and_then(|all| numbering.parse(&all))))
    },
    writer: None,
};

/// The ways to number the squares. If two fit a file, the earlier wins.
const SCHEMES: [fn(u8) -> Option<Move>; 5] = [
    |number| (number < 64).then_some(Move(number)),
    |number| (1..=64).contains(&number).then(|| Move(number - 1)),
    |number| Grid::OTHELLO.square((number % 10).checked_sub(1)?, (number / 10).checked_sub(1)?),
    |number| Grid::OTHELLO.square(number % 10, number / 10),
    // Othello-GPT's tokens leave out the centre, and count a1, a2 and so on: its letter is the row.
    |number| {
        let mut open = Grid::OTHELLO.squares().filter(|at| !matches!(at.0, 27 | 28 | 35 | 36));
        let Move(index) = open.nth(usize::from(number).checked_sub(1)?)?;
        Grid::OTHELLO.square(index / 8, index % 8)
    },
];

/// Codes for a pass or for padding, unless the scheme has a square of that number.
const PASS_CODES: [i64; 6] = [-100, -1, 0, 64, 65, 99];

/// The number of legal moves that settles a file's numbering.
const CONCLUSIVE_MOVES: usize = 8;

fn recognises(file: &GameFile) -> bool {
    let has_legal_opening = |numbers: Vec<i64>| {
        let moves = numbers.iter().take(4).filter(|number| !PASS_CODES.contains(number)).count();
        Numbering::best(&numbers).1 >= moves.max(3)
    };
    file.lines.iter().filter_map(|line| on_line(line)?.ok()).any(has_legal_opening)
}

/// The numbers on a line, unless half of its words or more are something else.
pub(super) fn on_line(line: &str) -> Option<Result<Vec<i64>>> {
    let line = to_half_width(line);
    let is_separator = |c: char| c.is_whitespace() || ",;\"".contains(c);
    let inner = line.trim_matches(|c| is_separator(c) || "[]()".contains(c));
    let words = Vec::from_iter(
        inner
            .split(is_separator)
            .filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("nan")),
    );

    let numbers = words.iter().filter(|word| whole(word).is_some()).count();
    if 2 * numbers <= words.len() || inner.starts_with('#') {
        return None;
    }

    let refuse = |word| Error::new(format!("`{}` is not a whole number", excerpt(word)));
    Some(words.into_iter().map(|word| whole(word).ok_or_else(|| refuse(word))).collect())
}

/// A whole number, which NumPy and pandas may write as `3.7e+01` or `37.0`.
pub(super) fn whole(word: &str) -> Option<i64> {
    // A point at the end makes it the number of a move.
    let is_float = !word.ends_with('.');
    let as_float = || word.parse::<f64>().ok().filter(|number| is_float && number.fract() == 0.0);
    word.parse().ok().or_else(|| as_float().map(|number| number as i64))
}

/// One of the [`SCHEMES`], and whether the board is mirrored.
#[derive(Clone, Copy, Default)]
struct Numbering {
    scheme: usize,
    is_mirrored: bool,
}

impl Numbering {
    /// The numbering under which the most opening moves are legal, and their count.
    fn best(numbers: &[i64]) -> (Self, usize) {
        let numbers = &numbers[..numbers.len().min(2 * CONCLUSIVE_MOVES)];
        let of_board =
            |is_mirrored| (0..SCHEMES.len()).map(move |scheme| Self { scheme, is_mirrored });
        let legal = |numbering: Self| {
            let parse_up_to = |end| numbering.parse(&numbers[..end]).ok();
            let longest = (0..=numbers.len()).rev().find_map(parse_up_to);
            (numbering, longest.map_or(0, |game| game.legal_prefix()))
        };
        let numberings = of_board(false).chain(of_board(true)).map(legal);
        numberings.rev().max_by_key(|(_, legal)| *legal).unwrap_or_default()
    }

    fn parse(self, numbers: &[i64]) -> Result<RawGame> {
        let mut game = RawGame::default();
        for number in numbers {
            let square = u8::try_from(*number).ok().and_then(SCHEMES[self.scheme]);
            if square.is_none() && !PASS_CODES.contains(number) {
                bail!("move {}, number {number}, is not a square", game.moves().count() + 1);
            }
            game.plies.push(square);
        }

        while game.plies.pop_if(|ply| ply.is_none()).is_some() {}
        Ok(if self.is_mirrored { game.mirrored() } else { game })
    }
}

/// How one file numbers its squares, once a game has shown that.
#[derive(Default)]
pub(super) struct NumberingDetector(Option<Numbering>);

impl NumberingDetector {
    pub(super) fn parse(&mut self, numbers: &[i64]) -> Result<RawGame> {
        if let Some(numbering) = self.0 {
            return numbering.parse(numbers);
        }
        let (numbering, legal) = Numbering::best(numbers);
        self.0 = Some(numbering).filter(|_| legal >= CONCLUSIVE_MOVES);
        numbering.parse(numbers)
    }
}
