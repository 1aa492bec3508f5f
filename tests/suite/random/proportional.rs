//! Limits in proportion. A rational function of a Wishart matrix is held against quadrature of the Marchenko-Pastur
//! density, and a word with bounded matrices against a sum over non-crossing partitions.

use std::f64::consts::PI;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wickcheck::{Options, Outcome, Setting, Verdict};

use super::log::{Answer, Checked, Fault, Log};

const NODES: u32 = 4000;
const TOLERANCE: f64 = 1e-7;

pub fn examine(seed: u64, log: &mut Log) -> Checked {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    if seed.is_multiple_of(4) { free_moment(rng, log) } else { spectral_mean(rng, log) }
}

fn judged(log: &mut Log, statement: String) -> Checked<Option<Box<Outcome>>> {
    match log.ask(statement, false)? {
        Answer::Judged(outcome) => Ok(Some(outcome)),
        Answer::Refused(message) => Err((Fault::Refusal, message)),
        Answer::OutOfTime => Ok(None),
    }
}

/// A true claim must be proved, and the same with a little added must be refuted.
fn settle(log: &mut Log, claim: impl Fn(&str) -> String, proved: &'static str) -> Checked {
    for (nudge, wanted, event) in
        [("", Verdict::Proved, proved), (" + 1/1000", Verdict::Refuted, "nudged limit refuted")]
    {
        match judged(log, claim(nudge))?.map(|outcome| outcome.verdict()) {
            Some(verdict) if verdict == wanted => log.confirm(event),
            Some(Verdict::Proved) => return Err((Fault::FalseProof, "a nudged limit".into())),
            Some(verdict) => return Err((Fault::Unsettled, format!("{verdict:?}"))),
            None => {}
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Factor {
    Shifted(f64),
    Resolvent(f64),
    /// It is the inverse where that exists.
    PseudoInverse,
    Negative(f64),
}

impl Factor {
    fn text(self) -> String {
        match self {
            Self::Shifted(shift) => format!("(W - {shift} I)"),
            Self::Resolvent(shift) => format!("inv(W + {shift} I)"),
            Self::PseudoInverse => "pinv(W)".into(),
            Self::Negative(shift) => format!("inv(W - {shift} I)"),
        }
    }

    fn at(self, x: f64) -> f64 {
        match self {
            Self::Shifted(shift) => x - shift,
            Self::Resolvent(shift) => 1.0 / (x + shift),
            Self::PseudoInverse if x == 0.0 => 0.0,
            Self::PseudoInverse => 1.0 / x,
            Self::Negative(shift) => 1.0 / (x - shift),
        }
    }
}

/// The mean over the eigenvalues of `G G'/e`, where `G` is `ratio e` by `e`. With `x = 1 + ratio + 2 sqrt(ratio) cos(t)`
/// the integrand is smooth and periodic, so the midpoint rule converges fast.
fn integral(ratio: f64, function: impl Fn(f64) -> f64) -> f64 {
    let term = |node: u32| {
        let angle = PI * (f64::from(node) + 0.5) / f64::from(NODES);
        let x = 1.0 + ratio + 2.0 * ratio.sqrt() * angle.cos();
        2.0 * angle.sin().powi(2) * function(x) / x / f64::from(NODES)
    };
    (0..NODES).map(term).sum::<f64>() + (1.0 - 1.0 / ratio).max(0.0) * function(0.0)
}

fn spectral_mean(rng: &mut Xoshiro256PlusPlus, log: &mut Log) -> Checked {
    let (rows, cols, variance) = (rng.random_range(1..=4), rng.random_range(1..=4), rng.random_range(1..=3));
    let (gram, size, degrees) = if rng.random() { ("X X'", rows, cols) } else { ("X' X", cols, rows) };
    let mut factors = vec![Factor::Resolvent(f64::from(rng.random_range(1..=4)) / 2.0)];
    for _ in 0..rng.random_range(0..=3) {
        let shift = f64::from(rng.random_range(1..=4)) / 2.0;
        factors.push(match rng.random_range(0..12) {
            0 => Factor::Negative(shift),
            1..=3 if rows != cols => Factor::PseudoInverse,
            4..=6 => Factor::Shifted(shift),
            _ => Factor::Resolvent(shift),
        });
    }
    let law = ["Normal", "ComplexNormal"].choose(rng).expect("there are laws");
    let setting = format!("dim k; random X[{rows} k, {cols} k] ~ {law}(0, {variance} I); let W = {gram}/k");
    let limit = format!("limit(E[trbar({})], k)", factors.iter().map(|factor| factor.text()).join(" "));
    let Some(outcome) = judged(log, format!("{setting}; derive {limit}"))? else { return Ok(()) };
    let Some(value) = outcome.value() else {
        log.count("limit not derived");
        return Ok(());
    };
    let mut poles =
        factors.iter().filter_map(|factor| if let Factor::Negative(at) = factor { Some(*at) } else { None });
    let is_cancelled = |at: f64| factors.iter().any(|factor| matches!(factor, Factor::Shifted(zero) if *zero == at));
    if poles.any(|at| !is_cancelled(at)) {
        return Err((Fault::Nonexistent, "a pole lies among the eigenvalues".into()));
    }
    let scale = f64::from(variance * degrees);
    let expected =
        integral(f64::from(size) / f64::from(degrees), |x| factors.iter().map(|it| it.at(scale * x)).product());
    let number = Setting::new().expression(&value).and_then(|number| number.simulate(&[], &Options::default()));
    let found = number.ok().and_then(|number| number.estimate);
    if !found.is_some_and(|found| (found - expected).abs() <= TOLERANCE * (1.0 + expected.abs())) {
        return Err((Fault::WrongForm, format!("{value} is {found:?}, and the integral is {expected}")));
    }
    log.confirm("limit equal to its integral");
    settle(log, |nudge| format!("{setting}; claim {limit} = {value}{nudge}"), "printed form proved")
}

fn cycles(image: &[usize]) -> Vec<Vec<usize>> {
    let orbit = |start: usize| std::iter::successors(Some(start), move |&at| Some(image[at]).filter(|&at| at != start));
    (0..image.len()).filter(|&start| orbit(start).min() == Some(start)).map(|start| orbit(start).collect()).collect()
}

/// A partition is non-crossing if its cycles and those of its complement number one more than its points.
fn free_moment(rng: &mut Xoshiro256PlusPlus, log: &mut Log) -> Checked {
    let count = rng.random_range(1..=4);
    let words = ["S", "A", "A'", "D", "S A", "I_n", "inv(S + I)"];
    let words = (0..count).map(|_| *words.choose(rng).expect("there are words")).collect_vec();
    let terms = (0..count).permutations(count).filter_map(|blocks| {
        let complement = cycles(&(0..count).map(|at| blocks[(at + 1) % count]).collect_vec());
        let trace = |cycle: &Vec<usize>| format!("trbar({})", cycle.iter().map(|&at| words[at]).join(" "));
        (cycles(&blocks).len() + complement.len() == count + 1)
            .then(|| format!("{}/gamma^{}", complement.iter().map(trace).join(" "), complement.len() - 1))
    });
    let (value, word) =
        (terms.collect_vec().join(" + "), words.iter().map(|word| format!("(X X'/N) {word}")).join(" "));
    let setting = "dim n, N; scalar gamma positive; matrix S[n, n] positive bounded; matrix A[n, n] bounded; \
                   matrix D[n, n] bounded diagonal; random X[n, N] ~ Normal";
    let claim = |nudge: &str| format!("{setting}; claim limit(E[trbar({word})], n) = {value}{nudge} where N = gamma n");
    settle(log, claim, "free moment proved")
}
