//! Intervals, tests and ratings. Rows of one game are not independent, so the game is the unit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The level of every test; intervals cover the rest.
pub(crate) const ALPHA: f64 = 0.05;

/// The normal distribution's 97.5% point.
const Z: f64 = 1.96;

/// A difference of shares below this is rounding.
const TINY: f64 = 1e-12;

/// With fewer units' worth of right answers than this, or of wrong ones, their spread says too
/// little about the units that were not seen.
const FEW: f64 = 5.0;

/// Decisions that belong together, and their credit: right answers, or absolute errors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cluster {
    /// Stands for their game, their group of a table, or their opening.
    pub(crate) unit: u64,
    pub(crate) credit: f64,
    pub(crate) size: u32,
}

impl Cluster {
    /// Adds more decisions of the same unit.
    pub(crate) fn absorb(&mut self, more: Self) {
        self.credit += more.credit;
        self.size += more.size;
    }
}

/// A mean, its standard error, and how much lies behind them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    error: f64,
    /// The samples whose spread gave the error: the units, or the seeds.
    samples: usize,
    /// The independent units.
    pub(crate) units: usize,
    /// Of a difference, the units in which the two sides differ at all.
    differing: usize,
    /// Its p-value allows for so many times its error.
    inflation: f64,
}

/// What one unit adds to a difference.
#[derive(Default)]
struct Contribution {
    influence: f64,
    lead: f64,
}

impl Estimate {
    /// The mean credit of a decision.
    pub(crate) fn of(clusters: &[Cluster]) -> Self {
        Self::difference(clusters, &[])
    }

    /// The mean of `a` minus that of `b`, paired by unit. The two may have different rows.
    pub(crate) fn difference(a: &[Cluster], b: &[Cluster]) -> Self {
        let mut mean = 0.0;
        let mut by_unit = BTreeMap::<u64, Contribution>::new();
        for (clusters, sign) in [(a, 1.0), (b, -1.0)] {
            let rows = clusters.iter().map(|cluster| f64::from(cluster.size)).sum::<f64>().max(1.0);
            let own = clusters.iter().map(|cluster| cluster.credit).sum::<f64>() / rows;
            mean += sign * own;
            for &Cluster { unit, credit, size } in clusters {
                let unit = by_unit.entry(unit).or_default();
                unit.influence += sign * (credit - own * f64::from(size)) / rows;
                unit.lead += sign * credit / f64::from(size);
            }
        }

        let units = by_unit.len();
        let squares: f64 = by_unit.values().map(|unit| unit.influence.powi(2)).sum();
        let error = (squares * units as f64 / (units as f64 - 1.0)).sqrt();
        let differing = by_unit.values().filter(|unit| unit.lead.abs() > TINY).count();
        Self { mean, error, samples: units, units, differing, inflation: 1.0 }
    }

    /// The mean over seeds. Where all seeds split the same games, `overlap` is test rows over
    /// training rows (Nadeau and Bengio); where each has its own, it is 0.
    pub(crate) fn over_seeds(scores: &[f64], overlap: f64) -> Self {
        let (seeds, mean) = (scores.len(), mean(scores));
        let variance =
            scores.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (seeds as f64 - 1.0);
        let error = (variance * (1.0 / seeds as f64 + overlap)).sqrt();
        Self { mean, error, samples: seeds, units: seeds, differing: seeds, inflation: 1.0 }
    }

    /// This mean over seeds, given the `pooled` estimate from all of their units. Seeds that
    /// `repeat` each other's units agree for that reason alone, and are no surer than those.
    pub(crate) fn resting_on(self, pooled: Self, repeat: bool) -> Self {
        let spread = if repeat && pooled.half_width() > self.half_width() { pooled } else { self };
        Self { mean: self.mean, error: spread.error, samples: spread.samples, ..pooled }
    }

    /// With a factor of 1 or -1.
    pub(crate) fn signed(self, sign: f64) -> Self {
        Self { mean: sign * self.mean, ..self }
    }

    /// This estimate, tested as if its error were `inflation` times as large.
    pub(crate) fn doubted(self, inflation: f64) -> Self {
        Self { inflation, ..self }
    }

