//! CloudFormation and SAM templates, from JSON or YAML.

mod conditions;
mod edits;
mod intrinsics;
mod macros;
mod mappings;
mod names;
mod nested;
mod references;
mod sam;
mod stack;

use policy_diff_inventory::policy::{is_policy, is_policy_arn};
use policy_diff_inventory::template::{as_call, is_resource};
use policy_diff_inventory::types::FOREIGN_FILE;
use policy_diff_inventory::{
    Argument, Custody, Declaration, Inventory, Listing, Marked, Provenance, Resource, ResourceKind, Secrets, Visibility,
};
use policy_diff_source::{Diagnostic, File, Member, Node, Parsed};

use edits::Edits;
use intrinsics::Intrinsics;
use nested::Opener;
pub use nested::{Given, INCLUDE, Nesting, STACK_TYPES, included_paths, nested_paths, redirected_stacks};
use references::as_strings;
use sam::Expanded;
pub use stack::unwrapped;

/// What may stand beside a resource's `Properties`, and is read here or has no bearing on access.
const RESOURCE_KEYS: [&str; 11] = [
    "Type",
    "Properties",
    "Condition",
    "DeletionPolicy",
    "UpdateReplacePolicy",
    "DependsOn",
    "Metadata",
    "CreationPolicy",
    "UpdatePolicy",
    "Description",
    "Version",
];

pub fn is_template(root: &Node) -> bool {
    root.has("AWSTemplateFormatVersion") || resources(root).iter().any(|member| is_resource(&member.node))
}

/// Whether it is a whole template, rather than a paste of a few resources or another tool's file.
pub fn is_whole(root: &Node) -> bool {
    is_template(root) && (root.has("Resources") || root.has("AWSTemplateFormatVersion"))
}

/// A file that is known to be meant as a template.
pub fn parse(file: File) -> Parsed<Node> {
    Ok(parse_with_warning(file)?.0)
}

pub fn parse_with_warning(file: File) -> Parsed<(Node, Option<String>)> {
    let (root, warning) = crate::structured::parse_with_warning(file)?;
    if is_whole(&root) || root.has("Resources") {
        return Ok((root, warning));
    }
    Err(Diagnostic::at(root.span, "This is not a CloudFormation template: it has no Resources."))
}

/// Whether it calls any of CloudFormation's functions.
pub fn has_functions(root: &Node) -> bool {
    root.any(&mut |node| as_call(node).is_some())
}

/// The functions in a policy or a role's properties that were pasted without their template.
pub fn resolve_alone(root: &Node, bytes: usize) -> Parsed<Node> {
    Ok(Intrinsics::new(root, &[], bytes).resolve(root)?.unwrap_or(Node::null(root.span)))
}

/// A paste may start below the `Resources` line.
fn resources(root: &Node) -> &[Member] {
    root.get("Resources").unwrap_or(root).members()
}

/// `other` is the template that it is compared with.
pub fn read(root: &Node, other: Option<&Node>, bytes: usize) -> Parsed<Inventory> {
    read_nesting(root, other, bytes, None)
}

fn is_sam(root: &Node) -> bool {
    resources(root).iter().any(|entry| sam::is_serverless(&entry.node))
}

fn expanded(root: &Node, bytes: usize) -> Parsed<Expanded> {
    if is_sam(root) || root.has("Globals") {
        return sam::expand(root, bytes);
    }
    Ok(Expanded { template: root.clone(), shown_as: Vec::new() })
}

