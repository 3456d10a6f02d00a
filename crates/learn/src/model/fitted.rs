//! A fitted model, with all that it takes to use it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use fliplab_core::error::{Result, bail};
use fliplab_core::feature::Row;
use fliplab_core::player::{Context, Player, PlayerSpec};
use fliplab_core::progress::Progress;
use fliplab_core::{disk, inputs};
use ndarray::Array2;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::fingerprints::TrainingFingerprints;
use super::kind::ModelSettings;
use super::learned::{Learned, Policy};
use super::output::Output;
use super::pairwise;
use super::plot::Plot;
use super::prediction_cache::{PredictionCache, max_batch_rows};
use super::scaler::Scaler;
use super::task::Task;
use super::training::Trained;
use crate::dataset::{Data, Interner, PairEncoding, Role, Split};

/// The most rows that a model is given at once, unless it wants large batches.
const MAX_BLOCK_ROWS: usize = 4096;

pub struct FittedModel {
    pub settings: ModelSettings,
    pub task: Task,
    pub(crate) learned: Learned,
    /// The crate that fitted the model. Release 0.1 did not record it.
    pub fitted_by: Option<String>,
    /// The training games, if the model learns from data. Release 0.1 did not record them.
    pub trained_on: Option<TrainingFingerprints>,
    /// How a pair of moves is encoded, if the model scores pairs.
    pub(super) pair_encoding: Option<PairEncoding>,
    pub(super) scaler: Option<Scaler>,
    /// The hash of each file that the fallback or a feature player reads.
    pub(super) inputs: BTreeMap<String, String>,
}

impl FittedModel {
    pub(super) fn new(
        settings: ModelSettings,
        task: &Task,
        scaler: Option<Scaler>,
        pair_encoding: Option<PairEncoding>,
        trained: Trained<Learned>,
    ) -> Result<Self> {
        let (task, inputs) = match &trained.model {
            Learned::Rows(_) | Learned::Foreign(_) => {
                (task.clone(), inputs::hashes(&task.features)?)
            }
            Learned::Policy(policy) => {
                (task.without_features(), inputs::hashes(&policy.fallback().cloned())?)
            }
        };
        let (learned, fitted_by) = (trained.model, Some(trained.by));
        Ok(Self {
            settings,
            task,
            learned,
            fitted_by,
            trained_on: None,
            pair_encoding,
            scaler,
            inputs,
        })
    }

    pub fn policy(&self) -> Option<&dyn Policy> {
        if let Learned::Policy(policy) = &self.learned { Some(&**policy) } else { None }
    }

    /// The fingerprints of the training games, if they can tell those in `data` from others. They
    /// cannot in a table with many equal rows, where a new row is likely to equal a training row.
    pub fn usable_fingerprints(&self, data: &Data) -> Option<&TrainingFingerprints> {
        let has_many_equal_rows = data.is_table()
            && data.case_values().is_some_and(|distinct| 10 * distinct.len() < 9 * data.len());
        self.trained_on.as_ref().filter(|_| !has_many_equal_rows)
    }

    /// A model file identifies a player, so the files that the model reads must not have changed.
    pub fn check_inputs(&self) -> Result<()> {
        let reader = if self.policy().is_some() { "its fallback" } else { "a feature" };
        for (path, hash) in &self.inputs {
            if disk::digest_file(Path::new(path))? != *hash {
                bail!("{reader} reads {path}, which has changed since it was fitted");
            }
        }
        Ok(())
    }

    /// The player that moves where the model is undecided.
    pub(super) fn fallback(&self, context: Context) -> Result<Arc<dyn Player>> {
        self.policy().and_then(Policy::fallback).unwrap_or(&PlayerSpec::RANDOM).build(context)
    }

    pub fn output(&self) -> Output {
        match &self.learned {
            Learned::Rows(model) => model.output(),
            Learned::Foreign(model) => model.scores().into(),
            Learned::Policy(_) => Output::Margins,
        }
    }

    /// Whether calls are so costly that predictions should be [prefetched](Self::prefetch).
    pub(crate) fn wants_batches(&self) -> bool {
        matches!(&self.learned, Learned::Foreign(model) if model.is_slow_to_call())
    }

    /// Whether the scores of a row follow from its dense values alone.
    pub fn reads_values_only(&self) -> bool {
        match &self.learned {
            Learned::Rows(model) => model.reads_values_only() && self.pair_encoding.is_none(),
            Learned::Foreign(_) => self.pair_encoding.is_none(),
            Learned::Policy(_) => false,
        }
    }

    /// Scores an unscaled row, if the model is a built-in row model. `scores` start as zeros.
    pub(super) fn score_row(&self, row: Row, scores: &mut [f64]) {
        let Learned::Rows(model) = &self.learned else { return };
        match &self.scaler {
            Some(scaler) => {
                let values: SmallVec<[f64; 64]> = scaler.apply(row.values).collect();
                model.score(Row { values: &values, ..row }, scores);
            }
            None => model.score(row, scores),
        }
    }

