//! The entry points of the search: a board's best moves, each move's value, and an exact solve.

use std::sync::Arc;

use super::bitboards::Bitboards;
use super::cpu::{Cpu, Portable};
use super::evaluation::{DISC, EvalTables};
use super::midgame::Midgame;
use super::move_list::{Child, MoveList};
use super::solver::Solver;
use super::transposition_table::Window;
use crate::error::Result;
use crate::game::{Move, Moves};
use crate::progress::Cancel;

/// The most empty squares that a user may have solved. That many take days.
pub const MAX_EMPTIES: usize = 34;

/// Evaluates `$body` with `$cpu` bound to the fastest [`Cpu`] that this processor supports.
#[cfg(target_arch = "x86_64")]
macro_rules! with_cpu {
    (|$cpu:ident| $body:expr) => {
        if let Some($cpu) = super::x86::Avx2::detect() {
            super::cpu::entered!($cpu, $body)
        } else {
            let $cpu = Portable;
            $body
        }
    };
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! with_cpu {
    (|$cpu:ident| $body:expr) => {{
        let $cpu = Portable;
        $body
    }};
}

/// A fixed-depth search that solves endgames. Values are for the side to move: in discs where it
/// solves, and otherwise in the unit of `tables`.
#[derive(Clone)]
pub struct Engine {
    pub tables: Arc<EvalTables>,
    pub depth: usize,
    /// With at most `exact` empty squares, the position is solved.
    pub exact: usize,
    pub cancel: Cancel,
}

/// Receives a move's value, and returns a floor below which later values need not be exact.
type OnValue<'a> = dyn FnMut(Move, i32) -> i32 + 'a;

impl Engine {
    /// Whether the values of `board` are the scores of perfect play.
    pub(crate) fn is_exact(&self, board: Bitboards) -> bool {
        board.empties() <= self.exact.max(self.depth)
    }

    /// The legal `moves` that tie for best, and their value.
    pub fn best(&self, board: Bitboards, moves: Moves) -> Result<(Moves, f64)> {
        let (mut best, mut top) = (Moves(0), -Window::INFINITY);
        self.visit(board, moves, &mut |mv, value| {
            if value > top {
                (best, top) = (Moves(0), value);
            }
            best.0 |= if value == top { mv.bit() } else { 0 };
            top
        })?;
        Ok((best, discs(top)))
    }

    /// The value of each of the legal `moves`, in ascending order of move.
    pub(crate) fn values(&self, board: Bitboards, moves: Moves) -> Result<Vec<f64>> {
        let mut values = [0; 64];
        self.visit(board, moves, &mut |mv, value| {
            values[mv.index()] = value;
            -Window::INFINITY
        })?;
        Ok(moves.iter().map(|mv| discs(values[mv.index()])).collect())
    }

    /// Searches each of `moves`, and passes its value to `found`.
    fn visit(&self, board: Bitboards, moves: Moves, found: &mut OnValue) -> Result<()> {
        with_cpu!(|cpu| self.visit_on(cpu, board, moves, found));
        self.cancel.check()
    }

    #[inline(always)]
    fn visit_on(&self, cpu: impl Cpu, board: Bitboards, moves: Moves, found: &mut OnValue) {
        let mut midgame = Midgame::new(cpu, &self.tables, self.depth, &self.cancel);
        let mut solver =
            self.is_exact(board).then(|| Solver::new(cpu, board, Some(&self.tables), &self.cancel));

        let mut children = MoveList::default();
        children.add(cpu, board, moves);
        if self.depth > 1 || solver.is_some() {
            for child in &mut children.0 {
                child.cost = midgame.cost(child, self.depth);
            }
        }

        let mut floor = -Window::INFINITY;
        while let Some(child) = children.pop_best() {
            let value = match &mut solver {
                Some(solver) => -DISC * solver.score(child.board, -floor / DISC),
                None => {
                    let window = Window { alpha: floor - 1, ..Window::ALL };
                    midgame.move_value(&child, self.depth - 1, window)
                }
            };
            floor = found(child.mv, value);
        }
    }
}

fn discs(value: i32) -> f64 {
    f64::from(value) / f64::from(DISC)
}

/// Solves the legal `moves`, and returns the first best one with its score. `search:N` plays that
/// move, so the move ordering here never changes.
pub(crate) fn first_best(
    board: Bitboards,
    moves: Moves,
    cancel: &Cancel,
) -> Result<Option<(Move, i8)>> {
    with_cpu!(|cpu| {
        let mut children = Vec::from_iter(moves.iter().map(|mv| Child::new(cpu, board, mv)));
        if board.empties() >= 6 {
            children.sort_by_key(Child::mobility);
        }

        let (mut solver, mut best) = (Solver::new(cpu, board, None, cancel), None);
        for child in children {
            let floor = best.map_or(-64, |(_, score)| i32::from(score) + 2);
            let score = -solver.score(child.board, -floor);
            if score >= floor {
                best = Some((child.mv, score as i8));
            }
        }
        cancel.check().map(|()| best)
    })
}

/// The result of solving a position exactly.
pub struct Solution {
    /// The final margin, for the side to move.
    pub score: i8,
    /// The principal variation to the end of the game, with `None` for a pass.
    pub line: Vec<Option<Move>>,
    /// The number of nodes searched.
    pub nodes: u64,
}

/// Solves `board`, ordering moves by `guide`. A long solve calls `report` with its node count.
pub fn solve(
    board: Bitboards,
    guide: &EvalTables,
    cancel: &Cancel,
    report: &dyn Fn(u64),
) -> Result<Solution> {
    with_cpu!(|cpu| solve_on(cpu, board, guide, cancel, report))
}

#[inline(always)]
pub(super) fn solve_on(
    cpu: impl Cpu,
    mut board: Bitboards,
    guide: &EvalTables,
    cancel: &Cancel,
    report: &dyn Fn(u64),
) -> Result<Solution> {
    let mut solver = Solver::new(cpu, board, Some(guide), cancel);
    solver.report = report;
    let score = solver.score(board, 64);

    let (mut line, mut for_mover) = (Vec::new(), score);
    while cancel.check().is_ok() && cpu.legal(board).0 | cpu.legal(board.passed()).0 != 0 {
        let mv = solver.best_move(board, for_mover);
        line.push(mv);
        (board, for_mover) = (mv.map_or(board.passed(), |mv| cpu.play(board, mv)), -for_mover);
    }
    cancel.check().map(|()| Solution { score: score as i8, line, nodes: solver.nodes() })
}
