//! cmd.exe and batch files, played on the [`Machine`].

mod builtins;
mod expand;
mod loops;
mod parse;

use std::mem;
use std::rc::Rc;

use self::parse::{Link, Node, Redirect, parse};
use crate::machine::{Machine, Scope, Status, World};
use crate::stream::Stream;
use crate::word::{Word, among};
use crate::{Limit, Problem, windows};

/// Plays a line in a new process, as `cmd /c` would.
pub fn run(machine: &mut Machine, line: &Word) -> Status {
    machine.in_child(|machine| play_text(machine, line, Vec::new()))
}

pub fn run_file(machine: &mut Machine, file: &Word, arguments: &[Word]) -> Status {
    machine.in_child(|machine| call_file(machine, file, arguments))
}

/// Plays a batch file in the running process.
fn call_file(machine: &mut Machine, file: &Word, arguments: &[Word]) -> Status {
    let Some(text) = machine.load_script(file) else { return Status::Either };
    let arguments = [std::slice::from_ref(file), arguments].concat();
    machine.in_script(windows::split_path(file).1, |machine| play_text(machine, &text, arguments))
}

fn play_text(machine: &mut Machine, text: &Word, arguments: Vec<Word>) -> Status {
    let play = |machine: &mut Machine| match parse(text) {
        Some(nodes) if machine.spend_bytes(2 * text.len()) => Batch::new(machine, &nodes, text, arguments).play_from(0),
        _ => {
            machine.not_parsed(Problem::Limit { limit: Limit::Nesting });
            Status::Either
        }
    };
    machine.deeper_in(text, play).unwrap_or(Status::Either)
}

struct Batch<'m, 'a> {
    machine: &'m mut Machine<'a>,
    nodes: &'m [Node],
    /// What went into the text.
    origin: Word,
    /// `%0`, `%1` and so on; none on a command line.
    arguments: Vec<Word>,
    loop_variables: Vec<(char, Word)>,
    /// The variables as they were when the line was read, which is when `%NAME%` is replaced.
    as_read: Rc<Scope>,
    /// False from a `goto` or an `exit` on.
    live: bool,
    /// The ways that are still to be followed: where each goes on, and from what state.
    jumps: Vec<(usize, World)>,
}

impl<'m, 'a> Batch<'m, 'a> {
    fn new(machine: &'m mut Machine<'a>, nodes: &'m [Node], origin: &Word, arguments: Vec<Word>) -> Self {
        let (as_read, origin) = (machine.world.scope.clone(), origin.with_text(""));
        Self { machine, nodes, origin, arguments, loop_variables: Vec::new(), as_read, live: true, jumps: Vec::new() }
    }

    fn play_from(&mut self, start: usize) -> Status {
        const MOST_VISITS: u8 = 4;
        let (mut status, mut ended, mut visits) = (Status::Success, Vec::new(), vec![0; self.nodes.len()]);
        self.jumps.push((start, self.machine.world.clone()));
        while let Some((start, world)) = self.jumps.pop() {
            (self.machine.world, self.live) = (world, true);
            for (node, visits) in self.nodes.iter().zip(&mut visits).skip(start) {
                if !self.live || *visits == MOST_VISITS {
                    break;
                }
                *visits += 1;
                self.as_read = self.machine.world.scope.clone();
                status = self.play(node);
            }
            ended.extend(self.live.then(|| self.machine.world.clone()));
        }
        self.machine.world = self.machine.join(ended);
        status
    }

    fn position_of(&self, label: &str) -> usize {
        let label = label.trim_start_matches(':').to_lowercase();
        self.nodes
            .iter()
            .position(|node| matches!(node, Node::Label(name) if *name == label))
            .unwrap_or(self.nodes.len())
    }

    /// Goes on at a label; at the end if there is none of that name.
    fn jump(&mut self, label: &str) {
        self.jumps.push((self.position_of(label), self.machine.world.clone()));
        self.live = false;
    }

