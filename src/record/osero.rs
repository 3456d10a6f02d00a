//! Minoru Maeda's `osero.txt`: both disc counts, then the moves as numbers, on a mirrored board.

use super::draft::Draft;
use super::entry::Entry;
use super::format::{Format, Sink, Source, Writer};
use super::result;
use crate::error::{Result, bail, excerpt};
use crate::game::{Grid, Line, Rules, Side};

pub(super) const FORMAT: Format = Format {
    name: "osero",
    about: "Minoru Maeda's `osero.txt`: disc counts, then moves as numbers.",
    recognises: |source| {
        let numeric =
            |line: &&String| fields(line).next().is_some_and(|first| first.parse::<u8>().is_ok());
        source.lines.iter().find(numeric).is_some_and(|line| {
            fields(line).count() > 2 && fields(line).all(|field| field.parse::<u8>().is_ok())
        })
    },
    read,
    writer: Some(Writer { ending: "osero.txt", header: "", write, holds: |_| false }),
};

const PASS: u8 = 99;

/// The symmetry that swaps left and right.
const MIRROR: usize = 1;

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || ",;\"".contains(c)).filter(|field| !field.is_empty())
}

fn read(source: Source, sink: Sink) -> Result<()> {
    let (mut text, mut begun) = (source.text(), false);
    while let Some(line) = text.next_line()? {
        let Some(first) = fields(&line).next() else { continue };
        begun |= first.parse::<u8>().is_ok();
        if begun {
            sink(draft(&line), &|| text.place())?;
        }
    }
    Ok(())
}

fn draft(line: &str) -> Result<Draft> {
    let mut numbers = Vec::new();
    for field in fields(line) {
        let Ok(number) = field.parse::<u8>() else {
            bail!("`{}` is not a number from 0 to 99", excerpt(field))
        };
        numbers.push(number);
    }

    let [black, white, moves @ ..] = &numbers[..] else { bail!("it has no disc counts") };
    let mut draft = Draft { stated: result::from_discs(*black, *white), ..Draft::default() };
    for &code in moves {
        let square = Grid::OTHELLO.square(code % 10, code / 10);
        if square.is_none() && code != PASS {
            bail!(
                "move {}, code {code}, is not a square",
                draft.plies.iter().flatten().count() + 1
            );
        }
        draft.plies.push(square.map(|square| Grid::OTHELLO.turn(square, MIRROR)));
    }
    Ok(draft)
}

fn write(entry: &Entry) -> String {
    let end = Line::replay(Rules::Othello, &entry.record.moves)
        .ok()
        .map(|line| *line.position())
        .filter(|end| end.is_over());

    let on_board = end
        .map(|end| end.discs(Side::Black))
        .map(|(black, white)| (black.count_ones() as i8, white.count_ones() as i8));
    let (black, white) = on_board.unwrap_or_else(|| result::to_discs(entry.record.result));
    let code = |square| Grid::OTHELLO.turn(square, MIRROR).0;
    let moves =
        entry.plies().into_iter().map(|ply| ply.map(code).map_or(PASS, |at| at / 8 * 10 + at % 8));
    moves.fold(format!("{black},{white},"), |line, code| line + &code.to_string() + ",") + "\n"
}
