//! What an expression comes to, and how `I` and `0` get their sizes from their neighbours.

use num_traits::One;

use super::draft::Draft;
use crate::domain::{Shape, Size};
use crate::model::{NodeId, Op};
use crate::syntax::problem::{Action, BadLaw, BadShape, Extent, Hint, Role, Shaped};
use crate::syntax::{Problem, Result, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Sized(NodeId),
    /// `I`, times this scalar if there is one, whose size the context will give.
    Identity(Option<NodeId>),
    /// A bare `0`, which fits any shape.
    Zero,
}

/// A value with the text that it came from.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    pub span: Span,
}

impl Value {
    pub fn node(self) -> Option<NodeId> {
        if let Value::Sized(node) | Value::Identity(Some(node)) = self { Some(node) } else { None }
    }

    pub fn at(self, span: Span) -> Operand {
        Operand { value: self, span }
    }

    pub fn is_random(self, draft: &Draft) -> bool {
        self.node().is_some_and(|node| !draft.random(node).is_empty())
    }

    pub fn is_complex(self, draft: &Draft) -> bool {
        self.node().is_some_and(|node| draft.is_complex(node))
    }

    /// Whether it is more than a scalar or a bare `0`.
    pub fn is_matrix(self, draft: &Draft) -> bool {
        if let Value::Sized(node) = self { !draft.shape(node).is_scalar() } else { self != Value::Zero }
    }

    /// Its node, or for `c I` that of `c`.
    pub fn coefficient(self, draft: &mut Draft) -> NodeId {
        self.node().unwrap_or_else(|| draft.integer((self != Value::Zero).into()))
    }

    /// Applies a function for which f(c I) = f(c) I.
    pub fn map(self, draft: &mut Draft, f: impl FnOnce(&mut Draft, NodeId) -> Result<NodeId>) -> Result<Value> {
        let operand = self.coefficient(draft);
        f(draft, operand).map(|node| self.with_coefficient(node))
    }

    pub fn with_coefficient(self, node: NodeId) -> Value {
        if let Value::Identity(_) = self { Value::Identity(Some(node)) } else { Value::Sized(node) }
    }

    pub fn negated(self, draft: &mut Draft) -> Value {
        if self == Value::Zero {
            return self;
        }
        let node = self.coefficient(draft);
        self.with_coefficient(draft.like(Op::Negate(node), node))
    }

    /// A node of that shape, if it can be one.
    pub fn fit(self, draft: &mut Draft, shape: &Shape) -> Option<NodeId> {
        match self {
            Value::Sized(node) if draft.same_shape(draft.shape(node), shape) => Some(node),
            Value::Sized(node) => draft.with_zero_columns(node, &shape.cols).filter(|&node| draft.shape(node) == shape),
            _ if shape.is_scalar() => Some(self.coefficient(draft)),
            Value::Zero => Some(draft.add(Op::Zero, shape.clone())),
            Value::Identity(_) if !draft.is_square(shape) => None,
            Value::Identity(None) => Some(draft.identity(&shape.rows)),
            Value::Identity(Some(scalar)) => Some(match *draft.op(scalar) {
                Op::Negate(opposite) => {
                    let multiple = multiple_of_identity(draft, opposite, &shape.rows);
                    draft.like(Op::Negate(multiple), multiple)
                }
                _ => multiple_of_identity(draft, scalar, &shape.rows),
            }),
        }
    }
}

fn multiple_of_identity(draft: &mut Draft, scalar: NodeId, size: &Size) -> NodeId {
    let identity = draft.identity(size);
    let factors = match draft.op(scalar) {
        Op::Number(value) if value.is_one() => return identity,
        Op::Product(factors) if factors.iter().all(|&factor| draft.shape(factor).is_scalar()) => &factors[..],
        _ => &[scalar],
    };
    draft.like(Op::Product([factors, &[identity]].concat()), identity)
}

impl Operand {
    pub fn shaped(self, draft: &Draft) -> Shaped {
        let shape = match self.value {
            Value::Sized(node) => draft.model.extent(draft.shape(node)),
            Value::Identity(_) => Extent::Square,
            Value::Zero => Extent::Zero,
        };
        Shaped { span: self.span, text: draft.excerpt(self.span), shape }
    }

    /// Its node, where no neighbour gives it a shape.
    pub fn sized(self, draft: &mut Draft) -> Result<NodeId> {
        if let Value::Identity(_) = self.value {
            return Err(Problem::new(self.span, BadShape::UnsizedIdentity));
        }
        Ok(self.value.coefficient(draft))
    }

    pub fn scalar(self, draft: &mut Draft, role: Role) -> Result<NodeId> {
        match self.value {
            Value::Sized(node) if draft.shape(node).is_scalar() => Ok(node),
            Value::Zero => Ok(draft.integer(0)),
            _ => Err(Problem::new(self.span, BadShape::NotScalar { role, found: self.shaped(draft) })),
        }
    }

    pub fn check_square(self, draft: &Draft, role: Role) -> Result<()> {
        if matches!(self.value, Value::Sized(node) if !draft.is_square(draft.shape(node))) {
            return Err(Problem::new(self.span, BadShape::NotSquare { role, found: self.shaped(draft) }));
        }
        Ok(())
    }

    pub fn not_random(self, draft: &Draft) -> Result<Self> {
        if self.value.is_random(draft) {
            return Err(Problem::new(self.span, BadLaw::Random { text: draft.excerpt(self.span) }));
        }
        Ok(self)
    }

    /// Its node with the shape of `other`.
    pub fn shaped_like(self, draft: &mut Draft, other: Operand, action: Action) -> Result<NodeId> {
        let wanted = if let Value::Sized(node) = other.value { draft.shape(node).clone() } else { Shape::scalar() };
        self.value.fit(draft, &wanted).ok_or_else(|| {
            let (left, right) = (other.shaped(draft), self.shaped(draft));
            let problem = Problem::new(self.span, BadShape::Different { action, left, right });
            let Value::Sized(node) = self.value else { return problem };
            let shape = draft.shape(node);
            if shape.transposed() == wanted {
                problem.hint(Hint::MissingTranspose)
            } else if shape.is_square() && wanted.is_square() && (shape.is_scalar() || wanted.is_scalar()) {
                problem.hint(Hint::MissingIdentity)
            } else {
                problem
            }
        })
    }
}

/// The operand that decides what several of one shape are: the first with a size, or else a multiple of `I`.
pub(super) fn leading(draft: &Draft, operands: &[Operand]) -> Operand {
    let sized = operands.iter().filter(|operand| matches!(operand.value, Value::Sized(_)));
    let sized = sized.min_by_key(|operand| operand.value.node().is_some_and(|node| draft.ends_in_zero(node)));
    *sized.or_else(|| operands.iter().find(|operand| operand.value != Value::Zero)).unwrap_or(&operands[0])
}

/// Brings operands to one shape. If none has a size, these are the scalars in front of `I`.
pub(super) fn of_one_shape(draft: &mut Draft, operands: &[Operand], action: Action) -> Result<Vec<NodeId>> {
    let leading = leading(draft, operands);
    operands.iter().map(|operand| operand.shaped_like(draft, leading, action)).collect()
}

pub(super) fn sum(draft: &mut Draft, terms: &[Operand]) -> Result<Value> {
    let nodes = of_one_shape(draft, terms, Action::Add)?;
    let first = nodes[0];
    Ok(leading(draft, terms).value.with_coefficient(draft.like(Op::Add(nodes), first)))
}
