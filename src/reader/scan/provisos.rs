//! What the text says of each display beside its formula. Without that, a true paper would be refuted.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::atoms::{self, Atom, Name, is_in, split};
use super::commuting;
use super::draft::{Draft, Guess};
use super::facts::{Change, Law, Symbol};
use super::formulas::statements;
use super::ranges::Ranges;
use super::sentences;
use super::text::{Edge, Formula, Item};
use crate::model::Manuscript;
use crate::syntax::PropertyName::{
    self, Hermitian, Orthogonal, Orthonormal, Positive, Projection, Semidefinite, Symmetric, Unitary,
};

const POSED: &str = "the text poses it as an equation, not as an identity";
/// Words that restrict a matrix, with the properties of a declaration that say as much.
const PROPERTIES: &[(&str, &[PropertyName])] = &[
    ("symmetric", &[Symmetric, Positive, Semidefinite, Projection]),
    ("hermitian", &[Hermitian, Positive, Semidefinite, Projection]),
    ("unitary", &[Unitary]),
    ("definite positive", &[Positive]),
    ("nonnegative semidefinite psd", &[Positive, Semidefinite]),
    ("orthogonal orthonormal", &[Orthogonal, Orthonormal, Projection]),
    ("idempotent projection", &[Projection]),
    ("diagonal triangular unit", &[Orthonormal]),
    ("identity square eigenvector inverse zero skew singular constant equal negative", &[]),
];
/// Assumptions that are kept in mind at a time.
const MOST_ASSUMED: usize = 12;

#[derive(Default)]
pub(super) struct Provisos {
    /// A `restrict` for each condition.
    pub restrictions: Vec<Guess>,
    /// Displays by number, each with the reason.
    pub skipped: Vec<(usize, String)>,

    /// The names that a display has defined anew, each with its line.
    redefined: Vec<(Name, usize)>,
}

/// What the text has assumed, and not yet left behind.
#[derive(Default)]
struct Assumed<'a> {
    /// Each holds to the end of its section, or until its left side gets another value.
    equations: Vec<Equation<'a>>,
    /// The last inequality between dimensions, which decides what a pseudo-inverse is.
    order: Option<&'a Formula>,
    ranges: Ranges<'a>,
    /// How many theorems and examples have started, and whether the text is in the last or in its proof.
    statements: usize,
    is_in_statement: bool,
}

struct Equation<'a> {
    formula: &'a Formula,
    /// The text plainly supposes it, and has not taken that back. Any other may hold or not.
    is_supposed: bool,
    /// The number of the theorem or example that it stands in.
    statement: Option<usize>,
}

pub(super) fn of_displays(draft: &Draft, items: &[Item], manuscript: &Manuscript) -> Provisos {
    let (mut provisos, mut assumed) = (Provisos::default(), Assumed::default());
    let section = |number: usize| manuscript.displays.get(number - 1).map(|display| &display.place.section);
    for (at, item) in items.iter().enumerate() {
        match item {
            Item::Heading => {
                assumed.equations.retain(|equation| equation.is_of_setting(draft));
                assumed.ranges.end_section(draft);
            }
            Item::Formula(display @ Formula { display: Some(number), .. }) => {
                assumed.equations.retain(|equation| {
                    section(equation.formula.line.displays + 1) == section(*number) || equation.is_of_setting(draft)
                });
                if !draft.is_definition(*number) {
                    provisos.add(draft, &assumed, (items, at), (display, *number));
                }
                if sentences::is_hypothesis(items, at) && is_on_free_symbols(draft, display) {
                    assumed.keep(draft, display, (items, at));
                }
            }
            Item::Formula(formula) => assumed.add(draft, formula, (items, at)),
            Item::Edge(edge) => {
                assumed.statements += usize::from(matches!(edge, Edge::Statement));
                assumed.is_in_statement = !matches!(edge, Edge::End);
            }
            _ if let Some(names) = sentences::lifted(items, at) => {
                assumed.doubt(|own| names.is_empty() || names.iter().any(|name| own.contains(name)));
            }
            _ => {}
        }
        if let Some(formula) = item.formula() {
            assumed.ranges.add(draft, items, at);
            let new = updated(formula).into_iter().filter(|name| draft.knows(name));
            let new = new.filter(|name| provisos.redefined.iter().all(|old| old.0 != *name)).collect_vec();
            provisos.redefined.extend(new.into_iter().map(|name| (name, formula.line.line)));
        }
    }
    provisos
}

