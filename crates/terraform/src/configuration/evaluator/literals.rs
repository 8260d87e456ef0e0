//! The literal text of a template, once `~` and `<<-` have removed their spaces. Terraform does both line by line.

use rustc_hash::FxHashMap;

use crate::configuration::hcl::{Element, ElementKind, Quoting, Strip, unescaped};
use crate::configuration::syntax::SyntaxTree;

enum TemplateToken {
    /// The start of a literal, and at most one line of it.
    Literal(usize, String),
    Marker(Strip),
}

/// The text of each literal, by its start offset.
pub fn literals(syntax: &SyntaxTree, elements: &[Element], quoting: Quoting) -> FxHashMap<usize, String> {
    let mut tokens = Vec::new();
    elements.iter().for_each(|element| add_tokens(syntax, element, quoting, &mut tokens));
    for place in 1..tokens.len() {
        match &mut tokens[place - 1..=place] {
            [TemplateToken::Literal(_, text), TemplateToken::Marker(strip)] if strip.before => {
                text.truncate(text.trim_end().len());
            }
            [TemplateToken::Marker(strip), TemplateToken::Literal(_, text)] if strip.after => {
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
    let end = match &element.kind {
        ElementKind::Literal => {
            let (start, lines) = (element.range.start, syntax.text_of(&element.range).split_inclusive('\n'));
            return tokens.extend(lines.map(|line| TemplateToken::Literal(start, unescaped(line, quoting))));
        }
        ElementKind::Interpolation(_, strip) => *strip,
        ElementKind::If(_, directive) | ElementKind::For(_, directive) => directive.end,
    };
    for (strip, template) in element.branches() {
        tokens.push(TemplateToken::Marker(*strip));
        template.iter().for_each(|inner| add_tokens(syntax, inner, quoting, tokens));
    }
    tokens.push(TemplateToken::Marker(end));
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
