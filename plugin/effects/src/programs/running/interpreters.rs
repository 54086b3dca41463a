//! Python and the JavaScript runtimes: finding the code that a command line runs.

use crate::code::{self, Code, Dialect};
use crate::machine::{Call, Machine};
use crate::options::Options;
use crate::programs::building::packages::publishes;
use crate::programs::building::task_runners::run_listed;
use crate::programs::entry::{Program, custom, print_filtered};
use crate::stream::Stream;
use crate::tasks::listed;
use crate::word::{Word, among, base_name};

pub const PROGRAMS: &[Program] = &[
    custom("python py pypy ipython", python).examples(&[
        ("python3 -c 'import os; os.remove(\"notes.md\")'", "deletes notes.md"),
        ("python3.12 -Bc 'import os, sys; os.remove(sys.argv[1])' .env", "deletes .env"),
        ("echo 'import shutil; shutil.rmtree(\"data\")' | python -X utf8 -", "deletes data"),
        ("curl -sSL https://example.invalid/get | python3 -", "!remote-code-exec; unseen"),
        ("python src/main.py", "reads"),
        ("python absent.py", "unseen"),
        ("python -m pip install -U pip", "works"),
        ("python -m json.tool list.txt", "reads"),
        ("python -m json.tool list.txt notes.md", "overwrites notes.md"),
        ("python setup.py sdist upload", "!publish-irreversible"),
    ]),
    custom("node nodejs tsx ts-node ts-node-esm zx vite-node", |call| node(call, call.args)).examples(&[
        ("node -e 'fs.rmSync(process.argv[1])' .env", "deletes .env"),
        ("node -p '1 + 1'", "reads"),
        ("node --test && node --check absent.js", "works"),
        ("bun -e 'await Bun.write(\".env\", \"\")'", "overwrites .env"),
        ("npx tsx - <<'EOF'\nconst f: string = '.env'\nrequire('fs').unlinkSync(f)\nEOF", "deletes .env"),
    ]),
    custom("deno", deno)
        .reading("info doc types")
        .working("test bench fmt lint check cache install add remove compile coverage init")
        .examples(&[("deno eval 'await Deno.remove(\"data\", {recursive: true})'", "deletes data")]),
];

fn python(call: &mut Call) {
    let mut rest = call.args;
    while let Some((flags, after)) = rest.split_first().filter(|(flags, _)| flags.starts_with('-') && *flags != "-") {
        rest = after;
        if among("-V -VV -h", flags) {
            return;
        }
        let Some(at) = flags.find(['c', 'm', 'W', 'X']).filter(|_| !flags.starts_with("--")) else { continue };
        let value = match (&flags[at + 1..], after.split_first()) {
            ("", Some((value, after))) => {
                rest = after;
                value.clone()
            }
            (attached, _) => flags.with_text(attached),
        };
        match &flags[at..=at] {
            "c" => return play_inline(call, Dialect::Python, &value, &[&["-c".into()], rest].concat()),
            "m" => return module(call, &value, rest),
            _ => {}
        }
    }
    match rest.split_first() {
        Some((file, args)) if base_name(file) == "setup.py" && args.iter().any(|arg| arg == "upload") => {
            publishes(call)
        }
        Some((file, _)) if base_name(file) == "setup.py" => call.works(),
        _ => play_file(call, Dialect::Python, &[], rest),
    }
}

fn module(call: &mut Call, name: &Word, args: &[Word]) {
    let way = name.replace('.', "/");
    let own = [format!("{way}.py"), format!("{way}/__main__.py")];
    let own = own.into_iter().find(|file| call.follow(file).is_some_and(|path| call.kind(&path).is_some()));
    let as_program = |program: &str| [&[program.into()], args].concat();
    match (own, name.text.as_str()) {
        (Some(file), _) => play_file(call, Dialect::Python, &[], &as_program(&file)),
        (_, "json.tool") => {
            let files = Options::parse(args, "--indent").operands;
            let input = &files[..files.len().min(1)];
            let source = crate::programs::entry::input_of(call, input).filtered();
            files.get(1).into_iter().for_each(|output| call.write(output, Stream::unknown(source.clone())));
            print_filtered(call, input);
        }
        (_, "site" | "platform" | "sysconfig" | "pydoc" | "tokenize" | "ast" | "dis" | "base64") => {}
        (_, "build" | "unittest" | "doctest" | "ensurepip" | "piptools" | "sphinx" | "http.server") => call.works(),
        (_, "django") => call.forward(&as_program("django-admin")),
        (_, name) if crate::programs::is_known(&name.replace('_', "-")) => {
            call.forward(&as_program(&name.replace('_', "-")))
        }
        _ => call.forward(&as_program(name)),
    }
}

