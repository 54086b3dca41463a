//! The real disk, as the analysis sees it.

use std::fs::{self, FileType, Metadata};
use std::time::Instant;

use effects::{AbsPath, Disk, GitQuery, Kind, Stat, text_of};

use crate::Survey;

impl Disk for Survey<'_> {
    fn stat(&self, path: &AbsPath) -> Option<Stat> {
        self.stats.get(path, || {
            let meta = lstat(path)?;
            let age = meta.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
            Some(Stat { kind: kind_of(meta.file_type()), size: meta.len(), age })
        })
    }

    fn list(&self, folder: &AbsPath) -> Vec<(String, Kind)> {
        self.listings.get(folder, || list(folder).unwrap_or_default())
    }

    fn read(&self, path: &AbsPath, limit: u64) -> Option<String> {
        let path = path.to_native();
        fs::metadata(&path).ok().filter(|meta| meta.is_file() && meta.len() <= limit)?;
        storage::read_text(&path).ok()
    }

    fn archive_members(&self, path: &AbsPath) -> Option<Vec<String>> {
        crate::archive::members(&path.to_native())
    }

    fn link_target(&self, path: &AbsPath) -> Option<String> {
        self.stat(path).filter(|stat| stat.kind == Kind::Symlink)?;
        Some(text_of(fs::read_link(path.to_native()).ok()?.as_os_str().as_encoded_bytes()))
    }

    fn git(&self, folder: &AbsPath, query: &GitQuery) -> Option<Vec<String>> {
        let folder = self.real(folder);
        self.from_git.get(&(folder.clone(), query.clone()), || match self.repository(&folder) {
            Some(repository) if *query == GitQuery::TopLevel || !self.out_of_time() => repository.answer(query, self),
            // Git may well open a repository that we cannot, and a discard there is no safer.
            None if *query == GitQuery::TopLevel => {
                folder.ancestors().find(|root| exists(&root.join(".git/HEAD"))).map(|root| vec![root.to_string()])
            }
            _ => None,
        })
    }

    fn out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }
}

pub(crate) fn lstat(path: &AbsPath) -> Option<Metadata> {
    fs::symlink_metadata(path.to_native()).ok()
}

/// Whether we may not look at the path. The command may, with `sudo`.
pub(crate) fn is_hidden(path: &AbsPath) -> bool {
    fs::symlink_metadata(path.to_native()).is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied)
}

pub(crate) fn exists(path: &AbsPath) -> bool {
    lstat(path).is_some()
}

pub(crate) fn list(folder: &AbsPath) -> std::io::Result<Vec<(String, Kind)>> {
    let named = |entry: fs::DirEntry| Ok((text_of(entry.file_name().as_encoded_bytes()), kind_of(entry.file_type()?)));
    fs::read_dir(folder.to_native())?.map(|entry| named(entry?)).collect()
}

pub(crate) fn kind_of(kind: FileType) -> Kind {
    match kind {
        _ if kind.is_file() => Kind::File,
        _ if kind.is_dir() => Kind::Dir,
        _ if kind.is_symlink() => Kind::Symlink,
        _ => Kind::Special,
    }
}
