//! `games.where`, which picks games by their tags.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::game_record::TaggedGame;
use super::tag_counts::TagCounts;
use super::tags::tag_name;
use crate::error::{Error, Result, excerpt};
use crate::text::plural;

/// The key that either player's name can meet.
const PLAYER: &str = "player";

/// For each tag, the words that it must contain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct TagFilter(BTreeMap<String, Wanted>);

/// Words or a number that a tag contains, or a list of which any will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a tag's words are a text, a whole number, or a list of those")]
enum Wanted {
    Words(String),
    Number(i64),
    Flag(bool),
    AnyOf(Vec<Wanted>),
}

impl Wanted {
    /// The words of each alternative.
    fn alternatives(&self) -> Vec<Vec<String>> {
        match self {
            Self::Words(text) => vec![words(text)],
            Self::Number(number) => vec![words(&number.to_string())],
            Self::Flag(flag) => vec![vec![flag.to_string()]],
            Self::AnyOf(all) => all.iter().flat_map(Self::alternatives).collect(),
        }
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(text) => write!(f, "`{}`", excerpt(text)),
            Self::Number(number) => write!(f, "`{number}`"),
            Self::Flag(flag) => write!(f, "`{flag}`"),
            Self::AnyOf(all) => {
                f.write_str(&Vec::from_iter(all.iter().map(Self::to_string)).join(" or "))
            }
        }
    }
}

/// The runs of letters and of digits in a text, without case and accents.
fn words(text: &str) -> Vec<String> {
    // Japanese marks its voiced sounds as accents, and they do change a name.
    let is_accent = |c: char| is_combining_mark(c) && c < '\u{3000}';
    let plain = Vec::from_iter(
        text.nfkd().filter(|&c| !is_accent(c)).flat_map(char::to_lowercase).map(without_stroke),
    );
    let kind = |c: &char| (c.is_alphabetic() || is_combining_mark(*c), c.is_numeric());
    let runs = plain.chunk_by(|a, b| kind(a) == kind(b));
    runs.filter(|run| kind(&run[0]) != (false, false)).map(String::from_iter).collect()
}

/// Unicode counts no stroke as an accent.
fn without_stroke(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        other => other,
    }
}

/// Whether a tag's `value` has all the `wanted` words. In scripts without blanks a word may be part
/// of a longer run.
fn contains(value: &str, wanted: &[String]) -> bool {
    let has = words(value);
    let is_unspaced = |word: &str| word.starts_with(|c| c >= '\u{2e80}');
    wanted
        .iter()
        .all(|word| has.iter().any(|run| run == word || is_unspaced(word) && run.contains(word)))
}

impl TagFilter {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn check(&self) -> Result<()> {
        let has_no_word = |wanted: &Wanted| {
            let alternatives = wanted.alternatives();
            alternatives.is_empty() || alternatives.iter().any(Vec::is_empty)
        };
        match self.0.iter().find(|(_, wanted)| has_no_word(wanted)) {
            Some((tag, _)) => Err(Error::new("there is no word to look for in this tag").key(tag)),
            None => Ok(()),
        }
    }

    /// A test of games, which remembers enough to explain why none may have passed.
    pub fn matcher(&self) -> TagMatcher<'_> {
        let condition = |(key, wanted): (&'_ String, &'_ Wanted)| Condition {
            tags: match &*tag_name(key) {
                PLAYER => [PLAYER, "black", "white"].map(String::from).into(),
                tag => vec![tag.to_owned()],
            },
            alternatives: wanted.alternatives(),
            games: 0,
        };
        let conditions = self.0.iter().map(condition).collect();
        TagMatcher { filter: self, conditions, counts: TagCounts::default() }
    }
}

struct Condition {
    /// Any of these may have the words.
    tags: Vec<String>,
    alternatives: Vec<Vec<String>>,
    /// The games that have met it.
    games: usize,
}

pub struct TagMatcher<'a> {
    filter: &'a TagFilter,
    conditions: Vec<Condition>,
    counts: TagCounts,
}

impl TagMatcher<'_> {
    pub fn accepts(&mut self, game: &TaggedGame) -> bool {
        if self.conditions.is_empty() {
            return true;
        }
        let tags = game.named_tags();
        self.counts.add(&tags);

        let mut meets_all = true;
        for Condition { tags: names, alternatives, games } in &mut self.conditions {
            let mut values = tags.iter().filter(|(name, _)| names.iter().any(|tag| tag == name));
            let is_met =
                values.any(|(_, value)| alternatives.iter().any(|all| contains(value, all)));
            *games += usize::from(is_met);
            meets_all &= is_met;
        }
        meets_all
    }

    /// Why no game has been accepted, with what there is to choose from.
    pub fn explain(&self) -> Error {
        let conditions = self.filter.0.iter().zip(&self.conditions);
        let Some(((key, wanted), condition)) = conditions.clone().find(|(_, met)| met.games == 0)
        else {
            let alone = conditions.map(|((key, _), met)| {
                format!("{} for `{}`", plural(met.games, "game"), excerpt(key))
            });
            return Error::new("no game meets all of `games.where` at once")
                .help(format!("one at a time, there are {}", Vec::from_iter(alone).join(", ")));
        };

        let values = self.counts.values(&condition.tags);
        if values.is_empty() {
            return self.counts.unknown(key).key(key);
        }
        let target = condition.alternatives[0].join(" ");
        let similarity = |value: &str| {
            let near = |word: &String| {
                strsim::normalized_damerau_levenshtein(word, &target)
                    .max(f64::from(word.contains(&target)))
            };
            let whole = near(&words(value).join(" "));
            words(value).iter().map(near).fold(whole, f64::max)
        };
        let near =
            Vec::from_iter(values.iter().copied().filter(|(value, _)| similarity(value) >= 0.7));
        let (kind, shown) =
            if near.is_empty() { ("commonest", &values) } else { ("nearest", &near) };

        let names_hint = match values[0].0.starts_with('#') {
            true => "; WTHOR's names need WTH.JOU and WTH.TRN beside the games",
            false => "",
        };
        let (listed, all) = (TagCounts::list(shown), plural(values.len(), "value"));
        Error::new(format!("no game has {wanted} in its `{}`", excerpt(key)))
            .help(format!("of its {all}, the {kind} are {listed}{names_hint}"))
            .key(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_contains_whole_words_in_any_order_case_or_accent() {
        let has = |value, wanted| contains(value, &words(wanted));
        assert!(
            has("Lefèvre Anne-Marie", "anne LEFEVRE")
                && has("Saio1200", "Saio")
                && has("Søren", "soren")
        );
        assert!(has("前田実", "前田") && has("World Cup 2001", "2001"));
        assert!(!has("Joanna", "Ann") && !has("Player 10", "Player 1") && !has("ガト", "カト"));
    }
}
