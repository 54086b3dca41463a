//! What the guard remembers about a session: in memory under DSH, handed over in a swap, in a locked file for hooks.

mod file;
mod made;

pub use self::made::Made;
