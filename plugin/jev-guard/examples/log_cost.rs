//! Times what every call pays for: masking its command, and appending its row to the log.
//!
//! `cargo run --release -p jev-guard --example log_cost -- FILE`, where each line of FILE has a `command`.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use jev_guard::{Row, ServiceSettings, Services, mask};
use serde::Deserialize;

#[derive(Deserialize)]
struct Line {
    command: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: log_cost FILE")?)?;
    let lines: Vec<Line> = text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let folder = tempfile::tempdir()?;
    let log = Services::new(&ServiceSettings::default(), folder.path(), &[].into()).log;
    let row = Row { tool: "bash", action: "allow", decision: "allow", source: "prefilter", ..Row::default() };

    report("mask", &lines, |command| drop(black_box(mask(command))));
    report("mask and append", &lines, |command| log.append(&Row { command, ..row }));
    Ok(())
}

fn report(name: &str, lines: &[Line], work: impl Fn(&str)) {
    let time = |line: &Line| {
        let start = Instant::now();
        work(&line.command);
        start.elapsed()
    };
    let mut times: Vec<_> = lines.iter().map(time).collect();
    times.sort();
    let [p50, p99, most] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("{name}: p50 {p50:.1?}, p99 {p99:.1?}, at most {most:.1?}");
}
