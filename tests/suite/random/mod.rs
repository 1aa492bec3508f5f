//! Random statements over the whole language, held against an evaluator that shares no code with the library.
//!
//! Statement number `k` depends on `k` alone. The long run examines `WICK_RANDOM` of them, from `WICK_RANDOM_FROM` on:
//!
//! ```text
//! WICK_RANDOM=100000 cargo test --test suite random::long -- --ignored --nocapture
//! ```

mod evaluate;
mod examine;
mod field;
mod formula;
mod generate;
mod leaves;
mod matrix;
mod moments;
mod point;
mod symbol;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use examine::Examination;

/// Prints each fault as a one-liner, and then how often each thing happened.
fn examine_all(seeds: Range<u64>) -> BTreeMap<&'static str, u64> {
    let mut tally = BTreeMap::from([("statements", seeds.end - seeds.start), ("faults", 0)]);
    for seed in seeds {
        let problem = generate::problem(seed);
        let mut examination = Examination::new(&problem, seed);
        let result = catch_unwind(AssertUnwindSafe(|| examination.run()));
        if let Err(fault) = result.unwrap_or_else(|_| Err("the evaluator could not follow".into())) {
            println!("fault {seed}: {fault}\n    {}", examination.statement);
            examination.events.push("faults");
        } else if examination.events.contains(&"out of time") {
            println!("slow {seed}\n    {}", examination.statement);
        }
        examination.events.into_iter().for_each(|event| *tally.entry(event).or_default() += 1);
    }
    tally.iter().for_each(|(event, count)| println!("{count:>8} {event}"));
    tally
}

#[test]
fn quick() {
    let tally = examine_all(0..400);
    assert_eq!(tally["faults"], 0);
    for event in ["closed form checked exactly", "printed form proved", "witness re-evaluated"] {
        assert!(tally[event] > 250, "too few statements came as far as: {event}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn long() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"));
    let first = number("WICK_RANDOM_FROM", 0);
    assert_eq!(examine_all(first..first + number("WICK_RANDOM", 100_000))["faults"], 0);
}
