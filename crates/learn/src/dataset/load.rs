//! Loads games and positions as [`Data`]. Tables are loaded in `table`.

use std::sync::Arc;

use fliplab_core::error::{Error, Result, ResultExt};
use fliplab_core::feature::{ColumnType, Encoder, FeatureContext};
use fliplab_core::inputs::InputFile;
use fliplab_core::memory;
use fliplab_core::progress::Progress;
use fliplab_core::record::{GameReader, GameRecord};
use rayon::prelude::*;

use super::data::{Data, DataSource, GameData};
use super::extract::Extractor;
use super::interner::number_groups;
use super::manifest::Manifest;
use super::move_values;
use super::part::GAMES_PER_PART;
use super::positions::{Positions, PositionsSpec};
use super::records::read_games;
use super::rows::StoredRows;
use super::stored::Dataset;
use super::tags::GameTags;
use super::teacher_labels::TeacherLabels;

impl Data {
    fn with_games(games: Vec<GameRecord>, extractor: Extractor, rows: Option<StoredRows>) -> Self {
        let rules = extractor.encoder.rules;
        let hashes: Vec<u64> = games.par_iter().map(|game| game.canonical_hash(rules)).collect();
        let groups = number_groups(&hashes);
        let games = GameData { records: games, hashes, extractor, tags: GameTags::default() };
        Self::new(DataSource::Games(games), rows, groups)
    }

    /// Games that are not stored as a dataset.
    pub fn of_games(
        games: Vec<GameRecord>,
        extractor: &Extractor,
        with_rows: bool,
    ) -> Result<Self> {
        let extractor = extractor.with_move_values(0, &games, None)?.for_games(&games)?;
        let part = |extractor: &Extractor, index: usize| {
            let first = index * GAMES_PER_PART;
            extractor.part(first, &games[first..games.len().min(first + GAMES_PER_PART)])
        };

        if with_rows {
            let read = |index| part(&extractor, index);
            let rows = StoredRows::of_parts(&extractor.encoder, games.len(), read)?;
            return Ok(Self::with_games(games, extractor, Some(rows)));
        }
        let teacher_labels = extractor.for_teacher_labels().map(|labelling| {
            let parts = (0..games.len().div_ceil(GAMES_PER_PART))
                .map(|index| Ok(part(&labelling, index)?.0));
            TeacherLabels::new(labelling.encoder.label, 0..games.len(), parts)
        });
        let extractor = extractor.with_teacher_labels(teacher_labels.transpose()?);
        Ok(Self::with_games(games, extractor, None))
    }

    /// Reads a finished dataset: its games, and either its rows or its `teacher_labels`.
    pub fn load(
        dataset: &Dataset,
        teacher_labels: Option<&Dataset>,
        extractor: &Extractor,
    ) -> Result<Self> {
        let (games, manifest) = (dataset.games()?, Manifest::read(&dataset.folder)?);
        let first_test_game = manifest.origin.first_test_game;

        if manifest.rows.is_some() {
            let part = |index| {
                Ok((manifest.frame(&dataset.folder, index)?, manifest.parts[index].dropped.clone()))
            };
            let rows = StoredRows::of_parts(&extractor.encoder, games.len(), part)?;
            // Leak detection reads the feature players' move values for the first games.
            let first = &games[..games.len().min(move_values::CHUNK)];
            let extractor = extractor.with_move_values(0, first, Some(&dataset.games_folder))?;
            let data = Self::with_games(games, extractor, Some(rows));
            return Ok(Self { first_test_game, ..data });
        }

        let teacher_labels = teacher_labels.map(|Dataset { folder, .. }| {
            let label = extractor.encoder.label.for_teacher_labels();
            TeacherLabels::new(label, 0..games.len(), Manifest::read(folder)?.frames(folder))
        });
        let extractor = extractor.with_move_values(0, &games, Some(&dataset.games_folder))?;
        let extractor =
            extractor.for_games(&games)?.with_teacher_labels(teacher_labels.transpose()?);
        Ok(Self { first_test_game, ..Self::with_games(games, extractor, None) })
    }

    /// Adds the tags of the `dataset` that it was read from. Fails if the features or the filter
    /// read a tag that no game has.
    pub fn with_tags(mut self, dataset: &Dataset) -> Result<Self> {
        if let DataSource::Games(games) = &mut self.source {
            games.tags = dataset.tags()?;
            games.tags.ensure_features(&games.extractor.encoder).key("rows")?;
        }
        Ok(self)
    }

    /// Positions whose rows are encoded again on each walk.
    pub fn of_positions(positions: Positions) -> Self {
        let hashes = positions.all.iter().map(|scored| scored.diagram.canonical_hash());
        let groups = number_groups(hashes);
        Self::new(DataSource::Positions(positions), None, groups)
    }
}

/// The positions of an experiment, before they are read.
pub struct PositionSource {
    pub spec: PositionsSpec,
    /// Files whose positions come last, and are held out for testing.
    pub test_files: Vec<InputFile>,
    pub encoder: Arc<Encoder>,
    pub feature_context: FeatureContext,
    pub distinct: bool,
    /// Whether a model needs all rows at once.
    pub with_rows: bool,
}

impl PositionSource {
    pub fn load(&self, progress: &Progress) -> Result<Data> {
        let mut reader =
            GameReader { skip_invalid: self.spec.skip_invalid, ..GameReader::default() }
                .for_positions();
        let mut read = |files: &[InputFile]| {
            for file in files {
                progress.check()?;
                read_games(&mut reader, &[file], &mut |_| Ok(()))?;
            }
            Ok::<_, Error>(reader.positions.as_ref().map_or(0, Vec::len))
        };
        let first_test_game = Some(read(&self.spec.files)?).filter(|_| !self.test_files.is_empty());
        read(&self.test_files)?;

        let all = reader.positions.unwrap_or_default();
        let positions =
            Positions::new(all, self.encoder.clone(), self.feature_context.clone(), self.distinct);
        let notices = reader.skipped.warnings();

        let rows = self.with_rows.then(|| {
            let bytes = positions.all.len() as f64 * self.bytes_per_row();
            memory::ensure(bytes, "the rows of these positions")?;
            StoredRows::of_positions(&positions, progress)
        });
        let rows = rows.transpose()?;
        Ok(Data { rows, first_test_game, notices, ..Data::of_positions(positions) })
    }

    fn bytes_per_row(&self) -> f64 {
        let columns = &self.encoder.columns;
        let are_bytes = columns.iter().all(|(_, storage)| *storage == ColumnType::Int8);
        columns.len() as f64 * if are_bytes { 1.0 } else { 8.0 } + 60.0
    }
}
