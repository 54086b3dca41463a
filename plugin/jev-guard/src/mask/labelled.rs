//! Secrets that are known by what stands before them: `PASSWORD=…`, `"token": "…"`, `mysql -p…`.

use std::ops::Range;

use super::run_end;

/// How the name of a secret ends, in any case.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "_pass", "_pwd", "sshpass", "secret", "token", "authorization", "cookie", "_auth",
    "apikey", "api_key", "api-key", "accesskey", "access_key", "access-key", "secretkey", "secret_key", "secret-key",
    "privatekey", "private_key", "accountkey",
];
const SCHEMES: &[&str] = &["bearer ", "basic ", "token "];
const NOT_SECRETS: &[&str] = &["true", "false", "null", "none", "str", "string"];

/// A program that takes a password after a short flag.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Program {
    Curl,
    Mysql,
    Redis,
    /// `sshpass`, `docker login` and their like.
    Login,
}

#[derive(Default)]
pub struct Labels {
    program: Option<Program>,
    /// No value is looked for again in text that was already measured, so the work stays linear.
    measured: usize,
}

impl Labels {
    /// Notes a byte between words.
    pub fn pass(&mut self, text: &[u8], index: usize) {
        if b";|\n".contains(&text[index]) && !text[..index].ends_with(b"\\") || text[index..].starts_with(b"&&") {
            self.program = None;
        }
    }

    /// The secret that this word announces.
    pub fn secret(&mut self, text: &str, word: Range<usize>) -> Option<Range<usize>> {
        let (name, rest) = (&text[word.clone()], &text[word.end..]);
        let next_word = run_end(text, word.end, |byte| byte == b' ');
        let is_spaced = next_word > word.end;
        match (self.program, name) {
            (Some(Program::Curl), "-u" | "--user" | "--proxy-user") => {
                let pair = self.value(text, word.end + rest.starts_with([' ', '=']).then_some(1)?)?;
                let password = pair.start + text[pair.clone()].find(':')? + 1;
                (password < pair.end && !text[password..].starts_with('$')).then_some(password..pair.end)
            }
            (Some(Program::Mysql), _) if name.starts_with("-p") => self.value(text, word.start + 2),
            (Some(Program::Redis), "-a" | "--pass") | (Some(Program::Login), "-p") => {
                self.program = None;
                self.value(text, next_word)
            }
            (_, "Bearer") if is_spaced => self.value(text, next_word).filter(|value| value.len() >= 12),
            (_, "IDENTIFIED") if rest.starts_with(" BY '") => self.value(text, word.end + " BY ".len()),
            (_, "PASSWORD") if rest.starts_with(" '") => self.value(text, next_word),
            _ if is_spaced && program_of(name).is_some() => {
                self.program = program_of(name);
                None
            }
            _ if names_a_secret(name) => {
                let is_option = name.starts_with('-') || name.starts_with("aws_") || name == "_authToken";
                let start = assigned_value(text, word.end).or((is_option && is_spaced).then_some(next_word))?;
                self.value(text, start).filter(|value| !(is_spaced && text[value.clone()].starts_with('-')))
            }
            _ => None,
        }
    }

    /// The literal that starts here, without its quotes. Anything that would run is not one.
    fn value(&mut self, text: &str, start: usize) -> Option<Range<usize>> {
        let opened = start + ["\\\"", "\"", "'", ""].into_iter().find(|quote| text[start..].starts_with(quote))?.len();
        let quote = text.as_bytes()[start..opened].last().copied();
        let scheme = SCHEMES
            .iter()
            .find(|scheme| text[opened..].get(..scheme.len()).is_some_and(|word| word.eq_ignore_ascii_case(scheme)));
        let start = opened + scheme.map_or(0, |scheme| scheme.len());
        // After a label, a quote may as well close a string as open one.
        if start < self.measured || text[start..].starts_with([' ', ';', '&', '|', ')', ',']) {
            return None;
        }
        let word_end = || run_end(text, start, |byte| !byte.is_ascii_whitespace() && !b"'\"`;&|<>(),".contains(&byte));
        self.measured =
            quote.map_or_else(word_end, |quote| run_end(text, start, |byte| byte != quote && byte != b'\n'));
        let spans_commands = ["; ", "&& ", "| "].iter().any(|separator| text[start..self.measured].contains(separator));
        if spans_commands {
            self.measured = word_end();
        }
        let end = self.measured;
        let value = text[start..end].trim_end_matches('\\');
        let is_code = match quote {
            Some(b'\'') => false,
            Some(_) => value.contains("$(") || value.contains('`'),
            None => text[end..].starts_with('(') || value.starts_with(['{', '[', '=', ':']),
        };
        let is_variable = quote != Some(b'\'') && value.starts_with('$');
        let is_plain_word = NOT_SECRETS.iter().any(|word| word.eq_ignore_ascii_case(value));
        (!value.is_empty() && !is_code && !is_variable && !is_plain_word).then_some(start..start + value.len())
    }
}

fn program_of(word: &str) -> Option<Program> {
    match word {
        "curl" => Some(Program::Curl),
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" => Some(Program::Mysql),
        "redis-cli" => Some(Program::Redis),
        "sshpass" | "login" | "mongo" | "mongosh" => Some(Program::Login),
        _ => None,
    }
}

fn names_a_secret(name: &str) -> bool {
    let ends_with = |ending: &&str| {
        name.len()
            .checked_sub(ending.len())
            .is_some_and(|start| name.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    (name.ends_with("_KEY") || name == "Pwd" || ENDINGS.iter().any(ends_with)) && !name.starts_with("--no-")
}

/// Where the value starts, if `=` or `:` follows the name that ends here.
fn assigned_value(text: &str, name_end: usize) -> Option<usize> {
    let closed = run_end(text, name_end, |byte| b"\\\"']".contains(&byte));
    let sign = run_end(text, closed, |byte| byte == b' ');
    match text.as_bytes().get(sign)? {
        // In a shell, `NAME= word` runs the word.
        b'=' if sign == name_end => Some(sign + 1),
        b'=' | b':' => Some(run_end(text, sign + 1, |byte| byte == b' ')),
        _ => None,
    }
}
