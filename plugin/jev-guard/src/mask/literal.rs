//! Where a secret ends, once something has said where it starts.

use std::ops::Range;

use super::run_end;

const SCHEMES: &[&str] = &["bearer ", "basic ", "token "];
const NOT_SECRETS: &[&str] = &["true", "false", "null", "none", "str", "string"];

#[derive(Default)]
pub struct Literals {
    /// No literal is looked for again in text that was already measured, so the work stays linear.
    measured: usize,
}

impl Literals {
    /// The literal that starts here, without its quotes. Anything that would run is not one.
    pub fn at(&mut self, text: &str, start: usize) -> Option<Range<usize>> {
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
        let word_end = || run_end(text, start, |byte| !ends_word(byte) && byte != b',');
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

/// Whether a shell's word ends before this byte, or a quoted part of it begins.
pub fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"'\"`;&|<>()".contains(&byte)
}
