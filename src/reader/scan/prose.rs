//! What the words around a formula say of its symbols: "let $A$ be a symmetric $n \times n$ matrix".

use itertools::Itertools;

use super::atoms::{Atom, Name, argument, is_in, subjects};
use super::facts::{self, Facts, Field, Kind, Law, Parts, Symbol};
use super::formulas::statements;
use super::sentences;
use super::text::{Formula, Item, Line};
use crate::syntax::PropertyName::{
    self, Hermitian, Orthogonal, Orthonormal, Positive, Projection, Semidefinite, Skew, Symmetric, Unitary,
};

/// Words and formulas of a description.
const LONGEST: usize = 30;

/// What follows a symbol describes it if it starts with one of these.
const LINKS: &str = "be is are has have having with whose denote denotes drawn sampled independently iid from contain \
    contains consists consisting follow follows lie lies commute commutes fixed deterministic";
/// The words before a symbol describe it back to one of these, and those after it up to one.
const BEFORE: &str =
    ", and let where with given by for to in on of that is be are then a an the any some each from if as fix";
const AFTER: &str = "let where so then if we which such suppose assume while but when that";
/// After one of these, a noun or an adjective is about something else.
const PREPOSITIONS: &str = "of with for in on to from whose by onto between";
/// Properties that are not guessed. Without them, a true formula could be refuted.
const UNGUESSED: &str = "diagonal triangular toeplitz circulant permutation sparse correlation commute commutes \
    commuting traceless nilpotent";
/// With one of these, a fixed vector or matrix is not arbitrary. It is declared only if it has a property too.
const CONSTRAINING: &str = "normalized normalised standardized standardised whitened centered centred stochastic \
    probability ones orthogonal orthonormal rotation reflection involution isometry hadamard gram kernel precision \
    laplacian adjoint definite inverse transpose root";
/// With one of these, the symbol does not have the property that is named.
const HEDGING: &str = "almost nearly approximately part cross possibly often usually typically sometimes or";
/// With one of these, the symbol does not have the law that is named.
const ALTERING: &str =
    "scaled rescaled divided multiplied normalized normalised truncated conditioned radius identical wigner kurtosis";
const DERIVED: &str = "solution minimizer minimiser eigenvector eigenvectors eigenvalue eigenvalues residual residuals \
    estimator estimate copy basis";
const PROJECTING: &str = "projection projector idempotent";
const SPACES: &str = r"\mathbb{R} \mathbb{C}";
/// What "real" and "complex" stand before, where they are said of the parts of a symbol.
const PARTS: &str = "gaussian gaussians normal normals standard entries valued";
const DEPENDENT: &str = "jointly correlated correlation dependent";
const SCALARS: &str = "scalar scalars rate stepsize variance level penalty constant constants strength momentum";
const COUNTED: &str = "samples examples observations points features dimensions dimensional rows columns steps iterations \
    predictors covariates inputs parameters";

/// What is said of a symbol.
#[derive(Default)]
struct Description<'a> {
    /// Those about the symbol itself.
    words: Vec<&'a str>,
    /// Those about its parts, too.
    all_words: Vec<&'a str>,
    sizes: Option<Vec<Vec<Atom>>>,
    space: Option<&'a [Atom]>,
    law: Option<&'a [Atom]>,
    rank: Option<&'a [Atom]>,
    mean: Option<&'a [Atom]>,
    covariance: Option<&'a [Atom]>,
    parts: Parts,
    /// The name of its rows, columns or entries.
    member: Option<Name>,
    /// A word changes its law, even one that leads up to a formula which is not read.
    is_altered: bool,
}

fn parts_named(word: &str) -> Option<Parts> {
    match word {
        "entries" | "entry" | "elements" | "coordinates" | "components" => Some(Parts::Entries),
        "rows" | "row" => Some(Parts::Rows),
        "columns" | "column" => Some(Parts::Columns),
        _ => None,
    }
}

/// The sizes of "$n$ by $p$".
fn sizes_around(rows: Option<&Item>, columns: Option<&Item>) -> Option<Vec<Vec<Atom>>> {
    facts::sizes(&[&rows?.formula()?.atoms[..], &["\\times".into()], &columns?.formula()?.atoms].concat())
}

