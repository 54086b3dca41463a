//! Programs that copy, pack, move and delete files.

pub mod archives;
pub mod copying;
pub mod deleting;
pub mod mirroring;
