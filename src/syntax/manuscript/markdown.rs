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
                "[" if !self.paragraph().contains("\\]") => {}
                "(" if !self.paragraph().contains("\\)") => {}
                "(" | "[" | "begin" => return self.opening(rest, start),
                name => drop(self.definition(name)),
            },
            _ => self.skip_to(&['<', '`', '~', '$', '\\']),
        }
        None
    }

    fn paragraph(&self) -> &'a str {
        let rest = &self.rest()[..self.rest().floor_char_boundary(LONGEST_INLINE)];
        let end = rest.match_indices(['\n', '\r']).find(|&(at, _)| ends_paragraph(&rest[at..]));
        &rest[..end.map_or(rest.len(), |end| end.0)]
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
                self.at += self.paragraph().find(fence).map_or(0, |length| length + fence.len());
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

    fn dollar(&mut self) -> Option<Passage> {
        let start = self.at;
        self.at += 1;
        let paragraph = self.paragraph();
        let length = paragraph.find('$').filter(|&length| !paragraph[..length].contains("<!--"))?;
        let (inner, after) = (&paragraph[..length], &paragraph[length + 1..]);
        let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        if starts_with_digit(after) || (inner.ends_with(char::is_whitespace) && !inner.starts_with(char::is_whitespace))
        {
            return None;
        }
        if inner.len() > 1 && inner.starts_with('`') && inner.ends_with('`') {
            self.at += length + 1;
            return Some(self.formula(start + 2..start + length, "math", Vec::new()));
        }
        self.mathematics("$", start, "math")
    }
}
