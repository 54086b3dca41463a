//! Programs whose output we can work out, because it often names the files that a later step deletes.

use crate::escapes::decode;
use crate::machine::{Call, Status};
use crate::programs::entry::{Program, content_of, custom};
use crate::stream::Stream;
use crate::word::{UNKNOWN_TEXT, Word, base_name, stand_in};
use crate::{Kind, Limit, bash};

pub const PROGRAMS: &[Program] = &[
    custom("true :", |call| print(call, Word::default()))
        .examples(&[(": > notes.md", "overwrites notes.md; !truncate-file")]),
    custom("yes", |call| print_lines(call, ["y".into()]))
        .examples(&[("yes | cp -i README.md .env", "overwrites .env")]),
    custom("false", |call| call.status = Status::Failure),
    custom("test [", test).examples(&[
        ("test -e .env || cp README.md .env", "reads"),
        ("[ -f notes.md ] && rm notes.md", "deletes notes.md"),
        ("[ -n \"$OUT\" ] && rm -rf \"$OUT\"/*", "reads"),
    ]),
    custom("echo", echo).examples(&[("echo 'rm -rf /'", "reads"), ("echo a -> notes.md", "overwrites notes.md")]),
    custom("printf", printf)
        .examples(&[("printf '%s\\0' notes.md .env | xargs -0 rm", "deletes notes.md; deletes .env")]),
    custom("cat", cat).examples(&[
        ("rm $(cat list.txt)", "deletes notes.md; deletes debug.log"),
        ("cat notes.md README.md > all.md && rm notes.md", "works"),
        ("cat notes.md README.md > notes.md", "overwrites notes.md"),
    ]),
    custom("pwd", |call| {
        let folder = call.variable("PWD").unwrap_or_else(Word::unknown);
        print_lines(call, [folder]);
    }),
    custom("dirname basename realpath readlink", path_part).examples(&[
        ("rm -r \"$(dirname data/app.db)\"", "deletes data"),
        ("rm \"$(basename a/notes.txt .txt).md\"", "deletes notes.md"),
        ("rm -r \"$(readlink -f latest)\"", "deletes drafts"),
    ]),
    custom("ls", ls).examples(&[
        ("ls drafts/*.md | xargs rm", "deletes drafts/idea.md"),
        ("cd data && rm $(ls)", "deletes data/app.db"),
    ]),
    custom("seq", seq).examples(&[("for i in $(seq 2); do echo > /tmp/$i; done", "works")]),
    custom("date uuidgen", fresh_name)
        .examples(&[("cp .env \"env-$(date +%F)\"", "works"), ("date -s 12:00", "works")]),
];

fn print(call: &mut Call, text: Word) {
    call.print(Stream::from(&text));
    call.status = Status::Success;
}

fn print_lines(call: &mut Call, lines: impl IntoIterator<Item = Word>) {
    let lines: Vec<Word> = lines.into_iter().chain([Word::default()]).collect();
    print(call, Word::joined(&lines, "\n"));
}

fn test(call: &mut Call) {
    let args = if call.name == "[" { call.args.split_last().map_or(call.args, |(_, args)| args) } else { call.args };
    call.status = bash::test(call, args).into();
    call.print(Stream::of(""));
}

fn echo(call: &mut Call) {
    call.status = Status::Success;
    if !call.frame.capturing {
        return;
    }
    let is_flag =
        |word: &&Word| word.len() > 1 && word.starts_with('-') && word[1..].chars().all(|c| "neE".contains(c));
    let (flags, words) = call.args.split_at(call.args.iter().take_while(is_flag).count());
    let mut text = Word::joined(words, " ");
    if flags.iter().any(|flag| flag.contains('e')) {
        text.text = decode(&text);
    }
    if !flags.iter().any(|flag| flag.contains('n')) {
        text.text.push('\n');
    }
    print(call, text);
}

fn printf(call: &mut Call) {
    call.status = Status::Success;
    let args = &call.args[usize::from(call.args.first().is_some_and(|first| first == "--"))..];
    let Some((format, values)) = args.split_first().filter(|_| call.frame.capturing) else { return };
    let (mut text, mut values) = (format.with_text(""), values.iter());
    loop {
        let (mut rest, left) = (format.text.as_str(), values.len());
        while let Some((before, after)) = rest.split_once('%') {
            text.text += &decode(before);
            let (modifiers, after) =
                after.split_at(after.find(|c: char| c.is_ascii_alphabetic() || c == '%').unwrap_or(after.len()));
            match (modifiers, after.chars().next()) {
                (_, Some('%')) => text.text.push('%'),
                ("", Some('s' | 'd')) => text.push(values.next().unwrap_or(&Word::default())),
                _ => text.push(&values.next().unwrap_or(format).with_text(UNKNOWN_TEXT)),
            }
            rest = after.get(1..).unwrap_or_default();
        }
        text.text += &decode(rest);
        if values.len() == 0 || values.len() == left || !call.spend_bytes(format.len()) {
            return print(call, text);
        }
    }
}

