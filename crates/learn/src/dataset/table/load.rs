//! A user's own table, as rows to learn from.

use std::collections::HashMap;

use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::feature::{
    Catalog, Definitions, DropReason, Dropped, Formula, Label, LabelSpec, MAX_CANDIDATES, Target,
};
use fliplab_core::text::same_name;

use super::copies::{find_copies, merge_copied_groups};
use super::labels::LabelLevels;
use super::raw::{Cell, RawTable};
use super::reader::{ColumnValues, TableReader};
use super::spec::TableSpec;
use crate::dataset::data::{Data, DataSource, TableData};
use crate::dataset::interner::{Interner, number_groups};
use crate::dataset::rows::StoredRows;
use crate::dataset::settings::{LabelKind, RowSpec};

/// The column that numbers the games in fliplab's own rows, and in many others'.
const GAME: &str = "game";

impl TableSpec {
    /// `target` is given when a fitted model is scored on the table. Otherwise the label decides.
    /// The values of each entry of `breakdown` are kept beside the rows.
    pub fn load(
        &self,
        rows: &RowSpec,
        own: &Definitions,
        catalog: &Catalog,
        target: Option<&Target>,
        breakdown: &[String],
    ) -> Result<Data> {
        let (rules, candidates) = (self.rules()?, rows.candidates.min(MAX_CANDIDATES));
        // A feature such as `squares` expands to its columns, unless a column has that name.
        let expand = |name: &String| match catalog.feature_of_column(name, rules) {
            Some(feature) if !feature.is_sparse() => feature.columns(rules, candidates),
            _ => vec![name.clone()],
        };
        let wanted: Vec<String> =
            rows.features.iter().flat_map(expand).chain([rows.label.name().into()]).collect();

        let mut reader = TableReader::new(RawTable::read(self, &wanted)?, self)?;
        if let Some(text) = &rows.filter {
            let is_column = |name: &str| reader.table.has(name);
            let filter = Formula::of_filter(text, own, &Formula::over_columns(own, is_column))?;
            reader.filter(&filter)?;
        }

        let is_column = |name: &str| reader.table.has(name);
        let columns_of =
            |name: &String| if is_column(name) { vec![name.clone()] } else { expand(name) };
        let columns: Vec<String> = rows.features.iter().flat_map(columns_of).collect();
        let feature = |name: &String| {
            reader.feature(&Formula::resolve(name, own, &Formula::over_columns(own, is_column))?)
        };
        let mut values: Vec<ColumnValues> = columns.iter().map(feature).collect::<Result<_>>()?;

        let is_categorical = rows.target == Some(LabelKind::Class);
        let levels = LabelLevels::read(&reader, &rows.label, rules, is_categorical)?;
        let infer_target = || levels.target(&rows.label, rows.target).in_file(&self.file);
        let target = target.cloned().map_or_else(infer_target, Ok)?;
        values.push(levels.labels(&target).in_file(&self.file)?);

        let group = self.group_cells(&reader, &rows.label)?;
        let complete = self.complete_rows(&reader, &values, group.as_deref(), rows.distinct)?;
        let labels_whole_games = complete.labels_whole_groups(&rows.label);
        let CompleteRows { interner, cases, mut groups, dropped, kept } = complete;

        let column = |(index, by): (usize, &String)| {
            reader.breakdown(by, own, &kept).key(index).key("breakdown")
        };
        let breakdowns = breakdown.iter().enumerate().map(column).collect::<Result<_>>()?;

        let copies = find_copies(&interner, &cases, group.is_some());
        if let Some(copies) = &copies {
            groups = merge_copied_groups(&groups, copies);
        }
        let rows = StoredRows::of_table(interner, cases, &target, dropped);
        let table = TableData {
            columns,
            target,
            is_grouped: group.is_some(),
            labels_whole_games,
            copies,
            breakdowns,
        };
        let notices = reader.table.notices;
        Ok(Data { notices, ..Data::new(DataSource::Table(table), Some(rows), groups) })
    }

    /// The column that keeps rows together: `group`, or else a column `game` whose values vary.
    fn group_cells(&self, reader: &TableReader, label: &LabelSpec) -> Result<Option<Vec<Cell>>> {
        if let Some(name) = &self.group {
            return reader.table.column(name).map(Some);
        }
        if !reader.table.has(GAME) || same_name(GAME, label.name()) {
            return Ok(None);
        }

        let cells = reader.table.column(GAME)?;
        let mut games = cells.iter().filter_map(Cell::identity);
        let first = games.next();
        Ok(games.any(|game| Some(game) != first).then_some(cells))
    }

    /// The last of the `columns` is the label.
    fn complete_rows(
        &self,
        reader: &TableReader,
        columns: &[ColumnValues],
        group_cells: Option<&[Cell]>,
        distinct: bool,
    ) -> Result<CompleteRows> {
        let group_of = |row: usize| match group_cells {
            Some(cells) => cells[row].identity(),
            None => Some(row.to_string()),
        };

        let mut dropped = reader.dropped.clone();
        let (mut interner, mut cases, mut groups) = (Interner::default(), Vec::new(), Vec::new());
        let (mut seen, mut kept) = (Interner::default(), Vec::new());
        for (index, &row) in reader.kept.iter().enumerate() {
            let values: Option<Vec<f64>> = columns.iter().map(|column| column[index]).collect();
            let Some((values, group)) = values.zip(group_of(row)) else {
                dropped.add(DropReason::MissingValue, 1);
                continue;
            };

            // The label is ignored, or rare labels would be kept as often as common ones.
            let (known, (features, label)) = (seen.len(), values.split_at(values.len() - 1));
            if distinct && (seen.intern_unlabelled(features) as usize) < known {
                dropped.add(DropReason::Repeated, 1);
                continue;
            }
            cases.push(interner.intern(features, label[0]));
            groups.push(group);
            kept.push(index);
        }

        if cases.is_empty() {
            let error = Error::new("the table has no complete row to learn from");
            return Err(error.at(self.file.display()));
        }
        Ok(CompleteRows { interner, cases, groups: number_groups(groups), dropped, kept })
    }
}

/// The rows that lack no value.
struct CompleteRows {
    /// The distinct rows, which `cases` indexes for each row.
    interner: Interner,
    cases: Vec<u32>,
    groups: Vec<u32>,
    dropped: Dropped,
    /// The place of each among the rows that the reader has kept.
    kept: Vec<usize>,
}

impl CompleteRows {
    /// Whether some groups have several rows, and the `label` is a fact about a whole group.
    fn labels_whole_groups(&self, label: &LabelSpec) -> bool {
        let (mut latest, mut differ) = (HashMap::new(), false);
        for (group, &case) in self.groups.iter().zip(&self.cases) {
            let label = self.interner.labels[case as usize];
            differ |= latest.insert(group, label).is_some_and(|before| before != label);
        }

        // A result is from the mover's side, so it changes from row to row.
        let is_of_group = !differ || label.of_games().is_ok_and(Label::is_result);
        is_of_group && latest.len() < self.groups.len()
    }
}
