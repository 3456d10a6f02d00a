//! The one estimator behind every interval and test. The decisions of a game are not independent,
//! so the game is the unit. Each rule here can only widen an interval or raise a p-value.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The significance level of every test. Intervals have the coverage `1 - ALPHA`.
pub const ALPHA: f64 = 0.05;

/// The normal distribution's 97.5% point.
pub const Z: f64 = 1.96;

/// A difference below this is rounding.
const EPSILON: f64 = 1e-12;

/// With fewer units' worth of right or of wrong answers than this, the sample variance is
/// unreliable.
const MIN_EXPECTED_COUNT: f64 = 5.0;

/// Decisions that belong together, and their credit: right answers, or absolute errors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    /// Identifies their game, their group of a table, or their opening.
    pub unit: u64,
    pub credit: f64,
    pub size: u32,
}

impl Cluster {
    /// Adds more decisions of the same unit.
    pub fn merge(&mut self, more: Self) {
        self.credit += more.credit;
        self.size += more.size;
    }
}

/// What the credit of a decision is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// From 0 to 1.
    Share,
    /// From 0 up, so a few large ones can skew the mean.
    Error,
}

impl Quantity {
    /// The bounds of the difference of two means.
    fn differences(self) -> (f64, f64) {
        let bound = if self == Self::Share { 1.0 } else { f64::INFINITY };
        (-bound, bound)
    }
}

/// A mean with its uncertainty.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    /// The bounds of the possible values.
    range: (f64, f64),
    by_unit: SamplingError,
    /// With a single seed this has no degrees of freedom, and is ignored.
    by_seed: SamplingError,
    pub(crate) units: usize,
    /// For a difference, the number of units in which the two sides differ at all.
    differing: usize,
}

/// The standard error of a mean, with its degrees of freedom and its skewness.
#[derive(Clone, Copy, Debug, Default)]
struct SamplingError {
    error: f64,
    freedom: f64,
    skew: f64,
}

impl SamplingError {
    /// `influences` holds how far each sample moves the mean. With a `long_tail`, the few samples
    /// that make most of the variance set the degrees of freedom, after Satterthwaite.
    fn of(influences: &[f64], long_tail: bool) -> Self {
        let moment = |power| influences.iter().map(|x| x.powi(power)).sum::<f64>();
        let (squares, freedom) = (moment(2), influences.len() as f64 - 1.0);
        let error = (squares * (freedom + 1.0) / freedom).sqrt();
        if !long_tail || error < EPSILON {
            return Self { error, freedom, skew: 0.0 };
        }
        let freedom = freedom.min(2.0 * squares * squares / moment(4));
        Self { error, freedom, skew: moment(3) / squares.powf(1.5) }
    }

    fn student(self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, self.freedom).ok()
    }

    /// How far the truth may lie from the mean, in a `direction` of 1 or -1. On the side of the
    /// long tail, Hall's (1992) cubic correction for skewness reaches farther than Student's t.
    fn half_width(self, direction: f64, level: f64) -> Option<f64> {
        let (t, skew) = (self.student()?.inverse_cdf(level), direction * self.skew);
        let hall = 3.0 * (1.0 - (1.0 - skew * (t + skew / 6.0)).cbrt()) / skew;
        Some(self.error * if skew > 1e-6 { hall.max(t) } else { t })
    }

    /// The level at which the interval of `mean` just reaches 0, as a two-sided p-value.
    fn p_value(self, mean: f64) -> Option<f64> {
        let (t, skew) = ((mean.abs() / self.error).min(1e9), -mean.signum() * self.skew);
        let hall = t - skew * t * t / 3.0 + skew * skew * t.powi(3) / 27.0 - skew / 6.0;
        Some(2.0 * self.student()?.sf(hall.clamp(0.0, t)))
    }
}

