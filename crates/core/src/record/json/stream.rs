//! The items of a JSON file, one at a time, however long its list or its lines are.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Value};

use super::fields::is_move;
use crate::error::{Error, Result};
use crate::memory;
use crate::record::game_file::GameFile;

/// An item, which may be a whole table, is held in memory. The room for it is checked at this
/// interval.
const BYTES_PER_CHECK: usize = 1 << 23;
const MEMORY_PER_BYTE: f64 = 40.0;

/// Takes an item, and the line that it ends on.
type ItemCallback<'a> = &'a mut dyn FnMut(Value, usize) -> Result<()>;

/// Passes each top-level value below the `titles` to `take`. A list is replaced with its items,
/// unless they are moves: such a list is one game.
pub(super) fn each(file: GameFile, titles: usize, take: ItemCallback) -> Result<()> {
    let (name, place) = (file.name.clone(), ReadPosition::default());
    let mut bytes = CountingReader { bytes: BufReader::new(file.decoded()), place: &place };
    while place.line_ends.get() < titles && bytes.read(&mut [0])? > 0 {}
    let (mut json, mut failure) = (Deserializer::from_reader(bytes), None);

    // `end` fails as long as another value follows.
    while json.end().is_err() {
        let mut items = ItemVisitor { take, place: &place, failure: &mut failure };
        if let Err(why) = (&mut items).deserialize(&mut json) {
            let cause = match why.io_error_kind() {
                Some(_) => Error::from(io::Error::from(why)),
                // serde_json would add the line, but counts it from below the titles.
                None => Error::new(format!(
                    "this JSON cannot be read: {}",
                    why.to_string().split(" at line ").next().unwrap_or_default()
                )),
            };
            return Err(failure.unwrap_or_else(|| cause.at(format!("{name}:{}", place.line()))));
        }
    }
    Ok(())
}

#[derive(Default)]
struct ReadPosition {
    line_ends: Cell<usize>,
    /// The bytes since the last item, or the last check of the memory.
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
        if length.get() > BYTES_PER_CHECK {
            let more = length.take() as f64 * MEMORY_PER_BYTE;
            memory::ensure(more, "so large a JSON value").map_err(io::Error::other)?;
        }
        Ok(read)
    }
}

struct ItemVisitor<'a> {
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
        if is_move(&first) {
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

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<(), A::Error> {
        self.emit(Value::deserialize(de::value::MapAccessDeserializer::new(object))?)
    }
}
