//! What is particular to Markdown: its comments, its code, and dollars that are money.

use super::{Passage, Scan, ends_paragraph, statements_start};
use crate::syntax::lexer::line;

/// Inline code and inline mathematics longer than this are taken for text.
const LONGEST_INLINE: usize = 4000;

impl<'a> Scan<'a> {
    pub(super) fn markdown_step(&mut self) -> Option<Passage> {
        let (start, rest) = (self.at, self.rest());
        match rest.as_bytes()[0] {
            b'<' if self.eat("<!--") => return self.html_comment(start),
            b'`' | b'~' => return self.code(),
            b'$' if self.eat("$$") => return self.mathematics("$$", start, "displaymath"),
            b'$' => return self.dollar(),
            b'\\' => match self.take_command() {
                // Markdown also writes a plain bracket as `\[`.
                "[" if self.distance_to("\\]").is_none() => {}
                "(" if self.distance_to("\\)").is_none() => {}
                "(" | "[" | "begin" => return self.opening(rest, start),
                name => drop(self.definition(name)),
            },
            _ => self.skip_to(&['<', '`', '~', '$', '\\']),
        }
        None
    }

    /// How many `>` start the line of this position.
    pub(super) fn quotation_depth(&self, position: usize) -> usize {
        let before = &self.text[self.text.ceil_char_boundary(position.saturating_sub(LONGEST_INLINE))..position];
        let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        line.chars().take_while(|&c| c == '>' || c.is_whitespace()).filter(|&c| c == '>').count()
    }

    /// How far off `end` stands, if it is in this paragraph.
    fn distance_to(&self, end: &str) -> Option<usize> {
        let rest = &self.rest()[..self.rest().floor_char_boundary(LONGEST_INLINE)];
        let distance = rest.find(end)?;
        let mut breaks = rest[..distance].match_indices(['\n', '\r']);
        (!breaks.any(|(at, _)| ends_paragraph(&rest[at..]))).then_some(distance)
    }

    fn html_comment(&mut self, start: usize) -> Option<Passage> {
        let first = self.at;
        self.skip_past("-->", start).or_else(|| {
            let last = self.at - "-->".len();
            let offset = statements_start(&self.text[first..last])?;
            Some(Passage::Statements(vec![self.file.part(first + offset..last)]))
        })
    }

    /// Skips code. A fenced block marked `math` is a display.
    fn code(&mut self) -> Option<Passage> {
        let (start, rest) = (self.at, self.rest());
        let mark = char::from(rest.as_bytes()[0]);
        let fence = &rest[..rest.len() - rest.trim_start_matches(mark).len()];
        self.at += fence.len();
        let before = self.text[..start].trim_end_matches([' ', '\t', '>']);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
        if fence.len() < 3 || !starts_line || line(self.rest()).contains('`') {
            if mark == '`' {
                self.at += self.distance_to(fence).map_or(0, |length| length + fence.len());
            }
            return None;
        }
        let language = line(self.rest());
        self.at += language.len();
        let first = self.at;
        self.skip_past(fence, start).or_else(|| {
            let last = self.at - fence.len();
            self.at = self.text.len() - self.rest().trim_start_matches(mark).len();
            (language.trim() == "math").then(|| self.formula(first..last, "displaymath", Vec::new()))
        })
    }

    /// Inline mathematics, unless the dollars look like those of "$5 and $10".
    fn dollar(&mut self) -> Option<Passage> {
        self.at += 1;
        let (inner, after) = self.rest().split_at(self.distance_to("$")?);
        let spaced_unevenly = inner.ends_with(char::is_whitespace) && !inner.starts_with(char::is_whitespace);
        if spaced_unevenly || after[1..].starts_with(|c: char| c.is_ascii_digit()) || inner.contains("<!--") {
            return None;
        }
        let quoted = usize::from(inner.len() > 1 && inner.starts_with('`') && inner.ends_with('`'));
        let end = self.at + inner.len();
        self.leading_definitions();
        let body = self.at + quoted..end - quoted;
        self.at = self.at.max(end + 1);
        let has_formula = self.text.get(body.clone()).is_some_and(|text| !text.trim().is_empty());
        has_formula.then(|| self.formula(body, "math", Vec::new()))
    }
}
