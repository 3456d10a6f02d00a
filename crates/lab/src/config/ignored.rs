//! Keys that a config sets and that have no effect, because of its other keys.

use fliplab_core::feature::{Formula, Label};
use fliplab_learn::dataset::{RowSpec, SplitSpec};
use indexmap::IndexMap;

use super::keys::{Config, RoundsSpec, TuningGoal};

/// Why each key that is set has no effect; `None` once it has had one in any experiment.
#[derive(Default)]
pub(super) struct IgnoredKeys(IndexMap<&'static str, Option<&'static str>>);

impl IgnoredKeys {
    /// Records one experiment's `config`, as it was written. A key at its default counts as unset,
    /// because a report's config lists every key.
    pub(super) fn note(&mut self, config: &Config) {
        let mut note = |key, is_set: bool, is_ignored: bool, why| {
            if is_set {
                let reason = self.0.entry(key).or_insert(Some(why));
                *reason = reason.filter(|_| is_ignored);
            }
        };

        if let Some(games) = &config.games {
            let (has_files, why) = (!games.files.is_empty(), "the games come from files");
            note("games.black", games.black.is_some(), has_files, why);
            note("games.white", games.white.is_some(), has_files, why);
            note("games.alternate", games.alternate, has_files, why);
            note("games.random_plies", games.random_plies > 0, has_files, why);

            let why = "no games come from files";
            note("games.format", games.format.is_some(), !has_files, why);
            note("games.skip_invalid", games.skip_invalid, !has_files, why);
        }

        let is_set = config.rows.candidates != RowSpec::default().candidates;
        let why = "neither the label nor a feature counts candidates";
        note("rows.candidates", is_set, !counts_candidates(config), why);

        let SplitSpec { test, seed, folds, test_files, .. } = &config.split;
        let is_set = *test != SplitSpec::default().test;
        let why = "`folds` or `test_files` replace it";
        note("split.test", is_set, folds.is_some() || !test_files.is_empty(), why);
        note("split.seed", seed.is_some(), !test_files.is_empty(), "`test_files` decide the split");

        if let Some(play) = &config.play {
            note("play.epsilon", play.epsilon > 0.0, play.league, "`league` replaces it");
            let is_set = play.random_plies.is_some();
            note("play.random_plies", is_set, play.openings.is_some(), "`openings` replace it");
        }
        if let Some(rounds) = &config.rounds {
            let is_set = rounds.opener_share != RoundsSpec::default().opener_share;
            note("rounds.opener_share", is_set, rounds.opener.is_none(), "there is no `opener`");
        }
        if let Some(tuning) = &config.tuning {
            let (by_play, why) = (tuning.by == TuningGoal::Play, "matches decide the tuning");
            note("tuning.folds", tuning.folds.is_some(), by_play, why);
            note("tuning.validation", tuning.validation.is_some(), by_play, why);
        }
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let ignored = self.0.iter().filter_map(|(key, why)| why.map(|why| (key, why)));
        ignored.map(|(key, why)| format!("`{key}` has no effect, as {why}"))
    }
}

fn counts_candidates(Config { rows, features, .. }: &Config) -> bool {
    let is_leaf = |name: &str| !features.contains_key(name);
    let used = rows.features.iter().map(|name| Formula::resolve(name, features, &is_leaf));
    let filter = rows.filter.iter().map(|text| Formula::of_filter(text, features, &is_leaf));

    let counts = |name: &&str| *name == "candidate_squares" || name.starts_with("rank_lag");
    rows.label.is(Label::Rank)
        || used.chain(filter).flatten().any(|formula| formula.names().iter().any(counts))
}
