//! Keeps other sites and users from driving the lab, and pages from running anything but our
//! scripts.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::token::Token;

/// Enough for the largest config, as JSON.
pub(super) const MAX_REQUEST_BYTES: usize = 2 << 20;

const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

const NO_TOKEN: &str = "This lab is private. Open the address that `fliplab serve` printed, which \
    has its token, and then come back to this one.";

pub(super) async fn guard(State(token): State<Token>, request: Request, next: Next) -> Response {
    let mut response = if let Some(refusal) = refusal(request.method(), request.headers()) {
        refusal.into_response()
    } else if let Some(address) = token.taken_from(request.uri()) {
        ([(header::SET_COOKIE, token.cookie())], Redirect::temporary(&address)).into_response()
    } else if token.is_in_cookies(request.headers()) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, NO_TOKEN).into_response()
    };

    if response.status() == StatusCode::PAYLOAD_TOO_LARGE {
        response = (response.status(), "This is past the limit of 2 MiB.").into_response();
    }
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(method: &Method, headers: &HeaderMap) -> Option<(StatusCode, &'static str)> {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let host = text(header::HOST.as_str()).unwrap_or_default();

    // Another site may link to a page, and do nothing else.
    let is_link = method == Method::GET && text("sec-fetch-mode") == Some("navigate");
    let is_other_site = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
    let is_other_origin = text("origin").is_some_and(|origin| origin != format!("http://{host}"));
    let length = text("content-length").and_then(|length| length.parse::<usize>().ok());

    if !is_loopback(host) {
        Some((StatusCode::FORBIDDEN, "fliplab answers only as 127.0.0.1 or localhost."))
    } else if is_other_origin || is_other_site && !is_link {
        Some((StatusCode::FORBIDDEN, "fliplab takes no requests from another site."))
    } else {
        (length > Some(MAX_REQUEST_BYTES)).then_some((StatusCode::PAYLOAD_TOO_LARGE, ""))
    }
}

/// The owner of any other name could point it here (DNS rebinding). The port may be a tunnel's.
fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    ["127.0.0.1", "localhost"].contains(&name) && port.parse::<u16>().is_ok()
}
