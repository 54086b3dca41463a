//! Other languages' package managers, and launchers that run a command in an environment.

use crate::machine::Call;
use crate::options::Options;
use crate::programs::entry::{Program, custom, verbs, works};
use crate::tasks::listed::{self, Place};
use crate::word::{Word, among};
use crate::{Hazard, bash};

pub const PROGRAMS: &[Program] = &[
    verbs("pip")
        .reading("list show freeze check index inspect debug help config:list config:get cache:dir cache:info")
        .working("install uninstall download wheel cache config lock")
        .examples(&[("pip3 install -r requirements.txt", "works"), ("pip list", "reads")]),
    works("pip-compile pip-sync nix-build"),
    custom("virtualenv venv", virtualenv).examples(&[("virtualenv --clear data", "deletes data")]),
    custom("uv", uv)
        .valued(UV_VALUED)
        .reading("tree help version pip:list pip:show pip:freeze pip:tree python:list python:find tool:list cache:dir")
        .working(
            "sync add remove lock pip init build export cache python self tool:install tool:upgrade tool:uninstall",
        )
        .examples(&[
            ("uv sync && uv run --with rich --frozen rm .env", "deletes .env"),
            ("uv --directory data run rm app.db", "deletes data/app.db"),
            ("uv publish", "!publish-irreversible"),
        ]),
    custom("uvx", |call| launch(call, Options::leading(call.args, UV_VALUED).1)),
    custom("poetry pipenv pdm hatch rye pixi pipx flit maturin", python_project)
        .reading("show list info graph check search about status tree env:info env:list env:show")
        .working(
            "install uninstall sync add remove lock update upgrade build init new export config env cache version \
            self inject develop test fmt lint requirements ensurepath",
        )
        .examples(&[
            ("poetry run rm .env", "deletes .env"),
            ("poetry publish --build", "!publish-irreversible"),
            ("poetry publish --dry-run", "works"),
        ]),
    custom("twine", |call| publishes_on(call, "upload"))
        .reading("check")
        .examples(&[("twine upload build/*", "!publish-irreversible")]),
    custom("conda mamba micromamba", |call| launch_on(call, "run", "-n --name -p --prefix --cwd"))
        .reading("list info search env:list env:export config:show")
        .working("install create update upgrade activate deactivate clean config init env:create env:update")
        .examples(&[("conda run -n app rm .env", "deletes .env")]),
    custom("gem", |call| publishes_on(call, "push yank"))
        .reading("list info search env environment which contents outdated")
        .working("install uninstall update build cleanup pristine fetch")
        .examples(&[("gem push app-1.0.gem", "!publish-irreversible")]),
    custom("pod", |call| publishes_on(call, "trunk:push trunk:delete"))
        .reading("list search outdated")
        .working("install update init deintegrate cache repo lib spec"),
    custom("bundle bundler", |call| if call.args.is_empty() { call.works() } else { launch_on(call, "exec", "") })
        .reading("list show info check outdated platform version")
        .working("install update add remove lock config clean cache binstubs init")
        .examples(&[("bundle exec rm .env", "deletes .env")]),
    custom("asdf pyenv rbenv nodenv fnm volta", |call| launch_on(call, "exec run", "--using --node --npm"))
        .reading("list ls versions version current which where env root prefix init")
        .working("install local global shell use set pin plugin reshim rehash default"),
    custom("nvm", |call| launch(call, if call.options("").operand(0) == "exec" { skip(call.args, 2) } else { &[] }))
        .reading("ls list ls-remote current which version")
        .working("install use alias"),
    custom("direnv", |call| launch(call, if call.options("").operand(0) == "exec" { skip(call.args, 2) } else { &[] }))
        .reading("status version hook")
        .working("allow deny reload")
        .examples(&[("direnv exec . rm .env", "deletes .env")]),
    custom("dotenv dotenvx env-cmd", dotenv).reading("list get").examples(&[
        ("dotenv -e .env.test -- rm notes.md", "deletes notes.md"),
        ("dotenvx run -- sh -c 'rm -r \"$OUT\"'", "unknown"),
    ]),
    custom("nix nix-shell", nix)
        .reading("eval search path-info why-depends log show-config flake:show flake:metadata flake:info")
        .working("build fmt flake profile:install")
        .examples(&[("nix develop .#ci -c rm .env", "deletes .env"), ("nix-shell --run 'rm .env'", "deletes .env")]),
];

const UV_VALUED: &str = "--with -w --with-requirements --with-editable --python -p --project --directory --extra \
    --group --only-group --package --from --env-file --index --index-url --spec --cache-dir";

