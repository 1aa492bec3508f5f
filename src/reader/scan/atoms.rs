//! A formula as a list of atoms, without fonts and layout, and the patterns that are looked for in it.

use itertools::Itertools;

const LAYOUT: &str = r"\left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \, \; \: \! ~ & . \limits \displaystyle \textstyle \bf \rm \cal \xspace";
const FONTS: &str = r"\mathbf \boldsymbol \bm \pmb \vec \mathcal \mathscr \mathsf \mathit \textbf \ensuremath \smash \mathop \bold \boxed \symbf \mathbfit";
const UPRIGHT: &str = r"\mathrm \operatorname \text \textrm \mbox \textit \textnormal \mathsf";
const ACCENTS: &str = r"\hat \widehat \tilde \widetilde \bar \overline";
pub(super) const RELATIONS: &str =
    r"= := \triangleq \coloneqq \equiv < > \le \leq \ge \geq \in \sim \succ \succeq \to \approx \ne \neq";
/// Names of functions that are often left in italics.
const FUNCTIONS: &str = "trace tr Tr Var var Cov cov exp log det diag Bias MSE RSS";
const DOTS: &str = r"\dots \ldots \cdots \dotsc";
/// The atom that starts a matrix which is written out.
pub(super) const MATRIX: &str = "\\begin";
/// The letters that noise commonly has.
pub(super) const NOISE: &str = r"\epsilon \varepsilon \xi \zeta e z";

/// A character or a command. A word in upright letters is one too, and so is `\mathbb{R}`.
pub(super) type Atom = String;

pub(super) fn is_in(list: &str, item: &str) -> bool {
    list.split_whitespace().any(|listed| listed == item)
}

/// Each piece of `spelled` comes with whether a space stands before it.
pub(super) fn atoms(mut spelled: &[(String, bool)]) -> Vec<Atom> {
    let (mut atoms, mut groups, mut in_font) = (Vec::<Atom>::new(), Vec::new(), false);
    while let Some((text, _)) = spelled.split_off_first() {
        let after_font = std::mem::take(&mut in_font);
        let (inner, after) = argument_by(spelled, |piece| &piece.0);
        let word = || {
            inner.iter().map(|(text, is_spaced)| if *is_spaced { format!(" {text}") } else { text.clone() }).join("")
        };
        match text.as_str() {
            "." if atoms.last().is_some_and(|last| is_number(last))
                && inner.first().is_some_and(|next| is_number(&next.0)) =>
            {
                atoms.push(text.clone())
            }
            text if is_in(LAYOUT, text) || text.trim() == "\\" => {}
            "ℝ" => atoms.push("\\mathbb{R}".into()),
            "ℂ" => atoms.push("\\mathbb{C}".into()),
            text if is_in(UPRIGHT, text) && is_in("CN CW", word().trim()) => {
                atoms.extend(word().trim().chars().map(String::from));
                spelled = after;
            }
            "\\E" => atoms.push("\\mathbb{E}".into()),
            "\\not" if word().trim() == "=" => {
                atoms.push("\\neq".into());
                spelled = after;
            }
            // Some write the design matrix so.
            "\\mathbb" if is_in("X Y", word().trim()) => in_font = true,
            "\\mathbb" | "\\Bbb" => {
                atoms.push(format!("\\mathbb{{{}}}", word().trim()));
                spelled = after;
            }
            "\\mathcal" if is_in("N W", word().trim()) => {
                atoms.push(format!("\\mathcal{{{}}}", word().trim()));
                spelled = after;
            }
            "_" | "^" if atoms.last().is_some_and(|last| last == "\\sim") => spelled = after,
            "\\begin" if word().ends_with("matrix") || (word() == "array" && !atoms.is_empty()) => {
                atoms.push(MATRIX.into());
                spelled = after;
            }
            text if is_in(r"\overset \stackrel \begin \end \hspace \phantom \hphantom", text) => spelled = after,
            text if is_in(UPRIGHT, text) && is_words(inner) => {
                atoms.push(format!("\\mathrm{{{}}}", word().trim()));
                spelled = after;
            }
            text if is_in(FONTS, text) || is_in(UPRIGHT, text) => in_font = true,
            _ if let Some(word) = FUNCTIONS.split(' ').find(|word| spells(word, text, spelled)) => {
                atoms.push(format!("\\mathrm{{{word}}}"));
                spelled = &spelled[word.len() - 1..];
            }
            "{" => {
                groups.push((atoms.len(), after_font && !atoms.last().is_some_and(|last| is_in("^ _", last))));
                atoms.push(text.clone());
            }
            "}" => match groups.pop() {
                Some((start, is_font)) if is_font || atoms.len() <= start + 2 => drop(atoms.remove(start)),
                _ => atoms.push(text.clone()),
            },
            _ => atoms.push(text.clone()),
        }
    }
    atoms
}

