//! The LaTeX commands that the language knows.

use super::Rate;
use super::problem::{BadTex, Hint, Lacking};
use super::token::{Gap, Side, Tok, UNEQUAL};
use super::{Function, Problem, Relation, Sources, Span, slips};
use crate::builtins;
use crate::notation::GREEK;

/// The fonts that a printed name keeps. The first is the usual one.
pub(super) const FONTS: [&str; 10] =
    ["", "mathbf", "boldsymbol", "mathcal", "mathsf", "", "mathbb", "mathfrak", "mathtt", "vec"];
/// That of `\mathrm` and `\text`. It tells the `d` of a derivative, but never one name from another.
pub(super) const UPRIGHT: u8 = 5;
pub(super) const BLACKBOARD: u8 = 6;
pub(super) const FRAKTUR: u8 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Token(Tok),
    /// It means nothing but this gap.
    Layout(Gap),
    /// A space of this many mu.
    Space(u8),
    /// A space with its length as the argument.
    Measured,
    /// Its argument is not printed, and leaves a space that counts as wide.
    Phantom,
    /// Its argument is text between two rows.
    Intertext,
    /// It sizes the bracket that follows.
    Size(Side),
    /// Its argument is read, and its braces are not brackets.
    Wrap(Wrap),
    /// It sets the font for the rest of its group.
    Switch(u8),
    /// It sets the size for the rest of its group.
    Style,
    /// Its argument is the colour of the rest of its group.
    Colour,
    /// Its argument is no part of the formula.
    Aside,
    /// A length follows it, without braces.
    Kern,
    /// Its first argument is a colour.
    Coloured,
    /// Its first argument is a remark over the relation that is its second.
    Stacked,
    /// An arrow with an optional argument under it, and one over it.
    LongArrow,
    Environment,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wrap {
    Plain,
    Font(u8),
    Blackboard,
    Operator,
    Accent(u8),
    /// A script that follows is a remark.
    Brace,
}

