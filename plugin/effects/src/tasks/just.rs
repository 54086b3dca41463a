//! Justfiles.

use std::collections::{BTreeMap, BTreeSet};

use once_cell::sync::Lazy;
use regex::Regex;

use super::listed::fill_template;
use super::{enter, find_up, in_sequence, play_line, read};
use crate::machine::{Machine, Status};
use crate::stream::Stream;
use crate::word::{UNKNOWN_TEXT, Word, base_name};

type Variables = BTreeMap<String, String>;

#[derive(Default)]
pub struct Justfile {
    recipes: BTreeMap<String, Recipe>,
    aliases: BTreeMap<String, String>,
    first: Option<String>,
    /// Each variable's expression.
    expressions: Variables,
    exported: Vec<String>,
    exports_all: bool,
}

#[derive(Default)]
struct Recipe {
    /// As typed: `name`, `name="default"`, `+rest`, `$exported`.
    parameters: Vec<String>,
    /// Each one's name, then the expressions of its arguments.
    dependencies: Vec<Vec<String>>,
    folder: Option<String>,
    body: String,
}

/// Quoted text, a name, or any other single character.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    static TOKEN: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r#"[+*]?\$?[A-Za-z_][A-Za-z0-9_-]*|"[^"]*"|'[^']*'|`[^`]*`|:=|#.*|[^ \t]"#).expect("a valid pattern")
    });
    TOKEN.find_iter(text).map(|token| token.as_str()).filter(|token| !token.starts_with('#'))
}

impl Justfile {
    /// Reads `file`, or else the nearest justfile, and moves to its folder.
    pub fn load(machine: &mut Machine, file: Option<&Word>) -> Option<Self> {
        let (folder, text) = match file {
            Some(file) => (machine.follow(file)?.join(".."), read(machine, file)?),
            None => find_up(machine, "justfile Justfile .justfile JUSTFILE").map(|(folder, _, text)| (folder, text))?,
        };
        machine.change_dir(&Word::from(&folder));
        let mut justfile = Self::default();
        justfile.parse(machine, &text);
        Some(justfile)
    }

    fn parse(&mut self, machine: &mut Machine, text: &str) {
        let (mut current, mut folder) = (String::new(), None);
        for line in text.replace("\\\n", " ").lines() {
            if line.starts_with([' ', '\t']) {
                self.recipes.get_mut(&current).into_iter().for_each(|recipe| recipe.body.extend([line, "\n"]));
                continue;
            }
            match tokens(line).skip_while(|token| *token == "@").collect::<Vec<_>>().as_slice() {
                ["[", "working-directory", _, path, ..] => folder = Some(path.trim_matches(['"', '\'']).to_owned()),
                ["[", "no-cd", ..] => folder = Some(UNKNOWN_TEXT.into()),
                ["alias", name, ":=", recipe] => drop(self.aliases.insert((*name).into(), (*recipe).into())),
                ["set", "export", ..] => self.exports_all = true,
                ["set", "working-directory", ":=", path] => machine.change_dir(&path.trim_matches(['"', '\'']).into()),
                ["set", setting, ..] if setting.starts_with("dotenv") => machine.world.scope_mut().unsure = true,
                ["set", _, ":=", ..] | ["[", ..] => {}
                ["import", .., path] => {
                    let text = read(machine, path.trim_matches(['"', '\''])).unwrap_or_default();
                    machine.deeper(|machine| self.parse(machine, &text));
                }
                ["export", name, ":=", value @ ..] => {
                    self.exported.push((*name).into());
                    self.set(name, value.join(" "));
                }
                [name, ":=", value @ ..] => self.set(name, value.join(" ")),
                [name, rest @ ..] if rest.contains(&":") => {
                    current = (*name).into();
                    self.first.get_or_insert_with(|| current.clone());
                    self.recipes.insert(current.clone(), Recipe { folder: folder.take(), ..Recipe::from_header(rest) });
                }
                _ => {}
            }
        }
    }

    pub fn set(&mut self, name: &str, expression: String) {
        self.expressions.insert(name.into(), expression);
    }

