//! Checks datasets against their manifests and their seeds.

use std::path::{Path, PathBuf};

use fliplab_core::disk;
use fliplab_core::error::{Result, ResultExt};
use fliplab_learn::dataset::Manifest;

use super::generate::DatasetInfo;
use super::state::Lab;

impl Lab {
    /// Verifies a dataset of rows and its games, or a dataset of games and all its rows. `path` may
    /// be relative to the lab's folder.
    pub fn verify(&self, path: &Path) -> Result<Vec<DatasetInfo>> {
        let path = &if path.exists() { path.to_owned() } else { self.dir.join(path) };
        let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };

        let related = match Manifest::read(path)?.rows {
            Some(_) if folder.file_name().is_some() => vec![folder.with_file_name("")],
            Some(_) => vec![folder.join("..")],
            None => disk::entries(folder),
        };
        let related = related.into_iter().filter(|folder| folder.join(Manifest::FILE).is_file());
        let folders = std::iter::once(folder.to_owned()).chain(related);
        folders.map(|folder| self.verify_one(folder)).collect()
    }

    fn verify_one(&self, folder: PathBuf) -> Result<DatasetInfo> {
        let manifest = Manifest::read(&folder.join(Manifest::FILE))?;
        manifest.check_files(&folder)?;

        if manifest.regenerable {
            let dataset = self.dataset_of(&manifest, &folder)?;
            dataset.check_regenerates(&manifest, &self.progress).in_file(&folder)?;
        } else {
            let why = "an outside engine had a part in this dataset";
            self.progress.warn(format!("{why}, so only its files were checked"));
        }
        Ok(DatasetInfo::of(folder, manifest))
    }
}
