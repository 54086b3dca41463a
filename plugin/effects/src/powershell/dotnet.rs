//! The classes of .NET that reach files, the registry and the network.

use std::rc::Rc;

use super::cmdlets::places::join;
use super::members::is_harmless;
use super::runspace::Runspace;
use super::value::{Value, part_of, source_of, stream_of};
use crate::machine::Transfer;
use crate::stream::Stream;
use crate::windows::{self, Listing, split_extension, split_path};
use crate::word::{Source, UNKNOWN, Word, among};
use crate::{Hazard, Kind, sql};

/// Classes, and namespaces by their last dot, whose members only compute.
const COMPUTING: &str = "math string char int int32 int64 long double decimal byte bool array regex convert guid uri \
    version datetime datetimeoffset timespan timezoneinfo random enum console bitconverter gc xml object \
    pscustomobject psobject pscredential hashtable environment io.path io.driveinfo io.memorystream io.stringreader \
    io.stringwriter diagnostics.stopwatch threading.thread net.dns net.webclient net.webutility net.ipaddress \
    net.servicepointmanager web.httputility text. collections. linq. globalization. security. xml. runtime. \
    management.automation.language. management.automation.ps";

pub fn only_computes(class: &str) -> bool {
    let covers = |name: &str| name == class || (name.contains('.') && class.starts_with(name));
    COMPUTING.split_ascii_whitespace().any(covers) || class.ends_with("[]") || class.ends_with("exception")
}

pub fn constant(shell: &Runspace, class: &str, name: &str) -> Value {
    match (class, name) {
        ("string", "empty") => "".into(),
        ("environment", "newline") => "\n".into(),
        ("environment", "currentdirectory") => shell.location(),
        ("io.path", "directoryseparatorchar") => "\\".into(),
        _ if class.starts_with("io.") || class.ends_with("specialfolder") || class.ends_with("option") => name.into(),
        _ => Value::Objects(format!("{class} {name}").into()),
    }
}

/// Calls a static method; `new` for a constructor.
pub fn call(shell: &mut Runspace, class: &str, method: &str, arguments: &[Value]) -> Value {
    let words: Vec<Word> = arguments.iter().map(Value::word).collect();
    let found = match (class, method, &words[..]) {
        ("io.path", ..) => path_method(shell, method, &words),
        ("io.directory", "getcurrentdirectory", _) => Some(shell.location()),
        (
            "io.file" | "io.directory" | "microsoft.visualbasic.fileio.filesystem" | "io.compression.zipfile",
            _,
            [path, ..],
        ) => {
            let path = process_path(shell, path);
            file_method(shell, &path, method, &arguments[1..])
        }
        ("io.fileinfo" | "io.directoryinfo", "new", [path]) => Some(Value::Item(process_path(shell, path))),
        ("io.streamreader" | "io.streamwriter" | "io.filestream", "new", [path, ..]) if path.is_known() => {
            let method = match (class, arguments.get(1)) {
                ("io.streamreader", _) => "opentext",
                ("io.filestream", _) => "open",
                (_, Some(Value::Bool(true))) => "appendtext",
                _ => "createtext",
            };
            let path = process_path(shell, path);
            file_method(shell, &path, method, &arguments[1..])
        }
        ("environment", "getfolderpath", [folder, ..]) => special_folder(shell, &folder.to_lowercase()),
        ("environment", "getenvironmentvariable", [name]) => Some(shell.get(&format!("env:{}", name.text))),
        ("environment", "expandenvironmentvariables", [text]) => Some(windows::expand_variables(shell, text).into()),
        ("environment", "setenvironmentvariable", [name, _, target @ ..]) => {
            if target.is_empty() {
                shell.set(&format!("env:{}", name.text), arguments[1].clone())
            } else {
                shell.works()
            }
            Some(Value::Null)
        }
        ("string", "isnullorempty" | "isnullorwhitespace", [text]) => {
            Some(part_of(text, text.trim()).truth().map(|filled| !filled).into())
        }
        ("guid", "newguid", _) => Some(shell.random_name().into()),
        ("regex", "escape", [text]) => Some(part_of(text, regex::escape(text))),
        ("scriptblock" | "management.automation.scriptblock", "create", [code]) => {
            Some(super::compile(shell, code).map_or_else(Value::unknown, |block| Value::Block(Rc::new(block))))
        }
        ("diagnostics.process", "start", [program, rest @ ..]) => {
            let arguments = windows::split_arguments(&Word::joined(rest, " "));
            windows::start(shell, [vec![program.clone()], arguments].concat());
            Some(Value::unknown())
        }
        ("diagnostics.eventlog" | "security.cryptography.x509certificates.x509store", "new", _) => {
            Some(Value::Objects(
                format!("{} {}", class.rsplit('.').next().unwrap_or(class), Word::joined(&words, " ").to_lowercase())
                    .into(),
            ))
        }
        (_, "new", [text, ..]) if class.contains("sql") && class.ends_with("command") => {
            sql::run(shell, text, &sql::Database::server());
            None
        }
        (_, "new", _) if class.starts_with("collections.") && class.contains("list") => {
            Some(Value::list(arguments.iter().flat_map(|items| items.items().to_vec()).collect()))
        }
        _ => None,
    };
    found.unwrap_or_else(|| {
        if !only_computes(class) && !is_harmless(method) {
            shell.runs_unseen(&format!("[{class}]::{method}"));
        }
        Value::derived(arguments)
    })
}

