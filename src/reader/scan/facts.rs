//! What a manuscript says of its symbols. Where it says two things, the first holds.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atoms::{self, Atom, Name, argument, enclosed, is_in, split};
use super::text::Line;
use crate::syntax::PropertyName::{self, Hermitian, Positive, Projection, Semidefinite, Symmetric};

/// The parts of a symbol that have a law.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Parts {
    #[default]
    Whole,
    Entries,
    Rows,
    Columns,
}

#[derive(Clone, Debug)]
pub(super) enum Law {
    Normal {
        mean: Vec<Atom>,
        covariance: Vec<Atom>,
    },
    /// Nothing is known but that the mean is 0, and this.
    Noise {
        covariance: Vec<Atom>,
        /// Entries that are only uncorrelated have other higher moments.
        has_independent_entries: bool,
    },
    Wishart {
        degrees: Vec<Atom>,
        scale: Vec<Atom>,
    },
    Sphere,
    Haar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Dimension,
    Scalar,
    Vector,
    Matrix,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Real,
    Complex,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    ToFixed,
    ToRandom,
    OfLaw,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Symbol {
    pub name: Name,
    pub kind: Option<Kind>,
    /// One for a vector, and two for a matrix.
    pub sizes: Option<Vec<Vec<Atom>>>,
    /// Other sizes that the text gives it later.
    pub other_sizes: Option<(Vec<Vec<Atom>>, Line)>,
    pub property: Option<PropertyName>,
    /// Where it is called a covariance. That is only semidefinite, unless the text says more.
    pub covariance: Option<Line>,
    /// As far as the text says it.
    pub field: Option<Field>,
    pub law: Option<(Law, Parts)>,
    /// Where it is first called random, perhaps with no law that is understood.
    pub random: Option<Line>,
    /// Where it is first called fixed.
    pub fixed: Option<Line>,
    /// Where the text first changes its mind about it.
    pub change: Option<(Change, Line)>,
    /// Words say what it is, as for "the solution", so it is no free symbol.
    pub is_derived: bool,
    pub has_mean_zero: bool,
    pub has_independent_entries: bool,
    /// It is a row, a column or an entry of another symbol.
    pub is_part: bool,
    /// The number of the last member of its family, and of the first if that may not be 1.
    pub count: Option<Vec<Atom>>,
    pub first: Option<i64>,
    /// The inline formula that defines it.
    pub definition: Option<(String, Line)>,
    /// The first display that has it as its left side.
    pub display: Option<usize>,
    /// That side is no more than its name.
    pub is_whole_side: bool,
    /// The formula that defines it, and the names in that.
    pub value: Option<(Vec<Atom>, Line)>,
    pub needs: Vec<Name>,
    /// No one statement says what the text does: it has two meanings, or a property that is not guessed.
    pub is_unclear: bool,
    /// Words such as "normalised" say that it is not arbitrary.
    pub is_constrained: bool,
    /// Where a "let" gives it its property after displays, and where one takes that back.
    pub property_from: Option<Line>,
    pub property_until: Option<Line>,
    /// Which of its two sizes is its rank, and the line that says so.
    pub full_rank: Option<(usize, Line)>,
    /// The text also considers negative values of it.
    pub has_either_sign: bool,
    /// A display says something about it before any formula defines it.
    pub is_claimed_early: bool,
    /// The lines that say these things.
    pub lines: Vec<Line>,
}

#[derive(Clone, Default)]
pub(super) struct Facts {
    pub symbols: IndexMap<String, Symbol>,
    /// The last value of each index, from the first sum or list over it.
    pub ranges: FxHashMap<String, Vec<Atom>>,
    /// Each as `convention` takes it.
    pub conventions: IndexMap<&'static str, Line>,
    /// The line which shows that the text works over the complex numbers.
    pub complex: Option<Line>,
}

impl Law {
    /// Whether it says more than the other, which gives only two moments.
    fn refines(&self, other: &Law) -> bool {
        match (self, other) {
            (Law::Normal { .. }, Law::Noise { .. }) => true,
            (Law::Noise { has_independent_entries: now, .. }, Law::Noise { has_independent_entries: before, .. }) => {
                *now && !before
            }
            _ => false,
        }
    }

