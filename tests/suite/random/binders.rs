//! `limit`, `series`, `diff`, `argmin`, `min` and `solve`, by evaluating the body with a new value for the variable.

use std::ops::Range;

use itertools::Itertools;

use super::evaluate::Scope;
use super::formula::Formula;
use super::gap::{Found, Gap};
use super::matrix::Matrix;
use super::number::Number;
use super::series::Series;
use super::symbol::Kind;

/// A matrix of series in the variable of one binder.
pub struct Expansion {
    matrix: Matrix,
    level: usize,
}

impl Expansion {
    fn coefficient(&self, power: i32) -> Found<Matrix> {
        self.matrix.map(|monomial, value| Ok((monomial.clone(), Series::of(&value, self.level).coefficient(power)?)))
    }

    /// Those that may have a coefficient, and one more, which shows whether the series ends there.
    fn powers(&self) -> Range<i32> {
        let entries = self.matrix.terms().map(|term| Series::of(&term.1, self.level));
        let ends = entries.flat_map(|series| [series.lowest, series.end() + 1]).minmax();
        ends.into_option().map_or(0..0, |(lowest, end)| lowest..end)
    }

    fn limit(&self) -> Found<Matrix> {
        for power in self.powers().start..0 {
            let coefficient = self.coefficient(power)?;
            if !coefficient.is_zero() {
                return Err(if coefficient.is_nonzero() { Gap::Missing } else { Gap::Beyond });
            }
        }
        self.coefficient(0)
    }

    /// The leading terms that are not zero, with this value for the variable.
    fn leading(&self, count: usize, variable: &Matrix) -> Found<Matrix> {
        let terms = self.powers().map(|power| Ok((power, self.coefficient(power)?)));
        let mut terms = terms.filter_ok(|term| !term.1.is_zero()).take(count);
        terms.try_fold(self.matrix.scaled(Number::ZERO), |sum, term: Found<_>| {
            let (power, coefficient) = term?;
            let base = if power > 0 { variable.inverse()? } else { variable.clone() };
            let term = coefficient.times(&base.pow(power.unsigned_abs() as usize)?)?;
            if coefficient.is_nonzero() { Ok(sum.plus(&term)) } else { Err(Gap::Beyond) }
        })
    }
}

/// The mean of a squared norm has no negative leading coefficient, though generic values cannot show that.
fn is_mean_square(body: &Formula) -> bool {
    match body {
        Formula::Call(function, _, arguments) => function == "E" && is_mean_square(&arguments[0]),
        Formula::Binary('+', first, second) => is_mean_square(first) && is_mean_square(second),
        Formula::Binary('^', base, _) => matches!(&**base, Formula::Call(function, ..) if function == "norm"),
        _ => false,
    }
}

impl<'a> Scope<'a> {
    pub fn binder(&self, function: &str, arguments: &'a [Formula]) -> Found<Matrix> {
        let [body, Formula::Name(name), rest @ ..] = arguments else { panic!("`{function}` has no variable") };
        let at_infinity = |scope: &Self| scope.expansion(body, name, Series::power(self.level(), -1).into());
        match function {
            "limit" => self.with_any_growth(|scope| at_infinity(scope)?.limit()),
            "series" => {
                let (count, outer) = (self.count(&rest[0])?, self.named(name)?);
                self.with_any_growth(|scope| at_infinity(scope)?.leading(count, &outer))
            }
            "diff" => self.derivative(body, name),
            "solve" => self.solution(body, name),
            "min" => self.at(body, name, self.minimiser(body, name, false)?),
            _ => self.minimiser(body, name, true),
        }
    }

    /// The leading power of a variable that grows, and its coefficient. Nothing if the body is zero throughout.
    pub fn leading_term(&self, body: &'a Formula, name: &'a str) -> Found<Option<(i32, Number)>> {
        let value = self.at(body, name, Series::power(self.level(), -1).into())?.number()?;
        let series = Series::of(&value, self.level());
        match series.leading()? {
            _ if value.is_zero() => Ok(None),
            leading if leading.is_nonzero() => Ok(Some((-series.lowest, leading.clone()))),
            _ => Err(Gap::Beyond),
        }
    }

    /// That of a binder in this scope.
    fn level(&self) -> usize {
        self.bound.len() + 1
    }

    fn at(&self, body: &'a Formula, name: &'a str, value: Matrix) -> Found<Matrix> {
        let mut inner = self.clone();
        inner.bound.push((name, value));
        inner.value(body).map_err(|gap| if gap == Gap::Grows(self.level()) { Gap::Beyond } else { gap })
    }

    fn expansion(&self, body: &'a Formula, name: &'a str, value: Matrix) -> Found<Expansion> {
        Ok(Expansion { matrix: self.at(body, name, value)?, level: self.level() })
    }

    /// An orthogonal basis of the values of a variable.
    fn directions(&self, name: &str) -> Found<Vec<Matrix>> {
        let (Matrix { rows, cols, .. }, kind) = (self.named(name)?, self.symbol(name).map(|symbol| &symbol.kind));
        let direction = |(row, col)| {
            let single = Matrix::new(rows, cols, |i, j| Number::from(usize::from((i, j) == (row, col))));
            match kind {
                Some(Kind::Symmetric | Kind::Positive) if row < col => Some(single.plus(&single.transposed())),
                Some(Kind::Symmetric | Kind::Positive | Kind::Diagonal(_)) => (row == col).then_some(single),
                _ => Some(single),
            }
        };
        Ok((0..rows).cartesian_product(0..cols).filter_map(direction).collect())
    }