/// Calls a method of a file or folder, or of an object whose class we do not know. `None` if it is none of ours.
pub fn call_on(shell: &mut Runspace, object: &Value, method: &str, arguments: &[Value]) -> Option<Value> {
    let path_at = |shell: &Runspace, index: usize| Some(process_path(shell, &arguments.get(index)?.word()));
    let download = Source { downloaded: true, ..Source::default() };
    match (object, method) {
        (Value::Item(path), _) => return file_method(shell, path, method, arguments),
        (_, "downloadstring" | "downloaddata") => {}
        (_, "downloadfile") => {
            let target = path_at(shell, 1)?;
            windows::write(shell, &target, Stream::unknown(download.clone()));
        }
        (_, "uploadfile") => {
            let source = shell.source_of(&path_at(shell, arguments.len().checked_sub(1)?)?);
            shell.upload(source, &arguments[0].word());
        }
        (_, "save") => {
            let target = path_at(shell, 0)?;
            windows::write(shell, &target, Stream::unknown(source_of([object])));
        }
        (_, "deletefile" | "deletefolder") => {
            let target = path_at(shell, 0)?;
            windows::matches(shell, &target, true).iter().for_each(|path| windows::delete(shell, path, true));
        }
        (_, "delete" | "drop") => shell.destroys_unknown(&object.word()),
        (_, "deletesubkey" | "deletesubkeytree" | "deletevalue") => shell.hazard(Hazard::PsRemoveItemRegistry),
        (_, "write" | "writeline") => shell.works(),
        _ => return None,
    }
    Some(Value::made_from(download))
}

/// .NET starts a relative path at the process's folder, which `Set-Location` does not move.
fn process_path(shell: &Runspace, typed: &Word) -> Word {
    let is_relative = !typed.starts_with(['\\', '/', UNKNOWN]) && !typed.contains(':') && !typed.is_empty();
    match shell.process_folder.as_ref().filter(|_| is_relative) {
        Some(folder) => windows::path(shell, &typed.with_text(format!("{folder}/{}", typed.text))),
        None => windows::path(shell, typed),
    }
}

