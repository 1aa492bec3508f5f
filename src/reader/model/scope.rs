//! The declarations, `let`s and `assume`s in force.

use std::sync::Arc;

use itertools::Itertools;

use super::reader::{Document, Reader};
use super::steps::COUNTERS;
use super::{Display, Function, Outline, Statement};
use crate::notation::{ALL, GREEK, Name, split_superscript};
use crate::syntax::problem::BadName;
use crate::syntax::{
    Chain, Declaration, Diagnostic, Format, Loader, Macros, Names, NewName, Notation, Problem, Reading, Result,
    Sources, Span, Term, Token, counted_memberships, family_key, memberships,
};

/// The printed words that a name hides, and a product of names too. The functions that are not reserved come on top.
const YIELDING_WORDS: [&str; 12] =
    ["trbar", "e", "delta", "diag", "kron", "vec", "commutation", "prod", "binom", "pi", "min", "solve"];

const STANDARD: &str = "dim n, N
matrix A[n, n], C[n, n]
matrix B[n, n] symmetric
vector b[n], c[n]
random x[n], X[n, N] ~ Normal
let Q = X X'";

/// Past this many, names are not searched for one to suggest.
const SUGGESTIONS: usize = 500;

#[derive(Debug)]
pub(super) enum Meaning {
    Dim,
    /// One item of a declaration. Its sizes and law are read with the names in force where it is used.
    Symbol(Arc<Declaration>, usize),
    Let(Body),
    /// Its declaration has an error. It still hides an outer name, which is not what the user meant.
    Faulty,
}

/// What a `let` stands for.
#[derive(Debug)]
pub(super) struct Body {
    pub tokens: Vec<Token>,
    pub notation: Notation,
    /// The `i` of `let Q_i = x_i x_i'`, which is used as `Q_1` and `Q_j`.
    pub index: Option<String>,
    /// The 1 of `let w_{s+1}`.
    pub shift: i64,
    /// It counts with its index, or names a sequence that is not declared yet. So it may be the step of a recursion.
    pub is_update: bool,
    pub parameters: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub name: NewName,
    pub meaning: Meaning,
    /// Orders names as they were first declared.
    pub rank: usize,
    /// That of the scope which declared it.
    level: usize,
}

/// Its copies share their memory, since each section and each line at the prompt starts from one.
type Map<T> = rpds::RedBlackTreeMapSync<String, T>;

/// The families of which this would be a member, with its number: `x` for `x12`, and `x^{(i)}` for `x^{(-1)}`.
fn possible_families(name: &NewName) -> impl Iterator<Item = (String, i64)> {
    let number = |index: &str| index.parse::<i64>().ok().filter(|number| number.to_string() == index);
    let stem = name.key.trim_end_matches(|c: char| c.is_ascii_digit());
    let spelling = if name.key.ends_with('_') { "" } else { &name.spelling };
    let decorated =
        memberships(spelling).filter(|member| member.pattern.is_some()).chain(counted_memberships(spelling));
    let plain = number(&name.key[stem.len()..]).map(|number| (family_key(stem), number));
    plain.into_iter().chain(decorated.filter_map(move |member| Some((member.family, number(member.index)?))))
}

impl Meaning {
    /// Of a family: whether it has a member with this number.
    fn covers(&self, number: i64) -> bool {
        match self {
            Meaning::Symbol(declaration, _) => declaration.members.as_ref().is_some_and(|all| number >= all.first),
            Meaning::Let(Body { is_update: true, .. }) => true,
            _ => number >= 1,
        }
    }

    /// Of a family that ends at `N`: whether the index is like `N+1`.
    fn ends_before(&self, index: &str) -> bool {
        let (Meaning::Symbol(declaration, _), Some((end, _))) = (self, index.split_once('+')) else { return false };
        declaration.members.as_ref().is_some_and(|all| matches!(&all.last.term, Term::Name(last) if **last == *end))
    }

    /// Whether it has a member with this number, and a name with that would be no start.
    fn excludes(&self, number: i64) -> bool {
        self.covers(number) && !matches!(self, Meaning::Let(body) if body.parameters.is_empty())
    }
}

