//! What is known of traces, quadratic forms and operator norms, from inequalities between matrices.

use itertools::Itertools;

use super::squares::linear_in;
use super::{Aim, Proof, Reduction, Rule, STRICT, Search, Theorem, WEAK};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::domain::Shape;
use crate::form::{Alphabet, Form, Letter, Meaning, Word, rotated};
use crate::law::Distribution;
use crate::model::{Function, Property};
use crate::normal::{Algebra, inverse_of, root_of};

/// No lemma is made for a longer word.
const LONGEST_WORD: usize = 10;

/// The ways to read an atom as the trace of a word. One that passes through size 1 starts there.
pub(super) fn readings(alphabet: &Alphabet, atom: Atom) -> Vec<Word> {
    let word = alphabet.word(atom);
    let starts = match word {
        _ if word.len() > LONGEST_WORD || alphabet.scalar_letter(atom).is_some() => 0,
        [first, ..] if alphabet.rows(*first).is_one() => 1,
        _ => word.len(),
    };
    let both = [Word::from(word), alphabet.transposed(word)];
    both.iter().flat_map(|word| (0..starts).map(|start| rotated(word, start))).unique().collect()
}

/// The empty word is the identity.
pub(super) fn word_form(algebra: &mut Algebra, shape: &Shape, word: &[Letter]) -> Option<Form> {
    if word.is_empty() { shape.is_square().then(|| Form::identity(&shape.rows)) } else { algebra.word(word).ok() }
}

pub(super) fn normed(alphabet: &Alphabet, atom: Atom) -> Option<Form> {
    alphabet.function(atom).filter(|found| found.0 == Function::OpNorm).map(|found| found.1.clone())
}

pub(super) fn semidefinite(search: &mut Search, goal: &Form, aim: Aim) -> Option<Proof> {
    let is_enough = |proof: &Proof| proof.sign >= aim.sign;
    let stated = search.stated.iter().find(|fact| is_enough(fact) && fact.claim == *goal).cloned();
    if let Some(proof) = stated.or_else(|| search.evident(goal.clone()).filter(is_enough)) {
        return Some(proof);
    }
    let letters = if aim.depth > 0 { search.checker.algebra.alphabet.letters_of(goal) } else { Vec::new() };
    let facts = letters.into_iter().flat_map(|letter| of_letter(search, letter)).collect_vec();
    facts.into_iter().find(|fact| is_enough(fact) && fact.claim == *goal).or_else(|| {
        let vector = search.algebra().alphabet.fresh();
        search.reduced(goal, Reduction::Vector(vector), aim)
    })
}

/// The norm is bounded by what bounds the matrix.
pub(super) fn by_norm(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    goal.atoms().into_iter().find_map(|atom| {
        let matrix = normed(&search.checker.algebra.alphabet, atom)?;
        let (slope, offset, is_square) = match (&goal.coefficients(atom)[..], linear_in(goal, atom)) {
            ([(2, slope), (0, offset)], _) => (Fraction::from(slope.negated()), offset.clone().into(), true),
            (_, Some([slope, offset])) => (slope.negated(), offset, false),
            _ => return None,
        };
        (!search.samples.refute(&search.checker.algebra, &slope)).then_some(())?;
        bounded(search, &matrix, slope, offset, is_square, aim)
    })
}

fn bounded(
    search: &mut Search,
    matrix: &Form,
    slope: Fraction,
    offset: Fraction,
    is_square: bool,
    aim: Aim,
) -> Option<Proof> {
    let adjoint = search.algebra().adjoint(matrix).ok()?;
    (is_square || adjoint == *matrix).then_some(())?;
    [matrix, &adjoint].into_iter().dedup().find_map(|matrix| {
        let algebra = search.algebra();
        let sides = if is_square { vec![algebra.gram(matrix).ok()?] } else { vec![matrix.clone(), matrix.negated()] };
        let bound = algebra.scale(&Form::identity(&matrix.shape().rows), &offset).ok()?;
        let goals: Vec<_> =
            sides.iter().map(|side| algebra.subtract(&bound, &algebra.scale(side, &slope)?)).try_collect().ok()?;
        let premises: Vec<_> = goals.iter().map(|goal| search.matrix(goal, aim)).collect::<Option<_>>()?;
        search
            .cite(Theorem::NormBound { matrix: matrix.clone(), slope: slope.clone(), offset: offset.clone() }, premises)
    })
}

