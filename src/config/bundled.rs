//! The configs that are compiled in.

use crate::error::{Error, Result};

macro_rules! configs {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*]
    };
}

/// Each one's name and text.
pub(crate) const BUNDLED: &[(&str, &str)] = &configs![
    "flip-study",
    "flip-study-original",
    "flip-study-tuned",
    "learning-curve",
    "winning-moves",
    "tictactoe-trie",
    "tictactoe-network",
    "tictactoe-original",
    "othello-book",
    "stones-ga",
    "othello-ga",
    "who-wins",
    "disc-margin",
    "expert-moves",
    "expert-search",
    "self-taught",
    "engine-from-zero"
];

/// What `fliplab new` writes.
pub(crate) const STARTER: &str = include_str!("starter.toml");

/// The text of a bundled config.
pub(crate) fn bundled(name: &str) -> Result<&'static str> {
    let found = BUNDLED.iter().find(|(known, _)| *known == name).map(|(_, text)| *text);
    found.ok_or_else(|| {
        Error::unknown("experiment", name, BUNDLED.iter().map(|(name, _)| name))
            .help("`fliplab list experiments` shows the bundled ones")
    })
}
