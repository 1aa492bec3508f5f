//! The functions of one argument that are not matrix algebra, such as `exp`, `abs` and `det`.

pub struct Row {
    /// The first is printed.
    pub words: &'static [&'static str],
    /// The names of its LaTeX commands.
    pub commands: &'static [&'static str],
    /// What is printed where a name hides the word: TeX's own command, or else the word in capitals.
    pub escaped: &'static str,
    pub argument: Argument,
    /// Whether the first word is never a product of names.
    pub is_reserved: bool,
    /// Whether a paper sets it without brackets before a scalar.
    pub is_elementary: bool,
}

/// What a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Scalar,
    /// Any matrix, entry by entry. The result has its shape, and is 0 at 0.
    Entries,
    /// A square matrix, of which it gives a scalar.
    Square,
    /// Any matrix, of which it gives a scalar.
    Matrix,
}

const SCALAR: Row = Row {
    words: &[],
    commands: &[],
    escaped: "",
    argument: Argument::Scalar,
    is_reserved: false,
    is_elementary: false,
};
const ELEMENTARY: Row = Row { is_elementary: true, ..SCALAR };
const ENTRYWISE: Row = Row { argument: Argument::Entries, ..SCALAR };

table!(Function: Row {
    Exp => Row { words: &["exp"], commands: &["exp"], escaped: r"\exp", is_reserved: true, ..SCALAR },
    Log => Row { words: &["log", "ln"], commands: &["log", "ln"], escaped: r"\log", is_reserved: true, ..ELEMENTARY },
    Gamma => Row { words: &["Gamma"], escaped: "GAMMA", ..SCALAR },
    Digamma => Row { words: &["digamma"], commands: &["digamma"], escaped: "DIGAMMA", ..SCALAR },
    Arcsin => Row { words: &["arcsin", "asin"], commands: &["arcsin"], escaped: r"\arcsin", ..ELEMENTARY },
    Arccos => Row { words: &["arccos", "acos"], commands: &["arccos"], escaped: r"\arccos", ..ELEMENTARY },
    /// The modulus, of what is complex.
    Abs => Row { words: &["abs"], escaped: "ABS", is_reserved: true, ..ENTRYWISE },
    Relu => Row { words: &["relu"], commands: &["relu", "ReLU"], escaped: "RELU", ..ENTRYWISE },
    Sign => Row {
        words: &["sign", "sgn"], commands: &["sign", "sgn"], escaped: "SIGN", is_elementary: true, ..ENTRYWISE
    },
    /// 1 for a positive argument, and else 0.
    Step => Row { words: &["step"], escaped: "STEP", ..ENTRYWISE },
    Determinant => Row { words: &["det"], commands: &["det"], escaped: r"\det", argument: Argument::Square, ..SCALAR },
    /// The largest singular value.
    OpNorm => Row { words: &["opnorm"], escaped: "OPNORM", argument: Argument::Matrix, is_reserved: true, ..SCALAR },
});

impl Function {
    pub fn name(self) -> &'static str {
        self.row().words[0]
    }

    pub fn argument(self) -> Argument {
        self.row().argument
    }

    /// Whether its value may be complex.
    pub fn keeps_complex(self) -> bool {
        matches!(self, Self::Exp | Self::Determinant)
    }
}
