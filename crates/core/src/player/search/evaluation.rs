//! A pattern evaluation, compiled into flat integer tables.

use super::bitboards::Bitboards;
use super::cpu::{Cpu, LANES};
use crate::game::{COUNT_BUCKETS, Grid, Moves, NTuple, Term, TupleIndexer, count_bucket};
use crate::player::move_values::Unit;

/// One disc, in the units of the search.
pub(super) const DISC: i32 = 128;

/// A linear model over `terms`, with separate weights for each phase of the game.
#[derive(Clone)]
pub struct PatternWeights {
    pub terms: Vec<Term>,
    /// The number of turns that the phases divide equally.
    pub turns: usize,
    /// For each phase: the intercept, and then a weight for each indicator.
    pub phases: Vec<Vec<f32>>,
}

impl PatternWeights {
    pub fn phase_of(&self, turn: usize) -> usize {
        (turn * self.phases.len() / self.turns).min(self.phases.len() - 1)
    }
}

/// [`PatternWeights`] of a final margin, compiled for fast look-up. The symmetries of a pattern
/// that cover the same squares are summed in advance, which saves about half of the look-ups.
pub struct EvalTables {
    /// Each block's indexer, and the offset of each lane's table. Spare lanes read the zero at 0.
    blocks: Vec<(TupleIndexer<LANES>, [u32; LANES])>,
    phase_of_turn: [usize; 61],
    phases: Vec<Phase>,
    /// Discs, unless the weights were learned from a teacher's points.
    pub(crate) unit: Unit,
}

struct Phase {
    patterns: Vec<i16>,
    /// Includes the intercept.
    mobilities: [i32; COUNT_BUCKETS * COUNT_BUCKETS],
    disc_counts: [i32; 2 * COUNT_BUCKETS],
}

impl EvalTables {
    pub fn new(weights: &PatternWeights) -> Self {
        let blank = |weights: &Vec<f32>| Phase {
            patterns: Vec::with_capacity(weights.len() + 1),
            mobilities: [units(weights[0]).into(); _],
            disc_counts: [0; _],
        };
        let mut phases = Vec::from_iter(weights.phases.iter().map(blank));
        phases.iter_mut().for_each(|phase| phase.patterns.push(0));

        let (mut tuples, mut starts, mut first) = (Vec::new(), Vec::new(), 1);
        for term in &weights.terms {
            let mut mirrors = Vec::new();
            if let Term::Pattern(tuple) = term {
                let (distinct, state_maps) = fold_symmetries(tuple);
                tuples.extend(distinct);
                starts.resize(tuples.len(), phases[0].patterns.len() as u32);
                mirrors = state_maps;
            }
            for (phase, weights) in phases.iter_mut().zip(&weights.phases) {
                phase.add(term, &weights[first..][..term.size()], &mirrors);
            }
            first += term.size();
        }
        // `Cpu::sum` needs one weight of padding at the end.
        phases.iter_mut().for_each(|phase| phase.patterns.push(0));

        let block = |(tuples, starts): (&[NTuple], &[u32])| {
            (TupleIndexer::new(tuples), std::array::from_fn(|lane| *starts.get(lane).unwrap_or(&0)))
        };
        Self {
            blocks: tuples.chunks(LANES).zip(starts.chunks(LANES)).map(block).collect(),
            phase_of_turn: std::array::from_fn(|turn| weights.phase_of(turn)),
            phases,
            unit: Unit::Discs,
        }
    }

    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// What the board is worth to its side to move, whose moves are `legal`.
    #[inline(always)]
    pub(super) fn value(&self, cpu: impl Cpu, mut board: Bitboards, legal: Moves) -> i32 {
        let (mut moves, mut replies, mut sign) = (legal, cpu.legal(board.passed()), 1);
        if moves.is_empty() {
            if replies.is_empty() {
                return DISC * board.margin();
            }
            (board, moves, replies, sign) = (board.passed(), replies, moves, -1);
        }

        let phase = &self.phases[self.phase_of_turn[board.turn()]];
        let mobilities = count_bucket(moves.0) * COUNT_BUCKETS + count_bucket(replies.0);
        let mut sum = phase.mobilities[mobilities]
            + phase.disc_counts[count_bucket(board.own)]
            + phase.disc_counts[COUNT_BUCKETS + count_bucket(board.opp)];
        for (block, starts) in &self.blocks {
            sum += cpu.sum(&phase.patterns, starts, &block.states(board.own, board.opp));
        }

        // A heuristic value stays strictly within the score of a wipeout.
        sign * sum.clamp(1 - 64 * DISC, 64 * DISC - 1)
    }
}

impl Phase {
    fn add(&mut self, term: &Term, weights: &[f32], mirrors: &[Vec<u16>]) {
        let add_to = |table: &mut [i32]| {
            table.iter_mut().zip(weights).for_each(|(sum, &discs)| *sum += i32::from(units(discs)));
        };
        match term {
            Term::Mobilities => add_to(&mut self.mobilities),
            Term::DiscCounts => add_to(&mut self.disc_counts),
            Term::Pattern(_) => {
                let mut sums = weights.to_vec();
                for mirror in mirrors {
                    let pairs = sums.iter_mut().zip(mirror);
                    pairs.for_each(|(sum, &state)| *sum += weights[usize::from(state)]);
                }
                self.patterns.extend(sums.into_iter().map(units));
            }
        }
    }
}

fn units(discs: f32) -> i16 {
    (discs * DISC as f32 + 0.5f32.copysign(discs)) as i16
}

/// Returns the symmetries of `tuple` that cover distinct sets of squares, and the [`states_in`] of
/// each other symmetry that covers the same squares as `tuple`.
fn fold_symmetries(tuple: &NTuple) -> (Vec<NTuple>, Vec<Vec<u16>>) {
    let squares = |symmetry: &NTuple| Moves::from_iter(symmetry.0.iter().copied());
    let (mut distinct, mut mirrors) = (Vec::<NTuple>::new(), Vec::new());
    for symmetry in tuple.symmetries(Grid::OTHELLO) {
        if distinct.iter().all(|other| squares(other) != squares(&symmetry)) {
            distinct.push(symmetry);
        } else if squares(&symmetry) == squares(tuple) {
            mirrors.push(states_in(&symmetry, tuple));
        }
    }
    (distinct, mirrors)
}

/// Maps each state of `tuple` to the state of `mirror`, which has the same squares reordered.
fn states_in(mirror: &NTuple, tuple: &NTuple) -> Vec<u16> {
    let mut states = vec![0];
    for square in &tuple.0 {
        let place = mirror.0.iter().position(|other| other == square).unwrap_or_default();
        let with = |digit: u16| states.iter().map(move |low| low + digit * 3u16.pow(place as u32));
        states = (0..3).flat_map(with).collect();
    }
    states
}
