//! Merges the blocks of override files into those that they override.

use super::definitions::address_of;
use super::hcl::{Block, Body, Expression, Structure};
use super::syntax::argument;

pub fn apply(body: &mut Body, line: Structure) {
    let Structure::Block(block) = line else { return body.lines.push(line) };
    if block.ident == "locals" {
        for earlier in body.blocks_mut().filter(|own| own.ident == "locals") {
            earlier.body.lines.retain(|line| line.as_attribute().is_none_or(|own| !block.body.has_attribute(&own.key)));
        }
    }
    let alias = |block: &Block| {
        let alias = argument(&block.body, "alias").filter(|_| block.ident == "provider");
        alias.and_then(Expression::as_str).map(str::to_owned)
    };
    let name = (address_of(&block), alias(&block));
    let is_same = |own: &&mut Block| !own.labels.is_empty() && (address_of(own), alias(own)) == name;
    if let Some(original) = body.blocks_mut().find(is_same) {
        return merge(&mut original.body, block.body);
    }
    body.lines.push(Structure::Block(block));
}

/// An argument replaces the one of its name, and a nested block replaces all of its type. Only `lifecycle` is merged.
fn merge(original: &mut Body, overriding: Body) {
    let names: Vec<_> = overriding.lines.iter().map(name_of).filter(|name| name != "lifecycle").collect();
    original.lines.retain(|line| !names.contains(&name_of(line)));
    for line in overriding.lines {
        let lifecycle = original.blocks_mut().find(|own| own.ident == "lifecycle");
        match (line, lifecycle) {
            (Structure::Block(own), Some(earlier)) if own.ident == "lifecycle" => merge(&mut earlier.body, own.body),
            (line, _) => original.lines.push(line),
        }
    }
}

fn name_of(line: &Structure) -> String {
    match line {
        Structure::Attribute(attribute) => attribute.key.as_str(),
        Structure::Block(block) => match &block.labels[..] {
            [made] if block.ident == "dynamic" => made.as_str(),
            _ => block.ident.as_str(),
        },
    }
    .to_owned()
}