    /// The scores of dense rows, or of pairs of them, one after another.
    fn score_block(&self, mut rows: Array2<f64>) -> Result<Vec<f64>> {
        if let Some(scaler) = &self.scaler {
            rows = scaler.apply_all(rows);
        }
        let outputs = self.task.target.outputs();
        let mut scores = vec![0.0; rows.nrows() * outputs];
        match &self.learned {
            Learned::Rows(model) => model.score_all(rows.view(), &mut scores),
            Learned::Foreign(model) => scores = model.score_all(rows, outputs)?,
            Learned::Policy(_) => {}
        }
        Ok(scores)
    }

    /// Requests the `rows` of a decision, or their pairs, and returns their indices in `cache`.
    fn request(&self, cache: &mut PredictionCache, rows: &[Row]) -> Vec<usize> {
        let Some(pair_encoding) = self.pair_encoding else {
            return rows.iter().map(|row| cache.request(row.values)).collect();
        };
        let mut pair = Vec::new();
        let request_pair = |(a, b): (usize, usize)| {
            cache.request(pair_encoding.row(rows[a].values, rows[b].values, &mut pair))
        };
        pairwise::pairs(rows.len()).map(request_pair).collect()
    }

    /// Predicts in one batch all the decisions that `each_decision` yields, so that [`Self::score`]
    /// finds them in `cache`.
    pub(crate) fn prefetch(
        &self,
        cache: &mut PredictionCache,
        each_decision: impl FnOnce(&mut dyn FnMut(Vec<Row>)) -> Result<()>,
    ) -> Result<()> {
        cache.prune();
        each_decision(&mut |rows| drop(self.request(cache, &rows)))?;
        cache.resolve(|rows| self.score_block(rows))
    }

    /// Replaces `scores` with the scores of one decision's `rows`. `cache` must be this model's.
    #[inline]
    pub fn score<'a>(
        &self,
        cache: &mut PredictionCache,
        rows: impl IntoIterator<Item = Row<'a>>,
        scores: &mut Vec<f64>,
    ) -> Result<()> {
        scores.clear();
        if self.pair_encoding.is_some() || matches!(self.learned, Learned::Foreign(_)) {
            return self.score_cached(cache, &Vec::from_iter(rows), scores);
        }

        for row in rows {
            let start = scores.len();
            scores.resize(start + self.task.target.outputs(), 0.0);
            self.score_row(row, &mut scores[start..]);
        }
        Ok(())
    }

    fn score_cached(
        &self,
        cache: &mut PredictionCache,
        rows: &[Row],
        scores: &mut Vec<f64>,
    ) -> Result<()> {
        let numbers = self.request(cache, rows);
        let has_grown = !cache.is_resolved();
        cache.resolve(|rows| self.score_block(rows))?;

        let predictions = numbers.into_iter().map(|number| cache.scores(number));
        if self.pair_encoding.is_some() {
            let ranked = pairwise::rank(rows.len(), predictions.map(pairwise::chance_of_first));
            scores.extend(ranked.into_iter().flat_map(|score| [0.0, score]));
        } else {
            scores.extend(predictions.flatten());
        }

        if has_grown {
            cache.prune();
        }
        Ok(())
    }

    /// Scores `count` rows, each of which `read` appends to a buffer, with a model that [reads
    /// values only](Self::reads_values_only). Equal rows are scored once, on all threads.
    pub fn score_values(
        &self,
        count: usize,
        read: impl Fn(usize, &mut Vec<f64>),
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let (mut points, mut values) = (Interner::default(), Vec::new());
        let number = |row: usize| {
            values.clear();
            read(row, &mut values);
            points.intern_unlabelled(&values) as usize
        };
        let numbers = Vec::from_iter((0..count).map(number));

        let outputs = self.task.target.outputs();
        let per_task = (points.len() / (4 * rayon::current_num_threads())).clamp(1, MAX_BLOCK_ROWS);
        let block =
            if self.wants_batches() { max_batch_rows(points.values.width()) } else { per_task };
        let mut scores = vec![0.0; points.len() * outputs];
        scores.par_chunks_mut(block * outputs).enumerate().try_for_each(|(nth, scores)| {
            let rows = points.values.floats(nth * block..nth * block + scores.len() / outputs);
            scores.copy_from_slice(&self.score_block(rows)?);
            progress.check()
        })?;

        let of_row = |number: usize| &scores[number * outputs..][..outputs];
        Ok(numbers.into_iter().flat_map(of_row).copied().collect())
    }

    pub fn explain(&self, data: &Data, split: &Split) -> Vec<Plot> {
        match (&self.learned, self.pair_encoding) {
            (Learned::Rows(model), Some(pair_encoding)) => {
                let columns = pair_encoding.columns(&self.task.columns);
                model.explain(&Task { columns, ..self.task.clone() })
            }
            (Learned::Rows(model), None) => model.explain(&self.task),
            (Learned::Foreign(_), _) => Vec::new(),
            (Learned::Policy(policy), _) => {
                let unseen = split.games(Role::Test).filter_map(|game| data.records().get(game));
                policy.explain(&self.task, &unseen.collect::<Vec<_>>())
            }
        }
    }
}
