//! All printing: results to standard output; progress, warnings and errors to standard error.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{BufRead, ErrorKind, Read, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use console::style;
use fliplab_core::error::{Error, Result, bail};
use fliplab_core::progress::Event;
use fliplab_core::text::escape_controls;
use fliplab_lab::lab::Lab;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

const MAX_INPUT_BYTES: u64 = 1 << 16;

pub(super) struct Console {
    json: bool,
    quiet: bool,
    bar: ProgressBar,
    /// Whether standard output is a broken pipe.
    closed: AtomicBool,
}

fn print_to_stderr(bar: &ProgressBar, label: console::StyledObject<&str>, text: &str) {
    let lines: Vec<String> = text.lines().map(escape_controls).collect();
    let label = label.for_stderr().bold();
    bar.suspend(|| drop(writeln!(std::io::stderr(), "{label} {}", lines.join("\n"))));
}

fn start_stage(bar: &ProgressBar, name: String, steps: u64) {
    let template = match steps {
        0 => "{prefix} {spinner} {elapsed}",
        _ => "{prefix} {bar:30} {percent:>3}% {elapsed} {wide_msg}",
    };
    let style = ProgressStyle::with_template(template);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));

    bar.reset();
    bar.set_length(steps);
    bar.set_prefix(name);
    bar.set_message("");
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
}

/// A square's mark, in colour if that goes to a terminal.
pub(super) fn paint(mark: char) -> String {
    let painted = match mark {
        'X' => style(mark).cyan().bold(),
        'O' => style(mark).yellow().bold(),
        '*' => style(mark).green(),
        _ => style(mark).dim(),
    };
    painted.to_string()
}

pub(super) fn open_in_browser(page: impl AsRef<OsStr>, lab: &Lab) {
    if let Err(why) = open::that_detached(page) {
        lab.progress.warn(Error::from(why).context("cannot start a browser").to_string());
    }
}

impl Console {
    pub(super) fn new(json: bool, quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self { json, quiet, bar, closed: AtomicBool::new(false) }
    }

    pub(super) fn listener(&self) -> impl Fn(Event) + Send + Sync + 'static {
        let (bar, quiet) = (self.bar.clone(), self.quiet);
        // Several experiments that read one file would each repeat its warnings.
        let seen = Mutex::new(HashSet::new());
        let is_new =
            move |text: &str| seen.lock().is_ok_and(|mut seen| seen.insert(text.to_owned()));

        move |event| match event {
            Event::Stage(name, steps) => start_stage(&bar, name, steps),
            Event::Advance(steps) => bar.inc(steps),
            Event::Detail(text) => bar.set_message(escape_controls(&text)),
            Event::Warning(text) if quiet || !is_new(&text) => {}
            Event::Warning(text) => print_to_stderr(&bar, style("warning:").yellow(), &text),
            Event::Failure(text) => print_to_stderr(&bar, style("error:").red(), &text),
            _ => {}
        }
    }

    pub(super) fn error(&self, text: &str) {
        self.clear();
        print_to_stderr(&self.bar, style("error:").red(), text);
    }

    fn clear(&self) {
        if self.bar.length().is_some() {
            self.bar.finish_and_clear();
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    pub(super) fn print(&self, text: &str) -> Result<()> {
        self.clear();
        let mut out = std::io::stdout().lock();
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(|error| {
            self.closed.store(error.kind() == ErrorKind::BrokenPipe, Ordering::Relaxed);
            Error::from(error).context("cannot print")
        })
    }

    /// Prints a command's result: as JSON, or as the `text` for people.
    pub(super) fn result(
        &self,
        value: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        self.print(&if self.json {
            serde_json::to_string_pretty(value).map_err(Error::new)? + "\n"
        } else {
            text()
        })
    }

    /// Prints interactive text. Under `--json` it goes to standard error, to keep the JSON clean.
    pub(super) fn say(&self, text: &str) -> Result<()> {
        if self.json { Ok(std::io::stderr().write_all(text.as_bytes())?) } else { self.print(text) }
    }

    /// The next line of standard input; none at its end.
    pub(super) fn read_line(&self) -> Result<Option<String>> {
        let mut line = Vec::new();
        let length = std::io::stdin().lock().take(MAX_INPUT_BYTES).read_until(b'\n', &mut line)?;
        if length as u64 == MAX_INPUT_BYTES {
            bail!("a line of input is longer than the limit of 64 KiB");
        }

        let line = String::from_utf8_lossy(&line);
        Ok((length > 0).then(|| line.trim_start_matches('\u{feff}').trim().to_owned()))
    }
}
