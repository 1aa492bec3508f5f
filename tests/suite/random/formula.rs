//! Reads the plain ASCII that the generator writes and that closed forms are printed in.

use itertools::Itertools;

use super::number::Number;

#[derive(Clone, Debug)]
pub enum Formula {
    Number(Number),
    Name(String),
    /// A member, an entry or a size. The name `:` stands for a whole row or column.
    Subscript(Box<Formula>, Vec<Formula>),
    /// By rows.
    Blocks(Vec<Vec<Formula>>),
    /// One of `+ - * / ^`, or `.` for the entrywise product.
    Binary(char, Box<Formula>, Box<Formula>),
    Adjoint(Box<Formula>),
    /// A function, the names that it is subscripted with, and its arguments.
    Call(String, Vec<Formula>, Vec<Formula>),
    /// The index, the count, the restrictions and the body.
    Sum(String, Box<Formula>, Vec<Restriction>, Box<Formula>),
    /// Whether it is a product, the index, the ends and the body.
    Fold(bool, String, Box<[Formula; 2]>, Box<Formula>),
}

/// Two positions and one of `!=`, `<` and `>`.
pub type Restriction = (Formula, &'static str, Formula);

const FUNCTIONS: [&str; 37] = [
    "E",
    "Pr",
    "opnorm",
    "Var",
    "Cov",
    "cumulant",
    "tr",
    "inv",
    "pinv",
    "sqrt",
    "norm",
    "diff",
    "argmin",
    "limit",
    "series",
    "diag",
    "kron",
    "vec",
    "commutation",
    "ptrace",
    "conj",
    "Re",
    "Im",
    "abs",
    "binom",
    "det",
    "exp",
    "log",
    "Gamma",
    "digamma",
    "arcsin",
    "arccos",
    "relu",
    "sign",
    "step",
    "min",
    "solve",
];

impl Formula {
    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// Whether one of its names or functions passes the test.
    pub fn has(&self, test: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Name(name) => test(name),
            Self::Adjoint(inner) => inner.has(test),
            Self::Subscript(base, subscripts) => base.has(test) || subscripts.iter().any(|own| own.has(test)),
            Self::Blocks(rows) => rows.iter().flatten().any(|own| own.has(test)),
            Self::Binary(_, first, second) => first.has(test) || second.has(test),
            Self::Sum(_, count, restrictions, body) => {
                count.has(test) || body.has(test) || restrictions.iter().any(|own| own.0.has(test) || own.2.has(test))
            }
            Self::Fold(_, _, ends, body) => body.has(test) || ends.iter().any(|end| end.has(test)),
            Self::Call(function, over, arguments) => {
                test(function) || over.iter().chain(arguments).any(|own| own.has(test))
            }
        }
    }
}

/// The names and other words of a text. A name is parted from its subscript.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|own: char| !own.is_alphabetic()).filter(|word| !word.is_empty())
}

pub fn mentions(text: &str, name: &str) -> bool {
    words(text).contains(&name)
}

pub fn read(text: &str) -> Formula {
    let mut reader = Reader(text);
    let formula = reader.terms();
    assert!(reader.0.trim().is_empty(), "`{}` is left over in `{text}`", reader.0);
    formula
}

