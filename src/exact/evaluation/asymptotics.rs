//! The rule by which `limit` and `series` leave the context of their body, whose conditions must hold for all large sizes.

use itertools::Itertools;

use super::bounded::is_bounded_and_grows;
use super::expansion::{Wanted, expanded};
use super::growth::growing_symbols;
use super::import::Import;
use super::padding::require_padding;
use super::scaling::require_scaling;
use super::stationary::without_decay;
use super::ties::bearing_on;
use super::{Audit, Binder, Evaluation, NormalisedTraces, Remark, rate};
use crate::algebra::{Atom, Fraction, Monomial};
use crate::domain::{DimId, Shape};
use crate::facts::{Is, Predicate, Quantifier, Regularity};
use crate::form::{Alphabet, Form, Letter, Meaning};
use crate::law::Distribution;
use crate::model::{Function, NodeId, Op};
use crate::normal::{Algebra, as_exponential, flattened};
use crate::{Exact, Requirement, Role, Stop};

/// The limit, or that many leading terms.
pub(super) fn asymptotics(outer: &mut Evaluation, body: NodeId, dim: DimId, terms: Option<u32>) -> Exact<Form> {
    let mut inner = outer.child(Binder::Large(dim))?;
    let large = inner.algebra.facts.large.last().expect("the binder is the last limit").dim;
    let is_bound = matches!(outer.model().node(body).op, Op::Ratio(..));
    let mut traces = NormalisedTraces::default();
    let mut result = inner.form(body).and_then(|body| {
        // A trace with a diagonal matrix is written in entries only where it may cancel against a sum of those.
        let alphabet = &inner.algebra.alphabet;
        let has_sum =
            alphabet.parts_of(&body).into_iter().any(|it| matches!(alphabet.meaning(it), Meaning::Sum { .. }));
        let body = if has_sum { body } else { traces.scaled(&mut inner, &body, large)? };
        let body = flattened(&mut inner.algebra, &body)?;
        refuse_structure(&inner.algebra, &body, large)?;
        NormalisedTraces::check_hypotheses(&mut inner, large)?;
        let body = traces.scaled(&mut inner, &body, large)?;
        refuse_functions(&inner.algebra, &body, large)?;
        hold_traces(&mut inner, &body, dim, large)?;
        let limit = if inner.algebra.alphabet.has_counters() {
            without_decay(&mut inner, &body, large, is_bound)?
        } else {
            body.clone()
        };
        if limit != body && terms.is_some() {
            return Err(Stop::unsupported(
                "`series` expands in powers of the dimension, and this has an exponential of it",
            ));
        }
        let body = limit;
        expanded(&mut inner, &body, large, terms.map_or(Wanted::Limit, Wanted::Terms))
    });
    // Factorials, logarithms and moving exponents are beyond powers of the dimension, but not beyond a rate. Its cases
    // are not taken: one of them could be the special values at which alone the limit is finite.
    if matches!(result, Err(Stop::Unsupported(_)))
        && terms.is_none()
        && outer.binders.is_empty()
        && inner.rests.is_empty()
        && inner.known_form(body).is_some_and(|form| form.shape().is_scalar())
        && let found @ (Ok(_) | Err(Stop::Exhausted(_) | Stop::Undefined { .. })) = rate::limit(outer, body, dim)
    {
        return found;
    }
    if matches!(result, Err(Stop::Undefined { .. })) {
        result = hold_traces(&mut inner, &Form::zero(Shape::scalar()), dim, large).and(result);
    }
    if let Err(Stop::Split { on, .. }) = &mut result
        && inner.algebra.alphabet.has_atom(&on.form(&inner.algebra.alphabet), large)
    {
        let subject = on.form(&inner.algebra.alphabet);
        let subject = traces.scaled(&mut inner, &subject, large)?;
        **on = Predicate::of(
            expanded(&mut inner, &subject, large, Wanted::Lead)?,
            Is::NonNegative,
            &inner.algebra.alphabet,
        );
    }
    // Finding a leading coefficient may add requirements.
    let (mut exported, mut at) = (Vec::new(), 0);
    while let Some(mut requirement) = inner.requirements.get(at).cloned() {
        if let Predicate::Form(form, _) = &mut requirement.predicate
            && form.shape().is_scalar()
        {
            *form = traces.scaled(&mut inner, form, large)?;
        }
        exported.extend(when_large(&mut inner, requirement, large)?);
        at += 1;
    }
    let normalised = traces.exported(outer, &mut inner, dim)?;
    let mut import = Import::of_child(outer, &inner, Role::Valid, normalised);
    exported.iter().try_for_each(|requirement| import.require(requirement, requirement.role))?;
    let result = import.result(result);
    outer.keep(inner);
    result
}

