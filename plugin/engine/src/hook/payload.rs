//! What Claude Code and Codex write to a hook, as the call that DSH would have sent.

use std::path::{Path, PathBuf};

use dsh_guard_interface::{ApprovalPolicy, Call, Session};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::judge::tool_name;
use crate::session::file::digest;
use crate::{Environment, Host, absolute};

/// Whatever else a host sends, a tool's output included, is skipped unread.
#[derive(Deserialize)]
pub struct Payload {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    permission_mode: Option<String>,
    tool_name: Option<String>,
    tool_input: Option<Input>,
    tool_use_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    command: Value,
    file_path: Value,
    notebook_path: Value,
    workdir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

impl Payload {
    /// `None` for an event that is not about a tool's call.
    pub fn moment(&self) -> Option<Moment> {
        match self.hook_event_name.as_deref() {
            Some("PreToolUse") | None => Some(Moment::Before),
            // A command that failed has run, and may have made files.
            Some("PostToolUse" | "PostToolUseFailure") => Some(Moment::After),
            Some(_) => None,
        }
    }

    pub fn into_call(self, host: Host, environment: &Environment) -> Call {
        let name = tool_name(self.tool_name.as_deref().unwrap_or("bash"));
        let tool = match &*name {
            "bash" if host == Host::Codex && cfg!(windows) => "pwsh",
            "multiedit" | "notebookedit" => "edit",
            other => other,
        };
        // Claude Code's `cwd` follows its shell, within the project.
        let cwd = self.cwd.unwrap_or_default();
        let real = |folder: &Path| evidence::real_path(&absolute(folder));
        let holds_cwd = |project: &Path| cwd.starts_with(project) || real(&cwd).is_within(&real(project));
        let project =
            environment.var("CLAUDE_PROJECT_DIR").filter(|project| host == Host::Claude && holds_cwd(project.as_ref()));
        let Input { command, file_path, notebook_path, workdir } = self.tool_input.unwrap_or_default();
        let arguments = json!({
            "command": command,
            "file_path": if file_path.is_null() { notebook_path } else { file_path },
            "workdir": absolute(&Path::new(".").join(&cwd).join(workdir.unwrap_or_default())).to_native().to_string_lossy(),
        });
        // In any other mode, and in Codex, a question is not surely put to anyone, and the call may simply run.
        let prompts = matches!(self.permission_mode.as_deref(), Some("default" | "acceptEdits" | "plan"));
        Call {
            id: self.tool_use_id.unwrap_or_else(|| digest(&arguments.to_string())),
            session: Session {
                id: self.session_id.unwrap_or_default(),
                cwd: project.map_or(cwd, PathBuf::from),
                ..Session::default()
            },
            tool: tool.into(),
            arguments,
            policy: if prompts && host == Host::Claude { ApprovalPolicy::Ask } else { ApprovalPolicy::Never },
            preset: self.permission_mode,
            ..Call::default()
        }
    }
}
