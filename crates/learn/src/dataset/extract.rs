//! Replays games and turns their decisions into rows.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use fliplab_core::arena::Replayer;
use fliplab_core::error::{Result, ResultExt};
use fliplab_core::feature::{
    DropReason, Dropped, Encoder, FeatureContext, GameContext, Label, RowBuffer, Ties,
};
use fliplab_core::game::{History, Line, Position, Side};
use fliplab_core::player::Context;
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use polars::prelude::DataFrame;
use rayon::prelude::*;

use super::builder::PartBuilder;
use super::example::{Example, ExampleRows};
use super::move_values::MoveValueStore;
use super::sampling::Sampling;
use super::settings::{GamesSpec, RowSpec, Sides};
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
    sampling: Option<Sampling>,
    progress: Progress,
    /// With `distinct`: for each game, a bit for each turn that first reaches its position.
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
            sampling: rows.per_game.map(|per_game| Sampling { per_game, seed: 1, first_turn: 0 }),
            progress: context.progress.silent(),
            first_visits: Arc::new([]),
        })
    }

    /// Sets the `seed` of `rows.per_game`, whose sample then leaves out the random openings of
    /// these `games` if their moves would be labels.
    pub fn seeded(self, seed: u64, games: &GamesSpec) -> Self {
        let imitates = self.encoder.label.is_move() && !self.has_teacher();
        let first_turn = if imitates { games.random_plies } else { 0 };
        let sampling = self.sampling.map(|sampling| Sampling { seed, first_turn, ..sampling });
        Self { sampling, ..self }
    }

    /// A copy for exactly these games, which knows their first visits and no stored teacher labels.
    pub(super) fn for_games(&self, games: &[GameRecord]) -> Result<Self> {
        let encoder = &self.encoder;
        let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
        let mut first_visits_of = |context: &FeatureContext, number: usize, game: &GameRecord| {
            let (line, mut turns) = (Line::replay(encoder.rules, &game.moves)?, 0);
            let (full, game_context) =
                (line.history(), context.for_game(Some(number)).with_tags(game));
            for (turn, at) in full.positions[..full.turn()].iter().enumerate() {
                let rejects = || encoder.rejects(full.at(turn), &game_context, full.played(turn));
                let gives_row = self.takes(at.side, game) && rejects()?.is_none();
                turns |= u128::from(gives_row && seen.insert((at.own, at.opp, at.side))) << turn;
            }
            game_context.check().map(|()| turns)
        };

        let mut first_visits = Vec::new();
        for games in games.chunks(CHUNK).filter(|_| self.distinct) {
            let has_filter = encoder.filter.is_some();
            let context = self.prefetch(games.iter().filter(|_| has_filter), &WHOLE_GAME)?;
            for game in games {
                first_visits.push(first_visits_of(&context, first_visits.len(), game)?);
            }
        }
        Ok(Self { first_visits: first_visits.into(), ..self.clone() }.with_teacher_labels(None))
    }

    /// A copy that knows the feature players' move values for `games`, numbered from `first`. The
    /// values are cached in the games' `folder`, if there is one.
    pub(super) fn with_move_values(
        &self,
        first: usize,
        games: &[GameRecord],
        folder: Option<&Path>,
    ) -> Result<Self> {
        let (rules, progress) = (self.encoder.rules, &self.progress);
        let store = MoveValueStore { rules, games, first, folder, progress };
        Ok(Self { feature_context: store.load(&self.feature_context)?, ..self.clone() })
    }

    /// The number of players whose answers are stored with the games: feature players and teacher.
    pub fn stored_players(&self) -> usize {
        self.feature_context.players.len() + usize::from(self.has_teacher())
    }

    pub(super) fn has_teacher(&self) -> bool {
        self.teacher.is_some()
    }

    /// Whether the rows list the teacher's equally good moves.
    pub(super) fn has_ties(&self) -> bool {
        self.teacher.as_ref().is_some_and(Teacher::names_moves)
    }

    /// A copy that gives similar rows quickly, with stubs in place of the players.
    pub(super) fn with_stubs(&self) -> Self {
        let teacher = self.teacher.as_ref().and_then(Teacher::stub);
        let specs = self.feature_context.players.iter().map(|player| &player.spec);
        Self { teacher, feature_context: FeatureContext::with_stubs(specs), ..self.clone() }
    }

    /// The extractor that makes the [`TeacherLabels`], if there is a teacher.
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
        // Small chunks let a slow teacher use every core, however few the games.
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

    /// Visits each decision of the numbered `games` within `turns`, and returns those dropped.
    pub(super) fn walk<'a>(
        &self,
        games: impl IntoIterator<Item = (usize, &'a GameRecord)>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        if !self.encoder.has_batch_features() {
            let games = &mut games.into_iter();
            return self.walk_with(&self.feature_context, games, turns, &mut visit);
        }

        let mut dropped = Dropped::default();
        for games in Vec::from_iter(games).chunks(CHUNK) {
            let feature_context = self.prefetch(games.iter().map(|&(_, record)| record), &turns)?;
            let games = &mut games.iter().copied();
            dropped.merge(&self.walk_with(&feature_context, games, turns.clone(), &mut visit)?);
        }
        Ok(dropped)
    }

    /// The feature context, with the batch features of `games` prefetched within `turns`.
    fn prefetch<'a>(
        &self,
        games: impl Iterator<Item = &'a GameRecord>,
        turns: &Range<usize>,
    ) -> Result<FeatureContext> {
        let encoder = &self.encoder;
        let needs_all_moves = encoder.label == Label::Move || self.has_ties();

        self.feature_context.prefetch(|requests| {
            for game in games.filter(|_| encoder.has_batch_features()) {
                let line = Line::replay(encoder.rules, &game.moves)?;
                for turn in turns.start..turns.end.min(game.moves.len()) {
                    let history = line.history().at(turn);
                    let Position { side, legal, .. } = *history.position();
                    if self.takes(side, game) {
                        let moves = if needs_all_moves { legal } else { game.moves[turn].into() };
                        encoder.request_boards(history, moves, requests);
                    }
                }
            }
            Ok(())
        })
    }

    /// A bit for each turn of a `game` that is in the sample, or all bits if there is none. It is
    /// drawn from the decisions that would give a row, whatever the features.
    #[inline]
    fn sampled_turns(
        &self,
        game: usize,
        record: &GameRecord,
        full: History,
        context: &GameContext,
    ) -> Result<u128> {
        let (Some(sampling), encoder) = (self.sampling, &*self.encoder) else {
            return Ok(u128::MAX);
        };
        let mut eligible = Vec::new();
        for (turn, at) in full.positions[..full.turn()].iter().enumerate() {
            let is_first = self.first_visits.get(game).is_none_or(|turns| turns >> turn & 1 == 1);
            let has_rank = || {
                let is_candidate = || encoder.options(at, at.legal).contains(full.moves[turn]);
                at.legal.len() >= encoder.candidates && (self.has_teacher() || is_candidate())
            };
            if self.takes(at.side, record)
                && is_first
                && (encoder.label != Label::Rank || has_rank())
                && encoder.rejects(full.at(turn), context, full.played(turn))?.is_none()
            {
                eligible.push(turn);
            }
        }
        Ok(sampling.draw(&record.moves, eligible))
    }

    /// Not generic, because it is large and would be compiled again for each of many callers.
    fn walk_with(
        &self,
        feature_context: &FeatureContext,
        games: &mut dyn Iterator<Item = (usize, &GameRecord)>,
        turns: Range<usize>,
        visit: &mut dyn FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        let encoder = &*self.encoder;
        let (mut buffer, mut dropped) = (RowBuffer::default(), Dropped::default());
        let games = games.map(|(game, record)| {
            // A sample is drawn from the whole game.
            let end = if self.sampling.is_some() { usize::MAX } else { turns.end };
            ((game, record), &record.moves[..end.min(record.moves.len())])
        });

        Replayer::new(encoder.rules).each(games, |(game, record), replayed| {
            self.progress.check()?;
            let (full, first_visits) = (replayed.history, self.first_visits.get(game));
            let context = &feature_context.for_game(Some(game)).with_tags(record);
            let sampled = self.sampled_turns(game, record, full, context)?;
            let taken = [Side::Black, Side::White].map(|side| self.takes(side, record));

            // A file's result for an unfinished game may name the winner, but is not a margin.
            let has_result = encoder.label != Label::Margin || record.is_finished(encoder.rules);
            let (result, mut nth) = (record.result.filter(|_| has_result), 0);
            for turn in turns.start..turns.end.min(full.turn()) {
                if !taken[full.positions[turn].side as usize] {
                    continue;
                }

                // The filter sees the move played, so it can run before the teacher is called.
                let (history, mut played) = (full.at(turn), full.played(turn));
                let is_repeat = first_visits.is_some_and(|turns| turns >> turn & 1 == 0);
                let repeat = is_repeat.then_some(DropReason::Repeated);
                let unsampled = (sampled >> turn & 1 == 0).then_some(DropReason::NotSampled);
                if let Some(why) =
                    encoder.rejects(history, context, played)?.or(repeat).or(unsampled)
                {
                    dropped.add(why, 1);
                    continue;
                }

                let (position, mut ties) = (history.position(), Ties::default());
                let mut value = result.map(|result| f64::from(result * position.side.sign()));
                let teacher = self.teacher.as_ref();
                match teacher.map(|teacher| teacher.label(encoder, game, history)).transpose()? {
                    Some(TeacherLabel::Best(best)) => {
                        let mv = best.first().unwrap_or_default();
                        played = (mv, encoder.rules.play(position, mv));
                        ties = encoder.ties(position, best);
                    }
                    Some(TeacherLabel::Value(label)) => value = Some(label),
                    None => {}
                }

                let ranking = replayed.ranking(turn);
                let encoded =
                    encoder.encode_labelled(history, context, ranking, played, value, &mut buffer);
                match encoded? {
                    Ok(answer) => {
                        let storage = ExampleRows::Buffer(&buffer);
                        visit(&Example { game, nth, turn, answer, ties, storage })?;
                        nth += 1;
                    }
                    Err(why) => dropped.add(why, 1),
                }
            }
            context.check()
        })?;
        Ok(dropped)
    }
}
