//! Hides secrets in text that is about to be sent, logged or shown.
//!
//! It runs on every logged call, in processes that live for milliseconds, so it is one pass with no regex.
//! It never hides code: what Jev and the log see must still show what a command does.

mod analysis;
mod arguments;
mod clients;
mod input;
mod labelled;
mod literal;
mod names;
mod shaped;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use messages::text::clipped;
use parking_lot::RwLock;

pub use self::analysis::{Secrets, mask_arguments, mask_targets};
use self::arguments::Arguments;
use self::literal::Literals;

const STARS: &str = "****";
/// A shorter key would match ordinary words.
const MIN_KEY_BYTES: usize = 8;
/// How far a search that may come to nothing looks, so that the work stays linear.
const NEARBY_BYTES: usize = 256;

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
    let (mut secrets, mut start) = (Vec::new(), 0);
    let (mut arguments, mut literals) = (Arguments::default(), Literals::default());
    while start < bytes.len() {
        let word = start..run_end(text, start, is_word_byte);
        let secret = if word.is_empty() {
            arguments.pass(bytes, start);
            input::here_string(text, start, &mut literals)
        } else {
            shaped::secret(text, word.clone())
                .or_else(|| arguments.secret(text, word.clone(), &mut literals))
                .or_else(|| input::echoed(text, word.clone(), &mut literals))
                .or_else(|| labelled::secret(text, word.clone(), &mut literals))
        };
        // In `\nghp_…` the `n` belongs to the escape.
        let next = word.end.max(start + if bytes[start..].starts_with(br"\n") { 2 } else { 1 });
        start = secret.as_ref().map_or(next, |secret| secret.end.max(next));
        secrets.extend(secret);
    }
    secrets
}

fn nearby(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + NEARBY_BYTES)]
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Where the bytes from `start` stop being `wanted`.
fn run_end(text: &str, start: usize, wanted: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| wanted(byte)).count()
}
