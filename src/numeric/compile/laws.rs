//! Each law as a transformation of standard variates.

use itertools::Itertools;

use super::lower::Context;
use super::{Compiler, Instruction, Pair, Register, Source, Variate, chain, complex, expectation, open_laws};
use crate::model::{Law, Marginal, Model, NodeId, Property, SymbolId};
use crate::point::Parts;
use crate::{Fallible, refuse};

/// The branch of a variable's copy on which a mean in its law draws. No product has so many factors.
const ARGUMENTS_BRANCH: usize = usize::MAX - 1;

/// One copy of a variable that is to be drawn.
#[derive(Clone, Copy)]
pub(super) struct Drawing {
    pub source: Source,
    copy: usize,
    pub shape: (usize, usize),
}

impl Drawing {
    pub fn of(self, shape: (usize, usize)) -> Self {
        Self { shape, ..self }
    }
}

/// The symbols whose columns are orthonormal together with this one's, by name.
pub fn frame_of(model: &Model, id: SymbolId) -> Vec<SymbolId> {
    let symbol = model.symbol(id);
    let together = |other: &SymbolId| {
        let joint = matches!(symbol.property, Property::Orthonormal { .. });
        *other == id || joint && model.symbol(*other).property == symbol.property
    };
    (0..model.symbols.len()).map(SymbolId).filter(together).sorted_by_key(|&id| &model.symbol(id).name.ascii).collect()
}

impl Compiler<'_> {
    /// One draw from the law of a symbol, as a point holds it.
    pub fn draw(&mut self, source: Source) -> Fallible<Register> {
        self.reserve(1)?;
        let value = symbol(self, source, &Context { drawn: vec![(source.symbol, None, 0)], ..Context::default() })?;
        Ok(self.program.packed(value, self.model.symbol(source.symbol).is_complex))
    }

    /// A real argument of a member's law, at the point.
    pub fn argument(&mut self, source: Source, node: NodeId) -> Fallible<Register> {
        let context = arguments(self, source, 0, &Context::default());
        self.real(node, &context)
    }
}

pub(super) fn symbol(compiler: &mut Compiler, source: Source, context: &Context) -> Fallible<Pair> {
    if let Some(place) = context.place(source.symbol) {
        return Ok(place);
    }
    let symbol = compiler.model.symbol(source.symbol);
    let shape = compiler.shape(&symbol.shape)?;
    let drawn = context
        .drawn
        .iter()
        .rfind(|drawn| drawn.0 == source.symbol && drawn.1.is_none_or(|member| member == source.member));
    if let (Some(law), Some(&(_, _, copy))) = (&symbol.law, drawn) {
        let arguments = arguments(compiler, source, copy, context);
        return self::law(compiler, law, Drawing { source, copy, shape }, &arguments);
    }
    let is_inexact = symbol.is_complex || !symbol.property.is_cone();
    let input = compiler.program.input(source, shape, symbol.is_complex, is_inexact);
    if symbol.property == Property::Position {
        let number = compiler.program.push(Instruction::Locate(input.re), (1, 1));
        return Ok(compiler.program.push(Instruction::Unit(number), shape).into());
    }
    let is_sparse = symbol.is_diagonal || symbol.law == Some(Law::Permutation);
    let may_fall_short = is_sparse || matches!(symbol.property, Property::Projection | Property::Skew);
    Ok(compiler.program.with_full_rank(input, !may_fall_short))
}

/// Where the arguments of a law stand: they see what is drawn with the variable or further out.
fn arguments(compiler: &mut Compiler, source: Source, copy: usize, context: &Context) -> Context {
    Context {
        drawn: context.drawn.iter().filter(|drawn| drawn.2 <= copy).copied().collect(),
        indices: compiler.model.symbol(source.symbol).index.map(|index| (index, source.member)).into_iter().collect(),
        counters: Vec::new(),
        moved: context.moved.clone(),
        copy: expectation::branch(compiler, copy, ARGUMENTS_BRANCH),
        pointwise: true,
    }
}

