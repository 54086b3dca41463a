//! Filters over lines, followed far enough to know which names come out of a pipeline.

use regex::Regex;

use crate::Kind;
use crate::escapes::decode;
use crate::machine::Call;
use crate::pattern::{Pattern, compile_regex};
use crate::programs::entry::{Program, content_of, custom, input_of, print_filtered};
use crate::stream::Stream;
use crate::word::{UNKNOWN_TEXT, Word, base_name, is_known};

pub const PROGRAMS: &[Program] = &[
    custom("grep egrep fgrep ggrep rg", grep).examples(&[
        ("ls | grep -E '^(data|build)$' | xargs rm -r", "deletes build; deletes data"),
        ("ls src | grep -v 'py$' | xargs -I{} rm src/{}", "deletes src/main.pyc"),
        ("grep -rl idea --include='*.md' . | xargs rm", "deletes drafts/idea.md"),
        ("grep -rn 'rm -rf' .", "reads"),
        ("rg --pre ./convert x", "unseen"),
    ]),
    custom("head tail", head_or_tail).examples(&[
        ("rm $(head -1 list.txt)", "deletes notes.md"),
        ("rm $(tail -n +2 list.txt)", "deletes debug.log"),
    ]),
    custom("sort gsort", sort).examples(&[
        ("sort -o .env list.txt", "overwrites .env"),
        ("sort -uo notes.md notes.md", "edits notes.md"),
        ("sort -u notes.md > notes.md", "overwrites notes.md"),
    ]),
    custom("tr", tr).examples(&[("tr '\\n' '\\0' < list.txt | xargs -0 rm", "deletes notes.md; deletes debug.log")]),
    custom("cut", cut).examples(&[("echo a:.env | cut -d: -f2 | xargs rm", "deletes .env")]),
];

/// Past this many files, which of them `grep -l` would list is left unknown.
const MOST_SEARCHED: usize = 2_000;
/// Past this many patterns, what `grep` selects is left unknown.
const MOST_PATTERNS: usize = 64;

/// Prints what `filter` makes of the lines of `files`, or of standard input.
pub fn print_lines(call: &mut Call, files: &[&Word], filter: impl Fn(Vec<&str>) -> Option<Vec<String>> + 'static) {
    if call.frame.capturing {
        let filtered = content_of(call, files).map(move |text| {
            match is_known(text).then(|| filter(text.lines().collect())).flatten() {
                Some(lines) => lines.into_iter().map(|line| line + "\n").collect(),
                None => UNKNOWN_TEXT.into(),
            }
        });
        call.print(filtered);
    }
}

/// A POSIX expression for the `regex` crate. In a basic one, the escaped and the bare operators change places.
pub fn posix_regex(pattern: &str, extended: bool, ignore_case: bool) -> Option<Regex> {
    let mut translated = String::from("(?m)");
    let mut chars = pattern.chars().peekable();
    let swaps = |c: &char| !extended && "(){}|+?".contains(*c);
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.peek().is_some_and(swaps) => translated.extend(chars.next()),
            '\\' => translated.extend([c].into_iter().chain(chars.next())),
            _ if swaps(&c) => translated.extend(['\\', c]),
            _ => translated.push(c),
        }
    }
    compile_regex(&translated, ignore_case).filter(|_| is_known(pattern))
}

fn grep(call: &mut Call) {
    if !call.frame.capturing && call.name != "rg" {
        return;
    }
    let options =
        call.options("-e --regexp -f --file -m -A -B -C -g --glob -t --type --include --exclude --exclude-dir --pre");
    if options.has("--pre --hostname-bin") {
        call.unseen();
    }
    let (patterns, files): (Vec<&Word>, _) = match options.operands.split_first() {
        Some((pattern, files)) if !options.has("-e --regexp") => (vec![pattern], files),
        _ => (options.values("-e --regexp").collect(), options.operands.as_slice()),
    };
    let lists_files = options.has("-l --files-with-matches");
    let understood = options.has_only(
        "-e --regexp -E -F -i -v -x -w -s -I -l -r -R -Z --null --files-with-matches --include --exclude-dir",
    );
    if !understood || !call.frame.capturing || (!lists_files && (files.len() > 1 || options.has("-r -R"))) {
        return if !options.has("-c -q -l -L --count --files") {
            print_filtered(call, files)
        };
    }
    let literal = options.has("-F") || call.name == "fgrep";
    let extended = literal || options.has("-E") || call.name == "egrep" || call.name == "rg";
    let (start, end) = if options.has("-x") {
        ("^", "$")
    } else if options.has("-w") {
        (r"\b", r"\b")
    } else {
        ("", "")
    };
    let patterns: Vec<String> =
        patterns.iter().map(|pattern| if literal { regex::escape(pattern) } else { pattern.text.clone() }).collect();
    let (ignore_case, inverts) = (options.has("-i"), options.has("-v"));
    let compile = move || -> Option<Vec<Regex>> {
        (patterns.len() <= MOST_PATTERNS).then_some(())?;
        let anchored = |pattern: &String| {
            if extended { format!("{start}({pattern}){end}") } else { format!(r"{start}\({pattern}\){end}") }
        };
        patterns.iter().map(|pattern| posix_regex(&anchored(pattern), extended, ignore_case)).collect()
    };
    let selects =
        move |patterns: &[Regex], line: &str| patterns.iter().any(|pattern| pattern.is_match(line)) != inverts;
    if !lists_files {
        return print_lines(call, files, move |lines| {
            let patterns = compile()?;
            Some(lines.into_iter().filter(|line| selects(&patterns, line)).map(String::from).collect())
        });
    }
    if call.name == "rg" {
        return;
    }
    let here = [&Word::from(".")];
    let starts: Vec<_> = (if files.is_empty() { &here[..] } else { files })
        .iter()
        .map(|file| (file.text.clone(), call.follow(file)))
        .collect();
    let [included, skipped] = ["--include", "--exclude-dir"]
        .map(|name| options.values(name).map(|glob| Pattern::new(glob)).collect::<Vec<_>>());
    let end = if options.has("-Z --null") { '\0' } else { '\n' };
    call.print(Stream::later(move |machine| {
        let Some(patterns) = compile() else { return UNKNOWN_TEXT.into() };
        let mut found = String::new();
        for (typed, start) in &starts {
            let Some(start) = start else { return UNKNOWN_TEXT.into() };
            let mut files = vec![(typed.clone(), start.clone())];
            let complete = machine.try_descend(start, |_, rest, kind| {
                let name = base_name(rest);
                if kind == Kind::File && (included.is_empty() || included.iter().any(|glob| glob.matches(name))) {
                    files.push((format!("{}/{rest}", typed.trim_end_matches('/')), start.join(rest)));
                }
                !skipped.iter().any(|glob| glob.matches(name))
            });
            if !complete || files.len() > MOST_SEARCHED {
                return format!("{typed}/{UNKNOWN_TEXT}{end}");
            }
            for (name, path) in files {
                // A file that we cannot read may match.
                let may_match = |text: String| !is_known(&text) || text.lines().any(|line| selects(&patterns, line));
                if machine.kind(&path) == Some(Kind::File)
                    && machine.step()
                    && machine.read(&path).is_none_or(may_match)
                {
                    found.extend([name, end.into()]);
                }
            }
        }
        found
    }));
}

