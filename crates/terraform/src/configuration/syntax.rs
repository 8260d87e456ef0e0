//! Parses Terraform source: whole files, single blocks, or the expression of one policy.

use hcl_edit::expr::{Expression, TraversalOperator};
use hcl_edit::structure::{Attribute, Block, Body};
use hcl_edit::{Ident, parser};
use policy_diff_inventory::Section;
use policy_diff_source::{Diagnostic, File, Parsed, Span};

use super::source_map::SourceMap;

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
        let mut source = SourceMap::default();
        source.push(&text, file.id.span(0..text.len()));
        Ok(Self { body: body.map_err(|error| refusal(file, &error))?, source })
    }

    /// They are parsed as one text, so that an offset says which file it is in.
    pub fn of_files(files: &[File]) -> Parsed<Self> {
        let (mut source, mut ends) = (SourceMap::default(), Vec::new());
        for file in files {
            refuse_wide_objects(*file)?;
            source.push(&with_trimmed_heredoc_openers(&without_mark(file.text)), file.whole());
            ends.push(source.text.len() + 1);
            source.text.push_str(END_OF_FILE);
        }
        let (mut body, mut ended) = (Body::new(), 0);
        for line in parser::parse_body(&source.text).unwrap_or_default() {
            match hcl_edit::Span::span(&line).map(|range| range.start) {
                start if line.is_block() && start == ends.get(ended).copied() => ended += 1,
                _ => body.push(line),
            }
        }
        let Some(unended) = files.get(ended) else { return Ok(Self { source, body }) };
        for file in files {
            Self::parse(File { text: &without_mark(file.text), ..*file }, false)?;
        }
        Err(Diagnostic::at(unended.id.at(0), "This is not valid Terraform source: two files set one argument."))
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
