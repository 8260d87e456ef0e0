//! Rewrites Terraform's JSON syntax in its native one. Each piece keeps its span in the JSON.

use std::ops::Range;

use policy_diff_source::{Diagnostic, Member, Node, Parsed, Span, Value};

use super::hcl::{Element, is_name, parse_expression, parse_template};
use super::source_map::SourceMap;
use super::syntax::unplaced;

/// Only a provider's schema tells a block from an argument. Any other block is read as an argument, with the same
/// value.
const NESTED_BLOCKS: &str = "assume_role backend cloud condition connection content data default_tags dynamic \
                             ignore_tags inline_policy lifecycle not_principals principals provisioner statement";

/// What the strings of a value are.
#[derive(Clone, Copy, PartialEq)]
enum Strings {
    Literals,
    Templates,
    Expressions,
}

pub fn write_module(root: &Node, out: &mut SourceMap) -> Parsed<()> {
    for member in members(root)? {
        let labels = match member.name() {
            "resource" | "data" | "ephemeral" => 2,
            "module" | "variable" | "output" | "provider" | "check" => 1,
            _ => 0,
        };
        write_blocks(&[&member.key], labels, &member.node, out)?;
    }
    Ok(())
}

pub fn write_variables(root: &Node, out: &mut SourceMap) -> Parsed<()> {
    members(root)?.into_iter().try_for_each(|member| write_argument(member, Strings::Literals, out))
}

/// The object's members, without comments.
fn members(node: &Node) -> Parsed<Vec<&Member>> {
    if !node.is_object() {
        return Err(invalid(node.span, "expected an object"));
    }
    Ok(node.members().iter().filter(|member| member.name() != "//").collect())
}

fn invalid(span: Span, cause: &str) -> Box<Diagnostic> {
    Diagnostic::at(span, format!("This is not valid Terraform JSON: {cause}.")).certain()
}

/// `head` is the type and the labels so far, and `labels` how many more are to come.
fn write_blocks(head: &[&Node], labels: usize, node: &Node, out: &mut SourceMap) -> Parsed<()> {
    for item in node.items().iter().filter(|item| !item.is_null()) {
        if labels > 0 {
            for member in members(item)? {
                write_blocks(&[head, &[&member.key]].concat(), labels - 1, &member.node, out)?;
            }
            continue;
        }
        write_name(head[0], head[head.len() - 1].span, out)?;
        for label in &head[1..] {
            write_value(label, Strings::Literals, out)?;
        }
        out.push(" {\n", item.span);
        for member in members(item)? {
            write_line(head[0].as_str().unwrap_or_default(), member, out)?;
        }
        close("}", item.span, out);
        out.text.push('\n');
    }
    Ok(())
}

fn write_line(kind: &str, member: &Member, out: &mut SourceMap) -> Parsed<()> {
    let (name, node) = (member.name(), &member.node);
    let is_block = !matches!(kind, "locals" | "module" | "variable" | "output")
        && (name != "data" || kind == "check")
        && node.items().iter().all(Node::is_object)
        && (NESTED_BLOCKS.split(' ').any(|block| block == name) || node.any(&mut |inner| inner.has("dynamic")));
    if is_block {
        let labels =
            usize::from(matches!(name, "backend" | "dynamic" | "provisioner")) + 2 * usize::from(name == "data");
        return write_blocks(&[&member.key], labels, node, out);
    }
    let strings = match (kind, name) {
        ("variable", "type")
        | ("dynamic", "iterator")
        | ("moved" | "removed" | "import", "from" | "to")
        | ("resource" | "data" | "ephemeral" | "import", "provider")
        | ("module", "providers") => Strings::Expressions,
        ("variable" | "terraform" | "backend", _) => Strings::Literals,
        _ => Strings::Templates,
    };
    write_argument(member, strings, out)
}

fn write_argument(member: &Member, strings: Strings, out: &mut SourceMap) -> Parsed<()> {
    write_name(&member.key, member.key.span, out)?;
    out.text.push_str("= ");
    write_value(&member.node, strings, out)?;
    out.text.push('\n');
    Ok(())
}

fn write_name(name: &Node, span: Span, out: &mut SourceMap) -> Parsed<()> {
    let ident = name.as_str().filter(|own| is_name(own)).ok_or_else(|| invalid(name.span, "this is no name"))?;
    out.push(&format!("{ident} "), span);
    Ok(())
}

/// Places the closing sign so that the value ends where it does in the JSON.
fn close(sign: &str, span: Span, out: &mut SourceMap) {
    let end = span.range().end;
    out.push(sign, span.file.span(end.saturating_sub(1)..end));
}

fn write_value(node: &Node, strings: Strings, out: &mut SourceMap) -> Parsed<()> {
    let span = node.span;
    match &node.value {
        Value::Text(text) if strings == Strings::Expressions => {
            parse_expression(unplaced(text)).map_err(|_| invalid(span, "this is no expression"))?;
            out.push(text.trim(), span);
        }
        Value::Text(text) => {
            let content = match strings {
                Strings::Templates => quoted_template(text).ok_or_else(|| invalid(span, "this is no template"))?,
                _ => escaped(text).replace("${", "$${").replace("%{", "%%{"),
            };
            out.push(&format!("\"{content}"), span);
            close("\"", span, out);
        }
        Value::List(items) => {
            out.push("[", span);
            for item in items.iter() {
                write_value(item, strings, out)?;
                out.text.push(',');
            }
            close("]", span, out);
        }
        Value::Object(members) => {
            out.push("{", span);
            for member in members.iter() {
                write_value(&member.key, strings, out)?;
                out.text.push('=');
                write_value(&member.node, strings, out)?;
                out.text.push(',');
            }
            close("}", span, out);
        }
        _ => out.push(node.as_scalar().unwrap_or("null"), span),
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
}

/// Between quotes, the literal text of a template is escaped and its expressions are not.
fn quoted_template(text: &str) -> Option<String> {
    let (mut ranges, mut quoted, mut done) = (Vec::new(), String::new(), 0);
    add_literals(&parse_template(unplaced(text)).ok()?, &mut ranges);
    for range in ranges {
        quoted += text.get(done..range.start)?;
        done = range.end;
        quoted += &escaped(text.get(range)?);
    }
    Some(quoted + text.get(done..)?)
}

fn add_literals(template: &[Element], ranges: &mut Vec<Range<usize>>) {
    for element in template {
        if element.is_literal() {
            ranges.push(element.range.clone());
        }
        element.branches().iter().for_each(|(_, inner)| add_literals(inner, ranges));
    }
}
