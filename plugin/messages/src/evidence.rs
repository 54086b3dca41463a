//! Why something cannot be had back.
