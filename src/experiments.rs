//! The experiments that are compiled in.

macro_rules! configs {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../experiments/", $name, ".toml")))),*]
    };
}

/// Each one's name and text.
pub(crate) const BUNDLED: &[(&str, &str)] = &configs![
    "flip-study",
    "flip-study-original",
    "flip-study-tuned",
    "learning-curve",
    "winning-moves",
    "near-ceiling",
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
