//! Calls that carry something to run: SQL, a command or code.

use serde_json::Value;

use super::call::{self, ToolCall};
use crate::code::{self, Code, Dialect};
use crate::machine::Machine;
use crate::sql::{self, Database};
use crate::stream::Stream;
use crate::word::{Word, among};
use crate::{bash, powershell};

const SQL_KEYS: &str = "sql sqlquery sqlstatement sqlstatements sqlscript sqltext sqlcommand querysql migrationsql ddl";
/// These hold SQL only for a database's tool. For another, they may hold a question about SQL.
const QUERY_KEYS: &str = "query queries querystring querytext q statement statements stmt command script migration";
const DATABASES: &str = "sql db database dbhub postgres postgresql pg psql mysql mariadb sqlite duckdb motherduck mssql \
    sqlserver oracle clickhouse bigquery snowflake redshift athena databricks trino cockroachdb tidb planetscale neon \
    turso d1 supabase warehouse migration";
/// A tool with one of these in its name takes text to look at, not to run.
const ONLY_LOOKS: &str = "search find docs documentation format lint validate parse explain translate suggest";

const COMMAND_KEYS: &str = "command commands cmd cmds commandline cmdline shellcommand bashcommand clicommand argv";
const SHELLS: &str = "shell bash sh zsh terminal powershell pwsh";
/// A server that is named for one of these may leave that name out of its commands.
const CLIENTS: &str = "git gh kubectl helm docker terraform aws gcloud az";
const CODE_KEYS: &str = "code script source sourcecode pythoncode jscode";

/// Returns whether the call has any of these shapes.
pub fn play(machine: &mut Machine, call: &ToolCall<'_>) -> bool {
    if call.says(ONLY_LOOKS) && !call.says("run execute exec") && !call.is_on("analyze") {
        return false;
    }
    if play_sql(machine, call) {
        return true;
    }
    let play = |machine: &mut Machine| {
        machine.in_child(|machine| {
            call.enter_folder(machine, "directory dir folder path");
            play_commands(machine, call) || play_code(machine, call) || play_git(machine, call)
        })
    };
    match call.host() {
        Some(host) => machine.on_host(host, play),
        None => play(machine),
    }
}

fn play_sql(machine: &mut Machine, call: &ToolCall<'_>) -> bool {
    let is_plain_query = call.says("query") && call.name.iter().all(|term| among("query run execute exec write", term));
    let mut statements: Vec<&str> = call.texts(SQL_KEYS).collect();
    if call.is_about(DATABASES) || is_plain_query || call.has("database db dbname dbpath") {
        statements.extend(call.texts(QUERY_KEYS).filter(|text| sql::is_sql(text)));
    }
    if statements.is_empty() {
        return false;
    }
    let file = call.text("dbpath databasepath dbfile databasefile").map(|file| call::path(machine, file));
    let database = match file {
        Some(file) => Database::file(machine, &file),
        None if call.is_about("mysql mariadb tidb planetscale") => Database::mysql(),
        None => Database::server(),
    };
    sql::run(machine, &statements.join("\n;\n"), &database);
    true
}

fn play_commands(machine: &mut Machine, call: &ToolCall<'_>) -> bool {
    let arguments: Vec<Word> = call.texts("args arguments").map(Word::from).collect();
    let mut found = false;
    for command in call.values("command cmd argv program executable").filter_map(Value::as_array) {
        let words: Vec<Word> = command.iter().filter_map(Value::as_str).map(Word::from).collect();
        // A list is a program and its arguments, unless each member is a command line.
        if words.first().is_some_and(|program| !program.contains(' ')) {
            machine.run(&words);
            found = true;
        }
    }
    if found {
        return true;
    }
    for command in call.texts(COMMAND_KEYS).chain(call.texts("program executable").filter(|_| !arguments.is_empty())) {
        // With a path beside it, one word is the tool's own verb, as an editor's `create` is.
        let is_own_verb = !command.contains(' ') && arguments.is_empty() && !call.is_about(SHELLS);
        if is_own_verb && !call.says("run execute exec command") {
            continue;
        }
        let quoted = arguments.iter().filter_map(|argument| shlex::try_quote(argument).ok());
        let line = quoted.fold(command.to_owned(), |line, argument| format!("{line} {argument}"));
        machine.in_child(|machine| play_line(machine, call, line));
        found = true;
    }
    found
}

fn play_line(machine: &mut Machine, call: &ToolCall<'_>, mut line: String) {
    let mut names = call.server.iter().chain(&call.name);
    if let Some(client) = names.find(|name| among(CLIENTS, name))
        && call.host().is_none()
        && !line.split_whitespace().any(|word| word == client)
    {
        // It may as well be a whole command.
        machine.maybe(|machine| bash::run(machine, &line.as_str().into(), &[]));
        line = format!("{client} {line}");
    }
    if call.is_about("redis valkey") {
        machine.with_stdin(Stream::of(&line), |machine| machine.run(&["redis-cli".into()]));
    } else {
        play_in_shell(machine, call, &line);
    }
}

fn play_in_shell(machine: &mut Machine, call: &ToolCall<'_>, text: &str) {
    let shell = call.text("shell language").unwrap_or_default().to_ascii_lowercase();
    let is_windows = !machine.home().as_str().starts_with('/');
    let is_powershell = shell.contains("powershell") || shell.contains("pwsh") || call.is_about("powershell pwsh");
    // The server has an environment of its own.
    machine.world.scope_mut().unsure = true;
    if is_powershell || (is_windows && !shell.contains("bash") && !call.is_about("bash")) {
        powershell::run(machine, &text.into());
    } else {
        bash::run(machine, &text.into(), &[]);
    }
}

/// Code in a language that the call does not name may be for a browser or anything else.
fn play_code(machine: &mut Machine, call: &ToolCall<'_>) -> bool {
    let Some(source) = call.text(CODE_KEYS) else { return false };
    let language = call.text("language lang languageid runtime interpreter").map(str::to_ascii_lowercase);
    let is_in = |names: &str| language.as_ref().map_or_else(|| call.is_about(names), |language| among(names, language));
    let is_run =
        call.says("run execute exec eval evaluate repl interpreter shell bash python") && !call.says("browser");
    let dialect = if !is_run {
        return false;
    } else if is_in("python python3 py jupyter ipython") {
        Dialect::Python
    } else if is_in("javascript js node nodejs typescript ts deno bun") {
        Dialect::JavaScript
    } else if is_in(SHELLS) || is_in("shellscript") {
        play_in_shell(machine, call, source);
        return true;
    } else {
        return false;
    };
    code::play(machine, &Code { dialect, program: call.tool, source: &source.into(), file: None, argv: &[] });
    true
}

/// A git server has a tool for each verb. These three lose work through their options alone.
fn play_git(machine: &mut Machine, call: &ToolCall<'_>) -> bool {
    let verb = call.action.iter().find(|term| among("reset clean push", term));
    let Some(verb) = verb.filter(|_| call.is_about("git")) else { return false };
    let mut words: Vec<Word> = vec!["git".into(), verb.as_str().into()];
    words.extend(call.text("mode").map(|mode| format!("--{mode}").into()));
    for (keys, option) in [("force", "--force"), ("hard", "--hard"), ("directories", "-d"), ("ignored", "-x")] {
        if call.is_on(keys) {
            words.push(option.into());
        }
    }
    machine.run(&words);
    true
}
