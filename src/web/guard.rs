//! Keeps other sites from driving the lab, and pages from running anything but our scripts.

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

/// In bytes. It leaves room for the largest config, as JSON.
pub(super) const LARGEST_REQUEST: usize = 2 << 20;

const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

pub(super) async fn guard(request: Request, next: Next) -> Response {
    let mut response = match refusal(request.method(), request.headers()) {
        Some(refusal) => refusal.into_response(),
        None => next.run(request).await,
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
        (length > Some(LARGEST_REQUEST)).then_some((StatusCode::PAYLOAD_TOO_LARGE, ""))
    }
}

/// Any other name could be made to lead here by whoever owns it. The port may be a tunnel's.
fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    ["127.0.0.1", "localhost"].contains(&name) && port.parse::<u16>().is_ok()
}
