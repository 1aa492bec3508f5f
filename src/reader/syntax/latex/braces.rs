//! Whether plain braces are brackets. They are not printed, so those that serve TeX alone must not group.

use super::Reader;
use super::groups::Group;
use crate::syntax::problem::Ambiguous;
use crate::syntax::token::{Gap, Side, Tok, Token, before_argument};
use crate::syntax::vocabulary::Command;
use crate::syntax::{Function, Problem, Result, Span, words};

fn last(tokens: &[Token]) -> Tok {
    tokens.last().map_or(Tok::End, |token| token.kind)
}

fn is_script(kind: Tok) -> bool {
    matches!(kind, Tok::Caret | Tok::Underscore)
}

/// Whether what follows these tokens is a part of a fraction or a root.
fn awaits_part(before: &[Token]) -> bool {
    last(before) == Tok::Root
        || [Some(before), before_argument(before)].into_iter().flatten().map(last).any(Tok::has_two_parts)
}

/// The function in whose name these tokens end, perhaps with scripts.
fn function_at_end(mut before: &[Token]) -> Option<Function> {
    for _script in 0..2 {
        if let Some([name @ .., mark]) = before_argument(before)
            && is_script(mark.kind)
        {
            before = name;
        }
    }
    if let Tok::Function(function) = last(before) {
        return Some(function);
    }
    let mut word = String::new();
    for token in before.iter().rev().take(16) {
        let Tok::Letter(letter) = token.kind else { break };
        word.insert(0, letter as char);
        if token.gap != Gap::None {
            break;
        }
    }
    (0..word.len()).find_map(|start| words::find(&words::FUNCTIONS, &word[start..]))
}

/// One letter, perhaps with an accent and a subscript.
fn is_name(tokens: &[Token]) -> bool {
    let letter = match before_argument(tokens) {
        Some([letter @ .., Token { kind: Tok::Underscore, .. }]) => letter,
        _ => tokens,
    };
    matches!(letter, [first] | [first, Token { kind: Tok::Accent(_), .. }] if first.kind.is_letter())
}

/// Whether a sign or a relation stands outside all brackets, norms and scripts.
fn has_several_terms(tokens: &[Token]) -> bool {
    let (mut depth, mut in_bars, mut before) = (0, false, Tok::End);
    tokens.iter().any(|token| {
        depth += token.kind.nesting();
        in_bars ^= matches!(token.kind, Tok::Bar(_) | Tok::Bars(_) | Tok::Norm(_));
        let parts = matches!(token.kind, Tok::Plus | Tok::Minus) || token.kind.is_relation();
        !is_script(std::mem::replace(&mut before, token.kind)) && parts && depth == 0 && !in_bars
    })
}

