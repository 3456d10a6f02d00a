//! A model's scores for the distinct rows of some games. Each is scored once, and many at a time.

use fliplab_core::error::Result;
use fliplab_core::progress::Progress;

use crate::dataset::{Data, Example, Matrix, WHOLE_GAME};
use crate::model::FittedModel;

/// Roughly the number of scores in memory at a time.
const MAX_SCORES: usize = 4_000_000;

pub(super) struct CaseScorer<'a> {
    fitted: &'a FittedModel,
    data: &'a Data,
    cases: &'a Matrix,
}

pub(super) struct CaseScores {
    /// For each case that was scored, its index in `scores`, counted in rows.
    places: Vec<u32>,
    scores: Vec<f64>,
    outputs: usize,
}

impl<'a> CaseScorer<'a> {
    /// None unless the data stores its rows, and the scores depend on their values alone.
    pub(super) fn new(fitted: &'a FittedModel, data: &'a Data) -> Option<Self> {
        let cases = data.case_values().filter(|_| fitted.reads_values_only())?;
        Some(Self { fitted, data, cases })
    }

    /// How many games to pass to [`Self::score`] at a time.
    pub(super) fn games_at_once(&self) -> usize {
        let batches = (self.cases.len() * self.fitted.task.target.outputs()).div_ceil(MAX_SCORES);
        self.data.len().div_ceil(batches.max(1))
    }

    /// Scores the rows of those decisions of `games` that pass `is_scored`.
    pub(super) fn score(
        &self,
        games: &[usize],
        is_scored: impl Fn(&Example) -> bool,
        progress: &Progress,
    ) -> Result<CaseScores> {
        let mut is_wanted = vec![false; self.cases.len()];
        self.data.walk(games.iter().copied(), WHOLE_GAME, |example| {
            if is_scored(example) {
                example.cases().iter().for_each(|&case| is_wanted[case as usize] = true);
            }
            Ok(())
        })?;

        let wanted = Vec::from_iter((0..is_wanted.len()).filter(|&case| is_wanted[case]));
        let read = |nth: usize, row: &mut Vec<f64>| self.cases.read(wanted[nth], row);
        let scores = self.fitted.score_values(wanted.len(), read, progress)?;

        let mut places = vec![0; self.cases.len()];
        (0..).zip(wanted).for_each(|(place, case)| places[case] = place);
        Ok(CaseScores { places, scores, outputs: self.fitted.task.target.outputs() })
    }
}

impl CaseScores {
    #[inline]
    pub(super) fn of(&self, case: u32) -> &[f64] {
        &self.scores[self.places[case as usize] as usize * self.outputs..][..self.outputs]
    }
}
