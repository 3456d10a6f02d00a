//! What a run found, in words. The first sentence is the answer.

use fliplab_core::feature::DropReason;
use fliplab_core::game::GameName;
use fliplab_core::text::{count, plural};
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::Metric;
use indexmap::IndexSet;

use super::breakdown::BreakdownView;
use super::ceiling;
use super::headline::{answers, caveats, fresh_tests};
use super::leaks::{known_positions, leaks};
use super::numbers::{range, rating, share};
use super::ranking::differ_in_play;
use super::ratings::{rating_in_full, scale_note};
use super::views::{best, lines_lost, list, quoted};
use crate::experiment::{ExperimentInfo, Results, Strength};

impl Results {
    /// The run's main finding. Names stand between backticks.
    #[doc(hidden)]
    pub fn answer(&self) -> String {
        findings(self).swap_remove(0)
    }
}

pub(super) fn findings(results: &Results) -> Vec<String> {
    let mut sentences = answers(results);
    sentences.extend(fresh_tests(results));
    sentences.extend(ceiling::sentences(results));
    sentences.extend(BreakdownView::leading(results).iter().map(BreakdownView::sentence));
    let at = if results.is_about_play() { 0 } else { sentences.len() };
    sentences.splice(
        at..at,
        exact(results).into_iter().chain(play(results)).chain(best_rating(results)),
    );
    sentences.extend(caveats(results));
    sentences.extend(leaks(results));
    sentences.extend(known_positions(results));
    sentences.extend(overfitting(results));
    sentences.extend(refusals(results));
    sentences.extend(outside_engine(results));

    let data_notes: IndexSet<String> = results.experiments.iter().flat_map(data_notes_of).collect();
    sentences.extend(data_notes.into_iter().take(3));
    if !results.failures.is_empty() {
        sentences.push(format!("{} failed.", plural(results.failures.len(), "fit")));
    }
    if sentences.is_empty() {
        sentences.push("No model was tested against the baseline.".into());
    }
    sentences
}

/// These are apart from the findings, since the terminal prints them during the run.
pub(super) fn warnings(results: &Results) -> impl Iterator<Item = String> {
    results.warnings.iter().map(|warning| format!("Warning: {warning}."))
}

fn overfitting(results: &Results) -> Option<String> {
    let overfit = Vec::from_iter(results.learned().filter(|summary| summary.overfits));
    (!overfit.is_empty()).then(|| {
        let is_better = if results.has(Metric::Mae) { "is far better than" } else { "far exceeds" };
        let names = results.names_of(&overfit);
        format!("Train {is_better} test for {names}, which is a sign of overfitting.")
    })
}

/// Why models did not play, other than for a leak.
fn refusals(results: &Results) -> Vec<String> {
    let leak_free = results.results.iter().filter(|entry| entry.leaks.is_empty());
    let learned = leak_free.filter(|entry| entry.model != BASELINE);
    let reasons: IndexSet<_> = learned.filter_map(|entry| entry.cannot_play.as_ref()).collect();
    let sentence = |why: &String| format!("A model did not play, because {why}.");
    reasons.into_iter().take(3).map(sentence).collect()
}

fn outside_engine(results: &Results) -> Option<String> {
    let in_data = results.experiments.iter().any(|experiment| !experiment.regenerable);
    let in_play = results.learned().flat_map(|summary| &summary.play).any(|play| !play.repeatable);
    let caveat = "An outside engine took part, so the seed may not give these games again.";
    (in_data || in_play).then(|| caveat.to_owned())
}

