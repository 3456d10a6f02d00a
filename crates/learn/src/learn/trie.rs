//! Minoru Maeda's trie learner, which is also an opening book.

use std::collections::{BTreeMap, HashSet};

use fliplab_core::error::{Result, ResultExt};
use fliplab_core::game::{History, Line, Move, Moves, Position, Rules};
use fliplab_core::inputs::Visitor;
use fliplab_core::player::{Context, MoveValue, MoveValues, PlayerSpec, Unit};
use fliplab_core::record::GameRecord;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::dataset::Size;
use crate::model::{
    FLIPLAB, Learned, Needs, Output, Plot, Policy, Recommendation, Series, Task, Trained, Trainer,
    Training, empty_training_set,
};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TrieParams {
    /// Merges transpositions and symmetries, and backs values up by minimax in place of summing
    /// results.
    merge: bool,
    /// Who moves where the trie knows nothing. Any but `random` also takes over where every known
    /// move has lost.
    fallback: PlayerSpec,
}

impl Default for TrieParams {
    fn default() -> Self {
        Self { merge: false, fallback: PlayerSpec::RANDOM }
    }
}

impl Trainer for TrieParams {
    const KIND: &'static str = "trie";
    const ABOUT: &'static str =
        "A trie of the training games, with their results summed along each line.";
    const NEEDS: Needs = Needs::Games;
    const OUTPUT: Output = Output::Margins;
    type Model = Trie;

    fn check(&self, context: Context) -> Result<()> {
        self.fallback.build(context).map(drop).key("fallback")
    }

    fn inputs(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.field("fallback", &mut self.fallback)
    }

    fn bytes(&self, size: Size) -> f64 {
        // Tic-tac-toe has about 550,000 lines, and a small game under 1,000 positions.
        let moves = size.games * size.rules.max_moves() as f64;
        match (size.rules, self.merge) {
            (Rules::Othello, true) => 130.0 * moves,
            (_, true) => 0.0,
            (Rules::Tictactoe, false) => 60.0 * moves.min(550_000.0),
            (_, false) => 60.0 * moves,
        }
    }

