//! Runs a model over data, and tallies its answers.

use rayon::prelude::*;

use super::scorer::Scorer;
use super::tally::Tally;
use crate::dataset::{Data, Example, Role, Split, WHOLE_GAME};
use crate::error::{Result, bail};
use crate::feature::{Answer, Dropped, Label};
use crate::game::othello::Ranking;
use crate::game::{Line, Move};
use crate::model::{Advice, Fitted, Policy};
use crate::progress::Progress;

/// Games are tallied in runs of this many and merged in order, so that no sum depends on threads.
const RUN: usize = 128;

/// The runs that are held at once.
const WAVE: usize = 256;

#[derive(Default)]
pub(crate) struct Tallies {
    pub(crate) train: Tally,
    pub(crate) test: Tally,
    /// The decisions that gave no row.
    pub(crate) dropped: Dropped,
}

pub(crate) fn tally(
    fitted: &Fitted,
    data: &Data,
    split: &Split,
    lists_predictions: bool,
    progress: &Progress,
) -> Result<Tallies> {
    let scorer = Scorer::new(fitted, data, lists_predictions);
    let of_cases = if fitted.reads_values_only() {
        fitted.score_values(data.cases(), progress)?
    } else {
        Vec::new()
    };

    let run = |&start: &usize| {
        progress.check()?;
        let mut answers =
            Answers { fitted, data, of_cases: &of_cases, scores: Vec::new(), replayed: None };
        let (mut train, mut test) = (Tally::default(), Tally::default());

        let dropped = data.walk(start..data.len().min(start + RUN), WHOLE_GAME, |example| {
            let role = split.role(example.game, example.nth);
            let tally = match role {
                Role::Train => &mut train,
                Role::Test => &mut test,
                Role::Neither => return Ok(()),
            };
            scorer.add(tally, role, example.into(), answers.scores(example)?);
            Ok(())
        })?;
        Ok(Tallies { train, test, dropped })
    };

    let mut total = Tallies { dropped: data.dropped(), ..Tallies::default() };
    let starts: Vec<usize> = (0..data.len()).step_by(RUN).collect();
    for wave in starts.chunks(WAVE) {
        for more in wave.par_iter().map(run).collect::<Result<Vec<_>>>()? {
            total.train.merge(more.train);
            total.test.merge(more.test);
            total.dropped.absorb(&more.dropped);
        }
    }
    Ok(total)
}

/// Gets a model's scores for one decision after another.
struct Answers<'a> {
    fitted: &'a Fitted,
    data: &'a Data,
    /// The scores of the data's distinct rows, where they could be found beforehand.
    of_cases: &'a [f64],
    scores: Vec<f64>,
    /// The game that a policy was last asked about.
    replayed: Option<(usize, Line)>,
}

impl Answers<'_> {
    /// Those of each row, one row after another.
    #[inline]
    fn scores(&mut self, example: &Example) -> Result<&[f64]> {
        let outputs = self.fitted.task.target.outputs();
        let of_case = |&case: &u32| &self.of_cases[case as usize * outputs..][..outputs];

        match (self.fitted.policy(), example.cases()) {
            (Some(policy), _) => self.vote(policy, example)?,
            _ if self.of_cases.is_empty() => self.fitted.score(example.rows(), &mut self.scores),
            (_, [case]) => return Ok(of_case(case)),
            (_, cases) => {
                self.scores.clear();
                self.scores.extend(cases.iter().flat_map(of_case));
            }
        }
        Ok(&self.scores)
    }

    /// A policy's advice as scores. Its fallback is not asked: accuracy measures what was learned.
    fn vote(&mut self, policy: &dyn Policy, example: &Example) -> Result<()> {
        let task = &self.fitted.task;
        let line = match (&mut self.replayed, self.data.records().get(example.game)) {
            (Some((game, line)), _) if *game == example.game => line,
            (replayed, Some(record)) => {
                &mut replayed.insert((example.game, Line::replay(task.game, &record.moves)?)).1
            }
            (_, None) => bail!("this model needs games, and a table has none"),
        };
        let history = line.history().at(example.turn);
        let position = history.position();

        let is_rank = task.label() == Some(Label::Rank);
        let options =
            if is_rank { Ranking::of(position).top(task.rows.candidates) } else { position.legal };
        let (Advice::Play(chosen) | Advice::Open(chosen)) = policy.advise(history, options)?;
        let score = |mv| f64::from(chosen.contains(mv));

        self.scores.clear();
        match example.answer {
            Answer::Choice { among, .. } => {
                self.scores.extend(among.iter().flat_map(|mv| [0.0, score(mv)]))
            }
            _ if is_rank => self.scores.extend(Ranking::among(position, options).iter().map(score)),
            _ => self.scores.extend((0..task.target.outputs() as u8).map(Move).map(score)),
        }
        Ok(())
    }
}
