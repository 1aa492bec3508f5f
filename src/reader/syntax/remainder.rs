//! Parts a side such as `b (1 + O(g))` into what it is without the remainder, `b`, and the order of that, `b g`.

use super::problem::BadStatement;
use super::{Expr, Landau, Problem, Result, Term};

pub struct Expansion {
    /// Absent if the remainder is all there is.
    pub main: Option<Expr>,
    pub landau: Landau,
    pub order: Expr,
    /// What stands in the brackets of the `O`.
    pub inner: Expr,
}

impl Expr {
    /// Nothing if it has no remainder among its terms and their factors.
    pub fn expansion(&self) -> Result<Option<Expansion>> {
        let parts = match &self.term {
            Term::Remainder(landau, inner) => {
                let (order, inner) = ((**inner).clone(), (**inner).clone());
                return Ok(Some(Expansion { main: None, landau: *landau, order, inner }));
            }
            Term::Add(parts) | Term::Product(parts) => &parts[..],
            Term::Negate(part) => std::slice::from_ref(&**part),
            Term::Fraction(parts) => &parts[..1],
            _ => &[],
        };
        let mut found = None;
        for (at, part) in parts.iter().enumerate() {
            let inner = crate::stack::maybe_grow(64 << 10, 1 << 20, || part.expansion())?;
            if inner.is_some_and(|inner| found.replace((at, inner)).is_some()) {
                return Err(Problem::new(part.span, BadStatement::SecondRemainder));
            }
        }
        let Some((at, inner)) = found else { return Ok(None) };
        Ok(Some(match &self.term {
            Term::Add(terms) => {
                let terms = terms[..at].iter().cloned().chain(inner.main).chain(terms[at + 1..].iter().cloned());
                let main = match <[Expr; 1]>::try_from(terms.collect::<Vec<_>>()) {
                    Ok([only]) => only,
                    Err(terms) => Expr::new(Term::Add(terms), self.span),
                };
                Expansion { main: Some(main), ..inner }
            }
            Term::Negate(_) => Expansion { main: inner.main.map(|main| self.with_part(at, main)), ..inner },
            _ => {
                let main = inner.main.map(|main| self.with_part(at, main));
                Expansion { main, order: self.with_part(at, inner.order), ..inner }
            }
        }))
    }

    fn with_part(&self, at: usize, part: Expr) -> Expr {
        let mut whole = self.clone();
        match &mut whole.term {
            Term::Product(factors) => factors[at] = part,
            Term::Fraction(parts) => parts[at] = part,
            Term::Negate(operand) => **operand = part,
            _ => unreachable!("nothing else scales a remainder"),
        }
        whole
    }
}
