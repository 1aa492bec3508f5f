//! Steps through TeX: its commands, spaces and arguments.

use super::{Passage, Scan, statements_start};
use crate::syntax::Span;
use crate::syntax::lexer::{command_name, line};

/// Like `command_name`, where `@` may be a letter.
pub(super) fn name_with_at(rest: &str, at_is_letter: bool) -> &str {
    let length = rest[1..].bytes().take_while(|&c| c.is_ascii_alphabetic() || (at_is_letter && c == b'@')).count();
    if length > 0 { &rest[1..=length] } else { command_name(rest) }
}

/// Each command of a text, with what follows it.
pub(super) fn commands(mut text: &str, at_is_letter: bool) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        text = &text[text.find('\\')?..];
        let name = name_with_at(text, at_is_letter);
        text = &text[1 + name.len()..];
        Some((name, text))
    })
}

/// The `name` of a text that starts with `{name}`, and the text after it.
pub(super) fn braced_name(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start().strip_prefix('{')?;
    let end = rest[..rest.floor_char_boundary(200)].find('}')?;
    Some((rest[..end].trim(), &rest[end + 1..]))
}

/// Whether the line after the line break that `rest` starts with is blank.
pub(super) fn ends_paragraph(rest: &str) -> bool {
    let next = rest.strip_prefix("\r\n").unwrap_or(&rest[1..]);
    next.trim_start_matches([' ', '\t']).starts_with(['\n', '\r'])
}

impl<'a> Scan<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The rest, or as much of it as is worth searching.
    pub(super) fn ahead(&self, bytes: usize) -> &'a str {
        &self.rest()[..self.rest().floor_char_boundary(bytes)]
    }

    pub(super) fn since(&self, start: usize) -> Span {
        self.file.part(start..self.at)
    }

    /// Goes back, to read a text again.
    pub(super) fn rewind(&mut self, position: usize) {
        self.state.work += self.at - position;
        self.at = position;
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    pub(super) fn skip_spaces(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    /// Skips spaces and comments, but for those that hold statements.
    pub(super) fn skip_blanks(&mut self) {
        self.skip_spaces();
        while self.rest().starts_with('%') && statements_start(line(self.rest())).is_none() {
            self.at += line(self.rest()).len();
            self.skip_spaces();
        }
    }

    /// Skips one character, and then all up to the next that may matter.
    pub(super) fn skip_to(&mut self, marks: &[char]) {
        self.at += self.rest().ceil_char_boundary(1);
        self.at += self.rest().find(marks).unwrap_or(self.rest().len());
    }

    pub(super) fn skip_past(&mut self, end: &str, start: usize) -> Option<Passage> {
        let opening = self.since(start);
        let found = self.rest().find(end);
        self.at = found.map_or(self.text.len(), |found| self.at + found + end.len());
        found.is_none().then_some(Passage::Unclosed { opening, harmless: false })
    }

    pub(super) fn on_this_line(&self, find: impl FnOnce(&str) -> Option<usize>) -> usize {
        find(line(self.ahead(1000))).unwrap_or(0)
    }

    pub(super) fn take_command(&mut self) -> &'a str {
        let name = name_with_at(self.rest(), self.macros.at_is_letter);
        self.at += 1 + name.len();
        name
    }

    /// Takes the command that comes next, if it is one of these.
    pub(super) fn eat_command(&mut self, names: &[&str]) -> Option<&'a str> {
        self.skip_blanks();
        let name = self.rest().starts_with('\\').then(|| name_with_at(self.rest(), self.macros.at_is_letter))?;
        names.contains(&name).then(|| self.take_command())
    }

    /// The inside of a group, or else one command or character.
    pub(super) fn argument(&mut self) -> Option<Span> {
        self.group().or_else(|| self.token())
    }

    pub(super) fn token(&mut self) -> Option<Span> {
        self.skip_blanks();
        let start = self.at;
        match self.rest().chars().next().filter(|c| !"%}".contains(*c))? {
            '\\' => drop(self.take_command()),
            c => self.at += c.len_utf8(),
        }
        Some(self.since(start))
    }

    pub(super) fn group(&mut self) -> Option<Span> {
        self.enclosed(b'{', b'}')
    }

    pub(super) fn optional(&mut self) -> Option<Span> {
        self.enclosed(b'[', b']')
    }

    /// Nothing is taken if it is never closed.
    pub(super) fn enclosed(&mut self, open: u8, close: u8) -> Option<Span> {
        let before = self.at;
        self.skip_blanks();
        let start = self.at + 1;
        let mut depth = 0;
        if self.rest().as_bytes().first() == Some(&open) {
            self.at += 1;
            while let Some(&byte) = self.rest().as_bytes().first() {
                match byte {
                    _ if byte == close && depth <= 0 => {
                        self.at += 1;
                        return Some(self.file.part(start..self.at - 1));
                    }
                    b'%' => self.at += line(self.rest()).len(),
                    b'\\' => drop(self.take_command()),
                    _ => {
                        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                        self.at += self.rest().ceil_char_boundary(1);
                    }
                }
            }
        }
        self.rewind(before);
        None
    }
}
