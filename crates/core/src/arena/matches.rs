//! Matches of colour-swapped pairs.

use std::collections::HashSet;

use rayon::prelude::*;

use super::lockstep::{LOCKSTEP_GAMES, LiveGame, play_in_lockstep};
use super::play::play_out;
use super::standing::Standing;
use crate::error::{Result, bail, check_range};
use crate::game::{Diagram, Line, Rules};
use crate::player::{Choice, Player};
use crate::progress::Progress;
use crate::record::GameRecord;
use crate::rng::{self, Rng};
use crate::stats::{self, Cluster, Estimate, Quantity};

/// The fewest pairs between two checks of a match that may stop early. In a long match, the gap is
/// an eighth of the pairs so far.
const PAIRS_BETWEEN_LOOKS: usize = 8;

/// Two games from one opening. The first player is Black in the first.
pub(super) type Pair = [GameRecord; 2];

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
        let mut pairs = Vec::new();
        self.play_more(&mut pairs, self.games.div_ceil(2), [a, b], progress)?;
        Ok((self.standing(&pairs), pairs))
    }

    /// Like [`play`](Self::play), but stops once one side is surely the better. The interval is
    /// wider than usual, so that it holds wherever the match stops.
    #[doc(hidden)]
    pub fn play_until_clear(
        &self,
        a: &dyn Player,
        b: &dyn Player,
        progress: &Progress,
    ) -> Result<(Standing, Vec<[GameRecord; 2]>)> {
        let (mut pairs, most) = (Vec::new(), self.games.div_ceil(2));
        loop {
            let more = (pairs.len() / 8).max(PAIRS_BETWEEN_LOOKS).min(most - pairs.len());
            self.play_more(&mut pairs, more, [a, b], progress)?;

            let tally = self.tally(&pairs);
            let (low, high) = stats::anytime_interval(&tally.clusters);
            let usual = self.standing_of(&tally);
            let interval = (usual.low.min(low), usual.high.max(high));
            let widened = Standing::new(tally.by_result, usual.distinct, usual.score, interval);
            if widened.is_clear() || pairs.len() == most {
                return Ok((Standing { openings: usual.openings, ..widened }, pairs));
            }
        }
    }

    /// Adds the next `count` pairs to those that have been played.
    pub(super) fn play_more(
        &self,
        pairs: &mut Vec<Pair>,
        count: usize,
        [a, b]: [&dyn Player; 2],
        progress: &Progress,
    ) -> Result<()> {
        if count == 0 || matches!(&self.openings, Openings::Listed(lines) if lines.is_empty()) {
            bail!("a match needs at least one game, and a list of openings at least one opening");
        }
        let (order, end) = (self.order(), pairs.len() + count);
        let open = |pair: usize| self.open(pair, &order, self.stream(pair as u64));

        if a.prefers_batches() || b.prefers_batches() {
            while pairs.len() < end {
                let games = (pairs.len()..end).take(LOCKSTEP_GAMES).map(open);
                pairs.extend(play_pairs(games.collect(), [a, b], progress)?);
            }
        } else {
            let play = |pair: usize| play_pair(open(pair), [a, b], progress);
            let played: Vec<_> =
                (pairs.len()..end).into_par_iter().map(play).collect::<Result<_>>()?;
            // A long match is played in one go, and would need twice its memory for a copy.
            if pairs.is_empty() { *pairs = played } else { pairs.extend(played) }
        }
        Ok(())
    }

    fn stream(&self, index: u64) -> Rng {
        Rng::new(rng::derive(self.seed, "match"), index)
    }

    /// The order in which any listed openings are played.
    fn order(&self) -> Vec<usize> {
        let listed = if let Openings::Listed(lines) = &self.openings { lines.len() } else { 0 };
        self.stream(u64::MAX).permutation(listed)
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
        LiveGame::new(line, rng, 0)
    }

    pub(super) fn standing(&self, pairs: &[Pair]) -> Standing {
        self.standing_of(&self.tally(pairs))
    }

    fn standing_of(&self, Tally { by_result, clusters, distinct }: &Tally) -> Standing {
        let score = Estimate::of(clusters, Quantity::Share);
        let is_listed = matches!(self.openings, Openings::Listed(_));
        Standing {
            openings: (is_listed || 2 * score.units < clusters.len()).then_some(score.units as u64),
            ..Standing::of_estimate(*by_result, *distinct, score)
        }
    }

    fn tally(&self, pairs: &[Pair]) -> Tally {
        let order = self.order();
        let hash = |game: &GameRecord| game.canonical_hash(self.rules);
        let (mut by_result, mut clusters, mut distinct) = ([0; 3], Vec::new(), HashSet::new());
        for (pair, [first, second]) in pairs.iter().enumerate() {
            // The half points of the first player, who is Black and then White.
            let as_black = (1 + first.result.unwrap_or(0).signum()) as usize;
            let as_white = (1 - second.result.unwrap_or(0).signum()) as usize;
            by_result[as_black] += 1;
            by_result[as_white] += 1;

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

        Tally { by_result, clusters, distinct: distinct.len() as u64 }
    }
}

struct Tally {
    /// The games that the first player lost, drew and won.
    by_result: [u64; 3],
    /// Its score in each pair.
    clusters: Vec<Cluster>,
    distinct: u64,
}

fn play_pair(
    LiveGame { mut line, mut rng, .. }: LiveGame,
    [a, b]: [&dyn Player; 2],
    progress: &Progress,
) -> Result<Pair> {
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
) -> Result<Vec<Pair>> {
    let openings = Vec::from_iter(games.iter().map(|game| game.line.history().turn()));
    let first = play_in_lockstep(&mut games, [a, b], progress)?;

    games.iter_mut().zip(openings).for_each(|(game, opening)| game.line.rewind(opening));
    let second = play_in_lockstep(&mut games, [b, a], progress)?;

    Ok(first.into_iter().zip(second).map(Into::into).collect())
}
