//! The opponent that learns from the games that a person plays against it.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use fliplab_core::error::{Result, bail};
use fliplab_core::game::{History, Moves, Rules};
use fliplab_core::player::{Choice, Context, Player, PlayerSpec, epsilon_greedy};
use fliplab_core::record::{GameLog, GameRecord};
use fliplab_learn::learn::Trie;
use fliplab_learn::model::{FittedModel, Policy};

use super::state::Lab;
use crate::config::Registry;

/// The default weight of a person's game, in games.
pub const BOOK_WEIGHT: i32 = 3;

impl Lab {
    /// An `opponent` that has learned from the games in `file`, and the log that appends to it.
    pub fn book_player(
        &self,
        opponent: &PlayerSpec,
        rules: Rules,
        trusted: bool,
        file: &Path,
        weight: i32,
    ) -> Result<(super::player::Player, GameLog)> {
        let context = self.context_for(opponent, rules, trusted);
        let mut book = Book::new(opponent, &self.registry, context)?;
        let (log, games) = self.game_log(file, rules)?;
        book.trie.learn(rules, &games, weight)?;
        Ok((super::player::Player { rules, inner: Arc::new(book) }, log))
    }

    /// Appends a finished game to a book's file, and returns the number of games in it.
    pub fn add_to_book(&self, file: &Path, game: History) -> Result<usize> {
        if game.result().is_none() || !game.is_from_start() {
            bail!("a book learns only from whole games, from the first move to the last");
        }
        let (log, games) = self.game_log(file, game.rules)?;
        log.append(game.into())?;
        Ok(games.len() + 1)
    }

    fn game_log(&self, file: &Path, rules: Rules) -> Result<(GameLog, Vec<GameRecord>)> {
        if file.as_os_str().is_empty() {
            bail!("the file to learn from has no name");
        }
        self.registry.sandbox.check(file)?;
        GameLog::open(file, rules, &self.progress)
    }
}

struct Book {
    trie: Trie,
    fallback: Arc<dyn Player>,
}

impl Book {
    /// Continues from `opponent` if that is a saved trie. Otherwise the book starts empty, with
    /// `opponent` as its fallback.
    fn new(opponent: &PlayerSpec, registry: &Registry, context: Context) -> Result<Self> {
        let fallback = opponent.build(context)?;
        let saved = opponent.model_file().map(|file| registry.load(file)).transpose()?;
        let policy = saved.as_deref().and_then(FittedModel::policy);

        Ok(match policy.and_then(|policy| (policy as &dyn Any).downcast_ref::<Trie>()) {
            Some(trie) => Self {
                fallback: epsilon_greedy(trie.fallback.build(context)?, opponent.epsilon),
                trie: trie.clone().avoiding_losses(),
            },
            None => Self { fallback, trie: Trie::empty(false, opponent.clone()).avoiding_losses() },
        })
    }
}

impl Player for Book {
    fn choose(&self, history: History, allowed: Moves) -> Result<Choice> {
        self.trie.recommend(history, allowed)?.follow(&*self.fallback, history)
    }
}

#[cfg(test)]
mod tests {
    use fliplab_core::arena::play_out;
    use fliplab_core::game::Line;
    use fliplab_core::progress::Progress;
    use fliplab_core::rng::Rng;

    use super::*;

    #[test]
    fn a_book_that_lost_a_line_leaves_it() {
        let (registry, progress) = (Registry::default(), &Progress::default());
        let context =
            Context { rules: Rules::Othello, allow_exec: false, registry: &registry, progress };
        let search = PlayerSpec::parse("search:1,exact=0").unwrap();
        let mut book = Book::new(&search, &registry, context).unwrap();
        let opponent = PlayerSpec::parse("search:4,exact=8").unwrap().build(context).unwrap();

        let play = |book: &Book| {
            let mut line = Line::new(Rules::Othello);
            play_out(&mut line, [&*opponent, book], &mut Rng::new(1, 0), progress).unwrap()
        };
        let lost = play(&book);

        let same = play(&book) == lost;
        assert!(lost.result > Some(0) && same, "the book must lose, and in the same way each time");

        book.trie.learn(Rules::Othello, std::slice::from_ref(&lost), 3).unwrap();
        assert_ne!(play(&book).moves, lost.moves);
    }
}
