//! What a run found, in words. The first sentence is the answer.

use indexmap::IndexSet;

use super::figures::{range, rating, score, share};
use crate::arena::Keep;
use crate::experiment::{Overview, Results, Strength, Summary};
use crate::feature::{Label, Skip};
use crate::game::GameName;
use crate::model::BASELINE;
use crate::score::{Metric, Verdict};
use crate::text::{count, plural};

/// A run that could not see this gain in accuracy says nothing.
const LARGE_GAIN: f64 = 0.2;

pub(super) fn findings(results: &Results) -> Vec<String> {
    let one_sided = results.experiments.iter().filter(|experiment| is_one_sided(experiment));
    let one_sided: Vec<String> = one_sided.map(|experiment| experiment.name.clone()).collect();
    let is_honest =
        |summary: &&Summary| summary.leaks.is_empty() && !one_sided.contains(&summary.experiment);
    let honest: Vec<&Summary> = learned(results).filter(is_honest).collect();

    let answers = [accuracy(results, &honest), exact(results, &honest), play(results, &honest)];
    let warnings = [one_sided_leak(one_sided), feature_leak(results), overfitting(results)];
    let mut sentences: Vec<String> = answers.into_iter().chain(warnings).flatten().collect();
    sentences.extend(refusals(results));
    sentences.extend(outside_engine(results));

    let of_data: IndexSet<String> = results.experiments.iter().flat_map(about_data).collect();
    sentences.extend(of_data.into_iter().take(3));
    if !results.failures.is_empty() {
        sentences.push(format!("{} failed.", plural(results.failures.len(), "fit")));
    }
    if sentences.is_empty() {
        sentences.push("No model was tested against the baseline.".into());
    }
    sentences
}

fn learned(results: &Results) -> impl Iterator<Item = &Summary> {
    results.summary.iter().filter(|summary| summary.model != BASELINE)
}

fn one_sided_leak(experiments: Vec<String>) -> Option<String> {
    (!experiments.is_empty()).then(|| {
        format!(
            "Leak in {}: only one colour's wins are kept, so the outcome is just who is to move, \
             and those scores are no finding.",
            list(experiments)
        )
    })
}

fn feature_leak(results: &Results) -> Option<String> {
    let leaking = || results.experiments.iter().filter(|experiment| !experiment.leaks.is_empty());
    let features: IndexSet<String> =
        leaking().flat_map(|experiment| experiment.leaks.clone()).collect();
    (!features.is_empty()).then(|| {
        format!(
            "Leak in {}: the move itself shows in {}, so those scores are no finding and those \
             models cannot play.",
            list(leaking().map(|experiment| experiment.name.clone())),
            list(features)
        )
    })
}

fn overfitting(results: &Results) -> Option<String> {
    let overfit = learned(results).filter(|summary| summary.overfits);
    let names: Vec<String> = overfit.map(|summary| name(results, summary)).collect();
    (!names.is_empty()).then(|| {
        format!("Train far exceeds test for {}, which is a sign of overfitting.", list(names))
    })
}

/// Why models did not play, other than for a leak.
fn refusals(results: &Results) -> Vec<String> {
    let entries =
        results.results.iter().filter(|entry| entry.leaks.is_empty() && entry.model != BASELINE);
    let reasons: IndexSet<&String> =
        entries.filter_map(|entry| entry.cannot_play.as_ref()).collect();
    let sentence =
        |why: &String| format!("A model did not play, because {}.", why.replace('`', "'"));
    reasons.into_iter().take(3).map(sentence).collect()
}

fn outside_engine(results: &Results) -> Option<String> {
    let in_data = results.experiments.iter().any(|experiment| !experiment.regenerable);
    let in_play = learned(results).flat_map(|summary| &summary.play).any(|play| !play.repeatable);
    (in_data || in_play)
        .then(|| "An outside engine took part, so the seed may not give these games again.".into())
}

fn is_one_sided(Overview { settings, .. }: &Overview) -> bool {
    let keep = settings.games.as_ref().map(|games| games.keep);
    settings.rows.label.is(Label::Outcome)
        && matches!(keep, Some(Keep::BlackWins | Keep::WhiteWins))
}

/// What a reader of the scores would not expect of the data behind them.
fn about_data(experiment: &Overview) -> Vec<String> {
    let Overview { settings, games, duplicates, dropped, .. } = experiment;
    let is_othello = settings.games.as_ref().is_some_and(|games| games.game == GameName::Othello);

    let mut sentences = Vec::new();
    match (*games, dropped.0.get(&Skip::MissingValue)) {
        (None, Some(rows)) => {
            sentences.push(format!(
                "Dropped from the table: {} with a missing value.",
                plural(rows, "row")
            ));
        }
        (Some(games), _) if is_othello && 2 * duplicates > games => {
            sentences.push(format!(
                "Only {} of the {} games differ.",
                count(games - duplicates),
                count(games)
            ));
        }
        _ => {}
    }
    if let Some(rounds) = &settings.rounds {
        sentences.push(format!(
            "These are the models after {} of self-play.",
            plural(rounds.count, "round")
        ));
    }
    sentences
}

