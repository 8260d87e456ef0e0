//! Parses Terraform source: whole files, single blocks, or the expression of one policy.

use policy_diff_inventory::Section;
use policy_diff_source::{Diagnostic, File, FileId, Parsed, Span, json};

use super::hcl::{
    Attribute, Block, Body, Expression, Structure, Syntax, TraversalOperator, Written, is_name, parse_body,
    parse_expression,
};
use super::source_map::SourceMap;
use super::{json_syntax, overrides};

/// Appended to each file of a module. If it is not parsed as a block of its own, the file left something open.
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
        let text = with_trimmed_heredoc_openers(file.text);
        let body = if is_expression {
            let (key, value) = (Section::Policy.name().to_owned(), parse_expression(File { text: &text, ..file })?);
            Body { lines: vec![Structure::Attribute(Attribute { key, key_range: 0..0, value })] }
        } else {
            parse_body(File { text: &text, ..file })?
        };
        Ok(Self { body, source: SourceMap::of(&text, file.whole()) })
    }

    /// Parses the files as one text, so that an offset says which file it is in.
    pub fn of_files(files: &[SourceFile]) -> Parsed<Self> {
        let Some(tree) = Self::joined(files, str::to_owned)? else {
            return Self::joined(files, without_old_spellings)?.ok_or_else(|| first_refusal(files));
        };
        Ok(tree)
    }

    fn joined(files: &[SourceFile], respell: fn(&str) -> String) -> Parsed<Option<Self>> {
        let (mut source, mut ends) = (SourceMap::default(), Vec::new());
        for &SourceFile { file, kind, is_json } in files {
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
        let (mut body, mut overriding, mut ended) = (Body::default(), Vec::new(), 0);
        for line in parse_body(unplaced(&source.text)).unwrap_or_default().lines {
            match line.as_block() {
                Some(block) if ends.get(ended) == Some(&block.range.start) => ended += 1,
                _ if files.get(ended).is_some_and(|own| own.kind == SourceKind::Override) => overriding.push(line),
                _ => body.lines.push(line),
            }
        }
        overriding.into_iter().for_each(|line| overrides::apply(&mut body, line));
        Ok((ended == files.len()).then_some(Self { source, body }))
    }

    /// Parses a text that was put together from pieces of a file.
    pub fn of_text(source: SourceMap) -> Option<Self> {
        Some(Self { body: parse_body(unplaced(&source.text)).ok()?, source })
    }

    pub fn without_body(source: SourceMap) -> Self {
        Self { source, body: Body::default() }
    }

    pub fn span(&self, part: &impl Written) -> Span {
        self.source.span(part.range())
    }

    pub fn text_of(&self, part: &impl Written) -> &str {
        self.source.text.get(part.range()).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.source.text.len()
    }
}

/// Finds why the files did not parse together.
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
        let is_key = |(name, rest): (&str, &str)| {
            let is_set = rest.trim_start().starts_with('=') && !rest.trim_start().starts_with("==");
            is_set && is_name(name)
        };
        out += &match code {
            _ if heredoc.is_some() => line.to_owned(),
            "tags {" => line.replacen(" {", "={", 1),
            _ if quoted.is_some_and(is_key) => line.replacen('"', " ", 2),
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

/// A file for a text whose offsets belong to no input, so that an error in it cannot be shown.
pub fn unplaced(text: &str) -> File<'_> {
    File { id: FileId::BUILT_IN, text }
}

pub fn argument<'a>(body: &'a Body, key: &str) -> Option<&'a Expression> {
    body.attributes().find(|attribute| attribute.key == key).map(|attribute| &attribute.value)
}

/// The value of an argument that is written `true` or `false`.
pub fn flag(body: &Body, key: &str) -> Option<bool> {
    match &argument(body, key)?.syntax {
        Syntax::Bool(truth) => Some(*truth),
        Syntax::String(text) => text.parse().ok(),
        _ => None,
    }
}

/// The dotted names that a reference starts with.
pub fn leading_names(expression: &Expression) -> Vec<&str> {
    let (root, steps) = expression.root_and_steps();
    let Some(root) = root.as_variable() else { return Vec::new() };
    let attributes = steps.iter().map_while(|step| match step {
        TraversalOperator::GetAttr(name) => Some(name.as_str()),
        _ => None,
    });
    [root].into_iter().chain(attributes).collect()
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

/// A paste can leave spaces after `<<EOT`, which the grammar forbids. They are moved before it, which keeps offsets.
fn with_trimmed_heredoc_openers(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let code = content.trim_end_matches([' ', '\t']);
        match code.rfind("<<").filter(|&at| is_name(code[at + 2..].trim_start_matches('-'))) {
            Some(at) => out.extend([&code[..at], &content[code.len()..], &code[at..], &line[content.len()..]]),
            None => out.push_str(line),
        }
    }
    out
}
