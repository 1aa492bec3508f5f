//! Pairing diagrams as SVG: each trace as a row of factors, with an arc over each pair.

use std::io;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::wording::counted;
use crate::api::Derivation;
use crate::exact::{Diagram, Passage};

const WIDTH: i32 = 960;
const MARGIN: i32 = 16;
const HEADING: i32 = 34;
/// The width of one character of the factors' font, and the rise of an arc for each copy that it spans.
const CHARACTER: i32 = 8;
const RISE: i32 = 9;
/// Of one term's diagrams, no more are drawn.
const MOST_DRAWN: usize = 24;

const ARC: RGBColor = RGBColor(0x00, 0x72, 0xb2);
/// Two copies of the same orientation are joined with a twist.
const TWISTED_ARC: RGBColor = RGBColor(0xd5, 0x5e, 0x00);

/// What to draw, with the page's coordinates.
enum Mark {
    Legend,
    Heading(String, (i32, i32)),
    Factor { text: String, centre: (i32, i32), is_copy: bool },
    Arc { from: i32, to: i32, base: i32, rise: i32, twisted: bool },
}

/// Nothing if the derivation lists no pairings.
pub fn picture(derivation: &Derivation) -> io::Result<Option<String>> {
    let (mut marks, mut top, mut width) = (Vec::new(), MARGIN + HEADING / 2, WIDTH);
    for passage in &derivation.passages {
        let Passage::Pairings { count, term, diagrams, .. } = passage else { continue };
        let drawn = if *count > MOST_DRAWN { format!(" (the first {MOST_DRAWN})") } else { String::new() };
        marks.push(Mark::Heading(
            format!("{}: {}{drawn}", term.text(), counted(*count, "pairing")),
            (MARGIN, top + HEADING / 2),
        ));
        let height = RISE * 2 * diagrams[0].pairs.len() as i32 + 36;
        let (step, mut left) = (lay_out(&diagrams[0], (0, 0), &mut Vec::new()) + 3 * CHARACTER, MARGIN);
        (top, width) = (top + HEADING + height, width.max(step + 2 * MARGIN));
        for diagram in diagrams.iter().take(MOST_DRAWN) {
            if left > MARGIN && left + step > WIDTH {
                (left, top) = (MARGIN, top + height);
            }
            lay_out(diagram, (left, top - 24), &mut marks);
            left += step;
        }
    }
    if marks.is_empty() {
        return Ok(None);
    }
    marks.push(Mark::Legend);
    let mut svg = String::new();
    draw(SVGBackend::with_string(&mut svg, (width as u32, (top + MARGIN) as u32)).into_drawing_area(), marks)?;
    Ok(Some(svg))
}

/// Adds one diagram's marks, and gives its width.
fn lay_out(diagram: &Diagram, (left, base): (i32, i32), marks: &mut Vec<Mark>) -> i32 {
    let bracket = |text: &str| [(text.to_owned(), false)];
    let factors =
        diagram.traces.iter().flat_map(|trace| bracket("tr(").into_iter().chain(trace.clone()).chain(bracket(")")));
    let (mut right, mut copies) = (left, Vec::new());
    for (text, is_copy) in factors {
        let width = CHARACTER * (text.chars().count() as i32 + 1);
        copies.extend(is_copy.then(|| (right + width / 2, text.clone())));
        marks.push(Mark::Factor { text, centre: (right + width / 2, base + 10), is_copy });
        right += width;
    }
    marks.extend(diagram.pairs.iter().map(|&(a, b)| Mark::Arc {
        from: copies[a].0,
        to: copies[b].0,
        base,
        rise: RISE * (1 + b - a) as i32,
        twisted: copies[a].1 == copies[b].1,
    }));
    right - left
}

fn draw(page: DrawingArea<SVGBackend, Shift>, marks: Vec<Mark>) -> io::Result<()> {
    let drawn = marks.into_iter().map(|mark| match mark {
        Mark::Legend => {
            let text =
                "Blue joins a copy to a transposed one. Orange joins two copies of one orientation, with a twist.";
            page.draw_text(text, &("sans-serif", 16).into(), (MARGIN, MARGIN))
        }
        Mark::Heading(text, at) => page.draw_text(&text, &("sans-serif", 19).into(), at),
        Mark::Factor { text, centre, is_copy } => {
            let colour = if is_copy { BLACK } else { RGBColor(0x60, 0x60, 0x60) };
            page.draw_text(
                &text,
                &("monospace", 17).into_font().color(&colour).pos(Pos::new(HPos::Center, VPos::Center)),
                centre,
            )
        }
        Mark::Arc { from, to, base, rise, twisted } => {
            // Half an ellipse, so that two arcs of one span cross where the pairs do.
            let point = |step: i32| {
                let (sine, cosine) = (f64::from(step) * std::f64::consts::PI / 16.0).sin_cos();
                (from + (f64::from(to - from) * (1.0 - cosine) / 2.0) as i32, base - (f64::from(rise) * sine) as i32)
            };
            let colour = if twisted { TWISTED_ARC } else { ARC };
            page.draw(&PathElement::new((0..=16).map(point).collect_vec(), colour.stroke_width(2)))
        }
    });
    let result = [page.fill(&WHITE)].into_iter().chain(drawn).collect::<Result<(), _>>().and_then(|()| page.present());
    result.map_err(|cause| io::Error::other(cause.to_string()))
}