    fn play(&mut self, node: &Node) -> Status {
        if !self.live || !self.machine.step() {
            return Status::Either;
        }
        match node {
            Node::Label(_) => Status::Success,
            Node::Simple { line, redirects } => self.redirected(redirects, |batch| {
                let line = batch.expand(line);
                let status = builtins::play(batch, &line);
                let proofs = mem::take(&mut batch.machine.pending);
                batch.machine.world.proofs.extend(proofs.into_iter().filter(|_| status == Status::Success));
                status
            }),
            Node::Group(nodes, redirects) => {
                self.redirected(redirects, |batch| nodes.iter().fold(Status::Success, |_, node| batch.play(node)))
            }
            Node::Chain(first, rest) => self.chain(first, rest),
            Node::If { negated, test, then, otherwise } => {
                let holds = self.test(test).map(|holds| holds != *negated);
                self.branch(holds, then, otherwise.as_deref())
            }
            Node::For { options, variable, set, body } => {
                for item in loops::items(self, options, set) {
                    self.loop_variables.push((*variable, item));
                    self.play(body);
                    self.loop_variables.pop();
                }
                Status::Either
            }
        }
    }

    fn chain(&mut self, first: &Node, rest: &[(Link, Node)]) -> Status {
        let (mut status, mut piped) = (Status::Success, None);
        let links = [(Link::Always, first)].into_iter().chain(rest.iter().map(|(link, node)| (*link, node)));
        for (index, (link, node)) in links.enumerate() {
            let stdin = piped.take().unwrap_or_else(|| self.machine.frame.stdin.clone());
            let outer = mem::replace(&mut self.machine.frame.stdin, stdin);
            let play = |batch: &mut Self| match (link, status) {
                (Link::OnSuccess, Status::Failure) | (Link::OnFailure, Status::Success) => status,
                (Link::OnFailure, Status::Either) => batch.branch(None, node, None),
                _ => batch.play(node),
            };
            if rest.get(index).is_some_and(|(next, _)| *next == Link::Pipe) {
                piped = Some(self.capture(play).1);
            } else {
                status = play(self);
            }
            self.machine.frame.stdin = outer;
        }
        status
    }

    fn branch(&mut self, holds: Option<bool>, then: &Node, otherwise: Option<&Node>) -> Status {
        let (start, mut ends, mut status) = (self.machine.world.clone(), Vec::new(), Status::Success);
        for (taken, node) in [(true, Some(then)), (false, otherwise)] {
            if holds.is_none_or(|holds| holds == taken) {
                (self.machine.world, self.live) = (start.clone(), true);
                status = node.map_or(Status::Either, |node| self.play(node));
                ends.extend(self.live.then(|| self.machine.world.clone()));
            }
        }
        self.live = !ends.is_empty();
        self.machine.world = self.machine.join(ends);
        status
    }

    fn test(&mut self, test: &[String]) -> Option<bool> {
        let words: Vec<Word> = test.iter().map(|word| self.expand(word)).collect();
        match &words[..] {
            [keyword, path] if keyword == "exist" => {
                let found = self.matches(&path.with_text(path.replace('"', "")));
                found.first().map_or(Some(false), |path| windows::exists(self.machine, path))
            }
            [keyword, name] if keyword == "defined" => {
                windows::variable(self.machine, name).map_or(Some(false), |value| value.is_known().then_some(true))
            }
            [left, operator, right] if among("== equ neq", operator) && left.is_known() && right.is_known() => {
                Some(left.eq_ignore_ascii_case(right) != (operator == "neq"))
            }
            _ => None,
        }
    }

    fn matches(&mut self, typed: &Word) -> Vec<Word> {
        let path = windows::path(self.machine, typed);
        windows::matches(self.machine, &path, false)
    }

    fn capture(&mut self, body: impl FnOnce(&mut Self) -> Status) -> (Status, Stream) {
        let outer = (mem::take(&mut self.machine.world.output), mem::replace(&mut self.machine.frame.capturing, true));
        let status = body(self);
        self.machine.frame.capturing = outer.1;
        (status, Stream::concat(mem::replace(&mut self.machine.world.output, outer.0)))
    }

    fn redirected(&mut self, redirects: &[Redirect], body: impl FnOnce(&mut Self) -> Status) -> Status {
        let (outer, mut output) = (self.machine.frame.stdin.clone(), None);
        for redirect in redirects {
            let typed = self.expand(&redirect.target);
            let file = windows::path(self.machine, &typed.with_text(typed.replace('"', "")));
            if redirect.operator == ">" {
                windows::truncate(self.machine, &file, &Default::default());
            }
            match redirect.operator {
                "<" => self.machine.frame.stdin = self.machine.open(&file),
                _ if redirect.is_standard => output = Some(file),
                _ => windows::append(self.machine, &file, Stream::default()),
            }
        }
        let status = match output {
            Some(file) => {
                let (status, printed) = self.capture(body);
                windows::append(self.machine, &file, printed);
                status
            }
            None => body(self),
        };
        self.machine.frame.stdin = outer;
        status
    }
}
