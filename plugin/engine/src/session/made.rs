//! What a session made. It is read from its file when first needed, so that a resumed session keeps it.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use evidence::Provenance;
use once_cell::sync::OnceCell;
use parking_lot::RwLock;

use super::file;

/// It has a lock of its own because evidence holds it while reading the disk, and the event loop must never wait.
#[derive(Default)]
pub struct Made {
    file: Option<PathBuf>,
    provenance: OnceCell<RwLock<Provenance>>,
    unsaved: AtomicBool,
}

impl Made {
    pub fn new(file: PathBuf, known: Option<Provenance>) -> Self {
        let unsaved = known.as_ref().is_some_and(|known| *known != Provenance::default()).into();
        Self { file: Some(file), provenance: known.map(|known| RwLock::new(known).into()).unwrap_or_default(), unsaved }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Provenance) -> T) -> T {
        look(&self.loaded().read())
    }

    /// For the event loop: `None` where [`Self::read`] would have to wait for the file or the lock.
    pub fn peek<T>(&self, look: impl FnOnce(&Provenance) -> T) -> Option<T> {
        Some(look(&*self.provenance.get()?.try_read()?))
    }

    pub fn learn(&self, change: impl FnOnce(&mut Provenance)) {
        change(&mut self.loaded().write());
        self.unsaved.store(true, Ordering::Release);
    }

    /// `None` when the file has not been read, and so holds all there is.
    pub fn in_memory(&self) -> Option<Provenance> {
        self.provenance.get().map(|provenance| provenance.read().clone())
    }

    pub fn save(&self) -> io::Result<()> {
        match &self.file {
            Some(path) if self.unsaved.swap(false, Ordering::AcqRel) => {
                storage::replace(path, &file::encode(&self.in_memory())?)
            }
            _ => Ok(()),
        }
    }

    fn loaded(&self) -> &RwLock<Provenance> {
        self.provenance.get_or_init(|| RwLock::new(self.file.as_deref().and_then(file::read).unwrap_or_default()))
    }
}
