//! The evaluation of `engine:N`: the model that the experiment `engine-from-zero` learns. Its games
//! are in users' datasets, so the file never changes.

use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::search::{EvalTables, PatternWeights};
use crate::disk::Packed;
use crate::error::{Error, Result};
use crate::game::Term;
use crate::settings::parse_settings;

const MODEL_FILE: &[u8] = include_bytes!("../../assets/engine.json");

/// The value of one disc in the integer weights of a `td` model.
pub const STEPS_PER_DISC: f32 = 16.0;

/// The fields of a saved `td` model that are needed to play.
#[derive(serde::Deserialize)]
struct SavedWeights {
    turns: usize,
    weights: Vec<Vec<i16>>,
}

impl PatternWeights {
    /// Converts the integer weights of each phase of a `td` model to discs.
    pub fn phases_from_steps(steps: &[Vec<i16>]) -> Vec<Vec<f32>> {
        let in_discs = |&steps: &i16| f32::from(steps) / STEPS_PER_DISC;
        steps.iter().map(|phase| phase.iter().map(in_discs).collect()).collect()
    }

    pub fn bundled() -> Result<Self> {
        let mut file: Value = serde_json::from_slice(MODEL_FILE).map_err(Error::new)?;
        let content = &mut file["content"];
        let packed: Packed =
            serde_json::from_value(content["packed"].take()).map_err(Error::new)?;
        let saved: SavedWeights = serde_json::from_str(&packed.json()?).map_err(Error::new)?;
        let more_patterns: Vec<Vec<String>> =
            parse_settings(&content["task"]["features"]["more_patterns"])?;

        let mut terms = Term::standard_patterns();
        terms.extend(more_patterns.iter().filter_map(|squares| Term::pattern(&squares.concat())));
        terms.extend([Term::Mobilities, Term::DiscCounts]);
        Ok(Self { terms, turns: saved.turns, phases: Self::phases_from_steps(&saved.weights) })
    }
}

impl EvalTables {
    /// The tables of the bundled evaluation, compiled on first use.
    pub fn bundled() -> Result<Arc<Self>> {
        static TABLES: LazyLock<Result<Arc<EvalTables>>> =
            LazyLock::new(|| Ok(Arc::new(EvalTables::new(&PatternWeights::bundled()?))));
        TABLES.clone()
    }
}
