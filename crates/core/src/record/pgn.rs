//! PGN: tags in brackets, then numbered moves.

use super::format::{Format, GameWriter};
use super::game_file::GameFile;
use super::game_record::TaggedGame;
use super::raw_game::RawGame;
use super::sink::{Place, RecordSink};
use super::start::{self, ensure_eight};
use super::{moves, result};
use crate::error::{Error, Result, bail};
use crate::game::Rules;

pub(super) const FORMAT: Format = Format {
    name: "pgn",
    about: "Tags in brackets, then numbered moves.",
    recognises: |file| file.lines.iter().any(|line| tag(line).is_some()) || spans_lines(file),
    read,
    writer: Some(GameWriter { ending: ".pgn", header: "", write, supports_tag: |_| true }),
};

const MAX_GAME_BYTES: usize = 1 << 18;
const MAX_TAGS: usize = 200;

/// Whether the second line of numbered moves continues the game of the first.
fn spans_lines(file: &GameFile) -> bool {
    let mut numbered =
        file.lines.iter().map(|line| line.trim_start()).filter(|line| moves::is_game(line));
    let (Some(first), Some(second)) = (numbered.next(), numbered.next()) else { return false };
    let joined = moves::parse(&format!("{first} {second}"));
    first.starts_with("1.")
        && second.starts_with(|c: char| c.is_ascii_digit())
        && joined.is_ok_and(|game| game.legal_prefix() == game.moves().count())
}

/// The tag that a line begins with, and the rest of the line.
fn tag(line: &str) -> Option<(&str, String, &str)> {
    let (name, rest) = line.trim_start().strip_prefix('[')?.split_once(['"', '“'])?;
    let closes = |&(end, _): &(usize, &str)| rest[..end].trim_end().ends_with(['"', '”']);
    let (end, _) = rest.match_indices(']').find(closes)?;
    let value = rest[..end].trim_end().strip_suffix(['"', '”'])?;
    let name = Some(name.trim()).filter(|name| name.starts_with(char::is_alphanumeric))?;
    Some((name, value.replace("\\\"", "\"").replace("\\\\", "\\"), &rest[end + 1..]))
}

#[derive(Default)]
struct PgnGame {
    /// The line that it begins on, once it has begun.
    line: Option<usize>,
    tags: Vec<(String, String)>,
    moves: String,
}

impl PgnGame {
    fn parse(&self) -> Result<RawGame> {
        let mut game = moves::parse(&main_line(&self.moves)?)?;
        for (name, value) in &self.tags {
            match name.to_lowercase().as_str() {
                "result" => {
                    game.stated_result = result::margin(value).or(game.stated_result);
                    game.has_result = result::is_stated(&value.replace('0', ""));
                }
                "fen" | "board" | "position" if value.len() > 8 => {
                    game = start::orient_on_text(game, value)?;
                }
                "size" | "boardsize" => ensure_eight(value)?,
                _ => game.tags.push((name.clone(), value.clone())),
            }
        }
        Ok(game)
    }

    /// Whether a tag of this name begins the next game. Tags may repeat within one.
    fn ends_before(&self, tag: &str) -> bool {
        let has_all_tags = self.tags.iter().any(|(name, _)| name == "Result");
        !self.moves.is_empty() || has_all_tags && tag == self.tags[0].0 && tag != "Result"
    }

    /// Whether a `line` of moves begins the next game. Without tags, move numbers restart at 1.
    fn ends_before_moves(&self, line: &str) -> bool {
        let restarts = line.strip_prefix("1.").is_some_and(|after| !after.starts_with('.'));
        let is_open = |open: char, close: char| self.moves.rfind(open) > self.moves.rfind(close);
        restarts && self.moves.starts_with("1.") && !is_open('{', '}') && !is_open('(', ')')
    }

    /// Passes the game so far, if any, to `sink`, and begins a new one at `line`.
    fn restart(&mut self, line: usize, sink: &mut RecordSink) -> Result<()> {
        let done = std::mem::replace(self, Self { line: Some(line), ..Self::default() });
        done.line.map_or(Ok(()), |line| sink.game(done.parse(), Place::Line(line)))
    }
}

/// The moves without comments, variations and glyphs such as `$1`.
fn main_line(text: &str) -> Result<String> {
    let (mut line, mut depth, mut chars) = (String::new(), 0usize, text.chars());
    while let Some(c) = chars.next() {
        match c {
            '{' if !chars.any(|c| c == '}') => bail!("a comment is never closed"),
            ';' => _ = chars.find(|&c| c == '\n'),
            '$' => chars = chars.as_str().trim_start_matches(|c: char| c.is_ascii_digit()).chars(),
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

fn read(file: GameFile, sink: &mut RecordSink) -> Result<()> {
    let (mut text, mut game) = (file.text(), PgnGame::default());
    while let Some(line) = text.next_line()? {
        let mut rest = line.as_str();
        while let Some((name, value, after)) = tag(rest) {
            if game.line.is_none() || game.ends_before(name) {
                game.restart(text.line(), sink)?;
            }
            game.tags.push((name.to_owned(), value));
            rest = if game.tags.len() > MAX_TAGS { "" } else { after };
        }

        let rest = rest.trim();
        let is_title = game.line.is_none() && !moves::is_game(rest);
        if is_title || rest.starts_with(['%', ';']) {
            sink.ignored.add(text.line(), rest);
        } else if !rest.is_empty() {
            if game.line.is_none() || game.ends_before_moves(rest) {
                game.restart(text.line(), sink)?;
            }
            game.moves.extend([rest, "\n"]);
        }

        if game.moves.len() > MAX_GAME_BYTES || game.tags.len() > MAX_TAGS {
            let cause = format!("a game is past the limit of 256 KiB or {MAX_TAGS} tags");
            return Err(
                Error::new(cause).at(sink.place(Place::Line(game.line.unwrap_or_default())))
            );
        }
    }
    game.restart(text.line(), sink)
}

fn write(game: &TaggedGame) -> String {
    let (black, white) = result::to_discs(game.record.result);
    let result = game.record.result.map_or("*".to_owned(), |_| format!("{black}-{white}"));

    let mut text = String::new();
    for (name, value) in &game.tags {
        let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
        let value = escaped.replace(']', ")").replace(char::is_control, " ");
        text += &format!("[{} \"{value}\"]\n", crate::disk::slug(name).replace('-', "_"));
    }

    text += &format!("[Result \"{result}\"]\n\n");
    for (number, pair) in game.record.moves.chunks(2).enumerate() {
        let names = Vec::from_iter(pair.iter().map(|&mv| Rules::Othello.move_name(mv)));
        text += &format!("{}. {}\n", number + 1, names.join(" ").to_uppercase());
    }
    text + &result + "\n\n"
}
