//! Secrets that are known by the name before them: `PASSWORD=…`, `"token": "…"`, `--api-key …`.

use std::ops::Range;

use super::literal::Literals;
use super::names::{ends_tellingly, has_telling_word, is_short_for_password, signs_a_url};
use super::run_end;

/// What takes a variable's name and then its value, with no sign between them.
const SETTERS: [&str; 4] = [" set ", "setx ", "setenv ", "ENV "];
/// A shorter value after a name that says little is more likely a word.
const SHORTEST_KEY: usize = 12;

/// The secret that this word names.
pub fn secret(text: &str, word: Range<usize>, literals: &mut Literals) -> Option<Range<usize>> {
    let (before, name, rest) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
    let next_word = run_end(text, word.end, |byte| byte == b' ');
    let is_spaced = next_word > word.end;
    if let Some(start) = sql_password(text, word.clone()) {
        return literals.at(text, start);
    }
    if name == "Bearer" && is_spaced || before.ends_with(['?', '&']) && rest.starts_with('=') && signs_a_url(name) {
        return literals.at(text, next_word.max(word.end + 1)).filter(|value| value.len() >= SHORTEST_KEY);
    }
    if before.ends_with('<') && rest.starts_with('>') && ends_tellingly(name) {
        return literals.at(text, word.end + 1).filter(|value| text[value.end..].starts_with("</"));
    }

    let is_option = name.starts_with('-') || name.starts_with("aws_") || name == "_authToken";
    let is_set = || SETTERS.iter().any(|setter| before.ends_with(setter)) && name.contains(|c: char| !c.is_lowercase());
    let assigned = assigned_value(text, word.end);
    let start = assigned.or((is_spaced && (is_option || is_set())).then_some(next_word))?;
    let mut value = || literals.at(text, start).filter(|value| !(is_spaced && text[value.clone()].starts_with('-')));
    if ends_tellingly(name) {
        return value();
    }
    // These say less: `token-service:8080` is an address, `MAX_TOKENS=4096` a setting, and `PWD=/app` a folder.
    let is_address = start == word.end + 1 && rest.starts_with(':');
    let value = match is_short_for_password(name) {
        true if is_option || rest.starts_with('=') => value().filter(|value| !is_folder(&text[value.clone()])),
        false if assigned.is_some() && !is_address && has_telling_word(name) => value(),
        _ => None,
    };
    value.filter(|value| text[value.clone()].parse::<u16>().is_err())
}

fn is_folder(value: &str) -> bool {
    value.starts_with(['/', '.', '~']) || matches!(value.get(1..3), Some(":/" | ":\\"))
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
