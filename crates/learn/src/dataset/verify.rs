//! Checks a stored dataset against its manifest, and against what its settings give today.

use std::path::{Path, PathBuf};

use fliplab_core::disk;
use fliplab_core::error::{Error, ErrorKind, Result};
use fliplab_core::progress::Progress;
use polars::prelude::DataFrame;

use super::manifest::{Manifest, PartInfo};
use super::part::{self, GAMES_PER_PART};
use super::stored::Dataset;

impl Manifest {
    /// Checks that the parts in `folder` are those listed, and no others.
    pub fn check_files(&self, folder: &Path) -> Result<()> {
        let rows: usize = self.parts.iter().map(|part| part.rows).sum();
        let expected_rows = self.rows.unwrap_or(self.origin.games);
        if PartInfo::hash_of_all(&self.parts) != self.hash || rows != expected_rows {
            let cause = "the manifest's hash and counts are not those of the parts that it lists";
            return Err(Error::of(ErrorKind::Damaged, cause).at(folder.display()));
        }

        self.frames(folder).try_for_each(|part| part.map(drop))?;
        let listed = self.files(folder);
        let present = disk::entries(self.part(folder, 0).0.parent().unwrap_or(folder));
        let is_part = |path: &&PathBuf| path.extension().is_some_and(|ending| ending == "parquet");

        match present.iter().filter(is_part).find(|path| !listed.contains(path)) {
            Some(stray) => Err(Error::of(ErrorKind::Damaged, "this part is not in the manifest")
                .at(stray.display())),
            None => Ok(()),
        }
    }
}

impl Dataset {
    /// Makes the dataset again, in memory, and checks that it comes out as `manifest` has it.
    pub fn check_regenerates(&self, manifest: &Manifest, progress: &Progress) -> Result<()> {
        let distinct = self.extractor.as_ref().is_some_and(|extractor| extractor.distinct);
        let (mut hashes, mut all) = (Vec::new(), Vec::new());
        let mut take = |games: DataFrame| {
            match &self.extractor {
                Some(_) if distinct => all.extend(part::games(&games, self.rules)?),
                Some(extractor) => {
                    let games = part::games(&games, self.rules)?;
                    let (rows, _) = extractor.part(hashes.len() * GAMES_PER_PART, &games)?;
                    hashes.push(part::hash(&rows));
                }
                None => hashes.push(part::hash(&games)),
            }
            Ok(())
        };

        progress.stage("Making the games again", manifest.origin.games);
        if let (Some(self_play), Some(count)) = (&self.self_play, self.recipe.games.count) {
            for index in 0..count.div_ceil(GAMES_PER_PART).min(manifest.parts.len() + 1) {
                let first = index * GAMES_PER_PART;
                let (games, _) =
                    self_play.part(index, GAMES_PER_PART.min(count - first), progress)?;
                take(part::of_games(self.rules, first, &games)?)?;
            }
        } else {
            self.import(progress, take)?;
        }

        if let Some(extractor) = self.extractor.as_ref().filter(|_| distinct) {
            let extractor = extractor.for_games(&all)?;
            for (index, games) in all.chunks(GAMES_PER_PART).enumerate() {
                hashes.push(part::hash(&extractor.part(index * GAMES_PER_PART, games)?.0));
            }
        }

        if !hashes.iter().eq(manifest.parts.iter().map(|part| &part.hash)) {
            let cause = "the manifest's settings and seed do not give these values";
            return Err(Error::of(ErrorKind::Damaged, cause));
        }
        Ok(())
    }
}
