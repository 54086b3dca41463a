use super::{Typing, analyse};
use crate::programs::sample::observe;
use crate::{Language, Shell};

const PROMPT: &str = "dsh> ";

/// Each step is what the terminal shows, the keys, and their effects.
#[track_caller]
fn check_in(language: Language, steps: &[(&str, &str, &str)]) {
    let mut shell = Shell::default();
    for (shown, keys, expected) in steps {
        shell.terminal.observe(shown);
        let typing = Typing::new(&shell, keys).unwrap();
        let (analysis, found) = observe(&[], Some(&shell), |context, disk| analyse(language, &typing, context, disk));
        assert_eq!(found, *expected, "{keys:?}");
        shell = analysis.shell.unwrap();
    }
}

#[track_caller]
fn check(steps: &[(&str, &str, &str)]) {
    check_in(Language::Bash, steps);
}

#[test]
fn the_shell_keeps_its_folder_and_variables() {
    check(&[
        (PROMPT, "cd drafts; f=idea.md\r", "reads"),
        (PROMPT, "rm $f\r", "deletes drafts/idea.md"),
        (PROMPT, "cd ..\rrm notes.md\r", "deletes notes.md"),
    ]);
    check_in(
        Language::PowerShell,
        &[
            (PROMPT, "Set-Location drafts\r", "reads"),
            (PROMPT, "Remove-Item idea.md\r", "deletes drafts/idea.md"),
            (PROMPT, "$f = 'idea.md'\r", "reads"),
            (PROMPT, "Remove-Item $f\r", "unknown"),
        ],
    );
}

#[test]
fn a_line_is_judged_whole_when_enter_is_pressed() {
    check(&[
        (PROMPT, "rm no", "reads"),
        ("dsh> rm no", "tes.md", "reads"),
        ("dsh> rm notes.md", "\r", "deletes notes.md"),
    ]);
    check(&[(PROMPT, "rm notes.mdx\u{7f}\r", "deletes notes.md")]);
    check(&[(PROMPT, "rm no\t\r", "unknown in notes.md")]);
}

#[test]
fn a_line_that_was_cleared_does_not_run() {
    check(&[(PROMPT, "rm notes.md", "reads"), ("dsh> rm notes.md", "\u{3}", "reads"), (PROMPT, "\r", "reads")]);
    check(&[(PROMPT, "rm notes.md\u{15}ls\r", "reads")]);
    // By a signal, of which only the fresh prompt tells.
    check(&[(PROMPT, "echo ", "reads"), (PROMPT, "rm notes.md\r", "deletes notes.md")]);
}

#[test]
fn a_command_may_come_line_by_line() {
    check(&[
        (PROMPT, "for f in drafts/*; do\r", "unseen"),
        ("> ", "rm \"$f\"\r", "deletes drafts/idea.md; unseen"),
        ("> ", "done\r", "deletes drafts/idea.md"),
    ]);
    check(&[(PROMPT, "rm \\\r", "reads"), ("> ", "notes.md\r", "deletes notes.md")]);
    check(&[(PROMPT, "cat > new.sh <<'EOF'\r", "works"), ("> ", "rm notes.md\r", "works"), ("> ", "EOF\r", "works")]);
    check(&[(PROMPT, "echo 'it\r", "unseen"), ("> ", "rm notes.md'\r", "reads")]);
}

#[test]
fn a_syntax_error_at_the_prompt_is_not_understood() {
    check(&[(PROMPT, "echo a)\r", "unparsed")]);
}

#[test]
fn text_for_a_running_program_is_its_input() {
    check(&[
        (PROMPT, "psql shop\r", "unseen"),
        ("shop=# ", "select count(*) from orders;\r", "unseen"),
        ("shop=# ", "DROP TABLE orders;\r", "unseen; !drop-database; wipes database orders"),
    ]);
    check(&[
        (PROMPT, "cd drafts && python3\r", "unseen"),
        (">>> ", "print('it', 1)\r", "unseen"),
        (">>> ", "max(n for n in a) > notes.md\r", "unseen"),
        (">>> ", "os.remove('idea.md')\r", "unseen; deletes drafts/idea.md"),
    ]);
    check(&[(PROMPT, "ssh web\r", "unseen"), ("me@web:~$ ", "rm -r /srv/a\r", "wipes remote web:/srv/a")]);
}

#[test]
fn what_a_program_does_by_itself_is_not_judged_again() {
    check(&[(PROMPT, "dropdb -i shop\r", "wipes database shop"), ("Are you sure? (y/n) ", "y\r", "unseen")]);
}

#[test]
fn text_typed_ahead_may_reach_the_shell() {
    check(&[
        (PROMPT, "sleep 5\r", "reads"),
        ("", "cd drafts\r", "reads"),
        (PROMPT, "rm -f idea.md notes.md\r", "deletes notes.md; deletes drafts/idea.md"),
    ]);
    check(&[(PROMPT, "sleep 5\r", "reads"), ("", "rm notes.md\r", "deletes notes.md")]);
}

#[test]
fn after_a_nested_shell_the_folder_is_unknown() {
    check(&[(PROMPT, "cd src\r", "reads"), (PROMPT, "exit\r", "reads"), (PROMPT, "rm notes.md\r", "unknown")]);
}

#[test]
fn a_password_is_not_read() {
    let is_read = |shown, keys| {
        let mut shell = Shell::default();
        shell.terminal.observe(shown);
        Typing::new(&shell, keys).is_some()
    };
    assert!(!is_read("[sudo] password for me: ", "hunter2\r"));
    assert!(!is_read("Enter passphrase for key 'id': ", "correct horse\r"));
    assert!(is_read("bad password: dsh> ", "acme purge\r"));
    assert!(is_read("error: invalid token:", "rm notes.md\r"));
}
