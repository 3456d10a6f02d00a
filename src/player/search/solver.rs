//! The exact score of a board. It is found by tests of whether the score is above an odd bound,
//! which are quick as they have no window, and which share what they find.

use super::board::Board;
use super::cpu::{Cpu, entered};
use super::last_moves::{LastMoves, NO_SCORE, odd_quadrants};
use super::memo::{Memo, Window};
use super::midgame::Midgame;
use super::order::{Child, Children};
use super::tables::{DISC, Tables};
use crate::game::othello::{CORNERS, bits, stable_discs};
use crate::game::{Move, Moves};
use crate::progress::Cancel;

// The empty squares from which each device pays.
const SORTED_FROM: usize = 7;
const MEMO_FROM: usize = 8;
const CHILDREN_FROM: usize = 12;
const GUIDED_FROM: usize = 12;
const WATCHED_FROM: usize = 16;
const REPORTED_FROM: usize = 20;

pub(super) struct Solver<'a, C> {
    cpu: C,
    memo: Memo,
    /// An evaluation that puts good moves first. No score depends on it.
    guide: Option<Midgame<'a, C>>,
    last: LastMoves<C>,
    /// Once this is thrown, its answers mean nothing.
    cancel: &'a Cancel,
    /// Is told the number of nodes now and then.
    pub(super) report: &'a dyn Fn(u64),
}

fn around(bound: i32) -> Window {
    Window { alpha: bound, beta: bound }
}

impl<'a, C: Cpu> Solver<'a, C> {
    /// For `board` and what follows from it.
    pub(super) fn new(cpu: C, board: Board, guide: Option<&'a Tables>, cancel: &'a Cancel) -> Self {
        Self {
            cpu,
            memo: Memo::new((3 * board.empties() / 2).saturating_sub(13).min(21)),
            guide: guide.map(|tables| Midgame::new(cpu, tables, guess_depth(board), cancel)),
            last: LastMoves { cpu, nodes: 0 },
            cancel,
            report: &|_| {},
        }
    }

    pub(super) fn nodes(&self) -> u64 {
        self.last.nodes + self.guide.as_ref().map_or(0, |guide| guide.nodes)
    }

    /// The score, if it is at most `ceiling`; else some number above that.
    pub(super) fn score(&mut self, board: Board, ceiling: i32) -> i32 {
        let legal = self.cpu.legal(board);
        let (mut lower, mut upper) = (-64, 64);
        let mut guess = if ceiling < 64 { ceiling | 1 } else { self.guess(board, legal) | 1 };

        while lower < upper && lower <= ceiling && self.cancel.check().is_ok() {
            let bound = guess.clamp(lower + 1, upper - 1);
            guess = self.test(board, legal, bound);
            *(if guess > bound { &mut lower } else { &mut upper }) = guess;
        }
        lower
    }

    fn guess(&mut self, board: Board, legal: Moves) -> i32 {
        let search =
            |guide: &mut Midgame<C>| guide.search(board, legal, guess_depth(board), Window::ALL);
        self.guide.as_mut().map_or(0, search).div_euclid(DISC)
    }

    /// A move that reaches the board's `score`; none if there is no move.
    pub(super) fn best_move(&mut self, board: Board, score: i32) -> Option<Move> {
        let mut children = Children::default();
        children.add(self.cpu, board, self.cpu.legal(board));
        self.order(&mut children, board, score - 1);

        let known = self.memo.get(board).map(|entry| entry.best);
        children.0.sort_by_key(|child| (Some(child.mv) != known, child.cost));
        let reaches = |child: &&Child| -self.test(child.board, child.replies, 1 - score) >= score;
        children.0.iter().find(reaches).map(|child| child.mv)
    }

    /// A number on the same side of the odd `bound` as the score, and no farther from it.
    #[inline(always)]
    fn test(&mut self, board: Board, legal: Moves, bound: i32) -> i32 {
        if board.empties() < SORTED_FROM {
            self.last.test(board, bound)
        } else {
            self.test_sorted(board, legal, bound)
        }
    }

