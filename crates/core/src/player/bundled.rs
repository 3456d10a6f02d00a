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

/// A `td` model's weights are whole numbers, of which so many make one disc.
pub const STEPS_PER_DISC: f32 = 16.0;

/// The part of a `td` model that plays.
#[derive(serde::Deserialize)]
struct SavedWeights {
    turns: usize,
    weights: Vec<Vec<i16>>,
}

impl PatternWeights {
    /// From the whole numbers that a `td` model stores for each phase.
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
    /// They are compiled on first use.
    pub fn bundled() -> Result<Arc<Self>> {
        static TABLES: LazyLock<Result<Arc<EvalTables>>> =
            LazyLock::new(|| Ok(Arc::new(EvalTables::new(&PatternWeights::bundled()?))));
        TABLES.clone()
    }
}
