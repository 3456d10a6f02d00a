//! Replays games and turns their decisions into rows.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::frame::{Column, Frame};
use super::{RowSpec, Sides};
use crate::arena::Replayer;
use crate::error::{Error, Result, ResultExt};
use crate::feature::{Answer, Batch, Label, Question, Skip};
use crate::game::{History, Line, Side};
use crate::player::{Context, Player};
use crate::record::Record;

/// How many decisions or rows gave no row, and why.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Dropped(pub(crate) BTreeMap<Skip, usize>);

impl Dropped {
    pub(super) fn add(&mut self, why: Skip, count: usize) {
        if count > 0 {
            *self.0.entry(why).or_default() += count;
        }
    }

    pub(crate) fn absorb(&mut self, more: &Self) {
        for (&why, &count) in &more.0 {
            self.add(why, count);
        }
    }
}

#[derive(Clone)]
pub(crate) struct Extractor {
    pub(crate) question: Arc<Question>,
    sides: Sides,
    teacher: Option<Arc<dyn Player>>,
    pub(super) distinct: bool,
    /// With `distinct`: for each game, the turns whose position no earlier decision had.
    firsts: Arc<[u128]>,
}

/// A decision that has an answer.
pub(crate) struct Asked<'a> {
    pub(crate) game: usize,
    /// Its place among those of its game, from where the walk began.
    pub(crate) nth: usize,
    pub(crate) history: History<'a>,
    pub(crate) answer: Answer,
}

/// Walks through games, reusing its buffers.
pub(crate) struct Walker<'a> {
    extractor: &'a Extractor,
    replayer: Replayer,
    batch: Batch,
    pub(crate) dropped: Dropped,
}

impl Extractor {
    pub(crate) fn new(question: Arc<Question>, rows: &RowSpec, context: Context) -> Result<Self> {
        if question.label == Label::Outcome && (rows.teacher.is_some() || rows.side == Sides::Winner) {
            let cause = "the `outcome` label cannot be learned from a teacher, or from the winner's side alone";
            return Err(Error::new(cause).key("label"));
        }
        let teacher = rows.teacher.as_ref().map(|teacher| teacher.build(context)).transpose().key("teacher")?;
        Ok(Self { question, sides: rows.side, teacher, distinct: rows.distinct, firsts: Arc::new([]) })
    }

    /// This extractor, ready for exactly these games.
    pub(crate) fn over(&self, games: &[Record]) -> Result<Self> {
        let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
        let firsts = |game: &Record| {
            let line = Line::replay(self.question.rules, &game.moves)?;
            let positions = line.history().positions.iter().enumerate();
            let fresh = positions.filter(|(_, at)| self.takes(at.side, game) && seen.insert((at.own, at.opp, at.side)));
            Ok(fresh.fold(0, |turns, (turn, _)| turns | 1 << turn))
        };
        let games = if self.distinct { games } else { &[] };
        Ok(Self { firsts: games.iter().map(firsts).collect::<Result<_>>()?, ..self.clone() })
    }

    pub(super) fn without_teacher(&self) -> Self {
        Self { teacher: None, ..self.clone() }
    }

    fn takes(&self, side: Side, game: &Record) -> bool {
        match self.sides {
            Sides::Both => true,
            Sides::Black => side == Side::Black,
            Sides::White => side == Side::White,
            Sides::Winner => game.result.map(i8::signum) == Some(side.sign()),
        }
    }

