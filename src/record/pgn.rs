//! PGN: tags in brackets, then numbered moves.

use super::format::{Sink, Source};
use super::{Draft, Entry, Format, Writer, transcript};
use crate::error::{Error, Result, bail};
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
        let uncommented: Vec<&str> =
            self.moves.split('}').map(|part| part.split('{').next().unwrap_or_default()).collect();
        let mut draft = transcript::parse(&uncommented.join(" "))?;
        for (name, value) in &self.tags {
            match name.to_lowercase().as_str() {
                "result" => draft.stated = transcript::margin(value).or(draft.stated),
                "fen" | "board" | "position" => {
                    bail!("its `{name}` tag sets up a position; only the usual start is read")
                }
                "size" | "boardsize" if !matches!(value.as_str(), "8" | "8x8") => bail!("its board is not 8 by 8"),
                _ => draft.tags.push((name.clone(), value.clone())),
            }
        }
        Ok(draft)
    }
}

fn read(source: Source, sink: Sink) -> Result<()> {
    let (mut text, mut game) = (source.text()?, Game::default());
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
        let title = game.place.is_empty() && !transcript::parse(rest).is_ok_and(|draft| !draft.plies.is_empty());
        if !title && !rest.is_empty() && !rest.starts_with(['%', ';']) {
            if game.place.is_empty() {
                game.place = text.place();
            }
            game.moves.extend([rest, " "]);
        }
        if game.moves.len() > LONGEST_GAME || game.tags.len() > MOST_TAGS {
            return Err(Error::new(format!("a game is past the limit of 256 KiB or {MOST_TAGS} tags")).at(game.place));
        }
    }
    if game.place.is_empty() { Ok(()) } else { sink(game.draft(), &|| game.place.clone()) }
}

fn write(entry: &Entry) -> String {
    let (black, white) = transcript::to_discs(entry.record.result);
    let result = if entry.record.result.is_some() { format!("{black}-{white}") } else { "*".to_owned() };
    let mut text = String::new();
    for (name, value) in &entry.tags {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(']', ")").replace(char::is_control, " ");
        text += &format!("[{} \"{value}\"]\n", crate::disk::slug(name).replace('-', "_"));
    }
    text += &format!("[Result \"{result}\"]\n\n");
    for (number, pair) in entry.record.moves.chunks(2).enumerate() {
        let pair: Vec<String> = pair.iter().map(|&mv| Rules::Othello.move_name(mv).to_uppercase()).collect();
        text += &format!("{}. {}\n", number + 1, pair.join(" "));
    }
    text + &result + "\n\n"
}
