//! The ways in which a manuscript defines a macro.

use super::cursor::{braced_name, commands};
use super::{Scan, calls};
use crate::syntax::lexer::line;
use crate::syntax::macros::{Definition, Macro, Parameter, Piece, is_symbol};
use crate::syntax::vocabulary::{self, INNER_ENVIRONMENTS, MATH_ENVIRONMENTS, lists};
use crate::syntax::{Format, Span};

/// Authors redefine these to change their looks, with parts of TeX that mean nothing here.
const RESTYLED: &str = "left right [ ] ( ) label frac sqrt sum hat bar tilde";

/// How the definition goes on after the name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    NewCommand,
    Def,
    ExpandedDef,
    DocumentCommand,
    Let,
    /// Like `Let`, with both commands as arguments.
    Copy,
    Operator,
    /// A paired delimiter with so many arguments after its count.
    Delimiters(usize),
    Environment,
    Switch,
    Unsupported,
}

pub(super) fn form(command: &str) -> Option<Form> {
    Some(match command {
        "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" => Form::NewCommand,
        "bmdefine" | "newrobustcmd" | "renewrobustcmd" | "providerobustcmd" => Form::NewCommand,
        "def" | "gdef" | "csdef" | "csgdef" | "@namedef" => Form::Def,
        "edef" | "xdef" | "protected@edef" | "protected@xdef" | "csedef" | "csxdef" => Form::ExpandedDef,
        "NewDocumentCommand" | "RenewDocumentCommand" | "DeclareDocumentCommand" | "ProvideDocumentCommand" => {
            Form::DocumentCommand
        }
        "let" => Form::Let,
        "NewCommandCopy" | "RenewCommandCopy" | "DeclareCommandCopy" | "LetLtxMacro" => Form::Copy,
        "cslet" | "letcs" | "csletcs" => Form::Copy,
        "DeclareMathOperator" => Form::Operator,
        "DeclarePairedDelimiter" => Form::Delimiters(2),
        "DeclarePairedDelimiterX" => Form::Delimiters(3),
        "DeclarePairedDelimiterXPP" => Form::Delimiters(5),
        "newenvironment" | "renewenvironment" | "NewEnviron" | "RenewEnviron" => Form::Environment,
        "NewDocumentEnvironment" | "RenewDocumentEnvironment" => Form::Environment,
        "newif" => Form::Switch,
        "appto" | "preto" | "gappto" | "gpreto" | "apptocmd" | "pretocmd" | "patchcmd" | "g@addto@macro" => {
            Form::Unsupported
        }
        "newcommandx" | "renewcommandx" | "chardef" | "mathchardef" | "futurelet" | "pgfmathsetmacro" => {
            Form::Unsupported
        }
        "NewExpandableDocumentCommand" | "RenewExpandableDocumentCommand" => Form::Unsupported,
        _ => return None,
    })
}

/// Reads the definition that this command starts, if it starts one.
pub(super) fn definition<'a>(scan: &mut Scan<'a>, first: &'a str) -> bool {
    let (start, mut command, mut prefixes) = (scan.at, first, Vec::new());
    while lists("global long outer protected expandafter", command) {
        prefixes.push(command);
        scan.skip_blanks();
        command = if scan.rest().starts_with('\\') { scan.take_command() } else { "" };
    }
    let Some(form) = form(command) else {
        scan.rewind(start);
        return false;
    };
    scan.skip_blanks();
    scan.eat("*");
    let is_global = prefixes.contains(&"global") || command.ends_with("gdef") || command.ends_with("xdef");
    let name = match () {
        () if form == Form::Environment => return environment(scan, command).is_some(),
        () if command.starts_with("cs") || command == "@namedef" => scan.group().and_then(|name| spelled(scan, name)),
        () => self::name(scan),
    };
    let Some(name) = name else { return true };
    let body = scan.at;
    let mut meaning = meaning(scan, form, command).unwrap_or(Macro::Unsupported);
    if let Macro::Plain(definition) = &mut meaning
        && (prefixes.contains(&"protected") || command.to_lowercase().contains("robust"))
    {
        *definition = Definition::clone(definition).robust().into();
    }
    let only_if_new = command.starts_with("provide") || command.starts_with("Provide");
    let exists = scan.macros.get(&name).is_some_and(|old| !matches!(old, Macro::Unsupported)) || is_symbol(&name);
    let is_passed_over = (only_if_new && exists) || only_restyles(scan, &name, &scan.text[body..scan.at]);
    if !is_passed_over {
        define(scan, &name, meaning, is_global);
    }
    true
}

pub(super) fn define(scan: &mut Scan, name: &str, meaning: Macro, is_global: bool) {
    let differs = |old: &Macro| !old.is_like(&meaning, scan.sources);
    let is_in_doubt = scan.state.may_have_ended && scan.macros.get(name).is_some_and(differs);
    scan.macros.define(name, if is_in_doubt { Macro::Doubtful } else { meaning }, is_global);
}

