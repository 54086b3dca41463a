//! A path in, and out whether its owner could get it back. Reads the disk and git's files; runs and writes nothing.
//!
//! One call goes like this:
//! 1. [`Survey::new`], which costs nothing, and `effects::analyse` with the survey as its disk.
//! 2. [`Survey::assess`] for the verdict.
//! 3. If the call is to run: [`Survey::to_keep`] for undo, and [`Survey::before_call`].
//! 4. Once it has run, on a new survey: [`Survey::after_call`].

mod archive;
mod assessment;
mod disk;
mod doomed;
mod git;
mod judge;
mod keep;
mod patterns;
mod provenance;
mod rebuildable;
mod stamp;
mod survey;
mod words;

pub use assessment::{Answer, Assessment, Doubt, Finding, Ground, Loss, Lost, Subject, Why};
pub use disk::real_path;
pub use git::Repositories;
pub use keep::{Keep, KeptCommit, KeptPath};
pub use patterns::{PatternError, Patterns};
pub use provenance::{Pending, Provenance, file_tool};
pub use rebuildable::is_named_like_output;
pub use survey::{Setting, Survey};
