//! Makes datasets part by part, keeping whatever an earlier or a parallel run has finished.

use std::path::Path;
use std::time::Duration;

use fliplab_core::error::{Result, bail};
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use fliplab_core::text::count;
use fliplab_core::{disk, memory};
use polars::prelude::{DataFrame, UInt32Type};
use rayon::prelude::*;

use super::earlier_labels::EarlierLabels;
use super::extract::Extractor;
use super::manifest::{GameOrigin, Manifest, PartFile, PartInfo};
use super::move_values::{self, MoveValueStore};
use super::part::{self, GAMES_PER_PART};
use super::resume::ResumableLabelling;
use super::shard::Shard;
use super::stored::Dataset;
use super::teacher_labels::TeacherLabels;

/// A teacher's work is saved within a part, once a batch of games takes this long.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

pub struct Store<'a> {
    /// Whether to make everything anew.
    pub force: bool,
    /// With a shard, only its parts are made, and no manifest.
    pub shard: Option<Shard>,
    pub progress: &'a Progress,
}

impl Store<'_> {
    /// Makes whatever is missing of a `family` of one or more datasets, which have the same games.
    pub fn make(&self, family: &[&Dataset]) -> Result<()> {
        let head = family[0];
        let mut folders = family.iter().map(|dataset| &dataset.folder).chain([&head.games_folder]);
        folders.try_for_each(|folder| Manifest::ensure_not_newer(folder))?;

        let is_usable =
            |games: &Manifest| head.self_play.is_some() || games.origin.has_current_reader();
        let mut games = self.finished(&head.games_folder).filter(is_usable);
        let mut pending = self.pending_rows(family, games.as_ref());

        let distinct = pending.iter().any(|(_, extractor)| extractor.distinct);
        if self.shard.is_some() && (distinct || head.self_play.is_none()) {
            bail!("only self-play without `rows.distinct` can be made in shards");
        }

        if games.is_none() || !pending.is_empty() {
            memory::ensure(Dataset::bytes_to_make(family)?, "making this dataset")?;
        }

        if games.is_none() && head.self_play.is_none() {
            games = Some(self.import(head)?);
        } else if games.is_none() && distinct {
            games = self.make_parts(head, None, &[])?;
        }

        if distinct {
            let all = head.games()?;
            for (_, extractor) in &mut pending {
                *extractor = extractor.for_games(&all)?;
            }
        }

        if games.is_none() || !pending.is_empty() {
            self.make_parts(head, games, &pending)?;
        }
        self.warn_of_missing_games(head)
    }

    /// With `force`, deletes the feature players' stored move values for a dataset's games.
    pub fn delete_move_values(&self, dataset: &Dataset, extractor: &Extractor) -> Result<()> {
        if !self.force || self.shard.is_some() {
            return Ok(());
        }
        move_values::delete(&extractor.feature_context, &dataset.games_folder)
    }

    /// Stores the move values for a finished dataset without rows. Making rows stores them anyway.
    pub fn make_move_values(&self, dataset: &Dataset, extractor: &Extractor) -> Result<()> {
        let (context, folder) = (&extractor.feature_context, Some(&*dataset.games_folder));
        if context.players.is_empty() || dataset.extractor.is_some() || self.shard.is_some() {
            return Ok(());
        }

        let (games, progress) = (&dataset.games()?, self.progress);
        progress.stage("Asking the features' players", games.len() * context.players.len());
        MoveValueStore { rules: dataset.rules, games, first: 0, folder, progress }.store(context)
    }

    fn finished(&self, folder: &Path) -> Option<Manifest> {
        if self.force { None } else { Manifest::finished(folder) }
    }

    /// The datasets whose rows are missing or stale. Teacher labels come before rows that use them.
    fn pending_rows<'a>(
        &self,
        family: &[&'a Dataset],
        games: Option<&Manifest>,
    ) -> Vec<(&'a Dataset, Extractor)> {
        let is_pending = |(dataset, extractor): &(&Dataset, Extractor)| {
            let Some((rows, games)) = self.finished(&dataset.folder).zip(games) else {
                return true;
            };
            let mut parts = rows.parts.iter().zip(&games.parts);
            rows.parts.len() != games.parts.len()
                || !parts.all(|(rows, games)| is_current(rows, games, extractor))
        };
        let all = family.iter().filter_map(|&dataset| Some((dataset, dataset.extractor.clone()?)));
        let mut pending = Vec::from_iter(all.filter(is_pending));
        pending.sort_by_key(|(dataset, _)| !dataset.asks_teacher());
        pending
    }

    /// Warns if files gave fewer games than they hold, or than were requested.
    fn warn_of_missing_games(&self, dataset: &Dataset) -> Result<()> {
        if dataset.self_play.is_some() {
            return Ok(());
        }
        let origin = Manifest::read(&dataset.games_folder)?.origin;
        origin.skipped.warn(self.progress);

        let kept = origin.first_test_game.unwrap_or(origin.games);
        if let Some(wanted) = dataset.recipe.games.count.filter(|&wanted| wanted > kept) {
            let (wanted, kept) = (count(wanted), count(kept));
            self.progress
                .warn(format!("`games.count` is {wanted}, but the files give only {kept}"));
        }
        Ok(())
    }

    fn import(&self, dataset: &Dataset) -> Result<Manifest> {
        self.progress.stage("Reading games", 0);
        let mut parts = Vec::new();
        let origin = dataset.import(self.progress, |frame| {
            let info = PartInfo::of(&frame);
            PartFile::new(&dataset.games_folder, false, parts.len()).write(&frame, &info)?;
            parts.push(info);
            Ok(())
        })?;

        Manifest::create(&dataset.games_folder, dataset.recipe.of_games(), true, origin, parts)
    }

    /// Makes the parts of `rows`, and those of the games unless their manifest is given. Returns
    /// the games' manifest, or none for a shard.
    fn make_parts(
        &self,
        head: &Dataset,
        games: Option<Manifest>,
        rows: &[(&Dataset, Extractor)],
    ) -> Result<Option<Manifest>> {
        let stored = games.as_ref().map(|manifest| manifest.origin.games);
        let count = stored.or(head.recipe.games.count).unwrap_or_default();
        let size = |index: usize| GAMES_PER_PART.min(count - index * GAMES_PER_PART);

        let in_shard = |&index: &usize| self.shard.is_none_or(|shard| shard.has_part(index));
        let indices: Vec<usize> = (0..count.div_ceil(GAMES_PER_PART)).filter(in_shard).collect();
        let steps = indices.iter().map(|&index| size(index) * (1 + rows.len())).sum();
        self.progress.stage("Making games and rows", steps);

        let make = |&index: &usize| {
            let (records, info) = match &games {
                Some(manifest) => self.stored_games(head, manifest, index)?,
                None => self.games_part(head, index, size(index))?,
            };
            // Datasets that ask a teacher are made one at a time. The teacher already uses all
            // cores, and each dataset can reuse the labels of those before it.
            let mut of_rows = Vec::new();
            for stage in rows.chunk_by(|a, b| !a.0.asks_teacher() && !b.0.asks_teacher()) {
                let done =
                    Vec::from_iter(rows[..of_rows.len()].iter().map(|&(dataset, _)| dataset));
                let made = stage.par_iter().map(|(dataset, extractor)| {
                    self.rows_part(dataset, extractor, &done, index, &records, &info)
                });
                of_rows.extend(made.collect::<Result<Vec<_>>>()?);
            }
            Ok((of_rows, info))
        };

        // Each thread holds one part at a time, which bounds the memory.
        let (mut of_rows, mut of_games) = (Vec::new(), Vec::new());
        for batch in indices.chunks(rayon::current_num_threads()) {
            for (rows, games) in batch.par_iter().map(make).collect::<Result<Vec<_>>>()? {
                of_rows.push(rows);
                of_games.push(games);
            }
        }
        if self.shard.is_some() {
            return Ok(None);
        }

        let games = games.map_or_else(|| finish_games(head, count, of_games), Ok)?;
        for (nth, (dataset, _)) in rows.iter().enumerate() {
            let parts = of_rows.iter().map(|infos| infos[nth].clone()).collect();
            let (recipe, origin) = (dataset.recipe.clone(), games.origin.clone());
            Manifest::create(&dataset.folder, recipe, dataset.is_regenerable, origin, parts)?;
        }
        Ok(Some(games))
    }

    fn stored_games(
        &self,
        dataset: &Dataset,
        manifest: &Manifest,
        index: usize,
    ) -> Result<(Vec<GameRecord>, PartInfo)> {
        let games = part::games(&manifest.frame(&dataset.games_folder, index)?, dataset.rules)?;
        self.progress.advance(games.len());
        Ok((games, manifest.parts[index].clone()))
    }

    fn reusable(&self, file: &PartFile) -> Option<(DataFrame, PartInfo)> {
        if self.force { None } else { file.read_if_intact() }
    }

    fn games_part(
        &self,
        dataset: &Dataset,
        index: usize,
        size: usize,
    ) -> Result<(Vec<GameRecord>, PartInfo)> {
        let file = PartFile::new(&dataset.games_folder, false, index);
        let in_place = |frame: &DataFrame| {
            let numbers = part::values::<UInt32Type>(frame, "game").unwrap_or_default();
            numbers.len() == size && numbers[0] as usize == index * GAMES_PER_PART
        };

        if let Some((frame, info)) = self.reusable(&file).filter(|(frame, _)| in_place(frame)) {
            self.progress.advance(size);
            return Ok((part::games(&frame, dataset.rules)?, info));
        }

        let Some(self_play) = &dataset.self_play else {
            bail!("the dataset has neither players nor files")
        };

        let (records, played) = self_play.part(index, size, self.progress)?;
        let frame = part::of_games(dataset.rules, index * GAMES_PER_PART, &records)?;
        let info = PartInfo { played, ..PartInfo::of(&frame) };
        file.write(&frame, &info)?;
        Ok((records, info))
    }

    /// The datasets that are `done` have the same games, and their part of this `index` is made.
    fn rows_part(
        &self,
        dataset: &Dataset,
        extractor: &Extractor,
        done: &[&Dataset],
        index: usize,
        games: &[GameRecord],
        source: &PartInfo,
    ) -> Result<PartInfo> {
        let (file, first) = (PartFile::new(&dataset.folder, true, index), index * GAMES_PER_PART);
        let if_current = |part: Option<(DataFrame, PartInfo)>| {
            part.filter(|(_, rows)| is_current(rows, source, extractor))
        };
        if let Some((_, info)) = if_current(self.reusable(&file)) {
            self.progress.advance(games.len());
            return Ok(info);
        }

        let extractor = &extractor.with_move_values(first, games, Some(&dataset.games_folder))?;
        let labels = dataset.teacher_folder.as_ref().map(|at| PartFile::new(at, true, index));
        let labels = if_current(labels.and_then(|file| file.read_if_intact()));
        let label = extractor.encoder.label.for_teacher_labels();
        let (frame, dropped) = if labels.is_none() && extractor.has_teacher() {
            let earlier = EarlierLabels::find(dataset, done, !self.force)?;
            let earlier = earlier.of_part(label, dataset.rules, index, games);
            let extractor = &extractor.clone().with_teacher_labels(Some(earlier));
            let saved = PartFile::unfinished(&dataset.folder, index);
            let (source, save_interval) = (&source_of(source, extractor), SAVE_INTERVAL);
            let labelling =
                ResumableLabelling { extractor, games, first, source, saved, save_interval };
            labelling.rows(self.force, self.progress)?
        } else {
            let labels = labels
                .map(|(rows, _)| TeacherLabels::new(label, first..first + games.len(), [Ok(rows)]));
            let rows =
                extractor.clone().with_teacher_labels(labels.transpose()?).part(first, games)?;
            self.progress.advance(games.len());
            rows
        };

        let source = Some(source_of(source, extractor));
        let info = PartInfo { source, dropped, ..PartInfo::of(&frame) };
        file.write(&frame, &info)?;
        let _ = std::fs::remove_file(PartFile::unfinished(&dataset.folder, index).0);
        Ok(info)
    }
}

