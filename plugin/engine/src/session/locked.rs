//! A session whose calls each come in a process of their own.

use std::path::Path;
use std::sync::Arc;

use super::{Made, Session, State, file};

/// Runs `work` on the stored session under its lock, and stores what changed.
///
/// A state folder that cannot be written never changes a verdict: the session then only fails to remember.
pub fn with_stored<T>(state_folder: &Path, id: &str, work: impl FnOnce(&Session) -> T) -> T {
    let path = file::path(state_folder, id, "state");
    let _lock = storage::lock(&path);
    let stored: Option<State> = file::read(&path);
    let made = Arc::new(Made::new(file::path(state_folder, id, "made"), None));
    let session = Session { state: stored.clone().unwrap_or_default().into(), made };
    let result = work(&session);

    drop(session.made.save());
    let state = session.state.into_inner();
    if stored.as_ref().map_or(state != State::default(), |stored| *stored != state) {
        drop(file::write(&path, &state));
        if stored.is_none() {
            file::prune(state_folder);
        }
    }
    result
}