/// Whether a command of the language is redefined in terms that only TeX can follow.
fn only_restyles(scan: &Scan, name: &str, body: &str) -> bool {
    let is_foreign = |(used, _): (&str, &str)| match scan.macros.get(used) {
        Some(meaning) => !matches!(meaning, Macro::Builtin(_)),
        None => used == name || vocabulary::command(used).is_none(),
    };
    match lists(RESTYLED, name) {
        true => lists("left right [ ] ( ) label", name) || commands(body, true).any(is_foreign),
        false => scan.format == Format::Package && body.contains('@') && vocabulary::command(name).is_some(),
    }
}

/// The name of the command that comes next, alone, in braces or after `\csname`.
pub(super) fn name(scan: &mut Scan) -> Option<String> {
    while scan.eat_command(&["expandafter"]).is_some() {}
    if scan.eat_command(&["csname"]).is_some() {
        return name_until_end(scan);
    }
    let text = scan.argument().map(|name| scan.sources.text(name).trim())?;
    match text.strip_prefix("\\csname") {
        Some(inner) => calls::expanded_text(scan, inner.strip_suffix("\\endcsname")?),
        None => text.strip_prefix('\\').map(Into::into),
    }
}

pub(super) fn name_until_end(scan: &mut Scan) -> Option<String> {
    let (inner, _) = scan.ahead(200).split_once("\\endcsname")?;
    scan.at += inner.len() + "\\endcsname".len();
    calls::expanded_text(scan, inner)
}

fn spelled(scan: &mut Scan, name: Span) -> Option<String> {
    calls::expanded_text(scan, scan.sources.text(name))
}

fn meaning(scan: &mut Scan, form: Form, command: &str) -> Option<Macro> {
    Some(match form {
        Form::NewCommand => new_command(scan)?.into(),
        Form::Def => def(scan)?.into(),
        Form::ExpandedDef => {
            let mut definition = def(scan)?;
            let [Piece::Text(body)] = definition.body[..] else { return None };
            definition.body = vec![Piece::Expanded(body, scan.macros.expand_early(scan.sources, body)?)];
            definition.into()
        }
        Form::DocumentCommand => document_command(scan)?.into(),
        Form::Let => {
            scan.skip_blanks();
            scan.eat("=");
            copy(scan)?
        }
        Form::Copy if command.ends_with("cs") => {
            let name = scan.group().and_then(|name| spelled(scan, name))?;
            scan.macros.get(&name)?.clone()
        }
        Form::Copy => copy(scan)?,
        Form::Operator => {
            Definition { parameters: Vec::new(), body: vec![Piece::Operator(scan.argument()?)], robust: true }.into()
        }
        Form::Delimiters(count) => delimiters(scan, count)?.into(),
        Form::Switch => Macro::Switch(false),
        Form::Environment | Form::Unsupported => return None,
    })
}

/// In Markdown, macros are defined inside mathematics.
pub(super) fn leading_definitions(scan: &mut Scan) -> bool {
    let start = scan.at;
    loop {
        let before = scan.at;
        scan.skip_blanks();
        let command = if scan.rest().starts_with('\\') { scan.take_command() } else { "" };
        if !definition(scan, command) {
            scan.rewind(before);
            return before > start;
        }
    }
}

/// The two ends of an environment are kept as `{name}` and `{/name}`, which no macro can be called.
fn environment(scan: &mut Scan, command: &str) -> Option<()> {
    let name = scan.group().map(|name| scan.sources.text(name).trim())?;
    let mut begin = if command.contains("Document") { document_command(scan)? } else { new_command(scan)? };
    let end = match begin.body[..] {
        [Piece::Text(body)] if command.ends_with("Environ") => {
            let text = scan.sources.text(body);
            let at = text.find("\\BODY")?;
            begin.body = vec![Piece::Text(body.part(0..at))];
            body.part(at + "\\BODY".len()..text.len())
        }
        _ => scan.argument()?,
    };
    if ![MATH_ENVIRONMENTS, INNER_ENVIRONMENTS].iter().any(|known| lists(known, name.trim_end_matches('*'))) {
        scan.macros.define(&format!("{{{name}}}"), begin.into(), true);
        scan.macros.define(&format!("{{/{name}}}"), Definition::new(Vec::new(), end).into(), true);
    }
    Some(())
}

fn new_command(scan: &mut Scan) -> Option<Definition> {
    let count = scan.optional().map(|count| scan.sources.text(count).trim().parse::<usize>());
    let (default, body) = (scan.optional(), scan.argument()?);
    let mut parameters = vec![Parameter::Mandatory; count.unwrap_or(Ok(0)).ok().filter(|&count| count <= 9)?];
    if default.is_some() {
        *parameters.first_mut()? = Parameter::Optional { bracket: b'[', default };
    }
    Some(Definition { robust: default.is_some(), ..Definition::new(parameters, body) })
}

