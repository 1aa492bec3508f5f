//! The statements of a referee's file. Each is tried, and kept only if it can be read.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atoms::{Atom, NOISE, Name, RELATIONS, is_in, split};
use super::declarations::{complete, declaration, is_complex};
use super::facts::{Facts, Kind, Symbol};
use super::recursions::{self, Recursions};
use super::text::{Formula, Line, unused_letter};
use crate::model::{Display, Document, Fate, Manuscript, Model, NodeId, Op, Relation, Scope, Statement};
use crate::syntax::PropertyName;

/// Readings of the draft that are spent on dropping what cannot be read, and on finding sizes.
const MOST_REPAIRS: usize = 6;
const MOST_TRIALS: usize = 16;
/// A size is tried on this many displays, from the first that has the symbol.
const TRIED_DISPLAYS: usize = 24;
/// The name under which a draft is read.
const FILE: &str = "<draft>";
const SPECIAL_CASE: &str = "it gives a value to a symbol that is declared above";
/// Definitions that are followed, one through another, in search of something random.
const DEEPEST: usize = 8;

/// A statement, with the lines that it rests on.
#[derive(Clone)]
pub struct Guess {
    pub statement: String,
    pub lines: Vec<Line>,
    key: String,
    is_definition: bool,
}

impl Guess {
    /// One that gives no name its meaning.
    pub(super) fn new(statement: String, line: &Line) -> Self {
        Self { statement, lines: vec![line.clone()], key: String::new(), is_definition: false }
    }

    /// These marks would end the statement, or start another.
    pub(super) fn is_whole(&self) -> bool {
        !self.statement.replace("\\;", "").contains([';', '#', '%', '"'])
    }
}

pub(super) struct Draft<'a> {
    /// It has read the manuscript.
    scope: &'a Scope,
    manuscript: &'a Manuscript,
    pub facts: Facts,
    recursions: Recursions,
    /// The names of the displays, and of the definitions that these need.
    used: FxHashSet<String>,
    /// The symbols whose definitions lead to something that may be random.
    on_random: FxHashSet<String>,
    /// The symbols whose definitions, and whose declarations, cannot be read.
    undefined: FxHashSet<String>,
    undeclared: FxHashSet<String>,
}

pub fn use_statement(path: &str) -> String {
    format!("use \"{}\"", path.replace('"', "\\\""))
}

impl<'a> Draft<'a> {
    pub fn new(scope: &'a Scope, manuscript: &'a Manuscript, mut facts: Facts, formulas: &[&Formula]) -> Self {
        let shown = formulas.iter().filter(|formula| formula.display.is_some());
        let recursions = recursions::read(&mut facts, formulas);
        let used =
            facts.needed(shown.flat_map(|formula| Name::all(&formula.atoms)).chain(recursions.needs.clone()).collect());
        complete(&mut facts, &used);
        let mut on_random = FxHashSet::default();
        for _ in 0..DEEPEST {
            let is_random = |name: &Name| {
                is_in(NOISE, &name.stem)
                    || on_random.contains(&name.key())
                    || facts.get(name).is_some_and(|needed| needed.random.is_some())
            };
            on_random = facts
                .symbols
                .iter()
                .filter(|(_, symbol)| symbol.needs.iter().any(is_random))
                .map(|(key, _)| key.clone())
                .collect();
        }
        Self {
            scope,
            manuscript,
            facts,
            recursions,
            used,
            on_random,
            undefined: FxHashSet::default(),
            undeclared: FxHashSet::default(),
        }
    }

    /// Whether a formula gives it its meaning. For a symbol with a law of its own, for a size, and for a fixed symbol that
    /// a display has made a claim about, a formula is only a special case.
    fn is_defined(&self, key: &str, symbol: &Symbol) -> bool {
        // The law of an estimator is a result: declared with it, the estimator would be independent of the noise.
        let has_own_law = symbol.law.is_some() && (is_in(NOISE, &symbol.name.stem) || !self.may_be_random(symbol));
        let is_parameter = has_own_law || symbol.kind == Some(Kind::Dimension);
        let is_in_use =
            symbol.is_claimed_early && !self.may_be_random(symbol) && declaration(&self.facts, symbol).is_some();
        symbol.value.is_some() && !symbol.is_unclear && !is_parameter && !is_in_use && !self.undefined.contains(key)
    }

    fn may_be_random(&self, symbol: &Symbol) -> bool {
        self.on_random.contains(&symbol.name.key())
    }

