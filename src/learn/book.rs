//! The opponent of `play --learn`.

use std::sync::Arc;

use super::playing::follow;
use super::trie::Trie;
use super::{Fitted, Policy, Registry};
use crate::error::Result;
use crate::game::{History, Moves, Rules};
use crate::player::{Choice, Context, Player, PlayerSpec, exploring};
use crate::record::Record;

/// A trie that learns the games that a person plays against it.
pub(crate) struct Book {
    trie: Trie,
    fallback: Arc<dyn Player>,
}

impl Book {
    /// Goes on from `opponent` if that is a saved trie; otherwise starts empty, with `opponent` as its fallback.
    pub(crate) fn new(opponent: &PlayerSpec, registry: &Registry, context: Context) -> Result<Self> {
        let fallback = opponent.build(context)?;
        let saved = opponent.model_file().map(|file| Fitted::load(file, registry)).transpose()?;
        Ok(match saved.as_ref().and_then(Fitted::policy).and_then(Policy::as_trie) {
            Some(trie) => Self {
                fallback: exploring(trie.fallback.build(context)?, opponent.epsilon),
                trie: trie.clone().avoiding_losses(),
            },
            None => Self { fallback, trie: Trie::empty(false, opponent.clone()).avoiding_losses() },
        })
    }

    pub(crate) fn learn(&mut self, rules: Rules, games: &[Record], weight: i32) -> Result<()> {
        self.trie.learn(rules, games, weight)
    }
}

impl Player for Book {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        follow(&self.trie, &*self.fallback, history, allowed)
    }
}
