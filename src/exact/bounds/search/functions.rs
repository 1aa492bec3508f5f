//! What is known of scalar functions: roots, exponentials, logarithms, powers, `Gamma`, constants and bounded entries.

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use super::super::Series;
use super::{Aim, Proof, STRICT, Search, Theorem, WEAK};
use crate::algebra::{Atom, Fraction, Polynomial};
use crate::domain::Size;
use crate::form::Meaning;
use crate::model::Function;
use crate::normal::{exp, logarithm};
use crate::zero::signed_root;

/// A constant lies between two multiples of one over this.
const GRID: i64 = 100_000_000;
const MOST_TANGENTS: usize = 6;
const HIGHEST_POWER: i32 = 8;

pub(super) fn lemmas(search: &mut Search, atom: Atom) -> Vec<Proof> {
    let (itself, one) = (Fraction::atom(atom), Fraction::integer(1));
    let mut found = [true, false]
        .into_iter()
        .filter_map(|is_upper| search.cite(Theorem::Support { entry: atom, is_upper }, []))
        .collect_vec();
    let alphabet = &search.checker.algebra.alphabet;
    let meaning = alphabet.scalar_letter(atom).map(|letter| alphabet.meaning(letter).clone());
    let is_constant = |letter| {
        alphabet.dims_in(letter).is_empty()
            && alphabet.parts(letter).iter().all(|&it| {
                alphabet.rows(it).is_one()
                    && (alphabet.meaning(it).argument().is_some() || *alphabet.meaning(it) == Meaning::Pi)
            })
    };
    if alphabet.scalar_letter(atom).is_some_and(is_constant) {
        return of_constant(search, atom).unwrap_or_default();
    }
    found.extend(match meaning {
        Some(Meaning::Root(square)) => {
            let base = signed_root(&search.checker.algebra, &square).ok().flatten().map(Fraction::from);
            let sides = base.into_iter().flat_map(|base| [base.negated(), base]);
            let bound = |side: Fraction| {
                let premises = [search.evident(itself.clone())?, search.evident(Fraction::integer(0))?];
                search.cite(Theorem::Roots(side.into()), premises)
            };
            sides.filter_map(bound).collect()
        }
        Some(Meaning::Function(Function::Exp, argument)) => of_exponential(search, &argument.scalar()),
        Some(Meaning::Function(function @ (Function::Gamma | Function::Digamma), argument)) => {
            let theorem = |is_upper| {
                if function == Function::Gamma { Theorem::Wendel { is_upper } } else { Theorem::Digamma { is_upper } }
            };
            let place = search.scalar(&argument.scalar(), Aim::at_once(STRICT));
            place
                .into_iter()
                .cartesian_product([true, false])
                .filter_map(|(place, side)| search.cite(theorem(side), [place]))
                .collect()
        }
        Some(Meaning::Power { base, exponent }) => of_power(search, &base.scalar(), &exponent),
        // An entry with two values.
        _ if search.checker.algebra.is_algebraic(atom) => {
            let gaps = [itself.negated(), itself].map(|it| search.minus(&one, &it));
            gaps.into_iter().flatten().filter_map(|gap| search.square(gap)).collect()
        }
        _ => Vec::new(),
    });
    found
}

fn of_constant(search: &mut Search, atom: Atom) -> Option<Vec<Proof>> {
    let below = (search.samples.constant(&search.checker.algebra, atom)? * GRID as f64).floor().to_i64()?;
    let [low, high] = [below, below + 1].map(|end| Fraction::from(&BigRational::new(end.into(), GRID.into())));
    let gaps = [search.minus(&Fraction::atom(atom), &low)?, search.minus(&high, &Fraction::atom(atom))?];
    gaps.into_iter().map(|gap| search.evident(gap)).collect()
}

fn remainder(search: &mut Search, series: Series, argument: &Fraction, terms: u32) -> Option<Proof> {
    let domain = if series == Series::Exp { None } else { Some(search.scalar(argument, Aim::at_once(STRICT))?) };
    let next = series.next(&search.checker.algebra, argument, terms).ok()?;
    // An even power of a root is multiplied out, and no longer looks like one.
    let half = match series {
        Series::Exp if terms.is_multiple_of(2) => argument.pow(terms / 2, &search.checker.algebra.budget).ok(),
        Series::Log if terms % 2 == 1 => series.next(&search.checker.algebra, argument, terms / 2).ok(),
        _ => None,
    };
    let strict = search.signed(&next, Aim::at_once(STRICT)).map(|found| found.0);
    let side = strict.or_else(|| search.square(half?)).or_else(|| Some(search.signed(&next, Aim::at_once(WEAK))?.0))?;
    search.cite(Theorem::Remainder { series, argument: argument.clone(), terms }, domain.into_iter().chain([side]))
}

