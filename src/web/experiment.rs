//! The *Experiment* tab: a config to edit and check, and the job that runs it.

use axum::Json;
use axum::extract::{Query, State};
use axum::response::Response;
use fliplab_core::error::{Error, Result};
use fliplab_core::text;
use fliplab_lab::config::{Request, STARTER};
use fliplab_lab::lab::{Lab, ListItem, Topic};
use fliplab_lab::report::prose;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::failure::{Failure, JsonResult};
use super::job::Status;
use super::layout::Tab;
use super::site::Shared;

/// The most past runs offered to start from. Older ones are opened from their reports.
const MAX_RECENT_RUNS: usize = 30;

/// A config in the editor.
#[derive(Serialize, Deserialize)]
pub(super) struct ConfigDraft {
    name: String,
    text: String,
}

impl ConfigDraft {
    fn request(self) -> Result<Request> {
        if self.name.trim().is_empty() {
            return Err(Error::new("the experiment needs a name"));
        }
        Ok(Request::from_toml(self.name.trim(), self.text))
    }
}

/// A bundled config, a past run, or else the starter.
#[derive(Deserialize)]
pub(super) struct ConfigQuery {
    from: Option<String>,
    run: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum CheckResult {
    Fits { all: usize, cached: usize, name: String },
    Failure(Failure),
}

pub(super) async fn page(State(site): Shared) -> Response {
    let made = site.blocking(|site| Ok(("Experiment".to_owned(), content(&site.lab))));
    Tab::Experiment.page(made.await)
}

fn content(lab: &Lab) -> Markup {
    let runs = lab.report_names();
    html! {
        div.toolbar {
            h1 { "Experiment" }
            select #origin aria-label="Start from" {
                option value="" { "Start from…" }
                option value="starter" { "The starter, with comments" }
                optgroup label="Bundled" {
                    @for ListItem { name, about, .. } in lab.list(Topic::Experiments) {
                        option value=(name) data-key="from" title=(about) { (name) }
                    }
                }
                @if !runs.is_empty() {
                    optgroup label="Past runs" {
                        @for run in runs.iter().rev().take(MAX_RECENT_RUNS) {
                            option value=(run) data-key="run" { (run) }
                        }
                    }
                }
            }
            button #restore type="button" hidden { "Back to my earlier text" }
        }
        div.workbench {
            div { (editor()) }
            (reference(lab))
        }
    }
}

fn editor() -> Markup {
    html! {
        div.editor {
            pre #numbers aria-hidden="true" {}
            textarea #text aria-label="Config" aria-describedby="verdict" wrap="off"
                spellcheck="false" autocapitalize="off" autocomplete="off" {}
            div #fault hidden {}
        }
        div.console {
            div #verdict role="status" {}
            div.toolbar {
                label { "Name " input #name size="16" maxlength="80" autocomplete="off"; }
                button #run.primary type="button" title="Ctrl+Enter" { "Run" }
                button #cancel type="button" hidden { "Cancel" }
                button #save type="button" { "Download" }
            }
            div #job hidden {
                progress #progress aria-label="Progress" {}
                div #outcome {}
                div #notes {}
            }
        }
    }
}

/// What a config can name. A click adds it to the text.
fn reference(lab: &Lab) -> Markup {
    let topics =
        [("Features", Topic::Features), ("Models", Topic::Models), ("Players", Topic::Players)];
    html! {
        aside.reference {
            input #lookup type="search" placeholder="Find a feature, model or player"
                aria-label="Find a feature, model or player";
            @for (title, topic) in topics {
                details open[topic == Topic::Features] {
                    summary { h2 { (title) } }
                    ul { @for listed in lab.list(topic) { (item(&listed)) } }
                }
            }
            p #unknown.note hidden { "Nothing has those words." }
        }
    }
}

fn item(ListItem { name, about, has_after, parameters, .. }: &ListItem) -> Markup {
    let defaults = parameters.iter().filter_map(|all| all.as_object()).flatten();
    let defaults = defaults.map(|(key, value)| match value.is_null() {
        true => key.clone(),
        false => format!("{key} = {value}"),
    });

    html! {
        li {
            button type="button" title="Add it to the config" { (name) }
            " " (prose(about))
            @if *has_after == Some(true) { span.faint { " Also " (name) "_after." } }
            @if parameters.is_some() { div.faint { (Vec::from_iter(defaults).join(", ")) } }
        }
    }
}

pub(super) async fn config(
    State(site): Shared,
    Query(origin): Query<ConfigQuery>,
) -> JsonResult<ConfigDraft> {
    let draft = site.blocking(|site| match origin {
        ConfigQuery { run: Some(run), .. } => {
            let text = text::read_small(&site.lab.report_file(&run, "config.toml")?)?;
            let name = site.lab.open_report(&run)?.name;
            // The name moves to its field, where it can be changed.
            let text = text.replacen(&format!("\nname = {}\n", toml::Value::from(&*name)), "\n", 1);
            Ok(ConfigDraft { name, text })
        }
        ConfigQuery { from: Some(name), .. } => {
            Ok(ConfigDraft { text: site.lab.registry.experiment(&name)?.into(), name })
        }
        _ => Ok(ConfigDraft { name: "my-idea".into(), text: STARTER.into() }),
    });
    draft.await.map(Json)
}

/// An invalid config is normal while someone types, so it is a result and not a failed request.
pub(super) async fn check(
    State(site): Shared,
    Json(draft): Json<ConfigDraft>,
) -> JsonResult<CheckResult> {
    let checked = site.throttled(|site| {
        Ok(match draft.request().and_then(|request| site.lab.plan(&request)) {
            Err(error) => CheckResult::Failure(error.into()),
            Ok(plan) => {
                let fits = site.lab.dry_run(&plan);
                let cached = fits.iter().filter(|fit| fit.cached).count();
                CheckResult::Fits { all: fits.len(), cached, name: plan.name().to_owned() }
            }
        })
    });
    checked.await.map(Json)
}

pub(super) async fn start(
    State(site): Shared,
    Json(draft): Json<ConfigDraft>,
) -> JsonResult<Status> {
    site.jobs.start(&site.lab, draft.request()?)?;
    Ok(Json(site.jobs.status()))
}

pub(super) async fn status(State(site): Shared) -> Json<Status> {
    Json(site.jobs.status())
}

pub(super) async fn cancel(State(site): Shared) -> Json<Status> {
    site.jobs.cancel();
    Json(site.jobs.status())
}
