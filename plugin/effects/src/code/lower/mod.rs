//! Source text to [`Node`]s, within bounds that keep the parsers' recursion and backtracking safe.

mod arena;
pub mod javascript;
pub mod python;

use super::tree::Node;
use crate::word::{UNKNOWN_TEXT, among};

/// Levels of syntax that are lowered. What lies deeper is opaque.
const MOST_LEVELS: usize = 150;

/// Stands for unknown text while parsing, since it is valid in a string and as a name.
const PLACEHOLDER: &str = "__dsh_unknown__";

fn hide_unknown(source: &str) -> String {
    source.replace(UNKNOWN_TEXT, PLACEHOLDER)
}

fn text(literal: &str) -> Node {
    Node::Text(literal.replace(PLACEHOLDER, UNKNOWN_TEXT))
}

fn name(identifier: &str) -> Node {
    if identifier.contains(PLACEHOLDER) { Node::unknown() } else { Node::name(identifier) }
}

/// Whether a parser can take this text. Every level of a tree needs a bracket, an operator or a keyword of its own, so
/// counting those bounds the depth without knowing what is a string.
pub fn is_parsable(source: &str) -> bool {
    const MOST_OPEN: usize = 256;
    const MOST_BRACKETS: usize = 10_000;
    const MOST_TOKENS: usize = 40_000;
    const KEYWORDS: &str = "not and or in is as if else do while for with lambda await yield new typeof void delete \
        async class extends instanceof satisfies keyof readonly unique infer abstract declare export";
    let (mut open, mut angles, mut brackets, mut tokens) = (0_usize, 0_usize, 0, 0);
    for byte in source.bytes() {
        match byte {
            b'(' | b'[' | b'{' => (open, brackets) = (open + 1, brackets + 1),
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            b'<' => (angles, brackets) = (angles + 1, brackets + 1),
            b'>' => (angles, tokens) = (angles.saturating_sub(1), tokens + 1),
            b';' => angles = 0,
            b'!' | b'~' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'?' | b'=' | b'.' | b'@' | b'`'
            | b':' => {
                tokens += 1;
            }
            _ => {}
        }
        if open > MOST_OPEN || angles > 2 * MOST_OPEN {
            return false;
        }
    }
    let words = || source.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() > 1);
    brackets <= MOST_BRACKETS
        && (source.len() <= MOST_TOKENS || tokens + words().filter(|word| among(KEYWORDS, word)).count() <= MOST_TOKENS)
}
