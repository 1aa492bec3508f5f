//! Formulas as Python expressions. A row or a column is an array of one axis, and an index counts from 1.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::model::{Model, NodeId, Property, Symbol};
use crate::notation::{Formula, Name};

const RESERVED: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield \
    np math scipy functools sum range float complex int ValueError";
/// Python cannot compile a chain of thousands of signs.
const LONGEST_CHAIN: usize = 12;
pub(super) const GAMMA_RATIO: &str = "_gamma_ratio";

type Coded<T> = Result<T, String>;

/// Rows and columns, as `.wick` text. A dimension becomes an argument only once code names it.
#[derive(Clone, PartialEq)]
pub(super) struct Extent([String; 2]);

impl Extent {
    fn new(rows: &str, cols: &str) -> Self {
        Self([rows.into(), cols.into()])
    }

    fn scalar() -> Self {
        Self::new("1", "1")
    }

    fn axes(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).filter(|size| *size != "1").collect()
    }

    fn is_scalar(&self) -> bool {
        self.axes().is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Power,
    Atom,
}

#[derive(Clone)]
struct Code {
    text: String,
    binding: Binding,
    extent: Extent,
}

impl Code {
    fn atom(text: String, extent: Extent) -> Self {
        Self { text, binding: Binding::Atom, extent }
    }

    fn scalar(text: String) -> Self {
        Self::atom(text, Extent::scalar())
    }

    fn operand(&self, least: Binding) -> String {
        if self.binding < least { format!("({})", self.text) } else { self.text.clone() }
    }

    fn from_two_axes(text: String, extent: Extent) -> Self {
        Self::atom(text + [".item()", ".ravel()", ""][extent.axes().len()], extent)
    }
}

pub(super) struct Coder<'a> {
    pub model: &'a Model,
    /// By the ASCII name, and whether that is of a family.
    identifiers: IndexMap<(String, bool), String>,
    definitions: IndexMap<String, String>,
}

/// Whether it is made of an `I` that only a neighbour can size.
fn is_unsized(formula: &Formula) -> bool {
    match formula {
        Formula::Identity => true,
        Formula::Product(factors) => factors.last().is_some_and(is_unsized),
        Formula::Add(terms) => terms.iter().all(is_unsized),
        Formula::Negate(inner) | Formula::Divide(inner, _) => is_unsized(inner),
        Formula::Shared(inner) => is_unsized(inner),
        _ => false,
    }
}

/// The quotient with a `Gamma` above and one below as one factor, since each alone overflows from 172 on.
fn with_gamma_ratio(above: &Formula, below: &Formula) -> Option<Formula> {
    /// The argument of the first `Gamma` among the factors, and the other factors.
    fn parted(formula: &Formula) -> Option<(Formula, Vec<Formula>)> {
        match formula {
            Formula::Call(call) if call.function.eq_ignore_ascii_case("gamma") => {
                Some((call.arguments[0].clone(), Vec::new()))
            }
            Formula::Power { base, halves } if *halves >= 2 && halves % 2 == 0 => {
                let (argument, mut rest) = parted(base)?;
                rest.extend((*halves > 2).then(|| Formula::Power { base: base.clone(), halves: halves - 2 }));
                Some((argument, rest))
            }
            Formula::Product(factors) => factors.iter().enumerate().find_map(|(at, factor)| {
                let (argument, rest) = parted(factor)?;
                Some((argument, [&factors[..at], &rest[..], &factors[at + 1..]].concat()))
            }),
            Formula::Add(terms) if terms.len() == 1 => parted(&terms[0]),
            Formula::Shared(inner) => parted(inner),
            _ => None,
        }
    }
    fn over(above: &Formula, bottom: &Formula) -> Option<Formula> {
        Some(match above {
            Formula::Add(terms) => Formula::Add(terms.iter().map(|term| over(term, bottom)).collect::<Option<_>>()?),
            Formula::Negate(inner) => Formula::Negate(Box::new(over(inner, bottom)?)),
            _ if let Some((top, mut rest)) = parted(above) => {
                rest.insert(0, Formula::call(GAMMA_RATIO, Vec::new(), vec![top, bottom.clone()]));
                Formula::Product(rest)
            }
            Formula::Product(factors) => {
                let (at, ratio) = factors.iter().enumerate().find_map(|(at, it)| Some((at, over(it, bottom)?)))?;
                Formula::Product([&factors[..at], &[ratio], &factors[at + 1..]].concat())
            }
            _ => return None,
        })
    }
    let (bottom, below) = parted(below)?;
    let above = over(above, &bottom)?;
    Some(if below.is_empty() { above } else { Formula::Divide(Box::new(above), Box::new(Formula::Product(below))) })
}

