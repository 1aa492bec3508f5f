//! Makes facts and rules of what `where`, `if` and `assume` say, before a context evaluates anything else.

use itertools::Itertools;

use super::asymptotics::grows;
use super::import::Import;
use super::{Binder, Evaluation, removable, symbols};
use crate::algebra::Fraction;
use crate::domain::{Condition, DimId, Size};
use crate::facts::{Constraint, Facts, Genericity, Is, Logic, Predicate, Quantifier, Sign, has_room};
use crate::form::{Alphabet, Form, Letter, Meaning, Word};
use crate::model::{Comparison, Function, Model, NodeId, Op, Property, Relation, SymbolId};
use crate::normal::{Algebra, Smoothness, calculus, impose, replace};
use crate::{Exact, Role, Stop};

pub(super) const BOUNDED: &str =
    "the dimension cannot grow: the conditions bound it; for growth in proportion, write `where N = gamma n`";

#[derive(Default)]
pub(super) struct Hypotheses {
    /// Each in the form that it had before it became a rule. A point of the range meets them all.
    pub predicates: Vec<Predicate>,
    /// The equations among them that leave their symbols dependent on each other.
    binding: Vec<Form>,
    /// The sides of those that a binder puts out of force, or that have no closed form. They hold all the same.
    pub set_aside: Vec<NodeId>,
    /// What they come to, before any requirement of the sides.
    pub facts: Facts,
    /// Whether their own closed forms rest on conditions. Where one fails, they may hold and `facts` may not.
    pub are_conditional: bool,
    /// Why one of them has no closed form.
    pub unknown: Option<Stop>,
    /// Why nothing can be evaluated under them.
    pub obstacle: Option<Stop>,
}

pub(super) fn assume_all(context: &mut Evaluation) -> Exact<()> {
    let statement = context.statement;
    // While it is not known what the equations leave free, no argument may move a symbol.
    let may_bind = !context.region.premises.is_empty()
        || statement.hypotheses.iter().any(|hypothesis| !is_open(&statement.model, hypothesis));
    let alphabet = &context.algebra.alphabet;
    context.algebra.facts.constraints =
        alphabet.letters().filter(|_| may_bind).map(|letter| (letter, Constraint::Unknown)).collect();
    let assumed = assume_dims(context)
        .and_then(|()| assume_premises(context, true))
        .and_then(|()| assume_stated(context))
        .and_then(|()| assume_premises(context, false));
    context.hypotheses.are_conditional = !context.requirements.is_empty() || matches!(assumed, Err(Stop::Split { .. }));
    match assumed {
        Err(stop @ Stop::Exhausted(_)) => return Err(stop),
        result => context.hypotheses.obstacle = result.err(),
    }
    context.algebra.facts.constraints.clear();
    context.algebra.facts.constraints =
        constraints(context)?.into_iter().into_grouping_map().max().into_iter().collect();
    context.hypotheses.facts = context.algebra.facts.clone();
    Ok(())
}

fn is_strict(relation: Relation) -> bool {
    matches!(relation, Relation::Less | Relation::Greater)
}

/// Whether a hypothesis holds near each point at which it does. One between matrices also says that their difference
/// is symmetric, one between complex scalars that it is real, and one with a root that the radicand is not negative.
fn is_open(model: &Model, &Comparison { left, relation, right }: &Comparison) -> bool {
    use Op::*;
    let is_continuous = |node| {
        let op = &model.node(node).op;
        matches!(op, Number(_) | Dim(_) | Symbol(_) | Where { .. } | Identity | Zero)
            || matches!(op, Add(_) | Negate(_) | Product(_) | Divide(..) | Power(..) | Inverse(_) | Transpose(_))
            || matches!(op, ImaginaryUnit | Conjugate(_) | RealPart(_) | ImaginaryPart(_))
            || matches!(op, Trace(_) | SquaredNorm(_) | Pi)
            || matches!(op, Apply(function, _) if calculus(*function).smoothness != Smoothness::Rough)
    };
    is_strict(relation)
        && model.node(left).shape.is_scalar()
        && matches!(model.complex_nodes(), complex if !complex[left.0] && !complex[right.0])
        && model.needed(&[left, right]).into_iter().all(is_continuous)
}