pub(super) fn variates(
    compiler: &mut Compiler,
    drawing: Drawing,
    variate: Variate,
    parameter: Option<Register>,
) -> Register {
    let Drawing { source, copy, shape } = drawing;
    let draw = Instruction::Draw { source, copy, variate, parameter };
    compiler.pinned.get(&draw).copied().unwrap_or_else(|| compiler.program.push(draw, shape))
}

/// Standard normal entries, which are circular if the symbol is complex.
fn white(compiler: &mut Compiler, drawing: Drawing) -> Pair {
    if !compiler.model.symbol(drawing.source.symbol).is_complex {
        return variates(compiler, drawing, Variate::Normal, None).into();
    }
    let parts = Parts { re: false, im: Some(true) };
    let white = parts.map(|is_imaginary| variates(compiler, drawing, Variate::Circular { is_imaginary }, None));
    compiler.program.with_full_rank(white, true)
}

fn law(compiler: &mut Compiler, law: &Law, drawing: Drawing, at: &Context) -> Fallible<Pair> {
    let (shape, is_complex) = (drawing.shape, compiler.model.symbol(drawing.source.symbol).is_complex);
    match law {
        Law::Normal { mean, rows, cols } => {
            let white = white(compiler, drawing);
            let centred = coloured(compiler, *rows, white, *cols, at)?;
            shifted(compiler, centred, *mean, at)
        }
        Law::Wishart { degrees, scale } => {
            // A complex one is coloured first, since a matrix times its adjoint is known to be Hermitian.
            let (before, after) = if is_complex { (*scale, None) } else { (None, *scale) };
            let white = self::white(compiler, drawing.of((shape.0, compiler.size(degrees)?)));
            let factor = coloured(compiler, before, white, None, at)?;
            let turned = complex::adjoint(&mut compiler.program, factor);
            let gram = complex::multiplied(&mut compiler.program, factor, turned);
            coloured(compiler, after, gram, after, at)
        }
        Law::Goe => {
            let white = variates(compiler, drawing, Variate::Normal, None);
            let turned = compiler.program.transpose(white);
            let re = compiler.program.add(white, turned);
            if !is_complex {
                return Ok(complex::multiple(&mut compiler.program, std::f64::consts::FRAC_1_SQRT_2, re.into()));
            }
            // The symmetric and the skew part of one real draw are independent.
            let sum = Pair { re, im: Some(compiler.program.subtract(white, turned)) };
            let sum = complex::hermitian(&mut compiler.program, sum);
            let matrix = complex::multiple(&mut compiler.program, 0.5, sum);
            Ok(compiler.program.with_full_rank(matrix, true))
        }
        Law::Haar => haar(compiler, drawing, is_complex),
        Law::Independent(marginal, arguments) => {
            let arguments: Vec<_> = arguments.iter().map(|&argument| compiler.real(argument, at)).try_collect()?;
            Ok(self::marginal(compiler, *marginal, &arguments, drawing).into())
        }
        Law::Noise { moments, unknown } => open_laws::noise(compiler, moments, unknown, drawing, at),
        Law::Any { mean, covariance, jumps } => {
            let centred = open_laws::any(compiler, *covariance, *jumps, drawing, at)?;
            shifted(compiler, centred, *mean, at)
        }
        Law::Index { weights } => {
            let weights = weights.map(|weights| compiler.real(weights, at)).transpose()?;
            let weights = weights.unwrap_or_else(|| compiler.program.ones(shape));
            let number = variates(compiler, drawing.of((1, 1)), Variate::Index, Some(weights));
            Ok(compiler.program.push(Instruction::Unit(number), shape).into())
        }
        Law::Permutation => {
            let images = variates(compiler, drawing.of((shape.0, 1)), Variate::Permutation, None);
            let columns = compiler.program.push(Instruction::Unit(images), shape);
            Ok(compiler.program.transpose(columns).into())
        }
    }
}

