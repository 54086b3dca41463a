//! PowerShell, played on the [`Machine`] as it would run on Windows.

mod binding;
mod blocks;
mod cmdlets;
mod commands;
mod dotnet;
mod expressions;
mod members;
mod operators;
mod parse;
mod pipeline;
mod runspace;
mod screen;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;
mod value;
mod variables;

use std::rc::Rc;

pub use cmdlets::known_cmdlets;

use self::binding::{Given, Input};
use self::runspace::Runspace;
use self::syntax::{Block, Exit, Role};
use self::value::stream_of;
use crate::Hazard;
use crate::machine::Machine;
use crate::word::{UNKNOWN, Word};

/// Plays `code` in a new process, as `pwsh -Command` would.
pub fn run(machine: &mut Machine, code: &Word) {
    machine.deeper_in(code, |machine| machine.in_child(|machine| in_runspace(machine, |shell| shell.run_code(code))));
}

/// Plays a script file in a new process, as `pwsh -File` would.
pub fn run_file(machine: &mut Machine, file: &Word, arguments: &[Word]) {
    let arguments: Vec<Given> = arguments.iter().map(|word| Given::reread(&word.clone().into())).collect();
    machine.in_child(|machine| {
        in_runspace(machine, |shell| shell.run_script(file, &arguments, &Input::default(), Role::Command));
    });
}

fn in_runspace(machine: &mut Machine, body: impl FnOnce(&mut Runspace)) {
    let mut shell = Runspace::new(machine);
    shell.catching(&[Exit::Break, Exit::Continue, Exit::Return, Exit::Throw, Exit::Script], body);
    let printed = stream_of(&shell.output);
    machine.print(printed);
}

/// Parses code that is about to run, and records why if that cannot be done.
fn compile(shell: &mut Runspace, code: &Word) -> Option<Rc<Block>> {
    if code.source.downloaded {
        shell.hazard(Hazard::RemoteCodeExec);
    }
    // Parsing costs far more a byte than building text does.
    if !shell.spend_bytes(2 * code.len()) {
        return None;
    }
    // A script that starts itself needs no second tree.
    if let Some(block) = shell.running.iter().find(|block| block.text == code.text) {
        return Some(block.clone());
    }
    match parse::parse(code) {
        Ok(block) => return Some(Rc::new(block)),
        Err(_) if code.contains(UNKNOWN) => shell.runs_unseen("pwsh"),
        Err(problem) => shell.not_parsed(problem),
    }
    None
}

impl Runspace<'_, '_> {
    /// Plays text in the current scope.
    fn run_code(&mut self, code: &Word) {
        if let Some(block) = compile(self, code) {
            self.call(&block, &[], &Input::default(), Role::Sourced);
        }
    }
}