impl Reader<'_> {
    /// The opening brace is in the output, and the closing one is not.
    pub(super) fn finish_braces(&mut self, group: &Group, end: Span) -> Result<()> {
        let start = group.start;
        if self.follows_script(start) {
            self.finish_script(start, end);
        } else if self.is_before_left_script(start) {
            return Err(Problem::new(group.span.to(end), Ambiguous::LeftScript));
        } else if self.vanishes(group) {
            let opening = self.output.remove(start);
            let (gap, space) = match self.output.get_mut(start) {
                Some(first) => (&mut first.gap, &mut first.space),
                None => (&mut self.gap, &mut self.space),
            };
            (*gap, *space) = (opening.gap.max(*gap).max(Gap::Edge), space.saturating_add(opening.space));
            if group.switches {
                self.widen(start, group.span.to(end));
            }
        } else {
            self.check_brackets(group, end)?;
            self.push(Tok::Close(b'{'), end);
        }
        Ok(())
    }

    /// `C \, {}^T A` is how some write `C A^T`, but `x_i{}^T` only moves a script to the right.
    fn is_before_left_script(&self, start: usize) -> bool {
        let is_apart = |opening: &Token| opening.space > 0 || (self.is_typeset && opening.gap == Gap::Space);
        self.peek() == Tok::Caret && matches!(&self.output[start..], [opening] if is_apart(opening))
    }

    fn finish_script(&mut self, start: usize, end: Span) {
        match self.output[start + 1..] {
            // An empty script is none, and must not take what follows.
            [] => {
                self.groups.iter_mut().for_each(|outer| outer.start = outer.start.min(start - 1));
                return self.output.truncate(start - 1);
            }
            // `^{*T}` is `^* ^{T}`.
            [Token { kind: Tok::Star, .. }, _, ..] if self.output[start - 1].kind == Tok::Caret => {
                self.output.swap(start, start + 1);
                self.output.insert(start + 1, self.output[start - 1]);
            }
            _ => {}
        }
        self.push(Tok::Close(b'{'), end);
    }

    /// Those of `{}`, `{+}`, `{\rm tr}`, `{x}_1`, `{\bf xx}^T` and `{\color{red} + 1}` do, and those of a macro.
    fn vanishes(&self, group: &Group) -> bool {
        let (before, inner) = (&self.output[..group.start], &self.output[group.start + 1..]);
        let from_macro = self.sources.text(group.span) != "{";
        let for_looks = group.switches || (is_name(inner) && inner[0].font != group.outer_font);
        match inner {
            [] => true,
            [only] if only.kind.is_operator() || matches!(only.kind, Tok::Function(_)) => true,
            _ if awaits_part(before) => false,
            _ if words::find(&words::FUNCTIONS, &self.word(group.start + 1)).is_some() => true,
            _ if self.peek() == Tok::Underscore && !has_several_terms(inner) => true,
            _ => {
                match function_at_end(before).filter(|function| !matches!(function, Function::Sum | Function::Product))
                {
                    // They hold the argument, unless on the page it could go on after them.
                    Some(function) => {
                        function.may_be_bare()
                            && (for_looks || from_macro)
                            && !has_several_terms(inner)
                            && !self.at_end_of_term()
                    }
                    None => for_looks || from_macro || (is_name(inner) && !self.could_be_argument(group)),
                }
            }
        }
    }

    pub(super) fn at_end_of_term(&self) -> bool {
        let next = self.meaning(self.peek());
        match next {
            Some(Command::Token(Tok::End | Tok::Close(_) | Tok::Plus | Tok::Minus | Tok::Comma | Tok::Stop)) => true,
            Some(Command::Token(kind)) => kind.is_relation() || kind.is_layout(),
            _ => matches!(next, Some(Command::Size(Side::Right) | Command::Environment | Command::Label)),
        }
    }

    /// As after the name of a law.
    fn could_be_argument(&self, group: &Group) -> bool {
        let previous = last(&self.output[..group.start]);
        let in_command = self.groups.last().is_some_and(|outer| outer.wrap.is_some() && outer.start == group.start);
        group.start > 0 && !previous.is_operator() && previous.nesting() <= 0 && !in_command
    }

    /// Braces that hold nothing but a font or a colour with its argument serve that alone.
    pub(super) fn note_if_all_of_braces(&mut self, start: usize) {
        if let Some(outer) = self.groups.last()
            && outer.start + 1 == start
            && self.peek() == Tok::Close(b'{')
            && self.output.get(..outer.start).is_some_and(|before| function_at_end(before).is_none())
        {
            self.switch();
        }
    }

    fn is_own_command(&self, span: Span) -> bool {
        let at = self.all.partition_point(|token| token.span.start < span.start);
        self.all.get(at).is_some_and(|token| token.kind == Tok::Command(span.start) && token.span == span)
    }

    fn check_brackets(&self, group: &Group, end: Span) -> Result<()> {
        let (before, inner) = (&self.output[..group.start], &self.output[group.start + 1..]);
        let span = group.span.to(end);
        if last(inner) == Tok::Row && self.gap == Gap::None {
            return Err(Problem::new(span, Ambiguous::EscapedBrace));
        }
        let is_list = inner.iter().any(|token| token.kind == Tok::Comma);
        let is_signed = matches!(inner[0].kind, Tok::Plus | Tok::Minus) && !is_list;
        if is_signed && last(before).ends_factor() && !awaits_part(before) && function_at_end(before).is_none() {
            return Err(Problem::new(span, Ambiguous::BracedTerm));
        }
        // An `\E` or a `\Var` that the manuscript does not define is presumably a macro with an argument.
        let takes_argument = matches!(before.last(), Some(Token { kind: Tok::Function(function), span, .. })
            if !matches!(*function, Function::Sum | Function::Product | Function::EXP | Function::DETERMINANT | Function::Gradient)
 && !function.is_elementary() && !function.is_extremum() && self.is_own_command(*span));
        if self.is_typeset && !awaits_part(before) && !takes_argument {
            let several_terms = has_several_terms(&inner[usize::from(is_signed)..]);
            self.check_unprinted(group, span, several_terms, function_at_end(before).is_some())?;
        }
        Ok(())
    }
}
