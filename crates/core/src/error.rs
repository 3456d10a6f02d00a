//! The one error type: a kind, a cause, a location and a remedy.

use std::fmt::{self, Display};
use std::io;
use std::ops::RangeInclusive;
use std::path::Path;

/// What every fallible call of this crate returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. Its `Display` form is meant for the user, and may be reworded
/// in any release; a program tells errors apart by their [`kind`](Self::kind).
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting, an argument or the content of a user's file is wrong.
    Invalid,
    /// A table of settings has a key that it does not take.
    UnknownKey,
    /// There is no feature, model, player, column or the like of that name.
    UnknownName,
    /// A file is in none of the formats of games.
    UnknownFormat,
    /// A file is not there.
    NotFound,
    /// A file could not be read or written.
    Io,
    /// A dataset, a report or a model file is no longer as it was written.
    Damaged,
    /// A later release wrote the file.
    NewerFormat,
    /// The work would not fit in memory.
    OutOfMemory,
    /// It would start a program, which the lab has not been allowed to do.
    NotAllowed,
    /// An outside engine died, stalled or broke the rules.
    Engine,
    /// An outside engine resigned where its move was needed.
    Resigned,
    /// A model could not be fitted to these rows.
    Fit,
    /// The work was stopped through a [`Cancel`](crate::Cancel).
    Cancelled,
}

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    cause: String,
    place: Option<String>,
    /// The line and column of `place`, if it is in a config.
    line_and_column: Option<(usize, usize)>,
    help: Option<String>,
    /// A remedy that names a command or a flag.
    cli_help: Option<String>,
    /// The path of the config key at fault, outermost first.
    key: Vec<String>,
}

/// Returns early with an error whose cause is the formatted text.
#[macro_export]
#[doc(hidden)]
macro_rules! bail {
    ($($text:tt)*) => { return Err($crate::error::Error::new(format!($($text)*))) };
}
pub use bail;

impl Error {
    /// An error with this cause, of the kind [`ErrorKind::Invalid`].
    pub fn new(cause: impl Display) -> Self {
        Self::of(ErrorKind::Invalid, cause)
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

// How fliplab's own crates build an error.
#[doc(hidden)]
impl Error {
    pub fn of(kind: ErrorKind, cause: impl Display) -> Self {
        let cause = cause.to_string();
        let (place, line_and_column, help, cli_help, key) = Default::default();
        Self(Box::new(Details { kind, cause, place, line_and_column, help, cli_help, key }))
    }

    pub fn no_file(path: &Path) -> Self {
        Self::of(ErrorKind::NotFound, format!("there is no file at {}", path.display()))
    }

    /// A name that is not among the `known` ones, with the nearest as a suggestion.
    pub fn unknown<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let name = excerpt(name);
        let error = Self::of(ErrorKind::UnknownName, format!("unknown {what} `{name}`"));

        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let similarity = |other: &str| {
            strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase())
        };
        match known.iter().rev().max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
            Some(nearest) if similarity(nearest) >= 0.5 => {
                error.help(format!("did you mean `{nearest}`?"))
            }
            Some(_) if known.len() <= 16 => error.help(format!("choose from {}.", quoted(&known))),
            _ => error,
        }
    }

    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Names the place, unless a more exact one is known already.
    pub fn at(mut self, place: impl Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Like [`Self::at`], for a line and a column of a config. Both count from 1.
    pub fn at_line(mut self, config: &str, line: usize, column: usize) -> Self {
        if self.0.place.is_none() {
            self.0.line_and_column = Some((line, column));
        }
        self.at(format!("{config}:{line}:{column}"))
    }

    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.line_and_column
    }

    /// Appends a remedy.
    pub fn help(mut self, help: impl Display) -> Self {
        append(&mut self.0.help, help);
        self
    }

    /// Appends a remedy that names a command or a flag, and so is of no use in a browser.
    pub fn cli_help(mut self, help: impl Display) -> Self {
        append(&mut self.0.cli_help, help);
        self
    }

    pub fn without_cli_help(mut self) -> Self {
        self.0.cli_help = None;
        self
    }

    pub fn without_help(mut self) -> Self {
        self.0.help = None;
        self.without_cli_help()
    }

    pub fn without_place(mut self) -> Self {
        (self.0.place, self.0.line_and_column) = (None, None);
        self
    }

    /// Prefixes the cause with what was being done.
    pub fn context(mut self, work: impl Display) -> Self {
        self.0.cause = format!("{work}: {}", self.0.cause);
        self
    }

    /// Puts the subject before a cause that lacks one.
    pub fn with_subject(mut self, subject: impl Display) -> Self {
        self.0.cause = format!("{subject} {}", self.0.cause);
        self
    }

    /// Prepends a config key to the error's key path.
    pub fn key(mut self, key: impl Display) -> Self {
        self.0.key.insert(0, key.to_string());
        self
    }

    /// Prepends config keys, outermost first, to the error's key path.
    pub fn under<'a>(mut self, path: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.key.splice(..0, path.into_iter().map(str::to_owned));
        self
    }

    /// Replaces the error's key path.
    pub fn with_key_path<'a>(mut self, path: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.key.clear();
        self.under(path)
    }

    pub fn key_path(&self) -> &[String] {
        &self.0.key
    }

    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

fn append(text: &mut Option<String>, more: impl Display) {
    *text = Some(match text.take() {
        Some(earlier) => format!("{earlier} {more}"),
        None => more.to_string(),
    });
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.cause)?;
        if let Some(place) = &self.0.place {
            write!(f, "\n  {place}")?;
        }
        let help = Vec::from_iter(self.0.help.iter().chain(&self.0.cli_help).map(String::as_str));
        if !help.is_empty() {
            write!(f, "\n  help: {}", help.join(" "))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // An `Error` comes back wrapped when a library calls one of our `Read` implementations.
        error.downcast().unwrap_or_else(|error: io::Error| {
            let missing = error.kind() == io::ErrorKind::NotFound;
            let kind = if missing { ErrorKind::NotFound } else { ErrorKind::Io };

            match error.raw_os_error() {
                // The system's message, without the `(os error N)` suffix.
                Some(code) => Self::of(kind, errno::Errno(code)),
                None => Self::of(kind, error),
            }
        })
    }
}

/// Adds context to the error of a result.
pub trait ResultExt<T> {
    /// Prepends a config key to the error's key path.
    fn key(self, key: impl Display) -> Result<T>;
    /// Names the file that the error is in.
    fn in_file(self, path: &Path) -> Result<T>;
    /// Prefixes the cause with "cannot `verb` `path`".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> ResultExt<T> for Result<T, E> {
    fn key(self, key: impl Display) -> Result<T> {
        self.map_err(|error| error.into().key(key))
    }

    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().at(path.display()))
    }

    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().context(format!("cannot {verb} {}", path.display())))
    }
}

/// Checks that the setting `key` lies in `range`.
pub fn check_range<T: PartialOrd + Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Error::new(format!("`{key}` must be from {low} to {high}, not {value}")).key(key))
}

/// Names in backticks, with commas between them.
pub fn quoted<S: AsRef<str>>(names: &[S]) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

/// The start of a user's text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    truncated(text, 60)
}

/// Cuts a text after `characters` characters, and marks the cut with an ellipsis.
pub fn truncated(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Runs another crate's code, and returns the message if it panics.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let text = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
        text.unwrap_or("no reason given").to_owned()
    })
}

/// Runs our own code, in which a panic becomes an error.
pub fn panic_as_error<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_panic(work).unwrap_or_else(|why| bail!("this is a bug in fliplab: {why}"))
}
