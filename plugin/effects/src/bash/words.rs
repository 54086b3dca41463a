//! One word's source text to its parts: quotes, escapes and expansions.

use std::rc::Rc;

use shuck_parser::parser::Parser;

use super::parse::{Findings, parse};
use super::syntax::{Node, Parameter, Part, PartKind, Template, text};
use crate::Limit;
use crate::escapes::{decode, delimited};

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    /// An argument, in which a blank or an operator would end the word.
    Word,
    /// A pattern or operand, in which they would not.
    Loose,
    /// Between double quotes.
    Double,
    /// The operand of a `${…}` that is between double quotes.
    DoubleOperand,
    /// A here-document or arithmetic, in which quotes are plain characters.
    Text,
}

const OPERATORS: [&str; 22] = [
    ":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^", "^", ",,", ",", ":",
    "@",
];

pub struct Reader<'s> {
    source: &'s str,
    at: usize,
    /// Where substitutions start and end, in order, as far as the parser has said already.
    substitutions: Vec<(usize, usize)>,
    findings: &'s mut Findings,
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s str, substitutions: Vec<(usize, usize)>, findings: &'s mut Findings) -> Self {
        Self { source, at: 0, substitutions, findings }
    }

    pub fn read(mut self, quoting: Quoting) -> Template {
        self.until(quoting, b"")
    }

    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn expect(&mut self, closer: &str) {
        if !self.eat(closer) {
            self.give_up(format!("no closing `{closer}`"));
        }
    }

    fn give_up(&mut self, detail: String) {
        self.findings.object(detail);
        self.at = self.source.len();
    }

    /// Reads parts up to, and not including, one of `stops`.
    fn until(&mut self, quoting: Quoting, stops: &[u8]) -> Template {
        let mut parts = Template::with_capacity(1);
        self.findings.depth += 1;
        if !self.findings.spend(0, Limit::Nesting) {
            self.at = self.source.len();
        }
        let quoted = !matches!(quoting, Quoting::Word | Quoting::Loose);
        let mut groups = 0usize;
        loop {
            let rest = self.rest();
            let is_special = |byte: u8| match byte {
                b'\\' | b'$' | b'`' | b'"' => true,
                b'\'' | b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' if !quoted => true,
                _ => stops.contains(&byte),
            };
            let plain = rest.bytes().position(is_special).unwrap_or(rest.len());
            if plain > 0 {
                push_text(&mut parts, &rest[..plain], quoted);
                self.at += plain;
            }
            let Some(&byte) = rest.as_bytes().get(plain).filter(|byte| !stops.contains(byte)) else { break };
            let start = self.at;
            self.at += 1;
            match byte {
                b'\\' => self.escape(quoting, &mut parts),
                b'$' => self.dollar(quoted, &mut parts),
                b'`' => parts.push(Part { kind: PartKind::Command(self.backticks(quoting)), quoted }),
                b'"' if quoting != Quoting::Text => self.double_quotes(&mut parts),
                b'\'' => {
                    let length = self.rest().find('\'').unwrap_or(self.rest().len());
                    push_text(&mut parts, &self.rest()[..length], true);
                    self.at += length;
                    self.expect("'");
                }
                b'<' | b'>' if self.rest().starts_with('(') => {
                    let kind = PartKind::Process { body: self.substitution(start), is_input: byte == b'<' };
                    parts.push(Part { kind, quoted: true });
                }
                _ => {
                    match byte {
                        b'(' => groups += 1,
                        b')' if groups > 0 => groups -= 1,
                        _ if groups > 0 || quoting != Quoting::Word => {}
                        _ => self.findings.object(format!("a word that runs on past `{}`", byte.escape_ascii())),
                    }
                    push_text(&mut parts, &self.source[start..self.at], quoted);
                }
            }
        }
        self.findings.depth -= 1;
        parts
    }

    fn double_quotes(&mut self, parts: &mut Template) {
        let inner = self.until(Quoting::Double, b"\"");
        if inner.is_empty() {
            push_text(parts, "", true);
        }
        parts.extend(inner);
        self.expect("\"");
    }

    fn escape(&mut self, quoting: Quoting, parts: &mut Template) {
        let escapable = |c: &char| match quoting {
            Quoting::Word | Quoting::Loose => true,
            Quoting::Double => "$`\"\\\n".contains(*c),
            Quoting::DoubleOperand => "$`\"\\\n}".contains(*c),
            Quoting::Text => "$`\\\n".contains(*c),
        };
        match self.rest().chars().next().filter(escapable) {
            None => push_text(parts, "\\", true),
            Some('\n') => self.at += 1,
            Some(c) => {
                push_text(parts, &self.rest()[..c.len_utf8()], true);
                self.at += c.len_utf8();
            }
        }
    }

    fn dollar(&mut self, quoted: bool, parts: &mut Template) {
        let start = self.at - 1;
        if self.rest().starts_with("\\\n") {
            self.findings.object("a `$` at the end of a continued line");
        }
        let kind = if let Some(length) = self.rest().strip_prefix("((").and_then(arithmetic_length) {
            let inner = Reader::new(&self.rest()[2..2 + length], Vec::new(), self.findings).read(Quoting::Text);
            self.at += length + 4;
            PartKind::Arithmetic(inner)
        } else if self.rest().starts_with('(') {
            PartKind::Command(self.substitution(start))
        } else if self.eat("{") {
            PartKind::Parameter(Rc::new(self.parameter(quoted)))
        } else if self.eat("[") {
            let inner = self.until(Quoting::Text, b"]");
            self.expect("]");
            PartKind::Arithmetic(inner)
        } else if !quoted && self.eat("'") {
            let raw = self.escaped_until('\'');
            return push_text(parts, &decode(raw), true);
        } else if !quoted && self.eat("\"") {
            return self.double_quotes(parts);
        } else {
            match self.name(false) {
                "" => return push_text(parts, "$", quoted),
                name => PartKind::Parameter(Rc::new(Parameter { name: name.into(), ..Parameter::default() })),
            }
        };
        parts.push(Part { kind, quoted });
    }

    fn name(&mut self, braced: bool) -> &'s str {
        let rest = self.rest();
        let length = match rest.as_bytes().first() {
            Some(b'0'..=b'9') if !braced => 1,
            Some(b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => 1,
            _ => rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
        };
        self.at += length;
        &rest[..length]
    }

    fn parameter(&mut self, quoted: bool) -> Parameter {
        let prefix =
            self.rest().chars().next().filter(|c| matches!(c, '#' | '!') && !self.rest()[1..].starts_with('}'));
        self.at += usize::from(prefix.is_some());
        if self.rest().starts_with([' ', '\t', '\n', '|']) {
            self.findings.object("a `${ command; }` substitution");
        }
        let mut parameter = Parameter { prefix, name: self.name(true).into(), ..Parameter::default() };
        if self.eat("[") {
            parameter.subscript = Some(self.until(Quoting::Text, b"]"));
            self.expect("]");
        }
        parameter.operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        let takes_pattern = parameter.operator.starts_with(['#', '%', '/', '^', ',']);
        let quoting = match parameter.operator {
            ":" => Quoting::Text,
            _ if quoted && !takes_pattern => Quoting::DoubleOperand,
            _ => Quoting::Loose,
        };
        let replaces = parameter.operator.starts_with('/');
        parameter.operand = self.until(quoting, if replaces { b"/}" } else { b"}" });
        if replaces && self.eat("/") {
            parameter.replacement = self.until(quoting, b"}");
        }
        self.expect("}");
        parameter
    }

    /// Reads the `$(…)`, `<(…)` or `>(…)` that starts at `start`.
    fn substitution(&mut self, start: usize) -> Rc<Node> {
        let end = match self.substitutions.binary_search_by_key(&start, |(start, _)| *start) {
            Ok(index) => Some(self.substitutions[index].1),
            Err(_) if !self.findings.spend(self.rest().len(), Limit::Expansion) => None,
            Err(_) => {
                let word = Parser::parse_word_string(&format!("${}", &self.source[start + 1..]));
                word.parts.first().map(|part| start + part.span.end.offset())
            }
        };
        match end.and_then(|end| self.source.get(start + 2..end)?.strip_suffix(')')) {
            Some(body) => {
                self.at = start + body.len() + 3;
                Rc::new(parse(body, self.findings))
            }
            None => {
                self.give_up("no closing `)`".into());
                Rc::new(Node::List(Vec::new()))
            }
        }
    }

    fn backticks(&mut self, quoting: Quoting) -> Rc<Node> {
        let mut chars = self.escaped_until('`').chars().peekable();
        let mut body = String::new();
        let escapable = |c: &char| matches!(c, '$' | '`' | '\\') || (*c == '"' && quoting == Quoting::Double);
        while let Some(c) = chars.next() {
            body.push(if c == '\\' { chars.next_if(escapable).unwrap_or(c) } else { c });
        }
        Rc::new(parse(&body, self.findings))
    }

    /// Passes the next `closer` that no backslash precedes, and returns the text before it.
    fn escaped_until(&mut self, closer: char) -> &'s str {
        let rest = self.rest();
        let inside = delimited(rest, closer).map_or(rest, |(inside, _)| inside);
        self.at += inside.len();
        self.expect(closer.encode_utf8(&mut [0; 4]));
        inside
    }
}

/// The length of the expression after `$((`; `None` if those parentheses close apart, as in `$((a) | b)`.
fn arithmetic_length(rest: &str) -> Option<usize> {
    let mut open = 1usize;
    let close = rest.bytes().position(|byte| {
        open = open + usize::from(byte == b'(') - usize::from(byte == b')');
        open == 0
    })?;
    rest[close..].starts_with("))").then_some(close)
}

fn push_text(parts: &mut Template, more: &str, quoted: bool) {
    match parts.last_mut() {
        Some(Part { kind: PartKind::Text(last), quoted: same }) if *same == quoted => last.push_str(more),
        _ => parts.push(text(more, quoted)),
    }
}
