//! Breaks LaTeX into the rows of a display, or into pieces for a browser to wrap.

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
        let latex = Latex::of(self, Some(LINE - 10));
        let mut display = String::from("\\begin{align*}\n&");
        let (mut byte, mut width, mut breaks) = (0, 0, &latex.breaks[..]);
        while latex.width - width > LINE
            && let Some(at) = best(breaks, width)
        {
            let chosen = breaks[at];
            display.push_str(&latex.text[byte..chosen.byte]);
            display.push_str(if chosen.in_product { " \\\\\n&\\quad \\times" } else { " \\\\\n&\\quad" });
            (byte, width, breaks) = (chosen.byte, chosen.width, &breaks[at + 1..]);
        }
        display + &latex.text[byte..] + "\n\\end{align*}"
    }
}

/// Where to end the row that starts at `start`: late, outside brackets, and before a sign.
fn best(breaks: &[Break], start: usize) -> Option<usize> {
    let fitting = breaks.partition_point(|place| place.width - start <= LINE).max(1);
    let cost = |place: &Break| {
        50 * place.depth + 30 * usize::from(place.in_product) + LINE.saturating_sub(place.width - start)
    };
    breaks.iter().take(fitting).enumerate().min_by_key(|(_, place)| cost(place)).map(|(at, _)| at)
}
