//! Whether the name of a variable, key or option says that its value is a secret.

/// In any case.
#[rustfmt::skip]
const TELLING: &[&str] = &[
    "password", "passwd", "passphrase", "_pass", "_pwd", "sshpass", "secret", "token", "authorization", "cookie", "_auth",
    "apikey", "api_key", "api-key", "accesskey", "access_key", "access-key", "secretkey", "secret_key", "secret-key",
    "privatekey", "private_key", "accountkey", "-bearer",
];
/// A name that ends so holds something about a secret, such as where it lies.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "file", "files", "path", "dir", "folder", "sock", "url", "uri", "endpoint", "host", "domain", "name", "user", "type",
    "mode", "method", "provider", "header", "ttl", "expiry", "timeout", "length", "count",
];

pub fn ends_tellingly(name: &str) -> bool {
    (name.ends_with("_KEY") || name == "Pwd" || ends_with_any(name, TELLING)) && !name.starts_with("--no-")
}

/// `PASS`, `--db-pass`, `DB_PW`: as often a count or a folder.
pub fn is_short_for_password(name: &str) -> bool {
    let last = name.rsplit(['-', '_']).next().unwrap_or(name);
    ["pass", "pwd", "pw"].iter().any(|short| last.eq_ignore_ascii_case(short)) && !name.starts_with("--no-")
}

/// The parameters of a URL that let its holder in.
pub fn signs_a_url(name: &str) -> bool {
    name == "key" || name == "sig" || ends_with_any(name, &["signature"])
}

/// For `SECRET_KEY_BASE`, `passwordProd`, `TOKEN2` and `API_KEYS`, but not `TOKENIZER`.
pub fn has_telling_word(name: &str) -> bool {
    let ends_word = |end: &usize| match name.as_bytes()[end - 1..] {
        [_, b'S'] | [_, b'S', b'_', ..] => true,
        [last, next, ..] => !next.is_ascii_alphabetic() || last.is_ascii_lowercase() && next.is_ascii_uppercase(),
        _ => false,
    };
    (1..name.len()).filter(ends_word).any(|end| ends_tellingly(&name[..end])) && !ends_with_any(name, ABOUT)
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        name.len()
            .checked_sub(ending.len())
            .is_some_and(|start| name.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
    })
}
