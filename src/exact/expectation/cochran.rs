//! Cochran's theorem. Side by side, white Gaussian matrices are one matrix `Z`, and a Wishart matrix is the Gram matrix
//! of one. If `P` is a projection with the orthonormal basis `U`, then `Z = X U' + Y (I - P)` for independent white `X`
//! and `Y`, and `Z P Z'` is `X X'`.

use itertools::Itertools;

use super::changes::Rewriting;
use super::quadratic::Quadratic;
use super::variables::{field_of, is_variable};
use super::{Event, Integrator, Variable, White, changes, no_rational_form};
use crate::Exact;
use crate::algebra::Fraction;
use crate::diagram::Field;
use crate::domain::{Condition, Shape, Size};
use crate::form::{Form, Kind, Letter, Orientation, Word, rotated};
use crate::model::Property;
use crate::normal::{Algebra, root_of};

/// A fixed letter with orthonormal columns, which a change brings in and no mean depends on.
pub(super) struct Basis {
    letter: Letter,
    /// What it is a basis of. The blocks of the identity need none, since their rules remove them.
    projection: Option<Form>,
}

/// A quadratic form as `scale · left · Z P Z' · right`.
pub(super) struct Projected {
    quadratic: Quadratic,
    /// What picks each side out of `Z`, if there are several.
    blocks: Vec<Letter>,
    scale: Fraction,
    projection: Form,
    rank: Size,
}

impl Projected {
    /// A single linear form needs no basis, and a single row gives a chi-square at once.
    pub fn cost(&self, integrator: &Integrator) -> (bool, bool) {
        (!self.rank.is_one(), !integrator.algebra.alphabet.rows(self.quadratic.sides[0]).is_one())
    }
}

/// Nothing if it is no such form, or is a Gram matrix already.
pub(super) fn as_projected(
    algebra: &mut Algebra,
    quadratic: Quadratic,
    variables: &[Variable],
) -> Exact<Option<Projected>> {
    let (sides, terms, alphabet) = (&quadratic.sides, &quadratic.terms, &algebra.alphabet);
    if !terms.iter().map(|term| (&term.left, &term.right)).all_equal()
        || !sides.iter().map(|&side| alphabet.rows(side)).all_equal()
        || (sides.len() == 1 && terms.iter().all(|term| term.middle.is_empty()))
    {
        return Ok(None);
    }
    let total = sides.iter().fold(Size::default(), |total, &side| &total + alphabet.cols(side));
    let blocks = blocks(algebra, sides, &total)?;
    let (pickers, mut parts) = (pickers(algebra, &blocks, &total)?, Vec::new());
    for term in terms {
        let right = algebra.adjoint(&pickers[term.second])?;
        let half = enclosed(algebra, &term.middle, right, &[])?;
        let part = algebra.multiply(&pickers[term.first], &half)?;
        parts.push(algebra.scale(&part, &term.coefficient)?);
    }
    let middle = algebra.add(&Shape::square(&total), parts)?;
    let square = algebra.multiply(&middle, &middle)?;
    let Some(scale) =
        algebra.ratio(&square, &middle)?.filter(|scale| changes::is_fixed_scale(algebra, scale, variables))
    else {
        return Ok(None);
    };
    let projection = algebra.scale(&middle, &algebra.reciprocal(&scale)?)?;
    // A real law has no symmetry that could turn a complex subspace.
    let can_turn = field_of(algebra, sides[0]) == Field::Complex || algebra.alphabet.is_real_form(&projection);
    if !can_turn || algebra.adjoint(&projection)? != projection {
        return Ok(None);
    }
    let (trace, logic) = (algebra.trace(&projection)?, algebra.logic());
    // The total may be a product of dimensions.
    let spare = logic.alphabet.size(&total).minus(&trace, logic.budget)?;
    let ranks = [
        logic.alphabet.as_size(trace.numerator()),
        logic.alphabet.as_size(spare.numerator()).map(|spare| &total - &spare),
    ];
    let is_rank = |rank: &Size| logic.alphabet.size(rank) == trace && !logic.is_at_least(&Size::default(), rank);
    let rank = ranks.into_iter().flatten().find(is_rank);
    Ok(rank.map(|rank| Projected { quadratic, blocks, scale, projection, rank }))
}

