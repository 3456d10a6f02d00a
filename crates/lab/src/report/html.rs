//! `report.html`: one file with no script and nothing to fetch. maud escapes all text.

use std::path::Path;

use fliplab_core::game::{PositionText, Rules};
use indexmap::IndexSet;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{Block, Figure, Mistakes, Section, pieces};
use super::findings::{findings, warnings};
use super::main_tables::main_tables;
use super::ranking::TERMINAL_ROWS;
use super::table::{Cell, Table};
use super::{draw, outline};
use crate::experiment::Results;

/// The style sheets of a report.
pub const STYLES: [&str; 2] = [draw::STYLE, include_str!("report.css")];

/// Makes the URL that opens a position on the board, with an optional model file to analyse it.
pub(crate) type Link = fn(Rules, &PositionText, Option<&Path>) -> String;

pub(super) fn html(results: &Results, sections: &[Section]) -> String {
    let head = html! { style { (PreEscaped(STYLES.concat())) } };
    whole_page(&results.name, head, html! { main { (Page::new(results, None).report(sections)) } })
}

/// Wraps `head` and `body` in the frame that all pages share.
pub fn whole_page(title: &str, head: Markup, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · fliplab" }
                (head)
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// The whole report as a part of a page that has its [`STYLES`].
pub fn article(results: &Results, link: Link) -> Markup {
    Page::new(results, Some(link)).report(&outline::sections(results))
}

impl Results {
    /// The findings and the main tables, as a part of another page, such as a notebook.
    #[doc(hidden)]
    pub fn to_html(&self) -> String {
        let part = html! {
            style { (PreEscaped(include_str!("part.css"))) }
            div.fliplab {
                (answers(self))
                @for table in main_tables(self, TERMINAL_ROWS) { (table.html()) }
            }
        };
        part.into_string()
    }
}

fn answers(results: &Results) -> Markup {
    html! {
        @for (nth, sentence) in findings(results).iter().enumerate() {
            p.finding[nth == 0] { (prose(sentence)) }
        }
        @for sentence in warnings(results) { p.leak { (prose(&sentence)) } }
    }
}

/// Renders a text, with the names between its backticks as code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (piece, is_name) in pieces(text) {
            @if is_name { code { (piece) } } @else { (piece) }
        }
    }
}

struct Page<'a> {
    results: &'a Results,
    models: IndexSet<&'a str>,
    link: Option<Link>,
}

impl<'a> Page<'a> {
    fn new(results: &'a Results, link: Option<Link>) -> Self {
        Self { results, models: results.models(), link }
    }

    fn report(&self, sections: &[Section]) -> Markup {
        html! {
            header {
                h1 { (self.results.name) }
                @if let Some(about) = &self.results.about { p.about { (about) } }
                (answers(self.results))
            }
            @for section in sections {
                details open[!section.folded] {
                    summary { h2 { (section.title) } }
                    @for block in &section.blocks { (self.block(block)) }
                }
            }
        }
    }

    fn block(&self, block: &Block) -> Markup {
        html! {
            @match block {
                Block::Text(text) => p.note { (prose(text)) },
                Block::Command(command) => pre.command { (command) },
                Block::Table(table) => (table.html()),
                Block::Figures(figures) => div.figures {
                    @for (title, figure) in figures { (self.figure(title, figure)) }
                },
            }
        }
    }

    fn figure(&self, title: &str, figure: &Figure) -> Markup {
        let (size, content) = match figure {
            Figure::Mistakes(mistakes) => (Some("full"), self.boards(mistakes)),
            Figure::Table(table) => (table.is_wide().then_some("wide"), table.html()),
            Figure::Outline(lines) => (Some("wide"), html! { pre { (lines.join("\n")) } }),
            _ => match figure.picture(&self.models) {
                Some(wide) if wide.is_wide() => {
                    (Some("wide"), html! { div.scroll { (wide.inline(title)) } })
                }
                other => (None, other.map(|picture| picture.inline(title)).unwrap_or_default()),
            },
        };
        html! { figure class=[size] { figcaption { (title) } (content) } }
    }

    fn boards(&self, mistakes: &Mistakes) -> Markup {
        let (rules, player_file) = (mistakes.rules, mistakes.player_file.as_deref());
        html! {
            div.boards {
                @for (nth, (mistake, picture)) in (1..).zip(mistakes.pictures()) {
                    @let board = picture.inline(&format!("Mistake {nth}"));
                    @match self.link {
                        Some(link) => a href=(link(rules, &mistake.position, player_file))
                            title="Open on the board" { (board) },
                        None => (board),
                    }
                }
            }
        }
    }
}

impl Table {
    fn is_wide(&self) -> bool {
        let length = |row: &Vec<Cell>| row.iter().map(|cell| cell.0.len() + 2).sum::<usize>();
        self.header.len() > 5 || self.rows.iter().any(|row| length(row) > 50)
    }

    /// The table as HTML; empty if it has no rows.
    pub fn html(&self) -> Markup {
        if self.rows.is_empty() {
            return Markup::default();
        }

        let left = |column: usize| (column < self.names).then_some("left");
        html! {
            div.scroll {
                table {
                    thead {
                        @if let Some(groups) = self.groups() {
                            tr {
                                @for (name, span) in groups { th.group colspan=(span) { (name) } }
                            }
                        }
                        tr {
                            @for (column, name) in self.header.iter().enumerate() {
                                th align=[left(column)] { (name) }
                            }
                        }
                    }
                    tbody {
                        @for row in &self.rows {
                            tr.sub[row[0].0.starts_with(' ')] {
                                @for (column, Cell(text, tone)) in row.iter().enumerate() {
                                    td align=[left(column)] class=[tone.class()] { (text) }
                                }
                            }
                        }
                    }
                }
            }
            @if !self.notes.is_empty() { p.note { (self.notes.join(" ")) } }
        }
    }
}
