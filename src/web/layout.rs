//! The frame that all pages share, and the addresses of pages.

use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use fliplab_core::error::{Error, ErrorKind};
use fliplab_core::game::{PositionText, Rules, Stones};
use fliplab_lab::report::{prose, whole_page};
use maud::{Markup, html};

use super::failure::Failure;

/// Each tab's title and address.
const TABS: [(&str, &str); 3] = [("Runs", "/"), ("Experiment", "/experiment"), ("Board", "/board")];

#[derive(Clone, Copy)]
pub(super) enum Page {
    History,
    Report,
    Comparison,
    Experiment,
    Board,
    Error,
}

impl Page {
    /// The address of its tab, its script, and any style sheet of its own.
    fn parts(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::History => ("/", "history", Some("history")),
            Self::Report => ("/", "report", None),
            Self::Comparison | Self::Error => ("/", "lab", None),
            Self::Experiment => ("/experiment", "experiment", Some("experiment")),
            Self::Board => ("/board", "board", Some("board")),
        }
    }

    /// The page with this title and content, or else an error page.
    pub(super) fn respond(self, made: Result<(String, Markup), Failure>) -> Response {
        match made {
            Ok((title, content)) => Html(self.frame(&title, content)).into_response(),
            Err(failure) => error_page(failure),
        }
    }

    fn frame(self, title: &str, content: Markup) -> String {
        let (tab, script, own_sheet) = self.parts();
        let head = html! {
            link rel="icon" href="/assets/icon.svg";
            @for sheet in ["report", "page"].into_iter().chain(own_sheet) {
                link rel="stylesheet" href={ "/assets/" (sheet) ".css" };
            }
            script type="module" src={ "/assets/" (script) ".js" } {}
        };

        let body = html! {
            nav {
                span.brand { img src="/assets/icon.svg" alt=""; "fliplab" }
                @for (title, address) in TABS {
                    a href=(address) aria-current=[(address == tab).then_some("page")] { (title) }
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

fn error_page(Failure { status, message, .. }: Failure) -> Response {
    let content = html! {
        div.empty {
            h1 { "That cannot be shown" }
            p.message { (prose(&message)) }
            a.button href="/" { "Back to the runs" }
        }
    };
    (status, Html(Page::Error.frame("Error", content))).into_response()
}

pub(super) async fn not_found() -> Response {
    error_page(Error::of(ErrorKind::NotFound, "there is no page at this address").into())
}

/// A file for the browser to save, from its name and its content, or else an error page.
pub(super) fn attachment(made: Result<(String, Vec<u8>), Failure>) -> Response {
    match made {
        Ok((name, content)) => {
            let name = String::from_iter(form_urlencoded::byte_serialize(name.as_bytes()));
            let disposition = format!("attachment; filename*=UTF-8''{}", name.replace('+', "%20"));
            ([(header::CONTENT_DISPOSITION, disposition)], content).into_response()
        }
        Err(failure) => error_page(failure),
    }
}

pub(super) fn url(path: &str, query: &[(&str, &str)]) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    format!("{path}?{query}")
}

/// The address of a position with `more` in its query, as `assets/address.js` reads it.
pub(super) fn board_url(
    rules: Rules,
    position: &PositionText,
    more: Vec<(&str, String)>,
) -> String {
    let mut query = vec![("game", rules.name().to_owned())];
    if let Rules::Stones(Stones { pile, take }) = rules {
        query.extend([("pile", pile.to_string()), ("take", take.to_string())]);
    }
    query.extend(position.start.clone().map(|start| ("start", start)));
    query.push(("moves", position.moves.clone()));
    query.extend(more);

    query.retain(|(_, value)| !value.is_empty());
    url("/board", &Vec::from_iter(query.iter().map(|(key, value)| (*key, value.as_str()))))
}
