//! One look at the disk, for one call.

use std::time::{Duration, Instant};

use effects::{AbsPath, Limit};

use crate::{Patterns, Repositories};

/// Whose files are where.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub home: &'a AbsPath,
    pub temp: &'a AbsPath,
    /// The session's folder. It is user data even under the temp folder, and relative patterns start from it.
    pub workspace: Option<&'a AbsPath>,
    pub patterns: &'a Patterns,
}

/// The disk as it is now. It remembers what it has read, so make a new one for each call; that costs nothing.
pub struct Survey<'a> {
    pub repositories: &'a Repositories,
    pub setting: Setting<'a>,
    pub(crate) deadline: Instant,
}

impl<'a> Survey<'a> {
    /// Starts the time budget of [`Limit::Time`].
    pub fn new(repositories: &'a Repositories, setting: Setting<'a>) -> Self {
        Self { repositories, setting, deadline: Instant::now() + Duration::from_millis(Limit::Time.value() as u64) }
    }

    /// Gives it another budget, counted from now.
    pub fn with_budget(self, budget: Duration) -> Self {
        Self { deadline: Instant::now() + budget, ..self }
    }
}
