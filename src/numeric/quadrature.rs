//! From moments to a real law that has them, by Gauss quadrature.
//!
//! The orthogonal polynomials of a law obey p_{j+1} = (x - a_j) p_j - b_j p_{j-1}. The moment of order 2j fixes b_j,
//! and the next one a_j. Moments belong to a real law if no b_j is negative, and one that is zero fixes all the rest.

use crate::point::Array;

/// A moment within this share of its least value is on the edge, and a later one must then be this close to its own.
const ON_EDGE: f64 = 1e-11;
const CONSISTENT: f64 = 1e-9;

/// How to go on where the known moments end, in units of the standard deviation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tails {
    /// The next a_j, which after the variance is the skewness. Later ones are half of it.
    pub skew: f64,
    /// The next b_j, which after the variance is the kurtosis less its least value.
    pub weight: f64,
    /// The later b_j.
    pub rest: f64,
}

impl Tails {
    pub fn to_array(self) -> Array {
        Array { rows: 1, cols: 3, entries: vec![self.skew, self.weight, self.rest] }
    }

    pub fn from_array(array: &Array) -> Self {
        Self { skew: array.entries[0], weight: array.entries[1], rest: array.entries[2] }
    }
}

/// The three-term recurrence of the orthogonal polynomials of a law of mean zero.
#[derive(Clone, Debug)]
pub(super) struct Recurrence {
    deviation: f64,
    /// a_0, b_1, a_1, b_2 and so on, of the standardised law: one for each moment.
    coefficients: Vec<f64>,
    /// How many of them come from `Tails`.
    chosen: usize,
}

impl Recurrence {
    /// From the moments from the second on, if a real law has them.
    pub fn new(moments: &[f64]) -> Option<Self> {
        let variance = moments.first().copied().filter(|variance| (0.0..f64::INFINITY).contains(variance))?;
        let deviation = if variance > 0.0 { variance.sqrt() } else { 1.0 };
        let mut recurrence = Self { deviation, coefficients: vec![0.0, f64::from(variance > 0.0)], chosen: 0 };
        moments[1..].iter().all(|&moment| recurrence.accept(moment)).then_some(recurrence)
    }

    /// Takes this as the next moment, if it can be.
    pub fn accept(&mut self, moment: f64) -> bool {
        let excess = moment / self.unit() - self.paths(|coefficient| coefficient);
        let share = excess.abs() / self.paths(f64::abs).max(1.0);
        let coefficient = match (self.slope(), self.is_next_even()) {
            (0.0, _) if share <= CONSISTENT => 0.0,
            (_, true) if share <= ON_EDGE => 0.0,
            (slope, is_even) if (excess / slope).is_finite() && (excess > 0.0 || !is_even) => excess / slope,
            _ => return false,
        };
        self.coefficients.push(coefficient);
        true
    }

    /// Chooses the next moment.
    pub fn extend(&mut self, tails: Tails) -> f64 {
        let coefficient = match (self.is_next_even(), self.chosen < 2) {
            (false, true) => tails.skew,
            (false, false) => tails.skew / 2.0,
            (true, true) => tails.weight,
            (true, false) => tails.rest,
        };
        let moment = self.unit() * (self.paths(|coefficient| coefficient) + self.slope() * coefficient);
        self.coefficients.push(coefficient);
        self.chosen += 1;
        moment
    }

    /// A row of `count` values over a row of their probabilities, of which only those that are not needed are zero.
    /// These are the eigenvalues of the Jacobi matrix, and the squared first entries of its eigenvectors.
    pub fn atoms(mut self, count: usize, tails: Option<Tails>) -> Option<Array> {
        while let Some(tails) = tails.filter(|_| self.coefficients.len() < 2 * count - 1) {
            self.extend(tails);
        }
        let needed = (1..count).take_while(|&level| self.coefficient(2 * level - 1) > 0.0).count() + 1;
        let jacobi = Array::tabulate(needed, needed, |row, col| match row.abs_diff(col) {
            0 => self.coefficient(row + col),
            1 => self.coefficient(row + col).sqrt(),
            _ => 0.0,
        });
        let (values, vectors) = jacobi.eigen()?;
        Some(Array::tabulate(2, count, |row, at| match row {
            _ if at >= needed => 0.0,
            0 if values[at].abs() < 1e-14 * jacobi.peak() => 0.0,
            0 => self.deviation * values[at],
            _ => vectors.entry(0, at).powi(2).max(f64::MIN_POSITIVE),
        }))
    }

    fn coefficient(&self, at: usize) -> f64 {
        self.coefficients.get(at).copied().unwrap_or(0.0)
    }

    fn is_next_even(&self) -> bool {
        self.coefficients.len() % 2 == 1
    }

    fn unit(&self) -> f64 {
        self.deviation.powi(self.coefficients.len() as i32 + 1)
    }

    /// The derivative of the next moment in its coefficient.
    fn slope(&self) -> f64 {
        self.coefficients.iter().skip(1).step_by(2).product()
    }

    /// The next moment if its coefficient is zero, as a sum over Motzkin paths.
    fn paths(&self, weight: fn(f64) -> f64) -> f64 {
        let (order, coefficient) = (self.coefficients.len() + 1, |at| weight(self.coefficient(at)));
        let step = |sums: Vec<f64>, _| {
            let sum = |level: usize| sums.get(level).copied().unwrap_or(0.0);
            let arriving = |level: usize| {
                level.checked_sub(1).map_or(0.0, sum)
                    + coefficient(2 * level) * sum(level)
                    + coefficient(2 * level + 1) * sum(level + 1)
            };
            (0..=order / 2).map(arriving).collect()
        };
        (0..order).fold(vec![1.0], step)[0]
    }
}
