//! The findings on the ceiling.

use indexmap::IndexSet;

use super::numbers::interval;
use super::ranking::ranked;
use super::views::best;
use crate::experiment::{ExperimentInfo, Results};

/// How far the best winner has come towards its ceiling, and why an experiment has none.
pub(super) fn sentences(results: &Results) -> impl Iterator<Item = String> {
    let reasons = results.experiments.iter().filter_map(|info| info.no_ceiling.as_ref());
    let has_any = results.experiments.iter().any(|info| info.ceiling.is_some());
    let subject = if has_any { "Some experiments have" } else { "There is" };
    let reasons = IndexSet::<_>::from_iter(reasons).into_iter();
    gap_closed(results)
        .into_iter()
        .chain(reasons.map(move |why| format!("{subject} no ceiling, as {why}.")))
}

fn gap_closed(results: &Results) -> Option<String> {
    let winners = ranked(results).into_iter().filter(|row| row.wins);
    let top = best(winners, |row| row.gain().unwrap_or_default())?;
    let ExperimentInfo { ceiling, .. } = results.experiment(&top.fit.experiment)?;
    let (ceiling, baseline, test, metric) =
        ((*ceiling)?, top.baseline?, top.fit.test?, top.fit.metric);

    let name = results.name_of(top.fit);
    let ends = interval(Some(ceiling.low), Some(ceiling.high), metric);
    let goal = format!("the ceiling, the best that any model could reach: {ends}");
    if metric.sign() * (test - ceiling.worst(metric)) >= 0.0 {
        return Some(format!("{name} has reached {goal}."));
    }

    // Each end of the bracket gives a share of the way.
    let [least, most] = [ceiling.best(metric), ceiling.worst(metric)]
        .map(|end| (100.0 * (test - baseline) / (end - baseline)).round());
    let share = if least == most { format!("{least}%") } else { format!("{least}% to {most}%") };
    Some(format!("{name} has come {share} of the way from the baseline to {goal}."))
}
