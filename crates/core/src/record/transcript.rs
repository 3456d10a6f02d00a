//! One game a line, such as `f5d6c3`, perhaps with a label before it and a score after it.

use super::format::{Format, GameWriter};
use super::game_record::TaggedGame;
use super::moves;
use super::raw_game::RawGame;
use super::result;
use crate::error::Result;
use crate::game::{BoardText, Rules};
use crate::text::to_half_width;

pub(super) const FORMAT: Format = Format {
    name: "transcript",
    about: "One game a line, as `f5d6c3…`; Logistello's `+f5-d6…` too.",
    recognises: |_| true,
    read: |file, sink| sink.each_line(file, game),
    writer: Some(WRITER),
};

pub(super) const WRITER: GameWriter =
    GameWriter { ending: ".txt", header: "", write, supports_tag: |_| false };

/// The game on a line, unless that is prose or a comment.
fn game(line: &str) -> Option<Result<RawGame>> {
    let line = to_half_width(line);
    // A `#` opens a comment, except within a label such as `Game #7`.
    let line = match line.split_once('#') {
        Some((before, _)) if before.trim().is_empty() || moves::is_game(before) => before,
        _ => &line,
    };
    if !moves::is_game(line) {
        return None;
    }

    let (label, rest) = line.split_at(label_length(line));
    let (rest, name) = rest.split_at(moves_length(rest));
    Some(moves::parse(rest).map(|mut game| {
        game.stated_result = game.stated_result.or_else(|| score_in(label));
        let is_sign = |c: char| c.is_whitespace() || ":=,;|\"".contains(c);
        for text in [label, name] {
            game.add_tag("Label", text.trim_matches(is_sign));
        }
        game
    }))
}

/// A score before the moves could be a date or a number, unless it has all 64 discs.
fn score_in(label: &str) -> Option<i8> {
    moves::words(label).find_map(|word| {
        let (black, white) = word.split_once('-')?;
        let (black, white): (u8, u8) = (black.parse().ok()?, white.parse().ok()?);
        result::from_discs(black, white).filter(|_| black + white == 64)
    })
}

/// The number of legal moves in a text that has nothing else before them.
fn opening_moves(text: &str) -> usize {
    let game = moves::parse(text).ok().filter(RawGame::has_legal_opening);
    game.map_or(0, |game| game.legal_prefix())
}

/// The start of a `word` of a `line`.
fn offset(line: &str, word: &str) -> usize {
    word.as_ptr().addr() - line.as_ptr().addr()
}

/// The length in bytes of the label before the board or the moves. A word that looks like a
/// mistyped move is not a label, unless a sign sets it apart or a whole game follows in one piece.
fn label_length(line: &str) -> usize {
    let has_board = |text: &str| BoardText::leading(text).is_some();
    let is_label = |(label, rest): &(&str, &str)| match moves::is_game(label) {
        true => !has_board(label) && opening_moves(label) < 2 && opening_moves(rest) > 0,
        false => !has_board(label) && moves::is_game(rest) && line[label.len()..].starts_with(':'),
    };
    let from =
        line.split_once([':', '=', '\t']).filter(is_label).map_or(0, |(label, _)| label.len());

    let opens_game =
        |word: &&str| moves::is_like_moves(word) || has_board(&line[offset(line, word)..]);
    let mut words = moves::words(&line[from..]).filter(opens_game);
    let Some(first) = words.next() else { return 0 };
    let run =
        words.find(|word| word.len() > 2).filter(|run| first.len() == 2 && opening_moves(run) > 2);
    let is_named = |run: &&str| is_name(&line[..offset(line, run)]);
    offset(line, run.filter(is_named).unwrap_or(first))
}

/// Whether a text is the name of an opening, such as `B5 line`: no moves, though it has a square.
fn is_name(text: &str) -> bool {
    let has = |is_wanted: fn(&str) -> bool| moves::words(text).any(is_wanted);
    has(|word| word.len() == 2 && moves::is_like_moves(word))
        && has(|word| {
            word.len() > 2 && word.chars().all(char::is_alphabetic) && moves::ply(word).is_none()
        })
        && !has(|word| word.len() > 2 && moves::is_like_moves(word))
}

/// The length in bytes of a `text` without any name of an opening after a game in one piece.
fn moves_length(text: &str) -> usize {
    let Some(run) = moves::words(text).next().filter(|run| run.len() < text.len()) else {
        return text.len();
    };
    let end = offset(text, run) + run.len();
    let squares = moves::words(&text[end..]).filter(|word| moves::is_like_moves(word)).count();
    if squares == 1 && is_name(&text[end..]) && opening_moves(run) > 1 { end } else { text.len() }
}

fn write(game: &TaggedGame) -> String {
    let moves = Rules::Othello.transcript(&game.record.moves);
    match game.record.result {
        Some(margin) if !game.record.is_finished(Rules::Othello) => {
            format!("{moves} {margin:+}\n")
        }
        _ => moves + "\n",
    }
}
