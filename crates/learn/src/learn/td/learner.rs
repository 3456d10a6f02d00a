//! The weights while they learn. A batch of games is played with frozen weights, and then each
//! phase learns its lessons in the games' order. So the threads cannot change the result.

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

/// This share of the games is played at depth 1, which is quicker while it knows nothing.
const SHALLOW_SHARE: f64 = 0.1;
/// A larger error, in discs, counts as this.
const ERROR_CLIP: f32 = 12.0;
/// A weight's first step is larger by so many usual ones, so that rare cells catch up.
const BOOST: f32 = 6.0;
/// That has halved after so many steps.
const BOOST_STEPS: f32 = 200.0;

pub(super) struct TdLearner {
    pub(super) weights: PatternWeights,
    /// How often each weight has been moved, as far as that matters.
    pub(super) steps: Vec<Vec<u16>>,
    indexer: TermIndexer,
}

impl TdLearner {
    /// One that knows nothing.
    pub(super) fn new(terms: Vec<Term>, phases: usize) -> Self {
        let size = 1 + terms.iter().map(Term::size).sum::<usize>();
        Self {
            indexer: TermIndexer::new(Grid::OTHELLO, &terms),
            weights: PatternWeights { terms, turns: TURNS, phases: vec![vec![0.0; size]; phases] },
            steps: vec![vec![0; size]; phases],
        }
    }

    /// Plays the games with these numbers and learns from them. It returns its mean error on their
    /// lessons, each taken before it was learned.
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
        let study = |(phase, (weights, steps)): (usize, (&mut Vec<f32>, &mut Vec<u16>))| {
            let first = first_turn(phase).saturating_sub(params.overlap);
            let turns = first..first_turn(phase + 1) + params.overlap;
            let own = targets.iter().flatten().filter(|own| turns.contains(&own.board.turn()));
            descend(weights, steps, &self.indexer, own, rate)
        };
        let phases = self.weights.phases.par_iter_mut().zip(&mut self.steps).enumerate();
        let (errors, counts): (Vec<f64>, Vec<usize>) = phases.with_max_len(1).map(study).unzip();

        Ok(errors.iter().sum::<f64>() / counts.iter().sum::<usize>().max(1) as f64)
    }
}

/// Takes a step on each lesson. It returns the sum of the errors, and their number.
fn descend<'a>(
    weights: &mut [f32],
    steps: &mut [u16],
    indicators: &TermIndexer,
    targets: impl Iterator<Item = &'a TdTarget>,
    rate: f32,
) -> (f64, usize) {
    let (intercept, weights) = weights.split_at_mut(1);
    let (mut active, mut errors, mut count) = (Vec::new(), 0.0, 0);

    for TdTarget { board, target } in targets {
        active.clear();
        indicators.find(board.own, board.opp, &mut active);
        let value =
            intercept[0] + active.iter().map(|&indicator| weights[indicator as usize]).sum::<f32>();
        let error = target - value;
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
