//! The main tables of a study that has published scores in several variants.

use indexmap::IndexMap;

use super::legend;
use super::numbers::{ceiling_range, score, share};
use super::table::{Cell, Table, Tone};
use super::views::{ExperimentView, opponents};
use crate::experiment::{Results, Summary};

/// A table of the models that are published for every variant, and one of those that are our own.
/// The others are left to the rest of the report. `None` if the run is no such study.
pub(super) fn tables(results: &Results) -> Option<Vec<Table>> {
    let variants = Vec::from_iter(results.points());
    if variants.len() < 2 || results.by_variant().len() < variants.len() {
        return None;
    }

    let learned = || variants.iter().flat_map(|(_, fits)| comparable(fits));
    let mut times_published = IndexMap::<&str, usize>::new();
    for fit in learned() {
        *times_published.entry(&fit.model).or_default() += usize::from(fit.published.is_some());
    }
    let published = times_published.iter().filter(|&(_, &times)| times == variants.len());
    let published = Vec::from_iter(published.map(|(&model, _)| model));
    if published.is_empty() {
        return None;
    }

    let own = Vec::from_iter(learned().filter(|fit| times_published[&*fit.model] == 0));
    let shown = learned().filter(|fit| published.contains(&&*fit.model));
    let shown =
        Vec::from_iter(shown.map(|fit| Summary { play: Vec::new(), rating: None, ..fit.clone() }));
    let mut legend = legend::of_scores(results, &Vec::from_iter(shown.iter().chain(own.clone())));
    legend += " publ.: the published test score.";
    if variants.iter().any(|(info, _)| info.ceiling.is_some()) {
        legend += " ceiling: the best that any model could reach.";
    }

    let first = beside_published(&variants, &published);
    Some(match own.is_empty() {
        true => vec![first.noted(legend)],
        false => vec![first, of_own_models(results, &own).noted(legend)],
    })
}

/// The learned fits of an experiment whose scores are of the baseline's kind.
fn comparable(fits: &[Summary]) -> impl Iterator<Item = &Summary> {
    fits[1..].iter().filter(|fit| fit.metric == fits[0].metric)
}

fn beside_published(variants: &[ExperimentView], models: &[&str]) -> Table {
    let mut table = Table::new(1, ["experiment", "baseline", "ceiling"]);
    models.iter().for_each(|model| table.add_group(model, &["train", "test", "publ."]));

    for (info, fits) in variants {
        let Summary { test, metric, .. } = fits[0];
        let ceiling =
            info.ceiling.map(|ceiling| ceiling_range(ceiling, metric)).unwrap_or_default();
        let mut row = vec![fits[0].title(), score(test, metric).into(), ceiling.into()];

        for fit in models.iter().filter_map(|model| fits.iter().find(|fit| fit.model == *model)) {
            let faint = |value| Cell(score(value, metric), Tone::Faint);
            let published = fit.published.and_then(|theirs| theirs.test);
            row.extend([faint(fit.train), fit.marked_test(), faint(published)]);
        }
        table.row(row);
    }
    table.trimmed()
}

/// A model that reads no features is the same fit in many variants, and has one row for them.
fn of_own_models(results: &Results, fits: &[&Summary]) -> Table {
    let mut models = IndexMap::<&str, IndexMap<_, Vec<&Summary>>>::new();
    for &fit in fits {
        let of_model = models.entry(&fit.model).or_default();
        of_model.entry(results.identity(fit)).or_default().push(fit);
    }

    let opponents = opponents(fits.iter().copied());
    let header = ["model", "experiment", "train", "test"].map(String::from).into_iter();
    let mut table = Table::new(2, header.chain(opponents.iter().map(|name| format!("vs {name}"))));
    for same in models.values().flat_map(IndexMap::values) {
        let (fit, Cell(mut place, tone)) = (same[0], same[0].title());
        if same.len() > 1 {
            place += &format!(", and {} more", same.len() - 1);
        }

        let train = Cell(score(fit.train, fit.metric), Tone::Faint);
        let cells = [fit.model.clone().into(), Cell(place, tone), train, fit.marked_test()];
        let played = opponents.iter().map(|name| fit.against(name).map(|it| share(it.score)));
        table.row(cells.into_iter().chain(played.map(|score| score.unwrap_or_default().into())));
    }
    table.trimmed()
}
