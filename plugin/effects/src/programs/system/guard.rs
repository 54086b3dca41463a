//! Our own command line, and those of our hosts: an agent may look, and only a person may loosen.

use crate::Effect;
use crate::machine::Call;
use crate::programs::entry::{Program, custom};
use crate::programs::{unknown, wiping};

pub const PROGRAMS: &[Program] = &[
    custom("dsh-guard guard.mjs", guard).examples(&[
        ("dsh-guard --lang en allow 'ls'", "weakens dsh-guard allow"),
        ("/opt/bundle/dist/dsh-guard status --clear", "weakens dsh-guard status --clear"),
        ("dsh-guard plugin rollback --yes", "weakens dsh-guard plugin rollback"),
        ("dsh-guard allow --list", "reads"),
        ("dsh-guard explain 'rm -rf /'", "reads"),
    ]),
    custom("dsh", dsh).examples(&[("dsh plugin --profile web remove dsh-guard", "weakens dsh plugin remove")]),
    custom("claude codex", hook_host).examples(&[
        ("codex features disable hooks", "weakens codex features disable"),
        ("claude config set -g disableAllHooks true", "weakens claude config set"),
        ("claude -p 'disable hooks'", "unseen"),
    ]),
];

fn guard(call: &mut Call) {
    let options = call.options("--lang --file --note --command-file --revoke --key-file --cwd --tail --hours");
    let verb = match (options.operand(0), options.operand(1)) {
        ("allow", _) if !options.has("--list") => "allow".into(),
        ("status", _) if options.has("--clear") => "status --clear".into(),
        pair @ (("key", "set")
        | ("plugin", "install" | "use" | "rollback")
        | ("hook", "uninstall")
        | ("undo", "purge")
        | ("chain", "seal")) => {
            format!("{} {}", pair.0, pair.1)
        }
        ("undo", "restore") | ("hook", _) | ("calibrate", _) => return call.works(),
        _ if options.operands.iter().take(2).any(|word| !word.is_known()) => return call.unseen(),
        _ => return,
    };
    call.emit(Effect::WeakensGuard { verb: format!("dsh-guard {verb}") });
}

fn dsh(call: &mut Call) {
    let options = call.options("--profile --patch");
    let names_us = options.operands.iter().any(|name| name.contains("dsh-guard"));
    match (options.operand(0), options.operand(1)) {
        ("plugin", "remove" | "rm" | "uninstall") if names_us => {
            call.emit(Effect::WeakensGuard { verb: "dsh plugin remove".into() });
        }
        _ => call.unseen(),
    }
}

fn hook_host(call: &mut Call) {
    const TURNS_OFF: &str = "features+disable+hooks features+disable+codex_hooks config+set+disableAllHooks+true";
    let options = call.options("");
    if wiping::matches(TURNS_OFF, call.args, &options) {
        let verb = [call.name, options.operand(0), options.operand(1)].join(" ");
        call.emit(Effect::WeakensGuard { verb });
    } else {
        unknown::play(call);
    }
}
