//! Adjoints, conjugates and complex laws: their spellings, their errors, and printing that reads back.

use super::{FilesInMemory, Worded, marked, read, readings, setting, table};
use crate::model::{Property, Scope, SymbolId};
use crate::syntax::Format;

const COMPLEX: &str = "
scalar w complex
vector a[n], v[n] complex
matrix C[n, n], K[m n, m n] complex
matrix F[n, n] hermitian
matrix P[n, n] complex positive
random h_k[n] ~ CN for k in 1..N";

/// The usual setting, with complex symbols and these statements.
pub(super) fn scope(more: &str) -> Scope {
    let mut scope = setting();
    assert_eq!(
        scope.read("complex", &format!("{COMPLEX}\n{more}"), Format::Wick, &FilesInMemory(&[])).errors,
        [],
        "in {more}"
    );
    scope.nested()
}

#[test]
fn spellings_are_read_and_their_readings_read_back() {
    let cases = r"
        derive C' + C^H + Cᴴ + C^{\mathsf H} + C^\mathrm{H} + conj(C^T) + conj(C)^\top ==> C' + C' + C' + C' + C' + C' + C'
        derive C^T + Cᵀ + C'^T + C'' + A^H + conj(A) + Re(A) ==> C^T + C^T + conj(C) + C + A' + A + A
        derive a^HCv + w' + w^T + a_1^H + h_1^Hh_2 ==> a' C v + conj(w) + w + conj(a_1) + h_1' h_2
        derive C^{-H} + (w I)' ==> (C^-1)' + conj(w) I
        derive \langle a, v \rangle + ⟨C, F⟩ + \|a\|_P^2 + ⟨w, s⟩ ==> a' v + tr(C' F) + a' P a + conj(w) s
        derive vec(a') + diag(v') a ==> conj(a) + diag(conj(v)) a
        derive \Re w + \operatorname{Im}\{w\} + ℜ(w) + ℑ(w) + sIm(w) + \mathrm{Im}\, w ==> Re(w) + Im(w) + Re(w) + Im(w) + s Im(w) + Im(w)
        derive |w|^2 + \lvert s \rvert^4 + abs(w)^-2 ==> abs(w)^2 + abs(s)^4 + abs(w)^-2
        derive 2i + iw + \mathrm{i} + \mathrm{j} + \imath + \frac{i}{2} ==> 2 i + i w + i + i + i + i/2
        let y = i a; derive \sum_i \mathrm{i} y_i ==> sum(j in 1..n, i (i a)_j)
        derive \mathrm{i} a_i ==> \imath a_i
        scalar i, conj, abs, Re; derive i conj abs Re \jmath w' |w|^2 \Re(w) ==> i conj abs Re \imath CONJ(w) ABS(w)^2 \Re(w)
        dim T, H; derive C^\top C^{\mathsf{H}} C^H where H = 2 ==> C^\top C' C^2
        convention T = power; derive C^\top ==> C^\top
        let H = C^H C; derive H^H ==> (C' C)'
        let H = 2; let f(H) = C^H; derive C^H + f(3) + f(C) ==> C^2 + C^3 + C'
        matrix R[n, n]; derive RE[a] ==> R E[a]
        convention dagger = adjoint, star = conjugate; derive C† + C^* + C_{1,2}^* I ==> C' + conj(C) + conj(C_{1,2}) I
        convention dagger = pinv, star = adjoint; derive C^\dagger + C^{*} ==> pinv(C) + C'
        convention bar = conjugate; derive \bar{w} w̄w + \overline{C_{1,2}} + \overline{w + a^H v}^2 + \bar{\bar w} ==> conj(w) conj(w) w + conj(C)_{1,2} + conj(w + a' v)^2 + w
        vector g^{(1)}[n] complex; derive g^{(1)H} a + g^{(1)\top} a ==> (g^{(1)})' a + (g^{(1)})^T a
        derive ptrace(K, m, n) tr(ptrace(K, m, n, 1)) ptrace(C, 1, n) ==> ptrace(K, m, n) tr(ptrace(K, m, n, 1)) tr(C)
        derive E_{y \sim \mathcal{N}_{\mathbb{C}}(a, P)}[y] ==> E_{y[n] ~ ComplexNormal(a, P)}[y]";
    for [text, expected] in table(cases) {
        let mut scope = scope("");
        let document = scope.read("test", text, Format::Wick, &FilesInMemory(&[]));
        assert_eq!((&document.errors[..], readings(&document)), (&[][..], vec![expected.to_owned()]), "{text}");
        for printed in [expected, &document.statements[0].as_read().0.latex()] {
            let again = scope.expression("test", printed).unwrap_or_else(|error| panic!("{printed}: {error:?}"));
            assert_eq!(again.reading(), expected, "{printed}");
        }
    }
}

#[test]
fn real_scopes_keep_their_names() {
    let cases = r"
        scalar i, Re, CN, complex, conj; derive i Re CN complex conj(s + 1) ==> i Re CN complex conj (s + 1)
        derive Im(A + B) ==> m (A + B)
        scalar p; matrix K[m n, m n]; derive ptrace(A) ptrace(K, m, n) ==> p tr(A) ptrace(K, m, n)
        matrix R[n, n]; derive Re_1 ==> R e_1
        dim H; derive A^H + A^{\mathrm{H}} + A^{H - 1} where H = 3 ==> A^3 + A^3 + A^2
        scalar Hs; derive A^Hs where Hs = 2 ==> A^2
        convention bar = conjugate; derive \overline{AB} ==> A B";
    for [text, expected] in table(cases) {
        let document = read(text);
        assert_eq!((&document.errors[..], readings(&document)), (&[][..], vec![expected.to_owned()]), "{text}");
    }
    for text in ["derive i", r"derive \imath", "derive (1 - eta)^H", "derive E_{y ~ CN}[Im(y)]"] {
        assert!(!read(text).errors.is_empty(), "{text}");
    }
}

#[test]
fn what_could_be_misread_is_refused() {
    let cases = r"
        derive C^\dagger ==> C^\dagger ==> a dagger is ambiguous
        matrix D[n, n] hermitian diagonal; derive D† ==> D† ==> a dagger is ambiguous
        derive (C F)^* ==> * ==> star is ambiguous
        derive C^* ==> C^* ==> not declared
        let C^* = F ==> C^* ==> star is ambiguous
        let C_star = F; derive C^* ==> C^* ==> star is ambiguous
        derive C_{1,2}^H ==> C_{1,2}^H ==> entry or to the matrix
        derive \overline{w + s} ==> \overline{w + s} ==> cannot cover a formula
        convention bar = conjugate; derive \overline{ws} ==> \overline{ws} ==> what this bar covers
        convention bar = conjugate; derive \overline{b_1 w} ==> \overline{b_1 w} ==> what this bar covers
        convention bar = conjugate; let \bar{y} = w ==> \bar{y} ==> cannot be a new name
        derive Im w ==> Im ==> imaginary part, or declared names
        derive \Re w s ==> \Re w s ==> also covers
        derive i a_i ==> i ==> index or the imaginary unit
        derive sum(i in 1..n, i a_i) ==> i ==> index or the imaginary unit
        scalar q; derive 2 qi ==> qi ==> not declared
        derive diff(w^2, w) ==> w ==> only a real symbol
        derive s where s = w ==> w ==> `s` is real
        derive n where n = w ==> w ==> `n` is real
        derive ptrace(C, m, n) ==> C ==> must be
        derive ptrace(K, m, n, 3) ==> 3 ==> 1 or 2
        random y[n] ~ Normal(a, I) ==> a ==> this law is real
        matrix G[n, n] complex symmetric positive ==> symmetric ==> cannot be combined
        matrix G[n, n] skew-hermitian ==> hermitian ==> cannot be combined";
    for [text, place, words] in table(cases) {
        let errors = scope("").read("test", text, Format::Wick, &FilesInMemory(&[])).errors;
        assert!(
            errors.first().is_some_and(|e| marked(e) == place && e.message().contains(words)),
            "{text}: {errors:?}"
        );
    }
}

#[test]
fn covariances_are_semidefinite_with_the_adjoint() {
    let is_accepted = |covariance: &&str| {
        scope("")
            .read("test", &format!("random y[n] ~ CN(0, {covariance})"), Format::Wick, &FilesInMemory(&[]))
            .errors
            .is_empty()
    };
    let good = [
        "C C'",
        "C^T conj(C)",
        "P^T",
        "F^2",
        "F P F",
        "w w' I",
        "(a' a) P",
        "(C A)(C A)'",
        "(C + C')^2",
        "diag(a .* conj(a))",
    ];
    let bad = [
        "C C^T",
        "F P F^T",
        "w^2 I",
        "w w I",
        "(a^T a) P",
        "(C + C^T)^2",
        "diag(a)^2",
        "diag(a .* a)",
        "exp(w) I",
        "P/w",
        "(i F)^2",
    ];
    assert_eq!(good.into_iter().chain(bad).filter(is_accepted).collect::<Vec<_>>(), good);
}

#[test]
fn declarations_get_their_property_and_field() {
    use Property::*;
    let cases = [
        ("matrix G[n, n] hermitian", Symmetric, true),
        ("matrix G[n, n] symmetric complex", ComplexSymmetric, true),
        ("matrix G[n, n] complex diagonal", ComplexSymmetric, true),
        ("matrix G[n, n] diagonal hermitian", Symmetric, false),
        ("matrix G[n, n] hermitian positive", Positive, true),
        ("matrix G[n, n] complex orthogonal", ComplexOrthogonal, true),
        ("matrix G[n, n] unitary", Orthonormal { frame: 0 }, true),
        ("matrix G[1, 1] hermitian", General, false),
        ("scalar G complex positive", Positive, false),
        ("random G[1, 1] ~ GUE", Symmetric, true),
        (r"random G[n] \sim \mathcal{C}\mathcal{N}(0, I)", General, true),
        ("random G[n] ∼ 𝒞𝒩(0, I)", General, true),
    ];
    for (declaration, property, is_complex) in cases {
        let model = super::statement(&format!("{declaration}; derive G")).model;
        let symbol = model.symbol(SymbolId(0));
        assert_eq!((symbol.property, symbol.is_complex), (property, is_complex), "{declaration}");
    }
}
