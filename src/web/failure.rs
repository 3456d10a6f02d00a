//! An error on its way to the browser.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use fliplab_core::error::{Error, ErrorKind};
use serde::Serialize;

/// The response of a JSON route.
pub(super) type JsonResult<T> = Result<Json<T>, Failure>;

#[derive(Clone, Serialize)]
pub(super) struct Failure {
    #[serde(skip)]
    pub(super) status: StatusCode,
    pub(super) message: String,
    /// The line and the column of the error in a config, from 1.
    place: Option<(usize, usize)>,
}

impl Failure {
    pub(super) fn busy(message: &str) -> Self {
        Self { status: StatusCode::TOO_MANY_REQUESTS, message: message.into(), place: None }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::NotAllowed => StatusCode::FORBIDDEN,
            ErrorKind::Engine => StatusCode::BAD_GATEWAY,
            _ => StatusCode::BAD_REQUEST,
        };
        let place = error.line_and_column();
        // The editor marks the line itself.
        let error = if place.is_some() { error.without_place() } else { error };
        Self { status, message: error.without_cli_help().to_string(), place }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
