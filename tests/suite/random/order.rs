//! What inequalities need of the evaluator: the Loewner order, the spectral norm, and probabilities of two-valued laws.

use std::cmp::Ordering;

use itertools::Itertools;

use super::evaluate::Scope;
use super::formula::Formula;
use super::gap::{Found, Gap};
use super::interval::Interval;
use super::matrix::Matrix;
use super::number::Number;
use super::symbol::{Kind, Marginal};

/// A probability is summed over two to the power of this many outcomes at most.
const MOST_COINS: usize = 10;

impl Matrix {
    /// The sign of the least eigenvalue of a symmetric matrix, from its Schur complements.
    pub fn least_sign(&self) -> Found<Ordering> {
        if self.is_scalar() {
            return self.number()?.sign();
        } else if self.rows != self.cols || self.differs(&self.adjoint()) {
            return Err(Gap::Beyond);
        }
        let (size, pivot) = (self.rows - 1, self.at(0, 0).constant()?);
        let (edge, rest) = (self.rows(0, 1).columns(1, size), self.rows(1, size).columns(1, size));
        match pivot.sign()? {
            Ordering::Greater => rest.minus(&edge.adjoint().times(&edge)?.scaled(pivot.reciprocal()?)).least_sign(),
            Ordering::Equal if edge.is_zero() => Ok(rest.least_sign()?.min(Ordering::Equal)),
            Ordering::Equal if !edge.is_nonzero() => Err(Gap::Beyond),
            _ => Ok(Ordering::Less),
        }
    }

    /// Its square is exact if it is the trace or a diagonal entry of the Gram matrix, and else enclosed by bisection.
    pub fn spectral_norm(&self) -> Found<Self> {
        let gram = self.adjoint().times(self)?;
        let compared = |square: &Number| Self::from(square.clone()).minus(&gram).least_sign();
        let trace = gram.trace().number()?;
        let diagonal: Vec<_> = (0..gram.rows).map(|at| gram.at(at, at).constant()).try_collect()?;
        if let Some(square) = diagonal.iter().chain([&trace]).find(|square| compared(square) == Ok(Ordering::Equal)) {
            return Ok(square.root()?.into());
        }
        let (mut low, mut high) = (0.0, 2.0 * trace.enclosure().centre());
        for _ in 0..60 {
            let middle = f64::midpoint(low, high);
            // Off the centre, a step is not stopped by an eigenvalue that is a simple share of the trace.
            let tried = low + 0.9 * (middle - low);
            match compared(&Number::Interval(Interval::near(tried, 0.0))) {
                Ok(Ordering::Less) => low = tried,
                Ok(_) => high = tried,
                Err(_) => break,
            }
        }
        Ok(Number::Interval(Interval::around(&[low, high])).root()?.into())
    }
}

impl Scope<'_> {
    /// Of an event that compares a difference with zero.
    pub fn probability(&self, event: &Formula) -> Found<Matrix> {
        let Formula::Call(relation, _, difference) = event else { panic!("{event:?} is no event") };
        // Each entry that is drawn, with its two values and the chance of the second.
        let (mut coins, mut point) = (Vec::new(), self.point.clone());
        for symbol in self.point.symbols.iter().filter(|symbol| symbol.is_random()) {
            let (values, chance) = match &symbol.kind {
                kind if kind.is_two_valued() => ([-1, 1], Number::fraction(1, 2)),
                Kind::Independent(Marginal::Bernoulli, chance) => ([0, 1], self.point.value(&chance[0])?.number()?),
                _ => return Err(Gap::Beyond),
            };
            let (rows, cols) = (self.size(symbol.rows)?, self.size(symbol.cols)?);
            let names = match symbol.members {
                Some(count) => (1..=self.size(count)?).map(|member| format!("{}_{member}", symbol.name)).collect(),
                None => vec![symbol.name.clone()],
            };
            for name in names {
                coins.extend((0..rows * cols).map(|at| (name.clone(), at, values, chance.clone())));
                point.values.insert(name, Matrix::new(rows, cols, |_, _| Number::ZERO));
            }
        }
        if coins.len() > MOST_COINS {
            return Err(Gap::Beyond);
        }
        let mut total = Number::ZERO;
        for outcome in 0..1_usize << coins.len() {
            let mut weight = Number::ONE;
            for (place, (name, at, values, chance)) in coins.iter().enumerate() {
                let side = outcome >> place & 1;
                point.values.get_mut(name).expect("just made").entries[*at] = Number::whole(values[side]).into();
                weight = weight * if side == 1 { chance.clone() } else { Number::ONE - chance.clone() };
            }
            let sign = Scope::new(&point, self.growth, self.notes).value(&difference[0])?.number()?.sign()?;
            if relation.contains(['<', '=', '>'][(sign as isize + 1) as usize]) {
                total = total + weight;
            }
        }
        Ok(total.into())
    }
}

#[test]
fn orders_norms_and_probabilities_have_their_known_values() {
    let signs = super::symbol::Symbol::single("h", "n", "1", Kind::Independent(Marginal::Rademacher, Vec::new()));
    let point = super::point::Point::new(&[signs], &[]).at_dims([3, 1, 1]);
    assert!(point.meets("[[1, 2], [2, 4]] >= 0, [[1, 0], [0, 2]] >= I, [[2, 1], [1, 2]] < 4 I"));
    for clause in ["[[1, 2], [2, 4]] > 0", "[[0, 1], [1, 5]] >= 0", "[[2, 1], [1, 2]] <= 2 I", "[[1, 0], [0, -1]] <= 0"]
    {
        assert!(point.misses(clause), "{clause}");
    }
    // The golden ratio.
    assert!(point.meets("opnorm([[1, 1], [0, 1]]) > 1618033988/10^9, opnorm([[1, 1], [0, 1]]) < 1618033989/10^9"));
    assert!(point.meets("opnorm([[3, 0], [0, -4]]) = 4"));
    for (event, chance) in [(">=", "1/2"), (">", "1/8"), ("<=", "7/8"), ("<", "1/2")] {
        let found = point.value(&format!("Pr[h_1 + h_2 + h_3 {event} 1]")).unwrap();
        assert_eq!(found.to_string(), chance);
    }
}
