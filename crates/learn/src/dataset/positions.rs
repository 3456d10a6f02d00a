//! Scored positions from files. Each counts as a game with one decision.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use fliplab_core::error::Result;
use fliplab_core::feature::{
    Answer, DropReason, Dropped, Encoder, FeatureContext, RowBuffer, Ties,
};
use fliplab_core::game::{Diagram, History, Moves, Rules};
use fliplab_core::inputs::{InputFile, Inputs, Visitor};
use fliplab_core::record::ScoredPosition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::example::{Example, ExampleRows};

/// The number of positions that a batch feature is given at a time.
const PREFETCH_POSITIONS: usize = 16_384;

/// Positions with scores, in place of `[games]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PositionsSpec {
    /// Files, folders or globs: `.obf`, lines of a board and a score, CSV, Parquet or JSON.
    pub files: Vec<InputFile>,
    /// Whether to go on without the invalid lines of a file.
    pub(crate) skip_invalid: bool,
}

impl Inputs for PositionsSpec {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("files", &mut self.files)
    }
}

pub struct Positions {
    pub(super) all: Vec<ScoredPosition>,
    pub(super) encoder: Arc<Encoder>,
    pub(super) feature_context: FeatureContext,
    /// With `distinct`, whether each position repeats an earlier one.
    repeats: Vec<bool>,
}

/// The number of moves played to reach a position.
fn turn(diagram: Diagram) -> usize {
    60usize.saturating_sub(diagram.empties())
}

impl Positions {
    pub fn new(
        all: Vec<ScoredPosition>,
        encoder: Arc<Encoder>,
        feature_context: FeatureContext,
        distinct: bool,
    ) -> Self {
        let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
        let is_repeat = |at: &ScoredPosition| at.score.is_some() && !seen.insert(at.diagram);
        let repeats = if distinct { all.iter().map(is_repeat).collect() } else { Vec::new() };
        Self { all, encoder, feature_context, repeats }
    }

    pub(super) fn is_within(&self, number: usize, turns: &Range<usize>) -> bool {
        turns.contains(&turn(self.all[number].diagram))
    }

    /// Visits the positions with these `numbers` that lie within `turns`. Returns those dropped.
    pub(super) fn walk(
        &self,
        numbers: impl IntoIterator<Item = usize>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        let numbers = numbers.into_iter().filter(|&number| self.is_within(number, &turns));
        if !self.encoder.has_batch_features() {
            return self.walk_with(&self.feature_context, numbers, visit);
        }

        let mut dropped = Dropped::default();
        for numbers in Vec::from_iter(numbers).chunks(PREFETCH_POSITIONS) {
            let feature_context = self.feature_context.prefetch(|requests| {
                for at in numbers.iter().filter_map(|&number| self.all[number].diagram.position()) {
                    let history = History { rules: Rules::Othello, positions: &[at], moves: &[] };
                    self.encoder.request_boards(history, Moves::default(), requests);
                }
                Ok(())
            })?;
            let numbers = numbers.iter().copied();
            dropped.merge(&self.walk_with(&feature_context, numbers, &mut visit)?);
        }
        Ok(dropped)
    }

    fn walk_with(
        &self,
        feature_context: &FeatureContext,
        numbers: impl Iterator<Item = usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        let (mut buffer, mut dropped) = (RowBuffer::default(), Dropped::default());
        for game in numbers {
            let ScoredPosition { diagram, score } = self.all[game];
            let repeat = (self.repeats.get(game) == Some(&true)).then_some(DropReason::Repeated);

            let game_context = feature_context.for_game(None);
            let rejected = self.encoder.encode_position(diagram, &game_context, &mut buffer)?;
            game_context.check()?;

            match (rejected.or(repeat), score) {
                (Some(why), _) => dropped.add(why, 1),
                (None, None) => dropped.add(DropReason::NoScore, 1),
                (None, Some(score)) => {
                    let (answer, storage) = (Answer::Number(score), ExampleRows::Buffer(&buffer));
                    let (turn, ties) = (turn(diagram), Ties::default());
                    visit(&Example { game, nth: 0, turn, answer, ties, storage })?;
                }
            }
        }
        Ok(dropped)
    }
}
