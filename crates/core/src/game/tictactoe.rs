//! Tic-tac-toe.

use super::grid::Grid;
use super::interface::GameRules;
use super::position::{Move, Moves, Position, Side};

pub(super) struct Tictactoe;

const BOARD: u64 = 0o777;

/// One octal digit is one row.
const THREES: [u64; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o124, 0o421];

fn has_three(marks: u64) -> bool {
    THREES.iter().any(|three| three & !marks == 0)
}

impl GameRules for Tictactoe {
    fn start(&self) -> Position {
        Position { own: 0, opp: 0, legal: Moves(BOARD), side: Side::Black }
    }

    fn play(&self, position: &Position, mv: Move) -> Position {
        let mover = position.own | mv.bit();
        let legal = if has_three(mover) { 0 } else { BOARD & !(mover | position.opp) };
        Position { own: position.opp, opp: mover, legal: Moves(legal), side: position.side.other() }
    }

    fn result(&self, position: &Position) -> i8 {
        if has_three(position.opp) { position.side.other().sign() } else { 0 }
    }

    fn max_moves(&self) -> usize {
        9
    }

    fn grid(&self) -> Option<Grid> {
        Some(Grid(3))
    }
}
