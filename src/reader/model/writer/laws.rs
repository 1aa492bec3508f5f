//! Laws, and the moments that they leave open.

use itertools::Itertools;

use super::Writer;
use crate::model::reading::integer;
use crate::model::{Index, Law, NodeId, Op, Symbol, SymbolId};
use crate::notation::{Formula, Name};

impl Writer<'_> {
    pub fn law(&mut self, id: SymbolId) -> Formula {
        let (model, symbol) = (self.model, self.model.symbol(id));
        if symbol.members.is_some() {
            self.own_first = symbol.first;
        }
        let mut or = |node: Option<NodeId>, absent| node.map_or(absent, |node| self.formula(node));
        let word = |real, complex| if symbol.is_complex { complex } else { real };
        let (law, arguments) = match symbol.law {
            Some(Law::Normal { mean, rows, cols }) => {
                let arguments = [or(mean, integer(0)), or(rows, Formula::Identity), or(cols, Formula::Identity)];
                (word("Normal", "ComplexNormal"), arguments.into_iter().take(2 + usize::from(cols.is_some())).collect())
            }
            Some(Law::Wishart { ref degrees, scale }) => {
                (word("Wishart", "ComplexWishart"), vec![model.size_formula(degrees), or(scale, Formula::Identity)])
            }
            Some(Law::Any { mean, covariance, .. }) => {
                ("Any", vec![or(mean, integer(0)), or(covariance, Formula::Identity)])
            }
            Some(Law::Noise { ref moments, .. }) => ("Noise", self.all(moments)),
            Some(Law::Independent(marginal, ref arguments)) => (marginal.row().word, self.all(arguments)),
            Some(Law::Index { weights }) => {
                let last = model.size_formula(&symbol.shape.rows);
                let range = Name::spelled(&format!("1..{}", last.text()), &format!("1, \\dots, {}", last.latex()));
                let weight = weights.map(|weights| self.weight(id, weights));
                (
                    if weights.is_some() { "Weighted" } else { "Uniform" },
                    [Formula::Name(range)].into_iter().chain(weight).collect(),
                )
            }
            Some(Law::Permutation) => ("Permutation", Vec::new()),
            Some(Law::Goe) => (word("GOE", "GUE"), Vec::new()),
            Some(Law::Haar) | None => (word("Haar", "ComplexHaar"), Vec::new()),
        };
        if arguments.is_empty() { Formula::Name(Name::new(law)) } else { Formula::call(law, vec![], arguments) }
    }

    /// The entry of the weights at the index itself.
    fn weight(&mut self, id: SymbolId, weights: NodeId) -> Formula {
        let model = self.model;
        let own = if model.symbol(id).members.is_some() { self.member(id, Index::Bound(0)) } else { self.name(id) };
        match model.node(weights).op {
            Op::Sum { index, body, .. } if let Op::Product(factors) = &model.node(body).op => {
                self.with_index(index, own, |writer| writer.formula(factors[0]))
            }
            _ => Formula::Entry(self.boxed(weights), vec![Some(own)]),
        }
    }

    /// `x[n] ~ Normal(0, S)`
    pub(super) fn with_law(&mut self, id: SymbolId) -> Formula {
        let (model, Symbol { name, shape, law, .. }) = (self.model, self.model.symbol(id));
        let sizes = [&shape.rows, &shape.cols].into_iter().take(if shape.cols.is_one() { 1 } else { 2 });
        let sizes = sizes.map(|size| model.size_formula(size)).collect_vec();
        let [ascii, latex] = [Formula::text, Formula::latex].map(|write| sizes.iter().map(write).join(", "));
        let sized = Name::spelled(&format!("{}[{ascii}]", name.ascii), &format!("{}[{latex}]", name.latex));
        let name = if matches!(law, Some(Law::Index { .. })) { name.clone() } else { sized };
        Formula::Chain(Box::new(Formula::Name(name)), vec![("~", self.law(id))])
    }

    /// That of the first entry of the first member.
    pub fn moment(&mut self, id: SymbolId, order: u32) -> Formula {
        let Symbol { shape, members, .. } = self.model.symbol(id);
        let mut base = if members.is_some() { self.member(id, Index::Named(1)) } else { self.name(id) };
        if !shape.is_scalar() {
            base = Formula::Entry(Box::new(base), vec![Some(integer(1)); if shape.cols.is_one() { 1 } else { 2 }]);
        }
        let over = self.model.bound.contains(&id).then(|| self.with_law(id));
        Formula::call(
            "E",
            over.into_iter().collect(),
            vec![Formula::Power { base: Box::new(base), halves: 2 * i64::from(order) }],
        )
    }
}