pub(super) fn grows(alphabet: &Alphabet, letter: Letter, large: Atom) -> bool {
    let counts = if let Meaning::Sum { counts, .. } = alphabet.meaning(letter) { &counts[..] } else { &[] };
    [alphabet.rows(letter), alphabet.cols(letter)]
        .into_iter()
        .chain(counts)
        .any(|size| alphabet.size(size).atoms().contains(&large))
}

fn law_may_move(algebra: &Algebra, letter: Letter, large: Atom) -> bool {
    let (alphabet, Some(law)) = (&algebra.alphabet, algebra.law_of(letter)) else { return false };
    let moves = |form: &Form| {
        alphabet.has_atom(form, large) || alphabet.parts_of(form).into_iter().any(|part| grows(alphabet, part, large))
    };
    matches!(law, Distribution::Wishart { .. })
        || !matches!(alphabet.meaning(letter), Meaning::Symbol(_))
        || law.arguments().into_iter().any(|argument| moves(&argument))
}

/// What counts positions or sums quotients is no constant as its size grows, whatever the symbols do.
fn refuse_structure(algebra: &Algebra, body: &Form, large: Atom) -> Exact<()> {
    let alphabet = &algebra.alphabet;
    let counts = |part: Letter| match alphabet.meaning(part) {
        Meaning::Tensor(_) | Meaning::Precedence(_) | Meaning::Injection { .. } => true,
        Meaning::Sum { body, .. } => {
            let is_tied =
                |&inner: &Letter| alphabet.meaning(inner).argument().is_some() || !alphabet.property(inner).is_cone();
            !alphabet.divisors(body).is_empty() || alphabet.parts(part)[1..].iter().any(is_tied)
        }
        _ => false,
    };
    match alphabet.parts_of(body).into_iter().any(|part| grows(alphabet, part, large) && counts(part)) {
        true => Err(Stop::unsupported(
            "`limit` and `series` hold traces fixed, which has no meaning for this sum over positions of a size that grows",
        )),
        false => Ok(()),
    }
}

/// A determinant is no trace, and what is known of a sequence's limit says nothing of its functions.
fn refuse_functions(algebra: &Algebra, body: &Form, large: Atom) -> Exact<()> {
    let alphabet = &algebra.alphabet;
    let is_moving = |part: Letter| alphabet.meaning(part).is_sequence() && alphabet.has_inside(part, large);
    for part in alphabet.parts_of(body) {
        let Meaning::Function(function, argument) = alphabet.meaning(part) else { continue };
        if alphabet.size(&argument.shape().rows).atoms().contains(&large) {
            return Err(Stop::unsupported("`limit` and `series` cannot expand the determinant of a matrix that grows"));
        } else if alphabet.has_inside(part, large)
            && (!matches!(function, Function::Exp | Function::Log) || alphabet.mentions(&[part], is_moving))
        {
            return Err(Stop::Unsupported(format!("`limit` and `series` cannot expand this `{}`", function.name())));
        }
    }
    Ok(())
}

