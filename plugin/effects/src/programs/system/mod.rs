//! Programs that manage the machine itself.

pub mod administration;
pub mod disks;
pub mod guard;