    /// In an order in which they can be read.
    pub fn guesses(&self) -> Vec<Guess> {
        let guess = |(key, symbol): (&String, &Symbol)| {
            let (statement, lines) = match self.is_defined(key, symbol) {
                true if !self.used.contains(key) => return None,
                true => symbol.definition.as_ref().map(|(text, line)| (format!("let {text}"), vec![line.clone()]))?,
                false if self.undeclared.contains(key) => return None,
                false => {
                    let mut cited = symbol.clone();
                    let sign =
                        self.facts.complex.iter().filter(|_| symbol.field.is_none() && is_complex(&self.facts, symbol));
                    sign.for_each(|line| cited.cite(line));
                    (declaration(&self.facts, symbol)?, cited.lines)
                }
            };
            Some(Guess { is_definition: self.is_defined(key, symbol), statement, lines, key: key.clone() })
        };
        let order = |guess: &Guess| {
            ["dim", "scalar", "vector", "matrix", "random"]
                .iter()
                .position(|word| guess.statement.starts_with(word))
                .unwrap_or(5)
        };
        let conventions =
            self.facts.conventions.iter().map(|(choice, line)| Guess::new(format!("convention {choice}"), line));
        conventions
            .chain(self.facts.symbols.iter().filter_map(guess).filter(Guess::is_whole).sorted_by_key(order))
            .chain(
                self.recursions
                    .guesses
                    .iter()
                    .filter(|guess| guess.is_whole() && !self.undeclared.contains(&guess.statement))
                    .map(|guess| Guess { key: guess.statement.clone(), ..guess.clone() }),
            )
            .collect()
    }

    /// Reads the draft, with each guess on a line of its own, and of the displays only the wanted ones.
    pub fn read(&self, guesses: &[Guess], before: &str, after: &str, is_wanted: impl Fn(usize) -> bool) -> Document {
        let statements = guesses.iter().map(|guess| &guess.statement).join("\n");
        let for_referee = |display: &Display| {
            let fate = match &display.fate {
                _ if !is_wanted(display.place.number) => Fate::Skipped(None),
                Fate::Taken => Fate::Reserved,
                Fate::Defines | Fate::Skipped(_) => display.fate.clone(),
                _ => Fate::Untaken,
            };
            Display { fate, ..display.clone() }
        };
        let displays = self.manuscript.displays.iter().map(for_referee).collect();
        self.scope.referee(
            &self.manuscript.name,
            displays,
            FILE,
            &format!("{statements}\n{before}\nclaim all\n{after}"),
        )
    }

    /// The displays that define a symbol.
    fn definitions(&self) -> FxHashSet<usize> {
        self.facts.symbols.values().filter_map(|symbol| symbol.display).collect()
    }

    /// The displays that give a value to a symbol which the draft declares, or that a recursion of the draft repeats.
    pub fn special_cases(&self) -> Vec<(usize, String)> {
        let is_declared =
            |(key, symbol): &(&String, &Symbol)| !self.is_defined(key, symbol) && self.knows(&symbol.name);
        let displays = self
            .facts
            .symbols
            .iter()
            .filter(is_declared)
            .filter_map(|(_, symbol)| symbol.display.filter(|_| symbol.is_whole_side));
        displays.unique().map(|number| (number, SPECIAL_CASE.into())).chain(self.recursions.skipped.clone()).collect()
    }

    /// Whether the draft leaves it to this display to define a symbol.
    pub fn is_definition(&self, number: usize) -> bool {
        self.facts.symbols.iter().any(|(key, symbol)| symbol.display == Some(number) && self.is_defined(key, symbol))
    }

    /// The symbol of this name, if the draft declares it and does not define it.
    pub fn declared(&self, name: &Name) -> Option<&Symbol> {
        self.facts.get(name).filter(|symbol| !self.is_defined(&name.key(), symbol) && self.knows(name))
    }

    pub fn is_dimension(&self, name: &Name) -> bool {
        self.facts.get(name).is_some_and(|symbol| symbol.kind == Some(Kind::Dimension))
    }

    /// Drops each statement that cannot be read. A fixed symbol whose `let` cannot be read is declared instead.
    pub fn repair(&mut self) {
        let definitions = self.definitions();
        for _ in 0..MOST_REPAIRS {
            let guesses = self.guesses();
            let is_probed = |(key, symbol): &(&String, &Symbol)| {
                self.is_defined(key, symbol)
                    && self.used.contains(*key)
                    && symbol.definition.is_some()
                    && !self.may_be_random(symbol)
                    && symbol.name.index().is_none()
                    && declaration(&self.facts, symbol).is_some()
            };
            let probed = self.facts.symbols.iter().filter(is_probed).collect_vec();
            let probes = probed.iter().map(|(key, symbol)| format!("derive \"{key}\": {}", symbol.name)).join("\n");
            let document = self.read(&guesses, "", &probes, |number| definitions.contains(&number));
            let derived: FxHashSet<_> =
                document.statements.iter().filter_map(|statement| statement.label.as_ref()).collect();
            let first_unread =
                probed.iter().map(|(key, _)| *key).filter(|key| !derived.contains(key)).cloned().collect_vec();
            // The error of a probe may point into a `let` that only lacks a declaration.
            let errors = document.errors.iter().filter(|error| error.file == FILE && !error.cause.is_in_let());
            let wrong = errors.filter_map(|error| guesses.get(error.line.checked_sub(1)?)).collect_vec();
            if wrong.is_empty() && first_unread.is_empty() {
                break;
            }
            for guess in &wrong {
                if guess.is_definition { &mut self.undefined } else { &mut self.undeclared }.insert(guess.key.clone());
            }
            self.undefined.extend(first_unread.into_iter().filter(|_| wrong.is_empty()));
        }
    }

