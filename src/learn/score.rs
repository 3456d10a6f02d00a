//! Runs a model over data: over its rows where it has them, else over its games as they replay.

use std::ops::Range;

use rayon::prelude::*;

use super::marker::Marker;
use super::{Advice, Fitted, Model, Policy, Row, Scorer, Tally, Task};
use crate::dataset::{Asked, Data, Dropped, Extractor, Interner, Role, Rows, Split};
use crate::error::{Result, bail};
use crate::feature::{Answer, Label, Question};
use crate::game::History;
use crate::game::othello::Ranking;

/// Games are tallied in runs of this many and merged in order, so that sums do not depend on threads.
const RUN: usize = 128;

/// Takes a decision's game, its place among that game's decisions, its answer and its scores.
type Mark<'a> = &'a mut dyn FnMut(usize, usize, &Answer, &[f64]);

impl Fitted {
    /// The tallies of the training rows and of the test rows.
    pub(crate) fn tally(&self, data: &Data, split: &Split, lists_predictions: bool) -> Result<[Tally; 2]> {
        let mut marker = Marker { lists_predictions, ..Marker::new(&self.task, self.output(), &data.numbers) };
        marker.shares_ties |= matches!(self.model, Model::Policy(_));
        let stored = match (&self.model, &data.rows) {
            (Model::Scorer(scorer), Some(rows)) if !scorer.streams() => {
                let cases = rows.values.rows().into_iter().map(|row| row.to_slice().unwrap_or_default());
                Some((rows, self.score_distinct(&**scorer, cases)))
            }
            _ => None,
        };
        let run = |start: usize| {
            let games = start..data.groups.len().min(start + RUN);
            let mut tallies = [Tally::default(), Tally::default()];
            let mark: Mark = &mut |game, nth, answer, scores| match split.role(game, nth) {
                Role::Neither => {}
                role => marker.mark(&mut tallies[role as usize], role, (game, data.groups[game]), answer, scores),
            };
            match (&stored, &data.extractor) {
                (Some((rows, scores)), _) => look_up(rows, scores, self.task.outputs(), games, mark),
                (None, Some(extractor)) => tallies[0].dropped = self.replay(data, extractor, games, mark)?,
                (None, None) => bail!("this model needs games, and a table has none"),
            }
            Ok(tallies)
        };
        let starts: Vec<usize> = (0..data.groups.len()).step_by(RUN).collect();
        let mut totals = [Tally::default(), Tally::default()];
        for wave in starts.chunks(256) {
            for tallies in wave.par_iter().map(|&start| run(start)).collect::<Result<Vec<_>>>()? {
                totals.iter_mut().zip(tallies).for_each(|(total, tally)| total.merge(tally));
            }
        }
        Ok(totals)
    }

    /// The scores of each of `rows`, one after another. Equal rows are scored once.
    pub(super) fn score_distinct<'a>(&self, scorer: &dyn Scorer, rows: impl Iterator<Item = &'a [f64]>) -> Vec<f64> {
        let (mut interner, mut distinct) = (Interner::default(), Vec::new());
        let mut number = |row: &'a [f64]| {
            let number = interner.number(row.iter().copied()) as usize;
            if number == distinct.len() {
                distinct.push(row);
            }
            number
        };
        let numbers: Vec<usize> = rows.map(&mut number).collect();
        let outputs = self.task.outputs();
        let mut scores = vec![0.0; distinct.len() * outputs];
        let score = |(scores, values)| self.score_row(scorer, Row { values, cells: &[], turn: 0 }, scores);
        scores.par_chunks_mut(outputs).zip(distinct).with_min_len(64).for_each(score);
        numbers.into_iter().flat_map(|number| &scores[number * outputs..][..outputs]).copied().collect()
    }

    fn replay(&self, data: &Data, extractor: &Extractor, games: Range<usize>, mark: Mark) -> Result<Dropped> {
        let (mut walker, mut scores) = (extractor.walker(), Vec::new());
        let numbered = games.clone().zip(&data.games[games]);
        walker.walk(numbered, 0..usize::MAX, |Asked { game, nth, history, answer }, batch| {
            match &self.model {
                Model::Scorer(scorer) => self.score_batch(&**scorer, batch, history.turn(), &mut scores),
                Model::Policy(policy) => vote(&**policy, &self.task, &extractor.question, history, &mut scores)?,
            }
            mark(game, nth, &answer, &scores);
            Ok(())
        })?;
        Ok(walker.dropped)
    }
}

fn look_up(rows: &Rows, of_cases: &[f64], outputs: usize, games: Range<usize>, mark: Mark) {
    let of_case = |case: u32| &of_cases[case as usize * outputs..][..outputs];
    for game in games {
        for (nth, (answer, cases)) in rows.decisions(game).enumerate() {
            match *cases {
                [case] => mark(game, nth, &answer, of_case(case)),
                _ => {
                    mark(game, nth, &answer, &cases.iter().flat_map(|&case| of_case(case)).copied().collect::<Vec<_>>())
                }
            }
        }
    }
}

/// A policy's advice as scores. Its fallback is not asked: accuracy measures what was learned.
fn vote(policy: &dyn Policy, task: &Task, question: &Question, history: History, scores: &mut Vec<f64>) -> Result<()> {
    let position = history.position();
    let options = question.options(position, position.legal);
    let (Advice::Play(chosen) | Advice::Open(chosen)) = policy.advise(history, options)?;
    let score = |mv| f64::from(chosen.contains(mv));
    scores.clear();
    match question.label {
        Label::Rank => scores.extend(Ranking::among(position, options).iter().map(score)),
        Label::Square => scores.extend((0..task.outputs()).map(|slot| f64::from((chosen.0 >> slot & 1) as u8))),
        Label::Move | Label::Outcome => scores.extend(options.iter().flat_map(|mv| [0.0, score(mv)])),
    }
    Ok(())
}
