//! Joins the guards: per-session state under locks, and the way of a call through the crates below.

mod config;
mod environment;
mod workers;

pub use config::{Config, ConfigProblem, Project, Projects};
pub use environment::{Environment, Places, absolute};
pub use workers::{Workers, with_big_stack};
