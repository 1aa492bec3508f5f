//! Brings each node of a graph into normal form, operands first.

use itertools::Itertools;
use num_bigint::BigInt;

use super::expectation::{Event, Integrator, Target};
use super::form::{Algebra, Form, Letter, Meaning, Quantity, Sign, Slot, Substitution};
use super::law::Distribution;
use super::need::Need;
use super::{Exact, Stop};
use crate::algebra::Fraction;
use crate::budget::Budget;
use crate::domain::{DimId, Range, Shape, Size};
use crate::model::{Averaged, Index, Law, Model, NodeId, Op, Property, SymbolId};

/// A longer divisor is not written out in entries to see whether it is zero.
const LONGEST_EXPANDED: usize = 8;

/// The closed forms of some nodes of a model, over one range.
pub(crate) struct Evaluation<'m> {
    pub model: &'m Model,
    /// Each of the model's dimensions, in terms of those that are left free.
    dims: Vec<Size>,
    pub(super) algebra: Algebra,
    forms: Vec<Option<Exact<Form>>>,
    pub(super) needs: Vec<Vec<Need>>,
    /// By node, if a journal is kept.
    pub(super) journals: Vec<Option<Vec<Event>>>,
    /// Families of which some expectation averages one member alone.
    singled_out: Vec<SymbolId>,
}

fn slot(index: Index) -> Slot {
    match index {
        Index::Named(number) => Slot::Named(number),
        Index::Bound(index) => Slot::Free(index),
    }
}

fn targets(over: &[Averaged]) -> Vec<Target> {
    let target = |averaged: &Averaged| match *averaged {
        Averaged::Symbol(symbol) => (symbol, None),
        Averaged::Member(family, index) => (family, Some(slot(index))),
    };
    over.iter().map(target).collect()
}

impl<'m> Evaluation<'m> {
    /// Evaluates `roots` and the values of tied symbols. A node that has no closed form keeps the reason.
    pub fn new(model: &'m Model, roots: &[NodeId], dims: &[Size], range: &Range, budget: &Budget) -> Exact<Self> {
        Self::with_journals(model, roots, dims, range, budget, Vec::new())
    }

    /// The same, with a record of each step for a derivation.
    pub fn recorded(model: &'m Model, roots: &[NodeId], dims: &[Size], range: &Range, budget: &Budget) -> Exact<Self> {
        Self::with_journals(
            model,
            roots,
            dims,
            range,
            budget,
            (0..model.node_count()).map(|_| Some(Vec::new())).collect(),
        )
    }

    fn with_journals(
        model: &'m Model,
        roots: &[NodeId],
        dims: &[Size],
        range: &Range,
        budget: &Budget,
        journals: Vec<Option<Vec<Event>>>,
    ) -> Exact<Self> {
        let ties = model.dims.iter().map(|dim| dim.tied).chain(model.symbols.iter().map(|symbol| symbol.tied));
        let nodes = model.needed(&ties.flatten().chain(roots.iter().copied()).collect_vec());
        let averaged = nodes.iter().flat_map(|&node| match &model.node(node).op {
            Op::Expect { over, .. } | Op::Covariance { over, .. } | Op::Cumulant { over, .. } => targets(over),
            _ => Vec::new(),
        });
        let mut own = Self {
            model,
            dims: dims.to_vec(),
            algebra: Algebra::new(range.clone(), budget.clone()),
            forms: vec![None; model.node_count()],
            needs: vec![Vec::new(); model.node_count()],
            journals,
            singled_out: averaged.filter(|target| target.1.is_some()).map(|target| target.0).collect(),
        };
        own.declare_symbols()?;
        // Ties first: a limit or a derivative puts them in without naming them.
        let ties = model.needed(&own.ties().map(|tie| tie.1).collect_vec());
        let mut held = 0;
        for node in ties.into_iter().chain(nodes).unique() {
            let form = own.node(node);
            held += form.as_ref().map_or(0, |form| 256 + 96 * form.length());
            match form {
                Err(stop @ (Stop::Exhausted(_) | Stop::Split(_))) => return Err(stop),
                form => own.forms[node.0] = Some(form),
            }
            budget.admit(held)?;
        }
        Ok(own)
    }

