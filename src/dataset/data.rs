//! What one experiment learns from, in memory, and the one way to walk through it.

use std::ops::Range;

use rayon::prelude::*;

use super::example::Example;
use super::extract::{Extractor, WHOLE_GAME};
use super::interner::number_groups;
use super::lessons::Lessons;
use super::manifest::Manifest;
use super::matrix::Matrix;
use super::part::PART;
use super::rows::Rows;
use super::stored::Dataset;
use crate::error::Result;
use crate::feature::{Dropped, Question, Span, Target};
use crate::record::Record;

pub(crate) enum Data {
    /// A user's table: rows, and no games.
    Table(Table),
    /// Games, with their rows.
    Stored(Games, Rows),
    /// Games whose rows are made anew on each walk, because they are sparse or no model needs them
    /// all at once.
    Replayed(Games),
}

pub(crate) struct Table {
    pub(super) rows: Rows,
    pub(super) groups: Vec<u32>,
    pub(super) columns: Vec<String>,
    pub(super) target: Target,
    /// What the user should know of how its file was read.
    pub(super) notices: Vec<String>,
    /// Whether it has no `group`, though its rows share the values of a column `game`.
    pub(super) has_loose_games: bool,
    /// Whether its label is a fact about a whole group or game, and not about one row.
    pub(super) labels_whole_games: bool,
}

pub(crate) struct Games {
    records: Vec<Record>,
    /// Equal for games that are equal under symmetry.
    signatures: Vec<u64>,
    groups: Vec<u32>,
    /// Where the games of `test_files` begin.
    first_test_game: Option<usize>,
    extractor: Extractor,
}

impl Games {
    fn new(records: Vec<Record>, extractor: Extractor, first_test_game: Option<usize>) -> Self {
        let rules = extractor.question.rules;
        let signatures: Vec<u64> = records.par_iter().map(|game| game.signature(rules)).collect();
        let groups = number_groups(&signatures);
        Self { records, signatures, groups, first_test_game, extractor }
    }
}

impl Data {
    /// Games that are not stored as a dataset.
    pub(crate) fn of_games(
        games: Vec<Record>,
        extractor: &Extractor,
        with_rows: bool,
    ) -> Result<Self> {
        let extractor = extractor.over(&games)?;
        let part = |extractor: &Extractor, index: usize| {
            let first = index * PART;
            extractor.part(first, &games[first..games.len().min(first + PART)])
        };

        if with_rows {
            let rows =
                Rows::of_parts(&extractor.question, games.len(), |index| part(&extractor, index))?;
            return Ok(Self::Stored(Games::new(games, extractor, None), rows));
        }
        let lessons = extractor.of_lessons().map(|teaching| {
            let parts = (0..games.len().div_ceil(PART)).map(|index| Ok(part(&teaching, index)?.0));
            Lessons::new(teaching.question.label, 0..games.len(), parts)
        });
        let extractor = extractor.with_lessons(lessons.transpose()?);
        Ok(Self::Replayed(Games::new(games, extractor, None)))
    }

    /// Reads a finished dataset: its games, and its rows or else its teacher's `lessons`.
    pub(crate) fn load(
        dataset: &Dataset,
        lessons: Option<&Dataset>,
        extractor: &Extractor,
    ) -> Result<Self> {
        let (games, manifest) = (dataset.games()?, Manifest::read(&dataset.folder)?);
        let first_test_game = manifest.origin.first_test_game;

        if manifest.rows.is_some() {
            let part = |index| {
                Ok((manifest.frame(&dataset.folder, index)?, manifest.parts[index].dropped.clone()))
            };
            let rows = Rows::of_parts(&extractor.question, games.len(), part)?;
            return Ok(Self::Stored(Games::new(games, extractor.clone(), first_test_game), rows));
        }
        let lessons = lessons.map(|Dataset { folder, .. }| {
            let label = extractor.question.label.of_lessons();
            Lessons::new(label, 0..games.len(), Manifest::read(folder)?.frames(folder))
        });
        let extractor = extractor.over(&games)?.with_lessons(lessons.transpose()?);
        Ok(Self::Replayed(Games::new(games, extractor, first_test_game)))
    }

    /// Passes each decision within `turns` of these `games` to `visit`, in order. Returns what gave
    /// no row on the way, which adds to what [`Self::dropped`] has.
    #[inline]
    pub(crate) fn walk(
        &self,
        games: impl IntoIterator<Item = usize>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        match self {
            Self::Table(Table { rows, .. }) | Self::Stored(_, rows) => {
                games.into_iter().try_for_each(|game| rows.walk(game, &turns, &mut visit))?;
                Ok(Dropped::default())
            }
            Self::Replayed(Games { records, extractor, .. }) => {
                extractor.walk(games.into_iter().map(|game| (game, &records[game])), turns, visit)
            }
        }
    }

    /// For each game, the group that stays together in a split. Groups are numbered from 0 as they
    /// first come.
    pub(crate) fn groups(&self) -> &[u32] {
        match self {
            Self::Table(table) => &table.groups,
            Self::Stored(games, _) | Self::Replayed(games) => &games.groups,
        }
    }

