//! The items of a JSON file, one at a time, however long its lists and lines are.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::game_file::GameFile;
use crate::error::{Error, Result};

const MAX_ITEM_BYTES: usize = 1 << 20;

/// Takes an item, and the line that it ends on.
type ItemCallback<'a> = &'a mut dyn FnMut(Value, usize) -> Result<()>;

/// Passes each top-level value to `take`. A list is replaced with its items, and so is an object
/// with a list of `games`. But a list whose first item `is_move` is one game, and stays whole.
pub(super) fn each(file: GameFile, is_move: fn(&Value) -> bool, take: ItemCallback) -> Result<()> {
    let (name, place) = (file.name.clone(), ReadPosition::default());
    let bytes = CountingReader { bytes: BufReader::new(file.decoded()), place: &place };
    let (mut json, mut failure) = (Deserializer::from_reader(bytes), None);

    // `end` fails as long as another value follows.
    while json.end().is_err() {
        let mut items = ItemVisitor { is_move, take, place: &place, failure: &mut failure };
        if let Err(why) = (&mut items).deserialize(&mut json) {
            let cause = Error::new(format!("this JSON cannot be read: {why}"));
            return Err(failure.unwrap_or_else(|| cause.at(format!("{name}:{}", place.line()))));
        }
    }
    Ok(())
}

#[derive(Default)]
struct ReadPosition {
    line_ends: Cell<usize>,
    /// The bytes since the last item.
    length: Cell<usize>,
}

impl ReadPosition {
    fn line(&self) -> usize {
        self.line_ends.get() + 1
    }
}

/// Tracks the read position, which is exact because serde_json reads one byte at a time.
struct CountingReader<'a, R> {
    bytes: R,
    place: &'a ReadPosition,
}

impl<R: Read> Read for CountingReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (read, ReadPosition { line_ends, length }) = (self.bytes.read(buffer)?, self.place);
        line_ends.update(|ends| ends + buffer[..read].iter().filter(|&&b| b == b'\n').count());
        length.update(|length| length + read);
        if length.get() > MAX_ITEM_BYTES {
            return Err(io::Error::other("a game is past the limit of 1 MiB"));
        }
        Ok(read)
    }
}

struct ItemVisitor<'a> {
    is_move: fn(&Value) -> bool,
    take: ItemCallback<'a>,
    place: &'a ReadPosition,
    /// The error from `take`, which serde's error type cannot carry.
    failure: &'a mut Option<Error>,
}

impl ItemVisitor<'_> {
    fn emit<E: de::Error>(&mut self, item: Value) -> Result<(), E> {
        self.place.length.set(0);
        (self.take)(item, self.place.line()).map_err(|error| E::custom(self.failure.insert(error)))
    }
}

impl<'de> DeserializeSeed<'de> for &mut ItemVisitor<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut ItemVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a game or a list of games")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.emit(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Some(first) = list.next_element::<Value>()? else { return Ok(()) };
        if (self.is_move)(&first) {
            let mut moves = Vec::deserialize(de::value::SeqAccessDeserializer::new(list))?;
            moves.insert(0, first);
            return self.emit(Value::Array(moves));
        }

        self.emit(first)?;
        while let Some(item) = list.next_element()? {
            self.emit(item)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let (mut fields, mut is_wrapper) = (Map::new(), false);
        while let Some(key) = object.next_key::<String>()? {
            if key == "games" {
                is_wrapper = true;
                object.next_value_seed(&mut *self)?;
            } else {
                fields.insert(key, object.next_value()?);
            }
        }
        if is_wrapper { Ok(()) } else { self.emit(fields.into()) }
    }
}