/// `A <= c I` and `-A <= c I`, from `c^2 I - A^2`.
fn with_roots(search: &mut Search, squares: &Proof, matrix: &Form) -> Option<[Proof; 2]> {
    let algebra = search.algebra();
    let square = algebra
        .power(matrix, 2)
        .and_then(|square| algebra.add(matrix.shape(), [square, squares.claim.clone()]))
        .ok()?;
    let (_, square) = square.only_term().filter(|term| term.0.is_empty())?;
    let size = match square.as_term().map(|term| (term.0.powers(), &term.1)) {
        Some((&[(atom, 2)], value)) if *value == 1.into() && search.plain_sign(&Polynomial::atom(atom)) >= WEAK => {
            Fraction::atom(atom)
        }
        _ => root_of(search.algebra(), &square.clone().into()).ok()?.scalar(),
    };
    let larger = search.algebra().scale(&Form::identity(&matrix.shape().rows), &size).ok()?;
    let larger = search.evident(larger)?;
    let [above, below] =
        [matrix.clone(), matrix.negated()].map(|it| search.cite(Theorem::Roots(it), [larger.clone(), squares.clone()]));
    Some([above?, below?])
}

/// The matrix inequalities that its norm takes part in.
pub(super) fn of_norm(search: &mut Search, matrix: &Form) -> Vec<Proof> {
    let sides = [Ok(matrix.clone()), search.algebra().adjoint(matrix)].into_iter().flatten().dedup().collect_vec();
    let mut found = sides.iter().filter_map(|side| search.cite(Theorem::Norm(side.clone()), [])).collect_vec();
    if let [only] = &found.clone()[..] {
        found.extend(with_roots(search, only, matrix).into_iter().flatten());
    }
    found
}

/// Those that the hypotheses suggest, and the sum of the squared entries.
fn stated_bounds(search: &mut Search, atom: Atom, matrix: &Form) -> Vec<Proof> {
    let stated = search.stated.iter().filter(|fact| !fact.claim.shape().is_scalar());
    let offsets = stated.filter_map(|fact| fact.claim.terms().get(&Word::new()).cloned()).collect_vec();
    let (total, mut found) = (search.algebra().squared_norm(matrix).ok(), Vec::new());
    for offset in offsets.into_iter().chain(total.clone()).unique() {
        let bound = |search: &mut Search, is_square| {
            bounded(search, matrix, Fraction::integer(1), offset.clone(), is_square, Aim::at_once(WEAK))
        };
        let square = bound(search, true);
        if Some(&offset) != total.as_ref() {
            found.extend(
                square
                    .as_ref()
                    .and_then(|square| with_roots(search, square, &Fraction::atom(atom).into()))
                    .map(|[above, _]| above),
            );
            found.extend(bound(search, false));
        }
        found.extend(square);
    }
    found
}

/// Bounds on a norm, and on those of its parts.
fn norm_lemmas(search: &mut Search, atom: Atom, matrix: &Form) -> Vec<Proof> {
    let (mut found, shape) = (search.derived(|search| stated_bounds(search, atom, matrix)), matrix.shape());
    let mut terms = matrix.terms().iter().map(|(word, scalar)| Form::term(shape.clone(), word.clone(), scalar.clone()));
    let theorems = match matrix.only_term() {
        Some((word, _)) => (1..word.len())
            .filter_map(|at| Some([search.algebra().word(&word[..at]).ok()?, search.algebra().word(&word[at..]).ok()?]))
            .map(Theorem::Submultiplicative)
            .collect(),
        None => Vec::from_iter(
            terms
                .next()
                .and_then(|first| Some(Theorem::Triangle([search.algebra().subtract(matrix, &first).ok()?, first]))),
        ),
    };
    let parts = theorems.into_iter().filter_map(|theorem| search.cite(theorem, [])).collect_vec();
    let inner = parts.iter().flat_map(|part| part.claim.scalar().atoms()).unique().collect_vec();
    let norms =
        inner.into_iter().filter(|&inner| normed(&search.checker.algebra.alphabet, inner).is_some()).collect_vec();
    found.extend(parts.into_iter().chain(norms.into_iter().flat_map(|inner| search.lemmas(inner))));
    found
}