fn name(results: &Results, summary: &Summary) -> String {
    if results.experiments.len() > 1 {
        format!("{} in {}", summary.model, summary.experiment)
    } else {
        summary.model.clone()
    }
}

/// "a, b and c", cut short if there are many.
fn list(names: impl IntoIterator<Item = String>) -> String {
    let mut names: Vec<String> = names.into_iter().collect();
    if names.len() > 4 {
        let more = names.split_off(3).len();
        names.push(format!("{more} more"));
    }

    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

fn best<T>(items: impl DoubleEndedIterator<Item = T>, by: impl Fn(&T) -> f64) -> Option<T> {
    items.rev().max_by(|a, b| by(a).total_cmp(&by(b)))
}

fn accuracy(results: &Results, honest: &[&Summary]) -> Option<String> {
    let tested: Vec<&Summary> =
        honest.iter().copied().filter(|summary| summary.verdict.is_some()).collect();
    let with =
        |verdict| tested.iter().copied().filter(move |summary| summary.verdict == Some(verdict));
    let baseline = |summary: &Summary| results.baseline(&summary.experiment).unwrap_or_default();

    if let Some(top) = best(with(Verdict::Above), |summary| {
        summary.test_low.unwrap_or_default() - baseline(summary)
    }) {
        let others = match with(Verdict::Above).count() {
            _ if tested.len() == 1 => String::new(),
            1 => format!(" It is the only one of {} fits that does.", tested.len()),
            above => format!(" In all, {above} of {} fits do.", tested.len()),
        };
        let (test, interval) = (score(top.test, top.metric), range(top.test_low, top.test_high));
        return Some(format!(
            "{} beats the baseline, with a test accuracy of {test} ({interval}) against \
             {}.{others}",
            name(results, top),
            share(baseline(top))
        ));
    }

    if tested.is_empty() {
        let top = best(
            honest.iter().filter(|summary| summary.metric == Metric::R2 && summary.test.is_some()),
            |summary| summary.test.unwrap_or_default(),
        )?;
        return Some(format!(
            "{} has the best test R², {}.",
            name(results, top),
            score(top.test, top.metric)
        ));
    }

    let mut detectable: Vec<f64> = tested.iter().filter_map(|summary| summary.detectable).collect();
    detectable.sort_by(f64::total_cmp);
    let reach = detectable.get(detectable.len() / 2).map(|&gain| match gain {
        ..LARGE_GAIN => format!(" A gain of about {} would have shown.", share(gain.max(0.001))),
        _ if tested[0].seeds > 1 => {
            " But with so few seeds, even a large gain would not have shown.".to_owned()
        }
        _ => " But with so few test rows, even a large gain would not have shown.".to_owned(),
    });

    let below = with(Verdict::Below).map(|summary| name(results, summary)).collect::<Vec<_>>();
    let below = (!below.is_empty()).then(|| format!(" Below it: {}.", list(below)));
    let but = if honest.len() < results.summary.len() - results.experiments.len() {
        " without a leak"
    } else {
        ""
    };

    Some(format!(
        "No model beats the baseline's accuracy{but}.{}{}",
        reach.unwrap_or_default(),
        below.unwrap_or_default()
    ))
}

fn exact(results: &Results, honest: &[&Summary]) -> Option<String> {
    let figures = honest.iter().filter_map(|summary| Some((summary, summary.exact.as_ref()?)));
    let (top, exact) = best(figures, |(_, exact)| {
        exact.score_against_random - (exact.lost_lines_first + exact.lost_lines_second) as f64
    })?;

    let lines = match (exact.lost_lines_first, exact.lost_lines_second) {
        (0, 0) => "cannot be beaten".to_owned(),
        (first, second) => {
            format!(
                "can lose {} as first player and {} as second",
                plural(first, "line"),
                plural(second, "line")
            )
        }
    };

    Some(format!(
        "{} {lines}; its exact expected score against random is {}.",
        name(results, top),
        share(exact.score_against_random)
    ))
}

fn play(results: &Results, honest: &[&Summary]) -> Option<String> {
    let players = honest.iter().filter(|summary| !summary.play.is_empty());
    let top = best(players, |summary| {
        summary.play.iter().map(|play| play.standing.score).sum::<f64>() / summary.play.len() as f64
    })?;

    // Exact figures have a sentence of their own.
    if top.exact.is_some() {
        return None;
    }

    let result = |Strength { opponent, standing, .. }: &Strength| {
        let interval = range(Some(standing.low), Some(standing.high));
        format!("{} against {opponent} ({interval}; {})", share(standing.score), rating(standing))
    };

    Some(format!(
        "In play {} {}scores {}.",
        name(results, top),
        if honest.len() > 1 { "does best, and " } else { "" },
        list(top.play.iter().map(result))
    ))
}
