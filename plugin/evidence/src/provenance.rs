//! What a session made, or alone edited.

use effects::{AbsPath, Analysis, Effect, Step};
use serde::{Deserialize, Serialize};

use crate::Survey;

/// Part of a session's state, of bounded size. A subagent uses its parent's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {}

/// How things stood just before a call. Keep it with the call until its result comes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pending {}

/// A file tool's write or edit of `path`, for [`Survey::before_call`] and [`Survey::to_keep`].
pub fn file_tool(path: &AbsPath) -> Analysis {
    let effects = [Effect::Edits { path: path.clone() }, Effect::Touches { path: path.clone() }];
    let steps = effects.map(|effect| Step { effect, command: None, script: None }).into();
    Analysis { steps, ..Analysis::default() }
}

impl Survey<'_> {
    /// Call it just before a call runs. `None`, at no cost, for a call that touches nothing.
    pub fn before_call(&self, analysis: &Analysis, _provenance: &Provenance) -> Option<Pending> {
        (!analysis.steps.is_empty()).then(Pending::default)
    }

    /// Call it on a new survey once the call has run, whatever its exit code; not for a call that was refused.
    pub fn after_call(&self, _pending: Pending, _provenance: &mut Provenance) {}
}
