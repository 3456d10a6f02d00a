//! The best score that any model could reach on games of self-play.
//!
//! From a sample of decisions, the games' own players make many playouts, which give each answer's
//! probability. Choosing and scoring the best answer on the same playouts is optimistic, while
//! choosing it on one half and scoring it on the other is pessimistic. The truth lies between.

use std::collections::BTreeMap;

use fliplab_core::arena::{Keep, SelfPlay};
use fliplab_core::error::Result;
use fliplab_core::feature::{Encoder, Label};
use fliplab_core::game::{History, Line, Move, Side};
use fliplab_core::progress::Progress;
use fliplab_core::rng;
use fliplab_core::stats::{Cluster, Estimate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tally::Metric;
use crate::dataset::{Data, Sides, WHOLE_GAME};

/// The sample is drawn from at most this many games for each of its decisions.
const GAMES_PER_DECISION: usize = 4;

/// The best test score that a model could have. For an error, that is the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ceiling {
    /// The ends of a bracket, which allows for the playouts' bias and for the sampling error.
    pub low: f64,
    pub high: f64,
    /// The decisions that were played on.
    pub decisions: usize,
    /// The playouts of each of their likeliest moves.
    pub playouts: usize,
}

impl Ceiling {
    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    /// The end of the bracket that is the better score.
    pub fn best(self, metric: Metric) -> f64 {
        if metric == Metric::Mae { self.low } else { self.high }
    }

    pub fn worst(self, metric: Metric) -> f64 {
        if metric == Metric::Mae { self.high } else { self.low }
    }
}

/// A low and a high estimate of the best expected score of decisions, by game and turn. They do not
/// depend on the features, so experiments can share them.
#[derive(Default, Serialize, Deserialize)]
pub struct DecisionBounds(BTreeMap<usize, BTreeMap<usize, [f64; 2]>>);

/// Measures the ceiling of rows from games of this `self_play`.
pub struct CeilingSampler<'a> {
    pub self_play: &'a SelfPlay,
    pub encoder: &'a Encoder,
    pub sides: Sides,
    pub decisions: usize,
    pub playouts: usize,
    pub progress: &'a Progress,
}

