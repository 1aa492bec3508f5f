//! A formula that is true on the printed page is not refuted, and a false one is not proved or lost.

use serde_json::Value;

use crate::sandbox::Sandbox;

const SETTING: &str = "dim n; scalar s, t; vector b[n]; matrix A[n, n]; random x[n], z[n], g ~ Normal";

/// The verdicts, and "unchecked" for each display that is listed as such.
fn outcomes(report: &Value) -> String {
    let list = |name: &str| report[name].as_array().into_iter().flatten();
    let verdicts = list("results").map(|result| result["verdict"].as_str().unwrap());
    verdicts.chain(list("unchecked").map(|_| "unchecked")).collect::<Vec<_>>().join(" ")
}

fn report(name: &str, text: &str) -> Value {
    let start = match name {
        "a.md" => format!("<!-- wick: {SETTING}; claim all -->"),
        _ => format!("% wick: {SETTING}; claim all"),
    };
    let sandbox = Sandbox::new();
    sandbox.write(name, format!("{start}\n\n{}\n", text.replace('¶', "\n")));
    sandbox.wick(&["check", "--no-mc", "--format", "json", name]).json()
}

#[track_caller]
fn hold(name: &str, cases: &str) {
    let wrong = cases.lines().filter_map(|line| line.trim().split_once(" ==> ")).filter_map(|(text, expected)| {
        let found = outcomes(&report(name, text));
        (found != expected).then(|| format!("{text} ==> {found}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn only_a_reason_leaves_a_formula_open_to_refutation() {
    hold(
        "a.tex",
        r"
        \[ x^T x = n \quad \text{on average} \] ==> undecided
        \[ \E[x^T x] = n \quad \text{on average} \] ==> proved
        \[ \E[x^T A x] = n \quad \text{because } A = I \] ==> undecided
        \[ (1 + s)^2 = 1 + 2s \quad \text{by Taylor's theorem} \] ==> undecided
        \[ \E[x^T x] = 1 \text{ at } n = 1 \] ==> undecided unchecked
        \[ \E[x^T x] = n \quad \text{divided by two} \] ==> unchecked
        \[ s t \stackrel{!}{=} 0 \] \[ n + 1 \overset{n = 1}{=} 2 \] ==> undecided undecided
        \[ \E[g^4] = 2 \quad \text{by Isserlis} \] \[ \E[g^4] = 2 \quad \text{(linearity)} \] ==> refuted refuted
        \[ \E[g^4] = 2 \quad \text{since } \E[g] = 0 \] \[ \E[g^4] = 2 \quad \text{a.s.} \] ==> refuted refuted
        \[ \E[g^4] \overset{(a)}{=} 2 \] \[ \E[g^4] \overset{\eqref{a}}{=} 2 \] ==> refuted refuted
        % wick: refute¶\[ x^T x = n \quad \text{on average} \] ==> refuted",
    );
    let result = &report("a.tex", r"\[ x^T x = n \quad \text{on average} \]")["results"][0];
    assert_eq!(result["reason"], r"it is false as it is read, but `\text{on average}` may restrict it");
    assert_eq!(result["difference"], "x' x - n");
}

#[test]
fn an_equation_may_be_a_condition_of_its_neighbours_or_an_update() {
    hold(
        "a.tex",
        r"
        \[ \E[(b^T x)^2] = 1, \quad b^T b = 1 \] ==> undecided undecided
        \[ \E[(b^T x)^2] = 1 \quad \text{where } b^T b = 1 \] ==> undecided undecided
        \[ A^T A = I, \quad \oint A = 1 \] ==> undecided unchecked
        \[ \E[g^2] = 2, \quad \E[g] = 0 \] ==> refuted proved
        \begin{align} s + t &= 1 \\ s - t &= 1 \\ \Rightarrow s &= 1 \end{align} ==> undecided undecided
        \[ s + t = 1 \] \[ \Rightarrow s = 1 - t \] ==> undecided proved
        \[ s^2 = 1 \Rightarrow s = 1 \] ==> refuted
        \[ \E[x^T x] = 1 \Rightarrow 2\E[x^T x] = 2 \] ==> undecided proved
        \[ b = b - s A b \] \[ 2s := s + t \] ==> undecided undecided
        \[ b = \E[b + g^2 b] \] ==> refuted",
    );
}

#[test]
fn a_relation_continues_only_what_it_surely_does() {
    hold(
        "a.tex",
        r"
        \begin{align} s + s &= 2s & t + t &= 2t \\ &= t + t \end{align} ==> unchecked
        \begin{align} s + s &= 2s, \quad t + t = 2t \\ &= s + s \end{align} ==> unchecked
        \begin{align} s + s &= 2s & t + t &= 2t \\ && &= t + t \end{align} ==> proved proved
        \[ \E[2 x^T x] = 2n \] The variance is \[ = 8n \] ==> proved undecided
        \[ \E[2 x^T x] = 2n \] and so \[ = 8n \] ==> proved refuted",
    );
}

#[test]
fn a_condition_of_the_last_row_may_hold_for_all() {
    hold(
        "a.tex",
        r"
        \begin{align} \E[x^T x] &= 1 \\ \E[z^T z] &= 1 \quad \text{if } n = 1 \end{align} ==> undecided proved
        \begin{align} \E[x^T x] &= 1 \\ \E[z^T z] &= 2 \quad \text{where } n = 1 \end{align} ==> undecided refuted
        \begin{align} \E[x^T x] &= 1 \quad \text{if } n > 1 \\ 2n &= 2 \quad \text{if } n = 1 \end{align} ==> refuted proved
        \begin{align} \E[x^T x] &= 1 \\ \E[z^T z] &= k \quad \text{where } k = n \end{align} ==> refuted proved",
    );
}

#[test]
fn a_display_that_starts_with_a_sign_may_go_on_from_the_one_before() {
    hold(
        "a.tex",
        r"
        \[ \E[x^T x] = 2n \] \[ - n = n \] ==> undecided undecided
        \[ \E[x^T x] = 2n, \] \[ - n = n \] ==> refuted refuted
        \[ \E[x^T x] = 2n \] and \[ - n = n \] ==> refuted refuted
        \[ \E[x^T x] = 0 \] \[ + n = n \] ==> unchecked unchecked
        % wick: claim¶\[ \E[x^T x] = 0 \] \[ + n \] ==> undecided unchecked",
    );
}

#[test]
fn what_is_struck_out_or_commented_out_is_not_judged() {
    hold(
        "a.tex",
        r"
        \sout{\[ 2s = s \]} \[ s = s \] ==> proved
        \deleted[id=A]{\[ 2s = s \]} \added{\[ s = s \]} ==> proved
        \replaced[id=A]{\[ s = s \]}{\[ 2s = s \]} {\[ 3s = s \]} ==> proved refuted
        \newcommand{\fix}[2]{#2} \fix{\[ 2s = s \]}{\[ s = s \]} ==> proved
        \newcommand{\fix}[2]{\textcolor{red}{\sout{#1}} #2} \fix{\[ 2s = s \]}{\[ s = s \]} ==> proved
        \if0¶\[ 2s = s \] \else \[ s = s \] \fi \if11 \[ 2s = s \] \fi ==> proved refuted
        \ifnum 1=0 \[ 2s = s \] \fi \ifnum1=1 \[ s = s \] \fi ==> proved
        \excludecomment{old}¶\begin{old}¶\[ 2s = s \]¶\end{old}¶\[ s = s \] ==> proved
        \excludecomment{old}\includecomment{old}¶\begin{old}¶\[ 2s = s \]¶\end{old} ==> refuted",
    );
    hold(
        "a.md",
        r"
        ~~$$2s = s$$~~ and <del>$$2s = s$$</del>¶¶$$s = s$$ ==> proved
        $$s ~~= s$$¶$$2s~~ = s$$ ==> proved refuted
        [//]: # ($$2(s) = s$$)¶[comment]: <> '$$3s = s$$'¶¶$$s = s$$ ==> proved
        [//]: # (old:¶$$2s = s$$)¶¶$$s = s$$ ==> proved
        Old %% so¶¶$$2s = s$$¶¶%% and¶¶$$s = s$$ ==> proved unchecked
        %%¶$$2s = s$$¶%%¶¶$$3s = s$$¶¶%% note %% ==> refuted unchecked
        {% comment %}¶¶$$2s = s$$¶¶{%- endcomment -%}¶¶$$s = s$$ ==> proved
        [//]: # (never closed¶¶$$2s = s$$ (so) ==> refuted
        % $$¶% 2s = s¶% $$¶¶$$s = s$$ ==> proved unchecked",
    );
}

#[test]
fn notation_with_a_second_meaning_is_not_refuted() {
    hold(
        "a.tex",
        r"
        \[ \E(g + 1)^2 = 2 \] \[ \E[g + 1]^2 = 2 \] \[ (\E(g + 1))^2 = 2 \] ==> undecided undecided refuted
        \[ \E[g g'] = 0 \] \[ (s^2)' = 2s \] \[ \E[x' x] = 0 \] ==> undecided undecided refuted
        \[ s/2 t = \frac{s}{2t} \] \[ s/2 \cdot t = \frac{s}{2t} \] ==> undecided refuted
        % wick: random \epsilon ~ Normal¶\[ \E[\epsilon \varepsilon] = 0 \] \[ \E[\varepsilon^2] = 0 \] ==> undecided refuted
        \def\third{0.333} \[ \frac{1}{3} = \third \] \[ \frac{1}{3} = (\third) \] ==> undecided undecided
        \def\half{0.5} \[ \frac{1}{3} = \half \] ==> refuted
        \[ \frac{1}{3} = 0.333 \] ==> undecided
        \[ m = s + 1 \] \[ m(1) = 2 \] ==> undecided
        \[ L(w) = \E[(x^T w)^2] \] \[ L(z) = z^T z \] \[ \Var[L(z)] = 2n \] ==> undecided undecided
        \[ L(w) = \E[(x^T w)^2] \] \[ \E[2 L(z)] = 2n \] \[ \E[2 L(z)] = n \] ==> proved refuted
        \[ L(w) = \E_x[(x^T w)^2] \] \[ \E[L(2x)] = 4n \] ==> unchecked
        \[ L(w) = \E_x[(x^T w)^2] \] \[ L(x) = x^T x \] \[ L(x) = n^2 + 2n \] ==> unchecked unchecked
        \[ L(w) = \E_x[(x^T w)^2] \] \[ L(x + z) = 0 \] \[ L(z) = z^T z \] ==> proved unchecked
        \[ L(w) = \E_{x \sim N(0, I_n)}[(x^T w)^2] \] \[ L(x) = x^T x \] ==> proved
        \[ L(w) = \E[(x^T w)^2] \] \[ \E[L(x)] = n \] ==> undecided
        \[ V(a) = \E_g[a^2] - \E_g[a]^2 \] \[ V(g) = 1 \] \[ V(g) = 2 \] ==> proved refuted
        \[ 2\frac12 = 2.5 \] \[ 2 \cdot \frac12 = 2.5 \] \[ 2\frac32 = 3.5 \] ==> undecided refuted refuted
        \[ (s^2)^+ = s^2 \] \[ (s^2)^\dagger = s^2 \] ==> undecided refuted
        \[ L(w) = \E[w^T w] \] \[ L(z) = 2n \] ==> refuted",
    );
}

#[test]
fn a_formula_is_refuted_only_if_its_other_readings_are_false_too() {
    hold(
        "a.tex",
        r"
        \[ \tr(A A^T)^2 = \|A A^T\|_F^2 \] \[ \tr(A A^T)^2 = 2\|A A^T\|_F^2 \] \[ \tr(A)^2 = \tr(A^2) \] ==> undecided refuted refuted
        \[ \Var(2g)^2 = 32 \] \[ \Var(2g)^2 = 16 \] \[ \Var(2g)^2 = 8 \] ==> undecided proved refuted
        \[ m = \E(g + 1)^2 \] \[ 2m = 4 \] \[ 2m = 6 \] ==> undecided refuted
        \[ 1/2 \, \E(g + 1)^2 = 1 \] \[ 4 = 2 + 2 = 2\E(g + 1)^2 \] \[ 5 = 2 + 2 = 2\E(g + 1)^2 \] ==> undecided undecided refuted
        \[ s / (n + 1) (n + 2) = \frac{s}{(n + 1)(n + 2)} \] ==> undecided
        \[ 1/n \tr(A) = \frac{\tr A}{n} \] \[ 1/n \tr(A) = \tr A \] ==> proved refuted
        \[ \E g^2 + g = 1 \] \[ \sum_{i=1}^n b_i^2 + b_i^2 = 2\|b\|^2 \] \[ \sum_{i=1}^n b_i^2 + s = \|b\|^2 + ns \] ==> undecided undecided refuted
        \[ \|[A \; A]\|_F^2 = 2\|A\|_F^2 \] \[ \|[A \; A]\|_F^2 = 3\|A\|_F^2 \] ==> undecided refuted
        \[ [A, A^2] = 0 \] \[ [A, A^T] = 0 \] \[ b^\dagger b = \|b\|^2 \] ==> undecided refuted undecided
        \[ \tr A = A_{ii} \] \[ A_{ij} + A_{ji} = 2A_{ij} \] ==> undecided refuted
        % wick: claim tr(A A')^2 = tr((A A')^2) ==> refuted",
    );
    let result = &report("a.tex", r"\[ \tr(2A)^2 = 4\tr(A^2) \]")["results"][0];
    assert_eq!(result["reason"], "it is false as it is read, but it may mean `tr((2 A)^2) = 4 tr(A^2)`");
}

#[test]
fn what_stands_beside_a_formula_is_not_taken_for_a_part_of_it() {
    hold(
        "a.tex",
        r"
        \[ \E[g^2] = 1 \; \E[g^4] = 3 \] \[ \E[g^2] = 2 \; \E[g^4] \] ==> undecided refuted
        \begin{multline} \E[g] = 0 \\ \E[g^2] = 1 \end{multline} ==> undecided
        \[ \E[g] = 0. \E[g^2] = 1 \] \[ \E[x^T x] = 1 \mid n = 2 \] ==> unchecked unchecked
        \[ \E[g^4] = 3 \; (2) \] \[ I = \E[g^4] \] ==> undecided undecided
        \[ |st| = st \quad s, t > 0 \] \[ st \le 1, \quad 0 < s, t < 1 \] ==> undecided unchecked
        \[ b^T b = 1, \quad \E[(b^T x)^2] = 1 \] ==> undecided undecided
        \begin{align} \E[x^T x] &= 1 \\ n &= 1 \end{align} ==> undecided undecided
        \[ \E[x^T x] = 1 \tag{$n = 1$} \] \[ \E[x^T x] = 1 \tag{bias} \] ==> undecided refuted
        \begin{align} \E[x^T x] &= n \intertext{and if $n$ is one,} &= 1 \end{align} ==> undecided
        \[ \underbrace{b^T b}_{=1} s = s \] \[ \underbrace{\E[g^2]}_{=0} s = 0 \] ==> undecided refuted
        \[ g \overset{(d)}{=} -g \] \[ s + 1 \overset{+}{=} s \] \[ g \overset{(c)}{=} g \overset{(d)}{=} -g \] ==> undecided undecided refuted
        \[ \E[g^4] = 3 \] and its square \[ = 9 \] ==> proved undecided",
    );
}

#[test]
fn a_name_may_mean_something_else_than_it_was_taken_for() {
    hold(
        "a.tex",
        r"
        \[ k = s \text{ if } n = 1 \] \[ 2k = 2 \] ==> unchecked unchecked
        \[ k = s \] \[ + t \] \[ 2k = 2s + 2t \] ==> undecided unchecked
        \[ k = s \] \[ 2k = 4s \] \[ k := 2s \] \[ 2k = 4s \] ==> refuted undecided undecided
        \[ \E[g(n)^2] = 1 \] \[ \E[(gn)^2] = 1 \] ==> undecided refuted
        \[ A' = 2A \] \[ A^{n+1} = A^n - sA \] \[ A^{-1} = 2A \] ==> undecided undecided refuted
        \[ \lim_{n \to \infty} \frac{1}{n} = s \] \[ \lim_{n \to \infty} \frac{1}{n} = 1 \] ==> undecided refuted",
    );
}

#[test]
fn a_second_definition_or_equation_is_not_taken_for_a_slip() {
    hold(
        "a.tex",
        r"
        \[ k = 2s \] With noise, \[ k = 2s + g \] \[ \E[k^2] = 4s^2 + 1 \] ==> undecided undecided
        \[ k = 2s \] Now define \[ k = 3s \] ==> undecided
        \[ k = 2t \] \[ k = \arg\min_s (s - 2t)^2 \] \[ k^2 = 2t^2 \] ==> proved refuted
        \[ k = 2s \] \[ \mathcal{k} = k/2 \] ==> undecided
        \[ k = 2s \] Hence \[ k = 3s \] \[ k = k^2 \] ==> refuted refuted
        \[ \E[g^2] = 1 ¶ \E[g^4] = 3 \] ==> undecided
        \[ \E[g^4] = 2 ¶ \E[g^2] ¶ = 2 \] ==> refuted
        \[ \E[g^2] = \only<1>{1} \] ==> unchecked
        \[ [A \;\; -A] [A \;\; -A]^T = 2 A A^T \] ==> undecided
        \[ ||I_n||^2 = 1 \] \[ ||I_n||^2 = 0 \] ==> undecided refuted",
    );
}

#[test]
fn each_case_is_a_statement_or_is_listed_as_unchecked() {
    hold(
        "a.tex",
        r"
        \[ \E[x_i x_j] = \begin{cases} 1 & \text{if } i = j \\ 0 & \text{otherwise} \end{cases} \] ==> proved proved
        \[ \E[x_i^2 x_j^2] = \begin{cases} 1, & i \ne j, \\[2pt] 2, & \text{else.} \\ \end{cases} \] ==> proved refuted
        \[ \E[x_j x_i] = \E[x_i x_j] = \begin{cases} 0 & i = j \\ 0 & \text{for $i \neq j$} \end{cases}. \] ==> proved refuted proved
        \[ |s| = \begin{cases} s & s > 0 \\ s & \text{otherwise} \end{cases} \] ==> proved refuted
        \[ |s| = \begin{cases} s & s > 1 \\ -s & s < 0 \\ s & \text{otherwise} \end{cases} \] ==> proved proved unchecked
        \[ 2n = \begin{cases} 2 & n = 1 \\ n + n & n \text{ even} \\ n \end{cases} \] ==> proved unchecked
        \[ 2A = \begin{cases} A + A & A \succ 0 \\ A + A & \text{otherwise} \end{cases} \] ==> proved unchecked
        \[ m = \begin{cases} 1 & n = 1 \\ 2 & n > 1 \end{cases} \] \[ 2m = 2 \] ==> unchecked unchecked
        \[ A_{ij} = \begin{cases} 1 & i = j \\ 0 & i \ne j \end{cases} \] ==> undecided undecided
        \[ \operatorname{sign}(s) = \begin{cases} 0 & s = 0 \\ 1 & s \ge 0 \end{cases} \] ==> proved undecided
        \[ |s| = \begin{cases} -s & s < 0 \\ s & s < 1 \\ 2s & s \ge 1 \end{cases} \] ==> proved undecided refuted
        \[ \E[x_i x_j x_k^2] = \begin{cases} 1 & i = j \\ 3 & i = j, j = k \end{cases} \] ==> undecided proved
        \[ |s - t| = \begin{cases} s & s > t \\ \quad - t & \\ t - s & s \le t \end{cases} \] ==> undecided proved unchecked
        \[ |s| = \begin{cases} s & s > 0 \cr -s & s \le 0 \end{cases} \] ==> proved proved
        \[ |s| = \begin{cases} s & s > 0 ¶ -s & s \le 0 \end{cases} \] ==> unchecked
        \[ \operatorname{sign}(s) = \begin{cases} 1 & s \ge 0 \\ 1 & s < 0 \end{cases} \] ==> undecided refuted
        \[ |s| = \begin{cases} 2s & s \ge 0 \\ - s \end{cases} \] ==> undecided unchecked
        \[ |s| = 2 \begin{cases} s & s > 0 \\ -s & s \le 0 \end{cases} \] ==> unchecked",
    );
}

#[test]
fn a_formula_in_members_may_follow_the_bar() {
    let claims =
        "% wick: random y_i[n] ~ Normal for i in 1..n¶\\[ \\E[y_i | y_i - y_j] = (y_i - y_j)/2, \\quad i \\ne j \\]";
    hold("a.tex", &format!("{claims} ==> proved"));
}

#[test]
fn no_display_is_lost_in_silence() {
    hold(
        "a.tex",
        r"
        \[ f(s) = s \] \[ f'(s) = 2 \] \[ \mathrm{rank}(A) = 2 \] ==> unchecked unchecked
        \[ s = s \] \begin{myeq}\label{a} \E[g^2] = 2 \end{myeq} ==> proved unchecked
        \begin{lem}[a=b] Taking n = 2, \[ s = s \] \end{lem} \begin{box2} $s = t$ \end{box2} ==> proved
        \mintinline{c}{a % b} \lstinline[style=c]|%| \[ 2s = s \] ==> refuted",
    );
    hold(
        "a.md",
        r#"
        $$s + s = 2s % twice $$¶¶$$2s = s$$ ==> proved refuted
        \\[ 2s = s \\] ==> unchecked
        <script type="math/tex; mode=display">2s = s</script> ==> refuted"#,
    );
}

#[test]
fn a_printed_inequality_is_judged_unless_it_may_be_assumed() {
    hold(
        "a.tex",
        r"
        \[ \E[g^4] = 3 \le 4 = 2 + 2 \] \[ \E[g^4] = 2 \le 4 \] ==> proved refuted
        \[ \E[g^4] = 3 \le 2 \] \[ \E[g^4] = 3 \le \oint \] ==> refuted proved unchecked
        \[ \E[g^4] = \oint \le 4 \] \[ \E[g^4] \le 4 \] ==> proved proved unchecked
        \[ \|b\| \le 1 \] \[ n \ge 2 \] \[ x^T x \le 2 n \] ==> undecided undecided undecided
        \[ \E[(b^T x)^4] \le 2 \|b\|^4 \] ==> refuted
        \begin{align} \E[x] &= 0 \\ &\neq b \\ &= 2b \end{align} ==> refuted unchecked
        \[ 2 \neq \E[g^4] = 3 \] \[ \E[g^4] = 3 \ne 3 \] ==> undecided undecided unchecked unchecked
        \[ s t = s, \quad t \neq 0 \] \[ s t = s \text{ and } t \neq 0 \] ==> unchecked unchecked
        \[ \E[g^2] = 1 \; n > 2 \] ==> undecided",
    );
    let links = &report("a.tex", r"\[ \E[g^4] = 3 \le 4 = 5 \]")["results"][0]["links"];
    assert_eq!([0, 1, 2].map(|at| links[at]["verdict"].as_str().unwrap()), ["proved", "proved", "refuted"]);
    let stated = Sandbox::new().wick(&["check", "--no-mc", "-e", "claim E[x' x] = 2 n <= 3 n"]);
    assert!(stated.code == 1 && stated.out.contains("refuted at step 1"), "{stated:?}");
}

#[test]
fn a_guessed_restriction_is_shown_after_an_arrow_too() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tex", r"\[ 2n = N \Rightarrow 4n = 2N \]");
    sandbox.write("a.wick", "use \"a.tex\"; dim n, N\nrestrict \\ref{1} if n > 2 # guessed from a.tex:1\nclaim all");
    assert!(sandbox.wick(&["check", "--no-mc", "a.wick"]).out.contains("guessed: restrict"));
}
