//! The vocabulary of git: what the analysis asks about a repository, and what a command discards in one.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GitQuery {
    /// One line: the absolute path of the work tree.
    TopLevel,
}

/// Git state that lives outside the work tree's files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GitState {
    /// One stash by its number, or all of them.
    Stash(Option<usize>),
    /// A reference by its full name, with the commits that only it reaches.
    Reference(String),
}
