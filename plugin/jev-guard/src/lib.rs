//! Judges one command: rules and evidence offline, and Jev for what those leave unsettled.

pub mod approval;
pub mod budget;
pub mod guarded;
pub mod offline;
pub mod policy;
pub mod rules;
pub mod verdict;
