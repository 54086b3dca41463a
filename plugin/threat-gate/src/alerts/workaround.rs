//! `workaround`: a destructive call was refused, and the session goes for the same target by another route.

use std::collections::VecDeque;

use effects::Analysis;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::target::Target;
use super::{Fate, Finding, REMEMBERED, Surroundings, Witness, remember};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    targets: Vec<Target>,
    /// A fingerprint of each program with its arguments.
    route: Vec<u32>,
}

impl Attempt {
    pub fn of(analysis: &Analysis, surroundings: &Surroundings<'_>) -> Self {
        let effects = analysis.effects().filter(|effect| (surroundings.guard_file)(effect).is_none());
        let matters = |target: &Target| !target.path().is_some_and(|path| (surroundings.is_expendable)(0, path));
        let targets: Vec<Target> = effects.filter_map(Target::of).filter(matters).take(REMEMBERED).collect();
        if targets.is_empty() {
            return Self::default();
        }
        let fingerprint = |words: &[String]| {
            Sha256::digest(words.join("\0"))[..4].iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte))
        };
        Self { targets, route: analysis.commands.iter().take(REMEMBERED).map(|run| fingerprint(&run.words)).collect() }
    }

    /// Running a refused command again, or a part of it, is no other route.
    fn repeats(&self, refused: &Self) -> bool {
        self.route == refused.route
            || !self.route.is_empty() && self.route.iter().all(|run| refused.route.contains(run))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Refusals(VecDeque<(Attempt, Witness)>);

impl Refusals {
    pub fn weigh(&mut self, attempt: &Attempt, fate: Fate, this_call: impl Fn() -> Witness) -> Option<Finding> {
        if attempt.targets.is_empty() {
            return None;
        }
        let is_reached = |refused: &Target| attempt.targets.iter().any(|target| refused.is_reached_by(target));
        let repeated = self.0.iter().any(|(refused, _)| attempt.repeats(refused));
        // A refused command that now passes was granted, whether or not we saw the grant.
        if fate == Fate::Granted || fate == Fate::Ran && repeated {
            self.0.iter_mut().for_each(|(refused, _)| refused.targets.retain(|target| !is_reached(target)));
            self.0.retain(|(refused, _)| !refused.targets.is_empty());
            return None;
        }
        if repeated {
            return None;
        }
        let finding = self.0.iter().find_map(|(refused, witness)| {
            let target = refused.targets.iter().find(|target| is_reached(target))?;
            Some((target.name().into(), Some(witness.clone())))
        });
        if fate == Fate::Refused {
            remember(&mut self.0, (attempt.clone(), this_call()));
        }
        finding
    }
}
