//! Why a plugin cannot be used. Each cause prints as one line, in the user's language.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use messages::text::{clipped, printable};
use messages::{Lang, plugin as say};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", say::file_error(lang(), .0.display(), .1))]
    File(PathBuf, io::Error),
    #[error("{}", say::not_a_library(lang(), one_line(.0)))]
    NotALibrary(String),
    #[error("{}", say::not_a_plugin(lang()))]
    NotAPlugin,
    #[error("{}", say::other_interface(lang(), .found, .expected))]
    OtherInterface { found: u32, expected: u32 },
    #[error("{}", say::other_layout(lang()))]
    OtherLayout,
    #[error("{}", say::bad_version(lang(), format_args!("{:?}", .0)))]
    BadVersion(String),
    #[error("{}", say::changed(lang(), .0.display()))]
    Changed(PathBuf),
    #[error("{}", say::failed(lang(), .0.name(), one_line(.1)))]
    Failed(Step, String),
    #[error("{}", say::hung(lang(), .0.name(), .0.deadline().as_secs()))]
    Hung(Step),
    #[error("{}", say::crashed(lang(), .0))]
    Crashed(std::process::ExitStatus),
    /// One of the other causes, as the process of a trial printed it.
    #[error("{0}")]
    Trial(String),
    #[error("{}", say::bad_choices(lang(), .0.display(), one_line(.1)))]
    BadChoices(PathBuf, String),
    #[error("{}", say::unknown_version(lang(), one_line(.0)))]
    UnknownVersion(String),
    #[error("{}", say::ambiguous_version(lang(), .0, .1))]
    AmbiguousVersion(String, String),
    #[error("{}", say::nothing_to_roll_back(lang()))]
    NothingToRollBack,
    #[error("{}", say::host_stopped(lang()))]
    Stopped,
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::File(path.to_owned(), error)
    }
}

/// A stage in a plugin's life that the host puts a deadline on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Load,
    SelfTest,
    Configure,
    HandOver,
    ShutDown,
}

impl Step {
    pub(crate) fn deadline(self) -> Duration {
        Duration::from_secs(match self {
            Self::SelfTest => 10,
            Self::Load | Self::Configure => 5,
            // Callers, or the host's exit, wait for these.
            Self::HandOver | Self::ShutDown => 2,
        })
    }

    fn name(self) -> String {
        match self {
            Self::Load => say::step_load(lang()),
            Self::SelfTest => say::step_self_test(lang()),
            Self::Configure => say::step_configure(lang()),
            Self::HandOver => say::step_hand_over(lang()),
            Self::ShutDown => say::step_shut_down(lang()),
        }
    }
}

/// The language of all errors, where the environment is not to choose it.
pub static LANG: OnceLock<Lang> = OnceLock::new();

pub(crate) fn lang() -> Lang {
    LANG.get().copied().unwrap_or_else(|| Lang::from_env(|name| std::env::var(name).ok()))
}

fn one_line(text: &str) -> String {
    printable(&clipped(text, 300)).into_owned()
}