impl Estimate {
    /// The mean credit of a decision.
    pub fn of(clusters: &[Cluster], quantity: Quantity) -> Self {
        let estimate = Self::difference(clusters, &[], quantity);
        Self { range: (0.0, estimate.range.1), ..estimate }
    }

    /// The mean of `a` minus that of `b`, paired by unit. The two may have different rows.
    pub fn difference(a: &[Cluster], b: &[Cluster], quantity: Quantity) -> Self {
        let (mut mean, mut units) = (0.0, BTreeMap::<u64, (f64, f64)>::new());
        for (clusters, sign) in [(a, 1.0), (b, -1.0)] {
            let rows = clusters.iter().map(|cluster| f64::from(cluster.size)).sum::<f64>().max(1.0);
            let side_mean = clusters.iter().map(|cluster| cluster.credit).sum::<f64>() / rows;
            mean += sign * side_mean;
            for &Cluster { unit, credit, size } in clusters {
                let (influence, gap) = units.entry(unit).or_default();
                *influence += sign * (credit - side_mean * f64::from(size)) / rows;
                *gap += sign * credit / f64::from(size);
            }
        }

        let differing = units.values().filter(|(_, gap)| gap.abs() > EPSILON).count();
        let influences = Vec::from_iter(units.values().map(|(influence, _)| *influence));

        Self {
            mean,
            range: quantity.differences(),
            by_unit: SamplingError::of(&influences, quantity == Quantity::Error),
            by_seed: SamplingError::default(),
            units: units.len(),
            differing,
        }
    }

    /// Like [`Self::difference`], for two groups of decisions that one model has scored. A small
    /// group can vary too little by luck, so the error is never below what it would be if both had
    /// the same mean, or the same mean and spread.
    pub fn contrast(a: &[Cluster], b: &[Cluster], quantity: Quantity) -> Self {
        let rows = |clusters: &[Cluster]| clusters.iter().map(|it| f64::from(it.size)).sum::<f64>();
        let (rows_a, rows_b) = (rows(a), rows(b));
        let mean = a.iter().chain(b).map(|cluster| cluster.credit).sum::<f64>() / (rows_a + rows_b);

        let (mut influences, mut squares) = (BTreeMap::<u64, f64>::new(), 0.0);
        for (clusters, weight) in [(a, 1.0 / rows_a), (b, -1.0 / rows_b)] {
            for &Cluster { unit, credit, size } in clusters {
                let residual = credit - mean * f64::from(size);
                *influences.entry(unit).or_default() += weight * residual;
                squares += residual * residual;
            }
        }
        let of_same_mean =
            SamplingError::of(&Vec::from_iter(influences.into_values()), false).error;
        let of_same_spread = (squares / (rows_a * rows_b)).sqrt();

        let mut difference = Self::difference(a, b, quantity);
        difference.by_unit.error = difference.by_unit.error.max(of_same_mean).max(of_same_spread);
        difference
    }

    /// A share of which only its standard `error` and the number of its `units` are known.
    pub(crate) fn of_share(mean: f64, error: f64, units: usize) -> Self {
        let by_unit = SamplingError { error, freedom: units as f64 - 1.0, skew: 0.0 };
        let by_seed = SamplingError::default();
        Self { mean, range: (0.0, 1.0), by_unit, by_seed, units, differing: units }
    }

    /// An unbounded mean with a normal distribution.
    pub(crate) fn normal(mean: f64, error: f64) -> Self {
        /// So many that Student's t is the normal distribution.
        const UNITS: usize = 1 << 20;
        Self { range: (f64::NEG_INFINITY, f64::INFINITY), ..Self::of_share(mean, error, UNITS) }
    }

    /// The difference of two independent means, of which only the intervals are known.
    pub fn unpaired(a: (f64, (f64, f64)), b: (f64, (f64, f64)), quantity: Quantity) -> Self {
        let half_width = |(mean, (low, high)): (f64, (f64, f64))| (mean - low).max(high - mean);
        let error = half_width(a).hypot(half_width(b)) / Z;
        Self { range: quantity.differences(), ..Self::normal(a.0 - b.0, error) }
    }

