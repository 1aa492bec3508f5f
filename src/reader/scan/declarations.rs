//! From what is said of the symbols to their declarations.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::atoms::{self, Atom, Name, argument, text};
use super::facts::{Change, Facts, Field, Kind, Law, Parts, Symbol};
use super::linear_model;
use super::text::Line;
use crate::syntax::PropertyName::{Complex, Hermitian, Orthonormal, Positive, Semidefinite, Skew, Symmetric, Unitary};

/// The matrices that a covariance names.
fn matrices(facts: &Facts, covariance: &[Atom]) -> Vec<Name> {
    let is_matrix = |name: &Name| {
        facts.get(name).and_then(|symbol| symbol.kind).map_or(name.is_capital(), |kind| kind == Kind::Matrix)
    };
    Name::all(covariance).into_iter().filter(is_matrix).collect()
}

fn is_matrix(facts: &Facts, covariance: &[Atom]) -> bool {
    covariance.iter().any(|atom| atom == "I") || !matrices(facts, covariance).is_empty()
}

/// The size of a covariance: that of its `I_n`, or of the one matrix in it.
fn size_of(facts: &Facts, covariance: &[Atom]) -> Option<Vec<Atom>> {
    let identity =
        covariance.windows(2).position(|pair| pair == ["I", "_"]).map(|at| argument(&covariance[at + 2..]).0);
    let of_identity = identity.and_then(|size| atoms::split(size, "\\times").next()).map(<[_]>::to_vec);
    of_identity.or_else(|| {
        facts.get(matrices(facts, covariance).first()?)?.sizes.as_ref()?.iter().all_equal_value().ok().cloned()
    })
}

fn covariance_of(symbol: &Symbol) -> Option<&[Atom]> {
    match &symbol.law.as_ref()?.0 {
        Law::Normal { covariance, .. } | Law::Noise { covariance, .. } | Law::Wishart { scale: covariance, .. } => {
            Some(covariance)
        }
        Law::Sphere | Law::Haar => None,
    }
}

/// Draws the conclusions: a law gives sizes to its parameters, and takes them from these.
pub(super) fn complete(facts: &mut Facts, used: &FxHashSet<String>) {
    for symbol in facts.symbols.values_mut() {
        symbol.covariance.clone().into_iter().for_each(|line| symbol.set_property(Semidefinite, &line));
    }
    for _round in 0..2 {
        for at in 0..facts.symbols.len() {
            let symbol = facts.symbols[at].clone();
            if let Some(line) = symbol.lines.last().filter(|_| symbol.law.is_some()) {
                complete_law(facts, &symbol, line);
                stack_members(facts, &facts.symbols[at].clone(), used, line);
            }
        }
        for at in 0..facts.symbols.len() {
            linear_model::complete(facts, at, used);
        }
    }
    facts.symbols.values_mut().for_each(keep_first_role);
}

/// Of "fixed" and "random", the first holds.
fn keep_first_role(symbol: &mut Symbol) {
    match (&symbol.fixed, &symbol.random) {
        (Some(fixed), Some(random)) if fixed.displays < random.displays => {
            symbol.change.get_or_insert((Change::ToRandom, random.clone()));
            (symbol.law, symbol.random) = (None, None);
        }
        (Some(fixed), Some(random)) if fixed.displays > random.displays => {
            _ = symbol.change.get_or_insert((Change::ToFixed, fixed.clone()))
        }
        _ => {}
    }
}

