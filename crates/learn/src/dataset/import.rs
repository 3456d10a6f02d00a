//! Turns files of games into the parts of a dataset.

use fliplab_core::error::{Error, Result};
use fliplab_core::progress::Progress;
use fliplab_core::record::{Format, GameReader, TaggedGame};
use polars::prelude::DataFrame;

use super::manifest::GameOrigin;
use super::part::{self, GAMES_PER_PART};
use super::records::read_games;
use super::stored::Dataset;
use super::tags;

impl Dataset {
    /// Reads the recipe's files, and passes each part to `take` as it fills.
    pub(super) fn import(
        &self,
        progress: &Progress,
        mut take: impl FnMut(DataFrame) -> Result<()>,
    ) -> Result<GameOrigin> {
        let (spec, test_files) = (&self.recipe.games, &self.recipe.test_files);
        let format = spec.format.as_deref().map(Format::named).transpose()?;
        let mut reader =
            GameReader { format, skip_invalid: spec.skip_invalid, ..GameReader::default() };

        let filter = spec.filter(self.rules);
        let (mut origin, mut kept) = (GameOrigin::default(), Vec::new());
        for (files, held_out) in [(&spec.files, false), (test_files, true)] {
            origin.first_test_game = (held_out && !files.is_empty()).then_some(origin.games);
            let limit = spec.count.filter(|_| !held_out).unwrap_or(usize::MAX);
            let (mut by_tags, mut read, mut matched) = (spec.tags.matcher(), 0, 0);

            read_games(&mut reader, files, &mut |game| {
                progress.check()?;
                if origin.games >= limit {
                    return Ok(());
                }
                let has_tags = by_tags.accepts(&game);
                (read, matched) = (read + 1, matched + usize::from(has_tags));
                if has_tags && filter.accepts(game.record.result, game.record.moves.len()) {
                    origin.games += 1;
                    kept.push(game);
                }
                if kept.len() == GAMES_PER_PART {
                    take(self.part_ending_at(origin.games, std::mem::take(&mut kept))?)?;
                }
                Ok(())
            })?;

            origin.played += read;
            if read > 0 && matched == 0 {
                let error = by_tags.explain().under(["games", "where"]);
                return Err(if held_out { error.context("in `split.test_files`") } else { error });
            }
        }

        if origin.games == 0 {
            let cause =
                format!("none of the files' {} games meets `keep` and `full_board`", origin.played);
            return Err(Error::new(cause).key("games"));
        }

        if !kept.is_empty() {
            take(self.part_ending_at(origin.games, kept)?)?;
        }
        Ok(GameOrigin { skipped: reader.skipped, reader: Some(GameReader::VERSION), ..origin })
    }

    fn part_ending_at(&self, end: usize, games: Vec<TaggedGame>) -> Result<DataFrame> {
        let tags = tags::columns(&games);
        let records = Vec::from_iter(games.into_iter().map(|game| game.record));
        part::of_games(self.rules, end - records.len(), &records)?.hstack(&tags).map_err(Error::new)
    }
}
