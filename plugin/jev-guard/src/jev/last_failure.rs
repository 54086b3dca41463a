//! The last request that failed, shared by every process through `last-failure.json`.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use messages::{Lang, jev as say};
use serde::{Deserialize, Serialize};

use super::{Failure, FailureKind};
use crate::clock;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LastFailure {
    pub at: Timestamp,
    pub kind: FailureKind,
    pub detail: Option<String>,
    /// When Jev first answered after it.
    pub answered_at: Option<Timestamp>,
    /// A person has seen to it, with `status --clear` or a new key.
    #[serde(default)]
    pub cleared: bool,
}

impl LastFailure {
    /// When, why, and whether Jev has answered since.
    pub fn text(&self, lang: Lang) -> String {
        let local = |time: Timestamp| time.to_zoned(TimeZone::system()).strftime("%F %T").to_string();
        let cause = match &self.detail {
            Some(detail) => format!("{} ({detail})", self.kind.label(lang)),
            None => self.kind.label(lang),
        };
        match self.answered_at {
            Some(answered) => say::last_failure_over(lang, local(self.at), cause, local(answered)),
            None => say::last_failure(lang, local(self.at), cause),
        }
    }
}

/// A write that fails changes no verdict: the status names a file that cannot be written.
pub struct LastFailureFile {
    pub path: PathBuf,
}

impl LastFailureFile {
    /// A damaged file records none.
    pub fn read(&self) -> Option<LastFailure> {
        serde_json::from_str(&storage::read_state(&self.path).ok()?).ok()
    }

    pub(super) fn record(&self, failure: &Failure) -> io::Result<()> {
        let _lock = storage::lock(&self.path);
        let detail = failure.detail.clone();
        self.write(&LastFailure { at: clock::now(), kind: failure.kind, detail, answered_at: None, cleared: false })
    }

    /// Writes only for the first answer after a failure.
    pub(super) fn record_answer(&self) -> io::Result<()> {
        if self.unanswered().is_none() {
            return Ok(());
        }
        let _lock = storage::lock(&self.path);
        match self.unanswered() {
            Some(failure) => self.write(&LastFailure { answered_at: Some(clock::now()), ..failure }),
            None => Ok(()),
        }
    }

    /// Says whether there was a failure to clear. It stays on record.
    pub fn clear(&self) -> io::Result<bool> {
        if self.unanswered().is_none() {
            return Ok(false);
        }
        let _lock = storage::lock(&self.path);
        match self.unanswered() {
            Some(failure) if !failure.cleared => self.write(&LastFailure { cleared: true, ..failure }).map(|()| true),
            _ => Ok(false),
        }
    }

    /// Something other than a file in its place would hide every failure.
    pub(crate) fn try_write(&self) -> io::Result<()> {
        if self.path.exists() {
            storage::open(&self.path)?;
        }
        Ok(())
    }

    fn unanswered(&self) -> Option<LastFailure> {
        self.read().filter(|failure| failure.answered_at.is_none())
    }

    fn write(&self, failure: &LastFailure) -> io::Result<()> {
        storage::replace(&self.path, (serde_json::to_string_pretty(failure)? + "\n").as_bytes())
    }
}
