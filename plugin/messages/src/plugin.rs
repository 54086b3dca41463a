//! Installing and swapping plugin versions.
