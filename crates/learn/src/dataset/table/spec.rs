//! The table `[table]` of a config.

use std::collections::BTreeMap;

use fliplab_core::error::{Error, Result, check_range};
use fliplab_core::game::{GameName, Rules};
use fliplab_core::inputs::{InputFile, Inputs, Visitor};
use fliplab_core::text::DecimalMark;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Rows of one's own, in place of `[games]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TableSpec {
    /// CSV, TSV, JSON, fixed width, Parquet, or a folder of Parquet files.
    pub file: InputFile,
    /// The names of the columns, for a file without a header.
    pub columns: Option<Vec<String>>,
    /// Fixed widths; the rest of the line is the last column.
    pub widths: Option<Vec<usize>>,
    /// Drops a row that matches every pair of any entry.
    #[serde(default)]
    pub skip: Vec<BTreeMap<String, Value>>,
    /// The column that keeps rows together in a split; by default any that is named `game`.
    pub group: Option<String>,
    /// The decimal mark, where the file leaves it in doubt.
    pub decimal: Option<DecimalMark>,
    /// The game whose features the columns are named after; such a model can play.
    #[serde(default)]
    pub game: GameName,
}

impl Inputs for TableSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("file", &mut self.file)
    }
}

impl TableSpec {
    pub(crate) fn rules(&self) -> Result<Rules> {
        Rules::new(self.game, None, None)
    }

    pub fn check(&self) -> Result<()> {
        let Some(widths) = &self.widths else { return Ok(()) };
        widths.iter().try_for_each(|&width| check_range("widths", width, 1..=1000))?;
        let names = self.columns.as_ref().map_or(0, Vec::len);
        if !(widths.len().max(1)..=widths.len() + 1).contains(&names) {
            let cause = "`widths` needs `columns` with a name for each width, and one for the \
                rest of the line";
            return Err(Error::new(cause).key("widths"));
        }
        Ok(())
    }
}
