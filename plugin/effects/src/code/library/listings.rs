//! Listing folders and matching globs.

use std::collections::BTreeMap;

use super::{Calls, is_on, option};
use crate::Kind;
use crate::code::run::Run;
use crate::code::value::{Args, Value};
use crate::pattern::{Pattern, decide, is_pattern};
use crate::word::{UNKNOWN, base_name};

/// Entries that one run lists. Past that, a listing is unknown, so code that only reads a huge tree is not held up.
const MOST_ENTRIES: usize = 20_000;

pub const CALLS: Calls = &[
    ("os.listdir fs.readdir", |run, args| children(run, args, is_on(run, args, "withFileTypes"))),
    ("os.scandir Path#iterdir Deno.readDir", |run, args| children(run, args, true)),
    ("os.walk Path#walk", walk),
    ("glob.glob glob.iglob glob glob.sync glob.globby fs.glob", glob),
    ("Path#glob", |run, args| glob_below(run, args, "")),
    ("Path#rglob", |run, args| glob_below(run, args, "**/")),
    ("fnmatch.filter", |run, args| {
        let pattern = args.at(1).known().map(Pattern::new);
        let mut names = run.items(&args.at(0));
        names.retain(|name| pattern.as_ref().zip(name.known()).is_none_or(|(pattern, name)| pattern.matches(name)));
        run.list_of(names, pattern.is_none() || !run.is_exact(&args.at(0)))
    }),
    ("fnmatch.fnmatch Path#match", |_, args| {
        let (name, pattern) = (args.at(0), args.at(1));
        name.known().zip(pattern.known()).and_then(|(name, pattern)| decide(pattern, base_name(name))).into()
    }),
];

/// The ways down from `folder`, to at most `depth` levels. `None` if it is unknown or holds too much.
fn entries(run: &mut Run, folder: &str, depth: usize) -> Option<Vec<(String, Kind)>> {
    let folder = run.machine.follow(folder).filter(|_| run.machine.frame.host.is_none())?;
    let (mut found, mut ahead) = (Vec::new(), vec![(String::new(), 1)]);
    while let Some((prefix, level)) = ahead.pop() {
        if run.state.listed > MOST_ENTRIES || !run.machine.step() {
            return None;
        }
        for (name, kind) in run.machine.list(&folder.join(&prefix)) {
            run.state.listed += 1;
            ahead.extend((kind == Kind::Dir && level < depth).then(|| (format!("{prefix}{name}/"), level + 1)));
            found.push((format!("{prefix}{name}"), kind));
        }
    }
    Some(found)
}

fn folder_of(run: &mut Run, args: &Args) -> String {
    match args.get(0, "path top") {
        Value::Null => ".".into(),
        folder => run.word(&folder).text,
    }
}

fn children(run: &mut Run, args: &Args, as_paths: bool) -> Value {
    let folder = folder_of(run, args);
    let depth = if is_on(run, args, "recursive") { usize::MAX } else { 1 };
    let value = |name: &str| if as_paths { Value::path(format!("{folder}/{name}")) } else { Value::text(name) };
    match entries(run, &folder, depth) {
        Some(found) => run.list(found.iter().map(|(name, _)| value(name)).collect()),
        None => run.list_of(vec![value(&UNKNOWN.to_string())], true),
    }
}

fn walk(run: &mut Run, args: &Args) -> Value {
    let top = folder_of(run, args);
    let found = entries(run, &top, usize::MAX);
    let is_exact = found.is_some();
    let found =
        found.unwrap_or_else(|| [Kind::Dir, Kind::File].map(|kind| (format!("{UNKNOWN}/{UNKNOWN}"), kind)).into());
    let mut folders: BTreeMap<&str, [Vec<Value>; 2]> = BTreeMap::new();
    for (way, kind) in &found {
        let (folder, name) = way.rsplit_once('/').unwrap_or(("", way));
        folders.entry(folder).or_default()[usize::from(*kind != Kind::Dir)].push(Value::text(name));
    }
    let mut steps = Vec::new();
    for (folder, [subfolders, files]) in folders {
        let folder = Value::text(if folder.is_empty() { top.clone() } else { format!("{top}/{folder}") });
        let step = vec![folder, run.list_of(subfolders, !is_exact), run.list_of(files, !is_exact)];
        steps.push(run.list(step));
    }
    run.list_of(steps, !is_exact)
}

fn glob(run: &mut Run, args: &Args) -> Value {
    let crosses = !run.is_python() || is_on(run, args, "recursive");
    let mut found = Vec::new();
    for pattern in super::processes::words(run, &[args.get(0, "pathname")]) {
        let pattern = match pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?))) {
            Some((before, (choices, after))) if !choices.contains('/') => {
                format!("{before}@({}){after}", choices.replace(',', "|"))
            }
            _ => pattern.text,
        };
        found.extend(matches(run, &if crosses { pattern } else { pattern.replace("**", "*") }, false));
    }
    if ["cwd", "root_dir"].iter().any(|name| !option(run, args, name).is_null()) {
        return Value::unknown();
    }
    let is_open = found.iter().any(|path| path.contains(UNKNOWN));
    run.list_of(found.into_iter().map(Value::text).collect(), is_open)
}

fn glob_below(run: &mut Run, args: &Args, prefix: &str) -> Value {
    let pattern = format!("{}/{prefix}{}", folder_of(run, args), run.word(&args.get(1, "pattern")).text);
    let found = matches(run, &pattern, true);
    let is_open = found.iter().any(|path| path.contains(UNKNOWN));
    run.list_of(found.iter().map(|path| Value::path(path.strip_prefix("./").unwrap_or(path))).collect(), is_open)
}

/// The paths that match; where they cannot be listed, the pattern with its wildcards unknown.
fn matches(run: &mut Run, pattern: &str, sees_hidden: bool) -> Vec<String> {
    let parts: Vec<&str> = pattern.trim_end_matches('/').split('/').collect();
    let (fixed, wild) = parts.split_at(parts.iter().position(|part| is_pattern(part)).unwrap_or(parts.len() - 1));
    let start: String = fixed.iter().flat_map(|part| [part, "/"]).collect();
    let crossing = wild.iter().position(|part| *part == "**");
    let is_simple = wild.iter().filter(|part| **part == "**").count() < 2 && !pattern.contains([UNKNOWN, '{']);
    let found = is_simple.then(|| entries(run, &format!("{start}."), crossing.map_or(wild.len(), |_| usize::MAX)));
    let Some(found) = found.flatten() else {
        let pattern = pattern.split_once("@(").map_or(pattern.into(), |(before, _)| format!("{before}*"));
        return vec![pattern.replace(['*', '?', '{', '}', '[', ']'], &UNKNOWN.to_string())];
    };
    let matchers: Vec<Pattern> = wild.iter().map(|part| Pattern::new(part)).collect();
    let is_match = |way: &str| {
        let names: Vec<&str> = way.split('/').collect();
        // `**` takes up the difference in length; each name is held against the part that it lines up with.
        let part_for = |at: usize| {
            crossing
                .map_or(at, |star| if at < star { at } else { (at + wild.len()).saturating_sub(names.len()).max(star) })
        };
        let fits = if crossing.is_some() { names.len() + 1 >= wild.len() } else { names.len() == wild.len() };
        fits && names.iter().enumerate().all(|(at, name)| {
            matchers[part_for(at)].matches(name)
                && (sees_hidden || !name.starts_with('.') || wild[part_for(at)].starts_with('.'))
        })
    };
    found.into_iter().filter(|(way, _)| is_match(way)).map(|(way, _)| format!("{start}{way}")).collect()
}
