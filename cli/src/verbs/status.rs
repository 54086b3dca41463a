use std::path::PathBuf;

use serde_json::json;

use crate::app::{App, Exit, Outcome};

/// Show whether Jev can be asked and the guard's files can be written
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dsh-guard status           exits with 3 during a cooldown, with no key, or if nothing can be recorded
  dsh-guard status --clear   end the cooldown, so that the next command tries Jev again")]
pub struct Args {
    /// End a cooldown now
    #[arg(long)]
    clear: bool,
    /// The cooldown's file, instead of the configured one
    #[arg(long)]
    file: Option<PathBuf>,
}

pub fn run(args: Args, app: &App) -> Outcome {
    let services = app.services_with(args.file.as_deref(), |settings| &mut settings.degraded_path);
    if args.clear {
        // With --file this deletes whatever it is given.
        if args.file.is_some() {
            app.require_no_agent()?;
        }
        let text = services.clear_cooldown(app.lang).map_err(anyhow::Error::msg)?;
        app.print(&json!({ "cleared": true }), || text)?;
        return Ok(Exit::Done);
    }
    let status = services.status(None);
    app.print(&status, || status.text(app.lang))?;
    Ok(match status.healthy {
        _ if app.config().is_err() => Exit::Usage,
        true => Exit::Done,
        false => Exit::Stopped,
    })
}
