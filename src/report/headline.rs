//! The answer about the test scores, which names none but the winners, and the doubts that go
//! with it.

use super::figures::{figure, interval, metric_name, score};
use super::views::{best, list};
use crate::experiment::{Results, Summary};
use crate::score::{Metric, Verdict};
use crate::stats::ALPHA;
use crate::text::count;

/// A run says nothing if it could not see this gain in accuracy, or this share of an error.
const LARGE_GAIN: f64 = 0.2;

fn honest(results: &Results) -> impl DoubleEndedIterator<Item = &Summary> {
    results.learned().filter(|summary| summary.leaks.is_empty())
}

fn tested(results: &Results) -> impl DoubleEndedIterator<Item = &Summary> {
    honest(results).filter(|summary| summary.verdict.is_some())
}

fn is_winner(results: &Results, Summary { experiment, model, .. }: &Summary) -> bool {
    results.winners.iter().any(|winner| winner.experiment == *experiment && winner.model == *model)
}

/// A sentence on the accuracies and one on the errors, as far as there are any.
pub(super) fn answers(results: &Results) -> Vec<String> {
    let answer = |metric: Metric| {
        let fits = Vec::from_iter(tested(results).filter(|summary| summary.metric == metric));
        (!fits.is_empty())
            .then(|| best_winner(results, &fits).unwrap_or_else(|| no_winner(results, &fits)))
    };

    let answers = Vec::from_iter([Metric::Accuracy, Metric::Mae].into_iter().filter_map(answer));
    if answers.is_empty() { regression(results).into_iter().collect() } else { answers }
}

/// Of `fits` that have one metric.
fn best_winner(results: &Results, fits: &[&Summary]) -> Option<String> {
    let baseline = |summary: &Summary| results.baseline(&summary.experiment).unwrap_or_default();
    let winners = Vec::from_iter(fits.iter().copied().filter(|fit| is_winner(results, fit)));
    let top = best(winners.iter(), |summary| match summary.metric {
        Metric::Mae => -summary.test.unwrap_or_default() / baseline(summary),
        _ => summary.test_low.unwrap_or_default() - baseline(summary),
    })?;

    let others = match (winners.len(), fits.len()) {
        (_, 1) => String::new(),
        (1, all) => format!(" It is the only one of {all} fits that does."),
        (winners, all) => format!(" In all, {winners} of {all} fits do."),
    };
    let unit = if top.metric == Metric::Mae { results.unit(&top.experiment) } else { "" };
    Some(format!(
        "{} beats the baseline, with a test {} of {}{unit} ({}) against {}.{others}",
        results.name_of(top),
        metric_name(top.metric),
        score(top.test, top.metric),
        interval(top.test_low, top.test_high, top.metric),
        figure(baseline(top), top.metric)
    ))
}

fn no_winner(results: &Results, fits: &[&Summary]) -> String {
    let mut detectable = Vec::from_iter(fits.iter().filter_map(|summary| summary.detectable));
    detectable.sort_by(f64::total_cmp);

    let Summary { metric, ref experiment, .. } = *fits[0];
    let (whole, least, unit) = match metric {
        Metric::Mae => {
            (results.baseline(experiment).unwrap_or_default(), 0.0, results.unit(experiment))
        }
        _ => (1.0, 0.001, ""),
    };
    let few = if fits.iter().any(|summary| summary.seeds > 1) { "seeds" } else { "test rows" };
    let reach = match detectable.get(detectable.len() / 2) {
        Some(&gain) if gain < LARGE_GAIN * whole => {
            format!(" A gain of about {}{unit} would have shown.", figure(gain.max(least), metric))
        }
        Some(_) => format!(" But with so few {few}, even a large gain would not have shown."),
        None => String::new(),
    };

    let any_leaks = honest(results).count() < results.learned().count();
    let but = if any_leaks { " without a leak" } else { "" };
    format!("No model beats the baseline's {}{but}.{reach}", metric_name(metric))
}

fn regression(results: &Results) -> Option<String> {
    let fits = honest(results).filter(|summary| summary.metric == Metric::R2);
    let (top, test) = best(fits.filter_map(|fit| Some((fit, fit.test?))), |(_, test)| *test)?;
    if test <= 0.0 {
        return Some("No model has a test R² above 0: none does better than the mean.".into());
    }
    Some(format!(
        "{} has the best test R², {}. An R² is not tested against chance.",
        results.name_of(top),
        score(top.test, top.metric)
    ))
}

/// Where the table's marks and the answer seem to disagree, or the answer is too kind.
pub(super) fn doubts(results: &Results) -> impl Iterator<Item = String> {
    let doubts = [lucky(results), too_few_seeds(results), below(results), swept(results)];
    doubts.into_iter().flatten()
}

fn lucky(results: &Results) -> Option<String> {
    let above = tested(results).filter(|summary| summary.verdict == Some(Verdict::Above));
    let marks = above.filter(|summary| !is_winner(results, summary)).count();
    let fits = count(tested(results).count());
    (marks > 0).then(|| format!("Among {fits} fits, luck could explain {marks} of the marks ▲."))
}

fn too_few_seeds(results: &Results) -> Option<String> {
    let is_steady = |summary: &&Summary| {
        summary.seeds > 1 && 2 * summary.seeds_above > summary.seeds && !is_winner(results, summary)
    };
    let steady = Vec::from_iter(tested(results).filter(is_steady));
    let tally = |summary: &&Summary| {
        let Summary { seeds, seeds_above, .. } = summary;
        format!("{} in {seeds_above} of {seeds} seeds", results.name_of(summary))
    };

    let seeds = steady.first()?.seeds;
    Some(format!(
        "{} the baseline: {}. But {seeds} seeds are too few to bound the mean; run more.",
        if results.has(Metric::Mae) { "Better than" } else { "Above" },
        list(steady.iter().map(tally))
    ))
}

fn below(results: &Results) -> Option<String> {
    let level = ALPHA / results.experiments.len() as f64;
    let is_below = |summary: &&Summary| {
        summary.verdict == Some(Verdict::Below) && summary.p_value.is_some_and(|p| p < level)
    };
    let names = Vec::from_iter(tested(results).filter(is_below).map(|fit| results.name_of(fit)));
    let worse = if results.has(Metric::Mae) { "Worse than" } else { "Below" };
    (!names.is_empty()).then(|| format!("{worse} the baseline: {}.", list(names)))
}

fn swept(results: &Results) -> Option<String> {
    let points = results.experiments.iter().filter(|point| !point.sweep.is_empty()).count();
    (points > 1).then(|| {
        "The best point of a sweep is picked on the test rows, which flatters its score. A \
         model's 'tune' chooses its parameters without them."
            .to_owned()
    })
}