fn cat(call: &mut Call) {
    if call.frame.capturing {
        let options = call.options("");
        let content = content_of(call, &options.operands);
        call.print(if options.names().next().is_none() { content } else { Stream::unknown(content.source) });
    }
}

fn path_part(call: &mut Call) {
    let options = call.options("-s --suffix --relative-to --relative-base");
    let (paths, suffix) = match (call.name, options.operands.as_slice()) {
        ("basename", [_, suffix]) if !options.has("-a -s") => (&options.operands[..1], suffix.text.as_str()),
        (_, paths) => (paths, options.value("-s --suffix").map_or("", |suffix| suffix)),
    };
    let part = |path: &Word| match call.name {
        "dirname" if path.ends_with(UNKNOWN_TEXT) => None,
        "dirname" => Some(match path.trim_end_matches('/').rsplit_once('/') {
            Some(("", _)) => "/".into(),
            Some((folder, _)) => folder.into(),
            None => if path.starts_with('/') { "/" } else { "." }.into(),
        }),
        "basename" => {
            Some(base_name(path).strip_suffix(suffix).filter(|name| !name.is_empty()).unwrap_or(base_name(path)).into())
        }
        _ if options.has("--relative-to --relative-base") => None,
        "readlink" if !options.has("-f -e -m --canonicalize") => call.link_target(&call.resolve(path)?),
        _ => call.follow(path).map(|path| path.to_string()),
    };
    let lines: Vec<Word> =
        paths.iter().map(|path| path.with_text(part(path).unwrap_or_else(|| UNKNOWN_TEXT.into()))).collect();
    print_lines(call, lines);
    if let "readlink" | "realpath" = call.name {
        call.status = Status::Either;
    }
}

fn ls(call: &mut Call) {
    if !call.frame.capturing {
        return;
    }
    let options = call.options("-I --ignore -w");
    if options.names().any(|name| !["-1", "-a", "-A", "-d", "-t", "-r", "-S"].contains(&name)) {
        return;
    }
    let named = if options.operands.is_empty() {
        vec![".".into()]
    } else {
        options.operands.iter().map(|word| word.text.clone()).collect()
    };
    let named: Vec<_> = named.into_iter().map(|text: String| (call.follow(&text), text)).collect();
    let [hidden, flat, by_age, reversed] = ["-a -A", "-d", "-t", "-r"].map(|flags| options.has(flags));
    if options.has("-S") {
        return;
    }
    call.print(Stream::later(move |machine| {
        let mut found = Vec::new();
        for (path, text) in &named {
            match path.as_ref().map(|path| (path, machine.kind(path))) {
                Some((path, Some(Kind::Dir))) if !flat => {
                    let names = machine
                        .list(path)
                        .into_iter()
                        .map(|(name, _)| name)
                        .filter(|name| hidden || !name.starts_with('.'));
                    found.extend(names.map(|name| (path.join(&name), name)));
                }
                Some((path, Some(_))) => found.push((path.clone(), text.clone())),
                Some((_, None)) => {}
                None => return UNKNOWN_TEXT.into(),
            }
        }
        if by_age {
            found.sort_by_cached_key(|(path, _)| machine.stat(path).map(|stat| stat.age));
        }
        if reversed {
            found.reverse();
        }
        found.into_iter().map(|(_, name)| name + "\n").collect()
    }));
}

fn seq(call: &mut Call) {
    let bounds: Option<Vec<usize>> = call.args.iter().map(|bound| bound.parse().ok()).collect();
    let (first, stride, last) = match bounds.as_deref() {
        Some(&[last]) => (1, 1, last),
        Some(&[first, last]) => (first, 1, last),
        Some(&[first, stride, last]) if stride > 0 => (first, stride, last),
        _ => return,
    };
    // A long count is one unknown turn, not a limit passed.
    if last.saturating_sub(first) / stride <= Limit::Nesting.value() {
        print_lines(call, (first..=last).step_by(stride).map(|number| number.to_string().into()));
    }
}

/// A time stamp or a random name, which no file has yet.
fn fresh_name(call: &mut Call) {
    if call.name == "date" && call.options("-d -r -f -s").has("-s --set") {
        call.works();
    }
    print_lines(call, [stand_in(call.name).into()]);
}
