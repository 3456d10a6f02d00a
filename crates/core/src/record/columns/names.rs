//! What the name of a column or a key says about its content.

use std::fmt;

use crate::error::excerpt;
use crate::game::Side;
use crate::game::side_text::side_named;
use crate::record::numbers;
use crate::text::to_half_width;

const MOVES: [&str; 9] = [
    "moves",
    "transcript",
    "movelist",
    "gamemoves",
    "movesequence",
    "kifu",
    "record",
    "transcripts",
    "tokens",
];
const BOARDS: [&str; 11] = [
    "board",
    "boards",
    "position",
    "pos",
    "obf",
    "fen",
    "cells",
    "state",
    "boardstate",
    "boardstr",
    "boardstring",
];

/// A column gives the side to move if its key is in `SIDE_KEYS`. So does one that has a word of
/// `SIDE_WORDS`, and no word outside that list and `MORE_SIDE_WORDS`.
const SIDE_WORDS: [&str; 9] =
    ["side", "sides", "turn", "stm", "mover", "player", "colour", "color", "who"];
const SIDE_KEYS: [&str; 8] = [
    "tomove",
    "toplay",
    "onmove",
    "next",
    "nexttomove",
    "sidetomove",
    "nextplayer",
    "currentplayer",
];
const MORE_SIDE_WORDS: [&str; 10] =
    ["to", "on", "move", "moves", "moving", "play", "next", "current", "active", "whose"];

const SCORE_WORDS: [&str; 9] =
    ["score", "scores", "value", "values", "eval", "evaluation", "margin", "lead", "diff"];

/// Words that may stand in a score's name without changing whose score it is.
const PLAIN_WORDS: [&str; 14] = [
    "for", "final", "exact", "best", "true", "mover", "own", "stm", "side", "to", "move", "pov",
    "disc", "s",
];

/// Whose lead a column of scores gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Viewpoint {
    Mover,
    Opponent,
    Colour(Side),
}

/// A name, whatever its case and whatever stands between its words.
#[derive(Clone)]
pub(in crate::record) struct ColumnName {
    pub(super) written: String,
    words: Vec<String>,
    /// The words, joined.
    pub(super) key: String,
}

impl ColumnName {
    pub(in crate::record) fn new(written: &str) -> Self {
        let (mut spaced, mut after_lower) = (String::new(), false);
        for c in to_half_width(written).chars() {
            if c.is_uppercase() && after_lower {
                spaced.push(' ');
            }
            after_lower = c.is_lowercase();
            spaced.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
        }
        let words = Vec::from_iter(spaced.split_whitespace().map(str::to_owned));
        Self { written: written.to_owned(), key: words.concat(), words }
    }

    pub(super) fn has_word(&self, any_of: &[&str]) -> bool {
        self.words.iter().any(|word| any_of.contains(&word.as_str()))
    }

    pub(super) fn is_moves(&self) -> bool {
        MOVES.contains(&self.key.as_str())
    }

    pub(super) fn is_board(&self) -> bool {
        BOARDS.contains(&self.key.as_str())
    }

    pub(super) fn is_side(&self) -> bool {
        let is_known =
            |word: &String| SIDE_WORDS.iter().chain(&MORE_SIDE_WORDS).any(|known| known == word);
        SIDE_KEYS.contains(&self.key.as_str())
            || self.has_word(&SIDE_WORDS) && self.words.iter().all(is_known)
    }

    /// Whether it names the games or the boards of a file.
    pub(in crate::record) fn is_moves_or_board(&self) -> bool {
        self.is_moves() || self.is_board()
    }

    /// Whether ignoring such a column could change what a game or a position means.
    pub(in crate::record) fn is_side_result_or_score(&self) -> bool {
        self.is_side() || self.is_result() || self.has_word(&SCORE_WORDS)
    }

    pub(super) fn is_result(&self) -> bool {
        self.has_word(&["result", "results", "winner", "winners", "outcome", "loser", "won"])
    }

    /// The side that is to move where a column such as `black_to_move` is true.
    pub(super) fn side_if_true(&self) -> Option<Side> {
        let (colour, rest) = self.split_colour();
        let asks = ["tomove", "toplay", "turn", "sturn", "is", "isturn", "istomove"];
        colour.filter(|_| asks.contains(&rest.concat().as_str()))
    }

    /// Whose scores it holds, if every word of the name is understood.
    pub(super) fn viewpoint(&self) -> Option<Viewpoint> {
        let (colour, mut words) = self.split_colour();
        let is_opponents = words.extract_if(.., |word| ["opp", "opponent"].contains(word)).count();
        let is_known = |word: &&str| SCORE_WORDS.contains(word) || PLAIN_WORDS.contains(word);
        if !self.has_word(&SCORE_WORDS) || !words.iter().all(is_known) {
            return None;
        }
        let other = if is_opponents > 0 { Viewpoint::Opponent } else { Viewpoint::Mover };
        Some(colour.map_or(other, Viewpoint::Colour))
    }

    /// Whether it is such as `black_score`, which is not the mover's.
    pub(in crate::record) fn is_colours_score(&self) -> bool {
        matches!(self.viewpoint(), Some(Viewpoint::Colour(_)))
    }

    /// The first colour among its words, and the other words. A colour may lead a longer word.
    fn split_colour(&self) -> (Option<Side>, Vec<&str>) {
        let (mut colour, mut rest) = (None, Vec::new());
        for word in &self.words {
            let black = word.strip_prefix("black").map(|rest| (Side::Black, rest));
            let white = word.strip_prefix("white").map(|rest| (Side::White, rest));
            let mark = side_named(word).map(|side| (side, ""));
            match black.or(white).or(mark).filter(|_| colour.is_none()) {
                Some((side, after)) => {
                    colour = Some(side);
                    rest.extend(Some(after).filter(|after| !after.is_empty()));
                }
                None => rest.push(word),
            }
        }
        (colour, rest)
    }

    /// The stem and the number of a name such as `move_12` or `12`.
    pub(in crate::record) fn numbered(&self) -> Option<(&str, usize)> {
        if let Some(number) = numbers::whole(&self.written) {
            return Some(("", number.try_into().ok()?));
        }
        let stem = self.key.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((stem, self.key[stem.len()..].parse().ok()?))
    }
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", excerpt(&self.written))
    }
}