impl<'a> Assumed<'a> {
    fn add(&mut self, draft: &Draft, formula: &'a Formula, (items, at): (&[Item], usize)) {
        let is_stated = !sentences::is_hypothetical(items, at);
        let may_be_assumed = sentences::is_assumed(items, at) || (is_stated && is_constraint(formula));
        if is_order(draft, formula) {
            self.order = Some(formula);
        } else if formula.atoms.iter().any(|atom| is_in(r"\ne \neq \not ≠", atom)) {
            let names = Name::all(&formula.atoms);
            self.doubt(|own| own.iter().all(|name| names.contains(name)));
        } else if (may_be_assumed && restricts_fixed(draft, formula))
            || (is_stated && is_on_free_symbols(draft, formula))
        {
            self.keep(draft, formula, (items, at));
        }
    }

    /// Takes back the equations whose names are chosen.
    fn doubt(&mut self, is_chosen: impl Fn(&[Name]) -> bool) {
        self.equations.iter_mut().for_each(|it| it.is_supposed &= !is_chosen(&Name::all(&it.formula.atoms)));
    }

    fn statement(&self) -> Option<usize> {
        self.is_in_statement.then_some(self.statements)
    }

    fn holds(&self, equation: &Equation) -> bool {
        equation.is_supposed && (equation.statement.is_none() || equation.statement == self.statement())
    }

    fn keep(&mut self, draft: &Draft, formula: &'a Formula, (items, at): (&[Item], usize)) {
        let equation =
            Equation { formula, is_supposed: sentences::is_supposed(items, at), statement: self.statement() };
        // To recall an equation is not to doubt it.
        let is_recalled = self.equations.iter().any(|it| it.formula.atoms == formula.atoms && self.holds(it))
            && sentences::is_recalled(items, at);
        if !equation.is_supposed && (is_recalled || restates_property(draft, formula)) {
            return;
        }
        self.equations.retain(|earlier| subject(earlier.formula) != subject(equation.formula));
        if self.equations.len() == MOST_ASSUMED {
            self.equations.remove(self.equations.iter().position(|it| !it.is_supposed).unwrap_or(0));
        }
        self.equations.push(equation);
    }
}

impl Equation<'_> {
    /// Whether it bears on a display that has the `needed` symbols.
    fn bears_on(&self, needed: &FxHashSet<String>) -> bool {
        let is_needed = |side: &&[Atom]| Name::all(side).iter().all(|name| needed.contains(&name.key()));
        let has_two_sides = split(&self.formula.atoms, r"= \perp").filter(is_needed).count() > 1;
        has_two_sides || ((self.is_supposed || gives_value(self.formula)) && is_needed(&left_side(self.formula)))
    }

    /// Matrices that commute from their introduction on do so in every section, as they keep a property.
    fn is_of_setting(&self, draft: &Draft) -> bool {
        let is_new = |name: &Name| draft.facts.get(name).is_some_and(|symbol| !symbol.was_known(&self.formula.line));
        commuting::pair(&self.formula.atoms).is_some_and(|pair| pair.iter().any(is_new))
    }
}