/// Notes the traces that are taken as constants although their matrices grow, and refuses where that means nothing.
pub(super) fn hold_traces(inner: &mut Evaluation, body: &Form, dim: DimId, large: Atom) -> Exact<()> {
    let (algebra, alphabet) = (&inner.algebra, &inner.algebra.alphabet);
    let is_growing = |letter| grows(alphabet, letter, large);
    let parts = alphabet.parts_of(body);
    if parts.iter().any(|&part| algebra.law_of(part).is_some()) {
        return Err(Stop::unsupported(
            "`limit` and `series` hold traces fixed, so they need an expectation around all that is random",
        ));
    }
    let forms = in_conditions(inner, large).into_iter().chain([body.clone()]).collect_vec();
    forms.iter().try_for_each(|form| refuse_structure(algebra, form, large))?;
    let hypotheses = bearing_on(inner, &forms, large)?;
    // Beside `F' F = n I`, the equation `F' ones = 0` must survive the same repetition.
    let growing = |form: &Form| growing_symbols(alphabet, &alphabet.parts_of(form), large);
    let with_size = hypotheses.iter().filter(|hypothesis| alphabet.has_atom(&hypothesis.0, large));
    let repeated = with_size.flat_map(|hypothesis| growing(&hypothesis.0)).collect_vec();
    let (scaled, steady): (Vec<_>, Vec<_>) = hypotheses.into_iter().partition(|(form, is)| {
        alphabet.has_atom(form, large) || (*is == Is::Zero && growing(form).iter().any(|it| repeated.contains(it)))
    });
    let subjects = steady.iter().map(|hypothesis| &hypothesis.0).chain(&forms);
    let tied = subjects.clone().flat_map(|form| alphabet.parts_of(form)).unique().collect_vec();
    // A sum is held as a whole.
    let inside = |&part: &Letter| {
        Some(alphabet.meaning(part)).filter(|meaning| !matches!(meaning, Meaning::Sum { .. }))?.argument()
    };
    let atoms = tied
        .iter()
        .filter_map(inside)
        .chain(subjects.clone())
        .flat_map(|form| form.terms().values())
        .flat_map(Fraction::atoms)
        .unique();
    let held = atoms
        .filter(|&atom| alphabet.mentions(alphabet.word(atom), is_growing) && alphabet.radicand(atom).is_none())
        .filter(|&atom| as_exponential(algebra, atom).is_none())
        // A function of the dimension moves, and only the traces in it are held.
        .filter(|&atom| alphabet.scalar_letter(atom).is_none_or(|letter| !alphabet.has_inside(letter, large)))
        .collect_vec();
    // Products of a fixed size that pass through a growing one, as `F' F` may, are held like traces.
    let stays = |size| !alphabet.size(size).atoms().contains(&large);
    let pieces = parts.iter().filter_map(inside).chain([body]).flat_map(|form| form.terms().keys());
    let pieces = pieces.flat_map(|word| word.split_inclusive(|&letter| stays(alphabet.cols(letter))));
    let is_held = |piece: &&[Letter]| {
        piece.iter().copied().any(is_growing)
            && stays(alphabet.rows(piece[0]))
            && stays(alphabet.cols(piece[piece.len() - 1]))
    };
    let products = pieces.filter(is_held).map(|piece| Form::of_word(alphabet.shape(piece), piece)).collect_vec();
    let subjects = subjects.collect_vec();
    require_scaling(inner, &subjects, &scaled, large)?;
    require_padding(inner, &subjects, &steady, large)?;
    let held = held.into_iter().map(|atom| Fraction::atom(atom).into()).chain(products);
    inner.remarks.extend(held.map(|form| Remark::HeldFixed(form, dim)));
    Ok(())
}

/// The traces that are bounded or set against the dimension by a condition or a sign. They are held too, though the
/// body may not show them.
fn in_conditions(inner: &Evaluation, large: Atom) -> Vec<Form> {
    let (algebra, alphabet) = (&inner.algebra, &inner.algebra.alphabet);
    let conditions = inner.requirements.iter().map(|it| (it.predicate.form(alphabet), it.predicate.is()));
    let conditions = conditions
        .filter(|(form, is)| form.shape().is_scalar() && (*is != Is::Regular || alphabet.has_atom(form, large)));
    let settled = algebra.facts.large.iter().filter(|it| it.dim == large).flat_map(|it| it.held.borrow().clone());
    // What is random or bounded has rules of its own.
    let is_apart = |part: Letter| algebra.law_of(part).is_some() || is_bounded_and_grows(inner, part, large);
    let atoms = conditions.flat_map(|it| it.0.scalar().atoms()).chain(settled).unique().filter(|&atom| {
        let word = alphabet.word(atom);
        alphabet.mentions(word, |part| grows(alphabet, part, large)) && !alphabet.mentions(word, is_apart)
    });
    atoms.map(|atom| Fraction::atom(atom).into()).collect()
}

