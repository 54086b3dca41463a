//! How the guard is doing: the key, any cooldown, and files that it cannot write.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use messages::text::printable;
use messages::{Lang, jev as say};
use serde::Serialize;

use crate::jev::{Degraded, KeySource, NoKey};
use crate::{DegradePolicy, Services, clock};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Jev can be asked, and every file can be written.
    pub healthy: bool,
    pub model: String,
    pub key: Option<KeySource>,
    #[serde(skip)]
    no_key: Option<NoKey>,
    /// Set while a cooldown lasts.
    pub degraded: Option<Degraded>,
    /// A cooldown has ended, and the next request will show whether Jev is back.
    pub probe_due: bool,
    pub degrade_policy: DegradePolicy,
    pub tokens: usize,
    pub log: PathBuf,
    pub unwritable: Vec<Unwritable>,
}

#[derive(Debug, Serialize)]
pub struct Unwritable {
    pub path: PathBuf,
    pub error: String,
}

impl Services {
    /// `credential` is the key from the host's own store, if it has one.
    pub fn status(&self, credential: Option<&str>) -> Status {
        let key = self.jev.keys.find(credential);
        let recorded = self.jev.health.read();
        let degraded = recorded.clone().filter(Degraded::is_cooling);
        let writes = [(&self.state_folder, try_folder(&self.state_folder)), (&self.log.file, self.log.try_write())];
        let unwritable: Vec<_> = writes
            .into_iter()
            .filter_map(|(path, result)| Some(Unwritable { path: path.clone(), error: result.err()?.to_string() }))
            .collect();
        Status {
            healthy: key.is_ok() && degraded.is_none() && unwritable.is_empty(),
            model: self.jev.settings.model.clone(),
            key: key.as_ref().ok().map(|key| key.source.clone()),
            no_key: key.err(),
            probe_due: recorded.is_some() && degraded.is_none(),
            degraded,
            degrade_policy: self.jev.settings.degrade_policy,
            tokens: self.tokens.list().map_or(0, |grants| grants.len()),
            log: self.log.file.clone(),
            unwritable,
        }
    }
}

impl Status {
    pub fn text(&self, lang: Lang) -> String {
        let mut lines = vec![match &self.degraded {
            Some(state) => say::status_degraded(lang, state.kind.label(lang), clock::minutes_until(state.until)),
            None if !self.unwritable.is_empty() => say::status_unwritable(lang),
            None if self.key.is_none() => say::status_offline(lang),
            None => say::status_healthy(lang, &self.model),
        }];
        if let Some(state) = &self.degraded {
            lines.push(self.degrade_policy.meaning(lang));
            lines.extend(state.detail.as_ref().map(|detail| say::status_detail(lang, detail)));
            lines.push(say::status_retry_now(lang));
        }
        lines.extend(self.probe_due.then(|| say::status_probe_due(lang)));
        lines.extend(self.key.as_ref().map(|source| say::status_key(lang, source.text(lang))));
        lines.extend(self.no_key.as_ref().map(|cause| cause.text(lang)));
        lines.push(say::status_tokens(lang, self.tokens));
        lines.push(say::status_log(lang, self.log.display()));
        lines.extend(self.unwritable.iter().map(|file| say::cannot_write(lang, file.path.display(), &file.error)));
        lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}

/// A full disk shows only when a byte is written.
fn try_folder(folder: &Path) -> io::Result<()> {
    storage::create_private_dir(folder)?;
    tempfile::tempfile_in(folder)?.write_all(b"\n")
}
