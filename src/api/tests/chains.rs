//! Limits, remainders and approximations, and chains of which a part cannot be read.

use itertools::Itertools;

use super::errors::check;
use super::{FilesInMemory, Worded, marked, read, read_as, reading, readings, setting, statement, table};
use crate::model::{Landau, Sense};
use crate::syntax::Format;

#[test]
fn limits_and_remainders_read_back_in_all_spellings() {
    let cases = r"
        1/n -> 0 as n -> infinity ==> limit(1/n, n) = 0
        1/n → 0 as n → ∞ ==> limit(1/n, n) = 0
        1/n \xrightarrow{n \to \infty} 0 ==> limit(1/n, n) = 0
        1/n \xrightarrow[n \to +\infty]{} 0 ==> limit(1/n, n) = 0
        1/n \overset{n \to \infty}{\longrightarrow} 0 ==> limit(1/n, n) = 0
        N/n -> 2 where N = 2n if m > 1 as n -> infinity ==> limit(2 n/n, n) = 2
        \lim_{n \to \infty} 1/n + s = s ==> limit(1/n + s, n) = s
        lim_{n -> infinity} 1/n - lim_{N -> infinity} 1/N ==> limit(1/n, n) - limit(1/N, N)
        s - 2 \lim_n \frac1n s ==> s - 2 limit((1/n) s, n)
        s/n = s n^-1 \to 0 \text{ as } n \to \infty ==> s/n = s n^-1 -> 0 as n -> infinity
        \lim_{n \to \infty} n = \infty ==> n -> infinity as n -> infinity
        -n -> -infinity as n -> infinity ==> -n -> -infinity as n -> infinity
        s = 1 + O(1/n) ==> s = 1 + O(1/n) as n -> infinity
        s = 1 - \mathcal{O}\left(n^{-1}\right) + N ==> s = 1 + N + O(n^-1) as n -> infinity
        s = N (1 + o(1/n)) ==> s = N * 1 + o(N (1/n)) as n -> infinity
        s = O(N/n) as N -> infinity ==> s = 0 + O(N/n) as N -> infinity
        s = O(N) where N = lambda n ==> s = 0 + O(N) as n -> infinity where N = lambda n
        A = I + O(1/n) = B + O(log(n)/n) ==> A = I + O(1/n) = B + O(log(n)/n) as n -> infinity
        n ≈ N \approx m approx s ==> n approx N approx m approx s";
    for [formula, expected] in table(cases) {
        assert_eq!(reading(formula), expected, "for {formula}");
        assert_eq!(reading(expected), expected);
    }
    let statement = statement("claim s = 1 + o(1) = 1 approx 2 -> 3 as n -> infinity");
    assert_eq!(reading(&statement.as_read().0.latex()), statement.reading());
}

#[test]
fn what_grows_may_stand_beside_a_display() {
    for aside in [r", \quad n \to \infty", r"\qquad (n \to \infty)", r"\quad \text{as } n \to \infty."] {
        let document = read_as(&format!("% wick: claim\n\\[ 1/n \\to 0 {aside} \\]"), Format::Tex);
        assert_eq!((readings(&document), document.errors), (vec!["limit(1/n, n) = 0".into()], vec![]));
    }
}

#[test]
fn an_asymptotic_link_keeps_its_parts_apart() {
    let statement = statement("claim E[x'x]/N = m + O(1/N)");
    let Sense::Asymptotic { dim, left: None, right: Some(remainder) } = statement.links[0].sense else { panic!() };
    let model = &statement.model;
    assert_eq!((model.dims[dim.0].name.ascii.as_str(), remainder.landau), ("N", Landau::Big));
    assert_eq!([statement.sides[1], remainder.order].map(|node| model.describe(node)), ["m", "1/N"]);
}

#[test]
fn declared_letters_hide_the_new_words() {
    let text = "scalar a, o, l, i, p, r; matrix O[n, n]; derive O(A) as o(s) lim approx";
    assert_eq!(statement(text).reading(), "O A a s o s l i m a p p r o x");
    assert_eq!(
        statement("scalar i, f, t, y; claim n -> infinity as n -> infinity").reading(),
        "n -> infinity as n -> infinity"
    );
}

