//! Sequential halving at the root. The simulations are shared evenly among some candidate moves,
//! the worse half of them is dropped, and so on until one is left.

use smallvec::SmallVec;

use super::playouts::rng_for;
use super::tree::{Node, Tree};
use crate::game::{History, Moves};
use crate::player::choice::{Choice, SearchResult};
use crate::player::evaluator::{Evaluation, PerMove, softmax};

/// `c_scale` and `c_visit` of Gumbel AlphaZero. A value is normalised to 0..1, and then multiplied
/// by `VALUE_SCALE * (VALUE_VISITS + the most visits)` to give logits.
const VALUE_SCALE: f32 = 0.1;
const VALUE_VISITS: f32 = 50.0;

/// The logits that a solved win gains and a solved loss loses: more than any prior can make up.
const SOLVED_LOGITS: f32 = 100.0;

/// The scale of the noise in a search that does not explore. It only breaks ties.
const TIE_BREAK: f32 = 1e-3;

/// The floor of a prior, which keeps its logarithm finite.
const MIN_PRIOR: f32 = 1e-12;

/// The settings of a search.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) simulations: usize,
    /// The nodes that a tree is expected to reach.
    pub(super) nodes: usize,
    pub(super) temperature: f32,
}

/// The search of one game.
pub(super) struct Search {
    tree: Tree,
    moves: Moves,
    temperature: f32,
    /// The evaluator's own value of the root.
    raw_value: f32,
    /// Gumbel noise for each move. Added to the logits, it makes the candidates a sample of the
    /// prior.
    noise: PerMove,
    /// The places of the moves, best first. The first `candidates` unsolved ones are searched.
    ranking: SmallVec<[usize; 16]>,
    candidates: usize,
    simulations_left: usize,
    until_halving: usize,
}

impl Search {
    /// Begins to search these `moves` of a `game`, given its `evaluation`.
    pub(super) fn new(
        (game, moves): (History, Moves),
        evaluation: &Evaluation,
        Settings { simulations, nodes, temperature }: Settings,
    ) -> Self {
        let mut tree = Tree::new(game, nodes);
        tree.expand(moves, evaluation);

        let (mut rng, scale) = (rng_for(game), if temperature > 0.0 { 1.0 } else { TIE_BREAK });
        let mut gumbel = || -libm::logf(-libm::log(rng.unit().max(1e-9)) as f32);
        let mut search = Self {
            tree,
            moves,
            temperature,
            raw_value: evaluation.value as f32,
            noise: moves.iter().map(|_| scale * gumbel()).collect(),
            ranking: (0..moves.len()).collect(),
            candidates: moves.len(),
            simulations_left: simulations,
            until_halving: 0,
        };
        search.keep_best((simulations / 2).max(2).min(simulations));
        search
    }

    /// Keeps the best `count` of the candidates, and gives them their share of the simulations.
    fn keep_best(&mut self, count: usize) {
        self.rank();
        self.candidates = self.candidates.min(count);
        let rounds = self.candidates.next_power_of_two().ilog2() as usize;
        self.until_halving = match rounds {
            0 | 1 => self.simulations_left,
            _ => (self.simulations_left / (rounds * self.candidates)).max(1) * self.candidates,
        };
    }

    /// Puts the candidates in order. Where one is solved, the next move takes its place.
    fn rank(&mut self) {
        let (scores, moves) = (self.scores(), self.tree.root_moves());
        self.ranking.sort_by_key(|&nth| moves[nth].is_solved);
        self.ranking[..self.candidates].sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    }

    fn scores(&self) -> PerMove {
        self.improved_logits().iter().zip(&self.noise).map(|(logit, noise)| logit + noise).collect()
    }

    /// Runs simulations until one needs an evaluation of its [leaf](Self::leaf), and then returns
    /// true. Returns false once the search is over.
    pub(super) fn advance(&mut self) -> bool {
        while self.simulations_left > 0 && !self.tree.root().is_solved {
            if self.until_halving == 0 {
                self.keep_best(self.candidates.div_ceil(2));
            }
            self.simulations_left -= 1;
            self.until_halving -= 1;

            let moves = self.tree.root_moves();
            let next = self.open_candidates().min_by_key(|&nth| moves[nth].visits);
            if self.tree.descend(next.unwrap_or_default()) {
                return true;
            }
        }
        false
    }

    fn open_candidates(&self) -> impl Iterator<Item = usize> {
        let is_open = |&nth: &usize| !self.tree.root_moves()[nth].is_solved;
        self.ranking.iter().copied().filter(is_open).take(self.candidates)
    }

    pub(super) fn leaf(&self) -> History<'_> {
        self.tree.leaf()
    }

    pub(super) fn expand(&mut self, evaluation: &Evaluation) {
        self.tree.expand(self.leaf().position().legal, evaluation);
    }

    /// Each move's value. A move without a visit gets a mix of the root's value and the others'.
    fn completed_values(&self) -> PerMove {
        let moves = self.tree.root_moves();
        let visited = || moves.iter().filter(|node| node.visits > 0);
        let visits: f32 = visited().map(|node| node.visits as f32).sum();
        let weight = |node: &Node| node.prior.max(MIN_PRIOR);
        let total: f32 = visited().map(weight).sum();
        let mean: f32 = visited().map(|node| weight(node) / total * node.value).sum();

        let mixed = (self.raw_value + visits * mean) / (1.0 + visits);
        moves.iter().map(|node| if node.visits > 0 { node.value } else { mixed }).collect()
    }

    /// The prior's logits, raised by what the search has found so far.
    fn improved_logits(&self) -> PerMove {
        let (moves, values) = (self.tree.root_moves(), self.completed_values());
        let least = values.iter().copied().fold(f32::MAX, f32::min);
        let range = values.iter().map(|value| value - least).fold(1e-6, f32::max);
        let most_visits = moves.iter().map(|node| node.visits).max().unwrap_or_default();
        let scale = VALUE_SCALE * (VALUE_VISITS + most_visits as f32) / range;

        let logit = |(node, value): (&Node, f32)| {
            let solved = if node.is_solved { SOLVED_LOGITS * value } else { 0.0 };
            libm::logf(node.prior.max(MIN_PRIOR)) + scale * (value - least) + solved
        };
        moves.iter().zip(values).map(logit).collect()
    }

    pub(super) fn is_solved(&self) -> bool {
        self.tree.root().is_solved
    }

    /// The improved policy, and the result that the side to move can expect with it.
    pub(super) fn result(&self) -> SearchResult {
        let mut policy = self.improved_logits();
        softmax(&mut policy);
        let expected: f32 = policy.iter().zip(self.completed_values()).map(|(p, q)| p * q).sum();
        let value =
            if self.is_solved() { self.tree.root().value } else { expected.clamp(-1.0, 1.0) };
        SearchResult { moves: self.moves, policy, value, temperature: self.temperature }
    }

    /// Chooses among the candidates that are left, and the moves that are solved.
    pub(super) fn finish(self) -> Choice {
        let (scores, moves) = (self.scores(), self.tree.root_moves());
        let solved = (0..moves.len()).filter(|&nth| moves[nth].is_solved);
        let best =
            self.open_candidates().chain(solved).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        Choice::of_search(moves[best.unwrap_or_default()].mv.into(), self.result())
    }
}
