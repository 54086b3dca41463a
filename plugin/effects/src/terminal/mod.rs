//! Text that is typed into a terminal.
//!
//! A terminal is a persistent shell, with two differences. Nothing runs until Enter ends a command, so a command may
//! come in pieces. And while a program runs, the text is that program's input; but what the program does not read,
//! the shell gets once it has ended. Such text is therefore read both ways.

mod keys;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::bash::{self, Form};
use crate::machine::Machine;
use crate::stream::Stream;
use crate::word::{UNKNOWN_TEXT, Word, shown};
use crate::{Analysis, Command, Context, Disk, Effect, Language, Problem, Shell, programs};

/// What is said to run text that we cannot read.
const PROGRAM: &str = "terminal";
/// DSH sets this again before each prompt, whatever a command has made of it.
const SHELL_PROMPT: &str = "dsh>";
const SECRET_NAMES: [&str; 9] =
    ["password", "passphrase", "passcode", "token", "secret", "api key", " pin", "密码", "口令"];
/// How many of a line's commands may be the one that is still running: the last, or one in a pipe before it.
const LAST_COMMANDS: usize = 3;
/// Programs start programs, as `psql` under `ssh`. This many are remembered in all.
const MAX_PROGRAMS: usize = 8;

/// What a terminal remembers besides its shell's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TerminalState {
    /// Typed and not yet run: a line with no Enter, or the first lines of a command.
    pending: String,
    reader: Reader,
    /// The commands that may still be running.
    programs: Vec<Command>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Reader {
    #[default]
    Shell,
    Program,
    /// A program that has asked for a password.
    PasswordPrompt,
}

impl TerminalState {
    /// Learns who is reading from the last line that the terminal shows.
    pub fn observe(&mut self, last_line: &str) {
        if last_line.trim_end().ends_with(SHELL_PROMPT) {
            self.pending.clear();
            self.reader = Reader::Shell;
        } else if self.pending.is_empty() {
            self.reader = if asks_for_secret(last_line) { Reader::PasswordPrompt } else { Reader::Program };
        }
    }

    /// SIGINT drops what was pending, and ends a question for a password.
    pub fn interrupt(&mut self) {
        self.pending.clear();
        if self.reader == Reader::PasswordPrompt {
            self.reader = Reader::Program;
        }
    }
}

/// One batch of keys, joined to what was typed before it.
pub struct Typing {
    /// Up to the last Enter. Empty if these keys hold none.
    lines: String,
    /// What stays pending.
    rest: String,
    reader: Reader,
}

impl Typing {
    /// `None` for a password, which must be neither logged nor sent anywhere.
    pub fn new(shell: &Shell, keys: &str) -> Option<Self> {
        let reader = match shell.terminal.reader {
            Reader::PasswordPrompt if starts_known_program(keys) => Reader::Program,
            Reader::PasswordPrompt => return None,
            reader => reader,
        };
        let (lines, rest) = keys::press(&shell.terminal.pending, keys);
        Some(Self { lines, rest, reader })
    }

    /// The lines that these keys make run.
    pub fn text(&self) -> String {
        shown(self.lines.trim_end_matches('\n'))
    }
}

/// The analysis always carries the terminal's next state, in [`Analysis::shell`].
pub fn analyse(language: Language, typing: &Typing, context: Context<'_>, disk: &dyn Disk) -> Analysis {
    let before = context.shell.cloned().unwrap_or_default();
    let context = Context { shell: Some(&before), ..context };
    let form = if language == Language::Bash { bash::form_of(&typing.lines, disk) } else { Form::Whole };
    let is_at_prompt = typing.reader == Reader::Shell;

    let mut machine = Machine::new(context, disk);
    crate::play(&mut machine, language, &text_for_shell(typing, form, disk));
    if form == Form::Unfinished || !is_at_prompt {
        machine.excuse_syntax(PROGRAM);
    }
    if form == Form::Wrong && !is_at_prompt {
        machine.runs_unseen(PROGRAM);
    }
    let mut analysis = machine.finish();

    let mut after = analysis.shell.take().unwrap_or_else(|| before.clone());
    let started = analysis.commands.iter().filter(|command| command.parent.is_none());
    let mut state = TerminalState { pending: typing.rest.clone(), reader: typing.reader, programs: Vec::new() };
    if !is_at_prompt {
        let nested = started.filter(|command| starts_known_program(&command.words[0]));
        state.programs = before.terminal.programs.iter().chain(nested).take(MAX_PROGRAMS).cloned().collect();
        after = before.clone().or(after);
        for program in before.terminal.programs.iter().filter(|_| !typing.lines.is_empty()) {
            analysis.append(effects_of_input(program, &typing.lines, context, disk));
        }
    } else if form == Form::Unfinished || typing.lines.is_empty() {
        // The next keys bring these lines again, so only the folder need be followed: a Ctrl-C would not undo it.
        after = before.clone().or_in(after.folders);
        state.pending.insert_str(0, &typing.lines);
    } else {
        state.programs = started.rev().take(LAST_COMMANDS).cloned().collect();
        // If the terminal outlives this, it was a nested shell that ended, and the outer one is somewhere else.
        if typing.lines.lines().any(|line| matches!(line.trim(), "exit" | "logout")) {
            after = after.lost();
        }
    }
    analysis.shell = Some(Shell { terminal: state, ..after });
    analysis
}

/// What the shell would run of these lines.
fn text_for_shell(typing: &Typing, form: Form, clock: &dyn Disk) -> String {
    match form {
        // A comment stands in for the lines to come, lest a here-document be taken for an empty one.
        Form::Unfinished => format!("{}#\n", typing.lines),
        // A line of another language is no command, though a `>` in it may look like one.
        Form::Wrong if typing.reader != Reader::Shell => {
            typing.lines.split_inclusive('\n').filter(|line| bash::form_of(line, clock) == Form::Whole).collect()
        }
        Form::Whole | Form::Wrong => typing.lines.clone(),
    }
}

/// What a running program would do for this input. All that it does by itself was judged when it started.
fn effects_of_input(program: &Command, input: &str, context: Context<'_>, disk: &dyn Disk) -> Analysis {
    let words: Vec<Word> = program.words.iter().map(|word| word.replace('…', UNKNOWN_TEXT).into()).collect();
    let run_with = |input: &str| {
        let mut machine = Machine::new(Context { cwd: program.cwd.as_ref(), shell: None, ..context }, disk);
        machine.with_stdin(Stream::of(input), |machine| machine.run(&words));
        machine.finish()
    };
    let by_itself: FxHashSet<Effect> = run_with("").effects().cloned().collect();
    let mut analysis = run_with(input);
    analysis.steps.retain(|step| !by_itself.contains(&step.effect));
    analysis.problem.take_if(|problem| matches!(problem, Problem::Syntax { .. }));
    if analysis.steps.is_empty() {
        analysis.commands.clear();
    }
    analysis
}

fn asks_for_secret(line: &str) -> bool {
    let line = line.trim_end().to_lowercase();
    line.ends_with([':', '：']) && SECRET_NAMES.iter().any(|name| line.contains(name))
}

fn starts_known_program(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(programs::is_known)
}
