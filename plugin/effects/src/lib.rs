//! Command text in, what it would do out. Runs nothing, and reads the disk only through [`Disk`].

mod context;
mod credential;
mod disk;
mod effect;
mod git;
mod hazard;
mod path;

pub use context::{Context, Language, Shell};
pub use disk::{Disk, Kind, NoDisk, Stat};
pub use effect::{Analysis, Command, Destruction, Effect, Limit, Problem, Relocation, Resource, Script, Step};
pub use git::{GitFiles, GitQuery, GitState};
pub use hazard::Hazard;
pub use path::{AbsPath, bytes_of, text_of};

/// The stack that a thread needs to call [`analyse`] on any input.
pub const STACK_BYTES: usize = 256 << 20;

pub fn analyse(_language: Language, _text: &str, _context: Context<'_>, _disk: &dyn Disk) -> Analysis {
    let problem = Some(Problem::Syntax { detail: "no parser".into() });
    Analysis { problem, ..Analysis::default() }
}
