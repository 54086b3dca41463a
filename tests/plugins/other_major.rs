//! A plugin built against interface 2.

const VERSION: &str = "2.0.0";

include!("foreign_module.rs");