    /// Whether it may be the other in another spelling, as `N(0, I_n)` is "standard normal".
    fn may_equal(&self, other: &Law) -> bool {
        let numbers = |atoms: &[Atom], idle: &str| {
            atoms.iter().filter(|atom| atoms::is_number(atom) && *atom != idle).cloned().collect::<Vec<_>>()
        };
        let of = |law: &Law| match law {
            Law::Normal { mean, covariance } => [numbers(mean, "0"), numbers(covariance, "1")],
            Law::Noise { covariance, .. } => [Vec::new(), numbers(covariance, "1")],
            _ => Default::default(),
        };
        self.names() == other.names() && of(self) == of(other)
    }

    /// The names in its parameters.
    pub fn names(&self) -> Vec<Name> {
        match self {
            Law::Normal { mean: first, covariance } | Law::Wishart { degrees: first, scale: covariance } => {
                [Name::all(first), Name::all(covariance)].concat()
            }
            Law::Noise { covariance, .. } => Name::all(covariance),
            Law::Sphere | Law::Haar => Vec::new(),
        }
    }
}

impl Symbol {
    pub fn cite(&mut self, line: &Line) {
        if !self.lines.iter().any(|cited| (&cited.file, cited.line) == (&line.file, line.line)) {
            self.lines.push(line.clone());
        }
    }

    pub fn set_random(&mut self, line: &Line) {
        self.random.get_or_insert_with(|| line.clone());
    }

    pub fn set_kind(&mut self, kind: Kind, line: &Line) {
        if self.kind.is_none() {
            self.kind = Some(kind);
            self.cite(line);
        }
    }

    pub fn set_sizes(&mut self, sizes: Vec<Vec<Atom>>, line: &Line) {
        if self.sizes.is_none() && !(sizes.is_empty() && self.kind == Some(Kind::Dimension)) {
            self.kind = [Kind::Scalar, Kind::Vector, Kind::Matrix].get(sizes.len()).copied();
            self.sizes = Some(sizes);
            self.cite(line);
        } else if self.sizes.as_ref().is_some_and(|first| *first != sizes) {
            self.other_sizes.get_or_insert((sizes, line.clone()));
        }
    }

    /// A symbol that is called both gets no guess.
    pub fn set_field(&mut self, field: Field) {
        self.is_unclear |= *self.field.get_or_insert(field) != field;
    }

    /// Only a property that implies the first one replaces it.
    pub fn set_property(&mut self, property: PropertyName, line: &Line) {
        if matches!(
            (self.property, property),
            (None, _) | (Some(Symmetric | Hermitian), Positive | Semidefinite | Projection)
        ) {
            self.property = Some(property);
            self.cite(line);
        }
    }

    /// Whether it is positive or semidefinite.
    pub fn has_sign(&self) -> bool {
        matches!(self.property, Some(Positive | Semidefinite))
    }

    /// Whether a display stands between this line and the first one about it.
    pub fn was_known(&self, line: &Line) -> bool {
        self.lines.first().is_some_and(|first| first.displays < line.displays)
    }

    /// Whether a display stands between this line and the one that first called it random.
    pub fn was_random(&self, line: &Line) -> bool {
        self.random.as_ref().is_some_and(|first| first.displays < line.displays)
    }

    pub fn set_law(&mut self, law: Law, parts: Parts, line: &Line) {
        if self.was_random(line) && self.law.as_ref().is_some_and(|first| !first.0.may_equal(&law)) {
            self.change.get_or_insert((Change::OfLaw, line.clone()));
        } else if self.law.as_ref().is_none_or(|first| law.refines(&first.0)) {
            self.law = Some((law, parts));
            self.set_random(line);
            self.cite(line);
        }
    }
}

impl Facts {
    pub fn of(&mut self, name: &Name) -> &mut Symbol {
        self.symbols.entry(name.key()).or_insert_with(|| Symbol { name: name.clone(), ..Symbol::default() })
    }

    pub fn get(&self, name: &Name) -> Option<&Symbol> {
        self.symbols.get(&name.key())
    }

