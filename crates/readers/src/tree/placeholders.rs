//! In another tool's file, each `${name}` that is not one of IAM's own variables becomes an unknown.

use policy_diff_source::{Concatenation, Member, Node, Shape, Unknown, Value};

/// Where the Serverless Framework takes a value from. They look like IAM's variables.
const SOURCES: [&str; 10] =
    ["self:", "opt:", "env:", "ssm:", "cf:", "sls:", "param:", "s3:/", "aws:accountId", "aws:region"];

pub fn as_unknowns(node: &Node) -> Node {
    let Some(mut rest) = node.as_str().filter(|text| text.contains("${")) else { return rebuilt(node, &as_unknowns) };
    let mut text = Concatenation::default();
    while let Some((at, own)) = rest.find("${").and_then(|at| Some((at, placeholder_at(&rest[at..])?))) {
        let name = name_in(own);
        let is_iams = (name.contains(':') && !name.contains(['(', '?', '{']) || matches!(name, "*" | "?" | "$"))
            && !SOURCES.iter().any(|source| name.starts_with(source));
        // `$${` is how a template writes `${`.
        let before = rest[..at].strip_suffix('$');
        text.push_str(before.unwrap_or(&rest[..at]));
        if is_iams || before.is_some() {
            text.push_str(own);
        } else {
            text.push_unknown(Unknown::input(name, [], Shape::Scalar));
        }
        rest = &rest[at + own.len()..];
    }
    text.push_str(rest);
    text.finish(node.span)
}

/// From `${` to its own closing brace, on one line.
fn placeholder_at(text: &str) -> Option<&str> {
    const LONGEST: usize = 500;
    let mut depth = 0;
    let end = text.strip_prefix("${")?.bytes().take(LONGEST).take_while(|byte| *byte != b'\n').position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth < 0
    })?;
    Some(&text[..end + 3])
}

fn name_in(placeholder: &str) -> &str {
    placeholder.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).unwrap_or(placeholder).trim()
}

pub fn rebuilt(node: &Node, rewrite: &dyn Fn(&Node) -> Node) -> Node {
    let member = |member: &Member| Member { key: rewrite(&member.key), node: rewrite(&member.node) };
    match &node.value {
        Value::List(items) => Node::list(items.iter().map(rewrite), node.span),
        Value::Object(members) => Node::object(members.iter().map(member), node.span),
        _ => node.clone(),
    }
}