/// Its own series, and that of its ratio to 1 and to the other exponentials.
fn of_exponential(search: &mut Search, argument: &Fraction) -> Vec<Proof> {
    let mut found = Vec::new();
    for terms in [2, 1, 3, 4] {
        found.extend(remainder(search, Series::Exp, argument, terms));
        let mut reciprocal = || {
            let value = exp(search.algebra(), argument).ok()?;
            let factors = [search.evident(value)?, remainder(search, Series::Exp, &argument.negated(), terms)?];
            search.product(factors)
        };
        found.extend(reciprocal());
    }
    found
}

fn of_power(search: &mut Search, base: &Fraction, exponent: &Size) -> Vec<Proof> {
    let alphabet = &search.checker.algebra.alphabet;
    let others = alphabet.letters().filter_map(|letter| match alphabet.meaning(letter) {
        Meaning::Power { base, exponent: own } if own == exponent && base.shape().is_scalar() => Some(base.scalar()),
        _ => None,
    });
    let others = others.chain([Fraction::integer(1)]).filter(|other| other != base).collect_vec();
    // The normal form may have taken a sign out of the base.
    let Some((size, _)) =
        search.signed(base, Aim::at_once(WEAK)).or_else(|| Some((search.square(base.clone())?, false)))
    else {
        return Vec::new();
    };
    let (base, mut found) =
        (size.claim.scalar(), Vec::from_iter(search.cite(Theorem::Bernoulli(exponent.clone()), [size.clone()])));
    let tangent = search.minus(&base, &Fraction::integer(1)).and_then(|step| exp(search.algebra(), &step).ok());
    let squares = others.iter().filter_map(|other| search.times(other, other)).collect_vec();
    for other in others.into_iter().chain(squares).chain(tangent).unique() {
        let mut compared = || {
            let (gap, is_above) = search.signed(&search.minus(&other, &base)?, Aim::at_once(WEAK))?;
            let smaller = if is_above { search.scalar(&other, Aim::at_once(WEAK))? } else { size.clone() };
            let gap = search.scalar(&gap.claim.scalar(), Aim::at_once(STRICT)).unwrap_or(gap);
            search.cite(Theorem::Powers(exponent.clone()), [smaller, gap])
        };
        found.extend(compared());
    }
    found
}

/// The logarithms of a goal, gathered where their coefficients are multiples of one another: that coefficient, and
/// the numerator and denominator of the one argument.
fn gathered(search: &Search, goal: &Polynomial) -> Vec<(Fraction, [Fraction; 2])> {
    let (algebra, mut groups) = (&search.checker.algebra, Vec::<(Fraction, Vec<(Fraction, BigRational)>)>::new());
    for atom in goal.atoms() {
        let Some((Function::Log, argument)) = algebra.alphabet.function(atom) else { continue };
        let slope = Fraction::from(goal.derivative(atom));
        let known =
            groups.iter().enumerate().find_map(|(at, group)| Some((at, search.over(&slope, &group.0)?.as_rational()?)));
        match known {
            Some((at, ratio)) => groups[at].1.push((argument.scalar(), ratio)),
            None => groups.push((slope, vec![(argument.scalar(), BigRational::from_integer(1.into()))])),
        }
    }
    let joined = |(slope, members): (Fraction, Vec<(Fraction, BigRational)>)| {
        let common = members.iter().fold(1.into(), |common, it| num_integer::lcm(common, it.1.denom().clone()));
        let mut sides = [Fraction::integer(1), Fraction::integer(1)];
        for (argument, ratio) in members {
            let exponent = (ratio * &common).to_i32().filter(|exponent| exponent.abs() <= HIGHEST_POWER)?;
            let side = &mut sides[usize::from(exponent < 0)];
            *side = search.times(side, &argument.pow(exponent.unsigned_abs(), &algebra.budget).ok()?)?;
        }
        Some((search.over(&slope, &Fraction::integer(common))?, sides))
    };
    groups.into_iter().filter_map(joined).collect()
}

