//! The keys and values of one JSON object, as the names and cells of a row.

use serde_json::{Map, Value};

use crate::game::{BoardText, Line, Rules};
use crate::record::columns::{ColumnName, parse_moves};
use crate::record::moves;

type Fields = Vec<(String, String)>;

const COLOURS: [&str; 2] = ["black", "white"];

/// Whether an item of a list is one move, which makes that list a game.
pub(super) fn is_move(item: &Value) -> bool {
    item.is_number() || name_of_move(item).and_then(moves::ply).is_some()
}

/// An object with a board is a position, even if it has a move too.
fn name_of_move(item: &Value) -> Option<&str> {
    let is_board = |(key, value): (&String, &Value)| {
        ColumnName::new(key).is_moves_or_board() || value.as_str().is_some_and(BoardText::resembles)
    };
    let has_board = || item.as_object().is_some_and(|keys| keys.iter().any(is_board));
    let in_object =
        || item["m"].as_str().or_else(|| item["move"].as_str().filter(|_| !has_board()));
    item.as_str().or_else(in_object)
}

/// A value as the text of a cell. A list keeps its brackets.
pub(super) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let item = |item| name_of_move(item).map_or_else(|| text(item), str::to_owned);
            let items = items.iter().filter(|item| status(item).is_none());
            format!("[{}]", Vec::from_iter(items.map(item)).join(", "))
        }
        other => other.to_string(),
    }
}

pub(super) fn of(row: Map<String, Value>) -> Fields {
    let mut fields = Fields::new();
    add(&mut fields, &row, "");
    fields
}

/// The keys of an inner object come after the outer ones. They keep their names, unless that would
/// hide whose they are: `black` with `name` becomes `black_name`.
fn add(fields: &mut Fields, object: &Map<String, Value>, outer: &str) {
    let is_colour = |key: &str| COLOURS.iter().any(|colour| key.to_lowercase().starts_with(colour));
    let name_of = |key: &str, fields: &Fields| {
        let is_taken = fields.iter().any(|(name, _)| name == key);
        let is_wrapper = ["", "tags", "headers", "players"].contains(&&*outer.to_lowercase());
        let needs_outer = is_colour(outer) || is_colour(key) || key == "name";
        if is_taken || needs_outer && !is_wrapper {
            format!("{outer}_{key}")
        } else {
            key.to_owned()
        }
    };

    let mut inner = Vec::new();
    for (key, value) in object {
        match value {
            Value::Object(keys) => inner.push((name_of(key, fields), keys)),
            // Of two players, the first is Black.
            Value::Array(players) if key == "players" && players.len() == 2 => {
                for (colour, player) in COLOURS.into_iter().zip(players) {
                    match player {
                        Value::Object(keys) => inner.push((colour.to_owned(), keys)),
                        name => fields.push((colour.to_owned(), text(name))),
                    }
                }
            }
            Value::Array(list) if key == "moves" => fields.extend(quest_game(object, list)),
            _ if key == "startPos" && is_opening(value) => {}
            _ => fields.push((name_of(key, fields), text(value))),
        }
    }
    inner.into_iter().for_each(|(key, keys)| add(fields, keys, &key));
}

fn is_opening(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.is_empty() || moves::is_game(text))
}

/// Othello Quest ends the list of a game that was given up with a status, such as `LOSE:RESIGN`.
fn status(item: &Value) -> Option<&str> {
    item["s"].as_str().filter(|_| name_of_move(item).is_none())
}

/// The field of a list of moves, after any opening under `startPos`, and that of any status.
fn quest_game(object: &Map<String, Value>, list: &[Value]) -> Fields {
    let opening = object.get("startPos").filter(|value| is_opening(value)).map(text);
    let opening = opening.and_then(|text| moves::parse(&text).ok()).unwrap_or_default();
    let opening = opening.moves().map(|mv| Rules::Othello.move_name(mv).into());
    let cell = text(&opening.chain(list.iter().cloned()).collect());

    let result = list.iter().find_map(status).map(|status| {
        margin(&cell, status).map_or(status.to_owned(), |margin| format!("{margin:+}"))
    });
    [("moves".into(), cell)].into_iter().chain(result.map(|text| ("result".into(), text))).collect()
}

/// Black's result from a `status`, which is given for the side to move.
fn margin(moves: &str, status: &str) -> Option<i8> {
    let game = parse_moves(moves, &mut Default::default()).ok()?;
    let line = Line::replay(Rules::Othello, &Vec::from_iter(game.moves())).ok()?;
    let for_mover = match status.split(':').next()? {
        "WIN" => 1,
        "DRAW" => 0,
        "LOSE" => -1,
        _ => return None,
    };
    line.history().result().or(Some(for_mover * line.position().side.sign()))
}
