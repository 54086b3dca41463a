//! Programs, and verbs of programs, that no entry describes.

use super::entry::print_filtered;
use crate::machine::Call;

pub fn play(call: &mut Call) {
    call.unseen();
    print_filtered(call, &call.options("").operands);
}
