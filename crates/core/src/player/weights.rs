//! A weight for each square of a board.

use std::path::Path;

use crate::error::{Error, Result, bail};
use crate::game::{Grid, Move, Moves};
use crate::progress::Progress;
use crate::text::{self, DecimalMark, IgnoredLines, NumberParser};

/// In square order, from a1 along row 1.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct SquareWeights(pub Vec<f64>);

impl SquareWeights {
    /// The standard weighted heuristic of the Othello literature, `weights:swh`.
    pub(super) fn standard() -> Self {
        Self::by_class(Grid::OTHELLO, &[1.0, -0.25, 0.1, 0.05, -0.25, 0.01, 0.01, 0.05, 0.02, 0.01])
    }

    /// The weights of the flip study, `weights:custom`.
    pub(super) fn custom() -> Self {
        Self::by_class(Grid::OTHELLO, &[10.0, 1.0, 1.0, 1.0, 5.0, 1.0, 1.0, 5.0, 1.0, 5.0])
    }

    pub fn by_class(grid: Grid, classes: &[f64]) -> Self {
        Self(grid.squares().map(|square| classes[grid.class(square)]).collect())
    }

    /// `numbers` has a weight for each square, or for each symmetry class.
    pub fn new(grid: Grid, numbers: &[f64]) -> Result<Self> {
        match numbers.len() {
            _ if numbers.iter().any(|weight| weight.abs() > 1e15) => {
                bail!("a weight is beyond the limit of 1e15")
            }
            n if n == grid.len() => Ok(Self(numbers.to_vec())),
            n if n == grid.classes() => Ok(Self::by_class(grid, numbers)),
            n => bail!(
                "square weights are {} numbers, or {} for the symmetry classes, not {n}",
                grid.len(),
                grid.classes()
            ),
        }
    }

    /// Reads numbers separated by blanks, semicolons or commas. A title, `#` comments and the
    /// board's letters are skipped, with a warning.
    pub(crate) fn read(grid: Grid, path: &Path, progress: &Progress) -> Result<Self> {
        let text = text::read_small(path)?;
        let lines: Vec<&str> =
            text.lines().map(|line| line.split('#').next().unwrap_or_default()).collect();

        let is_data = |line: &&str| {
            cells(line, DecimalMark::Point).next().is_some_and(NumberParser::is_number)
        };
        let titles = lines.iter().position(is_data).unwrap_or(0);
        let mut ignored = IgnoredLines::default();
        for (index, line) in text.lines().enumerate() {
            if index < titles || lines[index].trim().is_empty() {
                ignored.add(index + 1, line);
            }
        }
        ignored.notice(&text::display_path(path)).into_iter().for_each(|text| progress.warn(text));

        // Commas separate the numbers, unless that gives a wrong count: then they mark decimals.
        let parse = |mark| {
            Self::new(grid, &numbers(&lines, titles, mark, path)?)
                .map_err(|error| error.at(path.display()))
        };
        parse(DecimalMark::Point).or_else(|error| parse(DecimalMark::Comma).map_err(|_| error))
    }

    pub(crate) fn of(&self, square: Move) -> f64 {
        self.0[square.index()]
    }

    /// The weight of `own` minus that of `opp`.
    pub(crate) fn difference(&self, own: u64, opp: u64) -> f64 {
        let sum = |discs| Moves(discs).iter().map(|square| self.of(square)).sum::<f64>();
        sum(own) - sum(opp)
    }
}

fn cells(line: &str, mark: DecimalMark) -> impl Iterator<Item = &str> {
    let is_separator = move |c: char| {
        c.is_whitespace() || ";\"[]{}".contains(c) || c == ',' && mark == DecimalMark::Point
    };
    line.split(is_separator).filter(|cell| !cell.is_empty())
}

/// Parses the numbers in `lines`, skipping the first `titles` lines.
fn numbers(lines: &[&str], titles: usize, mark: DecimalMark, path: &Path) -> Result<Vec<f64>> {
    let mut numbers = Vec::new();
    for (index, line) in lines.iter().enumerate().skip(titles) {
        for cell in cells(line, mark) {
            let place = |error: Error| error.at(format!("{}:{}", path.display(), index + 1));
            numbers.push(NumberParser::of(Some(mark), []).parse(cell).map_err(place)?);
        }
    }
    Ok(numbers)
}
