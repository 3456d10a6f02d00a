//! The baseline: the most common class, the median, or for the `move` label a uniform guess.

use fliplab_core::error::Result;
use fliplab_core::feature::{Row, Target, Ties};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{
    BASELINE, FLIPLAB, Needs, Output, RowModel, Trained, Trainer, Training, empty_training_set,
    log_share,
};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Majority {}

#[derive(Serialize, Deserialize)]
pub(super) struct Constant {
    scores: Vec<f64>,
    output: Output,
}

impl Trainer for Majority {
    const KIND: &'static str = BASELINE;
    const ABOUT: &'static str = "The baseline, always added: the most common class, the median, \
        or a uniform guess at a move.";
    const NEEDS: Needs = Needs::Labels;
    const REGRESSES: bool = true;
    type Model = Constant;

    fn fit(&self, training: &Training) -> Result<Trained<Constant>> {
        let model = match training.task.target {
            Target::Number => Constant { scores: vec![median(training)?], output: Output::Value },
            Target::Choice => Constant::of_counts(&[1.0; 2]),
            Target::Class(_) => {
                let counts = class_counts(training)?;
                training.ensure_two_classes(&counts)?;
                Constant::of_counts(&counts)
            }
        };
        Ok(Trained::by(FLIPLAB, model))
    }
}

fn class_counts(training: &Training) -> Result<Vec<f64>> {
    let classes = training.task.target.outputs();
    let count = |games: &[usize]| {
        let mut counts = vec![0.0; classes];
        training.walk(games, |example| {
            if example.ties == Ties::default() {
                counts[example.answer.label(0) as usize] += 1.0;
            } else {
                // The best constant is the class that is right most often.
                let right =
                    (0..classes).filter(|&class| example.answer.accepts(class, example.ties));
                right.for_each(|class| counts[class] += 1.0);
            }
            Ok(())
        })?;
        Ok(counts)
    };

    let chunks: Vec<Vec<f64>> =
        training.games().par_chunks(1024).map(count).collect::<Result<_>>()?;
    Ok((0..classes).map(|class| chunks.iter().map(|counts| counts[class]).sum()).collect())
}

fn median(training: &Training) -> Result<f64> {
    let count = |games: &[usize]| {
        let mut labels = Vec::new();
        training.walk(games, |example| {
            labels.push(example.answer.label(0));
            Ok(())
        })?;
        labels.sort_unstable_by(f64::total_cmp);
        Ok(labels.chunk_by(f64::eq).map(|same| (same[0], same.len())).collect())
    };
    let chunks: Vec<Vec<(f64, usize)>> =
        training.games().par_chunks(1024).map(count).collect::<Result<_>>()?;

    let mut counts = chunks.concat();
    counts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let nth = |place: usize| {
        let mut passed = 0;
        let reaches = |(_, count): &&(f64, usize)| {
            passed += count;
            passed > place
        };
        counts.iter().find(reaches).map(|&(label, _)| label).ok_or_else(empty_training_set)
    };

    let rows: usize = counts.iter().map(|(_, count)| count).sum();
    Ok(nth(rows.saturating_sub(1) / 2)?.midpoint(nth(rows / 2)?))
}

impl Constant {
    fn of_counts(counts: &[f64]) -> Self {
        let total = counts.iter().sum();
        let scores = counts.iter().map(|&count| log_share(count, total)).collect();
        Self { scores, output: Output::Logits }
    }
}

impl RowModel for Constant {
    fn score(&self, _: Row, scores: &mut [f64]) {
        scores.copy_from_slice(&self.scores);
    }

    fn output(&self) -> Output {
        self.output
    }
}
