//! Detects whether ungrouped positions come from games that lie on both sides of a split. Two
//! positions are *related* if a few legal moves lead from one to the other.

use fliplab_core::error::Result;
use fliplab_core::game::othello::{bits, flips};
use fliplab_core::game::{Diagram, Grid, Moves};
use fliplab_core::progress::Progress;
use fliplab_core::rng::Rng;
use rayon::prelude::*;

use crate::dataset::{Data, Role, Split};

/// The number of test positions drawn. Only the half with fewer empty squares is examined.
const SAMPLE: usize = 200;

/// Different games share openings, so a position with more empty squares is related to none.
const MAX_EMPTIES: usize = 50;

/// The most moves between related positions.
const MAX_MOVES: u32 = 10;

/// For each test position, the number of [`nearest`] training positions that are searched.
const MAX_TRIED: usize = 4;

/// Games cross a split if more than this share of the test positions is related to a training one.
const MAX_SHARED: f64 = 0.2;

pub(super) fn games_cross_split(
    data: &Data,
    splits: &[Split],
    progress: &Progress,
) -> Result<bool> {
    let Some(boards) = data.ungrouped_positions() else { return Ok(false) };
    let split_testing = |at: usize| splits.iter().find(|split| split.role(at, 0) == Role::Test);

    let mut drawn = Vec::new();
    for at in Rng::new(0, 0).permutation(boards.len()) {
        if let Some(split) = split_testing(at)
            && data.has_row(at)?
        {
            drawn.push((boards[at], split));
        }
        if drawn.len() == SAMPLE {
            break;
        }
    }
    drawn.sort_by_key(|(board, _)| board.empties());
    drawn.truncate(drawn.len().div_ceil(2));

    let is_shared = |&(board, split): &(Diagram, &Split)| {
        progress.check()?;
        shares_game_with_training(board, &boards, data, split).map(usize::from)
    };
    let shared: usize = drawn.par_iter().map(is_shared).sum::<Result<_>>()?;
    Ok(shared as f64 > MAX_SHARED * drawn.len() as f64)
}

/// `boards` has every board of `data`.
fn shares_game_with_training(
    board: Diagram,
    boards: &[Diagram],
    data: &Data,
    split: &Split,
) -> Result<bool> {
    let mut tried = 0;
    for (at, variant) in nearest(board, boards) {
        if split.role(at, 0) != Role::Train || !data.has_row(at)? {
            continue;
        }
        if are_of_one_game(variant, boards[at]) {
            return Ok(true);
        }
        tried += 1;
        if tried == MAX_TRIED {
            break;
        }
    }
    Ok(false)
}

fn filled(board: Diagram) -> u64 {
    board.own | board.opp
}

/// The indices of the `others` whose filled squares are those of `board`, less or plus a few. Each
/// comes with the symmetry of `board` that matches it. The fewest flipped discs come first.
fn nearest(board: Diagram, others: &[Diagram]) -> impl Iterator<Item = (usize, Diagram)> {
    let symmetries = Grid::OTHELLO.symmetries(board.own, board.opp);
    let symmetries = symmetries.map(|(own, opp)| Diagram { own, opp, ..board });

    let mut found = Vec::new();
    for (at, &other) in others.iter().enumerate() {
        let moves = other.empties().abs_diff(board.empties()) as u32;
        if !(1..=MAX_MOVES).contains(&moves) || other.empties().max(board.empties()) > MAX_EMPTIES {
            continue;
        }
        for variant in symmetries {
            let shared = filled(variant) & filled(other);
            if shared == filled(variant) || shared == filled(other) {
                let differing = ((variant.own ^ other.own) & shared).count_ones();
                found.push((differing.min(shared.count_ones() - differing), at, variant));
            }
        }
    }
    found.sort_by_key(|&(flipped, ..)| flipped);
    found.into_iter().map(|(_, at, variant)| (at, variant))
}

/// A table may give each board from Black's side, so either side may be to move.
fn are_of_one_game(a: Diagram, b: Diagram) -> bool {
    let (earlier, later) = if a.empties() > b.empties() { (a, b) } else { (b, a) };
    leads_to(earlier.own, earlier.opp, later) || leads_to(earlier.opp, earlier.own, later)
}

/// Whether the extra squares of `goal` can be played in an order that gives its discs.
fn leads_to(own: u64, opp: u64, goal: Diagram) -> bool {
    let (left, legal) = (filled(goal) & !(own | opp), bits::legal(own, opp));
    if left == 0 {
        return own == goal.own || own == goal.opp;
    }
    if legal == 0 {
        return bits::legal(opp, own) != 0 && leads_to(opp, own, goal);
    }
    Moves(legal & left).iter().any(|mv| {
        let flipped = flips(own, opp, mv);
        leads_to(opp ^ flipped, own | flipped | mv.bit(), goal)
    })
}

#[cfg(test)]
mod tests {
    use fliplab_core::game::{Line, Rules};

    use super::*;

    #[test]
    fn a_position_is_related_to_a_later_one_of_its_game_and_to_none_of_other_games() {
        let at = |seed, turn: usize| {
            let line = Line::random(Rules::Othello, &mut Rng::new(seed, 0));
            line.history().positions.get(turn).map(Diagram::from)
        };
        for (turn, moves) in [(20, 1), (30, 7), (50, 6)] {
            let others =
                Vec::from_iter((0..200).map(|seed| at(seed, turn).or(at(seed, 0)).unwrap()));
            for (seed, later) in (0..20).filter_map(|seed| Some((seed, at(seed, turn + moves)?))) {
                let mirrored =
                    Diagram { own: later.own.swap_bytes(), opp: later.opp.swap_bytes(), ..later };
                let related = nearest(mirrored, &others)
                    .filter(|&(at, variant)| are_of_one_game(variant, others[at]));
                assert_eq!(Vec::from_iter(related.map(|(at, _)| at as u64)), [seed]);
            }
        }
    }
}
