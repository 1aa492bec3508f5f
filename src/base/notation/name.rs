//! Names, and how LaTeX writes them.

use std::ops::Deref;
use std::sync::Arc;

use itertools::Itertools;

/// A declared name. It is one word wide, since a long formula holds millions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Arc<Spellings>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spellings {
    pub ascii: String,
    /// As the user spelled it, if that was LaTeX.
    pub latex: String,
    /// A power or a transpose of it needs brackets: it has a superscript, or would read as a name that has one.
    pub needs_brackets: bool,
    /// It is the number pi, and no name that was declared.
    pub is_constant: bool,
    /// With a subscript, it may be another name. So an entry of it needs brackets.
    is_stem: bool,
    /// For a family whose index is no plain subscript: a member, with `INDEX` in place of the index.
    pattern: Option<Name>,
}

/// Stands for the index in the name of a family.
pub const INDEX: &str = "#";

/// As an index, it names the whole family.
pub const ALL: &str = "all";

/// How the user set a name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// The command of its font, and of its Greek letter.
    pub font: &'static str,
    pub greek: Option<&'static str>,
    /// The font tells it from other names, so that text needs the font too.
    pub font_counts: bool,
}

impl Deref for Name {
    type Target = Spellings;

    fn deref(&self) -> &Spellings {
        &self.0
    }
}

/// The letters that LaTeX writes as commands. `\varphi` and its like are other shapes of the same letter.
#[rustfmt::skip]
pub const GREEK: &[(&str, char)] = &[
    ("alpha", 'α'), ("beta", 'β'), ("gamma", 'γ'), ("delta", 'δ'), ("epsilon", 'ϵ'), ("zeta", 'ζ'), ("eta", 'η'),
    ("theta", 'θ'), ("iota", 'ι'), ("kappa", 'κ'), ("lambda", 'λ'), ("mu", 'μ'), ("nu", 'ν'), ("xi", 'ξ'),
    ("pi", 'π'), ("rho", 'ρ'), ("sigma", 'σ'), ("tau", 'τ'), ("upsilon", 'υ'), ("phi", 'ϕ'), ("chi", 'χ'),
    ("psi", 'ψ'), ("omega", 'ω'), ("Gamma", 'Γ'), ("Delta", 'Δ'), ("Theta", 'Θ'), ("Lambda", 'Λ'), ("Xi", 'Ξ'),
    ("Pi", 'Π'), ("Sigma", 'Σ'), ("Upsilon", 'Υ'), ("Phi", 'Φ'), ("Psi", 'Ψ'), ("Omega", 'Ω'), ("ell", 'ℓ'),
    ("varepsilon", 'ε'), ("vartheta", 'ϑ'), ("varkappa", 'ϰ'), ("varpi", 'ϖ'), ("varrho", 'ϱ'), ("varsigma", 'ς'),
    ("varphi", 'φ'), ("varGamma", 'Γ'), ("varDelta", 'Δ'), ("varTheta", 'Θ'), ("varLambda", 'Λ'), ("varSigma", 'Σ'),
    ("varPhi", 'Φ'), ("varPsi", 'Ψ'), ("varOmega", 'Ω'),
];

/// Each accent, as the end of a name and as a combining character.
pub const ACCENTS: [(&str, char); 7] = [
    ("hat", '\u{302}'),
    ("bar", '\u{304}'),
    ("tilde", '\u{303}'),
    ("check", '\u{30c}'),
    ("breve", '\u{306}'),
    ("dot", '\u{307}'),
    ("ddot", '\u{308}'),
];

/// Commands that mean nothing in the language, but may stand in the scripts of a name.
pub const SYMBOLS: [&str; 13] =
    ["min", "max", "inf", "sup", "infty", "perp", "bot", "dagger", "circ", "bullet", "pm", "setminus", "backslash"];

impl Name {
    /// One that the user did not declare, so `pi` is the number.
    pub fn new(ascii: &str) -> Self {
        let name = Self::styled(ascii, Style::default());
        if ascii == "pi" { Self(Arc::new(Spellings { is_constant: true, ..Spellings::clone(&name) })) } else { name }
    }

    /// From its letters, then a plain subscript or `_{...}`, then `^{...}`.
    pub fn styled(ascii: &str, Style { font, greek, font_counts }: Style) -> Self {
        let (lower, raised) = split_superscript(ascii);
        let (base, subscript) = lower
            .split_once('_')
            .unwrap_or_else(|| lower.split_at(lower.trim_end_matches(|c: char| c.is_ascii_digit()).len()));
        let (subscript, raised) = match (subscript.strip_suffix("_star"), raised) {
            (Some(subscript), None) => (subscript, Some("*")),
            _ => (subscript, raised),
        };
        let mut latex = word(base, font, greek);
        if font_counts && !font.is_empty() && !latex.contains(font) {
            latex = format!("\\{font}{{{base}}}");
        }
        match subscript {
            "" => {}
            "star" => latex.push_str("_{*}"),
            // A second plain subscript stays as plain letters.
            plain if plain.contains('_') && !plain.contains(['{', '#']) => latex += &format!("_{{{}}}", upright(plain)),
            other => latex += &format!("_{{{}}}", script(unbraced(other))),
        }
        latex.extend(raised.map(|raised| format!("^{{{}}}", script(raised))));
        let ascii = if font_counts && !font.is_empty() { latex.clone() } else { ascii.into() };
        Self::plain(ascii, latex, raised.is_some())
    }

