//! Replays games and turns their decisions into rows.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use fliplab_core::arena::Replayer;
use fliplab_core::error::{Result, ResultExt};
use fliplab_core::feature::{DropReason, Dropped, Encoder, FeatureContext, Label, RowBuffer, Ties};
use fliplab_core::game::{Line, Position, Side};
use fliplab_core::player::Context;
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use polars::prelude::DataFrame;
use rayon::prelude::*;

use super::builder::PartBuilder;
use super::example::{Example, ExampleRows};
use super::move_values::MoveValueStore;
use super::settings::{RowSpec, Sides};
use super::teacher::{Teacher, TeacherLabel};
use super::teacher_labels::TeacherLabels;

/// The most games that one thread turns into rows at a time.
const CHUNK: usize = 256;

/// Every turn of a game.
pub const WHOLE_GAME: Range<usize> = 0..usize::MAX;

#[derive(Clone)]
pub struct Extractor {
    pub encoder: Arc<Encoder>,
    pub(super) feature_context: FeatureContext,
    sides: Sides,
    teacher: Option<Teacher>,
    pub(super) distinct: bool,
    progress: Progress,
    /// With `distinct`: for each game, the turns whose position no earlier decision had.
    first_visits: Arc<[u128]>,
}

impl Extractor {
    pub fn new(encoder: Arc<Encoder>, rows: &RowSpec, context: Context) -> Result<Self> {
        Ok(Self {
            teacher: Teacher::of(rows, encoder.label, context).key("rows")?,
            feature_context: encoder.feature_context(context)?,
            encoder,
            sides: rows.side,
            distinct: rows.distinct,
            progress: context.progress.silent(),
            first_visits: Arc::new([]),
        })
    }

    /// This extractor, ready for exactly these games.
    pub(super) fn for_games(&self, games: &[GameRecord]) -> Result<Self> {
        let encoder = &self.encoder;
        let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
        let mut firsts_of = |feature_context: &FeatureContext, number: usize, game: &GameRecord| {
            let (line, mut turns) = (Line::replay(encoder.rules, &game.moves)?, 0);
            let (whole, game_context) = (line.history(), feature_context.for_game(Some(number)));
            for (turn, at) in whole.positions[..whole.turn()].iter().enumerate() {
                let rejects = || encoder.rejects(whole.at(turn), &game_context, whole.played(turn));
                let counts = self.takes(at.side, game) && rejects()?.is_none();
                turns |= u128::from(counts && seen.insert((at.own, at.opp, at.side))) << turn;
            }
            game_context.check().map(|()| turns)
        };

        let mut firsts = Vec::new();
        for games in games.chunks(CHUNK).filter(|_| self.distinct) {
            let has_filter = encoder.filter.is_some();
            let feature_context =
                self.prefetch(games.iter().filter(|_| has_filter), &WHOLE_GAME)?;
            for game in games {
                firsts.push(firsts_of(&feature_context, firsts.len(), game)?);
            }
        }
        Ok(Self { first_visits: firsts.into(), ..self.clone() }.with_teacher_labels(None))
    }

    /// This extractor, with what the players among its features think of some `games`, from the
    /// number `first`. That is kept in the `folder` of the games, if they have one.
    pub(super) fn with_move_values(
        &self,
        first: usize,
        games: &[GameRecord],
        folder: Option<&Path>,
    ) -> Result<Self> {
        let (rules, progress) = (self.encoder.rules, &self.progress);
        let feature_context =
            MoveValueStore { rules, games, first, folder, progress }.load(&self.feature_context)?;
        Ok(Self { feature_context, ..self.clone() })
    }

    /// The teacher and the players among its features, whose answers are held with the games.
    pub fn stored_players(&self) -> usize {
        self.feature_context.players.len() + usize::from(self.has_teacher())
    }

    pub(super) fn has_teacher(&self) -> bool {
        self.teacher.is_some()
    }

    /// Whether its rows list the moves that a teacher likes equally.
    pub(super) fn has_ties(&self) -> bool {
        self.teacher.as_ref().is_some_and(Teacher::names_moves)
    }

    /// One that gives rows like its own, without waiting for any player.
    pub(super) fn with_stubs(&self) -> Self {
        Self {
            teacher: self.teacher.as_ref().and_then(Teacher::stub),
            feature_context: FeatureContext::with_stubs(
                self.feature_context.players.iter().map(|feature_player| &feature_player.spec),
            ),
            ..self.clone()
        }
    }

    /// The extractor of its teacher's [`TeacherLabels`], if it has a teacher.
    pub(super) fn for_teacher_labels(&self) -> Option<Self> {
        let encoder = Arc::new(self.encoder.for_teacher_labels());
        self.has_teacher().then(|| Self { encoder, ..self.clone() })
    }

    pub(super) fn with_teacher_labels(mut self, teacher_labels: Option<TeacherLabels>) -> Self {
        if let Some(teacher) = &mut self.teacher {
            teacher.stored = teacher_labels.map(Arc::new);
        }
        self
    }

    fn takes(&self, side: Side, game: &GameRecord) -> bool {
        match self.sides {
            Sides::Both => true,
            Sides::Black => side == Side::Black,
            Sides::White => side == Side::White,
            Sides::Winner => game.result.map(i8::signum) == Some(side.sign()),
        }
    }

