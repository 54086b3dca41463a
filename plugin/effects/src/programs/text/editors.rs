//! Programs that rewrite files, and the small languages of sed and awk.

use super::lines::{posix_regex, print_lines};
use crate::escapes::delimited;
use crate::machine::Call;
use crate::programs::entry::{Program, custom, input_of, print_filtered, verbs, works};
use crate::stream::Stream;
use crate::word::{Word, is_known};

pub const PROGRAMS: &[Program] = &[
    custom("sed gsed", sed).examples(&[
        ("sed -n '1,40p;/x;w/p' notes.md", "reads"),
        ("sed -i.bak -e 's/a/w b/g' notes.md", "edits notes.md"),
        ("sed -i '' '/debug/d' notes.md", "edits notes.md"),
        ("sed -n -i 's/a/b/' notes.md", "overwrites notes.md"),
        ("sed -i '1,$d' notes.md", "overwrites notes.md"),
        ("sed 's/a/b/w .env' notes.md", "overwrites .env"),
        ("sed 's/.*/date/e' notes.md", "unseen"),
        ("echo notes.txt | sed 's/txt$/md/' | xargs rm", "deletes notes.md"),
    ]),
    custom("awk gawk mawk nawk", awk).examples(&[
        ("awk '$1 > 5 || /a|b/ {print ($2 > 1), \"a>b\"}' notes.md", "reads"),
        ("awk '{print > \".env\"}' notes.md", "overwrites .env"),
        ("awk '{system(\"ls \" $1)}' list.txt", "unseen"),
        ("awk -i inplace '{print $1}' notes.md", "edits notes.md"),
        ("echo x .env | awk '{print $2}' | xargs rm", "deletes .env"),
    ]),
    works("sd dos2unix unix2dos mogrify optipng jpegoptim strip")
        .in_place("*")
        .examples(&[("dos2unix notes.md", "edits notes.md")]),
    verbs("ed ex vi vim nvim nano emacs")
        .in_place("*")
        .examples(&[("ed -s notes.md < script.ed", "edits notes.md; unseen")]),
    custom("apply_patch applypatch", crate::patch::apply_patch).examples(&[
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: notes.md\n*** End Patch\nEOF", "deletes notes.md"),
        ("cd drafts && apply_patch '*** Update File: idea.md\n-a\n+*** Delete File: idea.md'", "edits drafts/idea.md"),
        ("echo '*** Add File: .env' | apply_patch", "overwrites .env"),
        ("apply_patch '*** Update File: notes.md\n*** Move to: .env'", "edits notes.md; overwrites .env"),
        ("apply_patch '*** Update File: notes.md\n*** Move to: a/b.md' && rm -r a", "edits notes.md; deletes notes.md"),
        ("apply_patch \"$(date)\"", "unseen"),
    ]),
    custom("patch", |call| {
        let options = call.options("-o --output -i --input -p -d");
        call.works();
        if !options.has("-o --output -d --directory --dry-run") {
            let patch = options.value("-i --input").or(options.operands.get(1).copied()).map_or("-", |file| file);
            crate::programs::git::apply_patch(call, patch, options.has("-R --reverse"));
        }
    })
    .valued("-o --output -i -p -d")
    .outputs("-o --output"),
    custom("ffmpeg convert magick", |call| {
        call.works();
        // ffmpeg asks before it replaces its output, and nobody is there to answer.
        let Some((output, inputs)) =
            call.args.split_last().filter(|_| call.name != "ffmpeg" || call.args.iter().any(|arg| arg == "-y"))
        else {
            return;
        };
        if !output.starts_with('-') && output.contains('.') {
            let source = input_of(call, &inputs.iter().collect::<Vec<_>>()).filtered();
            call.write(output, Stream::unknown(source));
        }
    })
    .examples(&[("ffmpeg -y -i a.mov notes.md", "overwrites notes.md"), ("ffmpeg -i a.mov notes.md", "works")]),
    works("openssl gpg2 age").valued("-out -keyout -o --output").outputs("-out -keyout -o --output"),
    custom("ssh-keygen", |call| {
        let options = call.options("-f -t -b -C -N -P -R -F");
        match options.value("-f").filter(|_| !options.has("-l -y -R -F -p -e") && call.may_confirm()) {
            Some(key) => call.write(key, Stream::default()),
            None => call.works(),
        }
    })
    .examples(&[("echo y | ssh-keygen -f .env -N ''", "overwrites .env")]),
];

/// One command of a sed script.
struct SedCommand<'s> {
    address: &'s str,
    letter: char,
    /// For `s`: the expression, the replacement and the flags. Otherwise the argument, first.
    parts: [&'s str; 3],
}

fn sed_commands(mut rest: &str) -> Option<Vec<SedCommand<'_>>> {
    let mut commands = Vec::new();
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', ';']);
        let start = rest;
        loop {
            rest = rest
                .trim_start_matches(|c: char| c.is_ascii_digit() || "$,~+! ".contains(c) || c == crate::word::UNKNOWN);
            let mut chars = rest.chars();
            let delimiter = match chars.next() {
                Some('/') => '/',
                Some('\\') => chars.next()?,
                _ => break,
            };
            rest = delimited(chars.as_str(), delimiter)?.1.trim_start_matches(['I', 'M']);
        }
        let address = start[..start.len() - rest.len()].trim();
        let mut chars = rest.chars();
        let Some(letter) = chars.next() else { return Some(commands) };
        let mut parts = [""; 3];
        rest = chars.as_str();
        match letter {
            's' | 'y' => {
                let delimiter = chars.next()?;
                (parts[0], rest) = delimited(chars.as_str(), delimiter)?;
                (parts[1], rest) = delimited(rest, delimiter)?;
                (parts[2], rest) = rest
                    .split_at(rest.find(|c: char| !c.is_ascii_digit() && !"gpiImMe".contains(c)).unwrap_or(rest.len()));
            }
            'a' | 'i' | 'c' | 'r' | 'R' | 'w' | 'W' | 'e' | '#' => {
                (parts[0], rest) = delimited(rest, '\n').unwrap_or((rest, ""))
            }
            ':' | 'b' | 't' | 'T' | 'q' | 'Q' => {
                (parts[0], rest) = rest.split_once([';', '\n', '}']).unwrap_or((rest, ""))
            }
            _ if "{}=dDgGhHlnNpPxzF".contains(letter) => {}
            _ => return None,
        }
        commands.push(SedCommand { address, letter, parts });
    }
}

