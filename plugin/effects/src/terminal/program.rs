//! A program that is running in a terminal, and what it does with the lines that it is given.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::machine::Machine;
use crate::stream::Stream;
use crate::word::{UNKNOWN_TEXT, Word};
use crate::{Analysis, Command, Context, Disk, Effect, Problem};

/// Every input is played after the earlier ones, so only the first of them are kept. Those hold the imports.
const MAX_READ_BYTES: usize = 16 << 10;
const MAX_UNPARSED: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    command: Command,
    /// Its input so far, as far as that parses.
    read: String,
    /// The inputs since. Each is a slip, or the start of a statement.
    unparsed: Vec<String>,
}

struct Run {
    analysis: Analysis,
    parses: bool,
}

impl Program {
    pub fn new(command: &Command) -> Self {
        Self { command: command.clone(), read: String::new(), unparsed: Vec::new() }
    }

    /// Whether what it does depends on its input, as with `python` and `psql`.
    pub fn takes_input(&self, context: Context<'_>, disk: &dyn Disk) -> bool {
        let effects_for = |input| self.run(input, context, disk).effects();
        effects_for(Stream::default()) != effects_for(Stream::of(""))
    }

    /// What it does for these lines. All that it does without them has been judged before.
    pub fn feed(&mut self, input: &str, context: Context<'_>, disk: &dyn Disk) -> Analysis {
        let whole = self.feed_at_once(input, context, disk);
        if whole.parses || input.lines().count() == 1 {
            return whole.analysis;
        }
        // Some of them may be for the shell, after the program's end.
        self.unparsed.pop();
        let mut analysis = Analysis::default();
        for line in input.split_inclusive('\n') {
            analysis.append(self.feed_at_once(line, context, disk).analysis);
            if analysis.problem.is_some() {
                break;
            }
        }
        analysis
    }

    fn feed_at_once(&mut self, input: &str, context: Context<'_>, disk: &dyn Disk) -> Run {
        // It is also read by itself, since an earlier line may have failed, or done something else at the time.
        let mut analysis = self.run_after("", input.trim_start(), context, disk).analysis;
        for first in 0..=self.unparsed.len() {
            let statement = self.unparsed[first..].concat() + input;
            let in_context = self.run_after(&self.read, &statement, context, disk);
            if in_context.parses {
                // The earlier lines may tell what a name stands for.
                analysis.steps.retain(|step| !matches!(step.effect, Effect::DestroysUnknown { .. }));
                analysis.append(in_context.analysis);
                self.remember(&statement);
                return Run { analysis, parses: true };
            }
        }
        if self.unparsed.len() == MAX_UNPARSED {
            self.unparsed.remove(0);
        }
        self.unparsed.push(input.into());
        Run { analysis, parses: false }
    }

    fn remember(&mut self, statement: &str) {
        if self.read.len() + statement.len() <= MAX_READ_BYTES {
            self.read += statement;
        }
        self.unparsed.clear();
    }

    /// What `input` adds to what the program does for `earlier`.
    fn run_after(&self, earlier: &str, input: &str, context: Context<'_>, disk: &dyn Disk) -> Run {
        let known = self.run(Stream::of(earlier), context, disk).effects();
        let mut run = self.run(Stream::of(&format!("{earlier}{input}")), context, disk);
        run.analysis.steps.retain(|step| !known.contains(&step.effect));
        if run.analysis.steps.is_empty() {
            run.analysis.commands.clear();
            run.analysis.scripts.clear();
        }
        run
    }

    fn run(&self, input: Stream, context: Context<'_>, disk: &dyn Disk) -> Run {
        let words: Vec<Word> = self.command.words.iter().map(|word| word.replace('…', UNKNOWN_TEXT).into()).collect();
        let mut machine = Machine::new(Context { cwd: self.command.cwd.as_ref(), shell: None, ..context }, disk);
        machine.with_stdin(input, |machine| machine.run(&words));
        let code_parses = !machine.saw_unparsed_code;
        let mut analysis = machine.finish();
        let syntax_error = analysis.problem.take_if(|problem| matches!(problem, Problem::Syntax { .. }));
        Run { analysis, parses: code_parses && syntax_error.is_none() }
    }
}

impl Run {
    fn effects(self) -> FxHashSet<Effect> {
        self.analysis.steps.into_iter().map(|step| step.effect).collect()
    }
}