#[test]
fn what_is_unclear_about_growth_is_refused() {
    check(
        r"
        claim s -> 1 ==> -> ==> which dimension grows
        claim s = O(1) ==> = ==> which dimension grows
        claim s = O(n/N) ==> = ==> which dimension grows
        claim s = 1 as n -> infinity ==> n ==> depends on what grows
        claim s -> 1 as s -> infinity ==> s ==> not a dimension
        claim s -> 1 as n -> 0 ==> 0 ==> as a dimension grows
        claim s \xrightarrow{n \to \infty} 1 as N -> infinity ==> N ==> only one dimension
        claim z \xrightarrow{s} 1 as n -> infinity ==> \xrightarrow ==> not of a law
        claim z \overset{p}{\to} 1 as n -> infinity ==> \overset ==> not of a law
        claim s = O(n) + O(1) ==> O(1) ==> only one remainder
        claim s = 1/(1 + O(n)) ==> O(n) ==> a term of a side
        claim s = E[O(n)] ==> O(n) ==> a term of a side
        derive s + O(n) ==> s ==> cannot stand on this side
        claim s = 1 + O(n A) ==> 1 ==> n by n
        claim s = infinity ==> infinity ==> value of a limit
        claim A -> infinity as n -> infinity ==> -> ==> only a scalar
        derive s - \lim_n 1/n + 1 ==> \lim_n 1/n + ==> where this limit ends",
    );
}

#[test]
fn the_neighbours_of_an_unreadable_side_are_compared() {
    let cases = r"
        claim 1 = foo = 2 = 3 ==> 1 = 2 = 3 ==> 1 3 ==> foo
        claim \bar\foo = 1 ==> - ==> - ==> \bar\foo
        claim 1 = A \begin{vmatrix} 1 \\ 2 \end{vmatrix} = 2 ==> 1 = 2 ==> 1 ==> \begin{vmatrix}
        claim \underset{s}{\sup} s = 1 = 2 ==> 1 = 2 ==> 2 ==> \underset
        claim 1 = 1 = 2 \overset{!}{\ne} 3 = 3 ==> - ==> - ==> \overset
        claim \foo{s} = 1 = 2 ==> 1 = 2 ==> 2 ==> \foo
        claim A = 1 = 2 = X X ==> 1 = 2 ==> 2 ==> A, X
        claim 1 = x_4 + A = 2 if n > 1 ==> 1 = 2 ==> 1 ==> A
        test 1 <= (n +) < 2 ==> 1 < 2 ==> 1 ==> )
        test 1 <= foo >= 2 ==> - ==> - ==> foo, >=
        claim 1 = 2 \propto 3 = 4 ==> - ==> - ==> \propto
        claim 1 = 1 = 1, s \ne 0 ==> - ==> - ==> \ne";
    for [text, expected, steps, faults] in table(cases) {
        let document = read(text);
        let found = document.statements.first().map(|statement| {
            assert!(statement.notes[0].contains("cannot be read") && statement.range.conditions().len() <= 1);
            [statement.reading(), statement.links.iter().flat_map(|link| link.step).join(" ")]
        });
        assert_eq!(found.unwrap_or(["-".into(), "-".into()]), [expected, steps], "for {text}");
        assert_eq!(document.errors.iter().map(marked).join(", "), faults, "for {text}");
    }
    assert!(setting().expression("test", "1 = foo = 1").is_err());
    assert!(read(&format!("claim 1 = 1{}", " = foo".repeat(10_000))).statements.is_empty());
}

#[test]
fn a_let_defines_by_its_first_link_and_claims_the_others() {
    let document = read("let a = n + n = 2 n = n 2 if n > 1\nlet d = 1, e = a = 3; derive a + e");
    assert_eq!(readings(&document), ["n + n = 2 n = n * 2", "n + n = 3", "(n + n) + (n + n)"]);
    assert_eq!(document.statements[0].links.iter().flat_map(|link| link.step).collect_vec(), [2, 3]);
    assert_eq!((document.statements[1].links[0].step, document.statements[0].range_is_stated), (Some(2), true));
    let used =
        setting().read("main", "use \"other\"; derive a", Format::Wick, &FilesInMemory(&[("other", "let a = 1 = 2")]));
    assert_eq!(readings(&used), ["1"]);
}