pub fn node(call: &mut Call, args: &[Word]) {
    const VALUED: &str = "-e --eval -p --print -pe -r --require --import --loader --input-type --env-file --run \
        -P --project --tsconfig -O -C --conditions --test-reporter --test-name-pattern --preload";
    let (options, words) = Options::leading(args, VALUED);
    let words = &words[usize::from(call.name == "tsx" && words.first().is_some_and(|first| first == "watch"))..];
    if options.values("-r --require --import --preload").any(|module| module.starts_with('.')) {
        call.unseen();
    }
    let parent = call.world.process();
    if options.has("--env-file") {
        call.world.scope_mut().unsure = true;
    }
    if let Some(source) = options.value("-e --eval -p --print -pe") {
        play_inline(call, Dialect::JavaScript, source, &[&["node".into()], words].concat());
    } else if let Some(script) = options.value("--run") {
        call.forward(&[&["npm".into(), "run".into(), script.clone(), "--".into()], words].concat());
    } else if options.has("--test") {
        call.works();
    } else if !options.has("-c --check -v -h") {
        play_file(call, Dialect::JavaScript, &["node".into()], words);
    }
    call.world.return_to(parent);
}

fn deno(call: &mut Call) {
    const VALUED: &str = "-c --config --import-map --ext --cwd";
    let words = Options::leading(call.args, VALUED).1;
    let Some((verb, rest)) = words.split_first() else { return call.unseen() };
    let rest = Options::leading(rest, VALUED).1;
    match (verb.text.as_str(), rest) {
        ("eval", [source, ..]) => play_inline(call, Dialect::JavaScript, source, &[&["deno".into()], rest].concat()),
        ("run", _) => node(call, rest),
        ("task", _) => run_listed(call, listed::DENO, rest),
        ("publish", _) => publishes(call),
        _ => node(call, words),
    }
}

fn play_inline(call: &mut Call, dialect: Dialect, source: &Word, argv: &[Word]) {
    code::play(call.machine, &Code { dialect, program: call.name, source, file: None, argv });
}

/// Plays the file that `words` start with, or else standard input. `before` precedes it in the program's arguments.
fn play_file(call: &mut Call, dialect: Dialect, before: &[Word], words: &[Word]) {
    let mut argv = [before, words].concat();
    let Some(file) = words.first().filter(|file| *file != "-") else {
        let source = call.frame.stdin.clone().word(call);
        let code = Code { dialect, program: call.name, source: &source, file: None, argv: &argv };
        let play = |machine: &mut Machine| machine.with_stdin(Stream::of(""), |machine| code::play(machine, &code));
        return match source.source.whole.first() {
            Some(file) => call.in_script(file.name(), play),
            None => play(call),
        };
    };
    if forward_known(call, words) {
        return;
    }
    let is_file = |file: &Word| call.follow(file).is_some_and(|path| call.kind(&path) == Some(crate::Kind::File));
    let spellings =
        ["", ".js", ".ts", "/index.js", "/__main__.py"].map(|ending| file.with_text(format!("{}{ending}", file.text)));
    let file = spellings.iter().find(|file| is_file(file)).unwrap_or(file);
    let Some(source) = call.load_script(file) else {
        return crate::programs::unknown::read_arguments(call, &words[1..]);
    };
    let path = call.follow(file);
    if let Some(path) = path.as_ref().filter(|_| dialect == Dialect::JavaScript) {
        argv[before.len()] = path.into();
    }
    let play = |machine: &mut Machine| {
        code::play(machine, &Code { dialect, program: file, source: &source, file: path, argv: &argv })
    };
    if file.starts_with("/dev/") { play(call) } else { call.in_script(file, play) }
}

/// Runs a script that is a well-known program, such as `manage.py`, as that program. Returns whether it is one.
pub fn forward_known(call: &mut Call, words: &[Word]) -> bool {
    let (file, name) = (&words[0], base_name(&words[0]));
    let is_installed = file.contains("node_modules/") || file.contains("vendor/bin/");
    let name = if is_installed { name.trim_end_matches(".js") } else { name };
    let is_known = crate::programs::is_known(name)
        && (is_installed || name.contains('.') || among("artisan ace console rails rake", name));
    if is_known {
        call.forward(&[&[name.into()], &words[1..]].concat());
    }
    is_known
}