    fn test_sorted(&mut self, board: Board, legal: Moves, bound: i32) -> i32 {
        entered!(self.cpu, {
            self.last.nodes += 1;
            let empties = board.empties();
            if legal.is_empty() {
                return match self.cpu.legal(board.passed()) {
                    Moves(0) => board.margin(),
                    replies => -self.test_sorted(board.passed(), replies, -bound),
                };
            }
            if empties >= WATCHED_FROM && self.is_stopped(empties) {
                return 0;
            }
            if let Some(most) = stable_limit(board, bound) {
                return most;
            }
            if empties < MEMO_FROM {
                return self.best_of(board, legal, None, bound).1;
            }

            let known = self.memo.get(board);
            if let Some(score) = known.and_then(|entry| entry.settles(around(bound))) {
                return score;
            }
            let best = self.best_of(board, legal, known.map(|entry| entry.best), bound);
            self.memo.put(board, empties, around(bound), best);
            best.1
        })
    }

    fn is_stopped(&self, empties: usize) -> bool {
        if empties >= REPORTED_FROM {
            (self.report)(self.nodes());
        }
        self.cancel.check().is_err()
    }

    /// Tests the moves until one is above the bound. One that did best before goes `first`.
    #[inline(always)]
    fn best_of(
        &mut self,
        board: Board,
        legal: Moves,
        first: Option<Move>,
        bound: i32,
    ) -> (Move, i32) {
        let mut children = Children::default();
        children.add(self.cpu, board, legal);
        if board.empties() > MEMO_FROM {
            children.0.iter().for_each(|child| self.memo.prefetch(self.cpu, child.board));
        }
        if board.empties() >= CHILDREN_FROM
            && let Some(cut) = self.known_cut(&children, bound)
        {
            return cut;
        }

        let mut best = (Move::default(), NO_SCORE);
        if let Some(at) = children.0.iter().position(|child| Some(child.mv) == first) {
            let child = children.0.swap_remove(at);
            best = (child.mv, -self.test(child.board, child.replies, -bound));
        }
        if best.1 < bound && children.0.len() > 1 {
            self.order(&mut children, board, bound);
        }

        while best.1 < bound
            && let Some(child) = children.take()
        {
            let score = -self.test(child.board, child.replies, -bound);
            if score > best.1 {
                best = (child.mv, score);
            }
        }
        best
    }

    /// A move that is already known to be above the bound.
    #[inline(always)]
    fn known_cut(&self, children: &Children, bound: i32) -> Option<(Move, i32)> {
        children.0.iter().find_map(|child| {
            let least = -i32::from(self.memo.get(child.board)?.upper);
            (least > bound).then_some((child.mv, least))
        })
    }

    /// Moves that leave few replies go first, as their trees are small.
    #[inline(always)]
    fn order(&mut self, children: &mut Children, board: Board, bound: i32) {
        let empties = board.empties();
        if let Some(guide) = self.guide.as_mut().filter(|_| empties >= GUIDED_FROM) {
            // Values far from the bound need not be told apart.
            let window = Window { alpha: DISC * (bound - 10), beta: DISC * (bound + 20) };
            for child in &mut children.0 {
                let value = guide.after(child, (empties - GUIDED_FROM) / 3, window);
                child.cost = 5 * DISC / 2 * child.mobility() - value.min(window.beta);
            }
            return;
        }

        let odd = odd_quadrants(board);
        for child in &mut children.0 {
            let frontier = bits::neighbours(child.board.opp) & child.board.vacant();
            let is_on = |squares: u64| i32::from(squares & child.mv.bit() != 0);
            child.cost = 16 * child.mobility() + 2 * frontier.count_ones() as i32
                - 4 * is_on(odd)
                - 8 * is_on(CORNERS);
        }
    }
}

/// The depth of the search whose value is the first bound to be tested.
fn guess_depth(board: Board) -> usize {
    board.empties().saturating_sub(12).clamp(1, 10)
}

/// The most that the opponent's stable discs leave, if that is below the bound.
#[inline(always)]
fn stable_limit(board: Board, bound: i32) -> Option<i32> {
    let leaving = |discs: u64| 64 - 2 * discs.count_ones() as i32;
    let is_likely = bound >= 2 * board.empties() as i32 && leaving(board.opp) < bound;
    is_likely.then(|| leaving(stable_discs(board.opp, board.own))).filter(|&most| most < bound)
}
