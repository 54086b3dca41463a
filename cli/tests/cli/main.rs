//! The built `dsh-guard` command, used as a person would use it, in a throw-away home.
#![cfg(target_os = "linux")]

mod advice;
mod allow;
mod calibrate;
mod doctor;
mod frame;
mod hook;
mod js_plugin;
mod judge;
mod key;
#[allow(dead_code)]
#[path = "../../../plugin/jev-guard/tests/services/mock.rs"]
mod mock;
mod repair;
mod sandbox;
mod secrets;
mod stress;
mod threat;
mod undo;
