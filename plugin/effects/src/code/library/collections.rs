//! Lists, sets and records.

use super::Calls;
use crate::code::run::Run;
use crate::code::tree::Operator;
use crate::code::value::{Args, Value};

/// The longest range that is counted through.
const MOST_NUMBERS: i64 = 200;

pub const CALLS: Calls = &[
    (
        "list tuple set frozenset iter Set Array.from Promise.all Promise.allSettled List#copy List#values",
        |run, args| {
            run.call_back(args);
            copy(run, args, args.values.len() > 1)
        },
    ),
    ("sorted reversed List#sort List#reverse List#toSorted List#flat", |run, args| {
        run.call_back(args);
        if let Value::List(id) = args.at(0) {
            run.change(id).inexact = true;
        }
        copy(run, args, true)
    }),
    ("len", |run, args| match args.at(0) {
        list @ Value::List(id) if run.is_exact(&list) => Value::Int(run.state.objects[id].items.len() as i64),
        _ => Value::unknown(),
    }),
    ("range", range),
    ("enumerate List#entries", |run, args| {
        let start = if let Value::Int(start) = args.get(1, "start") { start.min(i32::MAX.into()) } else { 0 };
        let is_exact = run.is_exact(&args.at(0));
        let number = |at| if is_exact { Value::Int(at) } else { Value::unknown() };
        let pairs = (start..).map(number).zip(run.items(&args.at(0))).collect();
        list_pairs(run, pairs, is_exact)
    }),
    ("zip", |run, args| match args.values.as_slice() {
        [a, b] if run.is_exact(a) && run.is_exact(b) => {
            let pairs = run.items(a).into_iter().zip(run.items(b)).collect();
            list_pairs(run, pairs, true)
        }
        _ => run.derived(args),
    }),
    ("List#append List#push List#add List#unshift", |run, args| extend(run, args, args.values[1..].into())),
    ("List#extend List#update", |run, args| {
        let more = run.items(&args.at(1));
        extend(run, args, more)
    }),
    ("List#insert", |run, args| {
        run.store(&args.at(0), &Value::unknown(), args.at(2));
        Value::Null
    }),
    ("List#remove List#discard List#delete", remove),
    ("List#concat itertools.chain", |run, args| {
        let none = run.list(Vec::new());
        args.values.iter().fold(none, |all, more| run.apply(Operator::Add, &all, more))
    }),
    ("List#includes List#has", |run, args| run.apply(Operator::In, &args.at(1), &args.at(0))),
    ("List#slice", |run, args| run.slice(&args.at(0), &args.at(1), &args.at(2))),
    ("List#at", |run, args| run.member(&args.at(0), &args.at(1))),
    ("List#forEach List#map", |run, args| map(run, &args.at(0), &args.at(1))),
    ("map", |run, args| map(run, &args.at(1), &args.at(0))),
    ("List#filter", |run, args| filter(run, &args.at(0), &args.at(1))),
    ("filter", |run, args| filter(run, &args.at(1), &args.at(0))),
    ("List#some", |run, args| {
        let answers = map(run, &args.at(0), &args.at(1));
        any(run, &answers)
    }),
    ("any", |run, args| any(run, &args.at(0))),
    ("bool Boolean", |run, args| run.truth(&args.at(0)).into()),
    ("dict", |run, args| match args.values.is_empty() {
        true => run.record(args.named.iter().map(|(name, value)| (&**name, value.clone()))),
        false => run.derived(args),
    }),
    ("Record#get", |run, args| {
        Some(run.member(&args.at(0), &args.at(1))).filter(|it| !it.is_null()).unwrap_or(args.at(2))
    }),
    ("Record#keys Object.keys", |run, args| match args.at(0) {
        Value::Record(_) => copy(run, args, false),
        _ => run.derived(args),
    }),
    ("Record#values Object.values", |run, args| {
        let values = run.fields(&args.at(0)).into_iter().map(|(_, value)| value).collect();
        run.list_of(values, !run.is_exact(&args.at(0)))
    }),
    ("Record#items Object.entries", |run, args| {
        let pairs = run.fields(&args.at(0));
        list_pairs(run, pairs, run.is_exact(&args.at(0)))
    }),
    ("Record#update Record#pop Record#setdefault Record#clear Object.assign setattr", |run, args| {
        if let Value::Record(id) = args.at(0) {
            let unknown = run.derived(args);
            let object = run.change(id);
            object.fields.clear();
            (object.items, object.inexact) = (vec![unknown], true);
        }
        run.derived(args)
    }),
];

