//! Permutation importance: how much the test score falls when one feature is shuffled.

use serde::{Deserialize, Serialize};

use super::marker::Marker;
use super::{Fitted, Model, Row, Score, Scorer, Tally};
use crate::dataset::{Data, Role, Split};
use crate::error::Result;
use crate::feature::{Answer, Batch, Span};
use crate::rng::{self, Rng};
use crate::stats::Estimate;

/// It is measured on whole games: a quarter of the test games, but no fewer decisions or more values than these.
const FEWEST_DECISIONS: usize = 2000;
const MOST_VALUES: usize = 4_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Importance {
    pub(crate) feature: String,
    pub(crate) drop: f64,
    /// The interval of a drop in accuracy.
    pub(crate) interval: Option<(f64, f64)>,
}

/// Some of the test decisions.
struct Sample {
    batch: Batch,
    /// For each its game, its answer and its number of rows.
    decisions: Vec<(usize, Answer, usize)>,
}

impl Sample {
    fn draw(data: &Data, split: &Split, rng: &mut Rng) -> Result<Self> {
        let (mut batch, mut decisions) = (Batch::default(), Vec::new());
        let mut games = rng.permutation(data.groups.len());
        games.retain(|&game| split.touches(game, Role::Test));
        for (done, &game) in (1..).zip(&games) {
            let mut nth = 0;
            let mut take = |answer, rows: &Batch| {
                if split.role(game, nth) == Role::Test {
                    batch.append(rows);
                    decisions.push((game, answer, rows.rows));
                }
                nth += 1;
            };
            if let Some(rows) = &data.rows {
                for (answer, cases) in rows.decisions(game) {
                    let values = cases.iter().flat_map(|&case| rows.values.row(case as usize)).copied().collect();
                    take(answer, &Batch { rows: cases.len(), values, cells: Vec::new() });
                }
            } else if let Some(extractor) = &data.extractor {
                extractor.walker().walk([(game, &data.games[game])], 0..usize::MAX, |asked, rows| {
                    take(asked.answer, rows);
                    Ok(())
                })?;
            }
            let full = batch.values.len() + batch.cells.len() > MOST_VALUES || decisions.len() > 50 * FEWEST_DECISIONS;
            if full || decisions.len() >= FEWEST_DECISIONS && 4 * done >= games.len() {
                break;
            }
        }
        Ok(Self { batch, decisions })
    }
}

fn shuffled(batch: &Batch, span: &Span, order: &[usize]) -> Batch {
    let mut shuffled = batch.clone();
    for (to, &from) in order.iter().enumerate() {
        let (values, cells) = batch.row(from);
        shuffled.values[to * values.len()..][span.values.clone()].copy_from_slice(&values[span.values.clone()]);
        shuffled.cells[to * cells.len()..][span.cells.clone()].copy_from_slice(&cells[span.cells.clone()]);
    }
    shuffled
}

impl Fitted {
    pub(crate) fn importance(&self, data: &Data, split: &Split, seed: u64) -> Result<Vec<Importance>> {
        let Model::Scorer(scorer) = &self.model else { return Ok(Vec::new()) };
        let mut rng = Rng::new(rng::derive(seed, "importance"), 0);
        let sample = Sample::draw(data, split, &mut rng)?;
        let column =
            |(index, name): (usize, &String)| Span { name: name.clone(), values: index..index + 1, cells: 0..0 };
        let spans = data
            .question()
            .map_or_else(|| data.columns.iter().enumerate().map(column).collect(), |question| question.spans.clone());
        let (order, whole) =
            (rng.permutation(sample.batch.rows), self.score_sample(&**scorer, data, &sample, &sample.batch));
        let measure = |span: Span| {
            let without = self.score_sample(&**scorer, data, &sample, &shuffled(&sample.batch, &span, &order));
            let interval = Estimate::difference(&whole.clusters, &without.clusters).interval();
            Some(Importance { feature: span.name, drop: whole.value? - without.value?, interval })
        };
        Ok(spans.into_iter().filter_map(measure).collect())
    }

    fn score_sample(&self, scorer: &dyn Scorer, data: &Data, sample: &Sample, batch: &Batch) -> Score {
        let outputs = self.task.outputs();
        let mut scores = vec![0.0; batch.rows * outputs];
        if scorer.streams() {
            let turns =
                sample.decisions.iter().flat_map(|(_, answer, rows)| std::iter::repeat_n(answer.turn.into(), *rows));
            for ((row, turn), scores) in turns.enumerate().zip(scores.chunks_mut(outputs)) {
                let (values, cells) = batch.row(row);
                self.score_row(scorer, Row { values, cells, turn }, scores);
            }
        } else {
            scores = self.score_distinct(scorer, (0..batch.rows).map(|row| batch.row(row).0));
        }
        let (marker, mut tally, mut rest) =
            (Marker::new(&self.task, self.output(), &data.numbers), Tally::default(), &scores[..]);
        for (game, answer, rows) in &sample.decisions {
            let own;
            (own, rest) = rest.split_at(rows * outputs);
            marker.mark(&mut tally, Role::Test, (*game, data.groups[*game]), answer, own);
        }
        tally.score()
    }
}
