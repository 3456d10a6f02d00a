//! PGN: tags in brackets, then numbered moves.

use super::draft::Draft;
use super::entry::Entry;
use super::format::{Format, Sink, Source, Writer};
use super::{result, transcript};
use crate::error::{Error, Result, bail, excerpt};
use crate::game::Rules;

pub(super) const FORMAT: Format = Format {
    name: "pgn",
    about: "Tags in brackets, then numbered moves.",
    recognises: |source| source.lines.iter().any(|line| tag(line).is_some()),
    read,
    writer: Some(Writer { ending: ".pgn", header: "", write, holds: |_| true }),
};

const LONGEST_GAME: usize = 1 << 18;
const MOST_TAGS: usize = 200;

/// The tag that a line begins with, and the rest of the line.
fn tag(line: &str) -> Option<(&str, String, &str)> {
    let (name, rest) = line.trim_start().strip_prefix('[')?.split_once(['"', '“'])?;
    let closes = |&(end, _): &(usize, &str)| rest[..end].trim_end().ends_with(['"', '”']);
    let (end, _) = rest.match_indices(']').find(closes)?;
    let value = rest[..end].trim_end().strip_suffix(['"', '”'])?;
    Some((name.trim(), value.replace("\\\"", "\"").replace("\\\\", "\\"), &rest[end + 1..]))
}

#[derive(Default)]
struct Game {
    place: String,
    tags: Vec<(String, String)>,
    moves: String,
}

impl Game {
    fn draft(&self) -> Result<Draft> {
        let mut draft = transcript::parse(&main_line(&self.moves)?)?;
        for (name, value) in &self.tags {
            match name.to_lowercase().as_str() {
                "result" => {
                    draft.stated = result::margin(value).or(draft.stated);
                    draft.has_result = value.contains(|c: char| c.is_alphanumeric() && c != '0');
                }
                "variant"
                    if !["", "standard", "normal", "othello", "reversi"]
                        .contains(&value.to_lowercase().as_str()) =>
                {
                    bail!("it is a game of the variant `{}`", excerpt(value))
                }
                "fen" | "board" | "position" => {
                    bail!("its `{name}` tag sets up a position; only the usual start is read")
                }
                "size" | "boardsize" if !matches!(value.as_str(), "8" | "8x8") => {
                    bail!("its board is not 8 by 8")
                }
                _ => draft.tags.push((name.clone(), value.clone())),
            }
        }
        Ok(draft)
    }
}

/// The moves without comments, variations and glyphs such as `$1`.
fn main_line(text: &str) -> Result<String> {
    let (mut line, mut depth, mut characters) = (String::new(), 0usize, text.chars());
    while let Some(c) = characters.next() {
        match c {
            '{' if !characters.any(|c| c == '}') => bail!("a comment is never closed"),
            ';' => _ = characters.find(|&c| c == '\n'),
            '$' => {
                characters =
                    characters.as_str().trim_start_matches(|c: char| c.is_ascii_digit()).chars()
            }
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ if depth == 0 && c != '{' => {
                line.push(c);
                continue;
            }
            _ => {}
        }
        line.push(' ');
    }

    if depth > 0 {
        bail!("a variation is never closed");
    }
    Ok(line)
}

fn read(source: Source, sink: Sink) -> Result<()> {
    let (mut text, mut game) = (source.text(), Game::default());
    while let Some(line) = text.next_line()? {
        let mut rest = line.as_str();
        while let Some((name, value, after)) = tag(rest) {
            if !game.moves.is_empty() || game.tags.iter().any(|(other, _)| other == name) {
                let done = std::mem::take(&mut game);
                sink(done.draft(), &|| done.place.clone())?;
            }
            if game.tags.is_empty() {
                game.place = text.place();
            }
            game.tags.push((name.to_owned(), value));
            rest = if game.tags.len() > MOST_TAGS { "" } else { after };
        }
        let rest = rest.trim();
        // Whatever stands above the first tag is a title, unless it is moves.
        let title = game.place.is_empty()
            && !transcript::parse(rest).is_ok_and(|draft| !draft.plies.is_empty());
        if !title && !rest.is_empty() && !rest.starts_with(['%', ';']) {
            // A game without tags begins where the numbers start again.
            let restarts = rest.strip_prefix("1.").is_some_and(|after| !after.starts_with('.'));
            let inside =
                |(open, close)| game.moves.rfind::<char>(open) > game.moves.rfind::<char>(close);
            if restarts
                && game.moves.starts_with("1.")
                && ![('{', '}'), ('(', ')')].into_iter().any(inside)
            {
                let done = std::mem::take(&mut game);
                sink(done.draft(), &|| done.place.clone())?;
            }
            if game.place.is_empty() {
                game.place = text.place();
            }
            game.moves.extend([rest, "\n"]);
        }
        if game.moves.len() > LONGEST_GAME || game.tags.len() > MOST_TAGS {
            let cause = format!("a game is past the limit of 256 KiB or {MOST_TAGS} tags");
            return Err(Error::new(cause).at(game.place));
        }
    }
    if game.place.is_empty() { Ok(()) } else { sink(game.draft(), &|| game.place.clone()) }
}

fn write(entry: &Entry) -> String {
    let (black, white) = result::to_discs(entry.record.result);
    let result =
        if entry.record.result.is_some() { format!("{black}-{white}") } else { "*".to_owned() };

    let mut text = String::new();
    for (name, value) in &entry.tags {
        let value = value
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace(']', ")")
            .replace(char::is_control, " ");
        text += &format!("[{} \"{value}\"]\n", crate::disk::slug(name).replace('-', "_"));
    }

    text += &format!("[Result \"{result}\"]\n\n");
    for (number, pair) in entry.record.moves.chunks(2).enumerate() {
        let pair: Vec<String> =
            pair.iter().map(|&mv| Rules::Othello.move_name(mv).to_uppercase()).collect();
        text += &format!("{}. {}\n", number + 1, pair.join(" "));
    }
    text + &result + "\n\n"
}
