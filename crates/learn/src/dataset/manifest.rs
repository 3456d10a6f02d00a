//! A dataset's manifest, and the parts that it lists.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use fliplab_core::disk::{self, FORMAT, VersionedFile};
use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::feature::Dropped;
use fliplab_core::inputs;
use fliplab_core::record::Skipped;
use fliplab_core::text::escape_formula;
use polars::prelude::DataFrame;
use serde::{Deserialize, Serialize};

use super::parquet::{self, ParquetFile};
use super::part;
use super::recipe::Recipe;

/// Written last: a folder that has one holds a finished dataset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    /// Of the values, not of the Parquet bytes.
    pub hash: String,
    pub(crate) settings: Recipe,
    /// The hash of each file that the settings name.
    pub(crate) inputs: BTreeMap<String, String>,
    pub regenerable: bool,
    #[serde(flatten)]
    pub origin: GameOrigin,
    pub rows: Option<usize>,
    pub dropped: Dropped,
    pub(super) parts: Vec<PartInfo>,
}

/// How the games came about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GameOrigin {
    /// The games kept.
    pub games: usize,
    /// The games played, or read from files, to get them.
    pub played: usize,
    /// Where the games of `test_files` begin.
    pub(super) first_test_game: Option<usize>,
    pub skipped: Skipped,
    /// For files, the [version](fliplab_core::record::GameReader::VERSION) of the reader.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) reader: Option<u32>,
}

/// Describes one part. The part's file carries a copy, so that it can be verified before there is a
/// manifest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct PartInfo {
    pub(super) hash: String,
    /// The hash of the teacher's equally good moves, if any. Release 0.1 did not store those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) ties: Option<String>,
    /// For games from files, the hash of their tags.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tags: Option<String>,
    pub(super) rows: usize,
    /// For games, the number played to get them.
    pub(super) played: usize,
    /// For rows, the hash of the games that they come from.
    pub(super) source: Option<String>,
    pub(super) dropped: Dropped,
}

impl PartInfo {
    pub(super) fn of(frame: &DataFrame) -> Self {
        let (hash, ties) = (part::hash(frame), part::hash_of_ties(frame));
        Self {
            hash,
            ties,
            tags: part::hash_of_tags(frame),
            rows: frame.height(),
            ..Self::default()
        }
    }

    fn is_of(&self, frame: &DataFrame) -> bool {
        let Self { hash, ties, tags, .. } = Self::of(frame);
        (&self.hash, &self.ties, &self.tags) == (&hash, &ties, &tags)
    }

    pub(super) fn hash_with_tags(&self) -> String {
        disk::digest(&(&self.hash, &self.tags))
    }

    pub(super) fn hash_of_all(parts: &[Self]) -> String {
        disk::digest(&parts.iter().map(|part| &part.hash).collect::<Vec<_>>())
    }
}

pub(super) struct PartFile(pub(super) PathBuf);

impl PartFile {
    pub(super) fn new(folder: &Path, of_rows: bool, index: usize) -> Self {
        let parts = folder.join(if of_rows { "rows" } else { "games" });
        Self(parts.join(format!("part-{index:05}.parquet")))
    }

    /// A partly made part of rows. It lies outside `rows/`, so that no reader takes it for a part.
    pub(super) fn unfinished(folder: &Path, index: usize) -> Self {
        Self(folder.join(format!("unfinished-{index:05}.parquet")))
    }

    pub(super) fn write(&self, frame: &DataFrame, info: &PartInfo) -> Result<()> {
        parquet::write(&self.0, frame, disk::json(info).to_string())
    }

    /// The info in the file's metadata. Only a part that fliplab wrote has any.
    pub(super) fn info(&self) -> Option<PartInfo> {
        serde_json::from_str(ParquetFile::open(&self.0).ok()?.note()?).ok()
    }

    /// The part as an earlier run left it, if its values match its [`PartInfo`].
    pub(super) fn read_if_intact(&self) -> Option<(DataFrame, PartInfo)> {
        let (info, file) = (self.info()?, ParquetFile::open(&self.0).ok()?);
        let is_widened = file.is_widened();
        let frame = file.read_narrow().ok().filter(|frame| info.is_of(frame))?;

        self.widen(is_widened, &frame, &info).ok()?;
        Some((frame, info))
    }
}

impl Manifest {
    pub const FILE: &str = "manifest.json";