#[test]
fn a_let_passes_over_a_side_that_it_cannot_read() {
    for (chain, value) in [(r"\sup_s s = 2 n", "2 n"), (r"\sup_s s = later = \inf_s s", "later"), ("y = n = 2", "n")] {
        let document = read(&format!("let a = {chain}\nscalar later; derive a"));
        assert_eq!((readings(&document).last().unwrap().as_str(), document.errors.is_empty()), (value, false));
    }
    for chain in [r"\sup_s s = n if n > 2", r"\sup_s s \approx n", r"\sup_s s <= n"] {
        assert!(read(&format!("let a = {chain}; derive a")).statements.is_empty(), "{chain}");
    }
}

#[test]
fn more_of_a_papers_marks_are_read() {
    let cases = r"
        derive \underset{x}{\mathbb{E}}[x' X X' x] ==> E_{x}[x' X X' x]
        derive \mathbb{V}[z] ==> Var_{z}[z]
        dim d; derive \mathrm{Id} b + \mathrm{Id}_n b ==> b + I b
        derive s - \cancel{s} + \cancelto{0}{eta} ==> s - s + eta
        convention transpose = t; derive b^tA^{-t}b ==> b' (A^-1)' b";
    for [text, expected] in table(cases) {
        assert_eq!(statement(text).reading(), expected, "for {text}");
    }
    assert!(read(r"derive \hat{\bbeta}").errors[0].message().contains(r"\bbeta is not"));
}

#[test]
fn one_error_lists_all_that_is_unknown() {
    for text in [r"derive foo + g(y, BQZ) \baz_{k} + \sum_j x_j + foo", r"claim foo = g(y) = Z = \baz"] {
        let errors = read(text).errors;
        let messages = errors.iter().map(|error| error.message()).collect_vec();
        assert_eq!(messages, [r"`foo` is not declared; also unknown: `g`, `y`, `Z`, `\baz`"]);
    }
    check(r"derive cos(s) ==> cos ==> trigonometric");
    assert!(!read("derive Vaz").errors[0].hint().as_ref().unwrap().contains("did you mean"));
}

#[test]
fn a_variant_of_a_greek_letter_has_its_name_in_ascii_too() {
    assert_eq!(statement(r"scalar \varepsilon, vartheta; derive varepsilon \vartheta").reading(), "epsilon vartheta");
    assert_eq!(statement("scalar epsilon, varepsilon; derive varepsilon epsilon").reading(), "varepsilon epsilon");
    assert_eq!(statement(r"scalar phi, varphi; derive \varphi \phi").reading(), "varphi phi");
    check(r"derive 2 \varpi ==> \varpi ==> not declared");
}

#[test]
fn a_note_tells_of_two_shapes_of_one_letter_and_of_two_lines_of_one_chain() {
    let notes = |text: &str| statement(text).notes.join("; ");
    assert_eq!(notes(r"scalar \phi; claim \phi = \varphi"), r"`\phi` and `\varphi` are read as one letter");
    assert_eq!(notes("claim A + A = 2 A\n A A = A^2"), "line 2 is read as further factors, not as a second equation");
    let plain = [
        r"scalar \phi; claim \varphi = \varphi",
        r"scalar phi, varphi; claim \phi = \varphi",
        "claim A + A = 2 A\n = 3 A - A",
        "claim A + A = 3 A\n - A = 2 A",
        "claim A + A = 2\n A",
        "claim A + A = 2 A\n if n > 2",
    ];
    plain.into_iter().for_each(|text| assert_eq!(notes(text), "", "{text}"));
}

#[test]
fn each_index_of_a_sum_may_have_its_own_equals_sign() {
    assert_eq!(reading(r"\sum_{i=1, j=1}^n A_{ij}"), reading(r"\sum_{i,j=1}^n A_{ij}"));
    check(r"derive \sum_{i=1, j=2}^n A_{ij} ==> , ==> expected");
}

#[test]
fn a_label_is_no_factor_and_no_power() {
    check(
        r"
        claim A = A ② ==> ② ==> ②
        claim A = A Ⅱ ==> Ⅱ ==> Ⅱ
        derive A^{[2]} ==> {[2]} ==> an index, or a power
        derive A^{[n + 1]} ==> {[n + 1]} ==> an index, or a power
        derive \log^{(2)} n ==> {(2)} ==> an index, or a power",
    );
}