/// Whether upright text is a word or a remark, and not a symbol in a font.
fn is_words(inner: &[(String, bool)]) -> bool {
    let is_plain = inner.iter().all(|piece| !piece.0.starts_with('\\') || is_in(LAYOUT, &piece.0));
    let letters = inner.iter().filter(|piece| piece.0.starts_with(char::is_alphabetic)).count();
    (is_plain && inner.len() > 1) || letters > 3
}

fn spells(word: &str, first: &str, rest: &[(String, bool)]) -> bool {
    let rest = rest.iter().take(word.len() - 1).take_while(|piece| !piece.1);
    word.strip_prefix(first).is_some_and(|letters| letters == rest.map(|piece| &piece.0).join(""))
}

/// The inside of the group in braces that the atoms start with, or else their first; and the atoms after it.
pub(super) fn argument(atoms: &[Atom]) -> (&[Atom], &[Atom]) {
    argument_by(atoms, |atom| atom)
}

fn argument_by<T>(items: &[T], text: impl Fn(&T) -> &String) -> (&[T], &[T]) {
    let mut depth = 0;
    let last = items.iter().position(|item| {
        depth += i32::from(text(item) == "{") - i32::from(text(item) == "}");
        depth <= 0
    });
    match last {
        Some(last @ 1..) => (&items[1..last], &items[last + 1..]),
        _ => items.split_at(items.len().min(1)),
    }
}

/// Splits at the separators that stand outside all brackets.
pub(super) fn split<'a>(atoms: &'a [Atom], separators: &'a str) -> impl Iterator<Item = &'a [Atom]> {
    let mut depth = 0;
    atoms.split(move |atom| {
        depth += nesting(atom);
        depth == 0 && is_in(separators, atom)
    })
}

fn nesting(atom: &str) -> i32 {
    match atom {
        "(" | "[" | "{" | "\\{" | "\\langle" => 1,
        ")" | "]" | "}" | "\\}" | "\\rangle" => -1,
        _ => 0,
    }
}

/// What stands inside the brackets that the atoms start with, and after them.
pub(super) fn bracketed(atoms: &[Atom]) -> Option<(&[Atom], &[Atom])> {
    let mut depth = 0;
    let last = atoms.iter().position(|atom| {
        depth += nesting(atom);
        depth <= 0
    });
    last.filter(|&last| last > 0).map(|last| (&atoms[1..last], &atoms[last + 1..]))
}

/// What stands inside, if all the atoms are in one pair of brackets.
pub(super) fn enclosed(atoms: &[Atom]) -> Option<&[Atom]> {
    bracketed(atoms).filter(|brackets| brackets.1.is_empty()).map(|brackets| brackets.0)
}

