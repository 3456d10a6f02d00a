//! Alpha-beta to a fixed depth, on a pattern evaluation. There is no selective pruning, so the
//! values are those of plain minimax. A pass uses no depth.

use super::bitboards::Bitboards;
use super::cpu::{Cpu, entered};
use super::evaluation::{DISC, EvalTables};
use super::move_list::{Child, MoveList};
use super::transposition_table::{TranspositionTable, Window};
use crate::game::othello::CORNERS;
use crate::game::{Move, Moves};
use crate::progress::Cancel;

/// Below this remaining depth, searching is faster than probing the transposition table.
const MIN_TABLE_DEPTH: usize = 3;

/// From this remaining depth on, a node checks for cancellation.
const MIN_CANCEL_DEPTH: usize = 5;

/// The squares that touch a corner, which are seldom good.
const NEXT_TO_CORNERS: u64 = 0x42c3_0000_0000_c342;

pub(super) struct Midgame<'a, C> {
    cpu: C,
    tables: &'a EvalTables,
    /// After cancellation, the returned values are meaningless.
    cancel: &'a Cancel,
    table: Option<TranspositionTable>,
    /// The killer move: the latest best move at depth 1, which often gives a cutoff again.
    killer: Move,
    pub(super) nodes: u64,
}

impl<'a, C: Cpu> Midgame<'a, C> {
    /// `depth` sizes the transposition table.
    pub(super) fn new(cpu: C, tables: &'a EvalTables, depth: usize, cancel: &'a Cancel) -> Self {
        let table = (depth >= MIN_TABLE_DEPTH + 3)
            .then(|| TranspositionTable::new((3 * depth / 2).min(18)));
        Self { cpu, tables, cancel, table, killer: Move::default(), nodes: 0 }
    }

    /// The value of a move for the side that makes it, with `depth` more moves after it.
    #[inline(always)]
    pub(super) fn move_value(&mut self, child: &Child, depth: usize, window: Window) -> i32 {
        if depth > 0 {
            return -self.search(child.board, child.replies, depth, window.negated());
        }
        self.nodes += 1;
        -self.tables.value(self.cpu, child.board, child.replies)
    }

    /// `depth` is at least 1.
    pub(super) fn search(
        &mut self,
        board: Bitboards,
        legal: Moves,
        depth: usize,
        window: Window,
    ) -> i32 {
        entered!(self.cpu, {
            self.nodes += 1;
            if legal.is_empty() {
                return match self.cpu.legal(board.passed()) {
                    Moves(0) => DISC * board.margin(),
                    replies => -self.search(board.passed(), replies, depth, window.negated()),
                };
            }

            if depth == 1 {
                self.frontier_node(board, legal, window.beta)
            } else {
                self.inner_node(board, legal, depth, window)
            }
        })
    }

    #[inline(always)]
    fn frontier_node(&mut self, board: Bitboards, mut legal: Moves, beta: i32) -> i32 {
        let mut best = -Window::INFINITY;
        for squares in [self.killer.bit(), CORNERS, !NEXT_TO_CORNERS, NEXT_TO_CORNERS] {
            for mv in Moves(legal.0 & squares).iter() {
                let value = self.move_value(&Child::new(self.cpu, board, mv), 0, Window::ALL);
                if value > best {
                    (best, self.killer) = (value, mv);
                }
                if best >= beta {
                    return best;
                }
            }
            legal.0 &= !squares;
        }
        best
    }

    #[inline(always)]
    fn inner_node(&mut self, board: Bitboards, legal: Moves, depth: usize, window: Window) -> i32 {
        if depth >= MIN_CANCEL_DEPTH && self.cancel.check().is_err() {
            return 0;
        }
        let table = self.table.as_ref().filter(|_| depth >= MIN_TABLE_DEPTH);
        let known = table.and_then(|table| table.probe(board));
        if let Some(entry) = known.filter(|entry| usize::from(entry.depth) == depth)
            && let Some(value) = entry.cutoff(window)
        {
            return value;
        }

        let mut children = MoveList::default();
        children.add(self.cpu, board, legal);
        for child in &mut children.0 {
            let is_known_best = known.is_some_and(|entry| entry.best == child.mv);
            child.cost = if is_known_best { i32::MIN } else { self.cost(child, depth) };
        }

        let mut best = (Move::default(), -Window::INFINITY);
        while best.1 < window.beta
            && let Some(child) = children.pop_best()
        {
            let alpha = window.alpha.max(best.1);
            // Principal variation search: moves after the first get a null window.
            let is_scout = depth > 2 && best.1 > -Window::INFINITY;
            let beta = if is_scout { alpha + 1 } else { window.beta };
            let mut value = self.move_value(&child, depth - 1, Window { alpha, beta });
            if (beta..window.beta).contains(&value) {
                value = self.move_value(&child, depth - 1, Window { alpha: value - 1, ..window });
            }
            if value > best.1 {
                best = (child.mv, value);
            }
        }

        if let Some(table) = self.table.as_mut().filter(|_| depth >= MIN_TABLE_DEPTH) {
            table.store(board, depth, window, best);
        }
        best.1
    }

    /// The move-ordering key in a search to `depth`, from mobility and a shallower search.
    #[inline(always)]
    pub(super) fn cost(&mut self, child: &Child, depth: usize) -> i32 {
        DISC / 2 * child.mobility()
            - self.move_value(child, depth.saturating_sub(3) / 2, Window::ALL)
    }
}
