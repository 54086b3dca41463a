//! shuck-parser, kept from overflowing the stack and from holding up a verdict.
//!
//! Only the edges of words are taken from it, so it may be shown a text of the same length with dangerous characters
//! blanked. Where one of those was syntax after all, the result is a syntax error.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use shuck_parser::parser::{ParseResult, Parser};

use crate::{Limit, STACK_BYTES};

/// No text shorter than this can be slow or deep enough to matter.
const SHORT: usize = 8 << 10;
/// The parser reads on from every `{` to its `}`.
const MOST_OPEN_BRACES: usize = 4 * Limit::Nesting.value();
/// The parser recurses at every `time` and `coproc`, past its own limit on depth.
const MOST_PREFIXES: usize = 1000;

pub fn parse(source: &str) -> Result<ParseResult, Limit> {
    if opens_too_many_parameters(source) {
        return Err(Limit::Nesting);
    }
    if source.len() < SHORT {
        return Ok(Parser::new(source).parse());
    }
    let shown = blank_times(blank_deep_braces(source));
    let joined = shown.replace("\\\n", "");
    if keywords(&joined, "time").chain(keywords(&joined, "coproc")).count() > MOST_PREFIXES {
        return Err(Limit::Nesting);
    }
    // Some texts take quadratic time, and the parser cannot be interrupted: a late one is left to end by itself.
    let (sender, parsed) = mpsc::channel();
    drop(thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(Parser::new(&shown).parse()))));
    parsed.recv_timeout(Duration::from_millis(Limit::Time.value() as u64)).map_err(|_| Limit::Time)
}

fn opens_too_many_parameters(source: &str) -> bool {
    let bytes = source.as_bytes();
    let mut open = 0usize;
    memchr::memchr2_iter(b'{', b'}', bytes).any(|at| {
        match bytes[at] {
            b'}' => open = open.saturating_sub(1),
            _ => open += usize::from(open > 0 || bytes[..at].ends_with(b"$")),
        }
        open > MOST_OPEN_BRACES
    })
}

fn blank_deep_braces(source: &str) -> String {
    let mut open = 0usize;
    let blank = |c| {
        match c {
            '{' if open == MOST_OPEN_BRACES => return '_',
            '{' => open += 1,
            '}' => open = open.saturating_sub(1),
            _ => {}
        }
        c
    };
    source.chars().map(blank).collect()
}

/// So many are mostly prose. One that starts a command is then read as the program of that name.
fn blank_times(mut source: String) -> String {
    let found: Vec<usize> = keywords(&source, "time").collect();
    if found.len() > MOST_PREFIXES {
        found.into_iter().for_each(|at| source.replace_range(at..=at, "_"));
    }
    source
}

/// Where `keyword` stands as a word of its own.
fn keywords(source: &str, keyword: &str) -> impl Iterator<Item = usize> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| byte.is_ascii_whitespace() || b";&|()<>`".contains(byte));
    let bytes = source.as_bytes();
    (source.match_indices(keyword).map(|(at, _)| at))
        .filter(move |at| is_edge(bytes[..*at].last()) && is_edge(bytes.get(at + keyword.len())))
}
