//! Turns the tree of one statement into its graph: names are looked up, `let`s expanded and shapes checked.

mod allowance;
mod alternatives;
mod ambiguity;
mod averages;
mod bindings;
mod blocks;
mod bounds;
mod calculus;
mod capture;
mod caveats;
mod chain;
mod compact;
mod complex;
mod conditional;
mod conditions;
mod counts;
mod draft;
mod entries;
mod extents;
mod folds;
mod functions;
mod indices;
mod inference;
mod laws;
mod lets;
mod linear;
mod markov;
mod marks;
mod members;
mod moments;
mod names;
mod numbering;
mod open_sizes;
mod parameters;
mod powers;
mod product;
mod properties;
mod rates;
mod recursions;
mod restrictions;
mod semidefinite;
mod sizes;
mod starts;
mod statement;
mod structure;
mod sums;
mod symbols;
mod value;

use itertools::Itertools;

pub(super) use self::allowance::Allowance;
use self::allowance::Work;
use self::bindings::Bindings;
pub(super) use self::conditional::as_covariance;
use self::draft::Draft;
use self::indices::Indices;
use self::inference::Inferred;
use self::product::Product;
pub(super) use self::statement::{check_assumptions, check_declaration, statement};
use self::symbols::Symbols;
use self::value::{Operand, Value};
use super::scope::Setting;
use super::{NodeId, Op};
use crate::domain::{Shape, Size};
use crate::syntax::problem::{Ambiguous, BadIndex, BadStatement, Hint, Role};
use crate::syntax::{Expr, NormKind, Problem, Result, Sources, Span, Term};

/// Those of the factors of a product.
type Values = smallvec::SmallVec<[Value; 8]>;

/// What a statement is read in.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub sources: &'a Sources,
    pub setting: &'a Setting,
    pub allowance: &'a Allowance,
    /// The places that get their other reading.
    pub chosen: &'a [Span],
}

/// Walks a tree, and hands the values of its parts to the rule for each form.
struct Builder<'a> {
    setting: &'a Setting,
    chosen: &'a [Span],
    draft: Draft<'a>,
    symbols: Symbols<'a>,
    bindings: Bindings<'a>,
    indices: Indices,
    inferred: Inferred<'a>,
    work: Work<'a>,
    complex_ambiguities: complex::ComplexAmbiguities,
    recursions: recursions::Recursions<'a>,
    /// Whether the statement has a rate, and so may have an infinite sum.
    has_rate: bool,
    /// Whether it has conditions, which may make the base of a real power positive.
    has_conditions: bool,
}

impl<'a> Builder<'a> {
    fn new(Context { sources, setting, allowance, chosen }: Context<'a>) -> Self {
        let (symbols, bindings, indices, inferred, complex_ambiguities) = Default::default();
        Self {
            setting,
            chosen,
            draft: Draft::new(sources),
            symbols,
            bindings,
            indices,
            inferred,
            complex_ambiguities,
            recursions: Default::default(),
            work: Work::new(allowance),
            has_rate: false,
            has_conditions: !setting.assumptions.is_empty(),
        }
    }

    /// One with the same values from `where`, whose work leaves no trace in this one.
    fn apart(&self) -> Self {
        let (mut symbols, mut bindings, indices, inferred, complex_ambiguities): (Symbols, Bindings, _, _, _) =
            Default::default();
        (symbols.fixed, bindings.free) = (self.symbols.fixed.clone(), bindings::Free::Any);
        let (draft, work) = (Draft::new(self.draft.sources), self.work.clone());
        Self {
            setting: self.setting,
            chosen: self.chosen,
            draft,
            symbols,
            bindings,
            indices,
            inferred,
            work,
            complex_ambiguities,
            recursions: Default::default(),
            has_rate: self.has_rate,
            has_conditions: self.has_conditions,
        }
    }

    fn operand(&mut self, expr: &Expr) -> Result<Operand> {
        let operand = self.operand_or_index(expr)?;
        if indices::is_random_index(self, expr, operand.value) {
            return Err(Problem::new(expr.span, BadIndex::AsValue { name: self.draft.excerpt(expr.span) }));
        }
        Ok(operand)
    }

    /// What a mean lists may also be a random index.
    fn operand_or_index(&mut self, expr: &Expr) -> Result<Operand> {
        self.work.enter(self.draft.size(), expr.span)?;
        let value = crate::stack::maybe_grow(128 << 10, 2 << 20, || {
            let other = alternatives::chosen(self, expr);
            self.term(other.as_ref().unwrap_or(expr))
        });
        self.work.leave();
        let operand = Operand { value: value?, span: expr.span };
        caveats::check(self, expr, operand.value);
        alternatives::list(self, expr, operand.value);
        operand.value.node().map_or(Ok(()), |node| self.draft.check_limits(node, expr.span))?;
        Ok(operand)
    }

