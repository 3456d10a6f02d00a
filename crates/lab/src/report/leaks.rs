//! The findings on leaks, and on test positions that also occur in training.

use fliplab_core::feature::Label;
use fliplab_core::text::count;
use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{KnownShare, Leak};
use indexmap::{IndexMap, IndexSet};

use super::numbers::{interval, metric_name, score};
use super::ranking::ranked;
use super::views::{list, quoted};
use crate::experiment::{Entry, ExperimentInfo, Results};

/// Why an experiment leaks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Setting(Leak),
    FeatureSeesMove,
    FeatureAsksTeacher,
}

/// A sentence for each cause.
pub(super) fn leaks(results: &Results) -> Vec<String> {
    let mut causes = IndexMap::<Cause, (IndexSet<&String>, IndexSet<&String>)>::new();
    for ExperimentInfo { name, leaks, settings, .. } in &results.experiments {
        let label = &settings.rows.label;
        let is_taught = label.is(Label::Move) || label.is(Label::Value);
        let of_feature = if is_taught { Cause::FeatureAsksTeacher } else { Cause::FeatureSeesMove };
        for leak in leaks {
            let cause = Leak::named(leak).map_or(of_feature, Cause::Setting);
            let (experiments, names) = causes.entry(cause).or_default();
            experiments.insert(name);
            names.insert(leak);
        }
    }

    let sentence = |(cause, (experiments, names)): (Cause, (IndexSet<_>, IndexSet<_>))| {
        let names = list(&Vec::from_iter(names), quoted);
        let (cause, remedy) = match cause {
            Cause::Setting(leak) => (leak.cause().to_owned(), leak.remedy()),
            Cause::FeatureSeesMove => {
                (format!("the move itself shows in {names}"), "Those models cannot play.")
            }
            Cause::FeatureAsksTeacher => (
                format!("the player who gives the label is also asked by {names}"),
                "Ask another player, or the same at another depth.",
            ),
        };
        let experiments = list(&Vec::from_iter(experiments), quoted);
        format!("Leak in {experiments}: {cause}, so do not trust those scores. {remedy}")
    };
    causes.into_iter().map(sentence).collect()
}

/// If many test positions also occur in training: how many, and the top fit's score on the rest.
pub(super) fn known_positions(results: &Results) -> Option<String> {
    let fit = ranked(results).first()?.fit;
    let experiment = results.experiment(&fit.experiment)?;
    let known = experiment.known_positions.filter(KnownShare::is_notable)?;
    let games = match known.games == known.test_games {
        true => "All".to_owned(),
        false => format!("{} of {}", count(known.games), count(known.test_games)),
    };
    let percent = (100.0 * known.decisions as f64 / known.test_decisions as f64).round();
    let overlap = format!(
        "{games} test games pass through positions that a training game has too, in {percent}% of \
         their decisions."
    );

    let on_unseen = |model: &str| {
        let is_match = |entry: &&Entry| entry.experiment == fit.experiment && entry.model == model;
        results.results.iter().find(is_match)?.unseen
    };
    let Some((unseen, baseline)) = on_unseen(&fit.model).zip(on_unseen(BASELINE)) else {
        return Some(overlap);
    };
    Some(format!(
        "{overlap} On the unseen positions {} has a test {} of {} ({}), against a baseline of {}.",
        results.name_of(fit),
        metric_name(fit.metric),
        score(Some(unseen.test), fit.metric),
        interval(unseen.test_low, unseen.test_high, fit.metric),
        score(Some(baseline.test), fit.metric)
    ))
}
