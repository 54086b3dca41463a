//! Kept copies and restoring them.