impl Provisos {
    fn add<'a>(
        &mut self,
        draft: &Draft,
        assumed: &Assumed<'a>,
        (items, at): (&'a [Item], usize),
        (display, number): (&Formula, usize),
    ) {
        let follows_posed = self.skipped.last().is_some_and(|last| last.0 + 1 == number && last.1 == POSED);
        let (conditions, needed) = (sentences::conditions(items, at), draft.facts.needed(Name::all(&display.atoms)));
        let undeclared = conditions
            .iter()
            .filter_map(|it| Some((it.formula, undeclared_property(draft, it.formula, &it.words, &needed)?)));
        let (symmetric, others): (Vec<_>, Vec<_>) = undeclared.partition(|(_, (_, word))| *word == "symmetric");
        let posed = sentences::is_posed(items, at, follows_posed).then(|| POSED.into());
        let special = others.first().map(|(_, (name, word))| format!("the text states it only where {name} is {word}"));
        self.redefined.extend(
            redefinition(draft, display).filter(|_| conditions.is_empty()).map(|name| (name, display.line.line)),
        );
        let redefined = self.redefined.iter().find(|(name, _)| needed.contains(&name.key()));
        let redefined = redefined.map(|(name, line)| format!("line {line} seems to define {name} anew"));
        let null = sentences::is_under_null(items, at).then(|| "the text states it under a null hypothesis".into());
        let qualifier = sentences::qualifier(items, at, !conditions.is_empty()).map(String::from);
        let own = conditions.iter().map(|condition| condition.formula).collect_vec();
        let is_replaced = |equation: &Equation| own.iter().any(|own| subject(own) == subject(equation.formula));
        let standing = assumed.equations.iter().filter(|it| it.bears_on(&needed) && !is_replaced(it)).collect_vec();
        let mentioned = conditions.iter().filter(|it| !it.is_plain && restricts_fixed(draft, it.formula));
        let mut doubtful =
            mentioned.map(|it| it.formula).chain(standing.iter().filter(|it| !assumed.holds(it)).map(|it| it.formula));
        let doubt = doubtful.next().map(|it| {
            format!("it may rest on the equation of line {}, which is not plainly assumed here", it.line.line)
        });
        let restricting = own.iter().copied().chain(standing.iter().map(|equation| equation.formula));
        let is_restriction = |formula: &Formula| {
            restricting.clone().any(|other| std::ptr::eq(other, formula)) && clause(draft, formula).is_some()
        };
        let relation = sentences::formulas_beside(items, at)
            .find(|it| relates_free_symbols(draft, it, &needed) && !is_restriction(it));
        let qualified = qualifier.or(relation.map(|it| it.latex.replace('"', "")));
        let qualified = qualified.map(|text| format!("its sentence says {}", text.split_whitespace().join(" ")));
        let reason = posed.or(null).or(special).or(redefined).or_else(|| change(draft, display, &needed));
        if let Some(reason) = reason.or(qualified).or_else(|| other_property(draft, number, &needed)).or(doubt) {
            return self.skipped.push((number, reason));
        }

        let needs_order = has_pseudo_inverse(draft, display, &needed) && !own.iter().any(|it| is_order(draft, it));
        let order = assumed.order.filter(|_| needs_order);
        let formulas = restricting.chain(order).unique_by(|&formula| subject(formula));
        let clauses = formulas.filter_map(|formula| {
            Some((clause_on_indices(draft, formula, display).or_else(|| clause(draft, formula))?, formula))
        });
        let symmetric =
            symmetric.into_iter().map(|(formula, (name, _))| (format!("if {name}^\\top = {name}"), formula));
        let restriction = |(clause, formula): (String, &Formula)| {
            Guess::new(format!("restrict \\ref{{{number}}} {clause}"), &formula.line)
        };
        if needs_order && order.is_none() {
            let symbols = needed.iter().sorted().filter_map(|key| draft.facts.symbols.get(key));
            self.restrictions.extend(symbols.filter_map(|symbol| order_of_rank(symbol, number)));
        }
        let beside = own.iter().copied().chain(sentences::reasons(items, at)).collect_vec();
        let ranges = assumed.ranges.of(draft, display, &beside, &needed);
        let clauses = clauses.chain(symmetric).chain(ranges).unique_by(|clause| clause.0.clone());
        self.restrictions.extend(clauses.map(restriction).filter(Guess::is_whole));
    }
}

/// A matrix of full column rank has no more columns than rows.
fn order_of_rank(symbol: &Symbol, number: usize) -> Option<Guess> {
    let (side, line) = symbol.full_rank.as_ref()?;
    let sizes = symbol.sizes.as_ref().filter(|sizes| sizes.len() == 2 && sizes[0] != sizes[1])?;
    let (longer, rank) = (atoms::text(&sizes[1 - side]), atoms::text(&sizes[*side]));
    Some(Guess::new(format!("restrict \\ref{{{number}}} if {longer} >= {rank}"), line))
}

