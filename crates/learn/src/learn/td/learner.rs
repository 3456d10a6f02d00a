//! The weights during training. A batch of games is played with frozen weights, and then each phase
//! learns its TD targets in the games' order, so threads cannot change the result.

use std::ops::Range;
use std::sync::Arc;

use fliplab_core::error::Result;
use fliplab_core::game::{Grid, Term, TermIndexer};
use fliplab_core::player::{Engine, EvalTables, PatternWeights};
use fliplab_core::progress::Progress;
use fliplab_core::rng::Rng;
use rayon::prelude::*;

use super::episode::{self, TdTarget};
use super::params::Td;

pub(super) const TURNS: usize = 60;

/// The first share of the games is played at depth 1, which saves time while the weights are poor.
const SHALLOW_SHARE: f64 = 0.1;
/// Errors are clipped to this many discs.
const ERROR_CLIP: f32 = 12.0;
/// A weight's first step is `1 + BOOST` times the usual size, so that rare indicators catch up.
const BOOST: f32 = 6.0;
/// The number of updates after which the boost has halved.
const BOOST_STEPS: f32 = 200.0;

pub(super) struct TdLearner {
    pub(super) weights: PatternWeights,
    /// How often each weight has been updated, saturating.
    pub(super) steps: Vec<Vec<u16>>,
    indexer: TermIndexer,
}

impl TdLearner {
    pub(super) fn new(terms: Vec<Term>, phases: usize) -> Self {
        let size = 1 + terms.iter().map(Term::size).sum::<usize>();
        Self {
            indexer: TermIndexer::new(Grid::OTHELLO, &terms),
            weights: PatternWeights { terms, turns: TURNS, phases: vec![vec![0.0; size]; phases] },
            steps: vec![vec![0; size]; phases],
        }
    }

    /// Plays `games` and learns from them. Returns the mean absolute error before each update.
    pub(super) fn learn(
        &mut self,
        params: &Td,
        seed: u64,
        games: Range<usize>,
        progress: &Progress,
    ) -> Result<f64> {
        let done = games.start as f64 / params.games as f64;
        let engine = Engine {
            tables: Arc::new(EvalTables::new(&self.weights)),
            depth: if done < SHALLOW_SHARE { 1 } else { params.depth },
            exact: params.exact,
            cancel: progress.cancel.clone(),
        };
        let play = |game: usize| episode::play(params, &engine, &mut Rng::new(seed, game as u64));
        let targets: Vec<Vec<TdTarget>> = games.into_par_iter().map(play).collect::<Result<_>>()?;

        let rate = (params.rate * (1.0 - done)) as f32;
        let first_turn = |phase: usize| (phase * TURNS).div_ceil(params.phases);
        let train = |(phase, (weights, steps)): (usize, (&mut Vec<f32>, &mut Vec<u16>))| {
            let first = first_turn(phase).saturating_sub(params.overlap);
            let turns = first..first_turn(phase + 1) + params.overlap;
            let in_phase = |target: &&TdTarget| turns.contains(&target.board.turn());
            descend(weights, steps, &self.indexer, targets.iter().flatten().filter(in_phase), rate)
        };
        let phases = self.weights.phases.par_iter_mut().zip(&mut self.steps).enumerate();
        let (errors, counts): (Vec<f64>, Vec<usize>) = phases.with_max_len(1).map(train).unzip();

        Ok(errors.iter().sum::<f64>() / counts.iter().sum::<usize>().max(1) as f64)
    }
}

/// Takes a gradient step on each target. Returns the sum of the absolute errors, and their number.
fn descend<'a>(
    weights: &mut [f32],
    steps: &mut [u16],
    indexer: &TermIndexer,
    targets: impl Iterator<Item = &'a TdTarget>,
    rate: f32,
) -> (f64, usize) {
    let (intercept, weights) = weights.split_at_mut(1);
    let (mut active, mut errors, mut count) = (Vec::new(), 0.0, 0);

    for TdTarget { board, target } in targets {
        active.clear();
        indexer.find(board.own, board.opp, &mut active);
        let sum: f32 = active.iter().map(|&indicator| weights[indicator as usize]).sum();
        let error = target - (intercept[0] + sum);
        (errors, count) = (errors + f64::from(error.abs()), count + 1);

        let step = rate * error.clamp(-ERROR_CLIP, ERROR_CLIP) / active.len() as f32;
        intercept[0] += step;
        for &indicator in &active {
            let steps = &mut steps[indicator as usize];
            let boost = BOOST * BOOST_STEPS / (BOOST_STEPS + f32::from(*steps));
            weights[indicator as usize] += step * (1.0 + boost);
            *steps = steps.saturating_add(1);
        }
    }
    (errors, count)
}
