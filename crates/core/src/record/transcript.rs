//! One game a line, such as `f5d6c3`, perhaps with a label before it and a score after it.

use super::format::{Format, GameWriter};
use super::game_record::TaggedGame;
use super::moves;
use super::raw_game::RawGame;
use super::start::StartBoard;
use crate::error::Result;
use crate::game::Rules;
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
    Some(moves::parse(rest).map(|mut game| {
        game.add_tag("Label", label.trim_end_matches(|c: char| !c.is_alphanumeric()));
        game
    }))
}

/// The length in bytes of the label before the board or the moves. A word that looks like a
/// mistyped move is not a label, unless a colon sets it apart.
fn label_length(line: &str) -> usize {
    let is_label = |text: &str| !moves::is_game(text) && StartBoard::parse(text).is_none();
    let apart =
        line.split_once(':').filter(|(label, rest)| is_label(label) && moves::is_game(rest));
    let from = apart.map_or(0, |(label, _)| label.len());

    let offset = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
    let opens_game = |word: &&str| {
        moves::is_like_moves(word) || StartBoard::parse(&line[offset(word)..]).is_some()
    };
    moves::words(&line[from..]).find(opens_game).map_or(0, offset)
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
