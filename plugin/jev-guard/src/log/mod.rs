//! `guard.log`: one JSON line for each judged call, appended by any number of processes.

mod read;
mod stats;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use messages::Lang;
use parking_lot::Mutex;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

pub use self::read::Entry;
pub use self::stats::Stats;
use crate::mask::excerpt;
use crate::{Opinion, Token};

const FORMAT_VERSION: u32 = 1;
const MAX_TEXT: usize = 500;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Row<'a> {
    pub tool: &'a str,
    pub action: &'a str,
    /// What the host was told: `allow`, `ask` or `deny`.
    pub decision: &'a str,
    pub source: &'a str,
    pub ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<&'a str>,
    #[serde(serialize_with = "masked")]
    pub command: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<&'a Token>,
    /// The action that the token lifted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overridden: Option<&'a str>,
    #[serde(flatten)]
    pub opinion: Option<&'a Opinion>,
}

#[derive(Serialize)]
struct Judgment<'a> {
    #[serde(flatten)]
    row: &'a Row<'a>,
    /// For a stop, the token of the whole command, which the masked text would not give.
    #[serde(skip_serializing_if = "Option::is_none")]
    offer: Option<Token>,
}

#[derive(Serialize)]
struct Line<T> {
    at: String,
    v: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'static str>,
    #[serde(flatten)]
    body: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

pub struct Log {
    pub file: PathBuf,
    max_bytes: u64,
    /// Lines that wait for a flush.
    deferred: Mutex<Vec<u8>>,
    /// Why this process's last line was lost, if it was.
    failure: Mutex<Option<io::Error>>,
}

impl Log {
    pub(crate) fn new(file: PathBuf, max_bytes: u64) -> Self {
        Self { file, max_bytes, deferred: Mutex::default(), failure: Mutex::default() }
    }

    /// Never fails: a line that is lost shows in the status.
    pub fn append(&self, row: &Row<'_>) {
        self.defer(row);
        self.flush();
    }

    /// Touches no file: the row waits for the next [`Self::flush`].
    pub fn defer(&self, row: &Row<'_>) {
        let warning = row.opinion.and_then(|opinion| opinion.warning(Lang::En));
        if let Some(opinion) = row.opinion.filter(|opinion| opinion.starts_cooldown) {
            self.write(None, json!({ "level": "warn", "errorKind": opinion.error_kind }), warning.clone());
        }
        let offer = (row.decision != "allow").then(|| Token::of(row.command));
        self.write(None, Judgment { row, offer }, warning);
    }

    /// Records something that is not a judgment. `fields` is an object.
    pub fn event(&self, name: &'static str, fields: Value) {
        self.write(Some(name), fields, None);
        self.flush();
    }

    pub fn flush(&self) {
        let mut failure = self.failure.lock();
        let lines = std::mem::take(&mut *self.deferred.lock());
        if !lines.is_empty() {
            *failure = self.write_lines(&lines).err();
        }
    }

    pub(crate) fn try_write(&self) -> io::Result<()> {
        if let Some(error) = &*self.failure.lock() {
            return Err(io::Error::other(error.to_string()));
        }
        self.open()?.write(&[]).map(drop)
    }

    fn write(&self, event: Option<&'static str>, body: impl Serialize, warning: Option<String>) {
        let line = Line { at: format!("{:.3}", Timestamp::now()), v: FORMAT_VERSION, event, body, warning };
        let mut bytes = Vec::with_capacity(1024);
        if serde_json::to_writer(&mut bytes, &line).is_ok() {
            bytes.push(b'\n');
            self.deferred.lock().append(&mut bytes);
        }
    }

    fn write_lines(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.open()?;
        if file.metadata()?.len() > self.max_bytes && self.rotate().is_ok() {
            file = self.open()?;
        }
        // One write in append mode, so lines from different processes never mix.
        file.write_all(bytes)
    }

    fn open(&self) -> io::Result<File> {
        // Opening a FIFO would wait for a reader. A device, such as `/dev/null`, is a way to turn the log off.
        #[cfg(unix)]
        if fs::metadata(&self.file).is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_fifo(&file.file_type())) {
            return Err(io::Error::other("a FIFO"));
        }
        let open = || storage::private_file().append(true).create(true).open(&self.file);
        open().or_else(|_| storage::ensure_parent(&self.file).and_then(|_| open()))
    }

    /// Of several processes that find the log full, only the first still does once it has the lock.
    fn rotate(&self) -> io::Result<()> {
        let _lock = storage::lock(&self.file)?;
        if fs::metadata(&self.file).is_ok_and(|file| file.len() > self.max_bytes) {
            fs::rename(&self.file, self.older_file())?;
        }
        Ok(())
    }

    fn older_file(&self) -> PathBuf {
        storage::with_suffix(&self.file, ".1")
    }
}

fn masked<S: Serializer>(text: &&str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&excerpt(text, MAX_TEXT))
}
