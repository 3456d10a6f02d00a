//! The files in a folder of datasets that fliplab provably made. A name is no proof.

use std::path::{Path, PathBuf};

use fliplab_core::disk;
use fliplab_core::game::GameName;

use super::manifest::{Manifest, PartFile};
use super::move_values;
use super::stored::{Dataset, games_name};

/// A folder of games, or of rows within one, and our files in it.
pub struct OwnedFiles {
    pub folder: PathBuf,
    pub rows: Vec<Self>,
    move_values: Vec<Self>,
    manifest: Option<Manifest>,
    parts: Vec<PathBuf>,
}

/// The folders that may hold a dataset's temporary files.
fn temp_file_folders(folder: &Path) -> [PathBuf; 3] {
    [folder.to_owned(), folder.join("games"), folder.join("rows")]
}

impl Dataset {
    /// Removes the temporary files of killed runs. A shard must not do so: on a cluster's file
    /// system, it may not see the locks on the files that other nodes are writing.
    pub fn remove_stale_temp_files(&self) {
        let folders = [&self.folder, &self.games_folder].map(|folder| temp_file_folders(folder));
        folders.iter().flatten().for_each(|folder| disk::remove_stale_temp_files(folder));
    }
}

/// The folders in `parent` whose name is a stem and a hash, as ours are.
fn hashed_folders(parent: &Path, is_stem: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let is_hashed = |folder: &PathBuf| {
        let name = disk::name_of(folder);
        name.rsplit_once('-').is_some_and(|(stem, hash)| is_stem(stem) && disk::is_hash(hash, 16))
    };
    disk::entries(parent).into_iter().filter(|path| !path.is_symlink()).filter(is_hashed).collect()
}

impl OwnedFiles {
    /// The datasets in `root`, except any that has a manifest of a newer format.
    pub fn all_in(root: &Path) -> Vec<Self> {
        let of_games = |folder: PathBuf| {
            let rows = hashed_folders(&folder, |stem| stem == "rows");
            let rows = rows.into_iter().map(Self::of).collect::<Option<_>>()?;

            // Move values belong to their games.
            let move_values = hashed_folders(&folder, |stem| stem == move_values::PREFIX);
            let move_values = move_values.into_iter().filter_map(Self::of).collect();
            Some(Self { rows, move_values, ..Self::of(folder)? }).filter(Self::has_its_own_name)
        };
        let is_game = |stem: &str| {
            let game = stem.split('-').next().unwrap_or_default();
            GameName::ALL.iter().any(|(name, _)| *name == game)
        };
        hashed_folders(root, is_game).into_iter().filter_map(of_games).collect()
    }

    fn of(folder: PathBuf) -> Option<Self> {
        Manifest::ensure_not_newer(&folder).ok()?;
        let manifest = Manifest::read(&folder.join(Manifest::FILE)).ok();

        let listed = Vec::from_iter(manifest.iter().flat_map(|manifest| manifest.files(&folder)));
        let has_info = |file: &PathBuf| {
            let name = disk::name_of(file);
            let number = name.strip_prefix("part-").or(name.strip_prefix("unfinished-"));
            let number = number.and_then(|rest| rest.strip_suffix(".parquet"));
            number.is_some_and(|number| number.parse::<usize>().is_ok())
                && PartFile(file.clone()).info().is_some()
        };
        let files = temp_file_folders(&folder).into_iter().flat_map(|at| disk::entries(&at));
        let parts = files.filter(|file| listed.contains(file) || has_info(file)).collect();
        Some(Self { folder, rows: Vec::new(), move_values: Vec::new(), manifest, parts })
    }

    /// Whether the manifest, if any, hashes to the folder's name. A user's renamed copy does not.
    fn has_its_own_name(&self) -> bool {
        self.manifest.as_ref().is_none_or(|manifest| {
            let name = manifest.recipe_by_content().and_then(|recipe| games_name(&recipe));
            name.is_ok_and(|(_, name)| name == disk::name_of(&self.folder))
        })
    }

    /// The temporary files that killed runs left in the folder and its subfolders.
    pub fn temp_files(&self) -> Vec<PathBuf> {
        let files = temp_file_folders(&self.folder).into_iter().flat_map(|at| disk::entries(&at));
        let files = files.filter(|file| file.is_file() && disk::is_temp_file(file));
        files.chain(self.rows.iter().chain(&self.move_values).flat_map(Self::temp_files)).collect()
    }

    /// All owned files of the folder and its subfolders, except temporary files.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files =
            Vec::from_iter(self.rows.iter().chain(&self.move_values).flat_map(Self::files));
        if let Some(manifest) = &self.manifest {
            files.extend(self.unchanged_export(manifest));
            files.push(self.folder.join(Manifest::FILE));
        }
        [files, self.parts.clone()].concat()
    }

    fn unchanged_export(&self, manifest: &Manifest) -> Option<PathBuf> {
        let file = self.folder.join(manifest.csv_name());
        let (hash, mut fresh) = (disk::digest_file(&file).ok()?, blake3::Hasher::new());
        manifest.export(&self.folder, &mut fresh).ok()?;
        (fresh.finalize().to_hex().as_str() == hash).then_some(file)
    }
}