    /// Writes the manifest of `parts`, which marks the dataset in `folder` as finished.
    pub(super) fn create(
        folder: &Path,
        settings: Recipe,
        regenerable: bool,
        origin: GameOrigin,
        parts: Vec<PartInfo>,
    ) -> Result<Self> {
        let mut dropped = Dropped::default();
        for part in &parts {
            dropped.merge(&part.dropped);
        }
        let rows = settings.rows.as_ref().map(|_| parts.iter().map(|part| part.rows).sum());
        let (format, hash) = (FORMAT, PartInfo::hash_of_all(&parts));
        let inputs = inputs::hashes(&settings)?;

        let manifest =
            Self { format, hash, settings, inputs, regenerable, origin, rows, dropped, parts };
        disk::write_json(&folder.join(Self::FILE), &manifest)?;
        Ok(manifest)
    }

    /// `path` is a manifest or its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let has_parts = path.join("games").is_dir() || path.join("rows").is_dir();
        if has_parts && !path.join(Self::FILE).exists() {
            let error = Error::new("this dataset is not finished").at(path.display());
            return Err(error.cli_help("run its `generate` again, without --shard"));
        }

        let file = if path.is_dir() { path.join(Self::FILE) } else { path.to_owned() };
        VersionedFile::MANIFEST.read(&file)
    }

    pub(crate) fn ensure_not_newer(folder: &Path) -> Result<()> {
        VersionedFile::MANIFEST.ensure_not_newer(&folder.join(Self::FILE))
    }

    /// The manifest of `folder`, if it and all of its parts are there.
    pub fn finished(folder: &Path) -> Option<Self> {
        let has_parts = |manifest: &Self| manifest.files(folder).iter().all(|part| part.is_file());
        Self::read(folder).ok().filter(has_parts)
    }

    pub(super) fn part(&self, folder: &Path, index: usize) -> PartFile {
        PartFile::new(folder, self.settings.rows.is_some(), index)
    }

    pub(super) fn files(&self, folder: &Path) -> Vec<PathBuf> {
        (0..self.parts.len()).map(|index| self.part(folder, index).0).collect()
    }

    /// Reads a part, and checks it against the manifest's hash.
    pub(super) fn frame(&self, folder: &Path, index: usize) -> Result<DataFrame> {
        let PartFile(path) = self.part(folder, index);
        let remedy = "delete the part, and it is made again";
        let frame = ParquetFile::open(&path).and_then(ParquetFile::read_narrow);
        let frame = frame.map_err(|error| error.help(remedy))?;
        if !self.parts[index].is_of(&frame) {
            let cause = "the values of this part differ from those in its manifest";
            return Err(Error::of(ErrorKind::Damaged, cause).at(path.display()).help(remedy));
        }
        Ok(frame)
    }

    pub(super) fn frames(&self, folder: &Path) -> impl Iterator<Item = Result<DataFrame>> {
        (0..self.parts.len()).map(|index| self.frame(folder, index))
    }

    /// The name of the CSV file that the dataset is exported to, in its folder.
    pub fn csv_name(&self) -> &'static str {
        if self.rows.is_some() { "rows.csv" } else { "games.csv" }
    }

    pub fn export(&self, folder: &Path, out: &mut dyn Write) -> Result<()> {
        let escaped = |part: Result<DataFrame>| {
            let mut part = part::with_escaped_tags(part?)?;
            let names = part.columns().iter().map(|column| escape_formula(column.name()));
            part.set_column_names(&Vec::from_iter(names)).map_err(Error::new)?;
            Ok(part)
        };
        part::write_csv(out, self.frames(folder).map(escaped))
    }

    /// The recipe, with current paths. An input file that has moved is sought near `manifest`.
    pub fn recipe_near(&self, manifest: &Path) -> Result<Recipe> {
        let mut recipe = self.settings.clone();
        inputs::rewrite(&mut recipe, |old, _| {
            match self.hash_of(old).and_then(|hash| inputs::find(old, hash, manifest)) {
                Some(found) => Ok(found),
                None if old.exists() => {
                    Err(Error::new("this file has changed since the dataset was made")
                        .at(old.display()))
                }
                None => Err(Error::no_file(old).help("put it beside the manifest")),
            }
        })?;
        Ok(recipe)
    }

    /// The recipe, with the hash that each of its files had in place of its path.
    pub(super) fn recipe_by_content(&self) -> Result<Recipe> {
        let mut recipe = self.settings.clone();
        inputs::rewrite(&mut recipe, |path, _| Ok(self.hash_of(path).unwrap_or_default().into()))?;
        Ok(recipe)
    }

    /// The hash that an `input` file had when the dataset was made.
    fn hash_of(&self, input: &Path) -> Option<&str> {
        self.inputs.get(&input.display().to_string()).map(String::as_str)
    }
}
