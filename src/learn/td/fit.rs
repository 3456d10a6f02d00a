//! The course of a training: batches of games, a check now and then, and a state to go on from.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::evaluation::{Check, Evaluation, YARDSTICK};
use super::params::Td;
use super::student::{Student, TURNS};
use crate::arena::{Match, Openings};
use crate::dataset::Size;
use crate::error::{Result, within};
use crate::feature::Question;
use crate::model::{Needs, OURSELVES, Output, Trained, Trainer, Training};
use crate::player::{Context, PlayerSpec, Searcher, Tables};
use crate::rng;
use crate::text::count;

/// The games that are played with the same weights: a hundredth of all, within these bounds.
const SMALLEST_BATCH: usize = 100;
const LARGEST_BATCH: usize = 2000;

/// The points of its plots, and the games of each match.
const CHECKS: usize = 20;
const CHECK_GAMES: usize = 400;

/// The time between two saved states doubles from the one to the other.
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
const LAST_PATIENCE: Duration = Duration::from_secs(40);

/// The games played, the checks so far, the weights and their counts of steps.
type State = (usize, Vec<Check>, Vec<Vec<f32>>, Vec<Vec<u16>>);

impl Trainer for Td {
    const KIND: &'static str = "td";
    const ABOUT: &'static str =
        "Learns what patterns are worth by playing itself. It needs no data, and suits `engine`.";
    const NEEDS: Needs = Needs::Patterns;
    const OUTPUT: Output = Output::Value;
    type Model = Evaluation;

    fn check(&self, _: Context) -> Result<()> {
        within("games", self.games, 1..=1_000_000_000)?;
        within("depth", self.depth, 1..=8)?;
        within("exact", self.exact, 0..=16)?;
        within("epsilon", self.epsilon, 0.0..=1.0)?;
        within("lambda", self.lambda, 0.0..=1.0)?;
        within("rate", self.rate, 1e-9..=1.0)?;
        within("phases", self.phases, 1..=TURNS)?;
        within("overlap", self.overlap, 0..=TURNS)
    }

    fn check_numbers(&self) -> Result<()> {
        Ok(())
    }

    fn bytes(&self, size: Size) -> f64 {
        // A weight is a float with a count of steps, and is copied for each saved state.
        30.0 * self.phases as f64 * (1.0 + size.cells)
    }

    fn fit(&self, training: &Training) -> Result<Trained<Evaluation>> {
        let terms = training.data.question().and_then(Question::terms).unwrap_or_default();
        let (mut student, mut done, mut checks) = (Student::new(terms, self.phases), 0, Vec::new());
        if let Some(state) = training.checkpoint.and_then(|file| file.get::<State>()) {
            (done, checks, student.weights.phases, student.steps) = state;
        }

        let (mut saved, mut patience) = (Instant::now(), FIRST_PATIENCE);
        while done < self.games {
            training.report(self.status(done, checks.last()))?;
            let batch = done..self.games.min(done + self.batch());
            done = batch.end;
            let error = student.learn(self, training.seed, batch, training.context.progress)?;

            let stage = |games: usize| games * CHECKS / self.games;
            if stage(done) > stage(checks.last().map_or(0, |last| last.games)) {
                checks.push(Check { games: done, error, score: self.measure(&student, training)? });
            }

            if let Some(file) = training.checkpoint.filter(|_| saved.elapsed() > patience) {
                file.put_if_possible(&(done, &checks, &student.weights.phases, &student.steps));
                (saved, patience) = (Instant::now(), LAST_PATIENCE.min(2 * patience));
            }
        }

        Ok(Trained::by(OURSELVES, Evaluation::new(&student.weights, checks)))
    }
}

impl Td {
    fn batch(&self) -> usize {
        (self.games / 100).clamp(SMALLEST_BATCH, LARGEST_BATCH)
    }

    fn status(&self, done: usize, last: Option<&Check>) -> String {
        let standing = last.map(|Check { error, score: (score, ..), .. }| {
            format!(", error {error:.2}, score {score:.2}")
        });
        let (done, all) = (count(done), count(self.games));
        format!("game {done} of {all}{}", standing.unwrap_or_default())
    }

    /// Its score against the yardstick, from the same openings each time.
    fn measure(&self, student: &Student, training: &Training) -> Result<(f64, f64, f64)> {
        let tables = Arc::new(Tables::new(&student.weights));
        let yardstick = PlayerSpec::parse(YARDSTICK)?.build(training.context)?;
        let series = Match {
            rules: training.context.rules,
            games: CHECK_GAMES.min(self.batch()),
            seed: rng::derive(training.seed, "checks"),
            openings: Openings::Random(8),
        };

        let progress = training.context.progress;
        let own = Searcher { tables, depth: 1, exact: 0, cancel: progress.cancel.clone() };
        let (standing, _) = series.play(&own, &*yardstick, &progress.silent())?;
        Ok((standing.score, standing.low, standing.high))
    }
}
