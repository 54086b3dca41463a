//! How the call of a tool with JSON arguments is shown.

use serde_json::Value;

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