fn left_side(formula: &Formula) -> &[Atom] {
    split(&formula.atoms, r"= \perp").next().unwrap_or_default()
}

/// What an equation gives a value to: the `A` of `A = B`, and the `\tr A` of `\tr A = 1`. Any other is its own subject.
fn subject(formula: &Formula) -> &[Atom] {
    let (left, rest) = formula.atoms.split_at(left_side(formula).len());
    if gives_value(formula) || Name::all(rest).is_empty() { left } else { &formula.atoms }
}

/// As `A = 2B` does, and `A = A^2` does not.
fn gives_value(formula: &Formula) -> bool {
    let (left, rest) = formula.atoms.split_at(left_side(formula).len());
    let is_on_one = |name: &Name| Name::all(rest).iter().all_equal_value().ok() == Some(name);
    rest.first().is_some_and(|relation| relation == "=") && Name::whole(left).is_some_and(|name| !is_on_one(&name))
}

/// Such as `A u = u` and `b \perp c`, in declared fixed symbols. `A B = B A` counts for all that are known,
/// since it is no identity.
fn is_on_free_symbols(draft: &Draft, formula: &Formula) -> bool {
    let atoms = &formula.atoms;
    let commutes = commuting::pair(atoms).is_some_and(|pair| pair.iter().all(|name| draft.knows(name)));
    let is_equation = split(atoms, atoms::RELATIONS).count() == split(atoms, "=").count()
        && left_side(formula).len() < atoms.len()
        && !atoms.iter().any(|atom| atoms::is_unsupported(atom));
    (commutes || is_about_fixed(draft, atoms))
        && is_equation
        && !gives_value(formula)
        && clause(draft, formula).is_some()
}

/// Whether it is an equation that would restrict declared fixed symbols.
fn restricts_fixed(draft: &Draft, formula: &Formula) -> bool {
    left_side(formula).len() < formula.atoms.len()
        && clause(draft, formula).is_some()
        && is_about_fixed(draft, left_side(formula))
}

/// Such as `A = A^T` of a symmetric matrix, and `P^2 = P` of a projection.
fn restates_property(draft: &Draft, formula: &Formula) -> bool {
    let names = Name::all(&formula.atoms);
    match names.iter().all_equal_value().ok().and_then(|name| draft.declared(name)?.property) {
        Some(Projection | Orthogonal | Unitary) => true,
        Some(_) => names.len() == 2 && !formula.atoms.iter().any(|atom| atom == "I" || atoms::is_number(atom)),
        None => false,
    }
}

/// Such as `A X = I` and `B X = 0`. Among free symbols that is no identity, so what follows may rest on it.
fn is_constraint(formula: &Formula) -> bool {
    let Some((left, right)) = split(&formula.atoms, "=").collect_tuple() else { return false };
    let is_constant = right == ["0"] || Name::whole(right).is_some_and(|name| name.stem == "I");
    is_constant && Name::all(left).len() > 1 && split(left, atoms::RELATIONS).count() == 1
}

/// Such as `A = I`, `\tr A = n` and `b \perp c`, about free symbols that a display needs.
fn relates_free_symbols(draft: &Draft, formula: &Formula, needed: &FxHashSet<String>) -> bool {
    let Some((left, right)) = split(&formula.atoms, r"= \perp").collect_tuple() else { return false };
    // With one name on both sides, it is a property such as `A = A^T`, or an identity.
    let is_on_one = !Name::all(right).is_empty() && Name::all(&formula.atoms).iter().all_equal();
    is_about_fixed(draft, left)
        && Name::all(left).iter().all(|name| needed.contains(&name.key()))
        && !(is_on_one || formula.has_mean() || is_full_rank(draft, left, right))
}

/// Whether it says that a matrix has full rank, as an inverse assumes anyway.
fn is_full_rank(draft: &Draft, left: &[Atom], right: &[Atom]) -> bool {
    let Some(inner) = left.strip_prefix(&["\\mathrm{rank}".into()]) else { return false };
    let name = Name::whole(atoms::bracketed(inner).map_or(inner, |brackets| brackets.0));
    let sizes = name.and_then(|name| draft.facts.get(&name)?.sizes.as_ref());
    sizes.is_some_and(|sizes| sizes.iter().any(|size| size == right))
}

