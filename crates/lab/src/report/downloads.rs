//! Links that save a figure or a table of a page. Each link holds its file, which is thus always
//! what the page shows.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fliplab_core::disk;
use fliplab_core::text::csv_line;
use maud::{Markup, html};

use super::draw::Picture;
use super::latex;
use super::table::{Cell, Table};

/// A kind of file: its name, its extension and its media type.
type FileType = (&'static str, &'static str, &'static str);

const SVG: FileType = ("SVG", "svg", "image/svg+xml");
const CSV: FileType = ("CSV", "csv", "text/csv");
const LATEX: FileType = ("LaTeX", "tex", "application/x-tex");
const TEXT: FileType = ("text", "txt", "text/plain");

/// Makes the links of one page. A file is named after the page, its number there and its title.
pub struct Downloads {
    page: String,
    made: std::cell::Cell<usize>,
}

impl Downloads {
    pub fn new(page: &str) -> Self {
        Self { page: page.to_owned(), made: 0.into() }
    }

    pub fn table(&self, title: &str, table: &Table) -> Markup {
        self.links(title, [(CSV, csv(table)), (LATEX, latex::table(table) + "\n")])
    }

    pub(super) fn picture(&self, title: &str, picture: &Picture) -> Markup {
        self.links(title, [(SVG, picture.file(title))])
    }

    pub(super) fn text(&self, title: &str, lines: &[String]) -> Markup {
        self.links(title, [(TEXT, lines.join("\n") + "\n")])
    }

    fn links(&self, title: &str, files: impl IntoIterator<Item = (FileType, String)>) -> Markup {
        self.made.update(|made| made + 1);
        let stem =
            format!("{}-{:02}-{}", self.page, self.made.get(), disk::slug(title).to_lowercase());
        html! {
            p.save {
                "Save as"
                @for ((name, extension, media_type), content) in files {
                    " " a download={ (stem) "." (extension) }
                        aria-label={ "Save " (title) " as " (name) }
                        href={ "data:" (media_type) ";base64," (BASE64_STANDARD.encode(content)) } {
                        (name)
                    }
                }
            }
        }
    }
}

/// The marks of verdicts are left out, so that a score is a number. The byte order mark lets
/// spreadsheets read `±`.
fn csv(table: &Table) -> String {
    let line = |row: &Vec<Cell>| {
        csv_line(row.iter().map(|Cell(text, _)| text.trim().trim_start_matches(['▲', '▼'])))
    };
    let rows = String::from_iter(table.rows.iter().map(line));
    format!("\u{feff}{}{rows}", csv_line(table.full_header()))
}