    fn derivative(&self, body: &'a Formula, name: &'a str) -> Found<Matrix> {
        let (centre, directions) = (self.named(name)?, self.directions(name)?);
        let value = self.at(body, name, centre.clone())?;
        let slope = |direction: &Matrix, sign: Number| {
            let step = direction.scaled(Series::power(self.level(), 1) * sign.clone());
            // Whether there is a derivative at the edge of the body's domain is a matter of convention.
            let beside = self.expansion(body, name, centre.plus(&step)).map_err(|_| Gap::Beyond)?;
            if beside.limit()?.differs(&value) { Err(Gap::Missing) } else { Ok(beside.coefficient(1)?.scaled(sign)) }
        };
        let may_bend = body.has(&|word| matches!(word, "sqrt" | "argmin" | "norm"));
        let terms = directions.iter().map(|direction| {
            let forward = slope(direction, Number::ONE)?;
            if may_bend && slope(direction, -Number::ONE)?.differs(&forward) {
                return Err(Gap::Pole);
            }
            // The directions are orthogonal, so their squared lengths give the dual basis.
            let dual = direction.times(&direction.times(&direction.transposed())?.trace().inverse()?)?;
            forward.times(&if value.is_scalar() { dual } else { dual.transposed() })
        });
        terms.reduce(|sum, term| Ok(sum?.plus(&term?))).expect("there is a direction")
    }

    /// The vertex of the quadratic through some values of the body, if a generic value lies on that too.
    fn minimiser(&self, body: &'a Formula, name: &'a str, must_be_single: bool) -> Found<Matrix> {
        let directions = self.directions(name)?;
        let (count, generic) = (directions.len(), self.generic_coordinates(directions.len()));
        let control = self.at(body, name, spanned(&directions, &generic)?)?;
        let at = |value: Matrix| self.at(body, name, value).map_err(|_| Gap::Beyond);
        let constant = at(directions[0].scaled(Number::ZERO))?;
        let change = |place: Matrix| Ok(at(place)?.minus(&constant));
        let ahead: Vec<_> = directions.iter().map(|own| change(own.clone())).try_collect()?;
        let mixed =
            |(j, k): (usize, usize)| Ok(change(directions[j].plus(&directions[k]))?.minus(&ahead[j]).minus(&ahead[k]));
        let mixed: Vec<_> = (0..count).cartesian_product(0..count).map(mixed).collect::<Found<_>>()?;
        let mut curvature = Matrix::new(count, count, |j, k| mixed[j * count + k].at(0, 0).clone());
        let half = curvature.scaled(Number::fraction(1, 2));
        let slope = Matrix::new(count, 1, |j, _| ahead[j].minus(&half.rows(j, 1).columns(j, 1)).at(0, 0).clone());
        if generic.transposed().times(&half.times(&generic)?.plus(&slope))?.plus(&constant).differs(&control) {
            return Err(Gap::Beyond);
        }
        // Along a level valley all points are as low. Bending it upwards picks one of them.
        if !must_be_single && curvature.rank()? < count {
            let valley = Matrix::identity(count).minus(&curvature.pseudoinverse()?.0.times(&curvature)?);
            if valley.times(&slope)?.is_zero() {
                curvature = curvature.plus(&valley);
            }
        }
        // The last entry of the inverse of a leading block has the sign of a pivot.
        for size in 1..=count {
            let block = curvature.rows(0, size).columns(0, size);
            let pivot = if size == 1 { block } else { block.inverse()?.rows(size - 1, 1).columns(size - 1, 1) };
            if !(is_mean_square(body) && pivot.is_nonzero() || self.sign(&pivot)?.is_gt()) {
                return Err(Gap::Missing);
            }
        }
        let mut least = spanned(&directions, &curvature.inverse()?.times(&slope)?.scaled(-Number::ONE))?;
        // A parabola whose vertex lies beyond a stated bound is least at that bound.
        for (_, side, bound) in self.point.bounds.iter().filter(|bound| bound.0 == name) {
            let bound = self.value(bound)?;
            if self.sign(&least.minus(&bound))? == *side {
                least = bound;
            }
        }
        Ok(least)
    }

    /// The one value at which the body is zero, if it is affine.
    fn solution(&self, body: &'a Formula, name: &'a str) -> Found<Matrix> {
        let directions = self.directions(name)?;
        let at = |value| self.at(body, name, value).map(|own| Matrix { rows: own.entries.len(), cols: 1, ..own });
        let constant = at(directions[0].scaled(Number::ZERO))?;
        let ahead: Vec<_> = directions.iter().map(|own| Ok(at(own.clone())?.minus(&constant))).collect::<Found<_>>()?;
        let slopes = Matrix::new(constant.rows, ahead.len(), |row, col| ahead[col].at(row, 0).clone());
        let generic = self.generic_coordinates(directions.len());
        if slopes.times(&generic)?.plus(&constant).differs(&at(spanned(&directions, &generic)?)?) {
            return Err(Gap::Beyond);
        }
        let (inverse, rank) = slopes.pseudoinverse()?;
        let coordinates = inverse.times(&constant)?.scaled(-Number::ONE);
        if rank < directions.len() {
            return Err(Gap::Pole);
        }
        let is_missed = slopes.times(&coordinates)?.plus(&constant).is_nonzero();
        if is_missed { Err(Gap::Missing) } else { spanned(&directions, &coordinates) }
    }

    fn generic_coordinates(&self, count: usize) -> Matrix {
        Matrix::new(count, 1, |row, _| Number::generic_for(self.level() + (row << 4)))
    }
}

fn spanned(directions: &[Matrix], coordinates: &Matrix) -> Found<Matrix> {
    let terms = directions.iter().enumerate().map(|(at, direction)| coordinates.rows(at, 1).times(direction));
    terms.reduce(|sum, term| Ok(sum?.plus(&term?))).expect("there is a direction")
}