/// The `sigma` of a name such as `sigma^2`, whose superscript could be a power or a transpose.
pub(super) fn base_of_mark(key: &str) -> Option<&str> {
    let (base, raised) = split_superscript(key);
    raised?.chars().all(|c| c.is_ascii_digit() || "-+/'TH".contains(c)).then_some(base)
}

/// The `x` of a name such as `x_1` or `x_i`, whose subscript could be that of an entry.
fn stem_of_subscript(key: &str) -> Option<&str> {
    let (stem, script) = key.split_at(key.find(|c: char| c == '_' || c.is_ascii_digit())?);
    let script = script.trim_start_matches('_');
    let is_word = script.len() > 2 && script.chars().all(char::is_alphabetic);
    (!is_word || GREEK.iter().any(|letter| letter.0 == script)).then_some(stem)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Setting {
    entries: Map<Entry>,
    /// How many scopes enclose this one.
    level: usize,
    /// For the key of a family and a number, the name that would be that member.
    numbered: rpds::RedBlackTreeMapSync<(String, i64), String>,
    /// With its index, the family of each `let` such as `m_x = 2 x`, which is a plain name if `x` is declared later.
    provisional: Map<(String, Entry)>,
    longest: usize,
    pub assumptions: Vec<Arc<Chain>>,
    /// The first `assume`, `convention` or `read` that has an error. No statement is judged without it.
    pub unread_premise: Option<(&'static str, Span)>,
    /// The keys of the names whose definition a page may mean in another way, or has replaced.
    pub doubtful: rpds::RedBlackTreeSetSync<String>,
    pub notation: Notation,
    /// The notes for the `convention`s that `wick scan` has guessed.
    pub guessed_conventions: rpds::VectorSync<String>,
    readings: Arc<Vec<Arc<Reading>>>,
    /// The keys of the parameters of all functions.
    parameters: Map<()>,
    has_superscripts: bool,
    has_complex: bool,
    /// The keys which, with a power or a transpose, look like another name: `sigma` beside `sigma^2`.
    bases: Map<()>,
    /// The keys which, with a subscript, may be another name: `x` beside `x_1` or a family `x_i`.
    stems: Map<()>,
    /// The files whose declarations this scope has taken.
    pub used: Vec<String>,
}

impl Setting {
    pub fn nested(&self) -> Self {
        Self { level: self.level + 1, used: Vec::new(), ..self.clone() }
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        if key.ends_with('_') {
            return self.family(key);
        }
        self.entries.get(key).filter(|entry| self.families_of(&entry.name).all(|family| family.0.level <= entry.level))
    }

    /// The names that can be used, in the order of their declarations.
    pub fn usable(&self) -> impl Iterator<Item = &Entry> {
        let visible = self.entries.keys().filter_map(|key| self.get(key));
        visible.filter(|entry| !matches!(entry.meaning, Meaning::Faulty)).sorted_by_key(|entry| entry.rank)
    }

    /// Its key, if some function has a parameter of this name.
    pub fn parameter(&self, key: &str) -> Option<&str> {
        self.parameters.get_key_value(key).map(|(key, ())| key.as_str())
    }

    /// The name as results print it.
    pub fn printed(&self, name: &NewName) -> Name {
        let printed = if self.bases.contains_key(&name.key) { name.name.with_brackets() } else { name.name.clone() };
        if self.stems.contains_key(&name.key) { printed.as_stem() } else { printed }
    }

    /// The words of printed formulas that would be read as something else. Only a complex one has `i` or `^T`.
    pub fn hidden_words(&self, is_complex: bool) -> Vec<&'static str> {
        let splits = |word: &str| word.split_inclusive(|_| true).all(|letter| self.declares(letter));
        let is_hidden = |word: &&str| self.declares(word) || self.stems.contains_key(*word) || splits(word);
        let functions =
            |are_reserved| Function::all().filter(move |it| it.row().is_reserved == are_reserved).map(Function::name);
        let yielding = YIELDING_WORDS.into_iter().chain(functions(false)).filter(is_hidden);
        let may_split = |word: &str| !self.has_complex && (splits(word) || (word == "Im" && self.declares("m")));
        let parts = ["conj", "Re", "Im"].into_iter().filter(|word| self.declares(word) || may_split(word));
        let named = ["norm", "ptrace", "sqrt", "tr"]
            .into_iter()
            .chain(functions(true))
            .chain(is_complex.then_some("i"))
            .filter(|word| self.declares(word));
        let power = (is_complex && (self.notation.t_is_power || self.is_dim("T"))).then_some("T");
        let small_power = self.notation.small_t_transposes.then_some("^t");
        yielding.chain(parts).chain(named).chain(power).chain(small_power).collect()
    }

    /// The letters that a printed formula would like to count with, and that are names here.
    pub fn hidden_counters(&self) -> impl Iterator<Item = &'static str> {
        COUNTERS.into_iter().filter(|letter| self.declares(letter))
    }

    pub fn add_reading(&mut self, reading: Reading) {
        Arc::make_mut(&mut self.readings).push(Arc::new(reading));
        self.notation.readings = self.readings.len();
    }

    /// The families that have a member of this name, with its number.
    fn families_of(&self, name: &NewName) -> impl Iterator<Item = (&Entry, i64)> {
        let families = possible_families(name).filter_map(|(family, number)| Some((self.family(&family)?, number)));
        families.filter(|(family, number)| family.meaning.covers(*number))
    }

    /// The family or the array of which an undeclared name reads as a part, such as `x_t`, `x_{1:N}` or `W_{ij}`.
    pub fn whole_of(&self, name: &NewName) -> Option<&Entry> {
        let is_term = |term: &str| term.len() == 1 || term == ALL || term.parse::<i64>().is_ok() || self.is_dim(term);
        let is_count = |index: &str| index.parse::<i64>().is_err() && index.split(['+', '-', ':']).all(is_term);
        let members = memberships(&name.spelling).chain(counted_memberships(&name.spelling));
        let counted = members
            .filter(|member| is_count(member.index))
            .filter_map(|member| self.family(&member.family).filter(|it| !it.meaning.ends_before(member.index)));
        let mut wholes = self.families_of(name).map(|found| found.0).chain(counted).chain(self.array_of(name));
        wholes.next().filter(|_| !self.declares(&name.key))
    }

    fn array_of(&self, name: &NewName) -> Option<&Entry> {
        let (stem, script) = name.spelling.split_once('_')?;
        let indices = script.replace(['{', '}', ','], "");
        let is_entry = indices.chars().all(|c| c.is_ascii_alphanumeric() && c != '0');
        self.get(stem).filter(|array| {
            is_entry && matches!(array.meaning, Meaning::Symbol(..)) && self.has_entries(stem, indices.len())
        })
    }

    /// The names of an inner scope that hide members of a family, with their numbers. Starts are not among them.
    pub fn hiding_members(&self, family: &Entry) -> impl Iterator<Item = (i64, &Entry)> {
        let is_update = matches!(family.meaning, Meaning::Let(Body { is_update: true, .. }));
        self.numbered(&family.name.key)
            .filter(move |(number, name)| !is_update && name.level > family.level && family.meaning.covers(*number))
    }

    fn family(&self, key: &str) -> Option<&Entry> {
        self.provisional(key).into_iter().chain(self.entries.get(key)).max_by_key(|entry| entry.level)
    }

    fn provisional(&self, key: &str) -> Option<&Entry> {
        self.provisional.get(key).filter(|(index, _)| !self.entries.contains_key(index)).map(|found| &found.1)
    }

    /// Another family that one scope has under the same key.
    pub fn rival(&self, family: &Entry) -> Option<&Entry> {
        self.provisional(&family.name.key).filter(|other| other.level == family.level && !std::ptr::eq(*other, family))
    }

    /// The visible names that are spelled as members of the family, in the order of their numbers.
    fn numbered(&self, family: &str) -> impl Iterator<Item = (i64, &Entry)> {
        let range = self.numbered.range((family.to_owned(), i64::MIN)..=(family.to_owned(), i64::MAX));
        range.filter_map(|((_, number), key)| Some((*number, self.get(key)?)))
    }

    /// Those of a `let` with an index, in order.
    pub fn starts(&self, family: &Entry) -> Vec<(i64, &Entry)> {
        let Meaning::Let(body) = &family.meaning else { return Vec::new() };
        let is_start = |start: &Entry| body.parameters.is_empty() && (body.is_update || start.level == family.level);
        self.numbered(&family.name.key).filter(|start| is_start(start.1)).collect()
    }

    /// The update of which this name is a start, with its number.
    pub fn started_by(&self, start: &Entry) -> Option<(&Entry, i64)> {
        self.families_of(&start.name)
            .find(|found| matches!(found.0.meaning, Meaning::Let(Body { is_update: true, .. })))
    }

    /// Whether a name such as `w_t` is also a term of a recursion of an inner scope.
    pub fn is_also_term(&self, entry: &Entry) -> bool {
        memberships(&entry.name.spelling).chain(counted_memberships(&entry.name.spelling)).any(|member| {
            member.index.split(['+', '-']).next().is_some_and(|index| self.is_dim(index))
                && self.family(&member.family).is_some_and(|family| {
                    family.level > entry.level && matches!(family.meaning, Meaning::Let(Body { is_update: true, .. }))
                })
        })
    }

    /// What this scope already has under the name, or under that of its family or of one of its members.
    fn clash(&self, name: &NewName, meaning: &Meaning) -> Option<&Entry> {
        let families = self.families_of(name).filter(|(family, number)| family.meaning.excludes(*number));
        let members = self.numbered(&name.key).filter(|member| meaning.excludes(member.0)).map(|member| member.1);
        let mut candidates =
            self.entries.get(&name.key).into_iter().chain(families.map(|found| found.0)).chain(members);
        candidates
            .find(|earlier| earlier.level == self.level)
            .filter(|earlier| !matches!(earlier.meaning, Meaning::Faulty))
    }

    /// Makes a `let` a family too, for as long as nothing declares its index. Two of one scope spoil each other.
    pub fn set_provisional(&mut self, family: &NewName, index: &str, body: Body) {
        let is_second = self.provisional(&family.key).is_some_and(|earlier| earlier.level == self.level);
        let meaning = if is_second { Meaning::Faulty } else { Meaning::Let(body) };
        let entry = Entry { name: family.clone(), meaning, rank: self.entries.size(), level: self.level };
        self.provisional.insert_mut(family.key.clone(), (index.into(), entry));
    }

    pub fn declare(&mut self, sources: &Sources, name: &NewName, meaning: Meaning) -> Result<()> {
        if let Some(earlier) = self.clash(name, &meaning) {
            let (new, line) = (name.name.ascii.clone(), sources.line_from(earlier.name.span, name.span));
            let cause = match earlier.name.key == name.key {
                true => BadName::Redeclared { name: new, line },
                false => BadName::ClashWithFamily { name: new, earlier: earlier.name.name.ascii.clone(), line },
            };
            if earlier.name.key != name.key {
                self.set(name, Meaning::Faulty);
            }
            return Err(Problem::new(name.span, cause));
        }
        self.set(name, meaning);
        Ok(())
    }

    pub fn set(&mut self, name: &NewName, meaning: Meaning) {
        self.longest = self.longest.max(name.key.len());
        possible_families(name).for_each(|family| self.numbered.insert_mut(family, name.key.clone()));
        self.has_superscripts |= name.key.contains('^');
        self.has_complex |= matches!(&meaning, Meaning::Symbol(declaration, _) if declaration.is_complex);
        if let Some(base) = base_of_mark(&name.key) {
            self.bases.insert_mut(base.into(), ());
        }
        if let Some(stem) = stem_of_subscript(&name.key) {
            self.stems.insert_mut(stem.into(), ());
        }
        if let Meaning::Let(body) = &meaning {
            body.parameters.iter().for_each(|parameter| self.parameters.insert_mut(parameter.clone(), ()));
        }
        let rank = self.entries.get(&name.key).map_or(self.entries.size(), |earlier| earlier.rank);
        self.entries.insert_mut(name.key.clone(), Entry { name: name.clone(), meaning, rank, level: self.level });
    }
}

