//! A diff that is saved in a file, from which the changes can be had back.

use super::history::History;
use super::printing::diffed;
use super::repository::Repository;
use crate::machine::Machine;
use crate::options::Options;
use crate::word::Source;

/// The options with which `git diff` still prints a whole patch of the work tree.
const KEEP_WHOLE: &str = "-p -u --patch --binary --full-index --no-color --no-ext-diff --no-prefix --output";

/// The files whose present content `git diff` surely records in full.
pub fn recorded_by_diff(machine: &mut Machine, options: &Options) -> Option<Source> {
    let repository = Repository::find(machine).filter(|_| options.has_only(KEEP_WHOLE))?;
    let (which, spec) = diffed(machine, options).filter(|_| !History::of(machine, &repository).is_disturbed())?;
    let mut source = Source::default();
    for path in repository.try_files(machine, &which, &spec)? {
        let is_as_listed = machine.step() && spec.matches(&path) && !machine.is_changed(&path);
        // Of a binary file, a patch says only that it differs.
        if is_as_listed && machine.read(&path).is_some_and(|text| options.has("--binary") || !text.contains('\0')) {
            source.add(&machine.source_of(path.as_str()));
        }
    }
    Some(source).filter(|source| !source.whole.is_empty())
}