fn complete_law(facts: &mut Facts, symbol: &Symbol, line: &Line) -> Option<()> {
    let ((law, parts), covariance) = (symbol.law.as_ref()?, covariance_of(symbol)?);
    let (named, is_wishart) = (matrices(facts, covariance), matches!(law, Law::Wishart { .. }));
    if *parts == Parts::Whole {
        match size_of(facts, covariance) {
            Some(size) if symbol.kind != Some(Kind::Matrix) || is_wishart => {
                facts.set_sizes(&symbol.name, vec![size; 1 + usize::from(is_wishart)], line)
            }
            None if is_matrix(facts, covariance) && !is_wishart => facts.of(&symbol.name).set_kind(Kind::Vector, line),
            None if !is_wishart => facts.of(&symbol.name).set_kind(Kind::Scalar, line),
            _ => {}
        }
    }
    if symbol.field == Some(Field::Real) {
        law.names().iter().for_each(|name| {
            _ = facts.symbols.get_mut(&name.key()).map(|named| named.field.get_or_insert(Field::Real))
        });
    }
    let sizes = facts.of(&symbol.name).sizes.clone().unwrap_or_default();
    let size = if *parts == Parts::Rows { sizes.get(1) } else { sizes.first() };
    if let [only] = &named[..] {
        facts.of(only).set_property(Semidefinite, line);
        size.into_iter().for_each(|size| facts.set_sizes(only, vec![size.clone(); 2], line));
    }
    for name in Name::all(covariance).iter().filter(|name| !named.contains(name) && !name.is_constant()) {
        facts.of(name).set_kind(Kind::Scalar, line);
        if facts.of(name).kind == Some(Kind::Scalar) {
            facts.of(name).set_property(Positive, line);
        }
    }
    match law {
        Law::Normal { mean, .. } if *parts == Parts::Whole && (!sizes.is_empty() || !is_matrix(facts, covariance)) => {
            facts.set_sizes(&Name::whole(mean)?, sizes, line);
        }
        Law::Wishart { degrees, .. } => facts.add_dimensions(degrees, line),
        _ => {}
    }
    Some(())
}

/// The law of `x_i` is that of the rows or columns of `X`, and the law of a scalar `z_i` that of the entries of `z`.
fn stack_members(facts: &mut Facts, member: &Symbol, used: &FxHashSet<String>, line: &Line) -> Option<()> {
    let count = member.count.clone().or_else(|| facts.ranges.get(member.name.index()?).cloned());
    let mut law =
        member.law.clone().filter(|law| law.1 == Parts::Whole && member.name.index().is_some() && !member.is_part)?.0;
    let is_scalar = member.kind == Some(Kind::Scalar);
    let whole = if is_scalar {
        member.name.bare()
    } else {
        Name { stem: member.name.stem.to_uppercase(), ..member.name.bare() }
    };
    let parts = match (facts.get(&whole).and_then(|whole| whole.sizes.as_deref()), member.sizes.as_deref()) {
        (Some([_]), _) if is_scalar => Parts::Entries,
        (None, _) if is_scalar && used.contains(&whole.key()) => {
            facts.set_sizes(&whole, vec![count?], line);
            Parts::Entries
        }
        (Some([_, columns]), Some([size])) if size == columns => Parts::Rows,
        (Some([rows, _]), Some([size])) if size == rows => Parts::Columns,
        (Some([rows, _]), None) if !is_scalar && count.as_ref().is_none_or(|count| count == rows) => Parts::Rows,
        _ => return None,
    };
    if let Law::Noise { has_independent_entries, .. } = &mut law {
        *has_independent_entries |= is_scalar;
    }
    facts.of(&whole).set_law(law, parts, line);
    member.field.into_iter().for_each(|field| facts.of(&whole).set_field(field));
    facts.of(&member.name).is_part = true;
    Some(())
}

