//! `report.html`: one file with no script and nothing to fetch. maud escapes all text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::chart;
use super::document::{Block, Figure, HeatMap, Panel, Section};
use super::figures::{decimals, figure, interval, share};
use super::findings::{findings, warnings};
use super::table::{Cell, Table, Tone};
use super::terminal::{legend, overview};
use crate::experiment::Results;

pub(super) fn html(results: &Results, sections: &[Section]) -> String {
    let (findings, models) = (findings(results), Vec::from_iter(results.models()));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (results.name) " · fliplab" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                header {
                    h1 { (results.name) }
                    @if let Some(about) = &results.about { p.about { (about) } }
                    p.finding { (findings[0]) }
                    @for sentence in &findings[1..] { p { (sentence) } }
                    @for sentence in warnings(results) { p.leak { (sentence) } }
                }
                @for section in sections {
                    details open[!section.folded] {
                        summary { h2 { (section.title) } }
                        @for part in &section.blocks { (block(part, &models)) }
                    }
                }
            }
        }
    };
    page.into_string()
}

impl Results {
    /// The findings and the main table, as a part of another page, such as a notebook.
    pub fn to_html(&self) -> String {
        let findings = findings(self);
        let part = html! {
            style { (PreEscaped(include_str!("part.css"))) }
            div.fliplab {
                p { b { (findings[0]) } }
                @for sentence in &findings[1..] { p { (sentence) } }
                @for sentence in warnings(self) { p.leak { (sentence) } }
                (table(&overview(self)))
                p.faint { (legend(self)) }
            }
        };
        part.into_string()
    }
}

fn class(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Faint => Some("faint"),
        Tone::Above => Some("above"),
        Tone::Below => Some("below"),
        Tone::Leak => Some("leak"),
    }
}

fn block(block: &Block, models: &[&str]) -> Markup {
    match block {
        Block::Text(text) => html! { p.note { (text) } },
        Block::Command(command) => html! { pre.command { (command) } },
        Block::Table(rows) => table(rows),
        Block::Intervals(note, panels) => html! { (intervals(panels)) p.note { (note) } },
        Block::Figures(figures) => html! {
            div.figures {
                @for (title, drawn) in figures {
                    figure.wide[is_wide(drawn)] {
                        figcaption { (title) }
                        @match drawn {
                            Figure::Chart(plot) => (chart(plot, title, models)),
                            Figure::HeatMap(map) => (heat_map(map)),
                            Figure::Table(rows) => (table(rows)),
                            Figure::Board(values) => (board(values)),
                            Figure::Outline(lines) => pre { (lines.join("\n")) },
                        }
                    }
                }
            }
        },
    }
}

fn is_wide(figure: &Figure) -> bool {
    match figure {
        Figure::Outline(_) => true,
        Figure::Table(table) => {
            let length = |row: &Vec<Cell>| row.iter().map(|cell| cell.0.len() + 2).sum::<usize>();
            table.header.len() > 5 || table.rows.iter().any(|row| length(row) > 50)
        }
        Figure::HeatMap(map) => map.across.1.len() > 7,
        Figure::Chart(_) | Figure::Board(_) => false,
    }
}

fn table(table: &Table) -> Markup {
    let left = |column: usize| (column < table.names).then_some("left");
    html! {
        div.scroll {
            table {
                thead {
                    tr {
                        @for (column, name) in table.header.iter().enumerate() {
                            th align=[left(column)] { (name) }
                        }
                    }
                }
                tbody {
                    @for row in &table.rows {
                        tr.sub[row[0].0.starts_with(' ')] {
                            @for (column, Cell(text, tone)) in row.iter().enumerate() {
                                td align=[left(column)] class=[class(*tone)] { (text) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn heat_map(map: &HeatMap) -> Markup {
    let ((across, columns), (down, rows)) = (&map.across, &map.down);
    let best = map.cells[&map.chosen];
    let widest = map.cells.values().fold(1e-12, |gap: f64, value| gap.max((value - best).abs()));

    html! {
        div.scroll {
            table.heat {
                tr { th {} th colspan=(columns.len()) { (across) } }
                tr { th { (down) } @for label in columns { th { (label) } } }
                @for (row, label) in rows.iter().enumerate() {
                    tr {
                        th { (label) }
                        @for column in 0..columns.len() {
                            @let value = map.cells.get(&(row, column)).copied();
                            @let nearness = value.map_or(0.0, |at| 1.0 - (at - best).abs() / widest);
                            td.chosen[(row, column) == map.chosen]
                                style=(format!("--share:{:.0}%", 60.0 * nearness)) {
                                (value.map(share).unwrap_or_default())
                            }
                        }
                    }
                }
            }
        }
        p.note { (map.note) " The frame marks the choice." }
    }
}

/// Drawn with boxes and not as SVG, so that names wrap and stay readable at any width.
fn intervals(panels: &[Panel]) -> Markup {
    let offsets = || {
        panels.iter().flat_map(|panel| {
            panel.rows.iter().flat_map(|(_, values)| values.map(|value| value - panel.reference))
        })
    };
    let (low, high) = (offsets().fold(-1e-6, f64::min), offsets().fold(1e-6, f64::max));

    html! {
        div.panels {
            @for panel in panels {
                @let at = |value: f64| 3.0 + 94.0 * (value - panel.reference - low) / (high - low);
                figure.panel {
                    figcaption class=[class(panel.title.1)] { (panel.title.0) }
                    @for (Cell(name, tone), [score, from, to]) in &panel.rows {
                        @let tone = class(*tone).unwrap_or_default();
                        @let ends = interval(Some(*from), Some(*to), panel.metric);
                        div class={ "interval " (tone) } title=(ends) {
                            span.name { (name) }
                            span.track {
                                i.reference style=(format!("left:{:.1}%", at(panel.reference))) {}
                                @let (left, width) = (at(*from), at(*to) - at(*from));
                                i.bar style=(format!("left:{left:.1}%;width:{width:.1}%")) {}
                                i.dot style=(format!("left:{:.1}%", at(*score))) {}
                            }
                            span.value { (figure(*score, panel.metric)) }
                        }
                    }
                }
            }
        }
    }
}

fn board(values: &[f64]) -> Markup {
    let largest = values.iter().fold(1e-12, |largest: f64, value| largest.max(value.abs()));
    let label = |value: f64| match largest {
        1e4.. | ..0.01 => format!("{value:.0e}"),
        100.0.. => format!("{value:.0}"),
        _ => decimals(value, if largest >= 10.0 { 1 } else { 2 }),
    };

    html! {
        div.board style=(format!("--width:{}", values.len().isqrt())) {
            @for &value in values {
                @let shade = 60.0 * value.abs() / largest;
                span.negative[value < 0.0] style=(format!("--share:{shade:.0}%")) { (label(value)) }
            }
        }
    }
}
