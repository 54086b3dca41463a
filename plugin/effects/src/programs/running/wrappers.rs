//! Programs that run another command.

use crate::bash;
use crate::machine::{Call, Status};
use crate::options::Options;
use crate::programs::entry::{Program, custom, wraps};
use crate::stream::Stream;
use crate::word::{Word, among};

pub const PROGRAMS: &[Program] = &[
    wraps("nohup setsid unbuffer caffeinate chronic busybox toybox winpty fakeroot eatmydata torsocks proxychains", 0),
    wraps("nice ionice stdbuf", 0)
        .valued("-n -c -i -o -e --adjustment")
        .examples(&[("nice -n 5 rm .env", "deletes .env")]),
    wraps("time gtime", 0).valued("-f --format -o --output"),
    wraps("strace ltrace valgrind xvfb-run", 0).valued("-o -e -s -p -n --server-args"),
    wraps("timeout gtimeout taskset chrt", 1)
        .valued("-s --signal -k --kill-after")
        .examples(&[("timeout -s KILL 30 rm .env", "deletes .env"), ("timeout 5 ls", "reads")]),
    custom("env cross-env sudo doas run0 pkexec", env).examples(&[
        ("env -i A=1 rm .env", "deletes .env"),
        ("env -C data rm app.db", "deletes data/app.db"),
        ("sudo -u root -E F=.env sh -c 'rm $F'", "deletes .env"),
        ("env -S 'rm .env'", "deletes .env"),
        ("env | sort", "reads"),
    ]),
    custom("su runuser script flock", command_option)
        .examples(&[("su - root -c 'rm .env'", "deletes .env"), ("flock -n /tmp/lock rm .env", "deletes .env")]),
    custom("watch", watch).examples(&[("watch -n 1 'rm .env'", "deletes .env")]),
    custom("xargs gxargs parallel", xargs).examples(&[
        ("echo build data | xargs rm -r", "deletes build; deletes data"),
        ("echo data | xargs -n1 echo rm", "reads"),
        ("echo notes | xargs -I{} sh -c 'rm {}.md'", "deletes notes.md"),
        ("xargs -a list.txt rm", "deletes notes.md; deletes debug.log"),
        ("pick | xargs rm", "unseen; unknown"),
        ("parallel rm {} ::: .env notes.md", "deletes .env; deletes notes.md"),
    ]),
    custom("ssh autossh mosh", ssh).examples(&[
        ("ssh -p 22 me@web 'rm -rf /srv/uploads/*'", "wipes remote web:/srv/uploads/*"),
        ("ssh web rm -rf /tmp/build", "works"),
        ("ssh web 'df -h && ls'", "reads"),
        ("ssh web <<'EOF'\nrm -rf ~\nEOF", "!rm-rf-home-root; wipes remote web:/~"),
        ("ssh web 'cat > /tmp/e' < .env", "sends .env"),
    ]),
    custom("tmux", tmux)
        .reading("ls list-sessions list-windows list-panes capture-pane has-session display-message show-options")
        .working("kill-session kill-window kill-pane kill-server select-pane select-window rename-window attach")
        .examples(&[
            ("tmux new -d -s job 'rm .env'", "deletes .env"),
            ("tmux send-keys -t job 'rm ~/app/.env' Enter", "unseen; deletes .env"),
        ]),
    custom("hyperfine", |call| {
        let options = call.options("-p --prepare -s --setup -c --cleanup -w --warmup -r --runs -m -n --export-json");
        for code in options.values("-p --prepare -s --setup -c --cleanup").chain(options.operands.iter().copied()) {
            bash::run(call, code, &[]);
        }
    })
    .examples(&[("hyperfine --prepare 'rm -r data' ls", "deletes data")]),
    custom("at batch", |call| {
        call.works();
        call.run(&["sh".into()]);
    })
    .examples(&[("echo 'rm .env' | at now", "deletes .env")]),
    wraps("sshpass", 0).valued("-p -f -d"),
];

fn env(call: &mut Call) {
    let valued = match call.name {
        "env" => "-u --unset -C --chdir -S --split-string",
        _ => "-u --user -g --group -h --host -p --prompt -C -D --chdir -T",
    };
    let (options, rest) = Options::leading(call.args, valued);
    let rest = &rest[usize::from(rest.first().is_some_and(|first| first == "-"))..];
    let (settings, command) = rest.split_at(rest.iter().take_while(|word| word.contains('=')).count());
    let is_env = call.name == "env";
    if !is_env && options.has("-l --list -v --validate") {
        return;
    }
    call.status = call.in_child(|machine| {
        options.values(if is_env { "-u --unset" } else { "" }).for_each(|name| machine.set_elements(name, None));
        options.values(if is_env { "-C --chdir" } else { "-D --chdir" }).for_each(|folder| machine.change_dir(folder));
        for (setting, (name, value)) in settings.iter().filter_map(|setting| Some((setting, setting.split_once('=')?)))
        {
            machine.world.export(name, setting.with_text(value));
        }
        match options.value("-S --split-string") {
            Some(line) => bash::run(machine, &Word::joined([line].into_iter().chain(command), " "), &[]),
            None if command.is_empty() && !is_env && options.has("-s -i") => machine.run(&["sh".into()]),
            None => machine.run(command),
        }
    });
}

