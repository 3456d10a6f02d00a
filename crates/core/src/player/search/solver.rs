//! The endgame solver. As in MTD(f), it finds the exact score by null-window searches around odd
//! bounds, which share a transposition table.

use super::bitboards::Bitboards;
use super::cpu::{Cpu, entered};
use super::evaluation::{DISC, EvalTables};
use super::midgame::Midgame;
use super::move_list::{Child, MoveList};
use super::shallow_solver::{NO_SCORE, ShallowSolver, odd_quadrants};
use super::transposition_table::{TranspositionTable, Window};
use crate::game::othello::{CORNERS, bits, stable_discs};
use crate::game::{Move, Moves};
use crate::progress::Cancel;

// The number of empty squares from which each technique pays. ETC: enhanced transposition cutoff.
const MIN_SORT_EMPTIES: usize = 7;
const MIN_TABLE_EMPTIES: usize = 8;
const MIN_ETC_EMPTIES: usize = 12;
const MIN_EVAL_SORT_EMPTIES: usize = 12;
const MIN_CANCEL_EMPTIES: usize = 16;
const MIN_REPORT_EMPTIES: usize = 20;

pub(super) struct Solver<'a, C> {
    cpu: C,
    table: TranspositionTable,
    /// A midgame search for move ordering. No score depends on it.
    guide: Option<Midgame<'a, C>>,
    shallow: ShallowSolver<C>,
    /// After cancellation, the returned scores are meaningless.
    cancel: &'a Cancel,
    /// Called with the node count now and then.
    pub(super) report: &'a dyn Fn(u64),
}

fn around(bound: i32) -> Window {
    Window { alpha: bound, beta: bound }
}

impl<'a, C: Cpu> Solver<'a, C> {
    /// Sizes the transposition tables for solving `board`.
    pub(super) fn new(
        cpu: C,
        board: Bitboards,
        guide: Option<&'a EvalTables>,
        cancel: &'a Cancel,
    ) -> Self {
        Self {
            cpu,
            table: TranspositionTable::new((3 * board.empties() / 2).saturating_sub(13).min(21)),
            guide: guide.map(|tables| Midgame::new(cpu, tables, guess_depth(board), cancel)),
            shallow: ShallowSolver { cpu, nodes: 0 },
            cancel,
            report: &|_| {},
        }
    }

    pub(super) fn nodes(&self) -> u64 {
        self.shallow.nodes + self.guide.as_ref().map_or(0, |guide| guide.nodes)
    }

    /// The score, if it is at most `ceiling`; else some number above that.
    pub(super) fn score(&mut self, board: Bitboards, ceiling: i32) -> i32 {
        let legal = self.cpu.legal(board);
        let (mut lower, mut upper) = (-64, 64);
        let mut guess = if ceiling < 64 { ceiling | 1 } else { self.guess(board, legal) | 1 };

        while lower < upper && lower <= ceiling && self.cancel.check().is_ok() {
            let bound = guess.clamp(lower + 1, upper - 1);
            guess = self.null_window(board, legal, bound);
            *(if guess > bound { &mut lower } else { &mut upper }) = guess;
        }
        lower
    }

    fn guess(&mut self, board: Bitboards, legal: Moves) -> i32 {
        let search =
            |guide: &mut Midgame<C>| guide.search(board, legal, guess_depth(board), Window::ALL);
        self.guide.as_mut().map_or(0, search).div_euclid(DISC)
    }

    /// A move that reaches the board's `score`; none if there is no move.
    pub(super) fn best_move(&mut self, board: Bitboards, score: i32) -> Option<Move> {
        let mut children = MoveList::default();
        children.add(self.cpu, board, self.cpu.legal(board));
        self.order(&mut children, board, score - 1);

        let known = self.table.probe(board).map(|entry| entry.best);
        children.0.sort_by_key(|child| (Some(child.mv) != known, child.cost));
        let reaches =
            |child: &&Child| -self.null_window(child.board, child.replies, 1 - score) >= score;
        children.0.iter().find(reaches).map(|child| child.mv)
    }

    /// A number on the same side of the odd `bound` as the score, and no farther from it.
    #[inline(always)]
    fn null_window(&mut self, board: Bitboards, legal: Moves, bound: i32) -> i32 {
        if board.empties() < MIN_SORT_EMPTIES {
            self.shallow.null_window(board, bound)
        } else {
            self.null_window_sorted(board, legal, bound)
        }
    }

