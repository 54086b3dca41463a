//! An MCP tool's call, with its many spellings made one.

use serde_json::{Map, Value};

use super::MCP_PREFIX;
use crate::machine::Machine;
use crate::programs::intent::{is_rehearsal, terms_of};
use crate::word::{Word, among};

// Here and in the other files, a key is spelt in lower case with nothing between its words: `filepath` stands for
// `file_path` and `filePath` too.

/// Some servers put all the arguments inside one of these.
const WRAPPER_KEYS: &str = "params parameters arguments args input request options payload";
/// Each object in one of these lists is a call of its own.
const BATCH_KEYS: &str = "files operations ops actions commands statements queries steps moves items batch";
/// A tool with many uses takes its verb from one of these.
const ACTION_KEYS: &str = "action operation op method command subcommand";
const FOLDER_KEYS: &str = "cwd workdir workingdir workingdirectory workingfolder currentdirectory execdir \
    projectpath projectdir projectroot repopath root rootdir basedir";
/// These name a machine other than this one.
const HOST_KEYS: &str = "host hostname hostalias container containerid containername pod podname instanceid sandboxid \
    serverid vm device deviceid";
/// With one of these, a path is a name within some service.
const SERVICE_KEYS: &str = "owner repo repository branch bucket bucketname drive driveid site siteid repositoryid";

#[derive(Clone)]
pub struct ToolCall<'v> {
    /// In full, as the host names it.
    pub tool: &'v str,
    /// The words of the server's name.
    pub server: Vec<String>,
    /// The words of the tool's own name.
    pub name: Vec<String>,
    /// The words that say what it does: those of its action if it takes one, else those of its name.
    pub action: Vec<String>,
    arguments: Vec<Argument<'v>>,
}

#[derive(Clone)]
pub struct Argument<'v> {
    /// As it was given.
    pub name: &'v str,
    key: String,
    pub value: &'v Value,
}

impl<'v> ToolCall<'v> {
    /// The call, or each one of a batch.
    pub fn all_in(tool: &'v str, arguments: &'v Value) -> Vec<Self> {
        let names = tool.get(MCP_PREFIX.len()..).unwrap_or(tool);
        let (server, name) = names.split_once("__").unwrap_or(("", names));
        let name = without_digest(terms_of(name));
        let bare = Self { tool, server: terms_of(server), action: name.clone(), name, arguments: Vec::new() };
        let whole = match arguments.as_object() {
            Some(members) => bare.clone().with(members),
            None => bare.clone(),
        };
        let members = whole.values(BATCH_KEYS).filter_map(Value::as_array).flatten().filter_map(Value::as_object);
        // Only what says where they happen holds for all, and it is little to copy.
        let is_shared =
            |argument: &&Argument| [FOLDER_KEYS, HOST_KEYS, SERVICE_KEYS].iter().any(|keys| among(keys, &argument.key));
        let shared = whole.arguments.iter().filter(is_shared).take(16).cloned().collect();
        let shared = Self { action: whole.action.clone(), arguments: shared, ..bare };
        let batch: Vec<Self> = members.map(|members| shared.clone().with(members)).collect();
        if batch.is_empty() || whole.is_rehearsal() { vec![whole] } else { [batch, vec![whole]].concat() }
    }

    fn with(mut self, members: &'v Map<String, Value>) -> Self {
        self.add(members);
        let is_word = |text: &&str| text.len() <= 40 && !text.contains([' ', '/', '.']);
        let action = self.texts(ACTION_KEYS).find(is_word);
        if let Some(action) = action {
            self.action = terms_of(action);
        }
        self
    }

    fn add(&mut self, members: &'v Map<String, Value>) {
        for (name, value) in members {
            let key = terms_of(name).concat();
            match value {
                Value::Null => {}
                Value::Object(inner) if among(WRAPPER_KEYS, &key) => self.add(inner),
                _ => self.arguments.push(Argument { name, key, value }),
            }
        }
    }

    pub fn without_action(&self) -> Self {
        Self { action: self.name.clone(), ..self.clone() }
    }

    pub fn arguments(&self) -> &[Argument<'v>] {
        &self.arguments
    }

    /// The values under any of the space-separated `keys`.
    pub fn values(&self, keys: &str) -> impl Iterator<Item = &'v Value> {
        self.arguments.iter().filter(move |argument| among(keys, &argument.key)).map(|argument| argument.value)
    }

    /// The strings among those, and in lists among those.
    pub fn texts(&self, keys: &str) -> impl Iterator<Item = &'v str> {
        let members = |value: &'v Value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        self.values(keys).flat_map(members).filter_map(Value::as_str)
    }

    pub fn text(&self, keys: &str) -> Option<&'v str> {
        self.texts(keys).find(|text| !text.is_empty())
    }

    pub fn has(&self, keys: &str) -> bool {
        self.values(keys).next().is_some()
    }

    pub fn is_on(&self, keys: &str) -> bool {
        self.values(keys).any(|value| *value == true)
    }

    /// Whether the tool's name or its action has one of the space-separated `words`.
    pub fn says(&self, words: &str) -> bool {
        self.name.iter().chain(&self.action).any(|term| among(words, term))
    }

    /// The same, or the server's name has.
    pub fn is_about(&self, words: &str) -> bool {
        self.says(words) || self.server.iter().any(|term| among(words, term))
    }

    /// The arguments that are `true`, as a program's options.
    pub fn switches(&self) -> Vec<Word> {
        let on = self.arguments.iter().filter(|argument| *argument.value == true);
        on.map(|argument| format!("--{}", terms_of(argument.name).join("-")).into()).collect()
    }

    pub fn is_rehearsal(&self) -> bool {
        // To a tool that runs a command, `check` asks for an error if it fails.
        let switches: Vec<Word> = self.switches().into_iter().filter(|switch| switch != "--check").collect();
        is_rehearsal(&switches)
    }

    /// The other machine that the call is about, if any.
    pub fn host(&self) -> Option<&'v str> {
        let named = self.text(HOST_KEYS).filter(|host| !among("localhost 127.0.0.1 ::1", host));
        named.or(self.is_about("ssh sftp").then_some("ssh"))
    }

    pub fn is_about_a_service(&self) -> bool {
        self.text(SERVICE_KEYS).is_some()
    }

    /// Moves to the folder that the call names, under one of the usual keys or of `more_keys`.
    pub fn enter_folder(&self, machine: &mut Machine, more_keys: &str) {
        if let Some(folder) = self.text(FOLDER_KEYS).or(self.text(more_keys)) {
            machine.change_dir(&path(machine, folder));
        }
    }
}

/// A path as servers take it: with `~` for the home folder, as a `file:` address, or with Windows' separators.
pub fn path(machine: &Machine, given: &str) -> Word {
    let text = given.strip_prefix("file://").unwrap_or(given);
    let home = machine.home();
    let text = match text.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => format!("{home}{rest}"),
        _ => text.to_owned(),
    };
    if home.as_str().starts_with('/') { text.into() } else { crate::windows::path(machine, &text.into()) }
}

/// DSH ends a name that it had to change with twelve hexadecimal digits.
fn without_digest(mut terms: Vec<String>) -> Vec<String> {
    terms.pop_if(|last| last.len() == 12 && last.bytes().all(|byte| byte.is_ascii_hexdigit()));
    terms
}
