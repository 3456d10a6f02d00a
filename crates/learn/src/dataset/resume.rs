//! Labels a part's rows with a teacher. That may take hours, so the rows are saved as they grow,
//! and the next run resumes from there.

use std::time::{Duration, Instant};

use fliplab_core::error::{Error, Result};
use fliplab_core::feature::Dropped;
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use polars::prelude::DataFrame;

use super::extract::Extractor;
use super::manifest::{PartFile, PartInfo};

pub(super) struct ResumableLabelling<'a> {
    pub(super) extractor: &'a Extractor,
    pub(super) games: &'a [GameRecord],
    /// The number of the first game.
    pub(super) first: usize,
    /// The hash of the games. Saved rows are reused only if they have the same source.
    pub(super) source: &'a str,
    /// Holds the rows so far. `played` in its [`PartInfo`] is the number of games done.
    pub(super) saved: PartFile,
    /// Batches of games double until one takes this long, and each such batch is saved.
    pub(super) save_interval: Duration,
}

impl ResumableLabelling<'_> {
    /// All rows of the part. Saved rows are reused, unless `anew` is set.
    pub(super) fn rows(&self, anew: bool, progress: &Progress) -> Result<(DataFrame, Dropped)> {
        let is_usable = |info: &PartInfo| !anew && info.source.as_deref() == Some(self.source);
        let saved = self.saved.read_if_intact().filter(|(_, info)| is_usable(info));
        let (mut rows, info) = match saved {
            Some(saved) => saved,
            None => (self.extractor.part(self.first, &[])?.0, PartInfo::default()),
        };
        let PartInfo { played: mut done, mut dropped, .. } = info;
        progress.advance(done);

        let mut size = 2 * rayon::current_num_threads();
        while done < self.games.len() {
            let games = &self.games[done..self.games.len().min(done + size)];
            let started = Instant::now();
            let (more, more_dropped) = self.extractor.part(self.first + done, games)?;
            rows.vstack_mut(&more).map_err(Error::new)?.rechunk_mut();
            dropped.merge(&more_dropped);
            done += games.len();
            progress.advance(games.len());

            if started.elapsed() < self.save_interval {
                size *= 2;
            } else if done < self.games.len() {
                let (source, dropped) = (Some(self.source.to_owned()), dropped.clone());
                let info = PartInfo { played: done, source, dropped, ..PartInfo::of(&rows) };
                self.saved.write(&rows, &info)?;
            }
        }
        Ok((rows, dropped))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use fliplab_core::arena::SelfPlay;
    use fliplab_core::error::bail;
    use fliplab_core::feature::{Catalog, Definitions};
    use fliplab_core::game::{History, Moves, Rules};
    use fliplab_core::player::{
        Choice, Context, CustomPlayer, Player, PlayerDefinition, PlayerRegistry, SimplePlayer,
    };

    use super::*;
    use crate::dataset::RowSpec;

    /// Answers a given number of times, and then fails.
    struct Tiring(AtomicUsize);

    impl Player for Tiring {
        fn choose(&self, _: History, allowed: Moves) -> Result<Choice> {
            let count_down = |left: usize| left.checked_sub(1);
            if self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, count_down).is_err() {
                bail!("tired");
            }
            Ok(allowed.into())
        }
    }

    /// Gives one player for any name.
    struct Only(CustomPlayer);

    impl PlayerRegistry for Only {
        fn registered(&self, _: &str) -> Result<&CustomPlayer> {
            Ok(&self.0)
        }
    }

    #[test]
    fn a_teacher_that_was_stopped_is_asked_only_for_the_rest() {
        let (teacher, progress) = (Arc::new(Tiring(0.into())), Progress::default());
        let registry = Only(CustomPlayer {
            identity: "1".into(),
            definition: PlayerDefinition::Built(teacher.clone()),
            rules: None,
        });

        let rules = Rules::Othello;
        let rows: RowSpec =
            toml::from_str("label = 'square'\nteacher = 'tiring'\nwhere = 'turn < 5'").unwrap();
        let encoder = rows.encoder(&Catalog::default(), rules, &Definitions::new()).unwrap();
        let context =
            Context { rules, allow_exec: false, registry: &registry, progress: &progress };
        let extractor = &Extractor::new(encoder.into(), &rows, context).unwrap();

        let count = 20 * rayon::current_num_threads();
        let self_play = SelfPlay::of(Arc::new(SimplePlayer::Random), rules, 1);
        let games = &self_play.part(0, count, &progress).unwrap().0;
        let folder = tempfile::tempdir().unwrap();
        let with_answers = |answers: usize, source: &str| {
            teacher.0.store(answers, Ordering::SeqCst);
            let saved = PartFile::unfinished(&folder.path().join("rows"), 0);
            let save_interval = Duration::ZERO;
            ResumableLabelling { extractor, games, first: 0, source, saved, save_interval }
                .rows(false, &progress)
        };

        assert!(with_answers(3 * count, "games").is_err());
        let (resumed, dropped) = with_answers(2 * count, "games").unwrap();
        assert!(with_answers(2 * count, "other games").is_err());

        teacher.0.store(5 * count, Ordering::SeqCst);
        let (all_rows, all_dropped) = extractor.part(0, games).unwrap();
        assert!(resumed.equals(&all_rows) && dropped == all_dropped);
    }
}
