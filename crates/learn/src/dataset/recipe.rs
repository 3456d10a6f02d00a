//! All that shapes a dataset.

use fliplab_core::error::Result;
use fliplab_core::feature::Definitions;
use fliplab_core::inputs::{InputFile, Inputs, Visitor};
use serde::{Deserialize, Serialize};

use super::settings::{GamesSpec, RowSpec, unused};

/// Everything that it takes to make a dataset again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// Games from files have none.
    pub seed: Option<u64>,
    pub games: GamesSpec,
    /// Files whose games come last, and are held out for testing.
    #[serde(default, skip_serializing_if = "unused")]
    pub test_files: Vec<InputFile>,
    /// The files of names that lie beside the games' files, and are read with them.
    #[serde(default, skip_serializing_if = "unused")]
    pub name_files: Vec<InputFile>,
    /// The seed of `rows.per_game`.
    #[serde(default, skip_serializing_if = "unused")]
    pub sample_seed: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<RowSpec>,
    #[serde(default, skip_serializing_if = "unused")]
    pub features: Definitions,
}

impl Recipe {
    pub(super) fn of_games(&self) -> Self {
        Self { sample_seed: None, rows: None, features: Definitions::new(), ..self.clone() }
    }
}

impl Inputs for Recipe {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("games", &mut self.games)?;
        visitor.field("test_files", &mut self.test_files)?;
        visitor.field("name_files", &mut self.name_files)?;
        visitor.field("features", &mut self.features)?;
        visitor.field("rows", &mut self.rows)
    }
}
