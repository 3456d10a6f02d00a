//! The model file. These types define its format, so they stay apart from the working types.

use std::collections::BTreeMap;
use std::path::Path;

use fliplab_core::disk::{self, FORMAT, Packed, VersionedFile};
use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::feature::{Classes, Definitions, Label, Target};
use fliplab_core::game::Rules;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::fingerprints::TrainingFingerprints;
use super::fitted::FittedModel;
use super::kind::{ModelKind, ModelSettings, damaged};
use super::learned::{Learned, ToJson};
use super::scaler::Scaler;
use super::task::Task;
use crate::dataset::{PairEncoding, RowSpec, TableSpec};

/// A model with more JSON than this is packed; a smaller one stays readable.
const MAX_PLAIN_BYTES: usize = 1 << 20;

/// The checksum covers the text of `content`, so any damage is found before it is used.
#[derive(Serialize, Deserialize)]
struct ModelFile {
    format: u32,
    checksum: String,
    content: Box<RawValue>,
}

#[derive(Serialize, Deserialize)]
struct ModelContent<'a> {
    settings: ModelSettings,
    task: SavedTask,
    scaler: Option<Scaler>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    inputs: BTreeMap<String, String>,
    fitted_by: Option<String>,
    duels: Option<PairEncoding>,
    seen: Option<TrainingFingerprints>,
    /// The learned model is either here or in `packed`.
    #[serde(borrow, default, skip_serializing_if = "Option::is_none")]
    model: Option<&'a RawValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    packed: Option<Packed>,
}

#[derive(Serialize, Deserialize)]
struct SavedTask {
    game: Rules,
    rows: RowSpec,
    features: Definitions,
    table: Option<TableSpec>,
    columns: Vec<String>,
    /// Empty for a numeric label.
    classes: Vec<String>,
    leaks: Vec<String>,
    probe: Option<String>,
}

impl From<Task> for SavedTask {
    fn from(task: Task) -> Self {
        let Task { game, rows, features, table, columns, target, leaks, fingerprint: probe } = task;
        Self { game, rows, features, table, columns, classes: target.class_names(), leaks, probe }
    }
}

impl From<SavedTask> for Task {
    fn from(saved: SavedTask) -> Self {
        let SavedTask { game, rows, features, table, columns, classes, leaks, probe } = saved;
        let target = match &classes[..] {
            [] => Target::Number,
            _ if table.is_none() && rows.label.is(Label::Move) => Target::Choice,
            _ => Target::Class(Classes::named(classes)),
        };
        Self { game, rows, features, table, columns, target, leaks, fingerprint: probe }
    }
}

fn checksum(content: &RawValue) -> String {
    blake3::hash(content.get().as_bytes()).to_hex().to_string()
}

impl FittedModel {
    pub fn save(&self, path: &Path) -> Result<()> {
        let model = match &self.learned {
            Learned::Rows(model) => model.to_json(),
            Learned::Foreign(model) => model.save()?.to_json(),
            Learned::Policy(policy) => policy.to_json(),
        };
        let model = model.map_err(Error::new)?;
        let is_large = model.get().len() > MAX_PLAIN_BYTES;

        let content = ModelContent {
            settings: self.settings.clone(),
            task: self.task.clone().into(),
            scaler: self.scaler.clone(),
            inputs: self.inputs.clone(),
            fitted_by: self.fitted_by.clone(),
            duels: self.pair_encoding,
            seen: self.trained_on.clone(),
            model: (!is_large).then_some(&model),
            packed: is_large.then(|| Packed::new(model.get())).transpose()?,
        };

        let content = serde_json::value::to_raw_value(&content).map_err(Error::new)?;
        let format = if is_large { VersionedFile::MODEL.newest } else { FORMAT };
        let file = ModelFile { format, checksum: checksum(&content), content };
        disk::write_with(path, |out| serde_json::to_writer(out, &file).map_err(Error::new))
    }

    pub fn load(path: &Path, kinds: &[ModelKind]) -> Result<Self> {
        Self::of_file(VersionedFile::MODEL.read(path)?, kinds).in_file(path)
    }

    fn of_file(file: ModelFile, kinds: &[ModelKind]) -> Result<Self> {
        if checksum(&file.content) != file.checksum {
            return Err(damaged("its content does not match its checksum"));
        }

        let ModelContent { settings, task, scaler, inputs, fitted_by, duels, seen, model, packed } =
            ModelKind::read(file.content.get())?;
        let kind = ModelKind::named(settings.kind.as_deref().unwrap_or_default(), kinds)?;
        let unpacked = packed.map(|packed| packed.json()).transpose()?;
        // serde reads a model that is `null` as `None`.
        let json = unpacked.as_deref().or(model.map(RawValue::get)).unwrap_or("null");

        let (learned, task) = ((kind.load)(json)?, task.into());
        Ok(Self {
            settings,
            task,
            learned,
            fitted_by,
            trained_on: seen,
            pair_encoding: duels,
            scaler,
            inputs,
        })
    }
}
