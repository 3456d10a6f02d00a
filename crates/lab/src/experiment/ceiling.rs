//! An experiment's ceiling: whether it has one, its cache, and the scores that exceed it.

use fliplab_core::disk;
use fliplab_core::error::Result;
use fliplab_core::game::{GameName, Rules};
use fliplab_core::stats::{self, ALPHA};
use fliplab_learn::dataset::{Data, Dataset, RowSpec};
use fliplab_learn::score::{Ceiling, CeilingSampler};
use indexmap::{IndexMap, IndexSet};

use super::job::Job;
use super::setup::Experiment;
use super::summary::{FinishedJob, by_experiment, scores};

const CEILING: &str = "ceiling.json";
const BOUNDS: &str = "bounds.json";

/// The default numbers of decisions and of playouts.
const FOR_FAST_PLAYERS: (usize, usize) = (2000, 512);
const FOR_SLOW_PLAYERS: (usize, usize) = (400, 32);

/// The ceiling of each experiment that has one, by its name.
pub(super) type Ceilings<'a> = IndexMap<&'a str, Ceiling>;

impl Experiment {
    /// Why there is no ceiling, although the config asks for one.
    pub(super) fn why_no_ceiling(&self) -> Option<&'static str> {
        self.config().ceiling?;
        let (Some((dataset, extractor)), Some(_)) = (self.extraction(), self.config().self_play())
        else {
            return Some("fliplab did not play these games, and so cannot play them on");
        };

        let RowSpec { teacher, per_game, filter, .. } = &self.task.rows;
        let games_vary_in_length = self.task.game != Rules::Othello || filter.is_some();
        if teacher.is_some() {
            Some("a teacher's answer follows from the position, so a model could always be right")
        } else if !dataset.is_regenerable {
            Some("it is not known how likely an outside engine is to make each move")
        } else if extractor.encoder.filters_by_move() {
            Some("`rows.where` sees the move that is to be predicted")
        } else if per_game.is_some() && games_vary_in_length {
            Some("`rows.per_game` favours the games with few rows, which playouts do not")
        } else {
            None
        }
    }

    /// The numbers of decisions and of playouts, if a ceiling is to be measured. It is the same for
    /// any seed, so only the first has one.
    fn ceiling_size(&self) -> Option<(usize, usize)> {
        let config = self.config();
        let (spec, games) = (config.ceiling?, config.self_play()?);
        let is_fast = games.simple_players().is_some() || games.game != GameName::Othello;
        let (decisions, playouts) = match is_fast {
            true => FOR_FAST_PLAYERS,
            // The playouts then cost at most a fixed multiple of the games themselves.
            false => (FOR_SLOW_PLAYERS.0.min(games.count?.div_ceil(2)), FOR_SLOW_PLAYERS.1),
        };

        let size = (spec.decisions.unwrap_or(decisions), spec.playouts.unwrap_or(playouts));
        (self.seed == config.seed && self.why_no_ceiling().is_none()).then_some(size)
    }
}

/// A ceiling belongs to an experiment, so only the baseline's job calls these.
impl Job<'_> {
    /// The key of the ceiling, and that of its decisions' bounds, which the features do not affect.
    fn ceiling_keys(&self, decisions: usize, playouts: usize) -> (String, String) {
        let experiment = self.experiment;

        let RowSpec { label, side, candidates, .. } = &experiment.task.rows;
        let bounds = disk::digest(&(experiment.test_source(), label, side, candidates, playouts));
        (disk::digest(&(&bounds, decisions, experiment.rows_id())), bounds)
    }

    pub(super) fn evict_ceiling(&self) {
        if let Some((decisions, playouts)) = self.experiment.ceiling_size() {
            let (ceiling, bounds) = self.ceiling_keys(decisions, playouts);
            self.cache().entry(&ceiling, CEILING).remove();
            self.cache().entry(&bounds, BOUNDS).remove();
        }
    }

    /// The ceiling, if the experiment has one. Unless it is cached, it is measured on the `data`,
    /// which is loaded if none is given.
    pub(super) fn ceiling(&self, data: Option<&Data>) -> Result<Option<Ceiling>> {
        let (experiment, cache) = (self.experiment, self.cache());
        let Some((decisions, playouts)) = experiment.ceiling_size() else { return Ok(None) };
        let (key, bounds_key) = self.ceiling_keys(decisions, playouts);
        if let Some(ceiling) = cache.get(&key, CEILING) {
            return Ok(ceiling);
        }
        let Some((Dataset { self_play: Some(self_play), .. }, extractor)) = experiment.extraction()
        else {
            return Ok(None);
        };

        let progress = self.environment.progress;
        progress.detail(format!("the ceiling of {}", experiment.point.name));
        let (encoder, sides) = (&*extractor.encoder, experiment.task.rows.side);
        let sampler = CeilingSampler { self_play, encoder, sides, decisions, playouts, progress };

        let mut bounds = cache.get(&bounds_key, BOUNDS).unwrap_or_default();
        let ceiling = match data {
            Some(data) => sampler.measure(data, &mut bounds)?,
            None => sampler.measure(&experiment.load(self.environment, false)?, &mut bounds)?,
        };
        cache.entry(&bounds_key, BOUNDS).try_put(&bounds);
        cache.entry(&key, CEILING).try_put(&ceiling);
        Ok(ceiling)
    }
}

/// The experiments without a known leak in which a model is surely better than the ceiling,
/// corrected for all that are tested.
pub(super) fn exceeded_by(done: &[FinishedJob], ceilings: &Ceilings) -> IndexSet<String> {
    let (mut names, mut p_values) = (Vec::new(), Vec::new());
    for seeds in by_experiment(done).iter().flat_map(|models| &models[1..]) {
        let (entry, scores) = (&seeds[0].entry, scores(seeds));
        if let Some(ceiling) = ceilings.get(&*entry.experiment)
            && entry.leaks.is_empty()
            && scores.is_testable()
        {
            let excess = scores.estimate().minus(ceiling.best(entry.metric));
            let is_better = entry.metric.sign() * excess.mean > 0.0;
            names.push(&entry.experiment);
            p_values.push(if is_better { excess.p_value() } else { 1.0 });
        }
    }

    let tested = names.into_iter().zip(stats::holm(&p_values));
    tested.filter(|&(_, p)| p < ALPHA).map(|(name, _)| name.clone()).collect()
}
