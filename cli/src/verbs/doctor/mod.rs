mod dsh;
mod hooks;

use engine::{ConfigProblem, Host, Judge, Request, absolute};
use messages::doctor as say;
use messages::text::printable;
use serde::Serialize;

use crate::app::{App, Exit, Outcome};
use crate::style::{BAD, FAINT, GOOD, paint};

/// Check that the guard is installed and working, and say how to fix what is not
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dsh-guard doctor\n  dsh-guard doctor --json\n\nExits with 1 if a check fails.")]
pub struct Args {}

#[derive(Serialize)]
struct Check {
    check: &'static str,
    status: Status,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Worth knowing, and no fault.
    Note,
    Failed,
}

impl Check {
    fn ok(check: &'static str, detail: String) -> Self {
        Self { check, status: Status::Ok, detail, fix: None }
    }

    fn failed(check: &'static str, detail: String, fix: String) -> Self {
        Self { check, status: Status::Failed, detail, fix: Some(fix) }
    }

    fn tolerated(self) -> Self {
        Self { status: Status::Note, ..self }
    }

    fn text(&self, app: &App) -> String {
        let mark = match self.status {
            Status::Ok => paint(GOOD, "✓"),
            Status::Note => paint(FAINT, "-"),
            Status::Failed => paint(BAD, "✗"),
        };
        let lines = self.detail.lines().map(String::from).chain(self.fix.iter().map(|fix| say::fix(app.lang, fix)));
        let lines: Vec<_> = lines.map(|line| printable(&line).into_owned()).collect();
        format!("{mark} {:10} {}\n", self.check, lines.join("\n             "))
    }
}

pub fn run(_: Args, app: &App) -> Outcome {
    let judge = Judge::new(app.usable_config.clone(), &app.environment, Host::Terminal);
    let hooks = hooks::checks(app);
    let mut checks = dsh::checks(app, !hooks.is_empty());
    checks.extend(hooks);
    checks.push(config(app, &judge));
    checks.extend(services(app, &judge));

    let failed = checks.iter().filter(|check| check.status == Status::Failed).count();
    let summary = if failed == 0 { say::all_well(app.lang) } else { say::some_failed(app.lang, failed) };
    app.print(&checks, || checks.iter().map(|check| check.text(app)).collect::<String>() + &summary)?;
    Ok(if failed == 0 { Exit::Done } else { Exit::Failed })
}

fn config(app: &App, judge: &Judge) -> Check {
    let (lang, file) = (app.lang, &judge.config.places.config_file);
    let here = Request::command("bash", None, absolute(".".as_ref()));
    let complaints = [ConfigProblem::list(&judge.config.problems, lang), judge.site(&here).complaint()];
    match complaints.into_iter().flatten().reduce(|first, second| format!("{first}\n{second}")) {
        Some(complaint) => Check::failed("config", complaint, say::fix_config(lang)),
        None if file.exists() => Check::ok("config", say::config_valid(lang, file.display())),
        None => Check::ok("config", say::config_absent(lang, file.display())),
    }
}

fn services(app: &App, judge: &Judge) -> [Check; 2] {
    let (lang, status) = (app.lang, judge.services.status(None));
    let state = match status.unwritable.first() {
        Some(file) => {
            Check::failed("state", say::unwritable(lang, file.path.display(), &file.error), say::fix_state(lang))
        }
        None => Check::ok("state", say::writable(lang, judge.config.places.state.display())),
    };
    let key = match (&status.degraded, &status.key) {
        (Some(state), _) => Check::failed("key", say::degraded(lang, state.kind.label(lang)), say::fix_degraded(lang)),
        (None, Some(source)) => Check::ok("key", source.text(lang)),
        (None, None) => Check::ok("key", say::no_key(lang)).tolerated(),
    };
    [state, key]
}
