//! How a match ended.

use serde::{Deserialize, Serialize};

use crate::game::Rules;
use crate::stats::{self, Estimate};

/// The result of a match, from the first player's side.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The games played, half with each colour.
    pub games: u64,
    /// The games won.
    pub wins: u64,
    /// The games drawn.
    pub draws: u64,
    /// The games lost.
    pub losses: u64,
    /// The number of distinct games, up to symmetry.
    pub distinct: u64,
    /// The number of different openings, where they come from a file or repeat their games. The
    /// interval then rests on those, however many games were played.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) openings: Option<u64>,
    /// The share of the points, where a draw counts half.
    pub score: f64,
    /// The low end of the score's 95% interval.
    pub low: f64,
    /// The high end of the score's 95% interval.
    pub high: f64,
    /// The Elo difference that the score implies.
    pub elo: f64,
    /// The Elo difference at `low`; `None` if `low` is 0.
    pub elo_low: Option<f64>,
    /// The Elo difference at `high`; `None` if `high` is 1.
    pub elo_high: Option<f64>,
}

impl Standing {
    /// `counts` are the games lost, drawn and won.
    pub(super) fn new(
        counts: [u64; 3],
        distinct: u64,
        score: f64,
        (low, high): (f64, f64),
    ) -> Self {
        let [losses, draws, wins] = counts;
        let games = losses + draws + wins;
        let elo = stats::elo(stats::finite_score(score, games));
        let [elo_low, elo_high] =
            [low, high].map(|bound| Some(stats::elo(bound)).filter(|elo| elo.is_finite()));
        Self {
            games,
            wins,
            draws,
            losses,
            distinct,
            openings: None,
            score,
            low,
            high,
            elo,
            elo_low,
            elo_high,
        }
    }

    pub(super) fn of_estimate(counts: [u64; 3], distinct: u64, score: Estimate) -> Self {
        Self::new(counts, distinct, score.mean, score.interval().unwrap_or((0.0, 1.0)))
    }

    /// Whether the interval leaves out an even score.
    #[doc(hidden)]
    pub fn is_clear(&self) -> bool {
        self.low > 0.5 || self.high < 0.5
    }

    /// Whether most of its games are copies of others. False for small games, which always repeat.
    #[doc(hidden)]
    pub fn mostly_repeats(&self, rules: Rules) -> bool {
        rules == Rules::Othello && 2 * self.distinct < self.games
    }

    /// The number of independent openings or pairs behind the interval.
    fn units(&self) -> usize {
        self.openings.unwrap_or(self.games / 2) as usize
    }

    /// A conservative standard error of the score, from the interval: nothing else is stored.
    #[doc(hidden)]
    pub fn standard_error(&self) -> f64 {
        (self.score - self.low).max(self.high - self.score) / stats::Z
    }

    /// Whether a significant win stops being so after a Bonferroni correction for `matches` tests.
    #[doc(hidden)]
    pub fn may_be_lucky(&self, matches: usize) -> bool {
        self.low > 0.5 && !self.is_significant_among(matches)
    }

    /// Whether one side is surely the better, after a Bonferroni correction for `matches` tests.
    #[doc(hidden)]
    pub fn is_significant_among(&self, matches: usize) -> bool {
        let excess = Estimate::of_share(self.score - 0.5, self.standard_error(), self.units());
        excess.p_value() * (matches as f64) < stats::ALPHA
    }

    /// The mean of one or more matches, each played by the model of a different seed.
    #[doc(hidden)]
    pub fn over_seeds(matches: &[&Self]) -> Self {
        if let [only] = matches {
            return (*only).clone();
        }
        let each = |of: fn(&Self) -> f64| Vec::from_iter(matches.iter().map(|m| of(m)));
        let total = |of: fn(&Self) -> u64| matches.iter().map(|standing| of(standing)).sum();

        // Seeds that go through the same openings count as one match.
        let openings = matches.iter().filter_map(|standing| standing.openings).max();
        let independent = if openings.is_some() { 1 } else { matches.len() };
        let variance = stats::mean(&each(|m| m.standard_error().powi(2))) / independent as f64;
        let pooled = Estimate::of_share(0.0, variance.sqrt(), independent * matches[0].units());

        let games = [total(|m| m.losses), total(|m| m.draws), total(|m| m.wins)];
        let score = pooled.over_seeds(&each(|m| m.score));
        Self { openings, ..Self::of_estimate(games, total(|m| m.distinct), score) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standing(score: f64, (low, high): (f64, f64)) -> Standing {
        let any = Standing::of_estimate([400, 0, 600], 1000, Estimate::of_share(score, 0.0, 500));
        Standing { low, high, ..any }
    }

    #[test]
    fn the_bounds_of_a_rating_are_those_of_its_score_however_few_the_games() {
        // Wilson's interval for 10 of 10 begins at 10 / 13.84, which is 166 Elo.
        let sweep = Standing::of_estimate([0, 0, 20], 20, Estimate::of_share(1.0, 0.0, 10));
        assert_eq!((sweep.elo_low.map(f64::round), sweep.elo_high), (Some(166.0), None));
    }

    #[test]
    fn the_mean_over_seeds_is_no_surer_than_its_games_or_its_seeds() {
        let half_width = |scores: [f64; 4]| {
            let matches = scores.map(|score| standing(score, (score - 0.03, score + 0.03)));
            let mean = Standing::over_seeds(&matches.each_ref());
            (mean.high - mean.low) / 2.0
        };
        // The four matches have 2,000 pairs, and t(1999) is 1.9611514.
        let expected = 1.961_151_4 * 0.03 / 1.96 / 2.0;
        assert!((half_width([0.6, 0.6, 0.6, 0.601]) - expected).abs() < 1e-9);

        // t(3) is 3.182, and the standard deviation 0.1155.
        assert!((half_width([0.5, 0.5, 0.7, 0.7]) - 3.182 * 0.1155 / 2.0).abs() < 1e-4);
    }
}
