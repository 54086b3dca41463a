//! The connection to the service, and the thread that keeps it alive between calls.

use std::sync::OnceLock;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use messages::Lang;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Certificate, Client, Url, redirect};
use serde::Deserialize;
use serde_json::Value;
use tokio::runtime::{Builder, Handle};

use super::question::QUESTION_ID;
use super::{Cancel, Failure, FailureKind, Key, Roots, Unusable, Usage};

/// A real answer is a few hundred bytes.
const MAX_REPLY_BYTES: usize = 1 << 20;
const IDLE_CONNECTION: Duration = Duration::from_secs(90);

pub struct Answer {
    pub p: f64,
    pub model: Option<String>,
    pub usage: Option<Usage>,
}

pub struct Transport {
    endpoint: String,
    roots: Roots,
    /// Made for the first request that is really sent, since it reads the system's certificates.
    connection: OnceLock<Result<Connection, Failure>>,
    runtime: Handle,
    stop: Cancel,
    driver: Option<JoinHandle<()>>,
}

struct Connection {
    endpoint: Url,
    client: Client,
    unusable: Vec<Unusable>,
}

impl Transport {
    pub fn start(endpoint: &str, roots: &Roots) -> Result<Self, Failure> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(|error| Failure::network(&error))?;
        let (handle, stop) = (runtime.handle().clone(), Cancel::default());
        let signal = stop.clone();
        let driver = thread::Builder::new().name("jev".into()).spawn(move || {
            runtime.block_on(signal.cancelled());
            // A name lookup that hangs must not hold up the end of the process.
            runtime.shutdown_background();
        });
        let driver = Some(driver.map_err(|error| Failure::network(&error))?);
        let (endpoint, roots) = (endpoint.into(), roots.clone());
        Ok(Self { endpoint, roots, connection: OnceLock::new(), runtime: handle, stop, driver })
    }

    /// Runs `work` on the calling thread. Cancelling drops it, and with it any request.
    pub fn wait<T>(&self, work: impl Future<Output = T>, cancel: &Cancel) -> Option<T> {
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = cancel.cancelled() => None,
                result = work => Some(result),
            }
        })
    }

    pub async fn post(&self, key: &Key, body: Vec<u8>, deadline: Instant) -> Result<Answer, Failure> {
        let connection = self.connection.get_or_init(|| Connection::new(&self.endpoint, &self.roots));
        let connection = connection.as_ref().map_err(Failure::clone)?;
        let request = connection.client.post(connection.endpoint.clone()).bearer_auth(key.reveal()).body(body);
        let request = request.header(CONTENT_TYPE, "application/json").header(ACCEPT, "application/json");
        let request = request.timeout(deadline.saturating_duration_since(Instant::now()));
        let mut response = request.send().await.map_err(|error| connection.explain(error.into()))?;
        let mut reply = Vec::new();
        while reply.len() < MAX_REPLY_BYTES
            && let Some(chunk) = response.chunk().await?
        {
            reply.extend(chunk);
        }
        if !response.status().is_success() {
            return Err(Failure::refusal(response.status(), response.headers(), &String::from_utf8_lossy(&reply)));
        }
        Answer::read(&reply).ok_or(FailureKind::Shape.into())
    }
}

impl Connection {
    fn new(endpoint: &str, roots: &Roots) -> Result<Self, Failure> {
        let endpoint: Url = endpoint.parse().map_err(|error| Failure::network(&error))?;
        let mut client = Client::builder()
            .user_agent(concat!("dsh-guard/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .pool_idle_timeout(IDLE_CONNECTION);
        if endpoint.scheme() != "https" {
            // A proxy could read the key in plain HTTP, and rewrite the answer.
            return Ok(Self { endpoint, client: client.no_proxy().build()?, unusable: Vec::new() });
        }
        let (certificates, unusable) = roots.load();
        for certificate in certificates {
            client = client.add_root_certificate(Certificate::from_der(&certificate)?);
        }
        Ok(Self { endpoint, client: client.build()?, unusable })
    }

    /// A file that gave no certificate is the likely reason why one is not trusted.
    fn explain(&self, mut failure: Failure) -> Failure {
        if let (FailureKind::Certificate, Some(detail)) = (failure.kind, &mut failure.detail) {
            for unusable in &self.unusable {
                *detail += &format!("; {}", crate::mask(&unusable.text(Lang::En)));
            }
        }
        failure
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.stop.cancel();
        self.driver.take().map(JoinHandle::join);
    }
}

impl Answer {
    fn read(reply: &[u8]) -> Option<Self> {
        let reply: Value = serde_json::from_slice(reply).ok()?;
        Some(Self {
            p: reply["answers"][QUESTION_ID]["noul"].as_f64().filter(|p| (0.0..=1.0).contains(p))?,
            model: reply["model"].as_str().map(|model| crate::mask::excerpt(model, 80)),
            usage: Usage::deserialize(&reply["usage"]).ok(),
        })
    }
}
