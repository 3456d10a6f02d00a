//! What one experiment learns from, in memory, and the one way to walk through it.

use std::ops::Range;

use fliplab_core::error::Result;
use fliplab_core::feature::{DropReason, Dropped, Encoder, FeaturePlayer, FeatureSpan, Target};
use fliplab_core::record::GameRecord;
use polars::prelude::Column;

use super::example::Example;
use super::extract::{Extractor, WHOLE_GAME};
use super::interner::count_distinct;
use super::matrix::Matrix;
use super::positions::Positions;
use super::rows::StoredRows;
use super::tags::GameTags;

/// Each row of a table, and each position, counts as a game.
pub struct Data {
    pub(super) source: DataSource,
    /// None if rows are encoded again on each walk, because they are sparse or no model needs them
    /// all at once. A table always has stored rows.
    pub(super) rows: Option<StoredRows>,
    pub(super) groups: Vec<u32>,
    /// Where the games of `test_files` begin.
    pub(super) first_test_game: Option<usize>,
    pub(super) notices: Vec<String>,
    /// Earlier turns give no rows, even if a stored dataset has them.
    pub(super) first_turn: usize,
    /// The counts of the decisions before `first_turn`.
    pub(super) left_out: Dropped,
}

pub(super) enum DataSource {
    Table(TableData),
    Games(GameData),
    Positions(Positions),
}

pub(super) struct TableData {
    pub(super) columns: Vec<String>,
    pub(super) target: Target,
    pub(super) is_grouped: bool,
    /// Whether the label describes a whole group or game, and not one row.
    pub(super) labels_whole_games: bool,
    /// If the table has copied rows: a number for each row, which its copies share.
    pub(super) copies: Option<Vec<u32>>,
    /// The values of each entry of `breakdown`, under its text.
    pub(super) breakdowns: Vec<Column>,
}

pub(super) struct GameData {
    pub(super) records: Vec<GameRecord>,
    /// The canonical hash of each game, which is equal under symmetry.
    pub(super) hashes: Vec<u64>,
    pub(super) extractor: Extractor,
    /// Empty until [`Data::with_tags`].
    pub(super) tags: GameTags,
}

impl Data {
    pub(super) fn new(source: DataSource, rows: Option<StoredRows>, groups: Vec<u32>) -> Self {
        let (first_test_game, notices, first_turn, left_out) = Default::default();
        Self { source, rows, groups, first_test_game, notices, first_turn, left_out }
    }

    /// Leaves out the decisions of the first `plies` turns, at which the players moved at random.
    pub fn without_openings(self, plies: usize) -> Result<Self> {
        if plies == 0 {
            return Ok(self);
        }
        let (decisions, mut left_out) = self.count_decisions(0..self.len(), 0..plies)?;
        left_out.add(DropReason::RandomOpening, decisions);
        Ok(Self { first_turn: plies, left_out, ..self })
    }

    /// Passes each decision of `games` within `turns` to `visit`, in order. Returns the decisions
    /// dropped during the walk, which [`Self::dropped`] does not include.
    #[inline]
    pub fn walk(
        &self,
        games: impl IntoIterator<Item = usize>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        let turns = turns.start.max(self.first_turn)..turns.end;
        match (&self.rows, &self.source) {
            (None, DataSource::Games(GameData { records, extractor, .. })) => {
                extractor.walk(games.into_iter().map(|game| (game, &records[game])), turns, visit)
            }
            (None, DataSource::Positions(positions)) => positions.walk(games, turns, visit),
            (None, DataSource::Table(_)) => Ok(Dropped::default()),
            (Some(rows), _) => {
                games.into_iter().try_for_each(|game| rows.walk(game, &turns, &mut visit))?;
                Ok(Dropped::default())
            }
        }
    }

    /// The number of decisions that [`Self::walk`] visits, and those that it drops.
    fn count_decisions(
        &self,
        games: impl IntoIterator<Item = usize>,
        turns: Range<usize>,
    ) -> Result<(usize, Dropped)> {
        let mut decisions = 0;
        let dropped = self.walk(games, turns, |_| {
            decisions += 1;
            Ok(())
        })?;
        Ok((decisions, dropped))
    }

    /// Whether a game may have a decision within `turns`. Only a position can be ruled out.
    pub(crate) fn may_reach(&self, game: usize, turns: &Range<usize>) -> bool {
        match &self.source {
            DataSource::Positions(positions) => positions.is_within(game, turns),
            _ => true,
        }
    }

    /// Fails, with the reasons, if the data has no row at all.
    pub fn ensure_rows(&self) -> Result<()> {
        let mut dropped = self.dropped();
        for game in 0..self.len() {
            let (decisions, more) = self.count_decisions([game], WHOLE_GAME)?;
            if decisions > 0 {
                return Ok(());
            }
            dropped.merge(&more);
        }
        Err(dropped.no_rows_error())
    }

    /// The group of each game. A group stays together in a split. Groups are numbered from 0, in
    /// order of first appearance.
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// Identifies a game's group in statistics. Unlike its number, this is the same for any seed.
    pub(crate) fn cluster_key(&self, game: usize) -> u64 {
        match &self.source {
            DataSource::Table(_) => self.groups[game].into(),
            DataSource::Games(games) => games.hashes[game],
            DataSource::Positions(positions) => positions.all[game].diagram.canonical_hash(),
        }
    }

