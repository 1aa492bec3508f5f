//! Statements in `.tex` and `.md` files.

use super::{Worded, marked, read_as, reading, readings, table};
use crate::model::Document;
use crate::syntax::Format;

#[track_caller]
pub(super) fn clean(text: &str, format: Format) -> Document {
    let document = read_as(text, format);
    assert_eq!(document.errors, [], "in {text}");
    let windows = read_as(&format!("\u{feff}{}", text.replace('\n', " \r\n")), format);
    assert_eq!((summary(&windows), windows.errors), (summary(&document), vec![]));
    assert_eq!(readings(&read_as(&text.replace('\n', "\r"), format)), readings(&document), "with CR, in {text}");
    document
}

pub(super) fn summary(document: &Document) -> Vec<String> {
    let label = |label: &Option<String>| label.clone().unwrap_or_default();
    document.statements.iter().map(|s| format!("{} [{}] {}", s.line, label(&s.label), s.reading())).collect()
}

#[test]
fn a_statement_takes_the_next_piece_of_mathematics() {
    let pieces = [
        "$n = N$",
        "$$n = N$$",
        r"\(n = N\)",
        r"\[ n = N. \]",
        r"\begin{equation*} n = N \end{equation*}",
        r"\begin{alignat}{2} n &= N \end{alignat}",
        r"\begin{eqnarray} n &=& N \end{eqnarray}",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be n = N \ee",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} n = N \end{eq}",
        r"\[ \begin{array}{rcl} n &=& N \end{array}. \]",
        r"\[ \text{(i)} \quad n = N \]",
        r"\begin{alignat}2 n &= N \end{alignat}",
        r"\begin{empheq}[box=\fbox]{align} n &= N \end{empheq}",
        r"\begin{dmath}[compact] n = N \end{dmath}",
        r"\[ \begin{alignedat}[t]{2} n &= N \end{alignedat} \]",
        r"\begin{align} \MoveEqLeft[3] n \\ \displaybreak[0] &= \smash[b]{N} \end{align}",
        r"\newcommand{\eq}[2][]{{\small\begin{equation}#2\end{equation}}} \eq{n = N}",
        r"\def\be{\[}\def\ee{\]}\def\eq#1{\be #1 \ee} \eq{n = N}",
        r"\def\eq#1{$$#1$$} \eq{n = N}",
        r"\def\m#1{$#1$} \m{x} \m{n = N}",
        r"\def\be{\begin{equation} n =}\def\ee{N \end{equation}} \be \ee",
        r"\def\be{\begin{equation}} \be n = N \end{equation}",
        r"\newenvironment{eq}{\equation\begin{aligned}}{\end{aligned}\endequation} \begin{eq} n &= N \end{eq}",
        r"\NewEnviron{eq}{\begin{align}\BODY\end{align}} \begin{eq} n &= N \end{eq}",
        r"\newcommand{\hide}[1]{} \hide{$1 = 1$} \newif\ifdraft \ifdraft $2$ \else $n = N$ \fi",
        r"where p = 1, \includegraphics[width=\linewidth, height=3cm]{a_b} \ensuremath{n = N}",
        r"\$1 \verb|$1$| \url{a%b} \iffalse $2$ \fi \begin{verbatim} $3$ \end{verbatim} \\[2pt] $n = N$",
    ];
    for piece in pieces {
        let document = clean(&format!("$1$ %wick: claim\n% $4$\nso {piece} and \\[ \\Gamma \\]"), Format::Tex);
        assert_eq!((summary(&document), document.unchecked_displays), (vec!["3 [] n = N".into()], 1), "for {piece}");
    }
}

