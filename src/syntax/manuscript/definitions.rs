//! The ways in which a manuscript defines a macro.

use super::Scan;
use crate::syntax::Span;
use crate::syntax::lexer::line;
use crate::syntax::macros::Macro;
use crate::syntax::vocabulary::lists;

/// Authors redefine these to change their looks, with parts of TeX that mean nothing here.
const RESTYLED: &str = "left right [ ] label frac sqrt sum hat bar tilde";

impl<'a> Scan<'a> {
    /// Reads the definition that this command starts, if it starts one.
    pub(super) fn definition(&mut self, command: &str) -> bool {
        let read: fn(&mut Self) -> Option<Macro> = match command {
            "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" => Self::new_command,
            "def" | "gdef" | "edef" | "xdef" => Self::def,
            "NewDocumentCommand" | "RenewDocumentCommand" | "DeclareDocumentCommand" => Self::document_command,
            "DeclarePairedDelimiterX" | "DeclarePairedDelimiterXPP" => |_| Some(Macro::Unsupported),
            "let" => Self::copy,
            "DeclareMathOperator" => |scan| scan.group().map(Macro::Operator),
            "DeclarePairedDelimiter" => |scan| Some(Macro::Delimiters(scan.argument()?, scan.argument()?)),
            "newenvironment" | "renewenvironment" => {
                self.environment();
                return true;
            }
            _ => return false,
        };
        let before = self.text[..self.at - command.len() - 1].trim_end();
        let is_global = lists("gdef xdef", command) || before.ends_with("\\global");
        self.eat("*");
        let name = self.argument().and_then(|name| self.sources.text(name).trim().strip_prefix('\\'));
        if let Some((name, meaning)) = name.and_then(|name| Some((name, read(self)?)))
            && (command != "providecommand" || self.macros.get(name).is_none())
            && !lists(RESTYLED, name)
        {
            self.macros.define(name, meaning, is_global);
        }
        true
    }

    /// In Markdown, macros are defined inside mathematics.
    pub(super) fn leading_definitions(&mut self) -> bool {
        let start = self.at;
        loop {
            let before = self.at;
            self.skip_spaces();
            let command = if self.rest().starts_with('\\') { self.take_command() } else { "" };
            if !self.definition(command) {
                self.at = before;
                return before > start;
            }
        }
    }

    /// What begins an environment is kept under the environment's name in braces, which no macro can have.
    fn environment(&mut self) -> Option<()> {
        let (name, begin) = (self.group()?, self.new_command()?);
        self.macros.define(&format!("{{{}}}", self.sources.text(name)), begin, true);
        self.group().map(drop)
    }

    fn new_command(&mut self) -> Option<Macro> {
        let count = self.enclosed(b'[', b']').map(|count| self.sources.text(count).trim().parse::<usize>());
        let default = self.enclosed(b'[', b']');
        let parameters = count.unwrap_or(Ok(0)).ok().filter(|&count| count <= 9)?;
        Some(Macro::Plain { parameters, default, body: self.argument()? })
    }

    /// Only mandatory arguments are understood.
    fn document_command(&mut self) -> Option<Macro> {
        let (kinds, body) = (self.sources.text(self.group()?), self.group()?);
        let parameters = kinds.matches('m').count();
        let plain = parameters <= 9 && kinds.chars().all(|kind| kind == 'm' || kind.is_whitespace());
        Some(if plain { Macro::Plain { parameters, default: None, body } } else { Macro::Unsupported })
    }

    fn def(&mut self) -> Option<Macro> {
        let length = self.on_this_line(|rest| rest.find('{'));
        let pattern = self.rest()[..length].trim();
        self.at += length;
        let (parameters, body) = (pattern.len() / 2, self.group()?);
        let plain = "#1#2#3#4#5#6#7#8#9".starts_with(pattern);
        Some(if plain { Macro::Plain { parameters, default: None, body } } else { Macro::Unsupported })
    }

    /// `\let\a\b`. Authors write `\let\a\relax` only to free a name.
    fn copy(&mut self) -> Option<Macro> {
        self.skip_spaces();
        self.eat("=");
        let body = self.argument()?;
        let name = self.sources.text(body).strip_prefix('\\').filter(|name| !matches!(*name, "relax" | "undefined"))?;
        Some(self.macros.get(name).unwrap_or(Macro::Builtin(body.start)))
    }

    /// The inside of a group, or else one command or character.
    fn argument(&mut self) -> Option<Span> {
        self.group().or_else(|| {
            let start = self.at;
            match self.rest().chars().next()? {
                '\\' => drop(self.take_command()),
                c => self.at += c.len_utf8(),
            }
            Some(self.file.part(start..self.at))
        })
    }

    pub(super) fn group(&mut self) -> Option<Span> {
        self.enclosed(b'{', b'}')
    }

    fn enclosed(&mut self, open: u8, close: u8) -> Option<Span> {
        self.skip_spaces();
        self.rest().as_bytes().first().filter(|&&first| first == open)?;
        self.at += 1;
        let (start, mut depth) = (self.at, 0);
        loop {
            match *self.rest().as_bytes().first()? {
                byte if byte == close && depth <= 0 => break,
                b'%' => self.at += line(self.rest()).len(),
                b'\\' => drop(self.take_command()),
                byte => {
                    depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                    self.at += self.rest().ceil_char_boundary(1);
                }
            }
        }
        self.at += 1;
        Some(self.file.part(start..self.at - 1))
    }
}
