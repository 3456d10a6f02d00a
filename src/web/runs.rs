//! The *Runs* tab: the history, a report, and a comparison.

use std::sync::{Arc, Mutex};

use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use fliplab_core::disk;
use fliplab_core::error::{Error, Result, ResultExt, check_range};
use fliplab_core::progress::Event;
use fliplab_core::text::plural;
use fliplab_lab::report::{
    HistoryOrder, PastRun, PastRuns, RunComparison, StoredRun, article, prose,
};
use indexmap::IndexSet;
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::{Tab, board_url, url};
use super::site::Shared;

/// The files of a report that can be downloaded.
const FILES: [&str; 5] = ["report.html", "results.csv", "results.json", "table.tex", "config.toml"];

const COLUMNS: [&str; 5] = ["", "Run", "Date", "Best", "Changed"];

const OLD: &str = "Release 0.1 made these results, and it got some wrong. Run it again to be sure.";

const MAX_COMPARED: usize = 20;

/// The most changes shown in a row of the history.
const MAX_CHANGES: usize = 3;

#[derive(Deserialize)]
pub(super) struct RunQuery {
    #[serde(default)]
    run: String,
    #[serde(default)]
    file: String,
}

pub(super) async fn history(State(site): Shared) -> Response {
    let made = site.blocking(|site| {
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let collected = warnings.clone();
        let lab = site.lab.clone().on_event(move |event| {
            if let (Event::Warning(text), Ok(mut all)) = (event, collected.lock()) {
                all.push(text);
            }
        });

        let history = lab.history()?;
        let content = html! {
            @if history.reports.is_empty() { (welcome()) } @else { (table(history)) }
            p.note { "This is the lab in " code { (site.lab.dir.display()) } "." }
            @for warning in warnings.lock().iter().flat_map(|all| all.iter()) {
                p.message.leak { "Left out: " (prose(warning)) }
            }
        };
        Ok(("Runs".to_owned(), content))
    });
    Tab::Runs.page(made.await)
}

fn welcome() -> Markup {
    html! {
        div.empty {
            h1 { "No runs yet" }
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
    // Each row carries its place in the other orders, so that sorting needs no request.
    let mut order = |by| {
        history.sort(by);
        IndexSet::<_>::from_iter(history.reports.iter().map(|run| run.report.clone()))
    };
    let (by_name, by_score) = (order(HistoryOrder::Name), order(HistoryOrder::Score));
    history.sort(HistoryOrder::Date);

    html! {
        form #history action="/compare" {
            div.toolbar {
                h1 { "Runs" }
                input #filter type="search" placeholder="Filter" aria-label="Filter the runs";
                select #order aria-label="Order" {
                    option value="date" { "Newest first" }
                    option value="name" { "By name" }
                    option value="score" { "Best first" }
                }
                button #compare.primary { "Compare" }
            }
            table {
                thead {
                    tr { @for name in COLUMNS { th align="left" { (name) } } }
                }
                tbody #runs {
                    @for (nth, run) in history.reports.iter().rev().enumerate() {
                        tr data-words=(run.words()) data-date=(nth)
                            data-name=[by_name.get_index_of(&run.report)]
                            data-score=[by_score.get_index_of(&run.report)] { (cells(run)) }
                    }
                }
            }
            p #none.empty hidden { "No run has those words." }
            p.note { "Tick two or more to compare them. " (PastRuns::LEGEND) }
        }
    }
}

fn cells(run: &PastRun) -> Markup {
    let (name, score, changes) = (disk::name_of(&run.report), run.score(), run.changes());
    html! {
        td { input type="checkbox" name="run" value=(name) aria-label={ "Compare " (name) }; }
        td {
            a href=(url("/run", &[("run", &name)])) { (name) }
            @if let Some(about) = &run.about { div.faint { (about) } }
        }
        td.date.faint { (run.date()) }
        td.best {
            span class=[score.1.class()] { (score.0) }
            @if let Some(label) = run.best_label() { " " span.faint { (label) } }
        }
        td.changes {
            @if let Some(previous) = &run.previous {
                a href=(url("/compare", &[("run", &disk::name_of(previous)), ("run", &name)])) {
                    @for change in changes.iter().take(MAX_CHANGES) { div { (change) } }
                    @if let more @ 1.. = changes.len().saturating_sub(MAX_CHANGES) {
                        "and " (more) " more"
                    }
                }
            }
        }
    }
}

/// The page is rendered from the results, so that stored HTML is never served as the lab's own.
pub(super) async fn report(
    State(site): Shared,
    Query(RunQuery { run, .. }): Query<RunQuery>,
) -> Response {
    let made = site.blocking(move |site| {
        let results = site.lab.open_report(&run)?;
        let content = html! {
            div.toolbar.actions {
                a.button href=(url("/experiment", &[("run", &run)])) { "Edit and run again" }
                @if let Some(model) = results.playable().first() {
                    @let address = board_url(model.rules, &Default::default(), Some(&model.file));
                    a.button href=(address) { "Play " (model.label) }
                }
                span.downloads {
                    @for file in FILES {
                        a href=(url("/download", &[("run", &run), ("file", file)])) { (file) } " "
                    }
                }
            }
            @if results.is_from_0_1() { p.leak { (OLD) } }
            (article(&results, board_url))
        };
        Ok((results.name, content))
    });
    Tab::Runs.page(made.await)
}

pub(super) async fn download(State(site): Shared, Query(query): Query<RunQuery>) -> Response {
    let read = site.blocking(move |site| {
        let Some(name) = FILES.into_iter().find(|name| *name == query.file) else {
            return Err(Error::unknown("file", &query.file, FILES));
        };
        let file = site.lab.report_file(&query.run, name)?;
        let headers = [(header::CONTENT_DISPOSITION, format!("attachment; filename={name}"))];
        Ok((headers, std::fs::read(&file).cannot("read", &file)?))
    });
    read.await.map_or_else(|failure| Tab::Runs.page(Err(failure)), IntoResponse::into_response)
}

pub(super) async fn comparison(
    State(site): Shared,
    Query(query): Query<Vec<(String, String)>>,
) -> Response {
    let made = site.blocking(move |site| {
        let pairs = query.into_iter().filter(|(key, _)| key == "run");
        let names = Vec::from_iter(pairs.map(|(_, name)| name));
        check_range("the number of runs", names.len(), 1..=MAX_COMPARED)?;
        let open = |name: &String| StoredRun::open(&site.lab.report_file(name, "results.json")?);
        let runs = names.iter().map(open).collect::<Result<Vec<_>>>()?;

        let comparison = RunComparison::new(&runs)?;
        let (settings, differences) = (comparison.settings_table(), comparison.differences_table());
        let content = html! {
            h1 { (plural(runs.len(), "run")) " side by side" }
            @if let Some(answer) = comparison.answer() { p.finding { (prose(&answer)) } }
            div.figures {
                @for (name, run) in names.iter().zip(&runs) {
                    figure {
                        figcaption { a href=(url("/run", &[("run", name)])) { (name) } }
                        p { (prose(&run.results.answer())) }
                    }
                }
            }
            h3 { "Settings that differ" }
            @if settings.rows.is_empty() { p.note { "None." } } @else { (settings.html()) }
            h3 { "Scores" }
            (comparison.scores_table().html())
            @if !differences.rows.is_empty() { h3 { "Differences" } (differences.html()) }
        };
        Ok(("Comparison".to_owned(), content))
    });
    Tab::Runs.page(made.await)
}
