//! All that the analysis may ask of the outside world.

use std::cell::RefCell;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::{AbsPath, GitQuery};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Dir,
    Symlink,
    /// A device, socket or FIFO.
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    /// The time since the last change of content.
    pub age: Duration,
}

/// The disk as it stands before the command runs. The defaults describe one that is empty.
pub trait Disk {
    /// Describes the path itself, not what a symlink there points to.
    fn stat(&self, _path: &AbsPath) -> Option<Stat> {
        None
    }

    /// The names in a folder, in any order.
    fn list(&self, _folder: &AbsPath) -> Vec<(String, Kind)> {
        Vec::new()
    }

    /// The decoded text of a regular file of at most `limit` bytes. Never opens a FIFO or a device.
    fn read(&self, _path: &AbsPath, _limit: u64) -> Option<String> {
        None
    }

    /// The names of the files in a tar, gzipped tar or zip archive.
    fn archive_members(&self, _path: &AbsPath) -> Option<Vec<String>> {
        None
    }

    fn link_target(&self, _path: &AbsPath) -> Option<String> {
        None
    }

    /// Answers about the repository around `folder`; `None` when there is none or it cannot be read.
    fn git(&self, _folder: &AbsPath, _query: &GitQuery) -> Option<Vec<String>> {
        None
    }

    /// Whether the time budget is spent. Long loops ask, and give up.
    fn out_of_time(&self) -> bool {
        false
    }
}

/// For reading a command by its text alone, and for commands that run on another machine.
pub struct NoDisk;

impl Disk for NoDisk {}

/// Asks about a path or a repository only once: one analysis walks the same folders many times, and takes the disk to stand still.
pub(crate) struct Remembering<'d> {
    disk: &'d dyn Disk,
    stats: Answers<AbsPath, Stat>,
    from_git: Answers<(AbsPath, GitQuery), Vec<String>>,
}

type Answers<Question, Answer> = RefCell<FxHashMap<Question, Option<Answer>>>;

impl<'d> Remembering<'d> {
    pub fn new(disk: &'d dyn Disk) -> Self {
        Self { disk, stats: RefCell::default(), from_git: RefCell::default() }
    }
}

impl Disk for Remembering<'_> {
    fn stat(&self, path: &AbsPath) -> Option<Stat> {
        let mut stats = self.stats.borrow_mut();
        if let Some(known) = stats.get(path) {
            return *known;
        }
        *stats.entry(path.clone()).or_insert_with(|| self.disk.stat(path))
    }

    fn link_target(&self, path: &AbsPath) -> Option<String> {
        self.stat(path).filter(|stat| stat.kind == Kind::Symlink).and_then(|_| self.disk.link_target(path))
    }

    fn list(&self, folder: &AbsPath) -> Vec<(String, Kind)> {
        self.disk.list(folder)
    }

    fn read(&self, path: &AbsPath, limit: u64) -> Option<String> {
        self.disk.read(path, limit)
    }

    fn archive_members(&self, path: &AbsPath) -> Option<Vec<String>> {
        self.disk.archive_members(path)
    }

    fn git(&self, folder: &AbsPath, query: &GitQuery) -> Option<Vec<String>> {
        let mut answers = self.from_git.borrow_mut();
        answers.entry((folder.clone(), query.clone())).or_insert_with(|| self.disk.git(folder, query)).clone()
    }

    fn out_of_time(&self) -> bool {
        self.disk.out_of_time()
    }
}

/// Each folder's names by their lower case, listed once.
#[derive(Default)]
pub(crate) struct Spellings(RefCell<FxHashMap<AbsPath, FxHashMap<String, Vec<String>>>>);

impl Spellings {
    pub fn of(&self, disk: &dyn Disk, folder: &AbsPath, lower: &str) -> Vec<String> {
        let mut folders = self.0.borrow_mut();
        let names = folders.entry(folder.clone()).or_insert_with(|| {
            let mut names = FxHashMap::<_, Vec<_>>::default();
            disk.list(folder)
                .into_iter()
                .for_each(|(name, _)| names.entry(name.to_lowercase()).or_default().push(name));
            names
        });
        names.get(lower).cloned().unwrap_or_default()
    }
}
