//! What a template leaves to code that is not in it: macros, included files and loops.

use policy_diff_inventory::template::is_function;
use policy_diff_inventory::types::{is_label, resource_type};
use policy_diff_inventory::{Argument, Resource, ResourceKind};
use policy_diff_source::{Member, Node, Origin};
use rustc_hash::FxHashSet;

use super::sam::is_serverless;

/// AWS's own transforms, whose work is known.
const KNOWN_TRANSFORMS: [&str; 4] =
    ["AWS::Serverless-", "AWS::LanguageExtensions", "AWS::SecretsManager-", "AWS::CodeDeployBlueGreen"];

/// A macro is given the whole template, and may make anything of any part of it.
pub fn of_template(root: &Node) -> Option<Resource> {
    let is_known =
        |name: &Node| name.as_str().is_some_and(|name| KNOWN_TRANSFORMS.iter().any(|known| name.starts_with(known)));
    let transform =
        root.get("Transform").filter(|names| !names.set_items().iter().all(is_known)).or(root.get("Fn::Transform"))?;
    let mut resource = Resource::new("Transform", ResourceKind::Call, transform.span);
    for section in without_labels(root).members() {
        let argument =
            |path: String, value: &Node| Argument { path: path.into(), value: value.clone(), is_sensitive: false };
        let entries = section
            .node
            .members()
            .iter()
            .map(|entry| argument(format!("{}.{}", section.name(), entry.name()), &entry.node));
        resource
            .arguments
            .extend(entries.chain((!section.node.is_object()).then(|| argument(section.name().into(), &section.node))));
    }
    Some(resource)
}

/// The functions in `Globals` that stand for a section or for some of its settings, each with that section's name.
pub fn in_globals(root: &Node) -> impl Iterator<Item = (Option<&str>, &Member)> {
    root.members_at("Globals").iter().flat_map(|section| {
        let (name, members) = if is_function(section) {
            (None, std::slice::from_ref(section))
        } else {
            (Some(section.name()), section.node.members())
        };
        members.iter().filter(|member| is_function(member)).map(move |member| (name, member))
    })
}

fn without_labels(node: &Node) -> Node {
    if node.is_object() {
        node.retaining(|member| !is_label(member.name())).map_values(without_labels)
    } else {
        node.clone()
    }
}

/// A loop, a macro or a choice that stands for whole resources or properties, if it may be about access.
pub fn made_at_deployment(entry: &Member, type_name: &str, properties: &Node) -> Option<Node> {
    if !is_function(entry) && properties.as_unknown().is_none() && !properties.members().iter().any(is_function) {
        return None;
    }
    let mut is_about_access = |node: &Node| {
        node.mentions("Polic")
            || node.mentions("Fn::Transform")
            || node.as_unknown().is_some_and(|unknown| *unknown.origin() == Origin::Call("Transform".into()))
            || is_serverless(node)
            || node.text_at("Type").is_some_and(|inner| resource_type(inner).is_about_access())
    };
    let may_hold_policy = resource_type(type_name).is_about_access()
        || is_about_access(&entry.key)
        || properties.any(&mut |node| {
            is_about_access(node)
                || node.unknowns().any(|unknown| unknown.any_operand(&mut FxHashSet::default(), &mut is_about_access))
        });
    may_hold_policy.then(|| without_labels(properties))
}
