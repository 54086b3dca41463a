//! Rules, refusals and hints.