/// The columns of the identity, in a block for each side.
fn blocks(algebra: &mut Algebra, sides: &[Letter], total: &Size) -> Exact<Vec<Letter>> {
    if sides.len() == 1 {
        return Ok(Vec::new());
    }
    let property = Property::Orthonormal { frame: algebra.alphabet.fresh() };
    let widths = sides.iter().map(|&side| algebra.alphabet.cols(side).clone()).collect_vec();
    // The last is written in the others, which a single column cannot be inside a scalar.
    let order = widths.iter().enumerate().sorted_by_key(|width| !width.1.is_one());
    let blocks = order.map(|(at, width)| Ok((at, algebra.auxiliary(Shape::new(total, width), property)?)));
    let blocks = blocks.collect::<Exact<Vec<_>>>()?.into_iter().sorted().map(|block| block.1).collect_vec();
    algebra.join_frame(&blocks)?;
    Ok(blocks)
}

fn pickers(algebra: &mut Algebra, blocks: &[Letter], total: &Size) -> Exact<Vec<Form>> {
    if blocks.is_empty() {
        return Ok(vec![Form::identity(total)]);
    }
    blocks.iter().map(|&block| algebra.letter(block)).collect()
}

pub(super) fn by_cochran(
    integrator: &mut Integrator,
    projected: Projected,
    variables: &mut Vec<Variable>,
) -> Exact<Rewriting> {
    let Projected { quadratic: Quadratic { sides, terms }, blocks, scale, projection, rank } = projected;
    let (rows, total) = (integrator.algebra.alphabet.rows(sides[0]).clone(), projection.shape().rows.clone());
    integrator.require(Condition::at_least(&rank, &Size::one()).into());
    integrator.require_regular(&scale);
    integrator.bases.extend(blocks.iter().map(|&letter| Basis { letter, projection: None }));
    if !blocks.is_empty() {
        integrator.record(|| Event::Blocks(blocks.clone()));
    }
    let (field, complement) =
        (field_of(integrator.algebra, sides[0]), integrator.algebra.subtract(&Form::identity(&total), &projection)?);
    let inside = integrator.variable(&Shape::new(&rows, &rank), White::Gaussian, field, variables)?;
    let whole = if complement.is_zero() && rank == total {
        inside.clone()
    } else {
        let outside = integrator.variable(&Shape::new(&rows, &total), White::Gaussian, field, variables)?;
        let basis = basis(integrator, &projection, &complement, &rank, variables)?;
        let parts = [integrator.algebra.outer(&inside, &basis)?, integrator.algebra.multiply(&outside, &complement)?];
        integrator.algebra.add(outside.shape(), parts)?
    };
    let pickers = pickers(integrator.algebra, &blocks, &total)?;
    let values = pickers.iter().map(|picker| integrator.algebra.multiply(&whole, picker)).collect::<Exact<Vec<_>>>()?;
    let gram = integrator.algebra.gram(&inside).and_then(|gram| integrator.algebra.scale(&gram, &scale))?;
    Ok(Rewriting {
        sides: sides.into_iter().zip(values).collect(),
        subject: enclosed(integrator.algebra, &terms[0].left, gram, &terms[0].right)?,
    })
}

fn enclosed(algebra: &mut Algebra, left: &[Letter], mut form: Form, right: &[Letter]) -> Exact<Form> {
    if !left.is_empty() {
        form = algebra.word(left).and_then(|left| algebra.multiply(&left, &form))?;
    }
    if !right.is_empty() {
        form = algebra.word(right).and_then(|right| algebra.multiply(&form, &right))?;
    }
    Ok(form)
}

/// Orthonormal columns that span the range of a projection.
fn basis(
    integrator: &mut Integrator,
    projection: &Form,
    complement: &Form,
    rank: &Size,
    variables: &[Variable],
) -> Exact<Form> {
    let ends = projection.terms().keys().flat_map(|word| (1..word.len()).map(|start| Word::from(&word[start..])));
    let ends = ends.unique().sorted_by_key(Word::len).collect_vec();
    if let Some(unit) =
        rank.is_one().then(|| unit_vector(integrator, projection, &ends, variables)).transpose()?.flatten()
    {
        return Ok(unit);
    }
    let algebra = &mut *integrator.algebra;
    let property = Property::Orthonormal { frame: algebra.alphabet.fresh() };
    let kind = Kind { property, is_complex: !algebra.alphabet.is_real_form(projection) };
    let letter = algebra.auxiliary(Shape::new(&projection.shape().rows, rank), kind)?;
    let basis = algebra.letter(letter)?;
    // `(I - P) U = 0` after each end of a word of `P`, so that it is seen where scalars cut the word.
    for end in ends.iter().chain([&Word::new()]) {
        let outside = algebra.multiply(complement, &basis)?;
        let zero = enclosed(algebra, end, outside, &[])?;
        algebra.relate_both_ways(&zero)?;
    }
    integrator.record(|| Event::Basis { letter, projection: projection.clone() });
    integrator.bases.push(Basis { letter, projection: Some(projection.clone()) });
    Ok(basis)
}

