//! One game a line, such as `f5d6c3`, and perhaps a score after it.

use super::draft::Draft;
use super::entry::Entry;
use super::format::{Format, Sink, Source, Writer};
use super::result;
use crate::error::{Result, bail, excerpt};
use crate::game::{Grid, Move, Rules};

pub(super) const FORMAT: Format = Format {
    name: "transcript",
    about: "One game a line, as `f5d6c3…`; Logistello's `+f5-d6…` too.",
    recognises: |_| true,
    read,
    writer: Some(WRITER),
};

pub(super) const WRITER: Writer = Writer { ending: ".txt", header: "", write, holds: |_| false };

fn read(source: Source, sink: Sink) -> Result<()> {
    let (mut text, mut begun) = (source.text(), false);
    while let Some(line) = text.next_line()? {
        let line = line.split('#').next().unwrap_or_default();
        let title = !begun && !words(line).any(begins_with_move);
        if !title && words(line).next().is_some() {
            begun = true;
            sink(parse(line), &|| text.place())?;
        }
    }
    Ok(())
}

fn write(entry: &Entry) -> String {
    let moves = Rules::Othello.transcript(&entry.record.moves);
    match entry.record.result {
        Some(margin) if !entry.record.is_finished() => format!("{moves} {margin:+}\n"),
        _ => moves + "\n",
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;:!?\"'|".contains(c))
        .filter(|word| !word.is_empty())
}

/// The plies at the start of a word, and whether they are all of it. Move numbers and Logistello's
/// signs are passed over.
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
        } else if matches!(rest.get(digits), Some(b'.' | b')')) || digits == word.len() {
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

fn begins_with_move(word: &str) -> bool {
    let mut plies = Vec::new();
    scan(word, &mut plies);
    plies.iter().any(Option::is_some)
}

/// Moves, and then perhaps a score or names.
pub(super) fn parse(text: &str) -> Result<Draft> {
    let words: Vec<&str> = words(text).collect();
    let mut draft = Draft::default();
    // The words up to the last that had a ply in it.
    let mut used = 0;

    for (index, word) in words.iter().enumerate() {
        let before = draft.plies.len();
        if scan(word, &mut draft.plies) {
            used = if draft.plies.len() > before { index + 1 } else { used };
            continue;
        }
        let like_a_square = matches!(
            word.as_bytes(),
            [b'A'..=b'z', b'0'..=b'9'] | [b'A'..=b'z', b'0'..=b'9', b'0'..=b'9']
        );
        if before == 0 || like_a_square || words[index..].iter().any(|word| begins_with_move(word))
        {
            bail!(
                "move {} in `{}` is not a square from a1 to h8",
                draft.plies.iter().flatten().count() + 1,
                excerpt(word)
            );
        }
        draft.plies.truncate(before);
        break;
    }

    let after = &words[used..];
    draft.stated = after.iter().find_map(|word| result::margin(word));
    draft.has_result = after.first().is_some_and(|word| word.parse::<f64>().is_ok());
    let note: Vec<&str> =
        after.iter().copied().filter(|word| word.chars().any(char::is_alphabetic)).collect();
    if !note.is_empty() {
        draft.tags.push(("Note".to_owned(), note.join(" ")));
    }
    Ok(draft)
}
