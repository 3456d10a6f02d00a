//! One game a line, as the numbers of its squares. Only the moves tell how those are numbered.

use super::draft::Draft;
use super::format::Format;
use super::source::Source;
use crate::error::{Error, Result, bail, excerpt};
use crate::game::{Grid, Move};
use crate::text::narrowed;

pub(super) const FORMAT: Format = Format {
    name: "numbers",
    about: "One game a line, as square numbers: `37, 43, 18…`.",
    recognises,
    read: |source, sink| {
        let mut numbering = Numbering::default();
        sink.each_line(source, |line| Some(on_line(line)?.and_then(|all| numbering.draft(&all))))
    },
    writer: None,
};

/// The ways to number the squares. Of two that fit a file, the earlier counts.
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

/// Where it is no square, each of these is a pass, or pads a short game.
const BLANKS: [i64; 6] = [-100, -1, 0, 64, 65, 99];

/// So many legal moves leave no doubt of the numbering.
const PROOF: usize = 8;

fn recognises(source: &Source) -> bool {
    let opens_well = |numbers: Vec<i64>| {
        let moves = numbers.iter().take(4).filter(|number| !BLANKS.contains(number)).count();
        Way::best(&numbers).1 >= moves.max(3)
    };
    source.lines.iter().filter_map(|line| on_line(line)?.ok()).any(opens_well)
}

/// The numbers on a line, unless half of its words or more are something else.
pub(super) fn on_line(line: &str) -> Option<Result<Vec<i64>>> {
    let line = narrowed(line);
    let parts = |c: char| c.is_whitespace() || ",;\"".contains(c);
    let inner = line.trim_matches(|c| parts(c) || "[]()".contains(c));
    let words = Vec::from_iter(inner.split(parts).filter(|word| !word.is_empty()));

    let numbers = words.iter().filter(|word| word.parse::<i64>().is_ok()).count();
    if 2 * numbers <= words.len() || inner.starts_with('#') {
        return None;
    }

    let refuse = |word| Error::new(format!("`{}` is not a whole number", excerpt(word)));
    Some(words.into_iter().map(|word| word.parse().map_err(|_| refuse(word))).collect())
}

/// One of the [`SCHEMES`], and whether the board is mirrored.
#[derive(Clone, Copy, Default)]
struct Way {
    scheme: usize,
    is_mirrored: bool,
}

impl Way {
    /// The way that makes the most of the first moves legal, and how many.
    fn best(numbers: &[i64]) -> (Self, usize) {
        let numbers = &numbers[..numbers.len().min(2 * PROOF)];
        let of_board =
            |is_mirrored| (0..SCHEMES.len()).map(move |scheme| Self { scheme, is_mirrored });
        let legal = |way: Self| {
            let longest = (0..=numbers.len()).rev().find_map(|end| way.draft(&numbers[..end]).ok());
            (way, longest.map_or(0, |draft| draft.legal_moves()))
        };
        let ways = of_board(false).chain(of_board(true)).map(legal);
        ways.rev().max_by_key(|(_, legal)| *legal).unwrap_or_default()
    }

    fn draft(self, numbers: &[i64]) -> Result<Draft> {
        let mut draft = Draft::default();
        for number in numbers {
            let square = u8::try_from(*number).ok().and_then(SCHEMES[self.scheme]);
            if square.is_none() && !BLANKS.contains(number) {
                bail!("move {}, number {number}, is not a square", draft.moves().count() + 1);
            }
            draft.plies.push(square);
        }

        while draft.plies.pop_if(|ply| ply.is_none()).is_some() {}
        Ok(if self.is_mirrored { draft.mirrored() } else { draft })
    }
}

/// How one file numbers its squares, once a game has shown that.
#[derive(Default)]
pub(super) struct Numbering(Option<Way>);

impl Numbering {
    pub(super) fn draft(&mut self, numbers: &[i64]) -> Result<Draft> {
        if let Some(way) = self.0 {
            return way.draft(numbers);
        }
        let (way, legal) = Way::best(numbers);
        self.0 = Some(way).filter(|_| legal >= PROOF);
        way.draft(numbers)
    }
}