#[test]
fn rows_continue_or_start_statements() {
    let text = r"% wick: claim
        \begin{align}
          n &= n \\ &\quad + 1 \nonumber \\[4pt]
            &= N + \\ & 2, \label{first} \\
          X^+ &= X^+ \\ % a comment
          s &= (1 \\ & n) & m &= 2 \label{last} \\
        \end{align}";
    let expected = ["3 [first] n = n + 1 = N + 2", "5 [] pinv(X) = pinv(X)", "6 [] s = 1 n", "6 [last] m = 2"];
    assert_eq!(summary(&clean(text, Format::Tex)), expected);
    let columns = "% wick: claim\n\\begin{align} n &= n, & -N &= -N \\\\ 1 &= 1 && \\text{if } N > n \\end{align}";
    let columns = clean(columns, Format::Tex);
    assert_eq!(summary(&columns), ["2 [] n = n", "2 [] -N = -N", "2 [] 1 = 1"]);
    assert!(columns.statements[2].range_is_stated);
    let parted = "% wick: claim\n\\begin{align} n &= n \\intertext{and} N &= N \\end{align}";
    assert_eq!(summary(&clean(parted, Format::Tex)), ["2 [] n = n", "2 [] N = N"]);
    let multline = "% wick: claim\n\\begin{multline}\\label{m} n = (n) \\\\ (N) = N \\end{multline}";
    assert_eq!(summary(&clean(multline, Format::Tex)), ["2 [m] n = n N = N"]);
}

#[test]
fn comments_give_labels_clauses_and_lets() {
    let text = r#"% wick: let
        $a \triangleq \frac{\eta}{N}, \quad M := aQ$
        % wick: refute "mine" where eta = 1
        % wick:   if N > 2
        \begin{equation}\label{theirs} M = 0 \end{equation}"#;
    let document = clean(text, Format::Tex);
    assert_eq!(summary(&document), ["5 [mine] (1/N) (X X') = 0"]);
    assert!(document.statements[0].range_is_stated);
}

