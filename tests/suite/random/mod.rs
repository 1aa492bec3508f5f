//! Random statements over the whole language, held against an evaluator that shares no code with the library.
//!
//! There are two sorts. Large expressions with every law test the means (`generate`, `examine`), and half of them
//! have entries, blocks and laws that are not normal (`structure`, `laws`). Small ones with nested binders and stated ranges
//! test the side conditions (`nested`, `range`, `trial`, `oracle`).
//!
//! Problem number `k` depends on `k` alone. The long run examines `WICK_RANDOM` of them, from `WICK_RANDOM_FROM` on
//! and `WICK_RANDOM_STEP` apart, with `WICK_RANDOM_MILLISECONDS` for each statement:
//!
//! ```text
//! WICK_RANDOM=100000 cargo test --test suite random::long -- --ignored --nocapture
//! ```
//!
//! From number 10^12 on, all are large expressions with complex symbols (`complex`). From 2 10^12 on, all have
//! a symbolic number of steps (`steps`, `sequence`). From 3 10^12 on, they have gradients, minimisers, determinants,
//! special functions or conditional means (`calculus`). From 4 10^12 on, each is a true inequality with a narrowly
//! false twin (`facts`, `inequality`, `hearing`). From 5 10^12 on, each combines a few of all these features (`feature`,
//! `mixed`, `comparison`). From 7 10^12 on, they are rates (`rates`). From 9 10^12 on, they are limits in proportion
//! (`proportional`).

mod average;
mod binders;
mod calculus;
mod circular;
mod comparison;
mod complex;
mod condition;
mod conditioning;
mod entries;
mod evaluate;
mod examine;
mod facts;
mod feature;
mod formula;
mod functions;
mod gap;
mod generate;
mod growth;
mod hearing;
mod inequality;
mod interval;
mod laws;
mod leaves;
mod log;
mod matrix;
mod mixed;
mod moments;
mod nested;
mod number;
mod oracle;
mod order;
mod planted;
mod point;
mod proportional;
mod range;
mod rates;
mod residue;
mod sequence;
mod series;
mod steps;
mod structure;
mod symbol;
mod trial;
mod work;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use itertools::Itertools;

use examine::{Examination, UNDECIDED, UNREAD};
use feature::{Feature, OF_EXPRESSIONS, features};
use log::{Checked, Fault, Log};
use mixed::Question;
use trial::Trial;

/// That of `wick`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The library's own threads have as much.
const STACK_BYTES: usize = 64 << 20;
/// In a long run, one problem in so many is judged in full. It is prime, so that it meets each sort of problem.
const IN_FULL: u64 = 101;

const FIRST_COMPLEX: u64 = 1_000_000_000_000;
const FIRST_WITH_STEPS: u64 = 2 * FIRST_COMPLEX;
const FIRST_WITH_CALCULUS: u64 = 3 * FIRST_COMPLEX;
const FIRST_INEQUALITY: u64 = 4 * FIRST_COMPLEX;
const FIRST_MIXED: u64 = 5 * FIRST_COMPLEX;
const FIRST_RATE: u64 = 7 * FIRST_COMPLEX;
const FIRST_IN_PROPORTION: u64 = 9 * FIRST_COMPLEX;

fn tests_means(seed: &u64) -> bool {
    seed.is_multiple_of(4)
}

fn has_structure(seed: &u64) -> bool {
    seed % 8 == 4
}

fn examine(seed: u64, log: &mut Log) {
    let is_complex = seed >= FIRST_COMPLEX;
    if seed >= FIRST_IN_PROPORTION {
        let checked = proportional::examine(seed, log);
        log.record(checked);
    } else if seed >= FIRST_RATE {
        let checked = rates::examine(seed, log);
        log.record(checked);
    } else if seed >= FIRST_MIXED {
        let checked = examine_mixed(seed, log);
        log.record(checked);
    } else if seed >= FIRST_INEQUALITY {
        hearing::hear(seed, log);
    } else if seed >= FIRST_WITH_STEPS {
        let problem = if seed >= FIRST_WITH_CALCULUS { calculus::problem(seed) } else { steps::problem(seed) };
        let checked = Examination::new(&problem, seed, log).run();
        log.record(checked);
    } else if is_complex || tests_means(&seed) {
        let is_structured = if is_complex { seed.is_multiple_of(3) } else { has_structure(&seed) };
        let checked = Examination::new(&generate::problem(seed, is_structured, is_complex), seed, log).run();
        log.record(checked);
    } else {
        Trial::new(&nested::problem(seed), seed, log).run();
    }
}

