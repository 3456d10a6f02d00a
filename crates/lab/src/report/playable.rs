//! The models of a report that a person could play against.

use std::path::PathBuf;

use fliplab_core::game::Rules;
use serde::Serialize;

use super::ranking::{PAGE_ROWS, Ranked, leaders};
use super::ratings::rating_figure;
use crate::config::{Config, Registry};
use crate::experiment::{Results, Summary};

#[derive(Serialize)]
pub struct Playable {
    pub label: String,
    /// Relative to the lab's folder.
    pub file: PathBuf,
    /// Its Elo, if its run has rated it.
    pub rating: Option<String>,
    #[serde(skip)]
    pub rules: Rules,
}

impl Results {
    /// The top models that can play in a lab with this `registry`, from the strongest in play.
    #[doc(hidden)]
    pub fn playable(&self, registry: &Registry) -> Vec<Playable> {
        let mut fits = leaders(self, usize::MAX);
        let strength = |ranked: &Ranked| ranked.fit.strength().unwrap_or_default();
        fits.sort_by(|a, b| strength(b).total_cmp(&strength(a)));

        let playable = |Ranked { fit, .. }| {
            let file = self.player_file(fit)?;
            let rules = self.rules_of(fit).filter(|&rules| self.is_known(fit, rules, registry))?;
            let rating = self.seeds_of(fit).next()?.rating.as_ref().map(rating_figure);
            Some(Playable { label: self.label_of(fit), file, rating, rules })
        };
        fits.into_iter().filter_map(playable).take(PAGE_ROWS).collect()
    }

    /// Whether the `registry` has a fit's learner and features, which may be those of a script.
    fn is_known(&self, fit: &Summary, rules: Rules, registry: &Registry) -> bool {
        let Some(info) = self.experiment(&fit.experiment) else {
            return false;
        };
        let Config { models, rows, features, .. } = &info.settings;
        let kind = models.get(&fit.model).and_then(|model| model.kind.as_ref());
        registry.kinds.iter().any(|known| Some(&known.name) == kind && !known.is_pickled())
            && rows.encoder(&registry.catalog, rules, features).is_ok()
    }

    /// The rules of a fit's game; `None` for a fit on a table.
    pub(super) fn rules_of(&self, fit: &Summary) -> Option<Rules> {
        let settings = &self.experiment(&fit.experiment)?.settings;
        let of_positions = settings.positions.as_ref().map(|_| Rules::Othello);
        of_positions.or_else(|| settings.games.as_ref()?.rules().ok())
    }

    /// The model file of a fit's first seed, unless it is known that it cannot play.
    pub(super) fn player_file(&self, fit: &Summary) -> Option<PathBuf> {
        let entry = self.seeds_of(fit).next()?;
        let plays = entry.leaks.is_empty() && entry.cannot_play.is_none() && !entry.unplayable;
        plays.then(|| entry.model_file.clone())
    }
}