/// As the reader of formulas takes it.
pub(super) fn text(atoms: &[Atom]) -> String {
    let mut text = String::new();
    for (at, atom) in atoms.iter().enumerate() {
        let before = at.checked_sub(1).map_or("(", |at| &atoms[at]);
        let in_number = |atom: &str| is_number(atom) || atom == ".";
        let is_script = at > 1 && is_in("^ _", &atoms[at - 2]);
        let is_joined = is_in("^ _ { ( [ /", before)
            || is_in("^ _ } ) ] / , '", atom)
            || (in_number(before) && in_number(atom) && !is_script);
        text += if is_joined { "" } else { " " };
        text += atom;
    }
    text
}

pub(super) fn is_number(atom: &str) -> bool {
    atom.starts_with(|c: char| c.is_ascii_digit())
}

pub(super) fn is_relation(atom: &str) -> bool {
    is_in(RELATIONS, atom)
}

/// Whether it is a command that no declaration makes readable.
pub(super) fn is_unsupported(atom: &str) -> bool {
    atom == MATRIX || is_in(r"\arg \min \max \nabla \int \mathrm{argmin} \mathrm{argmax}", atom)
}

pub(super) fn is_dots(atom: &str) -> bool {
    is_in(DOTS, atom)
}

pub(super) fn is_letter(atom: &str) -> bool {
    let is_greek = |name: &str| crate::notation::GREEK.iter().any(|letter| letter.0 == name);
    atom.strip_prefix('\\').map_or(atom.len() == 1 && atom.starts_with(char::is_alphabetic), is_greek)
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Name {
    /// The letter, with its accent and its star.
    pub stem: String,
    /// The subscript, or a superscript in round brackets.
    pub script: Option<String>,
    pub is_raised: bool,
}

impl Name {
    /// Whether it is a number that everyone knows, unless the text says otherwise. Its use alone never declares it.
    pub fn is_constant(&self) -> bool {
        self.script.is_none() && is_in(r"\pi e", &self.stem)
    }

    /// The name that the atoms start with, and the atoms after it.
    pub fn read(atoms: &[Atom]) -> Option<(Self, &[Atom])> {
        let (first, mut rest) = atoms.split_first()?;
        let mut name = Self { stem: first.clone(), script: None, is_raised: false };
        if first == "{" || is_in(ACCENTS, first) {
            let (inner, after) = argument(if first == "{" { atoms } else { rest });
            // A brace that is never closed is its own argument.
            name = Self::whole(Some(inner).filter(|inner| inner.len() < atoms.len())?)?;
            if first != "{" {
                name.stem = format!("{}{{{}}}", first.replace("wide", "").replace("overline", "bar"), name.stem);
            }
            rest = after;
        } else if !is_letter(first) {
            return None;
        }
        while let [mark, after @ ..] = rest {
            match (mark.as_str(), argument(after)) {
                ("^" | "_", ([star], after)) if is_in(r"* \star \ast", star) => {
                    (name.stem, rest) = (name.stem + "^*", after)
                }
                // Nobody writes this power, and many mark the true value so.
                ("^", ([zero], after)) if zero == "0" => (name.stem, rest) = (name.stem + "^0", after),
                ("_", (script @ [_, ..], after)) if name.script.is_none() => {
                    (name.script, rest) = (Some(text(script)), after)
                }
                ("^", ([open, script @ .., close], after))
                    if name.script.is_none() && (&**open, &**close) == ("(", ")") =>
                {
                    (name.script, name.is_raised, rest) = (Some(text(script)), true, after);
                }
                ("^", ([open, script @ .., close, transpose], after))
                    if name.script.is_none()
                        && (&**open, &**close) == ("(", ")")
                        && is_in(r"T \top H \dagger", transpose) =>
                {
                    // A transposed name is not the whole of the atoms.
                    let mark = &rest[rest.len() - after.len() - 2..];
                    return Some((Self { script: Some(text(script)), is_raised: true, ..name }, mark));
                }
                _ => break,
            }
        }
        Some((name, rest))
    }

    /// If the atoms are one name and nothing else.
    pub fn whole(atoms: &[Atom]) -> Option<Self> {
        Self::read(atoms).filter(|read| read.1.is_empty()).map(|read| read.0)
    }

    /// Every name in a formula, with those in its scripts left out.
    pub fn all(mut atoms: &[Atom]) -> Vec<Self> {
        let mut names = Vec::new();
        while let [first, rest @ ..] = atoms {
            atoms = match Self::read(atoms).filter(|_| first != "{") {
                Some((name, after)) => {
                    names.push(name);
                    after
                }
                None if is_in("^ _", first) => argument(rest).1,
                None => rest,
            };
        }
        names.retain(|name| !is_in("I E", &name.stem));
        names
    }

    pub fn bare(&self) -> Self {
        Self { stem: self.stem.clone(), script: None, is_raised: false }
    }

    /// The `i` of `x_i`, which makes it a member of a family.
    pub fn index(&self) -> Option<&str> {
        self.script.as_deref().filter(|script| is_in("i j", script))
    }

    /// As `X_{ij}` is.
    pub fn is_entry(&self) -> bool {
        self.script.as_ref().is_some_and(|script| is_in("ij jk kl ji", &script.replace([' ', ','], "")))
    }

    /// Matrices are written with capitals.
    pub fn is_capital(&self) -> bool {
        let letter = self.stem.rsplit('{').next().unwrap_or_default();
        letter.trim_start_matches('\\').starts_with(char::is_uppercase)
    }

    /// The same for every spelling, and for `x_i` and `x_j`.
    pub fn key(&self) -> String {
        let script = if self.index().is_some() { "i" } else { self.script.as_deref().unwrap_or_default() };
        format!("{} {script}", self.stem.replace("\\var", "\\"))
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.script {
            None => write!(out, "{}", self.stem),
            Some(script) if self.is_raised => write!(out, "{}^{{({script})}}", self.stem),
            Some(script) if script.len() == 1 => write!(out, "{}_{script}", self.stem),
            Some(script) => write!(out, "{}_{{{script}}}", self.stem),
        }
    }
}

/// The names of `a, b`, or the family of `x_1, \dots, x_n` with its count.
pub(super) fn subjects(atoms: &[Atom]) -> Option<(Vec<Name>, Option<Vec<Atom>>)> {
    if let Some((inner, after @ [_, ..])) = bracketed(atoms).filter(|_| is_in(r"\{ (", &atoms[0])) {
        // `\{x_i\}_{i=1}^n`
        return Some((subjects(inner)?.0, Some(upper_limit(after)?.1.to_vec())));
    }
    let items = split(atoms, ",").collect_vec();
    if let [_, .., dots, last] = items[..]
        && matches!(dots, [dots] if is_dots(dots))
    {
        let name = Name::whole(last)?;
        let count = argument(&last[last.iter().position(|atom| is_in("^ _", atom))? + 1..]).0;
        let count = bracketed(count).map_or(count, |brackets| brackets.0);
        // `x_{i1}, \dots, x_{ip}` are the entries of a row.
        let is_pair = matches!(count, [first, .., last] if is_letter(first) && is_letter(last) && count.len() <= 3)
            && !count.iter().any(|atom| is_in("+ - _", atom));
        return (!is_pair).then(|| (vec![Name { script: Some("i".into()), ..name }], Some(count.to_vec())));
    }
    Some((items.into_iter().map(Name::whole).collect::<Option<_>>()?, None))
}

/// The `i` and the `n` of atoms that start with `_{i=1}^n`.
pub(super) fn upper_limit(atoms: &[Atom]) -> Option<(&Atom, &[Atom])> {
    let (lower, after) = argument(atoms.strip_prefix(&["_".into()])?);
    let [index, equals, one] = lower else { return None };
    ((&**equals, &**one) == ("=", "1")).then_some((index, argument(after.strip_prefix(&["^".into()])?).0))
}
