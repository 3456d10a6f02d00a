//! A fitted model, and its file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::samples::Scaler;
use super::{Exhibit, Model, Output, Policy, Registry, Row, Scorer, Task};
use crate::dataset::{Data, Role, Split};
use crate::disk::{self, FORMAT};
use crate::error::{Error, Result, bail};
use crate::feature::Batch;
use crate::player::{Context, Player, PlayerSpec};

/// A model file. The checksum covers the text of `content`, so any damage is found before it is used.
#[derive(Serialize, Deserialize)]
struct File {
    format: u32,
    checksum: String,
    content: Box<RawValue>,
}

#[derive(Serialize, Deserialize)]
struct Content<'a> {
    /// Its entry of `[models]`.
    settings: Value,
    task: Task,
    scaler: Option<Scaler>,
    /// The hash of each file that its fallback reads.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    inputs: BTreeMap<String, String>,
    #[serde(borrow)]
    model: &'a RawValue,
}

pub(crate) struct Fitted {
    pub(crate) task: Task,
    pub(super) model: Model,
    scaler: Option<Scaler>,
    inputs: BTreeMap<String, String>,
    file: File,
}

fn checksum(content: &RawValue) -> String {
    blake3::hash(content.get().as_bytes()).to_hex().to_string()
}

impl Fitted {
    pub(super) fn new(settings: Value, task: Task, scaler: Option<Scaler>, model: Model, saved: &str) -> Result<Self> {
        let inputs = match &model {
            Model::Policy(policy) => crate::paths::hashes(&policy.fallback())?,
            Model::Scorer(_) => BTreeMap::new(),
        };
        let content =
            Content { settings, task, scaler, inputs, model: serde_json::from_str(saved).map_err(Error::new)? };
        let text = serde_json::value::to_raw_value(&content).map_err(Error::new)?;
        let file = File { format: FORMAT, checksum: checksum(&text), content: text };
        Ok(Self { task: content.task, scaler: content.scaler, inputs: content.inputs, model, file })
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        disk::write_with(path, |out| serde_json::to_writer(out, &self.file).map_err(Error::new))
    }

    pub(crate) fn load(path: &Path, registry: &Registry) -> Result<Self> {
        let file: File = disk::read_versioned(path, "model file")?;
        let damaged =
            |why: &dyn std::fmt::Display| Error::new(format!("this model file is damaged: {why}")).at(path.display());
        if checksum(&file.content) != file.checksum {
            return Err(damaged(&"its content does not match its checksum"));
        }
        let Content { settings, task, scaler, inputs, model } =
            serde_json::from_str(file.content.get()).map_err(|why| damaged(&why))?;
        let kind =
            registry.kind(settings["kind"].as_str().unwrap_or_default()).map_err(|error| error.at(path.display()))?;
        let model = (kind.load)(model.get()).map_err(|why| damaged(&why))?;
        Ok(Self { task, scaler, inputs, model, file })
    }

    pub(super) fn policy(&self) -> Option<&dyn Policy> {
        if let Model::Policy(policy) = &self.model { Some(&**policy) } else { None }
    }

    /// Who moves where the model has no opinion. A model's file stands for how it plays, so the files
    /// of that player must be what they were.
    pub(super) fn fallback(&self, context: Context) -> Result<Arc<dyn Player>> {
        for (path, hash) in &self.inputs {
            if disk::digest_file(Path::new(path))? != *hash {
                bail!("its fallback reads {path}, which has changed since it was fitted");
            }
        }
        self.policy().and_then(Policy::fallback).unwrap_or(&PlayerSpec::RANDOM).build(context)
    }

    pub(super) fn output(&self) -> Output {
        if let Model::Scorer(scorer) = &self.model { scorer.output() } else { Output::Margins }
    }

    /// Scores a row as it comes from the data. `scores` must start as zeros.
    pub(super) fn score_row(&self, scorer: &dyn Scorer, row: Row, scores: &mut [f64]) {
        match &self.scaler {
            Some(scaler) => {
                scorer.score(Row { values: &scaler.apply(row.values).collect::<SmallVec<[f64; 64]>>(), ..row }, scores)
            }
            None => scorer.score(row, scores),
        }
    }

    /// Replaces `scores` with those of each row of `batch`, one row after another.
    pub(super) fn score_batch(&self, scorer: &dyn Scorer, batch: &Batch, turn: usize, scores: &mut Vec<f64>) {
        scores.clear();
        scores.resize(batch.rows * self.task.outputs(), 0.0);
        for (row, scores) in scores.chunks_mut(self.task.outputs()).enumerate() {
            let (values, cells) = batch.row(row);
            self.score_row(scorer, Row { values, cells, turn }, scores);
        }
    }

    pub(crate) fn explain(&self, data: &Data, split: &Split) -> Vec<Exhibit> {
        match &self.model {
            Model::Scorer(scorer) => scorer.explain(&self.task),
            Model::Policy(policy) => {
                let unseen = data.games.iter().enumerate().filter(|(game, _)| split.touches(*game, Role::Test));
                policy.explain(&self.task, &unseen.map(|(_, game)| game).collect::<Vec<_>>())
            }
        }
    }

    /// The course of its training as CSV, where it keeps one.
    pub(crate) fn log(&self) -> Option<String> {
        self.policy()?.log()
    }
}
