//! Whether plain braces are brackets. They are not printed, so those that serve TeX alone must not group.

use super::Reader;
use super::groups::Group;
use crate::syntax::token::{Gap, Tok, Token, before_argument};
use crate::syntax::{Function, Problem, Result, Span, words};

fn last(tokens: &[Token]) -> Tok {
    tokens.last().map_or(Tok::End, |token| token.kind)
}

fn is_script(kind: Tok) -> bool {
    matches!(kind, Tok::Caret | Tok::Underscore)
}

/// Whether what follows these tokens is a part of a fraction or a root.
fn awaits_part(before: &[Token]) -> bool {
    matches!(last(before), Tok::Fraction | Tok::Root) || before_argument(before).map(last) == Some(Tok::Fraction)
}

/// Whether these tokens end in the name of a function, perhaps with a script.
fn ends_in_function(before: &[Token]) -> bool {
    let name = match before_argument(before) {
        Some([name @ .., mark]) if is_script(mark.kind) => name,
        _ => before,
    };
    matches!(last(name), Tok::Function(function) if function != Function::Sum)
}

/// Whether a sign or a relation stands outside all brackets and scripts.
fn has_several_terms(tokens: &[Token]) -> bool {
    let (mut depth, mut before) = (0, Tok::End);
    tokens.iter().any(|token| {
        depth += token.kind.nesting();
        let parts = matches!(token.kind, Tok::Plus | Tok::Minus) || token.kind.is_relation();
        !is_script(std::mem::replace(&mut before, token.kind)) && parts && depth == 0
    })
}

impl Reader<'_> {
    /// The opening brace is in the output, and the closing one is not.
    pub(super) fn finish_braces(&mut self, group: &Group, end: Span) -> Result<()> {
        let start = group.start;
        if self.follows_script(start) {
            self.finish_script(start, end);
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

    fn finish_script(&mut self, start: usize, end: Span) {
        match self.output[start + 1..] {
            // An empty script is none, and must not take what follows.
            [] => return self.output.truncate(start - 1),
            // `^{*T}` is `^* ^{T}`.
            [Token { kind: Tok::Star, .. }, _, ..] if self.output[start - 1].kind == Tok::Caret => {
                self.output.swap(start, start + 1);
                self.output.insert(start + 1, self.output[start - 1]);
            }
            _ => {}
        }
        self.push(Tok::Close(b'{'), end);
    }

    /// Those of `{}`, `{+}`, `{\rm tr}`, `{x}_1`, `{\bf xx}^T` and `{\color{red} + 1}` do.
    fn vanishes(&self, group: &Group) -> bool {
        let (before, inner) = (&self.output[..group.start], &self.output[group.start + 1..]);
        let from_macro = self.sources.text(group.span) != "{";
        match inner {
            [] => true,
            [only] if only.kind.is_operator() || matches!(only.kind, Tok::Function(_)) => true,
            _ if awaits_part(before) => false,
            _ if words::find(words::FUNCTIONS, &self.word(group.start + 1)).is_some() => true,
            [letter] | [letter, Token { kind: Tok::Accent(_), .. }] if letter.kind.is_letter() => {
                let after_name = !before.is_empty() && !last(before).is_operator() && last(before).nesting() <= 0;
                let in_command =
                    self.groups.last().is_some_and(|outer| outer.wrap.is_some() && outer.start == group.start);
                group.switches || from_macro || in_command || !after_name || self.peek() == Tok::Underscore
            }
            // The power of `\tr{\bf AB}^2` is printed on a letter, not on the trace.
            _ if ends_in_function(before) => (group.switches || from_macro) && self.peek() == Tok::Caret,
            _ => group.switches || (from_macro && has_several_terms(inner)),
        }
    }

    fn check_brackets(&self, group: &Group, end: Span) -> Result<()> {
        let (before, inner) = (&self.output[..group.start], &self.output[group.start + 1..]);
        let span = group.span.to(end);
        if last(inner) == Tok::Row && self.gap == Gap::None {
            return Err(Problem::new(span, "this is ambiguous: the end of a row, or a brace escaped for Markdown")
                .hint("write \\lbrace and \\rbrace"));
        }
        let is_signed = matches!(inner[0].kind, Tok::Plus | Tok::Minus);
        if is_signed && last(before).ends_factor() && !awaits_part(before) && !ends_in_function(before) {
            return Err(Problem::new(span, "this is ambiguous: a factor, or as it is printed, a further term")
                .hint("write round brackets for a factor, and no braces for a term"));
        }
        Ok(())
    }
}
