//! Finds the test positions that also occur in a training game. Games that differ can still pass
//! through the same positions, whose labels a model can then memorise.

use std::collections::{BTreeMap, HashMap};

use fliplab_core::error::Result;
use fliplab_core::game::{Diagram, Rules};
use fliplab_core::progress::Progress;
use fliplab_core::record::GameRecord;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dataset::{Data, Role, Split, WHOLE_GAME};

/// The most test games that are examined. More are sampled at even steps.
const MAX_GAMES: usize = 2000;

/// A training game is abandoned after this many turns in a row without a test position.
const MAX_TURNS_APART: usize = 10;

/// If at least this share of the test decisions is known, the unseen ones get a separate score.
const NOTABLE_SHARE: f64 = 0.25;

type SplitsByPosition = HashMap<u64, u128, foldhash::fast::FixedState>;

/// How much of the test games also occurs in the training games, up to symmetry.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct KnownShare {
    /// The test games with a decision in a known position.
    pub games: usize,
    pub test_games: usize,
    pub decisions: usize,
    pub test_decisions: usize,
}

impl KnownShare {
    pub fn is_notable(&self) -> bool {
        self.decisions > 0 && self.decisions as f64 >= NOTABLE_SHARE * self.test_decisions as f64
    }
}

#[derive(PartialEq)]
pub struct UnseenDecisions {
    /// For each sampled test game, a bit for each turn whose position is unseen.
    turns: BTreeMap<usize, u64>,
}

impl UnseenDecisions {
    /// None unless the data is Othello games that are split by game.
    pub fn find(
        data: &Data,
        splits: &[Split],
        progress: &Progress,
    ) -> Result<Option<(Self, KnownShare)>> {
        let is_othello = data.encoder().is_some_and(|encoder| encoder.rules == Rules::Othello);
        if !is_othello || data.records().is_empty() || splits[0].is_by_row() {
            return Ok(None);
        }
        // A bit for each split in which a game has that role.
        let splits_with = |role: Role, game: usize| {
            let has_role =
                |bits, split: &Split| bits << 1 | u128::from(split.role(game, 0) == role);
            splits.iter().fold(0, has_role)
        };
        let games_with = |role| (0..data.len()).filter(move |&game| splits_with(role, game) != 0);

        let tested = Vec::from_iter(games_with(Role::Test));
        // For each position of those games, the splits in which a training game has it.
        let (mut decisions, mut trained_in) = (Vec::new(), SplitsByPosition::default());
        for &game in tested.iter().step_by(tested.len().div_ceil(MAX_GAMES).max(1)) {
            let positions = Vec::from_iter(position_hashes(&data.records()[game]));
            trained_in.extend(positions.iter().map(|&position| (position, 0)));
            data.walk([game], WHOLE_GAME, |example| {
                decisions.push((game, example.turn, positions[example.turn]));
                progress.check()
            })?;
        }

        let of_games = |games: &[usize]| {
            let mut found = SplitsByPosition::default();
            for &game in games {
                let splits = splits_with(Role::Train, game);
                for position in shared_positions(&data.records()[game], &trained_in) {
                    *found.entry(position).or_default() |= splits;
                }
            }
            progress.check().map(|()| found)
        };
        let trained = Vec::from_iter(games_with(Role::Train));
        let found: Vec<_> = trained.par_chunks(4096).map(of_games).collect::<Result<_>>()?;
        for (position, splits) in found.into_iter().flatten() {
            *trained_in.entry(position).or_default() |= splits;
        }

        let (mut turns, mut share) = (BTreeMap::new(), KnownShare::default());
        for of_game in decisions.chunk_by(|a, b| a.0 == b.0) {
            let (game, tested_in) = (of_game[0].0, splits_with(Role::Test, of_game[0].0));
            let unseen = of_game.iter().filter(|(.., hash)| trained_in[hash] & tested_in == 0);
            let unseen = unseen.fold(0u64, |bits, (_, turn, _)| bits | 1 << turn);
            let known = of_game.len() - unseen.count_ones() as usize;

            turns.insert(game, unseen);
            share.games += usize::from(known > 0);
            share.test_games += 1;
            share.decisions += known;
            share.test_decisions += of_game.len();
        }
        Ok((share.test_games > 0).then_some((Self { turns }, share)))
    }

    pub(super) fn games(&self) -> impl Iterator<Item = usize> {
        self.turns.keys().copied()
    }

    pub(super) fn contains(&self, game: usize, turn: usize) -> bool {
        self.turns.get(&game).is_some_and(|turns| turns >> turn & 1 == 1)
    }
}

/// The canonical hash of the position before each move of a game.
fn position_hashes(game: &GameRecord) -> impl Iterator<Item = u64> {
    game.moves.iter().scan(Rules::Othello.start(), |position, &mv| {
        let hash = Diagram::from(&*position).canonical_hash();
        *position = Rules::Othello.play(position, mv);
        Some(hash)
    })
}

/// The positions of `game` that are among `others`.
fn shared_positions(game: &GameRecord, others: &SplitsByPosition) -> impl Iterator<Item = u64> {
    let mut apart = 0;
    let shared = position_hashes(game).map_while(move |position| {
        apart = if others.contains_key(&position) { 0 } else { apart + 1 };
        (apart < MAX_TURNS_APART).then_some((apart == 0).then_some(position))
    });
    shared.flatten()
}