    fn student(self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, self.samples as f64 - 1.0).ok()
    }

    fn half_width(self) -> Option<f64> {
        Some(self.student()?.inverse_cdf(1.0 - ALPHA / 2.0) * self.error)
    }

    /// Student's 95% interval. A single unit has none.
    pub(crate) fn interval(self) -> Option<(f64, f64)> {
        self.half_width().map(|half_width| (self.mean - half_width, self.mean + half_width))
    }

    /// That of a share, which lies between 0 and 1.
    pub(crate) fn share_interval(self) -> Option<(f64, f64)> {
        Some(with_unseen(self.mean, self.interval()?, self.units, 0.0))
    }

    /// That of a difference of shares.
    pub(crate) fn lead_interval(self) -> Option<(f64, f64)> {
        Some(with_unseen(self.mean, self.interval()?, self.units, -1.0))
    }

    /// The two-sided p-value of a true mean of 0. It is never below the chance that all of the
    /// differing units fall to one side.
    pub(crate) fn p_value(self) -> f64 {
        let Some(t) = self.student().filter(|_| self.mean.abs() > TINY) else { return 1.0 };
        let all_one_way = 0.5f64.powf(self.differing as f64 - 1.0).min(1.0);
        let errors = self.mean.abs() / (self.error * self.inflation);
        (2.0 * t.sf(errors.min(1e9))).max(all_one_way)
    }

    /// The difference that one test among `tests` would find four times in five.
    pub(crate) fn detectable(self, tests: usize) -> Option<f64> {
        let t = self.student().filter(|_| self.error > 0.0)?;
        Some((t.inverse_cdf(1.0 - ALPHA / 2.0 / tests as f64) + t.inverse_cdf(0.8)) * self.error)
    }
}

/// Keeps the interval of a `mean` between `least` and 1. Where its spread is nil or rests on
/// [`FEW`] units, it also leaves room for a share of unseen units with any score: the share that
/// Wilson's interval allows when all `units` are alike.
fn with_unseen(mean: f64, (low, high): (f64, f64), units: usize, least: f64) -> (f64, f64) {
    let (below, above) = (mean - least, 1.0 - mean);
    let is_scant = high - low < TINY || units as f64 * below.min(above) < FEW;
    let unseen = if is_scant { Z * Z / (units as f64 + Z * Z) } else { 0.0 };
    (low.min(mean - unseen * below).max(least), high.max(mean + unseen * above).min(1.0))
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Whether so many `hits` of `tries` lie three standard errors above a `share` of them.
pub(crate) fn surely_exceeds(hits: usize, tries: usize, share: f64) -> bool {
    let expected = share * tries as f64;
    hits as f64 > expected + 3.0 * (expected * (1.0 - share)).sqrt()
}

/// Holm's correction of p-values that are read together.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));

    let mut corrected = vec![0.0; order.len()];
    let mut floor = 0.0f64;
    for (place, &i) in order.iter().enumerate() {
        floor = floor.max(p_values[i] * (order.len() - place) as f64).min(1.0);
        corrected[i] = floor;
    }
    corrected
}

/// The mean score of a match and its 95% interval, from how many pairs scored 0, ¼, ½, ¾ and 1.
pub(crate) fn match_score(pairs: [u64; 5]) -> (f64, f64, f64) {
    let n = pairs.iter().sum::<u64>() as f64;
    let average = |f: &dyn Fn(f64) -> f64| {
        (0..5).map(|i| pairs[i] as f64 * f(i as f64 / 4.0)).sum::<f64>() / n
    };
    let score = average(&|x| x);
    let variance = average(&|x| (x - score).powi(2));

    // Where all pairs were alike, Clopper and Pearson bound the share of pairs that are not.
    let unseen = if variance < TINY { 1.0 - (ALPHA / 2.0).powf(1.0 / n) } else { 0.0 };
    let half_width = Z * (variance / n).sqrt();
    let interval =
        (score - half_width - unseen * score, score + half_width + unseen * (1.0 - score));

    let (low, high) = with_unseen(score, interval, n as usize, 0.0);
    (score, low, high)
}

/// Whether a match's `score`, whose interval begins at `low`, seems to be above a half only for
/// being the best of so many `matches`.
pub(crate) fn may_be_lucky(score: f64, low: f64, matches: usize) -> bool {
    let p_value = 2.0 * Normal::standard().sf(Z * (score - 0.5) / (score - low));
    low > 0.5 && p_value * matches as f64 >= ALPHA
}

