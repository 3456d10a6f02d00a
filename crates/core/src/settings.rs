//! Deserialises settings. A custom deserialiser gives each error its kind, its key path, and
//! wording that suits the author of a config.

use std::fmt::Display;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Unexpected, Visitor};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use crate::error::{Error, ErrorKind, Result, excerpt};

/// Reads settings into their type. An error carries the key that it belongs to.
pub fn parse_settings<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(SettingDeserializer::<Error>::new(value)).map_err(|error| {
        let with_key = |error: Error, segment: &Segment| match segment {
            Segment::Seq { index } => error.key(index),
            Segment::Map { key } => error.key(key),
            _ => error,
        };
        error.path().iter().rev().fold(error.inner().clone(), with_key)
    })
}

impl de::Error for Error {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(cause)
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("key", key, known).with_kind(ErrorKind::UnknownKey)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("value", name, known)
    }

    fn invalid_type(found: Unexpected, expected: &dyn de::Expected) -> Self {
        let error = Self::new(format!("invalid type: {found}, expected {expected}"));
        let (Unexpected::Str(text), expected) = (found, expected.to_string()) else { return error };
        if expected.contains("list") {
            error.help(format!("put it in brackets: [{:?}]", excerpt(text)))
        } else if expected.contains("number") && text.parse::<f64>().is_ok() {
            error.help("write it without quotes")
        } else {
            error
        }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(format!("missing key `{key}`"))
    }
}

/// One value, as a deserializer whose errors are of the type `E`.
pub(crate) struct SettingDeserializer<'a, E>(&'a Value, PhantomData<E>);

impl<'a, E: de::Error> SettingDeserializer<'a, E> {
    pub(crate) fn new(value: &'a Value) -> Self {
        Self(value, PhantomData)
    }

    fn entries(
        table: &'a Map<String, Value>,
    ) -> MapDeserializer<'a, impl Iterator<Item = (&'a str, Self)>, E> {
        MapDeserializer::new(table.iter().map(|(key, value)| (key.as_str(), Self::new(value))))
    }

    fn type_error(&self, expected: &str) -> E {
        let number;
        let found = match self.0 {
            Value::Null => Unexpected::Other("nothing"),
            Value::Bool(flag) => Unexpected::Bool(*flag),
            Value::String(text) => Unexpected::Str(text),
            Value::Array(_) => Unexpected::Other("list"),
            Value::Object(_) => Unexpected::Other("table"),
            Value::Number(value) => {
                number = format!("number `{value}`");
                Unexpected::Other(&number)
            }
        };
        E::invalid_type(found, &expected)
    }
}

/// Defines methods that accept a value only if `$test` holds, and otherwise report `$expected`.
macro_rules! expecting {
    ($($method:ident($($parameter:ty),*): $test:ident, $expected:literal;)*) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $parameter,)* visitor: V) -> Result<V::Value, E> {
            if !self.0.$test() {
                return Err(self.type_error($expected));
            }
            self.deserialize_any(visitor)
        }
    )*};
}

impl<'a, E: de::Error> Deserializer<'a> for SettingDeserializer<'a, E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(unsigned), _) => visitor.visit_u64(unsigned),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::Array(items) => {
                SeqDeserializer::new(items.iter().map(Self::new)).deserialize_any(visitor)
            }
            Value::Object(table) => Self::entries(table).deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, E> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, E> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(name.as_str().into_deserializer()),
            Value::Object(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Self::entries(table)))
            }
            _ => Err(self.type_error("a word")),
        }
    }

    expecting! {
        deserialize_u32(): is_u64, "a whole number, 0 or more";
        deserialize_u64(): is_u64, "a whole number, 0 or more";
        deserialize_f64(): is_number, "a number";
        deserialize_string(): is_string, "a text in quotes";
        deserialize_seq(): is_array, "a list";
        deserialize_map(): is_object, "a table";
        deserialize_struct(&str, &[&str]): is_object, "a table";
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u128 f32 char str bytes byte_buf unit unit_struct tuple
        tuple_struct identifier ignored_any
    }
}

impl<'a, E: de::Error> IntoDeserializer<'a, E> for SettingDeserializer<'a, E> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
