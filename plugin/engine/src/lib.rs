//! Joins the guards: per-session state under locks, and the way of a call through the crates below.

mod config;
mod engine;
mod environment;
mod judge;
mod pipeline;
mod selftest;
mod session;
mod workers;

pub use config::{Config, ConfigProblem};
pub use engine::Engine;
pub use environment::{Environment, Places, absolute};
pub use judge::{Act, Host, Judge, Judgement, Request};
pub use selftest::{Check, selftest};
pub use workers::with_big_stack;
