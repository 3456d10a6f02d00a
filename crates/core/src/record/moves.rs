//! Parses moves that are written as squares, for all the text formats.

use super::raw_game::RawGame;
use super::result;
use super::start::orient_on;
use crate::error::{Result, bail, excerpt};
use crate::game::{BoardText, Grid, Move};
use crate::text::to_half_width;

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| {
        !c.is_ascii_alphanumeric() && (c.is_whitespace() || ",;:!?\"'|=()[]{}、".contains(c))
    };
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// Appends the plies at the start of a word, and returns whether they are the whole word. Move
/// numbers and Logistello's signs are skipped.
fn scan(word: &str, plies: &mut Vec<Option<Move>>) -> bool {
    let mut rest = word.as_bytes();
    while !rest.is_empty() {
        let starts = |with: &&str| {
            rest.get(..with.len()).is_some_and(|start| start.eq_ignore_ascii_case(with.as_bytes()))
        };
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let used = if let Some(square) = rest.get(..2).and_then(|name| Grid::OTHELLO.parse(name)) {
            plies.push(Some(square));
            2
        } else if let Some(pass) = ["pass", "pa", "ps", "--"].into_iter().find(starts) {
            plies.push(None);
            pass.len()
        } else if rest.get(digits) == Some(&b'.') || digits == word.len() {
            (digits + 1).min(rest.len())
        } else if matches!(rest, [b'+' | b'-', b'A'..=b'z', ..] | [b'-']) {
            1
        } else {
            return false;
        };
        rest = &rest[used..];
    }
    true
}

fn moves_at_start(word: &str) -> usize {
    let mut plies = Vec::new();
    scan(word, &mut plies);
    plies.iter().flatten().count()
}

/// Such as `f5`, but also `j9` or `f55`.
fn is_like_a_square(word: &str) -> bool {
    matches!(word.as_bytes(), [b'A'..=b'z', b'0'..=b'9'] | [b'A'..=b'z', b'0'..=b'9', b'0'..=b'9'])
}

/// Whether a word looks like several moves, even with a typo among them.
fn is_like_a_run(word: &str) -> bool {
    let (pairs, remainder) = word.as_bytes().as_chunks::<2>();
    let is_pair =
        |[letter, digit]: &[u8; 2]| letter.is_ascii_alphabetic() && digit.is_ascii_digit();
    let are_squares = |six: &[u8]| six.chunks(2).all(|name| Grid::OTHELLO.parse(name).is_some());

    // Squares within markup are those of some other format.
    let has_three = !word.contains('<') && word.as_bytes().windows(6).any(are_squares);
    has_three || pairs.len() > 1 && remainder.is_empty() && pairs.iter().all(is_pair)
}

/// Whether a word is meant for one or more moves.
pub(super) fn is_like_moves(word: &str) -> bool {
    is_like_a_run(word) || is_like_a_square(word) || moves_at_start(word) > 0
}

/// Whether a text looks like a game, valid or not. One square among other words is prose.
pub(super) fn is_game(text: &str) -> bool {
    let mut lettered = words(text).filter(|word| word.contains(char::is_alphabetic));
    if words(text).any(|word| is_like_a_run(word) || moves_at_start(word) > 1) {
        return true;
    }
    match words(text).filter(|word| is_like_moves(word)).count() {
        0 => false,
        1 => lettered.all(|word| moves_at_start(word) == 1),
        _ => words(text).any(|word| moves_at_start(word) > 0),
    }
}

/// Parses exactly one ply. `Some(None)` is a pass.
pub(super) fn ply(text: &str) -> Option<Option<Move>> {
    let mut plies = Vec::new();
    let is_whole = scan(to_half_width(text).trim(), &mut plies);
    plies.pop().filter(|_| is_whole && plies.is_empty())
}

/// Parses an optional board, the moves, and then an optional score or names.
pub(super) fn parse(text: &str) -> Result<RawGame> {
    let text = to_half_width(text);
    let Some((start, rest)) = BoardText::leading(&text) else { return parse_words(&text) };

    // An unusual board is the better error to report, since what follows it need not be moves.
    let game =
        parse_words(rest).or_else(|error| orient_on(RawGame::default(), start).and(Err(error)));
    orient_on(game?, start)
}

fn parse_words(text: &str) -> Result<RawGame> {
    let words: Vec<&str> = words(text).collect();
    let mut game = RawGame::default();
    // The number of words up to the last one with a ply.
    let mut used = 0;

    for (index, word) in words.iter().enumerate() {
        let before = game.plies.len();
        if scan(word, &mut game.plies) {
            used = if game.plies.len() > before { index + 1 } else { used };
            continue;
        }

        let has_moves = |word: &&str| moves_at_start(word) > 0 || is_like_a_run(word);
        if before == 0 || is_like_a_square(word) || words[index..].iter().any(has_moves) {
            let number = game.moves().count() + 1;
            bail!("move {number} in `{}` is not a square from a1 to h8", excerpt(word));
        }
        game.plies.truncate(before);
        break;
    }

    let after = &words[used..];
    if !after.is_empty() {
        (game.stated_result, game.has_result) = result::after_moves(after);
    }
    let note = after.iter().copied().filter(|word| word.contains(char::is_alphabetic));
    game.add_tag("Note", &Vec::from_iter(note).join(" "));
    Ok(game)
}