fn marginal(compiler: &mut Compiler, marginal: Marginal, arguments: &[Register], drawing: Drawing) -> Register {
    match marginal {
        Marginal::Rademacher => variates(compiler, drawing, Variate::Sign, None),
        Marginal::Bernoulli => variates(compiler, drawing, Variate::Bernoulli, Some(arguments[0])),
        Marginal::Poisson => variates(compiler, drawing, Variate::Poisson, Some(arguments[0])),
        Marginal::ChiSquared => variates(compiler, drawing, Variate::ChiSquared, Some(arguments[0])),
        Marginal::Uniform => {
            let (standard, ones) =
                (variates(compiler, drawing, Variate::Uniform, None), compiler.program.ones(drawing.shape));
            let (width, least) =
                (compiler.program.subtract(arguments[1], arguments[0]), compiler.program.scale(arguments[0], ones));
            let above = compiler.program.scale(width, standard);
            compiler.program.add(least, above)
        }
        Marginal::Exponential => {
            let standard = variates(compiler, drawing, Variate::Exponential, None);
            let (mean, guard) = (compiler.program.inverse(arguments[0]), compiler.program.root(arguments[0]));
            let mean = compiler.program.where_defined(guard, mean);
            compiler.program.scale(mean, standard)
        }
    }
}

/// Multiplies by the root of a covariance on either side.
pub(super) fn coloured(
    compiler: &mut Compiler,
    left: Option<NodeId>,
    a: Pair,
    right: Option<NodeId>,
    at: &Context,
) -> Fallible<Pair> {
    let mut root = |side: Option<NodeId>| {
        side.map(|s| compiler.lower(s, at).map(|s| complex::square_root(&mut compiler.program, s))).transpose()
    };
    let (left, right) = (root(left)?, root(right)?);
    let factors = [left, Some(a), right.map(|root| complex::transposed(&mut compiler.program, root))];
    Ok(chain::product(&mut compiler.program, &factors.into_iter().flatten().collect_vec(), false))
}

fn shifted(compiler: &mut Compiler, centred: Pair, mean: Option<NodeId>, at: &Context) -> Fallible<Pair> {
    let Some(mean) = mean else { return Ok(centred) };
    let (mut mean, shape) = (compiler.lower(mean, at)?, compiler.program.shape(centred.re));
    if compiler.program.shape(mean.re) != shape {
        let ones = compiler.program.ones((1, shape.1));
        mean = complex::multiplied(&mut compiler.program, mean, ones.into());
    }
    Ok(complex::sum(&mut compiler.program, centred, mean))
}

/// Gram–Schmidt is QR with a positive diagonal, which is what makes the frame uniform.
fn haar(compiler: &mut Compiler, drawing: Drawing, is_complex: bool) -> Fallible<Pair> {
    let Drawing { source, shape: (length, width), .. } = drawing;
    let frame = frame_of(compiler.model, source.symbol);
    let widths: Vec<usize> =
        frame.iter().map(|&id| compiler.size(&compiler.model.symbol(id).shape.cols)).try_collect()?;
    let before = frame.iter().zip(&widths).take_while(|(id, _)| **id != source.symbol).map(|(_, width)| width).sum();
    let whole = (widths.iter().sum::<usize>(), length);
    if whole.0 > length {
        return refuse(format!("{} orthonormal columns do not fit in dimension {length}", whole.0));
    }
    let whole = (whole.0 << u8::from(is_complex), length);
    let first = Drawing { source: Source { symbol: frame[0], ..source }, ..drawing.of(whole) };
    let white = variates(compiler, first, Variate::Normal, None);
    let step = if is_complex { Instruction::ComplexOrthonormalize } else { Instruction::Orthonormalize };
    let rows = compiler.program.push(step(white), whole);
    let rows = complex::unpacked(&mut compiler.program, rows, is_complex);
    let rows = match frame.len() {
        1 => compiler.program.with_full_rank(rows, true),
        _ => rows.map(|of| compiler.program.push(Instruction::Window { of, top: before, left: 0 }, (width, length))),
    };
    Ok(complex::transposed(&mut compiler.program, rows))
}
