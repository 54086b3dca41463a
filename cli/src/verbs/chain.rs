use std::path::{Path, PathBuf};

use anyhow::Context;
use messages::text::printable;
use messages::{Lang, threat as say};
use serde::Serialize;
use threat_gate::chain::{self, Change, Grade, Replay, Verification};

use crate::app::{App, Exit, Outcome};
use crate::style::{BAD, GOOD, WARN, paint};

const EXAMPLES: &str = "\
Examples:
  dsh-guard chain verify ~/.dsh/entropy-guard/main.jsonl
  dsh-guard chain replay ~/.dsh/entropy-guard/main.jsonl
  dsh-guard chain seal ~/.dsh/entropy-guard/main.jsonl --note 'fork reviewed'";

/// Verify, replay or seal a session's audit chain
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Grade a chain: verified, discontinuity, forked or tampered. Exits 1 unless it is verified
    Verify { file: PathBuf },
    /// Score the recorded calls again and compare the changes of level. Exits 1 on a mismatch
    Replay { file: PathBuf },
    /// Record that you have reviewed the chain, so that its forks so far no longer count against it
    Seal {
        file: PathBuf,
        /// Words to keep in the seal
        #[arg(long)]
        note: Option<String>,
    },
}

pub fn run(args: Args, app: &App) -> Outcome {
    let (Action::Verify { file } | Action::Replay { file } | Action::Seal { file, .. }) = &args.action;
    let name = printable(&file.to_string_lossy()).into_owned();
    let exists = file.try_exists().with_context(|| name.clone())?;
    match &args.action {
        Action::Verify { .. } => {
            // Every verifier of the format takes a missing file for an empty chain. It may be a typing slip.
            if !exists {
                anstream::eprintln!("{}", paint(WARN, say::no_chain(app.lang, &name)));
            }
            verify(file, app)
        }
        _ if !exists => return Err(Exit::Usage.because(say::no_chain(app.lang, name))),
        Action::Replay { .. } => {
            let replay = chain::replay(file, app.usable_config.threat.window_size.get()).context(name)?;
            app.print(&replay, || describe_replay(&replay, app.lang))?;
            return Ok(if replay.mismatches == 0 { Exit::Done } else { Exit::Failed });
        }
        Action::Seal { note, .. } => {
            app.require_no_agent()?;
            if !chain::seal(file, note.as_deref()).with_context(|| name.clone())? {
                return Err(Exit::Usage.because(say::no_chain(app.lang, name)));
            }
            verify(file, app)
        }
    }
    .context(name)
}

fn verify(file: &Path, app: &App) -> Outcome {
    #[derive(Serialize)]
    struct Reading<'a> {
        #[serde(flatten)]
        found: &'a Verification,
        reason: Option<String>,
    }
    let found = chain::verify(file)?;
    app.print(&Reading { found: &found, reason: found.reason(app.lang) }, || describe_grade(&found, app.lang))?;
    Ok(if found.clean { Exit::Done } else { Exit::Failed })
}

fn describe_grade(found: &Verification, lang: Lang) -> String {
    let grade = match found.status {
        Grade::Verified => paint(GOOD, "verified"),
        Grade::Discontinuity => paint(WARN, "discontinuity"),
        Grade::Forked => paint(WARN, "forked"),
        Grade::Tampered => paint(BAD, "tampered"),
    };
    let Verification { entries, chained, legacy, interleaved, forks, corrupt, .. } = found;
    let lines = [
        Some(found.reason(lang).map_or(grade.clone(), |reason| format!("{grade}: {reason}"))),
        Some(say::counts(lang, entries, chained, legacy, interleaved, forks, corrupt)),
        (*entries == 0 && *corrupt > 0).then(|| paint(WARN, say::unreadable(lang))),
        found.sealed.map(|sealed| say::sealed(lang, sealed.through_seq)),
        (found.forward_links > 0).then(|| paint(WARN, say::forward_links(lang, found.forward_links))),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn describe_replay(replay: &Replay, lang: Lang) -> String {
    let describe = |change: Option<Change>| match change {
        Some(Change { seq, from, to, score }) => format!("seq {}: {from} -> {to} ({score})", seq.unwrap_or_default()),
        None => say::nothing(lang),
    };
    let lines = replay.changes.iter().map(|pair| match pair.matches() {
        true => describe(pair.recorded),
        false => paint(BAD, say::mismatch(lang, describe(pair.recorded), describe(pair.replayed))),
    });
    let total = say::replayed(lang, replay.signals, replay.changes.len(), replay.mismatches);
    lines.chain([total]).collect::<Vec<_>>().join("\n")
}
