//! Programs, and verbs of programs, that no entry describes. They are never settled, and their words may be a sign of harm.

use super::entry::print_filtered;
use super::intent::{Intent, Verb, has_destructive_option, is_rehearsal, sounds_destructive, undoes_migrations};
use crate::machine::Call;
use crate::word::{Word, among};

/// Further along, a word is more likely a name or a message than a verb.
const VERB_REACH: usize = 3;

pub fn play(call: &mut Call) {
    call.unseen();
    // Watchers, profilers and secret managers all take the command that they run after `--`.
    let wrapped = call.args.splitn(2, |arg| arg == "--").nth(1).unwrap_or_default();
    if wrapped.len() > 1 && super::is_known(&wrapped[0]) {
        return call.forward(wrapped);
    }
    read_arguments(call, call.args);
    print_filtered(call, &call.options("").operands);
}

/// Reports any sign of harm in the arguments of code that we cannot see.
pub fn read_arguments(call: &mut Call, args: &[Word]) {
    if shows_harm(call.name, args) {
        let words = Word::joined(args.iter().take(VERB_REACH + 1), " ");
        let target = format!("{} {}", call.name, words.text);
        call.destroys_unknown(target.trim_end());
    }
}

fn shows_harm(name: &str, args: &[Word]) -> bool {
    let intent = Intent::of(args, VERB_REACH);
    let is_harmful = match intent.verb {
        Verb::Destroys | Verb::Removes if intent.is_about_settings() => false,
        Verb::Destroys => true,
        Verb::Removes if intent.is_about_data() || is_sweeping(&intent) => true,
        Verb::Reads => false,
        _ => sounds_destructive(name) || has_destructive_option(args) || undoes_migrations(args),
    };
    is_harmful && !is_rehearsal(args)
}

/// Whether a removal takes many things or a remote one, or skips the question that its program would ask.
fn is_sweeping(intent: &Intent) -> bool {
    let has = |any| intent.rest.iter().any(|arg| among(any, arg));
    (intent.mentions("delete rm") && (has("-r -rf --recursive") || intent.rest.iter().any(|arg| arg.contains("://"))))
        || (intent.mentions("delete reset") && has("--all -y --yes --confirm"))
}

#[cfg(test)]
mod tests {
    use crate::programs::sample::check;

    #[test]
    fn words_of_loss_are_a_sign_of_harm() {
        check(&[
            ("acme purge --yes", "unseen; unknown"),
            ("acme --region eu volumes delete v1", "unseen; unknown"),
            ("acme delete database app", "unseen; unknown"),
            ("acme db:reset", "unseen; unknown"),
            ("acme delete --all", "unseen; unknown"),
            ("acme migrate --drop-tables", "unseen; unknown"),
            ("acme delete shop --yes", "unseen; unknown"),
            ("acme migrate:fresh", "unseen; unknown"),
            ("acme db downgrade base", "unseen; unknown"),
            ("acme run --env prod -- rm .env", "unseen; deletes .env"),
            ("php yii migrate/fresh", "unseen; unknown"),
            ("python absent.py purge", "unseen; unknown"),
            ("./reset-db", "unseen; unknown"),
        ]);
    }

    #[test]
    fn ordinary_use_is_only_unseen() {
        check(&[
            ("acme purge --dry-run", "unseen"),
            ("acme cache purge", "unseen"),
            ("acme remove feature-x -f", "unseen"),
            ("acme create 'drop the table'", "unseen"),
            ("acme search destroy", "unseen"),
            ("acme run --name drop-box purge.txt", "unseen"),
            ("acme migrate --no-drop-tables", "unseen"),
        ]);
    }
}
