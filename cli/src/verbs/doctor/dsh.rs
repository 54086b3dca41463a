//! The checks on DSH's profiles.

use std::path::{Path, PathBuf};
use std::{fs, io};

use engine::{Config, ConfigProblem};
use host_shim::{Bundle, Store};
use jev_guard::guarded::PATCH_FILE;
use messages::doctor as say;
use serde::Deserialize;
use serde_json::Value;
use serde_yaml_ng::Value as Yaml;

use super::Check;
use crate::app::App;
use crate::verbs::plugin;

const PACKAGE: &str = "dsh-guard";
/// How the names of the replaced plugins' packages and rows end.
const JS_PLUGINS: [&str; 2] = ["jev-guard", "threat-gate"];

struct Profile {
    name: String,
    folder: PathBuf,
    bundles: Vec<String>,
}

#[derive(Deserialize)]
struct Row {
    id: Option<String>,
    disabled: Option<Yaml>,
    config: Option<Yaml>,
    #[serde(skip)]
    file: PathBuf,
}

/// Where a hook is installed, having no DSH is no fault.
pub fn checks(app: &App, has_hook: bool) -> Vec<Check> {
    let (lang, home) = (app.lang, &app.environment.places.dsh_home);
    let profiles = profiles(home);
    let (guarded, others): (Vec<_>, Vec<_>) =
        profiles.iter().partition(|profile| profile.bundles.iter().any(|name| name == PACKAGE));
    let mut checks: Vec<_> = guarded.iter().flat_map(|profile| profile.checks(app)).collect();
    let missing = |detail, profile: &str| {
        let check = Check::failed("bundle", detail, add_command(profile));
        if has_hook || !guarded.is_empty() { check.tolerated() } else { check }
    };
    checks.extend(others.iter().map(|profile| missing(say::not_in_profile(lang, &profile.name), &profile.name)));
    checks.extend(profiles.is_empty().then(|| missing(say::no_profile(lang, home.display()), "web")));
    checks
}

fn profiles(dsh_home: &Path) -> Vec<Profile> {
    let read = |entry: fs::DirEntry| {
        let manifest = storage::read_text(&entry.path().join("package.json")).ok()?;
        let listed = serde_json::from_str::<Value>(&manifest).unwrap_or_default();
        let bundles = Vec::deserialize(&listed["dsh"]["profile"]["bundles"]).unwrap_or_default();
        Some(Profile { name: entry.file_name().to_string_lossy().into(), folder: entry.path(), bundles })
    };
    let mut profiles: Vec<_> =
        fs::read_dir(dsh_home.join("profiles")).into_iter().flatten().flatten().filter_map(read).collect();
    profiles.sort_by(|a, b| a.name.cmp(&b.name));
    profiles
}

/// The bundle is the folder above `dist/`, where this program was built into one.
fn add_command(profile: &str) -> String {
    let program = crate::verbs::hook::own_path();
    let bundle = program.ancestors().nth(2).filter(|folder| folder.join(PATCH_FILE).is_file());
    let bundle = bundle
        .map_or("PATH/TO/dsh-guard".into(), |folder| jev_guard::Terminal::NATIVE.quote(&folder.to_string_lossy()));
    format!("dsh plugin --profile {profile} add {bundle}")
}

impl Profile {
    fn checks(&self, app: &App) -> Vec<Check> {
        let (lang, name) = (app.lang, &self.name);
        let mut checks = Vec::new();
        let mut rows = Vec::new();
        for file in [&self.folder, &app.environment.places.dsh_home].map(|folder| folder.join(PATCH_FILE)) {
            match read_rows(&file) {
                Ok(read) => rows.extend(read),
                Err(error) => {
                    checks.push(Check::failed("config", format!("{}: {error}", file.display()), say::fix_config(lang)))
                }
            }
        }
        // A later row overrides an earlier one.
        let rows_of =
            |id: &'static str| rows.iter().rev().filter(move |row| row.id.as_ref().is_some_and(|it| it.ends_with(id)));
        let disabling =
            |id| rows_of(id).find(|row| row.disabled.is_some()).filter(|row| row.disabled == Some(true.into()));

        checks.push(match disabling(PACKAGE) {
            Some(row) => {
                Check::failed("bundle", say::disabled(lang, name), say::fix_disabled(lang, row.file.display()))
            }
            None => Check::ok("bundle", say::enabled(lang, name)),
        });
        checks.push(match app.require_no_agent().map(|()| self.try_plugin(app)) {
            Ok(Ok(version)) => Check::ok("plugin", say::plugin_loads(lang, version)),
            Ok(Err((error, fix))) => Check::failed("plugin", error.to_string(), fix),
            Err(refusal) => Check::ok("plugin", refusal.to_string()).tolerated(),
        });
        if let Some((row, patch)) =
            rows_of(PACKAGE).find_map(|row| Some((row, serde_json::to_value(row.config.as_ref()?).ok()?)))
        {
            let mut problems = Config::load(&app.environment, &patch).problems;
            problems.retain(|problem| !app.usable_config.problems.contains(problem));
            problems.iter_mut().for_each(|problem| problem.source = row.file.display().to_string());
            checks.extend(
                ConfigProblem::list(&problems, lang).map(|list| Check::failed("config", list, say::fix_config(lang))),
            );
        }
        let running =
            |id: &'static str| self.bundles.iter().find(|bundle| bundle.ends_with(id) && disabling(id).is_none());
        checks.extend(JS_PLUGINS.into_iter().filter_map(running).map(|bundle| {
            Check::failed(
                "js-plugins",
                say::js_plugin(lang, bundle, name),
                format!("dsh plugin --profile {name} remove {bundle}"),
            )
        }));
        checks
    }

    /// Tries the build that this profile would run, in a child process. An error comes with its fix.
    fn try_plugin(&self, app: &App) -> Result<String, (host_shim::Error, String)> {
        let rebuild = |error| (error, say::fix_plugin(app.lang, add_command(&self.name)));
        let roll_back = |error| (error, "dsh-guard plugin rollback".into());
        let bundled =
            Bundle::read(&self.folder.join("node_modules").join(PACKAGE).join("dist")).map_err(rebuild)?.library;
        let store = Store::new(&app.environment.places.dsh_home);
        let active = store.active(&bundled).map_err(roll_back)?;
        plugin::try_in_child(&active.path)
            .map_err(|error| if active == bundled { rebuild(error) } else { roll_back(error) })
    }
}

fn read_rows(file: &Path) -> anyhow::Result<Vec<Row>> {
    let text = match storage::read_text(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        text => text?,
    };
    let rows: Option<Vec<Row>> = serde_yaml_ng::from_str(&text)?;
    Ok(rows.into_iter().flatten().map(|row| Row { file: file.into(), ..row }).collect())
}
