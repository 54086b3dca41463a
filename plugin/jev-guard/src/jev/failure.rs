//! Why Jev gave no answer, and whether the next request would fare the same.

use std::error::Error;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822;
use messages::{Lang, jev as say};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::mask::excerpt;

const MAX_DETAIL: usize = 300;
const MAX_WAIT_SECONDS: f64 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    NoKey,
    Quota,
    Auth,
    Region,
    Request,
    RateLimit,
    Server,
    /// The CDN in front of the service refused; the key was never checked.
    Edge,
    Timeout,
    Network,
    /// A success whose body holds no probability.
    Shape,
    Cancelled,
    #[serde(other)]
    Unknown,
}

impl FailureKind {
    pub fn label(self, lang: Lang) -> String {
        let label = match self {
            Self::NoKey => say::failure_no_key,
            Self::Quota => say::failure_quota,
            Self::Auth => say::failure_auth,
            Self::Region => say::failure_region,
            Self::Request => say::failure_request,
            Self::RateLimit => say::failure_rate_limit,
            Self::Server => say::failure_server,
            Self::Edge => say::failure_edge,
            Self::Timeout => say::failure_timeout,
            Self::Network => say::failure_network,
            Self::Shape => say::failure_shape,
            Self::Cancelled => say::failure_cancelled,
            Self::Unknown => say::failure_unknown,
        };
        label(lang)
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// Any other request would fail too, so a cooldown starts.
    pub lasting: bool,
    pub status: Option<u16>,
    /// The cause in the words of the service or the system, masked.
    pub detail: Option<String>,
    /// How long the service asked us to send nothing.
    pub wait: Option<Duration>,
}

impl From<FailureKind> for Failure {
    fn from(kind: FailureKind) -> Self {
        Self { kind, lasting: false, status: None, detail: None, wait: None }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() { FailureKind::Timeout.into() } else { Self::network(&error.without_url()) }
    }
}

impl Failure {
    pub fn network(error: &dyn Error) -> Self {
        let root = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
        Self { detail: Some(excerpt(&root.to_string(), MAX_DETAIL)), ..FailureKind::Network.into() }
    }

    pub fn refusal(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        use FailureKind::*;
        let status = status.as_u16();
        let json: Option<Value> = serde_json::from_str(body).ok();
        let is_page = body.trim_start().starts_with('<');
        let error_type = json.as_ref().and_then(|json| json["detail"]["error_type"].as_str());
        let (kind, lasting) = match (status, error_type) {
            (429, _) => (RateLimit, false),
            (402, _) | (400..500, Some("billing_error")) => (Quota, true),
            (401 | 403, _) if is_page => (Edge, false),
            (401 | 403, _) => (Auth, true),
            (451, _) => (Region, true),
            (404 | 422, _) | (400, Some("api_usage_error")) => (Request, true),
            (400 | 413 | 415, _) => (Request, false),
            (408, _) => (Timeout, false),
            (500.., _) => (Server, false),
            _ => (Unknown, false),
        };
        let message = json.as_ref().map_or(Some(body).filter(|_| !is_page), message_of).unwrap_or_default();
        let request_id = header(headers, "x-typesafe-request-id").map(|id| format!(" [{id}]")).unwrap_or_default();
        let detail = excerpt(format!("HTTP {status}{request_id} {}", message.trim()).trim_end(), MAX_DETAIL);
        let wait = wait_of(headers).filter(|_| matches!(kind, RateLimit | Server));
        Self { kind, lasting, status: Some(status), detail: Some(detail), wait }
    }
}

/// Never the whole body, which may echo the request.
fn message_of(json: &Value) -> Option<&str> {
    [
        "",
        "/error",
        "/error/message",
        "/message",
        "/detail",
        "/detail/message",
        "/detail/0/msg",
        "/detail/error_type",
        "/title",
    ]
    .into_iter()
    .find_map(|place| json.pointer(place)?.as_str())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn wait_of(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| header(headers, name)?.parse::<f64>().ok();
    let date = header(headers, "retry-after").and_then(|date| rfc2822::parse(date).ok());
    let until_date = date.map(|date| date.timestamp().duration_since(Timestamp::now()).as_secs_f64());
    let waits = [number("retry-after-ms").map(|ms| ms / 1000.0), number("retry-after"), until_date];
    let seconds = waits.into_iter().flatten().find(|seconds| *seconds >= 0.0)?;
    Some(Duration::from_secs_f64(seconds.min(MAX_WAIT_SECONDS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_comes_from_the_first_readable_header_and_is_capped() {
        let wait = |pairs: &[(&'static str, &str)]| {
            let headers = pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            wait_of(&headers.collect()).map(|wait| wait.as_millis())
        };
        assert_eq!(wait(&[("retry-after-ms", "250"), ("retry-after", "9")]), Some(250));
        assert_eq!(wait(&[("retry-after-ms", "-1"), ("retry-after", "1.5")]), Some(1500));
        assert_eq!(wait(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]), Some(60_000));
        assert_eq!(wait(&[("retry-after", "inf")]), Some(60_000));
        assert_eq!(wait(&[("retry-after", "NaN"), ("retry-after-ms", "soon")]), None);
    }
}
