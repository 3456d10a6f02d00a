//! The tree of one game: a simulation descends it to a leaf, and backs up that leaf's value.

use crate::game::{History, Line, Move, Moves};
use crate::player::evaluator::{Evaluation, PerMove, softmax};

/// PUCT's weight of the prior, against values from -1 to 1.
const EXPLORATION: f32 = 2.0;

/// A move, and the position that it leads to.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub(super) prior: f32,
    /// The mean result for the side that makes the move. At the root, for the side to move.
    pub(super) value: f32,
    pub(super) visits: u32,
    first_child: u32,
    /// 0 until the node has been evaluated.
    children: u8,
    pub(super) mv: Move,
    /// Whether `value` is the result of perfect play. No simulation comes here again.
    pub(super) is_solved: bool,
    /// Whether one of its children is solved as a draw.
    can_draw: bool,
}

pub(super) struct Tree {
    /// The root comes first, and the children of a node are next to each other.
    nodes: Vec<Node>,
    /// The game up to the end of `path`.
    line: Line,
    /// The nodes of the current simulation from the root, each with the sign that turns its value
    /// into Black's.
    path: Vec<(usize, f32)>,
}

impl Tree {
    /// A tree whose root waits to be [expanded](Self::expand), with room for `nodes`.
    pub(super) fn new(game: History, nodes: usize) -> Self {
        let mut nodes = Vec::with_capacity(nodes);
        nodes.push(Node::default());
        Self { nodes, line: game.into(), path: vec![(0, game.position().side.sign().into())] }
    }

    pub(super) fn root(&self) -> &Node {
        &self.nodes[0]
    }

    pub(super) fn root_moves(&self) -> &[Node] {
        self.children(0)
    }

    fn children(&self, node: usize) -> &[Node] {
        let Node { first_child, children, .. } = self.nodes[node];
        &self.nodes[first_child as usize..][..children.into()]
    }

    /// The position that waits for its evaluation.
    pub(super) fn leaf(&self) -> History<'_> {
        self.line.history()
    }

    /// Begins a simulation with the root's `nth` move, which must not be solved. Returns true if it
    /// ends at a leaf that is to be [expanded](Self::expand), and false at the end of the game.
    pub(super) fn descend(&mut self, mut nth: usize) -> bool {
        let mut node = 0;
        loop {
            node = self.nodes[node].first_child as usize + nth;
            let sign = f32::from(self.line.position().side.sign());
            self.path.push((node, sign));
            self.line.push(self.nodes[node].mv);
            if self.nodes[node].children == 0 {
                break;
            }
            let for_mover =
                sign * self.nodes[node].value * f32::from(self.line.position().side.sign());
            nth = self.most_promising(node, for_mover);
        }

        let Some(result) = self.line.history().result() else { return true };
        self.solve_leaf(result.signum().into());
        self.back_up(result.signum().into());
        false
    }

    /// The unsolved child with the highest PUCT score. One without a visit counts as equal to
    /// its `parent`, whose `value` is given for the side to move there.
    fn most_promising(&self, parent: usize, value: f32) -> usize {
        let exploration = EXPLORATION * (self.nodes[parent].visits as f32).sqrt();
        let (mut best, mut top) = (0, f32::NEG_INFINITY);
        for (nth, child) in self.children(parent).iter().enumerate() {
            let known = if child.visits > 0 { child.value } else { value };
            let score = known + exploration * child.prior / (1 + child.visits) as f32;
            if score > top && !child.is_solved {
                (best, top) = (nth, score);
            }
        }
        best
    }

    /// Gives the leaf a child for each of `moves`, and completes the simulation.
    pub(super) fn expand(&mut self, moves: Moves, Evaluation { logits, value }: &Evaluation) {
        let position = *self.line.position();
        let (leaf, first_child) = (self.path[self.path.len() - 1].0, self.nodes.len() as u32);
        self.nodes[leaf] = Node { first_child, children: moves.len() as u8, ..self.nodes[leaf] };

        let child = |(mv, prior)| Node { mv, prior, ..Node::default() };
        if logits.is_empty() {
            let prior = (moves.len() as f32).recip();
            self.nodes.extend(moves.iter().map(|mv| child((mv, prior))));
        } else {
            let logit = |mv| logits[position.legal.count_below(mv)].max(f32::MIN);
            let mut priors = PerMove::from_iter(moves.iter().map(logit));
            softmax(&mut priors);
            self.nodes.extend(moves.iter().zip(priors).map(child));
        }
        self.back_up(*value as f32 * f32::from(position.side.sign()));
    }

    /// Marks the leaf as solved, and with it each node above that has a winning move, or only
    /// solved ones.
    fn solve_leaf(&mut self, mut for_black: f32) {
        for depth in (0..self.path.len()).rev() {
            let (node, sign) = self.path[depth];
            self.nodes[node] =
                Node { value: sign * for_black, is_solved: true, ..self.nodes[node] };

            let Some(&(parent, _)) = self.path[..depth].last() else { return };
            self.nodes[parent].can_draw |= for_black == 0.0;
            if sign * for_black <= 0.0 {
                if !self.children(parent).iter().all(|sibling| sibling.is_solved) {
                    return;
                }
                for_black = if self.nodes[parent].can_draw { 0.0 } else { -sign };
            }
        }
    }

    /// Adds a result to each node of the path, and returns to the root.
    fn back_up(&mut self, mut for_black: f32) {
        let mut mover = 0.0;
        for &(node, sign) in self.path.iter().rev() {
            let node = &mut self.nodes[node];
            // Whoever has a sure draw would take that sooner than a worse result.
            if node.can_draw && mover * for_black < 0.0 {
                for_black = 0.0;
            }
            node.visits += 1;
            if !node.is_solved {
                node.value += (sign * for_black - node.value) / node.visits as f32;
            }
            mover = sign;
        }
        self.line.rewind(self.line.history().turn() + 1 - self.path.len());
        self.path.truncate(1);
    }
}
