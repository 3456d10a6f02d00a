//! Makes datasets part by part, keeping whatever an earlier or a parallel run has finished.

use std::path::Path;

use rayon::prelude::*;

use super::frame::Frame;
use super::manifest::{Origin, PART, Part, Receipt};
use super::{Dataset, Extractor, Manifest};
use crate::error::{Error, Result, bail};
use crate::progress::Progress;
use crate::record::Record;
use crate::{disk, memory};

/// A share of the parts: those whose number leaves `index` when divided by `of`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    index: usize,
    of: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(index, of)| Some(Self { index: index.parse().ok()?, of: of.parse().ok()? }));
        shard.filter(|shard| shard.index < shard.of).ok_or("a shard is I/N with I from 0 to N-1, such as 0/4")
    }
}

pub(crate) struct Store<'a> {
    /// Whether to make everything anew.
    pub(crate) force: bool,
    /// With a shard, only its parts are made, and no manifest.
    pub(crate) shard: Option<Shard>,
    pub(crate) progress: &'a Progress,
}

impl Store<'_> {
    /// Makes whatever is missing of `datasets`. Those with the same games play them once.
    pub(crate) fn make(&self, datasets: &[&Dataset]) -> Result<()> {
        let mut families = indexmap::IndexMap::<_, indexmap::IndexMap<_, _>>::new();
        for &dataset in datasets {
            families.entry(&dataset.games_folder).or_default().insert(&dataset.folder, dataset);
        }
        families.into_values().try_for_each(|family| self.make_family(&family.into_values().collect::<Vec<_>>()))
    }

    fn make_family(&self, family: &[&Dataset]) -> Result<()> {
        let head = family[0];
        let finished = |folder| Manifest::finished(folder).filter(|_| !self.force);
        let mut games = finished(&head.games_folder);
        let is_current = |rows: Manifest| {
            games.as_ref().is_some_and(|games| {
                rows.parts.iter().map(|part| part.source.as_ref()).eq(games.parts.iter().map(|part| Some(&part.hash)))
            })
        };
        let pending = family.iter().filter(|dataset| !finished(&dataset.folder).is_some_and(is_current));
        let mut pending: Vec<(&Dataset, Extractor)> =
            pending.filter_map(|&dataset| Some((dataset, dataset.extractor.clone()?))).collect();
        let distinct = pending.iter().any(|(_, extractor)| extractor.distinct);
        if self.shard.is_some() && (distinct || head.self_play.is_none()) {
            bail!("only self-play without `rows.distinct` can be made in shards");
        }
        if games.is_none() && head.self_play.is_none() {
            games = Some(self.import(head)?);
        } else if games.is_none() && distinct {
            games = self.make_parts(head, None, &[])?;
        }
        if distinct {
            let all = head.games()?;
            for (_, extractor) in &mut pending {
                *extractor = extractor.over(&all)?;
            }
        }
        if games.is_none() || !pending.is_empty() {
            self.make_parts(head, games, &pending)?;
        }
        Ok(())
    }

    fn import(&self, dataset: &Dataset) -> Result<Manifest> {
        self.progress.stage("Reading games", 0);
        let mut parts = Vec::new();
        let origin = dataset.import(|frame| {
            let receipt = Receipt::of(&frame);
            Part::new(&dataset.games_folder, false, parts.len()).write(&frame, &receipt)?;
            parts.push(receipt);
            Ok(())
        })?;
        let manifest = Manifest::new(dataset.recipe.of_games(), true, origin, parts)?;
        manifest.write(&dataset.games_folder)?;
        Ok(manifest)
    }

    /// Makes the parts of `rows`, and of the games unless their manifest is given, which it returns.
    fn make_parts(
        &self,
        head: &Dataset,
        games: Option<Manifest>,
        rows: &[(&Dataset, Extractor)],
    ) -> Result<Option<Manifest>> {
        let count =
            games.as_ref().map_or(head.recipe.games.count.unwrap_or_default(), |manifest| manifest.origin.games);
        let mine = |index: &usize| self.shard.is_none_or(|shard| index % shard.of == shard.index);
        let indices: Vec<usize> = (0..count.div_ceil(PART)).filter(mine).collect();
        let size = |index: usize| PART.min(count - index * PART);
        self.progress.stage("Making games and rows", indices.iter().map(|&index| size(index) * (1 + rows.len())).sum());
        let make = |index: usize| {
            let (records, receipt) = match &games {
                Some(manifest) => {
                    self.progress.advance(size(index));
                    (manifest.frame(&head.games_folder, index)?.games(head.rules)?, manifest.parts[index].clone())
                }
                None => self.games_part(head, index, size(index))?,
            };
            let rows = rows
                .par_iter()
                .map(|(dataset, extractor)| self.rows_part(&dataset.folder, extractor, index, &records, &receipt));
            Ok((rows.collect::<Result<Vec<_>>>()?, receipt))
        };
        // One part a thread at a time, which bounds the memory.
        let mut made: Vec<(Vec<Receipt>, Receipt)> = Vec::new();
        for wave in indices.chunks(rayon::current_num_threads()) {
            made.extend(wave.par_iter().map(|&index| make(index)).collect::<Result<Vec<_>>>()?);
        }
        if self.shard.is_some() {
            return Ok(None);
        }
        let games = match games {
            Some(manifest) => manifest,
            None => {
                let parts: Vec<Receipt> = made.iter().map(|(_, games)| games.clone()).collect();
                let origin =
                    Origin { games: count, played: parts.iter().map(|part| part.played).sum(), ..Origin::default() };
                let manifest = Manifest::new(head.recipe.of_games(), head.is_regenerable(), origin, parts)?;
                manifest.write(&head.games_folder)?;
                manifest
            }
        };
        for (column, (dataset, _)) in rows.iter().enumerate() {
            let parts = made.iter().map(|(rows, _)| rows[column].clone()).collect();
            Manifest::new(dataset.recipe.clone(), dataset.is_regenerable(), games.origin.clone(), parts)?
                .write(&dataset.folder)?;
        }
        Ok(Some(games))
    }

    fn salvage(&self, part: &Part) -> Option<(Frame, Receipt)> {
        if self.force { None } else { part.salvage() }
    }

    fn games_part(&self, dataset: &Dataset, index: usize, size: usize) -> Result<(Vec<Record>, Receipt)> {
        let part = Part::new(&dataset.games_folder, false, index);
        let in_place = |frame: &Frame| frame.height() == size && frame.0[0].1.number(0) == (index * PART) as f64;
        if let Some((frame, receipt)) = self.salvage(&part).filter(|(frame, _)| in_place(frame)) {
            self.progress.advance(size);
            return Ok((frame.games(dataset.rules)?, receipt));
        }
        let self_play =
            dataset.self_play.as_ref().ok_or_else(|| Error::new("the dataset has neither players nor files"))?;
        let (records, played) = self_play.part(index, size, self.progress)?;
        let frame = Frame::of_games(dataset.rules, index * PART, &records);
        let receipt = Receipt { played, ..Receipt::of(&frame) };
        part.write(&frame, &receipt)?;
        Ok((records, receipt))
    }

    fn rows_part(
        &self,
        folder: &Path,
        extractor: &Extractor,
        index: usize,
        games: &[Record],
        source: &Receipt,
    ) -> Result<Receipt> {
        let (part, source) = (Part::new(folder, true, index), Some(source.hash.clone()));
        let receipt = match self.salvage(&part).filter(|(_, receipt)| receipt.source == source) {
            Some((_, receipt)) => receipt,
            None => {
                let (sample, _) = extractor.frame(index * PART, &games[..games.len().min(16)])?;
                let at_once = 3.0 * rayon::current_num_threads() as f64;
                memory::ensure(at_once * sample.size() as f64 * games.len() as f64 / 16.0, "making the rows")?;
                let (frame, dropped) = extractor.frame(index * PART, games)?;
                let receipt = Receipt { source, dropped, ..Receipt::of(&frame) };
                part.write(&frame, &receipt)?;
                receipt
            }
        };
        self.progress.advance(games.len());
        Ok(receipt)
    }
}

impl Dataset {
    /// The games of a finished dataset.
    pub(crate) fn games(&self) -> Result<Vec<Record>> {
        let manifest = Manifest::read(&self.games_folder)?;
        memory::ensure((manifest.origin.games * 2 * size_of::<Record>()) as f64, "holding the games")?;
        let parts = (0..manifest.parts.len())
            .into_par_iter()
            .map(|index| manifest.frame(&self.games_folder, index)?.games(self.rules));
        Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Writes a finished dataset to a CSV file.
    pub(crate) fn export(&self, path: &Path) -> Result<()> {
        let manifest = Manifest::read(&self.folder)?;
        let part = |index| manifest.frame(&self.folder, index)?.to_polars();
        disk::write_csv(path, (0..manifest.parts.len()).map(part))
    }
}
