//! The state of one PowerShell process: its variables, its output, and the ways that a script may have gone.

use std::collections::BTreeMap;
use std::mem;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use regex::Regex;

use super::syntax::{Block, Exit, Node};
use super::value::Value;
use crate::machine::{Machine, Status, World};
use crate::word::{Source, Word, among};
use crate::{AbsPath, windows};

/// The work that is done exactly: a unit is a turn of a loop, or 256 bytes of a value. Beyond that they are unknown.
const FUEL: usize = 400_000;

/// Variables, and functions and aliases under their drives' names, all in lower case.
type Names = Rc<BTreeMap<String, Value>>;

pub struct Runspace<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    /// The outermost first.
    pub scopes: Vec<Names>,
    pub output: Vec<Value>,
    /// How the last command ended.
    pub status: Status,
    /// False from a `break`, `return`, `throw` or `exit` until whatever takes it up.
    pub live: bool,
    pub departed: Vec<(Exit, State)>,
    /// The functions and blocks that are running.
    pub running: Vec<Rc<Block>>,
    /// The files that the command being played reads as the pipeline goes.
    pub opened: Source,
    /// A folder that the last command may or may not have moved to.
    pub may_enter: Option<Word>,
    pub files_read: usize,
    /// Where the process started.
    pub process_folder: Option<AbsPath>,
    /// By pattern, and whether letter case counts.
    pub regexes: BTreeMap<(String, bool), Option<Rc<Regex>>>,
    fuel: usize,
}

/// One way through the script, at one point.
#[derive(Clone)]
pub struct State {
    world: World,
    scopes: Vec<Names>,
}

impl<'a> Deref for Runspace<'_, 'a> {
    type Target = Machine<'a>;

    fn deref(&self) -> &Self::Target {
        self.machine
    }
}

impl DerefMut for Runspace<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.machine
    }
}

impl<'m, 'a> Runspace<'m, 'a> {
    pub fn new(machine: &'m mut Machine<'a>) -> Self {
        Self {
            process_folder: machine.world.cwd.clone(),
            machine,
            scopes: vec![Names::default()],
            output: Vec::new(),
            status: Status::Success,
            live: true,
            departed: Vec::new(),
            running: Vec::new(),
            opened: Source::default(),
            may_enter: None,
            files_read: 0,
            regexes: BTreeMap::new(),
            fuel: FUEL,
        }
    }

    /// What the script itself has stored under a lower-case name.
    pub fn stored(&self, name: &str) -> Option<&Value> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub fn get(&self, typed: &str) -> Value {
        let name = typed.to_lowercase();
        match name.split_once(':') {
            Some(("env", name)) => return windows::variable(self, name).map_or(Value::Null, Value::Text),
            Some((scope, name)) if among("global script local private using variable", scope) => return self.get(name),
            _ => {}
        }
        match name.as_str() {
            "null" => Value::Null,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "iswindows" | "islinux" | "ismacos" => Value::unknown(),
            "?" => (self.status != Status::Either).then_some(self.status == Status::Success).into(),
            "psitem" => self.get("_"),
            "home" => Value::Item(Word::from(&self.home())).word().into(),
            "pwd" => self.location(),
            _ if let Some(value) = self.stored(&name) => value.clone(),
            "profile" => {
                Value::Text(format!("{}/Documents/PowerShell/Microsoft.PowerShell_profile.ps1", self.home()).into())
            }
            "psscriptroot" | "pscommandpath" => "".into(),
            "lastexitcode" | "pid" | "error" | "host" | "matches" | "executioncontext" | "myinvocation" => {
                Value::unknown()
            }
            _ if self.world.scope.unsure || name.starts_with("ps") || name.contains(':') => Value::unknown(),
            _ => Value::Null,
        }
    }

    pub fn set(&mut self, typed: &str, value: Value) {
        let name = typed.to_lowercase();
        let (index, name) = match name.split_once(':') {
            Some(("env", _)) => {
                return windows::set_variable(
                    self,
                    typed.split_once(':').map_or(typed, |(_, name)| name),
                    value.word(),
                );
            }
            Some(("global" | "script", name)) => (0, name),
            Some(("local" | "private" | "variable", name)) => (self.scopes.len() - 1, name),
            _ => (self.scopes.len() - 1, name.as_str()),
        };
        // These cannot be assigned, and the script goes on with their old value.
        if !among("null home true false pid host", name) {
            Rc::make_mut(&mut self.scopes[index]).insert(name.into(), value);
        }
    }

    /// Changes a value where it is stored, as a change to an object shows in every scope.
    pub fn mutate(&mut self, typed: &str, value: Value) {
        let name = typed.rsplit(':').next().unwrap_or(typed).to_lowercase();
        if let Some(scope) = self.scopes.iter_mut().rfind(|scope| scope.contains_key(&name)) {
            Rc::make_mut(scope).insert(name, value);
        }
    }

    pub fn location(&self) -> Value {
        self.world.cwd.as_ref().map_or_else(Value::unknown, |cwd: &AbsPath| Value::Item(cwd.into()))
    }

