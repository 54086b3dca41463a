//! A project's tools: compilers, package managers, task runners and frameworks.

pub mod frameworks;
pub mod node_packages;
pub mod packages;
pub mod task_runners;
pub mod toolchains;