    /// The rows of `games`, the first of which has the number `first`.
    pub(super) fn part(&self, first: usize, games: &[GameRecord]) -> Result<(DataFrame, Dropped)> {
        let new_builder = || PartBuilder::new(&self.encoder, self.has_ties());
        // A slow teacher must have every core, however few the games.
        let size = (games.len() / (16 * rayon::current_num_threads())).clamp(1, CHUNK);
        let build = |(chunk, games): (usize, &[GameRecord])| {
            let mut builder = new_builder();
            let numbered = (first + chunk * size..).zip(games);
            let dropped = self.walk(numbered, WHOLE_GAME, |example| {
                builder.push(example);
                Ok(())
            })?;
            Ok((builder, dropped))
        };
        let chunks: Vec<_> =
            games.par_chunks(size).with_max_len(1).enumerate().map(build).collect::<Result<_>>()?;

        let (mut builder, mut dropped) = (new_builder(), Dropped::default());
        for (more, more_dropped) in chunks {
            builder.append(more);
            dropped.merge(&more_dropped);
        }
        Ok((builder.finish()?, dropped))
    }

    /// Passes each decision within `turns` of the numbered `games` to `visit`. Returns what gave
    /// no row.
    pub(super) fn walk<'a>(
        &self,
        games: impl IntoIterator<Item = (usize, &'a GameRecord)>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        if !self.encoder.has_batch_features() {
            return self.walk_with(&self.feature_context, games, turns, visit);
        }

        let mut dropped = Dropped::default();
        for games in Vec::from_iter(games).chunks(CHUNK) {
            let feature_context = self.prefetch(games.iter().map(|&(_, record)| record), &turns)?;
            let games = games.iter().copied();
            dropped.merge(&self.walk_with(&feature_context, games, turns.clone(), &mut visit)?);
        }
        Ok(dropped)
    }

    /// Its panel, with all that is measured in bulk within `turns` of these `games`.
    fn prefetch<'a>(
        &self,
        games: impl Iterator<Item = &'a GameRecord>,
        turns: &Range<usize>,
    ) -> Result<FeatureContext> {
        let encoder = &self.encoder;
        let judges_all = encoder.label == Label::Move || self.has_ties();

        self.feature_context.prefetch(|requests| {
            for game in games.filter(|_| encoder.has_batch_features()) {
                let line = Line::replay(encoder.rules, &game.moves)?;
                for turn in turns.start..turns.end.min(game.moves.len()) {
                    let history = line.history().at(turn);
                    let Position { side, legal, .. } = *history.position();
                    if self.takes(side, game) {
                        let moves = if judges_all { legal } else { game.moves[turn].into() };
                        encoder.request_boards(history, moves, requests);
                    }
                }
            }
            Ok(())
        })
    }

    #[inline]
    fn walk_with<'a>(
        &self,
        feature_context: &FeatureContext,
        games: impl IntoIterator<Item = (usize, &'a GameRecord)>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        let (encoder, mut buffer, mut dropped) =
            (&*self.encoder, RowBuffer::default(), Dropped::default());
        let games = games.into_iter().map(|(game, record)| {
            ((game, record), &record.moves[..turns.end.min(record.moves.len())])
        });

        Replayer::new(encoder.rules).each(games, |(game, record), replayed| {
            self.progress.check()?;
            let (whole, firsts) = (replayed.history, self.first_visits.get(game));
            let game_context = &feature_context.for_game(Some(game));
            let taken = [Side::Black, Side::White].map(|side| self.takes(side, record));

            // What a file says of an unfinished game may tell who won, but is no count of discs.
            let counts = encoder.label != Label::Margin || record.is_finished(encoder.rules);
            let (result, mut nth) = (record.result.filter(|_| counts), 0);
            for turn in turns.start..whole.turn() {
                if !taken[whole.positions[turn].side as usize] {
                    continue;
                }

                // The filter sees the move of the game, so no teacher is asked in vain.
                let history = whole.at(turn);
                let repeat =
                    firsts.filter(|&firsts| firsts >> turn & 1 == 0).map(|_| DropReason::Repeated);
                if let Some(why) =
                    encoder.rejects(history, game_context, whole.played(turn))?.or(repeat)
                {
                    dropped.add(why, 1);
                    continue;
                }

                let position = history.position();
                let (mut played, mut ties) = (whole.played(turn), Ties::default());
                let mut lead = result.map(|result| f64::from(result * position.side.sign()));
                let teacher_label =
                    self.teacher.as_ref().map(|own| own.label(encoder, game, history));
                match teacher_label.transpose()? {
                    Some(TeacherLabel::Best(best)) => {
                        let mv = best.first().unwrap_or_default();
                        played = (mv, encoder.rules.play(position, mv));
                        ties = encoder.ties(position, best);
                    }
                    Some(TeacherLabel::Value(value)) => lead = Some(value),
                    None => {}
                }

                let ranking = replayed.ranking(turn);
                match encoder.encode_labelled(
                    history,
                    game_context,
                    ranking,
                    played,
                    lead,
                    &mut buffer,
                )? {
                    Ok(answer) => {
                        let held = ExampleRows::Buffer(&buffer);
                        visit(&Example { game, nth, turn, answer, ties, storage: held })?;
                        nth += 1;
                    }
                    Err(why) => dropped.add(why, 1),
                }
            }
            game_context.check()
        })?;
        Ok(dropped)
    }
}