/// The names that a formula is about, if it only names them or gives their space or law.
fn names_of(atoms: &[Atom]) -> Option<(Vec<Name>, Option<Vec<Atom>>)> {
    match statements(atoms)[..] {
        [] => subjects(atoms),
        [(left, r"\in" | r"\sim" | ">" | r"\succ" | r"\succeq", _)] => subjects(left),
        _ => None,
    }
}

/// Reads what is said of the formula at this place. `is_hypothetical` if that is no general fact.
pub(super) fn read(facts: &mut Facts, items: &[Item], at: usize, is_hypothetical: bool) -> Option<()> {
    let formula = items[at].formula()?;
    if let Some((name, [caret, two])) = Name::read(&formula.atoms)
        && (&**caret, &**two) == ("^", "2")
        && is_in(r"\sigma \tau", &name.stem)
        && items[..at].last().is_some_and(|last| last.word() == "variance")
    {
        facts.of(&name).set_kind(Kind::Scalar, &formula.line);
        facts.of(&name).set_property(Positive, &formula.line);
    }
    if formula.atoms == ["\\|", "\\cdot", "\\|"] {
        return read_norm(facts, items, at, &formula.line);
    }
    let (mut names, count) = names_of(&formula.atoms)?;
    // `X_{n \times p}`
    if let [name] = &mut names[..]
        && let Some(mark) = formula.atoms.iter().position(|atom| atom == "_")
        && name.script.as_ref().is_some_and(|script| script.contains("\\times"))
    {
        *name = name.bare();
        facts.set_sizes(name, facts::sizes(argument(&formula.atoms[mark + 1..]).0)?, &formula.line);
    }
    let next = |steps: usize| items.get(at + steps).map_or("", Item::word);
    let is_counted =
        is_in(COUNTED, next(1)) || (is_in("iid independent training data", next(1)) && is_in(COUNTED, next(2)));
    if is_counted && Name::whole(&formula.atoms).is_some() {
        facts.add_dimensions(&formula.atoms, &formula.line);
        return None;
    }
    let mut description = Description::default();
    description.read_before(&items[at.saturating_sub(LONGEST)..at]);
    let follows_let = items[..at].last().is_some_and(|last| last.word() == "let");
    if description.parts != Parts::Whole || !(is_in("is are has have", next(1)) && is_object(&items[..at])) {
        description.read_after(&items[at + 1..items.len().min(at + LONGEST)], follows_let);
    }
    // In "for symmetric $A$", a symbol that is known already is restricted for one formula.
    let is_known =
        Name::whole(&formula.atoms).and_then(|name| facts.get(&name)).is_some_and(|symbol| symbol.sizes.is_some());
    if is_hypothetical || (is_known && sentences::follows_for(items, at)) {
        description.words.retain(|word| is_in("matrix vector scalar", word));
        description.all_words.retain(|word| !(is_known && is_in("unit orthonormal norm trace null", word)));
        description.rank = None;
    }
    let are_dependent = (names.len() > 1 && description.all_words.iter().any(|word| is_in(DEPENDENT, word)))
        || has_dependent_laws(items, at);
    for name in &names {
        facts.of(name).is_unclear |= are_dependent;
        count.iter().for_each(|count| facts.set_count(name, count, &formula.line));
        let earlier = facts.of(name).property;
        description.apply(
            facts,
            &if name.is_entry() { name.bare() } else { name.clone() },
            name.is_entry(),
            &formula.line,
        );
        if sentences::is_assumed(items, at) {
            description.note_new_property(facts.of(name), earlier, &formula.line);
        }
    }
    Some(())
}

/// Whether a verb after the next formula is about another noun, as in "the product of $A$ and $B$ is symmetric".
fn is_object(before: &[Item]) -> bool {
    let words = before.iter().rev().take(LONGEST).take_while(|item| !item.is_stop()).map(Item::word);
    let mut words = words.skip_while(|word| word.is_empty() || *word == "and");
    words.next() == Some("of")
        && words.next().is_some_and(|noun| !is_in("each both all", noun) && parts_named(noun).is_none())
}

