//! What a session learns from a call that has ended.

use dsh_guard_interface::{Call, Notice, Outcome};

use super::Pipeline;
use crate::Request;
use crate::session::Session;
use crate::undo::Kept;

impl Pipeline {
    /// Whether [`Self::after_call`] would read the disk. It is spared that where the call has plainly changed nothing.
    pub fn has_to_look(&self, session: &Session, call: &Call) -> bool {
        let before = session.state.lock().calls.get_mut(&call.id).and_then(|open| open.before.take());
        let before = before.filter(|before| session.made.peek(|made| made.is_untouched_by(before)) != Some(true));
        let state = &mut *session.state.lock();
        let looks = state.calls.get_mut(&call.id).is_some_and(|open| {
            open.before = before;
            open.before.is_some() || open.kept != Kept::default()
        });
        looks || !state.threat.has_begun()
    }

    /// Returns the notice of any alerts.
    pub fn after_call(&self, session: &Session, call: &Call, outcome: &Outcome) -> Option<Notice> {
        let mut open = session.state.lock().calls.shift_remove(&call.id).unwrap_or_default();
        let refused = outcome.refused || outcome.refused_by_guard;
        // A hook learns that the person said yes only from the call's end.
        if self.judge.host.is_hook() && open.stop.is_some() && !refused {
            open.granted = true;
            self.record_grant(call, "approval");
        }
        let notice = self.score(session, call, outcome, &open);
        open.kept.settle(self.config(), refused || outcome.error.is_some() && is_file_tool(call));
        let is_reset = outcome.shell_reset && call.persistent_shell && !refused;
        if is_reset {
            session.state.lock().shell = None;
        }
        if outcome.error.is_some() || refused {
            return notice;
        }
        if let Some(shell) = open.shell.filter(|_| !is_reset) {
            session.state.lock().shell = Some(shell);
        }
        if let Some((before, request)) = open.before.and_then(|before| Some((before, self.request(session, call)?))) {
            let site = self.judge.site(&request);
            session.made.learn(|made| site.survey().after_call(before, made));
        }
        notice
    }
}

/// A file tool that fails has changed nothing, but a command may have been interrupted halfway.
fn is_file_tool(call: &Call) -> bool {
    Request::of_call(call, &[]).is_some()
}
