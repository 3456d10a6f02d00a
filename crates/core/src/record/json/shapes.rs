//! Finds the rows in a JSON value, which may be one row or a whole table.

use serde_json::{Map, Value};

use super::fields::{is_move, text};
use crate::error::{Error, Result};
use crate::game::BoardText;
use crate::game::side_text::side_in;
use crate::record::columns::{ColumnName, is_like_a_game};
use crate::record::moves;

type Object = Map<String, Value>;

/// Keys under which a list of objects is the rows, whatever those hold.
const WRAPPERS: [&str; 5] = ["data", "games", "positions", "records", "rows"];

/// The name of the column of a game or a board that stands alone.
const BARE: &str = "moves";

pub(super) fn rows(value: Value) -> Result<Vec<Object>> {
    if value.as_array().is_some_and(|items| items.iter().any(is_transcript)) {
        let cause = "this row is a list, whose cells have no names to tell their meaning";
        return Err(
            Error::new(cause).help("write an object for each row, with `moves` and `result`")
        );
    }
    let Value::Object(object) = value else {
        return Ok(vec![Object::from_iter([(BARE.into(), value)])]);
    };
    if let Some(rows) = split_table(&object) {
        return Ok(rows);
    }

    // Beside a list of games, a lone one that is not named for moves is an opening or a remark.
    let is_named = |key: &str| ColumnName::new(key).is_moves_or_board();
    let records =
        Vec::from_iter(object.iter().filter(|(_, value)| is_record(value)).map(|(key, _)| key));
    // An object that has a game of its own is a wrapper only around other games.
    let is_list = |(key, value): (&String, _)| {
        is_list_of_rows(if records.is_empty() { key } else { "" }, value)
    };
    if records.iter().any(|key| is_named(key)) {
        Ok(vec![object])
    } else if object.iter().any(is_list) {
        rows_in_lists(object)
    } else if records.len() > 1 && records.len() == object.len() && !object.contains_key("opening")
    {
        let row = |(label, value)| {
            Object::from_iter([("Label".into(), Value::String(label)), (BARE.into(), value)])
        };
        Ok(object.into_iter().map(row).collect())
    } else if is_by_index(&object) {
        Ok(object.into_iter().filter_map(|(_, row)| into_object(row)).collect())
    } else if is_by_column(&object) {
        transpose(object)
    } else {
        Ok(vec![object])
    }
}

fn into_object(value: Value) -> Option<Object> {
    if let Value::Object(object) = value { Some(object) } else { None }
}

/// Whether a value is a text of several moves.
fn is_transcript(value: &Value) -> bool {
    value.as_str().is_some_and(|text| moves::ply(text).is_none() && moves::is_game(text))
}

/// Whether a value is one game or one board.
fn is_record(value: &Value) -> bool {
    let is_whole = |item: &Value| item.is_string() && is_record(item);
    match value {
        Value::String(text) => {
            BoardText::resembles(text) || moves::ply(text).is_none() && is_like_a_game(text)
        }
        Value::Array(items) if items.iter().any(is_whole) => false,
        Value::Array(items) if items.first().is_some_and(is_move) => is_like_a_game(&text(value)),
        Value::Array(items) => {
            matches!(items.len(), 8 | 64)
                && items.iter().all(|item| !item.is_object())
                && BoardText::resembles(&text(value))
        }
        _ => false,
    }
}

/// Whether an object has a game or a board, itself or in an inner object.
fn holds_record(value: &Value) -> bool {
    keys(value).any(|(_, value)| is_record(value) || holds_record(value))
}

/// The keys of an object with their values. Anything else has none.
fn keys(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The entries of a list, or the values of an object.
fn entries(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(keys) => keys.values().collect(),
        _ => Vec::new(),
    }
}

/// pandas' `orient="split"`: the names under `columns`, and a list for each row under `data`.
fn split_table(object: &Object) -> Option<Vec<Object>> {
    let names = Vec::from_iter(object.get("columns")?.as_array()?.iter().map(text));
    let row =
        |row: &Value| Some(names.iter().cloned().zip(row.as_array()?.iter().cloned()).collect());
    object.get("data")?.as_array()?.iter().map(row).collect()
}

/// Whether a value lists rows, itself or further in.
fn is_list_of_rows(key: &str, value: &Value) -> bool {
    let has_lists = |inner: &Value| keys(inner).any(|(key, value)| is_list_of_rows(key, value));
    let (entries, is_wrapper) = (entries(value), WRAPPERS.contains(&key));
    let are_objects = !entries.is_empty() && entries.iter().all(|row| row.is_object());
    match value {
        Value::Array(_) => {
            are_objects
                && (is_wrapper || entries.iter().any(|row| holds_record(row) || has_lists(row)))
        }
        _ => {
            are_objects && is_wrapper && entries.iter().any(|row| holds_record(row))
                || !holds_record(value) && has_lists(value)
        }
    }
}

