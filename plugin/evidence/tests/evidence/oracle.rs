//! Real bash as the oracle: no command that would be allowed loses content that cannot be had back.
//!
//! `ORACLE_SESSIONS` and `ORACLE_SEED` choose a longer or another run; `--nocapture` shows the count of needless stops.

use testbed::Generator;

use crate::session::Session;

/// Each session goes on until a call is stopped, so that what earlier calls taught is put to the test too.
const CALLS_PER_SESSION: usize = 4;

#[test]
fn no_allowed_command_loses_anything() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect("a number"));
    let mut commands = Generator::new(setting("ORACLE_SEED", 1));
    let (mut allowed, mut stopped, mut unsound, mut needless) = (0, 0, Vec::new(), Vec::new());
    for _ in 0..setting("ORACLE_SESSIONS", 1_000) {
        let mut session = Session::standard();
        let mut calls = Vec::new();
        for command in commands.by_ref().take(CALLS_PER_SESSION) {
            let stops = session.stops(&command);
            session.run(&command);
            calls.push(command);
            let lost = session.bed.lost();
            match (stops, lost.is_empty()) {
                (false, true) => {
                    allowed += 1;
                    continue;
                }
                (false, false) => unsound.push(format!("{calls:?} lost {lost:?}")),
                (true, true) => needless.push(format!("{calls:?}")),
                (true, false) => {}
            }
            stopped += usize::from(stops);
            break;
        }
    }
    println!("{}", needless.join("\n"));
    println!("{allowed} allowed; {stopped} stopped, of which {} would have lost nothing", needless.len());
    assert!(unsound.is_empty(), "allowed, yet:\n{}", unsound.join("\n"));
    assert!(allowed > stopped && needless.len() < stopped, "stopping everything would be sound too");
}