    /// Stands for a game's group in the statistics. Unlike the group's number, it is the same for
    /// that game under any seed.
    pub(crate) fn unit(&self, game: usize) -> u64 {
        match self {
            Self::Table(table) => table.groups[game].into(),
            Self::Stored(games, _) | Self::Replayed(games) => games.signatures[game],
        }
    }

    /// Equal for equal games, and for equal rows of a table.
    pub(crate) fn fingerprint(&self, game: usize) -> u64 {
        match self {
            Self::Table(table) => table.rows.fingerprint(game),
            _ => self.unit(game),
        }
    }

    /// The number of games. In a table each row counts as one.
    pub(crate) fn len(&self) -> usize {
        self.groups().len()
    }

    pub(crate) fn group_count(&self) -> usize {
        self.groups().iter().max().map_or(0, |&last| last as usize + 1)
    }

    pub(crate) fn target(&self) -> Target {
        match self {
            Self::Table(table) => table.target.clone(),
            Self::Stored(games, _) | Self::Replayed(games) => games.extractor.question.target(),
        }
    }

    pub(crate) fn columns(&self) -> Vec<String> {
        match self {
            Self::Table(table) => table.columns.clone(),
            Self::Stored(games, _) | Self::Replayed(games) => {
                games.extractor.question.column_names()
            }
        }
    }

    /// Where each feature lies in a row. Each column of a table is a feature.
    pub(crate) fn spans(&self) -> Vec<Span> {
        let span = |(at, name): (usize, &String)| Span {
            name: name.clone(),
            values: at..at + 1,
            cells: 0..0,
        };

        match self {
            Self::Table(table) => table.columns.iter().enumerate().map(span).collect(),
            Self::Stored(games, _) | Self::Replayed(games) => {
                games.extractor.question.spans.clone()
            }
        }
    }

    /// The number of sparse indicators.
    pub(crate) fn cells(&self) -> usize {
        self.games().map_or(0, |games| games.extractor.question.cells)
    }

    /// The games themselves. A table has none.
    pub(crate) fn records(&self) -> &[Record] {
        self.games().map_or(&[], |games| &games.records)
    }

    /// What a table's reader has passed over or guessed.
    pub(crate) fn notices(&self) -> &[String] {
        if let Self::Table(table) = self { &table.notices } else { &[] }
    }

    pub(crate) fn has_loose_games(&self) -> bool {
        matches!(self, Self::Table(table) if table.has_loose_games)
    }

    pub(crate) fn labels_whole_games(&self) -> bool {
        matches!(self, Self::Table(table) if table.labels_whole_games)
    }

    pub(super) fn first_test_game(&self) -> Option<usize> {
        self.games()?.first_test_game
    }

    /// The values of each distinct row that it holds, by [case](Example::cases).
    pub(crate) fn cases(&self) -> Option<&Matrix> {
        self.rows().map(|rows| &rows.values)
    }

    /// What was lost in making the rows that it holds.
    pub(crate) fn dropped(&self) -> Dropped {
        self.rows().map(|rows| rows.dropped.clone()).unwrap_or_default()
    }

    /// What its rows answer. A table has its own columns.
    pub(crate) fn question(&self) -> Option<&Question> {
        self.games().map(|games| &*games.extractor.question)
    }

    /// Fails if it gives no row at all, and says why.
    pub(crate) fn ensure_rows(&self) -> Result<()> {
        let (mut dropped, mut has_rows) = (self.dropped(), false);
        for game in 0..self.len() {
            dropped.absorb(&self.walk([game], WHOLE_GAME, |_| {
                has_rows = true;
                Ok(())
            })?);
            if has_rows {
                return Ok(());
            }
        }
        Err(dropped.left_nothing())
    }

    fn games(&self) -> Option<&Games> {
        match self {
            Self::Table(_) => None,
            Self::Stored(games, _) | Self::Replayed(games) => Some(games),
        }
    }

    pub(super) fn rows(&self) -> Option<&Rows> {
        match self {
            Self::Table(Table { rows, .. }) | Self::Stored(_, rows) => Some(rows),
            Self::Replayed(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::interner::Interner;
    use crate::feature::Classes;

    impl Data {
        /// A table of rows that each end in their class.
        pub(crate) fn of_rows(rows: &[impl AsRef<[f64]>]) -> Self {
            let (mut interner, width) = (Interner::default(), rows[0].as_ref().len() - 1);
            let cases = rows
                .iter()
                .map(|row| interner.case(&row.as_ref()[..width], row.as_ref()[width]))
                .collect();
            let last_class = rows.iter().map(|row| row.as_ref()[width] as usize).max().unwrap();

            let target = Target::Class(Classes::counted(last_class + 1));
            Self::Table(Table {
                groups: (0..rows.len() as u32).collect(),
                rows: Rows::of_table(interner, cases, &target, Dropped::default()),
                columns: Classes::counted(width).names,
                target,
                notices: Vec::new(),
                has_loose_games: false,
                labels_whole_games: false,
            })
        }
    }
}
