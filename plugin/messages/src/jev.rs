//! Jev, keys, tokens and the log.