fn document_command(scan: &mut Scan) -> Option<Definition> {
    let (kinds, body) = (scan.group()?, scan.group()?);
    let (text, mut parameters) = (scan.sources.text(kinds), Vec::new());
    let mut rest = text;
    while let Some(kind) = rest.chars().next() {
        rest = &rest[kind.len_utf8()..];
        let mut default = None;
        if matches!(kind, 'O' | 'G') {
            let (inner, after) = braced_name(rest).filter(|(inner, _)| !inner.contains(['{', '#']))?;
            let start = text.len() - rest.len() + rest.find(inner).unwrap_or(0);
            (default, rest) = (Some(kinds.part(start..start + inner.len())), after);
        }
        parameters.push(match kind {
            'm' => Parameter::Mandatory,
            's' => Parameter::Star,
            'o' | 'O' => Parameter::Optional { bracket: b'[', default },
            'g' | 'G' => Parameter::Optional { bracket: b'{', default },
            _ if kind == '+' || kind.is_whitespace() => continue,
            _ => return None,
        });
    }
    (parameters.len() <= 9).then(|| Definition::new(parameters, body).robust())
}

fn def(scan: &mut Scan) -> Option<Definition> {
    scan.skip_blanks();
    let mut pattern = String::new();
    while !scan.rest().starts_with('{') {
        let text = line(scan.ahead(200));
        let end = text.find(['{', '%']).unwrap_or(text.len());
        pattern += &text[..end];
        scan.at += end;
        if !scan.rest().starts_with('{') {
            // The end of a line is a space, unless a comment hides it.
            pattern += if scan.rest().starts_with('%') { "" } else { " " };
            let before = scan.at;
            scan.skip_blanks();
            (scan.at > before && pattern.len() < 200).then_some(())?;
        }
    }
    let body = scan.group()?;
    let is_plain = "#1#2#3#4#5#6#7#8#9".starts_with(&pattern) && !pattern.ends_with('#');
    is_plain.then(|| Definition::new(vec![Parameter::Mandatory; pattern.len() / 2], body))
}

/// The meaning that the next command or character has now. Authors write `\let\a\relax` only to free a name.
fn copy(scan: &mut Scan) -> Option<Macro> {
    scan.skip_blanks();
    if scan.rest().starts_with("\\csname") {
        let name = name(scan)?;
        return scan.macros.get(&name).cloned();
    }
    let original = scan.argument()?;
    let text = scan.sources.text(original);
    let Some(name) = text.trim().strip_prefix('\\') else {
        return Some(Definition::new(Vec::new(), original).robust().into());
    };
    match (name, scan.macros.meaning(name)) {
        (_, Some(meaning)) => Some(meaning.clone()),
        ("iftrue" | "iffalse", _) => Some(Macro::Switch(name == "iftrue")),
        _ if lists("relax undefined", name) || name.contains('@') => None,
        _ => Some(Macro::Builtin(original.start + (text.len() - text.trim_start().len()) as u32)),
    }
}

fn delimiters(scan: &mut Scan, count: usize) -> Option<Definition> {
    let arguments = match count {
        2 => 1,
        _ => scan.optional().map_or(Some(0), |count| scan.sources.text(count).trim().parse().ok())?,
    };
    let mut body = (0..count).map(|_| scan.argument().map(Piece::Text)).collect::<Option<Vec<_>>>()?;
    let inner = if count == 2 { Piece::FirstArgument } else { body.pop()? };
    body.insert(body.len() / 2, inner);
    let parameters = [vec![Parameter::Size], vec![Parameter::Mandatory; usize::min(arguments, 9)]].concat();
    Some(Definition { parameters, body, robust: true })
}

/// Reads the lines `'\name': 'body'` with which the front matter of MyST defines macros.
pub(super) fn yaml_macros(scan: &mut Scan, range: std::ops::Range<usize>) {
    let mut start = range.start;
    for text in scan.text[range].split_inclusive(['\n', '\r']) {
        let (key, value) = text.split_once(':').unwrap_or_default();
        let quoted = value.trim().strip_prefix('\'').and_then(|value| value.strip_suffix('\''));
        let name = key.trim().trim_matches('\'').strip_prefix('\\');
        if let Some((name, body)) = name.zip(quoted).filter(|(_, body)| !body.contains("''")) {
            let first = start + key.len() + 1 + value.find('\'').map_or(0, |at| at + 1);
            let count = (1..=9).rfind(|number| body.contains(&format!("#{number}"))).unwrap_or(0);
            let body = scan.file.part(first..first + body.len());
            scan.macros.define(name, Definition::new(vec![Parameter::Mandatory; count], body).into(), true);
        }
        start += text.len();
    }
}
