//! Watches a session's trajectory: a score for its shape, alerts for what it means, and an audit chain of both.

mod baseline;
pub mod chain;
mod score;
mod session;
mod settings;

pub use baseline::{Deviation, History};
pub use score::{Level, Reading};
pub use session::{STATUS_TOOL, Session};
pub use settings::Settings;
