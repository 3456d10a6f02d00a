//! Makes datasets without fitting anything.

use std::path::{Path, PathBuf};

use fliplab_core::disk;
use fliplab_core::error::{Error, Result, ResultExt, bail};
use fliplab_learn::dataset::{Dataset, Manifest, Shard, Store};
use indexmap::IndexMap;
use serde::Serialize;

use super::state::Lab;
use crate::config::Request;
use crate::experiment::Experiment;

/// A dataset on disk. A shard leaves it unfinished, so that only its path is known.
#[derive(Default, Serialize)]
pub struct DatasetInfo {
    pub path: PathBuf,
    pub hash: Option<String>,
    pub games: Option<usize>,
    pub(crate) played: Option<usize>,
    pub rows: Option<usize>,
    pub csv: Option<PathBuf>,
}

impl DatasetInfo {
    pub(super) fn of(path: PathBuf, Manifest { hash, origin, rows, .. }: Manifest) -> Self {
        let (games, played) = (Some(origin.games), Some(origin.played));
        Self { path, hash: Some(hash), games, played, rows, csv: None }
    }
}

impl Lab {
    /// The request names a config, or the manifest of a dataset to make again.
    pub fn generate(
        &self,
        request: &Request,
        shard: Option<Shard>,
        csv: bool,
    ) -> Result<Vec<DatasetInfo>> {
        let path = Path::new(&request.experiment);
        let is_json = path.extension().is_some_and(|ending| ending == "json");
        if is_json || path.join(Manifest::FILE).is_file() {
            return Ok(vec![self.regenerate(request, shard, csv)?]);
        }

        let plan = self.plan(request)?;
        let datasets = plan.experiments.iter().filter_map(Experiment::dataset);
        let datasets: IndexMap<_, _> = datasets.map(|dataset| (&dataset.folder, dataset)).collect();
        if datasets.is_empty() {
            bail!(
                "there is nothing to generate: the experiment reads a `[table]` or `[positions]`"
            );
        }

        let _lock = self.lock_shared()?;
        plan.make_datasets(shard, &self.progress)?;
        datasets.into_values().map(|dataset| self.describe(dataset, shard, csv)).collect()
    }

    fn regenerate(
        &self,
        request: &Request,
        shard: Option<Shard>,
        csv: bool,
    ) -> Result<DatasetInfo> {
        if !request.sets.is_empty() || !request.only.is_empty() {
            bail!("a manifest is rebuilt as it is, without --set, --seed or --only");
        }
        let path = Path::new(&request.experiment);
        let manifest = Manifest::read(path)?;
        if !manifest.regenerable {
            let cause = "an outside engine had a part in this dataset, so it cannot be made again";
            return Err(Error::new(cause).at(path.display()));
        }

        let dataset = self.dataset_of(&manifest, path)?;
        let is_damaged = |folder: &Path| {
            Manifest::finished(folder).is_some_and(|stored| stored.check_files(folder).is_err())
        };
        let force =
            request.force || is_damaged(&dataset.games_folder) || is_damaged(&dataset.folder);

        let _lock = self.lock_shared()?;
        Store { force, shard, progress: &self.progress }.make(&[&dataset])?;
        if shard.is_none() {
            dataset.remove_stale_temp_files();
        }
        let made = self.describe(&dataset, shard, csv)?;
        if let Some(hash) = made.hash.as_ref().filter(|&hash| *hash != manifest.hash) {
            let expected = &manifest.hash;
            let cause =
                format!("the settings give the hash {hash}, but the manifest has {expected}");
            return Err(Error::new(cause).at(path.display()));
        }
        Ok(made)
    }

    /// The dataset that a manifest at `path` describes, in this lab's folder.
    pub(super) fn dataset_of(&self, manifest: &Manifest, path: &Path) -> Result<Dataset> {
        let environment = self.environment();
        let recipe = manifest.recipe_near(path).in_file(path)?;
        let context = environment.context(recipe.games.rules().in_file(path)?);
        Dataset::new(recipe, &environment.datasets(), &self.registry.catalog, context).in_file(path)
    }

    fn describe(&self, dataset: &Dataset, shard: Option<Shard>, csv: bool) -> Result<DatasetInfo> {
        let path = self.environment().relative(&dataset.folder);
        if shard.is_some() {
            return Ok(DatasetInfo { path, ..DatasetInfo::default() });
        }

        let manifest = Manifest::read(&dataset.folder)?;
        if manifest.rows == Some(0) {
            self.progress.warn(manifest.dropped.no_rows_error().cause().to_owned());
        }

        let file = dataset.folder.join(manifest.csv_name());
        if csv {
            let before = disk::digest_file(&file).ok();
            disk::write_with(&file, |out| manifest.export(&dataset.folder, out))?;
            if before.is_some() && before != disk::digest_file(&file).ok() {
                self.progress.warn(format!("{} held other rows, and is replaced", file.display()));
            }
        }
        let csv = csv.then(|| self.environment().relative(&file));
        Ok(DatasetInfo { csv, ..DatasetInfo::of(path, manifest) })
    }
}