/// Whether it is an inequality between dimensions.
fn is_order(draft: &Draft, formula: &Formula) -> bool {
    let names = Name::all(&formula.atoms);
    // Every dimension is that.
    let is_positive = matches!(formula.atoms.get(1..).unwrap_or_default().concat().as_str(), r"\ge1" | r"\geq1" | ">0");
    !is_positive
        && matches!(statements(&formula.atoms)[..], [(_, relation, _)] if is_in(r"< > \le \leq \ge \geq", relation))
        && !names.is_empty()
        && names.iter().all(|name| draft.is_dimension(name))
}

/// Whether all its names are declared and not random, and no declaration rests on this formula already.
fn is_about_fixed(draft: &Draft, atoms: &[Atom]) -> bool {
    let names = Name::all(atoms);
    let is_free = |name: &Name| {
        draft.declared(name).is_some_and(|symbol| symbol.random.is_none() && symbol.property != Some(Orthonormal))
    };
    !names.is_empty() && names.iter().all(is_free)
}

/// Such as `if n > d` or `where \lambda = 0`. The range of a scalar is left to `ranges`.
fn clause(draft: &Draft, formula: &Formula) -> Option<String> {
    if let Some((Some(left), Some(right))) = split(&formula.atoms, r"\perp").map(Name::whole).collect_tuple() {
        let is_fixed = is_about_fixed(draft, &formula.atoms);
        return is_fixed.then(|| format!("if {left}^\\top {right} = 0"));
    }
    let [(left, relation, right)] = statements(&formula.atoms)[..] else { return None };
    let name = Name::whole(left);
    let defines = |name: &Name| {
        draft.declared(name).is_none()
            && draft
                .facts
                .get(name)
                .and_then(|symbol| symbol.value.as_ref())
                .is_some_and(|value| value.1 == formula.line)
    };
    let is_list = split(&formula.atoms, ",").filter(|part| !part.is_empty()).count() > 1
        || formula.atoms.iter().any(|atom| atoms::is_dots(atom));
    let word = match relation {
        _ if is_list || formula.has_mean() || name.as_ref().is_some_and(defines) => return None,
        "=" if is_full_rank(draft, left, right) => return None,
        "=" if gives_value(formula) => "where",
        _ if relation == "=" || is_order(draft, formula) => "if",
        _ => return None,
    };
    let text = if formula.display.is_some() { atoms::text(&formula.atoms) } else { formula.latex.clone() };
    Some(format!("{word} {}", text.trim().trim_end_matches([',', '.'])))
}

/// Such as `if i \ne j`, for a display that has both letters outside all sums.
fn clause_on_indices(draft: &Draft, formula: &Formula, display: &Formula) -> Option<String> {
    let [left, relation, right] = &formula.atoms[..] else { return None };
    let is_index = |letter: &Atom| {
        let is_summed = |script: &[Atom]| script[0] == "\\sum" && script[2..].contains(letter);
        Name::whole(std::slice::from_ref(letter)).is_some_and(|name| draft.declared(&name).is_none())
            && display.atoms.contains(letter)
            && !display.atoms.windows(4).any(is_summed)
    };
    (is_in(r"= \ne \neq", relation) && is_index(left) && is_index(right))
        .then(|| format!("if {left} {relation} {right}"))
}

/// The `A` and the "symmetric" of "if $A$ is symmetric", unless `A` is declared so.
fn undeclared_property<'w>(
    draft: &Draft,
    formula: &Formula,
    words: &[&'w str],
    needed: &FxHashSet<String>,
) -> Option<(Name, &'w str)> {
    let name = Name::whole(split(&formula.atoms, r"\in").next()?).filter(|name| needed.contains(&name.key()))?;
    let symbol = draft.declared(&name)?;
    if let Some((law, _)) = &symbol.law {
        let is_other = |word: &&str| {
            is_in("rademacher bernoulli", word) || (*word == "uniform" && !matches!(law, Law::Sphere | Law::Haar))
        };
        return Some((name, words.iter().copied().find(is_other)?));
    }
    let is_declared = |properties: &[PropertyName]| symbol.property.is_some_and(|it| properties.contains(&it));
    let is_lacking =
        |word: &&str| PROPERTIES.iter().any(|(words, properties)| is_in(words, word) && !is_declared(properties));
    // The word that says the most.
    Some((name, words.iter().copied().filter(is_lacking).min_by_key(|word| *word == "symmetric")?))
}

