//! One file a verb. Each has its `Args`, whose doc comment and `after_help` are its help, and its `run`.

mod completions;
mod explain;
mod judge;
mod rules;
mod schema;
mod selftest;

use crate::app::{App, Outcome};

#[derive(clap::Subcommand)]
pub enum Verb {
    Explain(explain::Args),
    Judge(judge::Args),
    Rules(rules::Args),
    Selftest(selftest::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Verb {
    pub fn run(self, app: &App) -> Outcome {
        match self {
            Self::Explain(args) => explain::run(args, app),
            Self::Judge(args) => judge::run(args, app),
            Self::Rules(args) => rules::run(args, app),
            Self::Selftest(args) => selftest::run(args, app),
            Self::Schema(args) => schema::run(args, app),
            Self::Completions(args) => completions::run(args, app),
        }
    }
}