/// Facts about the data that a reader of the scores would not expect.
fn data_notes_of(experiment: &ExperimentInfo) -> Vec<String> {
    let ExperimentInfo { settings, games, duplicates, dropped, .. } = experiment;
    let is_othello = settings.games.as_ref().is_some_and(|games| games.game == GameName::Othello);

    let mut sentences = Vec::new();
    match (*games, dropped.0.get(&DropReason::MissingValue)) {
        (None, _) if settings.positions.is_some() => {
            for (why, rows) in &dropped.0 {
                if !matches!(why, DropReason::Filtered | DropReason::Repeated) {
                    sentences.push(format!("Dropped: {} {why}.", plural(rows, "position")));
                }
            }
        }
        (None, Some(rows)) => {
            let rows = plural(rows, "row");
            sentences.push(format!("Dropped from the table: {rows} with a missing value."));
        }
        (Some(games), _) if is_othello && 2 * duplicates > games => {
            let distinct = count(games - duplicates);
            sentences.push(format!("Only {distinct} of the {} games differ.", count(games)));
        }
        _ => {}
    }
    if let Some(&moves) = dropped.0.get(&DropReason::RandomOpening) {
        sentences.push(format!("Left out: {}.", plural(moves, "random opening move")));
    }
    if let Some(moves) = dropped.0.get(&DropReason::NotACandidate) {
        let (moves, candidates) = (plural(moves, "move"), settings.rows.candidates);
        sentences.push(format!("Left out: {moves} outside the {candidates} of `rows.candidates`."));
    }
    if settings.table.is_some() && *duplicates > 0 {
        let copies = format!("Copies in the table: {}.", plural(*duplicates, "row"));
        sentences.push(format!("{copies} No copy of a test row is trained on."));
    }
    if let Some(rounds) = &settings.rounds {
        let rounds = plural(rounds.count, "round");
        sentences.push(format!("These are the models after {rounds} of self-play."));
    }
    sentences
}

fn exact(results: &Results) -> Option<String> {
    let figures = results.learned().filter_map(|summary| Some((summary, summary.exact.as_ref()?)));
    let figures = Vec::from_iter(figures);
    let (top, exact) = best(figures.iter().copied(), |(fit, _)| fit.play_sort_key())?;

    let baselines = results.summary.iter().filter(|fit| fit.model == BASELINE);
    let baseline_loses_fewer = baselines
        .filter_map(|fit| fit.exact.as_ref())
        .any(|other| lines_lost(other) < lines_lost(exact));
    let fewest = if baseline_loses_fewer {
        ", more than the baseline can"
    } else if figures.len() > 1 {
        ", the fewest of all"
    } else {
        ""
    };

    let lines = match (exact.lost_lines_first, exact.lost_lines_second) {
        (0, 0) => "cannot be beaten".to_owned(),
        (first, second) => {
            let (first, second) = (plural(first, "line"), plural(second, "line"));
            format!("can lose {first} as first player and {second} as second{fewest}")
        }
    };

    let (name, score) = (results.name_of(top), share(exact.score_against_random));
    Some(format!("{name} {lines}; its exact expected score against random is {score}."))
}

fn best_rating(results: &Results) -> Option<String> {
    let rated = || results.learned().filter_map(|fit| Some((fit, fit.rating.as_ref()?)));
    let (top, rating) = best(rated(), |(_, rating)| rating.rating)?;
    let (name, rating) = (results.name_of(top), rating_in_full(rating));
    Some(match rated().count() {
        1 => format!("{name} rates {rating}. {}", scale_note()),
        _ => format!("The highest rating is that of {name}, {rating}. {}", scale_note()),
    })
}

fn play(results: &Results) -> Option<String> {
    let players = || results.learned().filter(|summary| !summary.play.is_empty());
    let top = best(players(), |summary| summary.strength().unwrap_or_default())?;

    // `exact` writes the sentence for a model with exact scores.
    if top.exact.is_some() {
        return None;
    }

    let result = |Strength { opponent, standing, .. }: &Strength| {
        let interval = range(Some(standing.low), Some(standing.high));
        let (score, opponent) = (share(standing.score), quoted(opponent));
        format!("{score} against {opponent} ({interval}; {})", rating(standing))
    };

    let rivals = players().count();
    let caveat = match top.play.iter().all(|play| play.standing.may_be_lucky(rivals)) {
        true => format!(" As the best of {}, it may owe that to luck.", count(rivals)),
        false => String::new(),
    };

    let (name, scores) = (results.name_of(top), list(&top.play, result));
    let mut others = players().filter(|fit| results.identity(fit) != results.identity(top));
    let is_ahead =
        others.clone().all(|other| differ_in_play(top, other)) && others.next().is_some();
    let does_best = if is_ahead { "does best, and " } else { "" };
    Some(format!("In play {name} {does_best}scores {scores}.{caveat}"))
}
