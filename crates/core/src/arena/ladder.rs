//! The fixed scale of strength in Othello. A rating is the place on a ladder of known opponents at
//! which a player would score half the points.

use std::sync::Arc;

use super::matches::{Match, Openings, Pair};
use super::rating::{Rating, RungScore, RungScores, neighbours};
use crate::error::{Error, Result, check_range};
use crate::game::Rules;
use crate::player::{BuiltIn, Context, Player, PlayerSpec};
use crate::progress::Progress;
use crate::rng;
use crate::stats::Z;

/// Users quote ratings, so the rungs, their ratings and the openings never change within a version.
pub const LADDER_VERSION: u32 = 1;

/// Each rung's rating is that of the rung below, plus the Elo of a long match between the two.
pub const RUNGS: [(&str, f64); 11] = [
    ("random", 0.0),
    ("engine:2,exact=0,epsilon=0.7", 223.0),
    ("engine:2,exact=0,epsilon=0.45", 433.0),
    ("engine:2,exact=0,epsilon=0.25", 644.0),
    ("engine:2,exact=0,epsilon=0.12", 828.0),
    ("engine:2,exact=0,epsilon=0.04", 977.0),
    ("engine:2,exact=0", 1071.0),
    ("engine:3,exact=0", 1248.0),
    ("engine:4,exact=0", 1392.0),
    ("engine:6,exact=0", 1575.0),
    ("engine:8,exact=0", 1706.0),
];

/// The random moves that open each pair of games.
const RANDOM_PLIES: usize = 8;

/// The rung at which every player begins.
const FIRST_RUNG: usize = 3;

/// The most Elo by which the opponents change from one round to the next. A lucky start would
/// otherwise bring in the strongest rungs, which are slow.
const MAX_STEP_ELO: f64 = 400.0;

/// The fewest pairs of a round, and of a rung that is played at all.
const ROUND_PAIRS: f64 = 16.0;
const RUNG_PAIRS: usize = 4;

/// The largest factor by which one round multiplies the games near the rating.
const MAX_GROWTH: f64 = 4.0;

/// The same limit once those games are as many as an even match needs. It is small because a few
/// games against the next rung can suddenly narrow the interval.
const LATE_GROWTH: f64 = 1.2;

/// A rating stops at this multiple of the usual games, even if its interval is still too wide. That
/// happens where a player's score hardly changes from rung to rung.
const MAX_GAMES_FACTOR: usize = 10;

/// The settings of a rating.
#[derive(Clone, Copy, Debug)]
pub struct Ladder {
    /// The games go on until both ends of the 95% interval are this close to the rating, in Elo.
    pub within: f64,
    /// The seed of the openings and of the players' random choices.
    pub seed: u64,
}

/// The match against one rung, as far as it has been played.
struct Rung {
    opponent: Arc<dyn Player>,
    series: Match,
    pairs: Vec<Pair>,
}

impl Ladder {
    /// The default for `within`.
    pub const WITHIN: f64 = 30.0;

    /// Fails for any game but Othello.
    #[doc(hidden)]
    pub fn ensure_game(rules: Rules) -> Result<()> {
        if rules != Rules::Othello {
            let cause = format!("the ladder is for Othello, not {rules}");
            return Err(Error::new(cause).help("play a match against `perfect` or `random`"));
        }
        Ok(())
    }

    /// About the number of games that a rating takes. Fails unless `within` is from 5 to 400.
    #[doc(hidden)]
    pub fn usual_games(&self) -> Result<usize> {
        check_range("within", self.within, 5.0..=400.0)?;
        Ok((2.0 * self.usual_pairs()) as usize + 100)
    }

    /// The pairs that an even match needs, where a game's score has a deviation of 347 Elo.
    fn usual_pairs(&self) -> f64 {
        (Z * 347.0 / self.within).powi(2) / 2.0
    }

