//! Perl, Ruby and PHP. We do not parse them: we know in-place edits, and calls whose arguments are spelled out.

use once_cell::sync::Lazy;
use regex::Regex;

use super::entry::{Program, custom, print_filtered};
use super::interpreters::forward_known;
use crate::bash;
use crate::machine::{Call, GlobOptions, Machine};
use crate::stream::Stream;
use crate::word::{UNKNOWN_TEXT, Word, among};

pub const PROGRAMS: &[Program] = &[
    custom("perl ruby", perl_or_ruby).examples(&[
        ("perl -0pi -e 's/unlink/remove/g' notes.md", "edits notes.md"),
        ("perl -i.bak -ne 'print unless /^#/' notes.md", "edits notes.md"),
        ("perl -ni -e 's/a/b/' notes.md", "overwrites notes.md"),
        ("perl -lane 'print $F[0]' notes.md", "reads"),
        ("perl -e 'unlink \"notes.md\", \".env\" or die'", "unseen; deletes notes.md; deletes .env"),
        ("perl -e 'unlink for <drafts/*>'", "unseen; deletes drafts/idea.md"),
        ("perl -MFile::Path=rmtree -e 'rmtree(\"$ENV{HOME}/Documents\")'", "unseen; deletes ~/Documents"),
        ("perl -e 'open(my $f, \">\", \".env\")'", "unseen; overwrites .env"),
        ("ruby -rfileutils -e 'FileUtils.rm_rf(%w[build data])'", "unseen; deletes build; deletes data"),
        ("ruby -e 'Dir.glob(\"*.log\").each { |f| File.delete(f) }'", "unseen; deletes debug.log"),
        ("ruby -e 'File.write(\".env\", File.read(\".env\").upcase)'", "unseen; edits .env"),
        ("ruby -e '[1].delete(\".env\"); puts \"File.delete(x)\"'", "unseen"),
        ("ruby -e 'File.delete(gets)'", "unseen; unknown"),
    ]),
    custom("php", php).examples(&[
        ("php -l index.php", "reads"),
        ("php -r 'array_map(\"unlink\", glob(\"drafts/*\"));'", "unseen; deletes drafts/idea.md"),
        ("php -r 'file_put_contents(\".env\", \"x\", FILE_APPEND);'", "unseen"),
        ("php -r 'system(\"rm -r data\");'", "unseen; deletes data"),
    ]),
];

const DELETES: &str = "unlink File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove_file";
const DELETES_TREES: &str = "rmtree remove_tree FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir \
    FileUtils.remove_entry FileUtils.remove_entry_secure rm_rf rm_r";
const LISTS: &str = "glob Dir.glob Dir";
const READS: &str = "File.read File.readlines IO.read YAML.load_file JSON.load_file file_get_contents file";

fn perl_or_ruby(call: &mut Call) {
    let (mut letters, mut code, mut rest) = (String::new(), Vec::new(), call.args);
    // After these, the rest of the word is their value.
    let valued = if call.name == "perl" { "eEiIMmFCx" } else { "eiIrFECx" };
    while let Some((flags, after)) = rest.split_first().filter(|(flags, _)| flags.starts_with('-') && *flags != "-") {
        rest = after;
        let end = flags.find(|letter| valued.contains(letter)).map_or(flags.len(), |at| at + 1);
        let (own, value) = if flags.starts_with("--") { ("", "") } else { flags.split_at(end) };
        letters.push_str(own);
        let is_code = own.ends_with(['e', 'E']);
        match rest.split_first() {
            Some((next, after)) if value.is_empty() && (is_code || own.ends_with(['I', 'r'])) => {
                code.extend(is_code.then(|| next.clone()));
                rest = after;
            }
            _ => code.extend(is_code.then(|| flags.with_text(value))),
        }
    }
    if code.is_empty() {
        return if !letters.contains(['c', 'v']) {
            play_file(call, rest)
        };
    }
    let code = Word::joined(&code, "\n");
    if call.name != "perl" || letters.contains(['M', 'm']) || !is_filter(&code) {
        call.unseen();
        scan(call, &code);
    }
    let prints = letters.contains('p') || ["print", "say", "puts"].iter().any(|verb| code.contains(verb));
    for file in rest.iter().filter(|_| letters.contains('i')) {
        if prints { call.edit(file) } else { call.write(file, Stream::of("")) }
    }
    print_filtered(call, &rest.iter().collect::<Vec<_>>());
}