/// The name that has a definition, and that the display equates to a formula with a further symbol, which cannot cancel.
fn redefinition(draft: &Draft, display: &Formula) -> Option<Name> {
    let (left, right) = split(&display.atoms, atoms::RELATIONS).collect_tuple()?;
    let name = Name::whole(left)
        .filter(|name| display.atoms[left.len()] == "=" && draft.knows(name) && draft.declared(name).is_none())?;
    let (needed, names) = (draft.facts.needed(vec![name.clone()]), Name::all(right));
    let is_further =
        |other: &Name| !needed.contains(&other.key()) && draft.declared(other).is_some() && !draft.is_dimension(other);
    let is_single = |other: &Name| names.iter().filter(|name| *name == other).count() == 1;
    (!display.has_mean() && names.iter().any(|other| is_further(other) && is_single(other))).then_some(name)
}

/// The `x` of `x \leftarrow y`, and of `x := 2x`.
fn updated(formula: &Formula) -> Vec<Name> {
    let name = |part: &[Atom]| {
        let (name, after) = Name::read(part)?;
        let (sign, value) = match after {
            [colon, equals, value @ ..] if colon == ":" && equals == "=" => (":=", value),
            _ => after.split_first().map(|(sign, value)| (sign.as_str(), value))?,
        };
        let is_recursive = is_in(r":= \coloneqq", sign) && Name::all(value).contains(&name);
        (is_recursive || is_in(r"\leftarrow \longleftarrow \gets ←", sign)).then_some(name)
    };
    split(&formula.atoms, r", ; \quad \qquad \\ \mathrm{and}").filter_map(name).collect()
}

fn has_pseudo_inverse(draft: &Draft, display: &Formula, needed: &FxHashSet<String>) -> bool {
    draft
        .facts
        .values(needed)
        .chain([&display.atoms])
        .any(|atoms| atoms.windows(2).any(|pair| pair[1] == "\\dagger" || pair == ["^", "+"]))
}

/// Why the declared property of a matrix may not hold in the display with this number.
fn other_property(draft: &Draft, number: usize, needed: &FxHashSet<String>) -> Option<String> {
    let mut symbols = needed.iter().sorted().filter_map(|key| draft.declared(&draft.facts.symbols.get(key)?.name));
    symbols.find_map(|symbol| {
        let later = symbol.property_from.as_ref().filter(|from| number <= from.displays);
        let line = later.or(symbol.property_until.as_ref().filter(|until| number > until.displays))?;
        Some(format!("line {} changes what is assumed of {}", line.line, symbol.name))
    })
}

/// Why a mean is no longer the one that the declarations give. Given a symbol, it is the same whether that is random.
fn change(draft: &Draft, display: &Formula, needed: &FxHashSet<String>) -> Option<String> {
    let is_conditional = display.atoms.iter().any(|atom| is_in(r"| \mid", atom));
    let symbols = needed.iter().filter(|_| display.has_mean()).sorted().filter_map(|key| draft.facts.symbols.get(key));
    symbols.filter(|symbol| draft.declared(&symbol.name).is_some()).find_map(|symbol| {
        let (change, line) = symbol.change.as_ref().filter(|change| change.1.displays < display.line.displays)?;
        let (line, name) = (line.line, &symbol.name);
        match change {
            Change::OfLaw => Some(format!("line {line} gives {name} another law")),
            _ if is_conditional => None,
            Change::ToFixed => Some(format!("line {line} calls {name} fixed, unlike its declaration")),
            Change::ToRandom => Some(format!("line {line} calls {name} random, unlike its declaration")),
        }
    })
}
