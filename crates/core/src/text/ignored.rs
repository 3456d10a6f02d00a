//! The lines of a file that a reader skipped, so that the user is told of all of them.

use super::format::{count, plural};
use crate::error::truncated;

/// A notice quotes at most this number of lines, and counts the rest.
const MAX_QUOTED: usize = 10;

#[derive(Default)]
pub struct IgnoredLines {
    lines: usize,
    quoted: Vec<String>,
}

impl IgnoredLines {
    /// Records line `number`, from 1, unless it has nothing but blanks and separators.
    pub(crate) fn add(&mut self, number: usize, line: &str) {
        if line.chars().all(|c| c.is_whitespace() || ",;|\"[]".contains(c)) {
            return;
        }
        self.lines += 1;
        if self.quoted.len() < MAX_QUOTED {
            self.quoted.push(format!("line {number}, `{}`", truncated(line.trim(), 40)));
        }
    }

    /// Records `lines`, which are the first of their file.
    pub(crate) fn add_top(&mut self, lines: &[String]) {
        (1..).zip(lines).for_each(|(number, line)| self.add(number, line));
    }

    pub fn notice(&self, file: &str) -> Option<String> {
        let more = match self.lines - self.quoted.len() {
            0 => String::new(),
            more => format!("; and {} more", count(more)),
        };
        let (lines, quoted) = (plural(self.lines, "line"), self.quoted.join("; "));
        (self.lines > 0).then(|| format!("{file}: passed over {lines}: {quoted}{more}"))
    }
}
