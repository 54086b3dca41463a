//! Secrets that are known by their place among a program's arguments: `mysql -p…`, `sqlplus user/…@db`.

use std::ops::Range;

use super::clients::{Flag, Form, OPERAND, password_flags};
use super::literal::{Literals, ends_word};
use super::{nearby, run_end, shaped};

#[derive(Default)]
pub struct Arguments {
    /// Those of the programs that this command has named.
    flags: Vec<Flag>,
}

impl Arguments {
    /// Notes a byte between words.
    pub fn pass(&mut self, text: &[u8], index: usize) {
        if b";|\n".contains(&text[index]) && !text[..index].ends_with(b"\\") || text[index..].starts_with(b"&&") {
            self.flags.clear();
        }
    }

    /// The secret that follows this word, be it a program or one of its flags.
    pub fn secret(&mut self, text: &str, word: Range<usize>, literals: &mut Literals) -> Option<Range<usize>> {
        let (name, rest) = (&text[word.clone()], &text[word.end..]);
        let found = self.flags.iter().find_map(|&flag| Some((flag, value_offset(flag, name, rest)?)));
        let program = rest.strip_prefix(".exe").unwrap_or(rest);
        let mut operand = None;
        for &flag in if program.starts_with(' ') { password_flags(name) } else { &[] } {
            match flag {
                (OPERAND, form) => operand = Some((form, past_options(text, text.len() - program.len()))),
                _ if !self.flags.contains(&flag) => self.flags.push(flag),
                _ => {}
            }
        }
        // In `sshpass -p x ssh -p 22`, the second is a port.
        if let Some((("-p", _), _)) = found {
            self.flags.retain(|(flag, _)| *flag != "-p");
        }
        let (form, start) = found.map(|((_, form), offset)| (form, word.start + offset)).or(operand)?;
        password(text, start, form, literals)
    }
}

/// If the word `name` is this flag, how far from its start the flag's value begins.
fn value_offset((flag, form): Flag, name: &str, rest: &str) -> Option<usize> {
    let gap = rest.bytes().take_while(|byte| b" =:".contains(byte)).count();
    let ends_cluster = || flag.len() == 2 && name.starts_with('-') && name.ends_with(&flag[1..]);
    match (form, name.strip_prefix(flag)) {
        (Form::Joined, Some(tail)) => (!tail.is_empty() || !rest.starts_with(' ')).then_some(flag.len()),
        (Form::Joined, None) => None,
        (_, Some("")) => (gap > 0).then_some(name.len() + gap),
        (Form::Login(separator), Some(_)) if flag.len() == 2 && rest.starts_with(separator) => Some(flag.len()),
        (Form::Login(_), None) if ends_cluster() && !name.starts_with("--") => (gap > 0).then_some(name.len() + gap),
        _ => None,
    }
}

fn password(text: &str, start: usize, form: Form, literals: &mut Literals) -> Option<Range<usize>> {
    match form {
        Form::Joined => literals.at(text, start),
        Form::Apart if text[start..].starts_with('-') => None,
        Form::Apart => literals.at(text, start),
        Form::Later(between) => {
            let start = (0..between).try_fold(start, |start, _| next_word(text, start))?;
            (!text[start..].starts_with(['-', '/', '*'])).then(|| literals.at(text, start))?
        }
        Form::Login(separator) => {
            let login = literals.at(text, start)?;
            // A comma ends a literal.
            match text[login.end..].strip_prefix(separator) {
                Some(_) => literals.at(text, login.end + 1),
                None => shaped::login(text, login, separator),
            }
        }
        Form::Oracle => shaped::oracle_login(text, start),
        Form::OracleAt => shaped::oracle_login(text, start).filter(|password| text[password.end..].starts_with('@')),
    }
}

fn past_options(text: &str, program_end: usize) -> usize {
    let first = run_end(text, program_end, |byte| byte == b' ');
    let words = std::iter::successors(Some(first), |start| next_word(text, *start));
    words.take(8).find(|start| !text[*start..].starts_with('-')).unwrap_or(first)
}

/// Where the word after this one starts, if the command has one.
fn next_word(text: &str, start: usize) -> Option<usize> {
    let is_inside = |byte: &u8| !ends_word(*byte) || b"'\"".contains(byte);
    let end = start + nearby(text, start).bytes().take_while(is_inside).count();
    Some(run_end(text, end, |byte| byte == b' ')).filter(|next| *next > end)
}
