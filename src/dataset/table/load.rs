//! A user's own table, as rows to learn from.

use std::collections::HashMap;

use super::cells::Cells;
use super::labels::Levels;
use super::reading::{Reading, Values};
use super::spec::TableSpec;
use crate::dataset::data::{Data, Source, Table};
use crate::dataset::interner::{Interner, number_groups};
use crate::dataset::rows::Rows;
use crate::dataset::settings::RowSpec;
use crate::error::{Error, Result, ResultExt};
use crate::feature::{Catalog, Definitions, Formula, Label, LabelSpec, Skip, Target};
use crate::text::same_name;

/// The column that numbers the games in fliplab's own rows, and in many others'.
const GAME: &str = "game";

/// How the labels lie within games of several rows.
#[derive(PartialEq)]
enum GameLabels {
    OneLabelEach,
    Mixed,
}

impl TableSpec {
    /// `target` is that of a model which is to be scored on the table; else the label decides.
    pub(crate) fn load(
        &self,
        rows: &RowSpec,
        own: &Definitions,
        catalog: &Catalog,
        target: Option<&Target>,
    ) -> Result<Data> {
        let rules = self.rules()?;
        // A feature such as `squares` stands for its columns, unless the table has one of that
        // name.
        let expand = |name: &String| match catalog.namesake(name, rules) {
            Some(feature) if !feature.is_sparse() => {
                feature.columns(rules, rows.candidates.min(32))
            }
            _ => vec![name.clone()],
        };
        let wanted: Vec<String> =
            rows.features.iter().flat_map(expand).chain([rows.label.name().into()]).collect();

        let mut reading = Reading::new(Cells::read(self, &wanted)?, self)?;
        if let Some(text) = &rows.filter {
            let is_column = |name: &str| reading.cells.has(name);
            let filter = Formula::of_filter(text, own, &Formula::over_columns(own, is_column))?;
            reading.filter(&filter)?;
        }

        let is_column = |name: &str| reading.cells.has(name);
        let columns_of =
            |name: &String| if is_column(name) { vec![name.clone()] } else { expand(name) };
        let columns: Vec<String> = rows.features.iter().flat_map(columns_of).collect();
        let feature = |name: &String| {
            reading.feature(&Formula::resolve(name, own, &Formula::over_columns(own, is_column))?)
        };
        let mut values: Vec<Values> = columns.iter().map(feature).collect::<Result<_>>()?;

        let levels = Levels::read(&reading, &rows.label, rules)?;
        let warning =
            levels.warning(&rows.label).filter(|_| target.is_none() && rows.target.is_none());
        let target =
            target.cloned().map_or_else(|| levels.target(rows.target), Ok).in_file(&self.file)?;
        values.push(levels.labels(&target).in_file(&self.file)?);

        let games = self.game_labels(&reading, &values[columns.len()], &rows.label)?;
        let (rows, groups) = self.complete_rows(&reading, &values, &target, rows.distinct)?;
        let table = Table {
            columns,
            target,
            has_loose_games: self.group.is_none() && games.is_some(),
            labels_whole_games: games == Some(GameLabels::OneLabelEach),
        };
        let notices = reading.cells.notices.into_iter().chain(warning).collect();
        Ok(Data { notices, ..Data::new(Source::Table(table), Some(rows), groups) })
    }

    /// How the `labels` lie in the groups, or in the games of a column `game`; none unless some of
    /// those have several rows.
    fn game_labels(
        &self,
        reading: &Reading,
        labels: &Values,
        label: &LabelSpec,
    ) -> Result<Option<GameLabels>> {
        let name = self.group.as_deref().unwrap_or(GAME);
        if !reading.cells.has(name) || same_name(name, label.name()) {
            return Ok(None);
        }

        let cells = reading.cells.column(name)?;
        let (mut latest, mut repeats, mut differ) = (HashMap::new(), false, false);
        for (&row, label) in reading.kept.iter().zip(labels) {
            let Some((game, label)) = cells[row].identity().zip(*label) else { continue };
            if let Some(before) = latest.insert(game, label) {
                (repeats, differ) = (true, differ || before != label);
            }
        }

        // A result is from the mover's side, so it changes from row to row.
        let is_of_game = !differ || label.of_games().is_ok_and(Label::is_result);
        Ok(repeats.then_some(if is_of_game { GameLabels::OneLabelEach } else { GameLabels::Mixed }))
    }

    /// The complete rows, and their groups. The last of the `columns` is the label.
    fn complete_rows(
        &self,
        reading: &Reading,
        columns: &[Values],
        target: &Target,
        distinct: bool,
    ) -> Result<(Rows, Vec<u32>)> {
        let group_cells = self.group.as_ref().map(|name| reading.cells.column(name)).transpose()?;
        let group_of = |row: usize| match &group_cells {
            Some(cells) => cells[row].identity(),
            None => Some(row.to_string()),
        };

        let mut dropped = reading.dropped.clone();
        let (mut interner, mut cases, mut groups) = (Interner::default(), Vec::new(), Vec::new());
        let mut seen = Interner::default();
        for (index, &row) in reading.kept.iter().enumerate() {
            let values: Option<Vec<f64>> = columns.iter().map(|column| column[index]).collect();
            let Some((values, group)) = values.zip(group_of(row)) else {
                dropped.add(Skip::MissingValue, 1);
                continue;
            };

            // The label has no say: else rare labels would be kept as often as common ones.
            let (known, (features, label)) = (seen.len(), values.split_at(values.len() - 1));
            if distinct && (seen.point(features) as usize) < known {
                dropped.add(Skip::Repeated, 1);
                continue;
            }
            cases.push(interner.case(features, label[0]));
            groups.push(group);
        }

        if cases.is_empty() {
            return Err(
                Error::new("the table has no complete row to learn from").at(self.file.display())
            );
        }
        let rows = Rows::of_table(interner, cases, target, dropped);
        Ok((rows, number_groups(groups)))
    }
}
