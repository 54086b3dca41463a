//! Shells, and files that run by their path.

use crate::machine::Call;
use crate::programs::entry::{Program, custom};
use crate::stream::Stream;
use crate::word::{Word, base_name};
use crate::{Script, bash};

pub const PROGRAMS: &[Program] = &[custom("sh bash zsh dash ksh ash mksh fish", shell).examples(&[
    ("bash -lc 'cd data && rm *.db'", "deletes data/app.db"),
    ("sh -c 'rm \"$1\"' _ notes.md", "deletes notes.md"),
    ("f=notes.md; bash -c 'rm -f \"$f\"'", "reads"),
    ("f=notes.md bash -c 'rm -f \"$f\"'", "deletes notes.md"),
    ("bash -euo pipefail -c 'cd absent; rm -rf *'", "works"),
    ("echo 'rm notes.md' | sh", "deletes notes.md"),
    ("bash <<'EOF'\nrm notes.md\nEOF", "deletes notes.md"),
    ("cat > /tmp/a.sh <<'EOF'\nrm notes.md\nEOF\nbash /tmp/a.sh", "deletes notes.md"),
    ("cd src && ../scripts/wipe.sh drafts", "deletes drafts"),
    ("sh scripts/wipe.sh /", "?rm-root; deletes /"),
    ("bash -n scripts/wipe.sh", "reads"),
    ("bash absent.sh", "unseen"),
])];

fn shell(call: &mut Call) {
    let mut count = 0;
    while let Some(flags) = call.args.get(count).filter(|flags| flags.starts_with(['-', '+'])) {
        let takes_value = (!flags.starts_with("--") && flags.ends_with(['o', 'O']))
            || ["--rcfile", "--init-file"].contains(&flags.text.as_str());
        count += 1 + usize::from(takes_value);
        if flags == "--" || flags == "-" {
            break;
        }
    }
    let (options, operands) = call.args.split_at(count.min(call.args.len()));
    let has = |letter| {
        options.iter().any(|flags| flags.starts_with('-') && !flags.starts_with("--") && flags.contains(letter))
    };
    match operands.split_first() {
        _ if has('n') => {}
        Some((code, arguments)) if has('c') => call.status = bash::run_with_options(call, code, arguments, options),
        Some((file, _)) if !has('s') => {
            if let Some(code) = call.load_script(file) {
                call.status = call.in_script(file, |machine| bash::run_with_options(machine, &code, operands, options));
            }
        }
        _ => {
            let code = call.frame.stdin.clone().word(call);
            let arguments = [&[call.name.into()], operands].concat();
            let file = code.source.whole.first().filter(|_| !code.source.downloaded).map(|path| path.name().to_owned());
            let play = |machine: &mut crate::machine::Machine| {
                machine.with_stdin(Stream::default(), |machine| {
                    bash::run_with_options(machine, &code, &arguments, options)
                })
            };
            call.status = match file {
                Some(file) => call.in_script(&file, play),
                None => play(call),
            };
        }
    }
}

/// Runs a text file by its `#!` line, or else as a shell script. False if it is no script that we can read.
pub fn play_executable(call: &mut Call, words: &[Word]) -> bool {
    let Some(path) = call.follow(&words[0]) else { return false };
    let Some(text) = call.read(&path).filter(|text| !text.contains('\0') && !text.starts_with(crate::word::UNKNOWN))
    else {
        call.note_script(Script::File { path, text: None });
        return false;
    };
    let line = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or("sh");
    let mut interpreter =
        line.split_ascii_whitespace().map(base_name).skip_while(|word| ["env", "-S"].contains(word)).peekable();
    if interpreter.peek().is_none_or(|name| !crate::programs::is_known(name)) {
        call.note_script(Script::File { path, text: Some(text.clone()) });
        return false;
    }
    let command: Vec<Word> = interpreter.map(Word::from).chain(words.iter().cloned()).collect();
    call.forward(&command);
    true
}
