//! Commands and macros that cannot be followed.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadTex {
    CommandArgument,
    HigherRoot,
    EqualityInLaw,
    AccentOnFormula,
    NestedChoice,
    MissingLength,
    MacroArgument,
    OptionalArgument,
    DoubtfulMacro,
    UnsupportedMacro,
    Conditional,
    NamelessState,
    UnknownCommand { name: String },
    UnknownEnvironment { opening: String },
}
