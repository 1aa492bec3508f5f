//! Which members of random families the term of a recursion has met. Later ones are independent of it.

use itertools::Itertools;

use crate::domain::Size;
use crate::form::{Form, Letter, Meaning, Recursion, Slot};
use crate::model::SymbolId;
use crate::normal::Algebra;
use crate::{Exact, Stop};

pub(super) fn irregular() -> Stop {
    Stop::unsupported("the mean is found step by step only where each step takes the next members of its families")
}

#[derive(Default)]
pub(super) struct Schedule {
    /// After `k` steps it has no member past `k + lead`, other than those that it names by number.
    pub lead: i64,
    /// The greatest lead of it and of the recursions inside it.
    pub deepest: i64,
    /// The families of which each step takes a new member.
    pub stepped: Vec<SymbolId>,
    /// The families of which a random index picks a member.
    picked: Vec<SymbolId>,
    /// Its starts and updates, and those of the recursions inside it.
    pub forms: Vec<Form>,
}

impl Schedule {
    pub fn of(algebra: &Algebra, recursion: &Recursion) -> Exact<Self> {
        let (alphabet, mut schedule, mut leads) = (&algebra.alphabet, Self::default(), Vec::new());
        schedule.forms = [&recursion.starts[..], &recursion.updates].concat();
        let ahead = |position: &Size| (position - &Size::dim(recursion.counter)).as_literal();
        let mut inner_leads = Vec::new();
        for part in schedule.forms.iter().flat_map(|form| alphabet.parts_of(form)).unique().collect_vec() {
            let is_random = alphabet.mentions(&[part], |inner| algebra.law_of(inner).is_some());
            match alphabet.meaning(part) {
                Meaning::Member(family, Slot::At(_)) => schedule.picked.push(*family),
                Meaning::Member(family, slot @ Slot::Step(_)) if is_random => {
                    leads.push(alphabet.position(*slot).as_ref().and_then(ahead).ok_or_else(irregular)?);
                    schedule.stepped.push(*family);
                }
                Meaning::Iterate { recursion: inner, steps, .. } => {
                    let inner = Self::of(algebra, inner)?;
                    match ahead(steps) {
                        Some(ahead) => leads.push(ahead + inner.lead),
                        None if !inner.stepped.is_empty() => return Err(irregular()),
                        None => {}
                    }
                    inner_leads.push(inner.deepest);
                    schedule.absorb(inner);
                }
                _ => {}
            }
        }
        schedule.lead = leads.into_iter().max().unwrap_or(0);
        schedule.deepest = inner_leads.into_iter().fold(schedule.lead, i64::max);
        Ok(schedule)
    }

    pub fn absorb(&mut self, other: Self) {
        self.stepped.extend(other.stepped);
        self.picked.extend(other.picked);
        self.forms.extend(other.forms);
    }

    /// The last member of a stepped family that its forms or laws name by number. An error if they, or `explicit`, use
    /// such a family in any other way. A family that the law of a stepped one follows member by member is stepped too.
    pub fn last_named(&mut self, algebra: &Algebra, explicit: &Form) -> Exact<Option<i64>> {
        let alphabet = &algebra.alphabet;
        let hidden = self.forms.iter().flat_map(|form| alphabet.parts_of(form)).collect_vec();
        let visible = alphabet.parts_of(explicit);
        let owners = |parts: &[Letter]| parts.iter().filter_map(|&part| alphabet.meaning(part).owner()).collect_vec();
        let mut pending = [owners(&hidden), owners(&visible)].concat();
        let (mut seen, mut following, mut in_laws) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(symbol) = pending.pop() {
            let Some(law) = algebra.laws.distributions.get(&symbol).filter(|_| !seen.contains(&symbol)) else {
                continue;
            };
            seen.push(symbol);
            for part in law.arguments().iter().flat_map(|argument| alphabet.parts_of(argument)) {
                pending.extend(alphabet.meaning(part).owner());
                match *alphabet.meaning(part) {
                    Meaning::Member(family, slot) if algebra.laws.indices.get(&symbol) == Some(&slot) => {
                        following.push((symbol, family))
                    }
                    _ => in_laws.push(part),
                }
            }
        }
        while let Some(&(child, parent)) = following.iter().find(|pair| {
            self.stepped.contains(&pair.0) != self.stepped.contains(&pair.1)
                && algebra.laws.distributions.contains_key(&pair.1)
        }) {
            self.stepped.extend([child, parent]);
        }
        let is_stepped =
            |part: &&Letter| alphabet.meaning(**part).owner().is_some_and(|owner| self.stepped.contains(&owner));
        let slot = |part: &Letter| alphabet.meaning(*part).slot();
        let is_plain = |part| matches!(slot(part), Some(Slot::Named(_) | Slot::Step(_) | Slot::All));
        let number = |part| if let Some(Slot::Named(number)) = slot(part) { Some(number) } else { None };
        // A law does not move with the steps, so what it names must lie before all of them.
        if !hidden.iter().chain(&visible).filter(is_stepped).all(is_plain)
            || in_laws.iter().filter(is_stepped).any(|part| number(part).is_none())
            || self.picked.iter().any(|family| self.stepped.contains(family))
        {
            return Err(irregular());
        }
        Ok(hidden.iter().chain(&in_laws).filter(is_stepped).filter_map(number).max())
    }
}