/// Gives dependent dimensions their values, and makes sure that a bound one may grow.
fn assume_dims(context: &mut Evaluation) -> Exact<()> {
    let (model, mut conditions) = (context.model(), context.statement.range.conditions().to_vec());
    for (dim, node) in model.dims.iter().enumerate().filter_map(|(at, dim)| Some((DimId(at), dim.value?))) {
        let (value, size) = (hypothesis_side(context, node)?, context.dims[dim.0].clone());
        conditions.push(Condition::at_least(&Size::dim(dim), &Size::one()));
        match size.dims().find(|&variable| size == Size::dim(variable) && variable.0 % model.dims.len() == dim.0) {
            Some(variable) => context.algebra.alphabet.define(variable, value.scalar()),
            None if (0..model.symbols.len()).map(SymbolId).any(|id| context.binds(id) && model.names(node, id)) => {
                return Err(Stop::unsupported("`diff` varies a dimension that the range fixes"));
            }
            None => {
                let gap = context.algebra.subtract(&value, &context.algebra.alphabet.size(&size).into())?;
                suppose(context, &Predicate::of(gap, Is::Zero, &context.algebra.alphabet))?;
            }
        }
        context.forms.clear();
    }
    let stated = conditions.iter().map(|condition| context.size(condition.slack()));
    for slack in stated
        .chain(context.region.range.conditions().iter().map(|condition| condition.slack().clone()))
        .unique()
        .collect_vec()
    {
        let alphabet = &context.algebra.alphabet;
        // As a form, since the range alone would take a dependent dimension to be at least 1.
        let predicate = match alphabet.is_dependent(&slack) {
            true => Predicate::of_scalar(alphabet.size(&slack), Is::NonNegative, alphabet),
            false => Predicate::of_size(&slack, Is::NonNegative),
        };
        if slack.dims().any(|dim| dim.0 >= model.dims.len()) {
            context.require(&predicate, Role::Valid, BOUNDED)?;
        } else if alphabet.is_dependent(&slack) {
            learn(&mut context.algebra, &predicate)?;
        }
    }
    Ok(())
}

/// A hypothesis holds only where it is defined, so what its sides need for that is assumed with it.
fn hypothesis_side(context: &mut Evaluation, node: NodeId) -> Exact<Form> {
    let form = context.form(node);
    let necessary = context.requirements.extract_if(.., |requirement| requirement.role.is_necessary());
    context.hypotheses.predicates.extend(necessary.map(|requirement| requirement.predicate));
    let is_not_zero = |form: &Form| context.algebra.logic().refutes(&Predicate::Form(form.clone(), Is::Zero));
    match form {
        Err(Stop::Undefined { unless_zero, .. }) if unless_zero.as_deref().is_none_or(is_not_zero) => {
            Err(Stop::Contradiction)
        }
        Err(stop) => Err(stop.of_one_term()),
        form => form,
    }
}

/// Whether a hypothesis on these symbols says anything of a bound one: near a point, or as a bound on a minimiser. A bound
/// belongs to the innermost minimiser that it names, and moves with whatever is varied around that.
fn is_in_force(context: &Evaluation, names: impl Fn(SymbolId) -> bool, is_open: bool, is_bound: bool) -> bool {
    let ruling = context.binders.iter().rev().find_map(|binder| match *binder {
        Binder::Near { scalar, .. } if !is_open && names(scalar) => Some(false),
        Binder::Free(scalar, body) if names(scalar) => {
            Some(is_bound && !inner_unknowns(context.model(), body, scalar).any(&names))
        }
        _ => None,
    });
    ruling.unwrap_or(true)
}

/// The variables of each `argmin`, `min` and `solve` in the body of one, but for its own.
pub(super) fn inner_unknowns(model: &Model, body: NodeId, own: SymbolId) -> impl Iterator<Item = SymbolId> {
    model.needed(&[body]).into_iter().filter_map(|node| model.node(node).op.unknown()).filter(move |&it| it != own)
}