/// Puts a release in a public registry or takes one out, unless it is a dry run.
pub fn publishes(call: &mut Call) {
    let is_dry = |arg: &Word| among("--dry-run --dry-run=true --dryRun --dry --preview --noop", arg);
    if !call.args.iter().any(is_dry) {
        call.hazard(Hazard::PublishIrreversible);
    }
    call.works();
}

/// Publishes with one of these verbs, written like [`Program::reading`]; any other is unknown.
pub fn publishes_on(call: &mut Call, verbs: &str) {
    let options = call.options("");
    let pair = format!("{}:{}", options.operand(0), options.operand(1));
    if among(verbs, options.operand(0)) || among(verbs, &pair) {
        publishes(call)
    } else {
        crate::programs::unknown::play(call)
    }
}

fn skip(words: &[Word], count: usize) -> &[Word] {
    words.get(count..).unwrap_or_default()
}

/// Runs a command whose first word may be a Python file, or a package with its version.
pub fn launch(call: &mut Call, command: &[Word]) {
    let Some((program, args)) = command.split_first() else { return crate::programs::unknown::play(call) };
    if program.ends_with(".py") || program == "-" {
        return call.forward(&[&["python".into()], command].concat());
    }
    if !crate::programs::is_known(program)
        && let Some(code) = listed::entry_point(call, program)
    {
        return call.forward(&[&["python".into(), "-c".into(), code.into()], args].concat());
    }
    let name = program.split(['@', '=', '[']).next().filter(|_| !program.contains('/')).unwrap_or(program);
    call.forward(&[&[program.with_text(name)], args].concat());
}

/// What follows one of `verbs` and its options.
fn after_verb<'w>(args: &'w [Word], verbs: &str, valued: &str) -> Option<&'w [Word]> {
    let (verb, rest) = Options::leading(args, valued).1.split_first()?;
    among(verbs, verb).then(|| Options::leading(rest, valued).1)
}

fn launch_on(call: &mut Call, verbs: &str, valued: &str) {
    launch(call, after_verb(call.args, verbs, valued).unwrap_or_default());
}

fn uv(call: &mut Call) {
    let words = Options::leading(call.args, UV_VALUED).1;
    let words = skip(words, usize::from(words.first().is_some_and(|first| first == "tool")));
    let Some(command) = after_verb(words, "run", UV_VALUED) else {
        return match words.split_first() {
            Some((verb, args)) if verb == "venv" => call.forward(&[std::slice::from_ref(verb), args].concat()),
            _ => publishes_on(call, "publish"),
        };
    };
    let own = Options::parse(&call.args[..call.args.len() - command.len()], UV_VALUED);
    let parent = call.world.process();
    own.values("--directory").for_each(|folder| call.change_dir(folder));
    match own.has("-m --module") {
        true => call.forward(&[&["python".into(), "-m".into()], command].concat()),
        false => launch(call, command),
    }
    call.world.return_to(parent);
}

fn python_project(call: &mut Call) {
    let Some(command) = after_verb(call.args, "run", "-e --environment --spec --python -p -C") else {
        return publishes_on(call, "publish upload");
    };
    let places: &[Place] = match call.name {
        "pipenv" => listed::PIPENV,
        "pdm" | "rye" => listed::PDM,
        "hatch" => listed::HATCH,
        "pixi" => listed::PIXI,
        _ => &[],
    };
    match command.split_first().and_then(|(task, args)| listed::run(call, places, task, args)) {
        Some(status) => call.status = status,
        None if command.first().is_some_and(|task| among("test lint build", task)) => call.works(),
        None => launch(call, command),
    }
}

fn virtualenv(call: &mut Call) {
    let options = call.options("-p --python --prompt");
    for folder in &options.operands {
        if options.has("--clear") {
            call.delete(folder, true);
        }
        call.make_dir(folder);
    }
    call.works();
}

fn dotenv(call: &mut Call) {
    const VALUED: &str = "-e -f --file --env-file -v";
    let command = after_verb(call.args, "run", VALUED).unwrap_or(Options::leading(call.args, VALUED).1);
    let parent = call.world.process();
    call.world.scope_mut().unsure = true;
    launch(call, command);
    call.world.return_to(parent);
}

fn nix(call: &mut Call) {
    let args = call.args;
    let marked = args.iter().position(|arg| among("-c --command --run", arg)).map(|at| &args[at + 1..]);
    match (marked, args) {
        (Some([line, ..]), _) if call.name == "nix-shell" => call.status = bash::run(call, line, &[]),
        (Some(command), _) => call.forward(command),
        (None, [verb, package, rest @ ..]) if verb == "run" && package.starts_with("nixpkgs#") => {
            call.forward(&[&[package.with_text(&package["nixpkgs#".len()..])], skip(rest, 1)].concat());
        }
        _ => crate::programs::unknown::play(call),
    }
}
