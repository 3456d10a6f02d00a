//! Each expected value is from statsmodels, from fastchess, or worked out by hand.

use super::*;
use crate::rng::Rng;

const SHARE: Quantity = Quantity::Share;

fn ends(estimate: Estimate) -> [f64; 2] {
    estimate.interval().unwrap().into()
}

fn clusters(right: [f64; 5]) -> Vec<Cluster> {
    (0..5).map(|g| Cluster { unit: g as u64, credit: right[g], size: [4, 3, 4, 2, 6][g] }).collect()
}

#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let are_near = actual.iter().zip(expected).all(|(a, e)| (a - e).abs() < tolerance);
    assert!(actual.len() == expected.len() && are_near, "{actual:?} is not {expected:?}");
}

#[test]
fn the_error_by_game_agrees_with_statsmodels() {
    // statsmodels gives the mean .684211 and the error .137322; t(4) is 2.776445.
    let estimate = Estimate::of(&clusters([3., 1., 4., 0., 5.]), SHARE);
    assert_near(&ends(estimate), &[0.684211 - 2.776445 * 0.137322, 1.0], 1e-5);
}

#[test]
fn a_paired_difference_is_the_same_formula_on_each_games_difference() {
    // Each of the five games is there four times, which leaves 2 / √19 of the error, and t(19).
    let four_times = |right| {
        let all = (0..).zip(clusters(right).repeat(4));
        Vec::from_iter(all.map(|(unit, cluster)| Cluster { unit, ..cluster }))
    };
    let [a, b] = [[4., 2., 4., 1., 6.], [1., 1., 0., 1., 1.]].map(four_times);
    let half_width = 2.093024 * 0.137322 * 2.0 / 19f64.sqrt();
    let expected = [0.684211 - half_width, 0.684211 + half_width];
    assert_near(&ends(Estimate::difference(&a, &b, SHARE)), &expected, 1e-5);
}

#[test]
fn a_model_equal_to_the_baseline_has_p_of_one() {
    let same = clusters([3., 1., 4., 0., 5.]);
    assert_eq!(Estimate::difference(&same, &same, SHARE).p_value(), 1.0);
}

/// `total` units of one row each, of which the first `right` are right.
fn rows(right: u64, total: u64) -> Vec<Cluster> {
    (0..total).map(|unit| Cluster { unit, credit: f64::from(unit < right), size: 1 }).collect()
}

#[test]
fn where_all_rows_are_right_or_all_wrong_the_interval_is_wilsons() {
    // statsmodels: proportion_confint(6, 6, method="wilson"), and 0 of 100.
    for (right, total, expected) in [(6, 6, [0.60967, 1.0]), (0, 100, [0.0, 0.03699])] {
        assert_near(&ends(Estimate::of(&rows(right, total), SHARE)), &expected, 1e-4);
    }
}

#[test]
fn three_rows_that_all_go_one_way_are_no_rarer_than_three_coins() {
    assert_eq!(Estimate::difference(&rows(3, 3), &rows(0, 3), SHARE).p_value(), 0.25);
}

#[test]
fn holm_never_lets_a_larger_p_overtake_a_smaller() {
    assert_near(&holm(&[0.01, 0.04, 0.03, 0.005]), &[0.03, 0.06, 0.06, 0.02], 1e-12);
}

/// For 50 right of 100: t(99) times √(.25 / 99).
const HALF_WIDTH: f64 = 1.984217 * 0.050252;

#[test]
fn a_mean_over_seeds_is_no_surer_than_its_units_or_its_seeds() {
    let pooled = Estimate::of(&rows(50, 100), SHARE);
    assert_near(&ends(pooled.over_seeds(&[0.5, 0.5])), &[0.5 - HALF_WIDTH, 0.5 + HALF_WIDTH], 1e-5);

    let by_seed = 4.302653 * 0.1 / 3f64.sqrt();
    assert_near(&ends(pooled.over_seeds(&[0.4, 0.5, 0.6])), &[0.5 - by_seed, 0.5 + by_seed], 1e-5);
}

#[test]
fn four_times_the_variance_doubles_the_interval() {
    let score = Estimate::of(&rows(50, 100), SHARE).inflated(4.0);
    assert_near(&ends(score), &[0.5 - 2.0 * HALF_WIDTH, 0.5 + 2.0 * HALF_WIDTH], 1e-5);
}