fn examine_mixed(seed: u64, log: &mut Log) -> Checked {
    let (problem, question) = mixed::problem(seed);
    let (other_side, relation) = match &question {
        Question::Value => ("", None),
        Question::Bound(greater) => (greater.as_str(), Some(Feature::Inequality)),
        Question::Order => ("", Some(Feature::Rate)),
    };
    log.features = features(&problem, &format!("{} {other_side}", problem.expression));
    log.features.extend(relation);
    let mut examination = Examination::new(&problem, seed, log);
    match &question {
        Question::Value => examination.run(),
        Question::Bound(greater) => examination.bound(greater),
        Question::Order => examination.order(),
    }
}

/// Prints each fault as a one-liner, and then how often each thing happened. One problem in `in_full` is judged in full.
fn examine_all(seeds: impl Iterator<Item = u64> + Send, mut log: Log, in_full: u64) -> Log {
    let work = || {
        for seed in seeds {
            log.start(seed);
            log.is_in_full = seed.is_multiple_of(in_full);
            let started = Instant::now();
            let result = catch_unwind(AssertUnwindSafe(|| examine(seed, &mut log)));
            if started.elapsed() > 50 * log.timeout {
                log.note("problem far past the time limit", None);
            }
            log.record(result.map_err(|_| (Fault::Panic, "in reading or evaluating".into())));
        }
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap().install(work);
    log.counts.iter().for_each(|(event, count)| println!("{count:>8} {event}"));
    log.pairs.iter().for_each(|([first, second], count)| println!("{count:>8} with {first:?} and {second:?}"));
    assert_eq!(log.counts.get("faults"), None);
    log
}

fn assert_sound(seeds: impl Iterator<Item = u64> + Send, least: &[(&str, u64)]) -> Log {
    let log = examine_all(seeds, Log::default(), 1);
    assert_eq!(log.counts.get(UNREAD), None);
    for (event, least) in least {
        assert!(log.counts[event] > *least, "too few statements came as far as: {event}");
    }
    log
}

/// Each closed form is proved too, and each nudged one refuted.
fn assert_settled(seeds: impl Iterator<Item = u64> + Send, least: u64) {
    let events = ["closed form checked exactly", "printed form proved", "witness re-evaluated"];
    let log = assert_sound(seeds, &events.map(|event| (event, least)));
    assert_eq!(log.counts.get(UNDECIDED), None);
}

#[test]
fn means() {
    let seeds = (0..).filter(|seed| tests_means(seed) && !has_structure(seed));
    assert_settled(seeds.take(400), 250);
}

#[test]
fn entries_and_other_laws() {
    assert_settled((0..).filter(has_structure).take(300), 120);
}

#[test]
fn complex_matrices() {
    assert_settled((FIRST_COMPLEX..).take(300), 150);
}

#[test]
fn any_number_of_steps() {
    assert_settled((FIRST_WITH_STEPS..).take(150), 75);
}

#[test]
fn calculus_and_classical_laws() {
    let events = ["closed form checked exactly", "printed form proved", "witness re-evaluated"];
    assert_sound((FIRST_WITH_CALCULUS..).take(150), &events.map(|event| (event, 30)));
}

#[test]
fn each_pair_of_features() {
    let log = examine_all((FIRST_MIXED..).take(400), Log::within(250), IN_FULL);
    let relations =
        OF_EXPRESSIONS.into_iter().cartesian_product([Feature::Inequality, Feature::Rate]).map(<[Feature; 2]>::from);
    for pair in OF_EXPRESSIONS.into_iter().array_combinations::<2>().chain(relations) {
        assert!(log.pairs.get(&pair) >= Some(&3), "too few statements with {pair:?} were checked");
    }
}

#[test]
fn limits_in_proportion() {
    let events = [("limit equal to its integral", 30), ("free moment proved", 10), ("nudged limit refuted", 45)];
    assert_sound((FIRST_IN_PROPORTION..).take(60), &events);
}

#[test]
fn inequalities() {
    let events = ["true inequality proved", "false inequality refuted", "witness re-evaluated"];
    assert_sound((FIRST_INEQUALITY..).take(36), &events.map(|event| (event, 12)));
}

#[test]
fn rates() {
    assert_sound((FIRST_RATE..).take(200), &[("rate proved", 30), ("witness of a rate re-evaluated", 30)]);
}

#[test]
fn side_conditions() {
    let events = [
        ("proof or form evaluated", 400),
        ("witness re-evaluated", 100),
        ("claim with nothing added", 100),
        ("claim in another notation", 100),
        ("remainder proved", 10),
        ("witness of a remainder re-evaluated", 10),
    ];
    assert_sound((0..).filter(|seed| !tests_means(seed)).take(300), &events);
}

#[test]
#[ignore = "takes minutes"]
fn long() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"));
    let (first, step) = (number("WICK_RANDOM_FROM", 0), number("WICK_RANDOM_STEP", 1));
    let log = Log::within(number("WICK_RANDOM_MILLISECONDS", 250));
    examine_all((0..number("WICK_RANDOM", 100_000)).map(|at| first + at * step), log, IN_FULL);
}
