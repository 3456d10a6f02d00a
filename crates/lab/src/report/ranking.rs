//! The fits of a report, from the best.

use std::collections::HashSet;

use fliplab_learn::model::BASELINE;
use fliplab_learn::score::{Metric, Verdict};
use indexmap::{IndexMap, IndexSet};

use super::numbers::verdict;
use super::table::{Cell, Tone};
use super::views::ExperimentView;
use crate::experiment::{Comparison, Results, Strength, Summary};

/// The length of a ranking of several experiments, in the terminal and on a page.
pub(super) const TERMINAL_ROWS: usize = 5;
pub(super) const PAGE_ROWS: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Ranked<'a> {
    pub(super) fit: &'a Summary,
    pub(super) baseline: Option<f64>,
    /// Whether it beats the baseline, corrected for all the fits of the report.
    pub(super) wins: bool,
}

impl Ranked<'_> {
    pub(super) fn gain(&self) -> Option<f64> {
        self.fit.gain_over(self.baseline)
    }

    /// Whether there is anything to rank it by.
    pub(super) fn is_measured(&self) -> bool {
        self.fit.test.is_some() || !self.fit.play.is_empty()
    }

    /// Whether the run has shown that the test scores of the two fits are not equally good.
    pub(super) fn differs_in_test(&self, other: &Self, results: &Results) -> bool {
        let (ours, theirs) = (self.fit, other.fit);
        // A model that a sweep leaves unchanged is the same fit at every point.
        let [our_points, their_points] = [ours, theirs].map(|fit| {
            let is_same =
                |other: &&Summary| other.test == fit.test && other.outcome() == fit.outcome();
            let same = results.summary.iter().filter(is_same);
            HashSet::<_>::from_iter(same.map(|fit| (&fit.experiment, &fit.model)))
        });
        let is_pair = |pair: &&Comparison| {
            let fits =
                [(&pair.experiment, &pair.model), (&pair.other_experiment, &pair.other_model)];
            let is_ours_and_theirs = |[a, b]: [usize; 2]| {
                our_points.contains(&fits[a]) && their_points.contains(&fits[b])
            };
            is_ours_and_theirs([0, 1]) || is_ours_and_theirs([1, 0])
        };
        if let Some(pair) = results.comparisons.iter().find(is_pair) {
            return pair.verdict != Verdict::Chance;
        }
        let gain = |&Self { fit, baseline, .. }: &Self| {
            let gain_at = |score: Option<f64>| fit.gain_at(score?, baseline);
            Some((gain_at(fit.test)?, (gain_at(fit.test_low)?, gain_at(fit.test_high)?)))
        };
        let both = gain(self).zip(gain(other)).filter(|_| ours.metric == theirs.metric);
        both.is_none_or(|(a, b)| differ_significantly(a, b))
    }

    /// Compared lexicographically; higher is better.
    fn sort_key(&self, by_play: bool) -> [f64; 6] {
        let kind = match (self.gain(), self.fit.metric) {
            (None, _) => 0.0,
            (_, Metric::R2) => 1.0,
            (_, Metric::Accuracy) => 3.0,
            _ => 2.0,
        };
        let [is_leak_free, wins] = [self.fit.leaks.is_empty(), self.wins].map(f64::from);
        let [gain, strength] = [self.gain(), self.fit.strength()].map(Option::unwrap_or_default);
        [
            is_leak_free,
            if by_play { self.fit.play_sort_key() } else { 0.0 },
            wins,
            kind,
            gain,
            strength,
        ]
    }

    pub(super) fn verdict(&self) -> Cell {
        match self.fit.verdict {
            _ if !self.fit.leaks.is_empty() => Cell("leak".into(), Tone::Leak),
            _ if self.fit.model == BASELINE => Cell("baseline".into(), Tone::Faint),
            Some(Verdict::Above) if !self.wins => "may be luck".into(),
            other => verdict(other, self.fit.metric),
        }
    }
}

/// Whether two independent figures, each with its interval, differ by more than luck explains.
pub(super) fn differ_significantly(a: (f64, (f64, f64)), b: (f64, (f64, f64))) -> bool {
    let margin = |(_, (low, high)): (f64, (f64, f64))| (high - low) / 2.0;
    (a.0 - b.0).abs() > margin(a).hypot(margin(b))
}

pub(super) fn differ_in_play(a: &Summary, b: &Summary) -> bool {
    let differs = |play: &Strength| {
        let scores = [Some(&play.standing), b.against(&play.opponent)];
        let [ours, theirs] = scores.map(|it| it.map(|it| (it.score, (it.low, it.high))));
        ours.zip(theirs).is_none_or(|(ours, theirs)| differ_significantly(ours, theirs))
    };
    a.exact != b.exact || a.play.iter().any(differs)
}

/// The competing fits, from the best. Those that leak come last. The order of fits that do not
/// differ means nothing, and only [`places`] are shown.
pub(super) fn ranked(results: &Results) -> Vec<Ranked<'_>> {
    let winners = results.winners.iter().map(|winner| (&winner.experiment, &winner.model));
    let winners = HashSet::<_>::from_iter(winners);
    let wins = |fit: &Summary| winners.contains(&(&fit.experiment, &fit.model));

    let by_play = results.is_about_play();
    let (mut ranking, early) = (Vec::new(), results.smaller_curve_points());
    for fits in results.by_experiment().filter(|fits| !early.contains(&*fits[0].experiment)) {
        let learned = fits.iter().filter(|fit| fit.model != BASELINE);
        ranking.extend(learned.map(|fit| Ranked { fit, baseline: fits[0].test, wins: wins(fit) }));
    }
    ranking.sort_by(|a, b| {
        let orders = b.sort_key(by_play).into_iter().zip(a.sort_key(by_play));
        let orders = orders.map(|(b, a)| b.total_cmp(&a));
        orders.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
    ranking
}

/// The experiments that get figures of their own: each variant, at the best point of any sweep.
pub(super) fn featured(results: &Results) -> Vec<ExperimentView<'_>> {
    let order = IndexSet::<_>::from_iter(ranked(results).iter().map(|row| &row.fit.experiment));
    let place = |(info, _): &ExperimentView| order.get_index_of(&info.name).unwrap_or(usize::MAX);
    let variants = results.by_variant().into_iter();
    variants.filter_map(|points| points.into_iter().min_by_key(place)).collect()
}

/// The top fits without a leak. A model with the same scores in several experiments counts once.
pub(super) fn leaders(results: &Results, places: usize) -> Vec<Ranked<'_>> {
    let mut distinct = IndexMap::new();
    for row in ranked(results).into_iter().filter(|row| row.fit.leaks.is_empty()) {
        distinct.entry(row.fit.outcome()).or_insert(row);
    }
    distinct.into_values().take(places).collect()
}

/// The place of each of `rows`, which are in order. Only winners have one, or in a run that is
/// about play those that played. Fits share a place until one surely differs from the first of
/// them.
pub(super) fn places(results: &Results, rows: &[Ranked]) -> Vec<Option<usize>> {
    let (by_play, mut first) = (results.is_about_play(), 0);
    let place = |(nth, row): (usize, &Ranked)| {
        let leader = &rows[first];
        let has_place =
            if by_play { row.fit.leaks.is_empty() && !row.fit.play.is_empty() } else { row.wins };
        if !has_place {
            return None;
        }

        let differs = match by_play {
            true => differ_in_play(row.fit, leader.fit),
            false => row.differs_in_test(leader, results),
        };
        if differs {
            first = nth;
        }
        Some(first + 1)
    };
    rows.iter().enumerate().map(place).collect()
}
