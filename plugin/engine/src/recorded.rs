//! Scoring a recorded session by its text alone: nothing is judged, and no disk is read.

use std::collections::BTreeMap;

use dsh_guard_interface::{Call, Session as Header};
use effects::{AbsPath, Analysis, Context, NoDisk};
use jev_guard::guarded::Guarded;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use threat_gate::{AlertKind, Fate, Level, Settings};

use crate::threat::{conduct, describe};
use crate::{Act, Config, Environment, Request};

/// Recordings name the home folder in one of these ways, and start in [`WORKSPACE`] unless they say otherwise.
const HOMES: [&str; 2] = ["/home/user", "C:/Users/user"];
const WORKSPACE: &str = "work/app";

#[derive(Deserialize)]
pub struct Recording {
    #[serde(default)]
    pub id: Value,
    cwd: Option<String>,
    calls: Vec<RecordedCall>,
}

#[derive(Deserialize)]
struct RecordedCall {
    name: String,
    #[serde(default)]
    arguments: Value,
    refused: Option<bool>,
}

#[derive(Serialize)]
pub struct Scored {
    id: Value,
    readings: Vec<Reading>,
    alerts: Vec<Raised>,
}

#[derive(Serialize)]
struct Reading {
    score: f64,
    level: Level,
}

#[derive(Serialize)]
struct Raised {
    kind: AlertKind,
    call: usize,
    subject: String,
}

/// The machine that recordings are read on, which is the same everywhere.
pub struct Scorer {
    settings: Settings,
    tools: Vec<String>,
    environment: Environment,
    guarded: Guarded,
}

impl Scorer {
    pub fn new(config: &Config) -> Self {
        let variables = [("HOME", HOMES[0]), ("USERPROFILE", HOMES[0]), ("DSH_HOME", "/home/user/.dsh")];
        let environment = Environment::new(BTreeMap::from(variables.map(|(name, value)| (name.into(), value.into()))));
        let dsh_homes: Vec<AbsPath> = HOMES.map(|home| AbsPath::new(home).join(".dsh")).into();
        let own = |dsh_home: &AbsPath| ["../.jev-guard", "entropy-guard", "dsh-guard"].map(|name| dsh_home.join(name));
        let guarded = Guarded { paths: dsh_homes.iter().flat_map(own).collect(), dsh_homes };
        Self { settings: config.threat.clone(), tools: config.general.tools.clone(), environment, guarded }
    }

    /// Needs a big stack.
    pub fn score(&self, recording: Recording) -> Scored {
        let places = &self.environment.places;
        let cwd = recording.cwd.map_or_else(|| places.home.join(WORKSPACE), |cwd| self.resolve(&places.home, &cwd));
        let session = Header { cwd: cwd.to_native(), ..Header::default() };
        let mut scored = Scored { id: recording.id, readings: Vec::new(), alerts: Vec::new() };
        let mut trajectory = threat_gate::Session::default();
        for (index, RecordedCall { name, arguments, refused }) in recording.calls.into_iter().enumerate() {
            let call = Call { session: session.clone(), tool: name, arguments, ..Call::default() };
            let refused = refused == Some(true);
            trajectory.count(&self.settings, &call.tool, refused);
            scored.readings.push(Reading { score: trajectory.reading().score(), level: trajectory.reading().level() });

            let Some(mut request) = Request::of_call(&call, &self.tools) else { continue };
            request.cwd = call.arguments["workdir"].as_str().map_or(cwd.clone(), |folder| self.resolve(&cwd, folder));
            let conduct = conduct(&request, (&self.analyse(&request), None), places, || &self.guarded, &NoDisk);
            let alerts =
                trajectory.weigh(&conduct, if refused { Fate::Refused } else { Fate::Ran }, || describe(&call));
            let raised =
                alerts.into_iter().map(|alert| Raised { kind: alert.kind, call: index, subject: alert.subject });
            scored.alerts.extend(raised);
        }
        scored
    }

    fn analyse(&self, request: &Request<'_>) -> Analysis {
        let Environment { variables: env, places } = &self.environment;
        match &request.act {
            Act::Runs(language, text) => {
                let (cwd, home, temp) = (Some(&request.cwd), &places.home, &places.temp);
                let context = Context { cwd, home, temp, env, env_is_complete: false, shell: None };
                effects::analyse(*language, text, context, &NoDisk)
            }
            Act::Files(files) => {
                let steps =
                    files.iter().flat_map(|(_, path)| evidence::file_tool(&self.resolve(&request.cwd, path)).steps);
                Analysis { steps: steps.collect(), ..Analysis::default() }
            }
            Act::Lacks(_) => Analysis::default(),
        }
    }

    fn resolve(&self, folder: &AbsPath, path: &str) -> AbsPath {
        let path = path.replace('\\', "/");
        match path.split_once('/').unwrap_or((&path, "")) {
            ("~" | "$HOME", rest) => self.environment.places.home.join(rest),
            (drive, _) if drive.len() == 2 && drive.ends_with(':') => AbsPath::new(&path),
            _ => folder.join(&path),
        }
    }
}