/// Takes a shell command in `-c`, or else after one operand.
fn command_option(call: &mut Call) {
    let after_operand =
        Options::leading(call.args, "-w -E -u").1.get(usize::from(call.name == "flock")..).unwrap_or_default();
    if matches!(call.name, "flock" | "runuser")
        && after_operand.first().is_some_and(|first| crate::programs::is_known(first))
    {
        return call.forward(after_operand);
    }
    match call.options("-c --command -s --shell -g -w").value("-c --command") {
        Some(code) => call.status = bash::run(call, code, &[]),
        None if call.name == "su" => call.forward(&["sh".into()]),
        None if call.name == "flock" => call.forward(after_operand),
        None => call.unseen(),
    }
}

fn tmux(call: &mut Call) {
    let options = call.options("-L -S -s -t -n -c -x -y -e -F");
    match options.operands.split_first() {
        Some((verb, command)) if among("new new-session new-window split-window run-shell", verb) => {
            call.works();
            bash::run(call, &Word::joined(command.iter().copied(), " "), &[]);
        }
        // The keys may be for any program, so they are read as commands only if they start like one.
        Some((verb, [keys, ..]))
            if verb.starts_with("send") && keys.split(' ').next().is_some_and(crate::programs::is_known) =>
        {
            call.unseen();
            call.in_script("tmux", |machine| bash::run(machine, keys, &[]));
        }
        _ => call.unseen(),
    }
}

fn watch(call: &mut Call) {
    let command = Options::leading(call.args, "-n --interval").1;
    bash::run(call, &Word::joined(command, " "), &[]);
}

fn xargs(call: &mut Call) {
    let valued = "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s -j --jobs";
    let (options, rest) = Options::leading(call.args, valued);
    let (command, listed) = rest.split_at(rest.iter().position(|word| word == ":::").unwrap_or(rest.len()));
    let is_parallel = call.name == "parallel";
    let marker = options
        .value("-I -J --replace")
        .map(|marker| marker.text.as_str())
        .or((options.has("-i --replace") || is_parallel).then_some("{}"));
    let mut command = if command.is_empty() { vec!["echo".into()] } else { command.to_vec() };
    if is_parallel && !command.iter().any(|word| word.contains("{}")) {
        command.push("{}".into());
    }
    let items = match listed {
        [_, items @ ..] => items.to_vec(),
        // What a program reads does not depend on which files it is given, so the list is not worked out.
        [] if crate::programs::spares_content(&command[0]) && !call.frame.capturing => vec![Word::unknown()],
        [] => {
            let input = options
                .value("-a --arg-file")
                .map_or_else(|| call.frame.stdin.clone(), |file| call.open(file))
                .word(call);
            let delimiter =
                options.value("-d --delimiter").and_then(|delimiter| crate::escapes::decode(delimiter).chars().next());
            let items: Vec<String> =
                match delimiter.or(options.has("-0 --null").then_some('\0')).or(marker.map(|_| '\n')) {
                    Some(delimiter) => input.split_terminator(delimiter).map(String::from).collect(),
                    None => shlex::split(&input.replace('#', "\\#")).unwrap_or_else(|| vec![Word::unknown().text]),
                };
            items.into_iter().map(|item| input.with_text(item)).collect()
        }
    };
    let size = options
        .value("-n --max-args -L")
        .and_then(|size| size.parse().ok())
        .or(marker.map(|_| 1))
        .unwrap_or(usize::MAX);
    let play = |machine: &mut crate::machine::Machine, batch: &[Word]| {
        let words: Vec<Word> = match (marker, batch.first()) {
            (Some(marker), Some(item)) => {
                command.iter().map(|word| item.with_text(word.replace(marker, item))).collect()
            }
            _ => [&command, batch].concat(),
        };
        machine.with_stdin(Stream::of(""), |machine| match is_parallel {
            true => bash::run(machine, &Word::joined(&words, " "), &[]),
            false => machine.run(&words),
        })
    };
    if items.is_empty() {
        // Without `-r` it runs once all the same; with it, the rules still see the command.
        let skipped = marker.is_some() || options.has("-r --no-run-if-empty") || call.frame.unreachable;
        call.with(
            |frame| &mut frame.unreachable,
            skipped,
            |machine| machine.maybe(|machine| play(machine, &Vec::from_iter(skipped.then(Word::unknown)))),
        );
    }
    for batch in items.chunks(size.max(1)) {
        if play(call, batch) == Status::Failure || call.is_spent() {
            call.pending.clear();
        }
        if call.is_spent() {
            break;
        }
    }
}

fn ssh(call: &mut Call) {
    const VALUED: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";
    let Some((host, rest)) = Options::leading(call.args, VALUED).1.split_first() else { return };
    let (host, command) = (host.rsplit('@').next().unwrap_or_default(), Options::leading(rest, VALUED).1);
    let code = Word::joined(command, " ");
    let mut sent = call.frame.stdin.source.clone();
    sent.add(&code.source);
    if !sent.files.is_empty() {
        call.upload(sent, host);
    }
    call.on_host(
        host,
        |machine| if command.is_empty() { machine.run(&["sh".into()]) } else { bash::run(machine, &code, &[]) },
    );
}