    fn operands(&mut self, exprs: &[Expr]) -> Result<Vec<Operand>> {
        exprs.iter().map(|expr| self.operand(expr)).try_collect()
    }

    /// An expression that has a shape of its own.
    fn node(&mut self, expr: &Expr) -> Result<NodeId> {
        self.operand(expr)?.sized(&mut self.draft)
    }

    /// `role` is the subject of "must be a scalar".
    fn scalar(&mut self, expr: &Expr, role: Role) -> Result<NodeId> {
        self.operand(expr)?.scalar(&mut self.draft, role)
    }

    fn size(&mut self, expr: &Expr) -> Result<Size> {
        let node = self.scalar(expr, Role::Size)?;
        sizes::size(&self.draft, node, expr.span)
    }

    /// That of `I_n`, `ones_n` or `commutation(m, n)`.
    fn written_size(&mut self, expr: &Expr) -> Result<Size> {
        self.size(expr).inspect(|size| self.draft.require_positive(size))
    }

    /// Builds what a declaration says, which no index or other bound name can change.
    fn unbound<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.bindings);
        let result = build(self);
        self.bindings = outer;
        result
    }

    fn term(&mut self, expr: &Expr) -> Result<Value> {
        let node = match &expr.term {
            Term::Integer(0) | Term::Zero(None) => return Ok(Value::Zero),
            Term::Zero(Some(sides)) => {
                let [rows, cols] = sides.each_ref().map(|size| self.unbound(|builder| builder.written_size(size)));
                self.draft.zero(&Shape { rows: rows?, cols: cols? })
            }
            Term::Integer(value) => self.draft.integer((*value).into()),
            Term::Number(value) => self.draft.scalar(Op::Number((**value).clone())),
            Term::Name(key) => {
                return names::value(self, key, expr.span)
                    .map(|value| recursions::with_shape(self, key, value, expr.span));
            }
            Term::Index(index) => counts::index(self, index, expr.span)?,
            Term::Factorial(of, stride) => {
                let of = counts::count(self, of, Role::Factorial)?;
                self.draft.scalar(Op::Factorial { of, stride: *stride })
            }
            Term::Member(member) => {
                return members::member(self, &member.0, &member.1, &[], expr.span)
                    .inspect(|&value| capture::note_use(self, value, expr.span, None));
            }
            Term::Apply(call) => return lets::apply(self, &call.0, &call.1, expr.span),
            Term::Identity(None) => return Ok(Value::Identity(None)),
            Term::Identity(Some(size)) => {
                let size = self.unbound(|builder| builder.written_size(size))?;
                self.draft.identity(&size)
            }
            Term::Ones(size) => entries::ones(self, size.as_deref(), expr.span)?,
            Term::Unit(at) => entries::unit(self, at, expr.span)?,
            Term::Delta(pair) => entries::delta(self, pair, expr.span)?,
            Term::Entry(entry) => return entries::entry(self, entry, expr.span),
            Term::Blocks(rows) => blocks::blocks(self, rows)?,
            Term::Add(terms) => return self.operands(terms).and_then(|terms| value::sum(&mut self.draft, &terms)),
            Term::Negate(operand) => return Ok(self.operand(operand)?.value.negated(&mut self.draft)),
            Term::Product(factors) => return self.product(factors),
            Term::Divisor(_) | Term::Hadamard(_) | Term::Kronecker(_) => unreachable!("a product reads these"),
            Term::Fraction(parts) => {
                let (numerator, divisor) = (self.operand(&parts[0])?.value, self.divisor(&parts[1])?);
                return numerator.map(&mut self.draft, |draft, node| Ok(draft.like(Op::Divide(node, divisor), node)));
            }
            Term::Marked(operand, mark) => return marks::marked(self, operand, *mark, expr.span),
            Term::ImaginaryUnit { is_plain } => complex::unit(self, *is_plain, expr.span)?,
            Term::Power(parts) => return self.power(&parts[0], &parts[1]),
            Term::Inner(pair) => self.operands(&pair[..]).and_then(|pair| product::inner(&mut self.draft, &pair))?,
            Term::Norm(norm) => match &norm.1 {
                NormKind::Weighted(weight) => {
                    let square = self.quadratic_form(&norm.0, weight)?;
                    powers::root(&mut self.draft, square, expr.span)?
                }
                kind => {
                    self.operand(&norm.0).and_then(|inner| powers::norm(&mut self.draft, inner, kind, expr.span))?
                }
            },
            Term::Call(call) => {
                let build = |builder: &mut Self| functions::call(builder, call, expr.span);
                return recursions::in_call(self, call, |builder| averages::with_bound_variables(builder, call, build));
            }
            Term::Sum(sum) => return sums::sum(self, sum, expr.span),
            Term::Pi => self.draft.scalar(Op::Pi),
            Term::Infinity => return Err(chain::misplaced_infinity(expr.span)),
            Term::Remainder(..) => {
                return Err(Problem::new(expr.span, BadStatement::MisplacedRemainder));
            }
        };
        Ok(Value::Sized(node))
    }

    fn product(&mut self, factors: &[Expr]) -> Result<Value> {
        let (mut values, mut whole) = (Values::new(), None);
        let sides = factors.chunk_by(|_, next| !matches!(next.term, Term::Kronecker(_)));
        let is_kronecker = sides.clone().nth(1).is_some();
        for side in sides {
            let (first, span) = (values.len(), side[0].span.to(side[side.len() - 1].span));
            let right = self.plain_product(side, &mut values)?.at(span);
            if is_kronecker && values[first..].iter().filter(|value| value.is_matrix(&self.draft)).count() > 1 {
                return Err(Problem::new(span, Ambiguous::Kronecker));
            }
            whole = Some(match whole {
                Some(left) => structure::kronecker(self, left, right)?.at(factors[0].span.to(span)),
                None => right,
            });
        }
        complex::check_split_parts(self, factors)?;
        ambiguity::check_product(self, factors, &values).map(|()| whole.expect("a product has a factor").value)
    }

    /// A product with no `⊗` between its factors. Their values are added to `values`.
    fn plain_product(&mut self, factors: &[Expr], values: &mut Values) -> Result<Value> {
        let mut product = Product::default();
        for (at, factor) in factors.iter().enumerate() {
            if let Term::Divisor(divisor) = &factor.term {
                let divisor = self.divisor(divisor)?;
                product.divide(&mut self.draft, divisor);
                values.push(Value::Sized(divisor));
                continue;
            }
            let mut operand = match &factor.term {
                Term::Hadamard(right) | Term::Kronecker(right) => self.operand(right)?,
                _ => self.operand(factor)?,
            };
            values.push(operand.value);
            if let Term::Hadamard(_) = factor.term {
                let left =
                    std::mem::take(&mut product).finish(&mut self.draft)?.at(factors[0].span.to(factors[at - 1].span));
                operand = structure::hadamard(self, left, operand)?.at(left.span.to(operand.span));
            }
            product.multiply(&mut self.draft, operand)?;
        }
        let value = product.finish(&mut self.draft)?;
        if let (Value::Sized(node), Some(Value::Zero)) = (value, values.last()) {
            self.draft.mark_ends_in_zero(node);
        }
        Ok(value)
    }

    fn divisor(&mut self, divisor: &Expr) -> Result<NodeId> {
        let scalar = self.operand(divisor)?.scalar(&mut self.draft, Role::Divisor);
        scalar.map_err(|problem| problem.hint(Hint::OneDivisor))
    }

    fn power(&mut self, base: &Expr, exponent: &Expr) -> Result<Value> {
        let halves = match exponent.term {
            Term::Integer(whole) => 2 * i64::from(whole),
            _ => {
                let node = self.scalar(exponent, Role::Exponent)?;
                let Some(halves) = powers::halves(&self.draft, node) else {
                    return counts::power(self, base, exponent, node);
                };
                halves
            }
        };
        let halves = powers::check_exponent(halves, exponent.span)?;
        let (value, halves) = match &base.term {
            Term::Norm(norm) if let (NormKind::Weighted(weight), 0) = (&norm.1, halves % 4) => {
                (Value::Sized(self.quadratic_form(&norm.0, weight)?), halves / 2)
            }
            _ => (self.operand(base)?.value, halves),
        };
        value.map(&mut self.draft, |draft, node| powers::raised(draft, node, halves, base.span))
    }

    fn quadratic_form(&mut self, vector: &Expr, weight: &Expr) -> Result<NodeId> {
        let (vector, weight) = (self.operand(vector)?, self.operand(weight)?);
        powers::quadratic_form(&mut self.draft, vector, weight)
    }
}