/// With `nesting`, the template's place in a tree, its nested stacks are opened too.
pub fn read_nesting(
    root: &Node,
    other: Option<&Node>,
    mut bytes: usize,
    nesting: Option<Nesting>,
) -> Parsed<Inventory> {
    let (mut expanded, mut secrets) = (expanded(root, bytes)?, Secrets::default());
    if let Some(nesting) = nesting {
        let (path, given, mut opener) = (nesting.path, nesting.given, Opener::new(nesting));
        expanded.template = opener.bound(&expanded.template, given);
        expanded = opener.flattened(expanded, root, path, 0)?;
        (bytes, secrets) = (bytes + opener.bytes, opener.secrets);
    }
    let plain = &expanded.template;
    let mut intrinsics = Intrinsics { edits: Edits::against(other), ..Intrinsics::new(plain, resources(plain), bytes) };
    let mut found = Vec::new();
    for (index, entry) in resources(plain).iter().enumerate() {
        let shown_as = expanded.shown_as.get(index).cloned().flatten();
        found.push(Resource { shown_as, ..resource(entry, &mut intrinsics)? });
    }
    let mut generated = Resource::new("Globals", ResourceKind::Call, root.get("Globals").unwrap_or(root).span);
    for (section, function) in macros::in_globals(root) {
        let value = intrinsics.resolve(&Node::object([function.clone()], function.node.span))?;
        let path = section.unwrap_or(function.name()).into();
        generated.arguments.extend(value.map(|value| Argument { path, value, is_sensitive: false }));
    }
    found.extend(generated.bears_on_access().then_some(generated).into_iter().chain(macros::of_template(root)));
    let form = if is_sam(root) { "SAM template" } else { "CloudFormation template" };
    secrets.add_no_echo(root);
    let assumptions = intrinsics.edits.assumptions;
    Ok(Inventory { secrets, assumptions, ..Inventory::new(form, Provenance::Template, Listing::Whole, found) })
}

fn declared(address: &str, type_name: &str, attributes: &Node) -> Parsed<Resource> {
    Declaration { address, type_name, attributes, sensitive: &Marked::default(), is_authored: true }.read()
}

/// A custom resource's code is not in the input, so any of its values may say where its policy goes.
fn is_custom_and_about_access(type_name: &str, properties: &Node) -> bool {
    (type_name.starts_with("Custom::") || type_name == "AWS::CloudFormation::CustomResource")
        && properties.any(&mut |node| is_policy(node) || is_policy_arn(node) || node.mentions("Statement"))
}

fn resource(entry: &Member, intrinsics: &mut Intrinsics) -> Parsed<Resource> {
    let type_name = entry.node.text_at("Type").unwrap_or_default();
    let written = entry.node.get("Properties");
    let properties = match written {
        _ if !is_resource(&entry.node) => intrinsics.resolve_member(entry)?,
        Some(written) => intrinsics.resolve(written)?,
        None => None,
    };
    let properties = properties.unwrap_or_else(|| Node::object([], entry.key.span));
    let read_as = if is_custom_and_about_access(type_name, &properties) { FOREIGN_FILE } else { type_name };
    let mut resource =
        Resource { span: entry.key.span.to(entry.node.span), ..declared(&entry.key.shown(), read_as, &properties)? };
    resource.arguments.iter_mut().for_each(|argument| argument.value = as_strings(&argument.value));
    if let Some(made) = macros::made_at_deployment(entry, type_name, &properties) {
        // The function may supply any property, so a missing one is not known to be empty.
        resource.visibility = Visibility::Only(Vec::new());
        resource.arguments.push(Argument { path: "Properties".into(), value: made, is_sensitive: false });
    }
    if is_resource(&entry.node) {
        for other in entry.node.members().iter().filter(|member| !RESOURCE_KEYS.contains(&member.name())) {
            let value = intrinsics.resolve_member(other)?.unwrap_or(Node::null(other.node.span));
            resource.arguments.push(Argument {
                path: other.key.shown(),
                value: as_strings(&value),
                is_sensitive: false,
            });
        }
        resource.guard =
            entry.node.get("Condition").map(|name| intrinsics.condition(name)).transpose()?.unwrap_or_default();
    }
    if resource.is_about_access() {
        intrinsics.edits.note_defaults_in([&properties, &resource.guard.at(resource.span)]);
    }
    if entry.node.text_at("DeletionPolicy").is_some_and(|policy| policy.starts_with("Retain")) {
        resource.custody = Custody::Retained;
    }
    Ok(resource)
}
