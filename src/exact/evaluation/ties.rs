//! Which hypotheses bear on what a limit holds fixed: those between growing matrices, and those that share a name
//! with it or with another such hypothesis.

use itertools::Itertools;

use super::{Binder, Evaluation};
use crate::algebra::Atom;
use crate::domain::{DimId, Size};
use crate::facts::Is;
use crate::form::{Alphabet, Form};
use crate::model::{Op, SymbolId};
use crate::{Exact, Stop};

const UNSEEN: &str = "a limit holds the other symbols fixed, but a condition may tie them to what moves: \
                      it has no closed form, or it names what is varied around the limit";

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Symbol(SymbolId),
    /// One that stays fixed. As a size it counts too, since a rank may tie it to one that grows.
    Dim(DimId),
}

/// The equations and bounds that bear on the forms.
pub(super) fn bearing_on(context: &Evaluation, forms: &[Form], large: Atom) -> Exact<Vec<(Form, Is)>> {
    let alphabet = &context.algebra.alphabet;
    let value = |dim| Form::from(alphabet.size(&Size::dim(dim)));
    let fixed = alphabet.dims().filter(|&dim| !alphabet.has_atom(&value(dim), large)).collect_vec();
    let names = |form: &Form| {
        let has = |&dim: &DimId| alphabet.has_atom(form, Alphabet::dim_atom(dim)) || alphabet.is_shaped_by(form, dim);
        let dims = fixed.iter().copied().filter(has).map(Name::Dim);
        dims.chain(alphabet.symbols_of(form).into_iter().map(Name::Symbol)).collect_vec()
    };
    let stated = context.hypotheses.predicates.iter().filter(|predicate| predicate.is() != Is::Regular);
    let stated = stated.map(|predicate| (predicate.form(alphabet), predicate.is()));
    let mut ties = stated.map(|hypothesis| (names(&hypothesis.0), Some(hypothesis))).collect_vec();
    let linear = context
        .hypotheses
        .facts
        .range
        .conditions()
        .iter()
        .map(|condition| names(&alphabet.size(condition.slack()).into()));
    let valued = fixed.iter().map(|&dim| [vec![Name::Dim(dim)], names(&value(dim))].concat());
    ties.extend(linear.chain(valued).chain([set_aside(context)?]).map(|names| (names, None)));
    let (mut reached, mut found) = (forms.iter().flat_map(names).collect_vec(), Vec::new());
    // One between growing matrices may bound the dimension itself, as `b b' > 0` does.
    let grows = |(form, _): &(Form, Is)| alphabet.has_atom(&alphabet.size(&form.shape().rows).into(), large);
    while let Some(at) =
        ties.iter().position(|tie| tie.1.as_ref().is_some_and(grows) || tie.0.iter().any(|name| reached.contains(name)))
    {
        let (names, hypothesis) = ties.remove(at);
        reached.extend(names);
        found.extend(hypothesis);
    }
    Ok(found)
}

/// The names in the hypotheses that the context has not assumed. These may say anything, so nothing in them may move.
fn set_aside(context: &Evaluation) -> Exact<Vec<Name>> {
    let (model, mut names) = (context.model(), Vec::new());
    for node in model.needed(&context.hypotheses.set_aside).into_iter().map(|node| model.node(node)) {
        let (mut dims, mut moves) = (node.shape.rows.dims().chain(node.shape.cols.dims()).collect_vec(), false);
        match node.op {
            Op::Dim(dim) => dims.push(dim),
            Op::Symbol(id) | Op::Member(id, _) => {
                dims.extend(model.symbol(id).members.iter().flat_map(Size::dims));
                moves = context.binders.iter().any(|it| matches!(*it, Binder::Tied { scalar, .. } if scalar == id));
                names.push(Name::Symbol(id));
            }
            _ => {}
        }
        if moves || dims.iter().any(|dim| context.dims[dim.0] != context.region.dims[dim.0]) {
            return Err(Stop::unsupported(UNSEEN));
        }
        names.extend(dims.iter().flat_map(|dim| context.dims[dim.0].dims()).map(Name::Dim));
    }
    Ok(names)
}
