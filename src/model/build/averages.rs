//! `E`, `Var`, `Cov`, `cumulant` and `Pr`, and what each averages over.

use itertools::Itertools;

use super::{Builder, Value};
use crate::domain::Shape;
use crate::model::scope::Meaning;
use crate::model::{Averaged, Comparison, NodeId, Op, Relation, SymbolId};
use crate::syntax::{Call, Expr, LawName, Problem, Result, Span, Term};

impl Averaged {
    pub(super) fn symbol(self) -> SymbolId {
        let (Averaged::Symbol(symbol) | Averaged::Member(symbol, _)) = self;
        symbol
    }
}

impl Builder<'_> {
    pub(super) fn expectation(&mut self, call: &Call) -> Result<Value> {
        let body = self.value(&call.arguments[0])?;
        self.map(body, |builder, body| {
            let over = builder.over(call, &[body])?;
            Ok(builder.like(Op::Expect { over, body }, body))
        })
    }

    pub(super) fn covariance(&mut self, call: &Call, span: Span) -> Result<NodeId> {
        let nodes = call.arguments.iter().map(|argument| self.node(argument)).collect::<Result<Vec<_>>>()?;
        let (left, right) = (nodes[0], nodes[nodes.len() - 1]);
        if self.shape(left).cols != self.shape(right).cols {
            let shapes =
                call.arguments.iter().zip(nodes).map(|(argument, node)| self.shaped(argument.span, Value::Sized(node)));
            let message = format!("`Cov[u, v]` needs the product u v', but {}", shapes.format(", and "));
            return Err(Problem::new(span, message));
        }
        let (over, shape) = (self.over(call, &nodes)?, Shape::new(&self.shape(left).rows, &self.shape(right).rows));
        Ok(self.add(Op::Covariance { over, left, right }, shape))
    }

    pub(super) fn cumulant(&mut self, call: &Call) -> Result<NodeId> {
        let order = self.order(&call.arguments[0], "the order of a cumulant")?;
        let body = self.scalar(&call.arguments[1], "the argument of `cumulant`")?;
        let over = self.over(call, &[body])?;
        Ok(self.like(Op::Cumulant { over, order, body }, body))
    }

    pub(super) fn probability(&mut self, call: &Call, span: Span) -> Result<NodeId> {
        let Some(relation) = call.relation.filter(|&relation| relation != Relation::Equal) else {
            return Err(Problem::new(span, "the event of `Pr` must be an inequality"));
        };
        let role = "each side of an event";
        let (left, right) = (self.scalar(&call.arguments[0], role)?, self.scalar(&call.arguments[1], role)?);
        let over = self.over(call, &[left, right])?;
        Ok(self.numerical(Op::Probability { over, event: Comparison { left, relation, right } }, span))
    }

    /// The subscript, less what the bodies do not depend on; or without one, all that is random in them.
    fn over(&mut self, call: &Call, bodies: &[NodeId]) -> Result<Vec<Averaged>> {
        let random = bodies.iter().flat_map(|body| &self.facts[body.0].random).copied().sorted().dedup().collect_vec();
        let Some(subscript) = &call.over else { return Ok(random.into_iter().map(Averaged::Symbol).collect()) };
        let listed = subscript.iter().map(|name| self.averaged(name, &random)).collect::<Result<Vec<_>>>()?;
        for (name, averaged) in subscript.iter().zip(&listed).unique_by(|pair| pair.1) {
            self.check_frame(averaged.symbol(), &listed, name.span)?;
        }
        let is_whole = |family| listed.contains(&Averaged::Symbol(family));
        let covered = |member: &Averaged| matches!(*member, Averaged::Member(family, _) if is_whole(family));
        Ok(listed
            .iter()
            .copied()
            .sorted()
            .dedup()
            .filter(|item| random.contains(&item.symbol()) && !covered(item))
            .collect())
    }

    fn averaged(&mut self, name: &Expr, random: &[SymbolId]) -> Result<Averaged> {
        if let Term::Name(key) = &name.term {
            if key.ends_with('_') {
                return self.family(key, name.span).map(Averaged::Symbol);
            }
            let family = self.families.get(crate::syntax::family_key(key).as_str());
            let plain_occurs = random.iter().any(|symbol| self.symbols[symbol.0].name.key == **key);
            if family.is_some_and(|family| random.contains(family)) && !plain_occurs {
                let message =
                    format!("it is ambiguous whether `{key}` is the family or the single variable of that name");
                return Err(Problem::new(name.span, message).hint(format!("write `{key}_i` for the family")));
            }
        }
        let node = self.node(name)?;
        match *self.op(node) {
            Op::Symbol(symbol) if self.is_random(Value::Sized(node)) => Ok(Averaged::Symbol(symbol)),
            Op::Member(family, index) => Ok(Averaged::Member(family, index)),
            _ => Err(Problem::new(name.span, format!("{} is not a random variable", self.quoted(name.span)))
                .hint("a subscript lists names that are declared with `random`")),
        }
    }

    /// Given some of its vectors, the rest of a frame is not uniform.
    fn check_frame(&self, symbol: SymbolId, listed: &[Averaged], span: Span) -> Result<()> {
        let Meaning::Symbol(declaration, _) = &self.symbols[symbol.0].meaning else { return Ok(()) };
        if declaration.law.as_ref().is_none_or(|law| law.name != LawName::Orthonormal) {
            return Ok(());
        }
        let is_listed = |key: &str| listed.iter().any(|item| self.symbols[item.symbol().0].name.key == key);
        match declaration.items.iter().find(|item| !is_listed(&item.0.key)) {
            None => Ok(()),
            Some((other, _)) => {
                let message = format!(
                    "{} cannot be averaged without `{}`: they are orthonormal together",
                    self.quoted(span),
                    other.name.ascii
                );
                Err(Problem::new(span, message).hint("list all the vectors of that declaration"))
            }
        }
    }
}