    /// The keys of these names, and of those in their definitions and laws.
    pub fn needed(&self, mut names: Vec<Name>) -> FxHashSet<String> {
        let mut keys = FxHashSet::default();
        while let Some(name) = names.pop() {
            if let Some(symbol) = self.get(&name).filter(|_| !keys.contains(&name.key())) {
                names.extend(symbol.needs.iter().cloned().chain(symbol.law.iter().flat_map(|law| law.0.names())));
            }
            keys.insert(name.key());
        }
        keys
    }

    /// The formulas that define these symbols.
    pub fn values<'a>(&'a self, keys: &'a FxHashSet<String>) -> impl Iterator<Item = &'a Vec<Atom>> {
        keys.iter().filter_map(|key| Some(&self.symbols.get(key)?.value.as_ref()?.0))
    }

    /// Makes a family of the name, with this many members.
    pub fn set_count(&mut self, name: &Name, count: &[Atom], line: &Line) {
        self.add_dimensions(count, line);
        self.of(name).count.get_or_insert_with(|| count.to_vec());
    }

    /// The names in a size are dimensions, whatever else they were taken for.
    pub fn add_dimensions(&mut self, size: &[Atom], line: &Line) {
        for name in Name::all(size) {
            let symbol = self.of(&name);
            if symbol.kind != Some(Kind::Dimension)
                && symbol.law.is_none()
                && symbol.sizes.as_ref().is_none_or(Vec::is_empty)
            {
                (symbol.kind, symbol.sizes, symbol.property, symbol.lines) =
                    (Some(Kind::Dimension), None, None, vec![line.clone()]);
            }
        }
    }

    pub fn set_sizes(&mut self, name: &Name, sizes: Vec<Vec<Atom>>, line: &Line) {
        sizes.iter().for_each(|size| self.add_dimensions(size, line));
        self.of(name).set_sizes(sizes, line);
    }

    /// Takes `\mathbb{R}^{n \times p}` or another set as the one that a symbol lies in.
    pub fn set_space(&mut self, name: &Name, space: &[Atom], line: &Line) -> Option<()> {
        let (letter, mut rest) = space.split_first()?;
        if let Some(interval) = enclosed(space).filter(|_| is_in("( [", letter)) {
            let [lower, _] = split(interval, ",").collect::<Vec<_>>()[..] else { return None };
            self.set_sizes(name, Vec::new(), line);
            return (lower == ["0"]).then(|| self.of(name).set_property(sign(letter == "("), line));
        }
        let (mut sizes, mut property) = (Vec::new(), None);
        while let [mark, after @ ..] = rest {
            let (script, after) = argument(after);
            let is_sign = script.first().is_some_and(|first| is_in(r"+ > \ge \geq", first));
            match mark.as_str() {
                // Among matrices, one plus includes the singular ones.
                "^" | "_" if is_sign => {
                    let is_strict =
                        script[0] == ">" || script == ["+", "+"] || (script == ["+"] && letter != "\\mathbb{S}");
                    property = Some(sign(is_strict));
                }
                "^" => sizes = self::sizes(script)?,
                _ => return None,
            }
            rest = after;
        }
        match letter.as_str() {
            "\\mathbb{N}" if sizes.is_empty() => self.of(name).set_kind(Kind::Dimension, line),
            "\\mathbb{R}" | "R" | "\\Re" => {
                property = property.filter(|_| sizes.is_empty());
                self.set_sizes(name, sizes, line);
                self.of(name).set_field(Field::Real);
            }
            "\\mathbb{C}" if property.is_none() => {
                self.set_sizes(name, sizes, line);
                self.of(name).set_field(Field::Complex);
            }
            "\\mathbb{S}" if name.is_capital() && sizes.len() == 1 => {
                self.set_sizes(name, vec![sizes[0].clone(); 2], line);
                self.of(name).set_property(Symmetric, line);
            }
            _ => return None,
        }
        property.into_iter().for_each(|property| self.of(name).set_property(property, line));
        Some(())
    }

