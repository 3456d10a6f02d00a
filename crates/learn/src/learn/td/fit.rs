//! The training loop: batches of games, periodic test matches, and checkpoints to resume from.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fliplab_core::arena::{Match, Openings};
use fliplab_core::error::{Result, check_range};
use fliplab_core::feature::Encoder;
use fliplab_core::player::{Context, Engine, EvalTables, PlayerSpec};
use fliplab_core::rng;
use fliplab_core::text::count;

use super::learner::{TURNS, TdLearner};
use super::model::{CurvePoint, REFERENCE_OPPONENT, TdModel};
use super::params::Td;
use crate::dataset::Size;
use crate::model::{FLIPLAB, Needs, Output, Trained, Trainer, Training};

/// A batch is played with the same weights. It is a hundredth of the games, within these bounds.
const MIN_BATCH: usize = 100;
const MAX_BATCH: usize = 2000;

/// The number of points on the learning curve, and the most games in the match at each.
const CHECKS: usize = 20;
const CHECK_GAMES: usize = 400;

/// The time between checkpoints doubles from the minimum up to the maximum.
const MIN_SAVE_INTERVAL: Duration = Duration::from_secs(1);
const MAX_SAVE_INTERVAL: Duration = Duration::from_secs(40);

/// The games played, the learning curve, the weights and their update counts.
type Checkpoint = (usize, Vec<CurvePoint>, Vec<Vec<f32>>, Vec<Vec<u16>>);

impl Trainer for Td {
    const KIND: &'static str = "td";
    const ABOUT: &'static str =
        "Learns what patterns are worth by playing itself. It needs no data, and suits `engine`.";
    const NEEDS: Needs = Needs::Patterns;
    const OUTPUT: Output = Output::Value;
    const REGRESSES: bool = true;
    type Model = TdModel;

    fn check(&self, _: Context) -> Result<()> {
        check_range("games", self.games, 1..=1_000_000_000)?;
        check_range("depth", self.depth, 1..=8)?;
        check_range("exact", self.exact, 0..=16)?;
        check_range("epsilon", self.epsilon, 0.0..=1.0)?;
        check_range("lambda", self.lambda, 0.0..=1.0)?;
        check_range("rate", self.rate, 1e-9..=1.0)?;
        check_range("phases", self.phases, 1..=TURNS)?;
        check_range("overlap", self.overlap, 0..=TURNS)
    }

    fn bytes(&self, size: Size) -> f64 {
        // A weight is a float with an update count, and is copied for each checkpoint.
        30.0 * self.phases as f64 * (1.0 + size.indicators)
    }

    fn fit(&self, training: &Training) -> Result<Trained<TdModel>> {
        let terms = training.data.encoder().and_then(Encoder::terms).unwrap_or_default();
        let mut learner = TdLearner::new(terms, self.phases);
        let (mut done, mut checks) = (0, Vec::new());
        if let Some(state) = training.checkpoint.and_then(|file| file.get::<Checkpoint>()) {
            (done, checks, learner.weights.phases, learner.steps) = state;
        }

        let (mut saved, mut save_interval) = (Instant::now(), MIN_SAVE_INTERVAL);
        while done < self.games {
            training.report(self.status(done, checks.last()))?;
            let batch = done..self.games.min(done + self.batch());
            done = batch.end;
            let error = learner.learn(self, training.seed, batch, training.context.progress)?;

            let stage = |games: usize| games * CHECKS / self.games;
            if stage(done) > stage(checks.last().map_or(0, |last| last.games)) {
                let score = self.measure(&learner, training)?;
                checks.push(CurvePoint { games: done, error, score });
            }

            if let Some(file) = training.checkpoint.filter(|_| saved.elapsed() > save_interval) {
                file.try_put(&(done, &checks, &learner.weights.phases, &learner.steps));
                (saved, save_interval) = (Instant::now(), MAX_SAVE_INTERVAL.min(2 * save_interval));
            }
        }

        Ok(Trained::by(FLIPLAB, TdModel::new(&learner.weights, checks)))
    }
}

impl Td {
    fn batch(&self) -> usize {
        (self.games / 100).clamp(MIN_BATCH, MAX_BATCH)
    }

    fn status(&self, done: usize, last: Option<&CurvePoint>) -> String {
        let standing = last.map(|CurvePoint { error, score: (score, ..), .. }| {
            format!(", error {error:.2}, score {score:.2}")
        });
        let (done, all) = (count(done), count(self.games));
        format!("game {done} of {all}{}", standing.unwrap_or_default())
    }

    /// The score against the reference opponent and its interval, always from the same openings.
    fn measure(&self, learner: &TdLearner, training: &Training) -> Result<(f64, f64, f64)> {
        let tables = Arc::new(EvalTables::new(&learner.weights));
        let opponent = PlayerSpec::parse(REFERENCE_OPPONENT)?.build(training.context)?;
        let series = Match {
            rules: training.context.rules,
            games: CHECK_GAMES.min(self.batch()),
            seed: rng::derive(training.seed, "checks"),
            openings: Openings::Random(8),
        };

        let progress = training.context.progress;
        let engine = Engine { tables, depth: 1, exact: 0, cancel: progress.cancel.clone() };
        let (standing, _) = series.play(&engine, &*opponent, &progress.silent())?;
        Ok((standing.score, standing.low, standing.high))
    }
}
