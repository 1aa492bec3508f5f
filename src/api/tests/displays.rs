//! What stands in a display beside its formula, and statements that take many displays.

use super::files::read_first;
use super::manuscripts::{clean, summary};
use super::{Worded, marked, read, read_as, readings, table};
use crate::model::Document;
use crate::model::{Fate, Statement};
use crate::syntax::Format;

/// Each statement with its range.
fn stated(document: &Document) -> Vec<(String, String, usize)> {
    let stated = |s: &Statement| (s.reading(), format!("{:?}", s.range), s.hypotheses.len());
    document.statements.iter().map(stated).collect()
}

fn fates(document: &Document) -> Vec<String> {
    let word = |fate: &Fate| match fate {
        Fate::Unreadable(causes) => causes[0].message(),
        fate => format!("{fate:?}"),
    };
    document.manuscripts[0].displays.iter().map(|display| word(&display.fate)).collect()
}

#[test]
fn a_display_is_parted_into_equations_and_conditions() {
    let cases = r"
        (3.1) \quad n = N ==> n = N
        n = N. \qquad (A.6) ==> n = N
        n = N ~~\left(2a\right) ==> n = N
        n = N \hskip 2cm \, [2-3] ==> n = N
        n &= N & (2) \\ &= m \hfill (*) ==> n = N = m
        n &= N && \text{by \eqref{a}, for the $\alpha$} \\ &= m && \text{(linearity)} \\ &\quad + 1 ==> n = N = m + 1
        n &= N && (\text{since } A = A^T) \\ &= m \quad \text{the cross term vanishes} ==> n = N = m
        n &= N && \because A = A^T ==> n = N
        n = N \text{ by Lemma } 2 ==> n = N
        n &= N & \tiny (A b \text{ is constant)} \\ &= m & (A \text{ and } B \text{ are fixed}) ==> n = N = m
        n = N \quad (\text{linearity)}, \quad N > m ==> n = N if N > m
        E[x] = \mathbf{0}_{n \times 1} = 0_n ==> E[x] = 0 = 0
        2n = N \quad \text{a.s.} ==> 2n = N
        2n = N, \quad N > n ==> 2n = N if N > n
        2n = N \quad (n \geq 2, N > 5). ==> 2n = N if n >= 2, N > 5
        2n &= N && N > n \\ &= m ==> 2n = N = m if N > n
        2n = N \quad \text{whenever $N > n$} \qquad (3) ==> 2n = N if N > n
        2n = N \quad \text{(for all $N > n$)} ==> 2n = N if N > n
        2n = N \quad \text{since } N > n ==> 2n = N if N > n
        2n = N \quad \text{where } N > n ==> 2n = N if N > n
        2n = N, \quad \forall b \in \mathbb{R}^n ==> 2n = N
        Ab = c \in \mathbb{R}^{n} ==> A b = c
        2n = N \quad \text{for } i, j = 1, \ldots, m ==> 2n = N
        2n = N, \quad i \in \{1, 2, \dots, m\}, \; j \in [m] ==> 2n = N
        2n = N, \quad n = 2, 3, \dots ==> 2n = N if n >= 2
        \underset{(n \times n)}{A} \underset{n \times 1}{b} = c ==> A b = c
        E[z] = 0 \qquad E[z^2] = 1 ==> E[z] = 0; claim E[z^2] = 1
        2n = N, -N = m \text{ and } 2m = n ==> 2n = N; claim -N = m; claim 2m = n
        2n = N \quad \text{by (1)}, \quad 2m = n ==> 2n = N; claim 2m = n
        2n = N, \quad 2m = n, \quad N > m ==> 2n = N if N > m; claim 2m = n if N > m
        2n = N \text{ if } N > m, \quad 2m = n \text{ if } N < m ==> 2n = N if N > m; claim 2m = n if N < m";
    for [display, ascii] in table(cases) {
        let expected = stated(&read(&format!("claim {ascii}")));
        let typeset = clean(&format!("% wick: claim\n\\begin{{align}} {display} \\end{{align}}"), Format::Tex);
        assert_eq!(stated(&typeset), expected, "for {display}");
        assert_eq!(stated(&read(&format!("claim {display}"))), expected, "for pasted {display}");
    }
}

#[test]
fn the_conditions_of_a_display_and_of_its_comment_both_hold() {
    let document = clean("% wick: claim where m = 2 if n > 3\n\\[ 2n = m N, \\quad N > n \\]", Format::Tex);
    assert_eq!(stated(&document), stated(&read("claim 2n = m N where m = 2 if N > n, n > 3")));
}

