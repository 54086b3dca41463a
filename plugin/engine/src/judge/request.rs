//! A tool call, reduced to what is judged.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use dsh_guard_interface::Call;
use effects::{AbsPath, Change, Language, Shell, patched_files};
use once_cell::sync::OnceCell;

use super::folders::Folders;
use crate::absolute;

pub struct Request<'a> {
    pub act: Act<'a>,
    /// The session's folder.
    pub workspace: AbsPath,
    /// Where the command starts.
    pub cwd: AbsPath,
    /// What a persistent shell's earlier calls left.
    pub shell: Option<Shell>,
    /// `workspace` and `cwd` are as the host spells them. This is filled when the request is first judged.
    pub(super) real: OnceCell<Arc<Folders>>,
}

pub enum Act<'a> {
    Runs(Language, &'a str),
    /// A file tool's work, by the paths as the call gave them.
    Files(Vec<(Change<'a>, &'a str)>),
    /// The call lacks this text argument.
    Lacks(&'static str),
}

impl<'a> Request<'a> {
    /// A command for the tool of this name, run from `cwd`.
    pub fn command(tool: &str, text: Option<&'a str>, cwd: AbsPath) -> Self {
        let act = text.map_or(Act::Lacks("command"), |text| Act::Runs(language_of(tool), text));
        Self { act, workspace: cwd.clone(), cwd, shell: None, real: OnceCell::new() }
    }

    /// `None` for a call that neither runs one of `tools` nor changes a file.
    pub fn of_call(call: &'a Call, tools: &[String]) -> Option<Self> {
        let text = |name: &str| call.arguments.get(name)?.as_str();
        let file = |change, name| text(name).map(|path| Act::Files(vec![(change, path)]));
        let act = match &*tool_name(&call.tool) {
            "write" => file(Change::Write, "file_path")?,
            "edit" => file(Change::Edit, "file_path")?,
            "str_replace_editor" => match text("command")? {
                "view" => return None,
                "create" => file(Change::Write, "path")?,
                _ => file(Change::Edit, "path")?,
            },
            "apply_patch" => Act::Files(patched_files(text("command")?)),
            tool if tools.iter().any(|judged| tool_name(judged) == tool) => {
                let argument = match tool {
                    "run_code" => "code",
                    "terminal_send" => "text",
                    _ => "command",
                };
                text(argument).map_or(Act::Lacks(argument), |text| Act::Runs(language_of(tool), text))
            }
            _ => return None,
        };
        let workspace =
            absolute(if call.session.cwd.as_os_str().is_empty() { Path::new(".") } else { &call.session.cwd });
        let workdir = text("workdir").filter(|_| matches!(act, Act::Runs(..)) && !call.persistent_shell);
        let cwd = workdir.map_or_else(|| workspace.clone(), |workdir| resolve(&workspace, workdir));
        Some(Self { act, workspace, cwd, shell: None, real: OnceCell::new() })
    }

    /// The same command in a persistent shell, which may have left the session's folder.
    pub fn in_shell(self, shell: Shell) -> Self {
        let cwd = if let [Some(folder)] = &shell.folders[..] { folder.clone() } else { self.cwd };
        Self { cwd, shell: Some(shell), real: OnceCell::new(), ..self }
    }

    /// The text that tokens, the retry budget and the log know the call by.
    pub fn text(&self) -> Cow<'a, str> {
        match &self.act {
            Act::Runs(_, text) => (*text).into(),
            Act::Files(files) => {
                let described = files.iter().map(|(change, path)| match change {
                    Change::Move(to) => format!("Move {} to {}", resolve(&self.cwd, path), resolve(&self.cwd, to)),
                    _ => format!("{change:?} {}", resolve(&self.cwd, path)),
                });
                described.collect::<Vec<_>>().join("; ").into()
            }
            Act::Lacks(_) => "".into(),
        }
    }

    pub fn language(&self) -> Language {
        if let Act::Runs(language, _) = self.act { language } else { Language::Bash }
    }
}

/// A tool's name as DSH spells it, however a host or a user does.
pub fn tool_name(name: &str) -> Cow<'_, str> {
    match name {
        _ if name.eq_ignore_ascii_case("powershell") => "pwsh".into(),
        _ if name.bytes().any(|byte| byte.is_ascii_uppercase()) => name.to_ascii_lowercase().into(),
        _ => name.into(),
    }
}

fn language_of(tool: &str) -> Language {
    match &*tool_name(tool) {
        "pwsh" => Language::PowerShell,
        "run_code" => Language::TypeScript,
        _ => Language::Bash,
    }
}

/// A path that a tool was given, read from `folder`.
pub(super) fn resolve(folder: &AbsPath, path: &str) -> AbsPath {
    AbsPath::from_native(&folder.to_native().join(path))
}

/// Every path that a file tool's call names.
pub fn paths_of<'a>(files: &[(Change<'a>, &'a str)]) -> impl Iterator<Item = &'a str> {
    files.iter().flat_map(|(change, path)| std::iter::once(*path).chain(change.destination()))
}
