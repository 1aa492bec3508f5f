//! A whole statement: its kind, its sides, its `where` and its conditions.

use itertools::Itertools;

use super::compact::Parts;
use super::{Builder, Value};
use crate::domain::{Condition, Range, Size};
use crate::model::scope::{Entry, Meaning};
use crate::model::{Comparison, Kind, NodeId, Property, Relation, Statement};
use crate::syntax::{Assertion, Chain, Expr, Problem, Result, Span, Term, limits};

impl<'a> Builder<'a> {
    /// Without a kind, the relations decide it.
    pub fn statement(mut self, kind: Option<Kind>, assertion: &'a Assertion, place: Span) -> Result<Statement> {
        loop {
            let deferred = self.deferred.len();
            match self.parts(kind, assertion) {
                Err(_) if self.deferred.len() > deferred => {
                    self = Self { deferred: self.deferred, ..Self::new(self.sources, self.setting) };
                }
                parts => return self.compact(parts?, place),
            }
        }
    }

    pub fn check_assumptions(mut self, new: &[Chain]) -> Result<()> {
        let (mut range, mut bounds) = (Vec::new(), Vec::new());
        for chain in self.setting.assumptions.iter().map(AsRef::as_ref).chain(new) {
            self.conditions(chain, &mut range, &mut bounds)?;
        }
        let span = new[0].sides[0].span;
        if let Some(symbol) = self.symbols.first() {
            let message = format!("`assume` is for dimensions, and `{}` is none", symbol.name.name.ascii);
            return Err(
                Problem::new(span, message).hint("declare a scalar `positive`, or bound it in the `if` of a statement")
            );
        }
        if Range::from_iter(range).is_empty() {
            Err(Problem::new(span, "the assumptions contradict each other"))
        } else {
            Ok(())
        }
    }

    fn parts(&mut self, kind: Option<Kind>, assertion: &'a Assertion) -> Result<Parts> {
        let chain = &assertion.chain;
        let inequality = chain.relations.iter().find(|link| link.0 != Relation::Equal).map(|link| link.1);
        let implied = match chain.relations[..] {
            [] => Kind::Derive,
            _ => inequality.map_or(Kind::Claim, |_| Kind::Test),
        };
        let (stated, kind) = (kind.is_some(), kind.unwrap_or(implied));
        check_kind(kind, chain, inequality)?;
        assertion.fixed.iter().try_for_each(|(name, value)| self.fix(name, value))?;
        let sides = self.sides(chain, inequality)?;
        let samples = kind == Kind::Test || inequality.is_some() || (kind == Kind::Derive && !stated);
        if let Some(span) = self.numerical.filter(|_| !samples) {
            let hint =
                "it belongs in a `test`, or in the `refute` of an inequality; for a matrix, _F is the Frobenius norm";
            return Err(
                Problem::new(span, format!("{} can only be evaluated numerically", self.quoted(span))).hint(hint)
            );
        }
        let relations = chain.relations.iter().map(|link| link.0).collect();
        let range_is_stated = !assertion.conditions.is_empty() || !self.setting.assumptions.is_empty();
        let mut parts =
            Parts { kind, sides, relations, range_is_stated, stated: vec![], background: vec![], bounds: vec![] };
        assertion
            .conditions
            .iter()
            .try_for_each(|chain| self.conditions(chain, &mut parts.stated, &mut parts.bounds))?;
        for chain in &self.setting.assumptions {
            self.conditions(chain, &mut parts.background, &mut parts.bounds)?;
        }
        // A value that the statement does not use can still be wrong.
        assertion.fixed.iter().try_for_each(|(name, _)| self.value(name).map(drop))?;
        parts.background.append(&mut self.positive);
        Ok(parts)
    }

