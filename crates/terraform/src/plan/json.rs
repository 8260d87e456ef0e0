//! The output of `terraform show -json` for a saved plan.

use policy_diff_inventory::{Gap, Secrets};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Diagnostic, Member, Node, Origin, Parsed, Shape, Unknown, Value};
use rustc_hash::FxHashSet;

use super::change::{ChangeList, PlanAction, ResourceChange};
use super::expressions::{Expressions, sensitive_variables};
use crate::{address, state};

/// The keys of each side's value, and of its marks.
const KEYS: PerSide<(&str, &str)> =
    PerSide { before: ("before", "before_sensitive"), after: ("after", "after_sensitive") };

pub fn is_plan(root: &Node) -> bool {
    root.has("resource_changes")
        || (root.has("format_version")
            && ["planned_values", "resource_drift", "errored"].iter().any(|key| root.has(key)))
}

pub fn read(root: &Node) -> Parsed<ChangeList> {
    state::refuse_later_format(root)?;
    if let Some(errored) = root.get("errored").filter(|errored| errored.is_true()) {
        return Err(Diagnostic::at(errored.span, "This plan ended in an error, so it does not list every change.")
            .suggest("Mend the error that `terraform plan` printed, and plan again."));
    }
    let mut plan = ChangeList { is_whole: true, ..ChangeList::new("Terraform plan JSON") };
    let expressions = Expressions::of(root.get("configuration"), root.get("variables"), &mut plan.secrets);
    add_secret_variables_and_outputs(root, &mut plan.secrets);
    for (key, drift) in [("resource_changes", false), ("resource_drift", true)] {
        if let Some(other) = root.get(key).filter(|node| !node.is_list() && !node.is_null()) {
            return Err(Diagnostic::at(other.span, "This should be a list of resource changes."));
        }
        for entry in root.items_at(key) {
            let mut change = ResourceChange { drift, ..change(entry, &mut plan.secrets)? };
            expressions.apply(&mut change, entry.text_at("module_address"));
            plan.changes.push(change);
        }
    }
    let listed = plan.changes.iter().filter(|change| !change.drift);
    let listed: FxHashSet<_> =
        listed.flat_map(|change| change.moved_from.iter().chain([&change.address])).cloned().collect();
    let prior = root.get("prior_state").map(|prior| state::instances(prior, &mut plan.secrets)).transpose()?;
    for stored in prior.into_iter().flatten().filter(|stored| !listed.contains(&stored.address)) {
        let mut change = ResourceChange {
            type_name: stored.type_name,
            is_data: stored.is_data,
            is_stored: true,
            sensitive: PerSide::from_fn(|_| stored.sensitive.clone()),
            ..ResourceChange::resting(&stored.address, stored.attributes)
        };
        expressions.apply(&mut change, None);
        plan.changes.push(change);
    }
    (plan.configuration, plan.variables) = (root.get("configuration").cloned(), root.get("variables").cloned());
    plan.gap = (!root.items_at("deferred_changes").is_empty()).then_some(Gap::Deferred);
    Ok(plan)
}

