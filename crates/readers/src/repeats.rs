//! Repeated keys in an object. Some tools take the first and some the last, so a repeat is allowed only outside any
//! policy, and only if both readings agree about access.

use policy_diff_inventory::policy::{is_policy, is_statement};
use policy_diff_inventory::{Attachment, Inventory, Resource};
use policy_diff_source::json::refuse_repeated_keys;
use policy_diff_source::{Diagnostic, File, Member, Node, Parsed, decoration, json, yaml};
use policy_diff_terraform::Variables;

use crate::Form;
use crate::structured::{self, Encoding, is_bracketed};

/// The form of an input, whether or not it repeats a key.
pub fn recognise(file: File) -> Parsed<Form<'static>> {
    let refusal = match crate::recognise::recognise(file) {
        Err(refusal) if refusal.first.is_some() => refusal,
        result => return result,
    };
    let (root, warning) = forgiven(File { text: &decoration::blanked(file.text), ..file }, refusal.clone())?;
    let mut form = structured::read(file, root, Encoding::of(file.text))?.ok_or(refusal)?;
    if let Form::Side(Inventory { notes, .. }) | Form::Template(_, _, notes) = &mut form {
        notes.push(warning);
    }
    Ok(form)
}

/// The value with the last of each repeated key, and a warning. Any other refusal is returned unchanged.
pub fn forgiven(file: File, refusal: Box<Diagnostic>) -> Parsed<(Node, String)> {
    let parse = if is_bracketed(file.text) { json::parse_with_repeats } else { yaml::parse_with_repeats };
    let Some(root) = refusal.first.and_then(|_| parse(file).ok()) else { return Err(refusal) };
    let mut within_policy = Ok(());
    root.any(&mut |node| {
        if is_policy(node) || is_statement(node) {
            node.any(&mut |part| {
                within_policy = refuse_repeated_keys(part.members());
                within_policy.is_err()
            });
        }
        within_policy.is_err()
    });
    within_policy?;
    let readings = [keeping_first(&root), keeping_last(&root)];
    let read = |root: &Node| match structured::read(file, root.clone(), Encoding::of(file.text)).ok()?? {
        Form::Source(_) | Form::Plan(_) => None,
        form => form.into_side(&Variables::Defaults).ok(),
    };
    if !read(&readings[0]).zip(read(&readings[1])).is_some_and(|(one, other)| agree(&one, &other)) {
        return Err(refusal);
    }
    let [_, last] = readings;
    Ok((last, format!("{} It is outside any policy, and which one counts has no bearing on access.", refusal.message)))
}

fn keeping_first(node: &Node) -> Node {
    keeping(node, keeping_first, false)
}

pub fn keeping_last(node: &Node) -> Node {
    keeping(node, keeping_last, true)
}

/// Each key keeps the position of its first occurrence.
fn keeping(node: &Node, inner: fn(&Node) -> Node, is_last: bool) -> Node {
    if refuse_repeated_keys(node.members()).is_ok() {
        return node.map_values(inner);
    }
    let mut last = node.by_key();
    let kept = node.members().iter().filter_map(|member| {
        let last = if member.key.as_str().is_some() { last.remove(member.name())? } else { &member.node };
        Some(Member { key: member.key.clone(), node: inner(if is_last { last } else { &member.node }) })
    });
    Node::object(kept, node.span)
}

fn agree(one: &Inventory, other: &Inventory) -> bool {
    let is_same_attachment = |(one, other): (&Attachment, &Attachment)| {
        one.policy == other.policy && one.to == other.to && one.section == other.section && one.guard == other.guard
    };
    let is_same = |(one, other): (&Resource, &Resource)| {
        (!one.bears_on_access() && !other.bears_on_access())
            || (one.kind == other.kind
                && one.name == other.name
                && one.path == other.path
                && one.guard == other.guard
                && one.custody == other.custody
                && one.arguments == other.arguments
                && one.settings == other.settings
                && one.attachments.len() == other.attachments.len()
                && one.attachments.iter().zip(&other.attachments).all(is_same_attachment))
    };
    one.resources.len() == other.resources.len() && one.resources.iter().zip(&other.resources).all(is_same)
}
