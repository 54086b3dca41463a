//! A verdict in words: short, and something that a model can act on.

use effects::{AbsPath, Language, Limit, Problem, Resource};
use evidence::{Doubt, Subject, Why};
use jiff::Timestamp;
use messages::text::{printable, size};
use messages::{Lang, verdict as say};

use crate::mask::excerpt;
use crate::policy::RuleAction;
use crate::rules::Rule;
use crate::verdict::{Action, Cause, Verdict};

const COMMAND_CHARS: usize = 300;
const NAME_CHARS: usize = 120;

/// For whom, and from where, a verdict is told.
#[derive(Clone, Copy)]
pub struct Telling<'a> {
    pub lang: Lang,
    pub language: Language,
    pub cwd: &'a AbsPath,
    pub home: &'a AbsPath,
}

impl Telling<'_> {
    /// What was found, then on a line of its own what to do instead.
    pub fn reason(&self, verdict: &Verdict) -> String {
        match self.advice(verdict) {
            Some(advice) => format!("{}\n{advice}", self.finding(verdict)),
            None => self.finding(verdict),
        }
    }

    pub fn finding(&self, verdict: &Verdict) -> String {
        let lang = self.lang;
        let sentences = [
            self.cause(&verdict.cause),
            (!verdict.loss.is_empty())
                .then(|| say::loses(lang, shown(&verdict.loss.describe(lang, self.cwd, self.home), 900))),
            verdict.script.as_ref().map(|script| say::in_script(lang, shown(script, NAME_CHARS))),
            verdict.p.map(|p| say::jev_says(lang, format!("{p:.2}"))),
            verdict.retries_spent.then(|| say::retries_spent(lang)),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(if lang == Lang::En { " " } else { "" })
    }

    /// The command, as a refusal quotes it.
    pub fn quote(&self, command: &str) -> String {
        say::command(self.lang, shown(command, COMMAND_CHARS))
    }

    fn cause(&self, cause: &Cause) -> Option<String> {
        let lang = self.lang;
        let name = |text: &str| shown(text, NAME_CHARS);
        let path = |path: &AbsPath| name(&path.shown(self.cwd, self.home));
        Some(match cause {
            Cause::Loss => return None,
            Cause::Harmless => say::harmless(lang),
            Cause::Recoverable => say::recoverable(lang),
            Cause::Unseen(program) => say::unseen(lang, name(program)),
            Cause::Unexamined => say::unexamined(lang),
            Cause::Doubt(Doubt::Target(target)) if target == "…" => say::unnamed_target(lang),
            Cause::Doubt(doubt) => say::doubt(lang, shown(&doubt.describe(lang, self.cwd, self.home), COMMAND_CHARS)),
            Cause::UnknownFolder(relative) => say::unknown_folder(lang, path(relative)),
            Cause::Wipe(Resource::Database, target) => say::wipes_database(lang, name(target)),
            Cause::Wipe(Resource::Volume, target) => say::wipes_volume(lang, name(target)),
            Cause::Wipe(Resource::Disk, target) => say::wipes_disk(lang, name(target)),
            Cause::Wipe(Resource::Remote, target) => say::wipes_remote(lang, name(target)),
            Cause::Wipe(Resource::System, target) => say::wipes_system(lang, name(target)),
            Cause::NotUnderstood(problem) => self.problem(problem),
            Cause::NoArgument(argument) => say::no_argument(lang, argument),
            Cause::Fault(detail) => say::fault(lang, name(detail)),
            Cause::Rule { hazard, .. } => say::rule(lang, Rule::of(*hazard).id, (Rule::of(*hazard).why)(lang)),
            Cause::UserRule { name: rule, action, reason } => {
                let sentence = match action {
                    RuleAction::Deny => say::user_rule_denies(lang, name(rule)),
                    RuleAction::Ask => say::user_rule_asks(lang, name(rule)),
                    RuleAction::Allow => say::user_rule_allows(lang, name(rule)),
                };
                reason.iter().fold(sentence, |sentence, reason| format!("{sentence} {}", shown(reason, COMMAND_CHARS)))
            }
            Cause::ChangesGuard(guarded) => say::changes_guard(lang, path(guarded)),
            Cause::WeakensGuard(verb) => say::weakens_guard(lang, name(verb)),
            Cause::NoCopy(cause) => say::no_copy(lang, name(cause)),
            Cause::SwitchedOff => say::switched_off(lang),
        })
    }

    pub fn problem(&self, problem: &Problem) -> String {
        let lang = self.lang;
        match problem {
            Problem::Syntax { detail } => say::syntax(lang, shown(detail, NAME_CHARS)),
            Problem::NulByte => say::nul_byte(lang),
            Problem::Limit { limit } => match limit {
                Limit::Size => say::too_large(lang, size(limit.value() as u64)),
                Limit::Nesting => say::too_deep(lang, limit.value()),
                Limit::Expansion => say::too_many_words(lang, limit.value()),
                Limit::Files => say::too_many_files(lang, limit.value()),
                Limit::Steps => say::too_many_steps(lang, limit.value()),
                Limit::Time => say::too_slow(lang, limit.value()),
            },
        }
    }

    pub fn advice(&self, verdict: &Verdict) -> Option<String> {
        let lang = self.lang;
        match &verdict.cause {
            _ if verdict.action == Action::Allow => None,
            Cause::Rule { hazard, .. } => Rule::of(*hazard).safer.map(|safer| say::safer(lang, safer)),
            Cause::Loss | Cause::Wipe(..) => Some(match self.keeping(verdict) {
                Some(command) => say::keep_first(lang, command),
                None => say::back_up_or_ask(lang),
            }),
            _ if !verdict.is_settled() => Some(say::hints(lang)),
            _ => None,
        }
    }

    /// A command that puts the first thing lost out of harm's way, with the folder that it would be lost with.
    fn keeping(&self, verdict: &Verdict) -> Option<String> {
        let lost = verdict.loss.first.first()?;
        // Git refuses a name that is taken, as one from earlier advice would be.
        let now = || Timestamp::now().strftime("%Y%m%d-%H%M%S");
        let path = match (&lost.subject, lost.why) {
            (_, Why::Precious) => return None,
            (Subject::Git(name), Why::Stashed) => {
                let number: usize = name.strip_prefix("stash@{")?.strip_suffix('}')?.parse().ok()?;
                return Some(format!("git stash branch saved-stash-{} {number}", now()));
            }
            (Subject::Git(name), Why::Unmerged) => {
                return Some(format!("git tag archive/{0}-{1} {0}", word(name), now()));
            }
            (Subject::Git(_), _) => return None,
            (Subject::Path(path), _) => verdict.target.as_ref().unwrap_or(path),
        };
        if self.cwd.is_within(path) || self.home.is_within(path) {
            return None;
        }
        let name = word(&path.shown(self.cwd, self.home));
        let mover = if self.language == Language::PowerShell { "Move-Item" } else { "mv -n" };
        Some(match lost.why {
            Why::Untracked | Why::Edited | Why::Staged => format!("git stash push --include-untracked -- {name}"),
            // Under a new name in the repository, git would no longer ignore it, and a secret could be committed.
            Why::Ignored => {
                format!("{mover} {name} ~/{}{}", word(path.name()), free_suffix(&self.home.join(path.name())))
            }
            _ => format!("{mover} {name} {name}{}", free_suffix(path)),
        })
    }
}

/// The first of `.bak`, `.2.bak` and so on that makes of `path` a name that nothing has.
fn free_suffix(path: &AbsPath) -> String {
    let (native, mut suffix, mut number) = (path.to_native(), String::from(".bak"), 1);
    while storage::with_suffix(&native, &suffix).symlink_metadata().is_ok() {
        number += 1;
        suffix = format!(".{number}.bak");
    }
    suffix
}

/// A name that would need quoting is left for the reader to fill in.
fn word(name: &str) -> String {
    let bare = name.strip_prefix("~/").unwrap_or(name);
    let is_plain = bare.chars().all(|c| c.is_alphanumeric() || "._-/:+".contains(c)) && !bare.starts_with('-');
    if is_plain && shown(name, NAME_CHARS) == name { name } else { "NAME" }.into()
}

/// Users' text as it may appear in a reason.
fn shown(text: &str, limit: usize) -> String {
    printable(&excerpt(text, limit)).into_owned()
}