    /// Equal for equal games, and for equal rows of a table.
    pub(crate) fn fingerprint(&self, game: usize) -> u64 {
        match &self.rows {
            Some(rows) if self.is_table() => rows.fingerprint(game),
            _ => self.cluster_key(game),
        }
    }

    /// The number of games.
    pub fn len(&self) -> usize {
        self.groups.len()
    }

    /// The user's word for one game of this data.
    pub fn noun(&self) -> &'static str {
        match self.source {
            DataSource::Table(_) => "row",
            DataSource::Games(_) => "game",
            DataSource::Positions(_) => "position",
        }
    }

    /// A number for each game that its copies share. A table without copies has none.
    pub(super) fn copies(&self) -> Option<&[u32]> {
        self.encoder_or_table().map_or_else(|table| table.copies.as_deref(), |_| Some(&self.groups))
    }

    /// The number of games, positions or rows that repeat an earlier one, up to symmetry.
    pub fn duplicates(&self) -> usize {
        self.copies().map_or(0, |copies| self.len() - count_distinct(copies))
    }

    /// Whether a position, or a row of a table, has passed the filter and lacks no value.
    pub(crate) fn has_row(&self, game: usize) -> Result<bool> {
        Ok(self.count_decisions([game], WHOLE_GAME)?.0 > 0)
    }

    pub(crate) fn feature_players(&self) -> &[FeaturePlayer] {
        match &self.source {
            DataSource::Table(_) => &[],
            DataSource::Games(games) => &games.extractor.feature_context.players,
            DataSource::Positions(positions) => &positions.feature_context.players,
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.source, DataSource::Table(_))
    }

    /// The encoder of the rows. A table has none, as it brings its own columns.
    pub(crate) fn encoder(&self) -> Option<&Encoder> {
        self.encoder_or_table().ok()
    }

    fn encoder_or_table(&self) -> Result<&Encoder, &TableData> {
        match &self.source {
            DataSource::Table(table) => Err(table),
            DataSource::Games(games) => Ok(&games.extractor.encoder),
            DataSource::Positions(positions) => Ok(&positions.encoder),
        }
    }

    pub fn target(&self) -> Target {
        self.encoder_or_table().map_or_else(|table| table.target.clone(), Encoder::target)
    }

    pub fn columns(&self) -> Vec<String> {
        self.encoder_or_table().map_or_else(|table| table.columns.clone(), Encoder::column_names)
    }

    /// Where each feature lies in a row. Each column of a table is a feature.
    pub(crate) fn spans(&self) -> Vec<FeatureSpan> {
        let span = |(at, name): (usize, &String)| FeatureSpan {
            name: name.clone(),
            values: at..at + 1,
            indicators: 0..0,
        };
        match self.encoder_or_table() {
            Ok(encoder) => encoder.spans.clone(),
            Err(table) => table.columns.iter().enumerate().map(span).collect(),
        }
    }

    /// The number of sparse indicators.
    pub fn indicators(&self) -> usize {
        self.encoder().map_or(0, |encoder| encoder.indicators)
    }

    /// Empty for tables and positions.
    pub fn records(&self) -> &[GameRecord] {
        if let DataSource::Games(games) = &self.source { &games.records } else { &[] }
    }

    /// Notices for the user on how a table or positions were read.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(crate) fn labels_whole_games(&self) -> bool {
        self.encoder_or_table().is_err_and(|table| table.labels_whole_games)
    }

    /// The values of each stored case, which `Example::cases` indexes.
    pub(crate) fn case_values(&self) -> Option<&Matrix> {
        self.rows.as_ref().map(|rows| &rows.values)
    }

    /// The dropped decisions, apart from those that a walk returns.
    pub fn dropped(&self) -> Dropped {
        let mut dropped = self.left_out.clone();
        self.rows.iter().for_each(|rows| dropped.merge(&rows.dropped));
        dropped
    }
}

#[cfg(test)]
mod tests {
    use fliplab_core::feature::Classes;

    use super::*;
    use crate::dataset::interner::Interner;

    impl Data {
        /// A table of rows that each end in their class.
        pub(crate) fn of_rows(rows: &[impl AsRef<[f64]>]) -> Self {
            let rows: Vec<&[f64]> = rows.iter().map(AsRef::as_ref).collect();
            let (mut interner, width) = (Interner::default(), rows[0].len() - 1);
            let cases = rows.iter().map(|row| interner.intern(&row[..width], row[width])).collect();
            let last_class = rows.iter().map(|row| row[width] as usize).max().unwrap();

            let target = Target::Class(Classes::counted(last_class + 1));
            let stored = StoredRows::of_table(interner, cases, &target, Dropped::default());
            let columns = Classes::counted(width).names;
            let table = TableData {
                columns,
                target,
                is_grouped: false,
                labels_whole_games: false,
                copies: None,
                breakdowns: Vec::new(),
            };
            Self::new(DataSource::Table(table), Some(stored), (0..rows.len() as u32).collect())
        }
    }
}
