//! `Noise` and `Any`, each drawn from one real law with the moments that the point gives it.

use itertools::Itertools;

use super::laws::Drawing;
use super::lower::Context;
use super::{Compiler, Function, Instruction, Pair, Register, Source, Variate, chain, complex, laws};
use crate::Fallible;
use crate::model::{Model, NodeId, SymbolId};

/// The share of its trace by which rounding may take the jumps past the covariance.
const OVERSHOOT: f64 = 1e-12;

/// Where the point of a search holds the law that it tries, after the symbols of the model. Unknown moments would not
/// do: a probability depends on all of them.
pub struct OpenLaw {
    pub tails: Source,
    /// Of `Any`: the orthogonal matrix that mixes independent entries.
    rotation: Source,
}

impl OpenLaw {
    pub fn of(model: &Model, owner: SymbolId) -> Self {
        let symbol = SymbolId(model.symbols.len() + owner.0);
        Self { tails: Source { symbol, member: 0 }, rotation: Source { symbol, member: 1 } }
    }

    /// How many values it may take, with so many moments given.
    pub fn atoms(moments: usize) -> usize {
        moments / 2 + 5
    }
}

pub(super) fn noise(
    compiler: &mut Compiler,
    moments: &[NodeId],
    unknown: &[SymbolId],
    drawing: Drawing,
    at: &Context,
) -> Fallible<Pair> {
    if moments.len() == 1 && (compiler.varies_laws || unknown.is_empty()) {
        let white = standardised(compiler, drawing);
        return laws::coloured(compiler, Some(moments[0]), white.into(), None, at);
    }
    // Only a fourth moment can pin the values down.
    let is_open = moments.len() < 3;
    let mut moments: Vec<_> = moments.iter().map(|&moment| compiler.real(moment, at)).try_collect()?;
    for &symbol in if compiler.varies_laws { &[] } else { unknown } {
        moments.push(self::unknown(compiler, symbol, drawing, at)?);
    }
    Ok(with_moments(compiler, &moments, is_open, drawing).into())
}

/// A draw of `Any`, without its mean.
pub(super) fn any(
    compiler: &mut Compiler,
    covariance: Option<NodeId>,
    jumps: Option<SymbolId>,
    drawing: Drawing,
    at: &Context,
) -> Fallible<Pair> {
    let size = drawing.shape.0;
    let Some(jumps) = jumps.filter(|_| !compiler.varies_laws) else {
        let mut white = standardised(compiler, drawing);
        if compiler.varies_laws {
            let rotation = Instruction::Input(OpenLaw::of(compiler.model, drawing.source.symbol).rotation);
            let rotation = compiler.program.push(rotation, (size, size));
            white = chain::product(&mut compiler.program, &[rotation.into(), white.into()], false).re;
        }
        return laws::coloured(compiler, covariance, white.into(), None, at);
    };
    let covariance = covariance.map(|covariance| compiler.real(covariance, at)).transpose()?;
    let covariance = covariance.unwrap_or_else(|| compiler.program.push(Instruction::Identity, (size, size)));
    let (jumps, one) = (unknown(compiler, jumps, drawing, at)?, compiler.program.number(1.0));
    let counts = drawing.of((compiler.program.shape(jumps).1, drawing.shape.1));
    let (ones, counts) =
        (compiler.program.ones(counts.shape), laws::variates(compiler, counts, Variate::Poisson, Some(one)));
    let (centred, white) =
        (compiler.program.subtract(counts, ones), laws::variates(compiler, drawing, Variate::Normal, None));
    let root = root_of_the_rest(compiler, covariance, jumps);
    let jumped = compiler.program.multiply(jumps, centred);
    let smooth = chain::product(&mut compiler.program, &[root.into(), white.into()], false);
    Ok(complex::sum(&mut compiler.program, jumped.into(), smooth))
}

/// The root of the covariance less that of the jumps. It is undefined if a scalar has moved so far that they do not
/// fit.
fn root_of_the_rest(compiler: &mut Compiler, covariance: Register, jumps: Register) -> Register {
    let program = &mut compiler.program;
    let turned = program.transpose(jumps);
    let taken = program.multiply(jumps, turned);
    let (rest, excess) = (program.subtract(covariance, taken), program.subtract(taken, covariance));
    let (top, trace) = (
        program.push(Instruction::TopEigenvalue(excess), (1, 1)),
        chain::product(program, &[covariance.into()], true).re,
    );
    let allowed = program.times(OVERSHOOT, trace);
    let room = program.subtract(allowed, top);
    let (guard, root) = (program.apply(Function::Sqrt, room), program.root(rest));
    program.where_defined(guard, root)
}

fn unknown(compiler: &mut Compiler, symbol: SymbolId, drawing: Drawing, at: &Context) -> Fallible<Register> {
    let member = compiler.model.symbol(symbol).members.as_ref().map_or(0, |_| drawing.source.member);
    laws::symbol(compiler, Source { symbol, member }, at).map(|value| value.re)
}

/// Independent entries of mean 0 and variance 1.
fn standardised(compiler: &mut Compiler, drawing: Drawing) -> Register {
    if !compiler.varies_laws {
        return laws::variates(compiler, drawing, Variate::SquaredUniform, None);
    }
    let one = compiler.program.number(1.0);
    with_moments(compiler, &[one], true, drawing)
}

fn with_moments(compiler: &mut Compiler, moments: &[Register], is_open: bool, drawing: Drawing) -> Register {
    let tails = Instruction::Input(OpenLaw::of(compiler.model, drawing.source.symbol).tails);
    let tails = compiler.varies_laws.then(|| compiler.program.push(tails, (1, 3)));
    let count = if compiler.varies_laws { OpenLaw::atoms(moments.len()) } else { moments.len().div_ceil(2) + 1 };
    let moments = compiler.program.stacked(moments);
    let atoms = compiler.program.push(Instruction::Quadrature { moments, tails }, (2, count));
    laws::variates(compiler, drawing, Variate::Atoms { is_open }, Some(atoms))
}