fn file_method(shell: &mut Runspace, path: &Word, method: &str, arguments: &[Value]) -> Option<Value> {
    let mentions = |word: &str| arguments.iter().any(|argument| argument.description().contains(word));
    let is_forced = arguments.contains(&Value::Bool(true));
    let other = arguments.first().map(|other| process_path(shell, &other.word()));
    let content = || stream_of(&arguments[..arguments.len().min(1)]);
    match method {
        "exists" => return Some(windows::exists(shell, path).into()),
        "readalltext" => return Some(shell.open(path).word(shell).into()),
        "readalllines" | "readlines" => return Some(Value::list(Value::lines(&shell.open(path).word(shell)))),
        "getparent" => return Some(Value::Item(path.with_text(split_path(path).0))),
        "deletefile" | "deletedirectory" if mentions("sendtorecyclebin") => shell.works(),
        "delete" if arguments.iter().all(|flag| flag.truth() == Some(false)) && shell.is_dir(path) => {
            shell.remove_empty_dir(path);
        }
        "delete" | "deletefile" | "deletedirectory" => windows::delete(shell, path, !arguments.is_empty()),
        "writealltext" | "writealllines" | "writeallbytes" => windows::write(shell, path, content()),
        "appendalltext" | "appendalllines" | "appendtext" => shell.append(path, content()),
        "create" if shell.is_dir(path) => {}
        "create" | "createtext" | "openwrite" => windows::write(shell, path, Stream::default()),
        "open" if mentions("truncate") || arguments.iter().any(|mode| mode.description() == "create") => {
            windows::write(shell, path, Stream::default());
        }
        "createdirectory" => {
            shell.make_dir(path);
            return Some(Value::Item(path.clone()));
        }
        "copy" | "copyto" | "move" | "moveto" | "replace" => {
            let (moves, keeps_existing) = (!method.starts_with("copy"), !is_forced && method != "replace");
            let sure =
                windows::transfer(shell, path, &other?, Transfer { moves, keeps_existing, ..Transfer::default() });
            shell.conclude(sure.then_some(true).into());
        }
        "createfromdirectory" => {
            let source = shell.source_of(path);
            shell.append(&other?, Stream::unknown(source));
        }
        "extracttodirectory" => shell.works(),
        _ if method.starts_with("set") => shell.alter(path),
        _ if let Some(what) = method.strip_prefix("get").or(method.strip_prefix("enumerate"))
            && among("files directories filesystementries filesysteminfos", what) =>
        {
            let kind =
                [("files", Kind::File), ("directories", Kind::Dir)].iter().find(|is| is.0 == what).map(|is| is.1);
            let depth = if mentions("alldirectories") { usize::MAX } else { 0 };
            let filter = arguments.first().map(Value::word);
            let listing = Listing { kind, depth, hidden: true, filter, ..Listing::default() };
            return Some(Value::list(listing.below(shell, path).into_iter().map(Value::Item).collect()));
        }
        _ if method.starts_with("open") || is_harmless(method) => return Some(Value::made_from(shell.source_of(path))),
        _ => return None,
    }
    Some(Value::unknown())
}

fn path_method(shell: &mut Runspace, method: &str, words: &[Word]) -> Option<Value> {
    Some(match (method, words) {
        ("combine" | "join", [first, rest @ ..]) => {
            let restarts = |part: &Word| method == "combine" && (part.starts_with(['\\', '/']) || part.contains(':'));
            let add = |path: Word, part: &Word| {
                if restarts(part) || path.is_empty() { part.clone() } else { join(&path, part) }
            };
            rest.iter().fold(first.clone(), add).into()
        }
        ("gettemppath", _) => Value::Text(format!("{}/", shell.context.temp).into()),
        ("gettempfilename", _) => Value::Item(shell.temporary_file()).word().into(),
        ("getrandomfilename", _) => shell.random_name().into(),
        ("getfullpath", [path]) => Value::Item(process_path(shell, path)).word().into(),
        ("getdirectoryname", [path]) => part_of(path, split_path(path).0),
        ("getfilename", [path]) => part_of(path, split_path(path).1),
        ("getfilenamewithoutextension", [path]) => part_of(path, split_extension(split_path(path).1).0),
        ("getextension", [path]) if path.is_known() => part_of(path, split_extension(split_path(path).1).1),
        ("changeextension", [path, new]) => {
            let old = split_extension(split_path(path).1).1;
            part_of(path, format!("{}.{}", path.strip_suffix(old)?, new.trim_start_matches('.')))
        }
        _ => return None,
    })
}

fn special_folder(shell: &Runspace, name: &str) -> Option<Value> {
    let below_home = match name {
        "userprofile" => "",
        "mydocuments" | "personal" => "Documents",
        "desktop" | "desktopdirectory" => "Desktop",
        "mypictures" => "Pictures",
        "mymusic" => "Music",
        "myvideos" => "Videos",
        "applicationdata" => "AppData/Roaming",
        "localapplicationdata" => "AppData/Local",
        "windows" => return Some(shell.get("env:windir")),
        _ => return None,
    };
    Some(Value::Item(Word::from(&shell.home().join(below_home))).word().into())
}

impl Runspace<'_, '_> {
    /// Stands for a random name, which nothing on the disk has.
    pub fn random_name(&mut self) -> Word {
        format!("random-name-{}", self.serial()).into()
    }

    pub fn temporary_file(&mut self) -> Word {
        let name = self.random_name();
        let file = Word::from(&self.context.temp.join(&name));
        self.touch(&file);
        file
    }
}
