//! One file a verb. Each has its `Args`, whose doc comment and `after_help` are its help, and its `run`.

mod completions;
mod schema;

use crate::app::{App, Outcome};

#[derive(clap::Subcommand)]
pub enum Verb {
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Verb {
    pub fn run(self, app: &App) -> Outcome {
        match self {
            Self::Schema(args) => schema::run(args, app),
            Self::Completions(args) => completions::run(args, app),
        }
    }
}
