//! Matches of colour-swapped pairs.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lockstep::{LOCKSTEP_GAMES, LiveGame, answers_in_batches, play_in_lockstep};
use super::play::play_out;
use crate::error::{Result, bail, check_range};
use crate::game::{Diagram, Line, Rules};
use crate::player::{Choice, Player};
use crate::progress::Progress;
use crate::record::GameRecord;
use crate::rng::{self, Rng};
use crate::stats::{self, Cluster, Estimate, Quantity};

/// How each pair of games begins.
#[derive(Clone)]
pub enum Openings {
    /// The given number of random moves.
    Random(usize),
    /// Lines from a file, in an order that the seed decides. There is at least one. The record of
    /// a game from a line that begins at a board has only the moves from there.
    Listed(Vec<Line>),
}

impl Openings {
    /// Opens with `plies` random moves. The default is 8 in Othello, unless a player makes the
    /// games `varied` anyway.
    #[doc(hidden)]
    pub fn random(plies: Option<usize>, rules: Rules, varied: bool) -> Result<Self> {
        let plies = plies.unwrap_or(if rules == Rules::Othello && !varied { 8 } else { 0 });
        check_range("random_plies", plies, 0..=rules.max_moves())?;
        Ok(Self::Random(plies))
    }
}

/// A match between two players, in pairs of games that share an opening and swap colours.
pub struct Match {
    /// The game that is played.
    pub rules: Rules,
    /// The number of games, which is rounded up to whole pairs.
    pub games: usize,
    /// The seed of the openings and of the players' random choices.
    pub seed: u64,
    /// How each pair of games begins.
    pub openings: Openings,
}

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

impl Match {
    #[doc(hidden)]
    pub const MAX_GAMES: usize = 10_000_000;

    /// The peak memory of a match of `games` games: their records, and the interval's clusters.
    #[doc(hidden)]
    pub fn bytes(games: usize) -> f64 {
        135.0 * games as f64
    }

    /// Plays the match. In each pair of games that it returns, `a` is Black in the first.
    pub fn play(
        &self,
        a: &dyn Player,
        b: &dyn Player,
        progress: &Progress,
    ) -> Result<(Standing, Vec<[GameRecord; 2]>)> {
        let seed = rng::derive(self.seed, "match");
        let listed = if let Openings::Listed(lines) = &self.openings { lines.len() } else { 0 };
        if self.games == 0 || listed == 0 && matches!(self.openings, Openings::Listed(_)) {
            bail!("a match needs at least one game, and a list of openings at least one opening");
        }
        let order = Rng::new(seed, u64::MAX).permutation(listed);
        let open = |pair: usize| self.open(pair, &order, Rng::new(seed, pair as u64));

        let count = self.games.div_ceil(2);
        let pairs = if answers_in_batches([a, b])? {
            let mut pairs = Vec::with_capacity(count);
            while pairs.len() < count {
                let games = (pairs.len()..count).take(LOCKSTEP_GAMES).map(open);
                pairs.extend(play_pairs(games.collect(), [a, b], progress)?);
            }
            pairs
        } else {
            let play = |pair: usize| play_pair(open(pair), [a, b], progress);
            (0..count).into_par_iter().map(play).collect::<Result<_>>()?
        };
        Ok((self.standing(&pairs, &order), pairs))
    }

    /// The first game of a pair, after its opening.
    fn open(&self, pair: usize, order: &[usize], mut rng: Rng) -> LiveGame {
        let line = match &self.openings {
            Openings::Listed(lines) => lines[order[pair % lines.len()]].clone(),
            Openings::Random(plies) => {
                let mut line = Line::new(self.rules);
                while line.history().turn() < *plies && !line.position().is_over() {
                    line.push(Choice::from(line.position().legal).pick(rng.draw()));
                }
                line
            }
        };
        LiveGame { line, rng, black: 0 }
    }

