//! MongoDB's shell, whose commands are JavaScript.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Argument, CallExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::SourceType;

use crate::Resource::Database;
use crate::machine::Call;
use crate::programs::entry::{Program, custom};
use crate::word::{UNKNOWN, Word, among, is_known};

pub const PROGRAM: Program = custom("mongo mongosh", mongo).examples(&[
    ("mongosh app --eval 'db.dropDatabase()'", "unseen; wipes database db"),
    ("mongosh <<'EOF'\nuse app\ndb.users.deleteMany({})\nEOF", "unseen; wipes database db.users"),
    ("mongosh --eval 'db.runCommand({drop: \"a\"})'", "unseen; wipes database db"),
    ("mongosh --eval 'db.users.deleteMany({id: 1})'", "unseen"),
    ("mongosh --eval 'db.log.find({what: \"db.users.drop()\"}).limit(3)'", "reads"),
]);

fn mongo(call: &mut Call) {
    let options = call.options("--eval -f --file -u -p --host --port");
    let scripts = options.operands.iter().copied().filter(|operand| operand.ends_with(".js"));
    let files: Vec<&Word> = options.values("-f --file").chain(scripts).collect();
    options.values("--eval").for_each(|code| play_mongo(call, code));
    for file in &files {
        call.load_script(file).inspect(|code| play_mongo(call, code));
    }
    if files.is_empty() && !options.has("--eval") {
        let code = call.frame.stdin.clone().text(call);
        play_mongo(call, &code);
    }
}

fn play_mongo(call: &mut Call, code: &str) {
    /// The parser recurses, so what it is given is kept well within the stack.
    const MOST_BYTES: usize = 16 << 10;
    let is_script = |line: &&str| !["use ", "show "].iter().any(|helper| line.trim_start().starts_with(helper));
    let script = code.lines().filter(is_script).collect::<Vec<_>>().join("\n").replace(UNKNOWN, "_");
    if script.len() > MOST_BYTES {
        return call.unseen();
    }
    let allocator = Allocator::default();
    let program = Parser::new(&allocator, &script, SourceType::mjs()).parse().program;
    let mut calls = MongoCalls { script: &script, only_read: is_known(code), wiped: Vec::new() };
    calls.visit_program(&program);
    if !calls.only_read || (program.body.is_empty() && !script.trim().is_empty()) {
        call.unseen();
    }
    calls.wiped.iter().for_each(|target| call.wipes(Database, target));
}

struct MongoCalls<'s> {
    script: &'s str,
    only_read: bool,
    wiped: Vec<&'s str>,
}

impl<'a> Visit<'a> for MongoCalls<'_> {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        const READING: &str = "find findOne count countDocuments estimatedDocumentCount distinct limit skip sort pretty \
            toArray forEach explain stats getIndexes getCollection getCollectionNames getSiblingDB serverStatus status \
            version print printjson log stringify";
        let member = call.callee.as_member_expression();
        let name = member.and_then(|member| member.static_property_name());
        let name = name.or(call.callee.get_identifier_reference().map(|function| function.name.as_str()));
        let takes_all = match call.arguments.first() {
            Some(Argument::ObjectExpression(filter)) => filter.properties.is_empty(),
            first => first.is_none(),
        };
        let name = match (name.unwrap_or_default(), call.arguments.first()) {
            // A command is named by its first key.
            ("runCommand" | "adminCommand", Some(Argument::ObjectExpression(command))) => {
                let first = command.properties.first().and_then(|first| first.as_property());
                first.and_then(|first| first.key.static_name()).unwrap_or_default()
            }
            (name, _) => name.into(),
        };
        let name = &*name;
        self.only_read &= among(READING, name);
        if among("drop dropDatabase", name) || (takes_all && among("deleteMany remove updateMany", name)) {
            self.wiped.extend(member.map(|member| oxc_span::GetSpan::span(member.object()).source_text(self.script)));
        }
        walk::walk_call_expression(self, call);
    }
}