impl Names for Setting {
    fn declares(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    fn is_index_of(&self, family: &str, index: &str) -> bool {
        let Some(Entry { meaning: Meaning::Symbol(declaration, _), .. }) = self.get(family) else { return false };
        declaration.members.as_ref().is_some_and(|members| members.index == index)
    }

    fn has_entries(&self, key: &str, subscripts: usize) -> bool {
        match self.get(key).map(|entry| &entry.meaning) {
            Some(Meaning::Symbol(declaration, at)) => match &declaration.items[*at].1[..] {
                [rows, cols] if subscripts == 1 => {
                    [rows, cols].iter().any(|size| matches!(size.term, Term::Integer(1)))
                }
                sizes => sizes.len() == subscripts,
            },
            Some(Meaning::Let(body)) => body.parameters.is_empty(),
            Some(Meaning::Faulty) => true,
            Some(Meaning::Dim) | None => false,
        }
    }

    fn is_random_index(&self, key: &str) -> bool {
        let Some(Entry { meaning: Meaning::Symbol(declaration, _), .. }) = self.get(key) else { return false };
        declaration.law.as_ref().is_some_and(|law| law.name.is_of_index())
    }

    fn is_dim(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Entry { meaning: Meaning::Dim, .. }))
    }

    fn is_scalar(&self, key: &str) -> bool {
        match self.get(key).map(|entry| &entry.meaning) {
            Some(Meaning::Symbol(declaration, at)) => declaration.items[*at].1.is_empty(),
            meaning => matches!(meaning, Some(Meaning::Dim)),
        }
    }

    fn is_complex(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Entry { meaning: Meaning::Symbol(declaration, _), .. }) if declaration.is_complex)
    }

    fn has_complex(&self) -> bool {
        self.has_complex
    }

    fn parameters(&self, key: &str) -> usize {
        if let Some(Entry { meaning: Meaning::Let(body), .. }) = self.get(key) { body.parameters.len() } else { 0 }
    }

    fn has_superscripts(&self) -> bool {
        self.has_superscripts
    }

    fn notation(&self) -> Notation {
        self.notation
    }

    fn readings(&self) -> &[Arc<Reading>] {
        &self.readings
    }

    fn longest(&self) -> usize {
        self.longest
    }

    fn keys(&self) -> Vec<&str> {
        self.entries.keys().map(String::as_str).take(SUGGESTIONS).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(super) setting: Setting,
    pub(super) sources: Sources,
    pub(super) macros: Macros,
}

