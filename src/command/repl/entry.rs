//! Where one entry at the prompt ends and the next begins.

use std::io::{self, BufRead, Read};

use crate::syntax::starts_with_keyword;

/// Marks that need something on both sides. `+` and `-` also do at the end of a line.
const INFIX: [&str; 10] = ["=", "<", ">", "≤", "≥", "*", "/", "~", ",", "·"];
const INFIX_WORDS: [&str; 9] = ["where", "if", "for", "\\le", "\\leq", "\\ge", "\\geq", "\\cdot", "\\times"];
const RELATIONS: [&str; 7] = ["=", "<", ">", "≤", "≥", "\\le", "\\ge"];
const LARGEST_ENTRY_MIB: usize = 64;

/// The entries of a stream of lines.
pub struct Entries<R> {
    input: R,
    pending: String,
    /// Whether the last line ended in CR, to which an LF may still belong.
    after_return: bool,
}

impl<R: BufRead> Entries<R> {
    pub fn new(input: R) -> Self {
        Self { input, pending: String::new(), after_return: false }
    }

    /// The next line, with LF for its LF, CR LF or CR. It is empty at the end of the input.
    fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        for byte in self.input.by_ref().bytes() {
            let byte = byte?;
            match (byte, std::mem::replace(&mut self.after_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\n' | b'\r', _) => {
                    line.push(b'\n');
                    break;
                }
                _ => line.push(byte),
            }
            if self.pending.len() + line.len() > LARGEST_ENTRY_MIB << 20 {
                return Err(io::Error::other(format!("an entry is larger than the limit of {LARGEST_ENTRY_MIB} MiB")));
            }
        }
        Ok(line)
    }

    pub fn next(&mut self) -> io::Result<Option<String>> {
        loop {
            let bytes = self.line()?;
            let ended = bytes.is_empty();
            let line = encoding_rs::UTF_8.decode(&bytes).0;
            let blank = line.trim().is_empty();
            if !blank && code(&line).trim().is_empty() {
                continue;
            }
            if !blank && (self.pending.is_empty() || continues(&self.pending, &line)) {
                self.pending.push_str(&line);
                continue;
            }
            let entry = std::mem::replace(&mut self.pending, if blank { String::new() } else { line.into_owned() });
            if ended || !entry.is_empty() {
                return Ok(Some(entry).filter(|entry| !entry.is_empty()));
            }
        }
    }
}

fn continues(entry: &str, line: &str) -> bool {
    let indent = |text: &str| text.len() - text.trim_start().len();
    let start = line.trim_start();
    let is_word = |word: &&str| start.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case(word));
    let joins = INFIX.iter().chain(&["+", "- ", "− ", "&", ")", "]"]).any(|mark| start.starts_with(mark));
    !starts_with_keyword(line)
        && !start.starts_with(':')
        && (joins || INFIX_WORDS.iter().any(is_word) || indent(line) > indent(entry) || is_unfinished(entry))
}

/// Whether more must follow: a bracket is open, an operator dangles, or a claim has no right side yet.
pub fn is_unfinished(entry: &str) -> bool {
    let code = code(statements(entry).last().unwrap_or(&""));
    let (code, mut words) = (code.trim_end(), code.split_whitespace());
    let is_any =
        |word: Option<&str>, list: &[&str]| word.is_some_and(|w| list.iter().any(|l| w.eq_ignore_ascii_case(l)));
    let is_postfix = code.ends_with("^+") || code.ends_with("^*") || code.ends_with("_*");
    let dangles =
        !is_postfix && INFIX.iter().chain(&["+", "-", "−", "^", ":", "\\\\"]).any(|mark| code.ends_with(mark));
    let one_sided = is_any(words.clone().next(), &["claim", "refute", "test", "let"])
        && !RELATIONS.iter().chain(&["\\triangleq"]).any(|relation| code.contains(relation));
    has_open_bracket(code) || dangles || one_sided || is_any(words.next_back(), &INFIX_WORDS)
}

fn has_open_bracket(code: &str) -> bool {
    code.matches(['(', '[', '{']).count() > code.matches([')', ']', '}']).count()
}

/// The parts of an entry between semicolons, so that a bare expression may follow a declaration.
pub fn statements(entry: &str) -> Vec<&str> {
    let (code, mut start, mut parts) = (code(entry), 0, Vec::new());
    for end in code.match_indices(';').map(|(at, _)| at).chain([code.len()]) {
        // Inside brackets a semicolon parts arguments.
        if end < code.len() && has_open_bracket(&code[start..end]) && !starts_with_keyword(&entry[end + 1..]) {
            continue;
        } else if !code[start..end].trim().is_empty() {
            parts.push(entry[start..end].trim());
        }
        start = end + 1;
    }
    parts
}

/// The text with comments, labels and escaped marks blanked out, byte for byte.
fn code(text: &str) -> String {
    let (mut code, mut quoted, mut comment, mut escaped) = (String::new(), false, false, false);
    for letter in text.chars() {
        let quote = !comment && matches!(letter, '"' | '“' | '”');
        comment = letter != '\n' && (comment || (!quoted && !escaped && matches!(letter, '#' | '%')));
        quoted = letter != '\n' && quoted != quote;
        if comment || (quoted && !quote) || (escaped && matches!(letter, ';' | ',' | ':')) {
            code.extend(std::iter::repeat_n(' ', letter.len_utf8()));
        } else {
            code.push(letter);
        }
        escaped = letter == '\\' && !escaped;
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(input: &str) -> Vec<String> {
        let mut entries = Entries::new(input.as_bytes());
        std::iter::from_fn(|| entries.next().unwrap()).map(|entry| entry.trim().replace('\n', "|")).collect()
    }

    #[test]
    fn a_line_joins_the_one_above_only_if_one_of_them_asks_for_it() {
        assert_eq!(entries("n\nN\n-n"), ["n", "N", "-n"]);
        assert_eq!(entries("claim n\n= n\n+ 0\nif n > 1\nX^+\nn"), ["claim n|= n|+ 0|if n > 1", "X^+", "n"]);
        assert_eq!(entries("let y = X\n  X'\n# note (\nE[y +\ny]"), ["let y = X|  X'", "E[y +|y]"]);
    }

    #[test]
    fn a_blank_line_or_a_keyword_ends_even_an_unfinished_entry() {
        assert_eq!(entries("E[n\n\nn +\ndim m\n"), ["E[n", "n +", "dim m"]);
    }

    #[test]
    fn a_line_may_end_in_any_of_three_ways() {
        for end in ["\n", "\r\n", "\r"] {
            assert_eq!(
                entries(&"n\n# note\nN +\n1\nE[\n\nn\n".replace('\n', end)),
                ["n", "N +|1", "E[", "n"],
                "{end:?}"
            );
        }
    }

    #[test]
    fn only_a_bare_semicolon_separates() {
        assert_eq!(statements("derive \"a;b\": n \\; N; n # c;d"), ["derive \"a;b\": n \\; N", "n # c;d"]);
        assert_eq!(statements("f(a; b); (n; dim m"), ["f(a; b)", "(n", "dim m"]);
    }
}
