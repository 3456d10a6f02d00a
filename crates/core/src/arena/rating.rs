//! A rating with its interval, from the scores against some rungs of the ladder.
//!
//! Strength is not transitive, so a single Elo curve need not fit all rungs. A candidate rating is
//! therefore tested only against the rung below it and the rung above it, weighted by nearness.

use serde::{Deserialize, Serialize};

use super::ladder::{LADDER_VERSION, RUNGS};
use super::standing::Standing;
use crate::stats::{self, Estimate, Z};

/// Ratings reach this far beyond the ends of the ladder. Farther out, one side nearly always wins.
const MAX_EXTRAPOLATION: f64 = 300.0;
const LOWEST: f64 = RUNGS[0].1 - MAX_EXTRAPOLATION;
const HIGHEST: f64 = RUNGS[RUNGS.len() - 1].1 + MAX_EXTRAPOLATION;

/// A score does not fit a rating if it is off by both this many standard errors and this many Elo.
/// Smaller gaps are common: the rungs' random moves cost more against some players than others.
const MISFIT_ERRORS: f64 = 3.0;
const MISFIT_ELO: f64 = 150.0;

/// A player's strength in Othello, in Elo above `random`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rating {
    /// Who was rated.
    pub player: String,
    /// The place on the ladder at which it would score half the points.
    pub rating: f64,
    /// The low end of the 95% interval; `None` if that is too far below the ladder to tell.
    pub low: Option<f64>,
    /// The high end; `None` if that is too far above the ladder to tell.
    pub high: Option<f64>,
    /// The games that it played.
    pub games: u64,
    /// The version of the ladder.
    pub ladder: u32,
    /// Its score against each rung that it met, from the weakest.
    pub rungs: Vec<RungScore>,
}

/// The games against one rung of the ladder.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RungScore {
    /// The rung, as a player is written.
    pub opponent: String,
    /// The rung's rating.
    pub rating: f64,
    /// The games played.
    pub games: u64,
    /// The rated player's share of the points.
    pub score: f64,
    /// The standard error of the score.
    pub error: f64,
}

impl RungScore {
    pub(super) fn new(opponent: &str, rating: f64, standing: &Standing) -> Self {
        let Standing { games, score, .. } = *standing;
        Self { opponent: opponent.into(), rating, games, score, error: standing.standard_error() }
    }

    fn expected(&self, rating: f64) -> f64 {
        stats::expected_score(rating - self.rating)
    }
}

/// The two of the ascending `ratings` that `place` lies between, each with its weight. Beyond
/// either end, the last one has all the weight.
pub(super) fn neighbours(ratings: &[f64], place: f64) -> [(usize, f64); 2] {
    let above = ratings.partition_point(|&rating| rating <= place);
    let (below, above) = (above.saturating_sub(1), above.min(ratings.len() - 1));
    let gap = ratings[above] - ratings[below];
    let weight = if gap > 0.0 { (place - ratings[below]) / gap } else { 0.0 };
    [(below, 1.0 - weight), (above, weight)]
}

/// The scores against at least one rung, from the weakest.
pub(super) struct RungScores(pub(super) Vec<RungScore>);

impl RungScores {
    /// By how many standard errors the scores are above those of a player with this `rating`.
    fn z_score(&self, rating: f64) -> f64 {
        let (mut excess, mut variance) = (0.0, 0.0);
        let ratings = Vec::from_iter(self.0.iter().map(|rung| rung.rating));
        for (nth, weight) in neighbours(&ratings, rating) {
            let rung = &self.0[nth];
            excess += weight * (rung.score - rung.expected(rating));
            variance += (weight * rung.error).powi(2);
        }
        excess / variance.sqrt()
    }

    /// Steps from `start` by one Elo in `direction`, which is 1 or -1. Returns the first rating
    /// that lies `margin` standard errors beyond the scores, or `None` if the scale ends first.
    fn scan(&self, start: f64, direction: f64, margin: f64) -> Option<f64> {
        let places = std::iter::successors(Some(start), |place| Some(place + direction));
        let mut in_reach = places.take_while(|place| (LOWEST..=HIGHEST).contains(place));
        in_reach.find(|&place| -direction * self.z_score(place) >= margin)
    }

