//! Exact figures for a player of a small game, from a walk of the whole game tree.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::game::{Line, Rules, Side};
use crate::player::Player;

/// The walk gives up after this many positions.
const MOST_STEPS: u64 = 5_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Exact {
    /// The games that it can lose as the first player, against any replies.
    pub(crate) lost_lines_first: u64,
    pub(crate) lost_lines_second: u64,
    /// Its expected score against `random`, over both colours.
    pub(crate) score_against_random: f64,
}

impl Exact {
    /// None where the tree is too large.
    pub(crate) fn of(player: &dyn Player, rules: Rules) -> Result<Option<Self>> {
        if rules == Rules::Othello {
            return Ok(None);
        }
        let mut steps = 0;
        let mut walk_as = |side| walk(player, side, &mut Line::new(rules), &mut steps);
        let (first, second) = (walk_as(Side::Black)?, walk_as(Side::White)?);

        let exact = Self {
            lost_lines_first: first.0,
            lost_lines_second: second.0,
            score_against_random: (first.1 + second.1) / 2.0,
        };
        Ok((steps <= MOST_STEPS).then_some(exact))
    }
}

/// The lines that `side` can lose from here, and its expected score.
fn walk(player: &dyn Player, side: Side, line: &mut Line, steps: &mut u64) -> Result<(u64, f64)> {
    *steps += 1;
    if let Some(result) = line.history().result().or((*steps > MOST_STEPS).then_some(0)) {
        let result = result.signum() * side.sign();
        return Ok((u64::from(result < 0), f64::from(result + 1) / 2.0));
    }

    let position = *line.position();
    let choice = if position.side == side {
        player.choose(line.history(), position.legal)?
    } else {
        position.legal.into()
    };

    let (mut lost, mut score) = (0, 0.0);
    for mv in position.legal.iter().filter(|&mv| choice.chance(mv) > 0.0) {
        let below = line.trying(mv, |line| walk(player, side, line, steps))?;
        (lost, score) = (lost + below.0, score + choice.chance(mv) * below.1);
    }
    Ok((lost, score))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::player::Picker;

    #[test]
    fn a_random_player_can_lose_every_game_that_the_other_side_can_win() {
        let exact = Exact::of(&Picker::Random, Rules::Tictactoe).unwrap().unwrap();
        assert_eq!((exact.lost_lines_first, exact.lost_lines_second), (77_904, 131_184));
        assert!((exact.score_against_random - 0.5).abs() < 1e-12);
    }
}
