//! A drawing, and its two forms: a part of a page, and a file that needs nothing else.

use fliplab_core::text::{elide_middle, escape_controls, wrap};
use maud::{Markup, PreEscaped, html};

/// The style sheet of the drawings. A page has it once, and each file has a copy.
pub(crate) const STYLE: &str = include_str!("figure.css");

/// The usual width, at which a drawing fits a phone.
pub(super) const WIDTH: f64 = 340.0;

/// The width of a letter, in the widest of the usual fonts.
const LETTER: f64 = 6.6;

/// The margin of a file, and the height of a line of its title.
const MARGIN: f64 = 10.0;
const LINE: f64 = 16.0;

pub(crate) struct Picture {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) body: Markup,
}

pub(super) fn width_of(text: &str) -> f64 {
    (LETTER * console::measure_text_width(text) as f64).ceil()
}

/// A user's text, cut to `letters` letters and escaped, as XML forbids control characters.
pub(super) fn clipped(text: &str, letters: usize) -> String {
    elide_middle(&escape_controls(text), letters)
}

/// A tenth of a pixel is as much as anyone sees.
pub(super) fn rounded(place: f64) -> f64 {
    (place * 10.0).round() / 10.0
}

impl Picture {
    /// Joins pictures from left to right.
    pub(crate) fn row(pictures: impl IntoIterator<Item = Self>) -> Self {
        let empty = Self { width: 0.0, height: 0.0, body: Markup::default() };
        pictures.into_iter().fold(empty, |row, next| Self {
            width: row.width + next.width,
            height: row.height.max(next.height),
            body: html! { (row.body) g transform={ "translate(" (row.width) ")" } { (next.body) } },
        })
    }

    /// Whether it would be too small to read at the usual width.
    pub(crate) fn is_wide(&self) -> bool {
        self.width > 1.1 * WIDTH
    }

    pub(crate) fn inline(&self, title: &str) -> Markup {
        let Self { width, height, body } = self;
        html! {
            svg.figure viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
                role="img" aria-label=(title) { (body) }
        }
    }

    /// A standalone SVG file, with the title and a white background.
    pub(crate) fn file(&self, title: &str) -> String {
        let lines = wrap(title, (self.width / (1.2 * LETTER)) as usize);
        let top = MARGIN + LINE * lines.lines().count() as f64;
        let (width, height) = (self.width + 2.0 * MARGIN, top + self.height + 2.0 * MARGIN);

        let file = html! {
            svg.figure xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) }
                width=(1.5 * width) height=(1.5 * height) role="img" {
                title { (escape_controls(title)) }
                style { (PreEscaped(STYLE)) }
                rect width=(width) height=(height) fill="#fff" {}
                @for (nth, line) in (1..).zip(lines.lines()) {
                    text.title x=(MARGIN) y=(MARGIN + LINE * f64::from(nth) - 4.0) { (line) }
                }
                g transform={ "translate(" (MARGIN) " " (top + MARGIN / 2.0) ")" } { (self.body) }
            }
        };
        file.into_string() + "\n"
    }
}
