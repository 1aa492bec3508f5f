//! Tail bounds from exact moments. No premise divides by what may be zero, so none leaves out a value that is claimed.

use super::{IS_WITHIN, Method, Premise, Tail, premise};
use crate::model::{Function, NodeId, Op, Relation};

pub(super) fn low(tail: &mut Tail) -> Vec<Method> {
    let (below, zero) = (if tail.is_closed { Relation::Less } else { Relation::AtMost }, tail.number(0));
    let premises = vec![
        premise(tail.value, below, tail.threshold, "This one cannot"),
        premise(zero, tail.relation, tail.bound, IS_WITHIN),
    ];
    let never =
        Method { name: "An event that cannot happen has probability 0".into(), quantities: Vec::new(), premises };
    let for_norms = [tail.under_modulus().map(|inner| chebyshev(tail, inner)), frobenius(tail)];
    for_norms.into_iter().flatten().chain([markov(tail, 1), cantelli(tail), markov(tail, 2), never]).collect()
}

pub(super) fn high(tail: &mut Tail) -> Vec<Method> {
    vec![
        exact(tail),
        markov(tail, 4),
        central(tail, 4),
        markov(tail, 3),
        markov(tail, 6),
        central(tail, 6),
        markov(tail, 8),
    ]
}

pub(super) fn exponential(tail: &mut Tail) -> Vec<Method> {
    let modulus = tail.under_modulus();
    vec![chernoff(tail, modulus.unwrap_or(tail.value), 1 + usize::from(modulus.is_some()))]
}

/// That a moment is at most the bound times a scale. At a distance of zero it is 0, and so is the probability of an
/// event that is open.
fn within(tail: &mut Tail, moment: NodeId, scale: NodeId, distance: NodeId, is_far: &'static str) -> Vec<Premise> {
    let (most, zero) = (tail.times(&[tail.bound, scale]), tail.number(0));
    let mut premises =
        vec![premise(distance, if tail.is_closed { Relation::Greater } else { Relation::AtLeast }, zero, is_far)];
    premises.push(premise(moment, tail.relation, most, IS_WITHIN));
    premises.extend(
        (!tail.is_closed).then(|| premise(tail.bound, Relation::AtLeast, zero, "The claimed bound is not negative")),
    );
    premises
}

const IS_BEYOND: &str = "The threshold lies beyond the mean";

fn variance(tail: &mut Tail, of: NodeId) -> NodeId {
    tail.add(Op::Covariance { over: tail.over.clone(), left: of, right: of })
}

fn markov(tail: &mut Tail, power: u32) -> Method {
    let base = tail.under_modulus().filter(|_| power.is_multiple_of(2)).unwrap_or(tail.value);
    let (body, scale, zero) = (tail.power(base, power), tail.power(tail.threshold, power), tail.number(0));
    let moment = tail.mean(body);
    let mut premises = within(tail, moment, scale, tail.threshold, "The threshold lies beyond 0");
    premises.extend((power % 2 == 1).then(|| premise(base, Relation::AtLeast, zero, "The variable is not negative")));
    let (name, quantity) = match (power, base == tail.value) {
        (1, _) => ("Markov's inequality applies".into(), ", with the mean "),
        (2, false) => ("Chebyshev's inequality applies".into(), ", with the second moment "),
        _ => (format!("Markov's inequality applies to the power {power}"), ", which has the mean "),
    };
    Method { name, quantities: vec![(quantity, moment)], premises }
}

/// The squared operator norm is at most the sum of the squared entries.
fn frobenius(tail: &mut Tail) -> Option<Method> {
    let Op::Apply(Function::OpNorm, matrix) = tail.model.node(tail.value).op else { return None };
    let (body, scale) = (tail.add(Op::SquaredNorm(matrix)), tail.power(tail.threshold, 2));
    let moment = tail.mean(body);
    let premises = within(tail, moment, scale, tail.threshold, "The threshold lies beyond 0");
    let name =
        "Markov's inequality applies to the squared Frobenius norm, which is at least the squared operator norm".into();
    Some(Method { name, quantities: vec![(", with the mean ", moment)], premises })
}

