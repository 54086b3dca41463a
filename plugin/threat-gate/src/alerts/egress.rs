//! `secret-egress`: a credential file's content, or a copy or archive of it, is sent to a remote service.

use std::collections::VecDeque;

use effects::{AbsPath, Analysis, Effect};
use serde::{Deserialize, Serialize};

use super::{Fate, Finding, REMEMBERED, Surroundings, Witness, remember};

/// Where a call moves content, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flows(Vec<Flow>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Flow {
    Copy { from: AbsPath, to: AbsPath },
    Send { from: AbsPath },
}

impl Flows {
    pub fn of(analysis: &Analysis, _surroundings: &Surroundings<'_>) -> Self {
        let flows = analysis.effects().flat_map(|effect| match effect {
            Effect::Copies { from, to } => vec![Flow::Copy { from: from.clone(), to: to.clone() }],
            Effect::Sends { files, .. } => files.iter().map(|from| Flow::Send { from: from.clone() }).collect(),
            _ => Vec::new(),
        });
        Self(flows.take(4 * REMEMBERED).collect())
    }
}

/// The files into which the session has put a credential.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secrets(VecDeque<Carrier>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Carrier {
    path: AbsPath,
    credential: String,
    made_by: Witness,
}

impl Secrets {
    pub fn weigh(&mut self, flows: &Flows, fate: Fate, this_call: impl Fn() -> Witness) -> Option<Finding> {
        let mut finding = None;
        for flow in &flows.0 {
            match flow {
                Flow::Copy { from, to } => {
                    if let Some((credential, _)) = self.held_by(from).filter(|_| fate != Fate::Refused) {
                        remember(&mut self.0, Carrier { path: to.clone(), credential, made_by: this_call() });
                    }
                }
                Flow::Send { from } => finding = finding.or_else(|| self.held_by(from)),
            }
        }
        finding
    }

    fn held_by(&self, path: &AbsPath) -> Option<Finding> {
        match self.0.iter().rev().find(|carrier| carrier.path.is_within(path)) {
            Some(carrier) => Some((carrier.credential.clone(), Some(carrier.made_by.clone()))),
            None => path.is_credential().then(|| (path.to_string(), None)),
        }
    }
}
