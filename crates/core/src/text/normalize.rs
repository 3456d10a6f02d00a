//! Normalises typed words so that they can be compared.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A word without what people vary in typing it: case, width, how an accent is encoded, and a full
/// stop after it.
pub fn normalize(word: &str) -> String {
    word.trim().trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// Like [`normalize`], for the name of a column, in which a space equals an underscore.
pub fn normalize_name(name: &str) -> String {
    normalize(name).replace(' ', "_")
}

pub fn same_name(a: &str, b: &str) -> bool {
    normalize_name(a) == normalize_name(b)
}

/// Converts to ASCII the full-width characters of Japanese keyboards, and the typeset minus.
pub(crate) fn to_half_width(text: &str) -> Cow<'_, str> {
    let narrow = |c: char| match c {
        '−' => '-',
        '！'..='～' => char::from(b'!' + (u32::from(c) - u32::from('！')) as u8),
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}
