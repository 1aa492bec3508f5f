//! Claims a true inequality and its false twin, and holds the verdicts and the witnesses against the evaluator.

use itertools::Itertools;
use wickcheck::{Value, Verdict, Witness};

use super::gap::Gap;
use super::inequality::{Inequality, Twins, twins};
use super::log::{Answer, Checked, Fault, Log};
use super::point::{Point, reported};
use super::symbol::{Kind, Symbol, declarations};

pub fn hear(seed: u64, log: &mut Log) {
    let Twins { sound, spoilt } = twins(seed);
    let checked = claim(&sound, None, log);
    log.record(checked);
    if let Some((twin, point)) = spoilt {
        let checked = claim(&twin, Some(&point), log);
        log.record(checked);
    }
}

/// It is true unless it comes with a point where it fails.
fn claim(inequality: &Inequality, failure: Option<&Point>, log: &mut Log) -> Checked {
    log.count(if failure.is_some() { "false inequalities" } else { "true inequalities" });
    let statement = format!("{}; claim {}", declarations(&inequality.symbols()), inequality.text());
    let outcome = match log.ask(statement, false)? {
        Answer::Judged(outcome) => outcome,
        Answer::Refused(message) => return Err((Fault::Refusal, message)),
        Answer::OutOfTime => return Ok(()),
    };
    match (outcome.verdict(), failure) {
        (Verdict::Proved, Some(point)) => return Err((Fault::FalseBound, format!("at {point}"))),
        (Verdict::Refuted, None) => return Err((Fault::FalseRefutation, format!("{:?}", outcome.witness()))),
        (Verdict::Proved, None) => log.count("true inequality proved"),
        (Verdict::Refuted, Some(_)) => {
            log.count("false inequality refuted");
            match confirm(inequality, outcome.witness().expect("a witness"))? {
                true => log.confirm("witness re-evaluated"),
                false => log.count("witness within rounding of a tie, or too large to re-evaluate"),
            }
        }
        (_, None) => log.count("true inequality undecided"),
        (_, Some(_)) => log.count("false inequality undecided"),
    }
    Ok(())
}

/// What its declaration says of a fixed symbol.
fn properties(symbol: &Symbol) -> Option<String> {
    let properties = match symbol.kind {
        Kind::Symmetric => "$ = $'",
        Kind::Positive => "$ = $', $ > 0",
        Kind::Projection => "$ = $', $ = $^2",
        _ => return None,
    };
    Some(properties.replace('$', &symbol.name))
}

/// A numerical witness gives its point in decimals, which are meant exactly.
fn as_fractions(value: &Value) -> Value {
    let fraction = |text: &String| {
        let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (whole, places) = digits.split_once('.').unwrap_or((digits, ""));
        let is_decimal = text.parse::<f64>().is_ok();
        if is_decimal { format!("{whole}{places} 10^({exponent} - {})", places.len()) } else { text.clone() }
    };
    match value {
        Value::Scalar(entry) => Value::Scalar(fraction(entry)),
        Value::Vector(entries) => Value::Vector(entries.iter().map(fraction).collect()),
        Value::Matrix(rows) => Value::Matrix(rows.iter().map(|row| row.iter().map(fraction).collect()).collect()),
    }
}

/// Whether the evaluator could tell.
fn confirm(inequality: &Inequality, witness: &Witness) -> Checked<bool> {
    let (symbols, wrong) = (inequality.symbols(), |fault| Err((fault, format!("{witness:?}"))));
    let mut point = Point::new(&symbols, &[]).at_dims([1; 3]);
    for (name, value) in &witness.at {
        let Ok(value) = reported(&as_fractions(value)) else { return wrong(Fault::WrongWitness) };
        point.values.insert(name.clone(), value);
    }
    if symbols.iter().any(|symbol| !symbol.is_random() && !point.values.contains_key(&symbol.name)) {
        return wrong(Fault::WrongWitness);
    }
    let range = symbols.iter().filter_map(properties).chain(inequality.hypotheses.iter().cloned()).join(", ");
    if point.misses(&range) {
        return wrong(Fault::WitnessOutside);
    }
    // A probability is reported as it was sampled.
    let sides = inequality.sides().into_iter().zip([&witness.lhs, &witness.rhs]).filter(|_| !inequality.is_tail());
    for (side, stated) in sides {
        match (point.value(side), reported(stated)) {
            (Err(Gap::Beyond), _) | (_, Err(Gap::Beyond)) | (Err(_), Err(_)) => {}
            (Ok(found), Ok(stated)) if !found.differs(&stated) => {}
            _ => return wrong(Fault::WrongWitness),
        }
    }
    match inequality.holds_at(&point) {
        Some(true) => wrong(Fault::WrongWitness),
        found => Ok(found.is_some() && point.meets(&range)),
    }
}

#[test]
fn wrong_verdicts_on_inequalities_are_seen() {
    let fault = |fact, failure| claim(&Inequality::of(fact).0, failure, &mut Log::default()).err().map(|own| own.0);
    let somewhere = Point::default();
    assert_eq!(fault("0 <= x^2 at x = 0", Some(&somewhere)), Some(Fault::FalseBound));
    assert_eq!(fault("1 <= x^2 at x = 0", None), Some(Fault::FalseRefutation));
    assert_eq!(fault("1 <= x^2 at x = 0", Some(&somewhere)), None);

    let sample = wickcheck::check("claim n = 2").outcomes[0].witness().unwrap().clone();
    let if_refuted = |[a, lhs, rhs]: [&str; 3]| {
        let mut witness = sample.clone();
        witness.at = vec![("a".into(), Value::Scalar(a.into()))];
        (witness.lhs, witness.rhs) = (Value::Scalar(lhs.into()), Value::Scalar(rhs.into()));
        confirm(&Inequality::of("a^2 <= a if a <= 2 at a = 1").0, &witness).err().map(|own| own.0)
    };
    assert_eq!(if_refuted(["1.5", "9/4", "3/2"]), None);
    assert_eq!(if_refuted(["2", "5", "2"]), Some(Fault::WrongWitness));
    assert_eq!(if_refuted(["1", "1", "1"]), Some(Fault::WrongWitness));
    assert_eq!(if_refuted(["3", "9", "3"]), Some(Fault::WitnessOutside));
    assert_eq!(if_refuted(["-1", "1", "-1"]), Some(Fault::WitnessOutside));
}
