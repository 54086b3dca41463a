//! What we know of one program: mostly data, and a function where data will not do.

use super::wiping;
use crate::Resource;
use crate::machine::Call;
use crate::options::Options;
use crate::stream::Stream;
use crate::word::{Source, Word, among};

/// Lists of names, options and verbs are space-separated strings.
#[derive(Clone, Copy)]
pub struct Program {
    pub names: &'static str,
    /// Commands, each with its effects in the sample workspace. The tests check every one.
    #[cfg_attr(not(test), allow(dead_code))]
    pub examples: &'static [(&'static str, &'static str)],
    nature: Nature,
    valued: &'static str,
    outputs: &'static str,
    in_place: &'static str,
    runs: &'static str,
    reading_verbs: &'static str,
    working_verbs: &'static str,
    wiping: Option<(Resource, &'static str)>,
    rehearsing: &'static str,
}

#[derive(Clone, Copy)]
enum Nature {
    Reads,
    Filters,
    Works,
    Wraps { own_operands: usize },
    Unknown,
    Custom(fn(&mut Call)),
}

/// Changes nothing, and prints facts about files rather than their content.
pub const fn reads(names: &'static str) -> Program {
    Program::new(names, Nature::Reads)
}

/// Changes nothing, and prints some form of the content of its operands or its input.
pub const fn filters(names: &'static str) -> Program {
    Program::new(names, Nature::Filters)
}

/// Does ordinary work, such as building, testing or installing, whatever its arguments.
pub const fn works(names: &'static str) -> Program {
    Program::new(names, Nature::Works)
}

/// Runs the command that follows its options and `own_operands` operands.
pub const fn wraps(names: &'static str, own_operands: usize) -> Program {
    Program::new(names, Nature::Wraps { own_operands })
}

/// Known only by the verbs that the entry lists; with any other it is read like an unknown program.
pub const fn verbs(names: &'static str) -> Program {
    Program::new(names, Nature::Unknown)
}

/// `play` says what it does. Where it reports nothing, the call only reads.
pub const fn custom(names: &'static str, play: fn(&mut Call)) -> Program {
    Program::new(names, Nature::Custom(play))
}

impl Program {
    const fn new(names: &'static str, nature: Nature) -> Self {
        let (valued, outputs, in_place, runs, reading_verbs, working_verbs) = ("", "", "", "", "", "");
        Self {
            names,
            examples: &[],
            nature,
            valued,
            outputs,
            in_place,
            runs,
            reading_verbs,
            working_verbs,
            wiping: None,
            rehearsing: "",
        }
    }

    /// The options that take a value, those in [`Self::outputs`] included.
    pub const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    /// The options that name a file to overwrite.
    pub const fn outputs(self, outputs: &'static str) -> Self {
        Self { outputs, ..self }
    }

    /// The options with which it rewrites its operands; `*` if it always does.
    pub const fn in_place(self, in_place: &'static str) -> Self {
        Self { in_place, ..self }
    }

    /// The options that make it start other programs.
    pub const fn runs(self, runs: &'static str) -> Self {
        Self { runs, ..self }
    }

    /// First operands with which it only reads. `a:b` is also the two operands `a b`.
    pub const fn reading(self, reading_verbs: &'static str) -> Self {
        Self { reading_verbs, ..self }
    }

    /// First operands with which it does ordinary work, written like [`Self::reading`].
    pub const fn working(self, working_verbs: &'static str) -> Self {
        Self { working_verbs, ..self }
    }

    /// The calls that wipe a `resource`. Each form joins with `+` the options and operands that it needs: `db+reset`.
    pub const fn wiping(self, resource: Resource, forms: &'static str) -> Self {
        Self { wiping: Some((resource, forms)), ..self }
    }

    /// The options with which those calls wipe nothing, beyond `--dry-run` and its like.
    pub const fn rehearsing(self, rehearsing: &'static str) -> Self {
        Self { rehearsing, ..self }
    }

    pub const fn examples(self, examples: &'static [(&'static str, &'static str)]) -> Self {
        Self { examples, ..self }
    }

    pub fn only_reads(&self) -> bool {
        matches!(self.nature, Nature::Reads | Nature::Filters) && self.in_place.is_empty() && self.wiping.is_none()
    }

    pub fn play(&self, call: &mut Call) {
        let has_data = [self.outputs, self.in_place, self.runs, self.reading_verbs, self.working_verbs] != [""; 5];
        let needs_options =
            has_data || self.wiping.is_some() || (matches!(self.nature, Nature::Filters) && call.frame.capturing);
        let options = if needs_options { call.options(self.valued) } else { Options::default() };
        if options.has(self.runs) {
            call.unseen();
        }
        for output in
            options.values(self.outputs).filter(|output| *output != "-" && !call.is_dir(output)).collect::<Vec<_>>()
        {
            let source = input_of(call, &options.operands).filtered();
            call.write(output, Stream::unknown(source));
        }
        if self.in_place == "*" || options.has(self.in_place) {
            let files =
                options.operands.iter().filter(|file| call.follow(file).is_some_and(|path| call.kind(&path).is_some()));
            files.collect::<Vec<_>>().into_iter().for_each(|file| call.edit(file));
            call.works();
        }
        if let Some((resource, forms)) = self.wiping.filter(|(_, forms)| wiping::matches(forms, call.args, &options)) {
            if !options.has(self.rehearsing) {
                wiping::play(call, resource, forms, &options);
            }
            return;
        }
        match self.nature {
            _ if has_verb(&options, self.reading_verbs) => {}
            _ if has_verb(&options, self.working_verbs) => call.works(),
            Nature::Reads => {}
            Nature::Filters => print_filtered(call, &options.operands),
            Nature::Works => call.works(),
            Nature::Wraps { own_operands } => {
                let command = Options::leading(call.args, self.valued).1;
                call.forward(command.get(own_operands..).unwrap_or_default());
            }
            Nature::Unknown => super::unknown::play(call),
            Nature::Custom(play) => play(call),
        }
    }
}

fn has_verb(options: &Options, verbs: &str) -> bool {
    let pair = || format!("{}:{}", options.operand(0), options.operand(1));
    !verbs.is_empty() && (among(verbs, options.operand(0)) || among(verbs, &pair()))
}

/// What flows in from standard input, and from any of `operands` that is a file.
pub fn input_of(call: &Call, operands: &[&Word]) -> Source {
    let mut source = call.frame.stdin.source.clone();
    for operand in operands {
        source.add(&operand.source);
        source.add(&call.source_of(operand));
    }
    source
}

/// Prints text that we cannot work out, made from the call's input.
pub fn print_filtered(call: &mut Call, operands: &[&Word]) {
    if call.frame.capturing {
        let source = input_of(call, operands).filtered();
        call.print(Stream::unknown(source));
    }
}

/// The content of `files` in a row, or standard input if there are none.
pub fn content_of(call: &Call, files: &[&Word]) -> Stream {
    match files {
        [] => call.frame.stdin.clone(),
        _ => Stream::concat(files.iter().map(|file| call.open(file)).collect()),
    }
}
