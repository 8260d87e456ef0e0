//! CloudFormation and SAM templates, from JSON or YAML.

mod intrinsics;

use crate::value::{Member, Node, Value};
use policy_diff_report::{PolicyKind, Side};

use crate::fault::Parsed;
use crate::limits::Budget;
use crate::resource::{Resource, note_on_grants, profile};
use crate::secrets::Marked;
use crate::snapshot::{Family, Holder, Slot, SlotKind, Snapshot, unnamed};
use crate::tree::{
    as_piece, at_path, describe, is_true, member, members_of, object, text_at, unknown, whole_reference,
};
use intrinsics::Intrinsics;

pub fn is_template(root: &Node) -> bool {
    root.get("AWSTemplateFormatVersion").is_some() || resources(root).iter().any(|member| is_resource(&member.node))
}

pub fn is_resource(node: &Node) -> bool {
    text_at(node, "Type").is_some_and(|kind| kind.contains("::"))
}

/// A paste may start below the `Resources` line.
fn resources(root: &Node) -> &[Member] {
    root.get("Resources").unwrap_or(root).members()
}

pub fn read(root: &Node, bytes: usize, side: Side) -> Parsed<Snapshot> {
    let mut intrinsics = Intrinsics::new(root, Budget::for_input(bytes));
    let (mut holders, mut definitions) = (Vec::new(), Vec::new());
    let global_boundary = at_path(root, &["Globals", "Function", "PermissionsBoundary"]);
    let global_boundary = global_boundary.map(|boundary| intrinsics.resolve(boundary)).transpose()?.flatten();
    for entry in resources(root) {
        let resource_type = text_at(&entry.node, "Type").unwrap_or_default();
        let written = if is_resource(&entry.node) { entry.node.get("Properties") } else { Some(&entry.node) };
        let properties = written.map(|written| intrinsics.resolve(written)).transpose()?.flatten();
        let mut properties = properties.unwrap_or_else(|| object(Vec::new(), entry.key_at));
        if resource_type == "AWS::Serverless::Function"
            && let (None, Some(boundary)) = (properties.get("PermissionsBoundary"), &global_boundary)
            && let Value::Object(members) = &mut properties.value
        {
            members.push(member("PermissionsBoundary", boundary.clone()));
        }
        holders.push(holder(entry, resource_type, &properties, side)?);
        let names = properties.members().iter().filter(|member| member.key.ends_with("Name") || &*member.key == "Path");
        let names = names.filter(|member| &*member.key != "PolicyName").cloned().collect();
        definitions.push((entry.key.to_string(), format!("{resource_type} {}", describe(&object(names, 0)))));
    }
    if let Some(api) = at_path(root, &["Globals", "Api"]).map(|api| intrinsics.resolve(api)).transpose()?.flatten() {
        let globals = holder(&member("Globals.Api", api.clone()), "", &api, side)?;
        holders.extend((!globals.slots.is_empty()).then_some(globals));
    }
    let is_sam = resources(root)
        .iter()
        .any(|entry| text_at(&entry.node, "Type").is_some_and(|t| t.starts_with("AWS::Serverless")));
    let mut snapshot = Snapshot::of_resources(
        if is_sam { "SAM template" } else { "CloudFormation template" },
        Family::Template,
        holders,
    );
    for parameter in members_of(root.get("Parameters")) {
        let default = parameter.node.get("Default");
        definitions.push((
            parameter.key.to_string(),
            default.map(|default| as_piece(default).to_string()).unwrap_or_default(),
        ));
        default
            .filter(|_| parameter.node.get("NoEcho").is_some_and(is_true))
            .into_iter()
            .for_each(|v| snapshot.secrets.add(v));
    }
    for entry in ["Conditions", "Mappings"].into_iter().flat_map(|section| members_of(root.get(section))) {
        definitions.push((entry.key.to_string(), describe(&entry.node)));
    }
    // The sections have separate namespaces, so one name may have several definitions.
    definitions
        .into_iter()
        .for_each(|(name, meaning)| snapshot.definitions.entry(name).or_default().push_str(&meaning));
    let types = resources(root).iter().map(|entry| (&*entry.key, text_at(&entry.node, "Type").unwrap_or_default()));
    snapshot.notes.extend(note_on_grants(types));
    Ok(snapshot)
}

fn holder(entry: &Member, resource_type: &str, properties: &Node, side: Side) -> Parsed<Holder> {
    let (id, at) = (&*entry.key, entry.key_at);
    let mut holder =
        Resource { id, resource_type, attributes: properties, sensitive: &Marked::default(), side, authored: true }
            .read()?;
    if let Some(unread) = made_at_deployment(entry, resource_type, properties) {
        // What the function gives may stand in for any property, so a missing one is not known to be empty.
        holder.slots.retain(|slot| !slot.is_empty());
        holder.partial = true;
        let documents = vec![unnamed(unknown(&unread, at), side)];
        holder.slots.push(Slot { documents, ..Slot::new("properties", SlotKind::Documents(PolicyKind::Unstated)) });
    }
    holder.aliases.extend(
        [id.to_owned(), format!("{id}.Arn"), format!("{id}.PolicyArn")].map(|name| as_piece(&unknown(&name, at))),
    );
    let condition = entry.node.get("Condition").map(|condition| format!("{id} if {}", as_piece(condition)));
    // SAM makes a role from a function's policies only when the function names none.
    let own_role = properties
        .get("Role")
        .filter(|_| holder.noun == "function")
        .map(|role| format!("{id} runs as {}", describe(role)));
    holder.conditions.extend(condition.into_iter().chain(own_role).map(|name| unnamed(unknown(&name, at), side)));
    Ok(holder)
}

/// A loop, a macro or a choice that stands for whole resources or properties, if it may be about access.
fn made_at_deployment(entry: &Member, resource_type: &str, properties: &Node) -> Option<String> {
    let is_whole = entry.key.starts_with("Fn::") || whole_reference(properties).is_some();
    let function = describe(if is_whole { properties } else { properties.get("Fn::Transform")? });
    let may_hold_policy = profile(resource_type).is_about_access() || &*entry.key == "Fn::Transform";
    (may_hold_policy || ["IAM::", "Polic"].iter().any(|word| function.contains(word))).then_some(function)
}

/// The functions in a policy or a role's properties that were pasted without their template.
pub fn resolve_alone(root: &Node, bytes: usize) -> Parsed<Node> {
    Ok(Intrinsics::new(root, Budget::for_input(bytes)).resolve(root)?.unwrap_or(Node::new(Value::Null, root.at)))
}