    /// Atoms and letters are made in order of declaration, which is then the order of printing.
    fn declare_symbols(&mut self) -> Exact<()> {
        for dim in (0..self.dims.len()).map(DimId) {
            self.algebra.alphabet.atom(Quantity::Dim(dim));
        }
        let mut frames = Vec::new();
        for (id, symbol) in self.model.symbols.iter().enumerate().filter(|symbol| symbol.1.members.is_none()) {
            // A tied scalar is whatever its value is.
            let property = if symbol.tied.is_some() { Property::General } else { symbol.property };
            let letter = self.algebra.declare(Meaning::Symbol(SymbolId(id)), self.shape(&symbol.shape), property)?;
            if let Property::Orthonormal { frame } = symbol.property {
                frames.push((frame, letter));
            }
        }
        frames.into_iter().into_group_map().into_values().sorted().try_for_each(|frame| self.algebra.join_frame(&frame))
    }

    pub fn size(&self, size: &Size) -> Size {
        size.map(|dim| self.dims[dim.0].clone())
    }

    fn shape(&self, shape: &Shape) -> Shape {
        Shape { rows: self.size(&shape.rows), cols: self.size(&shape.cols) }
    }

    /// Whether these dimensions are among those that it was evaluated for.
    pub fn covers(&self, dims: &[i64]) -> bool {
        self.algebra.range.contains(dims) && self.dims.iter().zip(dims).all(|(size, &value)| size.at(dims) == value)
    }

    pub fn range(&self) -> &Range {
        &self.algebra.range
    }

    pub fn narrow(&mut self, range: Range) {
        self.algebra.range = range;
    }

    /// The closed form of a node, in which tied symbols are still symbols.
    pub fn form(&self, node: NodeId) -> Exact<&Form> {
        let form = self.forms[node.0].as_ref().ok_or_else(|| Stop::unsupported("this part was not evaluated"))?;
        form.as_ref().map_err(Stop::clone)
    }

    /// The closed form of a side, with the values of all ties put in.
    pub fn side(&mut self, node: NodeId) -> Exact<Form> {
        let form = self.form(node)?.clone();
        self.untied(&form, |_, _, _| true)
    }

    pub fn difference(&mut self, left: &Form, right: &Form) -> Exact<Form> {
        let difference = self.algebra.subtract(left, right)?;
        self.algebra.refreshed(&difference)
    }

    /// The form under the relations that `most_rules` more rules give. Giving up leaves it as it is.
    pub fn simplified(&mut self, form: &Form, most_rules: usize) -> Exact<Form> {
        Ok(self.optional(|algebra| algebra.completed(form, most_rules))?.unwrap_or_else(|| form.clone()))
    }

    pub fn vanishes_in_entries(&mut self, form: &Form) -> Exact<bool> {
        Ok(self.optional(|algebra| algebra.vanishes_in_entries(form))?.unwrap_or(false))
    }

    /// Work that may fail, or use up its share of the time, without ending the statement.
    pub(super) fn optional<T>(&mut self, work: impl FnOnce(&mut Algebra) -> Exact<T>) -> Exact<Option<T>> {
        let share = self.algebra.budget.share(3);
        let whole = std::mem::replace(&mut self.algebra.budget, share);
        let result = work(&mut self.algebra);
        self.algebra.budget = whole;
        self.algebra.budget.check()?;
        Ok(result.ok())
    }

