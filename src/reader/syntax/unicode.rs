//! What single characters mean, in ASCII and beyond.

use super::Rate;
use super::token::{Side, Tok};
use super::vocabulary::{BLACKBOARD, FRAKTUR};
use super::{Function, Relation};
use crate::notation::{ACCENTS, GREEK};

pub(super) fn meaning(c: char) -> Option<Tok> {
    Some(match c {
        'a'..='z' | 'A'..='Z' => Tok::Letter(c as u8),
        '0'..='9' => Tok::Digit(c as u8),
        '(' | '[' | '{' => Tok::Open(c as u8),
        ')' => Tok::Close(b'('),
        ']' => Tok::Close(b'['),
        '}' => Tok::Close(b'{'),
        '⟨' | '\u{2329}' | '\u{3008}' => Tok::Open(b'<'),
        '⟩' | '\u{232a}' | '\u{3009}' => Tok::Close(b'<'),
        '|' | '∣' => Tok::Bar(Side::Either),
        '‖' | '∥' => Tok::Norm(Side::Either),
        '+' => Tok::Plus,
        '-' | '−' | '\u{2010}'..='\u{2015}' => Tok::Minus,
        '·' | '⋅' | '×' | '∙' => Tok::Times,
        '*' | '∗' | '⋆' | '★' => Tok::Star,
        '/' | '∕' | '÷' => Tok::Slash,
        '⊙' | '∘' => Tok::Hadamard,
        '⊗' => Tok::Kronecker,
        '𝟏' | '𝟙' | '𝟭' => Tok::Ones,
        '^' | 'ˆ' => Tok::Caret,
        '_' => Tok::Underscore,
        '\'' | '′' | '’' | '‘' | '´' | 'ʹ' | 'ʼ' => Tok::Prime,
        '⊤' | '⊺' => Tok::Top,
        '†' => Tok::Dagger,
        '√' => Tok::Root,
        ',' => Tok::Comma,
        ':' => Tok::Colon,
        '.' => Tok::Stop,
        '…' | '⋯' => Tok::Dots,
        '∈' => Tok::In,
        '~' => Tok::Tilde,
        '∼' => Tok::Follows,
        '&' => Tok::Column,
        '≜' | '≔' | '≝' | '≡' => Tok::Defines,
        '=' => Tok::Relation(Relation::Equal),
        '<' | '≺' => Tok::Relation(Relation::Less),
        '>' | '≻' => Tok::Relation(Relation::Greater),
        '≤' | '⩽' | '≦' | '⪯' | '≼' => Tok::Relation(Relation::AtMost),
        '≥' | '⩾' | '≧' | '⪰' | '≽' => Tok::Relation(Relation::AtLeast),
        '→' | '⟶' => Tok::Arrow,
        '≈' | '≃' => Tok::Approx,
        '≍' => Tok::Rate(Rate::Comparable),
        '≲' => Tok::Rate(Rate::AtMost),
        '≳' => Tok::Rate(Rate::AtLeast),
        '∂' => Tok::Partial,
        '∇' => Tok::Function(Function::Gradient),
        '∞' => Tok::Infinity,
        '𝔼' => Tok::Function(Function::Expect),
        'ℙ' => Tok::Function(Function::Probability),
        '∑' => Tok::Function(Function::Sum),
        '∏' => Tok::Function(Function::Product),
        '!' => Tok::Bang,
        '∆' => return meaning('Δ'),
        '\u{305}' => return meaning('\u{304}'),
        _ => {
            let greek = GREEK.iter().position(|letter| letter.1 == c).map(|at| Tok::Greek(at as u8));
            return greek.or_else(|| ACCENTS.iter().position(|accent| accent.1 == c).map(|at| Tok::Accent(at as u8)));
        }
    })
}

/// The position in `vocabulary::FONTS` of the font of a mathematical letter.
pub(super) fn font(c: char) -> u8 {
    match c {
        '𝐀'..='𝐳' => 1,
        '𝑨'..='𝒛' | '𝚨'..='𝛡' | '𝜜'..='𝝕' => 2,
        '𝒜'..='𝔃' | 'ℬ' | 'ℰ' | 'ℱ' | 'ℋ' | 'ℐ' | 'ℒ' | 'ℳ' | 'ℛ' => 3,
        '𝖠'..='𝙯' => 4,
        '𝔸'..='𝕫' | 'ℂ' | 'ℍ' | 'ℕ' | 'ℚ' | 'ℝ' | 'ℤ' => BLACKBOARD,
        '𝔄'..='𝔷' | '𝕬'..='𝖟' | 'ℭ' | 'ℌ' | 'ℑ' | 'ℜ' | 'ℨ' => FRAKTUR,
        '𝙰'..='𝚣' => 8,
        _ => 0,
    }
}

/// `Caret` for a raised character, and `Underscore` for a lowered one.
pub(super) fn script(c: char) -> Option<Tok> {
    match c {
        '¹' | '²' | '³' | 'ª' | 'º' | '⁰'..='ⁿ' | 'ᴬ'..='ᵡ' | 'ᶛ'..='ᶿ' | 'ʰ'..='ʸ' | 'ˠ'..='ˤ' => {
            Some(Tok::Caret)
        }
        '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ' => Some(Tok::Underscore),
        _ => None,
    }
}

/// Marks that editors leave in text and that no one sees.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{1a}' | '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2062}' | '\u{fe0e}' | '\u{fe0f}')
}

/// Roman numerals, and what is set in a circle or in brackets, as `②` and `⑵`. They number equations, and are no factors.
pub(super) fn is_label(c: char) -> bool {
    matches!(c, 'Ⅰ'..='ⅿ' | '①'..='⓿' | '㈀'..='㋿' | '\u{1f100}'..='\u{1f1ff}')
}

pub(super) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„' | '‟')
}
