//! The marks, words and phrases that name the side to move.

use super::board_text::{is_disc, is_gap};
use super::position::Side;

const BLACK_WORDS: [&str; 8] = ["x", "*", "b", "black", "●", "⚫", "黒", "noir"];
const WHITE_WORDS: [&str; 7] = ["o", "w", "white", "○", "⚪", "白", "blanc"];

/// The side that a word or a mark names.
pub(crate) fn side_named(word: &str) -> Option<Side> {
    let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let black = is_among(&BLACK_WORDS).then_some(Side::Black);
    black.or(is_among(&WHITE_WORDS).then_some(Side::White))
}

/// The side that a text begins with, and what follows it and any "to move".
pub(crate) fn split_side(text: &str) -> Option<(Side, &str)> {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let length = match (letters, text.as_bytes().get(letters)) {
        (0, _) => text.chars().next()?.len_utf8(),
        // The last letter begins a move, as in `Xf5`.
        (_, Some(b'0'..=b'9')) => letters - 1,
        _ => letters,
    };
    let (side, rest) = (side_named(&text[..length])?, &text[length..]);

    let without = |phrase: &str| {
        let (start, after) = rest.split_at_checked(phrase.len())?;
        start.eq_ignore_ascii_case(phrase).then_some(after)
    };
    Some((
        side,
        [" to move)", " to move", " to play)", " to play", "'s turn", ")", "番"]
            .into_iter()
            .find_map(without)
            .unwrap_or(rest),
    ))
}

/// The side that a line of prose says is to move: `White`, `Problem 3, Black to play` or `turn: O`.
pub(crate) fn side_in(line: &str) -> Option<Side> {
    let alone = split_side(line.trim_start_matches(is_gap));
    if let Some((side, _)) = alone.filter(|(_, rest)| !rest.contains(char::is_alphabetic)) {
        return Some(side);
    }

    let line = line.to_lowercase().replace("'s ", " ");
    let words = line.split(|c: char| !c.is_alphanumeric() && !is_disc(c));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    (0..words.len()).find_map(|at| match words[at..] {
        [side, "to", "move" | "play", ..]
        | [side, "turn", ..]
        | [side, "moves" | "plays"]
        | [side, "moves" | "plays", "and", ..]
            if side_named(side).is_some() =>
        {
            side_named(side)
        }
        ["to", "move" | "play", side, ..]
        | ["move", "for", side, ..]
        | ["turn" | "side" | "next" | "player", side] => side_named(side),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_names_the_mover_only_where_it_speaks_of_the_move() {
        for line in [
            "O",
            "White;",
            "Problem 3 (white to play)",
            "To move: W",
            "% White's turn",
            "白番",
            "Find the best move for White",
        ] {
            assert_eq!(side_in(line), Some(Side::White), "{line}");
        }
        for line in [
            "White wins by 4",
            "Black (X) 4, White (O) 1",
            "Practice problem 7",
            "b4",
            "Black plays a2.",
        ] {
            assert_eq!(side_in(line), None, "{line}");
        }
    }
}