/// Matrix inequalities on one letter: frames and projections contract, inverses reverse the order, and roots keep it.
fn of_letter(search: &mut Search, letter: Letter) -> Vec<Proof> {
    let alphabet = &search.checker.algebra.alphabet;
    let (shape, property) = (alphabet.shape(&[letter]), alphabet.property(letter));
    if shape.is_scalar() {
        return Vec::new();
    } else if !matches!(property, Property::Projection | Property::Orthonormal { .. }) && !alphabet.is_point(letter) {
        return search.derived(|search| of_function(search, letter));
    }
    let algebra = search.algebra();
    let gram = algebra.letter(letter).and_then(|it| algebra.gram(&it));
    let rest = gram.and_then(|gram| algebra.subtract(&Form::identity(&shape.rows), &gram));
    Vec::from_iter(rest.ok().and_then(|rest| search.by(Rule::Congruence(rest), [])))
}

fn of_function(search: &mut Search, letter: Letter) -> Vec<Proof> {
    let alphabet = &search.checker.algebra.alphabet;
    let (shape, meaning) = (alphabet.shape(&[letter]), alphabet.meaning(letter).clone());
    let is_alike = |&other: &Letter| {
        other != letter
            && alphabet.shape(&[other]) == shape
            && std::mem::discriminant(alphabet.meaning(other)) == std::mem::discriminant(&meaning)
    };
    let partners =
        alphabet.letters().filter(is_alike).filter(|&it| alphabet.meaning(it).argument().is_some()).collect_vec();
    let mut found = Vec::new();
    match meaning {
        Meaning::Inverse(matrix) => {
            found.extend(
                partners
                    .iter()
                    .cartesian_product([1, 2])
                    .filter_map(|(&other, times)| tangent(search, letter, other, times)),
            );
            found.extend(
                partners
                    .into_iter()
                    .flat_map(|other| [[letter, other], [other, letter]])
                    .filter_map(|pair| reversed(search, pair)),
            );
            found.extend(matrix.terms().keys().filter_map(|word| hat(search, letter, &matrix, word)));
            let positive = search.matrix(&matrix, Aim::at_once(STRICT)).zip(search.algebra().letter(letter).ok());
            found.extend(positive.and_then(|(positive, inverse)| search.by(Rule::Congruence(inverse), [positive])));
        }
        Meaning::Root(_) => {
            found.extend(partners.into_iter().flat_map(|other| [[letter, other], [other, letter]]).filter_map(|pair| {
                let algebra = search.algebra();
                let [larger, smaller] = [algebra.letter(pair[0]).ok()?, algebra.letter(pair[1]).ok()?];
                let [high, low] = [algebra.power(&larger, 2).ok()?, algebra.power(&smaller, 2).ok()?];
                let squares = algebra.subtract(&high, &low).ok()?;
                let premises = [search.evident(larger)?, strongest(search, &squares)?];
                search.cite(Theorem::Roots(smaller), premises)
            }))
        }
        _ => {}
    }
    found
}

fn strongest(search: &mut Search, goal: &Form) -> Option<Proof> {
    let weak = search.matrix(goal, Aim::at_once(WEAK))?;
    if weak.sign == STRICT { Some(weak) } else { search.matrix(goal, Aim::at_once(STRICT)).or(Some(weak)) }
}

/// That some multiple of the first inverse is at least the second.
fn reversed(search: &mut Search, letters: [Letter; 2]) -> Option<Proof> {
    let [smaller, larger] = letters.map(|letter| search.checker.algebra.alphabet.meaning(letter).argument().cloned());
    let (smaller, larger) = (smaller?, larger?);
    let shared = smaller.terms().iter().filter_map(|(word, own)| search.over(larger.terms().get(word)?, own));
    [Fraction::integer(1)].into_iter().chain(shared).unique().collect_vec().into_iter().find_map(|ratio| {
        let smaller = search.algebra().scale(&smaller, &ratio).ok()?;
        let gap = search.algebra().subtract(&larger, &smaller).ok()?;
        let premises = [search.matrix(&smaller, Aim::at_once(STRICT))?, strongest(search, &gap)?];
        let inverses = [inverse_of(search.algebra(), &smaller).ok()?, search.algebra().letter(letters[1]).ok()?];
        search.cite(Theorem::InverseOrder(inverses), premises)
    })
}

