//! What a formula is taken to mean depends on how it is printed, and not on the macros that print it.

use super::{Worded, read_as, table};
use crate::model::Document;
use crate::syntax::Format;

const MACROS: &str = r"\newcommand{\pa}[1]{\left(#1\right)} \newcommand{\pos}[1]{#1^+} \newcommand{\iter}[2]{#1^{(#2)}}
    \newcommand{\eye}{I_{n m}} \newcommand{\wide}{I_{n \times m}} \newcommand{\pair}[2]{[#1, #2]} \newcommand{\nrm}[1]{||#1||}";

fn page(formula: &str) -> Document {
    read_as(&format!("{MACROS}\n% wick: claim\n\\[ {formula} = 1 \\]"), Format::Tex)
}

#[test]
fn a_subscript_is_one_size_or_a_shape() {
    let cases = r"
        I_{2n \times 2n} ==> 2 n
        I_{n + 1 \times n + 1} ==> n + 1
        I_{(n \times n)} ==> n
        I_{n \cdot n} ==> n^2
        \eye ==> n m
        I_n \otimes 0_{m \times m} ==> n m
        \begin{pmatrix} A & 0 \\ 0 & 0_{m \times m} \end{pmatrix} ==> n + m
        A + 0_{p \times p} ==> n";
    for [matrix, size] in table(cases) {
        let statement = page(&format!("\\tr({matrix})")).statements.pop().expect(matrix);
        let model = &statement.model;
        let traced = model.node(statement.sides[0]).op.operands()[0];
        assert_eq!(model.size_text(&model.node(traced).shape.rows), size, "for {matrix}");
    }
}

#[test]
fn what_has_two_likely_meanings_is_refused() {
    let cases = r"
        \tr(I_{2 \times 3}) ==> the rows and the columns
        \tr(I_{n \times 1}) ==> the rows and the columns
        \tr(I_{nn}) ==> the rows and the columns
        \tr(\wide) ==> the rows and the columns
        \tr(A + 0_{n \times m}) ==> different shapes
        \tr\begin{pmatrix} A & 0_n \\ 0_n & 0_n \end{pmatrix} ==> nothing gives the size
        0·5 ==> decimal point
        1{\cdot}05 ==> decimal point
        \pos{(s - 1)} ==> positive part
        \tr(\iter{A}{n + 1}) ==> index
        \tr(A^{\left(n + 1\right)}) ==> index
        \tr(A⁽ⁿ⁺¹⁾) ==> index
        E\pa{A x}\pa{A x}^T ==> also covers";
    for [formula, cause] in table(cases) {
        let messages: Vec<_> = page(formula).errors.iter().map(Worded::message).collect();
        assert!(messages.iter().any(|message| message.contains(cause)), "{messages:?} for {formula}");
    }
}

#[test]
fn caveats_and_other_readings_are_found_behind_macros() {
    let cases = r"
        \pos{s} ==> positive part
        \sigma\pa{z} ==> value of a function
        \sigma \left( z \right) ==> value of a function
        \sigma\bigl(z\bigr) ==> value of a function
        \sigma \cdot (z) + \sigma \, (z) + 0 \cdot 5 + 2×5 ==> none
        2·5 s ==> 5/2
        \|\pa{s \;\; \eta}\| ==> [[s, eta]]
        \|\begin{bmatrix} s \quad \eta \end{bmatrix}\| ==> [[s, eta]]
        \|\pair{A}{B}\|_F ==> A B - B A
        \nrm{A} ==> opnorm(A)
        \|z\|_2 ==> E_{z}";
    for [formula, expected] in table(cases) {
        let statement = page(formula).statements.pop().expect(formula);
        let other = statement.other_readings().next().map(|other| other.reading());
        let found = other.or(statement.caveat.map(|caveat| caveat.to_string())).unwrap_or("none".into());
        assert!(found.contains(expected), "{found} for {formula}");
    }
}
