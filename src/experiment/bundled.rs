//! The configs that are compiled in.

macro_rules! bundle {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*] };
}

/// Each one's name and text.
pub(crate) const BUNDLED: &[(&str, &str)] = &bundle![
    "flip-study",
    "flip-study-original",
    "learning-curve",
    "winning-moves",
    "tictactoe-trie",
    "tictactoe-network",
    "tictactoe-original",
    "othello-book",
    "stones-ga",
    "othello-ga",
    "who-wins",
    "expert-moves",
    "self-taught"
];

/// What `fliplab new` writes.
pub(crate) const STARTER: &str = include_str!("starter.toml");
