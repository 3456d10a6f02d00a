//! Replays games and turns their decisions into rows.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use polars::prelude::DataFrame;
use rayon::prelude::*;

use super::builder::PartBuilder;
use super::example::{Example, Held};
use super::lessons::Lessons;
use super::opinions::Consultation;
use super::settings::{RowSpec, Sides};
use super::teacher::{Lesson, Teacher};
use crate::arena::Replayer;
use crate::error::{Result, ResultExt};
use crate::feature::{Batch, Dropped, Label, Panel, Question, Skip, Ties};
use crate::game::{Line, Position, Side};
use crate::player::Context;
use crate::progress::Progress;
use crate::record::Record;

/// The most games that one thread turns into rows at a time.
const CHUNK: usize = 256;

/// Every turn of a game.
pub(crate) const WHOLE_GAME: Range<usize> = 0..usize::MAX;

#[derive(Clone)]
pub(crate) struct Extractor {
    pub(crate) question: Arc<Question>,
    pub(super) panel: Panel,
    sides: Sides,
    teacher: Option<Teacher>,
    pub(super) distinct: bool,
    progress: Progress,
    /// With `distinct`: for each game, the turns whose position no earlier decision had.
    firsts: Arc<[u128]>,
}

impl Extractor {
    pub(crate) fn new(question: Arc<Question>, rows: &RowSpec, context: Context) -> Result<Self> {
        Ok(Self {
            teacher: Teacher::of(rows, question.label, context).key("rows")?,
            panel: question.panel(context)?,
            question,
            sides: rows.side,
            distinct: rows.distinct,
            progress: context.progress.silent(),
            firsts: Arc::new([]),
        })
    }

    /// This extractor, ready for exactly these games.
    pub(super) fn over(&self, games: &[Record]) -> Result<Self> {
        let question = &self.question;
        let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
        let mut firsts_of = |panel: &Panel, number: usize, game: &Record| {
            let (line, mut turns) = (Line::replay(question.rules, &game.moves)?, 0);
            let (whole, opinions) = (line.history(), panel.opinions(Some(number)));
            for (turn, at) in whole.positions[..whole.turn()].iter().enumerate() {
                let rejects = || question.rejects(whole.at(turn), &opinions, whole.played(turn));
                let counts = self.takes(at.side, game) && rejects()?.is_none();
                turns |= u128::from(counts && seen.insert((at.own, at.opp, at.side))) << turn;
            }
            opinions.check().map(|()| turns)
        };

        let mut firsts = Vec::new();
        for games in games.chunks(CHUNK).filter(|_| self.distinct) {
            let has_filter = question.filter.is_some();
            let panel = self.panel_for(games.iter().filter(|_| has_filter), &WHOLE_GAME)?;
            for game in games {
                firsts.push(firsts_of(&panel, firsts.len(), game)?);
            }
        }
        Ok(Self { firsts: firsts.into(), ..self.clone() }.with_lessons(None))
    }

    /// This extractor, with what the players among its features think of some `games`, from the
    /// number `first`. That is kept in the `folder` of the games, if they have one.
    pub(super) fn briefed(
        &self,
        first: usize,
        games: &[Record],
        folder: Option<&Path>,
    ) -> Result<Self> {
        let (rules, progress) = (self.question.rules, &self.progress);
        let panel = Consultation { rules, games, first, folder, progress }.brief(&self.panel)?;
        Ok(Self { panel, ..self.clone() })
    }

    /// The teacher and the players among its features, whose answers are held with the games.
    pub(crate) fn stored_players(&self) -> usize {
        self.panel.advisers.len() + usize::from(self.has_teacher())
    }

    pub(super) fn has_teacher(&self) -> bool {
        self.teacher.is_some()
    }

    /// Whether its rows list the moves that a teacher likes equally.
    pub(super) fn has_ties(&self) -> bool {
        self.teacher.as_ref().is_some_and(Teacher::names_moves)
    }

    /// One that gives rows like its own, without waiting for any player.
    pub(super) fn stand_in(&self) -> Self {
        Self {
            teacher: self.teacher.as_ref().and_then(Teacher::stand_in),
            panel: Panel::standing_in_for(self.panel.advisers.iter().map(|adviser| &adviser.spec)),
            ..self.clone()
        }
    }

    /// The extractor of its teacher's [`Lessons`], if it has a teacher.
    pub(super) fn of_lessons(&self) -> Option<Self> {
        let question = Arc::new(self.question.of_lessons());
        self.has_teacher().then(|| Self { question, ..self.clone() })
    }

    pub(super) fn with_lessons(mut self, lessons: Option<Lessons>) -> Self {
        if let Some(teacher) = &mut self.teacher {
            teacher.lessons = lessons.map(Arc::new);
        }
        self
    }

