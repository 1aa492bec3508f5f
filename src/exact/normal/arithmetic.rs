//! Sums, products and transposes of forms.

use itertools::Itertools;
use num_rational::BigRational;
use rustc_hash::FxHashMap;

use super::Algebra;
use crate::algebra::{Atom, Fraction, Monomial};
use crate::budget::Exhausted;
use crate::domain::Shape;
use crate::form::{Form, Letter, Word};
use crate::{Exact, Stop};

const LONGEST_WORD: usize = 1 << 16;

impl Algebra {
    pub fn letter(&mut self, letter: Letter) -> Exact<Form> {
        self.word(&[letter])
    }

    /// The normal form of a word that is not empty.
    pub fn word(&mut self, word: &[Letter]) -> Exact<Form> {
        let shape = self.alphabet.shape(word);
        self.combination(shape, vec![(word.into(), Fraction::integer(1))])
    }

    /// The normal form of a sum of any words of this shape.
    pub fn combination(&mut self, shape: Shape, mut pending: Vec<(Word, Fraction)>) -> Exact<Form> {
        let mut done = Vec::new();
        while let Some((word, coefficient)) = pending.pop() {
            self.budget.admit((pending.len() + done.len()) * 512)?;
            if word.len() > LONGEST_WORD {
                return Err(Exhausted::Size("a product would have more than 65,536 matrix factors").into());
            }
            let (word, scalar) = self.without_scalars(&word, &shape)?;
            let coefficient = self.product(&coefficient, &scalar)?;
            let Some(rewritten) = self.rewritten(&word)? else {
                done.push((word, coefficient));
                continue;
            };
            for (word, factor) in rewritten.iter() {
                pending.push((word.clone(), self.product(&coefficient, factor)?));
            }
        }
        self.collect(shape, done)
    }

    /// Cuts out what lies between the first and the last passage through size 1.
    fn without_scalars(&mut self, word: &[Letter], shape: &Shape) -> Exact<(Word, Fraction)> {
        let (mut word, negative) = self.alphabet.unskewed(word);
        let size_at = |at: &usize| word.get(*at).map_or(&shape.cols, |&letter| self.alphabet.rows(letter));
        let scalar = match (0..=word.len()).filter(|at| size_at(at).is_one()).minmax() {
            itertools::MinMaxResult::MinMax(first, last) => {
                let inner: Word = word.drain(first..last).collect();
                self.trace_of(&inner)?
            }
            _ => Fraction::integer(1),
        };
        Ok((word, if negative { scalar.negated() } else { scalar }))
    }

    /// Adds up terms whose words are in normal form already.
    pub fn collect(&self, shape: Shape, terms: impl IntoIterator<Item = (Word, Fraction)>) -> Exact<Form> {
        let mut form = Form::collect(shape, terms, &self.budget)?;
        // A common denominator may have brought two copies of a root together.
        if !self.rules.squares.is_empty() || !self.rules.phases.is_empty() {
            form.terms
                .values_mut()
                .try_for_each(|scalar| self.without_squares(scalar.clone()).map(|reduced| *scalar = reduced))?;
            form.terms.retain(|_, scalar| !scalar.is_zero());
        }
        Ok(form)
    }

    pub fn add(&self, shape: &Shape, forms: impl IntoIterator<Item = Form>) -> Exact<Form> {
        self.collect(shape.clone(), forms.into_iter().flat_map(|form| form.terms))
    }

    pub fn subtract(&self, left: &Form, right: &Form) -> Exact<Form> {
        self.add(&left.shape, [left.clone(), right.negated()])
    }

    pub fn scale(&self, form: &Form, factor: &Fraction) -> Exact<Form> {
        let terms = form.terms.iter().map(|(word, coefficient)| Ok((word.clone(), self.product(coefficient, factor)?)));
        let terms = terms.collect::<Exact<Vec<_>>>()?;
        self.collect(form.shape.clone(), terms)
    }

    /// The matrix product, or the product with a scalar.
    pub fn multiply(&mut self, left: &Form, right: &Form) -> Exact<Form> {
        if left.shape.is_scalar() {
            return self.scale(right, &left.scalar());
        } else if right.shape.is_scalar() {
            return self.scale(left, &right.scalar());
        }
        assert_eq!(left.shape.cols, right.shape.rows, "the model checks shapes");
        let (mut terms, mut bytes) = (Vec::new(), 0);
        for ((u, a), (v, b)) in left.terms.iter().cartesian_product(&right.terms) {
            let coefficient = self.product(a, b)?;
            bytes += 512 + 8 * (u.len() + v.len()) + 2 * size_of_val(coefficient.numerator().terms());
            self.budget.admit(bytes)?;
            terms.push((u.iter().chain(v).copied().collect(), coefficient));
        }
        self.combination(Shape::new(&left.shape.rows, &right.shape.cols), terms)
    }