fn assume_stated(context: &mut Evaluation) -> Exact<()> {
    let model = context.model();
    // Equations first, so that the bounds come out in the symbols that they leave.
    for hypothesis @ &Comparison { left, relation, right } in
        context.statement.hypotheses.iter().sorted_by_key(|hypothesis| hypothesis.relation != Relation::Equal)
    {
        let is = if relation == Relation::Equal {
            Is::Zero
        } else if is_strict(relation) {
            Is::Positive
        } else {
            Is::NonNegative
        };
        let (larger, smaller) =
            if matches!(relation, Relation::Less | Relation::AtMost) { (right, left) } else { (left, right) };
        let names = |symbol| model.names(left, symbol) || model.names(right, symbol);
        let has = |is_it: fn(&Op) -> bool| model.needed(&[left, right]).into_iter().any(|it| is_it(&model.node(it).op));
        // Its own limit would need it again.
        let is_circular =
            !context.algebra.facts.large.is_empty() && has(|op| matches!(op, Op::Limit { .. } | Op::Series { .. }));
        let is_bound = is != Is::Zero && !has(|op| op.unknown().is_some());
        if is_circular || !is_in_force(context, names, is_open(model, hypothesis), is_bound) {
            context.hypotheses.set_aside.extend([left, right]);
            continue;
        }
        match margins(context, larger, smaller, is) {
            Ok(margins) => margins.iter().try_for_each(|margin| suppose_throughout(context, margin))?,
            Err(stop @ (Stop::Exhausted(_) | Stop::Split { .. } | Stop::Contradiction)) => return Err(stop),
            Err(stop) => {
                context.hypotheses.unknown = Some(stop);
                context.hypotheses.set_aside.extend([left, right]);
            }
        }
    }
    Ok(())
}

/// What a comparison says. `opnorm(A) <= c` says that `c^2 I - A' A` is semidefinite.
fn margins(context: &mut Evaluation, larger: NodeId, smaller: NodeId, is: Is) -> Exact<Vec<Predicate>> {
    let larger = hypothesis_side(context, larger)?;
    let forms = match context.model().node(smaller).op {
        Op::Apply(Function::OpNorm, matrix) if is != Is::Zero => {
            let (matrix, algebra) = (hypothesis_side(context, matrix)?, &mut context.algebra);
            let (bound, gram) =
                (algebra.chain(&[&larger, &larger, &Form::identity(&matrix.shape().rows)])?, algebra.gram(&matrix)?);
            vec![(larger, is), (algebra.subtract(&bound, &gram)?, is)]
        }
        _ => {
            let (smaller, algebra) = (hypothesis_side(context, smaller)?, &mut context.algebra);
            let margin = algebra.subtract(&larger, &smaller)?;
            let skew = algebra.adjoint(&margin).and_then(|adjoint| algebra.subtract(&margin, &adjoint))?;
            if is == Is::Zero { vec![(margin, is)] } else { vec![(skew, Is::Zero), (margin, is)] }
        }
    };
    let margins = forms.into_iter().map(|(form, is)| Predicate::of(form, is, &context.algebra.alphabet)).collect_vec();
    margins.iter().try_for_each(|margin| removable::avoid_own_divisors(context, margin))?;
    Ok(margins)
}

/// Under a limit, a hypothesis with the dimension in it must hold for all large values. An equation can, if it gives
/// the value of a trace that grows.
fn suppose_throughout(context: &mut Evaluation, predicate: &Predicate) -> Exact<()> {
    let (alphabet, form) = (&context.algebra.alphabet, predicate.form(&context.algebra.alphabet));
    let Some(large) =
        context.algebra.facts.large.iter().map(|large| large.dim).find(|&dim| alphabet.has_atom(&form, dim))
    else {
        return suppose(context, predicate);
    };
    let growing = alphabet.parts_of(&form).into_iter().filter(|&part| grows(alphabet, part, large)).collect_vec();
    match predicate.is() {
        Is::Zero if !growing.is_empty() => {
            context.algebra.facts.let_vary(&growing);
            suppose(context, predicate)
        }
        Is::Zero => Err(Stop::unsupported(BOUNDED)),
        _ => context.require(predicate, Role::Valid, BOUNDED),
    }
}