fn change(entry: &Node, secrets: &mut Secrets) -> Parsed<ResourceChange> {
    let malformed = |what: &str| Diagnostic::at(entry.span, format!("This resource change lacks its {what}."));
    let (body, address) =
        entry.get("change").zip(address_of(entry)).ok_or_else(|| malformed("address or its actions"))?;
    let action = match body.items_at("actions").iter().filter_map(Node::as_str).collect::<Vec<_>>()[..] {
        [] => return Err(malformed("address or its actions")),
        ["no-op"] => PlanAction::Nothing,
        ["create"] | ["create", "forget"] | ["forget", "create"] => PlanAction::Create,
        ["delete"] => PlanAction::Destroy,
        ["read"] => PlanAction::Read,
        ["forget"] => PlanAction::Forget,
        [_] => PlanAction::Update,
        [first, ..] => PlanAction::Replace { destroys_last: first == "create" },
    };
    let mut change = ResourceChange {
        action,
        is_data: matches!(entry.text_at("mode"), Some("data" | "ephemeral")),
        imported: body.get("importing").is_some_and(|importing| !importing.is_null()),
        only_waits: entry.text_at("action_reason") == Some("read_because_dependency_pending"),
        moved_from: entry.text_at("previous_address").map(str::to_owned),
        ..ResourceChange::of(&address)
    };
    entry.text_at("type").into_iter().for_each(|type_name| change.type_name = type_name.to_owned());
    for side in Side::BOTH {
        let (value, marks) = KEYS[side];
        change.attributes[side] = body.get(value).filter(|node| !node.is_null()).cloned();
        if let Some((attributes, marks)) = change.attributes[side].as_ref().zip(body.get(marks)) {
            change.sensitive[side] = secrets.add_marked_members(attributes, marks);
        }
    }
    let PerSide { before, after } = &mut change.attributes;
    match action {
        PlanAction::Create => *before = None,
        PlanAction::Forget | PlanAction::Destroy => *after = None,
        _ => {}
    }
    let is_given = |attributes: &Option<Node>| attributes.as_ref().is_some_and(Node::is_object);
    let needs = PerSide::new(
        matches!(action, PlanAction::Update | PlanAction::Replace { .. } | PlanAction::Destroy),
        matches!(action, PlanAction::Update | PlanAction::Replace { .. } | PlanAction::Create),
    );
    if (needs.before && !is_given(before)) || (needs.after && !is_given(after)) {
        return Err(malformed("values"));
    }
    if let Some((after, marks)) = after.as_mut().zip(body.get("after_unknown")) {
        *after = with_unknowns(after, marks);
    }
    Ok(change)
}

/// Terraform 1.0 gives drift only the parts of its address.
fn address_of(entry: &Node) -> Option<String> {
    if let Some(address) = entry.text_at("address") {
        return Some(address.to_owned());
    }
    let module = entry.text_at("module_address").map(|module| format!("{module}.")).unwrap_or_default();
    let mode = if entry.text_at("mode") == Some("data") { "data." } else { "" };
    let key = address::key_in_brackets(entry.get("index"));
    Some(format!("{module}{mode}{}.{}{key}", entry.text_at("type")?, entry.text_at("name")?))
}

/// An unknown value is missing from `after`, and `true` in the same place of `after_unknown`.
fn with_unknowns(node: &Node, marks: &Node) -> Node {
    let null = Node::null(node.span);
    match &marks.value {
        _ if !marks.any(&mut |mark| mark.value == Value::Bool(true)) => node.clone(),
        Value::List(marks) => {
            let items = if node.is_list() { node.items() } else { &[] };
            let item = |index| match (items.get(index), marks.get(index)) {
                (item, Some(marks)) => with_unknowns(item.unwrap_or(&null), marks),
                (item, None) => item.unwrap_or(&null).clone(),
            };
            Node::list((0..items.len().max(marks.len())).map(item), node.span)
        }
        Value::Object(marked) => {
            let mut unused = marks.by_key();
            let mut known = |member: &Member| match unused.remove(member.name()) {
                Some(marks) => Member { key: member.key.clone(), node: with_unknowns(&member.node, marks) },
                None => member.clone(),
            };
            let mut members: Vec<_> = node.members().iter().map(&mut known).collect();
            let missing = marked.iter().filter(|mark| unused.contains_key(mark.name()));
            let missing = missing.map(|mark| Member { key: mark.key.clone(), node: with_unknowns(&null, &mark.node) });
            members.extend(missing.filter(|member| !member.node.is_null()));
            Node::object(members, node.span)
        }
        _ => Unknown::withheld(Origin::AfterApply, marks.span, "", Shape::Any).at(marks.span),
    }
}

fn add_secret_variables_and_outputs(root: &Node, secrets: &mut Secrets) {
    let values = root.get("variables").map(Node::by_key).unwrap_or_default();
    let variables = root.at_path(&["configuration", "root_module"]).into_iter().flat_map(sensitive_variables);
    variables.filter_map(|variable| values.get(variable.name())?.get("value")).for_each(|value| secrets.add(value));
    state::add_secret_outputs(root.at_path(&["planned_values", "outputs"]), secrets);
    for output in root.members_at("output_changes") {
        for (value, marks) in
            KEYS.into_iter().filter_map(|(value, marks)| output.node.get(value).zip(output.node.get(marks)))
        {
            secrets.add_marked(value, marks);
        }
    }
}
