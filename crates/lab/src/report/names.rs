//! What a fit is called: its model, and as much of its experiment as tells it from the others.

use super::views::{ExperimentView, list, marked, plain, quoted};
use crate::experiment::{Results, Summary};

impl Results {
    /// In a sentence: "`tree` on variant `all` at `max_depth=3`".
    pub(super) fn name_of(&self, fit: &Summary) -> String {
        let (variant, point) = self.place_of(fit);
        let variant = variant.map(|name| format!(" on variant {}", quoted(name)));
        let point = point.map(|values| format!(" at {}", quoted(&values)));
        quoted(&fit.model) + &variant.unwrap_or_default() + &point.unwrap_or_default()
    }

    pub(super) fn names_of(&self, fits: &[&Summary]) -> String {
        list(fits, |fit| self.name_of(fit))
    }

    /// In a figure: "tree, all max_depth=3".
    pub(super) fn label_of(&self, fit: &Summary) -> String {
        match self.experiment_of(fit).as_str() {
            "" => fit.model.clone(),
            experiment => format!("{}, {experiment}", fit.model),
        }
    }

    /// The label with any leak mark, for the title of a figure, which may be used on its own.
    pub(super) fn title_of(&self, fit: &Summary) -> String {
        marked(&self.label_of(fit), &fit.leaks)
    }

    /// In a table: "all max_depth=3".
    pub(super) fn experiment_of(&self, fit: &Summary) -> String {
        let (variant, point) = self.place_of(fit);
        Vec::from_iter(variant.into_iter().chain(point.as_deref())).join(" ")
    }

    /// The fit's variant if there are several, and its values of the swept keys that affect it.
    fn place_of(&self, fit: &Summary) -> (Option<&str>, Option<String>) {
        let Some(info) = self.experiment(&fit.experiment) else { return (None, None) };

        let matters = |key: &String| {
            let differs_only_in_key = |(other, _): &ExperimentView| {
                let is_same = |(name, value)| name == key || other.sweep.get(name) == Some(value);
                other.variant == info.variant && info.sweep.iter().all(is_same)
            };
            let rivals = self.points().filter(differs_only_in_key).flat_map(|(_, fits)| fits);
            let mut rivals = rivals.filter(|rival| rival.model == fit.model);
            rivals.any(|rival| rival.outcome() != fit.outcome())
        };
        let swept = info.sweep.iter().filter(|(key, _)| matters(key));
        let swept =
            swept.map(|(key, value)| format!("{}={}", short_key(key, &fit.model), plain(value)));

        let has_variants = self.experiments.iter().any(|other| other.variant != info.variant);
        let point = Some(Vec::from_iter(swept).join(" ")).filter(|text| !text.is_empty());
        (info.variant.as_deref().filter(|_| has_variants), point)
    }
}

/// A config key without the prefix `models.MODEL.`.
pub(super) fn short_key<'a>(key: &'a str, model: &str) -> &'a str {
    key.strip_prefix(&format!("models.{model}.")).unwrap_or(key)
}
