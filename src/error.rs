//! The one error type: a cause, the place it was found, and a way out.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::Path;

/// What every fallible call of this crate returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. Its `Display` form is meant for the user.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, Default)]
struct Details {
    cause: String,
    place: Option<String>,
    help: Option<String>,
    key: Vec<String>,
}

/// Returns early with an error whose cause is the formatted text.
macro_rules! bail {
    ($($text:tt)*) => { return Err($crate::error::Error::new(format!($($text)*))) };
}
pub(crate) use bail;

impl Error {
    /// An error with this cause.
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Details { cause: cause.to_string(), ..Details::default() }))
    }

    /// A name that is not among the `known` ones, with the nearest as a suggestion.
    pub(crate) fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let name = excerpt(name);
        let likeness =
            |other: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
        let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let error = Self::new(format!("unknown {what} `{name}`"));
        match nearest {
            Some(nearest) if likeness(nearest) >= 0.5 => error.help(format!("did you mean `{nearest}`?")),
            Some(_) if known.len() <= 16 => error.help(format!("choose from {}.", quoted(&known))),
            _ => error,
        }
    }

    /// Rewords one of serde's messages for someone who writes a config.
    pub(crate) fn from_serde(message: &str) -> Self {
        let unknown = message.strip_prefix("unknown ").and_then(|rest| rest.split_once(" `"));
        if let Some((what, names)) = unknown {
            let mut names = names.split('`').step_by(2);
            let what = what.replace("field", "key").replace("variant", "value");
            return Self::unknown(&what, names.next().unwrap_or_default(), names);
        }
        let whole = "expected a whole number, 0 or more";
        let plain = [
            ("expected usize", whole),
            ("expected u64", whole),
            ("expected u32", whole),
            ("expected f64", "expected a number"),
            ("a sequence", "a list"),
            ("type: sequence", "type: list"),
            ("a map", "a table"),
            ("type: map", "type: table"),
            ("missing field", "missing key"),
        ];
        let message = plain.iter().fold(message.to_owned(), |text, (from, to)| text.replace(from, to));
        match message.split_once("expected struct") {
            Some((found, _)) => Self::new(format!("{found}expected a table")),
            None => Self::new(message),
        }
    }

    /// Names the place, unless a more exact one is known already.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Adds a way out.
    pub(crate) fn help(mut self, help: impl Display) -> Self {
        self.0.help = Some(match self.0.help.take() {
            Some(earlier) => format!("{earlier} {help}"),
            None => help.to_string(),
        });
        self
    }

    /// Says what was being done, ahead of the cause.
    pub(crate) fn during(mut self, work: impl Display) -> Self {
        self.0.cause = format!("{work}: {}", self.0.cause);
        self
    }

    /// Files the error under a config key, outside the keys that it has already.
    pub(crate) fn key(mut self, key: impl Display) -> Self {
        self.0.key.insert(0, key.to_string());
        self
    }

    /// Files the error under a path of config keys, outermost first.
    pub(crate) fn under<'a>(mut self, path: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.key.splice(..0, path.into_iter().map(str::to_owned));
        self
    }

    pub(crate) fn key_path(&self) -> &[String] {
        &self.0.key
    }

    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.cause)?;
        if let Some(place) = &self.0.place {
            write!(f, "\n  {place}")?;
        }
        if let Some(help) = &self.0.help {
            write!(f, "\n  help: {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// Adds the whereabouts to a failed result.
pub(crate) trait Context<T> {
    /// Files the error under a config key.
    fn key(self, key: impl Display) -> Result<T>;
    /// Says what could not be done to which file.
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn key(self, key: impl Display) -> Result<T> {
        self.map_err(|error| error.into().key(key))
    }

    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().during(format!("cannot {verb} {}", path.display())))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // Some libraries append the name of a temporary file, which tells the user nothing.
        let text = error.to_string();
        Self::new(text.split(" (os error").next().unwrap_or(&text))
    }
}

/// Checks that the setting `key` lies in `range`.
pub(crate) fn within<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Error::new(format!("`{key}` must be from {low} to {high}, not {value}")).key(key))
}

/// Reads settings into their type. An error carries the key that it belongs to.
pub(crate) fn typed<T: serde::de::DeserializeOwned>(value: &serde_json::Value) -> Result<T> {
    use serde_path_to_error::Segment;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let plain = Error::from_serde(&error.inner().to_string());
        error.path().iter().rev().fold(plain, |error, segment| match segment {
            Segment::Seq { index } => error.key(index),
            Segment::Map { key } => error.key(key),
            _ => error,
        })
    })
}

/// Names in backticks, with commas between them.
pub(crate) fn quoted<S: AsRef<str>>(names: &[S]) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    shortened(text, 60)
}

/// At most so many `characters` of a text.
pub(crate) fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Runs another crate's code, and returns the message if it panics.
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        text.unwrap_or("no reason given").to_owned()
    })
}
