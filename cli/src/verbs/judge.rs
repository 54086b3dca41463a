use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use effects::{AbsPath, Limit, Problem};
use engine::{Act, Host, Judge, Request, absolute};
use jev_guard::verdict::{Action, Cause};
use messages::cli as say;
use messages::text::{clipped, printable};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::app::{App, Exit, Outcome};
use crate::report::{Approval, Report, Where};

/// Room for a command at the size limit with every byte escaped.
const MAX_LINE_BYTES: u64 = 8 * Limit::Size.value() as u64;

/// Judge commands without running them
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  dsh-guard judge 'rm -rf drafts' 'git status'
  dsh-guard judge --stdin --json < commands.txt
  echo '{"tool":"bash","command":"ls","cwd":"/app"}' | dsh-guard judge --batch

Exits with 3 if any command would be stopped; --batch exits with 0."#)]
pub struct Args {
    /// Each argument is one command
    #[arg(required_unless_present_any = ["stdin", "batch"])]
    commands: Vec<String>,
    /// Also read one command from each line of stdin that is not blank or a # comment
    #[arg(long)]
    stdin: bool,
    /// Read {"tool","command","cwd"} lines from stdin, and answer each with a line of JSON
    #[arg(long, conflicts_with_all = ["commands", "stdin"])]
    batch: bool,
    #[command(flatten)]
    place: Where,
    /// The approval policy, which decides between a prompt and a refusal
    #[arg(long, value_enum, default_value_t)]
    policy: Approval,
}

pub fn run(args: Args, app: &App) -> Outcome {
    if args.batch {
        return batch(&args, app);
    }
    let judge = Judge::new(app.config()?.clone(), &app.environment, Host::Terminal);
    let cwd = args.place.folder(app)?;
    let mut commands = args.commands;
    if args.stdin {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        commands.extend(
            text.split(['\n', '\r'])
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .map(String::from),
        );
    }
    let mut exit = Exit::Done;
    for command in &commands {
        let request = Request::command(&args.place.tool, Some(command), cwd.clone());
        let report = Report::of(&judge, &request, args.policy).0.with_command(command);
        report.warn();
        app.print(&report, || {
            let shown = printable(&clipped(report.command.as_deref().unwrap_or_default(), 200)).into_owned();
            format!("{} {shown}\n  {}", report.painted_action(), report.reason.replace('\n', "\n  "))
        })?;
        if report.action != Action::Allow {
            exit = Exit::Stopped;
        }
    }
    Ok(exit)
}

#[derive(Deserialize)]
struct Line {
    tool: Option<String>,
    #[serde(default, alias = "code")]
    command: Value,
    cwd: Option<PathBuf>,
}

/// Answers every line, whatever is wrong with it or with the config: a caller is waiting for each.
fn batch(args: &Args, app: &App) -> Outcome {
    app.warn_of_config();
    let judge = Judge::new(app.usable_config.clone(), &app.environment, Host::Terminal);
    let cwd = args.place.folder(app)?;
    let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut output = io::stdout().lock();
    let workers = rayon::ThreadPoolBuilder::new().stack_size(effects::STACK_BYTES).build()?;
    let encode = |line: &Option<Vec<u8>>| {
        let report = match line {
            Some(line) => answer(&judge, line, &cwd, args),
            None => unreadable(&judge, &cwd, Cause::NotUnderstood(Problem::Limit { limit: Limit::Size }), args),
        };
        serde_json::to_string(&report).map(|json| json + "\n")
    };
    while !input.fill_buf()?.is_empty() {
        // Lines are independent, so those that are already waiting share the cores.
        let answers: Result<String, _> = match waiting_lines(&mut input)?.as_slice() {
            [only] => encode(only),
            lines => workers.install(|| lines.par_iter().map(encode).collect()),
        };
        output.write_all(answers?.as_bytes())?;
        output.flush()?;
    }
    Ok(Exit::Done)
}

/// The next line and any others that have arrived whole, less blank ones. One that is too long is `None`.
fn waiting_lines(input: &mut BufReader<impl Read>) -> io::Result<Vec<Option<Vec<u8>>>> {
    let mut lines = Vec::new();
    loop {
        let mut line = Vec::new();
        input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            lines.push(None);
        } else if !text.is_empty() {
            lines.push(Some(text.to_vec()));
        }
        if !input.buffer().contains(&b'\n') {
            return Ok(lines);
        }
    }
}

fn answer(judge: &Judge, line: &[u8], cwd: &AbsPath, args: &Args) -> Report {
    match serde_json::from_str::<Line>(&encoding_rs::UTF_8.decode_without_bom_handling(line).0) {
        Ok(Line { tool, command, cwd: given }) => {
            let cwd = given
                .filter(|given| !given.as_os_str().is_empty())
                .map_or_else(|| cwd.clone(), |given| absolute(&given));
            let request = Request::command(tool.as_ref().unwrap_or(&args.place.tool), command.as_str(), cwd);
            Report::of(judge, &request, args.policy).0
        }
        Err(error) => unreadable(judge, cwd, Cause::Fault(say::bad_line(judge.config.lang, error)), args),
    }
}

fn unreadable(judge: &Judge, cwd: &AbsPath, cause: Cause, args: &Args) -> Report {
    let request = Request { act: Act::Lacks("command"), workspace: cwd.clone(), cwd: cwd.clone(), shell: None };
    Report::of_verdict(judge, &request, &cause.into(), args.policy)
}