#[test]
fn macros_are_expanded() {
    let cases = r"
        \newcommand{\Ex}[1]{\mathbb{E}\!\left[#1\right]} ==> \Ex{\Ex z} ==> E[E[z]]
        \newcommand*\ip[2][b]{\langle #1, #2 \rangle} ==> \ip{c} + \ip[c]{c} ==> b' c + c' c
        \def\T{^{\mathsf{T}}} ==> A\T B ==> A' B
        \newcommand{\T}{^{\mkern-1.5mu\mathsf{T}}} ==> A\T B ==> A' B
        \NewDocumentCommand{\ip}{m m}{#1^\top #2} ==> \ip{b}{c} ==> b' c
        \def\prod#1#2{#1#2} ==> \prod AB ==> A B
        \DeclareMathOperator*{\Spur}{tr} ==> N\Spur(A) ==> N tr(A)
        \DeclarePairedDelimiter{\norm}{\lVert}{\rVert} ==> \norm*{b}^2 + \norm[\big]{c}_2 ==> norm(b)^2 + norm(c)
        \def\vx{{\bm{x}}} ==> \E_{\hat{\vx}}[\hat\vx] + \vx_1 ==> E_xhat[xhat] + x_1
        \newcommand{\E}{s}\renewcommand{\E}{\ensuremath{\mathbb E}\xspace} ==> \E[z] ==> E[z]
        \newcommand{\rev}[1]{{\color{blue}#1}} ==> \frac{n}{N \rev{- 1}} ==> n/(N - 1)
        \newcommand{\rev}[1]{{#1}} ==> n \rev{+ 1} - \rev{N + 1} ==> n + 1 - N + 1
        \def\dof{N-n-1} ==> \frac n\dof + \frac{\dof}{2} + \frac\dof2 + \frac{\eta}\dof\dof ==> n/(N-n-1) + (N-n-1)/2 + (N-n-1)/2 + eta/(N-n-1) N - n - 1
        \def\za{{x_1}} ==> \E\za^\top ==> E[x_1']
        \def\tp#1{{#1}^T} \def\norm#1{{\left\|#1\right\|}} ==> \norm{\tp{AB}}_F^2 ==> norm(A B')^2
        \def\norm#1{{\|#1\|}} \def\ex#1{\E{#1}} ==> \E\norm{x + b}^2 + \ex{x'x} ==> E[norm(x + b)^2] + E[x'x]
        \def\ex#1{\mathbb{E}{\left[#1\right]}} ==> \ex{z}^2 ==> E[z]^2
        \def\k{n} \def\ep{\end{proof}} \begin{proof}\def\k{m}\ep \bgroup\def\k{s}\egroup \[\def\k{N} 1\] ==> \k ==> n
        \AtBeginDocument {\def\k{N}} \begin{a}\def\j{1}\gdef\j{m} \url{a}\global\let\l\eta\end{a} ==> \k\j\l ==> N m eta
        \newcommand{\two}%¶  {2} \def\three% why¶{3} ==> \two + \three ==> 2 + 3
        \def\a{n} \edef\b{\a + 1} \def\a{N} \edef\a{2 \a} ==> \b + \a ==> n + 1 + 2 N
        \def\a{n} \begin{b}\global\long\def\a{N}\end{b} ==> \a ==> N
        \def\a{n} \let\a=N \let\b = 2 ==> \b\a ==> 2 N
        \def\a{n} \def\b{N} \RenewCommandCopy{\a}{\b} \def\b{m} ==> \a ==> N
        \def\a{n} \def\c{b} \expandafter\def\csname a\endcsname{N} \expandafter\let\csname\c\endcsname\a ==> \a\b ==> N N
        \def\a{n} \makeatletter \def\a@b{N} \newcommand\@c{m} \def\d{\a@b\@c} \makeatother ==> \a\d ==> n N m
        \newif\iflong \longtrue \iflong \def\a{n} \else \def\a{N} \fi \iftrue\def\b{m}\else\def\b{s}\fi ==> \a\b ==> n m
        \ifpdf \def\a{n} \def\b{m} \else \def\a{n} \fi ==> \a\b ==> n m
        \def\a{n} \ifdefined\a\else\def\a{N}\fi \ifx\b\undefined\def\b{m}\else\def\b{s}\fi ==> \a\b ==> n m
        \let\x\frac \renewcommand{\frac}[2]{\x{#2}{#1}} ==> \frac{n}{N} + 2{n + 1 \over {1 \over N}} ==> N/n + 2 ((n + 1)/(1/N))
        \providecommand{\eta}{n} \renewcommand{\bar}[1]{2 #1} ==> \eta + \bar{n} ==> eta + 2 n
        \def\T{\mathchoice{\top}{\top}{\scriptstyle\top}{\top}} ==> A^{\T} + \cfrac[l]{1}{2} A ==> A' + 1/2 A
        \def\r{\ifmmode n\else $N$\fi} \newcommand\o[1][1]{#1} ==> \r + \o[{[N]}] ==> n + N
        \NewDocumentCommand\p{s O{2} m o}{\IfBooleanT{#1}{s}#3^{#2}\IfValueT{#4}{#4}} ==> \p{n} + \p*[3]{n}[N] ==> n^2 + s n^3 N
        \DeclarePairedDelimiterX\ip[2]{\langle}{\rangle}{#1, #2} ==> \ip*{b}{c} ==> b' c
        \usepackage{braket} ==> \braket{b|A|c} + \bra{b} A \ket{c} + \norm{b}^2 ==> (b' A c) + b' A c + norm(b)^2
        \usepackage[x]{amsmath, physics} ==> \ip{b}{c} \qty(n + 1) + \Tr{A + B} + \ev{A}{\vb{b}} ==> (b' c) (n + 1) + tr(A + B) + (b' A b)
        \relax ==> {n + 1} + {(n N)}^2 + \frac12 n^2N ==> (n + 1) + (n N)^2 + 1/2 n^2 N
        \let\old\eta \let\eta\sigma \let\sigma\old ==> \eta - \sigma ==> sigma - eta";
    for [definition, formula, ascii] in table(cases) {
        let document = clean(&format!("{}\n% wick: derive\n${formula}$", definition.replace('¶', "\n")), Format::Tex);
        assert_eq!(readings(&document), [reading(ascii)], "for {formula}");
    }
}

#[test]
fn markdown_has_comments_code_and_money() {
    let text = "$\\newcommand{\\two}{2}$\n<!-- wick: dim k\n  claim \"a\" -->\nFor $5 or $6, `$1$` and\n\n```\n<!-- wick: claim 1 = 2 -->\n$$3$$\n```\n$k = \\two$\n<!--wick: claim-->\n```math latex\nk = 3\n```\n<!-- $$4$$ -->\n$$ \\Gamma $$";
    let document = clean(text, Format::Markdown);
    assert_eq!(summary(&document), ["10 [a] k = 2", "13 [] k = 3"]);
    assert_eq!(document.unchecked_displays, 1);
}

#[test]
fn markdown_is_read_as_it_is_rendered() {
    let texts = [
        "A stray ` here.\n<!-- wick: claim -->\n$n = N$ and ` there.",
        "<!-- wick: claim -->\n\n    echo $a = b$\n\n$n = N$",
        "$$ is a sign.\n\n<!-- wick: claim -->\n$n = N$",
        "It costs $$ a lot.\n\n<!-- wick: claim -->\n$$\n\nn\n= N\n\n$$",
        "<!-- wick: claim --> `$1$`, <code>$2$</code> and $n = N$",
        "- a list\n\n  <!-- wick: claim -->\n\n    $$n = N$$",
        "<!-- wick: claim -->\n```{r}\nx$a = y$b\n```\n$$ n = N $$",
        "<!-- wick: claim -->\n```{math}\n:nowrap:\nn = N\n```\n$n = n$",
        "% wick: claim\n:::{math}\nn = N\n:::\n$n = n$",
        "````{prf:theorem} Title\n<!-- wick: claim -->\n```{math}\nn = N\n```\n````",
        "<!-- wick: claim --> {math}`n = N` and $n = n$",
        "---\nmath:\n  '\\same': '#1 = #2'\n---\n<!-- wick: claim -->\n$\\same{n}{N}$",
    ];
    for text in texts {
        assert_eq!(readings(&clean(text, Format::Markdown)), ["n = N"], "for {text}");
    }
    for text in ["$$ n = N $$ {#eq-a}", "$$\nn = N\n$$ (eq-a)", "```{math}\n:label: eq-a\n\nn = N\n```"] {
        let document = clean(&format!("<!-- wick: claim -->\n{text}"), Format::Markdown);
        assert_eq!(document.statements[0].label.as_deref(), Some("eq-a"), "for {text}");
    }
    let jekyll = "---\nlayout: post\n---\n<!-- wick: claim all -->\nIf $$n = 1$$,\n$$n = 2$$ or so:\n\n$$n = N$$";
    assert_eq!(readings(&clean(jekyll, Format::Markdown)), ["n = N"]);
    let bookdown = clean("<!-- wick: claim -->\n\\begin{equation} n = N (\\#eq:a) \\end{equation}", Format::Markdown);
    assert_eq!(summary(&bookdown), ["2 [eq:a] n = N"]);
    for text in ["A ` <!-- wick: claim --> $n = N$ `", "a\n\n    <!-- wick: claim -->\n    $n = N$"] {
        assert!(read_as(text, Format::Markdown).errors[0].message().contains("stands in code"), "for {text}");
    }
}

#[test]
fn a_notebook_is_its_markdown_cells_with_the_lines_of_the_file() {
    let text = r#"{"cells": [
        {"cell_type": "markdown", "source": "```\n$\\def\\a{1}$"},
        {"cell_type": "markdown", "source": ["$\\def\\a{N}$ \n", "<!-- wick: claim -->"]},
        {"cell_type": "code", "source": ["$n = n$"], "outputs": []},
        {"cell_type": "markdown", "source": ["$$\n",
            "n = \\a\n",
            "$$"]}]}"#;
    assert_eq!(summary(&clean(text, Format::Notebook)), ["6 [] n = N"]);
    let error = &read_as("{\n\"cells\": [}", Format::Notebook).errors[0];
    assert!(error.line == 2 && error.message().contains("no notebook"), "{error:?}");
}

#[test]
fn a_display_may_be_quoted_and_state_its_range() {
    let text = "<!-- wick: test -->\n> **Lemma.**\n> $$\n> n + 1\n> > n, \\quad \\text{for } n > 2\n> $$";
    let document = clean(text, Format::Markdown);
    assert_eq!(summary(&document), ["4 [] n + 1 > n"]);
    assert!(document.statements[0].range_is_stated);
}

#[test]
fn nothing_is_skipped_in_silence() {
    let cases = r"
        % wick: claim¶text ==> claim ==> no mathematics follows
        % wick: claim¶$n = n¶¶$n = n$ ==> $ ==> never closed
        \[ n¶% wick: claim n = n ==> \[ ==> never closed
        \iffalse¶% wick: claim n = n ==> \iffalse ==> never closed
        \[ n %wick:claim¶\] ==> claim ==> inside a formula
        \def\m{\unknown}¶% wick: claim¶$n = \m$ ==> \m ==> \unknown
        \def\m[#1]{#1}¶% wick: claim¶$n = \m[n]$ ==> \m ==> delimiters
        \def\vx{{\bm x}}¶% wick: derive¶$\E\vx\vx^T$ ==> \E\vx\vx^T ==> ambiguous
        % wick: claim¶\begin{align} n &= n \\ -N &= -N \end{align} ==> - ==> continues the one above
        % wick: claim¶\begin{align} n &= n \\ &\qquad (n + 2) \end{align} ==> ( ==> continues the one above
        % wick: claim¶\begin{align} n &= n \\ \label{a} -N &= -N \end{align} ==> - ==> continues the one above
        % wick: claim¶\begin{align} n &= n & -N &= -N \end{align} ==> - ==> another equation
        % wick: claim¶$$ n \[N + 1\] = n $$ ==> \[ ==> escaped bracket
        \def\k{n} \note{\def\k{N}}¶% wick: derive¶$\k$ ==> \k ==> which definition
        \def\y{{x_1}}¶% wick: derive¶$\E\y'\y$ ==> \E\y'\y ==> ambiguous
        % wick: derive¶$n^10$ ==> ^10 ==> only the first character
        % wick: derive¶$A^-1$ ==> ^-1 ==> only the first character
        % wick: derive¶$n^(2)$ ==> ^(2 ==> only the first character
        % wick: derive¶$\sqrt16$ ==> \sqrt16 ==> only the first character
        % wick: derive¶$\frac1 10$ ==> \frac1 10 ==> only the first character
        % wick: derive¶$x_12$ ==> _12 ==> only the first character
        % wick: derive¶$N - {n+1}$ ==> {n+1} ==> no bracket
        % wick: derive¶${n+1}N$ ==> {n+1} ==> no bracket
        % wick: derive¶${AB}^T$ ==> {AB} ==> no bracket
        % wick: derive¶$1/{2n}$ ==> {2n} ==> no bracket
        % wick: derive¶$1{0}$ ==> {0} ==> no bracket
        \def\E{\mathbb{E}}% wick: derive¶$\E{z + z}$ ==> {z + z} ==> no bracket
        % wick: derive¶$\mathchoice{1}{2}{2}{2}$ ==> \mathchoice ==> another size
        % wick: derive¶$\braket{0|0}$ ==> \braket ==> has no name
        % wick: derive¶$\foo + \baz$ ==> \foo ==> also unknown: `\baz`
        \ifpdf\def\k{n}\else\def\k{N}\fi % wick: derive¶$\k$ ==> \k ==> which definition
        \def\k{n}\def\set#1{\renewcommand{\k}{#1}}\set{N} % wick: derive¶$\k$ ==> \k ==> which definition
        \def\k{n}\def\set#1#2{\def#1{#2}}\set\k{N} % wick: derive¶$\k$ ==> \k ==> which definition
        \def\k{n}\appto\k{+1} % wick: derive¶$\k$ ==> \k ==> not understood
        % wick: claim¶\ifpdf $n = n$ \else $n = N$ \fi ==> \ifpdf ==> printed next
        % wick: claim¶\be n = N \ee $n = n$ ==> \be ==> looks like mathematics
        % wick: claim¶\mydisplay{n = N} $n = n$ ==> = ==> looks like mathematics
        % wick: claim¶\begin{numcases}{} n \end{numcases} $n = n$ ==> \begin{numcases} ==> looks like mathematics
        \def\two{\[n = n\]\[n = N\]} % wick: claim¶\two $n = n$ ==> \two ==> looks like mathematics
        % wick claim ==> claim ==> no mathematics follows
        \input{missing} ==> \input{missing} ==> missing.tex";
    for [text, place, words] in table(cases) {
        let errors = read_as(&text.replace('¶', "\n"), Format::Tex).errors;
        assert!(
            errors.first().is_some_and(|e| marked(e) == place && e.message().contains(words)),
            "{text}: {errors:?}"
        );
    }
    let swallowed = read_as("$$ n\n\n<!-- wick: claim -->\n$$ n = n $$", Format::Markdown);
    assert!(swallowed.errors[0].message().contains("inside a formula"));
}
