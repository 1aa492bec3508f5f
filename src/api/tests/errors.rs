//! Wrong input, with the text that is marked and what is said of it.

use super::{Worded, marked, read, readings, setting, table};
use crate::syntax::problem::Hint;

/// Each row has a text, the marked part of its first error, and words from the message or the hint.
#[track_caller]
pub(super) fn check(cases: &str) {
    for [text, place, words] in table(cases) {
        let document = read(text);
        let error = document.errors.first().unwrap_or_else(|| panic!("{text} was read as {:?}", readings(&document)));
        let said = format!("{} {}", error.message(), error.hint().as_deref().unwrap_or_default());
        assert!(marked(error) == place.trim_matches('`') && said.contains(words), "{text}: {error:?}");
    }
}

#[test]
fn ambiguities_are_refused() {
    check(
        r"
        derive 1/n(n+2) ==> /n( ==> where this divisor ends
        derive s/2n ==> /2n ==> where this divisor ends
        derive 1/nN ==> /nN ==> where this divisor ends
        derive 2 3 ==> 2 3 ==> two numbers
        derive n/2 1/N ==> 2 1 ==> two numbers
        derive 1\,000 ==> 1\,0 ==> two numbers
        derive n^2^3 ==> ^ ==> power of a power
        derive S^1/2 ==> 1/2 ==> S^(1/2)
        derive S^-1/2 ==> -1/2 ==> S^(-1/2)
        scalar e; derive 1e-3 ==> 1e-3 ==> ambiguous
        vector e1[n]; derive 2e1 ==> 2e1 ==> ambiguous
        scalar a, aa; derive aaa ==> aaa ==> `a aa` or
        derive E x x' ==> E x x' ==> whether `E` also covers `x'`
        derive E z/z ==> E z/z ==> also covers
        derive \tr A B ==> \tr A B ==> also covers `B`
        derive tr^2 A B ==> tr^2 A B ==> also covers `B`
        test log n N > 0 ==> log n N ==> also covers
        derive \|A\|^2 ==> \|A\| ==> _F for the Frobenius
        dim T; derive (1 - eta)^T ==> (1 - eta)^T ==> power of the dimension
        dim T; derive s^{-T} ==> s^{-T} ==> power of the dimension
        dim T; let r = 1 - s; derive rᵀ ==> rᵀ ==> power of the dimension
        dim T; derive 2^{\mathsf T} ==> 2^{\mathsf T} ==> power of the dimension
        derive √nN ==> √nN ==> where this root ends
        derive A^{(2)} ==> {(2)} ==> an index, or a power
        claim n &= n \\ N &= N ==> N ==> starts another equation
        derive n - \\ &- 1 ==> - ==> the row above
        derive n -- 1 ==> -- ==> a dash
        claim n = n \qquad (N) ==> (N) ==> a remark
        claim n &= n && (N) \\ &= n ==> (N) ==> a remark
        let V = s^2; derive V(s) ==> V(s) ==> a function
        derive A^{-2\top} ==> {-2\top} ==> the transpose of the exponent
        derive A^{{-1}^T} ==> {{-1}^T} ==> the transpose of the exponent
        derive (s - 1)^+ ==> (s - 1)^+ ==> the positive part
        derive \tr{\bf A}{\bf B} ==> \tr{\bf A}{\bf B} ==> also covers
        claim n = n \;\; -N = -N ==> - ==> another equation
        claim n = n \\ N = N ==> N ==> another equation
        derive n {- 1} ==> {- 1} ==> a further term
        derive A \, {}^T B ==> {} ==> before it or after it
        derive n {{} + 1} ==> {{} + 1} ==> a further term
        derive n \\{N + 1\\} ==> {N + 1\\} ==> Markdown
        derive \tr{\bf AB}^2 ==> \tr{\bf AB}^2 ==> also covers
        derive \E (Ax)(Ax)^T ==> \E (Ax)(Ax)^T ==> also covers
        derive \E_x (x^T x) A x ==> \E_x (x^T x) A x ==> also covers `x`
        derive E(x - b)^T B (x - b) ==> E(x - b)^T B (x - b) ==> also covers
        derive \E(1 - s)^{-1} z^2 ==> \E(1 - s)^{-1} z^2 ==> also covers
        derive \E[x - b][x - b]^T ==> \E[x - b][x - b]^T ==> also covers
        derive \E[\E_x(x'Qx)(x'x)] ==> \E_x(x'Qx)(x'x) ==> also covers
        derive \E{\bm x_1}^T{\bm x_1} ==> \E{\bm x_1}^T{\bm x_1 ==> also covers
        derive \tr(XX^T)^{-1} ==> \tr(XX^T)^ ==> the trace of an inverse
        claim: (s) \quad n = n ==> (s) ==> a remark
        claim n = n \,\,\,\, N = N ==> N ==> another equation
        claim n =& n \\ -N =& N ==> - ==> starts another equation
        derive n^\mathbf\mathrm{} + ==> `` ==> the statement ends
        derive \tr(Q/N)^\dagger ==> \tr(Q/N)^ ==> the trace of an inverse
        derive \E[z] \E(b'x)(c'x) ==> \E(b'x)(c'x) ==> also covers
        derive \E(x'Bx)/(x'x) ==> \E(x'Bx)/(x'x) ==> also covers
        derive E(x)(x)' ==> E(x)(x)' ==> also covers
        derive \sum_{n=1}^N n ==> n ==> the index or the declared name
        scalar w_i; derive \sum_i w_i x_i ==> w_i ==> does not vary with `i`
        vector mu_i[n]; random y_i[n] ~ Normal(mu_i, I) for i in 1..N ==> mu_i ==> does not vary with `i`
        random y_i ~ Normal for i in 1..N; scalar y_1 ==> y_1 ==> one is a family
        scalar y_1; random y_i ~ Normal for i in 1..N ==> y_i ==> one is a family
        derive E_x[x_1] ==> x ==> the family or the single variable",
    );
}

#[test]
fn syntax_errors_point_at_what_was_written() {
    check(
        r#"
        clam "a": n = n ==> clam ==> did you mean `claim`?
        claim "a: n = n ==> "a: n = n ==> quote is not closed
        derive (n + 1 ==> ( ==> never closed
        claim tr(A = n ==> ( ==> never closed
        derive (n + 1] ==> ] ==> closes the `(`
        derive n + 1) ==> ) ==> never opened
        derive n + ==> `` ==> the statement ends
        derive ==> `` ==> expected a formula
        derive 1,5 ==> , ==> decimal point
        derive A @ B ==> @ ==> A * B
        derive A.T ==> . ==> A^T
        claim n ≠ 1 ==> ≠ ==> only two indices
        derive sigmma ==> sigmma ==> did you mean `sigma`?
        derive tr(BQZ) ==> BQZ ==> need `Z`
        derive tanh(s) ==> tanh ==> trigonometric
        derive inv A ==> inv ==> needs brackets
        derive tr(A, B) ==> tr(A, B) ==> number of arguments
        derive \frak{1}{2} ==> \frak ==> \frac
        derive \sqrt[3]{n} ==> \sqrt ==> only square roots
        derive \mathbf{b ==> \mathbf ==> never closed
        derive \hat{b + c} ==> \hat{b + c} ==> accent
        derive \begin{vmatrix} 1 \end{vmatrix} ==> \begin{vmatrix} ==> environment
        derive \|b\|_1 ==> 1 ==> not in the language
        claim z \overset{d}{=} -z ==> \overset ==> in distribution
        derive n if n > 1 where N = 1 ==> where ==> out of place
        derive n where n > 1 ==> > ==> follows `if`
        let a = (n ==> ( ==> never closed"#,
    );
}

#[test]
fn a_word_with_a_meaning_of_its_own_is_no_slip() {
    let functions = "cos(s), cos s, expm(A), log2(n), argmax(s), floor(s), corr(z), T(s)";
    let names = "M, Lambda, sigma2, W_2, rest, form";
    let commands = r"\cot s, \vdots, \oplus, \argmax, \bSigma, \hatw";
    for formula in [functions, names, commands].into_iter().flat_map(|formulas| formulas.split(", ")) {
        let hint = read(&format!("derive {formula}")).errors.first().expect(formula).hint.clone();
        assert!(!matches!(hint, Some(Hint::NearWord(_) | Hint::NearCommand(_))), "{formula}: {hint:?}");
    }
    check(
        r"
        derive cos s ==> cos ==> trigonometric
        derive Rank(A) ==> Rank ==> this function is not in the language
        derive T(s) ==> T ==> declare it
        derive \bSigma ==> \bSigma ==> if it is a macro
        derive trce(A) ==> trce ==> did you mean `trace`?
        derive lamda ==> lamda ==> did you mean `lambda`?
        derive \lamda ==> \lamda ==> \lambda",
    );
}

#[test]
fn a_misspelt_keyword_is_known_after_another_statement() {
    for before in ["derive n", "section", "derive n + O(1/n) as n -> infinity"] {
        let errors = read(&format!("{before}\n  clam n = n")).errors;
        assert_eq!(errors[0].hint, Some(Hint::NearWord("claim".into())), "{before}");
    }
}

#[test]
fn advice_is_given_only_where_it_applies() {
    for text in ["derive X^2", "derive b^3", "derive X^(-1/2)", r"derive A \cap B"] {
        assert_eq!(read(text).errors[0].hint, None, "{text}");
    }
}

#[test]
fn shapes_are_checked() {
    check(
        r"
        derive X X ==> X ==> `X` is n by N, and `X` is n by N is a transpose missing?
        derive A b' ==> b' ==> `A` is n by n, and `b'` is 1 by n
        derive A + 1 ==> 1 ==> `A` is n by n, and `1` is a scalar is an `I` missing
        derive X + I ==> I ==> `I` is square
        claim b = b' ==> b' ==> cannot compare
        derive tr(X) ==> X ==> needs a square matrix
        derive X^-1 ==> X ==> pinv
        derive b^2 ==> b ==> norm(v)^2
        derive n/A ==> A ==> divisor must be a scalar
        derive tr(I) ==> I ==> I_n
        derive sqrt(A) ==> A ==> not positive semidefinite
        derive A^s ==> s ==> give a value
        derive S^(1/3) ==> (1/3) ==> half of one
        derive Cov[x, X] ==> Cov[x, X] ==> u v'
        derive cumulant(0, z) ==> 0 ==> from 1
        derive \|b\|_X^2 ==> X ==> weighted norm
        test b <= c ==> b ==> square matrix",
    );
}

#[test]
fn declarations_are_checked_where_they_stand() {
    check(
        r"
        dim k, k ==> k ==> already declared
        dim k1; scalar k_1 ==> k_1 ==> already declared
        dim where ==> where ==> word of the language
        dim k j ==> j ==> a comma or a property
        vector v ==> v ==> one size
        vector v[0] ==> 0 ==> at least 1
        vector v[n/2] ==> n/2 ==> not a size
        vector v[eta] ==> eta ==> not a size
        matrix M[m, n] symmetric ==> symmetric ==> square matrix, but `M` is m by n
        matrix M[n, n] symetric ==> symetric ==> did you mean `symmetric`?
        matrix M[n, n] skew positive ==> positive ==> cannot be combined
        scalar t skew ==> skew ==> does not fit
        matrix M[2, 3] orthonormal ==> M ==> too many columns
        vector v[n], w[m] orthonormal ==> w ==> differ in length
        random y[n] ==> `` ==> `~` and a law
        random y[n] ~ Norml ==> Norml ==> did you mean `Normal`?
        random y[n] ~ Normal(0) ==> Normal(0) ==> number of arguments
        random y[n] ~ Normal(u, I) ==> u ==> its mean `u` is m by 1
        random y[n] ~ Normal(0, A) ==> A ==> not positive semidefinite
        random y[n] ~ Normal(0, sigma I) ==> sigma I ==> not positive semidefinite
        random y[n] ~ Normal(0, S Sigma) ==> S Sigma ==> not positive semidefinite
        random y[n] ~ Normal(0, S - I) ==> S - I ==> not positive semidefinite
        random y[n] ~ Normal(0, sigma^2) ==> sigma^2 ==> sigma^2 I
        random y ~ Noise(-1) ==> -1 ==> not positive semidefinite
        random Y[n, m] ~ Wishart(N) ==> Wishart(N) ==> square
        random Y[n, m] ~ Sphere ==> Sphere ==> a vector
        random y[n] ~ Normal for i in 1..N ==> y ==> `x_i`
        random y_i[n] ~ Normal for i in n..N ==> n ==> counted from a number
        random y_i[n] ~ Orthonormal for i in 1..N ==> Orthonormal ==> Haar
        let Q = Q Q; derive Q ==> Q ==> in terms of itself
        assume z > 0 ==> z ==> is random
        assume b > 0 ==> b ==> square matrix
        assume A b = A ==> A ==> cannot compare
        assume s > 1, s < 0 ==> s ==> conditions on `s` contradict
        assume s >= 1; assume 1 > s ==> 1 ==> conditions on `s` contradict
        assume b'b = 1, b'b = 2 ==> b'b ==> contradict
        assume 0 = lambda ==> 0 = lambda ==> never holds
        assume S <= 0 ==> S <= 0 ==> never holds
        assume s > 1; derive n if s < 1/2 ==> derive ==> conditions on `s` contradict
        assume s > 1e-12; derive s where s = 0 ==> derive ==> contradict
        assume b'b = 1; section; random b[n] ~ Normal; derive n ==> derive ==> `assume` on line 1 fails here
        assume n > N; assume N > n ==> N ==> contradict",
    );
}

#[test]
fn statements_and_clauses_are_checked() {
    check(
        r"
        claim n ==> n ==> no relation
        derive n = n ==> = ==> with `claim`
        claim Pr[z < s] = s ==> Pr[z < s] ==> has no closed form
        refute \|A\|_2 = 1 ==> \|A\|_2 ==> Frobenius
        test Pr[z = 0] <= 1 ==> Pr[z = 0] ==> inequality
        derive E_b[b] ==> b ==> not a random variable
        derive E_q1[q1] ==> q1 ==> without `q2`
        let P_i = x_i; derive E_P[P_1] ==> P ==> no random variable
        derive x_0 ==> x_0 ==> no member 0
        derive x_4 where N = 3 ==> x_4 ==> members 1 to 3
        derive diff(n, n) ==> n ==> `scalar`
        derive diff(z, z) ==> z ==> `scalar`
        derive limit(s, s) ==> s ==> not a dimension
        derive limit(n, n) where n = 2 ==> n ==> cannot grow
        derive n where n = 0 ==> 0 ==> at least 1
        derive s where n = 1/2 ==> 1/2 ==> not a size
        derive n where n = N, N = n ==> n ==> in terms of itself
        derive n where n = 1, n = 2 ==> n ==> has one already
        derive n where x = 0 ==> x ==> it is random
        derive n where Q = 0 ==> Q ==> it is a `let`
        derive b where b = x ==> x ==> is random
        derive b where b = u ==> u ==> `b` is n by 1, but `u` is m by 1
        derive lambda where lambda = -1 ==> -1 ==> declared `positive`
        derive S where S = 0 ==> 0 ==> declared `positive`
        derive n if z > 0 ==> z ==> is random
        derive n if lambda <= 0 ==> lambda <= 0 ==> never holds
        derive n if n > 3, n < 3 ==> derive ==> n >= 4, n <= 2
        derive n if 2n = 3 ==> derive ==> contradict
        derive n where n = 1 if n > 1 ==> derive ==> contradict
        derive q1' q2 where n = 1 ==> derive ==> contradict
        derive x_4 if N < 4 ==> derive ==> contradict
        assume m > 3; derive n where m = 2 ==> derive ==> contradict",
    );
}

#[test]
fn a_bad_statement_does_not_stop_the_others() {
    let document = read("derive n\nclam \"a\": n = n\nderive (n\nderive \\foo; derive N");
    assert_eq!(readings(&document), ["n", "N"]);
    assert_eq!(document.errors.iter().map(|error| error.line).collect::<Vec<_>>(), [2, 3, 4]);
}

#[test]
fn a_faulty_declaration_does_not_uncover_the_outer_name() {
    for faulty in ["matrix A[n, n] symetric", "matrix A[n, m] symmetric", r"let A = \foo", "let A = (B", "let A B"] {
        let document = read(&format!("{faulty}\nderive A"));
        assert!(document.errors[1].message().contains("declaration on line 1"), "{faulty}: {:?}", document.errors);
    }
}

#[test]
fn nothing_is_judged_in_the_scope_of_an_unread_assumption() {
    for faulty in ["assume k > 3", r"assume n > \foo", "assume n > \"3", "asume n > 3", "dim k assume k > 3", "assume"]
    {
        let document = read(&format!("derive 1; section;\n{faulty}\nderive 2; section; derive 3"));
        assert_eq!(readings(&document), ["1", "3"], "after {faulty}");
        assert!(document.errors[1].message().contains("`assume` on line 2"), "{faulty}: {:?}", document.errors);
    }
    assert!(read("assume k > 3; section; derive n").statements.is_empty());
    let inside = "\\[ a\n% wick: assume n > 3\n\\]\n% wick: derive n";
    assert!(super::read_as(inside, crate::syntax::Format::Tex).statements.is_empty());
    let inside = "$$ a <!-- wick: assume n > 3 --> $$\n\n<!-- wick: derive n -->";
    assert!(super::read_as(inside, crate::syntax::Format::Markdown).statements.is_empty());
}

#[test]
fn columns_count_characters() {
    let error = setting().expression("test", "σ +\n  η é").unwrap_err();
    assert_eq!((error.line, error.column, marked(&error)), (2, 5, "é"));
}

#[test]
fn an_error_in_a_let_names_its_use() {
    let error = &read("let M = W_1 + A\nderive M where m = n\n\nderive M").errors[0];
    assert!(error.line == 1 && error.message().ends_with("(in `M`, as used on line 4)"), "{error:?}");
}
