//! The first page of the *Runs* tab: the history.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::response::Response;
use fliplab_core::disk;
use fliplab_core::progress::Event;
use fliplab_core::text::elide_middle;
use fliplab_lab::report::{HistoryOrder, PastRun, PastRuns, prose};
use indexmap::IndexSet;
use maud::{Markup, html};

use super::comparison::MAX_COMPARED;
use super::layout::{Page, url};
use super::site::Shared;

const COLUMNS: [&str; 5] = ["", "Run", "Date", "Best", "Changed"];

/// The most changes shown in a row, and the most characters of each.
const MAX_CHANGES: usize = 3;
const MAX_CHANGE_LENGTH: usize = 120;

pub(super) async fn page(State(site): Shared) -> Response {
    let made = site.blocking(|site| {
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let collected = warnings.clone();
        let lab = site.lab.clone().on_event(move |event| {
            if let (Event::Warning(text), Ok(mut all)) = (event, collected.lock()) {
                all.push(text);
            }
        });

        let (version, history) = (lab.history_version(), lab.history()?);
        let content = html! {
            (toolbar())
            div #history data-version=(version) {
                @if history.reports.is_empty() { (welcome()) } @else { (table(history)) }
                p.note { "This is the lab in " code { (site.lab.dir.display()) } "." }
                @for warning in warnings.lock().iter().flat_map(|all| all.iter()) {
                    p.message.leak { "Left out: " (prose(warning)) }
                }
            }
        };
        Ok(("Runs".to_owned(), content))
    });
    Page::History.respond(made.await)
}

fn toolbar() -> Markup {
    html! {
        div #tools.toolbar {
            h1 { "Runs" }
            input #filter type="search" placeholder="Filter" aria-label="Filter the runs"
                autocomplete="off";
            select #order aria-label="Order" autocomplete="off" {
                option value="date" { "Newest first" }
                option value="name" { "By name" }
                option value="score" { "Best first" }
            }
            button #compare.primary type="button" data-limit=(MAX_COMPARED) disabled { "Compare" }
            p.note.hint {
                span #ticks role="status" {}
                button #untick.link type="button" hidden { "Untick all" }
                button #update.link type="button" hidden { "Show the new runs" }
            }
        }
    }
}

fn welcome() -> Markup {
    html! {
        div.empty {
            h2 { "No runs yet" }
            p { "Each experiment that you run, here or in a terminal, is listed on this page." }
            p {
                a.button.primary href=(url("/experiment", &[("from", "flip-study")])) {
                    "Open the flip study"
                }
                " " a.button href="/board" { "Play a game" }
            }
        }
    }
}

fn table(mut history: PastRuns) -> Markup {
    // Each row carries its place in every order, so that sorting needs no request.
    let mut order = |by| {
        history.sort(by);
        IndexSet::<_>::from_iter(history.reports.iter().map(|run| run.report.clone()))
    };
    let (by_name, by_score) = (order(HistoryOrder::Name), order(HistoryOrder::Score));
    history.sort(HistoryOrder::Date);

    html! {
        table {
            thead {
                tr { @for name in COLUMNS { th align="left" { (name) } } }
            }
            tbody #runs {
                @for (nth, run) in history.reports.iter().rev().enumerate() {
                    tr data-run=(disk::name_of(&run.report)) data-words=(run.search_text())
                        data-date=(nth) data-name=[by_name.get_index_of(&run.report)]
                        data-score=[by_score.get_index_of(&run.report)] { (cells(run)) }
                }
            }
        }
        p #none.empty hidden { "No run has those words." }
        p.note { (PastRuns::LEGEND) }
        p.save { "Save every fit of every run as " a href="/runs.csv" { "CSV" } }
    }
}

fn cells(run: &PastRun) -> Markup {
    let (name, score, changes) = (disk::name_of(&run.report), run.score(), run.changes());
    html! {
        td.tick {
            label { input type="checkbox" aria-label={ "Compare " (name) } autocomplete="off"; }
        }
        td {
            a href=(url("/run", &[("run", &name)])) { (name) }
            @if let Some(about) = &run.about { div.faint { (about) } }
        }
        td.date.faint { (run.date()) }
        td.best {
            span class=[score.1.class()] { (score.0) }
            @if let Some(label) = run.best_label() { " " span.faint { (label) } }
            @if let Some(failed) = run.failure_note() { div.below { (failed) } }
        }
        td.changes {
            @if let Some(previous) = &run.previous {
                a href=(url("/compare", &[("run", &disk::name_of(previous)), ("run", &name)])) {
                    @for change in changes.iter().take(MAX_CHANGES) {
                        div { (elide_middle(change, MAX_CHANGE_LENGTH)) }
                    }
                    @if let more @ 1.. = changes.len().saturating_sub(MAX_CHANGES) {
                        "and " (more) " more"
                    }
                }
            }
        }
    }
}