    fn fix(&mut self, name: &'a Expr, value: &'a Expr) -> Result<()> {
        let key = if let Term::Name(key) = &name.term { &**key } else { "" };
        let cause = match self.setting.get(key) {
            None => "it is not a declared name",
            Some(Entry { meaning: Meaning::Let(_), .. }) => "it is a `let`",
            Some(Entry { meaning: Meaning::Symbol(declaration, _), .. }) if declaration.law.is_some() => "it is random",
            _ if self.fixed.len() >= limits::CONDITIONS => {
                return Err(Problem::limit(name.span, "this `where` is too long", limits::CONDITIONS));
            }
            _ if self.fixed.insert(key, value).is_some() => "it has one already",
            _ => return Ok(()),
        };
        Err(Problem::new(name.span, format!("`where` cannot give {} a value: {cause}", self.quoted(name.span))))
    }

    fn sides(&mut self, chain: &Chain, inequality: Option<Span>) -> Result<Vec<NodeId>> {
        if let [only] = &chain.sides[..] {
            return Ok(vec![self.node(only)?]);
        }
        let (sides, _) = self.alike(&chain.sides, "compare")?;
        if inequality.is_some() {
            self.square(sides[0], chain.sides[0].span, "an inequality that is not between scalars")?;
        }
        Ok(sides)
    }

    /// Sorts the links of a condition into the linear ones and the others.
    fn conditions(&mut self, chain: &Chain, linear: &mut Vec<Condition>, others: &mut Vec<Comparison>) -> Result<()> {
        for ((first, second), &(relation, _)) in chain.sides.iter().tuple_windows().zip(&chain.relations) {
            let span = first.span.to(second.span);
            if linear.len() + others.len() >= limits::CONDITIONS {
                return Err(Problem::limit(span, "there are too many conditions", limits::CONDITIONS));
            }
            let (left, right) = (self.condition_side(first)?, self.condition_side(second)?);
            let Some((minuend, subtrahend)) = self.linear(left).zip(self.linear(right)) else {
                self.check_bound(left, relation, right, span)?;
                others.push(Comparison { left, relation, right });
                continue;
            };
            let (excess, zero) = (minuend.plus(subtrahend.negated()).cleared().size(span)?, Size::default());
            linear.extend(match relation {
                Relation::Greater => vec![Condition::greater(&excess, &zero)],
                Relation::Less => vec![Condition::greater(&zero, &excess)],
                Relation::AtLeast => vec![Condition::at_least(&excess, &zero)],
                Relation::AtMost => vec![Condition::at_least(&zero, &excess)],
                Relation::Equal => vec![Condition::at_least(&excess, &zero), Condition::at_least(&zero, &excess)],
            });
        }
        Ok(())
    }

    fn condition_side(&mut self, side: &Expr) -> Result<NodeId> {
        let node = self.scalar(side, "each side of a condition")?;
        self.not_random(Value::Sized(node), side.span).map(|_| node)
    }

    /// Refuses a bound that asks for a negative value of what cannot be negative.
    fn check_bound(&mut self, left: NodeId, relation: Relation, right: NodeId, span: Span) -> Result<()> {
        let (small, large) =
            if matches!(relation, Relation::Greater | Relation::AtLeast) { (right, left) } else { (left, right) };
        let is_positive = self.has_property(small, Property::Positive);
        let strict = is_positive || matches!(relation, Relation::Less | Relation::Greater);
        let zero = num_rational::BigRational::default();
        if self.constant(large).is_some_and(|most| most < zero || (strict && most == zero))
            && self.is_semidefinite(small)
        {
            return Err(Problem::new(span, "this condition never holds"));
        }
        Ok(())
    }
}

fn check_kind(kind: Kind, chain: &Chain, inequality: Option<Span>) -> Result<()> {
    match (kind, chain.relations.first(), inequality) {
        (Kind::Derive, Some(&(_, span)), _) => {
            Err(Problem::new(span, "`derive` takes a formula, not a comparison").hint("judge an equation with `claim`"))
        }
        (Kind::Derive, None, _) => Ok(()),
        (_, None, _) => Err(Problem::new(chain.sides[0].span, "this statement has no relation, such as `=`")
            .hint("ask for a closed form with `derive`")),
        (Kind::Claim, _, Some(span)) => {
            Err(Problem::new(span, "a `claim` is proved exactly, and so cannot be an inequality")
                .hint("check it numerically with `test`"))
        }
        _ => Ok(()),
    }
}