#[test]
fn words_that_may_restrict_a_formula_are_not_passed_over() {
    let cases = r"
        n = N \quad \text{(only for symmetric $A$)} ==> a remark
        n = N \quad \text{plus a constant} ==> a remark
        n = N \quad \text{in distribution} ==> a remark
        n = N \quad \text{(ignoring constants)} ==> a remark
        \text{Assume } n = N \\ 2n = 2N ==> a remark
        n = N \\ \begin{cases} n = 1 \end{cases} ==> environment
        n = N \quad \text{(here $N > 2$)} ==> a remark
        n = N \quad \text{by symmetry, and so } m = n ==> a remark
        n = N \quad \text{for large } n ==> `large`
        n = N \quad \text{for } A \text{ symmetric} ==> `symmetric`
        n = N \quad (2) \quad m ==> a remark
        n = N \quad (2n) ==> number of an equation
        2n = m, \quad N = 2n ==> a condition, or another equation
        \text{if } N > n ==> before the formula";
    for [display, words] in table(cases) {
        let document = read_as(&format!("% wick: claim\n\\[ {display} \\]"), Format::Tex);
        let is_refused = document.errors.first().is_some_and(|error| error.message().contains(words));
        assert!(is_refused && document.statements.is_empty(), "{display}: {:?}", document.errors);
    }
}

#[test]
fn a_display_that_starts_with_a_relation_continues_the_one_before() {
    let text = "\\[ m = 2n, \\quad N > n \\] so \\[ = n + n, \\] % wick: claim\n\\[ = 3n - n \\]";
    assert_eq!(stated(&clean(text, Format::Tex)), stated(&read("claim n + n = 3n - n if N > n")));
    for text in [
        "% wick: claim\n\\[ = n \\]",
        "\\[ 2m = n, \\quad 2n = N \\] % wick: claim\n\\[ = n \\]",
        "\\[ m = n \\] and $N$\n% wick: claim\n\\[ = n \\]",
        "\\[ m = n \\Rightarrow 2m = m + n \\] % wick: claim\n\\[ = 2n \\]",
        "\\[ m = n \\Rightarrow 2m = m + n \\] \\[ = n + m \\] % wick: claim\n\\[ = 2n \\]",
    ] {
        assert!(read_as(text, Format::Tex).errors[0].message().contains("continues"), "{text}");
    }
}

#[test]
fn claim_all_defines_claims_and_lists_what_it_cannot_read() {
    let text = r#"\[ 1 = 2 \]
        % wick: claim all
        \[ M = 2A, \quad V = M + K \text{ where } K = A \] $1 = 2$
        \begin{equation} V = 3A \label{three} \end{equation}
        \[ \oint = n \] \[ n + 1 \] \[ Ay = b \]
        % wick: skip "a rule of thumb"
        \[ \eta = 1 \]
        % wick: refute
        \[ M = A \]
        \[ 2n = n \] \[ + n \]
        % wick: dim k
        % wick: end
        \[ 1 = 2 \]"#;
    let document = clean(text, Format::Tex);
    assert_eq!(summary(&document), ["4 [three] 2 A + A = 3 A", "9 [] 2 A = A"]);
    let broken = "a side of this formula is broken between two displays";
    let expected = [
        "Untaken",
        "Defines",
        "Claimed",
        "the command \\oint is not understood",
        "NoRelation",
        "`Ay` is not declared",
        "Skipped(Some(\"a rule of thumb\"))",
        "Taken",
        broken,
        broken,
        "Untaken",
    ];
    assert_eq!(fates(&document), expected);
    assert_eq!(document.unchecked_displays, 8);
    assert_eq!(document.statements[0].origin.source.as_deref(), Some(r"V = 3A \label{three}"));
}

#[test]
fn a_definition_does_without_the_range_or_the_law_beside_it() {
    for aside in [r", \quad s > 0", r"\quad \text{where } x \sim N(0, I)", r", \qquad x \sim N(0, I)"] {
        let document = clean(&format!("% wick: let\n\\[ y = s x {aside} \\]\n% wick: derive y"), Format::Tex);
        assert_eq!(readings(&document), ["s x"]);
    }
    assert!(!read_as("% wick: let\n\\[ y = s \\text{ if } s > 0 \\]", Format::Tex).errors.is_empty());
}

