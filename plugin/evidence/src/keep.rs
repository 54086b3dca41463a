//! What undo must copy before a call runs.

use effects::{AbsPath, Analysis, Destruction, Kind};

use crate::Survey;

/// All that the call destroys or edits, that git cannot bring back and that is not rebuildable.
/// The session's own files and scratch are in it; what the call erases on purpose is not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keep {
    /// Files, symlinks and empty folders, each once. Symlinks in the folders above each are resolved.
    pub paths: Vec<KeptPath>,
    pub commits: Vec<KeptCommit>,
    /// The size of `paths`.
    pub bytes: u64,
    /// The list stopped short: past the caller's limit or the time budget, or at a folder that cannot be read.
    pub incomplete: bool,
}

impl Keep {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.commits.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptPath {
    pub path: AbsPath,
    pub kind: Kind,
    pub size: u64,
    /// `None` for an edit.
    pub how: Option<Destruction>,
}

/// The tip of a stash or reference that the call drops or moves, and that nothing else reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptCommit {
    /// The repository's common git folder, such as `/app/.git`.
    pub git_dir: AbsPath,
    /// The full name: `refs/heads/feature`, or `refs/stash` for every stash.
    pub reference: String,
    /// In hexadecimal.
    pub id: String,
    /// A stash's line in the reflog; otherwise empty.
    pub message: String,
}

impl Survey<'_> {
    /// Lists what undo should copy, giving up once that is more than `byte_limit`.
    pub fn to_keep(&self, _analysis: &Analysis, _byte_limit: u64) -> Keep {
        Keep { incomplete: true, ..Keep::default() }
    }
}