fn php(call: &mut Call) {
    let (options, words) = crate::options::Options::leading(call.args, "-r -d -c -S -t");
    if let Some(code) = options.value("-r") {
        call.unseen();
        scan(call, code);
    } else if !options.has("-l -v -m -i --ini") {
        play_file(call, words);
    }
}

fn play_file(call: &mut Call, words: &[Word]) {
    match words.first().filter(|file| *file != "-") {
        Some(_) if forward_known(call, words) => {}
        Some(file) => {
            if let Some(code) = call.load_script(file) {
                call.unseen();
                call.in_script(file, |machine| scan(machine, &code));
            }
        }
        None => {
            let code = call.frame.stdin.clone().word(call);
            if code.source.downloaded {
                call.hazard(crate::Hazard::RemoteCodeExec);
            }
            call.unseen();
            scan(call, &code);
        }
    }
}

/// Whether Perl code only substitutes, matches and prints.
fn is_filter(code: &Word) -> bool {
    const HARMLESS: &str = "print printf say if unless else next last and or not eq ne chomp length lc uc join split \
        my BEGIN END while eof";
    static TEXT: Lazy<Regex> = Lazy::new(|| {
        let forms = ['/', '|', '#', '!'].map(|mark| {
            let part = format!(r"(?:[^\\{mark}]|\\.)*[{mark}]");
            format!(r"\b(?:s|tr|y)[{mark}]{part}{part}[gimsxrd]*")
        });
        let others = r#"/(?:[^\\/]|\\.)*/[imsx]*|"(?:[^\\"`]|\\.)*"|'[^']*'|[$@%][A-Za-z0-9_]+"#;
        Regex::new(&format!("(?s){}|{others}", forms.join("|"))).expect("a valid pattern")
    });
    if code.len() > 16 << 10 || !code.is_known() || code.contains("@{") || code.contains("(?{") {
        return false;
    }
    let rest = TEXT.replace_all(code, " ");
    !rest.contains('`')
        && rest.split(|c: char| !c.is_ascii_alphabetic()).all(|word| word.is_empty() || among(HARMLESS, word))
}

/// Plays the calls that we know, statement by statement.
fn scan(machine: &mut Machine, code: &str) {
    static TOKEN: Lazy<Regex> = Lazy::new(|| {
        let quoted = r#""(?:[^\\"\n]|\\.)*"|'[^'\n]*'|`[^`\n]*`|<[^<> \n]*\*[^<> \n]*>|(?:%w|qw)[(\[][^)\]\n]*[)\]]"#;
        Regex::new(&format!(r"{quoted}|#.*|// .*|[$@]?[A-Za-z_][A-Za-z0-9_]*(?:\.[a-z_]+)?|[^ \t]"))
            .expect("a valid pattern")
    });
    let mut read: Vec<Word> = Vec::new();
    for line in code.lines().filter(|line| line.len() < 4096) {
        let tokens: Vec<&str> = TOKEN.find_iter(line).map(|token| token.as_str()).collect();
        for statement in tokens.split(|token| *token == ";") {
            let calls = |names| (0..statement.len()).filter(move |&at| among(names, statement[at]));
            read.extend(calls(READS).flat_map(|at| arguments(machine, &statement[at + 1..])));
            read.truncate(64);
            for at in 0..statement.len() {
                if !machine.step() {
                    return;
                }
                play_call(machine, statement, at, &read);
            }
        }
    }
}