    /// Each tied dimension or symbol, with the node of its value.
    fn ties(&self) -> impl Iterator<Item = (Result<DimId, SymbolId>, NodeId)> + use<'m> {
        let dims = self.model.dims.iter().enumerate().filter_map(|(id, dim)| Some((Ok(DimId(id)), dim.tied?)));
        dims.chain(self.model.symbols.iter().enumerate().filter_map(|(id, own)| Some((Err(SymbolId(id)), own.tied?))))
    }

    /// Puts in the ties that `chosen` picks by their owner and value.
    pub(super) fn untied(
        &mut self,
        form: &Form,
        chosen: impl Fn(&Algebra, Result<DimId, SymbolId>, &Form) -> bool,
    ) -> Exact<Form> {
        let mut by = Substitution::default();
        for (owner, node) in self.ties() {
            let value = self.form(node)?.clone();
            match owner {
                _ if !chosen(&self.algebra, owner, &value) => {}
                Ok(dim) => by.atoms.extend([(self.algebra.alphabet.atom(Quantity::Dim(dim)), value.scalar())]),
                Err(symbol) => by.letters.extend([(self.letter(symbol), value)]),
            }
        }
        if by.atoms.is_empty() && by.letters.is_empty() {
            Ok(form.clone())
        } else {
            self.algebra.substitute(form, &mut by)
        }
    }

    /// Of a symbol that is not a family.
    pub(super) fn letter(&self, symbol: SymbolId) -> Letter {
        self.algebra.alphabet.find(&Meaning::Symbol(symbol)).expect("symbols are declared first")
    }

    fn node(&mut self, id: NodeId) -> Exact<Form> {
        let node = self.model.node(id);
        let shape = self.shape(&node.shape);
        // A part that does not exist says more than one that merely has no closed form.
        let failures = node.op.operands().into_iter().filter_map(|operand| self.form(operand).err());
        if let Some(stop) = failures.min_by_key(|stop| !matches!(stop, Stop::Undefined(_) | Stop::Diverges(_))) {
            return Err(stop);
        }
        let operands: Vec<Form> =
            node.op.operands().into_iter().map(|operand| self.form(operand).cloned()).try_collect()?;
        let algebra = &mut self.algebra;
        match &node.op {
            Op::Number(value) => Ok(Fraction::from(value).into()),
            Op::Dim(dim) => Ok(algebra.alphabet.size(&self.dims[dim.0]).into()),
            Op::Symbol(symbol) => self.learn_law(*symbol).and_then(|()| self.algebra.letter(self.letter(*symbol))),
            Op::Member(family, index) => self.member(*family, slot(*index)),
            Op::Identity => Ok(Form::identity(&shape.rows)),
            Op::Zero => Ok(Form::zero(shape)),
            Op::Add(_) => algebra.add(&shape, operands),
            Op::Negate(_) => Ok(operands[0].negated()),
            Op::Product(_) => {
                algebra.chain(&operands.iter().sorted_by_key(|form| !form.shape().is_scalar()).collect_vec())
            }
            Op::Divide(_, divisor) => {
                self.inverse(id, *divisor).and_then(|factor| self.algebra.multiply(&operands[0], &factor))
            }
            Op::Transpose(_) => algebra.transpose(&operands[0]),
            Op::Power(_, exponent) => algebra.power(&operands[0], *exponent),
            Op::Inverse(matrix) => self.inverse(id, *matrix),
            Op::PseudoInverse(_) => self.pseudo_inverse(id, &operands[0]),
            Op::Sqrt(square) => self.root(id, *square, &operands[0]),
            Op::Trace(_) => Ok(algebra.trace(&operands[0])?.into()),
            Op::SquaredNorm(_) => Ok(algebra.gram(&operands[0]).and_then(|gram| algebra.trace(&gram))?.into()),
            Op::Expect { over, .. } => self.expect(id, &operands[0], over),
            Op::Covariance { over, .. } => self.covariance(id, &operands[0], &operands[1], over),
            Op::Cumulant { over, order, .. } => self.cumulant(id, &operands[0], *order, over),
            Op::Sum { index, count, body } => self.sum(id, *body, Slot::Free(*index), &self.size(count)),
            Op::Diff { scalar, .. } => self.derivative(&operands[0], *scalar),
            Op::Argmin { scalar, .. } => self.argmin(id, &operands[0], *scalar),
            Op::Limit { body, dim } => self.asymptotics(id, *body, *dim, None),
            Op::Series { body, dim, terms } => self.asymptotics(id, *body, *dim, Some(*terms)),
            Op::Probability { .. } | Op::OpNorm(_) | Op::Log(_) | Op::Exp(_) | Op::Abs(_) => {
                Err(Stop::unsupported("`Pr`, `opnorm`, `log`, `exp` and `abs` are numerical only"))
            }
        }
    }

    fn learn_law(&mut self, symbol: SymbolId) -> Exact<()> {
        let Some(law) = &self.model.symbol(symbol).law else { return Ok(()) };
        let form = |node: &Option<NodeId>| node.map(|node| self.form(node).cloned()).transpose();
        let distribution = match law {
            Law::Normal { mean, rows, cols } => {
                Distribution::Normal { mean: form(mean)?, rows: form(rows)?, cols: form(cols)? }
            }
            Law::Wishart { degrees, scale } => {
                Distribution::Wishart { degrees: self.size(degrees), scale: form(scale)? }
            }
            Law::Goe => Distribution::Goe,
            Law::Haar => Distribution::Haar,
            Law::Noise { variance } => Distribution::Noise { variance: self.form(*variance)?.clone() },
        };
        self.algebra.laws.distributions.insert(symbol, distribution);
        Ok(())
    }

    /// Gaussian columns are the columns of one matrix, so that their sums become matrix products.
    fn member(&mut self, family: SymbolId, slot: Slot) -> Exact<Form> {
        self.learn_law(family)?;
        let symbol = self.model.symbol(family);
        let (shape, count) =
            (self.shape(&symbol.shape), self.size(symbol.members.as_ref().expect("a family has a size")));
        self.algebra.laws.members.insert(family, count.clone());
        let gaussian = matches!(symbol.law, Some(Law::Normal { .. }));
        if !gaussian || !shape.cols.is_one() || self.singled_out.contains(&family) {
            let member = self.algebra.declare(Meaning::Member(family, slot), shape, symbol.property)?;
            return self.algebra.letter(member);
        }
        let matrix =
            self.algebra.declare(Meaning::Family(family), Shape::new(&shape.rows, &count), Property::General)?;
        let (matrix, selector) = (self.algebra.letter(matrix)?, self.algebra.selector(&count, slot)?);
        self.algebra.multiply(&matrix, &selector)
    }

    /// A scalar is inverted factor by factor as it was written, so that no factor has to be found again.
    fn inverse(&mut self, id: NodeId, operand: NodeId) -> Exact<Form> {
        let is_scalar = |node: &NodeId| self.model.node(*node).shape.is_scalar();
        let (mut pending, mut factors) = (vec![(operand, 1u32)], Vec::new());
        while let Some((node, exponent)) = pending.pop() {
            match &self.model.node(node).op {
                _ if pending.len() + factors.len() > 256 => factors.push((node, exponent)),
                Op::Product(inner) if inner.iter().all(is_scalar) => {
                    pending.extend(inner.iter().map(|&own| (own, exponent)))
                }
                &Op::Power(base, own @ 1..) if is_scalar(&base) => pending.push((base, exponent.saturating_mul(own))),
                _ => factors.push((node, exponent)),
            }
        }
        factors.into_iter().try_fold(Form::from(Fraction::integer(1)), |product, (node, exponent)| {
            let inverse = self.invert(id, &self.form(node)?.clone())?;
            self.algebra.power(&inverse, exponent).and_then(|power| self.algebra.multiply(&product, &power))
        })
    }

    pub(super) fn invert(&mut self, id: NodeId, form: &Form) -> Exact<Form> {
        let conditions = self.algebra.rank_conditions(form);
        let singular = self.algebra.range.and(conditions).is_empty()
            || (form.length() <= LONGEST_EXPANDED
                && !self.algebra.is_generically_invertible(form)?
                && self.optional(|algebra| algebra.is_singular_in_entries(form))? == Some(true));
        self.needs[id.0].push(Need::Invertible(form.clone()));
        match if singular { Err(Stop::DivisionByZero) } else { self.algebra.inverse(form) } {
            Err(Stop::DivisionByZero) if form.shape().is_scalar() => Err(Stop::Undefined("it divides by zero".into())),
            Err(Stop::DivisionByZero) => Err(Stop::Undefined("it inverts a singular matrix".into())),
            result => result,
        }
    }

    fn pseudo_inverse(&mut self, id: NodeId, matrix: &Form) -> Exact<Form> {
        let alphabet = &self.algebra.alphabet;
        if alphabet.parts_of(matrix).into_iter().any(|part| alphabet.property(part) == Property::Projection) {
            return Err(Stop::unsupported("`pinv` assumes full rank, which a `projection` need not have"));
        }
        let (gram, tall) = self.algebra.short_gram(matrix)?;
        let (inverse, transposed) = (self.invert(id, &gram)?, self.algebra.transpose(matrix)?);
        self.algebra.chain(&if tall { [&inverse, &transposed] } else { [&transposed, &inverse] })
    }

    fn root(&mut self, id: NodeId, operand: NodeId, square: &Form) -> Exact<Form> {
        if square.shape().is_scalar() && !matches!(self.model.node(operand).op, Op::SquaredNorm(_)) {
            if self.algebra.sign(&square.scalar().negated()) == Sign::Positive {
                return Err(Stop::Undefined("it takes the root of a negative number".into()));
            }
            self.needs[id.0].push(Need::Radicand(square.scalar()));
        }
        self.algebra.root(square)
    }

    /// What a term needs, it needs also where its index meets another one.
    fn sum(&mut self, id: NodeId, body: NodeId, index: Slot, count: &Size) -> Exact<Form> {
        for need in self.needs_under(&[body]) {
            let form = match &need {
                Need::Invertible(form) => form.clone(),
                Need::Radicand(scalar) => scalar.clone().into(),
                _ => continue,
            };
            for coinciding in self.algebra.coincidences(&form, index)? {
                match need {
                    Need::Radicand(_) => self.needs[id.0].push(Need::Radicand(coinciding.scalar())),
                    _ => _ = self.invert(id, &coinciding)?,
                }
            }
        }
        self.algebra.sum(&self.form(body)?.clone(), index, count)
    }

    fn expect(&mut self, id: NodeId, body: &Form, over: &[Averaged]) -> Exact<Form> {
        let inner = self.needs_under(&self.model.node(id).op.operands());
        let journal = self.journals.get_mut(id.0).and_then(Option::as_mut);
        let mut integrator = Integrator { algebra: &mut self.algebra, needs: &mut self.needs[id.0], journal };
        integrator.check_almost_surely_defined(&inner, &targets(over))?;
        integrator.expect(body, &targets(over))
    }

    fn covariance(&mut self, id: NodeId, left: &Form, right: &Form, over: &[Averaged]) -> Exact<Form> {
        let right = self.algebra.transpose(right)?;
        let product = self.algebra.multiply(left, &right)?;
        let joint = self.expect(id, &product, over)?;
        let left_mean = self.expect(id, left, over)?;
        let right_mean = if right == *left { left_mean.clone() } else { self.expect(id, &right, over)? };
        self.algebra.multiply(&left_mean, &right_mean).and_then(|apart| self.algebra.subtract(&joint, &apart))
    }

    /// m_k = Σ_j C(k-1, j-1) κ_j m_(k-j), solved for κ_k.
    fn cumulant(&mut self, id: NodeId, body: &Form, order: u32, over: &[Averaged]) -> Exact<Form> {
        let (mut power, mut moments, mut cumulants) =
            (Form::from(Fraction::integer(1)), Vec::new(), Vec::<Form>::new());
        for k in 0..order as usize {
            power = self.algebra.multiply(&power, body)?;
            moments.push(self.expect(id, &power, over)?);
            let mut terms = vec![moments[k].clone()];
            for (j, cumulant) in cumulants.iter().enumerate() {
                let weight = Fraction::integer(-num_integer::binomial(BigInt::from(k), BigInt::from(j))).into();
                terms.push(self.algebra.chain(&[&weight, cumulant, &moments[k - 1 - j]])?);
            }
            cumulants.push(self.algebra.add(body.shape(), terms)?);
        }
        Ok(cumulants.pop().expect("the order is at least 1"))
    }
}