    fn null_window_sorted(&mut self, board: Bitboards, legal: Moves, bound: i32) -> i32 {
        entered!(self.cpu, {
            self.shallow.nodes += 1;
            let empties = board.empties();
            if legal.is_empty() {
                return match self.cpu.legal(board.passed()) {
                    Moves(0) => board.margin(),
                    replies => -self.null_window_sorted(board.passed(), replies, -bound),
                };
            }
            if empties >= MIN_CANCEL_EMPTIES && self.is_stopped(empties) {
                return 0;
            }
            if let Some(upper) = stability_cutoff(board, bound) {
                return upper;
            }
            if empties < MIN_TABLE_EMPTIES {
                return self.best_of(board, legal, None, bound).1;
            }

            let known = self.table.probe(board);
            if let Some(score) = known.and_then(|entry| entry.cutoff(around(bound))) {
                return score;
            }
            let best = self.best_of(board, legal, known.map(|entry| entry.best), bound);
            self.table.store(board, empties, around(bound), best);
            best.1
        })
    }

    fn is_stopped(&self, empties: usize) -> bool {
        if empties >= MIN_REPORT_EMPTIES {
            (self.report)(self.nodes());
        }
        self.cancel.check().is_err()
    }

    /// Searches the moves until one is above the bound. `first` is the transposition table's move.
    #[inline(always)]
    fn best_of(
        &mut self,
        board: Bitboards,
        legal: Moves,
        first: Option<Move>,
        bound: i32,
    ) -> (Move, i32) {
        let mut children = MoveList::default();
        children.add(self.cpu, board, legal);
        if board.empties() > MIN_TABLE_EMPTIES {
            children.0.iter().for_each(|child| self.table.prefetch(self.cpu, child.board));
        }
        if board.empties() >= MIN_ETC_EMPTIES
            && let Some(cut) = self.transposition_cutoff(&children, bound)
        {
            return cut;
        }

        let mut best = (Move::default(), NO_SCORE);
        if let Some(at) = children.0.iter().position(|child| Some(child.mv) == first) {
            let child = children.0.swap_remove(at);
            best = (child.mv, -self.null_window(child.board, child.replies, -bound));
        }
        if best.1 < bound && children.0.len() > 1 {
            self.order(&mut children, board, bound);
        }

        while best.1 < bound
            && let Some(child) = children.pop_best()
        {
            let score = -self.null_window(child.board, child.replies, -bound);
            if score > best.1 {
                best = (child.mv, score);
            }
        }
        best
    }

    /// A move that the transposition table already proves to be above the bound.
    #[inline(always)]
    fn transposition_cutoff(&self, children: &MoveList, bound: i32) -> Option<(Move, i32)> {
        children.0.iter().find_map(|child| {
            let lower = -i32::from(self.table.probe(child.board)?.upper);
            (lower > bound).then_some((child.mv, lower))
        })
    }

    /// Moves that leave few replies go first, as their trees are small.
    #[inline(always)]
    fn order(&mut self, children: &mut MoveList, board: Bitboards, bound: i32) {
        let empties = board.empties();
        if let Some(guide) = self.guide.as_mut().filter(|_| empties >= MIN_EVAL_SORT_EMPTIES) {
            // Values far from the bound need not be told apart.
            let window = Window { alpha: DISC * (bound - 10), beta: DISC * (bound + 20) };
            for child in &mut children.0 {
                let value = guide.move_value(child, (empties - MIN_EVAL_SORT_EMPTIES) / 3, window);
                child.cost = 5 * DISC / 2 * child.mobility() - value.min(window.beta);
            }
            return;
        }

        let odd = odd_quadrants(board);
        for child in &mut children.0 {
            let frontier = bits::neighbours(child.board.opp) & child.board.empty_squares();
            let is_on = |squares: u64| i32::from(squares & child.mv.bit() != 0);
            child.cost = 16 * child.mobility() + 2 * frontier.count_ones() as i32
                - 4 * is_on(odd)
                - 8 * is_on(CORNERS);
        }
    }
}

/// The depth of the search whose value is the first bound to be tested.
fn guess_depth(board: Bitboards) -> usize {
    board.empties().saturating_sub(12).clamp(1, 10)
}

/// The highest score that the opponent's stable discs allow, if that is below the bound.
#[inline(always)]
fn stability_cutoff(board: Bitboards, bound: i32) -> Option<i32> {
    let leaving = |discs: u64| 64 - 2 * discs.count_ones() as i32;
    let is_likely = bound >= 2 * board.empties() as i32 && leaving(board.opp) < bound;
    is_likely.then(|| leaving(stable_discs(board.opp, board.own))).filter(|&upper| upper < bound)
}