    /// Takes `\mathcal{N}(0, \Sigma)` or another law as that of some parts of a symbol.
    pub fn set_law(&mut self, name: &Name, atoms: &[Atom], parts: Parts, line: &Line) -> Option<()> {
        let (mut law, size, field) = law(atoms)?;
        field.into_iter().for_each(|field| self.of(name).set_field(field));
        // `Gaussian(p, q)` gives the shape of a standard normal matrix.
        let is_size =
            |atoms: &[Atom]| Name::whole(atoms).and_then(|name| self.get(&name)?.kind) == Some(Kind::Dimension);
        if let Law::Normal { mean, covariance } = &law
            && name.is_capital()
            && is_size(mean)
            && is_size(covariance)
        {
            self.set_sizes(name, vec![mean.clone(), covariance.clone()], line);
            law = Law::Normal { mean: vec!["0".into()], covariance: vec!["1".into()] };
        }
        if let Some(size) = size.filter(|_| parts == Parts::Whole) {
            self.set_sizes(name, vec![size; if matches!(law, Law::Wishart { .. }) { 2 } else { 1 }], line);
        }
        self.of(name).set_law(law, parts, line);
        Some(())
    }
}

/// The property of a scalar or matrix that is above zero, or not below it.
pub(super) fn sign(is_strict: bool) -> PropertyName {
    if is_strict { Positive } else { Semidefinite }
}

/// The sizes of `n \times p` or of `n`. A column is a vector.
pub(super) fn sizes(atoms: &[Atom]) -> Option<Vec<Vec<Atom>>> {
    let size = |size: &[Atom]| {
        let size = enclosed(size).unwrap_or(size);
        let is_linear =
            size.iter().all(|atom| atoms::is_letter(atom) || atoms::is_number(atom) || is_in("+ - _", atom));
        (is_linear && !size.is_empty()).then(|| size.to_vec())
    };
    let mut sizes = split(atoms, r"\times ,").map(size).collect::<Option<Vec<_>>>().filter(|sizes| sizes.len() <= 2)?;
    sizes.pop_if(|last| *last == ["1"]);
    Some(sizes)
}

/// A law, with the size and the field that its name carries.
pub(super) fn law(atoms: &[Atom]) -> Option<(Law, Option<Vec<Atom>>, Option<Field>)> {
    let is_field = |atom: &Atom| is_in(r"C c \mathbb{C}", atom);
    let mut is_complex = is_field(atoms.first()?);
    let (name, mut rest) = atoms[usize::from(is_complex)..].split_first()?;
    let mut size = None;
    if let [mark, after @ ..] = rest
        && mark == "_"
    {
        let (script, after) = argument(after);
        is_complex |= matches!(script, [only] if is_field(only));
        (size, rest) = (Some(script.to_vec()).filter(|size| !size.iter().any(is_field)), after);
    }
    let arguments: Vec<_> = split(enclosed(rest)?, ",").collect();
    let law = match (name.trim_start_matches("\\mathrm{").trim_end_matches('}'), &arguments[..]) {
        ("N" | "\\mathcal{N" | "Normal" | "Gaussian", [mean, covariance]) => {
            Law::Normal { mean: mean.to_vec(), covariance: covariance.to_vec() }
        }
        ("W" | "\\mathcal{W" | "Wishart", [first, second]) => {
            let is_scale = |atoms: &[Atom]| atoms.iter().any(|atom| is_in(r"I \Sigma V S \Psi", atom));
            let (degrees, scale) = if is_scale(first) { (second, first) } else { (first, second) };
            Law::Wishart { degrees: degrees.to_vec(), scale: scale.to_vec() }
        }
        ("Unif" | "Uniform" | "U", [[sphere, mark, power @ ..]]) if is_in(r"\mathbb{S} S", sphere) && mark == "^" => {
            size = Some(argument(power).0.strip_suffix(&["-".into(), "1".into()])?.to_vec());
            Law::Sphere
        }
        _ => return None,
    };
    // A Wishart law and a sphere are named alike over both fields.
    let field = if is_complex { Some(Field::Complex) } else { is_in(r"N \mathcal{N}", name).then_some(Field::Real) };
    Some((law, size, field))
}
