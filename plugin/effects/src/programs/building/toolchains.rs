//! Compilers, test runners, linters and formatters: a project's usual work.

use crate::Hazard;
use crate::machine::{Call, Transfer};
use crate::options::Options;
use crate::programs::entry::{Program, custom, verbs, works};
use crate::stream::Stream;
use crate::word::{Word, among};

pub const PROGRAMS: &[Program] = &[
    works("cc c++ gcc g++ clang clang++ gfortran rustc swiftc ghc nasm as ld nvcc emcc kotlinc dot")
        .valued("-o")
        .outputs("-o")
        .examples(&[("gcc -o src/main.py a.c", "overwrites src/main.py"), ("gcc -O2 a.c -o a", "works")]),
    works("tsc tsgo").valued("--outFile").outputs("--outFile"),
    works(
        "vue-tsc esbuild webpack rollup vite parcel tsup swc babel sass postcss tailwindcss javac scalac jar ar \
         ninja meson configure autoconf automake autoreconf pkg-config xcodebuild protoc buf sphinx-build mkdocs doxygen \
         pdflatex xelatex latexmk typst wasm-pack mdbook cython compileall py_compile",
    ),
    works(
        "pytest py.test unittest tox nox coverage nosetests jest vitest mocha ava tap c8 nyc karma playwright cypress \
         rspec phpunit pest ctest bats gotestsum ginkgo busted prove",
    )
    .examples(&[("pytest -k 'drop_table' -q", "works")]),
    works(
        "mypy pyright basedpyright ty flake8 pylint pycodestyle pyflakes bandit golangci-lint staticcheck govulncheck gosec \
         gopls shellcheck hadolint yamllint actionlint markdownlint markdownlint-cli2 codespell vale cspell knip phpstan psalm \
         clang-tidy cppcheck swiftlint ktlint tflint semgrep pre-commit lint-staged commitlint husky",
    ),
    works("black isort rustfmt autopep8 yapf stylua nixfmt alejandra swiftformat php-cs-fixer pint dprint taplo")
        .in_place("*")
        .examples(&[("black src/main.py", "edits src/main.py")]),
    works("prettier eslint oxlint stylelint biome ruff gofmt gofumpt goimports shfmt clang-format rubocop")
        .in_place("-w --write --fix -i -a -A")
        .examples(&[("prettier --write notes.md src", "edits notes.md")]),
    verbs("next nuxt docusaurus vitepress astro ng hugo jekyll storybook expo")
        .working("build dev start serve server test lint check preview typecheck e2e generate run:build run:test run:lint"),
    verbs("swift zig stack cabal dune sbt lein flutter dart bazel bazelisk buck2 rustup")
        .reading("version list ls show query doctor info which current versions")
        .working("build test check fmt format analyze compile clean install update use add pub:get package:resolve component:add target:add"),
    custom("go", go).examples(&[("go test ./... -run X", "works"), ("go run .", "unseen"), ("go build -o .env .", "overwrites .env")]),
    custom("cargo", cargo).examples(&[
        ("cargo +nightly test --all", "works"),
        ("cargo publish -p app", "!publish-irreversible"),
        ("cargo publish --dry-run", "works"),
    ]),
    custom("dotnet", dotnet).examples(&[("dotnet publish -c Release", "works"), ("dotnet nuget push a.nupkg", "!publish-irreversible")]),
    custom("gradle gradlew gradlew.bat mvn mvnw ant", build_goals).examples(&[("./gradlew clean build", "works"), ("mvn flyway:clean", "wipes database flyway:clean")]),
    custom("cmake", cmake).examples(&[("cmake -B build", "works"), ("cmake -E remove_directory data", "deletes data")]),
];

