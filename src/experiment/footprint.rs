//! The memory that a run will take. Each stage and each learner says its own need, and here they
//! are added up in the way that they overlap.

use super::setup::{Experiment, rounds_of};
use super::source::Source;
use crate::arena::Match;
use crate::config::Goal;
use crate::dataset::{Data, Extractor, Forecast, Holdout, Look};
use crate::error::Result;
use crate::feature::Target;
use crate::memory::side_by_side;
use crate::model::{Footprint, ModelSpec, Needs, Task};
use crate::score::MOST_SCORES;

/// A test game's share of the credit: in a tally, in the cache, and kept for the summary.
const TESTED_GAME: f64 = 200.0;
const KEPT_GAME: f64 = 24.0;

const PREDICTION: f64 = 100.0;

/// One experiment, on data of a foreseen size.
struct Work<'a> {
    experiment: &'a Experiment,
    task: &'a Task,
    forecast: &'a Forecast<'a>,
    has_predictions: bool,
}

/// For `experiments` that have the same rows: the peak from loading their games to their last
/// match, and what the results of all their seeds keep. A table has a size only once it is read.
pub(super) fn of_games(
    experiments: &[&Experiment],
    look: Look,
    has_predictions: bool,
) -> Result<(f64, f64)> {
    let first = experiments[0];
    let (Source::Games(source), Some(dataset)) = (&first.source, first.dataset()) else {
        return Ok((0.0, 0.0));
    };
    let (sample, games) = dataset.sample(&source.extractor, look)?;
    let forecast = &Forecast::new(&sample, first.task.game, games);

    let (mut peak, mut kept) = (0.0_f64, 0.0);
    for &experiment in experiments {
        let with_rows = experiment.dataset().is_some_and(|dataset| dataset.extractor.is_some());
        let (held, loading) = source.extractor.bytes_to_load(forecast, games, with_rows);
        let work = Work { experiment, task: &experiment.task, forecast, has_predictions };
        peak = peak.max(loading).max(held + work.jobs(with_rows)?);

        let entries = experiment.config().seeds * experiment.models().len();
        kept += KEPT_GAME * work.test_games() * entries as f64;
    }
    Ok((peak, kept))
}

/// The peak of an experiment's jobs on a table or on positions that have been read.
pub(super) fn of_loaded(
    experiment: &Experiment,
    data: &Data,
    task: &Task,
    has_predictions: bool,
) -> Result<f64> {
    let forecast = &Forecast::new(data, task.game, data.len() as f64);
    Work { experiment, task, forecast, has_predictions }.jobs(data.cases().is_some())
}

