//! The functions of one argument that are no algebra of matrices.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Function {
    Exp,
    Log,
    Gamma,
    Digamma,
    Arcsin,
    Arccos,
    /// The modulus, of what is complex.
    Abs,
    Relu,
    Sign,
    /// 1 for a positive argument, and else 0.
    Step,
    Determinant,
    /// The largest singular value.
    OpNorm,
}

/// What a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    Scalar,
    /// Any matrix, entry by entry. The result has its shape.
    Entries,
    /// A square matrix, of which it gives a scalar.
    Square,
    /// Any matrix, of which it gives a scalar.
    Matrix,
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exp => "exp",
            Self::Log => "log",
            Self::Gamma => "Gamma",
            Self::Digamma => "digamma",
            Self::Arcsin => "arcsin",
            Self::Arccos => "arccos",
            Self::Abs => "abs",
            Self::Relu => "relu",
            Self::Sign => "sign",
            Self::Step => "step",
            Self::Determinant => "det",
            Self::OpNorm => "opnorm",
        }
    }

    pub fn argument(self) -> Argument {
        match self {
            Self::Abs | Self::Relu | Self::Sign | Self::Step => Argument::Entries,
            Self::Determinant => Argument::Square,
            Self::OpNorm => Argument::Matrix,
            _ => Argument::Scalar,
        }
    }

    /// Whether its value may be complex. The others but `Abs` and `OpNorm` exist only where their argument is real.
    pub fn keeps_complex(self) -> bool {
        matches!(self, Self::Exp | Self::Determinant)
    }
}
