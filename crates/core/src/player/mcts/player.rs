//! Searches many games in lockstep, so that the evaluator gets one leaf of each in a batch.

use rayon::prelude::*;

use super::guide::Guide;
use super::root::{Search, Settings};
use super::tree::Node;
use crate::error::Result;
use crate::game::{History, Line, Moves, Rules};
use crate::kernel::BATCH;
use crate::memory;
use crate::player::choice::Choice;
use crate::player::interface::Player;
use crate::player::move_values::{MoveValues, Unit};
use crate::progress::Cancel;

pub const MAX_SIMULATIONS: usize = 1_000_000;

/// The most trees in a batch if the evaluator is slow to call. Otherwise the limit is the kernel's
/// [`BATCH`], which keeps the trees in the processor's cache.
const LARGE_BATCH: usize = 1024;

/// A batch has fewer trees where they would take more bytes than this. It is the same on every
/// machine, because the last digits of a prediction may depend on its batch.
const BATCH_BYTES: usize = 128 << 20;

pub(crate) struct Mcts {
    guide: Guide,
    settings: Settings,
    /// The number of trees that a thread searches at once.
    batch: usize,
    cancel: Cancel,
}

impl Mcts {
    /// Fails if the trees of all threads would not fit in memory.
    pub(crate) fn new(
        rules: Rules,
        guide: Guide,
        simulations: usize,
        temperature: f64,
        cancel: Cancel,
    ) -> Result<Self> {
        // Othello's branching factor peaks at about 12, in the midgame.
        let branching = if rules == Rules::Othello { 16 } else { rules.action_count() };
        let nodes = (simulations + 1) * branching;
        let tree_bytes = nodes * size_of::<Node>();
        let largest = if guide.is_slow_to_call() { LARGE_BATCH } else { BATCH };
        let batch = (BATCH_BYTES / tree_bytes).clamp(1, largest);

        let bytes = tree_bytes as f64 * (batch * rayon::current_num_threads()) as f64;
        memory::ensure(bytes, "the trees of this search")
            .map_err(|error| error.without_help().help("use fewer simulations or threads"))?;
        let settings = Settings { simulations, nodes, temperature: temperature as f32 };
        Ok(Self { guide, settings, batch, cancel })
    }

    /// Searches the given moves of each game, and passes each finished search to `read`.
    fn search<T: Send>(
        &self,
        roots: &[(History, Moves)],
        settings: Settings,
        read: impl Fn(Search) -> T + Sync,
    ) -> Result<Vec<T>> {
        let batches = roots.par_chunks(self.batch).map(|roots| {
            Ok(Vec::from_iter(self.search_batch(roots, settings)?.into_iter().map(&read)))
        });
        Ok(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn search_batch(&self, roots: &[(History, Moves)], settings: Settings) -> Result<Vec<Search>> {
        self.cancel.check()?;
        let evaluations = self.guide.evaluate(&Vec::from_iter(roots.iter().map(|root| root.0)))?;
        let begin = |(&root, evaluation)| Search::new(root, evaluation, settings);
        let mut searches = Vec::from_iter(roots.iter().zip(&evaluations).map(begin));

        let mut waiting = Vec::from_iter(&mut searches);
        loop {
            waiting.retain_mut(|search| search.advance());
            if waiting.is_empty() {
                return Ok(searches);
            }
            self.cancel.check()?;
            let leaves = Vec::from_iter(waiting.iter().map(|search| search.leaf()));
            let evaluations = self.guide.evaluate(&leaves)?;
            waiting.iter_mut().zip(&evaluations).for_each(|(search, found)| search.expand(found));
        }
    }
}

impl Player for Mcts {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        Ok(self.search_batch(&[(history, allowed)], self.settings)?.remove(0).finish())
    }

    fn choose_all(&self, games: &[History]) -> Result<Vec<Choice>> {
        self.search(&with_legal_moves(games.iter().copied()), self.settings, Search::finish)
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    /// Sequential halving spends little on the weaker moves, so here each move is searched alone.
    fn move_values(&self, history: History) -> Result<MoveValues> {
        let children = Vec::from_iter(history.children());
        let unfinished = children.iter().map(Line::history).filter(|game| game.result().is_none());
        let settings = Settings { temperature: 0.0, ..self.settings };
        let outcome = |search: Search| (search.is_solved(), search.result().value);
        let searched = self.search(&with_legal_moves(unfinished), settings, outcome)?;
        let is_exact = searched.iter().all(|&(is_solved, _)| is_solved);

        let (mover, mut searched) = (history.position().side.sign(), searched.into_iter());
        let win_probability = |child: &Line| {
            let for_black = match child.history().result() {
                Some(result) => result.signum().into(),
                None => searched.next()?.1 * f32::from(child.position().side.sign()),
            };
            Some(f64::from(1.0 + f32::from(mover) * for_black) / 2.0)
        };
        let values = children.iter().filter_map(win_probability);
        let values = MoveValues::new(Unit::WinProbability, history.position().legal, values);
        Ok(MoveValues { is_exact, ..values })
    }
}

fn with_legal_moves<'a>(games: impl Iterator<Item = History<'a>>) -> Vec<(History<'a>, Moves)> {
    games.map(|game| (game, game.position().legal)).collect()
}
