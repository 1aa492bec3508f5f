//! Breaks LaTeX into the rows of a display, or into pieces for a browser to wrap.

use itertools::Itertools;

use super::Formula;
use super::latex::{Break, Latex};

/// In halves of a digit's width: the 345 pt line of a 10 pt `article`, less an indent.
const LINE: usize = 126;

/// No piece is wider than a phone's screen, if it can be broken at all.
const PIECE: usize = 60;

impl Formula {
    /// The LaTeX, cut before each sign and between the factors of a long product.
    pub fn latex_pieces(&self) -> Vec<String> {
        let latex = Latex::of(self, Some(PIECE));
        let (mut pieces, mut byte, mut width) = (Vec::new(), 0, 0);
        for place in &latex.breaks {
            if !place.in_product || place.width - width > PIECE / 3 {
                pieces.push(latex.text[byte..place.byte].to_owned());
                (byte, width) = (place.byte, place.width);
            }
        }
        pieces.push(latex.text[byte..].to_owned());
        pieces
    }

    /// An `align*` environment. Each further row starts with an operator, so that it reads back as one formula.
    pub fn latex_display(&self) -> String {
        self.latex_equation(None, &[])
    }

    /// The same after a left side, and with lists of formulas after it that each follow a word.
    pub fn latex_equation(&self, left: Option<&Formula>, asides: &[(&str, &[Formula])]) -> String {
        const RELATION: usize = 5;
        let mut display = String::from("\\begin{align*}\n");
        let mut line = LINE;
        if let Some(mut left) = left {
            // Only of a whole side is it plain how far `\lim` reaches.
            let mut limit = String::new();
            if let Formula::Call(call) = left.core()
                && let ("limit", [body, dim]) = (call.function, &call.arguments[..])
                && body.is_term()
            {
                (limit, left) = (format!("\\lim_{{{} \\to \\infty}} ", dim.latex()), body);
            }
            let (short, right) = (Latex::of(left, None), Latex::of(self, None).width);
            if short.width <= LINE / 4 || short.width + RELATION + right <= LINE {
                display += &format!("{limit}{} &= ", short.text);
                line -= short.width;
            } else {
                display += &format!("&{limit}{} \\\\\n&= ", rows(left, LINE).0);
            }
            line -= RELATION;
        } else {
            display.push('&');
        }
        let (right, mut width) = rows(self, line);
        display += &right;
        for (word, formulas) in asides.iter().filter(|aside| !aside.1.is_empty()) {
            let formulas: Vec<_> = formulas.iter().map(|formula| Latex::of(formula, None)).collect();
            let own = 8 + 2 * word.len() + formulas.iter().map(|formula| formula.width + 3).sum::<usize>();
            width += own;
            if width > line {
                display += " \\\\\n&";
                width = own;
            }
            let space = if display.ends_with('&') { "" } else { " " };
            display += &format!(
                "{space}\\qquad \\text{{{word} }} {}",
                formulas.iter().map(|formula| &formula.text).join(",\\ ")
            );
        }
        display + "\n\\end{align*}"
    }
}

/// The formula in rows of this width, and the width of the last.
fn rows(formula: &Formula, line: usize) -> (String, usize) {
    let (latex, mut rows) = (Latex::of(formula, Some(line.saturating_sub(10))), String::new());
    let (mut byte, mut width, mut breaks) = (0, 0, &latex.breaks[..]);
    while latex.width - width > line
        && let Some(at) = best(breaks, width, line)
    {
        let chosen = breaks[at];
        rows.push_str(&latex.text[byte..chosen.byte]);
        rows.push_str(if chosen.in_product { " \\\\\n&\\quad \\times" } else { " \\\\\n&\\quad" });
        (byte, width, breaks) = (chosen.byte, chosen.width, &breaks[at + 1..]);
    }
    (rows + &latex.text[byte..], latex.width - width)
}

/// Where to end the row that starts at `start`: late, outside brackets, and before a sign.
fn best(breaks: &[Break], start: usize, line: usize) -> Option<usize> {
    let fitting = breaks.partition_point(|place| place.width - start <= line).max(1);
    let cost = |place: &Break| {
        50 * place.depth + 30 * usize::from(place.in_product) + line.saturating_sub(place.width - start)
    };
    breaks.iter().take(fitting).enumerate().min_by_key(|(_, place)| cost(place)).map(|(at, _)| at)
}
