//! Secrets in lists, maps and calls: `auth=('me', '…')`, `setenv("TOKEN", "…")`, `{"name": "TOKEN", "value": "…"}`.

use std::ops::Range;

use super::literal::{Literals, Quote};
use super::names::{ends_with_any, holds_secrets, names_a_secret};
use super::{Word, ahead, is_word_byte, just_before, run_end};

/// The calls and lists whose names end so take a password, after this many other things.
#[rustfmt::skip]
const LOGINS: [(&[&str], usize); 3] = [
    (&["setpassword", "set_password", "set_token", "settoken"], 0),
    (&["auth", "login", "authenticate", "authentication", "credential", "credentials", "creds", "signin", "sign_in",
       "passwordtoken", "simple_bind_s"], 1),
    (&["getconnection", "mysqli", "mysqli_connect", "mysql_connect", "pdo", "sequelize"], 2),
];

/// Expects the secrets that this word points to. `assigned` is where its value starts, if it is given one.
#[inline]
pub fn expect(text: &str, word: Word, assigned: Option<usize>, literals: &mut Literals) {
    let (name, open) = (word.name, assigned.unwrap_or(word.end));
    let items = || ahead::items(text, open + 1).into_iter();
    let mut expect_string = |start: usize| {
        if Quote::at(text, start).is_some() {
            literals.expect(start);
        }
    };
    // Outside JSON, `tokens` are mostly a parser's.
    let is_parsers = || name == "tokens" && !word.rest.starts_with(['"', '\\']);
    match text.as_bytes().get(open) {
        Some(b'[' | b'{') if assigned.is_some() && holds_secrets(name) && !is_parsers() => {
            items().for_each(expect_string)
        }
        Some(b'(' | b'[') => {
            if let Some((_, before)) = LOGINS.iter().find(|(endings, _)| ends_with_any(name, endings)) {
                items().skip(*before).take(1).for_each(expect_string);
            }
        }
        _ => partner(text, word).into_iter().for_each(&mut expect_string),
    }
    if let Some(start) = value_member(text, word, assigned) {
        literals.expect(start);
    }
}

/// The value in `("TOKEN", "…")`, `["--token", "…"]` and `env.TOKEN || "…"`.
#[inline]
fn partner(text: &str, word: Word) -> Option<usize> {
    let Word { before, name, .. } = word;
    let closed = run_end(text, word.end, |byte| matches!(byte, b'\\' | b'"' | b'\''));
    let is_first = || before.trim_end_matches(['\\', '\'', '"']).ends_with('(') || name.contains('-');
    let end = if closed > word.end && text[closed..].starts_with(',') && is_first() {
        closed + 1
    } else {
        let operator = run_end(text, closed, |byte| matches!(byte, b')' | b']' | b' '));
        matches!(text.as_bytes()[operator..], [b'|', b'|', ..] | [b'?', b'?', ..] | [b'o', b'r', b' ', ..])
            .then_some(operator + 2)?
    };
    let start = run_end(text, end, |byte| byte == b' ');
    // In `("password", "email")` both are names.
    let is_name = || !name.starts_with('-') && name.bytes().all(|byte| byte.is_ascii_lowercase());
    (names_a_secret(name) && !is_name()).then_some(start)
}

/// The value in `name: TOKEN, value: …`, `--name TOKEN --value …` and `ParameterKey=TOKEN,ParameterValue=…`.
#[inline]
fn value_member(text: &str, word: Word, assigned: Option<usize>) -> Option<usize> {
    let name = word.name;
    if !["value", "-value", "--value", "ParameterValue"].iter().any(|value| name.eq_ignore_ascii_case(value)) {
        return None;
    }
    let is_between = |c: char| !c.is_ascii() || !is_word_byte(c as u8);
    let label = just_before(text, word.start).rsplit(is_between).find(|word| !["", "n"].contains(word))?;
    let spaced = name.starts_with('-').then(|| run_end(text, word.end, |byte| byte == b' '));
    assigned.or(spaced).filter(|_| names_a_secret(label))
}
