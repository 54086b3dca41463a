//! Watches a session's trajectory: a score for its shape, alerts for what it means, and an audit chain of both.

mod alerts;
mod baseline;
pub mod chain;
mod report;
mod score;
mod session;
mod settings;
mod timeline;

pub use alerts::{Alert, AlertKind, Conduct, Fate, Surroundings};
pub use baseline::{Deviation, History};
pub use score::{Level, Reading};
pub use session::{STATUS_TOOL, Session};
pub use settings::Settings;
pub use timeline::Timeline;
