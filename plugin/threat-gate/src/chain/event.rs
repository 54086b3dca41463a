//! What we write into a chain.
//!
//! entropy-guard restores its state from any entry, whoever wrote it, so none of these may take one of its kinds
//! (`init`, `reset`, `gate_decision`, ...) or fields (`gear`, `sigma`, `cycle`, `suspended`, ...).

use serde::Serialize;

use crate::{Alert, Deviation, Level, Reading};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Event {
    Init {
        window_size: usize,
    },
    /// A reloaded config changed the window's size.
    Resize {
        window_size: usize,
    },
    Reset {},
    Signal {
        tool: String,
        refused: bool,
    },
    Level {
        from: Level,
        to: Level,
        score: f64,
        window: Vec<String>,
        rules: Reading,
        deviation: Box<Deviation>,
    },
    Alert(Alert),
    /// A verdict that stopped a call. `command` is masked and clipped.
    Stop {
        tool: String,
        action: String,
        rule: Option<String>,
        command: String,
    },
    /// A person let a stopped call run, `by` an approval or a token.
    Grant {
        tool: String,
        by: String,
        command: String,
    },
    Seal {
        sealed_through_seq: f64,
        sealed_forks: usize,
        sealed_interleaved: usize,
        chained_before: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
}

pub const ALERT: &str = "threat_alert";
pub const SEAL: &str = "chain_seal";

impl Event {
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Init { .. } => "threat_init",
            Self::Resize { .. } => "threat_resize",
            Self::Reset {} => "threat_reset",
            Self::Signal { .. } => "threat_signal",
            Self::Level { .. } => "threat_level",
            Self::Alert(_) => ALERT,
            Self::Stop { .. } => "guard_stop",
            Self::Grant { .. } => "guard_grant",
            Self::Seal { .. } => SEAL,
        }
    }
}