/// The inverse is convex: `A^-1` lies above its tangent at `B/c`, by `(A^-1 - c B^-1) A (A^-1 - c B^-1)`.
fn tangent(search: &mut Search, own: Letter, other: Letter, times: i64) -> Option<Proof> {
    let algebra = search.algebra();
    let (matrix, [own, other]) =
        (algebra.alphabet.meaning(own).argument()?.clone(), [own, other].map(|it| algebra.letter(it)));
    let gap = algebra.subtract(&own.ok()?, &algebra.scale(&other.ok()?, &Fraction::integer(times)).ok()?).ok()?;
    let weight = search.evident(matrix)?;
    search.by(Rule::Congruence(gap), [weight])
}

/// With `R` the inverse of `c K' K + P` and `Z = c K R K'`, `I - Z` is `(I - Z)^2 + c K R P R K'`.
fn hat(search: &mut Search, inverse: Letter, matrix: &Form, word: &Word) -> Option<Proof> {
    let (algebra, weight, half) = (search.algebra(), &matrix.terms()[word], &word[word.len() / 2..]);
    (word.len().is_multiple_of(2) && !word.is_empty() && algebra.alphabet.adjoint(word) == *word).then_some(())?;
    let (factor, rest) = (
        algebra.word(half).ok()?,
        algebra.subtract(matrix, &Form::term(matrix.shape().clone(), word.clone(), weight.clone())).ok()?,
    );
    let solver = algebra.letter(inverse).and_then(|inverse| algebra.multiply(&factor, &inverse)).ok()?;
    let hat = algebra.outer(&solver, &factor).and_then(|hat| algebra.scale(&hat, weight)).ok()?;
    let residual = algebra.subtract(&Form::identity(&hat.shape().rows), &hat).ok()?;
    let rest = search.matrix(&rest, Aim::at_once(WEAK))?;
    let factors = [search.scalar(weight, Aim::at_once(WEAK))?, search.by(Rule::Congruence(solver), [rest])?];
    let terms = [search.by(Rule::Congruence(residual.clone()), [])?, search.product(factors)?];
    let sum = search.by(Rule::Sum, terms)?;
    search.by(Rule::Equal(residual), [sum])
}

/// The matrix inequalities that may bear on a word.
fn inequalities(search: &mut Search, word: &[Letter]) -> Vec<Proof> {
    let mut found = search.stated.iter().filter(|fact| !fact.claim.shape().is_scalar()).cloned().collect_vec();
    for fact in found.clone() {
        let square = fact.claim.terms().keys().filter(|word| matches!(word[..], [a, b] if a == b)).exactly_one().ok();
        let root = square.and_then(|word| search.algebra().letter(word[0]).ok());
        found.extend(root.and_then(|root| with_roots(search, &fact, &root)).into_iter().flatten());
    }
    let alphabet = &search.checker.algebra.alphabet;
    let norms = alphabet.atoms().filter_map(|atom| normed(alphabet, atom)).collect_vec();
    found.extend(norms.iter().flat_map(|matrix| of_norm(search, matrix)));
    found.extend(word.iter().map(|letter| letter.upright()).unique().flat_map(|letter| of_letter(search, letter)));
    found
}