#[test]
fn a_display_defines_by_the_side_that_it_can_read_and_may_name_its_value_last() {
    let text = r"% wick: claim all
        \[ v = \operatorname{argmin}_v v'v \] \[ v = \operatorname{argmin}_v v'v = 2b \] \[ v + b = 3b \]
        \[ n + n = 2n =: K, \] \[ 3n \eqqcolon L \] \[ K + n = L \]
        \[ f(v) = v \] \[ f(b, c) = b \]
        \begin{align} \max\ & b'b \\ & A b = c \end{align}";
    let document = clean(text, Format::Tex);
    assert_eq!(readings(&document), ["2 b + b = 3 b", "n + n = 2 n", "2 n + n = 3 n"]);
    assert!(fates(&document)[7].contains("takes 1 argument") && fates(&document)[8].contains("constraints"));
}

#[test]
fn the_new_words_can_be_names() {
    assert_eq!(readings(&read("scalar all, skip, end; claim all = 2\nskip +\nend")), ["all = 2 skip + end"]);
}

const PAPER: &str = r"\def\k{2}
    \[ m = \k n \]
    \begin{align} m + n &= 3n \label{a} \\ m &= 3n \label{b} \end{align}
    \def\k{4} \input{more}";

fn refereed(statements: &str) -> Document {
    let text = format!("use \"paper.tex\"; dim n\n{statements}");
    read_first(&[("a.wick", &text), ("paper.tex", PAPER), ("more.tex", r"\[ 2m = \k n \]")], Format::Wick)
}

#[test]
fn a_referee_takes_displays_by_label_or_number() {
    let document = refereed("let \\ref{1}; refute \"mine\": \\ref{b} if n > 1; claim \\eqref{3}");
    assert_eq!(
        (summary(&document), &document.errors[..]),
        (vec!["3 [mine] 2 n = 3 n".into(), "1 [] 2 (2 n) = 4 n".into()], &[][..])
    );
    assert_eq!((document.statements[1].file.as_str(), document.unchecked_displays), ("more.tex", 0));
    assert_eq!(marked(&refereed("claim \\ref{4}").errors[0]), "4");
    assert!(read("claim all").errors[0].message().contains("no manuscript"));
}

#[test]
fn a_referee_claims_all_that_no_other_statement_takes() {
    let others = "let \\ref{1}\nrefute \\ref{b}\nskip \\ref{3}";
    for text in [format!("claim all\n{others}"), format!("{others}\nclaim all")] {
        let document = refereed(&text);
        let mut kinds: Vec<_> = document.statements.iter().map(|s| format!("{:?} {}", s.kind, s.reading())).collect();
        kinds.sort();
        assert_eq!((kinds, document.errors), (vec!["Claim 2 n + n = 3 n".into(), "Refute 2 n = 3 n".into()], vec![]));
    }
}

#[test]
fn a_restriction_holds_for_the_claims_of_one_display() {
    let restricted = "restrict \\ref{1} if n > 5\nrestrict \\ref{3} if n > 2 # guessed from paper.tex:4";
    for taker in ["claim all", "let \\ref{1}; claim \\ref{2}; claim \\ref{3}"] {
        let document = refereed(&format!("scalar s\n{}\n{taker}", restricted.split_once('\n').unwrap().1));
        assert!(document.statements.iter().all(|statement| !statement.range_is_stated));
        assert_ne!(document.statements[2].range, document.statements[1].range);
        assert_eq!(document.statements[2].notes, ["guessed: restrict \\ref{3} if n > 2 (paper.tex:4)"]);
    }
    assert_eq!(fates(&refereed(&format!("{restricted}\nclaim all"))), ["Defines", "Claimed", "Claimed"]);
    let stated = refereed(&format!("{restricted}\nclaim all if n > 1"));
    assert!(stated.statements.iter().all(|statement| statement.range_is_stated));
    let unread = refereed("restrict \\ref{3} if k > 2\nclaim all");
    assert_eq!((&unread.errors[..], &fates(&unread)[2][..]), (&[][..], "`k` is not declared"));
    assert!(refereed("claim all\nrestrict \\ref{3} if n > 2").errors[0].message().contains("taken already"));
}

#[test]
fn a_definition_after_an_arrow_leaves_nothing_claimed() {
    let document = read_as("% wick: claim all\n\\[ 2n = n \\Rightarrow r = 3n \\]", Format::Tex);
    assert_eq!(fates(&document), ["Defines"]);
}
