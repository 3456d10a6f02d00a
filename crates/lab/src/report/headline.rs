//! The headline on the test scores, which names only winners, and its caveats.

use fliplab_core::stats::ALPHA;
use fliplab_core::text::{count, plural};
use fliplab_learn::score::{Metric, Verdict};
use indexmap::IndexMap;

use super::numbers::{figure, interval, metric_name, score};
use super::ranking::{Ranked, ranked};
use super::views::{best, distinct, list};
use crate::config::CURVE_KEY;
use crate::experiment::{ExperimentInfo, FreshTest, Results, Summary};

/// A run is underpowered if it cannot detect this gain in accuracy, or this share of an error.
const LARGE_GAIN: f64 = 0.2;

fn leak_free(results: &Results) -> impl Iterator<Item = &Summary> {
    results.learned().filter(|summary| summary.leaks.is_empty())
}

fn tested(results: &Results) -> impl Iterator<Item = &Summary> {
    leak_free(results).filter(|summary| summary.verdict.is_some())
}

/// A sentence on the accuracies and one on the errors, for those that were tested.
pub(super) fn answers(results: &Results) -> Vec<String> {
    let ranking = ranked(results);
    let answer = |metric: Metric| {
        let fits = Vec::from_iter(tested(results).filter(|summary| summary.metric == metric));
        let is_rival = |row: &&Ranked| row.fit.metric == metric && row.fit.leaks.is_empty();
        let rivals = Vec::from_iter(ranking.iter().filter(is_rival).copied());
        let winners = rivals.iter().copied().filter(|row| row.wins);
        (!fits.is_empty()).then(|| match best(winners, |row| row.gain().unwrap_or_default()) {
            Some(top) => best_winner(results, top, &rivals, distinct(fits.iter().copied())),
            None => no_winner(results, &fits),
        })
    };

    let answers = Vec::from_iter([Metric::Accuracy, Metric::Mae].into_iter().filter_map(answer));
    if answers.is_empty() { regression(results).into_iter().collect() } else { answers }
}

/// The sentence on the `top` winner among `rivals`, which share a metric. `models` were tested.
fn best_winner(results: &Results, top: Ranked, rivals: &[Ranked], models: usize) -> String {
    let Ranked { fit, baseline, .. } = top;
    let (name, metric, unit) = (results.name_of(fit), fit.metric, results.unit_of(fit));
    let ends = interval(fit.test_low, fit.test_high, metric);
    let test = format!("test {} {}{unit} ({ends})", metric_name(metric), score(fit.test, metric));

    let baseline = score(baseline, metric);
    if models == 1 {
        return format!("{name} beats the baseline: {test} against {baseline}.");
    }

    let winners = || rivals.iter().filter(|row| row.wins);
    let tied = winners().filter(|row| !row.differs_in_test(&top, results));
    let mut tied = IndexMap::<_, _>::from_iter(tied.map(|row| (row.fit.outcome(), row.fit)));
    tied.shift_remove(&fit.outcome());

    let winners = distinct(winners().map(|row| row.fit));
    let beat = if winners == 1 { "beats" } else { "beat" };
    let tally = format!("{} of {} models {beat} the baseline.", count(winners), count(models));

    if !tied.is_empty() {
        let others = results.names_of(&Vec::from_iter(tied.into_values()));
        let lead = format!("{name} has {test} against {baseline}");
        return format!("{tally} {lead}, and does not surely differ from {others}.");
    }

    // A rival with a larger gain that may be luck ranks lower.
    let is_top = rivals.iter().all(|other| other.gain() <= top.gain());
    let best = match results.experiment(&fit.experiment).and_then(ExperimentInfo::games_on_curve) {
        Some(_) => "With the most games",
        None if is_top => "Best",
        None => "Best sure winner",
    };
    format!("{best}: {name}, {test} against a baseline of {baseline}. {tally}")
}

/// How the narrow winners did on fresh games.
pub(super) fn fresh_tests(results: &Results) -> impl Iterator<Item = String> {
    [true, false].into_iter().filter_map(|holds| {
        let retested = leak_free(results).filter_map(|fit| Some((fit, fit.fresh?)));
        let mut retested = Vec::from_iter(retested);
        retested.retain(|(_, fresh)| (fresh.verdict == Verdict::Above) == holds);

        let (fit, FreshTest { games, test, test_low, test_high, baseline, .. }) =
            *retested.first()?;
        let [test, baseline] = [test, baseline].map(|score| figure(score, fit.metric));
        let ends = interval(Some(test_low), Some(test_high), fit.metric);
        let (name, games) = (results.name_of(fit), plural(games, "fresh game"));
        let more = match retested.len() - 1 {
            0 => String::new(),
            more => format!(" The same goes for {} more.", count(more)),
        };
        let (lead, and) = if holds { ("won", "and again") } else { ("led", "but not") };
        Some(format!(
            "{name} {lead} narrowly, {and} on {games}: {test} ({ends}) against {baseline}.{more}"
        ))
    })
}