fn binary(operator: char, left: Formula, right: Formula) -> Formula {
    Formula::Binary(operator, left.into(), right.into())
}

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "`{token}` is missing before `{}`", self.0);
    }

    fn run(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let text = self.0.trim_start();
        let (run, rest) = text.split_at(text.find(|own| !belongs(own)).unwrap_or(text.len()));
        self.0 = rest;
        run
    }

    fn word(&mut self) -> String {
        self.run(|own| own.is_ascii_alphanumeric()).into()
    }

    fn terms(&mut self) -> Formula {
        let mut sum = if self.0.trim_start().starts_with('-') { Formula::Number(Number::ZERO) } else { self.factors() };
        while let Some(sign) = ['+', '-'].into_iter().find(|sign| self.eat(sign.encode_utf8(&mut [0; 4]))) {
            sum = binary(sign, sum, self.factors());
        }
        sum
    }

    fn factors(&mut self) -> Formula {
        let mut product = self.marked();
        while self.0.trim_start().starts_with(|own: char| own.is_ascii_alphanumeric() || "([/*.".contains(own))
            && !self.0.starts_with(" if ")
        {
            let operator = ['/', '.'].into_iter().find(|sign| self.eat(sign.encode_utf8(&mut [0; 4]))).unwrap_or('*');
            self.eat("*");
            product = binary(operator, product, self.marked());
        }
        product
    }

    fn marked(&mut self) -> Formula {
        let mut formula = self.atom();
        loop {
            formula = match () {
                _ if self.eat("'") => Formula::Adjoint(formula.into()),
                _ if self.eat(r"^\top") => {
                    Formula::Adjoint(Formula::Call("conj".into(), Vec::new(), vec![formula]).into())
                }
                _ if !self.0.trim_start().starts_with("!=")
                    && let Some(marks) = ["!!", "!"].into_iter().find(|marks| self.eat(marks)) =>
                {
                    Formula::Call(marks.into(), Vec::new(), vec![formula])
                }
                _ if self.eat("_") => Formula::Subscript(formula.into(), self.subscripts()),
                _ if self.eat("^-") => binary('^', formula, binary('-', Formula::Number(Number::ZERO), self.atom())),
                _ if self.eat("^") => binary('^', formula, self.atom()),
                _ => return formula,
            };
        }
    }

    /// In `A_{ij}` each letter is an index.
    fn subscripts(&mut self) -> Vec<Formula> {
        if !self.eat("{") {
            return vec![self.atom()];
        }
        match &self.list("}")[..] {
            [Formula::Name(run)] if run.len() == 2 && !run.ends_with(|own: char| own == 'a' || own.is_numeric()) => {
                run.chars().map(|letter| Formula::Name(letter.into())).collect()
            }
            subscripts => subscripts.into(),
        }
    }

    fn list(&mut self, bracket: &str) -> Vec<Formula> {
        let mut items = Vec::new();
        while items.is_empty() || self.eat(",") {
            items.push(if self.eat(":") { Formula::Name(":".into()) } else { self.item() });
        }
        self.expect(bracket);
        items
    }

    /// An equation is the difference of its sides, and an event a call of its relation on that.
    /// A bar is a call of `|`, whose other arguments are what is given.
    fn item(&mut self) -> Formula {
        let first = self.terms();
        if self.eat("=") {
            return binary('-', first, self.terms());
        } else if let Some(relation) = ["<=", ">=", "<", ">"].into_iter().find(|relation| self.eat(relation)) {
            return Formula::Call(relation.into(), Vec::new(), vec![binary('-', first, self.terms())]);
        } else if !self.eat("|") {
            return first;
        }
        let mut arguments = vec![first, self.terms()];
        while self.eat(",") {
            arguments.push(self.terms());
        }
        Formula::Call("|".into(), Vec::new(), arguments)
    }

    /// A flat list is a column.
    fn blocks(&mut self) -> Formula {
        let mut rows = Vec::new();
        while rows.is_empty() || self.eat(",") {
            let start = self.0;
            // A bracket with more after it starts a block, and is no row.
            let row = self.eat("[").then(|| self.list("]")).filter(|_| self.0.trim_start().starts_with([',', ']']));
            rows.push(row.unwrap_or_else(|| {
                self.0 = start;
                vec![self.terms()]
            }));
        }
        self.expect("]");
        Formula::Blocks(rows)
    }

    fn fold(&mut self, is_product: bool) -> Formula {
        let index = self.word();
        self.expect("in ");
        let (first, rest) = self.0.split_once("..").expect("a range");
        self.0 = rest;
        let (count, mut restrictions) = (self.terms(), Vec::new());
        while self.eat("if ") || self.eat("and ") {
            let left = self.marked();
            let relation = ["!=", "<", ">"].into_iter().find(|relation| self.eat(relation)).expect("a relation");
            restrictions.push((left, relation, self.marked()));
        }
        self.expect(",");
        let body = self.closed(")").into();
        if first == "1" && !is_product {
            Formula::Sum(index, count.into(), restrictions, body)
        } else {
            Formula::Fold(is_product, index, [read(first), count].into(), body)
        }
    }

    fn closed(&mut self, bracket: &str) -> Formula {
        let inner = self.terms();
        self.expect(bracket);
        inner
    }

    fn atom(&mut self) -> Formula {
        if self.eat("(") {
            return self.closed(")");
        } else if self.eat("sum(") {
            return self.fold(false);
        } else if self.eat("prod(") {
            return self.fold(true);
        } else if self.eat("[") {
            return self.blocks();
        }
        let digits = self.run(|own| own.is_ascii_digit());
        if !digits.is_empty() {
            let digits = digits.bytes().map(|digit| Number::from(usize::from(digit - b'0')));
            return Formula::Number(digits.fold(Number::ZERO, |value, digit| value * Number::from(10) + digit));
        }
        let word = self.word();
        assert!(!word.is_empty(), "a factor is missing before `{}`", self.0);
        if FUNCTIONS.contains(&&*word) { self.call(&word) } else { Formula::Name(word) }
    }

    fn call(&mut self, function: &str) -> Formula {
        let over = if self.eat("_{") { self.list("}") } else { Vec::new() };
        let (open, close) = if matches!(function, "E" | "Pr" | "Var" | "Cov") { ("[", "]") } else { ("(", ")") };
        self.expect(open);
        Formula::Call(function.into(), over, self.list(close))
    }
}