fn head_or_tail(call: &mut Call) {
    if !call.frame.capturing {
        return;
    }
    let options = call.options("-n --lines -c --bytes");
    let digits =
        call.args.iter().find_map(|arg| arg.strip_prefix('-').filter(|digits| digits.parse::<usize>().is_ok()));
    let count = options.value("-n --lines").map(|count| count.text.as_str()).or(digits).unwrap_or("10");
    let Some(number) = count
        .trim_start_matches(['+', '-'])
        .parse::<usize>()
        .ok()
        .filter(|_| !options.has("-c --bytes -z") && options.operands.len() < 2)
    else {
        return print_filtered(call, &options.operands);
    };
    let (is_head, sign) = (call.name == "head", count.chars().next());
    print_lines(call, &options.operands, move |lines| {
        let (skip, take) = match (is_head, sign) {
            (true, Some('-')) => (0, lines.len().saturating_sub(number)),
            (true, _) => (0, number),
            (false, Some('+')) => (number.saturating_sub(1), usize::MAX),
            (false, _) => (lines.len().saturating_sub(number), usize::MAX),
        };
        Some(lines.into_iter().skip(skip).take(take).map(String::from).collect())
    });
}

fn sort(call: &mut Call) {
    let options = call.options("-o --output -k --key -t --field-separator -S -T --compress-program");
    if options.has("--compress-program") {
        call.unseen();
    }
    if let Some(output) = options.value("-o --output") {
        let source = input_of(call, &options.operands).filtered();
        return call.write(output, Stream::unknown(source));
    }
    let (understood, reversed) = (options.has_only("-u -r"), options.has("-r"));
    print_lines(call, &options.operands, move |mut lines| {
        lines.sort_unstable_by(|a, b| if reversed { b.cmp(a) } else { a.cmp(b) });
        understood.then(|| lines.into_iter().map(String::from).collect())
    });
}

fn tr(call: &mut Call) {
    let options = call.options("");
    let [from, to] = [0, 1].map(|index| decode(options.operand(index)).chars().collect::<Vec<char>>());
    if !options.has_only("-d") || [&from, &to].iter().any(|set| set.len() > 2 && set.iter().any(|c| "-[".contains(*c)))
    {
        return print_filtered(call, &[]);
    }
    let swap = move |c| {
        from.iter().position(|&known| known == c).map_or(Some(c), |index| to.get(index).or(to.last()).copied())
    };
    let input = call.frame.stdin.clone();
    call.print(input.map(move |text| text.chars().filter_map(&swap).collect()));
}

fn cut(call: &mut Call) {
    let options = call.options("-d --delimiter -f --fields -c -b");
    let delimiter = options.value("-d --delimiter").map_or("\t".into(), |delimiter| delimiter.text.clone());
    let (list, by_character) = (options.value("-f --fields -c -b").map(|list| list.text.clone()), options.has("-c -b"));
    print_lines(call, &options.operands, move |lines| {
        let list = list.as_deref()?;
        let (first, last) = list.split_once('-').unwrap_or((list, list));
        let (skip, end) = (
            first.parse::<usize>().ok()?.checked_sub(1)?,
            if last.is_empty() { usize::MAX } else { last.parse().ok()? },
        );
        let pick = |line: &str| match () {
            _ if by_character => line.chars().take(end).skip(skip).collect(),
            _ if !line.contains(&delimiter) => line.into(),
            _ => line.split(&delimiter).take(end).skip(skip).collect::<Vec<_>>().join(&delimiter),
        };
        Some(lines.into_iter().map(pick).collect())
    });
}
