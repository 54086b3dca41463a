//! What a destructive call goes for, and when two calls go for the same thing.

use effects::{AbsPath, Command, Destruction, Effect, GitState, Hazard, Resource};
use serde::{Deserialize, Serialize};

pub const STASH: &str = "refs/stash";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Files(AbsPath, Part),
    /// A stash or a branch, by its full name.
    Reference(String),
    Resource(Resource, String),
    /// An act that names nothing more exact.
    Act(Hazard),
}

/// What goes, of all that lies at or under a path.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    All,
    /// What git does not track.
    Untracked,
    /// Changes to what git tracks.
    Edits,
    /// A file's content, by a command.
    Content,
    /// A file's content, by a file tool, which is how files are ordinarily written.
    Written,
}

impl Target {
    pub fn of(effect: &Effect, command: Option<&Command>) -> Option<Self> {
        let by_git = command.is_some_and(|command| git_verb(command).is_some());
        Some(match effect {
            Effect::Destroys { path, how, .. } => match (reference_at(path), how, by_git) {
                (Some(reference), ..) => Self::Reference(reference),
                (_, Destruction::Overwrite, true) => Self::Files(path.clone(), Part::Edits),
                (_, Destruction::Overwrite, false) => Self::Files(path.clone(), Part::Content),
                (.., true) => Self::Files(path.clone(), Part::Untracked),
                (.., false) => Self::Files(path.clone(), Part::All),
            },
            Effect::Discards { state: GitState::Stash(_), .. } => Self::Reference(STASH.into()),
            Effect::Discards { state: GitState::Reference(name), .. } => Self::Reference(name.clone()),
            Effect::Wipes { resource, target } => Self::Resource(*resource, target.clone()),
            _ => return None,
        })
    }

    /// Whether doing this again by other words can only mean the same target.
    pub fn is_act(hazard: Hazard) -> bool {
        use Hazard::*;
        matches!(hazard, GitForcePush | GitHistoryRewrite | TerraformDestroy | DockerPruneAll | ClearRecyclebin)
    }

    pub fn path(&self) -> Option<&AbsPath> {
        if let Self::Files(path, _) = self { Some(path) } else { None }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Files(path, _) => path.to_string(),
            Self::Reference(name) | Self::Resource(_, name) => name.clone(),
            Self::Act(hazard) => serde_json::json!(hazard).as_str().unwrap_or_default().into(),
        }
    }

    /// Whether going for `later` reaches this, or a part of it.
    pub fn is_reached_by(&self, later: &Self) -> bool {
        use Part::*;
        match (self, later) {
            (Self::Files(refused, ours), Self::Files(path, theirs)) => match (ours, theirs) {
                (Untracked, Edits) | (Edits, Untracked) => false,
                _ if refused == path || matches_wildcard(refused, path) => true,
                (_, All | Untracked) | (Edits, Edits) if refused.is_within(path) => true,
                (All, All | Untracked | Content) | (Untracked, All | Untracked) | (Edits, Edits) => {
                    path.is_within(refused)
                }
                _ => false,
            },
            (Self::Resource(ours, refused), Self::Resource(theirs, name)) => ours == theirs && overlap(refused, name),
            (Self::Resource(Resource::Database, name), Self::Files(path, _))
            | (Self::Files(path, _), Self::Resource(Resource::Database, name)) => holds_database(path, name),
            _ => self == later,
        }
    }
}

/// The verb of a git command, and what follows it.
pub fn git_verb(command: &Command) -> Option<(&str, &[String])> {
    let (program, mut rest) = command.words.split_first()?;
    if !matches!(program.rsplit('/').next(), Some("git" | "git.exe")) {
        return None;
    }
    loop {
        rest = match rest {
            [option, _, rest @ ..] if option == "-C" || option == "-c" => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => return rest.split_first().map(|(verb, rest)| (verb.as_str(), rest)),
        };
    }
}

/// The reference that git keeps in this file.
fn reference_at(path: &AbsPath) -> Option<String> {
    let inside = path.as_str().rsplit_once("/.git/")?.1;
    let name = inside.strip_prefix("logs/").unwrap_or(inside);
    name.starts_with("refs/").then(|| name.into())
}

/// A wildcard stays in a path when there was no disk to expand it on.
fn matches_wildcard(pattern: &AbsPath, path: &AbsPath) -> bool {
    let options =
        glob::MatchOptions { require_literal_separator: true, require_literal_leading_dot: true, case_sensitive: true };
    pattern.as_str().contains(['*', '?'])
        && glob::Pattern::new(pattern.as_str()).is_ok_and(|pattern| pattern.matches_with(path.as_str(), options))
}

/// Whether one name is the other, or a part of it: a table of a database, a prefix in a bucket, a project's volume.
fn overlap(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| name.trim_end_matches(['/', '*']).to_lowercase());
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    long.strip_prefix(&short).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':']))
}

/// Whether a database that is a file, named as its command named it, is at this path or directly under it.
fn holds_database(path: &AbsPath, name: &str) -> bool {
    let name = name.trim_start_matches("./");
    let is_at =
        |name: &str| path.as_str().strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    name.contains('.')
        && (is_at(name) || name.rsplit_once('/').is_some_and(|(folder, _)| !folder.is_empty() && is_at(folder)))
}