const COMMANDS: &[(&str, Command)] = &[
    ("{ lbrace", Command::Token(Tok::Open(b'{'))),
    ("} rbrace", Command::Token(Tok::Close(b'{'))),
    ("lbrack", Command::Token(Tok::Open(b'['))),
    ("rbrack", Command::Token(Tok::Close(b'['))),
    ("lparen", Command::Token(Tok::Open(b'('))),
    ("rparen", Command::Token(Tok::Close(b'('))),
    ("langle", Command::Token(Tok::Open(b'<'))),
    ("rangle", Command::Token(Tok::Close(b'<'))),
    ("| Vert parallel", Command::Token(Tok::Norm(Side::Either))),
    ("lVert", Command::Token(Tok::Norm(Side::Left))),
    ("rVert", Command::Token(Tok::Norm(Side::Right))),
    ("vert mid", Command::Token(Tok::Bar(Side::Either))),
    ("lvert", Command::Token(Tok::Bar(Side::Left))),
    ("rvert", Command::Token(Tok::Bar(Side::Right))),
    ("cdot times", Command::Token(Tok::Times)),
    ("ast star", Command::Token(Tok::Star)),
    ("odot circ", Command::Token(Tok::Hadamard)),
    ("otimes", Command::Token(Tok::Kronecker)),
    ("ne neq", Command::Token(UNEQUAL)),
    ("div", Command::Token(Tok::Slash)),
    ("_", Command::Token(Tok::Underscore)),
    ("prime", Command::Token(Tok::Prime)),
    ("top intercal", Command::Token(Tok::Top)),
    ("dagger dag", Command::Token(Tok::Dagger)),
    ("frac dfrac tfrac cfrac nicefrac sfrac", Command::Token(Tok::Fraction)),
    ("binom dbinom tbinom", Command::Token(Tok::Binomial)),
    ("sqrt", Command::Token(Tok::Root)),
    ("dots ldots cdots dotsc dotsb", Command::Token(Tok::Dots)),
    ("colon", Command::Token(Tok::Colon)),
    ("in", Command::Token(Tok::In)),
    ("sim", Command::Token(Tok::Follows)),
    ("triangleq coloneqq coloneq equiv doteq", Command::Token(Tok::Defines)),
    ("le leq leqslant leqq preceq preccurlyeq", Command::Token(Tok::Relation(Relation::AtMost))),
    ("ge geq geqslant geqq succeq succcurlyeq", Command::Token(Tok::Relation(Relation::AtLeast))),
    ("lt prec", Command::Token(Tok::Relation(Relation::Less))),
    ("gt succ", Command::Token(Tok::Relation(Relation::Greater))),
    ("to rightarrow longrightarrow", Command::Token(Tok::Arrow)),
    ("xrightarrow xlongrightarrow", Command::LongArrow),
    ("approx simeq", Command::Token(Tok::Approx)),
    ("asymp", Command::Token(Tok::Rate(Rate::Comparable))),
    ("lesssim", Command::Token(Tok::Rate(Rate::AtMost))),
    ("gtrsim", Command::Token(Tok::Rate(Rate::AtLeast))),
    ("infty", Command::Token(Tok::Infinity)),
    ("partial", Command::Token(Tok::Partial)),
    ("lim", Command::Token(Tok::Limit)),
    ("cr newline", Command::Token(Tok::Row)),
    ("E", Command::Token(Tok::Function(Function::Expect))),
    ("tr Tr trace Trace", Command::Token(Tok::Function(Function::Trace))),
    ("Var var", Command::Token(Tok::Function(Function::Variance))),
    ("Cov cov", Command::Token(Tok::Function(Function::Covariance))),
    ("Pr", Command::Token(Tok::Function(Function::Probability))),
    ("sum", Command::Token(Tok::Function(Function::Sum))),
    ("prod", Command::Token(Tok::Function(Function::Product))),
    ("logdet", Command::Token(Tok::Function(Function::LogDeterminant))),
    ("min", Command::Token(Tok::Function(Function::Minimum))),
    ("max", Command::Token(Tok::Function(Function::Maximum))),
    ("argmin", Command::Token(Tok::Function(Function::Argmin))),
    ("argmax", Command::Token(Tok::Function(Function::Argmax))),
    ("nabla", Command::Token(Tok::Function(Function::Gradient))),
    ("Re", Command::Token(Tok::Function(Function::RealPart))),
    ("Im", Command::Token(Tok::Function(Function::ImaginaryPart))),
    ("imath jmath", Command::Token(Tok::ImaginaryUnit)),
    ("qed qedhere blacksquare square Box", Command::Layout(Gap::Space)),
    ("quad qquad hfill", Command::Space(18)),
    ("enspace enskip", Command::Space(9)),
    ("; thickspace space", Command::Space(5)),
    (", : > thinspace medspace", Command::Space(3)),
    ("hspace mspace", Command::Measured),
    ("phantom hphantom", Command::Phantom),
    ("! ( ) [ ] / negthinspace negmedspace negthickspace nonumber notag", Command::Layout(Gap::Edge)),
    ("displaystyle textstyle scriptstyle scriptscriptstyle", Command::Style),
    (
        "limits nolimits allowbreak displaybreak nobreak relax xspace strut mathstrut protect",
        Command::Layout(Gap::Edge),
    ),
    ("left mleft bigl Bigl biggl Biggl", Command::Size(Side::Left)),
    ("right mright bigr Bigr biggr Biggr", Command::Size(Side::Right)),
    ("big Big bigg Bigg bigm Bigm biggm Biggm middle", Command::Size(Side::Either)),
    ("mathrm text textrm textnormal textup textsc mbox hbox", Command::Wrap(Wrap::Font(UPRIGHT))),
    ("mathfrak", Command::Wrap(Wrap::Font(FRAKTUR))),
    ("mathtt texttt", Command::Wrap(Wrap::Font(8))),
    ("mathit mathnormal textit boxed ensuremath smash eqalign displaylines", Command::Wrap(Wrap::Plain)),
    ("lefteqn mathop mathrel mathbin mathord mathopen mathclose mathinner", Command::Wrap(Wrap::Plain)),
    ("shoveleft shoveright mathclap", Command::Wrap(Wrap::Plain)),
    ("mathbf textbf", Command::Wrap(Wrap::Font(1))),
    ("boldsymbol bm pmb mathbfit symbf bold", Command::Wrap(Wrap::Font(2))),
    ("mathcal mathscr", Command::Wrap(Wrap::Font(3))),
    ("mathsf textsf", Command::Wrap(Wrap::Font(4))),
    ("mathbb mathbbm mathds Bbb", Command::Wrap(Wrap::Blackboard)),
    ("operatorname", Command::Wrap(Wrap::Operator)),
    ("hat widehat", Command::Wrap(Wrap::Accent(0))),
    ("bar overline widebar", Command::Wrap(Wrap::Accent(1))),
    ("tilde widetilde", Command::Wrap(Wrap::Accent(2))),
    ("check widecheck", Command::Wrap(Wrap::Accent(3))),
    ("breve", Command::Wrap(Wrap::Accent(4))),
    ("dot", Command::Wrap(Wrap::Accent(5))),
    ("ddot", Command::Wrap(Wrap::Accent(6))),
    ("vec", Command::Wrap(Wrap::Font(9))),
    ("underbrace overbrace", Command::Wrap(Wrap::Brace)),
    ("it tt", Command::Switch(0)),
    ("rm", Command::Switch(UPRIGHT)),
    ("bf", Command::Switch(1)),
    ("cal", Command::Switch(3)),
    ("sf", Command::Switch(4)),
    ("tag vspace vphantom", Command::Aside),
    ("intertext shortintertext", Command::Intertext),
    ("color", Command::Colour),
    ("kern mkern hskip mskip", Command::Kern),
    ("textcolor", Command::Coloured),
    ("overset underset stackrel", Command::Stacked),
    ("begin end", Command::Environment),
    ("label", Command::Label),
];

