//! The scale of a chart's axis, and its ticks.

use super::picture::rounded;

pub(super) struct Axis {
    low: f64,
    high: f64,
    logarithmic: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Axis {
    pub(super) fn new(values: &[f64], may_be_logarithmic: bool) -> Self {
        let low = values.iter().copied().fold(f64::MAX, f64::min);
        let high = values.iter().copied().fold(f64::MIN, f64::max);
        if may_be_logarithmic && low > 0.0 && high / low >= 100.0 {
            Self::logarithmic(low, high)
        } else {
            // Counts such as rounds have no halves, but scores of 0 and 1 do.
            let are_counts = high - low > 1.0 && values.iter().all(|value| value.fract() == 0.0);
            Self::linear(low, high, if are_counts { 1.0 } else { 0.0 })
        }
    }

    /// Both ends are powers of ten.
    fn logarithmic(low: f64, high: f64) -> Self {
        let (low, high) = (low.log10().floor(), high.log10().ceil());
        let powers = (low as i32..=high as i32).step_by(((high - low) / 5.0).ceil() as usize);
        let ticks = powers.map(|power| 10f64.powi(power)).map(|tick| (tick, label(tick, tick)));
        Self { low, high, logarithmic: true, ticks: ticks.collect() }
    }

    fn linear(low: f64, high: f64, least_step: f64) -> Self {
        let margin = if high - low < 1e-9 * (1.0 + high.abs()) {
            0.05 * (1.0 + high.abs())
        } else {
            0.04 * (high - low)
        };

        let (low, high) = (low - margin, high + margin);
        let unit = 10f64.powf(((high - low) / 6.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * unit);
        let step = steps.find(|step| (high - low) / step <= 6.0).unwrap_or(10.0 * unit);
        let step = step.max(least_step);

        let ticks = (0..7).map(|n| ((low / step).ceil() + f64::from(n)) * step);
        let ticks = ticks.take_while(|&tick| tick <= high);
        // Adding 0 turns -0 into 0.
        let ticks = ticks.map(|tick| (tick, label(tick + 0.0, step))).collect();
        Self { low, high, logarithmic: false, ticks }
    }

    pub(super) fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let value = if self.logarithmic { value.log10() } else { value };
        rounded(from + (to - from) * (value - self.low) / (self.high - self.low))
    }
}

/// A tick with as many digits as its `step` calls for.
fn label(tick: f64, step: f64) -> String {
    let (unit, letter) = [(1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(unit, _)| tick.abs() >= *unit && step >= unit / 10.0)
        .unwrap_or((1.0, ""));
    let places = (-(step / unit).log10() - 1e-9).ceil().max(0.0) as usize;
    let text = format!("{:.places$}{letter}", tick / unit);
    if text.len() <= 7 { text } else { format!("{tick:.0e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_get_whole_ticks_and_scores_keep_their_fractions() {
        let ticks = |values: &[f64]| {
            Vec::from_iter(Axis::new(values, false).ticks.into_iter().map(|(_, text)| text))
        };
        assert_eq!(ticks(&[1.0, 2.0, 3.0]), ["1", "2", "3"]);
        assert_eq!(ticks(&[0.0, 1.0]), ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
    }
}
