//! What the figures and marks of the main tables mean.

use fliplab_learn::score::Metric;
use indexmap::IndexSet;

use super::views::{list, marked};
use crate::experiment::{Results, Summary};

pub(super) fn of_ranking(results: &Results, fits: &[&Summary], has_ties: bool) -> String {
    let mut legend = of_scores(results, fits);
    if fits.iter().any(|fit| fit.exact.is_some()) {
        legend += " Lines lost: as first player + as second.";
    }

    if has_ties {
        legend += " Models that do not surely differ share a place.";
    }

    match &results.experiments[..] {
        [only] if only.name == results.name && only.leaks.is_empty() => legend,
        [only] => format!("Experiment: {}. {legend}", marked(&only.name, &only.leaks)),
        _ if results.is_about_play() => legend + " These are the strongest in play.",
        _ => legend + " These are the sure winners that gain most over the baseline.",
    }
}

pub(super) fn of_scores(results: &Results, fits: &[&Summary]) -> String {
    let tested = |metric| fits.iter().filter(move |fit| fit.metric == metric && fit.test.is_some());
    let regressions = IndexSet::<_>::from_iter(tested(Metric::R2).map(|fit| fit.model.as_str()));
    let r2 = match Vec::from_iter(regressions).join(", ") {
        none if none.is_empty() => none,
        models => format!(" (R² for {models})"),
    };

    let with_errors = IndexSet::<_>::from_iter(tested(Metric::Mae).map(|fit| &fit.experiment));
    let error = with_errors.first().map(|first| match results.unit(first) {
        "" => "mean absolute error".to_owned(),
        unit => format!("mean absolute error in{unit}"),
    });

    let mut legend = match (error, tested(Metric::Accuracy).count()) {
        (None, 0) if r2.is_empty() => "Nothing was held out for testing.".to_owned(),
        (None, 0) => "Test R².".to_owned(),
        (None, _) => format!("Test accuracy{r2}; ▲ above and ▼ below the baseline."),
        (Some(error), accuracies) => {
            let names = list(&Vec::from_iter(with_errors), |name| (*name).clone());
            let scores = match accuracies {
                0 => format!("The test rows' {error}"),
                _ => format!("Test accuracy, but for {names} the {error}"),
            };
            format!("{scores}{r2}; ▲ better and ▼ worse than the baseline.")
        }
    };

    if fits.iter().any(|fit| !fit.play.is_empty()) {
        legend += " vs: the share of games won, with a draw as half.";
    }
    if fits.iter().any(|fit| fit.rating.is_some()) {
        legend += " Rating: Elo above random.";
    }
    if let Some(seeds @ 2..) = fits.iter().map(|fit| fit.seeds).max() {
        legend += &format!(" Means of {seeds} seeds.");
    }
    legend
}