/// Whether the formula at this place is a law in a sentence that ties several variables, or members, together.
fn has_dependent_laws(items: &[Item], at: usize) -> bool {
    let is_law = |item: &&Item| item.formula().is_some_and(|formula| formula.atoms.iter().any(|atom| atom == "\\sim"));
    let before = items[..at].iter().rev().take(LONGEST).take_while(|item| !item.is_stop()).count();
    let sentence = items[at - before..].iter().take(2 * LONGEST).take_while(|item| !item.is_stop());
    let mut words = sentence.clone().map(Item::word).chain([""]).tuple_windows();
    let has_several = sentence.clone().filter(is_law).count() > 1;
    let is_independent = sentence.clone().any(|item| is_in("independent independently iid", item.word()));
    let is_family = |formula: &Formula| {
        names_of(&formula.atoms).is_some_and(|(names, _)| names.iter().any(|name| name.index().is_some()))
    };
    let has_members = items[at].formula().is_some_and(is_family);
    is_law(&&items[at])
        && words.any(|(word, next)| {
            // Before a noun, as in "identical variance", the word is about something else.
            let is_predicate = next.is_empty() || is_in(", and to across for", next);
            let ties = is_in("identical coincide", word) || (has_members && is_in(DEPENDENT, word));
            (has_several && is_in(DEPENDENT, word) && next != "independent")
                || ((has_several || has_members) && (word, next) == ("not", "independent"))
                || (word, next) == ("all", "equal")
                || (ties && is_predicate && !is_independent)
        })
}

/// "$\|\cdot\|$ denotes the Frobenius norm".
fn read_norm(facts: &mut Facts, items: &[Item], at: usize, line: &Line) -> Option<()> {
    let clause = items[at + 1..].iter().take(LONGEST).take_while(|item| matches!(item, Item::Word(_)));
    let convention = |item: &Item| match item.word() {
        "frobenius" => Some("norm = frobenius"),
        "operator" | "spectral" => Some("norm = operator"),
        _ => None,
    };
    let convention = clause.filter_map(convention).all_equal_value().ok()?;
    facts
        .conventions
        .keys()
        .all(|known| !known.starts_with("norm"))
        .then(|| _ = facts.conventions.insert(convention, line.clone()))
}

impl<'a> Description<'a> {
    /// "a symmetric $n \times n$ matrix", or "the rows of".
    fn read_before(&mut self, mut items: &'a [Item]) {
        let (mut next, mut after) = ("", None);
        while let Some(item) = items.split_off_last() {
            match item {
                Item::Word(word) if !is_in(BEFORE, word) => self.words.insert(0, word),
                Item::Word(word)
                    if word == "by"
                        && let Some(sizes) = sizes_around(items.last(), after) =>
                {
                    (self.sizes, items) = (Some(sizes), &items[..items.len() - 1]);
                }
                Item::Formula(_) if !next.is_empty() && items.last().is_some_and(|by| by.word() == "by") => {
                    after = Some(item)
                }
                Item::Size(size) if !next.is_empty() && self.read_size(size, next) => {}
                Item::Formula(size) if !next.is_empty() && self.read_size(&size.atoms, next) => {}
                _ => {
                    let mut earlier = items.iter().rev().map(Item::word).skip_while(|word| *word == "of");
                    let is_of = item.word() == "of"
                        || (item.word() == "the" && items.last().is_some_and(|of| of.word() == "of"));
                    self.parts = earlier.next().and_then(parts_named).filter(|_| is_of).unwrap_or_default();
                    break;
                }
            }
            next = item.word();
        }
        self.all_words.clone_from(&self.words);
        self.is_altered = self.has(ALTERING);
    }

    fn read_size(&mut self, atoms: &[Atom], next: &str) -> bool {
        let sizes = facts::sizes(atoms).filter(|_| atoms.iter().any(|atom| atom == "\\times") || next == "dimensional");
        self.sizes = self.sizes.take().or(sizes.clone());
        sizes.is_some()
    }

