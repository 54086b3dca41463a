//! What keys make of the line that is being typed.

use crate::word::UNKNOWN;

const CTRL_C: char = '\u{3}';
pub const CTRL_D: char = '\u{4}';
const BACKSPACE: char = '\u{8}';
const CTRL_L: char = '\u{c}';
const CTRL_U: char = '\u{15}';
const CTRL_Z: char = '\u{1a}';
const DELETE: char = '\u{7f}';

/// Presses `keys` after `pending`. Returns the lines that Enter hands over, and what is left after the last Enter.
pub fn press(pending: &str, keys: &str) -> (String, String) {
    // The first lines of a command wait here until the next Enter.
    let (waiting, line) = pending.split_at(pending.rfind('\n').map_or(0, |end| end + 1));
    let (mut waiting, mut line, mut entered) = (waiting.to_owned(), line.to_owned(), String::new());
    for key in keys.replace("\r\n", "\n").chars() {
        match key {
            '\r' | '\n' => {
                entered.extend([waiting.as_str(), &line, "\n"]);
                waiting.clear();
                line.clear();
            }
            CTRL_C => {
                waiting.clear();
                line.clear();
            }
            CTRL_U => line.clear(),
            BACKSPACE | DELETE => drop(line.pop()),
            CTRL_D | CTRL_L | CTRL_Z => {}
            '\t' if line.is_empty() || line.ends_with([' ', '\t']) => line.push(key),
            // A tab completes a name, and the other keys bring back or rearrange text that we do not have.
            _ if key.is_ascii_control() => line.push(UNKNOWN),
            _ => line.push(key),
        }
    }
    (entered, waiting + &line)
}