fn assume_premises(context: &mut Evaluation, are_early: bool) -> Exact<()> {
    let model = context.model();
    for premise in context.region.clone().premises.iter().filter(|premise| premise.is_early == are_early) {
        let symbols = premise.alphabet.symbols_of(&premise.predicate.form(&premise.alphabet));
        let sizes = symbols.iter().flat_map(|&id| [&model.symbol(id).shape.rows, &model.symbol(id).shape.cols]);
        let has_bound_size = sizes.flat_map(Size::dims).any(|dim| context.dims[dim.0] != context.region.dims[dim.0]);
        let is_open = premise.predicate.is() == Is::Positive
            && premise.alphabet.values_of(Function::Sign, &premise.predicate.form(&premise.alphabet)).is_empty();
        if has_bound_size || !is_in_force(context, |symbol| symbols.contains(&symbol), is_open, false) {
            continue;
        }
        let predicate = Import::of_premise(context, &premise.alphabet).predicate(&premise.predicate);
        let necessary = context.requirements.extract_if(.., |requirement| requirement.role.is_necessary());
        context.hypotheses.predicates.extend(necessary.map(|requirement| requirement.predicate));
        suppose(
            context,
            &predicate
                .map_err(|stop| if matches!(stop, Stop::Undefined { .. }) { Stop::Contradiction } else { stop })?,
        )?;
    }
    Ok(())
}

fn suppose(context: &mut Evaluation, predicate: &Predicate) -> Exact<()> {
    let predicate = refreshed(&mut context.algebra, predicate)?;
    for part in context.algebra.logic().simplified(&predicate)? {
        let logic = context.algebra.logic();
        if logic.refutes(&part) {
            return Err(Stop::Contradiction);
        } else if part.is() == Is::NonNegative && logic.entails(&part.with(true, Is::NonNegative)) {
            suppose(context, &part.with(false, Is::Zero))?;
            continue;
        }
        context.hypotheses.predicates.push(part.clone());
        context.algebra.assume(&part);
        if let Predicate::Form(zero, Is::Zero) = part {
            let conjugate = context.algebra.conjugate(&zero)?;
            let has_twin = zero.shape().is_scalar() && conjugate != zero && conjugate != zero.negated();
            rewrite_by(context, zero)?;
            // A scalar equation speaks of the conjugates of its traces too.
            if has_twin
                && let Predicate::Form(twin, _) =
                    refreshed(&mut context.algebra, &Predicate::Form(conjugate, Is::Zero))?
            {
                let twin = Form::from(Fraction::from(twin.scalar().numerator().clone()));
                learn(&mut context.algebra, &Predicate::Form(twin.clone(), Is::Zero))?;
                rewrite_by(context, twin)?;
            }
        }
    }
    Ok(())
}

fn refreshed(algebra: &mut Algebra, predicate: &Predicate) -> Exact<Predicate> {
    let Predicate::Form(form, is) = predicate else { return Ok(predicate.clone()) };
    Ok(Predicate::of(algebra.refreshed(form)?, *is, &algebra.alphabet))
}

/// A consequence of the hypotheses.
fn learn(algebra: &mut Algebra, predicate: &Predicate) -> Exact<()> {
    for part in algebra.logic().simplified(predicate)? {
        if algebra.logic().refutes(&part) {
            return Err(Stop::Contradiction);
        }
        algebra.assume(&part);
    }
    Ok(())
}

/// Makes a rule of an equation, and says again under that rule all that was known.
fn rewrite_by(context: &mut Evaluation, zero: Form) -> Exact<()> {
    let algebra = &mut context.algebra;
    let mut known = context.hypotheses.predicates.clone();
    for atom in zero.terms().values().flat_map(Fraction::atoms).unique() {
        let is = match algebra.logic().sign(&Fraction::atom(atom)) {
            Sign::Unknown => continue,
            Sign::NonNegative => Is::NonNegative,
            Sign::Positive => Is::Positive,
        };
        known.push(Predicate::Form(Fraction::atom(atom).into(), is));
    }
    // What equals a regular matrix is regular.
    if let Some([(identity, multiple), (word, _)]) = zero.terms().iter().collect_array()
        && identity.is_empty()
        && algebra.logic().is_not_zero(multiple.numerator())
    {
        learn(algebra, &Predicate::Form(Form::of_word(zero.shape().clone(), word), Is::Regular))?;
    }
    // What an earlier equation says of a symbol that is replaced, it now says of the others.
    let (replaced, binding) = (impose(algebra, &zero)?, &mut context.hypotheses.binding);
    if replaced.is_none_or(|letter| binding.iter().any(|other| algebra.alphabet.parts_of(other).contains(&letter))) {
        binding.push(zero);
    }
    for dim in algebra.alphabet.dims().filter(|&dim| algebra.alphabet.is_dependent(&Size::dim(dim))).collect_vec() {
        let value = algebra.refreshed(&algebra.alphabet.size(&Size::dim(dim)).into())?;
        algebra.alphabet.define(dim, value.scalar());
    }
    context.forms.clear();
    known
        .iter()
        .try_for_each(|predicate| refreshed(algebra, predicate).and_then(|predicate| learn(algebra, &predicate)))
}