    /// The product of at least one factor, from left to right.
    pub fn chain(&mut self, factors: &[&Form]) -> Exact<Form> {
        factors[1..].iter().try_fold(factors[0].clone(), |product, factor| self.multiply(&product, factor))
    }

    pub fn power(&mut self, form: &Form, exponent: u32) -> Exact<Form> {
        if form.shape.is_scalar() {
            let power = form.scalar().pow(exponent, &self.budget)?;
            return Ok(self.without_squares(power)?.into());
        }
        if form.terms.len() > 1 || exponent < 4 {
            return (0..exponent).try_fold(Form::identity(&form.shape.rows), |power, _| self.multiply(&power, form));
        }
        let (half, odd) = (self.power(form, exponent / 2)?, self.power(form, exponent % 2)?);
        self.chain(&[&half, &half, &odd])
    }

    pub fn transpose(&mut self, form: &Form) -> Exact<Form> {
        let terms = form.terms.iter().map(|(word, coefficient)| (self.alphabet.transposed(word), coefficient.clone()));
        self.combination(form.shape.transposed(), terms.collect())
    }

    /// `left right'`. Here and below, the mark is the adjoint.
    pub fn outer(&mut self, left: &Form, right: &Form) -> Exact<Form> {
        let adjoint = self.adjoint(right)?;
        self.multiply(left, &adjoint)
    }

    /// `left' right`, for two columns.
    pub fn inner(&mut self, left: &Form, right: &Form) -> Exact<Fraction> {
        let adjoint = self.adjoint(left)?;
        Ok(self.multiply(&adjoint, right)?.scalar())
    }

    /// `form form'`.
    pub fn gram(&mut self, form: &Form) -> Exact<Form> {
        self.outer(form, form)
    }

    pub fn squared_norm(&mut self, form: &Form) -> Exact<Fraction> {
        let gram = self.gram(form)?;
        self.trace(&gram)
    }

    pub fn product(&self, left: &Fraction, right: &Fraction) -> Exact<Fraction> {
        let product = left.times(right, &self.budget)?;
        self.without_squares(product)
    }

    pub fn total(&self, terms: impl IntoIterator<Item = Fraction>) -> Exact<Fraction> {
        self.without_squares(Fraction::sum(terms, &self.budget)?)
    }

    /// The scalar times `above/below`.
    pub fn times_ratio(&self, scalar: &Fraction, above: i64, below: i64) -> Exact<Fraction> {
        self.product(scalar, &Fraction::from(&BigRational::new(above.into(), below.into())))
    }

    /// The scalar `c` with `form = c unit`, if there is one and neither form is zero.
    pub fn ratio(&self, form: &Form, unit: &Form) -> Exact<Option<Fraction>> {
        let Some((word, below)) = unit.terms.first_key_value() else { return Ok(None) };
        let Some(above) = form.terms.get(word) else { return Ok(None) };
        let ratio = self.product(above, &self.reciprocal(below)?)?;
        Ok(self.subtract(form, &self.scale(unit, &ratio)?)?.is_zero().then_some(ratio))
    }

    pub fn reciprocal(&self, scalar: &Fraction) -> Exact<Fraction> {
        if let Some(factor) = self.rationalizer(scalar.numerator()) {
            return self.product(&factor, &self.reciprocal(&self.product(scalar, &factor)?)?);
        }
        let reciprocal = scalar.reciprocal(&self.budget)?.ok_or(Stop::DivisionByZero)?;
        self.without_squares(reciprocal)
    }

    /// Leaves each atom with a known square, such as a root, at the power 0 or 1 in the numerator.
    pub fn without_squares(&self, scalar: Fraction) -> Exact<Fraction> {
        let reducible = |power: &(_, i32)| power.1 != 1 && self.rules.squares.contains_key(&power.0);
        let found = if self.rules.squares.is_empty() { None } else { scalar.numerator().powers().find(reducible) };
        let Some((atom, _)) = found else {
            return if self.rules.phases.is_empty() { Ok(scalar) } else { self.without_phases(scalar) };
        };
        // No alphabet has this atom, and it is gone again below.
        let square = Atom(u32::MAX);
        let halved = scalar.numerator().terms().iter().map(|(monomial, value)| {
            let pairs = monomial.exponent(atom).div_euclid(2);
            (monomial.over(&Monomial::power(atom, 2 * pairs)).times(&Monomial::power(square, pairs)), value.clone())
        });
        let values = FxHashMap::from_iter([(square, self.rules.squares[&atom].clone())]);
        let reduced = scalar.with_numerator(halved.collect(), &self.budget)?.substituted(&values, &self.budget)?;
        self.without_squares(reduced.ok_or(Stop::DivisionByZero)?)
    }
}