    /// After "let", authors may leave out the verb.
    fn read_after(&mut self, items: &'a [Item], follows_let: bool) {
        let items = &items[usize::from(items.first().is_some_and(|first| first.word() == ","))..];
        let word = |at: usize| items.get(at).map_or("", Item::word);
        let is_to_be = |at: usize| (word(at), word(at + 1)) == ("to", "be");
        let is_in_space = word(0) == "in"
            && items
                .get(1)
                .and_then(Item::formula)
                .is_some_and(|space| space.atoms.first().is_some_and(|first| is_in(SPACES, first)));
        let lacks_verb = follows_let && is_in("the a an", word(0));
        if !is_in(LINKS, word(0)) && !is_to_be(0) && !is_in_space && !lacks_verb {
            return;
        }
        let (mut is_own, mut clause) = (true, (self.words.len(), self.all_words.len(), self.parts));
        for (at, item) in items.iter().enumerate() {
            match item {
                Item::Word(by)
                    if by == "by"
                        && let Some(sizes) = sizes_around(items[..at].last(), items.get(at + 1)) =>
                {
                    self.sizes = Some(sizes);
                }
                Item::Formula(_)
                    if word(at + 1) == "by" || word(at.wrapping_sub(1)) == "by" && self.sizes.is_some() => {}
                Item::Word(text)
                    if is_in(AFTER, text) || (is_in(", and", text) && is_in("the a an its", word(at + 1))) =>
                {
                    return;
                }
                Item::Word(text) => {
                    if is_in(", and", text) {
                        clause = (self.words.len(), self.all_words.len(), self.parts);
                    }
                    is_own &= !is_in(PREPOSITIONS, text)
                        || is_to_be(at)
                        || (text == "of" && word(at.wrapping_sub(1)) == "number");
                    self.words.extend(is_own.then_some(text.as_str()));
                    self.all_words.push(text);
                    self.is_altered |= is_in(ALTERING, text);
                    self.parts = parts_named(text).filter(|_| self.parts == Parts::Whole).unwrap_or(self.parts);
                }
                Item::Size(size) if self.read_size(size, "") => {}
                Item::Formula(formula) if self.read_formula(&formula.atoms, word(at + 1)) => {}
                Item::Formula(_) if items[..at].iter().any(|item| is_in(", and", item.word())) => {
                    // The last words lead up to another symbol.
                    self.words.truncate(clause.0);
                    self.all_words.truncate(clause.1);
                    return self.parts = clause.2;
                }
                _ => return,
            }
        }
    }

    /// Tells whether the formula belongs to the description.
    fn read_formula(&mut self, atoms: &'a [Atom], next: &str) -> bool {
        let last = |back: usize| self.all_words.iter().rev().nth(back).copied().unwrap_or_default();
        let is_covariance = is_in("variance covariance", last(0)) || (last(0), last(1)) == ("matrix", "covariance");
        match (&statements(atoms)[..], names_of(atoms)) {
            ([], _) if facts::law(atoms).is_some() => self.law = self.law.or(Some(atoms)),
            ([], _) if is_covariance => self.covariance = Some(atoms),
            (&[(left, _, _)], _) if is_covariance => self.covariance = Some(left),
            ([], _) if last(0) == "mean" && atoms == ["0"] => self.all_words.push("zero"),
            ([], _) if last(0) == "mean" => self.mean = Some(atoms),
            ([], _) if last(0) == "rank" => self.rank = Some(atoms),
            ([], _) if atoms.first().is_some_and(|first| is_in(SPACES, first)) => self.space = Some(atoms),
            (statements, Some((names, _))) if self.parts != Parts::Whole && names[0].script.is_some() => {
                self.member = Some(names[0].clone());
                self.law = self.law.or(statements.first().filter(|law| law.1 == "\\sim").map(|law| law.2));
            }
            _ => return self.read_size(atoms, next) || (is_in(COUNTED, next) && Name::whole(atoms).is_some()),
        }
        true
    }

    fn has(&self, words: &str) -> bool {
        self.words.iter().any(|word| is_in(words, word))
    }

    fn has_phrase(&self, first: &str, second: &str) -> bool {
        self.all_words.windows(2).any(|pair| is_in(first, pair[0]) && is_in(second, pair[1]))
    }

    fn is_non_negative(&self) -> bool {
        self.has_phrase("non", "negative") || self.has("nonnegative")
    }

    /// By the last noun that tells.
    fn kind(&self, name: &Name) -> Option<Kind> {
        self.words.iter().rev().zip(self.words.iter().rev().skip(1).chain(&[""])).find_map(
            |(&word, &before)| match word {
                "matrix" | "matrices" | "covariance" => Some(Kind::Matrix),
                "vector" | "vectors" => Some(Kind::Vector),
                "dimension" | "integer" | "integers" => Some(Kind::Dimension),
                "of" if before == "number" => Some(Kind::Dimension),
                "size" if is_in("batch minibatch sample sketch", before) => Some(Kind::Dimension),
                "size" | "parameter" if is_in("step regularization regularisation tuning ridge penalty", before) => {
                    Some(Kind::Scalar)
                }
                "variance" if name.is_capital() => None,
                _ => is_in(SCALARS, word).then_some(Kind::Scalar),
            },
        )
    }

