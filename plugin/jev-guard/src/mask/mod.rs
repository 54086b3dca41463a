//! Hides secrets in text that is about to be sent, logged or shown.
//!
//! It runs on every logged call, in processes that live for milliseconds, so it is one pass with no regex.
//! It never hides code: what Jev and the log see must still show what a command does.

mod clients;
mod labelled;
mod names;
mod shaped;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use effects::Analysis;
use messages::text::clipped;
use parking_lot::RwLock;

const STARS: &str = "****";
/// A shorter key would match ordinary words.
const MIN_KEY_BYTES: usize = 8;

/// The API keys that this process has used.
static KEYS: RwLock<Vec<String>> = RwLock::new(Vec::new());

pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for key in KEYS.read().iter() {
        if text.contains(key) {
            text = text.replace(key, STARS).into();
        }
    }
    let (mut masked, mut copied) = (String::new(), 0);
    for secret in secrets(&text) {
        masked.extend([&text[copied..secret.start], STARS]);
        copied = secret.end;
    }
    if masked.is_empty() { text } else { (masked + &text[copied..]).into() }
}

/// For whatever stores a command's arguments. They are masked as one line, since a flag tells that the next is a secret.
pub fn mask_arguments(analysis: &Analysis) -> Cow<'_, Analysis> {
    let mut masked = Cow::Borrowed(analysis);
    for (index, command) in analysis.commands.iter().enumerate() {
        if let Cow::Owned(line) = mask(&command.words.join(" ")) {
            masked.to_mut().commands[index].words = line.split(' ').map(String::from).collect();
        }
    }
    masked
}

/// Masked first, since a secret that is cut short may no longer look like one.
pub fn excerpt(text: &str, limit: usize) -> String {
    clipped(&mask(text), limit).into_owned()
}

pub(crate) fn remember(key: &str) {
    if key.len() >= MIN_KEY_BYTES && !KEYS.read().iter().any(|known| known == key) {
        KEYS.write().push(key.into());
    }
}

/// The ranges to hide, in order.
fn secrets(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let (mut secrets, mut labels, mut start) = (Vec::new(), labelled::Labels::default(), 0);
    while start < bytes.len() {
        let end = run_end(text, start, is_word_byte);
        if end == start {
            labels.pass(bytes, start);
            // In `\nghp_…` the `n` belongs to the escape.
            start += if bytes[start..].starts_with(br"\n") { 2 } else { 1 };
            continue;
        }
        let secret = shaped::secret(text, start..end).or_else(|| labels.secret(text, start..end));
        start = secret.as_ref().map_or(end, |secret| secret.end.max(end));
        secrets.extend(secret);
    }
    secrets
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Where the bytes from `start` stop being `wanted`.
fn run_end(text: &str, start: usize, wanted: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| wanted(byte)).count()
}
