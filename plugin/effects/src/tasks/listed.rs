//! Tasks that are listed in a JSON, YAML or TOML file. The formats differ in little but their keys.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{decode, enter, find_up, in_sequence, items, with_arguments};
use crate::bash;
use crate::machine::{Machine, Status};
use crate::word::{UNKNOWN_TEXT, Word};

/// Where a tool keeps its tasks: space-separated file names, and a JSON pointer into the file.
pub type Place = (&'static str, &'static str);

pub const COMPOSER: &[Place] = &[("composer.json", "/scripts")];
pub const DENO: &[Place] = &[("deno.json deno.jsonc", "/tasks"), ("package.json", "/scripts")];
pub const HATCH: &[Place] = &[("pyproject.toml", "/tool/hatch/envs/default/scripts")];
pub const MISE: &[Place] = &[("mise.toml .mise.toml .config/mise.toml mise/config.toml", "/tasks")];
pub const PDM: &[Place] = &[("pyproject.toml", "/tool/pdm/scripts"), ("pyproject.toml", "/tool/rye/scripts")];
pub const PIPENV: &[Place] = &[("Pipfile", "/scripts")];
pub const PIXI: &[Place] = &[("pixi.toml", "/tasks"), ("pyproject.toml", "/tool/pixi/tasks")];
pub const POE: &[Place] = &[("pyproject.toml", "/tool/poe/tasks")];
pub const TASKFILE: &[Place] = &[("Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml Taskfile.dist.yml", "/tasks")];

const COMMAND_KEYS: [&str; 8] = ["run", "cmds", "cmd", "shell", "command", "sequence", "composite", "chain"];
const DEPENDENCY_KEYS: [&str; 5] = ["depends", "deps", "dependencies", "depends-on", "depends_post"];

/// Plays the task `name`. `None` if it is in none of the `places`.
pub fn run(machine: &mut Machine, places: &[Place], name: &str, args: &[Word]) -> Option<Status> {
    places.iter().find_map(|(names, pointer)| {
        let (folder, file, text) = find_up(machine, names)?;
        let manifest = decode(file, &text)?;
        let mut list = List { file, manifest: &manifest, tasks: manifest.pointer(pointer)?, done: BTreeSet::new() };
        list.find(name)?;
        Some(machine.in_child(|machine| {
            machine.change_dir(&Word::from(&folder));
            list.play(machine, name, args)
        }))
    })
}

/// Python code that calls the function which pyproject.toml installs as the program `name`.
pub fn entry_point(machine: &mut Machine, name: &str) -> Option<String> {
    let (_, file, text) = find_up(machine, "pyproject.toml")?;
    let manifest = decode(file, &text)?;
    let target =
        ["/project/scripts", "/tool/poetry/scripts"].iter().find_map(|at| manifest.pointer(at)?[name].as_str());
    let (module, function) = target?.split_once(':')?;
    Some(format!("import {module} as module\nmodule.{function}()"))
}

struct List<'v> {
    file: &'v str,
    manifest: &'v Value,
    tasks: &'v Value,
    done: BTreeSet<String>,
}

impl<'v> List<'v> {
    fn find(&self, name: &str) -> Option<&'v Value> {
        let is_alias = |task: &&Value| items(&task["alias"]).iter().chain(items(&task["aliases"])).any(|a| a == name);
        self.tasks.get(name).or_else(|| self.tasks.as_object()?.values().find(is_alias))
    }

    fn play(&mut self, machine: &mut Machine, name: &str, args: &[Word]) -> Status {
        if !self.done.insert(name.into()) {
            return Status::Success;
        }
        let Some(task) = self.find(name) else {
            machine.runs_unseen(name);
            return Status::Either;
        };
        let commands = items(COMMAND_KEYS.iter().find_map(|key| task.get(key)).unwrap_or(task));
        let body: Vec<String> = commands.iter().map(text_of).collect();
        enter(machine, &format!("{}: {name}", self.file), &body.join("\n"), |machine| {
            for needed in DEPENDENCY_KEYS.iter().flat_map(|key| items(&task[key])) {
                self.play(machine, &text_of(needed.get("task").unwrap_or(needed)), &[]);
            }
            machine.in_child(|machine| {
                for (key, value) in [self.manifest, task].iter().filter_map(|of| of["env"].as_object()).flatten() {
                    machine.world.export(key, self.fill(&text_of(value), task, args).into());
                }
                if let Some(folder) = task.get("dir").or(task.get("cwd")) {
                    machine.change_dir(&self.fill(&text_of(folder), task, args).into());
                }
                in_sequence(machine, commands, |machine, command| self.play_command(machine, command, task, args))
            })
        })
    }

    fn play_command(&mut self, machine: &mut Machine, command: &Value, task: &Value, args: &[Word]) -> Status {
        if let Some(other) = command["task"].as_str().or(command["ref"].as_str()) {
            return self.play(machine, other, &[]);
        }
        let Some(line) = command.as_str().or(command["cmd"].as_str()).or(command["defer"].as_str()) else {
            if DEPENDENCY_KEYS.iter().all(|key| command.get(key).is_none()) {
                machine.runs_unseen(self.file);
            }
            return Status::Either;
        };
        let line = line.strip_prefix('@').unwrap_or(line);
        if self.find(line).is_some() && !self.done.contains(line) {
            return self.play(machine, line, args);
        }
        // A Taskfile takes arguments only through its templates.
        let is_templated = line.contains("{{") || self.file.ends_with("ml") && !self.file.ends_with("toml");
        let line = if is_templated { self.fill(line, task, args) } else { with_arguments(line, args) };
        bash::run(machine, &line.into(), &[])
    }

    /// Fills `{{.NAME}}` and `{{vars.name}}` from the command line, the task and the file.
    fn fill(&self, template: &str, task: &Value, args: &[Word]) -> String {
        fill_template(template, |name| {
            let name = name.trim().trim_start_matches("vars").trim_start_matches('.');
            let given = args.iter().find_map(|arg| arg.strip_prefix(name)?.strip_prefix('='));
            let declared = || [task, self.manifest].iter().find_map(|of| of["vars"][name].as_str());
            match name {
                "CLI_ARGS" => with_arguments("", args),
                "ROOT_DIR" | "TASKFILE_DIR" | "config_root" => ".".into(),
                _ => given.or_else(declared).filter(|value| !value.contains("{{")).unwrap_or(UNKNOWN_TEXT).into(),
            }
        })
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Replaces each `{{…}}` with the `value` of what it holds. Text that grows past any real script is unknown.
pub fn fill_template(template: &str, mut value: impl FnMut(&str) -> String) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, (inside, after))) = rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        filled.extend([before, &value(inside)]);
        rest = after;
        if filled.len() > crate::Limit::Size.value() {
            return UNKNOWN_TEXT.into();
        }
    }
    filled + rest
}
