//! What a whole command would lose.

use effects::{AbsPath, Analysis, Effect};
use serde::Serialize;

use crate::{Provenance, Survey};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Assessment {
    /// One for each `Destroys`, `DestroysUnknown` and `Discards` step, in order.
    pub findings: Vec<Finding>,
    /// All that is proven lost, each thing counted once.
    pub loss: Loss,
    /// The time budget ran out. What `loss` holds is still proven, but there may be more.
    pub out_of_time: bool,
}

impl Assessment {
    /// The steps that may lose something, though we cannot say what.
    pub fn doubts(&self) -> impl Iterator<Item = (usize, &Doubt)> {
        self.findings.iter().filter_map(|finding| match &finding.answer {
            Answer::Unknown(doubt) => Some((finding.step, doubt)),
            _ => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The index in [`Analysis::steps`].
    pub step: usize,
    pub answer: Answer,
}

/// Could the owner get it back?
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// Yes. Where a folder's files differ, this is the ground that comes last in [`Ground`].
    Recoverable(Ground),
    Lost(Loss),
    Unknown(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ground {
    Absent,
    /// An empty file or folder, a link or a device: there is no content to lose.
    Empty,
    /// A build's output, a dependency, a cache, a log or litter.
    Rebuildable,
    /// The user's policy calls it disposable.
    Disposable,
    /// A commit holds it, in a repository that survives the command.
    Committed,
    /// It lies in the temp folder.
    Scratch,
    /// An identical copy that the session made survives the command.
    Copied,
    /// Only this session made or edited it.
    Session,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// The target cannot be named before the command runs. This is its text.
    Target(String),
    /// This folder or repository cannot be read.
    Unreadable(AbsPath),
    OutOfTime,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Loss {
    /// The first few things lost.
    pub first: Vec<Lost>,
    /// How many files, stashes and references in all.
    pub count: u64,
    pub bytes: u64,
    /// Counting stopped early, so `count` and `bytes` are lower bounds.
    pub at_least: bool,
}

impl Loss {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Lost {
    pub subject: Subject,
    pub why: Why,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    Path(AbsPath),
    /// A stash or a reference, as a person would name it: `stash@{0}`, `feature`.
    Git(String),
}

/// Why it cannot be had back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    Untracked,
    Edited,
    /// Its content is in the index, and in no commit.
    Staged,
    /// Git ignores it, and nothing rebuilds it.
    Ignored,
    NoRepository,
    /// The subject is a repository with commits or stashes that no remote has.
    Unpushed,
    /// The repository that tracks it goes too, or cannot be read.
    RepositoryGone,
    /// The session moved the user's content here.
    LastCopy,
    /// The user's policy calls it precious.
    Precious,
    Stashed,
    /// No other reference reaches its commits.
    Unmerged,
}

impl Survey<'_> {
    /// Answers for every destructive step. It reads nothing when there is none.
    pub fn assess(&self, analysis: &Analysis, _provenance: &Provenance) -> Assessment {
        let unknown = |(step, effect): (usize, &Effect)| match effect {
            Effect::Destroys { path, .. } | Effect::Discards { folder: path, .. } => {
                Some(Finding { step, answer: Answer::Unknown(Doubt::Unreadable(path.clone())) })
            }
            _ => None,
        };
        Assessment { findings: analysis.effects().enumerate().filter_map(unknown).collect(), ..Assessment::default() }
    }
}
