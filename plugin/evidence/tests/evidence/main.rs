//! Evidence on real disks and repositories, all of them throw-away.
#![cfg(unix)]

mod session;
mod table;