    /// Whether something reads what is being output. If not, nothing needs to be looked up for it.
    pub fn is_heard(&self) -> bool {
        self.frame.capturing
    }

    pub fn yields(&mut self, value: Value) {
        if !self.is_heard() {
            return;
        }
        match self.bounded(value) {
            Value::List(items) => self.output.extend(items.iter().cloned()),
            Value::Null => {}
            single => self.output.push(single),
        }
    }

    /// Plays `body`, and returns its output if it is `heard`.
    pub fn gather(&mut self, heard: bool, body: impl FnOnce(&mut Self)) -> Vec<Value> {
        let outer = (mem::take(&mut self.output), mem::replace(&mut self.machine.frame.capturing, heard));
        body(self);
        self.frame.capturing = outer.1;
        mem::replace(&mut self.output, outer.0)
    }

    /// Whether `work` more units may be worked out exactly.
    pub fn affords(&mut self, work: usize) -> bool {
        let left = self.fuel.checked_sub(work).filter(|_| work == 0 || !self.is_weary());
        self.fuel = left.unwrap_or(self.fuel);
        left.is_some()
    }

    /// The value, or an unknown one if it has grown too large to carry around.
    pub fn bounded(&mut self, value: Value) -> Value {
        if self.affords(value.weight() / 256) { value } else { Value::derived([&value]) }
    }

    pub fn state(&self) -> State {
        State { world: self.world.clone(), scopes: self.scopes.clone() }
    }

    /// Carries on from wherever any of `states` stands.
    pub fn resume(&mut self, states: Vec<State>) {
        self.live = !states.is_empty();
        let depth = self.scopes.len();
        let (worlds, scopes): (Vec<_>, Vec<_>) = states.into_iter().map(|state| (state.world, state.scopes)).unzip();
        self.machine.world = self.join(worlds);
        if let Some(joined) = scopes.into_iter().reduce(join_scopes) {
            self.scopes = joined;
            self.scopes.resize(depth, Names::default());
        }
    }

    pub fn leave(&mut self, exit: Exit) {
        if mem::take(&mut self.live) {
            self.departed.push((exit, self.state()));
        }
    }

    /// Plays `body`, and takes up the ways out of it that are among `exits`.
    pub fn catching(&mut self, exits: &[Exit], body: impl FnOnce(&mut Self)) {
        let mark = self.departed.len();
        body(self);
        let mut states = self.take_departed(mark, exits);
        if !states.is_empty() {
            states.extend(self.live.then(|| self.state()));
            self.resume(states);
        }
    }

    pub fn take_departed(&mut self, mark: usize, exits: &[Exit]) -> Vec<State> {
        self.departed.extract_if(mark.., |(exit, _)| exits.contains(exit)).map(|(_, state)| state).collect()
    }

    /// Plays two alternatives, of which we cannot tell which will run.
    pub fn either(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let (start, heard) = (self.state(), self.is_heard());
        let first_output = self.gather(heard, first);
        let mut states = Vec::from_iter(self.live.then(|| self.state()));
        self.resume(vec![start]);
        let second_output = self.gather(heard, second);
        states.extend(self.live.then(|| self.state()));
        self.resume(states);
        self.status = Status::Either;
        self.yields(Value::list(first_output).join(&Value::list(second_output)));
    }

    pub fn perhaps(&mut self, body: impl FnOnce(&mut Self)) {
        self.either(body, |_| {});
    }

    /// Looks for hazards in a branch that will not run: a script's other branches are for other arguments, but
    /// whoever typed a branch meant it.
    pub fn pass_over(&mut self, node: &Node) {
        if self.frame.script.is_some() || *node == Node::NOTHING {
            return;
        }
        let here = mem::replace(&mut self.machine.world, World::new(None, true));
        self.machine.with(|frame| &mut frame.unreachable, true, |machine| Runspace::new(machine).play(node));
        self.world = here;
    }

    /// Plays `body` in a scope of its own.
    pub fn scoped(&mut self, body: impl FnOnce(&mut Self)) {
        self.scopes.push(Names::default());
        body(self);
        self.scopes.pop();
    }

    /// Plays `body` with `$_` set.
    pub fn with_item<T>(&mut self, item: &Value, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.get("_");
        self.set("_", item.clone());
        let result = body(self);
        self.set("_", outer);
        result
    }
}

impl From<Word> for Value {
    fn from(word: Word) -> Self {
        Self::Text(word)
    }
}

fn join_scopes(mut ours: Vec<Names>, theirs: Vec<Names>) -> Vec<Names> {
    for (ours, theirs) in ours.iter_mut().zip(&theirs).filter(|(ours, theirs)| !Rc::ptr_eq(ours, theirs)) {
        // A name that only one way has set keeps that value: code that uses it expects that way to have run.
        for (name, value) in theirs.iter() {
            let joined = ours.get(name).map_or_else(|| value.clone(), |own| own.join(value));
            Rc::make_mut(ours).insert(name.clone(), joined);
        }
    }
    ours
}
