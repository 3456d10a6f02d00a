//! When two words that people have typed are the same word.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A word without what people vary in typing it: case, width, how an accent is encoded, and a full
/// stop after it.
pub fn normalize(word: &str) -> String {
    word.trim().trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// The same for the name of a column, in which a space is as good as an underscore.
pub fn normalize_name(name: &str) -> String {
    normalize(name).replace(' ', "_")
}

pub fn same_name(a: &str, b: &str) -> bool {
    normalize_name(a) == normalize_name(b)
}

/// A text with plain letters, digits and signs for the full-width ones that Japanese keyboards
/// give, and for a typeset minus.
pub fn to_half_width(text: &str) -> Cow<'_, str> {
    let narrow = |c: char| match c {
        '−' => '-',
        '！'..='～' => char::from(b'!' + (u32::from(c) - u32::from('！')) as u8),
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}