    /// Plays the recipes that `words` name, each with its arguments. `Err` holds a name that is no recipe.
    pub fn run<'w>(&self, machine: &mut Machine, mut words: &'w [Word]) -> Result<Status, &'w Word> {
        let mut calls = Vec::new();
        while let Some((name, rest)) = words.split_first() {
            let parameters = &self.recipe(name).ok_or(name)?.parameters;
            let is_variadic = parameters.last().is_some_and(|last| last.starts_with(['+', '*']));
            let args;
            (args, words) = rest.split_at(if is_variadic { rest.len() } else { parameters.len().min(rest.len()) });
            calls.push((name.text.as_str(), args));
        }
        if calls.is_empty() {
            calls.extend(self.first.as_deref().map(|name| (name, &[][..])));
        }
        let mut done = BTreeSet::new();
        Ok(in_sequence(machine, calls, |machine, (name, args)| self.play(machine, name, args, &mut done)))
    }

    fn recipe(&self, name: &str) -> Option<&Recipe> {
        self.recipes.get(self.aliases.get(name).map_or(name, String::as_str))
    }

    fn play(&self, machine: &mut Machine, name: &str, args: &[Word], done: &mut BTreeSet<String>) -> Status {
        let key = format!("{name} {}", Word::joined(args, " ").text);
        let Some(recipe) = self.recipe(name).filter(|_| done.insert(key)) else { return Status::Success };
        enter(machine, &format!("justfile: {name}"), &recipe.body, |machine| {
            machine.in_child(|machine| {
                let locals = self.bind(machine, recipe, args);
                for dependency in &recipe.dependencies {
                    let args = dependency[1..].iter().map(|arg| self.evaluate(machine, arg, &locals).into());
                    let args: Vec<Word> = args.collect();
                    self.play(machine, &dependency[0], &args, done);
                }
                recipe.folder.iter().for_each(|folder| machine.change_dir(&folder.as_str().into()));
                let indent = &recipe.body[..recipe.body.len() - recipe.body.trim_start_matches([' ', '\t']).len()];
                let body: String =
                    recipe.body.split_inclusive('\n').map(|l| l.strip_prefix(indent).unwrap_or(l)).collect();
                let body = fill_template(&body, |expression| self.evaluate(machine, expression, &locals));
                let arguments = [&[name.into()], args].concat();
                let Some(shebang) = body.lines().next().and_then(|line| line.strip_prefix("#!")) else {
                    return in_sequence(machine, body.lines(), |machine, line| play_line(machine, line, &arguments));
                };
                let interpreter = shebang.split_ascii_whitespace().map(|word| base_name(word).into());
                let script = machine.descriptor(Stream::of(&body));
                machine.run(&interpreter.chain([script]).chain(args.iter().cloned()).collect::<Vec<_>>())
            })
        })
    }

    /// The values of a recipe's parameters. Exports what the file asks for.
    fn bind(&self, machine: &mut Machine, recipe: &Recipe, args: &[Word]) -> Variables {
        let mut locals = Variables::new();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let (typed, default) = parameter.split_once('=').unwrap_or((parameter, ""));
            let value = match args.get(index) {
                Some(_) if typed.starts_with(['+', '*']) => Word::joined(&args[index..], " ").text,
                Some(given) => given.text.clone(),
                None => self.evaluate(machine, default, &locals),
            };
            let name = typed.trim_start_matches(['+', '*', '$']);
            if self.exports_all || typed.contains('$') {
                machine.world.export(name, value.as_str().into());
            }
            locals.insert(name.into(), value);
        }
        for name in self.exported.iter().chain(self.expressions.keys().filter(|_| self.exports_all)) {
            let value = self.evaluate(machine, name, &locals);
            machine.world.export(name, value.into());
        }
        locals
    }

    fn evaluate(&self, machine: &mut Machine, expression: &str, locals: &Variables) -> String {
        let tokens: Vec<&str> = tokens(expression).collect();
        machine.spend_bytes(size_of_val(tokens.as_slice()));
        let (mut value, mut rest) = (String::new(), tokens.as_slice());
        while !rest.is_empty() && machine.step() {
            let unquoted = |text: &str| text.trim_matches(['"', '\'']).to_owned();
            let (part, used) = match rest {
                ["+", ..] => (None, 1),
                ["/", ..] => (Some("/".into()), 1),
                [text, ..] if text.starts_with(['"', '\'']) => (Some(unquoted(text)), 1),
                ["justfile_directory" | "justfile_dir" | "source_directory", "(", ")", ..] => {
                    (machine.variable("PWD").map(|folder| folder.text), 3)
                }
                ["home_directory" | "home_dir", "(", ")", ..] => (Some(machine.home().to_string()), 3),
                ["env" | "env_var", "(", name, ")", ..] => {
                    (Some(machine.variable(&unquoted(name)).unwrap_or_else(Word::unknown).text), 4)
                }
                ["env" | "env_var_or_default", "(", name, ",", default, ")", ..] => {
                    (Some(machine.variable(&unquoted(name)).map_or_else(|| unquoted(default), |set| set.text)), 6)
                }
                [name, ..] if locals.contains_key(*name) => (locals.get(*name).cloned(), 1),
                [name, ..] if self.expressions.contains_key(*name) => {
                    (machine.deeper(|machine| self.evaluate(machine, &self.expressions[*name], &Variables::new())), 1)
                }
                _ => return value + UNKNOWN_TEXT,
            };
            value.extend(part.filter(|part| machine.spend_bytes(part.len())));
            rest = &rest[used..];
        }
        value
    }
}

impl Recipe {
    /// From the tokens that follow its name.
    fn from_header(header: &[&str]) -> Self {
        let mut recipe = Self::default();
        let mut tokens = header.iter().copied();
        while let Some(token) = tokens.next().filter(|token| *token != ":") {
            match recipe.parameters.last_mut() {
                Some(last) if token == "=" => last.extend(["=", tokens.next().unwrap_or_default()]),
                _ => recipe.parameters.push(token.into()),
            }
        }
        while let Some(token) = tokens.next() {
            recipe.dependencies.push(match token {
                "(" => tokens.by_ref().take_while(|token| *token != ")").map(String::from).collect(),
                name => vec![name.into()],
            });
        }
        recipe.dependencies.retain(|dependency| !dependency.is_empty());
        recipe
    }
}
