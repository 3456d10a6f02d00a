//! The boards behind the rows of a [`Data`].

use fliplab_core::error::Result;
use fliplab_core::game::{Diagram, Grid, Line, Rules};
use fliplab_core::text::same_name;

use super::data::{Data, DataSource, GameData};
use super::example::Example;
use super::extract::WHOLE_GAME;

impl Data {
    /// Walks one game, and passes each decision to `visit` with its board, if it has one.
    pub fn walk_boards(
        &self,
        game: usize,
        mut visit: impl FnMut(&Example, Option<Diagram>) -> Result<()>,
    ) -> Result<()> {
        let rules =
            self.encoder().map(|encoder| encoder.rules).filter(|rules| rules.grid().is_some());
        let record = self.records().get(game);
        let line = rules.zip(record).map(|(rules, record)| Line::replay(rules, &record.moves));
        let line = line.transpose()?;

        let board = |turn: usize| match &self.source {
            DataSource::Positions(positions) => Some(positions.all[game].diagram),
            _ => Some(Diagram::from(&line.as_ref()?.history().positions[turn])),
        };
        self.walk([game], WHOLE_GAME, |example| visit(example, board(example.turn))).map(drop)
    }

    /// A game up to `turn`. None for a table, and for a position whose mover must pass.
    pub(crate) fn line_to(&self, game: usize, turn: usize) -> Result<Option<Line>> {
        Ok(match &self.source {
            DataSource::Table(_) => None,
            DataSource::Games(GameData { records, extractor, .. }) => {
                Some(Line::replay(extractor.encoder.rules, &records[game].moves[..turn])?)
            }
            DataSource::Positions(positions) => {
                let diagram = positions.all[game].diagram;
                Some(Line::from_diagram(diagram)).filter(|line| line.position().own == diagram.own)
            }
        })
    }

    /// The boards of data that does not record which game each is from: a file of positions, or an
    /// ungrouped table with a column for each square.
    pub(crate) fn ungrouped_positions(&self) -> Option<Vec<Diagram>> {
        let table = match &self.source {
            DataSource::Games(_) => return None,
            DataSource::Positions(positions) => {
                return Some(positions.all.iter().map(|scored| scored.diagram).collect());
            }
            DataSource::Table(table) => Some(table).filter(|table| !table.is_grouped)?,
        };

        let column = |square| {
            let name = Rules::Othello.move_name(square);
            table.columns.iter().position(|column| same_name(column, &name))
        };
        let columns: Vec<usize> = Grid::OTHELLO.squares().map(column).collect::<Option<_>>()?;
        let mut boards = Vec::new();
        let walked = self.walk(0..self.len(), WHOLE_GAME, |example| {
            let values = example.row(0).values;
            let discs = |mark: f64| {
                let bits = columns.iter().map(|&column| u64::from(values[column] == mark));
                bits.rfold(0, |discs, bit| discs << 1 | bit)
            };
            boards.push(Diagram { own: discs(1.0), opp: discs(-1.0), side: None });
            Ok(())
        });
        walked.ok().map(|_| boards)
    }
}
