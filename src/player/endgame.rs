//! Solves the last moves of an Othello game.

use smallvec::SmallVec;

use crate::game::othello::{CORNERS, bits, final_margin, flips};
use crate::game::{Move, Moves};

/// With fewer empty squares than this, sorting the moves costs more than it saves.
const SORTED_FROM: u32 = 6;

/// The best of `moves`, and the official margin that it ends with.
pub(super) fn best_move(own: u64, opp: u64, moves: Moves) -> Option<(Move, i8)> {
    (!moves.is_empty()).then(|| search(own, opp, moves, -65, 65))
}

fn solve(own: u64, opp: u64, alpha: i8, beta: i8) -> i8 {
    let legal = Moves(bits::legal(own, opp));
    if !legal.is_empty() {
        return search(own, opp, legal, alpha, beta).1;
    }
    match Moves(if own | opp == u64::MAX { 0 } else { bits::legal(opp, own) }) {
        Moves(0) => final_margin(own, opp),
        replies => -search(opp, own, replies, -beta, -alpha).1,
    }
}

fn search(own: u64, opp: u64, moves: Moves, mut alpha: i8, beta: i8) -> (Move, i8) {
    let after = |mv: Move| {
        let flips = flips(own, opp, mv);
        (opp ^ flips, own | flips | mv.bit())
    };

    let sorted = (own | opp).count_zeros() >= SORTED_FROM;
    let replies = |mv| {
        let (next, mover) = after(mv);
        let replies = bits::legal(next, mover);
        (replies.count_ones() + (replies & CORNERS).count_ones()) as u8
    };
    let mut order: SmallVec<[(u8, Move); 24]> =
        moves.iter().map(|mv| (if sorted { replies(mv) } else { 0 }, mv)).collect();

    if sorted {
        order.sort_unstable();
    }

    let mut best = (order[0].1, -65);
    for (_, mv) in order {
        let (next, mover) = after(mv);
        // After the first move, a narrow search shows cheaply that most others are no better.
        let narrow = best.1 > -65 && beta - 1 > alpha;
        let mut margin = -solve(next, mover, if narrow { -alpha - 1 } else { -beta }, -alpha);
        if narrow && alpha < margin && margin < beta {
            margin = -solve(next, mover, -beta, -margin);
        }
        if margin > best.1 {
            (best, alpha) = ((mv, margin), alpha.max(margin));
        }
        if alpha >= beta {
            break;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs FLIPLAB_TEST_DATA"]
    fn all_19_fforum_endgames_get_their_published_score() {
        let folder = std::path::PathBuf::from(
            std::env::var_os("FLIPLAB_TEST_DATA").expect("FLIPLAB_TEST_DATA"),
        );
        let solve = |line: &str| {
            let discs = |mark| {
                line.bytes()
                    .take(64)
                    .enumerate()
                    .map(|(at, cell)| u64::from(cell == mark) << at)
                    .sum::<u64>()
            };
            let (own, opp) = if &line[65..66] == "X" {
                (discs(b'X'), discs(b'O'))
            } else {
                (discs(b'O'), discs(b'X'))
            };
            best_move(own, opp, Moves(bits::legal(own, opp))).unwrap().1
        };

        let text = std::fs::read_to_string(folder.join("endgame/fforum-1-19.obf")).unwrap();
        let scores: Vec<i8> = text.lines().filter(|line| !line.is_empty()).map(solve).collect();
        assert_eq!(scores, [18, 10, 2, 0, 32, 14, 8, 8, -8, 10, 30, -8, 14, 18, 4, 24, 8, -2, 8]);
    }
}
