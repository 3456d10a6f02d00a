//! The page of the *Experiment* tab: the editor, what it can start from, and what it can add.

use axum::extract::State;
use axum::response::Response;
use fliplab_lab::lab::{Lab, ListItem, Topic};
use fliplab_lab::report::prose;
use maud::{Markup, html};

use super::layout::{Page, url};
use super::site::Shared;

/// The most past runs offered to start from. Older ones are opened from their reports.
const MAX_RECENT_RUNS: usize = 30;

/// Each list of the reference: its title, and the kind of `Addition` that a click makes.
const TOPICS: [(Topic, &str, &str); 3] = [
    (Topic::Features, "Features", "feature"),
    (Topic::Models, "Models", "model"),
    (Topic::Players, "Players", "player"),
];

pub(super) async fn page(State(site): Shared) -> Response {
    let made = site.blocking(|site| {
        let content = html! {
            h1.unseen { "Experiment" }
            div.workbench { (editor()) (reference(&site.lab)) }
            (origins(&site.lab))
        };
        Ok(("Experiment".to_owned(), content))
    });
    Page::Experiment.respond(made.await)
}

fn editor() -> Markup {
    html! {
        section.desk aria-label="The editor" {
            div.toolbar {
                button #open type="button" { "Start from…" }
                input #name aria-label="Name" placeholder="Name" title="Its name" maxlength="80"
                    autocomplete="off" readonly;
                button #run.primary type="button" title="Ctrl+Enter" { "Run" }
                button #cancel type="button" aria-disabled="true" { "Cancel" }
                button #save type="button" { "Download" }
            }
            div #editor {
                div.sheet {
                    pre #numbers aria-hidden="true" {}
                    textarea #text aria-label="Config" aria-describedby="verdict" wrap="off"
                        spellcheck="false" autocapitalize="off" autocomplete="off" readonly {}
                    div #fault hidden {}
                }
            }
            div.console { div #verdict role="status" {} div #job {} }
        }
    }
}

fn origins(lab: &Lab) -> Markup {
    let link = |key, name: &str| html! { a href=(url("/experiment", &[(key, name)])) { (name) } };
    let runs = lab.report_names();
    html! {
        dialog #origins aria-labelledby="origins-title" closedby="any" {
            form.toolbar method="dialog" { h2 #origins-title { "Start from" } button { "Close" } }
            h3 { "Your drafts" }
            p.note { "This browser keeps each text that you edit, for the lab on this port." }
            ul #drafts {}
            h3 { "Bundled" }
            ul {
                li { (link("from", "starter")) span.faint { "A small experiment, with comments." } }
                @for ListItem { name, about, .. } in lab.list(Topic::Experiments) {
                    li { (link("from", &name)) span.faint { (prose(&about)) } }
                }
            }
            div #past-runs {
                @if !runs.is_empty() {
                    h3 { "Past runs" }
                    ul {
                        @for run in runs.iter().rev().take(MAX_RECENT_RUNS) {
                            li { (link("run", run)) }
                        }
                    }
                }
            }
        }
    }
}

fn reference(lab: &Lab) -> Markup {
    html! {
        aside.reference {
            input #lookup type="search" placeholder="Find a feature, model or player"
                aria-label="Find a feature, model or player" autocomplete="off";
            label.note { "A click adds it to " select #variant autocomplete="off" {} }
            div #added role="status" {}
            div #topics {
                @for (topic, title, kind) in TOPICS {
                    details open[topic == Topic::Features] {
                        summary { h2 { (title) } }
                        ul { @for listed in lab.list(topic) { (item(kind, &listed)) } }
                    }
                }
                p #unknown.note hidden { "Nothing has those words." }
            }
        }
    }
}

fn item(kind: &str, listed: &ListItem) -> Markup {
    let ListItem { name, about, has_after, parameters, .. } = listed;
    let button = |name: &str| html! { button type="button" name=(kind) value=(name) { (name) } };
    let defaults = parameters.iter().filter_map(|all| all.as_object()).flatten();
    let defaults = defaults.map(|(key, value)| match value.is_null() {
        true => key.clone(),
        false => format!("{key} = {value}"),
    });

    html! {
        li {
            @if listed.is_template() { code { (name) } } @else { (button(name)) }
            " " (prose(about))
            @if *has_after == Some(true) { " " (button(&format!("{name}_after"))) }
            @if parameters.is_some() { div.faint { (Vec::from_iter(defaults).join(", ")) } }
        }
    }
}
