//! Merges the blocks of override files into those that they override.

use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Body, Structure};

use super::definitions::address_of;
use super::syntax::argument;

pub fn apply(body: &mut Body, line: Structure) {
    let Structure::Block(block) = line else { return body.push(line) };
    if block.ident.as_str() == "locals" {
        for earlier in body.get_blocks_mut("locals") {
            block.body.attributes().for_each(|local| drop(earlier.body.remove_attribute(&local.key)));
        }
    }
    let alias = |block: &Block| {
        let alias = argument(&block.body, "alias").filter(|_| block.ident.as_str() == "provider");
        alias.and_then(Expression::as_str).map(str::to_owned)
    };
    let name = (address_of(&block), alias(&block));
    let is_same = |own: &&mut Block| !own.labels.is_empty() && (address_of(own), alias(own)) == name;
    if let Some(original) = body.blocks_mut().find(is_same) {
        return merge(&mut original.body, block.body);
    }
    body.push(block);
}

/// An argument replaces its like, and a nested block all of its type. Only `lifecycle` is merged in turn.
fn merge(original: &mut Body, overriding: Body) {
    let names: Vec<_> = overriding.iter().map(name_of).filter(|name| name != "lifecycle").collect();
    for line in std::mem::take(original).into_iter().filter(|line| !names.contains(&name_of(line))) {
        original.push(line);
    }
    for line in overriding {
        let lifecycle = original.get_blocks_mut("lifecycle").next();
        match (line, lifecycle) {
            (Structure::Block(own), Some(earlier)) if own.ident.as_str() == "lifecycle" => {
                merge(&mut earlier.body, own.body)
            }
            (line, _) => original.push(line),
        }
    }
}

fn name_of(line: &Structure) -> String {
    match line {
        Structure::Attribute(attribute) => attribute.key.as_str(),
        Structure::Block(block) => match &block.labels[..] {
            [made] if block.ident.as_str() == "dynamic" => made.as_str(),
            _ => block.ident.as_str(),
        },
    }
    .to_owned()
}