/// Facts that no single atom brings: the series of gathered logarithms, and of the ratio of two exponentials.
pub(super) fn of_logarithms(search: &mut Search, goal: &Polynomial) -> Vec<Proof> {
    let alphabet = &search.checker.algebra.alphabet;
    let arguments = |function| {
        goal.atoms().into_iter().filter_map(move |atom| {
            alphabet.function(atom).filter(|it| it.0 == function).map(|it| (atom, it.1.scalar()))
        })
    };
    let (exponentials, single) =
        (arguments(Function::Exp).collect_vec(), arguments(Function::Log).map(|it| Some(it.1)).collect_vec());
    // The logarithm of a root is half that of its square.
    let is_logged = |&atom: &Atom| alphabet.radicand(atom).is_some_and(|square| single.contains(&Some(square)));
    let roots = goal.atoms().into_iter().filter(is_logged).map(|atom| Some(Fraction::atom(atom))).collect_vec();
    let logarithms = arguments(Function::Log).collect_vec();
    let ratios = gathered(search, goal).into_iter().map(|(_, [above, below])| search.over(&above, &below));
    let arguments =
        ratios.chain(single).chain(roots).flatten().filter(|it| it.as_rational().is_none()).unique().collect_vec();
    let mut found = Vec::new();
    for argument in arguments {
        let both = [Some(argument.clone()), search.over(&Fraction::integer(1), &argument)];
        for (terms, argument) in (1..=3).cartesian_product(both.into_iter().flatten()) {
            found.extend(remainder(search, Series::Log, &argument, terms));
        }
        found.extend([0, 1].into_iter().filter_map(|terms| remainder(search, Series::Artanh, &argument, terms)));
    }
    // An exponential lies above its tangent where it meets another one, or the argument of a logarithm.
    let places = exponentials.iter().map(|(atom, argument)| (argument.clone(), Fraction::atom(*atom)));
    let places =
        places.chain(logarithms.into_iter().map(|(atom, argument)| (Fraction::atom(atom), argument))).collect_vec();
    let pairs = exponentials.iter().cartesian_product(places).filter(|(own, place)| own.1 != place.0);
    for (((_, argument), (place, value)), terms) in pairs.take(MOST_TANGENTS).cartesian_product([1, 2]) {
        let mut tangent = || {
            let gap = search.minus(argument, &place)?;
            let factors = [search.evident(value.clone())?, remainder(search, Series::Exp, &gap, terms)?];
            search.product(factors)
        };
        found.extend(tangent());
    }
    found
}

/// Takes logarithms of both sides of a goal with exponentials, or takes them off one that has nothing else.
pub(super) fn by_logarithms(search: &mut Search, goal: &Polynomial, aim: Aim) -> Option<Proof> {
    let compared = |search: &mut Search, [larger, smaller]: [&Fraction; 2], gap: &Fraction| {
        let premises =
            [search.scalar(larger, aim.strict())?, search.scalar(smaller, aim.strict())?, search.scalar(gap, aim)?];
        search.cite(Theorem::Logarithms, premises)
    };
    if let [(slope, [above, below])] = &gathered(search, goal)[..] {
        let (size, is_negative) = search.signed(slope, Aim::at_once(aim.sign))?;
        let (larger, smaller) = if is_negative { (below, above) } else { (above, below) };
        let logarithms = [logarithm(search.algebra(), larger).ok()?, logarithm(search.algebra(), smaller).ok()?];
        let rest = search.minus(
            &search.over(&goal.clone().into(), &size.claim.scalar())?,
            &search.minus(&logarithms[0], &logarithms[1])?,
        )?;
        // A number joins the argument as its exponential.
        let factor = exp(search.algebra(), &Fraction::from(&rest.as_rational()?)).ok()?;
        let larger = search.times(larger, &factor)?;
        let gap = search.minus(&larger, smaller)?;
        let proof = compared(search, [&larger, smaller], &gap)?;
        return search.product([size, proof]);
    }
    let alphabet = &search.checker.algebra.alphabet;
    goal.atoms().into_iter().find(|&atom| matches!(alphabet.function(atom), Some((Function::Exp, _))))?;
    let (larger, smaller): (Vec<_>, Vec<_>) = goal.terms().iter().cloned().partition(|term| term.1.is_positive());
    let [larger, smaller] =
        [Polynomial::from_iter(larger), Polynomial::from_iter(smaller).negated()].map(Fraction::from);
    let logarithms = [&larger, &smaller].map(|side| {
        search.scalar(side, Aim::at_once(STRICT))?;
        logarithm(search.algebra(), side).ok()
    });
    let gap = search.minus(logarithms[0].as_ref()?, logarithms[1].as_ref()?)?;
    compared(search, [&larger, &smaller], &gap)
}