    /// Where the text gives a symbol no size, or two, takes the one at which the most displays can be read.
    pub fn find_sizes(&mut self, formulas: &[&Formula]) {
        let (dimensions, definitions, mut trials) = (self.dimensions(formulas), self.definitions(), 0);
        for at in 0..self.facts.symbols.len() {
            let symbol = self.facts.symbols[at].clone();
            let candidates = self.candidates(&symbol, &dimensions);
            trials += candidates.len();
            if candidates.is_empty() || trials > MOST_TRIALS {
                continue;
            }
            let has_it = |formula: &&&Formula| {
                formula.display.is_some()
                    && Name::all(&formula.atoms).iter().any(|name| name.key() == symbol.name.key())
            };
            let first = formulas.iter().find(has_it).and_then(|formula| formula.display).unwrap_or(1);
            let is_wanted =
                |number| number < first + TRIED_DISPLAYS && (number >= first || definitions.contains(&number));
            let before = self.facts.clone();
            let with_sizes = |(sizes, line): (Vec<Vec<Atom>>, Line)| {
                self.facts = before.clone();
                self.facts.of(&symbol.name).sizes = None;
                self.facts.set_sizes(&symbol.name, sizes, &line);
                complete(&mut self.facts, &self.used);
                (self.read(&self.guesses(), "", "", is_wanted).statements.len(), self.facts.clone())
            };
            let best = candidates.into_iter().map(with_sizes).max_set_by_key(|trial| trial.0);
            let is_tied = best.len() > 1 && best[0].0 > 0;
            self.facts = best.into_iter().exactly_one().map_or(before, |trial| trial.1);
            // A scalar and a vector with one letter may differ in their fonts.
            let has_two_ranks =
                symbol.sizes.zip(symbol.other_sizes).is_some_and(|(first, second)| first.len() != second.0.len());
            self.facts.of(&symbol.name).is_unclear |= is_tied && has_two_ranks;
        }
    }

    /// The first few. A text that names none has one.
    fn dimensions(&self, formulas: &[&Formula]) -> Vec<Atom> {
        let is_dimension = |symbol: &&Symbol| symbol.kind == Some(Kind::Dimension) && symbol.name.script.is_none();
        let named = self
            .facts
            .symbols
            .values()
            .filter(is_dimension)
            .take(4)
            .map(|symbol| symbol.name.stem.clone())
            .collect_vec();
        if named.is_empty() { unused_letter(formulas, "n d p m").map(Into::into).into_iter().collect() } else { named }
    }

    /// The sizes to try, each with the line to cite. Only a vector and a square matrix get one that is not stated.
    fn candidates(&self, symbol: &Symbol, dimensions: &[Atom]) -> Vec<(Vec<Vec<Atom>>, Line)> {
        let key = symbol.name.key();
        let is_declared =
            !symbol.is_part && !self.is_defined(&key, symbol) && (symbol.law.is_some() || symbol.random.is_none());
        let Some(line) = symbol.lines.first().filter(|_| is_declared && self.used.contains(&key)) else {
            return Vec::new();
        };
        let rank = match (symbol.kind, &symbol.sizes, &symbol.other_sizes) {
            (_, Some(first), Some(second)) => return vec![(first.clone(), line.clone()), second.clone()],
            (_, Some(_), None) => return Vec::new(),
            (Some(Kind::Vector), ..) => 1,
            (Some(Kind::Matrix) | None, ..)
                if symbol.property.is_some_and(|property| property != PropertyName::Orthonormal) =>
            {
                2
            }
            (None, ..) if symbol.law.is_some() && !symbol.name.is_capital() => 1,
            _ => return Vec::new(),
        };
        let count = symbol.count.as_ref().or_else(|| self.facts.ranges.get(symbol.name.index()?));
        let sizes = dimensions.iter().map(|size| vec![size.clone()]).filter(|size| Some(size) != count);
        sizes.map(|size| (vec![size; rank], line.clone())).collect()
    }