impl CeilingSampler<'_> {
    /// Adds to `known` what it lacks. `None` if fewer than two games have a row.
    pub fn measure(&self, data: &Data, known: &mut DecisionBounds) -> Result<Option<Ceiling>> {
        let sample = self.sample(data)?;
        let is_new = |(game, turn): &&(usize, usize)| {
            known.0.get(game).is_none_or(|turns| !turns.contains_key(turn))
        };
        let play_on = |&(game, turn): &(usize, usize)| {
            let line = Line::replay(self.encoder.rules, &data.records()[game].moves)?;
            Ok((game, turn, self.bounds(line.history(), turn, self.seed("playouts", game, turn))?))
        };
        let added: Vec<_> = sample.par_iter().filter(is_new).map(play_on).collect::<Result<_>>()?;
        for (game, turn, bounds) in added {
            known.0.entry(game).or_default().insert(turn, bounds);
        }

        let metric = if self.encoder.label.is_number() { Metric::Mae } else { Metric::Accuracy };
        let interval = |end: usize| {
            let cluster = |same: &[(usize, usize)]| Cluster {
                unit: same[0].0 as u64,
                credit: same.iter().map(|(game, turn)| known.0[game][turn][end]).sum(),
                size: same.len() as u32,
            };
            let clusters = Vec::from_iter(sample.chunk_by(|a, b| a.0 == b.0).map(cluster));
            Estimate::of(&clusters, metric.quantity()).interval()
        };
        let (decisions, playouts) = (sample.len(), self.playouts);
        let ceiling = |((low, _), (_, high))| Ceiling { low, high, decisions, playouts };
        Ok(interval(0).zip(interval(1)).map(ceiling))
    }

    fn seed(&self, purpose: &str, game: usize, turn: usize) -> u64 {
        rng::mix(rng::derive(self.self_play.seed, purpose) ^ (game << 8 | turn) as u64)
    }

    /// The sampled games and turns, in order. Each decision has its own random key, so experiments
    /// that differ in a few decisions get nearly the same sample.
    fn sample(&self, data: &Data) -> Result<Vec<(usize, usize)>> {
        let step = data.len().div_ceil(GAMES_PER_DECISION * self.decisions).max(1);
        let mut sample = Vec::new();
        data.walk((0..data.len()).step_by(step), WHOLE_GAME, |example| {
            sample.push((example.game, example.turn));
            self.progress.check()
        })?;

        sample.sort_by_cached_key(|&(game, turn)| self.seed("ceiling", game, turn));
        sample.truncate(self.decisions);
        sample.sort_unstable();
        Ok(sample)
    }

    /// A low and a high estimate of the best expected score at one `turn` of a `game`.
    fn bounds(&self, game: History, turn: usize, seed: u64) -> Result<[f64; 2]> {
        let (history, label) = (game.at(turn), self.encoder.label);
        let branches = self.branches(history, game.moves[turn])?;
        let half = |name| self.answers(history, &branches, rng::derive(seed, name));
        let (first, second) = (half("first")?, half("second")?);

        let all = first.plus(&second);
        let optimistic = all.best_score(&all, label);
        let crossed = [second.best_score(&first, label), first.best_score(&second, label)];
        // Where no playout would be kept, nothing is known.
        let (worst, best) = if label.is_number() { (MAX_ERROR, 0.0) } else { (0.0, 1.0) };
        let optimistic = optimistic.unwrap_or(best);
        let pessimistic = crossed.iter().map(|score| score.unwrap_or(worst) / 2.0).sum();
        Ok(if label.is_number() { [optimistic, pessimistic] } else { [pessimistic, optimistic] })
    }

    /// The ways in which the game can go on from `history`, as far as a model can know. A model of
    /// the result sees the move that was `played`.
    fn branches(&self, history: History, played: Move) -> Result<Vec<Branch>> {
        let (self_play, position) = (self.self_play, history.position());
        let moves = match self.encoder.label.is_move() {
            true => self.encoder.options(position, position.legal),
            false => played.into(),
        };

        let mut branches = Vec::new();
        for black in 0..=usize::from(self_play.alternate) {
            // If the players change colours, their moves so far tell who has which.
            let seating =
                if self_play.alternate { self_play.likelihood(history, black)? } else { 1.0 };
            let choice = self_play.choice(history, black)?;
            let branch = |mv| Branch { black, mv, weight: seating * choice.probability(mv) };
            branches.extend(moves.iter().map(branch).filter(|branch| branch.weight > 0.0));
        }
        Ok(branches)
    }

    /// How likely each answer is among the games that would give a row, by half of the playouts.
    fn answers(&self, history: History, branches: &[Branch], seed: u64) -> Result<Answers> {
        let (filter, label) = (self.self_play.filter, self.encoder.label);
        let keeps_all =
            filter.keep == Keep::All && filter.length.is_none() && self.sides != Sides::Winner;
        let has_one_move = branches.iter().all(|branch| branch.mv == branches[0].mv);
        let heaviest = branches.iter().map(|branch| branch.weight).fold(0.0, f64::max);

        let (mut answers, mut line) = (Answers::default(), Line::from(history));
        for (nth, &Branch { black, mv, weight }) in (0..).zip(branches) {
            if label.is_move() && (keeps_all || has_one_move) {
                answers.add(mv.index() as i8, weight);
                continue;
            }

            let count = (self.playouts as f64 / 2.0 * weight / heaviest).ceil() as usize;
            let results = line.with_move(mv, |line| {
                self.self_play.playouts(line.history(), black, count, seed ^ nth, self.progress)
            })?;
            let side = history.position().side;
            for answer in results.into_iter().filter_map(|result| self.answer(side, mv, result)) {
                answers.add(answer, weight / count as f64);
            }
        }
        Ok(answers)
    }

    /// The right answer where `side` plays `mv` and the game has this `result`, if it gives a row.
    fn answer(&self, side: Side, mv: Move, result: i8) -> Option<i8> {
        let margin = result * side.sign();
        match self.encoder.label {
            _ if self.sides == Sides::Winner && margin <= 0 => None,
            Label::Outcome => (margin != 0).then_some(margin.signum()),
            Label::Margin | Label::Value => Some(margin),
            Label::Rank | Label::Move | Label::Square => Some(mv.index() as i8),
        }
    }
}

/// A move by one seating of the players, with a weight in proportion to its probability.
struct Branch {
    black: usize,
    mv: Move,
    weight: f64,
}

/// The largest margin, which is the most that the best answer can be off by on average.
const MAX_ERROR: f64 = 64.0;

/// Weights in proportion to the probability of each answer: a move, a sign or a margin.
#[derive(Clone, Default)]
struct Answers(BTreeMap<i8, f64>);

impl Answers {
    fn add(&mut self, answer: i8, weight: f64) {
        *self.0.entry(answer).or_default() += weight;
    }

    fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        other.0.iter().for_each(|(&answer, &weight)| sum.add(answer, weight));
        sum
    }

    /// The median of a number, or else the likeliest answer.
    fn best(&self, label: Label) -> Option<i8> {
        let (half, mut below) = (self.0.values().sum::<f64>() / 2.0, 0.0);
        let mut all = self.0.iter();
        let best = match label.is_number() {
            true => all.find(|&(_, weight)| {
                below += weight;
                below >= half
            }),
            false => all.max_by(|a, b| a.1.total_cmp(b.1)),
        };
        best.map(|(&answer, _)| answer)
    }

    /// The expected score, by these weights, of the answer that is best by those of `chooser`.
    fn best_score(&self, chooser: &Self, label: Label) -> Option<f64> {
        let guess = f64::from(chooser.best(label)?);
        let score = |(&answer, weight): (&i8, &f64)| {
            let distance = (f64::from(answer) - guess).abs();
            weight * if label.is_number() { distance } else { f64::from(distance == 0.0) }
        };
        let total: f64 = self.0.values().sum();
        (total > 0.0).then(|| self.0.iter().map(score).sum::<f64>() / total)
    }
}
