//! LaTeX as MathML that a browser can wrap.

use math_core::{LatexToMathML, MathDisplay};

use crate::notation::Formula;

/// A longer formula is of more use as text, which can be copied, and a browser takes long to set it.
const LONGEST_TYPESET: usize = 20_000;
/// In characters of `.wick` text.
const LONGEST_NUMERATOR: usize = 40;

pub(crate) fn closed_form(formula: &Formula) -> Option<String> {
    typeset(&with_short_fractions(formula).latex())
}

/// A fraction cannot be broken, so a long numerator is set beside it.
fn with_short_fractions(formula: &Formula) -> Formula {
    match formula {
        Formula::Add(terms) => Formula::Add(terms.iter().map(with_short_fractions).collect()),
        Formula::Negate(operand) => Formula::Negate(Box::new(with_short_fractions(operand))),
        Formula::Divide(above, below) if above.text().len() > LONGEST_NUMERATOR => {
            let reciprocal = Formula::Divide(Box::new(Formula::Integer(1u8.into())), below.clone());
            Formula::Product(vec![reciprocal, with_short_fractions(above)])
        }
        _ => formula.clone(),
    }
}

/// Browsers do not break a `<math>` element, so each term is one of its own.
/// There is no result if the formula is too long, or uses a command that the converter does not know.
pub(super) fn typeset(latex: &str) -> Option<String> {
    if latex.len() > LONGEST_TYPESET {
        return None;
    }
    let converter = LatexToMathML::default();
    let convert = |(at, term): (usize, &str)| {
        // The empty group keeps a leading sign a binary operator.
        let term = format!("\\displaystyle {}{term}", if at == 0 { "" } else { "{}" });
        Some(converter.convert_with_local_state(&term, MathDisplay::Inline).ok()?.mathml)
    };
    Some(terms(latex).into_iter().enumerate().map(convert).collect::<Option<Vec<_>>>()?.join("<wbr>"))
}

/// Cuts before each sign and relation that stands outside all groups.
fn terms(latex: &str) -> Vec<&str> {
    let (mut depth, mut start, mut terms) = (0, 0, Vec::new());
    for (at, _) in latex.char_indices().filter(|&(at, _)| !latex[..at].ends_with('\\')) {
        let starts = |marks: &[&str]| marks.iter().any(|mark| latex[at..].starts_with(mark));
        depth += i32::from(starts(&["{", "\\left", "\\begin"])) - i32::from(starts(&["}", "\\right", "\\end"]));
        if depth == 0 && starts(&[" + ", " - ", " = ", " \\le ", " \\ge ", " < ", " > ", "\\quad"]) {
            terms.push(&latex[start..at]);
            start = at;
        }
    }
    terms.push(&latex[start..]);
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_stay_whole() {
        let latex = r"\frac{a + b}{c} - \left(a + b\right) = (a + \{b)";
        assert_eq!(terms(latex), [r"\frac{a + b}{c}", r" - \left(a + b\right)", " = (a", r" + \{b)"]);
    }

    #[test]
    fn markup_in_a_formula_stays_text() {
        let mathml = typeset(r"a < \text{<script>}").unwrap();
        assert!(!mathml.contains("<script>") && mathml.contains("&lt;"));
    }
}
