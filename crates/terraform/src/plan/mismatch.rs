//! Signs that some source is not the one that a plan was made from.

use policy_diff_inventory::policy::is_policy;
use policy_diff_source::embedded::decoded_or_same;
use policy_diff_source::sorting::distinct;
use policy_diff_source::{Node, Origin, Shape, Unknown};
use rustc_hash::FxHashSet;

use super::change::{PlanAction, ResourceChange};
use super::expressions::{Expressions, references};
use super::pending::whole_block;
use crate::address::{steps, without_keys, without_last};
use crate::configuration::{WrittenBlock, WrittenSource};
use crate::likeness::{is_within, may_be_same};
use crate::policy_document;
use crate::strict_json::decode;

/// The first mismatch found, as a clause that quotes no value.
pub fn find(changes: &[ResourceChange], expressions: &Expressions, source: &WrittenSource) -> Option<String> {
    let mut seen = FxHashSet::default();
    for change in changes.iter().filter(|own| is_configured(own)) {
        let address = &change.address;
        if !seen.insert(address.clone()) {
            return Some(format!("the plan lists {address} twice"));
        }
        match source.instance(address) {
            Some(written) => {
                if let Some(name) = differing_policy(change, written) {
                    return Some(format!("it gives {address} another {name}"));
                }
            }
            // A data block inside a check is read by the plan, but is not among the source's blocks.
            None if change.is_data || source.may_hide(address) => {}
            None => return Some(format!("it lacks {address}")),
        }
    }
    expressions.addresses().next()?;
    let is_missing =
        |address: &&String| !source.declared.contains(*address) && source.declared.contains(without_last(address, 2));
    if let Some(address) = expressions.addresses().filter(is_missing).min() {
        return Some(format!("it lacks {address}"));
    }
    source.blocks.iter().find_map(|written| {
        let address = without_keys(&written.address);
        match expressions.block(&address) {
            Some(block) => {
                differing_expression(block, written).map(|name| format!("it gives {address} another {name}"))
            }
            None if written.address.contains("ephemeral.") => None,
            None => Some(format!("the plan's configuration lacks {address}")),
        }
    })
}

/// Whether the change's planned values come from the configuration.
pub fn is_configured(change: &ResourceChange) -> bool {
    !change.drift
        && !change.is_stored
        && !change.address.is_empty()
        && change.attributes.after.is_some()
        && change.action != PlanAction::Forget
}

/// Only policies are compared, since a provider may respell any other value.
fn differing_policy<'a>(change: &ResourceChange, written: &'a WrittenBlock) -> Option<&'a str> {
    if let Some((block, own)) = whole_block(change).zip(written.document.as_ref()) {
        return (!may_be_same(&policy_document::build(block), own)).then_some("statement");
    }
    let differs = |name: &str, own: &Node| {
        let planned = change.after(name).map(decoded_or_same);
        is_policy(own) && planned.is_some_and(|planned| is_policy(&planned) && !may_be_same(&planned, own))
    };
    written.arguments.members().iter().find(|own| differs(own.name(), &own.node)).map(|own| own.name())
}

/// A plan's configuration has each constant, and what any other expression refers to. It leaves `dynamic` blocks out.
fn differing_expression<'a>(block: &'a Node, written: &'a WrittenBlock) -> Option<&'a str> {
    let expressions = block.members_at("expressions");
    for expression in expressions {
        let name = expression.name();
        let Some((_, reads)) = written.references.iter().find(|(own, _)| **own == *name) else { return Some(name) };
        let listed = distinct(references(&expression.node).into_iter().filter_map(defined_by));
        let is_alike =
            if expression.node.is_list() { listed.iter().all(|own| reads.contains(own)) } else { listed == *reads };
        let value = written.arguments.get(name);
        if !is_alike || value.is_some_and(|value| !is_within(&constants(&expression.node), value)) {
            return Some(name);
        }
    }
    let is_listed = |name: &str| expressions.iter().any(|own| own.name() == name);
    let variables = block.at_path(&["module", "variables"]);
    let is_new = |name: &str, value: &Node| match variables {
        Some(variables) => variables.at_path(&[name, "default"]).is_some_and(|own| !is_within(&as_written(own), value)),
        None => !value.is_list() && value.as_unknown().is_none(),
    };
    let mut arguments = written.arguments.members().iter();
    arguments
        .find(|own| !written.is_shut && !is_listed(own.name()) && is_new(own.name(), &own.node))
        .map(|own| own.name())
}

/// The address of what a reference names, if a module defines that.
fn defined_by(reference: &str) -> Option<String> {
    let mut steps = steps(reference);
    steps.truncate(match &*steps[0] {
        "count" | "each" | "path" | "self" | "terraform" | "tofu" => return None,
        "data" | "ephemeral" => 3,
        _ => 2,
    });
    Some(steps.join("."))
}

/// An expression or a block as a value, which is unknown wherever it is not a constant.
fn constants(expression: &Node) -> Node {
    let unknown = || Unknown::withheld(Origin::Elided, expression.span, "", Shape::Items).at(expression.span);
    match expression.get("constant_value") {
        _ if expression.has("references") || expression.is_unset() => unknown(),
        // For source in JSON syntax, a plan gives each template as a constant.
        Some(value) if value.any(&mut |own| own.mentions("${") || own.mentions("%{")) => unknown(),
        Some(value) => as_written(value),
        None if expression.is_list() => {
            Node::list(expression.items().iter().map(constants).chain([unknown()]), expression.span)
        }
        None => expression.map_values(constants),
    }
}

/// Decodes JSON text, as in the source's arguments.
fn as_written(value: &Node) -> Node {
    let value = decode(value).filter(Node::is_object).unwrap_or_else(|| value.clone());
    if is_policy(&value) { value } else { value.map_values(as_written) }
}
