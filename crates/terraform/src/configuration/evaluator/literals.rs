//! The literal text of a template, once `~` and `<<-` have taken their spaces. Terraform does both line by line, and
//! the parser does not, so the text is read again from the source.

use hcl_edit::Span as _;
use hcl_edit::template::{Directive, Element, Strip};
use rustc_hash::FxHashMap;

use crate::configuration::syntax::SyntaxTree;

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Quoted,
    Heredoc,
    Indented,
}

enum TemplateToken {
    /// At most one line, and where its literal starts.
    Literal(usize, String),
    Marker(Strip),
}

/// By where each literal starts.
pub fn literals<'e>(
    syntax: &SyntaxTree,
    elements: impl Iterator<Item = &'e Element>,
    quoting: Quoting,
) -> FxHashMap<usize, String> {
    let mut tokens = Vec::new();
    elements.for_each(|element| add_tokens(syntax, element, quoting, &mut tokens));
    for place in 1..tokens.len() {
        match &mut tokens[place - 1..=place] {
            [TemplateToken::Literal(_, text), TemplateToken::Marker(strip)] if strip.strip_start() => {
                text.truncate(text.trim_end().len());
            }
            [TemplateToken::Marker(strip), TemplateToken::Literal(_, text)] if strip.strip_end() => {
                *text = text.trim_start().to_owned();
            }
            _ => {}
        }
    }
    if quoting == Quoting::Indented {
        remove_margin(&mut tokens);
    }
    let mut literals = FxHashMap::<_, String>::default();
    for token in tokens {
        if let TemplateToken::Literal(start, text) = token {
            literals.entry(start).or_default().push_str(&text);
        }
    }
    literals
}

fn add_tokens(syntax: &SyntaxTree, element: &Element, quoting: Quoting, tokens: &mut Vec<TemplateToken>) {
    let (parts, end) = match element {
        Element::Literal(literal) => {
            let (start, written) = (literal.span().unwrap_or_default().start, syntax.text_of(literal));
            let lines = written.split_inclusive('\n');
            return tokens.extend(lines.map(|line| TemplateToken::Literal(start, unescaped(line, quoting))));
        }
        Element::Interpolation(inner) => (Vec::new(), inner.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(choice) => {
                let other = choice.else_expr.iter().map(|other| (other.strip, &other.template));
                let first = (choice.if_expr.strip, &choice.if_expr.template);
                ([first].into_iter().chain(other).collect(), choice.endif_expr.strip)
            }
            Directive::For(each) => (vec![(each.for_expr.strip, &each.for_expr.template)], each.endfor_expr.strip),
        },
    };
    for (strip, template) in parts {
        tokens.push(TemplateToken::Marker(strip));
        template.iter().for_each(|inner| add_tokens(syntax, inner, quoting, tokens));
    }
    tokens.push(TemplateToken::Marker(end));
}

fn unescaped(mut written: &str, quoting: Quoting) -> String {
    let mut out = String::with_capacity(written.len());
    while let Some(first) = written.chars().next() {
        let code = |digits: usize| {
            let character = char::from_u32(u32::from_str_radix(written.get(2..2 + digits)?, 16).ok()?)?;
            Some((character, 2 + digits))
        };
        let escape = match written.as_bytes() {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => Some((first, 2)),
            _ if quoting != Quoting::Quoted => None,
            [b'\\', b'n', ..] => Some(('\n', 2)),
            [b'\\', b'r', ..] => Some(('\r', 2)),
            [b'\\', b't', ..] => Some(('\t', 2)),
            [b'\\', b'u', ..] => code(4),
            [b'\\', b'U', ..] => code(8),
            [b'\\', escaped @ (b'\\' | b'"'), ..] => Some((char::from(*escaped), 2)),
            _ => None,
        };
        let (character, length) = escape.unwrap_or((first, first.len_utf8()));
        out.push(character);
        written = &written[length..];
    }
    out
}

/// A blank line keeps its spaces, and a line that starts with a marker has no margin.
fn remove_margin(tokens: &mut [TemplateToken]) {
    let (mut margin, mut starts_line, mut lines) = (usize::MAX, true, Vec::new());
    for token in tokens {
        let TemplateToken::Literal(_, text) = token else {
            margin = if std::mem::take(&mut starts_line) { 0 } else { margin };
            continue;
        };
        let ends_line = text.ends_with('\n');
        if std::mem::replace(&mut starts_line, ends_line) && !(ends_line && text.trim().is_empty()) {
            margin = margin.min(text.chars().take_while(|character| character.is_whitespace()).count());
            lines.push(text);
        }
    }
    lines.into_iter().for_each(|text| *text = text.chars().skip(margin).collect());
}