    /// Rates a `player` of Othello, in rounds against the rungs nearest to its rating so far.
    /// Fails unless `within` is from 5 to 400.
    pub fn rate(&self, name: &str, player: &dyn Player, progress: &Progress) -> Result<Rating> {
        let most_games = (MAX_GAMES_FACTOR * self.usual_games()?) as u64;
        let mut rungs: Vec<Rung> =
            RUNGS.iter().map(|(name, _)| self.rung(name, progress)).collect::<Result<_>>()?;

        let mut aim = RUNGS[FIRST_RUNG].1;
        let mut wanted = vec![(FIRST_RUNG, ROUND_PAIRS as usize)];
        loop {
            for (nth, total) in wanted {
                let Rung { opponent, series, pairs } = &mut rungs[nth];
                series.play_more(pairs, total - pairs.len(), [player, &**opponent], progress)?;
            }

            let rating = scores(&rungs).rating(name, aim);
            aim = rating.rating.clamp(aim - MAX_STEP_ELO, aim + MAX_STEP_ELO);
            let shares = self.shares(aim);
            let has_met_all = shares.iter().all(|&(nth, _)| !rungs[nth].pairs.is_empty());
            let is_settled = has_met_all && aim == rating.rating && rating.margin() <= self.within;
            if is_settled || rating.games >= most_games {
                return Ok(rating);
            }
            wanted = self.next_round(&rungs, &shares, rating.margin());
        }
    }

    fn rung(&self, name: &str, progress: &Progress) -> Result<Rung> {
        let (rules, openings) = (Rules::Othello, Openings::Random(RANDOM_PLIES));
        let context = Context { rules, allow_exec: false, registry: &BuiltIn, progress };
        let series = Match { rules, games: 0, seed: rng::derive(self.seed, name), openings };
        Ok(Rung { opponent: PlayerSpec::parse(name)?.build(context)?, series, pairs: Vec::new() })
    }

    /// The rungs on which an interval around `aim` rests, each with its share of the games.
    fn shares(&self, aim: f64) -> Vec<(usize, f64)> {
        let (ratings, mut shares) = (RUNGS.map(|(_, rating)| rating), [0.0; RUNGS.len()]);
        let reach = self.within.min(Self::WITHIN);
        for place in [aim - reach, aim + reach] {
            for (nth, weight) in neighbours(&ratings, place) {
                shares[nth] += weight / 2.0;
            }
        }
        shares.into_iter().enumerate().filter(|&(_, share)| share > 0.0).collect()
    }

    /// The rungs to play next, each with the number of pairs that it is to reach. The interval now
    /// reaches `margin` from the rating.
    fn next_round(
        &self,
        rungs: &[Rung],
        shares: &[(usize, f64)],
        margin: f64,
    ) -> Vec<(usize, usize)> {
        let played: f64 = shares.iter().map(|&(nth, _)| rungs[nth].pairs.len() as f64).sum();
        let needed = played * (margin / self.within).powi(2);
        let most = self.usual_pairs().clamp(played * LATE_GROWTH, played * MAX_GROWTH);
        let total = needed.min(most).max(played + ROUND_PAIRS);

        // Rungs that have had more than their share leave less for the others.
        let due =
            |&(nth, share): &(usize, f64)| (share * total - rungs[nth].pairs.len() as f64).max(0.0);
        let scale = (total - played) / shares.iter().map(due).sum::<f64>();
        let target = |rung @ &(nth, _): &(usize, f64)| {
            let had = rungs[nth].pairs.len();
            let target = (had + (scale * due(rung)).round() as usize).max(RUNG_PAIRS);
            (target > had).then_some((nth, target))
        };
        shares.iter().filter_map(target).collect()
    }
}

fn scores(rungs: &[Rung]) -> RungScores {
    let played = rungs.iter().zip(RUNGS).filter(|(rung, _)| !rung.pairs.is_empty());
    let score = |(Rung { series, pairs, .. }, (name, rating)): (&Rung, _)| {
        RungScore::new(name, rating, &series.standing(pairs))
    };
    RungScores(played.map(score).collect())
}
