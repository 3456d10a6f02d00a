//! `report.html`: one file with no script and nothing to fetch. maud escapes all text.

use fliplab_core::disk;
use indexmap::IndexSet;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{Block, Figure, Section, pieces};
use super::downloads::Downloads;
use super::findings::{findings, warnings};
use super::main_tables::main_tables;
use super::mistakes::{MistakeView, Mistakes};
use super::ranking::TERMINAL_ROWS;
use super::table::{Cell, Table};
use super::{draw, outline};
use crate::experiment::Results;

/// The style sheets of a report.
pub const STYLES: [&str; 2] = [draw::STYLE, include_str!("report.css")];

/// What a report gains as a page of the lab. Such a page can save its figures and tables, and names
/// no command.
pub struct ServedExtras {
    /// Follows the run's name in the header, such as its date.
    pub details: Markup,
    /// What stands between the findings and the sections.
    pub addendum: Markup,
    /// The address that opens a mistake on the board.
    pub mistake_url: fn(&MistakeView) -> String,
}

pub(super) fn html(results: &Results, sections: &[Section]) -> String {
    let head = html! { style { (PreEscaped(STYLES.concat())) } };
    let page = Page::new(results, None);
    whole_page(&page.run, head, html! { main { (page.report(sections)) } })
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
pub fn article(results: &Results, served: ServedExtras) -> Markup {
    Page::new(results, Some(served)).report(&outline::sections(results))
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
    /// The name of the report's folder.
    run: String,
    models: IndexSet<&'a str>,
    served: Option<ServedExtras>,
    downloads: Downloads,
}

impl<'a> Page<'a> {
    fn new(results: &'a Results, served: Option<ServedExtras>) -> Self {
        let run = disk::name_of(&results.report);
        Self { results, models: results.models(), served, downloads: Downloads::new(&run), run }
    }

    fn report(&self, sections: &[Section]) -> Markup {
        html! {
            header {
                h1 { (self.results.name) }
                p.note {
                    "Run " code { (self.run) }
                    @if let Some(served) = &self.served { (served.details) }
                }
                @if let Some(about) = &self.results.about { p.about { (about) } }
                (answers(self.results))
            }
            @if let Some(served) = &self.served { (served.addendum) }
            @for section in sections {
                details open[!section.folded] {
                    summary { h2 { (section.title) } }
                    @for block in &section.blocks { (self.block(block, &section.title)) }
                }
            }
        }
    }

    fn block(&self, block: &Block, section: &str) -> Markup {
        html! {
            @match (block, &self.served) {
                (Block::Text(text), _) | (Block::CliText(text), None) => p.note { (prose(text)) },
                (Block::CliText(_), Some(_)) => {},
                (Block::Command(command), None) => pre.command { (command) },
                (Block::Command(_), Some(_)) => p.note { "“Edit and run again”, at the top, opens it." },
                (Block::Table(table), None) => (table.html()),
                (Block::Table(table), Some(_)) => {
                    (table.html()) (self.downloads.table(section, table))
                },
                (Block::Figures(figures), _) => div.figures {
                    @for (title, figure) in figures { (self.figure(title, figure, section)) }
                },
            }
        }
    }

    fn figure(&self, title: &str, figure: &Figure, section: &str) -> Markup {
        let picture = figure.picture(&self.models);
        let (size, content) = match (figure, &picture) {
            (Figure::Mistakes(mistakes), _) => (Some("full"), self.boards(mistakes)),
            (Figure::Table(table), _) => (table.is_wide().then_some("wide"), table.html()),
            (Figure::Outline(lines), _) => (Some("wide"), html! { pre { (lines.join("\n")) } }),
            (_, Some(wide)) if wide.is_wide() => {
                (Some("wide"), html! { div.scroll { (wide.inline(title)) } })
            }
            _ => (None, picture.as_ref().map(|picture| picture.inline(title)).unwrap_or_default()),
        };

        // A table's title does not say which experiment it is of.
        let (downloads, in_section) = (&self.downloads, format!("{title}, {section}"));
        let links = self.served.as_ref().and_then(|_| match figure {
            Figure::Table(table) => Some(downloads.table(&in_section, table)),
            Figure::Outline(lines) => Some(downloads.text(title, lines)),
            _ => picture.map(|picture| downloads.picture(title, &picture)),
        });
        html! {
            figure class=[size] { figcaption { (title) } (content) (links.unwrap_or_default()) }
        }
    }

    fn boards(&self, mistakes: &Mistakes) -> Markup {
        html! {
            div.boards {
                @for (nth, (mistake, picture)) in (1..).zip(mistakes.pictures()) {
                    @let board = picture.inline(&format!("Mistake {nth}"));
                    @match &self.served {
                        Some(served) => a href=((served.mistake_url)(&mistakes.view(mistake))) {
                            (board)
                        },
                        None => (board),
                    }
                }
            }
            @if self.served.is_some() { p.note { "A click opens one on the board." } }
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
