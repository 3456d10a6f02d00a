//! Which fits of several runs belong side by side.

use indexmap::IndexSet;
use serde::Serialize;

use super::stored::StoredRun;
use crate::experiment::{ExperimentInfo, Results, Summary};

/// One model's fit in each run that has it.
#[derive(Serialize)]
pub(super) struct MatchedFits<'a> {
    /// Empty if every run has only one.
    pub(super) experiment: &'a str,
    pub(super) model: &'a str,
    pub(super) runs: Vec<Option<&'a Summary>>,
}

/// One experiment of a run.
#[derive(Clone, Copy)]
struct RunExperiment<'a> {
    /// `None` if every run has only one, as their names then do not matter.
    variant: Option<&'a str>,
    info: &'a ExperimentInfo,
    fits: &'a [Summary],
}

impl<'a> RunExperiment<'a> {
    fn all_of(run: &'a Results, by_variant: bool) -> Vec<Self> {
        let point = |(info, fits): (&'a ExperimentInfo, _)| {
            let variant = by_variant.then(|| info.variant.as_deref().unwrap_or(&run.name));
            Self { variant, info, fits }
        };
        run.points().map(point).collect()
    }

    /// Whether it is the same point as `other`, but for keys that only `other` sweeps.
    fn covers(&self, other: &Self) -> bool {
        let mut swept = self.info.sweep.iter();
        self.variant == other.variant
            && swept.all(|(key, value)| other.info.sweep.get(key) == Some(value))
    }
}

/// If only one run sweeps a key, each of its points is matched with the same fit of another run.
pub(super) fn matched_fits<'a>(runs: &'a [StoredRun]) -> Vec<MatchedFits<'a>> {
    let by_variant = runs.iter().any(|run| run.results.by_variant().len() > 1);
    let runs =
        Vec::from_iter(runs.iter().map(|run| RunExperiment::all_of(&run.results, by_variant)));
    if runs.iter().all(|points| points.len() == 1) {
        return by_model("", &Vec::from_iter(runs.iter().map(|points| points[0].fits)));
    }

    let mut rows: Vec<RunExperiment> = Vec::new();
    for point in runs.iter().flatten() {
        if !rows.iter().any(|row| point.covers(row)) {
            rows.retain(|row| !row.covers(point));
            rows.push(*point);
        }
    }

    let of_row = |row: &RunExperiment<'a>| {
        let fits = |points: &Vec<RunExperiment<'a>>| {
            points.iter().find(|point| point.covers(row)).map_or(&[][..], |point| point.fits)
        };
        by_model(&row.info.name, &Vec::from_iter(runs.iter().map(fits)))
    };
    rows.iter().flat_map(of_row).collect()
}

/// `runs` has each run's fits of the `experiment`.
fn by_model<'a>(experiment: &'a str, runs: &[&'a [Summary]]) -> Vec<MatchedFits<'a>> {
    let models: IndexSet<&str> = runs.iter().copied().flatten().map(|fit| &*fit.model).collect();
    let matched = |model| {
        let runs = runs.iter().map(|fits| fits.iter().find(|fit| fit.model == model)).collect();
        MatchedFits { experiment, model, runs }
    };
    models.into_iter().map(matched).collect()
}
