//! One run: its report, its files, and its confirmation on other games.

use std::path::Path;

use axum::Json;
use axum::extract::{Query, State};
use axum::response::Response;
use fliplab_core::disk;
use fliplab_core::error::{Error, ResultExt};
use fliplab_core::game::PositionText;
use fliplab_lab::experiment::Results;
use fliplab_lab::lab::{ConfirmOn, GameFiles, Lab};
use fliplab_lab::report::{Confirmation, Downloads, MistakeView, ServedExtras, article, prose};
use maud::{Markup, html};
use serde::Deserialize;

use super::failure::JsonResult;
use super::job::JobSpec;
use super::layout::{Page, attachment, board_url, url};
use super::site::Shared;

/// The files of a report that can be downloaded.
const FILES: [&str; 5] = ["report.html", "results.csv", "results.json", "table.tex", "config.toml"];

const OLD: &str =
    "An earlier release made these results, and it got some wrong. Run it again to be sure.";

#[derive(Deserialize)]
pub(super) struct RunQuery {
    #[serde(default)]
    run: String,
    /// One of the report's files, or the games to confirm it on.
    #[serde(default)]
    file: String,
}

/// The page is rendered from the results, so that stored HTML is never served as the lab's own.
pub(super) async fn page(
    State(site): Shared,
    Query(RunQuery { run, .. }): Query<RunQuery>,
) -> Response {
    let made = site.blocking(move |site| {
        let results = site.lab.open_report(&run)?;
        let served = ServedExtras {
            details: details(&site.lab, &results),
            addendum: confirmation(&results, site.jobs.confirmation(&run).as_deref()),
            mistake_url,
        };

        let content = html! {
            div.toolbar.actions {
                a.button href=(url("/experiment", &[("run", &run)])) { "Edit and run again" }
                @if let Some(model) = results.playable(&site.lab.registry).first() {
                    @let query = vec![("model", model.file.display().to_string())];
                    a.button href=(board_url(model.rules, &PositionText::default(), query)) {
                        "Play " (model.label)
                    }
                }
                span.downloads {
                    // A report of an earlier release lacks some.
                    @for file in FILES.iter().filter(|file| results.report.join(file).is_file()) {
                        a href=(url("/download", &[("run", &run), ("file", file)])) { (file) } " "
                    }
                }
            }
            @if results.may_be_wrong() { p.leak { (OLD) } }
            (article(&results, served))
        };
        Ok((run, content))
    });
    Page::Report.respond(made.await)
}

/// The run's date, and a link that compares it with the last of its name.
fn details(lab: &Lab, results: &Results) -> Markup {
    let runs = lab.past_runs().unwrap_or_default();
    html! {
        @if let Some(run) = runs.iter().find(|run| run.report == results.report) {
            ", " (run.date())
            @if let Some(previous) = run.previous.as_deref().map(disk::name_of) {
                @let pair = [("run", &*previous), ("run", &*disk::name_of(&run.report))];
                ". " a href=(url("/compare", &pair)) { "Compare it with the one before" }
            }
            "."
        }
    }
}

fn confirmation(results: &Results, confirmation: Option<&Confirmation>) -> Markup {
    let run = disk::name_of(&results.report);
    html! {
        section #confirming data-run=(run) aria-label="Confirmation" {
            form #confirm-form.toolbar {
                button #confirm { "Confirm" }
                button #cancel type="button" aria-disabled="true" { "Cancel" }
                @if results.has_fresh_games() {
                    span.note { "Tests the saved models on fresh games, which no choice has seen." }
                } @else {
                    label.note {
                        "Tests the saved models on other files of the lab: "
                        input name="files" required placeholder="a file, a folder or a glob";
                    }
                }
            }
            div #job {}
            div #confirmation {
                @if let Some(confirmation) = confirmation {
                    @let table = confirmation.table();
                    p { strong { (prose(&confirmation.answer())) } }
                    (table.html()) (Downloads::new(&run).table("Confirmation", &table))
                }
            }
        }
    }
}

fn mistake_url(view: &MistakeView) -> String {
    let [truth, answer] = view.answers.clone();
    let mut query = vec![("truth", truth), ("answer", answer), ("by", view.model.to_owned())];
    query.extend(view.mistake.played.clone().map(|mv| ("played", mv)));
    query.extend(view.player_file.map(|file| ("model", file.display().to_string())));
    board_url(view.rules, &view.mistake.position, query)
}

pub(super) async fn download(State(site): Shared, Query(query): Query<RunQuery>) -> Response {
    let read = site.blocking(move |site| {
        let Some(name) = FILES.into_iter().find(|name| *name == query.file) else {
            return Err(Error::unknown("file", &query.file, FILES));
        };
        let file = site.lab.report_file(&query.run, name)?;
        let content = std::fs::read(&file).cannot("read", &file)?;
        Ok((format!("{}-{name}", query.run), content))
    });
    attachment(read.await)
}

pub(super) async fn confirm(
    State(site): Shared,
    Json(RunQuery { run, file }): Json<RunQuery>,
) -> JsonResult<()> {
    let results = site.lab.report_file(&run, "results.json")?;
    let on = match file.trim() {
        "" => ConfirmOn::FreshGames(None),
        // With the folder before it, `-` is a file and not the server's input.
        file => ConfirmOn::Files(GameFiles::new([Path::new(".").join(file)])),
    };
    site.jobs.start(&site.lab, run, JobSpec::Confirm { results, on }).map(Json)
}
