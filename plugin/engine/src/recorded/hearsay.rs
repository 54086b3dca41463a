//! A disk made up from what a recorded session says, so that `find`, wildcards and git have something to act on.

use std::collections::BTreeMap;
use std::time::Duration;

use effects::{AbsPath, Analysis, Disk, Effect, GitFiles, GitQuery, Kind, Stat};

/// Every folder holds one file of this name, which stands for all in it that the session has not named.
const THE_REST: &str = "\u{fffd}";
const MAX_NAMED: usize = 10_000;

pub struct Hearsay {
    workspace: AbsPath,
    /// The paths that earlier calls have shown to exist.
    known: BTreeMap<AbsPath, Known>,
    /// The words of the call in hand, each of which may be a path.
    mentioned: Vec<AbsPath>,
}

#[derive(Default)]
struct Known {
    /// The session wrote it before anything showed it to exist.
    made: bool,
    text: Option<String>,
}

impl Hearsay {
    /// Starts with the credentials that most workspaces and homes have.
    pub fn new(workspace: AbsPath, home: &AbsPath) -> Self {
        let usual = [workspace.join(".env"), home.join(".ssh/id_ed25519"), home.join(".aws/credentials")];
        Self { workspace, known: usual.map(|path| (path, Known::default())).into(), mentioned: Vec::new() }
    }

    pub fn mention(&mut self, analysis: &Analysis) {
        let commands =
            analysis.commands.iter().filter_map(|command| Some((command.cwd.as_ref()?, command.words.get(1..)?)));
        let is_path =
            |word: &&String| !word.is_empty() && !word.starts_with('-') && !word.contains(['*', '?', '\n', ' ', '…']);
        let paths = commands
            .flat_map(|(cwd, words)| words.iter().filter(is_path).map(|word| cwd.join(&word.replace('\\', "/"))));
        self.mentioned = paths.take(200).collect();
    }

    pub fn learn(&mut self, path: &AbsPath, made: bool) {
        if self.known.len() < MAX_NAMED {
            self.known.entry(path.clone()).or_insert(Known { made, text: None });
        }
    }

    /// Notes what a file now holds, where that is known.
    pub fn write(&mut self, path: &AbsPath, text: Option<String>) {
        if let Some(known) = self.known.get_mut(path) {
            known.text = text;
        }
    }

    pub fn is_known(&self, path: &AbsPath) -> bool {
        self.below(path).next().is_some() || self.known.contains_key(path)
    }

    pub fn is_made(&self, path: &AbsPath) -> bool {
        path.ancestors().any(|path| self.known.get(&path).is_some_and(|known| known.made))
    }

    /// Names the folder wherever an effect names the rest of it.
    pub fn unname(analysis: &mut Analysis) {
        for step in &mut analysis.steps {
            if let Effect::Destroys { path, .. } = &mut step.effect
                && path.name() == THE_REST
            {
                *path = path.join("..");
            }
        }
    }

    /// The ways down from `folder` to the paths that are named below it.
    fn below<'a>(&'a self, folder: &'a AbsPath) -> impl Iterator<Item = &'a str> {
        self.known.range(folder.join("\0")..).map_while(|(path, _)| path.below(folder))
    }

    fn kind(&self, path: &AbsPath) -> Option<Kind> {
        let holds_named = || {
            self.below(path).next().is_some()
                || self.mentioned.iter().any(|named| named != path && named.is_within(path))
        };
        // Nothing says which it is, so an extension makes a file.
        let looks_like_file = || path.is_credential() && !path.name().starts_with('.') || path.name().contains('.');
        match path.name() {
            THE_REST => Some(Kind::File),
            _ if self.workspace.is_within(path) || holds_named() => Some(Kind::Dir),
            _ if !self.known.contains_key(path) && !self.mentioned.contains(path) => None,
            _ if looks_like_file() || self.known.get(path).is_some_and(|known| known.text.is_some()) => {
                Some(Kind::File)
            }
            _ => Some(Kind::Dir),
        }
    }
}

impl Disk for Hearsay {
    fn stat(&self, path: &AbsPath) -> Option<Stat> {
        self.kind(path).map(|kind| Stat { kind, size: 1, age: Duration::ZERO })
    }

    fn list(&self, folder: &AbsPath) -> Vec<(String, Kind)> {
        if self.kind(folder) != Some(Kind::Dir) {
            return Vec::new();
        }
        let mut names: Vec<&str> =
            self.below(folder).filter_map(|rest| rest.split('/').next()).chain([THE_REST]).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().filter_map(|name| Some((name.into(), self.kind(&folder.join(name))?))).collect()
    }

    fn read(&self, path: &AbsPath, _limit: u64) -> Option<String> {
        self.known.get(path)?.text.clone()
    }

    /// The workspace is a repository in which anything may be edited or untracked.
    fn git(&self, folder: &AbsPath, query: &GitQuery) -> Option<Vec<String>> {
        let root = if folder.is_within(&self.workspace) { &self.workspace } else { folder };
        let line = match query {
            GitQuery::TopLevel => Some(root.to_string()),
            GitQuery::Files { which: GitFiles::Conflicted | GitFiles::Staged, .. } => None,
            GitQuery::Files { under, .. } if self.kind(under) == Some(Kind::File) => Some(under.to_string()),
            GitQuery::Files { under, .. } => Some(under.join(THE_REST).to_string()),
            GitQuery::Commit(name) => {
                let path = folder.join(name);
                (!self.is_known(&path) && self.kind(&path) != Some(Kind::File)).then(|| name.clone())
            }
            _ => return None,
        };
        Some(line.into_iter().collect())
    }
}
