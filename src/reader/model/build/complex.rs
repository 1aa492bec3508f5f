//! The imaginary unit, the parts of what is complex, and what only real formulas may leave open.

use super::Builder;
use super::value::Value;
use crate::model::{NodeId, Op};
use crate::syntax::problem::Ambiguous;
use crate::syntax::{Expr, Function, Names, Problem, Result, Span, Term};

/// What cannot be judged before the whole statement is read.
#[derive(Default)]
pub(super) struct ComplexAmbiguities {
    /// The first text that has a second reading if anything is complex.
    unless_real: Option<Box<Problem>>,
    /// The first plain `i` that was taken for the unit.
    unit: Option<Span>,
}

/// Refuses a text that has a second reading among complex numbers: at once, or if the statement turns out to have one.
pub(super) fn doubt(builder: &mut Builder, span: Span, cause: Ambiguous) -> Result<()> {
    if builder.setting.has_complex() {
        return Err(Problem::new(span, cause));
    }
    builder.complex_ambiguities.unless_real.get_or_insert_with(|| Problem::new(span, cause));
    Ok(())
}

pub(super) fn check_doubts(Builder { complex_ambiguities, draft, indices, .. }: &mut Builder) -> Result<()> {
    if let Some(span) = complex_ambiguities.unit.filter(|_| indices.is_free("i")) {
        return Err(Problem::new(span, Ambiguous::UnitOrIndex));
    }
    complex_ambiguities.unless_real.take().filter(|_| draft.has_complex()).map_or(Ok(()), Err)
}

/// `Im z` has been read as `I m z`, or `Re z` as `R e z`.
pub(super) fn check_split_parts(builder: &mut Builder, factors: &[Expr]) -> Result<()> {
    for three in factors.windows(3).filter(|three| three[0].span.end >= three[1].span.start) {
        let second = if let Term::Power(parts) = &three[1].term { &parts[0] } else { &three[1] };
        let is_word = match (&three[0].term, &second.term) {
            (Term::Identity(None), Term::Name(m)) => &**m == "m",
            (Term::Name(r), Term::Name(e)) => (&**r, &**e) == ("R", "e"),
            _ => false,
        };
        if is_word {
            doubt(builder, three[0].span.to(second.span), Ambiguous::PartOrNames)?;
        }
    }
    Ok(())
}

pub(super) fn unit(builder: &mut Builder, is_plain: bool, span: Span) -> Result<NodeId> {
    // A `let` that has no index `i` of its own keeps its meaning wherever it is used.
    if is_plain && !builder.bindings.is_foreign_to_let("i") {
        if builder.bindings.index("i").is_some() {
            return Err(Problem::new(span, Ambiguous::UnitOrIndex));
        } else if builder.symbols.open.is_empty() {
            builder.complex_ambiguities.unit.get_or_insert(span);
        }
    }
    Ok(builder.draft.scalar(Op::ImaginaryUnit))
}

/// `conj`, `Re` or `Im`.
pub(super) fn part(builder: &mut Builder, function: Function, argument: &Expr) -> Result<Value> {
    let (value, draft) = (builder.operand(argument)?.value, &mut builder.draft);
    let is_real = value.node().is_none_or(|node| !draft.is_complex(node));
    if value == Value::Zero || (is_real && function != Function::ImaginaryPart) {
        return Ok(value);
    }
    value.map(draft, |draft, node| {
        Ok(match function {
            Function::RealPart => draft.like(Op::RealPart(node), node),
            Function::ImaginaryPart => draft.like(Op::ImaginaryPart(node), node),
            _ => draft.conjugated(node),
        })
    })
}

/// A dagger that no convention explains is a pseudo-inverse, unless it stands on what is declared complex.
pub(super) fn check_dagger(builder: &mut Builder, operand: NodeId, span: Span) -> Result<()> {
    let Builder { draft, symbols, setting, work, .. } = builder;
    if !draft.has_complex() && !setting.has_complex() {
        return Ok(());
    }
    work.spend(draft.size(), span)?;
    let is_declared =
        |node| matches!(*draft.op(node), Op::Symbol(id) | Op::Member(id, _) if setting.is_complex(symbols.key(id)));
    if draft.is_complex(operand) || draft.model.needed(&[operand]).into_iter().any(is_declared) {
        return Err(Problem::new(span, Ambiguous::Dagger));
    }
    draft.note(format!("{} is read as a pseudo-inverse, not as an adjoint", draft.quoted(span)));
    Ok(())
}