impl Work<'_> {
    /// Under folds, the model that is kept is fitted on all games, and all are tested.
    fn training_games(&self) -> f64 {
        let split = &self.experiment.config().split;
        let has_all = split.folds.is_some() || !split.test_files.is_empty();
        self.forecast.games * if has_all { 1.0 } else { 1.0 - split.test }
    }

    fn test_games(&self) -> f64 {
        let split = &self.experiment.config().split;
        self.forecast.games * if split.folds.is_some() { 1.0 } else { split.test }
    }

    fn samples(&self, spec: &ModelSpec, games: f64) -> f64 {
        if spec.shares_rows(self.task) { self.forecast.size(games, None).samples() } else { 0.0 }
    }

    /// The baseline runs alone, and then the others side by side.
    fn jobs(&self, with_rows: bool) -> Result<f64> {
        let models = self.experiment.models();
        let peaks =
            (0..models.len()).map(|nth| self.job(nth, with_rows)).collect::<Result<Vec<_>>>()?;

        let shared = models.iter().map(|grid| self.samples(&grid.first, self.training_games()));
        let roles = self.forecast.games * self.experiment.config().split.folds.unwrap_or(0) as f64;
        Ok(roles + peaks[0].max(shared.fold(0.0, f64::max) + side_by_side(peaks[1..].to_vec())))
    }

    fn job(&self, nth: usize, with_rows: bool) -> Result<f64> {
        let (config, grid) = (self.experiment.config(), &self.experiment.models()[nth]);
        let trials = self.experiment.trials[nth].iter().map(|point| grid.model(point));
        let trials: Vec<ModelSpec> = trials.collect::<Result<_>>()?;
        let tuning = if grid.is_tuned() { self.tuning(&trials) } else { 0.0 };

        let peak = |spec: &ModelSpec| {
            let Footprint { peak, model, file } = self.fit(spec, self.training_games());
            // A file is put together from the model's own JSON, and read in the same way.
            let used = model + (2.0 * file).max(self.scoring(spec, with_rows)).max(self.playing());
            match config.split.folds {
                Some(_) => {
                    model + self.samples(spec, self.training_games()) + peak.max(used).max(tuning)
                }
                None => peak.max(used).max(tuning),
            }
        };
        Ok(trials.iter().map(peak).fold(0.0, f64::max))
    }

    /// The first fit, or that of the largest round.
    fn fit(&self, spec: &ModelSpec, games: f64) -> Footprint {
        let first = spec.memory(self.task, self.forecast, games);
        match (rounds_of(self.experiment.config(), spec), &self.experiment.source) {
            (Some(rounds), Source::Games(source)) => {
                let window = rounds.window.unwrap_or(usize::MAX);
                let latest = (window.min(rounds.count) * rounds.games) as f64;
                let with_first = games + ((window - 1).min(rounds.count) * rounds.games) as f64;
                let round = self.round(spec, &source.extractor, latest.max(with_first));
                Footprint { peak: round.peak.max(first.peak), ..round }
            }
            _ => first,
        }
    }

    /// A round has its own games, twice, and its own rows. The last round's model is still there.
    fn round(&self, spec: &ModelSpec, extractor: &Extractor, games: f64) -> Footprint {
        let with_rows = spec.kind.needs == Needs::Rows;
        let (held, loading) = extractor.bytes_to_load(self.forecast, games, with_rows);
        let (records, _) = extractor.bytes_to_load(self.forecast, games, false);

        let fit = spec.memory(self.task, self.forecast, games);
        let fitting = held + self.samples(spec, games) + fit.peak;
        Footprint { peak: records + fit.model + loading.max(fitting).max(self.playing()), ..fit }
    }

    /// The trials run side by side, and share the rows of each of their folds.
    fn tuning(&self, trials: &[ModelSpec]) -> f64 {
        let (tuning, games) = (self.experiment.tuning(), self.training_games());
        let (folds, games) = match tuning.holdout() {
            _ if tuning.by == Goal::Play => (0.0, games),
            Holdout::Folds(folds) => (folds as f64, games - games / folds as f64),
            Holdout::Share(share) => (1.0, games - games * share),
        };

        let held_out = self.forecast.size(self.training_games() - games, None);
        let judging = if tuning.by == Goal::Play { self.playing() } else { held_out.interned() };
        let trial = |spec: &ModelSpec| {
            let Footprint { peak, model, .. } = self.fit(spec, games);
            peak.max(model + judging)
        };

        // The rows that all models share are gathered only afterwards, unless another comes first.
        let is_alone = self.experiment.models().len() == 2;
        let not_yet = if is_alone { self.samples(&trials[0], self.training_games()) } else { 0.0 };
        folds * self.samples(&trials[0], games) + side_by_side(trials.iter().map(trial)) - not_yet
    }

    /// Equal rows are found and scored once. Importance is measured on a bounded sample.
    fn scoring(&self, spec: &ModelSpec, with_rows: bool) -> f64 {
        let all = self.forecast.size(self.forecast.games, None);
        let tested = self.forecast.size(self.test_games(), None);
        let prediction = PREDICTION + 12.0 * tested.outputs;
        let predictions = if self.has_predictions { prediction * tested.rows } else { 0.0 };
        let tallies = TESTED_GAME * tested.games + 16.0 * all.games + predictions;

        let by_values = with_rows && matches!(spec.kind.needs, Needs::Labels | Needs::Rows);
        let at_once = (MOST_SCORES as f64 / (all.cases * all.outputs)).min(1.0);
        let of_points = all.points * (all.value_bytes * all.columns + 8.0 * all.outputs + 32.0);
        let scores =
            5.0 * all.cases + at_once * (of_points + all.cases * 8.0 * (all.outputs + 2.0));

        // The sample is held, shuffled and told apart.
        let most_rows = if self.task.target == Target::Choice { 1e6 } else { 1e5 };
        let most_rows = f64::min(most_rows, 4e6 / (all.columns + all.active_cells));
        let row = (16.0 + all.value_bytes) * all.columns
            + 8.0 * all.active_cells
            + 16.0 * all.outputs
            + 100.0;
        let importance = match spec.kind.needs {
            Needs::Rows | Needs::Stream | Needs::Patterns => row * most_rows.min(tested.rows / 4.0),
            _ => 0.0,
        };
        tallies + importance.max(if by_values { scores } else { 0.0 })
    }

    fn playing(&self) -> f64 {
        self.experiment.config().play.as_ref().map_or(0.0, |play| Match::bytes(play.games))
    }
}