    fn fit(&self, training: &Training) -> Result<Trained<Trie>> {
        if training.records().next().is_none() {
            return Err(empty_training_set());
        }
        let mut trie = Trie::empty(self.merge, self.fallback.clone());
        trie.learn(training.task.game, training.records(), 1)?;
        Ok(Trained::by(FLIPLAB, trie))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Trie {
    knowledge: TrieValues,
    pub fallback: PlayerSpec,
    /// Whether the fallback takes over where even the best known move has lost on balance.
    avoids_losses: bool,
    /// The number of games through each node of `Sums`. Release 0.1 did not count them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    counts: Vec<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum TrieValues {
    /// The published rule. The first node is the root.
    Sums(Vec<TrieNode>),
    /// The value of each position, in the order of their keys.
    Minimax(Vec<(PositionKey, i8)>),
}

/// Links are indices, with 0 for none. A book has many nodes, so each is saved as a bare list.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "SavedNode", into = "SavedNode")]
struct TrieNode {
    mv: Move,
    /// The sum of the results of the games through this node.
    sum: i32,
    first_child: u32,
    next_sibling: u32,
}

type SavedNode = (u8, i32, u32, u32);

impl From<SavedNode> for TrieNode {
    fn from((mv, sum, first_child, next_sibling): SavedNode) -> Self {
        Self { mv: Move::new(mv), sum, first_child, next_sibling }
    }
}

impl From<TrieNode> for SavedNode {
    fn from(node: TrieNode) -> Self {
        (node.mv.index() as u8, node.sum, node.first_child, node.next_sibling)
    }
}

/// A position up to symmetry: both sides' discs, and the sign of the side to move.
type PositionKey = (u64, u64, i8);

fn key(rules: Rules, position: &Position) -> PositionKey {
    let Position { own, opp, .. } = *position;
    let (own, opp) = rules.grid().map_or((own, opp), |grid| grid.canonical(own, opp));
    (own, opp, position.side.sign())
}

fn child(nodes: &[TrieNode], parent: usize, mv: Move) -> Option<usize> {
    let mut node = nodes[parent].first_child as usize;
    while node != 0 && nodes[node].mv != mv {
        node = nodes[node].next_sibling as usize;
    }
    (node != 0).then_some(node)
}

fn add_child(nodes: &mut Vec<TrieNode>, parent: usize, mv: Move) -> usize {
    let node = nodes.len();
    nodes.push(TrieNode { mv, sum: 0, first_child: 0, next_sibling: nodes[parent].first_child });
    nodes[parent].first_child = node as u32;
    node
}

/// Adds each game's result, `weight` times, to the nodes on its path. Empty `counts` stay empty.
fn add_sums(
    nodes: &mut Vec<TrieNode>,
    counts: &mut Vec<u32>,
    mut games: Vec<(&[Move], i8)>,
    weight: i32,
) {
    // Sorted by opening, each game finds its nodes in the CPU cache.
    games.sort_by_cached_key(|(moves, _)| {
        moves.iter().take(8).fold(0, |key, mv| key << 8 | mv.index() as u64)
    });

    for (moves, result) in games {
        let mut node = 0;
        for &mv in moves {
            node = child(nodes, node, mv).unwrap_or_else(|| add_child(nodes, node, mv));
            nodes[node].sum = nodes[node].sum.saturating_add(i32::from(result) * weight);
            if !counts.is_empty() {
                counts.resize(nodes.len(), 0);
                counts[node] = counts[node].saturating_add(weight as u32);
            }
        }
    }
}

/// Gives `position` the best value among its known successors, if it has any.
fn back_up(
    rules: Rules,
    position: &Position,
    values: &mut BTreeMap<PositionKey, i8>,
    done: &mut HashSet<PositionKey>,
) -> Option<i8> {
    let (key, sign) = (key(rules, position), position.side.sign());
    let known = *values.get(&key)?;
    if !done.insert(key) {
        return Some(known);
    }

    let children = position.legal.iter().map(|mv| rules.play(position, mv));
    let known_values = children.filter_map(|child| back_up(rules, &child, values, done));
    let best = known_values.max_by_key(|value| value * sign);

    values.insert(key, best.unwrap_or(known));
    best.or(Some(known))
}

impl Trie {
    pub fn empty(merge: bool, fallback: PlayerSpec) -> Self {
        let knowledge = if merge {
            TrieValues::Minimax(Vec::new())
        } else {
            TrieValues::Sums(vec![TrieNode::default()])
        };
        let avoids_losses = merge || fallback != PlayerSpec::RANDOM;
        Self { knowledge, avoids_losses, fallback, counts: vec![0; usize::from(!merge)] }
    }

    pub fn avoiding_losses(self) -> Self {
        Self { avoids_losses: true, ..self }
    }

    /// Adds the games that have a result. `weight` matters only to sums.
    pub fn learn<'a>(
        &mut self,
        rules: Rules,
        games: impl IntoIterator<Item = &'a GameRecord>,
        weight: i32,
    ) -> Result<()> {
        let games =
            games.into_iter().filter_map(|game| Some((&game.moves[..], game.result?.signum())));
        match &mut self.knowledge {
            TrieValues::Sums(nodes) => add_sums(nodes, &mut self.counts, games.collect(), weight),
            TrieValues::Minimax(known) => {
                let mut values: BTreeMap<PositionKey, i8> = known.drain(..).collect();
                for (moves, result) in games {
                    let line = Line::replay(rules, moves)?;
                    let positions = line.history().positions.iter();
                    values.extend(positions.map(|position| (key(rules, position), result)));
                }
                back_up(rules, &rules.start(), &mut values, &mut HashSet::new());
                known.extend(values);
            }
        }
        Ok(())
    }

    /// The node of `Sums` that `moves` lead to from the start.
    fn node_after(&self, mut moves: impl Iterator<Item = Move>) -> Option<usize> {
        let TrieValues::Sums(nodes) = &self.knowledge else { return None };
        moves.try_fold(0, |node, mv| child(nodes, node, mv))
    }

    fn ensure_known_from_start(&self, history: History) -> Result<()> {
        match self.knowledge {
            TrieValues::Sums(_) => history.ensure_from_start("a trie"),
            TrieValues::Minimax(_) => Ok(()),
        }
    }

    /// The known value of each move at the end of `history`, from Black's side.
    fn values<'a>(&'a self, history: History<'a>) -> impl Fn(Move) -> Option<i32> + 'a {
        let parent = self.node_after(history.moves.iter().copied());
        move |mv| match &self.knowledge {
            TrieValues::Sums(nodes) => Some(nodes[child(nodes, parent?, mv)?].sum),
            TrieValues::Minimax(known) => {
                let key = key(history.rules, &history.rules.play(history.position(), mv));
                Some(known[known.binary_search_by_key(&key, |(key, _)| *key).ok()?].1.into())
            }
        }
    }
}

impl From<Trie> for Learned {
    fn from(trie: Trie) -> Self {
        Self::Policy(Box::new(trie))
    }
}

impl Policy for Trie {
    fn recommend(&self, history: History, allowed: Moves) -> Result<Recommendation> {
        self.ensure_known_from_start(history)?;
        let (values, sign) = (self.values(history), i64::from(history.position().side.sign()));

        let (mut top, mut best, mut untried) = (None, Moves(0), allowed);
        for mv in allowed.iter() {
            let Some(value) = values(mv) else { continue };
            let score = Some(sign * i64::from(value));
            if score > top {
                (top, best) = (score, Moves(0));
            }
            best.0 |= if score == top { mv.bit() } else { 0 };
            untried.0 ^= mv.bit();
        }

        Ok(match top {
            None => Recommendation::Undecided(allowed),
            Some(..0) if self.avoids_losses => {
                Recommendation::Undecided(if untried.is_empty() { allowed } else { untried })
            }
            Some(_) => Recommendation::Play(best),
        })
    }

