//! The guard as a library that a host can load: [`engine::Engine`] behind the stable ABI.

dsh_guard_interface::export_plugin!(engine::Engine::new);
