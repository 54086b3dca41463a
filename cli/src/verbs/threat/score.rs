//! `threat score --batch`: a line of JSON for each recorded session.

use std::io::{self, BufRead, Read, Write};

use engine::{Recording, Scorer};
use messages::text::size;
use messages::threat as say;
use serde_json::{Value, json};

use crate::app::{App, Exit, Outcome};

const MAX_LINE_BYTES: u64 = 64 << 20;

/// Answers every line, a bad one with an `error`: a caller is waiting for each.
pub fn run(app: &App) -> Outcome {
    let scorer = Scorer::new(app.config()?);
    let (mut input, mut line, mut exit) = (io::stdin().lock(), Vec::new(), Exit::Done);
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let text = encoding_rs::UTF_8.decode_with_bom_removal(&line).0;
        let recording = if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Some(Err(say::line_too_long(app.lang, size(MAX_LINE_BYTES))))
        } else {
            let parse = || serde_json::from_str::<Recording>(&text).map_err(|cause| say::bad_line(app.lang, cause));
            (!text.trim().is_empty()).then(parse)
        };
        match recording {
            Some(Ok(recording)) => writeln!(io::stdout(), "{}", serde_json::to_string(&scorer.score(recording))?)?,
            Some(Err(error)) => {
                let id = serde_json::from_str::<Value>(&text).map(|line| line["id"].clone()).unwrap_or_default();
                writeln!(io::stdout(), "{}", json!({"id": id, "readings": [], "alerts": [], "error": error}))?;
                exit = Exit::Usage;
            }
            None => {}
        }
        line.clear();
    }
    Ok(exit)
}
