//! Several runs: side by side on a page, or as one table to save.

use axum::extract::{Query, State};
use axum::response::Response;
use fliplab_core::error::{Result, check_range};
use fliplab_core::text::plural;
use fliplab_lab::lab::Lab;
use fliplab_lab::report::{Downloads, RunComparison, RunsTable, StoredRun, TableFormat, prose};
use maud::html;

use super::layout::{Page, attachment, url};
use super::site::Shared;

pub(super) const MAX_COMPARED: usize = 20;

/// A query in which `run` may come many times.
type RunsQuery = Query<Vec<(String, String)>>;

fn names(Query(query): RunsQuery) -> Vec<String> {
    query.into_iter().filter(|(key, _)| key == "run").map(|(_, name)| name).collect()
}

fn open(lab: &Lab, names: &[String]) -> Result<Vec<StoredRun>> {
    check_range("the number of runs", names.len(), 1..=MAX_COMPARED)?;
    names.iter().map(|name| StoredRun::open(&lab.report_file(name, "results.json")?)).collect()
}

pub(super) async fn page(State(site): Shared, query: RunsQuery) -> Response {
    let made = site.blocking(move |site| {
        let names = names(query);
        let runs = open(&site.lab, &names)?;
        let comparison = RunComparison::new(&runs)?;
        let tables = [
            ("Settings that differ", comparison.settings_table(), "None."),
            ("Differences", comparison.differences_table(), "None can be told."),
            ("Scores", comparison.scores_table(), ""),
        ];

        let downloads = Downloads::new(&format!("{}-compared", names[0]));
        let query = Vec::from_iter(names.iter().map(|name| ("run", name.as_str())));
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
            @for (title, table, if_empty) in &tables {
                h3 { (title) }
                @if table.rows.is_empty() {
                    p.note { (if_empty) }
                } @else {
                    (table.html()) (downloads.table(title, table))
                }
            }
            p.save { "Save every fit of these runs as " a href=(url("/runs.csv", &query)) { "CSV" } }
        };
        Ok(("Comparison".to_owned(), content))
    });
    Page::Comparison.respond(made.await)
}

/// The entries of the runs that the query names, or else of all, with the settings that differ.
pub(super) async fn table(State(site): Shared, query: RunsQuery) -> Response {
    let written = site.throttled(move |site| {
        let runs = match &names(query)[..] {
            [] => site.lab.open_past_runs(&site.lab.past_runs()?)?,
            names => open(&site.lab, names)?,
        };
        let mut bytes = Vec::new();
        RunsTable::new(&runs).write(&mut bytes, TableFormat::Csv)?;
        Ok(("runs.csv".to_owned(), bytes))
    });
    attachment(written.await)
}