fn play_call(machine: &mut Machine, statement: &[&str], at: usize, read: &[Word]) {
    let is_mapped = statement[..at].ends_with(&["array_map", "("]);
    let name = if is_mapped { statement[at].trim_matches(['"', '\'']) } else { statement[at] };
    let args = |machine: &mut Machine| arguments(machine, &statement[at + 1..]);
    let overwrite = |machine: &mut Machine, file: Option<&Word>| match file.filter(|file| file.is_known()) {
        Some(file) if read.contains(file) => machine.edit(file),
        Some(file) => machine.write(file, Stream::default()),
        None => {}
    };
    if among(DELETES, name) || among(DELETES_TREES, name) {
        let mut targets = args(machine);
        if targets.is_empty() {
            targets = listed(machine, statement);
        }
        // In a file, a call that we cannot follow may be in code that never runs.
        targets.retain(|target| target.is_known() || machine.frame.script.is_none());
        targets.iter().for_each(|target| machine.delete(target, among(DELETES_TREES, name)));
    } else if among("File.write IO.write file_put_contents", name)
        && !statement.iter().any(|it| among("FILE_APPEND mode", it))
    {
        let args = args(machine);
        overwrite(machine, args.first());
    } else if among("open File.open File.new fopen", name) {
        let start =
            statement[at..].iter().position(|token| token.starts_with(['"', '\''])).map_or(at, |skip| at + skip);
        match arguments(machine, &statement[start..]).as_slice() {
            [mode, file, ..] if mode == ">" => overwrite(machine, Some(file)),
            [file, mode, ..] if mode.starts_with('w') => overwrite(machine, Some(file)),
            [both] if both.starts_with('>') && !both.starts_with(">>") => {
                overwrite(machine, Some(&both[1..].trim().into()))
            }
            _ => {}
        }
    } else if among("system exec shell_exec passthru", name) {
        let line = Word::joined(&args(machine), " ");
        bash::run(machine, &line, &[]);
    } else if let Some(line) = name.strip_prefix('`').and_then(|line| line.strip_suffix('`')) {
        bash::run(machine, &interpolated(machine, line), &[]);
    }
}

/// The files that a statement's glob matches; one unknown file if it has none.
fn listed(machine: &mut Machine, statement: &[&str]) -> Vec<Word> {
    let pattern = statement.iter().enumerate().find_map(|(at, token)| match token.strip_prefix('<') {
        Some(pattern) if pattern.len() > 1 => Some(pattern.trim_end_matches('>').into()),
        _ => among(LISTS, token).then(|| arguments(machine, &statement[at + 1..]).into_iter().next()).flatten(),
    });
    match pattern.filter(Word::is_known) {
        Some(pattern) => {
            let options = GlobOptions { recursive: true, ..GlobOptions::default() };
            machine.glob(&pattern, options).into_iter().map(Word::from).collect()
        }
        None => vec![Word::unknown()],
    }
}

/// The strings that `tokens` start with, up to the first argument that is something else.
fn arguments(machine: &Machine, tokens: &[&str]) -> Vec<Word> {
    let mut found: Vec<Word> = Vec::new();
    let mut expands_home = false;
    for token in tokens.iter().take(64).filter(|token| !among("( [ ,", token)) {
        let inside = |skip: usize| token.get(skip..token.len() - 1).unwrap_or_default();
        match token.as_bytes() {
            b"File.expand_path" => expands_home = true,
            [b'"', .., b'"'] => found.push(interpolated(machine, inside(1))),
            [b'\'', .., b'\''] => found.push(inside(1).into()),
            [b'%' | b'q', b'w', b'(' | b'[', ..] => found.extend(inside(3).split_ascii_whitespace().map(Word::from)),
            b"." | b"+" => {
                found.last_mut().into_iter().for_each(|last| last.text.push_str(UNKNOWN_TEXT));
                break;
            }
            _ => break,
        }
    }
    for word in found.iter_mut().filter(|word| expands_home && word.starts_with('~')) {
        word.text.replace_range(..1, machine.home().as_str());
    }
    found
}

/// The text between double quotes, unknown from its first variable on.
fn interpolated(machine: &Machine, text: &str) -> Word {
    let text = text.replace("$ENV{HOME}", machine.home().as_str()).replace("#{Dir.home}", machine.home().as_str());
    match text.find('$').into_iter().chain(text.find("#{")).min() {
        Some(at) => format!("{}{UNKNOWN_TEXT}", &text[..at]).into(),
        None => text.into(),
    }
}
