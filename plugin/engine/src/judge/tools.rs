//! Which of a host's tools are judged, and as what.

use std::borrow::Cow;

use effects::{Language, MCP_PREFIX, PLUGIN_MANAGER};
use jev_guard::policy::Wildcard;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolSettings {
    /// More tools to judge, each as bash from its `command`. The built-in ones are judged whether listed or not.
    pub tools: Vec<String>,
    /// Tools that are not judged, built in or not. `*` and `?` are wildcards.
    pub skip_tools: Vec<Wildcard>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ToolKind {
    /// Runs its `command`.
    Shell(Language),
    /// Runs its `code`.
    Code,
    /// Types its `text` into a terminal.
    Terminal,
    /// Is read by the shape of its arguments.
    Shaped,
    File,
}

impl ToolSettings {
    /// `None` for a tool that is not judged.
    pub fn kind_of(&self, tool: &str) -> Option<ToolKind> {
        let name = tool_name(tool);
        if self.skip_tools.iter().any(|skipped| skipped.matches_tool(&name)) {
            return None;
        }
        let is_listed = || self.tools.iter().any(|listed| tool_name(listed) == name);
        ToolKind::built_in(&name).or_else(|| is_listed().then_some(ToolKind::Shell(Language::Bash)))
    }
}

impl ToolKind {
    pub fn built_in(tool: &str) -> Option<Self> {
        match &*tool_name(tool) {
            "bash" => Some(Self::Shell(Language::Bash)),
            "pwsh" => Some(Self::Shell(Language::PowerShell)),
            "terminal_send" => Some(Self::Terminal),
            "write" | "edit" | "str_replace_editor" | "apply_patch" => Some(Self::File),
            name if name.starts_with(MCP_PREFIX) || name == PLUGIN_MANAGER => Some(Self::Shaped),
            // DSH's bundles bring their own, such as `cua_run_code`.
            name if name.ends_with("run_code") => Some(Self::Code),
            _ => None,
        }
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

/// A call as one line: the tool, then its arguments as JSON. The text of files, messages and forms is left out, since
/// the line is logged and may go to Jev.
pub fn call_line(tool: &str, arguments: &Value) -> String {
    format!("{tool} {}", without_prose(arguments))
}

fn without_prose(value: &Value) -> Value {
    const PROSE: [&str; 12] =
        ["content", "contents", "text", "body", "data", "value", "message", "html", "diff", "patch", "string", "str"];
    let member = |(name, value): (&String, &Value)| {
        let key = name.to_ascii_lowercase();
        let is_prose = value.is_string() && PROSE.iter().any(|ending| key.ends_with(ending));
        let is_run = ["sql", "query", "command"].iter().any(|start| key.starts_with(start));
        (name.clone(), if is_prose && !is_run { "…".into() } else { without_prose(value) })
    };
    match value {
        Value::Object(members) => Value::Object(members.iter().map(member).collect()),
        Value::Array(items) => items.iter().map(without_prose).collect(),
        other => other.clone(),
    }
}