fn copy(run: &mut Run, args: &Args, is_reordered: bool) -> Value {
    let items = if args.values.is_empty() { Vec::new() } else { run.items(&args.at(0)) };
    run.list_of(items, is_reordered || !(args.values.is_empty() || run.is_exact(&args.at(0))))
}

fn list_pairs(run: &mut Run, pairs: Vec<(Value, Value)>, is_exact: bool) -> Value {
    let items = pairs.into_iter().map(|pair| run.list(<[Value; 2]>::from(pair).into())).collect();
    run.list_of(items, !is_exact)
}

fn range(run: &mut Run, args: &Args) -> Value {
    let (from, to) = match args.values.as_slice() {
        [Value::Int(to)] => (0, *to),
        [Value::Int(from), Value::Int(to)] => (*from, *to),
        _ => return Value::unknown(),
    };
    if to.saturating_sub(from) > MOST_NUMBERS || !run.spend(10) {
        return Value::unknown();
    }
    run.list((from..to).map(Value::Int).collect())
}

fn extend(run: &mut Run, args: &Args, more: Vec<Value>) -> Value {
    if let Value::List(id) = args.at(0) {
        let list = run.change(id);
        list.inexact |= more.iter().any(|item| matches!(item, Value::Data(_)));
        list.items.extend(more);
    }
    Value::unknown()
}

fn remove(run: &mut Run, args: &Args) -> Value {
    if let Value::List(id) = args.at(0) {
        let at = run.items(&args.at(0)).iter().position(|item| item.equals(&args.at(1)) == Some(true));
        let list = run.change(id);
        match at.filter(|_| !list.inexact) {
            Some(at) => drop(list.items.remove(at)),
            None => list.inexact = true,
        }
    }
    Value::unknown()
}

/// Calls `function` on each item, and lists what `keep` makes of the item and the result.
fn collect(
    run: &mut Run,
    list: &Value,
    function: &Value,
    keep: fn(&Run, Value, Value) -> (Option<Value>, bool),
) -> Value {
    let (mut kept, mut is_exact, mut turns) = (Vec::new(), run.is_exact(list), 0);
    _ = run.for_each(list, |run, item| {
        let args = if run.is_python() { Args::of([item.clone()]) } else { Args::of([item.clone(), Value::unknown()]) };
        let result = if function.is_null() { item.clone() } else { run.call(function, &args) };
        let (value, is_sure) = keep(run, item, result);
        kept.extend(value);
        (is_exact, turns) = (is_exact && is_sure, turns + 1);
        Ok(Value::Null)
    });
    let is_whole = matches!(list, Value::List(id) if run.state.objects[*id].items.len() == turns);
    run.list_of(kept, !(is_exact && is_whole))
}

fn map(run: &mut Run, list: &Value, function: &Value) -> Value {
    collect(run, list, function, |_, _, result| (Some(result), true))
}

fn filter(run: &mut Run, list: &Value, function: &Value) -> Value {
    collect(run, list, function, |run, item, result| {
        let truth = run.truth(&result);
        ((truth != Some(false)).then_some(item), truth.is_some())
    })
}

fn any(run: &mut Run, list: &Value) -> Value {
    let truths: Vec<_> = run.items(list).iter().map(|item| run.truth(item)).collect();
    let found = truths.contains(&Some(true));
    ((found && run.is_exact(list)) || !(found || truths.contains(&None))).then_some(found).into()
}