/// The symbols that do not range over an open set, or over the closure of one.
fn constraints(context: &mut Evaluation) -> Exact<Vec<(Letter, Constraint)>> {
    let model = context.model();
    let in_dims = |id: &SymbolId| model.dims.iter().filter_map(|dim| dim.value).any(|value| model.names(value, *id));
    let is_near = |id: &SymbolId| {
        context.binders.iter().any(|binder| matches!(binder, Binder::Near { scalar, .. } if scalar == id))
    };
    let special = (0..model.symbols.len()).map(SymbolId).filter(|id| in_dims(id) || is_near(id));
    let mut found = special.map(|id| (symbols::letter(context, id), Constraint::Special)).collect_vec();
    let bounds = context
        .hypotheses
        .predicates
        .iter()
        .filter(|predicate| matches!(predicate, Predicate::Form(_, Is::NonNegative | Is::Positive)));
    let bounds: Vec<_> = bounds.map(|bound| refreshed(&mut context.algebra, bound)).try_collect()?;
    let letters = context.hypotheses.binding.iter().flat_map(|zero| context.algebra.alphabet.letters_of(zero));
    let mut movable = Vec::new();
    for letter in letters.unique().collect_vec() {
        movable.extend(moves_to_identity(&mut context.algebra, &context.hypotheses.binding, letter)?.then_some(letter));
    }
    let (logic, alphabet) = (context.algebra.logic(), &context.algebra.alphabet);
    let symbols = |form: &Form| {
        alphabet.parts_of(form).into_iter().filter(|&part| alphabet.meaning(part).owner().is_some()).collect_vec()
    };
    let bounded = bounds.iter().flat_map(|bound| symbols(&bound.form(alphabet))).collect_vec();
    let uses = context.hypotheses.binding.iter().flat_map(symbols).counts();
    for zero in &context.hypotheses.binding {
        let (scalars, matrices): (Vec<_>, Vec<_>) =
            symbols(zero).into_iter().partition(|&letter| alphabet.shape(&[letter]).is_scalar());
        let is_apart = matrices.iter().all(|letter| uses[letter] == 1 && !bounded.contains(letter));
        let shared = constraint_of_one(logic, zero).filter(|_| is_apart);
        found.extend(scalars.into_iter().map(|letter| (letter, Constraint::Unknown)));
        found.extend(matrices.into_iter().map(|letter| match shared {
            Some(constraint) => (letter, constraint),
            None if movable.contains(&letter) && !bounded.contains(&letter) => (letter, Constraint::AllowsIdentity),
            None => (letter, Constraint::Unknown),
        }));
    }
    // A strict bound on a sign, as in `sign(s)^2 < 1`, may be an equation.
    let signs =
        context.hypotheses.predicates.iter().flat_map(|it| alphabet.values_of(Function::Sign, &it.form(alphabet)));
    found.extend(signs.flat_map(|sign| symbols(&sign.1)).map(|letter| (letter, Constraint::Unknown)));
    // Bounds that may be equalities can close in on a point, unless all can be strict together.
    let is_cone = |letter: &Letter| alphabet.property(*letter).is_cone();
    let (scalars, matrices): (Vec<_>, Vec<_>) = bounds
        .iter()
        .filter(|bound| !symbols(&bound.form(alphabet)).is_empty())
        .partition(|bound| bound.form(alphabet).shape().is_scalar());
    let is_closed = |bound: &&Predicate| bound.is() == Is::NonNegative;
    let bare = Facts::new(logic.facts.range.clone());
    let genericity = Genericity { logic: Logic { facts: &bare, ..logic }, wanted: &|_| Quantifier::Some };
    let goals = scalars.iter().map(|bound| bound.form(alphabet).scalar().numerator().clone()).collect();
    let is_open = !matrices.iter().any(is_closed)
        && (!scalars.iter().any(is_closed) || (matrices.is_empty() && has_room(&genericity, goals)?));
    found.extend(
        bounded.into_iter().filter(|letter| !is_open || !is_cone(letter)).map(|letter| (letter, Constraint::Unknown)),
    );
    Ok(found)
}

