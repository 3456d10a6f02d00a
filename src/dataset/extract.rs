//! Replays games and turns their decisions into rows.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use polars::prelude::DataFrame;
use rayon::prelude::*;

use super::builder::PartBuilder;
use super::example::{Example, Held};
use super::lessons::Lessons;
use super::settings::{RowSpec, Sides};
use crate::arena::Replayer;
use crate::error::{Error, Result, ResultExt};
use crate::feature::{Batch, Dropped, Label, Question, Skip, Ties};
use crate::game::{History, Line, Moves, Side};
use crate::player::{Context, Player};
use crate::progress::Progress;
use crate::record::Record;

/// The games that one thread turns into rows at a time.
const CHUNK: usize = 256;

/// Every turn of a game.
pub(crate) const WHOLE_GAME: Range<usize> = 0..usize::MAX;

#[derive(Clone)]
pub(crate) struct Extractor {
    pub(crate) question: Arc<Question>,
    sides: Sides,
    teacher: Option<Arc<dyn Player>>,
    pub(super) distinct: bool,
    progress: Progress,
    /// With `distinct`: for each game, the turns whose position no earlier decision had.
    firsts: Arc<[u128]>,
    /// What the teacher has said of these games already.
    lessons: Option<Arc<Lessons>>,
}

impl Extractor {
    pub(crate) fn new(question: Arc<Question>, rows: &RowSpec, context: Context) -> Result<Self> {
        if question.label == Label::Outcome
            && (rows.teacher.is_some() || rows.side == Sides::Winner)
        {
            let cause = "the `outcome` label cannot be learned from a teacher, or from the \
                         winner's side alone";
            return Err(Error::new(cause).key("label"));
        }

        let teacher = rows.teacher.as_ref().map(|teacher| teacher.build(context));
        Ok(Self {
            question,
            sides: rows.side,
            teacher: teacher.transpose().key("teacher")?,
            distinct: rows.distinct,
            progress: context.progress.silent(),
            firsts: Arc::new([]),
            lessons: None,
        })
    }

    /// This extractor, ready for exactly these games.
    pub(super) fn over(&self, games: &[Record]) -> Result<Self> {
        let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
        let firsts = |game: &Record| {
            let (line, mut turns) = (Line::replay(self.question.rules, &game.moves)?, 0);
            let whole = line.history();
            for (turn, at) in whole.positions[..whole.turn()].iter().enumerate() {
                let counts = self.takes(at.side, game)
                    && self.question.rejects(whole.at(turn), whole.played(turn))?.is_none();
                turns |= u128::from(counts && seen.insert((at.own, at.opp, at.side))) << turn;
            }
            Ok(turns)
        };

        let games = if self.distinct { games } else { &[] };
        let firsts = games.iter().map(firsts).collect::<Result<_>>()?;
        Ok(Self { firsts, lessons: None, ..self.clone() })
    }

    pub(super) fn has_teacher(&self) -> bool {
        self.teacher.is_some()
    }

    pub(super) fn without_teacher(&self) -> Self {
        Self { teacher: None, ..self.clone() }
    }

    /// The extractor of its teacher's [`Lessons`], if it has a teacher.
    pub(super) fn of_lessons(&self) -> Option<Self> {
        let question = Arc::new(self.question.of_lessons());
        self.has_teacher().then(|| Self { question, ..self.clone() })
    }

    pub(super) fn with_lessons(self, lessons: Option<Lessons>) -> Self {
        Self { lessons: lessons.map(Arc::new), ..self }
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
        let new_builder = || PartBuilder::new(&self.question, self.has_teacher());
        let build = |(chunk, games): (usize, &[Record])| {
            let mut builder = new_builder();
            let numbered = (first + chunk * CHUNK..).zip(games);
            let dropped = self.walk(numbered, WHOLE_GAME, |example| {
                builder.push(example);
                Ok(())
            })?;
            Ok((builder, dropped))
        };
        let chunks: Vec<_> =
            games.par_chunks(CHUNK).enumerate().map(build).collect::<Result<_>>()?;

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
        let (question, mut batch, mut dropped) =
            (&*self.question, Batch::default(), Dropped::default());
        let games = games.into_iter().map(|(game, record)| {
            ((game, record), &record.moves[..turns.end.min(record.moves.len())])
        });

        Replayer::new(question.rules).each(games, |(game, record), replayed| {
            self.progress.check()?;
            let (whole, fresh) = (replayed.history, self.firsts.get(game));
            let taken = [Side::Black, Side::White].map(|side| self.takes(side, record));

            let mut nth = 0;
            for turn in turns.start..whole.turn() {
                if !taken[whole.positions[turn].side as usize] {
                    continue;
                }

                // The filter sees the move of the game, so no teacher is asked in vain.
                let history = whole.at(turn);
                let repeat = fresh.filter(|&fresh| fresh >> turn & 1 == 0).map(|_| Skip::Repeated);
                if let Some(why) = question.rejects(history, whole.played(turn))?.or(repeat) {
                    dropped.add(why, 1);
                    continue;
                }

                let (played, ties) = match self.taught(game, history)? {
                    Some(best) => {
                        let (position, mv) = (history.position(), best.first().unwrap_or_default());
                        ((mv, question.rules.play(position, mv)), question.ties(position, best))
                    }
                    None => (whole.played(turn), Ties::default()),
                };
                match question.ask(
                    history,
                    replayed.ranking(turn),
                    played,
                    record.result,
                    &mut batch,
                )? {
                    Ok(answer) => {
                        let held = Held::Batch(&batch);
                        visit(&Example { game, nth, turn, answer, ties, held })?;
                        nth += 1;
                    }
                    Err(why) => dropped.add(why, 1),
                }
            }
            Ok(())
        })?;
        Ok(dropped)
    }

    /// The teacher's best moves, if there is a teacher. The lowest of them is the label.
    #[inline(always)]
    fn taught(&self, game: usize, history: History) -> Result<Option<Moves>> {
        let Some(teacher) = &self.teacher else { return Ok(None) };
        if let Some(lessons) = &self.lessons {
            return Ok(Some(lessons.taught(game, history)));
        }
        let options = self.question.options(history.position(), history.position().legal);
        Ok(Some(teacher.choose(history, options)?.wanted))
    }
}