/// A hash of what rows are made from: a part of `games`, with its tags if the rows read them. If
/// any feature is compiled into the user's program, it also covers that program's build, as a
/// fingerprint on fixed games could miss a change.
fn source_of(games: &PartInfo, Extractor { encoder, .. }: &Extractor) -> String {
    let hash = if encoder.reads_tags() { games.hash_with_tags() } else { games.hash.clone() };
    if encoder.has_compiled_features() {
        disk::digest(&(hash, &*disk::PROGRAM_STAMP))
    } else {
        hash
    }
}

/// Whether a part of `rows` was made from these `games`, and has its teacher's ties.
fn is_current(rows: &PartInfo, games: &PartInfo, extractor: &Extractor) -> bool {
    rows.source == Some(source_of(games, extractor)) && rows.ties.is_some() == extractor.has_ties()
}

/// Writes the manifest of `count` games that have been played.
fn finish_games(dataset: &Dataset, count: usize, parts: Vec<PartInfo>) -> Result<Manifest> {
    let played = parts.iter().map(|part| part.played).sum();
    let origin = GameOrigin { games: count, played, ..GameOrigin::default() };

    let recipe = dataset.recipe.of_games();
    Manifest::create(&dataset.games_folder, recipe, dataset.is_regenerable, origin, parts)
}