pub(super) fn lemmas(search: &mut Search, atom: Atom) -> Vec<Proof> {
    let alphabet = &search.checker.algebra.alphabet;
    if let Some(matrix) = normed(alphabet, atom) {
        return norm_lemmas(search, atom, &matrix);
    }
    let readings = readings(alphabet, atom);
    let Some(first) = readings.first() else { return Vec::new() };
    let turns =
        readings.iter().flat_map(|word| (0..word.len()).map(|start| rotated(word, start))).unique().collect_vec();
    let (facts, mut found) = (inequalities(search, first), Vec::new());
    // `tr(F P)`, for a fact `F` that has the start of the word as a term, and the rest `P` of the word.
    for (start, rest) in turns.iter().flat_map(|word| (1..=word.len()).map(|at| word.split_at(at))) {
        let shape = search.checker.algebra.alphabet.shape(start);
        let weight = word_form(search.algebra(), &shape, rest).filter(|_| shape.is_square() && !shape.is_scalar());
        let Some(weight) = weight else { continue };
        let known = |search: &mut Search, form: &Form| {
            facts.iter().find(|fact| fact.claim == *form).cloned().or_else(|| search.evident(form.clone()))
        };
        let Some(weight) = known(search, &weight) else { continue };
        let own =
            word_form(search.algebra(), &shape, start).and_then(|own| known(search, &own)).filter(|_| !rest.is_empty());
        let fitting = facts.iter().filter(|fact| fact.claim.terms().contains_key(start)).cloned();
        for fact in fitting.chain(own.and_then(|own| search.cite(Theorem::TraceBound, [own]))) {
            found.extend(search.by(Rule::Trace, [fact, weight.clone()]));
        }
    }
    let is_signed = search.plain_sign(&Polynomial::atom(atom)) >= WEAK;
    for word in &readings {
        for (start, end) in (0..=word.len()).flat_map(|at| [(at, at), (at, at + 1)]).filter(|it| it.1 <= word.len()) {
            // Of a square, only a split with a trivial factor says anything new.
            let is_balanced = (word.len() - end).abs_diff(start) <= 1 + usize::from(word.len() < 6);
            if is_balanced || (is_signed && start == 1) {
                found.extend(cauchy_schwarz(search, word, start, end));
            }
        }
    }
    found.extend(with_inverse_weights(search, first));
    found.extend(search.derived(|search| Vec::from_iter(of_bounded_entries(search, atom, first))));
    found
}

/// The squared length of a column with entries between -1 and 1 is at most their number.
fn of_bounded_entries(search: &mut Search, atom: Atom, word: &[Letter]) -> Option<Proof> {
    let (algebra, middle) = (&search.checker.algebra, word[word.len() / 2]);
    let is_length = matches!(word.len(), 2 | 4)
        && *algebra.alphabet.adjoint(word) == *word
        && algebra.alphabet.rows(word[0]).is_one();
    (is_length && matches!(algebra.law_of(middle), Some(Distribution::Independent(..)))).then_some(())?;
    let room = search.minus(&algebra.alphabet.size(algebra.alphabet.rows(middle)), &Fraction::atom(atom))?;
    super::averages::by_terms(search, room.numerator(), Aim::at_once(WEAK))
}

/// For `U' P V`, with `P` from `start` to `end`.
fn cauchy_schwarz(search: &mut Search, word: &[Letter], start: usize, end: usize) -> Option<Proof> {
    let algebra = search.algebra();
    let size = |at: usize| algebra.alphabet.rows(word[at % word.len()]).clone();
    let (shape, left) = (Shape::new(&size(start), &size(0)), algebra.alphabet.adjoint(&word[..start]));
    (size(start) == size(end) && !shape.rows.is_one()).then_some(())?;
    let sides = [word_form(algebra, &shape, &left)?, word_form(algebra, &shape, &word[end..])?];
    let weight = word_form(algebra, &Shape::square(&shape.rows), &word[start..end]).filter(|_| sides[0] != sides[1])?;
    let weight = search.evident(weight)?;
    search.cite(Theorem::CauchySchwarz(sides), [weight])
}

/// `(u' v)^2 <= (u' S u)(v' S^-1 v)`, for each `S` that has an inverse letter.
fn with_inverse_weights(search: &mut Search, word: &[Letter]) -> Vec<Proof> {
    let (alphabet, &[left, right]) = (&search.checker.algebra.alphabet, word) else { return Vec::new() };
    let inverses = alphabet.letters().filter_map(|letter| match alphabet.meaning(letter) {
        Meaning::Inverse(matrix) if matrix.shape().rows == *alphabet.cols(left) => Some((letter, matrix.clone())),
        _ => None,
    });
    let left = alphabet.adjoint(&[left])[0];
    let choices = inverses.cartesian_product([[left, right], [right, left]]).collect_vec();
    let bound = |((inverse, matrix), [plain, other]): ((Letter, Form), [Letter; 2])| {
        let sides = [search.algebra().letter(plain).ok()?, search.algebra().word(&[inverse, other]).ok()?];
        let weight = search.evident(matrix)?;
        search.cite(Theorem::CauchySchwarz(sides), [weight])
    };
    choices.into_iter().filter_map(bound).collect()
}
