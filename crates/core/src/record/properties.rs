//! What SGF and GGF share: a game is `(;KEY[value]…)`, over any number of lines.

use super::game_file::GameFile;
use super::raw_game::RawGame;
use super::result;
use super::sink::{Place, RecordSink};
use crate::error::{Error, Result, bail, excerpt};
use crate::game::{Move, Side};

const MAX_GAME_BYTES: usize = 1 << 20;

/// The keys that become tags, each with PGN's name for it.
const TAGS: [(&str, &str); 9] = [
    ("PB", "Black"),
    ("PW", "White"),
    ("EV", "Event"),
    ("PC", "Site"),
    ("DT", "Date"),
    ("RB", "BlackElo"),
    ("RW", "WhiteElo"),
    ("BR", "BlackElo"),
    ("WR", "WhiteElo"),
];

/// The keys and values of one game's main line, in order.
#[derive(Default)]
pub(super) struct Properties(Vec<(String, String)>);

impl Properties {
    pub(super) fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// The moves, the result and the tags. `ply` reads the value of a move.
    pub(super) fn to_game(&self, ply: fn(&str) -> Option<Option<Move>>) -> Result<RawGame> {
        let mut game = RawGame::default();
        for (key, value) in &self.0 {
            if let Some((_, tag)) = TAGS.iter().find(|(name, _)| name == key) {
                game.add_tag(tag, value);
            } else if key == "RE" {
                game.stated_result =
                    result::bare_margin(value.split(':').next().unwrap_or_default());
                game.has_result = result::is_stated(value);
            } else if key == "B" || key == "W" {
                let Some(ply) = ply(value) else {
                    let (number, value) = (game.sides.len() + 1, excerpt(value));
                    bail!("move {number}, `{value}`, is not a square from a1 to h8");
                };
                game.plies.push(ply);
                let side = if key == "B" { Side::Black } else { Side::White };
                game.sides.extend(ply.map(|_| side));
            }
        }
        Ok(game)
    }
}

/// The parser's state within one game.
#[derive(Default)]
struct GameTreeParser {
    /// The line that it begins on.
    line: usize,
    properties: Properties,
    length: usize,
    /// How many variations are open.
    depth: usize,
    /// The main line takes the first variation at each fork, so it ends at the first `)`.
    is_past_main_line: bool,
    key: String,
    /// The key of the last value. One key may have several.
    last_key: String,
    value: Option<String>,
    is_escaped: bool,
}

impl GameTreeParser {
    /// Takes one character, and returns whether that ends the game.
    fn take(&mut self, c: char) -> bool {
        self.length += 1;
        match (c, &mut self.value) {
            (_, Some(value)) if std::mem::take(&mut self.is_escaped) => value.push(c),
            ('\\', Some(_)) => self.is_escaped = true,
            (']', Some(_)) => self.close_value(),
            (_, Some(value)) => value.push(c),
            ('[', None) => self.value = Some(String::new()),
            ('(', None) => self.depth += 1,
            (')', None) if self.depth == 0 => return true,
            (')', None) => (self.depth, self.is_past_main_line) = (self.depth - 1, true),
            _ => self.key.extend(c.is_alphabetic().then(|| c.to_ascii_uppercase())),
        }
        false
    }

    fn close_value(&mut self) {
        if !self.key.is_empty() {
            self.last_key = std::mem::take(&mut self.key);
        }
        let value = self.value.take().filter(|_| !self.is_past_main_line);
        self.properties.0.extend(value.map(|value| (self.last_key.clone(), value)));
    }
}

/// Whether `text` opens a game, and not a variation. Any game that is still open was cut off.
fn opens_game(text: &str) -> bool {
    text.starts_with("(;GM[") || text.starts_with("(;FF[")
}

/// Whether the `rest` of a line begins with a node's `;`, or leaves that to the next line.
fn may_be_node(rest: &str) -> bool {
    rest.trim_start().chars().next().is_none_or(|c| c == ';')
}

/// Passes each game of the file to `sink`, converted by `parse_game`.
pub(super) fn read(
    file: GameFile,
    sink: &mut RecordSink,
    parse_game: fn(&Properties) -> Result<RawGame>,
) -> Result<()> {
    let cut_off = || Err(Error::new("it is cut off"));
    let (mut text, mut open) = (file.text(), None::<GameTreeParser>);
    while let Some(line) = text.next_line()? {
        let (line, mut outside) = (line + "\n", String::new());
        for (at, c) in line.char_indices() {
            if let Some(game) = open.take_if(|_| opens_game(&line[at..])) {
                sink.game(cut_off(), Place::Line(game.line))?;
            }
            match &mut open {
                None if c == '(' && may_be_node(&line[at + 1..]) => {
                    open = Some(GameTreeParser { line: text.line(), ..Default::default() });
                }
                None => outside.push(c),
                Some(game) if game.length > MAX_GAME_BYTES => {
                    return Err(Error::new("a game is past the limit of 1 MiB")
                        .at(sink.place(Place::Line(game.line))));
                }
                Some(game) => {
                    if game.take(c) {
                        sink.game(parse_game(&game.properties), Place::Line(game.line))?;
                        open = None;
                    }
                }
            }
        }

        if outside.contains("B[") || outside.contains("W[") {
            sink.game(Err(Error::new("it does not begin with `(;`")), Place::Line(text.line()))?;
        } else if outside.trim().parse::<u32>().is_err() || outside == line {
            // A number before the games of a line is their count.
            sink.ignored.add(text.line(), &outside);
        }
    }
    open.map_or(Ok(()), |game| sink.game(cut_off(), Place::Line(game.line)))
}