fn no_winner(results: &Results, fits: &[&Summary]) -> String {
    let mut detectable = Vec::from_iter(fits.iter().filter_map(|summary| summary.detectable));
    detectable.sort_by(f64::total_cmp);

    let Summary { metric, ref experiment, .. } = *fits[0];
    let baseline = results.baseline(experiment).unwrap_or_default();
    let (scale, min_gain, unit) = match metric {
        Metric::Mae => (baseline, 0.0, results.unit(experiment)),
        _ => (1.0, 0.001, ""),
    };
    let few = if fits.iter().any(|summary| summary.seeds > 1) { "seeds" } else { "test rows" };
    let power = match detectable.get(detectable.len() / 2) {
        Some(&gain) if gain < LARGE_GAIN * scale => {
            let gain = figure(gain.max(min_gain), metric);
            format!(" The run could have detected a gain of about {gain}{unit}.")
        }
        Some(_) => format!(" But with so few {few}, even a large gain could go undetected."),
        None => String::new(),
    };

    let any_leaks = leak_free(results).count() < results.learned().count();
    let but = if any_leaks { " without a leak" } else { "" };
    format!("No model beats the baseline's {}{but}.{power}", metric_name(metric))
}

fn regression(results: &Results) -> Option<String> {
    let fits = leak_free(results).filter(|summary| summary.metric == Metric::R2);
    let (top, test) = best(fits.filter_map(|fit| Some((fit, fit.test?))), |(_, test)| *test)?;
    if test <= 0.0 {
        return Some("No model has a test R² above 0: none does better than the mean.".into());
    }
    let (name, r2) = (results.name_of(top), figure(test, Metric::R2));
    Some(format!("{name} has the best test R², {r2}. An R² is not tested against chance."))
}

/// Caveats for where the table's marks seem to contradict the headline, or it is too optimistic.
pub(super) fn caveats(results: &Results) -> impl Iterator<Item = String> {
    let ranking = ranked(results);
    let unproven = ranking.iter().filter(|ranked| !ranked.wins && ranked.fit.leaks.is_empty());
    let unproven = Vec::from_iter(unproven.map(|ranked| ranked.fit));

    let of_verdicts = [lucky(results, &unproven), too_few_seeds(results, &unproven)];
    of_verdicts.into_iter().chain([below(results), swept(results)]).flatten()
}

fn lucky(results: &Results, unproven: &[&Summary]) -> Option<String> {
    let marks = distinct(
        unproven
            .iter()
            .copied()
            .filter(|fit| fit.verdict == Some(Verdict::Above) && fit.fresh.is_none()),
    );
    let models = count(distinct(tested(results)));
    (marks > 0)
        .then(|| format!("Among {models} models, luck could explain {marks} of the marks ▲."))
}

fn too_few_seeds(results: &Results, unproven: &[&Summary]) -> Option<String> {
    let is_steady =
        |fit: &&Summary| fit.fresh.is_none() && fit.seeds > 1 && 2 * fit.seeds_above > fit.seeds;
    let steady = Vec::from_iter(unproven.iter().copied().filter(is_steady));
    let tally = |summary: &&Summary| {
        let Summary { seeds, seeds_above, .. } = summary;
        format!("{} in {seeds_above} of {seeds} seeds", results.name_of(summary))
    };

    let seeds = steady.first()?.seeds;
    let above = if results.has(Metric::Mae) { "Better than" } else { "Above" };
    let claim = format!("{above} the baseline: {}.", list(&steady, tally));
    Some(format!("{claim} But {seeds} seeds are too few to bound the mean; run more."))
}

fn below(results: &Results) -> Option<String> {
    let level = ALPHA / results.experiments.len() as f64;
    let is_below = |summary: &&Summary| {
        summary.verdict == Some(Verdict::Below) && summary.p_value.is_some_and(|p| p < level)
    };
    let fits = Vec::from_iter(tested(results).filter(is_below));
    let worse = if results.has(Metric::Mae) { "Worse than" } else { "Below" };
    (!fits.is_empty()).then(|| format!("{worse} the baseline: {}.", results.names_of(&fits)))
}

fn swept(results: &Results) -> Option<String> {
    let is_swept = |point: &&ExperimentInfo| point.sweep.keys().any(|key| key != CURVE_KEY);
    let points = results.experiments.iter().filter(is_swept).count();
    (points > 1 && !results.winners.is_empty()).then(|| {
        "The best point of a sweep is picked on the test rows, which flatters its score. A \
         model's `tune` chooses its parameters without them, and `confirm` tests it anew."
            .to_owned()
    })
}