    fn plain(ascii: String, latex: String, needs_brackets: bool) -> Self {
        Self(Arc::new(Spellings { ascii, latex, needs_brackets, is_constant: false, is_stem: false, pattern: None }))
    }

    pub fn spelled(ascii: &str, latex: &str) -> Self {
        Self::plain(ascii.into(), latex.into(), false)
    }

    /// The family whose members are this pattern with a number for its `INDEX`. It is named by its member `index`.
    pub fn family(self, index: &str) -> Self {
        let named = self.with_index(index);
        Self(Arc::new(Spellings { pattern: Some(self), ..Spellings::clone(&named) }))
    }

    /// Of a family: `x_3`, or `x^{(3)}`.
    pub fn member(&self, index: &str) -> Self {
        let plain = || Self::spelled(&format!("{}_{INDEX}", self.ascii), &format!("{}_{{{INDEX}}}", self.latex));
        self.pattern.clone().unwrap_or_else(plain).with_index(index)
    }

    /// Of a family: a name that no index of a sum can capture.
    pub fn whole(&self) -> Self {
        if self.pattern.is_some() { self.member(ALL) } else { self.clone() }
    }

    fn with_index(&self, index: &str) -> Self {
        let latex = match index {
            _ if index.contains([' ', '-']) => &script(index),
            _ if index.starts_with(char::is_alphabetic) => &Self::new(index).latex,
            _ => index,
        };
        let lowered = if index.contains(['_', ' ', '-']) { format!("_{{{index}}}") } else { format!("_{index}") };
        let ascii = self.ascii.replace(&format!("_{INDEX}"), &lowered).replace(INDEX, index);
        let latex = self.latex.replace(INDEX, latex);
        Self::plain(ascii, latex, self.needs_brackets)
    }

    pub fn as_stem(&self) -> Self {
        Self(Arc::new(Spellings { is_stem: true, ..Spellings::clone(self) }))
    }

    /// Whether a subscript right after it is read as that of an entry.
    pub(super) fn takes_subscript(&self) -> bool {
        !self.is_stem && !self.needs_brackets && !self.ascii.contains(|c: char| c == '_' || c.is_ascii_digit())
    }

    pub fn with_brackets(&self) -> Self {
        Self(Arc::new(Spellings { needs_brackets: true, ..Spellings::clone(self) }))
    }
}

/// A name without the `^{...}` that it ends in, and what stands in that.
pub fn split_superscript(ascii: &str) -> (&str, Option<&str>) {
    let mut depth = 0;
    let caret = ascii.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == '^' && depth == 0
    });
    caret.map_or((ascii, None), |at| (&ascii[..at], Some(unbraced(&ascii[at + 1..]))))
}

fn unbraced(text: &str) -> &str {
    text.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(text)
}

fn script(ascii: &str) -> String {
    let class = |c: char| (c.is_ascii_alphabetic(), c.is_ascii_digit(), (!c.is_ascii_alphanumeric()).then_some(c));
    let mut latex = String::new();
    for (_, piece) in &ascii.chars().chunk_by(|&c| class(c)) {
        let piece: String = piece.collect();
        let set = match &*piece {
            symbol if SYMBOLS.contains(&symbol) => format!("\\{symbol}"),
            letters if letters.starts_with(char::is_alphabetic) => {
                letter(letters, None).unwrap_or_else(|| upright(letters))
            }
            other => other.replace('\'', "\\prime "),
        };
        let is_script = latex.ends_with(['_', '^']) && !set.starts_with('{');
        latex += &if is_script { format!("{{{set}}}") } else { set };
    }
    latex
}

fn word(ascii: &str, font: &str, greek: Option<&str>) -> String {
    let styled = |letters: String| if font.is_empty() { letters } else { format!("\\{font}{{{letters}}}") };
    let accented = ACCENTS
        .iter()
        .find_map(|(accent, _)| Some(format!("\\{accent}{{{}}}", styled(letter(ascii.strip_suffix(accent)?, greek)?))));
    let increment =
        || Some(format!("\\Delta {}", letter(ascii.strip_prefix("Delta")?, None).filter(|_| greek.is_some())?));
    accented.or_else(|| letter(ascii, greek).map(styled)).or_else(increment).unwrap_or_else(|| upright(ascii))
}

fn letter(ascii: &str, greek: Option<&str>) -> Option<String> {
    if ascii.len() == 1 {
        return Some(ascii.into());
    }
    let known = !ascii.starts_with("var") && GREEK.iter().any(|letter| letter.0 == ascii);
    known.then(|| format!("\\{}", greek.unwrap_or(ascii)))
}

fn upright(ascii: &str) -> String {
    format!("\\mathrm{{{}}}", ascii.replace('_', "\\_"))
}
