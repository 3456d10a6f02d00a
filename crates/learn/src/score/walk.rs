//! Runs a model over data, and tallies its answers.

use fliplab_core::error::{Result, bail};
use fliplab_core::feature::{Answer, Dropped, Label};
use fliplab_core::game::othello::FlipRanking;
use fliplab_core::game::{Line, Move};
use fliplab_core::progress::Progress;
use rayon::prelude::*;

use super::cases::{CaseScorer, CaseScores};
use super::known::UnseenDecisions;
use super::scorer::Scorer;
use super::tally::Tally;
use crate::dataset::{Data, Example, Role, Split, WHOLE_GAME};
use crate::model::{FittedModel, Policy, PredictionCache, Recommendation};

/// The games in one parallel task. Tasks are merged in order, so that no sum depends on threads.
const GAMES_PER_TASK: usize = 128;

/// The games that are prefetched at a time for a foreign model that compares moves.
const PREFETCH_GAMES: usize = 16;

/// The number of tasks whose tallies are in memory at once.
const TASKS_AT_ONCE: usize = 256;

#[derive(Default)]
pub struct Tallies {
    pub train: Tally,
    pub test: Tally,
    /// The decisions that gave no row.
    pub dropped: Dropped,
}

/// How much of a split is scored.
#[derive(Clone, Copy, PartialEq)]
pub enum ScoredRows<'a> {
    TestRows,
    /// Those test rows whose position no training game has.
    Unseen(&'a UnseenDecisions),
    AllRows(PerDecision),
}

/// What a tally keeps for each test decision, besides its sums.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PerDecision {
    pub predictions: bool,
    pub credits: bool,
}

pub fn tally(
    fitted: &FittedModel,
    data: &Data,
    split: &Split,
    scope: ScoredRows,
    progress: &Progress,
) -> Result<Tallies> {
    let kept = if let ScoredRows::AllRows(kept) = scope { kept } else { PerDecision::default() };
    let scorer = Scorer::new(fitted, data, kept);
    let games = match scope {
        ScoredRows::TestRows => Vec::from_iter(split.games(Role::Test)),
        ScoredRows::Unseen(unseen) => {
            unseen.games().filter(|&game| split.role(game, 0) == Role::Test).collect()
        }
        _ => Vec::from_iter(0..data.len()),
    };
    let role_of = |&Example { game, nth, turn, .. }: &Example| match (split.role(game, nth), scope)
    {
        (Role::Test, ScoredRows::Unseen(unseen)) if !unseen.contains(game, turn) => None,
        (Role::Unused, _) | (Role::Train, ScoredRows::TestRows | ScoredRows::Unseen(_)) => None,
        (role, _) => Some(role),
    };
    let is_wanted = |example: &Example| role_of(example).is_some();

    let task = |games: &[usize], by_case: Option<&CaseScores>| {
        let (scores, cache) = (Vec::new(), PredictionCache::default());
        let mut runner = ModelRunner { fitted, data, by_case, scores, cache, replayed: None };
        let prefetches = fitted.wants_batches() && by_case.is_none();

        let mut tallies = Tallies::default();
        for games in games.chunks(if prefetches { PREFETCH_GAMES } else { GAMES_PER_TASK }) {
            if prefetches {
                runner.prefetch(games, is_wanted)?;
            }
            let dropped = data.walk(games.iter().copied(), WHOLE_GAME, |example| {
                if let Some(role) = role_of(example) {
                    let Tallies { train, test, .. } = &mut tallies;
                    let tally = if role == Role::Test { test } else { train };
                    scorer.add(tally, role, example.into(), runner.scores(example)?);
                }
                progress.check()
            })?;
            tallies.dropped.merge(&dropped);
        }
        Ok(tallies)
    };

    let mut total = Tallies { dropped: data.dropped(), ..Tallies::default() };
    let case_scorer = CaseScorer::new(fitted, data);
    let at_once = case_scorer.as_ref().map_or(games.len(), CaseScorer::games_at_once);

    for games in games.chunks(at_once.max(1).next_multiple_of(GAMES_PER_TASK)) {
        let by_case = case_scorer.as_ref().map(|cases| cases.score(games, is_wanted, progress));
        let by_case = by_case.transpose()?;
        for batch in games.chunks(GAMES_PER_TASK * TASKS_AT_ONCE) {
            let tasks = batch.par_chunks(GAMES_PER_TASK).map(|games| task(games, by_case.as_ref()));
            for more in tasks.collect::<Result<Vec<_>>>()? {
                total.train.merge(more.train);
                total.test.merge(more.test);
                total.dropped.merge(&more.dropped);
            }
        }
    }
    Ok(total)
}

/// Gets a model's scores for one decision after another.
struct ModelRunner<'a> {
    fitted: &'a FittedModel,
    data: &'a Data,
    /// The scores of the data's cases, if they could be computed in advance.
    by_case: Option<&'a CaseScores>,
    scores: Vec<f64>,
    cache: PredictionCache,
    /// The game that was last replayed for a policy.
    replayed: Option<(usize, Line)>,
}

impl ModelRunner<'_> {
    /// Scores all `wanted` decisions of `games` in one batch, and caches the results.
    fn prefetch(&mut self, games: &[usize], wanted: impl Fn(&Example) -> bool) -> Result<()> {
        self.fitted.prefetch(&mut self.cache, |request| {
            let visit = |example: &Example| {
                if wanted(example) {
                    request(example.rows().collect());
                }
                Ok(())
            };
            self.data.walk(games.iter().copied(), WHOLE_GAME, visit).map(drop)
        })
    }

    /// The scores of a decision's rows, one row after another.
    #[inline]
    fn scores(&mut self, example: &Example) -> Result<&[f64]> {
        match (self.fitted.policy(), self.by_case, example.cases()) {
            (Some(policy), ..) => self.vote(policy, example)?,
            (_, None, _) => self.fitted.score(&mut self.cache, example.rows(), &mut self.scores)?,
            (_, Some(known), &[case]) => return Ok(known.of(case)),
            (_, Some(known), cases) => {
                self.scores.clear();
                self.scores.extend(cases.iter().flat_map(|&case| known.of(case)));
            }
        }
        Ok(&self.scores)
    }

    /// A policy's recommendation as scores. The fallback is skipped: accuracy measures learning.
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
        let candidates = || FlipRanking::of(position).top(task.rows.candidates);
        let options = if is_rank { candidates() } else { position.legal };
        let (Recommendation::Play(chosen) | Recommendation::Undecided(chosen)) =
            policy.recommend(history, options)?;
        let score = |mv| f64::from(chosen.contains(mv));

        self.scores.clear();
        match example.answer {
            Answer::Choice { among, .. } => {
                self.scores.extend(among.iter().flat_map(|mv| [0.0, score(mv)]))
            }
            _ if is_rank => {
                self.scores.extend(FlipRanking::among(position, options).iter().map(score))
            }
            _ => self.scores.extend((0..task.target.outputs() as u8).map(Move::new).map(score)),
        }
        Ok(())
    }
}
