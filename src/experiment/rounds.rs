//! Rounds of self-play: the model of one round plays the games of the next.

use std::sync::Arc;

use super::config::RoundsSpec;
use super::fit::Job;
use super::setup::Experiment;
use crate::arena::SelfPlay;
use crate::dataset::{Data, Role, Split};
use crate::error::Result;
use crate::learn::{Exhibit, Fitted, ModelSpec, Needs, Samples, Series, Training};
use crate::memory;
use crate::player::exploring;
use crate::progress::Progress;
use crate::record::Record;
use crate::rng;

impl Experiment {
    /// The rounds of a model; none if it does not learn from games.
    pub(super) fn rounds_of(&self, spec: &ModelSpec) -> Option<&RoundsSpec> {
        self.config.rounds.as_ref().filter(|_| !matches!(spec.kind.needs, Needs::Labels | Needs::Rules))
    }
}

impl Job<'_> {
    /// Goes on from the model of round 0. Returns the last round's, and a plot of their strength.
    /// The opponents of `[play]` only measure: nothing is learned or chosen from those games.
    pub(super) fn more_rounds(
        &self,
        rounds: &RoundsSpec,
        mut fitted: Arc<Fitted>,
        first: Training,
    ) -> Result<(Arc<Fitted>, Option<Exhibit>)> {
        let Some(extractor) = &first.data.extractor else { return Ok((fitted, None)) };
        let kept = rounds.window.unwrap_or(rounds.count + 1);
        memory::ensure((2 * kept * rounds.games * size_of::<Record>()) as f64, "the games of the rounds")?;
        let mut batches: Vec<Vec<Record>> = vec![first.games().map(|(_, game)| game.clone()).collect()];
        let mut curves: Vec<Series> = Vec::new();
        for round in 0..=rounds.count {
            let player = fitted.player(&self.workspace.registry.catalog, first.venue)?;
            let strengths =
                self.experiment.opposition.as_ref().map(|opposition| opposition.meet(player.clone())).transpose()?;
            for (index, strength) in strengths.into_iter().flat_map(|played| played.strengths).enumerate() {
                curves.extend((index == curves.len()).then(|| Series::new(&strength.opponent, [])));
                curves[index].points.push((round as f64, strength.standing.score));
                curves[index].intervals.push((strength.standing.low, strength.standing.high));
            }
            if round == rounds.count {
                break;
            }
            first.progress.detail(format!("round {} of {}", round + 1, rounds.count));
            let self_play =
                SelfPlay::of(exploring(player, rounds.epsilon), first.task.game, rng::derive(first.seed, "rounds"));
            batches.push(self_play.part(round, rounds.games, &Progress::default())?.0);
            batches.drain(..batches.len().saturating_sub(kept));
            let data = Data::of_games(batches.concat(), extractor, self.spec.kind.needs == Needs::Rows)?;
            let split = Split::whole(data.games.len(), Role::Train);
            let samples = Samples::of(&data, &split);
            fitted = Arc::new(self.spec.fit(Training {
                data: &data,
                split: &split,
                samples: samples.as_ref(),
                progress: &Progress::default(),
                ..first
            })?);
        }
        Ok((fitted, (!curves.is_empty()).then(|| Exhibit::curve("Strength by round", "round", "score", curves))))
    }
}
