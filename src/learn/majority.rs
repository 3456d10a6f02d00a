//! The baseline: always the most common class, or for the `move` label a uniform guess.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BASELINE, Needs, Output, Row, Scorer, Trainer, Training, log_share};
use crate::error::Result;
use crate::feature::Label;
use crate::player::Context;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Majority {}

#[derive(Serialize, Deserialize)]
pub(super) struct Constant {
    scores: Vec<f64>,
    output: Output,
}

impl Trainer for Majority {
    const KIND: &'static str = BASELINE;
    const ABOUT: &'static str = "The baseline, always added: the most common class, or a uniform guess among moves.";
    const NEEDS: Needs = Needs::Labels;
    type Model = Constant;

    fn check(&self, _: Context) -> Result<()> {
        Ok(())
    }

    fn fit(&self, training: &Training) -> Result<Constant> {
        let task = training.task;
        let counts = match (training.samples, &training.data.extractor) {
            (_, Some(_)) if task.label() == Some(Label::Move) => vec![1.0; 2],
            (None, Some(extractor)) => {
                let games: Vec<_> = training.games().collect();
                let count = |games: &[(usize, &crate::record::Record)]| {
                    let (mut walker, mut counts) = (extractor.walker(), vec![0.0; task.outputs()]);
                    walker.walk(games.iter().copied(), 0..usize::MAX, |asked, _| {
                        counts[asked.answer.truth] += 1.0;
                        Ok(())
                    })?;
                    Ok(counts)
                };
                let runs: Vec<Vec<f64>> = games.par_chunks(1024).map(count).collect::<Result<_>>()?;
                (0..task.outputs()).map(|class| runs.iter().map(|counts| counts[class]).sum()).collect()
            }
            _ => training.rows()?.class_counts(),
        };
        let total: f64 = counts.iter().sum();
        if task.classes.is_empty() {
            let mean = counts.iter().zip(&training.data.numbers).map(|(count, number)| count * number / total).sum();
            return Ok(Constant { scores: vec![mean], output: Output::Value });
        }
        task.ensure_two_classes(&counts)?;
        Ok(Constant { scores: counts.iter().map(|&count| log_share(count, total)).collect(), output: Output::Logits })
    }
}

impl Scorer for Constant {
    fn score(&self, _: Row, scores: &mut [f64]) {
        scores.copy_from_slice(&self.scores);
    }

    fn output(&self) -> Output {
        self.output
    }
}
