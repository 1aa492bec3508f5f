//! Rates between formulas that are not negative. The evaluator works with logarithms, so it can take the variable as far
//! as `exp(10^9)`.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wickcheck::{Value, Verdict};

use super::log::{Answer, Checked, Fault, Log};

/// The logarithms of the two values of the variable at which the ratio is taken.
const NEAR: f64 = 1e5;
const FAR: f64 = 1e9;
const TOLERANCE: f64 = 0.1;
const GRID: [f64; 5] = [0.25, 0.5, 1.0, 1.5, 2.0];

#[derive(Clone, Copy)]
struct Point {
    a: f64,
    b: f64,
    c: f64,
}

type Written<T> = (&'static str, fn(Point) -> T);

const EXPONENTS: [Written<f64>; 9] = [
    ("1", |_| 1.0),
    ("2", |_| 2.0),
    ("1/2", |_| 0.5),
    ("-1", |_| -1.0),
    ("a", |at| at.a),
    ("b", |at| at.b),
    ("-a", |at| -at.a),
    ("a - b", |at| at.a - at.b),
    ("1/b", |at| 1.0 / at.b),
];
const DECAYS: [Written<f64>; 4] = [("1", |_| 1.0), ("2", |_| 2.0), ("a", |at| at.a), ("2 b", |at| 2.0 * at.b)];
const RANGES: [Written<bool>; 6] = [
    ("a > 0, b > 0", |_| true),
    ("a >= b", |at| at.a >= at.b),
    ("a > b, c > 0", |at| at.a > at.b && at.c > 0.0),
    ("a > 1, b > 1", |at| at.a > 1.0 && at.b > 1.0),
    ("a >= 1, b >= 1/2", |at| at.a >= 1.0 && at.b >= 0.5),
    ("a < 1, b > 1, c > 0", |at| at.a < 1.0 && at.b > 1.0 && at.c > 0.0),
];

#[derive(Clone)]
enum Term {
    Number(u8),
    Power(Written<f64>),
    Logarithm,
    /// Times `c^2`, which may be zero, and plus the second.
    Weighted(Box<[Term; 2]>),
    Sum(Box<[Term; 2]>),
    Product(Box<[Term; 2]>),
    Quotient(Box<[Term; 2]>),
    Root(Box<Term>),
    /// The sum of `j^-p/(j^-q + 1/t)^2`.
    Spectral(Written<f64>, Written<f64>),
}

fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

/// The logarithm of the integral of `exp(f)`, for a concave `f`, which is halved until it is straight.
fn log_integral(f: &impl Fn(f64) -> f64, low: f64, high: f64) -> f64 {
    let (middle, ends) = (low.midpoint(high), [f(low), f(high)]);
    if (f(middle) - ends[0].midpoint(ends[1])).abs() > 1e-3 {
        return log_sum(log_integral(f, low, middle), log_integral(f, middle, high));
    }
    let fall = (ends[0] - ends[1]).abs().max(1e-3);
    ends[0].max(ends[1]) + ((high - low) * -(-fall).exp_m1() / fall).ln()
}

impl Term {
    fn random(rng: &mut Rng, depth: u8) -> Self {
        let kind = rng.random_range(if depth == 0 { 0..8 } else { 5..15 });
        let mut pair = || Box::new([0; 2].map(|_| Self::random(rng, depth - 1)));
        match kind {
            8 => Self::Weighted(pair()),
            9..=11 => Self::Sum(pair()),
            12 => Self::Product(pair()),
            13 => Self::Quotient(pair()),
            14 => Self::Root(Box::new(Self::random(rng, depth - 1))),
            0 => Self::Number(rng.random_range(1..4)),
            1 => Self::Logarithm,
            5 => Self::Spectral(*DECAYS.choose(rng).unwrap(), *DECAYS.choose(rng).unwrap()),
            _ => Self::Power(*EXPONENTS.choose(rng).unwrap()),
        }
    }

    /// With some terms left out, so that it may well have the same rate.
    fn pruned(&self, rng: &mut Rng) -> Self {
        let mut both = |pair: &[Term; 2]| Box::new(pair.each_ref().map(|term| term.pruned(rng)));
        match self {
            Self::Product(pair) => Self::Product(both(pair)),
            Self::Quotient(pair) => Self::Quotient(both(pair)),
            Self::Sum(pair) | Self::Weighted(pair) => pair.choose(rng).unwrap().pruned(rng),
            Self::Root(square) => Self::Root(Box::new(square.pruned(rng))),
            Self::Spectral(..) => Self::Power(*EXPONENTS.choose(rng).unwrap()),
            leaf => leaf.clone(),
        }
    }

    fn text(&self, t: &str) -> String {
        let joined = |sign: &str, pair: &[Term; 2]| format!("({}){sign}({})", pair[0].text(t), pair[1].text(t));
        match self {
            Self::Number(number) => number.to_string(),
            Self::Power(exponent) => format!("{t}^({})", exponent.0),
            Self::Logarithm => format!("log(1 + {t})"),
            Self::Weighted(pair) => format!("c^2 * {}", joined(" + ", pair)),
            Self::Sum(pair) => joined(" + ", pair),
            Self::Product(pair) => joined(" * ", pair),
            Self::Quotient(pair) => joined("/", pair),
            Self::Root(square) => format!("sqrt({})", square.text(t)),
            Self::Spectral(p, q) => format!("sum(j in 1..infinity, j^(-{})/(j^(-{}) + 1/{t})^2)", p.0, q.0),
        }
    }

    /// Nothing if a sum diverges. That of a sum is right up to a constant.
    fn logarithm(&self, at: Point, log_t: f64) -> Option<f64> {
        let both = |pair: &[Term; 2]| pair[0].logarithm(at, log_t).zip(pair[1].logarithm(at, log_t));
        match self {
            Self::Number(number) => Some(f64::from(*number).ln()),
            Self::Power(exponent) => Some(exponent.1(at) * log_t),
            Self::Logarithm => Some(log_t.ln()),
            Self::Weighted(pair) => both(pair).map(|(a, b)| log_sum(a + (at.c * at.c).ln(), b)),
            Self::Sum(pair) => both(pair).map(|(a, b)| log_sum(a, b)),
            Self::Product(pair) => both(pair).map(|(a, b)| a + b),
            Self::Quotient(pair) => both(pair).map(|(a, b)| a - b),
            Self::Root(square) => Some(square.logarithm(at, log_t)? / 2.0),
            Self::Spectral(p, q) => {
                let (p, q) = (p.1(at), q.1(at));
                let mass = |x: f64| (1.0 - p) * x - 2.0 * log_sum(-q * x, -log_t);
                (p > 1.0).then(|| log_integral(&mass, 0.0, 2.0 * log_t / q))
            }
        }
    }
}

fn holds(sides: &[Term; 2], relation: &str, at: Point) -> bool {
    let ratio = |log_t| Some(sides[0].logarithm(at, log_t)? - sides[1].logarithm(at, log_t)?);
    ratio(NEAR).zip(ratio(FAR)).is_some_and(|(near, far)| match relation {
        "asymp" => (far - near).abs() < TOLERANCE,
        "lesssim" => far - near < TOLERANCE,
        "gtrsim" => near - far < TOLERANCE,
        _ => far.abs() < 1e-3,
    })
}

/// 1 for a symbol that the statement lacks.
fn coordinate(at: &[(String, Value)], name: &str) -> Option<f64> {
    let Some((_, Value::Scalar(text))) = at.iter().find(|entry| entry.0 == name) else { return Some(1.0) };
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
}

pub fn examine(seed: u64, log: &mut Log) -> Checked {
    let rng = &mut Rng::seed_from_u64(seed);
    let left = Term::random(rng, 2);
    let sides = [left.clone(), left.pruned(rng)];
    let ways = [("n", "n -> infinity"), ("u", "u -> infinity"), ("(1/u)", "u -> 0")];
    let (&(t, clause), range) = (ways.choose(rng).unwrap(), RANGES.choose(rng).unwrap());
    let [left, right] = sides.each_ref().map(|side| side.text(t));
    let relations = ["~", "asymp", "lesssim", "gtrsim"];
    let relation = *relations[usize::from(left.contains("sum"))..].choose(rng).unwrap();
    let claim = format!("claim {left} {relation} {right} if {} as {clause}", range.0);
    let outcome = match log.ask(format!("dim n; scalar a, b, u positive; scalar c; {claim}"), false)? {
        Answer::Judged(outcome) => outcome,
        Answer::Refused(message) => return Err((Fault::Refusal, message)),
        Answer::OutOfTime => return Ok(()),
    };
    match (outcome.verdict(), outcome.witness()) {
        (Verdict::Proved, _) => {
            log.confirm("rate proved");
            let grid = itertools::iproduct!(GRID, GRID, [-2.0, 0.0, 1.0]).map(|(a, b, c)| Point { a, b, c });
            match grid.filter(|&at| range.1(at)).find(|&at| !holds(&sides, relation, at)) {
                Some(Point { a, b, c }) => Err((Fault::FalseProof, format!("at a = {a}, b = {b}, c = {c}"))),
                None => Ok(()),
            }
        }
        (_, Some(witness)) => {
            let [Some(a), Some(b), Some(c)] = ["a", "b", "c"].map(|name| coordinate(&witness.at, name)) else {
                return Ok(());
            };
            log.confirm("witness of a rate re-evaluated");
            match (Point { a, b, c }) {
                at if !range.1(at) => Err((Fault::WitnessOutside, format!("{witness:?}"))),
                at if holds(&sides, relation, at) => Err((Fault::WrongWitness, format!("{witness:?}"))),
                _ => Ok(()),
            }
        }
        _ => {
            log.count("rate undecided");
            Ok(())
        }
    }
}