fn law(facts: &Facts, law: &Law, parts: Parts, rank: usize) -> Option<String> {
    let times_identity = |variance: &[Atom]| match variance {
        [one] if one == "1" => "I".into(),
        _ if atoms::split(variance, "+ - /").count() > 1 => format!("({}) I", text(variance)),
        _ => format!("{} I", text(variance)),
    };
    Some(match law {
        Law::Normal { mean, covariance } => {
            let is_centred = mean.first().is_some_and(|zero| zero == "0") && (mean.len() == 1 || mean[1] == "_");
            let is_white = matches!(&covariance[..], [one] if one == "1" || one == "I")
                || Name::whole(covariance).is_some_and(|name| name.stem == "I");
            let mean = if is_centred { "0".into() } else { text(mean) };
            match (is_matrix(facts, covariance), parts, rank) {
                _ if is_centred && is_white => "Normal".into(),
                (false, _, 0) | (true, Parts::Whole, 1) | (true, Parts::Columns, 2) => {
                    format!("Normal({mean}, {})", text(covariance))
                }
                (false, ..) if is_centred => format!("Normal(0, {})", times_identity(covariance)),
                (true, Parts::Rows, 2) if is_centred => format!("Normal(0, I, {})", text(covariance)),
                _ => return None,
            }
        }
        Law::Noise { covariance, has_independent_entries: false } if rank == 1 => match is_matrix(facts, covariance) {
            true => format!("Any(0, {})", text(covariance)),
            false => format!("Any(0, {})", times_identity(covariance)),
        },
        Law::Noise { covariance, has_independent_entries }
            if matrices(facts, covariance).is_empty() && (*has_independent_entries || rank == 0) =>
        {
            let variance = &covariance[..covariance.iter().position(|atom| atom == "I").unwrap_or(covariance.len())];
            format!("Noise({})", if variance.is_empty() { "1".into() } else { text(variance) })
        }
        Law::Noise { .. } => return None,
        Law::Wishart { degrees, scale } => format!("Wishart({}, {})", text(degrees), text(scale)),
        Law::Haar => (rank == 2).then_some("Haar")?.into(),
        Law::Sphere => (parts == Parts::Whole).then_some("Sphere")?.into(),
    })
}

/// In a text over the complex numbers, only what it calls real or positive is real: a real guess could prove a slip.
pub(super) fn is_complex(facts: &Facts, symbol: &Symbol) -> bool {
    let is_real = symbol.kind == Some(Kind::Dimension)
        || (symbol.kind == Some(Kind::Scalar) && symbol.has_sign() && symbol.law.is_none());
    !is_real && symbol.field.map_or(facts.complex.is_some(), |field| field == Field::Complex)
}

/// Nothing if too little is known. What is called random is never declared as fixed.
pub(super) fn declaration(facts: &Facts, symbol: &Symbol) -> Option<String> {
    let (name, kind) = (&symbol.name, symbol.kind.filter(|_| !symbol.is_part && !symbol.is_unclear)?);
    let sizes = symbol.sizes.clone().or_else(|| matches!(kind, Kind::Scalar | Kind::Dimension).then(Vec::new))?;
    let sized = match sizes.is_empty() {
        true => name.to_string(),
        false => format!("{name}[{}]", sizes.iter().map(|size| text(size)).join(", ")),
    };
    let family = match name.index() {
        Some(index) => {
            format!(
                " for {index} in {}..{}",
                symbol.first.unwrap_or(1),
                text(symbol.count.as_ref().or_else(|| facts.ranges.get(index))?)
            )
        }
        None => String::new(),
    };
    let property = symbol.property.filter(|&property| match (kind, property) {
        (Kind::Matrix, _) | (Kind::Vector, Orthonormal) => true,
        (Kind::Scalar, Positive | Semidefinite) => !symbol.has_either_sign,
        _ => false,
    });
    let is_complex = is_complex(facts, symbol);
    let field = (is_complex && !matches!(property, Some(Hermitian | Unitary))).then_some(Complex);
    let property: String = field.into_iter().chain(property).flat_map(|it| [" ", it.word()]).collect();
    Some(match (&symbol.law, kind) {
        (_, Kind::Dimension) => format!("dim {name}"),
        // Neither law is the more general one.
        (Some((known, _)), _) if is_complex && (symbol.field.is_none() || matches!(known, Law::Noise { .. })) => {
            return None;
        }
        // These entries are not all independent.
        (Some((_, Parts::Entries)), _) if matches!(symbol.property, Some(Symmetric | Skew | Hermitian)) => {
            return None;
        }
        (Some((known, parts)), _) => {
            let field = if is_complex { "Complex" } else { "" };
            format!("random {sized} ~ {field}{}{family}", law(facts, known, *parts, sizes.len())?)
        }
        _ if symbol.random.is_some() || symbol.is_derived => return None,
        (None, Kind::Vector | Kind::Matrix) if symbol.is_constrained && symbol.property.is_none() => return None,
        (None, Kind::Scalar) => format!("scalar {sized}{property}{family}"),
        (None, Kind::Vector) => format!("vector {sized}{property}{family}"),
        (None, Kind::Matrix) => format!("matrix {sized}{property}{family}"),
    })
}