    fn move_values(&self, history: History) -> Result<MoveValues> {
        self.ensure_known_from_start(history)?;
        let (values, position) = (self.values(history), history.position());
        let move_value = |mv| {
            let value = values(mv).map(|value| f64::from(value) * f64::from(position.side.sign()));
            let node = self.node_after(history.moves.iter().copied().chain([mv]));
            let games = (!self.counts.is_empty()).then(|| node.map_or(0, |node| self.counts[node]));
            MoveValue { mv, value: value.map(|value| value + 0.0), games }
        };

        let unit = if let TrieValues::Sums(_) = self.knowledge { Unit::Sum } else { Unit::Result };
        let moves = position.legal.iter().map(move_value).collect();
        Ok(MoveValues { unit, is_exact: false, moves })
    }

    fn fallback(&self) -> Option<&PlayerSpec> {
        Some(&self.fallback)
    }

    fn explain(&self, task: &Task, unseen: &[&GameRecord]) -> Vec<Plot> {
        let depth = |game: &&GameRecord| {
            let line = Line::replay(task.game, &game.moves).ok()?;
            let known =
                |&turn: &usize| self.values(line.history().at(turn))(game.moves[turn]).is_some();
            Some((0..game.moves.len()).take_while(known).count())
        };
        let depths: Vec<usize> =
            unseen.iter().step_by(unseen.len().div_ceil(20_000).max(1)).filter_map(depth).collect();

        let size = match &self.knowledge {
            TrieValues::Sums(nodes) => vec![json!("nodes"), json!(nodes.len())],
            TrieValues::Minimax(known) => vec![json!("positions"), json!(known.len())],
        };

        let Some(&deepest) = depths.iter().max() else {
            return vec![Plot::table("Size", &["measure", "value"], vec![size])];
        };
        let mean = depths.iter().sum::<usize>() as f64 / depths.len() as f64;
        let mean = vec![json!("moves known of an unseen game, on average"), json!(mean)];

        let shares = (1..=deepest + 1).map(|moves| {
            depths.iter().filter(|&&depth| depth >= moves).count() as f64 / depths.len() as f64
        });
        let known = vec![Series::counted("known", shares)];
        vec![
            Plot::table("Size and depth", &["measure", "value"], vec![size, mean]),
            Plot::curve("Unseen games that are still known", "moves", "share", known),
        ]
    }
}
