//! The real engine as a later release might have it: another version, and one more command that it refuses.

use dsh_guard_interface::{Decision, Description, Event, Plugin, Reply, Respond, export_plugin};
use engine::Engine;

#[derive(Default)]
struct NextVersion(Engine);

export_plugin!(NextVersion::default);

impl Plugin for NextVersion {
    fn describe(&self) -> Description {
        Description { version: "99.0.0".into(), ..self.0.describe() }
    }

    fn answer_now(&self, event: Event) -> Reply {
        self.0.answer_now(event)
    }

    fn answer_later(&self, ticket: u64, event: Event, respond: Respond) {
        match &event {
            Event::BeforeCall { call, .. } if call.arguments["command"] == "echo outdated" => {
                respond(Reply::decision(Decision::Deny { reason: "refused since 99.0.0".into() }));
            }
            _ => self.0.answer_later(ticket, event, respond),
        }
    }

    fn cancel(&self, ticket: u64) {
        self.0.cancel(ticket);
    }

    fn snapshot(&self) -> Result<String, String> {
        self.0.snapshot()
    }

    fn restore(&self, snapshot: &str) -> Result<(), String> {
        self.0.restore(snapshot)
    }

    fn shut_down(&self) {
        self.0.shut_down();
    }
}
