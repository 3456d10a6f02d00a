//! Move ordering: trying the most promising moves first gives the most cutoffs.

use smallvec::SmallVec;

use super::bitboards::Bitboards;
use super::cpu::Cpu;
use crate::game::othello::CORNERS;
use crate::game::{Move, Moves};

/// A move, and where it leads.
#[derive(Clone, Copy)]
pub(super) struct Child {
    pub(super) board: Bitboards,
    /// The opponent's moves.
    pub(super) replies: Moves,
    /// The ordering key: the child with the lowest cost is searched first.
    pub(super) cost: i32,
    pub(super) mv: Move,
}

impl Child {
    #[inline(always)]
    pub(super) fn new(cpu: impl Cpu, parent: Bitboards, mv: Move) -> Self {
        let board = cpu.play(parent, mv);
        Self { board, replies: cpu.legal(board), cost: 0, mv }
    }

    /// The number of replies, in which a corner counts twice.
    #[inline(always)]
    pub(super) fn mobility(&self) -> i32 {
        (self.replies.0.count_ones() + (self.replies.0 & CORNERS).count_ones()) as i32
    }
}

#[derive(Default)]
pub(super) struct MoveList(pub(super) SmallVec<[Child; 20]>);

impl MoveList {
    /// Fills the list in place, which saves a copy.
    #[inline(always)]
    pub(super) fn add(&mut self, cpu: impl Cpu, board: Bitboards, moves: Moves) {
        for mv in moves.iter() {
            self.0.push(Child::new(cpu, board, mv));
        }
    }

    /// Removes the cheapest child. Most nodes cut off after one or two, so sorting would not pay.
    #[inline(always)]
    pub(super) fn pop_best(&mut self) -> Option<Child> {
        let key = |(at, child): (usize, &Child)| i64::from(child.cost) << 8 | at as i64;
        let cheapest = self.0.iter().enumerate().map(key).min()?;
        Some(self.0.swap_remove((cheapest & 0xff) as usize))
    }
}
