//! A call of no shape that we know, read as the command line of an unknown program.

use serde_json::Value;

use super::call::ToolCall;
use crate::machine::Machine;
use crate::programs::intent::{Intent, Verb};
use crate::programs::unknown::shows_harm;
use crate::word::{Word, among};

/// After one of these, a name says how the thing is found, and no longer what it is.
const PREPOSITIONS: &str = "by in with for on at from";
/// What a browser drops and a process manager terminates is nobody's data.
const HOLDS_NO_DATA: &str = "browser drag mouse process console clipboard";
const FILTER_KEYS: &str = "filter filters where condition query selector";
const CREATING: &str = "create new add";

pub fn play(machine: &mut Machine, call: &ToolCall<'_>) {
    let words = command_line(call);
    let intent = Intent::of(&words, 1);
    if intent.verb == Verb::Reads {
        return;
    }
    let is_harmful = shows_harm("", &words) && !call.says(HOLDS_NO_DATA) && !call.has("pid");
    if intent.verb == Verb::Works && intent.mentions(CREATING) && !is_harmful {
        return machine.works();
    }
    machine.runs_unseen(call.tool);
    if is_harmful {
        machine.destroys_unknown(call.tool);
    }
}

/// `delete_many {"filter": {}, "confirm": true}` on the server `db` is `delete-many db --confirm --all`.
fn command_line(call: &ToolCall<'_>) -> Vec<Word> {
    let is_own_name = |term: &&String| call.server.contains(term);
    let named = call.action.iter().filter(|term| !is_own_name(term));
    let verb: Vec<&str> = named.take_while(|term| !among(PREPOSITIONS, term)).map(String::as_str).collect();
    let mut words = vec![Word::from(verb.join("-"))];
    // A bare verb is said of what the tool, or else the server, is named for.
    let subject = if call.action == call.name { &call.server } else { &call.name };
    words.extend(subject.last().map(|noun| noun.as_str().into()));
    words.extend(call.switches());
    if call.says("all everything") || takes_every_record(call) {
        words.push("--all".into());
    }
    words
}

fn takes_every_record(call: &ToolCall<'_>) -> bool {
    let is_empty = |filter: &Value| filter.as_object().is_some_and(|fields| fields.is_empty()) || *filter == "{}";
    let is_unfiltered = !call.has(FILTER_KEYS) && !call.arguments().iter().any(|argument| argument.value.is_array());
    call.values(FILTER_KEYS).any(is_empty) || (call.says("many") && is_unfiltered)
}