    pub(crate) fn walker(&self) -> Walker<'_> {
        Walker {
            extractor: self,
            replayer: Replayer::new(self.question.rules),
            batch: Batch::default(),
            dropped: Dropped::default(),
        }
    }

    /// The rows of `games`, the first of which has the number `first`.
    pub(super) fn frame(&self, first: usize, games: &[Record]) -> Result<(Frame, Dropped)> {
        const CHUNK: usize = 256;
        let chunks = games.par_chunks(CHUNK).enumerate().map(|(n, games)| self.chunk(first + n * CHUNK, games));
        let (mut frame, mut dropped) = self.chunk(first, &[])?;
        for (more, more_dropped) in chunks.collect::<Result<Vec<_>>>()? {
            frame.append(more);
            dropped.absorb(&more_dropped);
        }
        Ok((frame, dropped))
    }

    fn chunk(&self, first: usize, games: &[Record]) -> Result<(Frame, Dropped)> {
        let (question, mut walker) = (&*self.question, self.walker());
        let (mut numbers, mut turns, mut squares, mut legal, mut labels) = (vec![], vec![], vec![], vec![], vec![]);
        let stored = question.columns.iter().enumerate().filter(|(_, (name, _))| name != "turn");
        let mut columns: Vec<(usize, Column)> = stored.map(|(at, (_, storage))| (at, Column::new(*storage))).collect();
        walker.walk((first..).zip(games), 0..usize::MAX, |Asked { game, answer, .. }, batch| {
            for row in 0..batch.rows {
                let (values, _) = batch.row(row);
                columns.iter_mut().for_each(|(at, column)| column.push(values[*at]));
                numbers.push(game as u32);
                turns.push(answer.turn as i8);
                labels.push(if question.label == Label::Move {
                    i8::from(row == answer.truth)
                } else {
                    answer.truth as i8
                });
            }
            match answer.legal {
                Some(moves) if question.label == Label::Move => squares.extend(moves.iter().map(|mv| mv.0 as i8)),
                Some(moves) => legal.push(moves.0),
                None => {}
            }
            Ok(())
        })?;
        let mut frame = Frame(vec![("game".into(), Column::UInt32(numbers)), ("turn".into(), Column::Int8(turns))]);
        frame.0.extend(columns.into_iter().map(|(at, column)| (question.columns[at].0.clone(), column)));
        match question.label {
            Label::Move => frame.0.push(("square".into(), Column::Int8(squares))),
            Label::Square => frame.0.push(("legal".into(), Column::UInt64(legal))),
            Label::Rank | Label::Outcome => {}
        }
        frame.0.push((question.label.name().into(), Column::Int8(labels)));
        Ok((frame, walker.dropped))
    }
}

impl Walker<'_> {
    /// Passes each decision within `turns` of the numbered `games` to `take`, with its rows.
    pub(crate) fn walk<'a>(
        &mut self,
        games: impl IntoIterator<Item = (usize, &'a Record)>,
        turns: Range<usize>,
        mut take: impl FnMut(Asked, &Batch) -> Result<()>,
    ) -> Result<()> {
        let Self { extractor, replayer, batch, dropped } = self;
        let Extractor { question, teacher, firsts, .. } = *extractor;
        let games = games
            .into_iter()
            .map(|(game, record)| ((game, record), &record.moves[..turns.end.min(record.moves.len())]));
        replayer.each(games, |(game, record), replayed| {
            let (whole, fresh, mut nth) = (replayed.history, firsts.get(game), 0);
            let taken = [Side::Black, Side::White].map(|side| extractor.takes(side, record));
            for turn in (turns.start..whole.turn()).filter(|&turn| taken[whole.positions[turn].side as usize]) {
                let (history, mut played) = (whole.at(turn), (whole.moves[turn], whole.positions[turn + 1]));
                if fresh.is_some_and(|fresh| fresh >> turn & 1 == 0) {
                    dropped.add(Skip::Repeated, 1);
                    continue;
                }
                if let Some(teacher) = teacher {
                    let options = question.options(history.position(), history.position().legal);
                    let mv = teacher.choose(history, options)?.best.first().unwrap_or(played.0);
                    played = (mv, question.rules.play(history.position(), mv));
                }
                match question.ask(history, replayed.ranking(turn), played, record.result, batch)? {
                    Ok(answer) => {
                        take(Asked { game, nth, history, answer }, batch)?;
                        nth += 1;
                    }
                    Err(why) => dropped.add(why, 1),
                }
            }
            Ok(())
        })
    }
}
