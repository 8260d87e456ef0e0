//! Parses Terraform source: whole files, single blocks, or the expression of one policy.

use hcl_edit::expr::{Expression, TraversalOperator};
use hcl_edit::structure::{Attribute, Block, Body};
use hcl_edit::{Ident, parser};
use policy_diff_inventory::Section;
use policy_diff_source::{Diagnostic, File, Parsed, Span, json};

use super::source_map::SourceMap;
use super::{json_syntax, overrides};

/// How many keys one object or block may have. The parser compares each with all before it.
pub const MAX_SOURCE_KEYS: usize = 5_000;

/// Follows each file of a module. If it is not read as a block of its own, the file left something open.
const END_OF_FILE: &str = "\nend {}\n";

/// One file, or all those of a module.
pub struct SyntaxTree {
    /// The text as it was parsed.
    source: SourceMap,
    pub body: Body,
}

#[derive(Clone, Copy)]
pub struct SourceFile<'f> {
    pub file: File<'f>,
    pub kind: SourceKind,
    pub is_json: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Plain,
    Override,
    Variables,
}

/// Whether the first line of code starts a block, an argument or a policy's expression.
pub fn starts_like_source(line: &str) -> bool {
    let name = line.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"_-".contains(b)).count();
    let rest = line[name..].trim_start();
    let opens_block = rest.starts_with('{')
        || (rest.starts_with(|c: char| c == '"' || c.is_alphabetic()) && rest.contains('{') && !rest.contains(':'));
    line.starts_with("<<")
        || line.starts_with("jsonencode(")
        || (line.starts_with(char::is_alphabetic) && (rest.starts_with("= ") || rest.starts_with("=\"") || opens_block))
        || ["resource \"", "data \"", "variable \"", "locals", "policy="].iter().any(|start| line.starts_with(start))
}

impl SyntaxTree {
    pub fn parse(file: File, is_expression: bool) -> Parsed<Self> {
        refuse_wide_objects(file)?;
        let mut text = with_trimmed_heredoc_openers(file.text);
        let body = if is_expression {
            // The parser takes no space around an expression, and brackets in its place keep every offset.
            let (first, last) = (text.len() - text.trim_start().len(), text.trim_end());
            text = match last.get(first..).filter(|_| first > 0) {
                Some(code) => format!("({}{code}\n)", " ".repeat(first - 1)),
                None => last.to_owned(),
            };
            let key = Ident::new_sanitized(Section::Policy.name());
            parser::parse_expr(&text).map(|value| Body::builder().attribute(Attribute::new(key, value)).build())
        } else {
            text.push('\n');
            parser::parse_body(&text)
        };
        let source = SourceMap::of(&text, file.id.span(0..text.len()));
        Ok(Self { body: body.map_err(|error| refusal(file, &error))?, source })
    }

    /// They are parsed as one text, so that an offset says which file it is in.
    pub fn of_files(files: &[SourceFile]) -> Parsed<Self> {
        let Some(tree) = Self::joined(files, str::to_owned)? else {
            return Self::joined(files, without_old_spellings)?.ok_or_else(|| first_refusal(files));
        };
        Ok(tree)
    }

    fn joined(files: &[SourceFile], respell: fn(&str) -> String) -> Parsed<Option<Self>> {
        let (mut source, mut ends) = (SourceMap::default(), Vec::new());
        for &SourceFile { file, kind, is_json } in files {
            refuse_wide_objects(file)?;
            match kind {
                _ if !is_json => {
                    source.push(&respell(&with_trimmed_heredoc_openers(&without_mark(file.text))), file.whole())
                }
                SourceKind::Variables => json_syntax::write_variables(&json::parse(file, 0)?, &mut source)?,
                _ => json_syntax::write_module(&json::parse(file, 0)?, &mut source)?,
            }
            ends.push(source.text.len() + 1);
            source.text.push_str(END_OF_FILE);
        }
        let (mut body, mut overriding, mut ended) = (Body::new(), Vec::new(), 0);
        for line in parser::parse_body(&source.text).unwrap_or_default() {
            match hcl_edit::Span::span(&line).map(|range| range.start) {
                start if line.is_block() && start == ends.get(ended).copied() => ended += 1,
                _ if files.get(ended).is_some_and(|own| own.kind == SourceKind::Override) => overriding.push(line),
                _ => body.push(line),
            }
        }
        overriding.into_iter().for_each(|line| overrides::apply(&mut body, line));
        Ok((ended == files.len()).then_some(Self { source, body }))
    }

    /// Of a text that was put together from pieces of a file.
    pub fn of_text(source: SourceMap) -> Option<Self> {
        Some(Self { body: parser::parse_body(&source.text).ok()?, source })
    }

    pub fn without_body(source: SourceMap) -> Self {
        Self { source, body: Body::new() }
    }

    pub fn span(&self, part: &impl hcl_edit::Span) -> Span {
        self.source.span(part.span().unwrap_or_default())
    }

    pub fn text_of(&self, part: &impl hcl_edit::Span) -> &str {
        part.span().and_then(|range| self.source.text.get(range)).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.source.text.len()
    }
}

/// Why files that did not parse together do not.
fn first_refusal(files: &[SourceFile]) -> Box<Diagnostic> {
    let alone = |own: &SourceFile| match own.is_json {
        true => SyntaxTree::joined(&[*own], str::to_owned).ok()?.is_none().then(|| {
            Diagnostic::at(
                own.file.id.at(0),
                "This Terraform JSON is over a limit, or holds a value that is not valid.",
            )
        }),
        false => {
            SyntaxTree::parse(File { text: &without_old_spellings(&without_mark(own.file.text)), ..own.file }, false)
                .err()
        }
    };
    files.iter().find_map(alone).unwrap_or_else(|| {
        let span = files.first().map_or(Span::BUILT_IN, |first| first.file.id.at(0));
        Diagnostic::at(span, "This is not valid Terraform source: two files of its folder set one argument.")
    })
}

