//! The frame that all pages share, and the addresses of pages.

use std::path::Path;

use axum::response::{Html, IntoResponse, Response};
use fliplab_core::error::{Error, ErrorKind};
use fliplab_core::game::{PositionText, Rules, Stones};
use fliplab_lab::report::{prose, whole_page};
use maud::{Markup, html};

use super::failure::Failure;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Runs,
    Experiment,
    Board,
}

impl Tab {
    const ALL: [Self; 3] = [Self::Runs, Self::Experiment, Self::Board];

    /// The tab's title, its address, and the name of its script.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Runs => ("Runs", "/", "runs"),
            Self::Experiment => ("Experiment", "/experiment", "experiment"),
            Self::Board => ("Board", "/board", "board"),
        }
    }

    /// A page of this tab, from its title and content, or else an error page.
    pub(super) fn page(self, made: Result<(String, Markup), Failure>) -> Response {
        let Failure { status, message, .. } = match made {
            Ok((title, content)) => return Html(self.frame(&title, content)).into_response(),
            Err(failure) => failure,
        };
        let content = html! {
            div.empty {
                h1 { "That cannot be shown" }
                p.message { (prose(&message)) }
                a.button href="/" { "Back to the runs" }
            }
        };
        (status, Html(Self::Runs.frame("Error", content))).into_response()
    }

    fn frame(self, title: &str, content: Markup) -> String {
        let (.., script) = self.names();
        let sheets = ["report", "page"].into_iter().chain((self != Self::Runs).then_some(script));
        let head = html! {
            link rel="icon" href="/assets/icon.svg";
            @for sheet in sheets { link rel="stylesheet" href={ "/assets/" (sheet) ".css" }; }
            script type="module" src={ "/assets/" (script) ".js" } {}
        };

        let body = html! {
            nav {
                span.brand { img src="/assets/icon.svg" alt=""; "fliplab" }
                @for tab in Self::ALL {
                    @let (title, address, _) = tab.names();
                    a href=(address) aria-current=[(tab == self).then_some("page")] { (title) }
                }
            }
            noscript { p.message { "This page needs JavaScript." } }
            main { (content) }
            div #alert role="alert" hidden {
                p.message #alert-text {}
                button #dismiss type="button" { "Dismiss" }
            }
        };
        whole_page(title, head, body)
    }
}

pub(super) async fn not_found() -> Response {
    let error = Error::of(ErrorKind::NotFound, "there is no page at this address");
    Tab::Runs.page(Err(error.into()))
}

pub(super) fn url(path: &str, query: &[(&str, &str)]) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    format!("{path}?{query}")
}

/// The address of a position, as `assets/game.js` reads and writes it.
pub(super) fn board_url(rules: Rules, position: &PositionText, model: Option<&Path>) -> String {
    let mut query = vec![("game", rules.name().to_owned())];
    if let Rules::Stones(Stones { pile, take }) = rules {
        query.extend([("pile", pile.to_string()), ("take", take.to_string())]);
    }
    query.extend(position.start.clone().map(|start| ("start", start)));
    query.push(("moves", position.moves.clone()));
    query.extend(model.map(|file| ("model", file.to_string_lossy().replace('\\', "/"))));

    query.retain(|(_, value)| !value.is_empty());
    url("/board", &Vec::from_iter(query.iter().map(|(key, value)| (*key, value.as_str()))))
}
