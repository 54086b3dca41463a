//! What a person asks of the guard, from the command line or `/guard`: each answer or error is ready to show.

use std::io;

use messages::text::printable;
use messages::{Lang, jev as say};

use crate::{Grant, Log, Services, Token, Tokens, clock};

impl Services {
    /// Grants a token. The receipt quotes the command where the log knows it, since a bare token says nothing.
    pub fn grant(
        &self,
        lang: Lang,
        token: Token,
        cwd: Option<&str>,
        note: Option<&str>,
    ) -> Result<(Grant, String), String> {
        if !self.tokens.enabled {
            return Err(say::tokens_are_off(lang));
        }
        let grant = self.tokens.grant(token, cwd, note).map_err(|error| self.tokens.unwritable(lang, error))?;
        let mut receipt = say::granted(lang, &grant.token, clock::minutes_until(grant.expires), grant.folder(lang));
        if let Some(command) = self.log.last_stop(&grant.token, None).as_ref().and_then(|stop| stop.field("command")) {
            receipt += &format!("\n  {}", printable(command));
        }
        Ok((grant, receipt))
    }
}

impl Tokens {
    /// The unspent tokens, and a list of them that also names each line that is not understood.
    pub fn listing(&self, lang: Lang) -> Result<(Vec<Grant>, String), String> {
        let grants = self.list().map_err(|error| say::cannot_read(lang, self.file.display(), error))?;
        let broken =
            self.broken_lines().into_iter().map(|line| say::broken_token_line(lang, self.file.display(), line));
        let none = grants.is_empty().then(|| say::no_tokens(lang));
        let lines: Vec<_> = grants.iter().map(|grant| grant.text(lang)).chain(none).chain(broken).collect();
        Ok((grants, lines.join("\n")))
    }

    /// `name` may be in either case, and lack its prefix.
    pub fn revoke_named(&self, lang: Lang, name: &str) -> Result<String, String> {
        let absent = || say::no_such_token(lang, printable(name));
        let token = Token::parse(name).or(Token::from_digits(name)).ok_or_else(absent)?;
        let was_there = self.revoke(&token).map_err(|error| self.unwritable(lang, error))?;
        was_there.then(|| say::revoked(lang, token)).ok_or_else(absent)
    }

    fn unwritable(&self, lang: Lang, error: io::Error) -> String {
        say::cannot_write(lang, self.file.display(), error)
    }
}

impl Token {
    /// The token that a person means by a command or by the token's own name.
    pub fn named_by(subject: &str, lang: Lang) -> Result<Self, String> {
        let looks_like_token = subject.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("ALLOW-"));
        match Self::parse(subject) {
            Some(token) => Ok(token),
            None if subject.trim().is_empty() => Err(say::empty_command(lang)),
            None if looks_like_token && !subject.contains(' ') => Err(say::malformed_token(lang, printable(subject))),
            None => Ok(Self::of(subject)),
        }
    }
}

impl Log {
    pub fn unreadable(&self, lang: Lang, error: io::Error) -> String {
        say::cannot_read(lang, self.file.display(), error)
    }
}
