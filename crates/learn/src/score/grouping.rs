//! Sorts the values of a breakdown into a few groups: one for each value, bins of numbers, or the
//! commonest words and the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::dataset::BreakdownValues;

/// Up to this many values each get a group.
const MAX_VALUES: usize = 20;

/// With more values than that, numbers are put into bins, and only the commonest words are kept.
const MAX_BINS: f64 = 12.0;
const COMMONEST_WORDS: usize = 15;

const OTHERS: &str = "(others)";

pub(super) struct Grouping {
    /// The value of each group, or its range in words. Missing values have `null`, and come last.
    pub(super) labels: Vec<Value>,
    /// The group of each value.
    pub(super) groups: Vec<u32>,
}

impl Grouping {
    pub(super) fn of(values: &BreakdownValues) -> Self {
        match values {
            BreakdownValues::Numbers(numbers) => Self::of_numbers(numbers),
            BreakdownValues::Words(words) => Self::of_words(words),
        }
    }

    /// `group` gives each value's place among the `labels`.
    fn new<T: Copy>(
        mut labels: Vec<Value>,
        values: &[Option<T>],
        group: impl Fn(T) -> usize,
    ) -> Self {
        let groups = values.iter().map(|value| value.map_or(labels.len(), &group) as u32).collect();
        labels.push(Value::Null);
        Self { labels, groups }
    }

    fn of_numbers(numbers: &[Option<f64>]) -> Self {
        let mut sorted = Vec::from_iter(numbers.iter().flatten().copied());
        sorted.sort_unstable_by(f64::total_cmp);
        let is_binned = sorted.chunk_by(f64::eq).count() > MAX_VALUES;
        let bin = is_binned.then(|| bins(&sorted));
        let key = |number: &f64| bin.as_ref().map_or(*number, |bin| bin(*number));

        let groups = sorted.chunk_by(|a, b| key(a) == key(b));
        let ranges = Vec::from_iter(groups.map(|group| (group[0], group[group.len() - 1])));
        let label = |&(low, high): &(f64, f64)| match is_binned {
            true if low < high => format!("{} to {}", short(low), short(high)).into(),
            true => short(low).into(),
            false if low.fract() == 0.0 && low.abs() < 1e15 => (low as i64).into(),
            false => low.into(),
        };
        let group = |number: f64| ranges.partition_point(|&(_, high)| high < number);
        Self::new(ranges.iter().map(label).collect(), numbers, group)
    }

    fn of_words(words: &[Option<&str>]) -> Self {
        let mut counts = BTreeMap::<&str, usize>::new();
        words.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
        let mut kept = Vec::from_iter(counts.keys().copied());
        kept.sort_by_key(|word| Reverse(counts[word]));
        if kept.len() > MAX_VALUES {
            kept.truncate(COMMONEST_WORDS);
        }

        let labels = kept.iter().chain([&OTHERS]).map(|&word| word.into()).collect();
        Self::new(labels, words, |word| {
            kept.iter().position(|&known| known == word).unwrap_or(kept.len())
        })
    }
}

/// Numbers the bins of `sorted` values. Their width is round, and the outermost 1% on either side
/// join the first and the last, so that no outlier stretches them all.
fn bins(sorted: &[f64]) -> impl Fn(f64) -> f64 + use<> {
    let ends = |skipped: usize| (sorted[skipped], sorted[sorted.len() - 1 - skipped]);
    let (low, high) =
        Some(ends(sorted.len() / 100)).filter(|(low, high)| low < high).unwrap_or(ends(0));

    let power = 10f64.powf(((high - low) / MAX_BINS).log10().floor());
    let fits = |width: &f64| (high / width).floor() - (low / width).floor() < MAX_BINS;
    let width = [1.0, 2.0, 5.0, 10.0].map(|step| step * power).into_iter().find(fits);
    let width = width.unwrap_or(20.0 * power);
    move |number| (number.clamp(low, high) / width).floor()
}

/// A number to six significant digits, or with all digits before its point if those are more.
fn short(number: f64) -> String {
    if number.abs() >= 1e6 {
        return number.round().to_string();
    }
    format!("{number:.5e}").parse().unwrap_or(number).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_large_number_keeps_its_digits_in_a_label() {
        assert_eq!([20_041_231.0, 0.123_456_789].map(short), ["20041231", "0.123457"]);
    }

    #[test]
    fn a_few_values_are_groups_and_many_are_round_bins_that_an_outlier_does_not_stretch() {
        let few =
            Grouping::of(&BreakdownValues::Numbers(vec![Some(3.0), None, Some(0.5), Some(3.0)]));
        assert_eq!((json!(few.labels), few.groups), (json!([0.5, 3, null]), vec![1, 2, 0, 1]));

        let years = (0..470).map(|nth| Some(f64::from(1977 + nth / 10))).chain([Some(9999.0)]);
        let many = Grouping::of(&BreakdownValues::Numbers(years.collect()));
        assert_eq!(json!(many.labels[..2]), json!(["1977 to 1979", "1980 to 1984"]));
        assert_eq!(json!(many.labels[9..]), json!(["2020 to 9999", null]));
        assert_eq!([29, 30, 470].map(|nth| many.groups[nth]), [0, 1, 9]);
    }

    #[test]
    fn of_many_words_the_commonest_are_kept() {
        let names = Vec::from_iter((0..30).flat_map(|nth| vec![format!("p{nth}"); nth + 1]));
        let words =
            Grouping::of(&BreakdownValues::Words(names.iter().map(|name| Some(&**name)).collect()));
        assert_eq!(
            json!([&words.labels[0], &words.labels[14], &words.labels[15]]),
            json!(["p29", "p15", OTHERS])
        );
        // The other fifteen have 1 + 2 + … + 15 values.
        assert_eq!(words.groups.iter().filter(|&&group| group == 15).count(), 120);
    }
}