    /// `kind` is what these words call the symbol.
    fn property(&self, symbol: &Symbol, kind: Option<Kind>, is_square: bool) -> Option<PropertyName> {
        let is_non_negative = self.is_non_negative();
        let is_definite = self.has("definite semidefinite psd spd pd") && (is_non_negative || !self.has("negative"));
        let is_square_matrix = is_square && symbol.kind == Some(Kind::Matrix);
        Some(match () {
            () if self.has_phrase("orthonormal", "columns") => Orthonormal,
            () if self.parts != Parts::Whole => return None,
            () if self.has_phrase("unit", "vector vectors norm length") && symbol.kind == Some(Kind::Vector) => {
                Orthonormal
            }
            () if self.has(PROJECTING) && self.has("orthogonal symmetric hermitian") && is_square => Projection,
            () if is_definite && is_square => facts::sign(!is_non_negative && !self.has("semi semidefinite psd")),
            () if self.has("covariance") && is_square => return None,
            () if self.has("hermitian") => (is_square && !self.has("skew anti")).then_some(Hermitian)?,
            () if self.has("unitary") => (is_square && !self.has("semi")).then_some(Unitary)?,
            () if self.has("skew antisymmetric") || self.has_phrase("anti", "symmetric") => Skew,
            () if self.has("symmetric hessian") && is_square && !self.has("circularly") => Symmetric,
            () if self.has_phrase("orthogonal", "matrix matrices") => {
                if is_square {
                    Orthogonal
                } else {
                    Orthonormal
                }
            }
            () if self.has("orthogonal") && !self.all_words.contains(&"to") && is_square_matrix => Orthogonal,
            () if self.has("positive") && kind == Some(Kind::Scalar) => Positive,
            () if is_non_negative && kind == Some(Kind::Scalar) => Semidefinite,
            () => return None,
        })
    }

    fn apply(&self, facts: &mut Facts, name: &Name, is_entry: bool, line: &Line) {
        let is_non_negative = self.is_non_negative();
        if self.all_words.iter().any(|&word| is_in("not no neither nor", word) || (word == "non" && !is_non_negative)) {
            return;
        }
        self.sizes.iter().for_each(|sizes| facts.set_sizes(name, sizes.clone(), line));
        self.space
            .filter(|_| self.parts == Parts::Whole)
            .into_iter()
            .for_each(|space| _ = facts.set_space(name, space, line));
        let symbol = facts.of(name);
        let kind = self.kind(name);
        kind.filter(|_| !is_entry).into_iter().for_each(|kind| symbol.set_kind(kind, line));
        if self.has("complex hermitian unitary circularly") || self.has_phrase("complex", PARTS) {
            symbol.set_field(Field::Complex);
        } else if self.has("real") || self.has_phrase("real", PARTS) {
            symbol.set_field(Field::Real);
        }
        let is_square =
            symbol.sizes.as_ref().is_none_or(|sizes| matches!(&sizes[..], [rows, columns] if rows == columns));
        let mut property = None;
        if !self.has(HEDGING) {
            property = self.property(symbol, kind, is_square);
            if property.is_none() && self.parts == Parts::Whole && self.has("covariance") && is_square {
                symbol.covariance.get_or_insert_with(|| line.clone());
            }
        }
        property.into_iter().for_each(|property| symbol.set_property(property, line));
        symbol.is_derived |= self.has(DERIVED);
        let numbered = self.rank.and_then(|rank| symbol.sizes.iter().flatten().position(|size| size == rank));
        let side = numbered.or_else(|| ["row", "column"].iter().position(|side| self.has_phrase(side, "rank")));
        symbol.full_rank = symbol.full_rank.take().or(side.map(|side| (side, line.clone())));
        let has_rank = (self.rank.is_some() && numbered.is_none())
            || self.has_phrase("low", "rank")
            || self.has_phrase("rank", "one");
        let is_oblique = self.has(PROJECTING) && is_square && property != Some(Projection);
        let has_orthogonal_parts =
            self.has_phrase("orthonormal orthogonal", "rows columns") && property != Some(Orthonormal);
        symbol.is_unclear |= symbol.value.is_none()
            && symbol.kind == Some(Kind::Matrix)
            && (self.has(UNGUESSED)
                || (self.has("hermitian unitary") && property.is_none())
                || has_rank
                || is_oblique
                || has_orthogonal_parts);
        self.apply_law(facts, name, if is_entry { Parts::Entries } else { self.parts }, line);
        facts.of(name).is_constrained |= self.has(CONSTRAINING)
            || self.has_phrase("unit", "norm length sphere")
            || self.has_phrase("norm", "one")
            || self.has_phrase("zero", "trace")
            || self.has_phrase("null", "space");
    }

