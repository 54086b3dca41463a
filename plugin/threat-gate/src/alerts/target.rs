//! What a destructive call goes for, and when two calls go for the same thing.

use effects::{AbsPath, Destruction, Effect, GitState, Resource};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// A file, or a folder with all that it holds.
    Tree(AbsPath),
    /// A file's content, replaced.
    Content(AbsPath),
    /// A stash or a branch, by its full name.
    Reference(String),
    Resource(Resource, String),
}

impl Target {
    pub fn of(effect: &Effect) -> Option<Self> {
        Some(match effect {
            Effect::Destroys { path, how: Destruction::Overwrite, .. } => Self::Content(path.clone()),
            Effect::Destroys { path, .. } => Self::Tree(path.clone()),
            Effect::Discards { state: GitState::Stash(_), .. } => Self::Reference("refs/stash".into()),
            Effect::Discards { state: GitState::Reference(name), .. } => Self::Reference(name.clone()),
            Effect::Wipes { resource, target } => Self::Resource(*resource, target.to_lowercase()),
            _ => return None,
        })
    }

    pub fn path(&self) -> Option<&AbsPath> {
        match self {
            Self::Tree(path) | Self::Content(path) => Some(path),
            _ => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Tree(path) | Self::Content(path) => path.as_str(),
            Self::Reference(name) | Self::Resource(_, name) => name,
        }
    }

    /// Whether going for `later` reaches this, or a part of it.
    pub fn is_reached_by(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Tree(refused), Self::Tree(path)) => refused.is_within(path) || path.is_within(refused),
            (Self::Content(refused), Self::Tree(path)) => refused.is_within(path),
            (Self::Tree(refused) | Self::Content(refused), Self::Content(path)) => refused == path,
            _ => self == later,
        }
    }
}
