//! What formulas say of a symbol: `X \in \mathbb{R}^{n \times p}`, `x_i \sim N(0, \Sigma)`, `\lambda > 0`.

use super::atoms::{
    self, Atom, MATRIX, Name, argument, enclosed, is_in, is_relation, is_unsupported, split, subjects, upper_limit,
};
use super::facts::{Change, Facts, Field, Kind, Law, Parts, sign};
use super::text::{Formula, Line};
use crate::syntax::PropertyName::{Hermitian, Orthonormal, Symmetric};

const SEPARATORS: &str = r"\quad \qquad \\ ; \mathrm{and} \mathrm{where} \mathrm{with} \mathrm{for} \forall";

/// The left side, the first relation and the rest, for each statement of a formula.
pub(super) fn statements(atoms: &[Atom]) -> Vec<(&[Atom], &str, &[Atom])> {
    let mut statements = Vec::new();
    for mut part in split(atoms, SEPARATORS) {
        // A comma parts two statements, but also the names before one relation.
        while let Some(at) = first_relation(part) {
            let rest = &part[at + 1..];
            let first = split(rest, ",").next().unwrap_or_default();
            let is_list = rest.iter().take(8).any(|atom| atoms::is_dots(atom)) && part[at] != "\\in";
            let end = if is_list { rest.len() } else { first.len() };
            statements.push((&part[..at], part[at].as_str(), &rest[..end]));
            part = rest.get(end + 1..).unwrap_or_default();
        }
    }
    statements
}

fn first_relation(atoms: &[Atom]) -> Option<usize> {
    Some(split(atoms, atoms::RELATIONS).next()?.len()).filter(|&at| at < atoms.len())
}

pub(super) fn is_defining(relation: &str) -> bool {
    is_in(r"= := \triangleq \coloneqq \equiv", relation)
}

/// What its sentence makes of a formula.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// It is no general fact.
    pub is_hypothetical: bool,
    /// An equation that is not gives no property.
    pub is_supposed: bool,
}

pub(super) fn read(facts: &mut Facts, formula: &Formula, standing: Standing) {
    let is_hypothetical = standing.is_hypothetical;
    let statements = statements(&formula.atoms);
    for &(mut left, relation, mut right) in &statements {
        if let Some(subject) =
            split(left, r"| \mid").next().filter(|subject| relation == "\\sim" && subject.len() < left.len())
        {
            // Given the design, only noise has a law that can be taken as its own.
            let is_centred = right.get(2).is_some_and(|mean| mean == "0");
            (left, right) = (subject, if is_centred { right } else { &[] });
        }
        if let Some((names, count)) = subjects(left) {
            for name in &names {
                count.iter().for_each(|count| facts.set_count(name, count, &formula.line));
                relate(facts, name, relation, right, &formula.line, standing);
            }
        } else if let Some((names, _)) = enclosed(left).filter(|_| relation == "\\in").and_then(subjects) {
            // `(x_i, y_i) \in \mathbb{R}^d \times \mathbb{R}`
            for (name, space) in names.iter().zip(split(right, "\\times")) {
                facts.set_space(name, space, &formula.line);
            }
        } else if relation == "=" && !is_hypothetical {
            moment(facts, left, right, formula);
            if standing.is_supposed {
                orthonormal(facts, left, right, &formula.line);
            }
        }
        if is_defining(relation) && (!is_hypothetical || formula.display.is_some()) {
            define(facts, left, right, formula, statements.len() == 1);
        }
    }
    let is_new = |left: &[Atom]| {
        Name::read(left).and_then(|(name, _)| facts.get(&name)).is_some_and(|symbol| symbol.display == formula.display)
    };
    if formula.display.is_some() && statements.iter().any(|&(left, relation, _)| relation == "=" && !is_new(left)) {
        for name in Name::all(&formula.atoms) {
            let symbol = facts.of(&name);
            symbol.is_claimed_early |= symbol.display.is_none() && symbol.definition.is_none();
        }
    }
    for (at, atom) in formula.atoms.iter().enumerate() {
        let after = &formula.atoms[at + 1..];
        if let Some((index, last)) =
            upper_limit(after).filter(|(_, last)| is_in(r"\sum \prod", atom) && Name::whole(last).is_some())
        {
            facts.ranges.entry(index.clone()).or_insert_with(|| last.to_vec());
            facts.add_dimensions(last, &formula.line);
        } else if atom == "I" && after.first().is_some_and(|mark| mark == "_") {
            facts.add_dimensions(argument(&after[1..]).0, &formula.line);
        } else if starts_with_transposing_t(&formula.atoms[at..]) {
            facts.conventions.entry("transpose = t").or_insert_with(|| formula.line.clone());
        }
    }
}

/// `X^t X`, `x^t A x` and `x x^t`, where `t` is hardly a power or a step.
fn starts_with_transposing_t(mut atoms: &[Atom]) -> bool {
    let factors = std::iter::from_fn(|| {
        let (name, after) = Name::read(atoms)?;
        let has_t = matches!(after, [caret, t, ..] if caret == "^" && t == "t");
        atoms = &after[2 * usize::from(has_t)..];
        Some((name, has_t))
    });
    match &factors.take(3).collect::<Vec<_>>()[..] {
        [(first, left), (second, right), ..] if first == second => left != right,
        [(first, true), (_, false), (third, false)] => first == third,
        _ => false,
    }
}