/// The mean of the event's indicator may have a closed form.
fn exact(tail: &mut Tail) -> Method {
    let (one, sides) = (tail.number(1), [tail.value, tail.threshold]);
    let excess = tail.minus(sides[usize::from(tail.is_closed)], sides[usize::from(!tail.is_closed)]);
    let indicator = tail.add(Op::Apply(Function::Step, excess));
    let mean = tail.mean(indicator);
    let probability = if tail.is_closed { tail.minus(one, mean) } else { mean };
    let premises = vec![premise(probability, tail.relation, tail.bound, "That is within the bound that is claimed")];
    Method { name: "The probability of the tail".into(), quantities: vec![(" is ", probability)], premises }
}

/// Of `abs(a)`, which passes the threshold only if `a` is far from its mean.
fn chebyshev(tail: &mut Tail, inner: NodeId) -> Method {
    let mean = tail.mean(inner);
    let size = tail.add(Op::Apply(Function::Abs, mean));
    let distance = tail.minus(tail.threshold, size);
    let (moment, scale) = (variance(tail, inner), tail.power(distance, 2));
    let quantities = vec![(", with the mean ", mean), (" and the variance ", moment)];
    Method {
        name: "Chebyshev's inequality applies".into(),
        quantities,
        premises: within(tail, moment, scale, distance, IS_BEYOND),
    }
}

/// Cantelli's bound is at least as strong as Chebyshev's on one side.
fn cantelli(tail: &mut Tail) -> Method {
    let mean = tail.mean(tail.value);
    let distance = tail.minus(tail.threshold, mean);
    let (moment, square) = (variance(tail, tail.value), tail.power(distance, 2));
    let scale = tail.add(Op::Add(vec![moment, square]));
    let name = "Cantelli's one-sided form of Chebyshev's inequality applies".into();
    let quantities = vec![(", with the mean ", mean), (" and the variance ", moment)];
    Method { name, quantities, premises: within(tail, moment, scale, distance, IS_BEYOND) }
}

fn central(tail: &mut Tail, power: u32) -> Method {
    let mean = tail.mean(tail.value);
    let [deviation, distance] = [tail.value, tail.threshold].map(|side| tail.minus(side, mean));
    let (body, scale) = (tail.power(deviation, power), tail.power(distance, power));
    let moment = tail.mean(body);
    let name = format!("Markov's inequality applies to the power {power} of the deviation");
    let quantities = vec![(" from the mean ", mean), (", with the moment ", moment)];
    Method { name, quantities, premises: within(tail, moment, scale, distance, IS_BEYOND) }
}

/// Markov's inequality on `exp(s a)` for each of so many tails, with the `s` that is best for a Gaussian.
fn chernoff(tail: &mut Tail, value: NodeId, tails: usize) -> Method {
    let (mean, spread, zero) = (tail.mean(value), variance(tail, value), tail.number(0));
    let distance = if tails == 1 { tail.minus(tail.threshold, mean) } else { tail.threshold };
    let (rate, opposite) = (tail.add(Op::Divide(distance, spread)), tail.add(Op::Negate(value)));
    let terms = [value, opposite].into_iter().take(tails).map(|side| {
        let excess = tail.minus(side, tail.threshold);
        let exponent = tail.times(&[rate, excess]);
        let body = tail.add(Op::Apply(Function::Exp, exponent));
        tail.mean(body)
    });
    let terms: Vec<_> = terms.collect();
    let total = if let [only] = terms[..] { only } else { tail.add(Op::Add(terms)) };
    let premises = vec![
        premise(distance, Relation::AtLeast, zero, "The rate is not negative"),
        premise(spread, Relation::Greater, zero, "The variance is positive"),
        premise(total, tail.relation, tail.bound, IS_WITHIN),
    ];
    let quantities = vec![(", at the rate ", rate), (", and gives ", total)];
    Method { name: "Chernoff's bound applies".into(), quantities, premises }
}
