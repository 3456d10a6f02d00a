//! Exact figures for a player of a small game, from a walk of the whole game tree.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::game::{Line, Move, Rules, Side};
use crate::player::Player;

/// The walk gives up after this many positions.
const MAX_STEPS: u64 = 5_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExactScore {
    /// The number of games that the player can lose when it moves first, against any replies.
    pub lost_lines_first: u64,
    pub lost_lines_second: u64,
    /// The expected score against `random`, over both colours.
    pub score_against_random: f64,
    /// The shortest game that the player can lose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_line: Option<LostLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostLine {
    pub moves: String,
    /// Whether the player moved first.
    pub as_first: bool,
}

impl ExactScore {
    /// None where the tree is too large.
    pub fn of(player: &dyn Player, rules: Rules) -> Result<Option<Self>> {
        if rules == Rules::Othello {
            return Ok(None);
        }
        let mut walk = TreeWalk { player, steps: 0, shortest_loss: None };
        let mut walk_as = |side| walk.below(side, &mut Line::new(rules));
        let (first, second) = (walk_as(Side::Black)?, walk_as(Side::White)?);

        let exact = Self {
            lost_lines_first: first.0,
            lost_lines_second: second.0,
            score_against_random: (first.1 + second.1) / 2.0,
            lost_line: walk.shortest_loss.map(|(moves, side)| LostLine {
                moves: rules.transcript(&moves),
                as_first: side == Side::Black,
            }),
        };
        Ok((walk.steps <= MAX_STEPS).then_some(exact))
    }
}

struct TreeWalk<'a> {
    player: &'a dyn Player,
    steps: u64,
    /// The moves of the shortest lost game, and the player's side in it.
    shortest_loss: Option<(Vec<Move>, Side)>,
}

impl TreeWalk<'_> {
    /// The number of games that the player can lose as `side` from here, and its expected score.
    fn below(&mut self, side: Side, line: &mut Line) -> Result<(u64, f64)> {
        self.steps += 1;
        let history = line.history();
        if let Some(result) = history.result().or((self.steps > MAX_STEPS).then_some(0)) {
            let result = result.signum() * side.sign();
            let is_longer = |(known, _): &(Vec<Move>, Side)| known.len() > history.turn();
            if result < 0 && self.shortest_loss.as_ref().is_none_or(is_longer) {
                self.shortest_loss = Some((history.moves.to_vec(), side));
            }
            return Ok((u64::from(result < 0), f64::from(result + 1) / 2.0));
        }

        let position = *line.position();
        let choice = if position.side == side {
            self.player.choose(history, position.legal)?
        } else {
            position.legal.into()
        };

        let (mut lost, mut score) = (0, 0.0);
        for mv in position.legal.iter().filter(|&mv| choice.probability(mv) > 0.0) {
            let below = line.with_move(mv, |line| self.below(side, line))?;
            (lost, score) = (lost + below.0, score + choice.probability(mv) * below.1);
        }
        Ok((lost, score))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::player::SimplePlayer;

    #[test]
    fn a_random_player_can_lose_every_game_that_the_other_side_can_win() {
        let exact = ExactScore::of(&SimplePlayer::Random, Rules::Tictactoe).unwrap().unwrap();
        assert_eq!((exact.lost_lines_first, exact.lost_lines_second), (77_904, 131_184));
        assert!((exact.score_against_random - 0.5).abs() < 1e-12);

        // The first player needs three moves to win.
        let LostLine { moves, as_first } = exact.lost_line.unwrap();
        let moves: Vec<Move> = Rules::Tictactoe.parse_transcript(&moves).unwrap();
        let result = Line::replay(Rules::Tictactoe, &moves).unwrap().history().result();
        assert_eq!((moves.len(), result, as_first), (5, Some(1), false));
    }
}
