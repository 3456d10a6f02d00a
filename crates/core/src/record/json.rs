//! Games in JSON: as transcripts, as lists of moves, or as objects such as Othello Quest's.

use serde_json::{Map, Value};

use super::format::Format;
use super::game_file::GameFile;
use super::numbers::NumberingDetector;
use super::raw_game::RawGame;
use super::sink::GameSink;
use super::{json_stream, moves};
use crate::error::{Error, ErrorKind, Result, bail, excerpt};
use crate::game::{Line, Rules};

pub(super) const FORMAT: Format = Format {
    name: "json",
    about: "Transcripts, lists of moves or objects with `moves`; Othello Quest's too.",
    recognises,
    read,
    writer: None,
};

type Object = Map<String, Value>;

fn recognises(file: &GameFile) -> bool {
    let start = file.lines.iter().flat_map(|line| line.chars()).filter(|c| !c.is_whitespace());
    let start: String = start.take(8).collect();
    let after_number = start.trim_start_matches(|c: char| c == '[' || c.is_ascii_digit());
    ["{\"", "[\"", "[[", "[{", "[]"].iter().any(|opening| start.starts_with(opening))
        || start.starts_with('[') && after_number.starts_with(',')
}

fn read(file: GameFile, sink: &mut GameSink) -> Result<()> {
    let name = file.name.clone();
    let (mut numbering, mut is_first) = (NumberingDetector::default(), true);
    json_stream::each(file, is_move, &mut |item, line| {
        let game = match parse_game(&item, &mut numbering) {
            Some(game) => game,
            None if is_first => return Err(Error::of(ErrorKind::UnknownFormat, "no moves")),
            None => Err(Error::new("it has no moves")),
        };
        is_first = false;
        sink.game(game, &|| format!("{name}:{line}"))
    })
}

/// Whether an item of a list is one move, which makes that list a game.
fn is_move(item: &Value) -> bool {
    item.is_number() || name_of_move(item).and_then(moves::ply).is_some()
}

fn name_of_move(item: &Value) -> Option<&str> {
    item.as_str().or_else(|| item["m"].as_str()).or_else(|| item["move"].as_str())
}

/// `None` if the item holds nothing like a game.
fn parse_game(item: &Value, numbering: &mut NumberingDetector) -> Option<Result<RawGame>> {
    match item {
        Value::String(text) => moves::is_game(text).then(|| moves::parse(text)),
        Value::Array(list) if !list.iter().any(is_move) => None,
        Value::Array(list) => match list.iter().map(Value::as_i64).collect::<Option<Vec<_>>>() {
            Some(numbers) => Some(numbering.parse(&numbers)),
            None => Some(of_moves("", list)),
        },
        Value::Object(fields) => of_object(fields, numbering),
        _ => None,
    }
}

/// The moves are under `position`, under `moves`, or in the longest text that is a transcript.
fn of_object(fields: &Object, numbering: &mut NumberingDetector) -> Option<Result<RawGame>> {
    let is_transcript = |text: &&str| moves::parse(text).is_ok_and(|game| game.has_legal_opening());
    let priority = |(key, value): (&String, &Value)| match key.to_lowercase().as_str() {
        "position" if value.is_object() => Some(usize::MAX),
        "moves" | "transcript" if !value.is_number() => Some(usize::MAX - 1),
        _ => value.as_str().filter(is_transcript).map(str::len),
    };
    let candidates = fields.iter().filter(|&field| priority(field).is_some());
    let (key, value) = candidates.max_by_key(|&field| priority(field))?;

    let game = match (fields.get("startPos").and_then(Value::as_str), value) {
        (Some(opening), Value::Array(list)) => of_moves(opening, list),
        _ => parse_game(value, numbering)?,
    };
    Some(game.map(|mut game| {
        let others = fields.iter().filter(|(other, _)| *other != key);
        game.add_fields(others.flat_map(|(name, value)| as_fields(name, value)));
        game
    }))
}

/// A key and its value as text. Of two `players`, the first is Black.
fn as_fields<'a>(key: &'a str, value: &Value) -> Vec<(&'a str, String)> {
    match value {
        Value::String(text) => vec![(key, text.clone())],
        Value::Number(number) => vec![(key, number.to_string())],
        Value::Array(players) if key == "players" => {
            let name =
                |player: &Value| Some(player.as_str().or(player["name"].as_str())?.to_owned());
            ["Black", "White"].into_iter().zip(players.iter().map_while(name)).collect()
        }
        _ => Vec::new(),
    }
}

/// Othello Quest ends the list of a game that was given up with a status, such as `LOSE:RESIGN`.
fn of_moves(opening: &str, list: &[Value]) -> Result<RawGame> {
    let mut game = moves::parse(opening)?;
    for item in list {
        let ply =
            name_of_move(item).and_then(|name| moves::ply(name).or((name == "-").then_some(None)));
        match (ply, item["s"].as_str()) {
            (Some(ply), _) => game.plies.push(ply),
            (None, Some(status)) => {
                (game.stated_result, game.has_result) = (margin(&game, status), true)
            }
            (None, None) => {
                let (number, item) = (game.moves().count() + 1, excerpt(&item.to_string()));
                bail!("move {number}, `{item}`, is not a square from a1 to h8");
            }
        }
    }
    Ok(game)
}

/// Black's result from a `status`, which is given for the side to move.
fn margin(game: &RawGame, status: &str) -> Option<i8> {
    let line = Line::replay(Rules::Othello, &Vec::from_iter(game.moves())).ok()?;
    let for_mover = match status.split(':').next()? {
        "WIN" => 1,
        "DRAW" => 0,
        "LOSE" => -1,
        _ => return None,
    };
    line.history().result().or(Some(for_mover * line.position().side.sign()))
}