    /// The distance of the mean from a known `value`.
    pub fn minus(self, value: f64) -> Self {
        let range = (self.range.0 - value, self.range.1 - value);
        Self { mean: self.mean - value, range, differing: self.units, ..self }
    }

    /// The mean of the seeds' `scores`, where `self` pools the units of all seeds. A few seeds can
    /// agree by luck, so the interval is never narrower than the one by unit.
    pub fn over_seeds(self, scores: &[f64]) -> Self {
        let mean = if scores.len() > 1 { mean(scores) } else { self.mean };
        let influences = Vec::from_iter(scores.iter().map(|x| (x - mean) / scores.len() as f64));
        Self { mean, by_seed: SamplingError::of(&influences, false), ..self }
    }

    /// Multiplies the variance by `factor`, for units that are correlated.
    pub fn inflated(mut self, factor: f64) -> Self {
        self.by_unit.error *= factor.sqrt();
        self
    }

    /// Multiplies a difference by a `sign` of 1 or -1.
    pub fn signed(self, sign: f64) -> Self {
        let by_unit = SamplingError { skew: sign * self.by_unit.skew, ..self.by_unit };
        Self { mean: sign * self.mean, by_unit, ..self }
    }

    /// The larger of a `figure` by unit and by seed. `None` if there is only one unit.
    fn wider(self, figure: impl Fn(SamplingError) -> Option<f64>) -> Option<f64> {
        Some(figure(self.by_unit)?.max(figure(self.by_seed).unwrap_or_default()))
    }

    /// The 95% interval. For a share with no variance, or below [`MIN_EXPECTED_COUNT`], it allows
    /// for unseen units of any score: as many as Wilson's interval does when all units are alike.
    pub fn interval(self) -> Option<(f64, f64)> {
        let half_width =
            |direction| self.wider(|error| error.half_width(direction, 1.0 - ALPHA / 2.0));
        let (mut down, mut up) = (half_width(-1.0)?, half_width(1.0)?);

        let (below, above) = (self.mean - self.range.0, self.range.1 - self.mean);
        let units = self.units as f64;
        let has_few = units * below.min(above) < MIN_EXPECTED_COUNT;
        if above.is_finite() && (self.by_unit.error < EPSILON || has_few) {
            let unseen = Z * Z / (units + Z * Z);
            (down, up) = (down.max(unseen * below), up.max(unseen * above));
        }
        Some(((self.mean - down).max(self.range.0), (self.mean + up).min(self.range.1)))
    }

    /// The two-sided p-value of a true mean of 0. It is never below the chance that all of the
    /// differing units fall to one side.
    pub fn p_value(self) -> f64 {
        let all_one_way = 0.5f64.powf(self.differing as f64 - 1.0).min(1.0);
        let p_value = self.wider(|error| error.p_value(self.mean));
        p_value.filter(|_| self.mean.abs() > EPSILON).map_or(1.0, |p| p.max(all_one_way))
    }

    /// The smallest difference that one of `tests` tests would detect with 80% power.
    pub fn detectable(self, tests: usize) -> Option<f64> {
        let levels = [1.0 - ALPHA / 2.0 / tests as f64, 0.8];
        let gain = self.wider(|error| levels.iter().map(|&at| error.half_width(-1.0, at)).sum())?;
        (gain > 0.0).then(|| gain.min(self.range.1))
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Whether `hits` out of `tries` exceeds the expected `share` by three standard errors.
pub fn significantly_exceeds(hits: usize, tries: usize, share: f64) -> bool {
    let expected = share * tries as f64;
    hits as f64 > expected + 3.0 * (expected * (1.0 - share)).sqrt()
}

/// Holm's correction of p-values for multiple comparisons.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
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
