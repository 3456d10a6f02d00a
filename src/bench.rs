//! What the benchmarks need of the inside. It is not part of the API, and may change in any
//! release.

use std::sync::Arc;

use crate::arena::SelfPlay;
use crate::error::Result;
use crate::game::Rules;
use crate::player::SimplePlayer;
use crate::progress::Progress;

/// Records one part of `random` or `topN` self-play in memory, and returns its number of moves.
pub fn self_play(top: Option<usize>, part: usize, games: usize) -> Result<usize> {
    let player = top.map_or(SimplePlayer::Random, SimplePlayer::Top);
    let self_play = SelfPlay {
        simple_players: Some([player; 2]),
        ..SelfPlay::of(Arc::new(player), Rules::Othello, 1)
    };

    Ok(self_play
        .part(part, games, &Progress::default())?
        .0
        .iter()
        .map(|game| game.moves.len())
        .sum())
}
