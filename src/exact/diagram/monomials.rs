//! The monomials of one recursion, by number.

use rustc_hash::FxHashMap;

use super::lists::Lists;
use crate::algebra::{Atom, Monomial};

pub(super) type MonomialId = u32;

pub(super) const ONE: MonomialId = 0;
const UNKNOWN: MonomialId = MonomialId::MAX;

/// For fewer, looking up a factor's table costs as much as multiplying.
const FEW: usize = 8;

/// The products of one factor with the monomials.
#[derive(Default)]
struct Products {
    /// By monomial, `UNKNOWN` until asked for. Empty while the factor is too rare to pay for it.
    table: Vec<MonomialId>,
    uses: usize,
}

pub(super) struct Monomials {
    lists: Lists<(Atom, i32)>,
    products: FxHashMap<MonomialId, Products>,
    table_entries: usize,
    product: Vec<(Atom, i32)>,
}

impl Monomials {
    pub fn new() -> Self {
        let mut lists = Lists::default();
        lists.number(&[]);
        Self { lists, products: FxHashMap::default(), table_entries: 0, product: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.lists.len()
    }

    pub fn id(&mut self, monomial: &Monomial) -> MonomialId {
        if monomial.is_one() { ONE } else { self.lists.number(monomial.powers()) }
    }

    pub fn powers(&self, id: MonomialId) -> &[(Atom, i32)] {
        self.lists.get(id)
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes() + 64 * self.products.len() + 8 * self.table_entries
    }

    /// Appends the product of each source with the factor.
    pub fn multiply(&mut self, sources: &[MonomialId], factor: MonomialId, targets: &mut Vec<MonomialId>) {
        let Self { lists, product, .. } = self;
        let mut table = &mut [][..];
        if sources.len() >= FEW {
            let products = self.products.entry(factor).or_default();
            products.uses += sources.len();
            if 8 * products.uses > lists.len() {
                self.table_entries += lists.len() - products.table.len();
                products.table.resize(lists.len(), UNKNOWN);
            }
            table = &mut products.table;
        }
        targets.extend(sources.iter().map(|&source| match table.get_mut(source as usize) {
            Some(&mut known) if known != UNKNOWN => known,
            _ if source == ONE => factor,
            slot => {
                product.clear();
                Monomial::merge(lists.get(source), lists.get(factor), |a, b| a + b, |power| product.push(power));
                let id = lists.number(product);
                slot.into_iter().for_each(|slot| *slot = id);
                id
            }
        }));
    }
}
