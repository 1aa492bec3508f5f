//! Means, covariances and cumulants.

use num_bigint::BigInt;

use super::Evaluation;
use super::symbols::slot;
use crate::algebra::Fraction;
use crate::exact::Exact;
use crate::exact::expectation::{Integrator, Target};
use crate::exact::form::Form;
use crate::model::{Averaged, NodeId};

pub(super) fn targets(over: &[Averaged]) -> Vec<Target> {
    let target = |averaged: &Averaged| match *averaged {
        Averaged::Symbol(symbol) => (symbol, None),
        Averaged::Member(family, index) => (family, Some(slot(index))),
    };
    over.iter().map(target).collect()
}

impl Evaluation<'_> {
    pub(super) fn expect(&mut self, id: NodeId, body: &Form, over: &[Averaged]) -> Exact<Form> {
        let inner = self.needs_under(&self.model.node(id).op.operands());
        let journal = self.journals.get_mut(id.0).and_then(Option::as_mut);
        let mut integrator = Integrator { algebra: &mut self.algebra, needs: &mut self.needs[id.0], journal };
        integrator.check_almost_surely_defined(&inner, &targets(over))?;
        integrator.expect(body, &targets(over))
    }

    pub(super) fn covariance(&mut self, id: NodeId, left: &Form, right: &Form, over: &[Averaged]) -> Exact<Form> {
        let right = self.algebra.transpose(right)?;
        let product = self.algebra.multiply(left, &right)?;
        let joint = self.expect(id, &product, over)?;
        let left_mean = self.expect(id, left, over)?;
        let right_mean = if right == *left { left_mean.clone() } else { self.expect(id, &right, over)? };
        self.algebra.multiply(&left_mean, &right_mean).and_then(|apart| self.algebra.subtract(&joint, &apart))
    }

    /// m_k = Σ_j C(k-1, j-1) κ_j m_(k-j), solved for κ_k.
    pub(super) fn cumulant(&mut self, id: NodeId, body: &Form, order: u32, over: &[Averaged]) -> Exact<Form> {
        let (mut power, mut moments, mut cumulants) =
            (Form::from(Fraction::integer(1)), Vec::new(), Vec::<Form>::new());
        for k in 0..order as usize {
            power = self.algebra.multiply(&power, body)?;
            moments.push(self.expect(id, &power, over)?);
            let mut terms = vec![moments[k].clone()];
            for (j, cumulant) in cumulants.iter().enumerate() {
                let weight = Fraction::integer(-num_integer::binomial(BigInt::from(k), BigInt::from(j))).into();
                terms.push(self.algebra.chain(&[&weight, cumulant, &moments[k - 1 - j]])?);
            }
            cumulants.push(self.algebra.add(body.shape(), terms)?);
        }
        Ok(cumulants.pop().expect("the order is at least 1"))
    }
}
