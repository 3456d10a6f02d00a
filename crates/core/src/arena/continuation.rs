//! The likelihood of a game of self-play so far, and playouts from it, for measuring the ceiling.
//! Throughout, `black` is the index of the player who has Black.

use super::lockstep::{LiveGame, play_in_lockstep};
use super::play::play_out;
use super::selfplay::{SelfPlay, Strategy};
use crate::error::Result;
use crate::game::{History, Line};
use crate::kernel::{BATCH, GameBatch};
use crate::player::Choice;
use crate::progress::Progress;
use crate::record::GameRecord;
use crate::rng::Rng;

impl SelfPlay {
    /// The choice of the player who is to move at the end of `history`.
    pub fn choice(&self, history: History, black: usize) -> Result<Choice> {
        let position = history.position();
        self.players[black ^ position.side as usize].choose(history, position.legal)
    }

    /// The probability that the players make the moves of `history`.
    pub fn likelihood(&self, history: History, black: usize) -> Result<f64> {
        let of_move = |(turn, &mv)| Ok(self.choice(history.at(turn), black)?.probability(mv));
        history.moves.iter().enumerate().map(of_move).product()
    }

    /// Plays `count` games on from `history`, and returns the results of those that would be kept.
    pub fn playouts(
        &self,
        history: History,
        black: usize,
        count: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<i8>> {
        let rng = |nth: usize| Rng::new(seed, nth as u64);
        let end = |game: &GameRecord| (game.result.unwrap_or_default(), game.moves.len());

        let mut ends = Vec::with_capacity(count);
        match self.strategy()? {
            Strategy::Lanes(kernel, players) => {
                for first in (0..count).step_by(BATCH) {
                    progress.check()?;
                    let mut batch = GameBatch::new(players, history.position(), seed, first as u64);
                    (kernel.play)(&mut batch);
                    ends.extend((0..BATCH.min(count - first)).map(|lane| batch.end(lane)));
                }
            }
            Strategy::Lockstep => {
                let game = |nth| LiveGame::new(history.into(), rng(nth), black);
                let mut games = Vec::from_iter((0..count).map(game));
                let played = play_in_lockstep(&mut games, self.players(), &progress.silent())?;
                ends.extend(played.iter().map(end));
            }
            Strategy::OneByOne => {
                let mut line = Line::from(history);
                let players = [black, 1 - black].map(|nth| self.players()[nth]);
                for nth in 0..count {
                    line.rewind(history.turn());
                    ends.push(end(&play_out(&mut line, players, &mut rng(nth), progress)?));
                }
            }
        }

        ends.retain(|&(result, moves)| self.filter.accepts(Some(result), moves));
        Ok(ends.into_iter().map(|(result, _)| result).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::arena::{GameFilter, Keep};
    use crate::game::Rules;
    use crate::player::SimplePlayer::{Random, Top};

    #[test]
    fn the_lanes_play_on_from_any_position_as_the_ordinary_players_do() {
        let self_play = |simple_players| SelfPlay {
            players: [Arc::new(Top(3)), Arc::new(Random)],
            simple_players,
            filter: GameFilter { keep: Keep::Decisive, length: Some(60) },
            ..SelfPlay::of(Arc::new(Random), Rules::Othello, 0)
        };
        let line = Line::random(Rules::Othello, &mut Rng::new(1, 0));

        // After a pass the ordinary players skip a draw, and so play other games.
        let all = (0..=line.history().turn()).map(|turn| line.history().at(turn));
        for history in all.filter(|history| !history.follows_pass()) {
            let [ordinary, in_lanes] = [None, Some([Top(3), Random])].map(|players| {
                self_play(players).playouts(history, 0, 40, 7, &Progress::default()).unwrap()
            });
            assert!(ordinary == in_lanes && !ordinary.is_empty(), "{}", history.turn());
        }
    }
}
