//! The commands that are built into cmd.exe.

use super::Batch;
use crate::Kind;
use crate::machine::{Machine, Status, Transfer};
use crate::programs::windows::Switches;
use crate::stream::Stream;
use crate::windows::{self, Listing, has_wildcard, split_path};
use crate::word::{Word, among};

const SILENT: &str = "setlocal endlocal cls title color pause prompt ver vol date time path break verify chcp";

pub(super) fn play(batch: &mut Batch, line: &Word) -> Status {
    let (name, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
    let name = name.to_ascii_lowercase();
    // A builtin needs no space after it: `cd..`, `echo.`, `rd/s/q`.
    let is_builtin = rest.is_empty()
        || rest.starts_with([' ', '\t', '/'])
        || (among("cd echo goto call", &name) && rest.starts_with(['.', '\\', ':']));
    let rest = line.with_text(rest.trim_start());
    let words = windows::split_arguments(&rest);
    let machine = &mut *batch.machine;
    let files: fn(&mut Machine, &Switches) -> Status = match if is_builtin { name.as_str() } else { "-" } {
        "del" | "erase" => delete_files,
        "rd" | "rmdir" => remove_folders,
        "copy" => |machine, given| transfer(machine, given, false),
        "move" => |machine, given| transfer(machine, given, true),
        "ren" | "rename" => rename,
        "md" | "mkdir" => make_folders,
        "cd" | "chdir" => change_folder,
        "dir" => list,
        "type" => print_files,
        "mklink" | "assoc" | "ftype" => |machine, _| {
            machine.works();
            Status::Either
        },
        other => return steer(batch, other, line, &rest, words),
    };
    let command = [vec![name.into()], words].concat();
    machine.as_command(&command, |machine| files(machine, &Switches::parse(&command[1..]))).unwrap_or(Status::Either)
}

/// The builtins that change only the shell, and programs.
fn steer(batch: &mut Batch, name: &str, line: &Word, rest: &Word, mut words: Vec<Word>) -> Status {
    let machine = &mut *batch.machine;
    match name {
        _ if line.is_empty() || among(SILENT, name) => {}
        "echo" => machine.print(Stream::from(&rest.with_text(format!("{}\n", rest.trim_start_matches('.'))))),
        "set" => set(machine, rest),
        "shift" if batch.arguments.len() > 1 => drop(batch.arguments.remove(1)),
        "shift" => {}
        "goto" => batch.jump(rest),
        "exit" => batch.jump("eof"),
        "pushd" => {
            let here = machine.world.cwd.clone();
            machine.world.scope_mut().folder_stack.push(here);
            return change_folder(machine, &Switches::parse(&words));
        }
        "popd" => machine.world.cwd = machine.world.scope_mut().folder_stack.pop().unwrap_or(machine.world.cwd.clone()),
        "call" if rest.starts_with(':') => {
            let start = batch.position_of(&words[0]);
            words[0] = batch.arguments.first().cloned().unwrap_or_default();
            batch.machine.deeper(|machine| Batch::new(machine, batch.nodes, &batch.origin, words).play_from(start));
            return Status::Either;
        }
        "call" => return start(machine, &words),
        "start" => {
            let title = usize::from(rest.starts_with('"'));
            let command: Vec<Word> =
                words.into_iter().skip(title).skip_while(|word| word.starts_with('/') || word.is_empty()).collect();
            return super::run(machine, &windows::command_line(&command));
        }
        _ if line.len() == 2 && line.ends_with(':') => machine.change_dir(&windows::path(machine, line)),
        _ => return start(machine, &windows::split_arguments(line)),
    }
    Status::Success
}

/// Unlike PowerShell, cmd.exe looks in the current folder first, and a batch file shares its variables.
fn start(machine: &mut Machine, words: &[Word]) -> Status {
    let local = words
        .first()
        .filter(|name| !name.contains(['/', '\\']))
        .map(|name| name.with_text(format!(".\\{}", name.text)));
    let name = local
        .as_ref()
        .or(words.first())
        .filter(|name| !crate::programs::is_known(windows::split_extension(split_path(name).1).0));
    match name.and_then(|name| windows::script_file(machine, name, "bat cmd")) {
        Some(file) => {
            machine.as_command(words, |machine| super::call_file(machine, &file, &words[1..])).unwrap_or(Status::Either)
        }
        None => windows::start(machine, words),
    }
}

fn set(machine: &mut Machine, rest: &Word) {
    let (is_computed, text) = match rest.split_at_checked(2) {
        Some(("/a" | "/A" | "/p" | "/P", text)) => (true, text.trim_start()),
        _ => (false, rest.as_ref()),
    };
    let text = text.strip_prefix('"').and_then(|text| Some(text.rsplit_once('"')?.0)).unwrap_or(text);
    if let Some((name, value)) = text.split_once('=') {
        let value = if is_computed { Word::unknown() } else { rest.with_text(value) };
        windows::set_variable(
            machine,
            name.trim_end_matches(['+', '-']),
            Some(value).filter(|value| !value.is_empty()),
        );
    }
}

/// The choice of `del` and `dir`: a folder stands for what is in it, and `/s` looks for the name at every level.
fn chosen(machine: &mut Machine, path: &Word, kind: Option<Kind>, recursive: bool) -> Vec<Word> {
    let is_folder = machine.is_dir(path) || windows::landmark(machine, path).is_some() && !has_wildcard(path);
    let (folder, name) = if is_folder { (path.as_ref(), "*") } else { split_path(path) };
    let listing = Listing {
        kind,
        depth: if recursive { usize::MAX } else { 0 },
        filter: Some(name.into()),
        ..Listing::default()
    };
    if path.is_known() && (is_folder || recursive || has_wildcard(name)) {
        listing.below(machine, &path.with_text(folder))
    } else {
        vec![path.clone()]
    }
}

fn delete_files(machine: &mut Machine, given: &Switches) -> Status {
    for path in given.paths(machine) {
        if let Some(hazard) = windows::landmark(machine, &path).filter(|_| given.has("s")) {
            machine.hazard_in(hazard, &path);
        }
        for file in chosen(machine, &path, Some(Kind::File), given.has("s")) {
            windows::delete(machine, &file, false);
        }
    }
    Status::Success
}

fn remove_folders(machine: &mut Machine, given: &Switches) -> Status {
    for path in given.paths(machine) {
        if given.has("s") {
            windows::matches(machine, &path, false).iter().for_each(|folder| windows::delete(machine, folder, true));
        } else {
            machine.remove_empty_dir(&path);
        }
    }
    Status::Either
}

fn transfer(machine: &mut Machine, given: &Switches, moves: bool) -> Status {
    let mut paths = given.paths(machine);
    let to = if paths.len() > 1 { paths.remove(paths.len() - 1) } else { windows::path(machine, &".".into()) };
    let how = Transfer { moves, keeps_existing: given.has("-y"), ..Transfer::default() };
    let mut sure = true;
    for path in paths {
        for from in
            if moves && machine.is_dir(&path) { vec![path] } else { chosen(machine, &path, Some(Kind::File), false) }
        {
            let to = machine.landing(&from, &to);
            sure &= windows::transfer(machine, &from, &to, how);
        }
    }
    sure.then_some(true).into()
}

fn rename(machine: &mut Machine, given: &Switches) -> Status {
    if let ([from, _], [_, name]) = (&given.paths(machine)[..], &given.operands[..]) {
        let to = name.with_text(format!("{}/{}", split_path(from).0, name.text));
        machine.transfer(from, &to, Transfer { moves: true, keeps_existing: true, ..Transfer::default() });
    }
    Status::Either
}

fn make_folders(machine: &mut Machine, given: &Switches) -> Status {
    for path in given.paths(machine) {
        machine.make_dir(&path);
    }
    Status::Either
}

fn change_folder(machine: &mut Machine, given: &Switches) -> Status {
    // A name with spaces needs no quotes here.
    let folder = windows::path(machine, &Word::joined(given.operands.iter().copied(), " "));
    if folder.is_empty() {
        return Status::Success;
    } else if windows::can_enter(machine, &folder) {
        machine.change_dir(&folder);
        return Status::Success;
    } else if machine.world.unseen_writes {
        // A program may have made the folder.
        machine.world.cwd = None;
        return Status::Either;
    }
    Status::Failure
}

fn list(machine: &mut Machine, given: &Switches) -> Status {
    if !given.has("b") {
        machine.print(Stream::default());
    } else if machine.frame.capturing {
        let kind =
            [("ad a:d", Kind::Dir), ("a-d a:-d", Kind::File)].into_iter().find(|is| given.has(is.0)).map(|is| is.1);
        let paths =
            if given.operands.is_empty() { vec![windows::path(machine, &".".into())] } else { given.paths(machine) };
        let found: Vec<Word> = paths.iter().flat_map(|path| chosen(machine, path, kind, given.has("s"))).collect();
        let line =
            |path: &Word| format!("{}\n", if given.has("s") { path } else { split_path(path).1 }).replace('/', "\\");
        machine.print(Stream::of(&found.iter().map(line).collect::<String>()));
    }
    Status::Either
}

fn print_files(machine: &mut Machine, given: &Switches) -> Status {
    given.paths(machine).iter().for_each(|file| machine.print(machine.open(file)));
    Status::Either
}
