//! Chooses the sums to open: over the eigenvalues of one matrix, or over one index.

use itertools::Itertools;

use super::super::average::Average;
use super::super::spectrum::Spectrum;
use super::matrices::readings;
use super::{Aim, Proof, Reduction, Search, Theorem, WEAK};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::bounds::Measure;
use crate::form::{Form, Letter, Meaning, Slot};
use crate::law::Distribution;

/// How many eigenvalues or indices one term may have.
const MOST_VARIABLES: usize = 5;
const MOST_MATRICES: usize = 6;

/// The letters, the products of a letter with its adjoint, and what the inverses and roots are taken of.
fn matrices(search: &Search, goal: &Polynomial) -> Vec<Spectrum> {
    let (algebra, alphabet) = (&search.checker.algebra, &search.checker.algebra.alphabet);
    let whole = Form::from(Fraction::from(goal.clone()));
    let arguments =
        alphabet.forms_in(&whole).filter(|form| form.shape().is_square() && !form.shape().is_scalar()).collect_vec();
    let closed = goal.atoms().into_iter().flat_map(|atom| readings(alphabet, atom));
    let words = closed.chain(arguments.iter().flat_map(|form| form.terms().keys().cloned())).collect_vec();
    let runs = words.iter().flat_map(|word| (1..=word.len().min(4)).flat_map(|length| word.windows(length)));
    let is_own_adjoint =
        |run: &&[Letter]| *alphabet.adjoint(run) == **run && run.iter().all(|&it| !alphabet.rows(it).is_one());
    let runs = runs.unique().filter(is_own_adjoint).filter(|run| run.len() == 1 || !run.iter().all_equal());
    let runs = runs.sorted_by_key(|run| (run.len(), alphabet.parts(run[0]).len()));
    let sums = arguments.iter().filter(|form| form.terms().keys().filter(|word| !word.is_empty()).count() > 1);
    let all = runs.map(|run| Form::of_word(alphabet.shape(run), run)).chain(sums.map(|&sum| sum.clone())).map(Spectrum);
    // One that is a function of another is opened with that.
    let all = all.collect_vec();
    let is_first = |it: &&Spectrum| {
        all.iter().all(|other| other == *it || !other.has(algebra, &it.0) || it.has(algebra, &other.0))
    };
    all.iter().filter(is_first).take(MOST_MATRICES).cloned().collect()
}

/// The semidefinite functions of a matrix that are known.
fn bounds(search: &mut Search, spectrum: &Spectrum, goal: &Polynomial) -> Vec<Proof> {
    let (matrix, mut bounds) = (&spectrum.0, search.stated.clone());
    let sums = matrix.terms().iter().filter(|term| !term.0.is_empty()).map(|term| (term.0.clone(), term.1.clone()));
    let varying = search.checker.algebra.collect(matrix.shape().clone(), sums).into_iter();
    bounds.splice(
        0..0,
        [matrix.clone()].into_iter().chain(varying).unique().filter_map(|it| search.evident(it)).collect_vec(),
    );
    let alphabet = &search.checker.algebra.alphabet;
    let norms = goal.atoms().into_iter().filter_map(|atom| super::matrices::normed(alphabet, atom)).collect_vec();
    bounds.extend(norms.iter().flat_map(|matrix| super::matrices::of_norm(search, matrix)));
    bounds.retain(|bound| spectrum.has(&search.checker.algebra, &bound.claim));
    bounds
}

pub(super) fn by_spectrum(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    matrices(search, goal).into_iter().find_map(|spectrum| {
        let mut bounds = bounds(search, &spectrum, goal);
        let algebra = &search.checker.algebra;
        let weights = goal.atoms().into_iter().filter_map(|atom| Some((atom, spectrum.weight(algebra, atom)?)));
        let (plain, weighted): (Vec<_>, Vec<_>) = weights.partition(|found| found.1.is_empty());
        let [plain, weighted] = [plain, weighted].map(|atoms| atoms.into_iter().map(|found| found.0).collect_vec());
        let all = [&plain[..], &weighted].concat();
        opened(search, goal, &Measure::Spectrum(spectrum.clone(), bounds.clone()), all, aim).or_else(|| {
            // The trace itself may serve as a bound on each eigenvalue.
            let matrix = search.matrix(&spectrum.0, Aim::at_once(WEAK))?;
            let trace = search.algebra().trace(&spectrum.0).ok()?.atoms();
            bounds.push(search.cite(Theorem::TraceBound, [matrix])?);
            let rest = plain.iter().chain(&weighted).copied().filter(|atom| !trace.contains(atom)).collect();
            opened(search, goal, &Measure::Spectrum(spectrum, bounds), rest, aim)
        })
    })
}

pub(super) fn by_terms(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let alphabet = &search.checker.algebra.alphabet;
    let letters = alphabet.letters_of(&Fraction::from(goal.clone()).into());
    let counts = letters.into_iter().flat_map(|letter| match alphabet.meaning(letter) {
        Meaning::Sum { counts, .. } => counts.clone(),
        Meaning::Family(_) => vec![alphabet.cols(letter).clone()],
        Meaning::Selector(size, Slot::All) => vec![size.clone()],
        _ if matches!(search.checker.algebra.law_of(letter), Some(Distribution::Independent(..))) => {
            vec![alphabet.rows(letter).clone(), alphabet.cols(letter).clone()]
        }
        _ if alphabet.is_diagonal(letter) => vec![alphabet.rows(letter).clone()],
        _ => Vec::new(),
    });
    counts.unique().collect_vec().into_iter().map(Measure::Terms).find_map(|measure| {
        let algebra = &search.checker.algebra;
        let atoms = goal.atoms().into_iter().filter(|&atom| measure.weight(algebra, atom).is_some()).collect_vec();
        let is_own = |&atom: &Atom| algebra.alphabet.scalar_letter(atom).is_some();
        let sums = atoms.iter().copied().filter(is_own).collect_vec();
        [atoms, sums].into_iter().dedup().find_map(|atoms| opened(search, goal, &measure, atoms, aim))
    })
}

fn opened(search: &mut Search, goal: &Polynomial, measure: &Measure, atoms: Vec<Atom>, aim: Aim) -> Option<Proof> {
    let degree = goal.terms().iter().map(|term| term.0.part(|atom| atoms.contains(&atom)).degree()).max()?;
    [false, true].into_iter().take(if degree == 2 { 2 } else { degree.min(1) as usize }).find_map(|are_distinct| {
        let variables = (0..MOST_VARIABLES).map(|_| search.algebra().alphabet.fresh()).collect();
        let average = Average { measure: measure.clone(), atoms: atoms.clone(), variables, are_distinct };
        search.reduced(&Fraction::from(goal.clone()).into(), Reduction::Average(average), aim)
    })
}
