//! Config, hooks and what the engine tells a session.
