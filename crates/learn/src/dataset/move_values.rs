//! The values that feature players give to every move of a dataset's games. They are stored beside
//! the games, so that one search serves all features, experiments and epochs.

use std::path::{Path, PathBuf};

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::{FeatureContext, FeaturePlayer, GameValues};
use fliplab_core::game::{Line, Rules};
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use fliplab_core::{disk, inputs};
use polars::prelude::{Column, DataFrame, Float64Type, UInt32Type};
use rayon::prelude::*;

use super::manifest::{PartFile, PartInfo};
use super::part;

/// The start of the name of a player's folder. Existing datasets have folders of this name.
pub(super) const PREFIX: &str = "opinions";

/// The games in one file, which is the most that a killed run loses. It divides `GAMES_PER_PART`.
pub(super) const CHUNK: usize = 512;

/// Reads, computes and stores the move values of a range of games.
#[derive(Clone, Copy)]
pub(super) struct MoveValueStore<'a> {
    pub(super) rules: Rules,
    pub(super) games: &'a [GameRecord],
    /// The number of the first game, which must begin a chunk.
    pub(super) first: usize,
    /// The folder of the games' dataset. Without one, nothing is stored.
    pub(super) folder: Option<&'a Path>,
    pub(super) progress: &'a Progress,
}

fn folder_of(player: &FeaturePlayer, games_folder: &Path) -> Result<PathBuf> {
    let hash = disk::digest(&inputs::by_content(&player.spec)?);
    Ok(games_folder.join(format!("{PREFIX}-{}", &hash[..16])))
}

/// Deletes the stored move values of the players in `context`.
pub(super) fn delete(context: &FeatureContext, games_folder: &Path) -> Result<()> {
    for player in &context.players {
        let files = disk::entries(&folder_of(player, games_folder)?.join("rows"));
        for file in files.into_iter().map(PartFile).filter(|file| file.info().is_some()) {
            let _ = std::fs::remove_file(file.0);
        }
    }
    Ok(())
}

impl MoveValueStore<'_> {
    /// A copy of `context` that knows the games' move values. Only missing values are computed.
    pub(super) fn load(self, context: &FeatureContext) -> Result<FeatureContext> {
        let mut context = context.clone();
        for player in &mut context.players {
            let mut games = Vec::with_capacity(self.games.len());
            self.each_chunk(player, |values| games.extend(values))?;
            player.stored = Some((self.first, games.into()));
        }
        Ok(context)
    }

    /// Computes and stores the missing values, without keeping them in memory.
    pub(super) fn store(self, context: &FeatureContext) -> Result<()> {
        context.players.iter().try_for_each(|player| self.each_chunk(player, drop))
    }

    fn each_chunk(
        self,
        player: &FeaturePlayer,
        mut take: impl FnMut(Vec<GameValues>),
    ) -> Result<()> {
        let folder = self.folder.map(|folder| folder_of(player, folder)).transpose()?;
        for (index, games) in (self.first / CHUNK..).zip(self.games.chunks(CHUNK)) {
            let chunk = Self { games, first: index * CHUNK, ..self };
            take(match folder.as_ref().map(|folder| PartFile::new(folder, true, index)) {
                Some(file) => chunk.read_or_compute(player, file)?,
                None => chunk.compute(player)?,
            });
            self.progress.advance(games.len());
        }
        Ok(())
    }

    fn compute(self, player: &FeaturePlayer) -> Result<Vec<GameValues>> {
        let of_game = |game: &GameRecord| {
            self.progress.check()?;
            player.values_of_game(Line::replay(self.rules, &game.moves)?.history())
        };
        self.games.par_iter().with_max_len(1).map(of_game).collect()
    }

    fn read_or_compute(self, player: &FeaturePlayer, file: PartFile) -> Result<Vec<GameValues>> {
        let source = Some(part::hash(&part::of_games(self.rules, self.first, self.games)?));
        if let Some((frame, _)) = file.read_if_intact().filter(|(_, info)| info.source == source) {
            return self.values_in(&frame);
        }

        let values = self.compute(player)?;
        let frame = self.frame(&values)?;
        file.write(&frame, &PartInfo { source, ..PartInfo::of(&frame) })?;
        Ok(values)
    }

    /// A row for each legal move of each decision.
    fn frame(self, values: &[GameValues]) -> Result<DataFrame> {
        let numbered = (self.first as u32..).zip(values);
        let games = Vec::from_iter(numbered.flat_map(|(game, all)| all.iter().map(move |_| game)));
        let values = Vec::from_iter(values.iter().flatten().copied().map(f64::from));

        let height = values.len();
        let columns = vec![Column::new("game".into(), games), Column::new("value".into(), values)];
        DataFrame::new(height, columns).map_err(Error::new)
    }

    fn values_in(self, frame: &DataFrame) -> Result<Vec<GameValues>> {
        let numbers = part::values::<UInt32Type>(frame, "game")?;
        let values = part::values::<Float64Type>(frame, "value")?;

        let start = |game: usize| numbers.partition_point(|&number| (number as usize) < game);
        let of_game = |game| values[start(game)..start(game + 1)].iter().map(|&value| value as f32);
        let games = self.first..self.first + self.games.len();
        Ok(games.map(|game| of_game(game).collect()).collect())
    }
}
