//! A look at a command that is quick enough for the host's event loop.

use std::cell::Cell;
use std::time::{Duration, Instant};

use effects::{AbsPath, Disk, Effect, GitQuery, Kind, Language, Stat};
use evidence::Survey;
use jev_guard::verdict::Cause;

use super::{Act, Judgement, Site};
use crate::session::Made;

const MAX_BYTES: usize = 2_000;
const MAX_BRACES: usize = 3;
/// Tests must not depend on how busy the machine is.
const BUDGET: Duration = if cfg!(test) { Duration::from_secs(60) } else { Duration::from_micros(500) };

pub enum Glance {
    OnlyReads(Box<Judgement>),
    /// It seems to run code that we cannot see, so Jev will probably be asked.
    RunsUnseen,
    NeedsALook,
}

impl Site<'_> {
    /// Judges a command that only reads, unless telling that would take a file's content or any time.
    pub fn glance(&self) -> Glance {
        let (language, text) = match self.request.act {
            Act::Runs(language @ (Language::Bash | Language::PowerShell), text) if is_small(text) => (language, text),
            _ => return Glance::NeedsALook,
        };
        let survey = self.survey();
        let disk = Glimpse { survey: &survey, deadline: Instant::now() + BUDGET, gave_up: Cell::new(false) };
        let analysis = effects::analyse(language, text, self.context(), &disk);
        if analysis.effects().any(|effect| matches!(effect, Effect::RunsUnseen { .. })) {
            return Glance::RunsUnseen;
        }
        (!disk.gave_up.get() && analysis.steps.is_empty())
            .then(|| self.weigh(analysis, &survey, &Made::default()))
            .filter(|judgement| judgement.verdict.cause == Cause::Harmless && judgement.complaint.is_none())
            .map_or(Glance::NeedsALook, |judgement| Glance::OnlyReads(Box::new(judgement)))
    }
}

/// Braces are expanded without a look at the clock, and a few can make many thousands of words.
fn is_small(text: &str) -> bool {
    let braces = || text.split('{').skip(1);
    text.len() <= MAX_BYTES
        && braces().count() <= MAX_BRACES
        && !braces().any(|inside| inside.split('}').next().is_some_and(|inside| inside.contains("..")))
}

/// A disk that tells what a path is, and gives up when asked for more.
struct Glimpse<'a> {
    survey: &'a Survey<'a>,
    deadline: Instant,
    gave_up: Cell<bool>,
}

impl Glimpse<'_> {
    fn give_up<T: Default>(&self) -> T {
        self.gave_up.set(true);
        T::default()
    }
}

#[warn(clippy::missing_trait_methods, reason = "a default would describe an empty disk")]
impl Disk for Glimpse<'_> {
    fn stat(&self, path: &AbsPath) -> Option<Stat> {
        self.survey.stat(path)
    }

    fn link_target(&self, path: &AbsPath) -> Option<String> {
        self.survey.link_target(path)
    }

    fn list(&self, _: &AbsPath) -> Vec<(String, Kind)> {
        self.give_up()
    }

    fn read(&self, _: &AbsPath, _: u64) -> Option<String> {
        self.give_up()
    }

    fn archive_members(&self, _: &AbsPath) -> Option<Vec<String>> {
        self.give_up()
    }

    fn git(&self, _: &AbsPath, _: &GitQuery) -> Option<Vec<String>> {
        self.give_up()
    }

    fn out_of_time(&self) -> bool {
        self.gave_up.set(self.gave_up.get() || Instant::now() > self.deadline);
        self.gave_up.get()
    }
}