/// Conditions without the dimension under which this one holds for all its large values.
pub(super) fn when_large(inner: &mut Evaluation, requirement: Requirement, large: Atom) -> Exact<Vec<Requirement>> {
    let Requirement { predicate, role, reason } = &requirement;
    let (alphabet, form) = (&inner.algebra.alphabet, predicate.form(&inner.algebra.alphabet));
    refuse_functions(&inner.algebra, &form, large)?;
    let parts = alphabet.parts_of(&form);
    let (is_moving, is_growing) =
        (alphabet.has_atom(&form, large), parts.iter().any(|&part| grows(alphabet, part, large)));
    let is_random = parts.iter().any(|&part| inner.algebra.law_of(part).is_some());
    let is_plain_scalar = form.shape().is_scalar() && !is_random;
    if !is_moving && !is_growing && !parts.iter().any(|&part| law_may_move(&inner.algebra, part, large)) {
        return Ok(vec![requirement]);
    } else if !is_moving && is_plain_scalar {
        // At the sizes outside, a trace may obey relations that it does not at large ones.
        return Ok(vec![Requirement {
            role: if role.is_necessary() { Role::Sufficient } else { *role },
            ..requirement
        }]);
    }
    let is_generic = predicate.is() == Is::Regular && (*role != Role::Valid || is_random) && !parts.is_empty();
    // What stands for a normalised trace or for a rest does not range freely.
    let is_free = parts.iter().all(|&part| !matches!(alphabet.meaning(part), Meaning::Auxiliary(_)));
    if is_generic && is_free && Audit::new(inner, &[]).regularity(&form)? == Regularity::Generic {
        let is_printed = match role {
            Role::Valid => !Audit::new(inner, &[]).is_regular_throughout(&form, Quantifier::All)?,
            role => *role == Role::Rank && !is_random,
        };
        inner.remarks.extend(is_printed.then_some(Remark::Holds(requirement.predicate)));
        return Ok(Vec::new());
    } else if !is_plain_scalar || predicate.is() == Is::Zero {
        return Err(Stop::unsupported("the expression is not known to exist for all large values of the dimension"));
    }
    let lead = expanded(inner, &form, large, Wanted::Lead)?;
    let on_lead =
        |is, role| Requirement { predicate: Predicate::of(lead.clone(), is, &inner.algebra.alphabet), role, reason };
    if predicate.is() == Is::Regular {
        return Ok(vec![on_lead(Is::Regular, Role::Valid)]);
    }
    // Where the leading coefficient is zero, the lower terms decide.
    let (logic, role) = (Audit::new(inner, &[]), if *role == Role::Divisor { Role::Domain } else { *role });
    let (power, top) = form.scalar().numerator().leading(large);
    let lower = form.scalar().numerator().plus(&top.scaled(&Monomial::power(large, power), &(-1).into()));
    let lower = Predicate::of_scalar(lower, Is::NonNegative, &inner.algebra.alphabet);
    let is_polynomial =
        form.scalar().factors().is_empty() && parts.iter().all(|&part| !inner.algebra.alphabet.has_inside(part, large));
    let at_zero = match () {
        _ if is_polynomial && logic.entails(&lower) => None,
        _ if is_polynomial && lower.negation().is_some_and(|negative| logic.entails(&negative)) => Some(role),
        _ => Some(Role::Valid),
    };
    Ok([on_lead(Is::NonNegative, role)].into_iter().chain(at_zero.map(|role| on_lead(Is::Regular, role))).collect())
}
