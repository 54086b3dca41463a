//! Databases, the network, and libraries that we know only by the names of their methods.

use super::{Calls, first, option};
use crate::Resource;
use crate::code::run::Run;
use crate::code::value::{Args, Value};
use crate::programs::intent::sounds_destructive;
use crate::sql::{self, Database};
use crate::word::{Source, among};

pub const CALLS: Calls = &[
    (
        "sqlite3.connect duckdb.connect better-sqlite3 sqlite3.Database sqlite.Database bun:sqlite bun:sqlite.Database",
        |run, args| {
            let file = args.get(0, "database");
            let file = if file.is_null() { ":memory:".into() } else { run.word(&file) };
            Value::Database(Database::file(run.machine, &file).into())
        },
    ),
    ("sqlite3.verbose", |_, _| Value::Library("sqlite3".into())),
    (
        "Database#execute Database#executemany Database#executescript Database#exec Database#prepare Database#query",
        query,
    ),
    // On a prepared statement, these take its parameters.
    ("Database#run Database#all Database#get Database#each Database#sql", |run, args| {
        if matches!(args.at(1), Value::Text(text) if is_sql(&text)) {
            query(run, args)
        } else {
            run.call_back(args);
            Value::unknown()
        }
    }),
    ("Database#cursor Database#commit Database#close Database#rollback Database#pragma", first),
    ("Database#fetchone Database#fetchall Database#fetchmany Database#serialize Database#transaction", |run, args| {
        run.call_back(args);
        Value::unknown()
    }),
    ("fetch requests.get requests.head httpx.get axios.get urllib.request.urlopen urllib.request.Request", request),
    ("requests.post requests.put requests.patch httpx.post httpx.put axios.post axios.put", |run, args| {
        run.unseen();
        request(run, args)
    }),
    ("urllib.request.urlretrieve", |run, args| {
        super::call(run, "open", &Args::of([args.get(1, "filename"), Value::text("w")]))
    }),
];

fn query(run: &mut Run, args: &Args) -> Value {
    if let (Value::Database(database), statement @ (Value::Text(_) | Value::Data(_))) = (args.at(0), args.at(1)) {
        let text = run.content(&statement);
        sql::run(run.machine, &text, &database);
    }
    run.call_back(args);
    args.at(0)
}

fn is_sql(text: &str) -> bool {
    const VERBS: &str =
        "select insert update delete drop truncate alter create replace with begin set use pragma vacuum";
    let verb = text.split_ascii_whitespace().next().unwrap_or_default();
    among(VERBS, &verb.trim_end_matches(';').to_ascii_lowercase()) || verb.starts_with("--")
}

fn request(run: &mut Run, args: &Args) -> Value {
    let method = option(run, args, "method");
    if !method.is_null() && method.known() != Some("GET") {
        run.unseen();
    }
    let sent = run.derived(args);
    let (files, address) = (run.source_of(&sent).files, run.word(&args.get(0, "url")));
    let host = address.rsplit("://").next().and_then(|rest| rest.split('/').next()).unwrap_or_default();
    run.machine.sends(files, host);
    run.machine.emit(crate::Effect::Works);
    Value::from_source(Source { downloaded: true, ..Source::default() })
}

/// Calls something that we do not know. Its result goes on by the same dotted name.
pub fn call_foreign(run: &mut Run, name: &str, args: &Args) -> Value {
    run.unseen();
    use_client(run, name, args);
    if name.contains("Pool") && (name.ends_with(".submit") || name.ends_with(".map")) {
        return super::call(run, if name.ends_with(".map") { "map" } else { "asyncio.to_thread" }, args);
    }
    // A handler waits for a request, which the command does not make.
    let is_handler = name.ends_with("createServer") || args.at(0).known().is_some_and(|route| route.starts_with('/'));
    if !is_handler {
        let was_speculative = std::mem::replace(&mut run.state.is_speculative, true);
        run.call_back(args);
        run.state.is_speculative = was_speculative;
    }
    run.derived(args);
    if name.ends_with(".text") { args.at(0) } else { Value::Library(name.into()) }
}

/// Reads a call by the last parts of its name, as the clients of databases, clouds and data frames use them.
pub fn use_client(run: &mut Run, name: &str, args: &Args) {
    const QUERIES: &str = "execute executemany executescript exec_driver_sql exec query raw sql unsafe run \
        $executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe";
    const WIPES: &str = "flushall flushdb flushAll flushDb dropDatabase drop_database drop_all dropCollection \
        drop_collection drop_tables dropTable dropTableIfExists dropAllTables delete_collection";
    const WIPES_UNFILTERED: &str = "deleteMany delete_many drop";
    const REMOVES_REMOTE: &str = "delete_bucket delete_table delete_db_instance delete_db_cluster delete_volume \
        delete_stack terminate_instances delete_repo DeleteBucketCommand DeleteTableCommand";
    let mut parts = name.rsplit('.');
    let (method, owner) = (parts.next().unwrap_or(name), parts.next().unwrap_or_default());
    let subject = args.at(0);
    let is_unfiltered = args
        .all()
        .all(|arg| matches!(arg, Value::Record(id) if run.is_exact(arg) && run.state.objects[*id].fields.is_empty()));
    let wipes = among(WIPES, method)
        || (among(WIPES_UNFILTERED, method) && is_unfiltered)
        || (method == "delete" && among("all query", owner) && is_unfiltered && !name.contains("filter"))
        || (method == "sync" && run.truth(&option(run, args, "force")) == Some(true));
    let is_real = !run.state.has_scratch_database && !run.state.is_speculative;
    match (&subject, subject.known()) {
        (Value::Text(text), _) if among(QUERIES, method) && is_sql(text) && is_real => {
            sql::run(run.machine, text, &Database::server());
        }
        _ if wipes && is_real => run.machine.wipes(Resource::Database, subject.known().unwrap_or(name)),
        _ if among(REMOVES_REMOTE, method) && is_real => {
            let target = args.all().find_map(Value::known).unwrap_or(method);
            run.machine.wipes(Resource::Remote, target);
        }
        (_, Some(_)) if among("to_csv to_json to_parquet to_excel to_pickle", method) => {
            let mode = args.get(usize::MAX, "mode");
            super::call(run, "open", &Args::of([subject.clone(), Value::text(mode.known().unwrap_or("w"))]));
        }
        (_, Some(file)) if among("upload_file upload_from_filename", method) => {
            run.machine.sends(run.machine.source_of(file).files, owner);
        }
        (_, Some(file)) if ["read", "load", "open", "parse"].iter().any(|verb| method.starts_with(verb)) => {
            run.note_read(file);
        }
        _ if is_real && !owner.is_empty() && sounds_destructive(method) && is_unfiltered => {
            run.machine.destroys_unknown(name)
        }
        _ => {}
    }
}