fn sed(call: &mut Call) {
    // The suffix of `-i` is attached to it, or on BSD an empty argument after it.
    let is_in_place = |arg: &Word| {
        arg.starts_with("--in-place")
            || (arg.starts_with('-') && arg[1..].trim_start_matches(['n', 'E', 'r', 's', 'z']).starts_with('i'))
    };
    let in_place = call.args.iter().any(is_in_place);
    let args: Vec<Word> = (call.args.iter().filter(|arg| !(in_place && arg.is_empty())))
        .map(|arg| {
            if is_in_place(arg) && !arg.starts_with("--") {
                arg[..=arg.find('i').unwrap_or(0)].into()
            } else {
                arg.clone()
            }
        })
        .collect();
    let options = crate::options::Options::parse(&args, "-e --expression -f --file -l");
    let (script, files) = match options.operands.split_first() {
        Some((script, files)) if !options.has("-e --expression -f --file") => ((*script).clone(), files),
        _ => (Word::joined(options.values("-e --expression"), "\n"), options.operands.as_slice()),
    };
    let commands = sed_commands(&script).filter(|_| !options.has("-f --file"));
    let is_understood = commands.is_some();
    let commands = commands.unwrap_or_default();
    if !is_understood || commands.iter().any(|command| command.letter == 'e' || command.parts[2].contains('e')) {
        call.unseen();
    }
    for command in commands.iter().filter(|command| "wW".contains(command.letter)) {
        call.write(&command.parts[0].trim().into(), Stream::default());
    }
    let quiet = options.has("-n --quiet --silent");
    if in_place {
        let prints = commands.iter().any(|command| "pP".contains(command.letter) || command.parts[2].contains('p'));
        let deletes_all = commands
            .first()
            .is_some_and(|first| first.letter == 'd' && ["", "1,$", "/.*/", "/^/"].contains(&first.address));
        let empties = is_understood && (deletes_all || (quiet && !prints));
        call.works();
        return files.iter().for_each(|file| if empties { call.write(file, Stream::of("")) } else { call.edit(file) });
    }
    let [SedCommand { address: "", letter: 's', parts: [expression, replacement, flags @ ("" | "g")] }] =
        commands.as_slice()
    else {
        return print_filtered(call, files);
    };
    let (expression, replacement, count) =
        (expression.to_string(), replacement.to_string(), usize::from(flags.is_empty()));
    let extended = options.has("-E -r");
    print_lines(call, files, move |lines| {
        let expression = posix_regex(&expression, extended, false)
            .filter(|_| !quiet && is_known(&replacement) && !replacement.contains('\\'))?;
        let replacement = replacement.replace('$', "$$").replace('&', "${0}");
        Some(lines.into_iter().map(|line| expression.replacen(line, count, &replacement).into()).collect())
    });
}

fn awk(call: &mut Call) {
    let options = call.options("-F -v -f -i --include");
    let Some((program, files)) =
        options.operands.split_first().filter(|(program, _)| !options.has("-f") && program.is_known())
    else {
        return call.unseen();
    };
    let (mut printing, mut depth, mut previous) = (false, 0, ';');
    let mut rest = program.text.as_str();
    while let Some(c) = rest.chars().next() {
        let word = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        let operator = ["||", ">>", ">="].into_iter().find(|operator| rest.starts_with(operator));
        rest = &rest[operator.map_or(word.len().max(c.len_utf8()), str::len)..];
        match c {
            '"' => rest = delimited(rest, '"').map_or("", |(_, after)| after),
            '/' if "{(,~!;&|}\n".contains(previous) => rest = delimited(rest, '/').map_or("", |(_, after)| after),
            '(' => depth += 1,
            ')' => depth -= 1,
            ';' | '}' | '\n' => printing = false,
            '>' if printing && depth == 0 => {
                match rest.trim_start().strip_prefix('"').and_then(|quoted| delimited(quoted, '"')) {
                    Some((file, _)) if operator.is_some() => call.append(&file.into(), Stream::default()),
                    Some((file, _)) => call.write(&file.into(), Stream::default()),
                    None => call.unseen(),
                }
            }
            '|' if operator.is_none() => call.unseen(),
            _ if word == "system" => call.unseen(),
            _ => printing |= word == "print" || word == "printf",
        }
        previous = if c == ' ' { previous } else { c };
    }
    if options.values("-i --include").any(|library| library == "inplace") {
        return files.iter().for_each(|file| call.edit(file));
    }
    let field = program
        .replace(' ', "")
        .strip_prefix("{print$")
        .and_then(|field| field.strip_suffix('}')?.parse::<usize>().ok()?.checked_sub(1));
    let field = field.filter(|_| !options.has("-F"));
    print_lines(call, files, move |lines| {
        lines
            .into_iter()
            .map(|line| Some(line.split_ascii_whitespace().nth(field?).unwrap_or_default().into()))
            .collect()
    });
}