impl<'a> Coder<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, identifiers: IndexMap::new(), definitions: IndexMap::new() }
    }

    fn identifier(&mut self, ascii: &str, is_family: bool) -> String {
        let key = (ascii.to_owned(), is_family);
        if !self.identifiers.contains_key(&key) {
            let mut word = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).join("_");
            while RESERVED.split_whitespace().chain(self.identifiers.values().map(String::as_str)).contains(&&*word) {
                word.push('_');
            }
            self.identifiers.insert(key.clone(), word);
        }
        self.identifiers[&key].clone()
    }

    pub fn symbol(&mut self, symbol: &Symbol) -> String {
        self.identifier(&symbol.name.ascii, symbol.members.is_some())
    }

    pub fn is_used(&self, symbol: &Symbol) -> bool {
        self.identifiers.contains_key(&(symbol.name.ascii.clone(), symbol.members.is_some()))
    }

    pub fn used_dim(&self, name: &Name) -> Option<String> {
        self.identifiers.get(&(name.ascii.clone(), false)).cloned()
    }

    /// The lines for the `let`s that were named since the last call.
    pub fn take_definitions(&mut self) -> Vec<String> {
        self.definitions.drain(..).map(|(name, value)| format!("{name} = {value}")).collect()
    }

    pub fn extent_of_node(&self, node: NodeId) -> Extent {
        let shape = &self.model.node(node).shape;
        Extent([&shape.rows, &shape.cols].map(|size| self.model.size_text(size)))
    }

    fn extent_of_symbol(&self, symbol: &Symbol) -> Extent {
        match symbol.property {
            Property::Position => Extent::scalar(),
            _ => Extent([&symbol.shape.rows, &symbol.shape.cols].map(|size| self.model.size_text(size))),
        }
    }

    /// Python for the text of a size or an index, in which words are parted by spaces.
    fn count(&mut self, text: &str) -> String {
        let (mut code, mut follows_operand) = (Vec::new(), false);
        for word in text.split(' ') {
            let is_operand = !matches!(word, "+" | "-" | "*" | ")");
            code.extend((follows_operand && is_operand).then(|| "*".to_owned()));
            follows_operand = word == ")" || (is_operand && word != "(");
            let (sign, word) = word.strip_prefix('-').map_or(("", word), |rest| ("-", rest));
            let is_power = |split: &(&str, &str)| split.1.parse::<u32>().is_ok();
            let (base, power) = word
                .rsplit_once('^')
                .filter(is_power)
                .map_or((word, String::new()), |(base, power)| (base, format!("**{power}")));
            let is_name = base.starts_with(|c: char| c.is_alphabetic() || c == '\\');
            code.push(format!("{sign}{}{power}", if is_name { self.identifier(base, false) } else { base.to_owned() }));
        }
        code.join(" ")
    }

    fn with_two_axes(&mut self, code: &Code) -> String {
        if code.extent.axes().len() == 2 {
            return code.text.clone();
        }
        format!("np.reshape({}, ({}, {}))", code.text, self.count(&code.extent.0[0]), self.count(&code.extent.0[1]))
    }

    pub fn whole(&mut self, formula: &Formula, extent: &Extent) -> Coded<String> {
        Ok(self.fitted(formula, extent)?.text)
    }

    /// The code of a formula, in which a bare `0` or `I` gets this extent.
    fn fitted(&mut self, formula: &Formula, extent: &Extent) -> Coded<Code> {
        let code = self.code(formula, Some(&extent.0[0]))?;
        if code.text != "0" || extent.is_scalar() {
            return Ok(code);
        }
        let axes = extent.axes().into_iter().map(|size| self.count(size)).join(", ");
        Ok(Code::atom(
            if axes.contains(',') { format!("np.zeros(({axes}))") } else { format!("np.zeros({axes})") },
            extent.clone(),
        ))
    }

    /// A Python test for a comparison in dimensions, or an inequality in real scalars. Other conditions go unchecked.
    pub fn test(&mut self, comparison: &Formula) -> Option<String> {
        let Formula::Chain(left, links) = comparison else { return None };
        let ((relation, right), mut trial) = (&links[0], Coder::new(self.model));
        [&**left, right].iter().all(|side| trial.code(side, None).is_ok()).then_some(())?;
        let mut symbols = self.model.symbols.iter().filter(|symbol| trial.is_used(symbol));
        symbols.all(|symbol| symbol.shape.is_scalar() && !symbol.is_complex && *relation != "=").then_some(())?;
        let [left, right] = [&**left, right].map(|side| self.code(side, None).map(|code| code.text));
        Some(format!("np.all({} {} {})", left.ok()?, if *relation == "=" { "==" } else { relation }, right.ok()?))
    }

    fn position(&mut self, at: &Formula) -> Coded<String> {
        let text = self.code(at, None)?.text;
        Ok(text.parse::<i64>().map_or_else(|_| format!("{text} - 1"), |number| (number - 1).to_string()))
    }

    /// `size` is that of an `I` which has no neighbour inside the formula.
    fn code(&mut self, formula: &Formula, size: Option<&str>) -> Coded<Code> {
        let lacking = || format!("NumPy has no form for `{}`", formula.text());
        let symbol = |name: &Name, is_family: bool| {
            self.model
                .symbols
                .iter()
                .find(|symbol| symbol.name.ascii == name.ascii && symbol.members.is_some() == is_family)
        };
        Ok(match formula {
            Formula::Integer(value) => Code::scalar(value.to_string()),
            Formula::Name(name) if name.is_constant => Code::scalar("np.pi".into()),
            Formula::Name(name) => {
                let extent = symbol(name, false).map_or_else(Extent::scalar, |symbol| self.extent_of_symbol(symbol));
                Code::atom(self.identifier(&name.ascii, false), extent)
            }
            Formula::Abbreviation(name, value) => {
                let (value, name) = (self.code(value, size)?, self.identifier(&name.ascii, false));
                self.definitions.entry(name.clone()).or_insert(value.text);
                Code::atom(name, value.extent)
            }
            Formula::Member(name, index) => {
                let family = symbol(name, true).ok_or_else(lacking)?;
                let at = match (index.parse::<i64>(), family.first) {
                    (Ok(number), first) => (number - first).to_string(),
                    (_, 0) => self.count(index),
                    (_, first) => {
                        format!("{} {} {}", self.count(index), if first < 0 { '+' } else { '-' }, first.abs())
                    }
                };
                Code::atom(format!("{}[{at}]", self.symbol(family)), self.extent_of_symbol(family))
            }
            Formula::Identity => self.identity(size.ok_or_else(lacking)?),
            Formula::SizedIdentity(size) => self.identity(&size.text()),
            Formula::Ones(size) => {
                Code::atom(format!("np.ones({})", self.count(&size.text())), Extent::new(&size.text(), "1"))
            }
            Formula::Unit { at, size } => Code::atom(
                format!("{}[{}]", self.identity(&size.text()).text, self.position(at)?),
                Extent::new(&size.text(), "1"),
            ),
            Formula::Delta(left, right) => {
                Code::scalar(format!("int({} == {})", self.code(left, None)?.text, self.code(right, None)?.text))
            }
            Formula::Entry(of, subscripts)
                if let (Formula::Identity, [Some(left), Some(right)]) = (&**of, &subscripts[..]) =>
            {
                self.code(&Formula::Delta(Box::new(left.clone()), Box::new(right.clone())), None)?
            }
            Formula::Entry(of, subscripts) => self.entry(of, subscripts)?,
            Formula::Hadamard(factors) => {
                let factors = self.alike(factors, size)?;
                let text = factors.iter().map(|factor| factor.operand(Binding::Power)).join(" * ");
                Code { text, binding: Binding::Product, extent: factors[0].extent.clone() }
            }
            Formula::Blocks(rows) => self.blocks(rows)?,
            Formula::Add(terms) if terms.is_empty() => Code::scalar("0".into()),
            Formula::Add(terms) => self.sum(terms, size)?,
            Formula::Negate(inner) => {
                let inner = self.code(inner, size)?;
                Code { text: format!("-{}", inner.operand(Binding::Product)), binding: Binding::Sum, ..inner }
            }
            Formula::Product(factors) => self.product(factors, size)?,
            Formula::Divide(above, below) if let Some(paired) = with_gamma_ratio(above, below) => {
                self.code(&paired, size)?
            }
            Formula::Divide(above, below) => {
                let (above, below) = (self.code(above, size)?, self.code(below, None)?.operand(Binding::Power));
                Code {
                    text: format!("{} / {below}", above.operand(Binding::Product)),
                    binding: Binding::Product,
                    ..above
                }
            }
            Formula::Transpose(inner) | Formula::PlainTranspose(inner) | Formula::Adjoint(inner) => {
                let mut code = self.code(inner, size)?;
                if matches!(formula, Formula::Adjoint(_)) {
                    code = Code::atom(format!("np.conj({})", code.text), code.extent);
                }
                code.extent.0.reverse();
                if code.extent.axes().len() < 2 {
                    code
                } else {
                    Code::atom(code.operand(Binding::Atom) + ".T", code.extent)
                }
            }
            Formula::ImaginaryUnit => Code::scalar("1j".into()),
            Formula::Unhidden(inner) | Formula::Count(inner) => self.code(inner, size)?,
            Formula::Shared(inner) => self.code(inner, size)?,
            Formula::Sqrt(base) => self.power(base, 1, size)?,
            Formula::Power { base, halves } => self.power(base, *halves, size)?,
            Formula::Raised { base, exponent } => {
                let (base, exponent) = (self.code(base, size)?, self.code(exponent, None)?);
                match base.extent.is_scalar() {
                    true => Code {
                        text: format!("{} ** {}", base.operand(Binding::Atom), exponent.operand(Binding::Atom)),
                        binding: Binding::Power,
                        ..base
                    },
                    false => {
                        Code::atom(format!("np.linalg.matrix_power({}, {})", base.text, exponent.text), base.extent)
                    }
                }
            }
            Formula::Factorial { of, stride: 1 } => {
                Code::scalar(format!("math.factorial({})", self.code(of, None)?.text))
            }
            Formula::Factorial { of, stride } => {
                Code::scalar(format!("math.prod(range({}, 0, -{stride}))", self.code(of, None)?.text))
            }
            Formula::Fold { is_product, index, first, last, body } => {
                self.fold(*is_product, index, [first, last], &[], body, size)?
            }
            Formula::Sum { index, count, conditions, body } => {
                self.fold(false, index, [&Formula::integer(1), count], conditions, body, size)?
            }
            Formula::Trace(inner) => match self.code(inner, None)? {
                inner if inner.extent.is_scalar() => inner,
                inner => Code::scalar(format!("np.trace({})", inner.text)),
            },
            Formula::Norm(inner) => Code::scalar(format!("np.linalg.norm({})", self.code(inner, None)?.text)),
            Formula::Call(call) => self.call(call.function, &call.arguments)?.ok_or_else(lacking)?,
            Formula::Chain(left, links) if let [(relation, right)] = &links[..] => {
                Code::scalar(format!("{} {relation} {}", self.code(left, None)?.text, self.code(right, None)?.text))
            }
            _ => return Err(lacking()),
        })
    }

    fn identity(&mut self, size: &str) -> Code {
        Code::atom(
            if size == "1" { "1".into() } else { format!("np.eye({})", self.count(size)) },
            Extent::new(size, size),
        )
    }

    /// Formulas of one shape.
    fn alike(&mut self, parts: &[Formula], size: Option<&str>) -> Coded<Vec<Code>> {
        let sized = parts.iter().position(|part| !is_unsized(part));
        let mut sized = sized.map(|at| self.code(&parts[at], size).map(|code| (at, code))).transpose()?;
        let size = sized.as_ref().map(|sized| sized.1.extent.0[0].clone()).or(size.map(String::from));
        let code = |(at, part)| {
            sized.take_if(|sized| sized.0 == at).map_or_else(|| self.code(part, size.as_deref()), |sized| Ok(sized.1))
        };
        parts.iter().enumerate().map(code).collect()
    }

    fn sum(&mut self, terms: &[Formula], size: Option<&str>) -> Coded<Code> {
        let mut terms = self.alike(terms, size)?;
        let extent = terms[0].extent.clone();
        if terms.len() == 1 {
            return Ok(terms.remove(0));
        } else if terms.len() > LONGEST_CHAIN {
            let lines = terms.iter().map(|term| format!("    {},\n", term.text.replace('\n', "\n    "))).join("");
            return Ok(Code::atom(format!("sum([\n{lines}])"), extent));
        }
        let signed = |term: &Code| {
            term.text.strip_prefix('-').map_or_else(|| format!(" + {}", term.text), |rest| format!(" - {rest}"))
        };
        Ok(Code {
            text: terms[0].text.clone() + &terms[1..].iter().map(signed).join(""),
            binding: Binding::Sum,
            extent,
        })
    }

    fn product(&mut self, factors: &[Formula], size: Option<&str>) -> Coded<Code> {
        let (mut scalars, mut word) = (Vec::<Code>::new(), None::<Code>);
        for factor in factors {
            let factor = self.code(factor, word.as_ref().map(|word| &*word.extent.0[1]).or(size))?;
            let next = match word.take_if(|_| !factor.extent.is_scalar()) {
                None => factor,
                Some(left) => {
                    let extent = Extent::new(&left.extent.0[0], &factor.extent.0[1]);
                    match left.extent.0[1] == "1" {
                        true => Code::atom(format!("np.outer({}, {})", left.text, factor.text), extent),
                        false => Code {
                            text: format!("{} @ {}", left.operand(Binding::Product), factor.operand(Binding::Power)),
                            binding: Binding::Product,
                            extent,
                        },
                    }
                }
            };
            if next.extent.is_scalar() { scalars.push(next) } else { word = Some(next) }
        }
        let extent = word.as_ref().map_or_else(Extent::scalar, |word| word.extent.clone());
        scalars.extend(word);
        Ok(match scalars.len() {
            0 => Code::scalar("1".into()),
            1 => scalars.remove(0),
            _ => Code {
                text: scalars.iter().map(|factor| factor.operand(Binding::Power)).join(" * "),
                binding: Binding::Product,
                extent,
            },
        })
    }

    fn power(&mut self, base: &Formula, halves: i64, size: Option<&str>) -> Coded<Code> {
        let base = self.code(base, size)?;
        let (text, binding) = match (base.extent.is_scalar(), halves) {
            (_, 2) => return Ok(base),
            (true, 1) => (format!("np.sqrt({})", base.text), Binding::Atom),
            (true, 0..) if halves % 2 == 0 => {
                (format!("{} ** {}", base.operand(Binding::Atom), halves / 2), Binding::Power)
            }
            (true, _) => (format!("{} ** ({halves} / 2)", base.operand(Binding::Atom)), Binding::Power),
            (false, -2) => (format!("np.linalg.inv({})", base.text), Binding::Atom),
            _ if halves % 2 == 0 => (format!("np.linalg.matrix_power({}, {})", base.text, halves / 2), Binding::Atom),
            _ => (format!("_half_power({}, {halves})", base.text), Binding::Atom),
        };
        Ok(Code { text, binding, ..base })
    }

    fn entry(&mut self, of: &Formula, subscripts: &[Option<Formula>]) -> Coded<Code> {
        let of = self.code(of, None)?;
        let (mut extent, mut places) = (Extent::scalar(), Vec::new());
        for (axis, subscript) in
            subscripts.iter().enumerate().filter(|(axis, _)| subscripts.len() == 1 || of.extent.0[*axis] != "1")
        {
            places.push(subscript.as_ref().map_or(Ok(":".into()), |at| self.position(at))?);
            if subscript.is_none() {
                extent.0[axis].clone_from(&of.extent.0[axis]);
            }
        }
        Ok(Code::atom(format!("{}[{}]", of.operand(Binding::Atom), places.join(", ")), extent))
    }

    /// A `0` or an `I` takes its size from its row and its column.
    fn blocks(&mut self, rows: &[Vec<Formula>]) -> Coded<Code> {
        let mut sizes = [vec![None; rows.len()], vec![None; rows[0].len()]];
        let places = (0..rows.len()).cartesian_product(0..rows[0].len());
        for (i, j) in places.clone().filter(|&(i, j)| !is_unsized(&rows[i][j]) && rows[i][j].text() != "0") {
            [sizes[0][i], sizes[1][j]] = self.code(&rows[i][j], None)?.extent.0.map(Some);
        }
        for (i, j) in places.filter(|&(i, j)| is_unsized(&rows[i][j])) {
            let size = sizes[0][i].clone().or(sizes[1][j].clone());
            (sizes[0][i], sizes[1][j]) = (size.clone(), size);
        }
        let [heights, widths] =
            sizes.map(|sizes| sizes.into_iter().map(|size| size.unwrap_or_else(|| "1".into())).collect_vec());
        let mut lines = Vec::new();
        for (row, height) in rows.iter().zip(&heights) {
            let block = |(block, width): (_, &String)| {
                self.fitted(block, &Extent::new(height, width)).map(|code| self.with_two_axes(&code))
            };
            lines.push(format!("[{}]", row.iter().zip(&widths).map(block).collect::<Coded<Vec<_>>>()?.join(", ")));
        }
        Ok(Code::from_two_axes(
            format!("np.block([{}])", lines.join(", ")),
            Extent([heights, widths].map(|sizes| sizes.join(" + "))),
        ))
    }

    fn fold(
        &mut self,
        is_product: bool,
        index: &str,
        [first, last]: [&Formula; 2],
        conditions: &[Formula],
        body: &Formula,
        size: Option<&str>,
    ) -> Coded<Code> {
        let (first, last, body) = (self.code(first, None)?.text, self.code(last, None)?.text, self.code(body, size)?);
        let mut terms = format!("{} for {} in range({first}, {last} + 1)", body.text, self.identifier(index, false));
        for condition in conditions {
            terms += &format!(" if {}", self.code(condition, None)?.text);
        }
        let text = match (is_product, body.extent.is_scalar()) {
            (false, true) => format!("sum({terms})"),
            (true, true) => format!("math.prod({terms})"),
            (false, false) => format!("sum(({terms}), {})", self.whole(&Formula::integer(0), &body.extent)?),
            (true, false) => {
                format!("functools.reduce(np.matmul, ({terms}), {})", self.identity(&body.extent.0[0]).text)
            }
        };
        Ok(Code::atom(text, body.extent))
    }

    fn call(&mut self, function: &str, arguments: &[Formula]) -> Coded<Option<Code>> {
        let pairs = |sizes: [String; 2]| format!("( {} ) ( {} )", sizes[0], sizes[1]);
        if let [rows, cols] = arguments
            && function.eq_ignore_ascii_case("commutation")
        {
            let (size, [rows, cols]) =
                (pairs([rows.text(), cols.text()]), [rows, cols].map(|size| self.count(&size.text())));
            let order = format!("np.arange({}).reshape({cols}, {rows}).T.ravel()", self.count(&size));
            return Ok(Some(Code::atom(format!("{}[{order}]", self.identity(&size).text), Extent::new(&size, &size))));
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.code(argument, None)).try_collect()?;
        let (text, mut extent) =
            (arguments.iter().map(|argument| &argument.text).join(", "), arguments[0].extent.clone());
        let function = function.trim_start_matches('\\').to_lowercase();
        let text = match &*function {
            "exp" | "log" | "arcsin" | "arccos" | "abs" | "sign" | "conj" => format!("np.{function}({text})"),
            "re" => format!("np.real({text})"),
            "im" => format!("np.imag({text})"),
            "relu" => format!("np.maximum({text}, 0)"),
            "step" => format!("np.heaviside({text}, 0)"),
            "gamma" => format!("np.vectorize(math.gamma)({text})"),
            GAMMA_RATIO => format!("{GAMMA_RATIO}({text})"),
            "digamma" => format!("scipy.special.digamma({text})"),
            "binom" => format!("math.comb({text})"),
            "norm" => return Ok(Some(Code::scalar(format!("np.linalg.norm({text})")))),
            "det" if extent.is_scalar() => return Ok(arguments.into_iter().next()),
            "det" => return Ok(Some(Code::scalar(format!("np.linalg.det({text})")))),
            "vec" => {
                extent = Extent::new(&pairs(extent.0), "1");
                format!("np.ravel({text}, order=\"F\")")
            }
            "diag" => {
                let size = extent.axes().first().map_or("1", |size| *size).to_owned();
                extent = Extent::new(&size, if extent.axes().len() == 1 { &size } else { "1" });
                format!("np.diag({text})")
            }
            "pinv" => {
                extent.0.reverse();
                return Ok(Some(Code::from_two_axes(
                    format!("np.linalg.pinv({})", self.with_two_axes(&arguments[0])),
                    extent,
                )));
            }
            "kron" => {
                let size = |axis: usize| {
                    let sizes = arguments.iter().map(|argument| &argument.extent.0[axis]).filter(|size| *size != "1");
                    Some(sizes.map(|size| format!("( {size} )")).join(" "))
                        .filter(|size| !size.is_empty())
                        .unwrap_or_else(|| "1".into())
                };
                let text = arguments.iter().map(|argument| self.with_two_axes(argument)).join(", ");
                return Ok(Some(Code::from_two_axes(format!("np.kron({text})"), Extent([0, 1].map(size)))));
            }
            _ => return Ok(None),
        };
        Ok(Some(Code::atom(text, extent)))
    }
}
