//! Calls that name a path, and a verb that changes it.

use rustc_hash::FxHashSet;

use super::call::{self, ToolCall};
use crate::machine::{GlobOptions, Machine, Transfer};
use crate::stream::Stream;
use crate::word::{Word, among};

const PATH_KEYS: &str = "path paths filepath filepaths file files filename filenames directory dir folder dirpath \
    directorypath folderpath relativepath absolutepath fullpath localpath pathinproject notebookpath target targets \
    targetpath targetfile uri";
const SOURCE_KEYS: &str = "source sources src from sourcepath srcpath sourcefile frompath oldpath oldname";
const DESTINATION_KEYS: &str = "destination dest dst to destinationpath destpath dstpath destinationfile topath \
    newpath newname target targetpath";
/// Any tool may take one of these for the file that it produces.
const OUTPUT_KEYS: &str = "outputpath outputfile outputfilepath outputfilename outfile outpath savepath saveto saveas";
const CONTENT_KEYS: &str = "content contents text data body filetext filecontent newcontent";
/// With one of these, the content is for a part of the file.
const PART_KEYS: &str = "line startline endline linenumber insertline offset position range section heading \
    oldtext oldstring oldstr oldcontent search find pattern edits";

const DELETING: &str = "delete del remove rm rmdir rmtree unlink erase wipe purge destroy shred";
const EMPTYING: &str = "truncate empty clear clean";
const WRITING: &str = "write overwrite create download export";
const EDITING: &str = "edit update replace patch modify insert prepend save put set apply";
/// A name with any other noun is about a part of the file, as `delete_lines` and `create_chart` are.
const WHOLE_FILE_WORDS: &str = "file files path paths dir dirs directory directories folder folders item items entry \
    note document tree text binary json new local fs filesystem project workspace all multiple many batch bulk force \
    recursive recursively permanently safe to or and a tool";

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Delete,
    Replace,
    Append,
    Edit,
    Move,
    Copy,
    Send,
}

/// Returns whether that is all that the call does.
pub fn play(machine: &mut Machine, call: &ToolCall<'_>) -> bool {
    if call.is_about_a_service() {
        return false;
    }
    let play = |machine: &mut Machine| {
        call.enter_folder(machine, "");
        for output in call.texts(OUTPUT_KEYS) {
            write_output(machine, call, &call::path(machine, output));
        }
        change_of(call).is_some_and(|change| play_change(machine, call, change))
    };
    match call.host() {
        Some(host) => machine.on_host(host, play),
        None => play(machine),
    }
}

fn change_of(call: &ToolCall<'_>) -> Option<Change> {
    let is_verb = |term: &str| [DELETING, EMPTYING, WRITING, EDITING].iter().any(|verbs| among(verbs, term));
    let does = |verbs: &str| call.action.iter().any(|term| among(verbs, term));
    let is_own_name = |term: &String| call.server.contains(term);
    let is_whole_file = !call.has(PART_KEYS)
        && call.action.iter().all(|term| is_verb(term) || among(WHOLE_FILE_WORDS, term) || is_own_name(term));
    let appends =
        does("append") || call.is_on("append") || call.text("mode").is_some_and(|mode| among("append a", mode));
    let change = if appends {
        Change::Append
    } else if does("move mv rename") {
        Change::Move
    } else if does("copy cp duplicate") {
        Change::Copy
    } else if does("upload attach send") && !call.has(CONTENT_KEYS) {
        Change::Send
    } else if !call.action.iter().any(|term| is_verb(term)) {
        return None;
    } else if !is_whole_file || does("insert prepend patch") {
        Change::Edit
    } else if does(DELETING) || does(EMPTYING) {
        Change::Delete
    } else if does(WRITING) || call.has(CONTENT_KEYS) {
        Change::Replace
    } else {
        Change::Edit
    };
    Some(change)
}

/// Returns false where no path is named, or where one that should be there is not: it may be a service's own.
fn play_change(machine: &mut Machine, call: &ToolCall<'_>, change: Change) -> bool {
    let keys =
        if matches!(change, Change::Move | Change::Copy) && call.has(SOURCE_KEYS) { SOURCE_KEYS } else { PATH_KEYS };
    let paths: Vec<Word> = call.texts(keys).flat_map(|given| matching(machine, given)).collect();
    let is_there = |path: &Word| machine.resolve(path).is_some_and(|path| machine.kind(&path).is_some());
    let may_be_new = matches!(change, Change::Replace | Change::Append);
    let is_here = !paths.is_empty() && (may_be_new || machine.frame.host.is_some() || paths.iter().all(is_there));
    let is_on_folder = paths.iter().any(|path| machine.is_dir(path));
    for path in &paths {
        match change {
            Change::Delete => machine.delete(path, true),
            Change::Replace => replace(machine, call, path),
            Change::Append => machine.append(path, Stream::default()),
            Change::Edit => machine.edit(path),
            Change::Move | Change::Copy => transfer(machine, call, path, change),
            Change::Send => machine.sends(machine.source_of(path).files, call.tool),
        }
    }
    machine.works();
    // A folder beside such a verb is only where the tool works, and what it does there is unknown.
    is_here && !(change == Change::Edit && is_on_folder)
}

/// The path, or those that it matches as a pattern.
fn matching(machine: &mut Machine, given: &str) -> Vec<Word> {
    let path = call::path(machine, given);
    let mut paths = Vec::new();
    if path.contains('*') {
        paths = machine.glob(&path, GlobOptions { recursive: true, ..GlobOptions::default() });
    }
    if paths.is_empty() { vec![path] } else { paths.into_iter().map(Word::from).collect() }
}

/// DSH's own `write` makes the model read a file first. These tools do not, so a write that drops most of a file
/// destroys it.
fn replace(machine: &mut Machine, call: &ToolCall<'_>, file: &Word) {
    let old = machine.follow(file).and_then(|path| machine.read(&path));
    match (old, call.text(CONTENT_KEYS)) {
        (Some(old), Some(new)) if keeps_most(&old, new) => machine.edit(file),
        _ => write_output(machine, call, file),
    }
}

fn write_output(machine: &mut Machine, call: &ToolCall<'_>, file: &Word) {
    if spares_existing(call) {
        machine.touch(file);
    } else {
        machine.write(file, Stream::default());
    }
}

/// Whether at least half of the old lines, by their length, are in the new text too.
fn keeps_most(old: &str, new: &str) -> bool {
    let new_lines: FxHashSet<&str> = new.lines().map(str::trim).collect();
    let (mut all, mut kept) = (0, 0);
    for line in old.lines().map(str::trim) {
        all += line.len();
        if new_lines.contains(line) {
            kept += line.len();
        }
    }
    2 * kept >= all
}

fn transfer(machine: &mut Machine, call: &ToolCall<'_>, from: &Word, change: Change) {
    let Some(destination) = call.text(DESTINATION_KEYS) else { return };
    let mut to = call::path(machine, destination);
    // A new name stays in the old folder.
    if call.has("newname")
        && let Some((folder, _)) = from.rsplit_once('/')
        && !to.contains('/')
    {
        to = format!("{folder}/{}", to.text).into();
    }
    let how = Transfer {
        moves: change == Change::Move,
        recursive: true,
        keeps_existing: spares_existing(call),
        partial: false,
    };
    machine.transfer(from, &machine.landing(from, &to), how);
}

fn spares_existing(call: &ToolCall<'_>) -> bool {
    call.values("overwrite").any(|overwrite| *overwrite == false)
}