/// Terraform 0.11 took quotes around an argument's name, and a block of tags with any keys. Offsets are kept.
fn without_old_spellings(text: &str) -> String {
    let (mut out, mut heredoc) = (String::with_capacity(text.len()), None);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let quoted = code.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let is_name = |(name, rest): (&str, &str)| {
            let is_set = rest.trim_start().starts_with('=') && !rest.trim_start().starts_with("==");
            is_set && Ident::try_new(name).is_ok()
        };
        out += &match code {
            _ if heredoc.is_some() => line.to_owned(),
            "tags {" => line.replacen(" {", "={", 1),
            _ if quoted.is_some_and(is_name) => line.replacen('"', " ", 2),
            _ => line.to_owned(),
        };
        heredoc = match heredoc {
            Some(end) => Some(end).filter(|end| *end != code),
            None => code.rsplit_once("<<").map(|(_, end)| end.trim_start_matches('-')),
        };
    }
    out
}

/// Spaces in place of a byte order mark keep every offset.
fn without_mark(text: &str) -> String {
    text.strip_prefix('\u{FEFF}').map_or_else(|| text.to_owned(), |rest| format!("   {rest}"))
}

fn refusal(file: File, error: &parser::Error) -> Box<Diagnostic> {
    let (before, after) = file.text.split_at(file.text.floor_char_boundary(error.location().offset()));
    let (span, cause) = (file.id.at(before.len()), error.message().replace('\n', "; "));
    if cause.contains("depth") || cause.contains("chained") {
        return Diagnostic::at(span, format!("The Terraform source is over its nesting limit: {cause}.")).certain();
    }
    let refusal = Diagnostic::at(span, format!("This is not valid Terraform source: {cause}."));
    if after.starts_with('\u{A0}') {
        return refusal.suggest("This is a no-break space. Replace it with a plain one.");
    }
    if after.starts_with(':') && before.rsplit('\n').next().unwrap_or_default().contains("${") {
        return refusal.suggest("In Terraform source, IAM's own variables are written $${aws:username}.");
    }
    refusal
}

pub fn argument<'a>(body: &'a Body, key: &str) -> Option<&'a Expression> {
    body.get_attribute(key).map(|attribute| &attribute.value)
}

/// The value of an argument that is written `true` or `false`.
pub fn flag(body: &Body, key: &str) -> Option<bool> {
    match argument(body, key)? {
        Expression::Bool(truth) => Some(*truth.value()),
        Expression::String(text) => text.parse().ok(),
        _ => None,
    }
}

/// The dotted names that a reference starts with.
pub fn leading_names(expression: &Expression) -> Vec<&str> {
    match expression {
        Expression::Variable(name) => vec![name.as_str()],
        Expression::Traversal(traversal) => {
            let Expression::Variable(root) = &traversal.expr else { return Vec::new() };
            let attributes = traversal.operators.iter().map_while(|operator| match operator.value() {
                TraversalOperator::GetAttr(name) => Some(name.as_str()),
                _ => None,
            });
            [root.as_str()].into_iter().chain(attributes).collect()
        }
        _ => Vec::new(),
    }
}

/// Each item of a block's `lifecycle.ignore_changes`, after the attribute that it starts with.
pub fn ignored_changes(block: &Block) -> Vec<(&str, &Expression)> {
    let written =
        block.body.get_blocks("lifecycle").filter_map(|lifecycle| argument(&lifecycle.body, "ignore_changes"));
    let items = written.flat_map(|all| all.as_array().map_or(vec![all], |items| items.iter().collect()));
    let named = items.map(|item| {
        let path = item.as_str().or(leading_names(item).first().copied()).unwrap_or_default();
        (path.split(['.', '[']).next().unwrap_or_default(), item)
    });
    named.collect()
}

/// How a known key is written in an instance's address.
pub fn key_in_address(key: &str) -> String {
    format!("[{key:?}]")
}

/// Counts the signs that follow a key, outside strings, between each pair of braces.
fn refuse_wide_objects(file: File) -> Parsed<()> {
    let (mut counts, mut in_string, mut escaped) = (Vec::<usize>::new(), false, false);
    for (at, byte) in file.text.bytes().enumerate() {
        match byte {
            b'\n' => in_string = false,
            b'"' if !escaped => in_string = !in_string,
            _ if in_string => {}
            b'{' => counts.push(0),
            b'}' => drop(counts.pop()),
            b'=' | b':' => counts.last_mut().into_iter().for_each(|count| *count += 1),
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
        if counts.last().is_some_and(|count| *count > MAX_SOURCE_KEYS) {
            return Err(Diagnostic::at(
                file.id.at(at),
                format!("The Terraform source is over the limit of {MAX_SOURCE_KEYS} keys in one object."),
            )
            .suggest("Compare a plan of it instead."));
        }
    }
    Ok(())
}

/// A paste can leave spaces after `<<EOT`, where the grammar takes none. They move before it, which keeps offsets.
fn with_trimmed_heredoc_openers(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let code = content.trim_end_matches([' ', '\t']);
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
        match code.rfind("<<").filter(|&at| is_name(&code[at + 2..])) {
            Some(at) => out.extend([&code[..at], &content[code.len()..], &code[at..], &line[content.len()..]]),
            None => out.push_str(line),
        }
    }
    out
}