/// Relations and connectives that the language lacks.
pub(super) const CONNECTIVES: &str = "ne neq not notin ni iff Leftrightarrow Longleftrightarrow leftrightarrow \
    Leftarrow Longleftarrow impliedby leftarrow gets mapsto leadsto subset subseteq supset supseteq perp exists \
    lor land vee wedge neg because propto ll gg cong nleq ngeq nless ngtr";

/// Commands that the language lacks, and that can follow a factor without being a relation.
pub(super) const OPERATIONS: &str = "oplus sin cos tan tanh int begin";

/// Well-known functions that the language lacks or spells otherwise, as words and as commands.
const LACKING_FUNCTIONS: &[(&str, Lacking)] = &[
    ("int inf sup", Lacking::Integral),
    ("sin cos tan cot sec csc sinh cosh tanh coth sech sinc", Lacking::Trigonometry),
    ("arctan atan arsinh arcosh artanh", Lacking::Trigonometry),
    ("nabla grad", Lacking::Gradient),
    ("arg argmax min max", Lacking::Minimiser),
    ("mean expect", Lacking::Expectation),
    ("transpose", Lacking::Transpose),
    ("rank ker eig svd spec span vech adj expm logm corr std median", Lacking::Function),
    ("floor ceil round mod gcd erf erfc lg log2 log10 sigmoid softmax logit", Lacking::Function),
];

/// Commands that mean something outside the language.
const LACKING_COMMANDS: &[(&str, Lacking)] = &[
    ("over", Lacking::Over),
    ("overset underset stackrel", Lacking::Stacked),
    ("ne neq", Lacking::Unequal),
    ("propto ll gg", Lacking::Relation),
    ("pm mp", Lacking::PlusMinus),
    ("P", Lacking::Probability),
    ("inv", Lacking::Inverse),
    ("EE Ex Exp", Lacking::Expectation),
    ("T tran", Lacking::Transpose),
];

fn lacking(table: &[(&str, Lacking)], name: &str) -> Option<Lacking> {
    table.iter().find(|entry| lists(entry.0, name)).map(|entry| entry.1)
}

/// What an undeclared word usually stands for. `is_called` tells whether a bracket follows it.
pub(super) fn lacking_function(word: &str, is_called: bool) -> Option<Lacking> {
    match word {
        "P" if is_called => Some(Lacking::Probability),
        _ => lacking(LACKING_FUNCTIONS, &word.to_ascii_lowercase()),
    }
}

pub(super) const MATH_ENVIRONMENTS: &str =
    "equation align gather multline eqnarray flalign alignat displaymath math dmath IEEEeqnarray";
/// Those whose first argument describes their columns.
pub(super) const WITH_COLUMNS: &str = "alignat alignedat IEEEeqnarray";
pub(super) const INNER_ENVIRONMENTS: &str = "aligned split gathered multlined alignedat subequations";

pub(super) fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

fn commands() -> impl Iterator<Item = (&'static str, Command)> {
    let listed = COMMANDS.iter().flat_map(|&(names, command)| names.split(' ').map(move |name| (name, command)));
    let functions = builtins::Function::all().flat_map(|function| {
        let command = Command::Token(Tok::Function(Function::Builtin(function)));
        function.row().commands.iter().map(move |&name| (name, command))
    });
    let greek = GREEK.iter().zip(0..).map(|(letter, at)| (letter.0, Command::Token(Tok::Greek(at))));
    listed.chain(functions).chain(greek)
}

pub(super) fn command(name: &str) -> Option<Command> {
    static BY_NAME: std::sync::LazyLock<rustc_hash::FxHashMap<&str, Command>> =
        std::sync::LazyLock::new(|| commands().collect());
    if name.trim().is_empty() {
        return Some(Command::Space(6));
    }
    BY_NAME.get(name).copied()
}

pub(super) fn unknown(name: &str, span: Span) -> Box<Problem> {
    let problem = Problem::new(span, BadTex::UnknownCommand { name: name.into() });
    let known = commands().map(|entry| entry.0);
    let hint = match lacking(LACKING_COMMANDS, name).or_else(|| lacking(LACKING_FUNCTIONS, name)) {
        Some(lacking) => Hint::Lacking(lacking),
        None if may_be_macro(name) => slips::nearest_command(name, known).map_or(Hint::Macro, Hint::NearCommand),
        None => return problem,
    };
    problem.hint(hint)
}

pub(super) fn unknown_environment(sources: &Sources, span: Span) -> Box<Problem> {
    Problem::new(span, BadTex::UnknownEnvironment { opening: sources.excerpt(span) }).hint(Hint::NoEnvironments)
}

/// Whether it is none of TeX's usual commands, and so presumably a macro whose definition was not read.
pub fn may_be_macro(name: &str) -> bool {
    const OTHERS: &str = "Rightarrow Longrightarrow implies therefore forall over arg sup inf pm mp vdots ddots choose \
     underline mathchoice bullet cap cup setminus lfloor rfloor lceil rceil sinh cosh";
    name.starts_with(char::is_alphabetic)
        && command(name).is_none()
        && ![CONNECTIVES, OPERATIONS, OTHERS].iter().any(|names| lists(names, name))
}