fn lognormal(rng: &mut Rng, sigma: f64, count: u64) -> Vec<Cluster> {
    let cluster = |unit| Cluster { unit, credit: (sigma * rng.normal()).exp(), size: 1 };
    (0..count).map(cluster).collect()
}

#[test]
fn the_interval_of_skewed_errors_covers_their_mean() {
    // Student's interval covers 81% of these.
    let (mut rng, truth) = (Rng::new(1, 0), (1.5f64 * 1.5 / 2.0).exp());
    let covers = |_: &usize| {
        let [low, high] = ends(Estimate::of(&lognormal(&mut rng, 1.5, 60), Quantity::Error));
        (low..high).contains(&truth)
    };
    let covered = (0..1000).filter(covers).count();
    assert!((920..980).contains(&covered), "{covered}");
}

#[test]
fn a_difference_is_significant_just_where_its_interval_leaves_out_zero() {
    let (mut rng, mut significant) = (Rng::new(2, 0), 0);
    for _ in 0..500 {
        let [a, b] = [1.3, 0.5].map(|sigma| lognormal(&mut rng, sigma, 60));
        let gap = Estimate::difference(&a, &b, Quantity::Error);
        for gap in [gap, gap.signed(-1.0), gap.over_seeds(&[0.9, 1.0, 1.3])] {
            let [low, high] = ends(gap);
            assert_eq!(gap.p_value() < ALPHA, low > 0.0 || high < 0.0, "{gap:?}");
            significant += usize::from(gap.p_value() < ALPHA);
        }
    }
    assert!((200..1300).contains(&significant), "{significant}");
}

#[test]
fn pairs_give_the_rating_that_fastchess_gives() {
    let by_score = (0..).zip([177, 1629, 3083, 1780, 221]);
    let scores = by_score.flat_map(|(quarters, pairs)| vec![f64::from(quarters) / 4.0; pairs]);
    let pairs = (0..).zip(scores).map(|(unit, credit)| Cluster { unit, credit, size: 1 });

    let score = Estimate::of(&Vec::from_iter(pairs), SHARE);
    let [low, high] = ends(score).map(elo);
    assert_near(&[elo(score.mean), (high - low) / 2.0], &[6.03, 3.49], 0.005);
}

#[test]
fn a_clean_sweep_is_rated_as_if_one_game_were_drawn() {
    assert_near(&[elo(finite_score(1.0, 20))], &[400.0 * 39f64.log10()], 1e-9);
}

#[test]
fn ratings_recover_the_differences_that_made_the_scores() {
    let truth = [200.0, -50.0, -150.0];
    let scores = truth.map(|a| truth.map(|b| 1.0 / (1.0 + 10f64.powf((b - a) / 400.0))).to_vec());
    assert_near(&bradley_terry(&scores, 1000), &truth, 1e-6);
}

#[test]
fn the_margins_of_two_independent_means_add_as_the_sides_of_a_right_triangle() {
    let difference = Estimate::unpaired((0.6, (0.57, 0.63)), (0.5, (0.47, 0.54)), SHARE);
    assert_near(&ends(difference), &[0.05, 0.15], 1e-5);
}

#[test]
fn the_ratings_of_a_round_robin_have_the_errors_of_their_scores() {
    // At an even score, 0.01 is 4 × 0.01 × 400 / ln 10 = 6.949 Elo. Each of two players gets half.
    let (low, high) = bradley_terry_intervals(&[0.0; 2], &vec![vec![0.01; 2]; 2]);
    assert_near(&[low[0], high[1]], &[-1.96 * 6.949 / 2.0, 1.96 * 6.949 / 2.0], 1e-2);

    // Among three equals, a rating is a third of the Elo of each of its two matches.
    let (_, high) = bradley_terry_intervals(&[0.0; 3], &vec![vec![0.01; 3]; 3]);
    assert_near(&high, &[1.96 * 6.949 * 2f64.sqrt() / 3.0; 3], 1e-2);
}

#[test]
fn a_watched_interval_needs_ten_straight_wins_and_gains_nothing_from_repeats() {
    // The stakes' mean wealth is 38.2 after 9 wins against a mean of a half, and 66.3 after 10.
    let wins = |count: u64, units: u64| {
        let win = |nth| Cluster { unit: nth % units, credit: 1.0, size: 1 };
        anytime_interval(&Vec::from_iter((0..count).map(win)))
    };
    assert!(wins(9, 9).0 < 0.5 && wins(10, 10).0 > 0.5 && wins(10, 10).1 == 1.0);
    assert_eq!(wins(1000, 9), wins(9, 9));
}
