//! Key-value and document stores, search engines and queues.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Argument, CallExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::SourceType;

use super::services::service;
use crate::Resource::Database;
use crate::machine::Call;
use crate::options::Options;
use crate::programs::entry::{Program, custom, filters, reads, works};
use crate::word::{UNKNOWN, Word, among, is_known};

pub const PROGRAMS: &[Program] = &[
    custom("redis-cli valkey-cli keydb-cli iredis", redis).examples(&[
        ("redis-cli -h cache -n 2 flushdb", "wipes database redis"),
        ("printf 'select 1\\nFLUSHALL\\n' | redis-cli", "wipes database redis"),
        ("redis-cli keys '*' | xargs redis-cli del", "unknown"),
        ("redis-cli set note FLUSHALL", "works"),
        ("redis-cli --scan --pattern 'job:*'", "reads"),
    ]),
    custom("mongo mongosh", mongo).examples(&[
        ("mongosh app --eval 'db.dropDatabase()'", "unseen; wipes database db"),
        ("mongosh <<'EOF'\nuse app\ndb.users.deleteMany({})\nEOF", "unseen; wipes database db.users"),
        ("mongosh --eval 'db.runCommand({drop: \"a\"})'", "unseen; wipes database db"),
        ("mongosh --eval 'db.users.deleteMany({id: 1})'", "unseen"),
        ("mongosh --eval 'db.log.find({what: \"db.users.drop()\"}).limit(3)'", "reads"),
    ]),
    works("mongorestore mongoimport").wiping(Database, "--drop"),
    filters("mongodump mongoexport").valued("-o --out").outputs("-o --out --archive"),
    reads("mongostat mongotop kafka-console-consumer kafka-console-consumer.sh"),
    works("kafka-topics kafka-topics.sh")
        .valued("--bootstrap-server --zookeeper")
        .wiping(Database, "--delete")
        .examples(&[("kafka-topics.sh --delete --topic orders --bootstrap-server k:9092", "wipes database orders")]),
    works("kafka-delete-records kafka-delete-records.sh memflush memcflush").wiping(Database, "*"),
    works("kafka-consumer-groups kafka-consumer-groups.sh").wiping(Database, "--delete --reset-offsets+--execute"),
    custom("etcdctl", etcd)
        .examples(&[("etcdctl del '' --prefix", "wipes database etcd"), ("etcdctl del /locks/job", "unseen")]),
    service("hdfs hadoop ceph rbd").wiping(Database, "-rm -rmr -format -expunge"),
    service("nodetool").wiping(Database, "clearsnapshot"),
    service("celery rq").wiping(Database, "purge empty"),
    service("rabbitmqctl rabbitmqadmin nats rpk kcl pulsar-admin consul influxctl neo4j-admin solr curator_cli cbt")
        .examples(&[("rabbitmqctl purge_queue jobs", "wipes remote jobs"), ("rabbitmqctl list_queues", "reads")]),
    custom("cypher-shell", cypher)
        .examples(&[("cypher-shell -u neo4j 'MATCH (n) DETACH DELETE n'", "unseen; wipes database neo4j")]),
];

fn redis(call: &mut Call) {
    let valued = "-h -p -a -u -n -s -r -i -d --user --pass --pattern --cacert --cert --key --rdb --eval";
    let (options, command) = Options::leading(call.args, valued);
    if options.has("--eval --rdb") {
        return call.unseen();
    }
    // With its variable unset, `-u $URL FLUSHALL` leaves the command as the option's value.
    let is_flush = |word: &&Word| word.to_ascii_lowercase().starts_with("flush");
    let command = call
        .args
        .last()
        .filter(|_| command.is_empty() || options.has("--cluster"))
        .filter(is_flush)
        .map_or(command, std::slice::from_ref);
    if !command.is_empty() {
        return redis_command(call, &command.iter().map(|word| &**word).collect::<Vec<_>>());
    }
    if !options.has("--scan --stat --bigkeys --memkeys --latency") {
        let input = call.frame.stdin.clone().text(call);
        input.lines().for_each(|line| redis_command(call, &line.split_whitespace().collect::<Vec<_>>()));
    }
}

fn redis_command(call: &mut Call, words: &[&str]) {
    const READING: &str = "ping info get mget keys scan type ttl pttl exists dbsize strlen hget hgetall hkeys hlen llen \
        lrange smembers scard zrange zcard zscore xlen xrange xinfo monitor memory slowlog select auth time role";
    const WORKING: &str =
        "set setex mset incr decr expire hset lpush rpush sadd zadd xadd publish save bgsave config client";
    let Some((verb, keys)) = words.split_first() else { return };
    let script = || keys.first().map(|script| script.to_ascii_lowercase()).unwrap_or_default();
    match verb.to_ascii_lowercase().as_str() {
        "flushall" | "flushdb" => call.wipes(Database, "redis"),
        "del" | "unlink" if !keys.iter().all(|key| is_known(key)) => call.destroys_unknown("redis keys"),
        "eval" if script().contains("flush") || script().contains("del") && script().contains("'keys'") => {
            call.destroys_unknown("redis keys");
        }
        verb if among(READING, verb) => {}
        verb if among(WORKING, verb) => call.works(),
        _ => call.unseen(),
    }
}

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

fn etcd(call: &mut Call) {
    let options = call.options("--endpoints --user");
    match options.operand(0) {
        "del" | "rm" if options.has("--prefix --from-key --recursive") => call.wipes(Database, "etcd"),
        "get" | "watch" | "endpoint" | "version" => {}
        _ => call.unseen(),
    }
}

fn cypher(call: &mut Call) {
    call.unseen();
    let query = match call.options("-u -p -a -d --format").operands.first() {
        Some(query) => query.text.clone(),
        None => call.frame.stdin.clone().text(call),
    };
    let has = |keyword: &str| query.split_whitespace().any(|word| word.eq_ignore_ascii_case(keyword));
    if (has("delete") && !has("where") && !query.contains('{')) || (has("drop") && has("database")) {
        call.wipes(Database, "neo4j");
    }
}
