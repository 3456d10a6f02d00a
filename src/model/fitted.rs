//! A fitted model, with all that it takes to use it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::duels::Duels;
use super::exhibit::Exhibit;
use super::kind::ModelSettings;
use super::learned::{Learned, Policy};
use super::output::{Output, softmax};
use super::scaler::Scaler;
use super::seen::Seen;
use super::task::Task;
use super::training::Trained;
use crate::dataset::{Data, Interner, Pairing, Role, Split};
use crate::error::{Result, bail};
use crate::feature::Row;
use crate::player::{Context, Player, PlayerSpec};
use crate::progress::Progress;
use crate::{disk, inputs};

/// The most rows that a model is given at once.
const BLOCK: usize = 4096;

pub(crate) struct Fitted {
    pub(crate) settings: ModelSettings,
    pub(crate) task: Task,
    pub(crate) learned: Learned,
    /// The crate whose code found it. Release 0.1 did not record that.
    pub(crate) by: Option<String>,
    /// What it was trained on, if it learns from data. Release 0.1 did not record that.
    pub(crate) seen: Option<Seen>,
    /// Where what it learned scores pairs of moves, what it sees of them.
    pub(super) duels: Option<Pairing>,
    pub(super) scaler: Option<Scaler>,
    /// The hash of each file that its fallback, or a player among its features, reads.
    pub(super) inputs: BTreeMap<String, String>,
}

impl Fitted {
    pub(super) fn new(
        settings: ModelSettings,
        task: &Task,
        scaler: Option<Scaler>,
        duels: Option<Pairing>,
        trained: Trained<Learned>,
    ) -> Result<Self> {
        let (task, inputs) = match &trained.model {
            Learned::Rows(_) => (task.clone(), inputs::hashes(&task.features)?),
            Learned::Policy(policy) => {
                (task.without_features(), inputs::hashes(&policy.fallback().cloned())?)
            }
        };
        let (learned, by) = (trained.model, Some(trained.by));
        Ok(Self { settings, task, learned, by, seen: None, duels, scaler, inputs })
    }

    pub(crate) fn policy(&self) -> Option<&dyn Policy> {
        if let Learned::Policy(policy) = &self.learned { Some(&**policy) } else { None }
    }

    /// A model's file stands for how it plays, so the files that it reads must be what they were.
    pub(crate) fn check_inputs(&self) -> Result<()> {
        let reader = if self.policy().is_some() { "its fallback" } else { "a feature" };
        for (path, hash) in &self.inputs {
            if disk::digest_file(Path::new(path))? != *hash {
                bail!("{reader} reads {path}, which has changed since it was fitted");
            }
        }
        Ok(())
    }

    /// Who moves where the model has no opinion.
    pub(super) fn fallback(&self, context: Context) -> Result<Arc<dyn Player>> {
        self.policy().and_then(Policy::fallback).unwrap_or(&PlayerSpec::RANDOM).build(context)
    }

    pub(crate) fn output(&self) -> Output {
        if let Learned::Rows(model) = &self.learned { model.output() } else { Output::Margins }
    }

    /// Whether the scores of a row follow from its dense values alone.
    pub(crate) fn reads_values_only(&self) -> bool {
        matches!(&self.learned, Learned::Rows(model) if model.reads_values_only())
            && self.duels.is_none()
    }

    /// Scores a row as it comes from the data. `scores` start as zeros, and a policy leaves them
    /// so.
    fn score_row(&self, row: Row, scores: &mut [f64]) {
        let Learned::Rows(model) = &self.learned else { return };
        match &self.scaler {
            Some(scaler) => {
                let values: SmallVec<[f64; 64]> = scaler.apply(row.values).collect();
                model.score(Row { values: &values, ..row }, scores);
            }
            None => model.score(row, scores),
        }
    }

    /// Replaces `scores` with those of the `rows` of one decision, one row after another.
    pub(crate) fn score<'a>(&self, rows: impl IntoIterator<Item = Row<'a>>, scores: &mut Vec<f64>) {
        self.score_after(&mut Duels::default(), rows, scores);
    }

    /// The same, with what this model has said in any earlier `duels`.
    pub(crate) fn score_after<'a>(
        &self,
        duels: &mut Duels,
        rows: impl IntoIterator<Item = Row<'a>>,
        scores: &mut Vec<f64>,
    ) {
        scores.clear();
        if let Some(pairing) = self.duels {
            let moves = Vec::from_iter(rows.into_iter().map(|row| row.values));
            let ranked = duels.rank(&moves, pairing, |pair| self.chance_of_first(pair));
            return scores.extend(ranked.into_iter().flat_map(|score| [0.0, score]));
        }

        for row in rows {
            let start = scores.len();
            scores.resize(start + self.task.target.outputs(), 0.0);
            self.score_row(row, &mut scores[start..]);
        }
    }

    fn chance_of_first(&self, pair: &[f64]) -> f64 {
        let mut chances = [0.0; 2];
        self.score_row(Row { values: pair, cells: &[], turn: 0 }, &mut chances);
        softmax(&mut chances);
        chances[1]
    }

    /// The scores of so many rows, each of which `read` adds to a list, for a model that [reads
    /// values only](Self::reads_values_only). Equal rows are scored once, on all threads.
    pub(crate) fn score_values(
        &self,
        count: usize,
        read: impl Fn(usize, &mut Vec<f64>),
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let Learned::Rows(model) = &self.learned else { return Ok(Vec::new()) };
        let (mut points, mut values) = (Interner::default(), Vec::new());
        let number = |row: usize| {
            values.clear();
            read(row, &mut values);
            points.point(&values) as usize
        };
        let numbers = Vec::from_iter((0..count).map(number));

        let outputs = self.task.target.outputs();
        let block = (points.len() / (4 * rayon::current_num_threads())).clamp(1, BLOCK);
        let mut scores = vec![0.0; points.len() * outputs];
        scores.par_chunks_mut(block * outputs).enumerate().try_for_each(|(nth, scores)| {
            let mut rows = points.values.floats(nth * block..nth * block + scores.len() / outputs);
            if let Some(scaler) = &self.scaler {
                rows = scaler.apply_all(rows);
            }
            model.score_all(rows.view(), scores);
            progress.check()
        })?;

        let of_row = |number: usize| &scores[number * outputs..][..outputs];
        Ok(numbers.into_iter().flat_map(of_row).copied().collect())
    }

    pub(crate) fn explain(&self, data: &Data, split: &Split) -> Vec<Exhibit> {
        match (&self.learned, self.duels) {
            (Learned::Rows(model), Some(pairing)) => {
                let columns = pairing.columns(&self.task.columns);
                model.explain(&Task { columns, ..self.task.clone() })
            }
            (Learned::Rows(model), None) => model.explain(&self.task),
            (Learned::Policy(policy), _) => {
                let unseen = split.games(Role::Test).filter_map(|game| data.records().get(game));
                policy.explain(&self.task, &unseen.collect::<Vec<_>>())
            }
        }
    }
}