fn relate(facts: &mut Facts, name: &Name, relation: &str, rest: &[Atom], line: &Line, standing: Standing) {
    let is_hypothetical = standing.is_hypothetical || (relation == "=" && !standing.is_supposed);
    let right = split(rest, atoms::RELATIONS).next().unwrap_or_default();
    let (whole, parts) = if name.is_entry() { (name.bare(), Parts::Entries) } else { (name.clone(), Parts::Whole) };
    match (relation, right) {
        ("=", [one, .., dots, _, last]) if one == "1" && atoms::is_dots(dots) => {
            facts.ranges.entry(name.stem.clone()).or_insert_with(|| vec![last.clone()]);
            facts.add_dimensions(std::slice::from_ref(last), line);
        }
        ("\\in", [open, .., last, _])
            if open == "[" && (right.len() == 3 || (right[1] == "1" && is_in("i j", &name.stem))) =>
        {
            _ = facts.ranges.entry(name.stem.clone()).or_insert_with(|| vec![last.clone()])
        }
        ("\\in", _) if !name.is_entry() => {
            let symbol = facts.of(name);
            symbol.has_either_sign |= symbol.was_known(line) && right == ["\\mathbb{R}"];
            symbol.is_constrained |= right.first().is_some_and(|first| is_in(r"\{ O \mathrm{O} \mathrm{SO}", first));
            facts.set_space(name, right, line);
        }
        (r"<" | r"\le" | r"\leq", [zero]) if zero == "0" => facts.of(name).has_either_sign = true,
        ("\\sim", _) => {
            facts.of(&whole).set_random(line);
            let is_unknown = facts.set_law(&whole, right, parts, line).is_none() && !right.is_empty();
            if is_unknown && facts.of(&whole).was_random(line) {
                facts.of(&whole).change.get_or_insert((Change::OfLaw, line.clone()));
            }
        }
        (r">" | r"\ge" | r"\geq", [zero]) if zero == "0" && !is_hypothetical && !name.is_entry() => {
            facts.of(name).set_kind(Kind::Scalar, line);
            if facts.of(name).kind == Some(Kind::Scalar) {
                facts.of(name).set_property(sign(relation == ">"), line);
            }
        }
        ("=", _)
            if Name::whole(right).is_some_and(|other| other.is_entry() && other != *name && other.bare() == whole)
                && !is_hypothetical =>
        {
            facts.of(&whole).set_property(Symmetric, line);
        }
        (r"\succ" | r"\succeq", [zero]) if zero == "0" && !is_hypothetical => {
            facts.of(name).set_property(sign(relation == r"\succ"), line)
        }
        ("=", [same @ .., caret, mark])
            if Name::whole(same).as_ref() == Some(name)
                && caret == "^"
                && is_in(r"T \top H", mark)
                && !is_hypothetical =>
        {
            facts.of(name).set_property(if mark == "H" { Hermitian } else { Symmetric }, line);
        }
        _ => {}
    }
    // The `\in` of `y = X w \in \mathbb{R}^n` is about `y` too.
    if let [relation, further @ ..] = &rest[right.len()..]
        && is_in(r"\in \sim", relation)
        && !further.iter().any(|atom| is_relation(atom))
    {
        relate(facts, name, relation, further, line, standing);
    }
}

/// `\|u\| = 1` and `U^T U = I`, where the symbol is introduced. Later they are more likely a special case.
fn orthonormal(facts: &mut Facts, left: &[Atom], right: &[Atom], line: &Line) -> Option<()> {
    let name = match left {
        [bars, inner @ ..] if bars == "\\|" => {
            Name::read(inner)
                .filter(|(_, after)| {
                    after.first() == Some(bars)
                        && !after.iter().any(|atom| is_in(r"1 F \infty", atom) || atoms::is_letter(atom))
                })?
                .0
        }
        _ => {
            let (name, after) = Name::read(left)?;
            let is_complex = facts.get(&name)?.field == Some(Field::Complex);
            let after = match after {
                [prime, after @ ..] if prime == "'" => after,
                [caret, mark, after @ ..]
                    if caret == "^" && is_in(if is_complex { r"H \dagger" } else { r"T \top" }, mark) =>
                {
                    after
                }
                _ => return None,
            };
            Name::whole(after).filter(|second| *second == name)?
        }
    };
    let is_unit = match facts.get(&name)?.kind? {
        Kind::Vector => right == ["1"],
        Kind::Matrix => left[0] != "\\|" && Name::whole(right).is_some_and(|identity| identity.stem == "I"),
        _ => false,
    };
    let symbol = facts.of(&name);
    let is_new =
        symbol.lines.first().is_some_and(|first| first.displays == line.displays && first.line + 1 >= line.line);
    (is_unit && is_new).then(|| symbol.set_property(Orthonormal, line))
}

