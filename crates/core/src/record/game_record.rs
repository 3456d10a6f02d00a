//! A validated game: its moves, its result and its tags.

use smallvec::SmallVec;

use super::tags::TagNumbers;
use crate::game::{History, Line, Move, Rules};
use crate::rng::mix;

/// The moves and the result of a game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameRecord {
    /// The moves from the starting position, all legal, without passes.
    pub moves: SmallVec<[Move; 64]>,
    /// Black's final margin. For an unfinished game, the result that its file states, if any.
    pub result: Option<i8>,
    /// Its year and its players' ratings, if its file has any.
    #[doc(hidden)]
    pub numbers: Option<Box<TagNumbers>>,
}

impl From<History<'_>> for GameRecord {
    fn from(history: History) -> Self {
        Self { moves: history.moves.into(), result: history.result(), numbers: None }
    }
}

impl GameRecord {
    /// Whether the game was played to its end.
    pub fn is_finished(&self, rules: Rules) -> bool {
        self.moves.len() == rules.max_moves()
            || Line::replay(rules, &self.moves).is_ok_and(|line| line.position().is_over())
    }

    /// The symmetry under which the moves are lexicographically smallest.
    fn canonical_symmetry(&self, rules: Rules) -> usize {
        let Some(grid) = rules.grid() else { return 0 };
        let transformed = |symmetry| self.moves.iter().map(move |&mv| grid.transform(mv, symmetry));
        (0..8).min_by(|&a, &b| transformed(a).cmp(transformed(b))).unwrap_or(0)
    }

    /// A hash that games share when they are equal under symmetry.
    #[doc(hidden)]
    pub fn canonical_hash(&self, rules: Rules) -> u64 {
        let (grid, symmetry) = (rules.grid(), self.canonical_symmetry(rules));
        let transformed = |mv| grid.map_or(mv, |grid| grid.transform(mv, symmetry));
        let pack = |word: u64, &mv: &Move| word << 8 | (u64::from(transformed(mv).0) + 1);
        self.moves.chunks(8).fold(0, |hash, moves| mix(hash ^ moves.iter().fold(0, pack)))
    }
}

/// A game with the metadata from its file.
#[derive(Clone, Debug, Default)]
pub struct TaggedGame {
    /// The moves and the result.
    pub record: GameRecord,
    /// Names and values, under PGN's names such as `Black`, `White`, `Event` and `Date`.
    pub tags: Vec<(String, String)>,
}

impl TaggedGame {
    #[doc(hidden)]
    pub fn between(record: GameRecord, black: &str, white: &str) -> Self {
        Self { record, tags: vec![("Black".into(), black.into()), ("White".into(), white.into())] }
    }

    /// The value of the first tag with this name, ignoring ASCII case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        let (_, value) = self.tags.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// The moves with a `None` for each pass.
    pub(super) fn plies(&self) -> Vec<Option<Move>> {
        let Ok(line) = Line::replay(Rules::Othello, &self.record.moves) else { return Vec::new() };
        let ply = |(turn, &mv)| {
            line.history().at(turn).follows_pass().then_some(None).into_iter().chain([Some(mv)])
        };
        self.record.moves.iter().enumerate().flat_map(ply).collect()
    }
}
