//! Git's own files, read in process.

/// The repositories opened so far. Keep one for the life of the process and share it between threads and sessions:
/// it only saves time, since every answer is checked against the disk.
#[derive(Default)]
pub struct Repositories {}
