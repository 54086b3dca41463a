//! Threat reports, alerts and the chain.