    /// Whether the name is an entry of a symbol that the draft has.
    pub fn knows_whole_of(&self, name: &Name) -> bool {
        let is_entry = name.script.as_ref().is_some_and(|script| script.chars().all(|c| "ij, ".contains(c)));
        is_entry && !name.is_raised && self.knows(&name.bare())
    }

    /// The definitions that an earlier display needs, and that the document has read as such and as nothing more.
    pub fn early_definitions(&self, document: &Document, formulas: &[&Formula]) -> Vec<Guess> {
        let is_plain = |formula: &&&Formula| split(&formula.atoms, RELATIONS).count() == 2;
        let shown: FxHashMap<_, _> =
            formulas.iter().filter(is_plain).filter_map(|formula| Some((formula.display?, &formula.line))).collect();
        let early =
            self.facts.symbols.iter().filter(|(key, symbol)| symbol.is_claimed_early && self.is_defined(key, symbol));
        let numbers = early.filter_map(|(_, symbol)| symbol.display).sorted();
        let is_read = |number: &usize| matches!(document.manuscripts[0].displays[number - 1].fate, Fate::Defines);
        numbers
            .filter(is_read)
            .filter_map(|number| Some(Guess::new(format!("let \\ref{{{number}}}"), shown.get(&number)?)))
            .collect()
    }

    /// Whether the draft gives the name a meaning.
    pub fn knows(&self, name: &Name) -> bool {
        let known = |(key, symbol): (&String, &Symbol)| {
            self.is_defined(key, symbol)
                || (!self.undeclared.contains(key) && declaration(&self.facts, symbol).is_some())
        };
        let member = Name { script: Some("i".into()), ..name.clone() };
        let is_member = name.script.as_ref().is_some_and(|script| script.len() == 1);
        let mut keys = [Some(name.key()), is_member.then(|| member.key())].into_iter().flatten();
        keys.any(|key| self.facts.symbols.get_key_value(&key).is_some_and(known))
            || (name.script.is_some() && self.recursions.stems.contains(&name.bare()))
    }
}

fn has_own_symbol(model: &Model, side: NodeId, other: NodeId) -> bool {
    let shared = model.needed(&[other]);
    model
        .needed(&[side])
        .into_iter()
        .any(|node| matches!(model.node(node).op, Op::Symbol(_)) && !shared.contains(&node))
}

/// The displays that would be refuted for want of knowledge, and not for a slip, each with the reason.
/// An equation that restricts a display fills such a gap.
pub(super) fn skipped(document: &Document, formulas: &[&Formula]) -> Vec<(usize, String)> {
    let with_means: FxHashSet<_> =
        formulas.iter().filter(|formula| formula.has_mean()).filter_map(|formula| formula.display).collect();
    let skipped = |statement: &Statement| {
        let (model, number) = (&statement.model, statement.origin.display.as_ref()?.number);
        let is_random = |side: &NodeId| !model.free_variables(&[*side]).is_empty();
        let has_mean = |side: NodeId| model.needed(&[side]).iter().any(|&it| !model.node(it).op.averaged().is_empty());

        if statement.sides[1..].iter().any(is_random) && !is_random(&statement.sides[0]) && has_mean(statement.sides[0])
        {
            return Some((number, "it compares a mean with something random, so the text may hold that fixed".into()));
        } else if statement.hypotheses.iter().any(|it| it.relation == Relation::Equal || statement.is_inequality()) {
            return None;
        }
        let is_free = matches!(model.node(statement.sides[0]).op, Op::Symbol(_) | Op::Dim(_));
        if is_free && !model.needed(&statement.sides[1..]).contains(&statement.sides[0]) {
            return Some((number, SPECIAL_CASE.into()));
        }
        if let [left, right] = statement.sides[..]
            && !with_means.contains(&number)
            && has_own_symbol(model, left, right)
            && has_own_symbol(model, right, left)
        {
            return Some((number, "each side has a symbol that the other lacks, so it relates them".into()));
        }
        let lacks_law = with_means.contains(&number)
            && !model.symbols.is_empty()
            && model.symbols.iter().all(|symbol| symbol.law.is_none());
        lacks_law.then(|| (number, "it has a mean, but none of its symbols is declared as random".into()))
    };
    let displays = document.manuscripts.iter().flat_map(|manuscript| &manuscript.displays);
    let claimed: FxHashSet<_> =
        displays.filter(|display| !matches!(display.fate, Fate::Defines)).map(|display| display.place.number).collect();
    document
        .statements
        .iter()
        .filter_map(skipped)
        .filter(|skip| claimed.contains(&skip.0))
        .unique_by(|skip| skip.0)
        .collect()
}