    fn takes(&self, side: Side, game: &Record) -> bool {
        match self.sides {
            Sides::Both => true,
            Sides::Black => side == Side::Black,
            Sides::White => side == Side::White,
            Sides::Winner => game.result.map(i8::signum) == Some(side.sign()),
        }
    }

    /// The rows of `games`, the first of which has the number `first`.
    pub(super) fn part(&self, first: usize, games: &[Record]) -> Result<(DataFrame, Dropped)> {
        let new_builder = || PartBuilder::new(&self.question, self.has_ties());
        // A slow teacher must have every core, however few the games.
        let size = (games.len() / (16 * rayon::current_num_threads())).clamp(1, CHUNK);
        let build = |(chunk, games): (usize, &[Record])| {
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
            dropped.absorb(&more_dropped);
        }
        Ok((builder.finish()?, dropped))
    }

    /// Passes each decision within `turns` of the numbered `games` to `visit`. Returns what gave
    /// no row.
    pub(super) fn walk<'a>(
        &self,
        games: impl IntoIterator<Item = (usize, &'a Record)>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        if !self.question.has_bulk() {
            return self.walk_with(&self.panel, games, turns, visit);
        }

        let mut dropped = Dropped::default();
        for games in Vec::from_iter(games).chunks(CHUNK) {
            let panel = self.panel_for(games.iter().map(|&(_, record)| record), &turns)?;
            let games = games.iter().copied();
            dropped.absorb(&self.walk_with(&panel, games, turns.clone(), &mut visit)?);
        }
        Ok(dropped)
    }

    /// Its panel, with all that is measured in bulk within `turns` of these `games`.
    fn panel_for<'a>(
        &self,
        games: impl Iterator<Item = &'a Record>,
        turns: &Range<usize>,
    ) -> Result<Panel> {
        let question = &self.question;
        let judges_all = question.label == Label::Move || self.has_ties();

        self.panel.measuring(|notes| {
            for game in games.filter(|_| question.has_bulk()) {
                let line = Line::replay(question.rules, &game.moves)?;
                for turn in turns.start..turns.end.min(game.moves.len()) {
                    let history = line.history().at(turn);
                    let Position { side, legal, .. } = *history.position();
                    if self.takes(side, game) {
                        let moves = if judges_all { legal } else { game.moves[turn].into() };
                        question.note(history, moves, notes);
                    }
                }
            }
            Ok(())
        })
    }

    #[inline]
    fn walk_with<'a>(
        &self,
        panel: &Panel,
        games: impl IntoIterator<Item = (usize, &'a Record)>,
        turns: Range<usize>,
        mut visit: impl FnMut(&Example) -> Result<()>,
    ) -> Result<Dropped> {
        let (question, mut batch, mut dropped) =
            (&*self.question, Batch::default(), Dropped::default());
        let games = games.into_iter().map(|(game, record)| {
            ((game, record), &record.moves[..turns.end.min(record.moves.len())])
        });

        Replayer::new(question.rules).each(games, |(game, record), replayed| {
            self.progress.check()?;
            let (whole, firsts) = (replayed.history, self.firsts.get(game));
            let opinions = &panel.opinions(Some(game));
            let taken = [Side::Black, Side::White].map(|side| self.takes(side, record));

            // What a file says of an unfinished game may tell who won, but is no count of discs.
            let counts = question.label != Label::Margin || record.is_finished(question.rules);
            let (result, mut nth) = (record.result.filter(|_| counts), 0);
            for turn in turns.start..whole.turn() {
                if !taken[whole.positions[turn].side as usize] {
                    continue;
                }

                // The filter sees the move of the game, so no teacher is asked in vain.
                let history = whole.at(turn);
                let repeat =
                    firsts.filter(|&firsts| firsts >> turn & 1 == 0).map(|_| Skip::Repeated);
                if let Some(why) =
                    question.rejects(history, opinions, whole.played(turn))?.or(repeat)
                {
                    dropped.add(why, 1);
                    continue;
                }

                let position = history.position();
                let (mut played, mut ties) = (whole.played(turn), Ties::default());
                let mut lead = result.map(|result| f64::from(result * position.side.sign()));
                let lesson = self.teacher.as_ref().map(|own| own.lesson(question, game, history));
                match lesson.transpose()? {
                    Some(Lesson::Best(best)) => {
                        let mv = best.first().unwrap_or_default();
                        played = (mv, question.rules.play(position, mv));
                        ties = question.ties(position, best);
                    }
                    Some(Lesson::Value(value)) => lead = Some(value),
                    None => {}
                }

                let ranking = replayed.ranking(turn);
                match question.ask(history, opinions, ranking, played, lead, &mut batch)? {
                    Ok(answer) => {
                        let held = Held::Batch(&batch);
                        visit(&Example { game, nth, turn, answer, ties, held })?;
                        nth += 1;
                    }
                    Err(why) => dropped.add(why, 1),
                }
            }
            opinions.check()
        })?;
        Ok(dropped)
    }
}
