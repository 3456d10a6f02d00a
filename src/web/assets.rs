//! The scripts and style sheets, which are compiled in.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use fliplab_lab::report::STYLES;

macro_rules! assets {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = &assets![
    "address.js",
    "alert.js",
    "analysis.js",
    "analyst.js",
    "board.css",
    "board.js",
    "book.js",
    "controls.js",
    "drafts.js",
    "editor.js",
    "experiment.css",
    "experiment.js",
    "field.js",
    "game.js",
    "graph.js",
    "history.css",
    "history.js",
    "icon.svg",
    "importer.js",
    "job.js",
    "lab.js",
    "mistake.js",
    "page.css",
    "page.js",
    "picker.js",
    "reference.js",
    "report.js",
    "squares.js",
    "state.js",
    "view.js"
];

pub(super) async fn asset(Path(name): Path<String>) -> Response {
    let content = match ASSETS.iter().find(|(known, _)| *known == name) {
        Some((_, content)) => (*content).to_owned(),
        None if name == "report.css" => STYLES.concat(),
        None => return StatusCode::NOT_FOUND.into_response(),
    };
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    ([(header::CONTENT_TYPE, kind)], content).into_response()
}