/// `E[z] = 0` and `Cov(z) = \sigma^2 I`, in the text. In a display they are more likely results.
fn moment(facts: &mut Facts, left: &[Atom], right: &[Atom], formula: &Formula) -> Option<()> {
    let (function, rest) = left.split_first().filter(|_| formula.display.is_none())?;
    let inner = enclosed(rest).unwrap_or(rest);
    let (name, after) = Name::read(split(inner, r"| \mid").next()?)?;
    let is_mean = is_in(r"\mathbb{E} E", function);
    let is_square = after == ["^", "2"]
        || Name::read(after).is_some_and(|(other, mark)| other == name && mark.len() <= 2 && !mark.is_empty());
    let symbol = facts.of(&name);
    if is_mean && after.is_empty() {
        symbol.set_random(&formula.line);
        symbol.has_mean_zero |= right == ["0"];
    } else if symbol.has_mean_zero
        && (is_mean && is_square
            || after.is_empty() && is_in(r"\mathrm{Var} \mathrm{Cov} \mathrm{var} \mathrm{cov} \Var \Cov", function))
    {
        let law = Law::Noise { covariance: right.to_vec(), has_independent_entries: symbol.has_independent_entries };
        symbol.set_law(law, Parts::Whole, &formula.line);
    }
    Some(())
}

/// A display defines its left side by itself. An inline formula needs a `let`, unless it gives a mere value.
fn define(facts: &mut Facts, left: &[Atom], right: &[Atom], formula: &Formula, is_alone: bool) -> Option<()> {
    let (name, after) = Name::read(left)?;
    (after.is_empty() || after == ["^", "2"] || enclosed(after).is_some()).then_some(())?;
    let sides: Vec<_> = split(right, atoms::RELATIONS).collect();
    // The reader takes the first side that it can read.
    let value = *sides
        .iter()
        .find(|side| formula.display.is_none() || !side.iter().any(|atom| is_unsupported(atom)))
        .unwrap_or(&sides[0]);
    let (names, has_dots) = (Name::all(value), value.iter().any(|atom| atoms::is_dots(atom)));
    if value.iter().any(|atom| atom == MATRIX) || (has_dots && is_in("( [", &value[0])) {
        // Its parts are listed, which defines nothing.
        let is_random = names.iter().any(|part| facts.get(part).is_some_and(|part| part.random.is_some()));
        return is_random.then(|| facts.of(&name).set_random(&formula.line));
    }
    // `A^2 = A` is a property.
    (after != ["^", "2"] || !names.contains(&name)).then_some(())?;
    let symbol = facts.of(&name);
    if let Some((first, _)) = &symbol.value {
        let has_further_term = names.len() > symbol.needs.len() && symbol.needs.iter().all(|need| names.contains(need));
        symbol.is_unclear |=
            formula.display.is_none() && has_further_term && value.starts_with(split(first, "+").next()?);
        return None;
    } else if formula.display.is_some() {
        (symbol.display, symbol.is_whole_side) = (formula.display, after.is_empty());
    } else {
        (is_alone && after != ["^", "2"] && !names.is_empty() && !names.contains(&name) && !has_dots).then_some(())?;
        let text = match sides.len() > 1 {
            true => formula.latex.rsplit_once("\\in ").or_else(|| formula.latex.rsplit_once("\\in\\"))?.0,
            false => &formula.latex,
        };
        symbol.definition = Some((text.trim().trim_end_matches([',', '.']).into(), formula.line.clone()));
    }
    (symbol.value, symbol.needs) = (Some((value.to_vec(), formula.line.clone())), names);
    Some(())
}

/// What the place of a name shows: a divisor and the factor of `I` are scalars.
pub(super) fn read_usage(facts: &mut Facts, formula: &Formula) {
    let atoms = &formula.atoms;
    for at in (0..atoms.len()).filter(|&at| at == 0 || !is_in(r"^ _ \hat \widehat \bar \tilde", &atoms[at - 1])) {
        let divisor = match atoms[at].as_str() {
            "\\frac" | "\\tfrac" | "\\dfrac" => argument(argument(&atoms[at + 1..]).1).0,
            "/" => argument(&atoms[at + 1..]).0,
            _ => &[],
        };
        let is_plain =
            divisor.iter().all(|atom| atoms::is_letter(atom) || atoms::is_number(atom) || is_in("+ - ^", atom));
        let factor = Name::read(&atoms[at..]).filter(|(_, after)| {
            after.strip_prefix(&["^".into(), "2".into()]).unwrap_or(after).first().is_some_and(|next| next == "I")
        });
        let is_scalar = |name: &Name| !name.is_capital() && !name.is_constant() && !is_in("d i j", &name.stem);
        for name in Name::all(divisor)
            .into_iter()
            .filter(|_| is_plain && !divisor.starts_with(&["d".into()]))
            .chain(factor.map(|factor| factor.0))
            .filter(is_scalar)
        {
            let symbol = facts.of(&name);
            if symbol.display.is_none() && symbol.definition.is_none() && symbol.random.is_none() {
                symbol.set_kind(Kind::Scalar, &formula.line);
            }
        }
    }
}
