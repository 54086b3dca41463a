//! The variables and folders of the process that the guard runs in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use effects::{AbsPath, text_of};

/// In the home folder, unless a variable moves it.
pub const STATE_FOLDER: &str = ".jev-guard";

/// Read once and passed in, so that tests bring their own.
#[derive(Clone, Debug)]
pub struct Environment {
    pub variables: BTreeMap<String, String>,
    pub places: Places,
}

#[derive(Clone, Debug)]
pub struct Places {
    pub home: AbsPath,
    pub temp: AbsPath,
    /// The state folder: keys, tokens, the log, the undo store.
    pub state: PathBuf,
    pub config_file: PathBuf,
    pub dsh_home: PathBuf,
}

impl Environment {
    pub fn of_process() -> Self {
        let text = |text: std::ffi::OsString| text_of(text.as_encoded_bytes());
        Self::new(std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect())
    }

    pub fn new(variables: BTreeMap<String, String>) -> Self {
        let path = |name: &str| {
            let value = variables.get(name).filter(|value| !value.trim().is_empty())?;
            Some(absolute(Path::new(value)))
        };
        let home = path(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
            .or_else(|| Some(absolute(&std::env::home_dir()?)))
            .unwrap_or_else(AbsPath::root);
        let temp = path(if cfg!(windows) { "TEMP" } else { "TMPDIR" })
            .filter(looks_temporary)
            .unwrap_or_else(|| if cfg!(windows) { home.join("AppData/Local/Temp") } else { AbsPath::new("/tmp") });
        // No shell expands a `~` in a variable that a settings file sets.
        let path = |name: &str| match variables.get(name).and_then(|value| value.strip_prefix('~')) {
            Some(rest) if rest.is_empty() || rest.starts_with(std::path::is_separator) => {
                Some(absolute(Path::new(&format!("{home}{rest}"))))
            }
            _ => path(name),
        };
        let state = path("DSH_GUARD_HOME").unwrap_or_else(|| home.join(STATE_FOLDER));
        let config_file = path("DSH_GUARD_CONFIG").unwrap_or_else(|| state.join("config.json")).to_native();
        let dsh_home = path("DSH_HOME").unwrap_or_else(|| home.join(".dsh")).to_native();
        Self { places: Places { home, temp, state: state.to_native(), config_file, dsh_home }, variables }
    }

    /// A variable's value; a blank one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
    }
}

/// Reads a relative path from the process's own folder.
pub fn absolute(path: &Path) -> AbsPath {
    let resolved = path.is_relative().then(|| std::path::absolute(path).ok()).flatten();
    AbsPath::from_native(resolved.as_deref().unwrap_or(path))
}

/// A project's `.env` reaches DSH's environment, and must not be able to declare the user's documents scratch.
fn looks_temporary(folder: &AbsPath) -> bool {
    let is_named_so = |part: &str| ["tmp", ".tmp", "temp"].iter().any(|name| part.eq_ignore_ascii_case(name));
    folder.as_str().contains("/var/folders/") || folder.as_str().split('/').any(is_named_so)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn places(variables: &[(&str, &str)]) -> Places {
        let variables = [("HOME", "/home/u")].iter().chain(variables);
        Environment::new(variables.map(|(name, value)| (name.to_string(), value.to_string())).collect()).places
    }

    #[test]
    fn only_our_own_variables_move_the_state_folder() {
        assert_eq!(places(&[("JEV_GUARD_HOME", "/x")]).state, Path::new("/home/u/.jev-guard"));
        assert_eq!(places(&[("DSH_GUARD_HOME", " ")]).state, Path::new("/home/u/.jev-guard"));
        assert_eq!(places(&[("DSH_GUARD_HOME", "/x")]).config_file, Path::new("/x/config.json"));
        assert_eq!(places(&[("DSH_GUARD_HOME", "~/x")]).state, Path::new("/home/u/x"));
    }

    #[test]
    fn a_variable_cannot_make_documents_scratch() {
        assert_eq!(places(&[("TMPDIR", "/home/u/Documents")]).temp.as_str(), "/tmp");
        assert_eq!(places(&[("TMPDIR", "/scratch/tmp/")]).temp.as_str(), "/scratch/tmp");
    }
}
