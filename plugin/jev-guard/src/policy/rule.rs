//! A user's rule, matched on parsed commands.

use std::collections::BTreeMap;

use effects::{AbsPath, Command, Context, Language, NoDisk};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The rule's name in reasons and the log. By default, its program and arguments.
    #[serde(default)]
    pub id: Option<String>,
    pub action: RuleAction,
    /// The program's name, without its folder or `.exe`, in any case. `*` and `?` are wildcards.
    #[serde(deserialize_with = "one_word")]
    pub program: Wildcard,
    /// Each of these must match an argument, in any order. `-f` also matches `-rf`; `--a=b` also counts as `--a` and `b`.
    #[serde(default)]
    pub args: Vec<Wildcard>,
    /// None of these may match an argument.
    #[serde(default)]
    pub unless: Vec<Wildcard>,
    /// Shown to the model and the person when the rule stops a command.
    #[serde(default)]
    pub reason: Option<String>,
    /// Commands that the rule must match, checked at load.
    #[serde(default, rename = "match")]
    pub matches: Vec<String>,
    /// Commands that the rule must not match, checked at load.
    #[serde(default, rename = "notMatch")]
    pub not_matches: Vec<String>,
}

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleAction {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FailedExample {
    pub rule: String,
    pub example: String,
    pub should_match: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Wildcard(glob::Pattern);

impl TryFrom<String> for Wildcard {
    type Error = glob::PatternError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        glob::Pattern::new(text.trim()).map(Self)
    }
}

impl From<Wildcard> for String {
    fn from(wildcard: Wildcard) -> Self {
        wildcard.0.as_str().into()
    }
}

/// A program written as `git push` would never match, and nobody would notice.
fn one_word<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Wildcard, D::Error> {
    let program = Wildcard::deserialize(deserializer)?;
    match program.0.as_str().split_whitespace().count() {
        1 => Ok(program),
        _ => Err(serde::de::Error::custom("one word; arguments go in `args`")),
    }
}

impl Wildcard {
    fn matches_argument(&self, argument: &str) -> bool {
        let in_cluster = || match (self.0.as_str().as_bytes(), argument.as_bytes()) {
            ([b'-', flag], [b'-', flags @ ..]) => flags.iter().all(u8::is_ascii_alphabetic) && flags.contains(flag),
            _ => false,
        };
        let halves = argument.split_once('=').filter(|_| argument.starts_with('-'));
        self.0.matches(argument)
            || halves.is_some_and(|(flag, value)| self.0.matches(flag) || self.0.matches(value))
            || in_cluster()
    }
}

impl Rule {
    pub fn name(&self) -> String {
        let words = || std::iter::once(&self.program).chain(&self.args).map(|word| word.0.as_str());
        self.id.clone().unwrap_or_else(|| words().collect::<Vec<_>>().join(" "))
    }

    pub fn covers(&self, command: &Command) -> bool {
        let Some((program, arguments)) = command.words.split_first() else { return false };
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_lowercase();
        let any_case = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
        let names = [program, name.as_str(), name.trim_end_matches(".exe")];
        let is_given = |wildcard: &Wildcard| arguments.iter().any(|argument| wildcard.matches_argument(argument));
        names.iter().any(|name| self.program.0.matches_with(name, any_case))
            && self.args.iter().all(is_given)
            && !self.unless.iter().any(is_given)
    }

    pub(super) fn failed_example(&self) -> Option<FailedExample> {
        let wanted = self.matches.iter().map(|example| (example, true));
        let mut examples = wanted.chain(self.not_matches.iter().map(|example| (example, false)));
        let (example, should_match) = examples.find(|(example, wanted)| self.covers_text(example) != *wanted)?;
        Some(FailedExample { rule: self.name(), example: example.clone(), should_match })
    }

    fn covers_text(&self, text: &str) -> bool {
        let (home, temp, env) = (AbsPath::new("/home/user"), AbsPath::new("/tmp"), BTreeMap::new());
        let context = Context {
            cwd: Some(&home),
            home: &home,
            temp: &temp,
            aliases: &[],
            env: &env,
            env_is_complete: false,
            shell: None,
        };
        [Language::Bash, Language::PowerShell].into_iter().any(|language| {
            effects::analyse(language, text, context, &NoDisk).commands.iter().any(|command| self.covers(command))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_reads_flags_as_programs_do() {
        let rule = r#"{"action": "deny", "program": "deploy", "args": ["prod*", "-f"], "unless": ["--dry-run"]}"#;
        let rule: Rule = serde_json::from_str(rule).unwrap();
        let covers = |line: &str| {
            rule.covers(&Command { words: line.split(' ').map(String::from).collect(), cwd: None, parent: None })
        };
        assert!(covers("deploy -f production"));
        assert!(covers("/opt/bin/Deploy.exe --env=prod -vf"));
        assert!(!covers("deploy --fast prod"));
        assert!(!covers("deploy -f prod --dry-run=client"));
        assert!(!covers("echo deploy -f prod"));
    }
}
