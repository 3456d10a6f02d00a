//! All that shapes a dataset.

use serde::{Deserialize, Serialize};

use super::settings::{GamesSpec, RowSpec, unused};
use crate::error::Result;
use crate::feature::Definitions;
use crate::inputs::{InputFile, Inputs, Visitor};

/// Everything that it takes to make a dataset again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    /// Games from files have none.
    pub(crate) seed: Option<u64>,
    pub(crate) games: GamesSpec,
    /// Files whose games come last, and are held out for testing.
    #[serde(default, skip_serializing_if = "unused")]
    pub(crate) test_files: Vec<InputFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rows: Option<RowSpec>,
    #[serde(default, skip_serializing_if = "unused")]
    pub(crate) features: Definitions,
}

impl Recipe {
    pub(super) fn of_games(&self) -> Self {
        Self { rows: None, features: Definitions::new(), ..self.clone() }
    }
}

impl Inputs for Recipe {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("games", &mut self.games)?;
        visitor.field("test_files", &mut self.test_files)?;
        visitor.field("features", &mut self.features)?;
        visitor.field("rows", &mut self.rows)
    }
}