/// The rows in an object's lists, each with the object's plain keys unless it has its own. Beside a
/// list such as `games`, no other counts.
fn rows_in_lists(object: Object) -> Result<Vec<Object>> {
    let (mut lists, mut shared): (Object, Object) =
        object.into_iter().partition(|(key, value)| is_list_of_rows(key, value));
    shared.retain(|_, value| !value.is_array() && !value.is_object() && !is_transcript(value));
    if lists.keys().any(|key| WRAPPERS.contains(&key.as_str())) {
        lists.retain(|key, _| WRAPPERS.contains(&key.as_str()));
    }

    let mut all = Vec::new();
    for (key, list) in lists {
        let side = side_in(&key.replace('_', " ")).filter(|_| key.contains("to"));
        let side = side.map(|side| ("side".to_owned(), side.to_string().into()));
        let items = if let Value::Array(items) = list { items } else { vec![list] };
        for item in items {
            for mut row in rows(item)? {
                for (key, value) in side.clone().into_iter().chain(shared.clone()) {
                    row.entry(key).or_insert(value);
                }
                all.push(row);
            }
        }
    }
    Ok(all)
}

/// pandas' `orient="index"`, or any other object with a row under each key.
fn is_by_index(object: &Object) -> bool {
    let Some(first) = object.values().next().and_then(Value::as_object) else { return false };
    let has_moves_or_board =
        |object: &Object| object.keys().any(|key| ColumnName::new(key).is_moves_or_board());
    let is_numbered = |object: &Object| object.keys().all(|key| key.parse::<i64>().is_ok());

    let is_row_like = has_moves_or_board(first) && object.values().all(holds_record)
        || !is_numbered(first)
            && (is_numbered(object) || object.len() > 1 && object.values().all(holds_record));
    object.values().all(Value::is_object) && !has_moves_or_board(object) && is_row_like
}

/// pandas' default, with an object for each column, or a list for each.
fn is_by_column(object: &Object) -> bool {
    let has_records = |column: &Value| {
        let is_row = keys(column).any(|(key, _)| ColumnName::new(key).is_moves_or_board());
        !is_row && entries(column).into_iter().any(is_record)
    };
    let is_aligned = |pair: &[&Value]| match pair {
        [Value::Array(a), Value::Array(b)] => a.len() == b.len(),
        [Value::Object(a), Value::Object(b)] => {
            a.len() == b.len() && a.keys().all(|key| b.contains_key(key))
        }
        _ => false,
    };
    let columns = Vec::from_iter(object.values());
    columns.iter().any(|column| has_records(column))
        || columns.len() > 1 && columns.windows(2).all(is_aligned)
}

/// The rows of an object of columns. A plain value holds for every row.
fn transpose(object: Object) -> Result<Vec<Object>> {
    let has_records = |column: &&Value| entries(column).into_iter().any(is_record);
    let leading = object.values().find(has_records).or(object.values().next());
    let mut index =
        Vec::from_iter(leading.and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned());
    // The keys of an object have no order, but pandas' row numbers do.
    index.sort_by_key(|key| key.parse::<i64>().ok());
    let mut rows = vec![Object::new(); leading.map_or(0, |column| entries(column).len())];

    for (name, column) in object {
        let matters = ColumnName::new(&name).is_side_result_or_score() || has_records(&&column);
        let cells = match column {
            Value::Array(cells) if cells.len() == rows.len() => cells,
            // A row that a column has no key for has no value there.
            Value::Object(mut cells)
                if index.iter().any(|key| cells.contains_key(key))
                    && (!matters || cells.len() <= index.len()) =>
            {
                let cell = |key| cells.get_mut(key).map(Value::take).unwrap_or_default();
                index.iter().map(cell).collect()
            }
            Value::Array(_) | Value::Object(_) if matters => {
                let cause =
                    format!("{} has other rows than the other keys", ColumnName::new(&name));
                return Err(Error::new(cause).help("write a list with an object for each row"));
            }
            Value::Array(_) | Value::Object(_) => continue,
            plain => vec![plain; rows.len()],
        };
        rows.iter_mut().zip(cells).for_each(|(row, cell)| _ = row.insert(name.clone(), cell));
    }
    Ok(rows)
}