pub(super) struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &str, _: &str) -> std::result::Result<(String, String), String> {
        Err("no file can be read here".into())
    }
}

impl Scope {
    pub fn new() -> Self {
        Self::default()
    }

    /// The setting of one-liners.
    pub fn standard() -> Self {
        let mut scope = Self::new();
        scope.read("the default setting", STANDARD, Format::Wick, &NoFiles);
        scope
    }

    /// A scope that sees all of this one, and may redeclare it.
    pub fn nested(&self) -> Self {
        Self { setting: self.setting.nested(), sources: self.sources.clone(), macros: self.macros.clone() }
    }

    /// Reads a file. What it declares before its first `section` stays in this scope.
    pub fn read(&mut self, file: &str, text: &str, format: Format, loader: &dyn Loader) -> Document {
        Reader::new(self, loader).document(file, text.into(), format)
    }

    /// The same, but the statements go to `take` while the file is read.
    pub fn stream(
        &mut self,
        file: &str,
        text: String,
        loader: &dyn Loader,
        take: &mut dyn FnMut(Statement),
    ) -> Document {
        Reader::new(self, loader).streaming(take).document(file, text, Format::of(file))
    }

    /// Reads a file, with what an editor asks about.
    pub fn read_outlined(
        &mut self,
        file: &str,
        text: &str,
        format: Format,
        loader: &dyn Loader,
    ) -> (Document, Outline) {
        let mut outline = Outline::default();
        let document = Reader::new(self, loader).with_outline(&mut outline).document(file, text.into(), format);
        (document, Outline { sources: self.sources.clone(), ..outline })
    }

    /// Reads a referee's file for the manuscript that this scope has read, without reading that again.
    pub fn referee(&self, manuscript: &str, displays: Vec<Display>, file: &str, text: &str) -> Document {
        Reader::new(&mut self.clone(), &NoFiles).with_displays(manuscript, displays).document(
            file,
            text.into(),
            Format::Wick,
        )
    }

    /// A formula with its clauses, to derive; or with a relation, to prove or to test.
    #[expect(clippy::result_large_err, reason = "a statement is larger still")]
    pub fn expression(&self, file: &str, text: &str) -> std::result::Result<Statement, Diagnostic> {
        Reader::new(&mut self.clone(), &NoFiles).expression(file, text)
    }

    pub fn names(&self) -> Vec<String> {
        self.setting.usable().map(|entry| entry.name.name.ascii.clone()).collect()
    }
}