/// The rating difference that a score implies.
pub(crate) fn elo(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// A score that has a rating: a clean sweep counts as if one game were drawn.
pub(crate) fn finite_score(score: f64, games: u64) -> f64 {
    let margin = 0.5 / games as f64;
    score.clamp(margin, 1.0 - margin)
}

/// Bradley–Terry ratings with mean 0, where `scores[a][b]` is a's score in `games` games against b.
pub(crate) fn ratings(scores: &[Vec<f64>], games: u64) -> Vec<f64> {
    let mut strength = vec![1.0; scores.len()];
    for _ in 0..20_000 {
        for a in 0..scores.len() {
            let others = || (0..scores.len()).filter(move |&b| b != a);
            let won: f64 = others().map(|b| finite_score(scores[a][b], games)).sum();
            strength[a] = won / others().map(|b| 1.0 / (strength[a] + strength[b])).sum::<f64>();
        }
    }

    let ratings: Vec<f64> = strength.iter().map(|s: &f64| 400.0 * s.log10()).collect();
    ratings.iter().map(|rating| rating - mean(&ratings)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clusters(right: [f64; 5]) -> Vec<Cluster> {
        (0..5)
            .map(|g| Cluster { unit: g as u64, credit: right[g], size: [4, 3, 4, 2, 6][g] })
            .collect()
    }

    #[track_caller]
    fn assert_near(actual: &[f64], expected: &[f64], tolerance: f64) {
        assert!(
            actual.iter().zip(expected).all(|(a, e)| (a - e).abs() < tolerance),
            "{actual:?} is not {expected:?}"
        );
    }

    #[test]
    fn the_error_by_game_agrees_with_statsmodels() {
        let estimate = Estimate::of(&clusters([3., 1., 4., 0., 5.]));
        let (low, _) = estimate.interval().unwrap();
        assert_near(
            &[estimate.mean, estimate.error, low],
            &[0.684211, 0.137322, 0.684211 - 2.776445 * 0.137322],
            1e-5,
        );
    }

    #[test]
    fn a_paired_difference_is_the_same_formula_on_each_games_difference() {
        let paired =
            Estimate::difference(&clusters([4., 2., 4., 1., 6.]), &clusters([1., 1., 0., 1., 1.]));
        assert_near(&[paired.mean, paired.error], &[0.684211, 0.137322], 1e-6);
    }

    #[test]
    fn a_model_equal_to_the_baseline_has_p_of_one() {
        let same = clusters([3., 1., 4., 0., 5.]);
        assert_eq!(Estimate::difference(&same, &same).p_value(), 1.0);
    }

    /// One row a unit, of which the first are `right`.
    fn rows(right: u64, of: u64) -> Vec<Cluster> {
        (0..of).map(|unit| Cluster { unit, credit: f64::from(unit < right), size: 1 }).collect()
    }

    #[test]
    fn where_all_rows_are_right_or_all_wrong_the_interval_is_wilsons() {
        // statsmodels: proportion_confint(6, 6, method="wilson"), and 0 of 100.
        for (right, of, expected) in [(6, 6, [0.60967, 1.0]), (0, 100, [0.0, 0.03699])] {
            let interval = Estimate::of(&rows(right, of)).share_interval().unwrap();
            assert_near(&<[f64; 2]>::from(interval), &expected, 1e-4);
        }
    }

    #[test]
    fn three_rows_that_all_go_one_way_are_no_rarer_than_three_coins() {
        assert_eq!(Estimate::difference(&rows(3, 3), &rows(0, 3)).p_value(), 0.25);
    }

    #[test]
    fn holm_never_lets_a_larger_p_overtake_a_smaller() {
        assert_near(&holm(&[0.01, 0.04, 0.03, 0.005]), &[0.03, 0.06, 0.06, 0.02], 1e-12);
    }

    #[test]
    fn seeds_that_share_their_games_get_a_wider_error() {
        let error = |overlap| Estimate::over_seeds(&[1.0, 2.0, 3.0], overlap).error;
        assert_near(
            &[error(0.0), error(0.5)],
            &[(1.0f64 / 3.0).sqrt(), (5.0f64 / 6.0).sqrt()],
            1e-12,
        );
    }

    #[test]
    fn pair_counts_give_the_rating_that_fastchess_gives() {
        let (score, low, high) = match_score([177, 1629, 3083, 1780, 221]);
        assert_near(&[elo(score), (elo(high) - elo(low)) / 2.0], &[6.03, 3.49], 0.005);
    }

    #[test]
    fn a_clean_sweep_gives_a_bound() {
        let (score, low, high) = match_score([0, 0, 0, 0, 10]);
        // Clopper and Pearson's bound for 10 of 10, and 19.5 points of 20.
        assert_near(
            &[score, low, high, elo(finite_score(score, 20))],
            &[1.0, 0.6915, 1.0, 400.0 * 39f64.log10()],
            1e-4,
        );
    }

    #[test]
    fn ratings_recover_the_differences_that_made_the_scores() {
        let truth = [200.0, -50.0, -150.0];
        let scores =
            truth.map(|a| truth.map(|b| 1.0 / (1.0 + 10f64.powf((b - a) / 400.0))).to_vec());
        assert_near(&ratings(&scores, 1000), &truth, 1e-6);
    }
}
