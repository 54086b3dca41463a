//! What a session learns from a call that has ended.

use dsh_guard_interface::{Call, Outcome};

use super::Pipeline;
use crate::session::Session;

impl Pipeline {
    /// Whether [`Self::after_call`] would read the disk.
    pub fn has_to_look(&self, session: &Session, call: &Call) -> bool {
        session.state.lock().calls.get(&call.id).is_some_and(|open| open.before.is_some())
    }

    pub fn after_call(&self, session: &Session, call: &Call, outcome: &Outcome) {
        let open = session.state.lock().calls.shift_remove(&call.id).unwrap_or_default();
        if outcome.error.is_some() || outcome.refused || outcome.refused_by_guard {
            return;
        }
        if let Some(shell) = open.shell {
            session.state.lock().shell = Some(shell);
        }
        if let Some((before, request)) = open.before.and_then(|before| Some((before, self.request(session, call)?))) {
            let site = self.judge.site(&request);
            session.made.learn(|made| site.survey().after_call(before, made));
        }
    }
}
