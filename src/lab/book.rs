//! The opponent that learns from the games that a person plays against it.

use std::any::Any;
use std::sync::Arc;

use crate::config::Registry;
use crate::error::Result;
use crate::game::{History, Moves, Rules};
use crate::learn::Trie;
use crate::model::{Fitted, Policy};
use crate::player::{Choice, Context, Player, PlayerSpec, exploring};
use crate::record::Record;

pub(super) struct Book {
    trie: Trie,
    fallback: Arc<dyn Player>,
}

impl Book {
    /// Goes on from `opponent` if that is a saved trie. Otherwise it starts empty, with `opponent`
    /// as its fallback.
    pub(super) fn new(
        opponent: &PlayerSpec,
        registry: &Registry,
        context: Context,
    ) -> Result<Self> {
        let fallback = opponent.build(context)?;
        let saved = opponent.model_file().map(|file| registry.load(file)).transpose()?;
        let policy = saved.as_deref().and_then(Fitted::policy);

        Ok(match policy.and_then(|policy| (policy as &dyn Any).downcast_ref::<Trie>()) {
            Some(trie) => Self {
                fallback: exploring(trie.fallback.build(context)?, opponent.epsilon),
                trie: trie.clone().avoiding_losses(),
            },
            None => Self { fallback, trie: Trie::empty(false, opponent.clone()).avoiding_losses() },
        })
    }

    /// Each game counts `weight` times.
    pub(super) fn learn(&mut self, rules: Rules, games: &[Record], weight: i32) -> Result<()> {
        self.trie.learn(rules, games, weight)
    }
}

impl Player for Book {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        self.trie.advise(history, allowed)?.follow(&*self.fallback, history)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::play_out;
    use crate::game::Line;
    use crate::progress::Progress;
    use crate::rng::Rng;

    #[test]
    fn a_book_that_lost_a_line_leaves_it() {
        let (registry, progress) = (Registry::default(), &Progress::default());
        let context =
            Context { rules: Rules::Othello, allow_exec: false, roster: &registry, progress };
        let search = PlayerSpec::parse("search:1,exact=0").unwrap();
        let mut book = Book::new(&search, &registry, context).unwrap();
        let opponent = PlayerSpec::parse("search:4,exact=8").unwrap().build(context).unwrap();

        let play = |book: &Book| {
            let mut line = Line::new(Rules::Othello);
            play_out(
                &mut line,
                [&*opponent, book as &dyn Player],
                &mut Rng::new(1, 0),
                &Default::default(),
            )
            .unwrap();
            Record::from(line.history())
        };
        let lost = play(&book);

        assert!(
            lost.result > Some(0) && play(&book) == lost,
            "the book must lose, and in the same way each time"
        );

        book.learn(Rules::Othello, std::slice::from_ref(&lost), 3).unwrap();
        assert_ne!(play(&book).moves, lost.moves);
    }
}