    /// `order` is the order in which any listed openings were played.
    fn standing(&self, pairs: &[[GameRecord; 2]], order: &[usize]) -> Standing {
        let hash = |game: &GameRecord| game.canonical_hash(self.rules);
        let (mut by_game, mut clusters, mut distinct) = ([0; 3], Vec::new(), HashSet::new());
        for (pair, [first, second]) in pairs.iter().enumerate() {
            // The half points of the first player, who is Black and then White.
            let as_black = (1 + first.result.unwrap_or(0).signum()) as usize;
            let as_white = (1 - second.result.unwrap_or(0).signum()) as usize;
            by_game[as_black] += 1;
            by_game[as_white] += 1;

            let opening = match &self.openings {
                Openings::Listed(lines) => Some(lines[order[pair % lines.len()]].history()),
                Openings::Random(_) => None,
            };
            let board = opening
                .filter(|line| !line.is_from_start())
                .map(|line| Diagram::from(line.position()).canonical_hash());
            distinct.extend([first, second].map(|game| hash(game) ^ board.unwrap_or(0)));

            let unit = match opening {
                Some(line) => board.unwrap_or_else(|| hash(&line.into())),
                _ if self.rules == Rules::Othello => rng::mix(hash(first)) ^ hash(second),
                // A small game repeats itself however its players vary.
                _ => pair as u64,
            };
            clusters.push(Cluster { unit, credit: (as_black + as_white) as f64 / 4.0, size: 1 });
        }

        let score = Estimate::of(&clusters, Quantity::Share);
        let is_listed = matches!(self.openings, Openings::Listed(_));

        Standing {
            openings: (is_listed || 2 * score.units < pairs.len()).then_some(score.units as u64),
            ..Standing::new(by_game, distinct.len() as u64, score)
        }
    }
}

fn play_pair(
    LiveGame { mut line, mut rng, .. }: LiveGame,
    [a, b]: [&dyn Player; 2],
    progress: &Progress,
) -> Result<[GameRecord; 2]> {
    let opening = line.history().turn();
    let first = play_out(&mut line, [a, b], &mut rng, progress)?;

    line.rewind(opening);
    let second = play_out(&mut line, [b, a], &mut rng, progress)?;
    progress.advance(2);
    Ok([first, second])
}

/// Like [`play_pair`], for many pairs in lockstep.
fn play_pairs(
    mut games: Vec<LiveGame>,
    [a, b]: [&dyn Player; 2],
    progress: &Progress,
) -> Result<Vec<[GameRecord; 2]>> {
    let openings = Vec::from_iter(games.iter().map(|game| game.line.history().turn()));
    let first = play_in_lockstep(&mut games, [a, b], progress)?;
    progress.advance(games.len());

    games.iter_mut().zip(openings).for_each(|(game, opening)| game.line.rewind(opening));
    let second = play_in_lockstep(&mut games, [b, a], progress)?;
    progress.advance(games.len());
    Ok(first.into_iter().zip(second).map(Into::into).collect())
}

impl Standing {
    fn new([losses, draws, wins]: [u64; 3], distinct: u64, estimate: Estimate) -> Self {
        let (score, (low, high)) = (estimate.mean, estimate.interval().unwrap_or((0.0, 1.0)));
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

    /// Whether most of its games are copies of others, which in Othello is no accident.
    #[doc(hidden)]
    pub fn mostly_repeats(&self, rules: Rules) -> bool {
        rules == Rules::Othello && 2 * self.distinct < self.games
    }

    /// The number of independent openings or pairs behind the interval.
    fn units(&self) -> usize {
        self.openings.unwrap_or(self.games / 2) as usize
    }

    /// A conservative standard error of the score, from the interval: nothing else is stored.
    fn standard_error(&self) -> f64 {
        (self.score - self.low).max(self.high - self.score) / stats::Z
    }

    /// Whether a significant win stops being so after a Bonferroni correction for `matches` tests.
    #[doc(hidden)]
    pub fn may_be_lucky(&self, matches: usize) -> bool {
        self.low > 0.5 && !self.is_uneven(matches)
    }

    /// Whether one side is surely the better, after a Bonferroni correction for `matches` tests.
    #[doc(hidden)]
    pub fn is_uneven(&self, matches: usize) -> bool {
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
        Self { openings, ..Self::new(games, total(|m| m.distinct), score) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standing(score: f64, (low, high): (f64, f64)) -> Standing {
        let any = Standing::new([400, 0, 600], 1000, Estimate::of_share(score, 0.0, 500));
        Standing { low, high, ..any }
    }

    #[test]
    fn the_bounds_of_a_rating_are_those_of_its_score_however_few_the_games() {
        // Wilson's interval for 10 of 10 begins at 10 / 13.84, which is 166 Elo.
        let sweep = Standing::new([0, 0, 20], 20, Estimate::of_share(1.0, 0.0, 10));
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
