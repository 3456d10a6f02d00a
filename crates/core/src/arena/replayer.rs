//! Replays stored games and checks them: Othello in vector lanes, where the processor has them.

use smallvec::SmallVec;

use crate::error::Result;
use crate::game::othello::FlipRanking;
use crate::game::{History, Line, Move, Position, Rules};
use crate::kernel::{Kernel, REPLAY_LANES, ReplayBatch};

/// Reuses its buffers from one game to the next.
pub struct Replayer {
    line: Line,
    lanes: Option<(Kernel, Box<ReplayBatch>)>,
    positions: Vec<Position>,
}

pub struct Replayed<'a> {
    pub history: History<'a>,
    lane: Option<(&'a ReplayBatch, usize)>,
}

impl Replayed<'_> {
    /// The flip ranking at `turn`, if the kernel computed it during the replay.
    #[inline]
    pub fn ranking(&self, turn: usize) -> Option<FlipRanking> {
        self.lane.map(|(replay, lane)| replay.ranking(lane, turn))
    }
}

impl Replayer {
    pub fn new(rules: Rules) -> Self {
        let kernel =
            Kernel::chosen().ok().filter(|kernel| rules == Rules::Othello && kernel.lanes > 1);
        Self::with(rules, kernel)
    }

    fn with(rules: Rules, kernel: Option<Kernel>) -> Self {
        let lanes = kernel.map(|kernel| (kernel, Box::new(ReplayBatch::new())));
        Self { line: Line::new(rules), lanes, positions: Vec::new() }
    }

    /// Replays each game, and passes it to `visit` with its tag, in order.
    #[inline]
    pub fn each<'a, T: Copy>(
        &mut self,
        games: impl IntoIterator<Item = (T, &'a [Move])>,
        mut visit: impl FnMut(T, Replayed) -> Result<()>,
    ) -> Result<()> {
        let (mut games, rules) = (games.into_iter().peekable(), self.line.history().rules);
        while games.peek().is_some() {
            let batch: SmallVec<[_; REPLAY_LANES]> = games.by_ref().take(REPLAY_LANES).collect();
            let lanes =
                self.lanes.as_mut().filter(|_| batch.iter().all(|(_, moves)| moves.len() <= 60));
            let replay = lanes.map(|(kernel, replay)| {
                replay.load(batch.iter().map(|(_, moves)| *moves));
                (kernel.replay)(replay);
                &**replay
            });

            for (lane, (tag, moves)) in batch.into_iter().enumerate() {
                let replay = replay.filter(|replay| replay.is_legal(lane));
                let positions = if let Some(replay) = replay {
                    self.positions.clear();
                    self.positions.extend(replay.positions(lane).take(moves.len() + 1));
                    &self.positions
                } else {
                    // The scalar path also produces the error for an illegal game.
                    self.line.rewind(0);
                    moves.iter().try_for_each(|&mv| self.line.try_push(mv))?;
                    self.line.history().positions
                };
                let history = History { rules, positions, moves };
                visit(tag, Replayed { history, lane: replay.map(|replay| (replay, lane)) })?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::tests::random_game;

    #[test]
    fn every_path_gives_the_positions_and_rankings_of_a_plain_replay() {
        let mut lines: Vec<Line> =
            (0..1500).map(|seed| random_game(Rules::Othello, seed)).collect();
        lines.iter_mut().step_by(7).zip(0..).for_each(|(line, cut)| line.rewind(cut % 61));
        for kernel in Kernel::available() {
            let mut replayer = Replayer::with(Rules::Othello, Some(kernel));
            let check = |line: &Line, replayed: Replayed| {
                assert_eq!(replayed.history.positions, line.history().positions);
                for (turn, position) in line.history().positions.iter().enumerate() {
                    let ranking = replayed.ranking(turn).unwrap();
                    assert!(ranking.iter().eq(FlipRanking::of(position).iter()));
                }
                Ok(())
            };
            replayer.each(lines.iter().map(|line| (line, line.history().moves)), check).unwrap();
            let error = replayer.each([((), &[Move(37), Move(0)][..])], |_, _| Ok(())).unwrap_err();
            assert_eq!(error.cause(), "move 2, a1, is illegal for White");
        }
    }
}