/// For a projection of rank one, what it makes of one of these rows, with length 1.
fn unit_vector(
    integrator: &mut Integrator,
    projection: &Form,
    ends: &[Word],
    variables: &[Variable],
) -> Exact<Option<Form>> {
    for end in ends {
        if !integrator.algebra.alphabet.rows(end[0]).is_one() {
            continue;
        }
        let image = integrator.algebra.word(end).and_then(|row| integrator.algebra.outer(projection, &row))?;
        let square = integrator.algebra.squared_norm(&image)?;
        if changes::is_fixed_scale(integrator.algebra, &square, variables) {
            integrator.require_regular(&square);
            let length = root_of(integrator.algebra, &square.into())?.scalar();
            return integrator.algebra.scale(&image, &integrator.algebra.reciprocal(&length)?).map(Some);
        }
    }
    Ok(None)
}

/// `U U'` becomes its projection only after all means, so that must not be random.
pub(super) fn check_bases(integrator: &Integrator, form: &Form, variables: &[Variable]) -> Exact<()> {
    let alphabet = &integrator.algebra.alphabet;
    let is_random = |projection: &Form| alphabet.parts_of(projection).iter().any(|&part| is_variable(part, variables));
    let mut random = integrator.bases.iter().filter(|basis| basis.projection.as_ref().is_some_and(is_random));
    if random.any(|basis| alphabet.parts_of(form).contains(&basis.letter)) { Err(no_rational_form()) } else { Ok(()) }
}

/// A mean has a basis only as `U U'`, since the law of `X` does not change when its columns are mixed.
pub(super) fn without_bases(integrator: &mut Integrator, mut scalar: Fraction) -> Exact<Fraction> {
    for at in (0..integrator.bases.len()).rev() {
        let (letter, alphabet) = (integrator.bases[at].letter, &integrator.algebra.alphabet);
        let has_it = |&atom: &_| alphabet.mentions(alphabet.word(atom), |part| part == letter);
        let mut values = rustc_hash::FxHashMap::default();
        for atom in scalar.atoms().into_iter().filter(has_it).collect_vec() {
            let projection = integrator.bases[at].projection.clone().ok_or_else(no_rational_form)?;
            let word = Word::from(integrator.algebra.alphabet.word(atom));
            values.insert(atom, trace_with_projection(integrator.algebra, &word, letter, &projection)?);
        }
        scalar = integrator.algebra.put_all(&scalar, &values)?;
    }
    Ok(scalar)
}

fn trace_with_projection(algebra: &mut Algebra, word: &[Letter], basis: Letter, projection: &Form) -> Exact<Fraction> {
    let is_opening = |letter: &Letter| letter.upright() == basis && !letter.is_transposed();
    let word = rotated(word, word.iter().position(is_opening).ok_or_else(no_rational_form)?);
    let (mut product, mut rest) = (Form::identity(algebra.alphabet.rows(word[0])), &word[..]);
    while let Some(&first) = rest.first() {
        let alphabet = &algebra.alphabet;
        let plain = rest.iter().take_while(|&&letter| !alphabet.mentions(&[letter], |part| part == basis)).count();
        let is_pair = is_opening(&first) && rest.get(1) == Some(&alphabet.oriented(first, Orientation::ADJOINT));
        let (factor, length) = match plain {
            0 if is_pair => (algebra.oriented(projection, first.orientation())?, 2),
            0 => return Err(no_rational_form()),
            _ => (algebra.word(&rest[..plain])?, plain),
        };
        (product, rest) = (algebra.multiply(&product, &factor)?, &rest[length..]);
    }
    algebra.trace(&product)
}