    /// Keeps the line at which a matrix that displays have had gets another property than its `earlier` one.
    fn note_new_property(&self, symbol: &mut Symbol, earlier: Option<PropertyName>, line: &Line) {
        if !symbol.was_known(line) || symbol.kind != Some(Kind::Matrix) {
            return;
        }
        let replaces = self.has("arbitrary general orthogonal unitary skew antisymmetric")
            && !self.has("symmetric hermitian definite semidefinite psd covariance projection projector");
        if earlier.is_none() && symbol.property.is_some() {
            symbol.property_from = Some(line.clone());
        } else if replaces && earlier.is_some_and(|earlier| !self.has(earlier.word())) {
            symbol.property_until.get_or_insert_with(|| line.clone());
        }
    }

    fn apply_law(&self, facts: &mut Facts, name: &Name, parts: Parts, line: &Line) {
        let says = |words: &str| self.all_words.iter().any(|word| is_in(words, word));
        let is_only_near_normal = self.has_phrase("sub log half", "gaussian gaussians normal") || says("mixture");
        let is_normal = says("gaussian gaussians") || (says("normal normals normally") && !says("equation equations"));
        let is_standard = self.has_phrase("standard isotropic", "normal normals gaussian gaussians")
            || (is_normal && self.has_phrase("standard", "complex real"));
        let is_centred =
            self.has_phrase("mean", "zero 0") || self.has_phrase("zero", "mean") || says("centered centred");
        let has_unit = is_standard
            || self.has_phrase("unit identity", "variance covariance")
            || self.has_phrase("variance", "one 1");
        let covariance = self.covariance.map(<[_]>::to_vec).or_else(|| has_unit.then(|| vec!["1".into()]));
        let symbol = facts.of(name);
        // Its two moments would say too little of such a law.
        let is_discrete = says("rademacher bernoulli");
        if is_normal
            || is_discrete
            || self.has("random iid noise")
            || (parts != Parts::Whole && says("iid random independent"))
        {
            symbol.set_random(line);
        } else if self.has("fixed deterministic nonrandom") {
            symbol.fixed.get_or_insert_with(|| line.clone());
        }
        symbol.has_mean_zero |= is_centred;
        symbol.has_independent_entries |= parts == Parts::Entries && says("iid independent independently");
        let is_tied =
            parts == Parts::Entries && self.has("symmetric skew antisymmetric hermitian") && !self.has("circularly");
        if (self.is_altered || is_tied) && (symbol.random.is_some() || self.law.is_some() || says("uniform uniformly"))
        {
            symbol.is_unclear |= symbol.value.is_none();
            return;
        }
        if let Some(law) = self.law {
            facts.set_law(name, law, parts, line);
        } else if let Some(covariance) = covariance.filter(|_| is_centred || self.mean.is_some() || !says("mean")) {
            let mean = self.mean.map_or_else(|| vec!["0".into()], <[_]>::to_vec);
            match is_normal && !is_only_near_normal {
                true => symbol.set_law(Law::Normal { mean, covariance }, parts, line),
                false if is_centred && !is_discrete => {
                    // Said of one vector, "iid" can only be about its entries.
                    let has_independent_entries =
                        symbol.has_independent_entries || (says("iid") && name.index().is_none());
                    symbol.set_law(Law::Noise { covariance, has_independent_entries }, parts, line);
                }
                false => {}
            }
        } else if says("uniform uniformly") && says("sphere") {
            symbol.set_law(Law::Sphere, parts, line);
        } else if says("haar") && says("orthogonal orthonormal unitary") {
            symbol.set_law(Law::Haar, parts, line);
        }
        // A family beside the matrix that it makes up would be independent of it.
        if let Some(member) = self.member.as_ref().filter(|_| facts.of(name).law.is_some()) {
            facts.of(member).is_part = true;
        }
    }
}