fn go(call: &mut Call) {
    let options = Options::unclustered(call.args, "-o -C -run -tags -ldflags -gcflags -exec");
    match options.operand(0) {
        "env" | "version" | "doc" | "list" | "help" if !options.has("-w -u") => {}
        "run" if options.operand(1).ends_with(".go") => {
            crate::programs::running::one_liners::play_file(call, &[options.operands[1].clone()])
        }
        "run" if call.is_dir(options.operand(1)) => {
            crate::programs::running::one_liners::play_file(call, &[format!("{}/main.go", options.operand(1)).into()])
        }
        "run" => call.unseen(),
        _ if options.has("-exec -toolexec") => call.unseen(),
        "tool" if !among("cover pprof nm trace objdump compile vet dist", options.operand(1)) => {
            call.forward(&call.args[1..])
        }
        _ => call.works(),
    }
    if let Some(output) = options.value("-o").filter(|output| options.operand(0) != "run" && !output.ends_with('/')) {
        call.write(output, Stream::default());
    }
}

fn cargo(call: &mut Call) {
    const USUAL: &str = "build b check c test t bench clippy fmt doc clean fix add remove rm update install uninstall fetch \
        vendor new init package nextest audit deny llvm-cov tarpaulin expand generate-lockfile machete udeps insta miri";
    let args = &call.args[usize::from(call.args.first().is_some_and(|toolchain| toolchain.starts_with('+')))..];
    let (_, command) = Options::leading(args, "-C -Z --config --color");
    match command.first().map_or("", |verb| verb) {
        "" | "tree" | "metadata" | "search" | "info" | "version" | "pkgid" | "locate-project" | "help" => {}
        "publish" if !call.options("").has("-n --dry-run") => call.hazard(Hazard::PublishIrreversible),
        "yank" => call.destroys_unknown("a published version"),
        "clean" => {
            call.options("--target-dir").values("--target-dir").for_each(|folder| call.delete(folder, true));
            call.works();
        }
        "run" | "r" => call.unseen(),
        verb if verb == "publish" || among(USUAL, verb) => call.works(),
        // An extension, such as `cargo sqlx`, is a program of its own.
        _ if crate::programs::is_known(&command[0]) => call.forward(command),
        _ => crate::programs::unknown::play(call),
    }
}

fn dotnet(call: &mut Call) {
    const USUAL: &str = "build test restore clean format publish pack add remove new sln tool list msbuild workload";
    let options = call.options("");
    match (options.operand(0), options.operand(1)) {
        ("ef", _) => call.forward(&[&[Word::from("dotnet-ef")], &call.args[1..]].concat()),
        ("tool", "run") => call.forward(call.args.get(2..).unwrap_or_default()),
        ("nuget", "push") => call.hazard(Hazard::PublishIrreversible),
        ("nuget", "locals" | "list" | "add") => call.works(),
        ("", _) => {}
        (verb, _) if among(USUAL, verb) => call.works(),
        _ => crate::programs::unknown::play(call),
    }
}

/// Goals are code from plug-ins, so only the usual ones are known.
fn build_goals(call: &mut Call) {
    const USUAL: [&str; 14] = [
        "clean",
        "build",
        "test",
        "check",
        "compile",
        "assemble",
        "package",
        "install",
        "verify",
        "lint",
        "spotless",
        "dependenc",
        "tasks",
        "jar",
    ];
    call.works();
    for goal in call.options("-p -pl -f -P -x --tests -T -s").operands {
        let lower = goal.to_ascii_lowercase().replace(':', "");
        if !super::frameworks::play_task(call, goal) && !USUAL.iter().any(|usual| lower.contains(usual)) {
            call.unseen();
        }
    }
}

fn cmake(call: &mut Call) {
    match call.args {
        [mode, tool, rest @ ..] if mode == "-E" => match (tool.text.as_str(), rest) {
            ("rm" | "remove" | "remove_directory", _) => {
                rest.iter().filter(|arg| !arg.starts_with('-')).for_each(|path| call.delete(path, true))
            }
            ("copy" | "rename", [from, to]) => {
                let to = call.landing(from, to);
                call.transfer(from, &to, Transfer { moves: tool == "rename", ..Transfer::default() });
            }
            _ => call.unseen(),
        },
        _ if call.args.iter().any(|arg| arg == "-P") => call.unseen(),
        _ => call.works(),
    }
}
