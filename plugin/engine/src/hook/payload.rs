//! What Claude Code and Codex write to a hook, as the call that DSH would have sent.

use std::path::{Path, PathBuf};

use dsh_guard_interface::{ApprovalPolicy, Call, Session};
use effects::MCP_PREFIX;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::judge::tool_name;
use crate::session::file::digest;
use crate::{Environment, Host, ToolKind, absolute};

/// Whatever else a host sends, a tool's output included, is skipped unread.
#[derive(Deserialize)]
pub struct Payload {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    permission_mode: Option<String>,
    tool_name: Option<String>,
    tool_input: Option<Value>,
    tool_use_id: Option<String>,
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
        let given = self.tool_name.as_deref().unwrap_or("bash");
        let name = tool_name(given);
        let tool = match &*name {
            "bash" if host == Host::Codex && cfg!(windows) => "pwsh",
            "multiedit" | "notebookedit" => "edit",
            // Its capitals part its words.
            other if other.starts_with(MCP_PREFIX) => given,
            other => other,
        };
        // Claude Code's `cwd` follows its shell, within the project.
        let cwd = self.cwd.unwrap_or_default();
        let real = |folder: &Path| evidence::real_path(&absolute(folder));
        let holds_cwd = |project: &Path| cwd.starts_with(project) || real(&cwd).is_within(&real(project));
        let project =
            environment.var("CLAUDE_PROJECT_DIR").filter(|project| host == Host::Claude && holds_cwd(project.as_ref()));
        let input = self.tool_input.unwrap_or_default();
        let workdir = Path::new(".").join(&cwd).join(input["workdir"].as_str().unwrap_or_default());
        let arguments = match ToolKind::built_in(tool) {
            Some(ToolKind::Shell(_) | ToolKind::File) | None => json!({
                "command": input["command"],
                "file_path": input[if input["file_path"].is_null() { "notebook_path" } else { "file_path" }],
                "workdir": absolute(&workdir).to_native().to_string_lossy(),
            }),
            Some(ToolKind::Shaped | ToolKind::Code | ToolKind::Terminal) => input,
        };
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
