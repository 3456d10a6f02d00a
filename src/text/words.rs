//! When two words that people have typed are the same word.

use unicode_normalization::UnicodeNormalization;

/// A word without what people vary in typing it: case, width, how an accent is encoded, and a full
/// stop after it.
pub(crate) fn folded(word: &str) -> String {
    word.trim().trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// The same for the name of a column, in which a space is as good as an underscore.
pub(crate) fn folded_name(name: &str) -> String {
    folded(name).replace(' ', "_")
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    folded_name(a) == folded_name(b)
}
