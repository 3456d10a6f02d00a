//! Makes and verifies datasets without fitting anything.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;

use super::setup::Experiment;
use super::{Request, Workspace};
use crate::dataset::{Dataset, Manifest, Shard, Store};
use crate::disk;
use crate::error::{Error, Result, bail};
use crate::text::count;

/// A dataset on disk. A shard leaves it unfinished, so that only its path is known.
#[derive(Default, Serialize)]
pub(crate) struct Generated {
    pub(crate) path: PathBuf,
    pub(crate) hash: Option<String>,
    pub(crate) games: Option<usize>,
    pub(crate) played: Option<usize>,
    pub(crate) rows: Option<usize>,
    pub(crate) csv: Option<PathBuf>,
}

impl Workspace {
    /// The request names a config, or the manifest of a dataset to make again.
    pub(crate) fn generate(&self, request: &Request, shard: Option<Shard>, csv: bool) -> Result<Vec<Generated>> {
        let path = Path::new(&request.experiment);
        if path.extension().is_none_or(|ending| ending != "json") && !path.join(Manifest::FILE).is_file() {
            let plan = self.plan(request)?;
            let datasets: Vec<&Dataset> = plan.experiments.iter().filter_map(Experiment::dataset).collect();
            if datasets.is_empty() {
                bail!("there is nothing to generate: the experiment reads a `[table]`");
            }
            return self.make(&datasets, request.force, shard, csv).map_err(|error| plan.locate(error));
        }
        if !request.sets.is_empty() || !request.only.is_empty() {
            bail!("a manifest is rebuilt as it is, without --set, --seed or --only");
        }
        let manifest = Manifest::read(path)?;
        if !manifest.regenerable {
            return Err(Error::new("an outside engine had a part in this dataset, so it cannot be made again")
                .at(path.display()));
        }
        let dataset = self.dataset_of(&manifest, path)?;
        let damaged =
            |folder: &PathBuf| Manifest::finished(folder).is_some_and(|held| held.check_files(folder).is_err());
        let force = request.force || damaged(&dataset.games_folder) || damaged(&dataset.folder);
        let made = self.make(&[&dataset], force, shard, csv)?;
        match &made[0].hash {
            Some(hash) if *hash != manifest.hash => {
                Err(Error::new(format!("the settings give the hash {hash}, but the manifest has {}", manifest.hash))
                    .at(path.display()))
            }
            _ => Ok(made),
        }
    }

    fn dataset_of(&self, manifest: &Manifest, path: &Path) -> Result<Dataset> {
        let dataset = manifest.recipe_near(path).and_then(|recipe| {
            let context = self.context(recipe.games.rules()?);
            Dataset::new(recipe, &self.datasets(), &self.registry.catalog, context)
        });
        dataset.map_err(|error| error.at(path.display()))
    }

    fn make(&self, datasets: &[&Dataset], force: bool, shard: Option<Shard>, csv: bool) -> Result<Vec<Generated>> {
        let _occupied = self.occupy()?;
        Store { force, shard, progress: &self.progress }.make(datasets)?;
        self.warn_of_missing_games(datasets);
        let distinct: IndexMap<_, _> = datasets.iter().map(|dataset| (&dataset.folder, dataset)).collect();
        let describe = |dataset: &&Dataset| {
            if shard.is_some() {
                return Ok(Generated { path: self.relative(&dataset.folder), ..Generated::default() });
            }
            let file = dataset.folder.join(if dataset.extractor.is_some() { "rows.csv" } else { "games.csv" });
            let csv = csv.then(|| dataset.export(&file).map(|()| self.relative(&file))).transpose()?;
            Ok(Generated { csv, ..Generated::of(self.relative(&dataset.folder), Manifest::read(&dataset.folder)?) })
        };
        distinct.into_values().map(describe).collect()
    }

    /// Says where files gave fewer games than they have, or than were asked for.
    pub(super) fn warn_of_missing_games(&self, datasets: &[&Dataset]) {
        let from_files = datasets.iter().filter(|dataset| !dataset.recipe.games.files.is_empty());
        let counts: IndexMap<_, _> =
            from_files.map(|dataset| (&dataset.games_folder, dataset.recipe.games.count)).collect();
        for (folder, wanted) in counts {
            let Ok(Manifest { origin, .. }) = Manifest::read(folder) else { continue };
            origin.skipped.warn(&self.progress);
            let kept = origin.first_test_game.unwrap_or(origin.games);
            if let Some(wanted) = wanted.filter(|&wanted| wanted > kept) {
                self.progress.warn(format!(
                    "`games.count` is {}, but the files give only {}",
                    count(wanted),
                    count(kept)
                ));
            }
        }
    }

    /// Verifies a dataset with the games that it comes from, or games with all of their rows.
    pub(crate) fn verify(&self, path: &Path) -> Result<Vec<Generated>> {
        let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let related = match Manifest::read(path)?.rows {
            Some(_) => vec![if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") }],
            None => disk::entries(folder),
        };
        let related = related.into_iter().filter(|folder| folder.join(Manifest::FILE).is_file());
        let verify = |folder: PathBuf| {
            let manifest = Manifest::read(&folder.join(Manifest::FILE))?;
            manifest.check_files(&folder)?;
            if manifest.regenerable {
                self.dataset_of(&manifest, &folder)?
                    .check_regenerates(&manifest, &self.progress)
                    .map_err(|error| error.at(folder.display()))?;
            } else {
                self.progress
                    .warn("an outside engine had a part in this dataset, so only its files were checked".into());
            }
            Ok(Generated::of(folder, manifest))
        };
        [folder.to_owned()].into_iter().chain(related).map(verify).collect()
    }
}

impl Generated {
    fn of(path: PathBuf, manifest: Manifest) -> Self {
        let Manifest { hash, origin, rows, .. } = manifest;
        Self { path, hash: Some(hash), games: Some(origin.games), played: Some(origin.played), rows, csv: None }
    }
}
