//! The models of a report that a person could play against.

use std::path::PathBuf;

use fliplab_core::game::Rules;
use serde::Serialize;

use super::ranking::{PAGE_ROWS, Ranked, leaders};
use crate::experiment::{Results, Summary};

#[derive(Serialize)]
pub struct Playable {
    pub label: String,
    /// Relative to the lab's folder.
    pub file: PathBuf,
    #[serde(skip)]
    pub rules: Rules,
}

impl Results {
    /// The top models that can play, from the strongest in play.
    #[doc(hidden)]
    pub fn playable(&self) -> Vec<Playable> {
        let mut fits = leaders(self, usize::MAX);
        let strength = |ranked: &Ranked| ranked.fit.strength().unwrap_or_default();
        fits.sort_by(|a, b| strength(b).total_cmp(&strength(a)));

        let playable = |Ranked { fit, .. }| {
            let (rules, file) = (self.rules_of(fit)?, self.player_file(fit)?);
            Some(Playable { label: self.label_of(fit), file, rules })
        };
        fits.into_iter().filter_map(playable).take(PAGE_ROWS).collect()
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