    /// The rating nearest to `guess` that fits the scores, with its 95% interval.
    pub(super) fn rating(self, player: &str, guess: f64) -> Rating {
        let (direction, end) =
            if self.z_score(guess) > 0.0 { (1.0, HIGHEST) } else { (-1.0, LOWEST) };
        let rating = self.scan(guess, direction, 0.0).unwrap_or(end);
        Rating {
            player: player.to_owned(),
            rating,
            low: self.scan(rating, -1.0, Z),
            high: self.scan(rating, 1.0, Z),
            games: self.0.iter().map(|rung| rung.games).sum(),
            ladder: LADDER_VERSION,
            rungs: self.0,
        }
    }
}

impl Rating {
    /// The distance to the farther end of the interval. An open end counts as the end of the scale.
    #[doc(hidden)]
    pub fn margin(&self) -> f64 {
        let (low, high) = (self.low.unwrap_or(LOWEST), self.high.unwrap_or(HIGHEST));
        (self.rating - low).max(high - self.rating)
    }

    /// A warning if the scores fit no single rating. The caller puts the player's name before it.
    #[doc(hidden)]
    pub fn misfit(&self) -> Option<String> {
        let is_misfit = |rung: &&RungScore| {
            let least = self.low.map_or(0.0, |low| rung.expected(low));
            let most = self.high.map_or(1.0, |high| rung.expected(high));
            let performance = rung.rating + stats::elo(rung.score);
            (least - rung.score).max(rung.score - most) > MISFIT_ERRORS * rung.error
                && (performance - self.rating).abs() > MISFIT_ELO
        };
        let rung @ RungScore { opponent, score, .. } = self.rungs.iter().find(is_misfit)?;
        Some(format!(
            "fits no single rating: it scores {:.0}% against {opponent}, where {:.0} Elo would \
             score {:.0}%",
            100.0 * score,
            self.rating,
            100.0 * rung.expected(self.rating)
        ))
    }

    /// The mean of one or more ratings, each of the model of a different seed.
    #[doc(hidden)]
    pub fn over_seeds(ratings: &[&Self]) -> Self {
        if let [only] = ratings {
            return (*only).clone();
        }
        let each = |of: fn(&Self) -> f64| Vec::from_iter(ratings.iter().map(|rating| of(rating)));
        let variance = stats::mean(&each(|it| (it.margin() / Z).powi(2))) / ratings.len() as f64;
        let mean = Estimate::normal(0.0, variance.sqrt()).over_seeds(&each(|it| it.rating));
        let (low, high) = mean.interval().unzip();
        Self {
            rating: mean.mean,
            low: low.filter(|_| ratings.iter().all(|rating| rating.low.is_some())),
            high: high.filter(|_| ratings.iter().all(|rating| rating.high.is_some())),
            games: ratings.iter().map(|rating| rating.games).sum(),
            rungs: Vec::new(),
            ..ratings[0].clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rating for scores against rungs of these ratings, each with a standard error of 0.02.
    fn rated(scores: &[(f64, f64)]) -> Rating {
        let rung = |&(rating, score)| RungScore {
            opponent: "rung".into(),
            rating,
            games: 600,
            score,
            error: 0.02,
        };
        RungScores(scores.iter().map(rung).collect()).rating("it", 0.0)
    }

    #[test]
    fn an_even_score_against_one_rung_gives_its_rating_and_the_elo_of_the_scores_interval() {
        // 400 × log10(0.5392 / 0.4608) is 27.3.
        let Rating { rating, low, high, .. } = rated(&[(600.0, 0.5)]);
        assert_eq!((rating, low, high), (600.0, Some(572.0), Some(628.0)));
    }

    #[test]
    fn scores_that_mirror_each_other_give_the_middle_and_fit_only_if_their_slope_does() {
        // 100 Elo are a score of 0.64.
        let [usual, flat] = [0.14, 0.01].map(|by| rated(&[(400.0, 0.5 + by), (600.0, 0.5 - by)]));
        assert!((usual.rating - 500.0).abs() <= 1.0 && (flat.rating - 500.0).abs() <= 1.0);
        assert!(usual.misfit().is_none() && flat.margin() > 3.0 * usual.margin());

        let with_blind_spot = rated(&[(0.0, 0.7), (400.0, 0.64), (600.0, 0.36)]);
        assert!(with_blind_spot.misfit().unwrap().contains("scores 70% against rung"));
    }

    #[test]
    fn far_above_the_ladder_a_rating_is_only_a_lower_bound() {
        let Rating { low, high, .. } = rated(&[(HIGHEST - MAX_EXTRAPOLATION, 0.99)]);
        assert_eq!((low, high), (Some(HIGHEST), None));
    }
}