/// Whether it is a symbol whose values form a convex cone with the identity in it.
pub(super) fn is_plain(alphabet: &Alphabet, letter: Letter) -> bool {
    matches!(alphabet.meaning(letter), Meaning::Symbol(_))
        && matches!(alphabet.property(letter), Property::General | Property::Symmetric | Property::Positive)
        && !alphabet.is_diagonal(letter)
}

/// Whether the equations hold all along the line from a matrix to the identity, as `A C = C A` does for `A`.
fn moves_to_identity(algebra: &mut Algebra, equations: &[Form], letter: Letter) -> Exact<bool> {
    let (alphabet, shape) = (&algebra.alphabet, algebra.alphabet.shape(&[letter]));
    let has_it = |word: &[Letter]| alphabet.mentions(word, |part| part == letter);
    let is_affine = |(word, scalar): (&Word, &Fraction)| {
        let places = word.iter().filter(|&&other| has_it(&[other])).at_most_one();
        places.is_ok_and(|place| place.is_none_or(|other| other.upright() == letter))
            && !scalar.atoms().into_iter().any(|atom| has_it(alphabet.word(atom)))
    };
    if !is_plain(alphabet, letter) || !shape.is_square() || !equations.iter().flat_map(Form::terms).all(is_affine) {
        return Ok(false);
    }
    for zero in equations.iter().filter(|zero| alphabet.letters_of(zero).contains(&letter)).collect_vec() {
        if !replace(algebra, zero, letter, Form::identity(&shape.rows))?.is_zero() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What an equation makes of its matrices, for all values of its scalars, if nothing else constrains them.
fn constraint_of_one(logic: Logic, zero: &Form) -> Option<Constraint> {
    let (alphabet, shape) = (logic.alphabet, zero.shape());
    alphabet.parts_of(zero).into_iter().all(|letter| is_plain(alphabet, letter)).then_some(())?;
    if !shape.is_scalar() {
        let is_wide = |&letter: &Letter| {
            [&shape.rows, &shape.cols].iter().any(|side| logic.is_at_least(alphabet.cols(letter), side))
        };
        let total = Fraction::sum(zero.terms().values().cloned(), logic.budget).ok()?;
        let is_numeric = zero.terms().values().all(|scalar| scalar.atoms().is_empty());
        let words = zero.terms().keys().map(|word| &word[..]).collect_vec();
        let letters = words.iter().copied().flatten();
        (is_numeric && total.is_zero() && letters.clone().all(is_wide)).then_some(())?;
        let is_general = |letter| alphabet.property(letter) == Property::General;
        // The solutions are then the graph of a polynomial in the other letters.
        let is_solved_for = |letter: Letter| {
            letters.clone().filter(|other| other.upright() == letter.upright()).count() == 1
                && (is_general(letter) || words.iter().all(|&word| *alphabet.adjoint(word) == *word))
                && (!alphabet.is_real(letter) || letters.clone().all(|&other| alphabet.is_real(other)))
        };
        return match words[..] {
            [[], &[left, right]] if [left] == *alphabet.adjoint(&[right]) && is_general(left) => {
                Some(Constraint::Normalised)
            }
            _ => words
                .iter()
                .any(|word| matches!(**word, [letter] if is_solved_for(letter)))
                .then_some(Constraint::AllowsIdentity),
        };
    }
    let is_trace = |atom: &_| !alphabet.word(*atom).is_empty() && alphabet.scalar_letter(*atom).is_none();
    let trace = zero.scalar().atoms().into_iter().filter(is_trace).exactly_one().ok()?;
    let [(1, slope), (0, offset)] = &zero.scalar().numerator().coefficients(trace)[..] else { return None };
    let product = slope.times(&offset.negated(), logic.budget).ok()?;
    let is_multilinear = alphabet.word(trace).iter().map(|letter| letter.upright()).all_unique();
    (logic.is_not_zero(slope) && logic.sign(&product.into()) == Sign::Positive).then_some(if is_multilinear {
        Constraint::AllowsIdentity
    } else {
        Constraint::Normalised
    })
}
