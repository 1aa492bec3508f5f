//! The sizes that a formula leaves to its context, as that of `ones`. Each is a dimension until shapes decide it.

use indexmap::IndexMap;
use itertools::Itertools;

use super::sizes;
use crate::domain::{DimId, Size};
use crate::syntax::Span;

/// A text, and how often an open size was read there before.
pub(super) type Site = (Span, usize);

pub(super) struct OpenSize {
    pub site: Site,
    /// That of a `0` among blocks, which is 1 unless the context says otherwise. No other is ever taken as 1.
    is_of_zero: bool,
    /// It names no open size that has a value.
    value: Option<Size>,
}

#[derive(Default)]
pub(super) struct OpenSizes(IndexMap<DimId, OpenSize>);

impl OpenSizes {
    pub fn add(&mut self, dim: DimId, site: Site, is_of_zero: bool) {
        self.0.insert(dim, OpenSize { site, is_of_zero, value: None });
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn span(&self, dim: DimId) -> Option<Span> {
        self.0.get(&dim).map(|open| open.site.0)
    }

    /// Those whose values are in declared dimensions alone.
    pub fn decided(&self) -> impl Iterator<Item = (Site, &Size)> {
        let valued = self.0.values().filter_map(|open| Some((open.site, open.value.as_ref()?)));
        valued.filter(|(_, value)| value.dims().all(|dim| !self.0.contains_key(&dim)))
    }

    pub fn take_zeros_as_scalars(&mut self) {
        let zeros = self.0.iter().filter(|(_, open)| open.is_of_zero && open.value.is_none());
        zeros.map(|(&dim, _)| dim).collect_vec().into_iter().for_each(|dim| self.set(dim, Size::one()));
    }

    /// Tells whether the two are equal, after it has given an open size the only value that makes them so.
    pub fn unify(&mut self, a: &Size, b: &Size) -> bool {
        let Some(difference) = (!self.0.is_empty()).then(|| self.resolved(&(a - b))).flatten() else { return false };
        let open = difference.dims().unique().filter(|dim| self.0.contains_key(dim));
        let (zeros, others): (Vec<_>, Vec<_>) = open.partition(|dim| self.0[dim].is_of_zero);
        let solution = |&dim: &DimId| {
            let value = root(&difference, dim).filter(|value| self.0[&dim].is_of_zero || !value.is_one())?;
            let never_empty = value.constant() >= 0 && value.terms().iter().all(|term| term.1 > 0);
            (never_empty && value != Size::default()).then_some((dim, value))
        };
        match zeros.iter().chain(&others).find_map(solution) {
            Some((dim, value)) => self.set(dim, value),
            None if zeros.is_empty() => return difference == Size::default(),
            None => {
                zeros.into_iter().for_each(|dim| self.set(dim, Size::one()));
                return self.unify(a, b);
            }
        }
        true
    }

    fn set(&mut self, dim: DimId, value: Size) {
        self.0[&dim].value = Some(value);
        for at in 0..self.0.len() {
            if let Some(old) = self.0[at].value.as_ref().filter(|old| old.dims().contains(&dim)) {
                self.0[at].value = self.resolved(old);
            }
        }
    }

    fn resolved(&self, size: &Size) -> Option<Size> {
        size.terms().iter().try_fold(Size::literal(size.constant()), |sum, &(dims, times)| {
            let value = |dim| self.0.get(&dim).and_then(|open| open.value.clone()).unwrap_or_else(|| Size::dim(dim));
            let term =
                dims.iter().try_fold(Size::literal(times), |term, dim| sizes::bounded_product(&term, &value(dim)))?;
            sizes::bounded(&sum + &term)
        })
    }
}

/// The value of `dim` that makes the size zero, if it stands in one term, whose other factors divide all the rest.
fn root(size: &Size, dim: DimId) -> Option<Size> {
    let &(dims, times) = size.terms().iter().filter(|term| term.0.iter().contains(&dim)).exactly_one().ok()?;
    let divisor = without(dims.iter().collect(), &[dim]).filter(|rest| !rest.contains(&dim))?;
    let others = size.terms().iter().filter(|term| term.0 != dims).map(|term| (term.0.iter().collect(), term.1));
    others.chain([(Vec::new(), size.constant())]).filter(|term| term.1 != 0).try_fold(
        Size::default(),
        |sum, (dims, c)| {
            let first = (c % times == 0).then(|| Size::literal(-c / times))?;
            Some(
                &sum + &without(dims, &divisor)?
                    .into_iter()
                    .try_fold(first, |term, dim| term.times(&Size::dim(dim)))?,
            )
        },
    )
}

fn without(mut dims: Vec<DimId>, divisor: &[DimId]) -> Option<Vec<DimId>> {
    for dim in divisor {
        dims.remove(dims.iter().position(|other| other == dim)?);
    }
    Some(dims)
}
