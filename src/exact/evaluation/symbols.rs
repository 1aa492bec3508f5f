//! The variables that a context has for the model's dimensions, and the letters for its symbols.

use itertools::Itertools;

use super::{Binder, Evaluation, bounded, laws};
use crate::Exact;
use crate::algebra::{Fraction, Monomial};
use crate::domain::{DimId, Shape, Size};
use crate::facts::Large;
use crate::form::{Alphabet, Form, Kind, Letter, Meaning, Slot};
use crate::law::Distribution;
use crate::model::{Model, NodeId, Op, Property, SymbolId};
use crate::normal::{Algebra, selector};

/// The variable for a dimension under this many limits. Modulo the model's count it is that dimension.
fn fresh(model: &Model, dim: DimId, depth: usize) -> DimId {
    DimId(dim.0 + depth * model.dims.len())
}

/// Each dimension under the binders, and how many variables there are. One that depends on a bound one is bound too.
pub(super) fn bound_dims(model: &Model, outer: &[Size], binders: &[Binder]) -> (Vec<Size>, usize) {
    let (mut dims, mut depth) = (outer.to_vec(), 0);
    for binder in binders {
        let Binder::Large(large) = *binder else { continue };
        let has_it = |node: NodeId| {
            let node = model.node(node);
            node.op == Op::Dim(large) || node.shape.rows.dims().chain(node.shape.cols.dims()).contains(&large)
        };
        depth += 1;
        for (at, dim) in model.dims.iter().enumerate() {
            if at == large.0 || dim.value.is_some_and(|value| model.needed(&[value]).into_iter().any(has_it)) {
                dims[at] = Size::dim(fresh(model, DimId(at), depth));
            }
        }
    }
    (dims, (depth + 1) * model.dims.len())
}

/// Letters are made in order of declaration, which is then the order of printing.
pub(super) fn declare(context: &mut Evaluation) -> Exact<()> {
    let (model, mut frames) = (context.model(), Vec::new());
    if (0..model.node_count())
        .any(|node| matches!(model.node(NodeId(node)).op, Op::ImaginaryUnit | Op::ImaginaryPart(_)))
    {
        context.algebra.imaginary_unit();
    }
    for (id, symbol) in model.symbols.iter().enumerate().filter(|symbol| symbol.1.members.is_none()) {
        let id = SymbolId(id);
        let is_signless = context.binders.contains(&Binder::Near { scalar: id, is_positive: false });
        let property = if is_signless && matches!(symbol.property, Property::Positive | Property::Semidefinite) {
            if symbol.shape.is_scalar() { Property::General } else { Property::Symmetric }
        } else {
            symbol.property
        };
        let letter = context.algebra.declare(
            Meaning::Symbol(id),
            context.shape(&symbol.shape),
            Kind::from(symbol).with(property),
        )?;
        if symbol.is_diagonal {
            context.algebra.alphabet.set_diagonal(letter);
        }
        if let Property::Orthonormal { frame } = symbol.property {
            frames.push((frame, letter));
            // A full frame rewrites one member in the others, which the formula may not have named yet.
            laws::learn(context, id)?;
        }
    }
    // So that the hypotheses find a letter of each fixed family to hold back.
    for (id, symbol) in
        model.symbols.iter().enumerate().filter(|symbol| symbol.1.members.is_some() && symbol.1.law.is_none())
    {
        context.algebra.declare(
            Meaning::Member(SymbolId(id), Slot::All),
            context.shape(&symbol.shape),
            Kind::from(symbol).with(Property::General),
        )?;
    }
    for binder in context.binders.clone() {
        match binder {
            Binder::Large(dim) => {
                let dim = Alphabet::dim_atom(fresh(model, dim, context.algebra.facts.large.len() + 1));
                let alphabet = &context.algebra.alphabet;
                let is_bound = |letter: &Letter| alphabet.rows(*letter).dims().any(|dim| dim.0 >= model.dims.len());
                let varying =
                    alphabet.letters().filter(is_bound).filter(|&it| bounded::is_declared(context, it)).collect();
                context.algebra.facts.large.push(Large { dim, varying, held: Default::default() });
            }
            Binder::Tied { .. } => {}
            Binder::Near { scalar, .. } | Binder::Free(scalar, _) => {
                let letter = letter(context, scalar);
                context.algebra.facts.let_vary(&[letter]);
            }
        }
    }
    frames.into_iter().into_group_map().into_values().sorted().try_for_each(|frame| context.algebra.join_frame(&frame))
}

/// Of a symbol that is not a family.
pub(super) fn letter(context: &Evaluation, symbol: SymbolId) -> Letter {
    context.algebra.alphabet.find(&Meaning::Symbol(symbol)).expect("symbols are declared first")
}

pub(super) fn symbol(context: &mut Evaluation, symbol: SymbolId) -> Exact<Form> {
    // A rate is the outermost binder, so any other hides it.
    if let [Binder::Large(_), Binder::Tied { scalar, large, to_zero }, ..] = context.binders[..]
        && scalar == symbol
        && !context.binds(symbol)
    {
        let large = Alphabet::dim_atom(fresh(context.model(), large, 1));
        return Ok(Fraction::from(Monomial::power(large, if to_zero { -1 } else { 1 })).into());
    }
    laws::learn(context, symbol)?;
    let letter = letter(context, symbol);
    value(&mut context.algebra, letter)
}

/// Of a single position there is nothing to choose.
fn value(algebra: &mut Algebra, letter: Letter) -> Exact<Form> {
    let is_settled = algebra.alphabet.property(letter) == Property::Position && algebra.alphabet.rows(letter).is_one();
    if is_settled { Ok(Form::identity(&Size::one())) } else { algebra.letter(letter) }
}

/// Columns are the columns of one matrix where that has a law too, so that their sums become matrix products.
pub(super) fn member(context: &mut Evaluation, id: SymbolId, slot: Slot) -> Exact<Form> {
    laws::learn(context, id)?;
    let (symbol, algebra) = (context.model().symbol(id), &context.algebra);
    let is_shared = |form: &Form| {
        algebra
            .alphabet
            .parts_of(form)
            .into_iter()
            .all(|part| algebra.alphabet.meaning(part).slot() != symbol.index.map(Slot::Free))
    };
    let has_matrix = match algebra.laws.distributions.get(&id) {
        None => true,
        Some(law @ Distribution::Normal { .. }) => symbol.index.is_none() || law.covariances().iter().all(is_shared),
        Some(Distribution::Independent(..) | Distribution::Noise { .. }) => symbol.index.is_none(),
        Some(_) => false,
    };
    let shape = context.shape(&symbol.shape);
    if !has_matrix || symbol.property != Property::General || !shape.cols.is_one() || context.singled_out.contains(&id)
    {
        let member = context.algebra.declare(Meaning::Member(id, slot), shape, symbol)?;
        if symbol.is_diagonal {
            context.algebra.alphabet.set_diagonal(member);
        }
        return value(&mut context.algebra, member);
    }
    let matrix = family(context, id)?;
    let selector = selector(&mut context.algebra, &matrix.shape().cols, slot)?;
    context.algebra.multiply(&matrix, &selector)
}

/// The matrix whose columns are the members.
pub(super) fn family(context: &mut Evaluation, id: SymbolId) -> Exact<Form> {
    laws::learn(context, id)?;
    let shape = Shape::new(&context.size(&context.model().symbol(id).shape.rows), &context.algebra.laws.members[&id]);
    let matrix = context.algebra.declare(
        Meaning::Family(id),
        shape,
        Kind::from(context.model().symbol(id)).with(Property::General),
    )?;
    context.algebra.letter(matrix)
}
