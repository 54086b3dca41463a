//! Secrets that are known by what stands before them: `PASSWORD=…`, `"token": "…"`, `mysql -p…`.

use std::ops::Range;

use super::clients::{Flag, Form, password_flags};
use super::names::{ends_tellingly, has_telling_word};
use super::{run_end, shaped};

const SCHEMES: &[&str] = &["bearer ", "basic ", "token "];
const NOT_SECRETS: &[&str] = &["true", "false", "null", "none", "str", "string"];

#[derive(Default)]
pub struct Labels {
    /// Those of the programs that this command has named.
    flags: Vec<Flag>,
    /// No value is looked for again in text that was already measured, so the work stays linear.
    measured: usize,
}

impl Labels {
    /// Notes a byte between words.
    pub fn pass(&mut self, text: &[u8], index: usize) {
        if b";|\n".contains(&text[index]) && !text[..index].ends_with(b"\\") || text[index..].starts_with(b"&&") {
            self.flags.clear();
        }
    }

    /// The secret that this word announces.
    pub fn secret(&mut self, text: &str, word: Range<usize>) -> Option<Range<usize>> {
        let (name, rest) = (&text[word.clone()], &text[word.end..]);
        let next_word = run_end(text, word.end, |byte| byte == b' ');
        let is_spaced = next_word > word.end;
        if is_spaced || rest.starts_with(".exe") {
            for flag in password_flags(name) {
                if !self.flags.contains(flag) {
                    self.flags.push(*flag);
                }
            }
        }
        let fits = |&(flag, form): &Flag| {
            name.strip_prefix(flag).is_some_and(|tail| match form {
                Form::Joined => !tail.is_empty() || !is_spaced,
                _ => tail.is_empty() && rest.starts_with([' ', '=']),
            })
        };
        if let Some(flag) = self.flags.iter().copied().find(fits) {
            return self.after_flag(text, word.start, flag);
        }
        if let Some(start) = sql_password(text, word.clone()) {
            return self.value(text, start);
        }
        if name == "Bearer" && is_spaced {
            return self.value(text, next_word).filter(|value| value.len() >= 12);
        }
        if ends_tellingly(name) {
            let is_option = name.starts_with('-') || name.starts_with("aws_") || name == "_authToken";
            let start = assigned_value(text, word.end).or((is_option && is_spaced).then_some(next_word))?;
            return self.value(text, start).filter(|value| !(is_spaced && text[value.clone()].starts_with('-')));
        }
        // A word inside a name says less: `token-service:8080` is an address, and `MAX_TOKENS=4096` a setting.
        let is_address = |start: usize| start == word.end + 1 && rest.starts_with(':');
        let start = assigned_value(text, word.end).filter(|start| !is_address(*start) && has_telling_word(name))?;
        self.value(text, start).filter(|value| text[value.clone()].parse::<u16>().is_err())
    }

    /// The password that goes with the flag that starts here.
    fn after_flag(&mut self, text: &str, start: usize, (flag, form): Flag) -> Option<Range<usize>> {
        // In `sshpass -p x ssh -p 22`, the second is a port.
        self.flags.retain(|(other, _)| *other != "-p" || flag != "-p");
        let end = start + flag.len();
        let apart = run_end(text, end, |byte| b" =".contains(&byte));
        match form {
            Form::Joined => self.value(text, end),
            Form::Apart if text[apart..].starts_with('-') => None,
            Form::Apart => self.value(text, apart),
            Form::Login => shaped::login(text, self.value(text, apart)?, ':'),
            Form::Samba => shaped::login(text, self.value(text, apart)?, '%'),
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

/// Where the password starts in SQL's `PASSWORD 'x'`, `PASSWORD('x')` and `IDENTIFIED [WITH plugin] BY 'x'`.
fn sql_password(text: &str, word: Range<usize>) -> Option<usize> {
    let skip_space = |start| run_end(text, start, |byte| byte.is_ascii_whitespace());
    let next = |word: &Range<usize>| skip_space(word.end)..run_end(text, skip_space(word.end), super::is_word_byte);
    let is = |word: &Range<usize>, keyword: &str| text[word.clone()].eq_ignore_ascii_case(keyword);
    if is(&word, "password") {
        let start = run_end(text, word.end, |byte| b" (".contains(&byte));
        return (start > word.end && text[start..].starts_with('\'')).then_some(start);
    }
    let mut by = is(&word, "identified").then(|| next(&word))?;
    if is(&by, "with") {
        by = next(&next(&by));
    }
    let start = is(&by, "by").then(|| skip_space(by.end))?;
    // Oracle needs no quotes, but in lower case such words are more likely prose.
    let is_bare = &text[by] == "BY" && !is(&next(&(start..start)), "password");
    (is_bare || text[start..].starts_with(['\'', '"', '\\'])).then_some(start)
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
