//! A plugin that claims interface 1, but has another layout.

const VERSION: &str = "1.0.0";

include!("foreign_module.rs");
