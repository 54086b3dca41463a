//! Programs that read, print, filter and edit text.

pub mod editors;
pub mod lines;
pub mod printing;
pub mod reading;
